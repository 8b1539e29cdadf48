"""The SPARQL Update requests that turn the quads that a store holds into those that it should."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import groupby
from operator import itemgetter
from typing import Any

import pyoxigraph as ox

from tom_graph.formats.rdf.terms import (
    DATE_TIME,
    FRACTION_TYPES,
    STRING,
    plain_value,
    utc_text,
)

_CHANGES = """
    SELECT 'DROP' AS verb, graph, '' AS subject, '' FROM gone
    UNION
    SELECT 'DELETE', graph, subject, statement FROM held WHERE key NOT IN (SELECT key FROM wanted)
    UNION
    SELECT 'INSERT', graph, subject, statement FROM wanted WHERE key NOT IN (SELECT key FROM held)
    ORDER BY graph DESC, subject, verb"""
_ESCAPED_BACKSLASH = re.compile(r"\\\\([uU]?)")
_FRAME_BYTES = len("DELETE DATA {\n};\nINSERT DATA {\n}")
_GRAPH_FRAME_BYTES = 2 * len("DROP SILENT GRAPH ;\n")

Terms = Iterable[Any]
"""The subject, predicate, object and graph of a quad, as pyoxigraph's terms."""

_Change = tuple[str, str, str]
"""The verb, the graph (empty for the default one), and the triple."""


class Changes:
    """Both sets of quads wait in a temporary database, so that any number of them fits."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE gone (graph)")
        self.added = 0
        self.removed = 0

    def close(self) -> None:
        self._db.close()

    def want(self, quads: Iterable[Terms]) -> None:
        self._fill("wanted", quads)

    def hold(self, graphs: Iterable[str], quads: Iterable[Terms]) -> None:
        """Call it after `want`. Of these graphs, those that are not wanted are dropped."""
        self._db.executemany("INSERT INTO gone VALUES (?)", ((f"<{g}>",) for g in graphs))
        self._fill("held", quads)
        self._db.execute("DELETE FROM gone WHERE graph IN (SELECT graph FROM wanted)")
        self.removed = self._db.execute("DELETE FROM held WHERE graph IN gone").rowcount

    def requests(self, most_bytes: int) -> Iterator[bytes]:
        """A request is longer only if one triple is. The default graph changes last."""
        waiting: list[_Change] = []
        size, last_graph = _FRAME_BYTES, None
        for verb, graph, subject, statement in self._db.execute(_CHANGES):
            triple = f"{subject} {_ESCAPED_BACKSLASH.sub(_unmistakable, statement)} .\n"
            framing = 2 * len(graph.encode()) + _GRAPH_FRAME_BYTES
            length = len(triple.encode()) + (framing if verb == "DROP" else 0)
            if waiting and size + length + framing > most_bytes:
                yield _request(waiting)
                waiting, size, last_graph = [], _FRAME_BYTES, None
            waiting.append((verb, graph, triple))
            size += length + (framing if graph != last_graph else 0)
            last_graph = graph
            self.added += verb == "INSERT"
            self.removed += verb == "DELETE"
        if waiting:
            yield _request(waiting)

    def _fill(self, table: str, quads: Iterable[Terms]) -> None:
        self._db.execute(f"CREATE TABLE {table} (key, graph, subject, statement)")
        self._db.executemany(f"INSERT INTO {table} VALUES (?, ?, ?, ?)", map(_row, quads))


def _row(quad: Terms) -> tuple[bytes, str, str, str]:
    node, verb, term, name = quad
    subject, predicate = str(node), str(verb)
    graph = str(name) if isinstance(name, ox.NamedNode) else ""
    key = blake2b(f"{graph}{subject}{predicate}{_meaning(term)}".encode(), digest_size=16).digest()
    return key, graph, subject, f"{predicate} {term}"


def _meaning(term: object) -> str:
    """Stores respell numbers and times, which is no reason to send them again."""
    if not isinstance(term, ox.Literal) or (datatype := term.datatype.value) == STRING:
        return str(term)
    if datatype == DATE_TIME:
        return f"{utc_text(term.value) or term.value} {datatype}"
    if datatype in FRACTION_TYPES:
        return f"{plain_value(term.value, datatype)} {datatype}"
    return str(term)


def _unmistakable(found: re.Match[str]) -> str:
    r"""SPARQL 1.1 expands `\u` before it parses, even after an escaped backslash."""
    return "\\\\" + (found[1] and f"\\u{ord(found[1]):04X}")


def _request(changes: list[_Change]) -> bytes:
    operations = []
    for wanted in "DELETE", "INSERT":
        data = []
        chosen = (change for change in changes if change[0] == wanted)
        for graph, in_graph in groupby(chosen, itemgetter(1)):
            triples = "".join(triple for _, _, triple in in_graph)
            data.append(f"GRAPH {graph} {{\n{triples}}}\n" if graph else triples)
        if data:
            operations.append(f"{wanted} DATA {{\n{''.join(data)}}}")
    operations += (f"DROP SILENT GRAPH {graph}" for verb, graph, _ in changes if verb == "DROP")
    return ";\n".join(operations).encode()
