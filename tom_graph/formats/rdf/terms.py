"""RDF terms: JSON values as N-Quads text and back, and our terms as rdflib's.

rdflib is slow to load, so it is imported only when it is used.
"""

import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache
from json.encoder import encode_basestring as quoted
from typing import TYPE_CHECKING, Any, NamedTuple

from tom_graph.formats.iris import TOM, Iris
from tom_graph.values.literals import STRING, XSD, Literal
from tom_graph.values.meaning import Value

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
DATE_TIME = f"{XSD}dateTime"
JSON = f"{RDF}JSON"
MISFIT = f"{TOM}misfit"
_INSTANT = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?", re.ASCII)
_LONGEST_DECIMAL = 20  # Oxigraph keeps 18 places.


Term = str | Literal
"""An IRI, a blank node (`_:` and its label) or a literal."""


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


def literal(value: Value) -> str:
    """A JSON scalar as an N-Quads literal."""
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, bool):
        return f'"{"true" if value else "false"}"^^<{XSD}boolean>'
    text = repr(value)
    if isinstance(value, int):
        return f'"{text}"^^<{XSD}integer>'
    # A decimal where it can be: rdflib's Turtle rounds doubles.
    is_decimal = "e" not in text and len(text) <= _LONGEST_DECIMAL
    return f'"{text}"^^<{XSD}{"decimal" if is_decimal else "double"}>'


def json_literal(value: object, datatype: str = JSON) -> str:
    return f"{quoted(json.dumps(value, ensure_ascii=False, separators=(',', ':')))}^^<{datatype}>"


def date_time_literal(text: str) -> str:
    return f'"{text}"^^<{DATE_TIME}>'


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


def rdflib_term(term: Term) -> Any:
    import rdflib

    if not isinstance(term, Literal):
        return rdflib.BNode(term[2:]) if is_blank(term) else rdflib.URIRef(term)
    datatype = None if term.language or term.datatype == STRING else term.datatype
    return rdflib.Literal(term.text, term.language, datatype)
