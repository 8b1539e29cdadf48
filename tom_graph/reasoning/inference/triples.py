"""Propositions as the triples that axioms, rules and shapes read, and back."""

from functools import lru_cache
from urllib.parse import unquote

from rdflib import BNode, Literal, URIRef
from rdflib.term import Identifier

from tom_graph.formats.iris import DEFAULT_BASE, TOM, escaped
from tom_graph.formats.rdf import terms
from tom_graph.perception.axioms import IRIS, OWL
from tom_graph.values.domain import CLASS_PREDICATES, IDENTITY_PREDICATES
from tom_graph.values.terms import IS, Proposition, Value, value_text

Triple = tuple[Identifier, Identifier, Identifier]
Key = tuple[Identifier | None, Identifier | None]
"""A predicate and an object that something reads or writes. None stands for any."""

TYPE = URIRef(terms.TYPE)
OWN_IS = URIRef(TOM + IS)
SAME_AS = URIRef(f"{OWL}sameAs")
NOT = f"{DEFAULT_BASE}not/"
"""`?x not:is name:wolf` is the belief that x is not a wolf."""

_VOCABULARIES = (OWL, terms.RDF, terms.RDFS, terms.XSD)
_TRIVIAL = frozenset(URIRef(f"{OWL}top{kind}Property") for kind in ("Object", "Data"))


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
        return terms.plain_value(str(term), str(term.datatype or terms.STRING))
    return IRIS.name_in(str(term))


def text_of(term: Identifier) -> str:
    return value_text(value_in(term))


def node_of(term: terms.Term) -> Identifier:
    """A parsed term. Text is a name wherever it is a value."""
    if isinstance(term, terms.Literal):
        return value_term(terms.plain_value(term.text, term.datatype))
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
