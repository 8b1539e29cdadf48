"""RDF in any syntax, or an rdflib graph, as quads. Nothing that it names is fetched."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias

from tom_graph.formats.files import (
    JSONLD,
    NQUADS,
    NTRIPLES,
    Syntax,
    not_utf8,
    syntax_named,
    syntax_of,
    text_in,
)
from tom_graph.formats.iris import is_iri
from tom_graph.formats.rdf.contexts import Contexts, with_local_contexts
from tom_graph.formats.rdf.guards import check_text, grows_too_much, quoted_triples, room_for
from tom_graph.formats.rdf.lines import LineReader, blocks_of
from tom_graph.formats.rdf.terms import (
    Quad,
    Run,
    Statement,
    Term,
    from_oxigraph,
    is_blank,
    is_language,
    term_in,
)
from tom_graph.values.errors import InputError, LimitError
from tom_graph.values.literals import Literal

if TYPE_CHECKING:
    import rdflib

RdfSource: TypeAlias = "Path | BinaryIO | rdflib.Graph"

LOCAL_BASE = "tom-graph://local/"
"""For relative IRIs. A file's own address would show its path, and keep two files apart."""

_REMOTE_CONTEXT = re.compile(r'"@(?:context|import)"\s*:\s*["\[]')
_STATEMENTS_REMEMBERED = 1 << 15
_SUBJECT_AND_GRAPH = attrgetter("subject", "graph_name")
_STATEMENT = attrgetter("predicate", "object")


def parse_quads(
    source: RdfSource, name: str, format: str | None = None, contexts: Contexts | None = None
) -> Iterator[Quad]:
    """The quads of a source. Without `format`, the suffix of its path or of `name` decides."""
    return (
        Quad(subject, predicate, term, graph)
        for subject, graph, statements in parse_runs(source, name, format, contexts)
        for predicate, term in statements
    )


def parse_runs(
    source: RdfSource, name: str, format: str | None = None, contexts: Contexts | None = None
) -> Iterator[Run]:
    """The same quads in the same order, with neighbours taken together."""
    if is_rdflib_graph(source):
        return _from_graph(source)
    path = source if isinstance(source, Path) else Path(name)
    syntax = syntax_named(format) if format else syntax_of(path)
    if syntax is None and path.suffix.lower() == ".json":
        syntax = JSONLD
    if syntax is None:
        fix = "Name the format, or end the file's name in .ttl, .trig, .nq or .jsonld."
        raise InputError("is in no known RDF format", where=name, fix=fix)
    return _from_file(source, name, syntax, contexts or {})


def is_rdflib_graph(source: object) -> bool:
    """Whether this is an rdflib `Graph` or `Dataset`."""
    return "rdflib" in sys.modules and isinstance(source, sys.modules["rdflib"].Graph)


def _from_graph(graph: Any) -> Iterator[Run]:
    import rdflib
    from rdflib.graph import DATASET_DEFAULT_GRAPH_ID

    # A store's own listing: `Dataset.graphs` would add to the caller's dataset.
    for each in list(graph.store.contexts()) if graph.context_aware else [graph]:
        name = each.identifier
        is_named = isinstance(name, rdflib.URIRef) and name != DATASET_DEFAULT_GRAPH_ID
        for subject, predicate, value in each:
            node = str(term_in(subject))
            yield node, str(name) if is_named else None, [(str(predicate), term_in(value))]


def _from_file(source: Any, name: str, syntax: Syntax, contexts: Contexts) -> Iterator[Run]:
    try:
        with source.open("rb") if isinstance(source, Path) else nullcontext(source) as stream:
            if syntax in (NQUADS, NTRIPLES):
                yield from _from_lines(stream, syntax)
            else:
                yield from _from_text(
                    _vetted(text_in(stream.read(), name), syntax, contexts), syntax
                )
    except UnicodeDecodeError as error:
        raise not_utf8(error, name) from error
    except InputError as error:
        raise error.at(name) from None
    except SyntaxError as error:
        where = f"{name}:{error.lineno}" if error.lineno else name
        hint = "Write the IRI in full, or declare a base." if "No scheme" in error.msg else None
        problem = f"is not valid {syntax.name}: {error.msg}"
        raise InputError(problem, where=where, fix=hint) from None
    except MemoryError as error:  # Oxigraph's refusal of a token of more than 16 MiB.
        raise LimitError(f"holds too long a term: {error}", where=name) from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}", where=name) from None


def _vetted(text: str, syntax: Syntax, contexts: Contexts) -> str:
    check_text(text, syntax)
    if syntax == JSONLD and _REMOTE_CONTEXT.search(text):
        document = with_local_contexts(json.loads(text), contexts, room_for(text))
        check_text(text := json.dumps(document), syntax)
    return text


def _from_lines(stream: BinaryIO, syntax: Syntax) -> Iterator[Run]:
    reader, lines_before = LineReader(syntax), 0
    for block in blocks_of(stream):
        if (runs := reader.runs_in(block)) is not None:
            lines_before += sum(len(statements) for _, _, statements in runs)
            yield from runs
            continue
        check_text(block, syntax)
        try:
            yield from _from_text(block, syntax)
        except SyntaxError:  # Again, so that the message counts the lines of the whole file.
            list(_from_text("\n" * lines_before + block, syntax))
            raise
        lines_before += block.count("\n") + block.count("\r") - block.count("\r\n")


def _from_text(text: str, syntax: Syntax) -> Iterator[Run]:
    import pyoxigraph as ox

    # A strict JSON-LD parser drops what has no valid IRI in silence, so that is checked here.
    is_lenient = syntax == JSONLD
    known: dict[tuple[Any, Any], tuple[Statement, int]] = {}
    room = room_for(text)

    def converted(term: Any) -> Any:
        if type(term) is ox.Triple:
            raise quoted_triples()
        found = from_oxigraph(term)
        if is_lenient:
            _check_term(found)
        return found

    def learnt(pair: tuple[Any, Any]) -> tuple[Statement, int]:
        """The statement, and how many of its characters a prefix may have stood for."""
        if len(known) > _STATEMENTS_REMEMBERED:
            known.clear()
        predicate, term = map(converted, pair)
        size = len(predicate) + len(term.datatype if type(term) is Literal else term)
        return known.setdefault(pair, ((sys.intern(predicate), term), size))

    format = ox.RdfFormat.from_media_type(syntax.media_type)
    parsed = ox.parse(text, format, base_iri=LOCAL_BASE, lenient=is_lenient)
    for (node, name), quads in groupby(parsed, _SUBJECT_AND_GRAPH):
        subject, statements = converted(node), []
        graph = None if type(name) is ox.DefaultGraph else sys.intern(converted(name))
        room -= len(graph or "")
        for pair in map(_STATEMENT, quads):
            statement, size = known.get(pair) or learnt(pair)
            statements.append(statement)
            if (room := room - size - len(subject)) < 0:
                raise grows_too_much("prefixes")
        yield subject, graph, statements


def _check_term(term: Term) -> None:
    if isinstance(term, Literal):
        if term.language and not is_language(term.language):
            raise InputError("is no language tag", field="@language", value=term.language)
        term = term.datatype
    if not (is_blank(term) or is_iri(term)):
        fix = "Define it in @context, or write it in full. Name a plain JSON file .json."
        raise InputError("has a key or an @id that is no IRI", value=term, fix=fix)
