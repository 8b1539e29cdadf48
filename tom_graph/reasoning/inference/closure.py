"""Propositions as triples, with all that follows from them and the ways in which each follows."""

from collections.abc import Generator, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote

from rdflib import BNode, Graph, Literal, URIRef
from rdflib.paths import Path
from rdflib.term import Identifier

from tom_graph.formats.iris import DEFAULT_BASE, TOM, escaped
from tom_graph.formats.rdf import terms
from tom_graph.minds.axioms import IRIS, OWL
from tom_graph.values import literals
from tom_graph.values.declarations import Document
from tom_graph.values.meaning import Value, value_text
from tom_graph.values.terms import CLASS_PREDICATES, IDENTITY_PREDICATES, IS, Proposition

Triple = tuple[Identifier, Identifier, Identifier]
Key = tuple[Identifier | None, Identifier | None]
"""A predicate and an object that something reads or writes. None stands for any."""

TYPE = URIRef(terms.TYPE)
OWN_IS = URIRef(TOM + IS)
SAME_AS = URIRef(f"{OWL}sameAs")
NOT = f"{DEFAULT_BASE}not/"
"""`?x not:is name:wolf` is the belief that x is not a wolf."""

_VOCABULARIES = (OWL, terms.RDF, terms.RDFS, literals.XSD)
_TRIVIAL = frozenset(URIRef(f"{OWL}top{kind}Property") for kind in ("Object", "Data"))

Pattern = tuple[Identifier | None, Identifier | None, Identifier | None]

# Enough to find a well-founded way when the first rests on hearsay.
_WAYS_KEPT = 8


def triple_of(proposition: Proposition) -> Triple:
    predicate = predicate_term(proposition.predicate, proposition.negated)
    value = proposition.object
    # An ontology may put an individual in a class that has no name, such as a restriction.
    is_unnamed = predicate == TYPE and isinstance(value, str) and terms.is_blank(value)
    term = node_of(str(value)) if is_unnamed else value_term(value)
    return value_term(proposition.subject), predicate, term


@lru_cache(maxsize=1 << 16, typed=True)
def value_term(value: Value) -> Identifier:
    if isinstance(value, str):
        return URIRef(IRIS.name(value))
    return Literal(int(value) if isinstance(value, float) and value.is_integer() else value)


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


def node_of(term: terms.Term) -> Identifier:
    """A parsed term. Text is a name wherever it is a value."""
    if isinstance(term, literals.Literal):
        return value_term(literals.plain_value(term.text, term.datatype))
    if terms.is_blank(term):
        return BNode(term[2:])
    return TYPE if term == str(OWN_IS) else URIRef(term)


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
    """It knows nothing of who believes the triples, so equal minds share one."""

    def __init__(self, given: Iterable[Triple]) -> None:
        self.triples: list[Triple] = []
        """In the order in which they came."""
        self.ways: dict[Triple, list[Way]] = {}
        self._index: dict[Pattern, list[Triple]] = {}
        for triple in given:
            self._hold(triple)

    def matching(self, pattern: Pattern) -> Sequence[Triple]:
        subject, predicate, value = pattern
        if predicate is None and subject is not None and value is not None:
            return [t for t in self.matching((subject, None, None)) if t[2] == value]
        return self.triples if pattern == (None, None, None) else self._index.get(pattern, ())

    def conclude(self, triple: Triple, way: Way) -> None:
        ways = self.ways.get(triple)
        if (ways and (len(ways) >= _WAYS_KEPT or way in ways)) or triple in way.premises:
            return
        self.ways.setdefault(triple, []).append(way)
        if triple not in self._index:
            self._hold(triple)

    def _hold(self, triple: Triple) -> None:
        s, p, o = triple
        self.triples.append(triple)
        patterns: tuple[Pattern, ...] = (s, p, None), (None, p, o), (None, p, None)
        for pattern in (triple, *patterns, (s, None, None), (None, None, o)):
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
