"""A server's short cuts through an index that is up to date."""

import re
import time
from collections.abc import Hashable
from contextlib import AbstractContextManager
from weakref import WeakKeyDictionary

from tom_graph.api.handle import When
from tom_graph.api.querying import Querying, indexes_of_views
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
    """For a caller that must not wait: an event loop."""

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
        index = _valid_index(world, at, depth)
        if index and index.position == world._view().selection.position:
            return WarmIndex(world, index)
        return None
    finally:
        engine.lock.release()


def stream_query_asked_at(
    asked: float, world: Querying, query: Query, at: When | None, depth: int | None
) -> AbstractContextManager[Reply]:
    """As `stream_query`, but any index that caught up since the monotonic time `asked` will do.

    Beside a busy writer, each query in the queue would otherwise derive it again in its turn.
    """
    names = world._prefixes()
    named = minds_named(query, world._iris, names)
    with world._engine.lock:
        index = _valid_index(world, at, depth)
        if index and index.checked >= asked:
            deeper = frozenset(mind for mind in named if world._is_deeper(index, *mind))
            if snapshot := index.made(deeper):
                return shared_pool().run(query, snapshot, names)
        began = time.monotonic()
        started = world.stream_query(query, at=at, depth=depth)
        if index := _valid_index(world, at, depth):
            index.checked = began
        return started


def _valid_index(world: Querying, at: When | None, depth: int | None) -> Index | None:
    """It may lack the latest items, but holds nothing that has been withdrawn or has expired."""
    index = indexes_of_views.get(world._view(), {}).get((world._scenario, at, depth))
    is_valid = index and index.epoch == world._engine.epoch and index.is_current(time.time())
    return index if is_valid else None
