"""SPARQL over a world."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from tom_graph.api.exporting import Exporting
from tom_graph.api.handle import When
from tom_graph.api.reporting import extent_of
from tom_graph.api.sparql.index import Index, Minds
from tom_graph.api.sparql.mentions import minds_named
from tom_graph.api.sparql.results import Results
from tom_graph.api.sparql.saved import query_text
from tom_graph.api.sparql.supply import Supply
from tom_graph.formats.rdf.dataset import Lifting, lift_derivation, with_listing
from tom_graph.formats.rdf.terms import prefixes
from tom_graph.reasoning.sparql.pool import DEFAULT_SECONDS, Query, Reply, shared_pool
from tom_graph.reasoning.view import View
from tom_graph.values.domain import EVERY_SCENARIO
from tom_graph.values.errors import AccessError, UnknownNameError
from tom_graph.values.findings import Derivation
from tom_graph.values.names import DEFAULT_SCENARIO, Chain

_INDEXES_KEPT = 8

# A view is one reader's, so an index holds only what that reader may see.
indexes_of_views: WeakKeyDictionary[View, dict[object, Index]] = WeakKeyDictionary()


class Querying(Exporting):
    def query(
        self,
        sparql: str,
        *,
        at: When | None = None,
        depth: int | None = None,
        timeout: float = DEFAULT_SECONDS,
    ) -> Results:
        """Run a SPARQL 1.1 query, or a saved one by its name. Our prefixes are predeclared.

        A mind deeper than `depth` is computed if the query names it. `timeout` is in seconds.
        """
        query = Query(query_text(sparql), seconds=timeout)
        with self.stream_query(query, at=at, depth=depth) as reply:
            return Results(reply.form, b"".join(reply.chunks), self._prefixes())

    def stream_query(
        self, query: Query, *, at: When | None = None, depth: int | None = None
    ) -> AbstractContextManager[Reply]:
        """The results as they come, already serialised. Leaving the block stops the query."""
        names = self._prefixes()
        named = minds_named(query, self._iris, names)
        with self._engine:
            index = self._index(at, depth)
            deeper = frozenset(mind for mind in named if self._is_deeper(index, *mind))
            snapshot = index.snapshot(deeper, lambda minds: self._overlay(minds, at, depth))
        return shared_pool().run(query, snapshot, names)

    def _prefixes(self) -> dict[str, str]:
        return prefixes(self._iris, self._scenario or DEFAULT_SCENARIO)

    def _index(self, at: When | None, depth: int | None) -> Index:
        """The index for these options, caught up with the journal."""
        engine, view = self._engine, self._view()
        kept, options = indexes_of_views.setdefault(view, {}), (self._scenario, at, depth)
        index, position = kept.pop(options, None), view.selection.position
        if index is None or index.epoch != engine.epoch:
            index = Index(engine.epoch)
        elif index.position != position:
            added = {
                entry.item.scenario for entry in engine.journal.between(index.position, position)
            }
            index.changed |= added if self._scenario is None else added & {self._scenario}
            if EVERY_SCENARIO in added:
                index = Index(engine.epoch)
        index.position = position
        if not index.is_current(time.time()):
            index.catch_up(Supply(self, at, extent_of(depth)))
        if len(kept) >= _INDEXES_KEPT:
            del kept[next(iter(kept))]
        kept[options] = index
        return index

    def _is_deeper(self, index: Index, key: str, chain: Chain) -> bool:
        """Whether this is a mind that the index lacks, and that the reader may read."""
        if key in index.sheets and len(chain) > index.sheets[key].depth:
            with suppress(AccessError, UnknownNameError):
                self._view().reasoner(key).check_mind(chain)
                return True
        return False

    def _overlay(self, minds: Minds, at: When | None, depth: int | None) -> Iterator[bytes]:
        lifting = Lifting(self._iris.base)
        for key in {key for key, _ in minds}:
            chains = {chain for scenario, chain in minds if scenario == key}
            derivations = self._with_scenario(key).derivations(at=at, depth=depth, minds=chains)
            lifted = (lift_derivation(_only(chains, each), lifting) for each in derivations)
            yield from with_listing(lifted, lifting)


def _only(chains: set[Chain], derivation: Derivation) -> Derivation:
    """What the index lacks of some minds. It has their given records already."""
    return replace(
        derivation,
        findings=[each for each in derivation.findings if each.mind in chains and not each.entry],
        facts=[],
        conflicts=[each for each in derivation.conflicts if not chains.isdisjoint(each.minds)],
    )
