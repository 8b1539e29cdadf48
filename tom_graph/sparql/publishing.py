"""Bringing a triple store that is not ours into line with a world."""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from hashlib import blake2b
from itertools import chain, groupby
from operator import itemgetter
from tempfile import TemporaryFile
from typing import Any
from urllib.parse import unquote

import pyoxigraph as ox
from msgspec.structs import replace

from tom_graph.engine.scope import Scope, When
from tom_graph.formats.iris import TOM, Iris
from tom_graph.formats.rdf.objects import as_stored
from tom_graph.formats.rdf.terms import DATE_TIME, RDF, RDFS, TYPE, literal, utc_text
from tom_graph.reports.export import Include, export
from tom_graph.sparql.endpoint import Endpoint
from tom_graph.sparql.results import REQUEST_BYTES, RETRIES, Publication
from tom_graph.values.errors import PublishError, require_count
from tom_graph.values.literals import STRING, Literal
from tom_graph.values.names import DEFAULT_SCENARIO, mind_label, scenario_key, scenario_label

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

_GRAPHS_IN_A_QUERY = 50
_ROWS_IN_A_PAGE = 100_000
_IN_A_GRAPH = "GRAPH ?g { ?s ?p ?o }"
_OUR_PREDICATES = (TOM, f"{RDF}_", f"{RDF}value")
_NODE = re.compile(
    r"(?:scenario/(?:(?P<instance>[^/:]*):)?(?P<name>[^/:]*)(?:/|\Z))?"
    r"(?:(?:item|conflict|matter|mind-of)/[^/]+|reality|default-scenario|)"
)


class QuadDifference:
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
    if not isinstance(term, ox.Literal) or term.language or term.datatype.value == STRING:
        return str(term)
    text, datatype, _ = as_stored(Literal(term.value, term.datatype.value))
    return f"{(datatype == DATE_TIME and utc_text(text)) or text} {datatype}"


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


class OwnedGraphs:
    """All under one base, or one scenario's share of it.

    A mind's graph is wholly ours. In the default graph a triple is ours if an export could hold
    it, so what users say of our nodes in their own vocabulary is not.
    """

    def __init__(self, endpoint: Endpoint, iris: Iris, scenario: str | None) -> None:
        self._endpoint = endpoint
        self._iris = iris
        self._scenario = scenario

    def graphs(self) -> list[str]:
        # Some stores list no graphs for an empty pattern. The default graph lists them too.
        listed = f"?g <{TOM}depth> [] FILTER EXISTS {{ {_IN_A_GRAPH} }}"
        pattern = f"{{ GRAPH ?g {{}} }} UNION {{ {listed} }} {self._under_base('?g')}"
        select = _select("?g", pattern)
        names = (row["g"].value for row in self._rows(select, self._count(select)))
        minds = {name: self._iris.mind_in(name) for name in names}
        return sorted(name for name, mind in minds.items() if mind and self._covers(mind[0]))

    def quads(self, graphs: Sequence[str]) -> Iterator[Terms]:
        """Those of our `graphs`, and ours in the default graph."""
        for start in range(0, len(graphs), _GRAPHS_IN_A_QUERY):
            yield from self._quads_in(graphs[start : start + _GRAPHS_IN_A_QUERY])
        pattern = f"?s ?p ?o {self._under_base('?s')}"
        if self._merges_graphs(graphs):
            pattern += f" FILTER NOT EXISTS {{ {_IN_A_GRAPH} }}"
        select = _select("?s ?p ?o", pattern)
        rows = self._rows(select, self._count(select))
        yield from filter(self._owns, ((row["s"], row["p"], row["o"], None) for row in rows))

    def _quads_in(self, graphs: Sequence[str]) -> Iterator[Terms]:
        """For each page a store passes over the ones before, so a query should have few."""
        select = _select("?s ?p ?o ?g", _in(graphs))
        total, half = self._count(select), len(graphs) // 2
        if half and total > _ROWS_IN_A_PAGE:
            return chain(self._quads_in(graphs[:half]), self._quads_in(graphs[half:]))
        return ((row["s"], row["p"], row["o"], row["g"]) for row in self._rows(select, total))

    def _merges_graphs(self, graphs: Sequence[str]) -> bool:
        """Some stores show all graphs in the default one, and delete from them through it."""
        pattern = _in(graphs[:_GRAPHS_IN_A_QUERY]) if graphs else _IN_A_GRAPH
        sample = f"SELECT ?s ?p ?o {{ {pattern} }} LIMIT 100"
        return not self._endpoint.select(
            f"SELECT ?s {{ {{ {sample} }} FILTER NOT EXISTS {{ ?s ?p ?o }} }}"
        )

    def _owns(self, quad: Terms) -> bool:
        node, verb, term, _ = quad
        subject, predicate = node.value, str(verb.value)
        scenario = self._scenario_of(subject)
        if scenario is None or not self._covers(scenario) or isinstance(term, ox.BlankNode):
            return False
        if predicate == TYPE:
            return str(term).startswith(f"<{TOM}")
        if predicate != f"{RDFS}label":
            return predicate.startswith(_OUR_PREDICATES)
        if mind := self._iris.mind_in(subject):
            return bool(term == ox.Literal(mind_label(mind[1])))
        is_scenario = subject == self._iris.scenario(scenario)
        return is_scenario and bool(term == ox.Literal(scenario_label(scenario)))

    def _scenario_of(self, node: str) -> str | None:
        """None for what is no node of ours. Names are not: the store's users share them."""
        if node == self._iris.dataset:
            return self._scenario or DEFAULT_SCENARIO
        found = _NODE.fullmatch(node, len(self._iris.base))
        if not found or not found[0]:
            return None
        return scenario_key(unquote(found["name"] or ""), unquote(found["instance"] or ""))

    def _covers(self, scenario: str) -> bool:
        return self._scenario in (None, scenario)

    def _under_base(self, variable: str) -> str:
        base = literal(self._iris.base)
        return f"FILTER (isIRI({variable}) && STRSTARTS(STR({variable}), {base}))"

    def _count(self, select: str) -> int:
        counts = self._endpoint.select(f"SELECT (COUNT(*) AS ?n) {{ {select} }}")
        return sum(int(row["n"].value) for row in counts)

    def _rows(self, select: str, total: int) -> Iterator[ox.QuerySolution]:
        """Stores cut long results short without a word, so the rows are counted first."""
        seen: set[int] = set()
        while (offset := len(seen)) < total:
            page = self._endpoint.select(f"{select} LIMIT {_ROWS_IN_A_PAGE} OFFSET {offset}")
            seen.update(hash(tuple(row)) for row in page)
            if not page or len(seen) != offset + len(page):
                raise PublishError("The store changed while it was being read. Publish again.")
            yield from page


def _in(graphs: Sequence[str]) -> str:
    return f"VALUES ?g {{ {' '.join(f'<{graph}>' for graph in graphs)} }} {_IN_A_GRAPH}"


def _select(variables: str, pattern: str) -> str:
    return f"SELECT DISTINCT {variables} {{ {pattern} }}"


def publish(
    scope: Scope,
    url: str,
    *,
    query_url: str | None = None,
    auth: tuple[str, str] | None = None,
    token: str | None = None,
    include: Include = "public",
    at: When | None = None,
    depth: int | None = None,
    base: str | None = None,
    dry_run: bool = False,
    retries: int = RETRIES,
    request_bytes: int = REQUEST_BYTES,
) -> Publication:

    pass

    pass

    require_count(retries, "retries")
    require_count(request_bytes, "request_bytes")
    exporter = scope if base is None else replace(scope, iris=Iris(base))
    endpoint = Endpoint(url, query_url, auth, token, retries)
    owned = OwnedGraphs(endpoint, exporter.iris, scope.scenario)
    graphs = owned.graphs()  # A wrong address shows before the long work.
    with closing(QuadDifference()) as changes, TemporaryFile() as stream:
        export(exporter, stream, format="nquads", at=at, depth=depth, include=include)
        stream.seek(0)
        changes.want(ox.parse(stream, ox.RdfFormat.N_QUADS, lenient=True))
        changes.hold(graphs, owned.quads(graphs))
        requests = 0
        for request in changes.requests(request_bytes):
            if not dry_run:
                endpoint.update(request)
            requests += 1
        return Publication(changes.added, changes.removed, requests)
