"""N-Quads and N-Triples, without parsing the same words twice.

These syntaxes write every term in full on every line, so most of a file repeats itself. The lines
are cut into subjects, statements and graphs, and only the new ones are read. Oxigraph still judges
every IRI, datatype, language and escape.
"""

import codecs
import re
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import BinaryIO

import pyoxigraph as ox

from tom_graph.formats.files import Syntax
from tom_graph.formats.rdf.terms import Run, Statement, Term, from_oxigraph, is_blank
from tom_graph.values.literals import Literal

_BLOCK_BYTES = 1 << 16
_REMEMBERED = 1 << 13

_PLAIN_BLANK = re.compile(r"_:\w[\w-]*", re.ASCII)
_LITERAL = re.compile(r'"((?:[^"\\\r\n]++|\\.)*+)"(|@[\w-]++|\^\^<[^<>]*+>)')
_RUN = re.compile(
    r"""
    (?P<start> [^ ]++ [ ] )
    (?= [^ ]++ [ ] (?: "(?:[^"\\]++|\\.)*+" )?+ [^ ]*+ (?P<end> (?:[ ][^ ]{2,}+)? [ ]\.\r?\n ) )
    (?P<lines> .*+\n (?: (?P=start) .*+\n )*+ )
    | (?s:.+)  # From a line that is laid out in another way, to the end.
    """,
    re.VERBOSE,
)


def blocks_of(stream: BinaryIO) -> Iterator[str]:
    """Its text, some whole lines at a time."""
    pending: list[str] = []
    for text in codecs.iterdecode(iter(partial(stream.read, _BLOCK_BYTES), b""), "utf-8-sig"):
        if cut := text.rfind("\n") + 1:
            yield "".join((*pending, text[:cut]))
            pending.clear()
        pending.append(text[cut:])
    if rest := "".join(pending):
        yield rest


class LineReader:
    """Reads the blocks of one file."""

    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax
        self._statement = lru_cache(_REMEMBERED)(self._statement_in)
        self._predicate = lru_cache(_REMEMBERED)(_iri)
        self._graph = lru_cache(_REMEMBERED)(self._graph_in)
        self._node = lru_cache(1 << 10)(_node)
        self._kind = lru_cache(_REMEMBERED)(lambda suffix: _parsed('""' + suffix)[1:])

    def runs_in(self, block: str) -> list[Run] | None:
        """`None` unless each line is valid, and is laid out in the usual way."""
        runs = []
        try:
            for start, end, lines in _RUN.findall(block):
                if not (start and lines.endswith(end)):
                    return None
                statements = map(self._statement, lines[: -len(end)].split(end + start))
                runs.append((self._node(start[:-1]), self._graph(end), list(statements)))
        except (ValueError, SyntaxError, MemoryError):
            return None
        return runs

    def _graph_in(self, end: str) -> str | None:
        name = end.rstrip()[1:-2]
        if name and not self._syntax.has_graphs:
            raise ValueError("a triple has no graph")
        return _node(name) if name else None

    def _statement_in(self, text: str) -> Statement:
        predicate, _, term = text.partition(" ")
        if term[:1] == "<" or not (found := _LITERAL.fullmatch(term)):
            return self._predicate(predicate), self._node(term)
        quoted, suffix = found.groups()
        literal = _parsed(term) if "\\" in quoted else Literal(quoted, *self._kind(suffix))
        return self._predicate(predicate), literal


def _node(text: str) -> str:
    if text[:1] == "<" and text[-1] == ">":
        ox.NamedNode(iri := text[1:-1])
        return iri
    if _PLAIN_BLANK.fullmatch(text):
        return text
    raise ValueError("neither an IRI nor a plain label")


def _iri(text: str) -> str:
    if is_blank(node := _node(text)):
        raise ValueError("no IRI")
    return node


def _parsed(literal: str) -> Term:
    (triple,) = ox.parse(f"_:s <urn:p> {literal} .", ox.RdfFormat.N_TRIPLES)
    return from_oxigraph(triple.object)
