"""The disposable copies of a world's graph, or of excerpts from it, that queries run on."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from math import inf
from typing import NamedTuple

from cachetools import LRUCache

from tom_graph.engine.scope import Scope
from tom_graph.journal.temporary import sweep
from tom_graph.reasoning.derivation import DEFAULT_DEPTH
from tom_graph.reasoning.sparql.snapshots import Snapshot
from tom_graph.sparql.excerpts import Excerpt, NamedMinds
from tom_graph.sparql.news import News
from tom_graph.sparql.pieces import ScenarioQuads
from tom_graph.sparql.sources import ExcerptSource, Options, QuadSource
from tom_graph.values.limits import MAX_MINDS_BY_DEFAULT
from tom_graph.values.names import EVERY_SCENARIO

_INDEXES_KEPT = 48
_WEIGHT_OF_A_LARGE_ONE = 6
_OVERLAYS_KEPT = 8
_MOST_PACKED_BYTES = 1 << 28
_MOST_PATCHED = 0.2
"""Removing more of a store than this takes longer than loading the rest again."""
_SECONDS_A_STANCE = 0.0005
"""Roughly, to derive it, lift all of it and load that."""
_SECONDS_TO_HAND_OVER = 0.01
"""A new index has to reach a query worker too, and on a server through two other processes."""
_LEAST_SECONDS = 0.25


class QueryIndex:
    """It keeps each scenario's quads, so as to derive only those that have changed."""

    def __init__(self, epoch: int, excerpt: Excerpt | None) -> None:
        self.epoch = epoch
        self.excerpt = excerpt
        self.position = 0
        self.scenarios: dict[str, ScenarioQuads] = {}
        self.changed: set[str] = set()
        """The scenarios that have to be brought up to date."""
        self.expires = inf
        """The wall time at which it changes, though nothing is added."""
        self._real: str | None = None
        self._snapshot: Snapshot | None = None
        self._overlays: LRUCache[NamedMinds, Snapshot] = LRUCache(_OVERLAYS_KEPT)

    @property
    def snapshot(self) -> Snapshot:
        assert self._snapshot
        return self._snapshot

    def is_current(self, now: float) -> bool:
        if now >= self.expires:
            self.changed |= {key for key, each in self.scenarios.items() if now >= each.expires}
        return self._snapshot is not None and not self.changed

    def catch_up(self, source: QuadSource) -> None:
        """If this fails, the index is of no more use."""
        old, keys = self._snapshot, source.keys
        if self._real != source.real:
            old, self.scenarios, self._real = None, {}, source.real
        size = sum(held.size for held in self.scenarios.values())
        patches, stale, served = [], [], set(keys)
        for key in sorted(self.changed & self.scenarios.keys()):
            if key in served and (patch := source.patch(key, self.scenarios[key])):
                patches.append(patch)
            else:
                stale.append(self.scenarios.pop(key))
        fresh = [key for key in keys if key not in self.scenarios]
        is_small = sum(held.size for held in stale) <= _MOST_PATCHED * size
        if not (old and not old.is_worn and is_small and all(held.is_kept for held in stale)):
            nquads = chain([source.opening()], self._nquads(keys, source))
            self._snapshot = Snapshot(nquads, store=source.store)
        elif stale or fresh or any(map(any, patches)):
            gone = chain((gone for gone, _ in patches), *(e.quads(source.listing) for e in stale))
            come = chain((come for _, come in patches), self._nquads(fresh, source))
            self._snapshot = Snapshot(come, over=old, without=gone, succeeds=True)
        self._overlays.clear()
        self.changed.clear()
        self.scenarios = {key: self.scenarios[key] for key in keys}
        self.expires = min((held.expires for held in self.scenarios.values()), default=inf)

    def with_minds(
        self, deeper: NamedMinds, lift: Callable[[NamedMinds], Iterable[bytes]]
    ) -> Snapshot:
        """Deeper minds are there only for the queries that name them, so no answer depends on
        what was asked before."""
        snapshot = self._overlays.get(deeper) if deeper else self.snapshot
        if snapshot is None:
            snapshot = self._overlays[deeper] = Snapshot(lift(deeper), over=self.snapshot)
        return snapshot

    def _nquads(self, keys: list[str], source: QuadSource) -> Iterator[bytes]:
        room = _MOST_PACKED_BYTES - sum(held.size for held in self.scenarios.values())
        for key in keys:
            if key in self.scenarios and self.scenarios[key].is_kept:
                yield from self.scenarios[key].quads(source.listing)
            else:
                self.scenarios[key], quads = source.whole(key, room)
                yield from quads
                room -= self.scenarios[key].size


def _weight(index: QueryIndex) -> int:
    return 1 if index.excerpt and not index.snapshot.folder else _WEIGHT_OF_A_LARGE_ONE


class _Spent(NamedTuple):
    """On excerpts, while the journal has stood still."""

    position: int
    seconds: float


class Indexes:
    """Those of one view. That is one reader's, so they hold only what the reader may see."""

    def __init__(self) -> None:
        sweep()
        self._kept: LRUCache[tuple[Options, Excerpt | None], QueryIndex] = LRUCache(
            _INDEXES_KEPT, _weight
        )
        self._spent: LRUCache[Options, _Spent] = LRUCache(_INDEXES_KEPT)
        self._news = News()

    def current(self, scope: Scope, options: Options, excerpt: Excerpt | None) -> QueryIndex:
        """Caught up with the journal. Hold the engine."""
        engine, position = scope.engine, scope.view().selection.position
        index = self._kept.pop((options, excerpt), None)
        if index is None or index.epoch != engine.epoch:
            index = QueryIndex(engine.epoch, excerpt)
        elif index.position != position:
            entries = engine.journal.between(index.position, position)
            added = {entry.item.scenario for entry in entries}
            index.changed |= added if scope.scenario is None else added & {scope.scenario}
            if EVERY_SCENARIO in added:
                index = QueryIndex(engine.epoch, excerpt)
        index.position = position
        if not index.is_current(time.time()):
            began = time.monotonic()
            if excerpt is None:
                index.catch_up(QuadSource(scope, options, self._news))
            else:
                index.catch_up(ExcerptSource(scope, options, self._news, excerpt))
                seconds = self._seconds_spent(scope, options) + time.monotonic() - began
                self._spent[options] = _Spent(position, seconds + _SECONDS_TO_HAND_OVER)
        self._kept[options, excerpt] = index
        return index

    def prefers_whole(self, scope: Scope, options: Options, excerpt: Excerpt) -> bool:
        """If that is at hand, or if excerpts of a world at rest have cost as much as it would."""
        if self._is_at_hand(scope, options, None):
            return True
        seconds = self._seconds_spent(scope, options)
        if seconds < _LEAST_SECONDS or self._is_at_hand(scope, options, excerpt):
            return False
        view, depth, stances = scope.view(), options.depth, 0
        if depth is not None and depth > DEFAULT_DEPTH:
            return False
        for key in scope.keys(view):
            batches = view.batches(key, DEFAULT_DEPTH if depth is None else depth)
            stances += sum(batch.size for batch in batches)
            if stances * _SECONDS_A_STANCE > seconds:
                return False
        return stances < MAX_MINDS_BY_DEFAULT  # Past that, the whole may be refused.

    def _is_at_hand(self, scope: Scope, options: Options, excerpt: Excerpt | None) -> bool:
        index = self._kept.get((options, excerpt))
        state = scope.engine.epoch, scope.view().selection.position
        return bool(
            index and (index.epoch, index.position) == state and time.time() < index.expires
        )

    def _seconds_spent(self, scope: Scope, options: Options) -> float:
        spent = self._spent.get(options)
        return spent.seconds if spent and spent.position == scope.view().selection.position else 0
