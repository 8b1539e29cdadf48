"""Telling: which minds a claim reaches, and whether it takes hold there."""

from bisect import bisect_right
from operator import attrgetter

from tom_graph.events.event import Statement
from tom_graph.events.tell import Tell
from tom_graph.journal.entries import Entry
from tom_graph.minds.presence import Scene
from tom_graph.minds.sight import Sight, Timelines
from tom_graph.minds.stance import Basis, Ground, Stance
from tom_graph.minds.subjects import PredicateIndex
from tom_graph.minds.timeline import Timeline
from tom_graph.values.names import REALITY, Chain, chain_of
from tom_graph.values.policy import DISTRUST_BELOW
from tom_graph.values.terms import LOCATED_IN, value_text
from tom_graph.values.time import Instant, just_before

_instant = attrgetter("instant")
_EYEWITNESS = (Basis.WITNESSED, Basis.SEEN)


class Hearing:
    def __init__(self, minds: Timelines, sight: Sight) -> None:
        self._sight = sight
        self._minds = minds
        self._scenario = minds.scenario

    def grounds(
        self, chain: Chain, matter: PredicateIndex, after: Instant, until: Instant
    ) -> list[Ground]:
        """What a mind was told in a period, and what it saw that may not settle the matter."""
        if matter.heard is None:
            return []
        presence, found = self._scenario.presence, []
        for reported in matter.reported_minds:
            cut = len(chain) - len(reported)
            if cut > 0 and chain[cut:] == reported:
                for scene in matter.heard.backwards(chain[:cut], after, until, presence):
                    if ground := self._ground(chain[:cut], reported, scene):
                        found.append(ground)
        return found

    def takes_hold(self, chain: Chain, ground: Ground, timeline: Timeline) -> bool:
        """Whether a ground changes a mind, given the mind's timeline up to it."""
        tell, instant = ground.entry.item, ground.start
        if not isinstance(tell, Tell):
            return True
        claimed = value_text(tell.object)
        held = timeline.values(instant)
        if ground.basis is Basis.SPOKEN and (
            held or any(timeline.denying(claimed, side, instant) for side in (False, True))
        ):
            return False
        if timeline.inside is None:
            return True
        for stance in () if tell.negated else held:
            if stance.value == claimed:
                return True
            if timeline.inside(stance.value, claimed, instant):
                # It is news only to a mind that did not know where its own holder stands.
                return claimed not in self._minds.enclosing(stance.value, instant, chain)
        return bool(tell.mind) or not self._sees_better(chain, tell, held, instant)

    def own_stances(self, entry: Entry, tell: Tell) -> tuple[Chain, list[Stance], list[Stance]]:
        """The speaker's mind, its stances that bear a claim out, and those that gainsay it."""
        chain, instant = chain_of((tell.speaker, *tell.mind)), just_before(entry.instant)
        timeline = self._minds.timeline(chain, tell.proposition.slot, instant)
        value = value_text(tell.object)
        agreeing = timeline.denying(value, not tell.negated, instant)
        return chain, agreeing, timeline.denying(value, tell.negated, instant)

    def _ground(self, listeners: Chain, reported: Chain, scene: Scene) -> Ground | None:
        event = scene.event
        assert isinstance(event, Statement)
        if not isinstance(event, Tell):
            basis = None if reported else Basis.WITNESSED
        elif event.mind != reported:
            basis = None
        elif listeners == (event.speaker,):
            basis = Basis.SPOKEN if event.sincere else None
        else:
            basis = Basis.TOLD if self._convinces(listeners, event.speaker, scene) else None
        return Ground(event.proposition, scene.entry, scene.instant, basis) if basis else None

    def _convinces(self, listeners: Chain, speaker: str, scene: Scene) -> bool:
        if listeners[1:] in ((), (speaker,)):
            return self._scenario.trust(listeners[0], speaker, scene.instant) >= DISTRUST_BELOW
        if self._scenario.declarations.policy.testimony == "pairwise":
            return len(listeners) == 2 and listeners[0] == speaker
        return True

    def _sees_better(self, chain: Chain, tell: Tell, held: list[Stance], instant: Instant) -> bool:
        """Seeing beats hearing, for a chain whose agents all stand in one place."""
        minds = self._minds
        stays: list[Stance] = []
        for agent in dict.fromkeys(chain):
            places = minds.timeline(REALITY, (agent, LOCATED_IN, ""), instant).values(instant)
            if len(places) != 1 or (stays and places[0].value != stays[0].value):
                return False
            stays.append(places[0])
        place, together_since = stays[0].value, max(stay.start for stay in stays)
        for stance in held:
            seen = stance.grounds[0] if stance.grounds[0].absolute else stance.lead(instant)
            if (
                seen.basis in _EYEWITNESS
                and seen.start >= together_since
                and place in minds.enclosing(tell.subject, seen.start)
                and not self._was_distracted(chain[0], seen.start, instant)
            ):
                return True
        claimed = value_text(tell.object)
        return not tell.negated and self._sight.is_seen_without(
            place, claimed, tell.subject, instant
        )

    def _was_distracted(self, agent: str, after: Instant, until: Instant) -> bool:
        lapses = self._scenario.declarations.distractions.get(agent, ())
        return bisect_right(lapses, until, key=_instant) > bisect_right(lapses, after, key=_instant)
