"""RDF terms: JSON values as N-Quads text and back, and our terms as rdflib's.

rdflib is slow to load, so it is imported only when it is used.
"""

import json
import logging
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache, lru_cache
from json.encoder import encode_basestring as quoted
from typing import TYPE_CHECKING, Any, NamedTuple

from tom_graph.formats.iris import TOM, Iris
from tom_graph.values.literals import LANGUAGE_STRING, STRING, XSD, Literal
from tom_graph.values.meaning import Value, value_text

if TYPE_CHECKING:
    import rdflib

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
PROV = "http://www.w3.org/ns/prov#"

VOCABULARIES = {
    "tom": TOM,
    "rdf": RDF,
    "rdfs": RDFS,
    "xsd": XSD,
    "prov": PROV,
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "owl": "http://www.w3.org/2002/07/owl#",
}

TYPE = f"{RDF}type"
DATE = f"{XSD}date"
DATE_TIME = f"{XSD}dateTime"
JSON = f"{RDF}JSON"
MISFIT = f"{TOM}misfit"
_INSTANT = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?", re.ASCII)
_LONGEST_DECIMAL = 20  # Oxigraph keeps 18 places.


Term = str | Literal
"""An IRI, a blank node (`_:` and its label) or a literal."""
Triple = tuple[str, str, Term]
Statement = tuple[str, Term]
"""A predicate and an object."""
Run = tuple[str, str | None, list[Statement]]
"""Some quads that have one subject and one graph: those two, and the statements."""


class Quad(NamedTuple):
    subject: str
    predicate: str
    object: Term
    graph: str | None
    """`None` is the default graph."""


def prefixes(iris: Iris, scenario: str = "") -> dict[str, str]:
    """The prefixes of exports and queries. `mind:`, `item:` and the like are one scenario's."""
    item = iris.item(scenario, "")
    scope = item.removesuffix("item/")
    return VOCABULARIES | {
        "name": iris.names,
        "pred": iris.predicates,
        "mind": f"{scope}mind-of/",
        "item": item,
        "fact": f"{scope}fact/",
        "conflict": f"{scope}conflict/",
        "world": scope,
    }


def compact(iri: str, known: dict[str, str] = VOCABULARIES) -> str:
    """An IRI under the first prefix that fits; as it is where none does."""
    for prefix, namespace in known.items():
        if iri.startswith(namespace):
            return f"{prefix}:{iri[len(namespace) :]}"
    return iri


def is_blank(term: Term) -> bool:
    return isinstance(term, str) and term.startswith("_:")


def is_language(tag: str) -> bool:
    import pyoxigraph

    try:
        pyoxigraph.Literal("", language=tag)
    except ValueError:
        return False
    return True


def literal(value: Value) -> str:
    """A JSON scalar as an N-Quads literal."""
    return quoted(value) if isinstance(value, str) else _written_scalar(value)


def a(name: str) -> str:
    """The statement that a node is of one of our classes."""
    return f"<{TYPE}> <{TOM}{name}>"


def link(name: str, iri: str) -> str:
    return f"<{TOM}{name}> <{iri}>"


def flag(name: str) -> str:
    return f"<{TOM}{name}> {literal(True)}"


def literal_of(value: Value) -> Literal:
    if isinstance(value, str):
        return Literal(value)
    if isinstance(value, bool):
        return Literal(value_text(value), f"{XSD}boolean")
    text = repr(value)
    if isinstance(value, int):
        return Literal(text, f"{XSD}integer")
    # A decimal where it can be: rdflib's Turtle rounds doubles.
    is_decimal = "e" not in text and len(text) <= _LONGEST_DECIMAL
    return Literal(text, XSD + ("decimal" if is_decimal else "double"))


def written(term: Literal) -> str:
    """In N-Quads."""
    if term.language:
        return f"{quoted(term.text)}@{term.language.lower()}"
    return quoted(term.text) + ("" if term.datatype == STRING else f"^^<{term.datatype}>")


@lru_cache(maxsize=1 << 12, typed=True)
def _written_scalar(value: Value) -> str:
    return written(literal_of(value))


def json_literal(value: object, datatype: str = JSON) -> str:
    return f"{quoted(json.dumps(value, ensure_ascii=False, separators=(',', ':')))}^^<{datatype}>"


def date_time_literal(text: str) -> str:
    return f'"{text}"^^<{DATE_TIME}>'


@lru_cache(maxsize=1 << 12)
def utc_text(text: str) -> str | None:
    """The one spelling of an ISO 8601 instant that RDF tools agree on; `None` for other text."""
    if not _INSTANT.fullmatch(text):
        return None
    try:
        moment = datetime.fromisoformat(text)
        if moment.tzinfo:
            moment = moment.astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError):
        return None
    return (moment.isoformat().rstrip("0") if moment.microsecond else moment.isoformat()) + "Z"


def from_oxigraph(term: Any) -> Term:
    match type(term).__name__:
        case "NamedNode":
            return str(term.value)
        case "Literal":
            return Literal(term.value, sys.intern(term.datatype.value), term.language)
    return str(term)


def dataset_of(quads: Iterable[Quad], prefixes: dict[str, str]) -> "rdflib.Dataset":
    """rdflib's own N-Quads parser is slower, and warns of its own deprecations at each line."""
    import rdflib
    from rdflib.graph import DATASET_DEFAULT_GRAPH_ID

    dataset = rdflib.Dataset()
    for prefix, namespace in prefixes.items():
        dataset.bind(prefix, namespace)
    term = cache(rdflib_term)
    graph = cache(lambda name: dataset.graph(term(name) if name else DATASET_DEFAULT_GRAPH_ID))
    for subject, predicate, value, name in quads:
        graph(name).add((term(subject), term(predicate), term(value)))
    return dataset


def rdflib_term(term: Term, respelt: bool = True) -> Any:
    """rdflib respells the literals that it parses, and finds only those that are spelt so."""
    import rdflib

    if not isinstance(term, Literal):
        return rdflib.BNode(term[2:]) if is_blank(term) else rdflib.URIRef(term)
    datatype = None if term.language or term.datatype == STRING else term.datatype
    with quiet_rdflib():
        return rdflib.Literal(term.text, term.language, datatype, normalize=respelt)


def term_in(node: Any) -> Term:
    """The inverse of `rdflib_term`."""
    import rdflib

    if not isinstance(node, rdflib.Literal):
        return f"_:{node}" if isinstance(node, rdflib.BNode) else str(node)
    datatype = LANGUAGE_STRING if node.language else str(node.datatype or STRING)
    return Literal(str(node), datatype, node.language)


@contextmanager
def quiet_rdflib() -> Iterator[None]:
    """It logs a traceback for each ill-typed literal, which is for shapes to report."""
    logger = logging.getLogger("rdflib.term")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled
