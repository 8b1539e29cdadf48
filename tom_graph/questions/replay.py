"""The few items from which a fresh world gives a proof's answer.

The entries that a proof cites are nearly always enough. Whether they are is not argued but
tried, in a scratch world. If not, more of the topic is taken, and then thinned out again.
"""

from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Literal

from msgspec.structs import asdict, replace

from tom_graph.engine.engine import Engine
from tom_graph.events.event import Event
from tom_graph.formats.iris import Iris
from tom_graph.formats.items import write_item
from tom_graph.formats.mpai import write_record
from tom_graph.formats.mpai.derivation import write_given
from tom_graph.journal import filing
from tom_graph.journal.entries import Accepted, AnyItem, Entry, Incoming
from tom_graph.minds.clashes import BUILT_IN_SINGLE_VALUED
from tom_graph.minds.stance import Stance
from tom_graph.minds.timeline import innermost
from tom_graph.reasoning.derivation import Extent
from tom_graph.reasoning.proofs.conflicts import last_moment, side_of
from tom_graph.reasoning.proofs.explainer import judged, stances_asked
from tom_graph.reasoning.proofs.grounds import Question
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.reasoning.transcript import transcript
from tom_graph.values.declarations import (
    Agent,
    Container,
    Declaration,
    Exclusive,
    Group,
    Label,
    Ontology,
    PolicyChange,
    Predicate,
    Rule,
    Thing,
    Trust,
)
from tom_graph.values.items import Record, Retract, Review, kind_of
from tom_graph.values.names import Chain
from tom_graph.values.policy import Policy
from tom_graph.values.terms import LOCATED_IN, Json, Slot
from tom_graph.values.time import DAWN, Instant
from tom_graph.values.variables import Law, Variable
from tom_graph.values.vocabulary import Nature

_DATED = Trust, Group, Thing, Variable, Law
_FIRST_WIDENING = 16
_MOST_THINNINGS = 120
_seq = attrgetter("seq")


class Replay:
    """`questions` share one slot and one instant."""

    def __init__(self, reasoner: Reasoner, questions: list[Question]) -> None:
        self._reasoner = reasoner
        self._scenario = reasoner.scenario
        self._questions = questions
        self._slot, self._instant = questions[0].slot, questions[0].instant
        self._expected = [_outcome(reasoner, question) for question in questions]

    def items(self, cited: Iterable[Entry]) -> list[Json]:
        if not self._scenario.clearance.sees_reality:
            exclusive = self._usable(
                entry for entry, _ in self._scenario.declarations.declared(Exclusive)
            )
            return self._written(exclusive) + self._own_records()
        asked = (s for q in self._questions for s in stances_asked(self._reasoner, q)[0])
        kept = self._usable([*cited, *(stance.lead(self._instant).entry for stance in asked)])
        extra: list[Entry] = []
        if not self._suffices(kept):
            ids = {entry.id for entry in kept}
            for more in self._widenings():
                extra = [entry for entry in more if entry.id not in ids]
                if self._suffices(kept + extra):
                    break
            extra = self._thinned(kept, extra)
        return self._written(kept + extra)

    def _own_records(self) -> list[Json]:
        """An event would tell a confined reader who lied or watched. They get their stances."""
        instant = self._instant
        held = {
            (question.mind, stance.proposition.slot, stance.value, stance.negated)
            for question in self._questions
            for stance in self._own_stances(question.mind)
        }
        extent = Extent(0, tuple(question.mind for question in self._questions))
        return [
            write_record(finding, None, Iris())
            for subject in sorted({slot[0] for _, slot, _, _ in held})
            for finding in self._reasoner.derive([subject], instant, extent).findings
            for claim in [finding.proposition]
            if (finding.mind, claim.slot, claim.key, claim.negated) in held
        ]

    def _own_stances(self, chain: Chain) -> list[Stance]:
        """With where their holders stand, if that can decide whether they clash."""
        minds, instant = self._reasoner.minds, self._instant

        def held(slot: Slot) -> list[Stance]:
            timeline = minds.timeline(chain, slot, instant)
            return innermost(timeline.standing(instant), instant)

        stances = held(self._slot)
        if self._slot[1] != LOCATED_IN or len(stances) < 2:
            return stances
        holders = {h for s in stances for h in (s.value, *minds.enclosing(s.value, instant, chain))}
        return stances + [stance for holder in holders for stance in held((holder, LOCATED_IN, ""))]

    def _written(self, entries: list[Entry]) -> list[Json]:
        return [
            write_given(entry, accepted)
            if type(entry.item) is Record
            else write_item(entry, accepted)
            for entry, accepted in self._stamped(entries)
        ]

    def _widenings(self) -> Iterator[list[Entry]]:
        """The declarations with more and more of the topic's latest entries; then everything."""
        scenario, subject = self._scenario, self._slot[0]
        selection, key = scenario.selection, scenario.key
        topic = selection.setting(key) + self._domain()
        for name in subject, *sorted(scenario.may_enclose(subject)):
            topic += selection.about(key, name, name)
        topic += selection.tagged(key, filing.holder_tag(subject))
        topic = self._usable(filter(scenario.entries.shows, topic))
        declarations = [entry for entry in topic if isinstance(entry.item, Declaration)]
        others = [entry for entry in topic if not isinstance(entry.item, Declaration)]
        size = _FIRST_WIDENING
        while size < len(others):
            yield declarations + others[-size:]
            size *= 4
        yield topic
        yield self._usable(filter(scenario.entries.shows, selection.every(key) + self._domain()))

    def _domain(self) -> list[Entry]:
        """Ontologies and rules, those that all scenarios share too."""
        declarations = self._scenario.declarations
        return [
            entry for entry, _ in (*declarations.declared(Ontology), *declarations.declared(Rule))
        ]

    def _thinned(self, kept: list[Entry], extra: list[Entry]) -> list[Entry]:
        """Leave out ever shorter runs, for as long as the answer stays."""
        size, trials = len(extra), 0
        while size > 1:
            size, start = (size + 1) // 2, 0
            while start < len(extra) and trials < _MOST_THINNINGS:
                trials += 1
                fewer = extra[:start] + extra[start + size :]
                if self._suffices(kept + fewer):
                    extra = fewer
                else:
                    start += size
        return extra

    def _usable(self, entries: Iterable[Entry]) -> list[Entry]:
        """With the messages that they rest on, in order, and none later than the question."""
        usable, by_id = [], {entry.id: entry for entry in entries}
        events = [entry.item for entry in by_id.values() if isinstance(entry.item, Event)]
        for id in {id for event in events for id in event.rests_on} - by_id.keys():
            if message := self._scenario.entries.find(id):
                by_id[id] = message
        for entry in sorted(by_id.values(), key=_seq):
            item = entry.item
            if isinstance(item, PolicyChange | Label | Retract | Review):
                continue
            if entry.instant <= self._instant:
                usable.append(entry)
            elif isinstance(item, Declaration) and not isinstance(item, _DATED):
                # These hold at all times, apart from where a container stands.
                timeless = replace(item, place=None) if isinstance(item, Container) else item
                usable.append(replace(entry, item=timeless, instant=self._instant))
        return usable

    def _suffices(self, entries: list[Entry]) -> bool:
        engine = Engine(None, Policy(), create=True)
        try:
            engine.add(
                ("", Incoming(entry.item, entry.given or b"{}", accepted))
                for entry, accepted in self._stamped(entries)
            )
            with engine:
                reasoner = engine.owner.reasoner(self._scenario.key)
                return [_outcome(reasoner, q) for q in self._questions] == self._expected
        finally:
            engine.journal.close()

    def _stamped(self, entries: list[Entry]) -> Iterator[tuple[Entry, Accepted]]:
        entries = sorted(entries, key=_seq)
        return transcript(self._scenario, [*self._preamble(entries), *entries])

    def _preamble(self, entries: list[Entry]) -> Iterator[Entry]:
        """Declarations that stand for what the entries left out had told the world."""
        scenario, (subject, predicate, _) = self._scenario, self._slot
        policy, defaults = asdict(scenario.declarations.policy), asdict(Policy())
        changes = {name: value for name, value in policy.items() if value != defaults[name]}
        if scenario.dated is False and any(map(_has_validity, entries)):
            yield self._declared(PolicyChange(**changes), "", self._instant)  # It sets the clock.
        elif changes:
            yield self._declared(PolicyChange(**changes), "")
        clashes, own = scenario.clashes(self._slot), scenario.clash_book(predicate)
        declared = [
            each for _, each in scenario.declarations.declared(Predicate) if each.name == predicate
        ]
        if declared or clashes is not own or (own.single_valued and not own.by_default):
            nature = {Nature.CHANGING: True, Nature.FIXED: False}.get(own.nature or Nature.STEADY)
            if predicate not in BUILT_IN_SINGLE_VALUED or declared:
                count: Literal["one", "many"] = "one" if clashes.single_valued else "many"
                item = Predicate(
                    name=predicate,
                    values=None if clashes.is_undecided else count,
                    changes=nature,
                    numeric=own.numeric,
                    tolerance=own.tolerance or None,
                )
                yield self._declared(item, predicate)
        agents = {agent for question in self._questions for agent in question.mind}
        if (
            predicate == LOCATED_IN
            and scenario.clearance.sees_reality
            and scenario.is_agent(subject)
        ):
            agents.add(subject)
        for agent in sorted(agents.difference(*(entry.agents() for entry in entries))):
            yield self._declared(Agent(name=agent), agent)

    def _declared(self, item: AnyItem, name: str, instant: Instant = (DAWN, 0)) -> Entry:
        id = f"proof-{kind_of(item)}-{name}".removesuffix("-")
        return Entry(
            id, instant, replace(item, scenario=self._scenario.key), 0, self._scenario.dated
        )


def _has_validity(entry: Entry) -> bool:
    item = entry.item
    return type(item) is Record and bool(item.valid_from or item.valid_until)


def _outcome(reasoner: Reasoner, question: Question) -> object:
    chain, instant = question.mind, question.instant
    stances, holds = stances_asked(reasoner, question)
    if question.record:
        # With fewer items, the record may have had its last moment earlier.
        side = side_of(reasoner, chain, question.slot, question.record, instant)
        then = side and replace(question, instant=last_moment(reasoner, side, instant))
        return side and then and judged(reasoner, then, side.stance).assessment.status
    reply = reasoner.answerer.reply(chain, question.slot, instant, stances)
    around = {
        holder
        for stance in (stances if question.around else ())
        for holder in reasoner.minds.enclosing(stance.value, instant, chain)
        if holder in question.around
    }
    return holds, reply.value, reply.values, reply.status, reply.mistaken, around
