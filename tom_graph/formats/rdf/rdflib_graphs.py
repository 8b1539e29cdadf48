"""Quads from and to rdflib, which is slow to load and so is imported only when it is used."""

import sys
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from tom_graph.formats.rdf.terms import RDF, STRING, Literal, Quad, Term, is_blank

if TYPE_CHECKING:
    import rdflib


def is_rdflib_graph(source: object) -> bool:
    """Whether this is an rdflib `Graph` or `Dataset`."""
    return "rdflib" in sys.modules and isinstance(source, sys.modules["rdflib"].Graph)


def quads_in(graph: Any) -> Iterator[Quad]:
    import rdflib
    from rdflib.graph import DATASET_DEFAULT_GRAPH_ID

    def node(term: Any) -> str:
        return f"_:{term}" if isinstance(term, rdflib.BNode) else str(term)

    def term(found: Any) -> Term:
        if not isinstance(found, rdflib.Literal):
            return node(found)
        datatype = f"{RDF}langString" if found.language else str(found.datatype or STRING)
        return Literal(str(found), datatype, found.language)

    # A store's own listing: `Dataset.graphs` would add to the caller's dataset.
    for each in list(graph.store.contexts()) if graph.context_aware else [graph]:
        name = each.identifier
        is_named = isinstance(name, rdflib.URIRef) and name != DATASET_DEFAULT_GRAPH_ID
        for subject, predicate, value in each:
            yield Quad(node(subject), node(predicate), term(value), str(name) if is_named else None)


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
