"""Bringing a triple store that is not ours into line with a world."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from hashlib import sha256
from itertools import chain
from tempfile import TemporaryFile
from typing import Any
from urllib.parse import unquote

import pyoxigraph as ox
from msgspec import structs

from tom_graph.engine.scope import Scope, When
from tom_graph.formats.iris import TOM, Iris
from tom_graph.formats.rdf.terms import RDF, RDFS, TYPE, literal
from tom_graph.reports.export import Include, export
from tom_graph.sparql.difference import Change, QuadDifference, Terms, removal_by_text, requests
from tom_graph.sparql.endpoint import Endpoint, RejectedError
from tom_graph.sparql.results import REQUEST_BYTES, RETRIES, Publication
from tom_graph.values.declarations import SOURCE_LANGUAGE
from tom_graph.values.errors import PublishError, require_count
from tom_graph.values.literals import STRING
from tom_graph.values.names import (
    DEFAULT_SCENARIO,
    clean_name,
    mind_label,
    scenario_key,
    scenario_label,
)

_MARK = f"{TOM}publishedFrom"
_HASH = re.compile("[0-9a-f]{64}")
_JENAS_DEFAULT_GRAPH = "urn:x-arq:DefaultGraph"
_LABEL = ox.NamedNode(f"{RDFS}label")
_DECLARED_LABELS = f"""?item a <{TOM}LabelDeclaration> ; <{TOM}name> ?s ; <{TOM}text> ?text .
    ?s {_LABEL} ?o OPTIONAL {{ ?item <{TOM}language> ?language }}"""
_TRIPLE = "?s ?p ?o (STR(?o) AS ?text)"
_GRAPHS_IN_A_QUERY = _NAMES_IN_A_QUERY = 50
_ROWS_IN_A_PAGE = 100_000
_IN_A_GRAPH = "GRAPH ?g { ?s ?p ?o }"
_OUR_PREDICATES = (TOM, f"{RDF}_", f"{RDF}value")
_NODE = re.compile(
    r"(?:scenario/(?:(?P<instance>[^/:]*):)?(?P<name>[^/:]*)(?:/|\Z))?"
    r"(?:(?:item|conflict|matter|mind-of)/[^/]+|reality|default-scenario|)"
)


class OwnedGraphs:
    """All under one base, or one scenario's share of it.

    A mind's graph is wholly ours. In the default graph a triple is ours if an export could hold
    it, so what users say of our nodes in their own vocabulary is not.
    """

    def __init__(self, endpoint: Endpoint, iris: Iris, scenario: str | None) -> None:
        self._endpoint = endpoint
        self._iris = iris
        self._scenario = scenario
        self._labels: dict[str | None, set[tuple[Any, Any]]] = {}
        self._heading = f"<{iris.dataset}> a <{TOM}Dataset>"
        self.home = iris.dataset if self._finds(_within(iris.dataset, self._heading)) else None
        """The graph that stands for the default one, in a store that has none or hides it."""

    def move_in(self) -> bool:
        """Unless that was done before, try where the default graph's triples can go.

        Virtuoso refuses them, and Jena's `unionDefaultGraph` takes them and never shows them.
        """
        if self.home or self._finds(self._heading):
            return False
        with suppress(RejectedError):
            self._endpoint.update(f"INSERT DATA {{ {self._heading} }}")
            if self._finds(self._heading):
                return True
            self._endpoint.update(f"DELETE DATA {{ {self._heading} }}")
        self.home = self._iris.dataset
        self._endpoint.update(f"INSERT DATA {{ {_within(self.home, self._heading)} }}")
        return True

    def marks(self) -> list[tuple[str, str]]:
        """The nodes that say which world they were published from, each with what it says."""
        pattern = f"{_within(self.home, f'?s <{_MARK}> ?o')} {self._under_base('?s')}"
        found = ((row["s"].value, row["o"].value) for row in self._all("?s ?o", pattern))
        return [(node, mark) for node, mark in found if self._is_covered(node)]

    def read_into(self, difference: QuadDifference) -> None:
        graphs = self._graphs()
        difference.hold(graphs, self._quads(graphs))

    def _graphs(self) -> list[str]:
        # Some stores list no graphs for an empty pattern. The default graph lists them too.
        listed = f"?g <{TOM}depth> [] FILTER EXISTS {{ {_IN_A_GRAPH} }}"
        pattern = _IN_A_GRAPH if self.home else f"{{ GRAPH ?g {{}} }} UNION {{ {listed} }}"
        names = (row["g"].value for row in self._all("?g", f"{pattern} {self._under_base('?g')}"))
        minds = {name: self._iris.mind_in(name) for name in names}
        return sorted(name for name, mind in minds.items() if mind and self._covers(mind[0]))

    def _quads(self, graphs: Sequence[str]) -> Iterator[tuple[Terms, bool]]:
        """Those of our `graphs` and under our base, each with whether it is ours."""
        for start in range(0, len(graphs), _GRAPHS_IN_A_QUERY):
            some = graphs[start : start + _GRAPHS_IN_A_QUERY]
            yield from ((quad, True) for quad in self._quads_in(some))
        if self.home:
            yield from self._default_quads(self.home, ox.NamedNode(self.home))
            yield from self._default_quads(_JENAS_DEFAULT_GRAPH, None)  # What 0.1.0 left there.
        else:
            only = f"FILTER NOT EXISTS {{ {_IN_A_GRAPH} }}" if self._merges_graphs(graphs) else ""
            yield from self._default_quads(None, None, only)

    def _default_quads(
        self, read_as: str | None, graph: ox.NamedNode | None, only: str = ""
    ) -> Iterator[tuple[Terms, bool]]:
        pattern = f"{_within(read_as, '?s ?p ?o')} {self._under_base('?s')} {only}"
        for row in self._all(_TRIPLE, pattern):
            quad = row["s"], row["p"], _object(row), graph
            yield quad, self._owns(quad)
        for (name, text), is_ours in self._labels_in(read_as).items():
            yield (name, _LABEL, text, graph), is_ours

    def _labels_in(self, graph: str | None) -> dict[tuple[Any, Any], bool]:
        """The labels of names that our items declare, each with whether no other scenario does.

        Those that were ours are looked for again, since their items go with them.
        """
        labels: dict[tuple[Any, Any], bool] = {}
        pattern = f"{_within(graph, _DECLARED_LABELS)} {self._under_base('?item')}"
        for row in self._all("?item ?s ?o ?text ?language", pattern):
            language = row["language"].value.lower() if row["language"] else SOURCE_LANGUAGE
            label = _, text = row["s"], row["o"]
            if (text.value, getattr(text, "language", None)) == (row["text"].value, language):
                labels[label] = labels.get(label, True) and self._is_covered(row["item"].value)
        known = self._labels.setdefault(graph, set())
        names = sorted({str(name) for name, _ in known.difference(labels)})
        for start in range(0, len(names), _NAMES_IN_A_QUERY):
            values = f"VALUES ?s {{ {' '.join(names[start : start + _NAMES_IN_A_QUERY])} }}"
            rows = self._all("?s ?o", f"{values} {_within(graph, f'?s {_LABEL} ?o')}")
            labels = dict.fromkeys(known & {(row["s"], row["o"]) for row in rows}, True) | labels
        known.update(label for label, is_ours in labels.items() if is_ours)
        return labels

    def _quads_in(self, graphs: Sequence[str]) -> Iterator[Terms]:
        """For each page a store passes over the ones before, so a query should have few."""
        select = _select(f"{_TRIPLE} ?g", _in(graphs))
        total, half = self._count(select), len(graphs) // 2
        if half and total > _ROWS_IN_A_PAGE:
            return chain(self._quads_in(graphs[:half]), self._quads_in(graphs[half:]))
        return ((row["s"], row["p"], _object(row), row["g"]) for row in self._rows(select, total))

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
        if not self._is_covered(subject) or isinstance(term, ox.BlankNode) or predicate == _MARK:
            return False
        if predicate == TYPE:
            return str(term).startswith(f"<{TOM}")
        if verb != _LABEL:
            return predicate.startswith(_OUR_PREDICATES)
        if mind := self._iris.mind_in(subject):
            return bool(term == ox.Literal(mind_label(mind[1])))
        scenario = self._scenario_of(subject) or DEFAULT_SCENARIO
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

    def _is_covered(self, node: str) -> bool:
        scenario = self._scenario_of(node)
        return scenario is not None and self._covers(scenario)

    def _finds(self, pattern: str) -> bool:
        return bool(self._endpoint.select(f"SELECT (1 AS ?n) {{ {pattern} }} LIMIT 1"))

    def _all(self, variables: str, pattern: str) -> Iterator[ox.QuerySolution]:
        select = _select(variables, pattern)
        return self._rows(select, self._count(select))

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


def _object(row: ox.QuerySolution) -> Any:
    """Virtuoso rounds numbers and respells booleans in its results, but not in `STR`."""
    term = row["o"]
    if isinstance(term, ox.Literal) and not term.language and term.datatype.value != STRING:
        return ox.Literal(row["text"].value, datatype=term.datatype)
    return term


def _within(graph: str | None, pattern: str) -> str:
    return f"GRAPH <{graph}> {{ {pattern} }}" if graph else pattern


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
    source: str | None = None,
    replace: bool = False,
    dry_run: bool = False,
    retries: int = RETRIES,
    request_bytes: int = REQUEST_BYTES,
) -> Publication:
    require_count(retries, "retries")
    require_count(request_bytes, "request_bytes")
    exporter = scope if base is None else structs.replace(scope, iris=Iris(base))
    endpoint = Endpoint(url, query_url, auth, token, retries)
    owned = OwnedGraphs(endpoint, exporter.iris, scope.scenario)  # A wrong address shows at once.
    claim = _Claim(exporter, source, owned.marks())
    with TemporaryFile() as stream:
        export(exporter, stream, format="nquads", at=at, depth=depth, include=include)
        has_heading_added = not dry_run and owned.move_in()
        with closing(QuadDifference(owned.home)) as difference:
            stream.seek(0)
            difference.want(ox.parse(stream, ox.RdfFormat.N_QUADS, lenient=True))
            owned.read_into(difference)
            added, removed = difference.counts()
            if removed and not (claim.is_ours or replace):
                raise PublishError(
                    f"The store holds another world under {exporter.iris.base}, or a later state of"
                    f" this one, and would lose {removed:,} quads. Give this world a `base` of its"
                    " own, or use `replace` if it is to take the other's place."
                )
            marking = claim.changes(owned.home) if added or removed or not claim.is_marked else []
            updates = requests(chain(marking, difference.changes()), request_bytes)
            if dry_run:
                return Publication(added, removed, sum(1 for _ in updates))
            for request in updates:
                endpoint.update(request)
            if added or removed:
                _require_no_difference(endpoint, owned, difference)
    return Publication(added + has_heading_added, removed, endpoint.updates)


class _Claim:
    """Whose the quads under a base are.

    A world marks them with its head hash, which only it and its later states can have had. One
    that is made afresh for each run has no such past, and marks them with a hash of its `source`.
    """

    def __init__(self, scope: Scope, source: str | None, marks: list[tuple[str, str]]) -> None:
        iris, journal = scope.iris, scope.engine.journal
        self._node = iris.dataset if scope.scenario is None else iris.scenario(scope.scenario)
        # A scenario's own mark comes before that of the whole, which stays as it is.
        self._old = [each for each in marks if scope.scenario is None or each[0] == self._node]
        with scope.engine:
            self._mark = journal.head_hash.hex()
            if source is not None:
                self._mark = sha256(clean_name(source, "source").encode()).hexdigest()
            self.is_ours = all(
                mark == self._mark
                or (_HASH.fullmatch(mark) and journal.passes_through(bytes.fromhex(mark)))
                for _, mark in self._old or marks
            )
        self.is_marked = bool(marks) and self.is_ours

    def changes(self, home: str | None) -> list[Change]:
        graph, new = f"<{home}>" if home else "", (self._node, self._mark)
        steps = [("INSERT", *new), *(("DELETE", *old) for old in self._old if old != new)]
        return [Change(v, graph, f"<{n}>", f"<{_MARK}>", literal(mark)) for v, n, mark in steps]


def _require_no_difference(
    endpoint: Endpoint, owned: OwnedGraphs, difference: QuadDifference
) -> None:
    """A store may say yes to an update, and do something else."""
    owned.read_into(difference)
    stubborn = list(filter(None, map(removal_by_text, difference.changes())))
    if stubborn:
        for request in stubborn:
            endpoint.update(request)
        owned.read_into(difference)
    added, removed = difference.counts()
    if added or removed:
        first = next(difference.changes())
        raise PublishError(
            f"The store took the updates, but it lacks {added:,} quads, and holds {removed:,} that"
            f" should be gone. The first is about {first.subject or first.graph}. Check"
            " that queries and updates go to the same data, and that nobody else publishes there."
        )
