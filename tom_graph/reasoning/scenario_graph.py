"""Running a stored query, a directive's or a conflict rule's, on one scenario's graph."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from itertools import chain

from tom_graph.formats.iris import Iris
from tom_graph.formats.rdf.dataset import Lifting, lift_derivation, lift_entries, with_listing
from tom_graph.formats.rdf.terms import prefixes
from tom_graph.reasoning.derivation import Extent
from tom_graph.reasoning.reasoner import Reasoner, remembered
from tom_graph.reasoning.sparql.mentions import minds_named
from tom_graph.reasoning.sparql.pool import Query, Reply, shared_pool
from tom_graph.reasoning.sparql.snapshots import Snapshot
from tom_graph.reasoning.transcript import transcript
from tom_graph.values.names import Chain
from tom_graph.values.time import Instant

_SECONDS = 10.0


def query_scenario(reasoner: Reasoner, now: Instant, text: str) -> AbstractContextManager[Reply]:
    """The graph lacks what such queries themselves add to it.

    It has the default base, since a stored query must not depend on how a store is opened.
    """
    key, iris, query = reasoner.scenario.key, Iris(), Query(text, seconds=_SECONDS)
    names = prefixes(iris, key)
    named = tuple(sorted(m for scenario, m in minds_named(query, iris, names) if scenario == key))
    graph = remembered(
        reasoner, (query_scenario, named), now, lambda: Snapshot(_nquads(reasoner, now, named))
    )
    return shared_pool().run(query, graph, names)


def _nquads(reasoner: Reasoner, now: Instant, minds: tuple[Chain, ...]) -> Iterator[bytes]:
    lifting = Lifting()
    derivation = reasoner.derive(list(reasoner.minds.subjects()), now, Extent(minds=minds))
    entries = (pair for pair in transcript(reasoner.scenario) if pair[0].instant <= now)
    listed = with_listing([lift_derivation(derivation, lifting)], lifting)
    return chain(listed, lift_entries(entries, lifting))
