"""What a triple store holds against what it should, and the updates that mend that."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import ROUND_HALF_UP, Context, Decimal
from hashlib import blake2b
from itertools import chain, groupby
from operator import attrgetter
from typing import Any, NamedTuple

import pyoxigraph as ox

from tom_graph.formats.rdf.objects import as_stored
from tom_graph.formats.rdf.terms import DATE_TIME, RDFS, utc_text
from tom_graph.sparql.endpoint import size_when_sent
from tom_graph.values.literals import FRACTION_TYPES, STRING, Literal

# A name's label is known to be ours by the item that declares it, so it goes first and comes last.
_CHANGES = f"""SELECT * FROM (
    SELECT 'DROP' AS verb, graph, '' AS subject, '' AS predicate, '' FROM gone
    UNION
    SELECT 'DELETE', graph, subject, predicate, object FROM held
        WHERE is_ours AND graph NOT IN gone AND key NOT IN (SELECT key FROM wanted)
    UNION
    SELECT 'INSERT', graph, subject, predicate, object FROM wanted
        WHERE key NOT IN (SELECT key FROM held)
    ) ORDER BY graph IN ('', :home), graph,
        (predicate = '<{RDFS}label>') * (CASE verb WHEN 'INSERT' THEN 1 ELSE -1 END),
        subject, verb"""
_COUNTS = """SELECT
    (SELECT count(DISTINCT key) FROM wanted WHERE key NOT IN (SELECT key FROM held)),
    (SELECT count(DISTINCT key) FROM held WHERE is_ours AND key NOT IN (SELECT key FROM wanted))"""
_ESCAPED_BACKSLASH = re.compile(r"\\\\([uU]?)")
_LAST_PLACE = Decimal("1e-15")
_DECIMALS = Context(prec=100, rounding=ROUND_HALF_UP)
_FRAME_BYTES = size_when_sent("update=DELETE DATA {\n};\nINSERT DATA {\n}")
_MOST_TRIPLES_IN_A_REQUEST = 1000  # Virtuoso compiles a request to SQL, and refuses long SQL.

Terms = Iterable[Any]
"""The subject, predicate, object and graph of a quad, as pyoxigraph's terms."""


class Change(NamedTuple):
    """Each term as SPARQL writes it. The default graph is empty."""

    verb: str
    graph: str
    subject: str
    predicate: str
    object: str

    @property
    def triple(self) -> str:
        return f"{self.subject} {self.predicate} {_escaped(self.object)} .\n"


class QuadDifference:
    """Both sets of quads wait in a temporary database, so that any number of them fits."""

    def __init__(self, home: str | None) -> None:
        """`home` is the graph that stands for the default one, if any does."""
        self._home = f"<{home}>" if home else ""
        self._db = sqlite3.connect("")
        self._db.executescript(
            """CREATE TABLE gone (graph);
            CREATE TABLE wanted (key, graph, subject, predicate, object);
            CREATE TABLE held (key, graph, subject, predicate, object, is_ours)"""
        )

    def close(self) -> None:
        self._db.close()

    def want(self, quads: Iterable[Terms]) -> None:
        rows = (_row(quad, self._home) for quad in quads)
        self._db.executemany("INSERT INTO wanted VALUES (?, ?, ?, ?, ?)", rows)

    def hold(self, graphs: Iterable[str], quads: Iterable[tuple[Terms, bool]]) -> None:
        """Call it after `want`, with each quad and whether it is ours to remove.

        Of these graphs, those that are not wanted are dropped.
        """
        self._db.executescript("DELETE FROM gone; DELETE FROM held")
        self._db.executemany("INSERT INTO gone VALUES (?)", ((f"<{g}>",) for g in graphs))
        self._db.execute("DELETE FROM gone WHERE graph IN (SELECT graph FROM wanted)")
        rows = ((*_row(quad, ""), is_ours) for quad, is_ours in quads)
        self._db.executemany("INSERT INTO held VALUES (?, ?, ?, ?, ?, ?)", rows)

    def counts(self) -> tuple[int, int]:
        """How many quads have to be added, and how many removed."""
        added, removed = self._db.execute(_COUNTS).fetchone()
        return added, removed

    def changes(self) -> Iterator[Change]:
        """The default graph changes last."""
        return map(Change._make, self._db.execute(_CHANGES, {"home": self._home}))


def requests(changes: Iterable[Change], most_bytes: int) -> Iterator[str]:
    """A request is longer only if one triple is."""
    waiting: list[Change] = []
    size = _FRAME_BYTES
    for change in changes:
        framing = 2 * size_when_sent(f"DROP SILENT GRAPH {change.graph} {{\n}};\n")
        length = size_when_sent(change.triple)
        is_full = size + length + framing > most_bytes or len(waiting) >= _MOST_TRIPLES_IN_A_REQUEST
        if waiting and is_full:
            yield _request(waiting)
            waiting, size = [], _FRAME_BYTES
        size += length + (0 if waiting and waiting[-1].graph == change.graph else framing)
        waiting.append(change)
    if waiting:
        yield _request(waiting)


def removal_by_text(change: Change) -> str | None:
    """A second way to delete a literal. Virtuoso keeps doubles more exactly than it shows them,
    and can pass over text with a language in a long `DELETE DATA`."""
    text, _, suffix = change.object.rpartition('"')
    if change.verb != "DELETE" or not (suffix.startswith("@") or suffix[3:-1] in FRACTION_TYPES):
        return None
    kind = f'LANG(?o) = "{suffix[1:]}"' if suffix[0] == "@" else f"DATATYPE(?o) = {suffix[2:]}"
    pattern = _within(change.graph, f"{change.subject} {change.predicate} ?o ")
    only = f'FILTER (STR(?o) = {_escaped(text)}" && {kind})'
    return f"DELETE {{ {pattern} }} WHERE {{ {pattern} {only} }}"


def _row(quad: Terms, default_graph: str) -> tuple[bytes, str, str, str, str]:
    node, verb, term, name = quad
    subject, predicate = str(node), str(verb)
    graph = str(name) if isinstance(name, ox.NamedNode) else default_graph
    key = blake2b(f"{graph}{subject}{predicate}{_meaning(term)}".encode(), digest_size=16).digest()
    return key, graph, subject, predicate, str(term)


def _meaning(term: object) -> str:
    """Stores respell numbers and times, which is no reason to send them again."""
    if not isinstance(term, ox.Literal) or term.language or term.datatype.value == STRING:
        return str(term)
    text, datatype, _ = as_stored(Literal(term.value, term.datatype.value))
    if datatype == DATE_TIME:
        return f"{utc_text(text) or text} {datatype}"
    if datatype in FRACTION_TYPES:
        return f"{_rounded(text, datatype)} {datatype}"
    return f"{text} {datatype}"


def _rounded(text: str, datatype: str) -> object:
    """As far as every store keeps it: Virtuoso has 15 places, or 16 digits of a double."""
    with suppress(ArithmeticError, ValueError):
        if datatype.endswith("#decimal"):
            return float(Decimal(text).quantize(_LAST_PLACE, context=_DECIMALS))
        return float(f"{float(text):.16g}")
    return text


def _escaped(term: str) -> str:
    return _ESCAPED_BACKSLASH.sub(_unmistakable, term)


def _unmistakable(found: re.Match[str]) -> str:
    r"""SPARQL 1.1 expands `\u` before it parses, even after an escaped backslash."""
    return "\\\\" + (found[1] and f"\\u{ord(found[1]):04X}")


def _within(graph: str, triples: str) -> str:
    return f"GRAPH {graph} {{\n{triples}}}\n" if graph else triples


def _request(changes: list[Change]) -> str:
    operations = []
    for verb in "DELETE", "INSERT":
        chosen = groupby((each for each in changes if each.verb == verb), attrgetter("graph"))
        data = [_within(graph, "".join(each.triple for each in run)) for graph, run in chosen]
        if data:
            operations.append(f"{verb} DATA {{\n{''.join(data)}}}")
    drops = (f"DROP SILENT GRAPH {each.graph}" for each in changes if each.verb == "DROP")
    return ";\n".join(chain(operations, drops))
