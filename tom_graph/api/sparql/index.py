"""The disposable copy of a world's graph that queries run on."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from math import inf
from typing import NamedTuple

from tom_graph.reasoning.sparql.snapshots import Snapshot
from tom_graph.values.names import Chain

Minds = frozenset[tuple[str, Chain]]
"""Each with its scenario."""

Lift = Callable[[str], Iterable[bytes]]
"""Gives a scenario's quads, and sets its `coverage`."""

_OVERLAYS_KEPT = 8
_MOST_PACKED_BYTES = 1 << 28
_MOST_PATCHED = 0.2
"""Removing more of a store than this takes longer than loading the rest again."""


class Coverage(NamedTuple):
    """How far one scenario's quads reach."""

    depth: int
    expires: float
    """The wall time at which a validity or a retention changes them, though nothing is added."""


class Index:
    """It keeps each scenario's quads, compressed, so as to derive only those that have changed."""

    def __init__(self, epoch: int) -> None:
        self.epoch = epoch
        self.position = 0
        self.coverage: dict[str, Coverage] = {}
        self.changed: set[str] = set()
        """The scenarios that have to be derived again."""
        self.checked = -inf
        """It holds all that was stored before this reading of the monotonic clock."""
        self.least_depth = 0
        """Every scenario has its minds down to here."""
        self._expires = inf
        self._packed: dict[str, list[bytes]] = {}
        self._packed_bytes = 0
        self._snapshots: dict[Minds, Snapshot] = {}

    @property
    def whole(self) -> Snapshot:
        """Without any deeper minds."""
        return self._snapshots[frozenset()]

    def is_current(self, now: float) -> bool:
        if now >= self._expires:
            self.changed |= {key for key, each in self.coverage.items() if now >= each.expires}
        return bool(self._snapshots) and not self.changed

    def catch_up(self, heading: bytes, scenarios: Sequence[str], lift: Lift) -> None:
        """If this fails, the index is of no more use."""
        old = self._snapshots.get(frozenset())
        stale = [self._packed.pop(key, None) for key in self.changed & self.coverage.keys()]
        pieces = [piece for packed in stale for piece in packed or ()]
        stale_bytes = sum(map(len, pieces))
        is_small = None not in stale and stale_bytes <= _MOST_PATCHED * self._packed_bytes
        self._packed_bytes -= stale_bytes
        if old and old.folder and is_small:
            fresh = self._nquads([key for key in scenarios if key in self.changed], lift)
            snapshot = Snapshot(fresh, over=old, without=map(zlib.decompress, pieces))
        else:
            snapshot = Snapshot(chain([heading], self._nquads(scenarios, lift)))
        self._snapshots = {frozenset(): snapshot}
        self.changed.clear()
        self.coverage = {key: self.coverage[key] for key in scenarios}
        self.least_depth = min((each.depth for each in self.coverage.values()), default=0)
        self._expires = min((each.expires for each in self.coverage.values()), default=inf)

    def made(self, deeper: Minds) -> Snapshot | None:
        return self._snapshots.get(deeper)

    def snapshot(self, deeper: Minds, lift: Callable[[Minds], Iterable[bytes]]) -> Snapshot:
        """Deeper minds are there only for the queries that name them, so no answer depends on
        what was asked before."""
        if deeper not in self._snapshots:
            if len(self._snapshots) > _OVERLAYS_KEPT:
                del self._snapshots[next(filter(None, self._snapshots))]
            self._snapshots[deeper] = Snapshot(lift(deeper), over=self.whole)
        return self._snapshots[deeper]

    def _nquads(self, scenarios: Sequence[str], lift: Lift) -> Iterator[bytes]:
        for key in scenarios:
            if key in self._packed:
                yield from map(zlib.decompress, self._packed[key])
                continue
            packed, size = [], self._packed_bytes
            for piece in lift(key):
                if size <= _MOST_PACKED_BYTES:
                    packed.append(zlib.compress(piece, 1))
                    size += len(packed[-1])
                yield piece
            if size <= _MOST_PACKED_BYTES:
                self._packed[key], self._packed_bytes = packed, size
