"""Propositions as triples, with all that follows from them and the ways in which each follows."""

from collections.abc import Container, Generator, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote

from msgspec.structs import replace
from rdflib import BNode, Graph, Literal, URIRef
from rdflib.paths import Path
from rdflib.term import Identifier

from tom_graph.formats.iris import DEFAULT_BASE, TOM, escaped
from tom_graph.formats.rdf import terms
from tom_graph.formats.rdf.objects import as_stored, claim_of, literal_in, quantity_in
from tom_graph.minds.axioms import IRIS, OWL
from tom_graph.values import literals
from tom_graph.values.declarations import Document
from tom_graph.values.meaning import Value, in_any_unit, key_of, value_text
from tom_graph.values.terms import (
    CLASS_PREDICATES,
    HIERARCHY_PREDICATES,
    IDENTITY_PREDICATES,
    IS,
    Proposition,
)

Triple = tuple[Identifier, Identifier, Identifier]
Key = tuple[Identifier | None, str | None]
"""A predicate and the meaning of an object that something reads or writes. None stands for any."""

TYPE = URIRef(terms.TYPE)
OWN_IS = URIRef(TOM + IS)
SAME_AS = URIRef(f"{OWL}sameAs")
HIERARCHY = tuple(map(URIRef, HIERARCHY_PREDICATES))
NOT = f"{DEFAULT_BASE}not/"
"""`?x not:is name:wolf` is the belief that x is not a wolf."""

_VOCABULARIES = (OWL, terms.RDF, terms.RDFS, literals.XSD)
_TRIVIAL = frozenset(URIRef(f"{OWL}top{kind}Property") for kind in ("Object", "Data"))

Pattern = tuple[Identifier | None, Identifier | None, str | None]

# Enough to find a well-founded way when the first rests on hearsay.
_WAYS_KEPT = 8


def triple_of(proposition: Proposition) -> Triple:
    """Text that came from JSON is a name here, since a conclusion may have it for its subject."""
    predicate = predicate_term(proposition.predicate, proposition.negated)
    value = proposition.object
    is_text = isinstance(value, str) and not (proposition.literal or proposition.unit)
    if not is_text and (literal := literal_in(proposition)):
        term = node_of(literal)
    # An ontology may put an individual in a class that has no name, such as a restriction.
    elif predicate == TYPE and terms.is_blank(text := value_text(value)):
        term = node_of(text)
    else:
        term = name_term(value_text(value))
    return name_term(proposition.subject), predicate, term


def proposition_of(
    subject: str, predicate: str, triple: Triple, premises: Iterable[Proposition]
) -> Proposition:
    """A value that a premise gave keeps the spelling, the unit and the type that it had there."""
    node, (_, negated) = triple[2], predicate_in(triple[1])
    for premise in premises:
        if triple_of(premise)[2] == node:
            return replace(premise, subject=subject, predicate=predicate, negated=negated)
    claim, term = Proposition(subject, predicate, value_in(node), negated), terms.term_in(node)
    if isinstance(term, literals.Literal) and term != literal_in(claim):
        return claim_of(subject, predicate, term, negated)
    return claim


def as_exported(triple: Triple, subjects: Container[Identifier]) -> Identifier:
    """Its object, with a number or a date in quotes as a literal, unless that names a subject."""
    _, predicate, value = triple
    return value if value in subjects else _typed(predicate, value)


@lru_cache(maxsize=1 << 16)
def _typed(predicate: Identifier, value: Identifier) -> Identifier:
    is_name = isinstance(value, URIRef)
    literal = is_name and literal_in(Proposition("", predicate_in(predicate)[0], text_of(value)))
    return node_of(literal) if literal else value


def as_amount(node: Identifier) -> Identifier:
    """A quantity as its number, in the unit that it is written in. Any other term as it is."""
    term = terms.term_in(node)
    quantity = isinstance(term, literals.Literal) and quantity_in(term)
    return node_of(quantity[0]) if quantity else node


@lru_cache(maxsize=1 << 16, typed=True)
def meaning_of(node: str) -> str:
    """The key by which an object is found. That of a key is itself."""
    if not isinstance(node, Identifier):
        return node
    term = terms.term_in(node)
    if isinstance(term, literals.Literal):
        return in_any_unit(claim_of("", "", as_stored(term)).key)
    return in_any_unit(key_of(IRIS.name_in(term)))


def key_in(predicate: Identifier | None, value: Identifier | None) -> Key:
    return predicate, None if value is None else meaning_of(value)


@lru_cache(maxsize=1 << 16)
def name_term(name: str) -> Identifier:
    return URIRef(IRIS.name(name))


@lru_cache(maxsize=1 << 12)
def predicate_term(predicate: str, negated: bool = False) -> Identifier:
    if negated:
        return URIRef(NOT + escaped(spellings_of(predicate)[1 if _has_synonyms(predicate) else 0]))
    return URIRef(IRIS.predicate(spellings_of(predicate)[0]))


def spellings_of(predicate: str) -> tuple[str, ...]:
    """The words that mean the same predicate: first its IRI, then its plain name."""
    for words in CLASS_PREDICATES, IDENTITY_PREDICATES:
        if predicate in words:
            return words
    return (predicate,)


def predicate_in(term: Identifier) -> tuple[str, bool]:
    """A predicate's name, and whether the term negates it."""
    iri = str(term)
    if iri.startswith(NOT):
        return unquote(iri.removeprefix(NOT)), True
    return IRIS.predicate_in(iri), False


def value_in(term: Identifier) -> Value:
    if isinstance(term, Literal):
        return literals.plain_value(str(term), str(term.datatype or literals.STRING))
    return IRIS.name_in(str(term))


def text_of(term: Identifier) -> str:
    return value_text(value_in(term))


@lru_cache(maxsize=1 << 16)
def node_of(term: terms.Term) -> Identifier:
    node: Identifier = TYPE if term == str(OWN_IS) else terms.rdflib_term(term, respelt=False)
    return node


def is_sayable(triple: Triple) -> bool:
    """Whether it can be a proposition, unlike membership of an unnamed or a built-in class."""
    subject, predicate, value = triple
    if not (isinstance(subject, URIRef) and isinstance(predicate, URIRef)):
        return False
    is_built_in = predicate == TYPE and str(value).startswith(_VOCABULARIES)
    return not (isinstance(value, BNode) or is_built_in or predicate in _TRIVIAL)


def _has_synonyms(predicate: str) -> bool:
    return len(spellings_of(predicate)) > 1


class Warrant(NamedTuple):
    """An axiom or a rule."""

    text: str
    source: tuple[type[Document], str] | None = None
    """The kind and the name of the declarations that hold it."""


class Way(NamedTuple):
    step: Warrant
    premises: tuple[Triple, ...]


class Closure:
    """It knows nothing of who believes the triples, so equal minds share one.

    An object is held as it was spelt, and found by its meaning.
    """

    def __init__(self, given: Iterable[Triple]) -> None:
        self.triples: list[Triple] = []
        """In the order in which they came."""
        self.ways: dict[Triple, list[Way]] = {}
        self._index: dict[Pattern, list[Triple]] = {}
        for triple in given:
            self._hold(triple)

    def matching(self, pattern: Pattern) -> Sequence[Triple]:
        subject, predicate, value = pattern
        if value is not None:
            pattern = subject, predicate, (value := meaning_of(value))
            if predicate is None and subject is not None:
                return [
                    t for t in self.matching((subject, None, None)) if meaning_of(t[2]) == value
                ]
        return self.triples if pattern == (None, None, None) else self._index.get(pattern, ())

    def conclude(self, triple: Triple, way: Way) -> None:
        held = self.matching(triple)
        triple = held[0] if held else triple
        ways = self.ways.get(triple)
        if (ways and (len(ways) >= _WAYS_KEPT or way in ways)) or triple in way.premises:
            return
        self.ways.setdefault(triple, []).append(way)
        if not held:
            self._hold(triple)

    def _hold(self, triple: Triple) -> None:
        s, p, o = *triple[:2], meaning_of(triple[2])
        self.triples.append(triple)
        patterns: tuple[Pattern, ...] = (s, p, None), (None, p, o), (None, p, None)
        for pattern in ((s, p, o), *patterns, (s, None, None), (None, None, o)):
            self._index.setdefault(pattern, []).append(triple)


class Tracing(Graph):
    """A closure as an rdflib graph that knows which triples its reader's loops have reached.

    owlrl's rules and rdflib's paths are nested loops over a graph. Whenever one of them has a
    result, the trail holds that result's premises.
    """

    def __init__(self, closure: Closure) -> None:
        super().__init__(bind_namespaces="none")
        self.trail: list[Triple] = []
        self._closure = closure

    def triples(self, triple: Any) -> Generator[Any, None, None]:
        subject, predicate, value = triple
        if isinstance(predicate, Path):
            yield from ((s, predicate, o) for s, o in predicate.eval(self, subject, value))
            return
        trail, depth = self.trail, len(self.trail)
        for found in self._closure.matching(triple):
            trail[depth:] = (found,)
            yield found
        del trail[depth:]

    def __contains__(self, triple: Any) -> bool:
        found = self._closure.matching(triple)[:1]
        self.trail += found
        return bool(found)
