"""Running the SPARQL queries of directives, in workers that can be killed."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from tom_graph.api.sparql.mentions import minds_named
from tom_graph.foresight.enrichment import add_compliance
from tom_graph.foresight.situation import remembered
from tom_graph.formats.iris import Iris
from tom_graph.formats.rdf.dataset import Lifting, lift_derivation, lift_entries, with_listing
from tom_graph.formats.rdf.terms import prefixes
from tom_graph.reasoning.derivation import Extent
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.reasoning.sparql.pool import Query, QueryError, shared_pool
from tom_graph.reasoning.sparql.snapshots import Snapshot
from tom_graph.reasoning.transcript import transcript
from tom_graph.reasoning.view import Batch
from tom_graph.values.findings import Derivation
from tom_graph.values.names import Chain
from tom_graph.values.time import Instant

_SECONDS = 10.0


def ask(reasoner: Reasoner, now: Instant, text: str) -> bool:
    """Over one scenario's graph, without what directives add to it.

    The graph has the default base, since a stored rule must not depend on how a store is opened.
    """
    from pyoxigraph import QueryResultsFormat, parse_query_results

    key, iris, query = reasoner.scenario.key, Iris(), Query(text, seconds=_SECONDS)
    names = prefixes(iris, key)
    named = tuple(sorted(m for scenario, m in minds_named(query, iris, names) if scenario == key))
    graph = remembered(reasoner, (ask, named), now, lambda: Snapshot(_nquads(reasoner, now, named)))
    with shared_pool().run(query, graph, names) as reply:
        if reply.form != "boolean":
            raise QueryError("must be an ASK query", field="query")
        return bool(parse_query_results(b"".join(reply.chunks), QueryResultsFormat.JSON))


def add_directives(reasoner: Reasoner, batch: Batch, now: Instant, derivation: Derivation) -> None:
    add_compliance(reasoner, batch, now, derivation, partial(ask, reasoner, now))


def _nquads(reasoner: Reasoner, now: Instant, minds: tuple[Chain, ...]) -> Iterator[bytes]:
    lifting = Lifting()
    derivation = reasoner.derive(list(reasoner.minds.subjects()), now, Extent(minds=minds))
    entries = (pair for pair in transcript(reasoner.scenario) if pair[0].instant <= now)
    listed = with_listing([lift_derivation(derivation, lifting)], lifting)
    return chain(listed, lift_entries(entries, lifting))
