"""The endpoint's SPARQL 1.1 Service Description."""

from pyoxigraph import NamedNode, QueryResultsFormat, RdfFormat, Triple, serialize

from tom_graph.formats.rdf.terms import TYPE
from tom_graph.interfaces.http.negotiation import GRAPH_TYPES, ROW_TYPES

_SD = "http://www.w3.org/ns/sparql-service-description#"


def describe(endpoint: str, media_type: str) -> bytes:
    formats = [
        *map(QueryResultsFormat.from_media_type, ROW_TYPES),
        *map(RdfFormat.from_media_type, GRAPH_TYPES),
    ]
    properties = [
        (TYPE, f"{_SD}Service"),
        (f"{_SD}endpoint", endpoint),
        (f"{_SD}supportedLanguage", f"{_SD}SPARQL11Query"),
        (f"{_SD}defaultEntailmentRegime", "http://www.w3.org/ns/entailment/Simple"),
        *((f"{_SD}resultFormat", each.iri) for each in formats if each),
    ]
    service = NamedNode(f"{endpoint}#service")
    triples = [Triple(service, NamedNode(name), NamedNode(value)) for name, value in properties]
    output = RdfFormat.from_media_type(media_type)
    return serialize(triples, format=output, prefixes={"sd": _SD}) or b""
