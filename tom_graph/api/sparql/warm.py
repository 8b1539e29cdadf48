"""Querying an index that is up to date, for a caller that must not wait: an event loop."""

import re
import time
from collections.abc import Hashable
from contextlib import AbstractContextManager
from weakref import WeakKeyDictionary

from tom_graph.api.handle import When
from tom_graph.api.querying import Querying, _indexes
from tom_graph.api.sparql.index import Index
from tom_graph.api.sparql.mentions import minds_named
from tom_graph.reasoning.sparql.pool import Query, Reply, shared_pool
from tom_graph.reasoning.sparql.snapshots import Snapshot

_MOST_KEPT = 128
_LARGEST_KEPT_BYTES = 1 << 16
_LONGEST_QUERY = 1 << 12
_VARIES = re.compile(r"(?:rand|now|bnode|uuid)\s*[(#]", re.IGNORECASE)

# A snapshot is one reader's and never changes, so its results are right for as long as it lasts.
_results: WeakKeyDictionary[Snapshot, dict[Hashable, tuple[str, bytes]]] = WeakKeyDictionary()


class WarmIndex:
    def __init__(self, world: Querying, index: Index) -> None:
        self._world = world
        self._snapshot = index.whole
        self._depth = index.least_depth
        self._kept = _results.setdefault(index.whole, {})

    def recall(self, text: str, options: Hashable) -> tuple[str, bytes] | None:
        """The media type and the content of results that were kept."""
        return self._kept.get((text, options))

    def keep(self, text: str, options: Hashable, media_type: str, content: bytes) -> None:
        if len(text) + len(content) <= _LARGEST_KEPT_BYTES and not _VARIES.search(text):
            if len(self._kept) >= _MOST_KEPT:
                del self._kept[next(iter(self._kept))]
            self._kept[text, options] = media_type, content

    def start(self, query: Query) -> AbstractContextManager[Reply] | None:
        """None if a mind has to be computed for it, or no worker is ready."""
        if len(query.text) > _LONGEST_QUERY:
            return None
        names = self._world._prefixes()
        for _, chain in minds_named(query, self._world._iris, names):
            if len(chain) > self._depth:
                return None
        return shared_pool().run_at_once(query, self._snapshot, names)


def warm_index(world: Querying, at: When | None, depth: int | None) -> WarmIndex | None:
    """None if the index has to catch up first, or another thread has the world."""
    engine = world._engine
    if not engine.lock.acquire(blocking=False):
        return None
    try:
        engine.catch_up()
        view = world._view()
        index = _indexes.get(view, {}).get((world._scenario, at, depth))
        if (
            index
            and (index.epoch, index.position) == (engine.epoch, view.selection.position)
            and index.is_current(time.time())
        ):
            return WarmIndex(world, index)
        return None
    finally:
        engine.lock.release()
