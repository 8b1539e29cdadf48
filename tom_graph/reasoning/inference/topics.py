"""Which names have to be read together, because beliefs about one bear on another."""

from collections.abc import Iterator

from tom_graph.perception.axioms import reachable
from tom_graph.perception.minds import Minds
from tom_graph.perception.setting import placed_by
from tom_graph.reasoning.inference.program import Program
from tom_graph.reasoning.inference.triples import predicate_term, text_of
from tom_graph.values.domain import IDENTITY_PREDICATES
from tom_graph.values.entries import Entry
from tom_graph.values.items import Container, Move, Record, Statement
from tom_graph.values.terms import LOCATED_IN, Proposition, Slot

_Links = dict[str, set[tuple[str, str]]]
"""For each name, predicates with the names at their other ends."""


class Topic:
    __slots__ = ("has_aliases", "names", "slots")

    def __init__(self, names: list[str], has_aliases: bool) -> None:
        self.names = names
        self.has_aliases = has_aliases
        """Some of its names may be the same, so that a belief of any kind may carry over."""
        self.slots: list[Slot] | None = None
        """Those from which something may follow, once they have been listed."""


class Topics:
    """Made from what anybody ever said. A topic may be wider than one mind needs."""

    def __init__(self, minds: Minds, program: Program) -> None:
        self._minds = minds
        self._program = program
        self._from: _Links = {}
        self._to: _Links = {}
        self._aliased: set[str] = set()
        self._topics: dict[str, Topic] = {}
        self._is_indexed = False

    def take(self, entry: Entry) -> None:
        """An entry that has just joined the scenario."""
        self._topics = {}
        if self._is_indexed:
            self._index(entry)

    def of(self, name: str) -> Topic:
        topic = self._topics.get(name)
        if topic is None:
            self._index_at_need()
            if self._program.joins_anything:
                has_aliases = bool(self._aliased) or self._program.equates_names
                topic = self._topics.get("") or Topic(sorted(self.names()), has_aliases)
                self._topics[""] = topic
            else:
                names = reachable([name], self._bearing_on)
                topic = Topic(names, not self._aliased.isdisjoint(names))
                self._topics |= dict.fromkeys(names, topic)
        return topic

    def slots(self, topic: Topic) -> list[Slot]:
        if topic.slots is None:
            topic.slots = [
                slot
                for name in topic.names
                for slot in self._minds.slots(name)
                if not slot[2] and (topic.has_aliases or self._program.reads(slot[1]))
            ]
        return topic.slots

    def names(self) -> set[str]:
        """Those that may be the subject of a conclusion, though of no item."""
        self._index_at_need()
        if self._program.joins_anything:
            mentioned = {text_of(name) for rule in self._program.rules for name in rule.names}
            return {*self._from, *self._to, *mentioned, *self._minds.scenario.agents()}
        return {name for name in self._to if any(self._bearing_on(name))}

    def _bearing_on(self, name: str) -> Iterator[str]:
        joins = self._program.joins
        for predicate, value in self._from.get(name, ()):
            if value in self._aliased or predicate_term(predicate) in joins:
                yield value
        for predicate, subject in self._to.get(name, ()):
            if predicate in IDENTITY_PREDICATES or predicate_term(predicate) in joins:
                yield subject

    def _index_at_need(self) -> None:
        """Under a plain hierarchy each subject is its own topic, and nothing else is loaded."""
        scenario, program = self._minds.scenario, self._program
        if not self._is_indexed and (
            program.joins or program.joins_anything or scenario.has_identities
        ):
            for entry in filter(scenario.shows, scenario.selection.every(scenario.key)):
                self._index(entry)
            self._is_indexed = True

    def _index(self, entry: Entry) -> None:
        for claim in _claims(entry):
            subject, predicate, value = claim.subject, claim.predicate, claim.object
            links = self._from.setdefault(subject, set())
            if isinstance(value, str):
                links.add((predicate, value))
                self._to.setdefault(value, set()).add((predicate, subject))
                if predicate in IDENTITY_PREDICATES:
                    self._aliased |= {subject, value}


def _claims(entry: Entry) -> Iterator[Proposition]:
    item, staging = entry.item, entry.staging
    if isinstance(item, Record | Statement):
        yield item.proposition
    elif isinstance(item, Move):
        yield Proposition(item.what, LOCATED_IN, item.to)
    for name in placed_by(entry):
        place = staging and (staging.arrivals.get(name) or staging.holder_place)
        if place := item.place if isinstance(item, Container) else place:
            yield Proposition(name, LOCATED_IN, place)
