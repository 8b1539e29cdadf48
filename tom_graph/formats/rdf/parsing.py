"""RDF in any syntax, or an rdflib graph, as quads. Nothing that it names is fetched."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias

from tom_graph.formats.files import text_in
from tom_graph.formats.iris import is_iri
from tom_graph.formats.rdf.guards import check_text, grows_too_much, quoted_triples, room_for
from tom_graph.formats.rdf.rdflib_graphs import is_rdflib_graph, quads_in
from tom_graph.formats.rdf.syntaxes import JSONLD, Syntax, syntax_named, syntax_of
from tom_graph.formats.rdf.terms import Literal, Quad, Term, is_blank
from tom_graph.values.errors import InputError, LimitError

if TYPE_CHECKING:
    import rdflib

RdfSource: TypeAlias = "Path | BinaryIO | rdflib.Graph"

_LANGUAGE = re.compile(r"[A-Za-z]+(-[A-Za-z0-9]+)*")
_TERMS_REMEMBERED = 1 << 14


def parse_quads(source: RdfSource, name: str, format: str | None = None) -> Iterator[Quad]:
    """The quads of a source. Without `format`, the suffix of its path or of `name` decides."""
    if is_rdflib_graph(source):
        return quads_in(source)
    path = source if isinstance(source, Path) else None
    syntax = syntax_named(format) if format else syntax_of(path or name)
    if syntax is None:
        fix = "Name the format, or end the file's name in .ttl, .trig, .nq or .jsonld."
        raise InputError("is in no known RDF format", where=name, fix=fix)
    return _from_file(source, name, syntax)


def _from_file(source: Any, name: str, syntax: Syntax) -> Iterator[Quad]:
    try:
        if isinstance(source, Path):
            text, base = text_in(source.read_bytes(), name), source.absolute().as_uri()
        else:
            text, base = text_in(source.read(), name), None
        check_text(text, syntax)
        yield from _from_text(text, syntax, base)
    except InputError as error:
        raise error.at(name) from None
    except SyntaxError as error:
        where = f"{name}:{error.lineno}" if error.lineno else name
        if syntax == JSONLD and "LoadDocumentCallback" in error.msg:
            problem, fix = "names a remote @context, and nothing is fetched", "Put it inline."
            raise InputError(problem, where=where, fix=fix) from None
        hint = "Write the IRI in full, or declare a base." if "No scheme" in error.msg else None
        problem = f"is not valid {syntax.name}: {error.msg}"
        raise InputError(problem, where=where, fix=hint) from None
    except MemoryError as error:  # Oxigraph's refusal of a token of more than 16 MiB.
        raise LimitError(f"holds too long a term: {error}", where=name) from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}", where=name) from None


def _from_text(text: str, syntax: Syntax, base: str | None) -> Iterator[Quad]:
    import pyoxigraph as ox

    # A strict JSON-LD parser drops what has no valid IRI in silence, so that is checked here.
    is_lenient = syntax == JSONLD
    known: dict[Any, Any] = {}
    room, get = room_for(text), known.get

    def converted(term: Any) -> Any:
        nonlocal room
        if type(term) is ox.Triple:
            raise quoted_triples()
        if type(term) is ox.Literal:
            found: Term = Literal(term.value, sys.intern(term.datatype.value), term.language)
        elif type(term) is ox.BlankNode:
            found = str(term)
        else:
            found = term.value
        if is_lenient:
            _check_term(found)
        room -= len(found.datatype if isinstance(found, Literal) else found)
        if len(known) > _TERMS_REMEMBERED:
            known.clear()
        known[term] = found
        return found

    format = ox.RdfFormat.from_media_type(syntax.media_type)
    for quad in ox.parse(text, format, base_iri=base, lenient=is_lenient):
        subject, predicate, term, graph = quad.subject, quad.predicate, quad.object, quad.graph_name
        read = Quad(
            get(subject) or converted(subject),
            get(predicate) or converted(predicate),
            get(term) or converted(term),
            None if type(graph) is ox.DefaultGraph else get(graph) or converted(graph),
        )
        room -= len(read[0]) + len(read[1]) + len(read[2])
        if room < 0:
            raise grows_too_much("prefixes")
        yield read


def _check_term(term: Term) -> None:
    if isinstance(term, Literal):
        if term.language and not _LANGUAGE.fullmatch(term.language):
            raise InputError("is no language tag", field="@language", value=term.language)
        term = term.datatype
    if not (is_blank(term) or is_iri(term)):
        fix = "Define it in @context, or write it in full. Name a plain JSON file .json."
        raise InputError("has a key or an @id that is no IRI", value=term, fix=fix)
