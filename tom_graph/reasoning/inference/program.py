"""A scenario's axioms and rules: the names that they join, their order, and their fixed point."""

from collections.abc import Iterable, Iterator, Sequence, Set
from functools import lru_cache
from typing import NamedTuple

from rdflib.term import Identifier

from tom_graph.journal.entries import Entry
from tom_graph.minds.axioms import axioms_in
from tom_graph.minds.minds import Minds
from tom_graph.reasoning.inference.closure import (
    HIERARCHY,
    SAME_AS,
    TYPE,
    Closure,
    Key,
    Triple,
    key_in,
    predicate_term,
    text_of,
    triple_of,
)
from tom_graph.reasoning.inference.constructs import BELIEVER, Construct, construct
from tom_graph.reasoning.inference.entailment import Entailment, Entailments, believed_axioms
from tom_graph.values.declarations import Thing
from tom_graph.values.errors import RuleError
from tom_graph.values.graphs import reachable
from tom_graph.values.limits import MAX_RULE_ROUNDS
from tom_graph.values.terms import (
    HIERARCHY_PREDICATES,
    IDENTITY_PREDICATES,
    KIND,
    LOCATED_IN,
    Proposition,
    Slot,
)

Texts = tuple[tuple[str, str], ...]
"""The name and the text of each of some declarations."""

_MOST_TRIPLES_KEPT = 500_000

_Links = dict[str, set[tuple[str, str]]]
"""For each name, predicates with the names at their other ends."""


class Sources(NamedTuple):
    """What some conclusions can come from, at any remove."""

    predicates: frozenset[Identifier | None]
    is_defeasible: bool

    def reads(self, predicate: str) -> bool:
        return _covers(self.predicates, predicate)


class Program:
    def __init__(self, ontologies: Texts, rules: Texts) -> None:
        axioms = axioms_in(tuple([text for _, text in ontologies]))
        self._entailments = Entailments(axioms, [name for name, _ in ontologies])
        self.rules = [construct(*rule) for rule in sorted(set(rules))]
        self._strata = self._in_dependency_order() if self.rules else []
        parts: list[Entailment | Construct] = [*self._entailments.every, *self.rules]
        self._parts = parts
        self._reads = {TYPE, SAME_AS, *HIERARCHY, *(key[0] for part in parts for key in part.reads)}
        self._writes = {TYPE, SAME_AS, *(key[0] for part in parts for key in part.writes)}
        self.all_sources = Sources(frozenset([None]), any(r.is_defeasible for r in self.rules))
        self.joins = self._joining_predicates()
        self.joins_anything = bool(self.rules) or any(
            predicate in self.joins and value
            for entailment in self._entailments.every
            for predicate, value in entailment.writes
        )
        self.equates_names = any(p in (None, SAME_AS) for part in parts for p, _ in part.writes)
        self._closures: dict[tuple[frozenset[Triple], Identifier | None], Closure] = {}
        self._triples_kept = 0
        self._rivals: dict[tuple[str, Key], Sources] = {}

    @property
    def may_not_settle(self) -> bool:
        return any(loops and rule.computes for rules, loops in self._strata for rule in rules)

    def reads(self, predicate: str) -> bool:
        return _covers(self._reads, predicate)

    def writes(self, predicate: str) -> bool:
        return _covers(self._writes, predicate)

    def sources_of_rivals(self, claim: Proposition) -> Sources:
        """Of every conclusion on a claim's predicate, but the claim itself."""
        own = key_in(*triple_of(claim)[1:])
        if (key := (claim.predicate, own)) not in self._rivals:
            parts = [
                part
                for part in self._parts
                if _covers({write[0] for write in part.writes if write != own}, claim.predicate)
            ]
            predicates = reachable(_read_by(parts), lambda each: _read_by(self._writers(each)))
            parts += [part for each in predicates for part in self._writers(each)]
            is_defeasible = any(type(part) is Construct and part.is_defeasible for part in parts)
            self._rivals[key] = Sources(frozenset(predicates), is_defeasible)
        return self._rivals[key]

    def close(self, beliefs: Iterable[Triple], believer: Identifier | None) -> Closure:
        key = frozenset(beliefs), believer if BELIEVER in self._reads else None
        closure = self._closures.get(key)
        if closure is None:
            closure = Closure(sorted(key[0], key=lambda triple: tuple(map(str, triple))))
            self._entailments.apply(closure)
            self._run_rules(closure, key[1])
            if self._triples_kept > _MOST_TRIPLES_KEPT:
                self._closures, self._triples_kept = {}, 0
            self._closures[key] = closure
            self._triples_kept += len(closure.triples) + 1
        return closure

    def _run_rules(self, closure: Closure, believer: Identifier | None) -> None:
        stages = self._strata
        for rules, loops in stages:
            self._settle(rules, loops, closure, believer)
        if believed_axioms(closure):  # Through these, any rule may feed any other.
            self._settle([rule for rules, _ in stages for rule in rules], True, closure, believer)

    def _settle(
        self, rules: Sequence[Construct], loops: bool, closure: Closure, believer: Identifier | None
    ) -> None:
        """Only runs that make new values can go on for ever, so those are counted."""
        inventions = 0
        nodes = {node for triple in closure.triples for node in triple} if loops else set()
        while True:
            before = len(closure.triples)
            for rule in rules:
                done = len(closure.triples)
                rule.apply(closure, believer)
                fresh = {node for triple in closure.triples[done:] for node in triple}
                if loops and not fresh <= nodes:
                    nodes |= fresh
                    inventions += 1
                    if inventions > MAX_RULE_ROUNDS:
                        raise RuleError(
                            f"never settles: {MAX_RULE_ROUNDS} runs have made new values",
                            where=f"rule {rule.name!r}",
                            fix="Bound it with a FILTER.",
                        )
                self._entailments.apply(closure, done)
            if not loops or len(closure.triples) == before:
                return

    def _in_dependency_order(self) -> list[tuple[list[Construct], bool]]:
        """Groups of rules that feed each other, and whether each group feeds itself at all."""
        import networkx as nx

        feeding: nx.DiGraph[int] = nx.DiGraph()
        feeding.add_nodes_from(range(len(self.rules)))
        for number, rule in enumerate(self.rules):
            writes = self._entailments.consequences(rule.writes)
            feeding.add_edges_from(
                (number, other)
                for other, reader in enumerate(self.rules)
                if any(_feeds(write, read) for write in writes for read in reader.reads)
            )
        groups = nx.condensation(feeding)
        members = {group: sorted(groups.nodes[group]["members"]) for group in groups}
        ordered = [
            members[g] for g in nx.lexicographical_topological_sort(groups, lambda g: members[g][0])
        ]
        return [
            ([self.rules[n] for n in group], len(group) > 1 or feeding.has_edge(group[0], group[0]))
            for group in ordered
        ]

    def _writers(self, predicate: Identifier | None) -> list[Entailment | Construct]:
        read = predicate, None
        return [part for part in self._parts if any(_feeds(write, read) for write in part.writes)]

    def _joining_predicates(self) -> set[Identifier | None]:
        """With those from which one of them follows, as from a sub-property."""
        every = self._entailments.every
        sources: dict[Identifier | None, list[Identifier | None]] = {}
        for entailment in every:
            for predicate, _ in entailment.writes:
                if predicate != TYPE:
                    sources.setdefault(predicate, []).extend(p for p, _ in entailment.reads)
        joins: list[Identifier | None] = [p for entailment in every for p in entailment.joins]
        return set(reachable(joins, lambda predicate: sources.get(predicate, ()))) - {TYPE}


@lru_cache(maxsize=8)
def program_of(ontologies: Texts, rules: Texts) -> Program:
    """Scenarios and views with the same declarations share one, and with it its closures."""
    return Program(ontologies, rules)


def _read_by(parts: list[Entailment | Construct]) -> set[Identifier | None]:
    return {predicate for part in parts for predicate, _ in part.reads}


def _covers(terms: Set[Identifier | None], predicate: str) -> bool:
    return not terms.isdisjoint((None, predicate_term(predicate), predicate_term(predicate, True)))


def _feeds(write: Key, read: Key) -> bool:
    return write[0] == SAME_AS or all(
        one is None or other is None or one == other for one, other in zip(write, read, strict=True)
    )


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
        self._classes: dict[str, None] = {}
        """Those that somebody has put within another. That may bear on any name."""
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
                names = reachable([name, *self._classes], self._bearing_on)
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
            for entry in scenario.entries.every():
                self._index(entry)
            self._is_indexed = True

    def _index(self, entry: Entry) -> None:
        for claim in _claims(entry):
            subject, predicate, value = claim.subject, claim.predicate, claim.object
            links = self._from.setdefault(subject, set())
            if isinstance(value, str) and value:
                links.add((predicate, value))
                self._to.setdefault(value, set()).add((predicate, subject))
                if predicate in IDENTITY_PREDICATES:
                    self._aliased |= {subject, value}
                elif predicate in HIERARCHY_PREDICATES:
                    self._classes[subject] = None


def _claims(entry: Entry) -> Iterator[Proposition]:
    if claim := entry.proposition():
        yield claim
    if isinstance(entry.item, Thing) and entry.item.kind:
        yield Proposition(entry.item.name, KIND, entry.item.kind)
    for name, place in entry.placings().items():
        if place:
            yield Proposition(name, LOCATED_IN, place)
