"""The disposable copy of a world's graph that queries run on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from math import inf

from tom_graph.api.sparql.sheet import Sheet
from tom_graph.api.sparql.supply import Supply
from tom_graph.reasoning.sparql.snapshots import Snapshot
from tom_graph.values.names import Chain

Minds = frozenset[tuple[str, Chain]]
"""Each with its scenario."""

_OVERLAYS_KEPT = 8
_MOST_PACKED_BYTES = 1 << 28
_MOST_PATCHED = 0.2
"""Removing more of a store than this takes longer than loading the rest again."""


class Index:
    """It keeps each scenario's quads, so as to derive only those that have changed."""

    def __init__(self, epoch: int) -> None:
        self.epoch = epoch
        self.position = 0
        self.sheets: dict[str, Sheet] = {}
        self.changed: set[str] = set()
        """The scenarios that have to be brought up to date."""
        self.checked = -inf
        """It holds all that was stored before this reading of the monotonic clock."""
        self.least_depth = 0
        """Every scenario has its minds down to here."""
        self._expires = inf
        self._snapshots: dict[Minds, Snapshot] = {}

    @property
    def whole(self) -> Snapshot:
        """Without any deeper minds."""
        return self._snapshots[frozenset()]

    def is_current(self, now: float) -> bool:
        if now >= self._expires:
            self.changed |= {key for key, each in self.sheets.items() if now >= each.expires}
        return bool(self._snapshots) and not self.changed

    def catch_up(self, supply: Supply) -> None:
        """If this fails, the index is of no more use."""
        old, keys = self._snapshots.get(frozenset()), supply.keys()
        size = sum(sheet.size for sheet in self.sheets.values())
        patches, stale, served = [], [], set(keys)
        for key in sorted(self.changed & self.sheets.keys()):
            if key in served and (patch := supply.patch(key, self.sheets[key])):
                patches.append(patch)
            else:
                stale.append(self.sheets.pop(key))
        is_small = sum(sheet.size for sheet in stale) <= _MOST_PATCHED * size
        if old and old.folder and is_small and all(sheet.is_kept for sheet in stale):
            fresh = self._nquads([key for key in keys if key not in self.sheets], supply)
            gone = chain((gone for gone, _ in patches), *(sheet.quads() for sheet in stale))
            snapshot = Snapshot(chain((come for _, come in patches), fresh), over=old, without=gone)
        else:
            snapshot = Snapshot(chain([supply.opening()], self._nquads(keys, supply)))
        self._snapshots = {frozenset(): snapshot}
        self.changed.clear()
        self.sheets = {key: self.sheets[key] for key in keys}
        self.least_depth = min((sheet.depth for sheet in self.sheets.values()), default=0)
        self._expires = min((sheet.expires for sheet in self.sheets.values()), default=inf)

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

    def _nquads(self, keys: Sequence[str], supply: Supply) -> Iterator[bytes]:
        room = _MOST_PACKED_BYTES - sum(sheet.size for sheet in self.sheets.values())
        for key in keys:
            if key in self.sheets and self.sheets[key].is_kept:
                yield from self.sheets[key].quads()
            else:
                self.sheets[key], quads = supply.whole(key, room)
                yield from quads
                room -= self.sheets[key].size
