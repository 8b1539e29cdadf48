"""The disposable copy of a world's graph that queries run on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf
from typing import NamedTuple

from tom_graph.api.sparql import snapshots
from tom_graph.api.sparql.snapshots import Snapshot
from tom_graph.values.names import Chain

Minds = frozenset[tuple[str, Chain]]
"""Each with its scenario."""

_OVERLAYS_KEPT = 8


class Coverage(NamedTuple):
    """How far one scenario's quads reach."""

    depth: int
    expires: float
    """The wall time at which a validity or a retention changes them, though nothing is added."""


class Index:
    """Only the scenarios that have changed are derived again, while it is small enough to hold."""

    def __init__(self, epoch: int) -> None:
        self.epoch = epoch
        self.position = 0
        self.coverage: dict[str, Coverage] = {}
        self._expires = inf
        self._quads: dict[str, list[bytes]] = {}
        self._snapshots: dict[Minds, Snapshot] = {}

    def drop(self, scenarios: Iterable[str]) -> None:
        for key in scenarios:
            self._quads.pop(key, None)
            self._snapshots.clear()

    def drop_expired(self, now: float) -> None:
        if now >= self._expires:
            self.drop([key for key, each in self.coverage.items() if now >= each.expires])

    @property
    def is_built(self) -> bool:
        return frozenset() in self._snapshots

    def build(
        self, heading: bytes, scenarios: Sequence[str], lift: Callable[[str], Iterable[bytes]]
    ) -> None:
        """`lift` gives a scenario's quads, and sets its `coverage`."""
        self._snapshots = {frozenset(): Snapshot(self._nquads(heading, scenarios, lift))}
        self.coverage = {key: self.coverage[key] for key in scenarios}
        self._expires = min((each.expires for each in self.coverage.values()), default=inf)

    def snapshot(self, deeper: Minds, lift: Callable[[Minds], Iterable[bytes]]) -> Snapshot:
        """Deeper minds are there only for the queries that name them, so no answer depends on
        what was asked before."""
        if deeper not in self._snapshots:
            if len(self._snapshots) > _OVERLAYS_KEPT:
                del self._snapshots[next(filter(None, self._snapshots))]
            self._snapshots[deeper] = Snapshot(lift(deeper), over=self._snapshots[frozenset()])
        return self._snapshots[deeper]

    def _nquads(
        self, heading: bytes, scenarios: Sequence[str], lift: Callable[[str], Iterable[bytes]]
    ) -> Iterator[bytes]:
        yield heading
        size = 0
        for key in scenarios:
            pieces = []
            for piece in self._quads.pop(key, None) or lift(key):
                size += len(piece)
                if size <= snapshots.IN_MEMORY_BYTES:
                    pieces.append(piece)
                yield piece
            if size <= snapshots.IN_MEMORY_BYTES:
                self._quads[key] = pieces
