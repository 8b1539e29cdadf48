"""The justifications behind a stance. Testimony is traced back through its speakers."""

from bisect import bisect_right
from collections.abc import Iterable

from tom_graph.events.event import Statement
from tom_graph.events.reveal import Reveal
from tom_graph.events.tell import Tell
from tom_graph.findings import Evidence
from tom_graph.minds.eras import Memo
from tom_graph.minds.minds import Minds
from tom_graph.minds.stance import Basis, Ground, Inference, Stance, by_start
from tom_graph.values.items import Record
from tom_graph.values.names import Chain
from tom_graph.values.terms import Slot
from tom_graph.values.time import FOREVER, Instant, just_before

# Beyond these, only evidence that is newer than all stronger evidence is kept.
_STRONGEST_KEPT = 16


_Stage = tuple[Chain, Stance, int]
"""A mind's stance as it was after one of its grounds."""

_Key = tuple[Chain, Slot, int, Inference | None]
_Pooled = dict[_Key, tuple[Evidence, ...]]


class Weigher:
    def __init__(self, minds: Minds, *, face_value: bool = False) -> None:
        self._minds = minds
        self._face_value = face_value
        """Testimony weighs what the hearer's trust does, and betrays nothing of the speaker."""
        self._pooled = Memo[_Key, tuple[Evidence, ...]](minds.scenario.eras)

    def of_stance(self, chain: Chain, stance: Stance, instant: Instant) -> tuple[Evidence, ...]:
        """What the grounds in force give together, each origin once, the strongest first."""
        if len(stance.grounds) == 1 and stance.grounds[0].basis is not Basis.TOLD:
            return _pool(direct_evidence(stance.grounds[0]))
        pooled = self._pooled.about(stance.proposition.subject)
        pending = [_step(chain, stance, instant)]
        # A rumour can pass through more mouths than Python's stack has frames.
        while pending:
            if _key(pending[-1]) in pooled:
                pending.pop()
            else:
                pending += self._weigh(pending[-1], pooled)
        return _known(pooled, chain, stance, instant)

    def _weigh(self, step: _Stage, pooled: _Pooled) -> list[_Stage]:
        """Work out a step, or say which others have to come first."""
        chain, stance, index = step
        ground = stance.grounds[index]
        needs = [(chain, stance, index - 1)] if index else []
        sources, speaker = list[Stance](), chain
        before = just_before(ground.start)
        is_testimony = ground.basis is Basis.TOLD
        if is_testimony and not self._face_value:
            utterance = self._minds.hearing.utterance(ground.entry)
            speaker, sources = utterance.chain, utterance.sources
            needs += [_step(speaker, source, before) for source in sources]
        if missing := [need for need in needs if _key(need) not in pooled]:
            return missing
        if is_testimony:
            passed_on = [e for source in sources for e in _known(pooled, speaker, source, before)]
            own = self._testimony(chain, ground, passed_on)
        else:
            own = direct_evidence(ground) if ground.until == FOREVER else []
        earlier = pooled[_key(needs[0])] if index else ()
        pooled[_key(step)] = _pool([*earlier, *own])
        return []

    def _testimony(self, chain: Chain, ground: Ground, passed_on: list[Evidence]) -> list[Evidence]:
        scenario, tell, id = self._minds.scenario, ground.entry.item, ground.entry.id
        assert isinstance(tell, Tell)
        if len(chain) - len(tell.mind) == 1:
            trust = scenario.trust(chain[0], tell.speaker, ground.start)
        else:
            trust = scenario.declarations.policy.default_trust
        if not passed_on:
            return [Evidence("testimony", trust if self._face_value else 0.0, ground.start, id, id)]
        return [
            Evidence("testimony", round(trust * e.strength, 12), e.instant, id, e.origin)
            for e in passed_on
        ]


def direct_evidence(ground: Ground) -> list[Evidence]:
    """What a record, a perception or an inference gives."""
    if ground.inference:
        return list(ground.inference.evidence)
    item, id, instant = ground.entry.item, ground.entry.id, ground.entry.instant
    if ground.basis is Basis.DEDUCED:
        is_shown = type(item) is Reveal and item.is_about(ground.proposition.slot)
        return [Evidence("perception" if is_shown else "inference", 1.0, instant, id, id)]
    if type(item) is not Record:
        seen = ground.basis is not Basis.SPOKEN
        strength = confidence_of(ground) if getattr(item, "impression", None) else 1.0
        return [Evidence("perception", strength, instant, id, id)] if seen else []
    return [
        Evidence(
            given.type,
            given.strength,
            (given.at.reading, 0)
            if given.at and given.at.dated == ground.entry.dated and given.at.reading < instant[0]
            else instant,
            id,
            given.source or f"{id}#{number}",
        )
        for number, given in enumerate(item.justifications, 1)
    ]


def confidence_of(ground: Ground) -> float:
    item = ground.entry.item
    return item.confidence if isinstance(item, Record | Statement) else 1.0


def _known(pooled: _Pooled, chain: Chain, stance: Stance, instant: Instant) -> tuple[Evidence, ...]:
    lasting = pooled[_key(_step(chain, stance, instant))]
    passing = [
        evidence
        for ground in stance.expiring
        if ground.start <= instant < ground.until
        for evidence in direct_evidence(ground)
    ]
    return _pool([*lasting, *passing]) if passing else lasting


def _step(chain: Chain, stance: Stance, instant: Instant) -> _Stage:
    return chain, stance, max(0, bisect_right(stance.grounds, instant, key=by_start) - 1)


def _key(step: _Stage) -> _Key:
    chain, stance, index = step
    ground = stance.grounds[index]
    return chain, ground.proposition.slot, ground.entry.seq, ground.inference


def _pool(evidence: Iterable[Evidence]) -> tuple[Evidence, ...]:
    kept: list[Evidence] = []
    origins: set[str] = set()
    newest = None
    for one in sorted(evidence, key=lambda e: (e.strength, e.instant, e.origin), reverse=True):
        is_newest = newest is None or one.instant > newest
        if is_newest or (one.origin not in origins and len(kept) < _STRONGEST_KEPT):
            kept.append(one)
            origins.add(one.origin)
            newest = one.instant if is_newest else newest
    return tuple(kept)
