"""RDF in any syntax, or an rdflib graph, as quads. Nothing that it names is fetched."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias

from tom_graph.formats.rdf.guards import check_text, quoted_triples
from tom_graph.formats.rdf.syntaxes import JSONLD, Syntax, syntax_named, syntax_of
from tom_graph.formats.rdf.terms import RDF, STRING, Literal, Quad, Term
from tom_graph.values.errors import InputError

if TYPE_CHECKING:
    import rdflib

RdfSource: TypeAlias = "Path | BinaryIO | rdflib.Graph"


def is_rdflib_graph(source: object) -> bool:
    """Whether this is an rdflib `Graph` or `Dataset`, told without importing rdflib."""
    return "rdflib" in sys.modules and isinstance(source, sys.modules["rdflib"].Graph)


def parse_quads(source: RdfSource, name: str, format: str | None = None) -> Iterator[Quad]:
    """The quads of a source. Without `format`, the suffix of its path or of `name` decides."""
    if is_rdflib_graph(source):
        return _from_rdflib(source)
    path = source if isinstance(source, Path) else None
    syntax = syntax_named(format) if format else syntax_of(path or name)
    if syntax is None:
        fix = "Name the format, or end the file's name in .ttl, .trig, .nq or .jsonld."
        raise InputError("is in no known RDF format", where=name, fix=fix)
    return _from_file(source, name, syntax)


def _from_file(source: Any, name: str, syntax: Syntax) -> Iterator[Quad]:
    try:
        if isinstance(source, Path):
            text, base = source.read_bytes().decode("utf-8-sig"), source.absolute().as_uri()
        else:
            text, base = source.read().decode("utf-8-sig"), None
        check_text(text, syntax)
        quad = None
        for quad in _from_text(text, syntax, base):
            yield quad
        if quad is None and syntax == JSONLD and '"' in text and '"@graph"' not in text:
            fix = "JSON-LD needs an @context. If it is plain JSON, end its name in .json."
            raise InputError("holds no triples", fix=fix)
    except InputError as error:
        raise error.at(name) from None
    except SyntaxError as error:
        where = f"{name}:{error.lineno}" if error.lineno else name
        if syntax == JSONLD and "LoadDocumentCallback" in error.msg:
            problem, fix = "names a remote @context, and nothing is fetched", "Put it inline."
            raise InputError(problem, where=where, fix=fix) from None
        raise InputError(f"is not valid {syntax.name}: {error.msg}", where=where) from None
    except UnicodeDecodeError:
        raise InputError("is not UTF-8", where=name, fix="Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}", where=name) from None


def _from_text(text: str, syntax: Syntax, base: str | None) -> Iterator[Quad]:
    import pyoxigraph as ox

    def node(term: Any) -> str:
        if type(term) is ox.Triple:
            raise quoted_triples()
        return sys.intern(term.value) if type(term) is ox.NamedNode else str(term)

    rdf_format = ox.RdfFormat.from_media_type(syntax.media_type)
    for quad in ox.parse(text, rdf_format, base_iri=base):
        term, graph = quad.object, quad.graph_name
        yield Quad(
            node(quad.subject),
            node(quad.predicate),
            Literal(term.value, node(term.datatype), term.language)
            if isinstance(term, ox.Literal)
            else node(term),
            None if type(graph) is ox.DefaultGraph else node(graph),
        )


def _from_rdflib(graph: Any) -> Iterator[Quad]:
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
