"""Which graphs and triples of a shared store are ours, and reading them from it."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from urllib.parse import unquote

import pyoxigraph as ox

from tom_graph.api.remote.changes import Terms
from tom_graph.api.remote.endpoint import Endpoint
from tom_graph.formats.iris import TOM, Iris
from tom_graph.formats.rdf.terms import RDF, RDFS, TYPE, literal
from tom_graph.values.errors import PublishError
from tom_graph.values.names import DEFAULT_SCENARIO, mind_label, scenario_key, scenario_label

_GRAPHS_IN_A_QUERY = 50
_ROWS_IN_A_PAGE = 100_000
_IN_A_GRAPH = "GRAPH ?g { ?s ?p ?o }"
_OUR_PREDICATES = (TOM, f"{RDF}_", f"{RDF}value")
_NODE = re.compile(
    r"(?:scenario/(?:(?P<instance>[^/:]*):)?(?P<name>[^/:]*)(?:/|\Z))?"
    r"(?:(?:item|conflict|mind-of)/[^/]+|reality|default-scenario|)"
)


class Territory:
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
