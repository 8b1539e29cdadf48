"""OWL 2 RL inside one mind. owlrl applies each axiom, but only where a belief calls for it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from owlrl.OWLRL import OWLRL_Semantics  # type: ignore[import-untyped]
from rdflib import OWL, RDFS, BNode, URIRef
from rdflib.paths import SequencePath
from rdflib.term import Identifier

from tom_graph.formats.rdf.terms import term_in
from tom_graph.language.phrases import local_name
from tom_graph.minds.axioms import Axioms
from tom_graph.reasoning.inference.closure import (
    HIERARCHY,
    SAME_AS,
    TYPE,
    Closure,
    Key,
    Tracing,
    Triple,
    Warrant,
    Way,
    key_in,
    node_of,
    text_of,
)
from tom_graph.values.declarations import Ontology
from tom_graph.values.graphs import reachable

_ABOUT_TERMS = frozenset(
    (RDFS.subClassOf, RDFS.subPropertyOf, OWL.equivalentClass, OWL.equivalentProperty)
)
_JUNCTIONS = {"intersectionOf": " and ", "unionOf": " or "}
_RESTRICTIONS = {"someValuesFrom": "some", "allValuesFrom": "only", "hasValue": "value"}
_DEEPEST_SHOWN = 3


class Entailment(NamedTuple):
    """An axiom from which beliefs can follow.

    Those that would only make two names the same (functional properties, keys, cardinalities)
    are not among them: names are distinct unless stated.
    """

    axiom: Triple
    step: Warrant
    reads: Sequence[Key]
    writes: Sequence[Key]
    joins: Sequence[Identifier]
    """The predicates through which one name's beliefs bear on another's."""


class Entailments:
    def __init__(self, axioms: Axioms, names: Sequence[str]) -> None:
        """`names` has one for each of the texts that the axioms came from."""
        self._axioms = axioms
        self.every: list[Entailment] = []
        self._woken_by: dict[Key, list[int]] = {}
        for axiom in sorted(axioms.sources, key=str):
            subject, predicate, value = map(node_of, axiom)
            if predicate == OWL.disjointUnionOf:
                predicate = OWL.unionOf
            reads, writes, joins = self._effect(subject, predicate, value)
            if reads:
                triple = subject, predicate, value
                step = Warrant(self._axiom_text(triple), (Ontology, names[axioms.sources[axiom]]))
                for key in reads:
                    self._woken_by.setdefault(key, []).append(len(self.every))
                self.every.append(Entailment(triple, step, reads, writes, joins))

    def apply(self, closure: Closure, done: int = 0) -> None:
        """Extend a closure, whose first `done` triples have been followed up already."""
        owlrl = None
        while fresh := closure.triples[done:]:
            done += len(fresh)
            woken = [self.every[n] for n in self._woken(key_in(*triple[1:]) for triple in fresh)]
            believed = believed_axioms(closure)
            if woken or believed:
                owlrl = owlrl or _Owlrl(closure, self)
                for entailment in woken:
                    owlrl.fire(entailment.axiom, entailment.step, [])
                for axiom in believed:
                    owlrl.fire(axiom, Warrant(_word(axiom[1])), [axiom])

    def consequences(self, keys: Iterable[Key]) -> list[Key]:
        """What may follow, at any remove, from triples of these kinds."""

        def following(key: Key) -> Iterator[Key]:
            predicate, value = key
            keys = [key] if value else [k for k in self._woken_by if predicate in (None, k[0])]
            return (write for number in self._woken(keys) for write in self.every[number].writes)

        return reachable(keys, following)

    def members(self, head: Identifier) -> list[Identifier]:
        return [node_of(member) for member in self._axioms.members(_parsed(head))]

    def restricted(self, restriction: Identifier) -> list[Identifier]:
        """The property that a restriction is on."""
        return list(map(node_of, self._axioms.objects(_parsed(restriction), str(OWL.onProperty))))

    def _axiom_text(self, axiom: Triple) -> str:
        subject, predicate, value = axiom
        if isinstance(subject, BNode) and _word(predicate) in _JUNCTIONS | _RESTRICTIONS:
            return self._class_text(subject)
        listed = " ".join(map(self._class_text, self.members(value)))
        return f"{self._class_text(subject)} {_word(predicate)} {listed or self._class_text(value)}"

    def _class_text(self, node: Identifier, depth: int = _DEEPEST_SHOWN) -> str:
        """An unnamed one in Manchester syntax, as ontology editors show it."""
        for kind in (*_JUNCTIONS, *_RESTRICTIONS) if isinstance(node, BNode) and depth else ():
            for part in map(node_of, self._axioms.objects(_parsed(node), str(OWL[kind]))):
                if kind in _JUNCTIONS:
                    members = (self._class_text(each, depth - 1) for each in self.members(part))
                    return f"({_JUNCTIONS[kind].join(members)})"
                on = " ".join(map(_word, self.restricted(node)))
                return f"({on} {_RESTRICTIONS[kind]} {self._class_text(part, depth - 1)})"
        return _word(node)

    def _woken(self, keys: Iterable[Key]) -> list[int]:
        exact = set(keys)
        either = exact | {(predicate, None) for predicate, _ in exact}
        return sorted({number for key in either for number in self._woken_by.get(key, ())})

    def _effect(
        self, s: Identifier, p: Identifier, o: Identifier
    ) -> tuple[Sequence[Key], Sequence[Key], Sequence[Identifier]]:
        """What an axiom reads, writes and joins."""
        classes: list[Key] = [key_in(TYPE, s), key_in(TYPE, o)]
        properties: list[Key] = [(s, None), (o, None)]
        match _word(o) if p == TYPE else _word(p):
            case "subClassOf":
                return classes[:1], classes[1:], ()
            case "equivalentClass":
                return classes, classes, ()
            case "subPropertyOf":
                return properties[:1], properties[1:], ()
            case "equivalentProperty":
                return properties, properties, ()
            case "inverseOf":
                return properties, properties, (s, o)
            case "SymmetricProperty" | "TransitiveProperty":
                return properties[:1], properties[:1], (s,)
            case "domain" | "range":
                return properties[:1], classes[1:], (s,) if p == RDFS.range else ()
            case "propertyChainAxiom":
                return [(link, None) for link in self.members(o)], properties[:1], self.members(o)
            case "unionOf":
                return [key_in(TYPE, member) for member in self.members(o)], classes[:1], ()
            case "intersectionOf":
                every = [key_in(TYPE, member) for member in (s, *self.members(o))]
                return every, every, ()
            case "someValuesFrom" | "allValuesFrom":
                restricted = self.restricted(s)
                return [*classes, *((on, None) for on in restricted)], classes, restricted
            case "hasValue":
                both: list[Key] = [classes[0], *(key_in(on, o) for on in self.restricted(s))]
                return both, both, ()
        return (), (), ()


def believed_axioms(closure: Closure) -> list[Triple]:
    """That two names are the same, or that one class is within another."""
    return [each for word in (SAME_AS, *HIERARCHY) for each in closure.matching((None, word, None))]


class _Beliefs(Tracing):
    """All that owlrl's rules read of an ontology, beyond the axiom in hand, is served here."""

    def __init__(self, closure: Closure, entailments: Entailments) -> None:
        super().__init__(closure)
        self._entailments = entailments

    def items(self, list: Any) -> Any:
        return iter(self._entailments.members(list))

    def objects(self, subject: Any = None, predicate: Any = None, unique: bool = False) -> Any:
        if predicate == OWL.onProperty:
            return iter(self._entailments.restricted(subject))
        return (value for _, _, value in self.triples((subject, predicate, None)))


class _Owlrl(OWLRL_Semantics):  # type: ignore[misc]
    def __init__(self, closure: Closure, entailments: Entailments) -> None:
        self._beliefs = _Beliefs(closure, entailments)
        self._closure = closure
        self._step = Warrant("")
        super().__init__(self._beliefs, axioms=False, daxioms=False)

    def fire(self, triple: Triple, step: Warrant, premises: list[Triple]) -> None:
        self._step, self._beliefs.trail = step, premises
        self.rules(triple, cycle_num=2)

    def store_triple(self, t: Triple) -> None:
        subject, predicate, value = t
        if (
            self._beliefs.trail
            and isinstance(subject, URIRef)
            and predicate not in _ABOUT_TERMS
            and not (predicate == SAME_AS and subject == value)
        ):
            self._closure.conclude(t, Way(self._step, tuple(self._beliefs.trail)))

    def _property_chain(self, p: Identifier, x: Identifier) -> None:
        """owlrl's own gathers the ends in a list, which loses the links between them."""
        path = SequencePath(*self._beliefs.items(x))
        for subject, _, value in self._beliefs.triples((None, path, None)):
            self.store_triple((subject, p, value))


def _parsed(node: Identifier) -> str:
    return str(term_in(node))


def _word(node: Identifier) -> str:
    return "(unnamed)" if isinstance(node, BNode) else local_name(text_of(node))
