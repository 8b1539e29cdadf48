"""N-Quads and N-Triples, without parsing the same words twice.

These syntaxes write every term in full on every line, so most of a file repeats itself. The lines
are cut into subjects, statements and graphs, and Oxigraph parses only the statements that are new.
"""

import codecs
import re
import sys
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import chain, filterfalse
from typing import BinaryIO

import pyoxigraph as ox

from tom_graph.formats.files import Syntax
from tom_graph.formats.rdf.terms import Run, Statement, from_oxigraph

_BLOCK_BYTES = 1 << 18
_STATEMENTS_REMEMBERED = 1 << 14

_PLAIN_BLANK = re.compile(r"_:\w[\w-]*", re.ASCII)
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
        self._statements: dict[str, Statement] = {}
        self._graph = lru_cache(1 << 12)(self._graph_in)

    def runs_in(self, block: str) -> list[Run] | None:
        """`None` unless each line is valid, and is written just as Oxigraph would write it."""
        cut = []
        try:
            for start, end, lines in _RUN.findall(block):
                if not (start and lines.endswith(end)):
                    return None
                texts = lines[: -len(end)].split(end + start)
                cut.append((_node(start[:-1]), self._graph(end), texts))
            self._learn(chain.from_iterable(texts for _, _, texts in cut))
        except (ValueError, SyntaxError):
            return None
        statement = self._statements.__getitem__
        return [(subject, graph, list(map(statement, texts))) for subject, graph, texts in cut]

    def _graph_in(self, end: str) -> str | None:
        name = end.rstrip()[1:-2]
        if name and not self._syntax.has_graphs:
            raise ValueError("a triple has no graph")
        return _node(name) if name else None

    def _learn(self, texts: Iterator[str]) -> None:
        known = self._statements
        if len(known) > _STATEMENTS_REMEMBERED:
            known.clear()
        new = dict.fromkeys(filterfalse(known.__contains__, texts))
        written = ["_:s " + text for text in new]
        document = " .\n".join([*written, ""])
        if "<<" in document:
            raise ValueError("quoted triples could nest too deeply for the parser")
        triples = list(ox.parse(document, ox.RdfFormat.N_TRIPLES))
        if list(map(str, triples)) != written:
            raise ValueError("some text is more than a predicate and an object")
        for text, triple in zip(new, triples, strict=True):
            known[text] = sys.intern(triple.predicate.value), from_oxigraph(triple.object)


def _node(text: str) -> str:
    if text[0] == "<" and text[-1] == ">":
        return ox.NamedNode(text[1:-1]).value
    if _PLAIN_BLANK.fullmatch(text):
        return text
    raise ValueError("neither an IRI nor a plain label")
