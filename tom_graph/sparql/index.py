"""The disposable copy of a world's graph that queries run on."""

import time
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from math import inf

from cachetools import LRUCache
from msgspec.structs import replace

from tom_graph.engine.reach import subjects_reached
from tom_graph.engine.scope import Scope, When
from tom_graph.engine.view import Batch
from tom_graph.events.event import Event
from tom_graph.formats.rdf.dataset import (
    Lifted,
    Lifting,
    lift_derivation,
    lift_entries,
    vocabulary,
    with_listing,
)
from tom_graph.journal.entries import Entry
from tom_graph.journal.temporary import sweep
from tom_graph.reasoning.derivation import DEFAULT_DEPTH, Extent
from tom_graph.reasoning.sparql.snapshots import Snapshot
from tom_graph.reports.deriving import derive_batch
from tom_graph.reports.export import entries_to_export, lifting_work, opening
from tom_graph.reports.listings import map_derivations
from tom_graph.values.aims import Aim
from tom_graph.values.items import Record
from tom_graph.values.names import Chain

# A batch that new subjects have swollen past this is split, by deriving its scenario again.
_MOST_SUBJECTS_IN_A_BATCH = 5000

NamedMinds = frozenset[tuple[str, Chain]]
"""Each with its scenario."""

_OVERLAYS_KEPT = 8
_MOST_PACKED_BYTES = 1 << 28
_MOST_PATCHED = 0.2
"""Removing more of a store than this takes longer than loading the rest again."""


class ScenarioQuads:
    def __init__(self, lifting: Lifting, position: int, firsts: list[str]) -> None:
        self.position = position
        """That of the journal when it was last brought up to date."""
        self.firsts = firsts
        """Where each batch's range of subjects begins."""
        self.depth = 0
        self.expires = inf
        """The wall time at which a validity or a retention changes it, though nothing is added."""
        self.size = 0
        self.is_kept = True
        """If not, memory ran short, and its quads have to be derived again."""
        self._lifting = lifting
        self._batches: list[Lifted] = []
        self._items: list[bytes] = []

    def fill(self, batches: Iterable[Lifted], items: Iterable[bytes], room: int) -> Iterator[bytes]:
        """Pass the quads on, and keep them if they fit in so many bytes."""

        def noted(batch: Lifted) -> Lifted:
            self.depth, self.expires = batch.depth, min(self.expires, batch.expires)
            self._batches.append(replace(batch, text=self._packed(batch.text, room)))
            return batch

        yield from with_listing(map(noted, batches), self._lifting)
        for piece in items:
            self._items.append(self._packed(piece, room))
            yield piece
        if not self.is_kept:
            self._batches, self._items, self.size = [], [], 0

    def quads(self) -> Iterator[bytes]:
        batches = (replace(batch, text=zlib.decompress(batch.text)) for batch in self._batches)
        yield from with_listing(batches, self._lifting)
        yield from map(zlib.decompress, self._items)

    def batch_of(self, subject: str) -> int:
        return max(0, bisect_right(self.firsts, subject) - 1)

    def patch(self, batches: dict[int, Lifted], items: Iterable[bytes]) -> tuple[bytes, bytes]:
        """Replace some batches and add some items. Gives the quads that go, and those that come."""
        old, new = self._listing(), set[bytes]()
        for number, batch in batches.items():
            self.size -= len(self._batches[number].text)
            old.update(_lines(zlib.decompress(self._batches[number].text)))
            new.update(_lines(batch.text))
            self._batches[number] = replace(batch, text=self._packed(batch.text))
        new |= self._listing()
        for piece in filter(None, items):
            self._items.append(self._packed(piece))
            new.update(_lines(piece))
        self.expires = min(batch.expires for batch in self._batches)
        return b"\n".join([*old - new, b""]), b"\n".join([*new - old, b""])

    def _listing(self) -> set[bytes]:
        empty = (replace(batch, text=b"") for batch in self._batches)
        return set(_lines(b"".join(with_listing(empty, self._lifting))))

    def _packed(self, text: bytes, room: float = inf) -> bytes:
        self.is_kept = self.is_kept and self.size <= room
        packed = zlib.compress(text, 1) if self.is_kept else b""
        self.size += len(packed)
        return packed


def _lines(nquads: bytes) -> list[bytes]:
    return nquads.split(b"\n")[:-1]


class QuadSource:
    """Use it with the engine's lock held."""

    def __init__(self, scope: Scope, at: When | None, extent: Extent) -> None:
        self._scope = scope
        self._at = at
        self._extent = replace(extent, premises=True)
        self._view = scope.snapshot(time.time())
        self.store = scope.engine.journal.file
        self.keys = scope.keys(self._view)
        self.real = self.keys[0] if len(self.keys) == 1 else None
        """The scenario whose facts are plain triples of the default graph."""
        self._lifting = Lifting(scope.iris.base, mirrors=True, real=self.real)

    def opening(self) -> bytes:
        return opening(self._view, self._lifting) + vocabulary()

    def whole(self, key: str, room: int) -> tuple[ScenarioQuads, Iterator[bytes]]:
        """A new held, which fills as its quads are read."""
        view, lifting = self._view, self._lifting
        planned = view.batches(key, self._extent.depth or DEFAULT_DEPTH)  # As they will be derived.
        firsts = [batch.subjects[0] for batch in planned if batch.subjects]
        items = lift_entries(entries_to_export(view.reasoner(key), self._at), lifting)
        batches = map_derivations(
            self._scope.of_scenario(key), lifting_work(lifting, self._at, self._extent), view
        )
        held = ScenarioQuads(lifting, view.selection.position, firsts)
        return held, held.fill(batches, items, room)

    def patch(self, key: str, held: ScenarioQuads) -> tuple[bytes, bytes] | None:
        """The quads that go and those that come; None if the scenario has to be derived whole."""
        view = self._view
        if not held.is_kept or len(held.firsts) < 2 or held.expires <= time.time():
            return None
        reached = self._reached(key, held.position)
        if reached is None:
            return None
        reasoner = view.reasoner(key)
        now = reasoner.instant(self._at)
        runs: dict[int, list[str]] = {held.batch_of(subject): [] for subject in reached}
        for subject in reasoner.minds.subjects():
            runs.get(held.batch_of(subject), []).append(subject)
        if 2 * len(runs) > len(held.firsts) or any(
            len(subjects) > _MOST_SUBJECTS_IN_A_BATCH for subjects in runs.values()
        ):
            return None
        batches = {}
        for number, subjects in runs.items():
            batch = Batch(key, tuple(subjects), len(subjects), False, False)
            derivation = derive_batch(view, batch, now, self._extent)
            if derivation.depth != held.depth:
                return None
            batches[number] = lift_derivation(derivation, self._lifting)
        entries = entries_to_export(reasoner, self._at)
        items = lift_entries([e for e in entries if e[0].seq > held.position], self._lifting)
        held.position = view.selection.position
        return held.patch(batches, items)

    def _reached(self, key: str, since: int) -> set[str] | None:
        engine, selection = self._scope.engine, self._view.selection
        declarations = self._view.reasoner(key).scenario.declarations
        # These span subjects.
        if self._extent.history or declarations.conflict_rules or declarations.declares(Aim):
            return None
        entries = list(engine.journal.between(since, selection.position))
        own = [entry for entry in entries if entry.item.scenario == key]
        if not all(map(_leaves_other_items_alone, own)):
            return None
        with engine.cursor(self._view.reader, since) as cursor:
            before = cursor.reasoner(key).scenario
            period = before.latest, self._view.reasoner(key).scenario.latest
            reached = subjects_reached(before, selection, own, period)
            cursor.advance(entries, selection.position)
        return reached


def _leaves_other_items_alone(entry: Entry) -> bool:
    return isinstance(entry.item, Record | Event) and not entry.retracts()


class QueryIndex:
    """It keeps each scenario's quads, so as to derive only those that have changed."""

    def __init__(self, epoch: int) -> None:
        sweep()
        self.epoch = epoch
        self.position = 0
        self.scenarios: dict[str, ScenarioQuads] = {}
        self.changed: set[str] = set()
        """The scenarios that have to be brought up to date."""
        self.expires = inf
        """The wall time at which it changes, though nothing is added."""
        self._real: str | None = None
        self._whole: Snapshot | None = None
        self._overlays: LRUCache[NamedMinds, Snapshot] = LRUCache(_OVERLAYS_KEPT)

    @property
    def whole(self) -> Snapshot:
        """Without any deeper minds."""
        assert self._whole
        return self._whole

    def is_current(self, now: float) -> bool:
        if now >= self.expires:
            self.changed |= {key for key, each in self.scenarios.items() if now >= each.expires}
        return self._whole is not None and not self.changed

    def catch_up(self, source: QuadSource) -> None:
        """If this fails, the index is of no more use."""
        old, keys = self._whole, source.keys
        if self._real != source.real:
            old, self.scenarios, self._real = None, {}, source.real
        size = sum(held.size for held in self.scenarios.values())
        patches, stale, served = [], [], set(keys)
        for key in sorted(self.changed & self.scenarios.keys()):
            if key in served and (patch := source.patch(key, self.scenarios[key])):
                patches.append(patch)
            else:
                stale.append(self.scenarios.pop(key))
        is_small = sum(held.size for held in stale) <= _MOST_PATCHED * size
        if old and old.folder and is_small and all(held.is_kept for held in stale):
            fresh = self._nquads([key for key in keys if key not in self.scenarios], source)
            gone = chain((gone for gone, _ in patches), *(held.quads() for held in stale))
            snapshot = Snapshot(chain((come for _, come in patches), fresh), over=old, without=gone)
        else:
            snapshot = Snapshot(
                chain([source.opening()], self._nquads(keys, source)), store=source.store
            )
        self._whole = snapshot
        self._overlays.clear()
        self.changed.clear()
        self.scenarios = {key: self.scenarios[key] for key in keys}
        self.expires = min((held.expires for held in self.scenarios.values()), default=inf)

    def snapshot(
        self, deeper: NamedMinds, lift: Callable[[NamedMinds], Iterable[bytes]]
    ) -> Snapshot:
        """Deeper minds are there only for the queries that name them, so no answer depends on
        what was asked before."""
        snapshot = self._overlays.get(deeper) if deeper else self._whole
        if snapshot is None:
            snapshot = self._overlays[deeper] = Snapshot(lift(deeper), over=self.whole)
        return snapshot

    def _nquads(self, keys: Sequence[str], source: QuadSource) -> Iterator[bytes]:
        room = _MOST_PACKED_BYTES - sum(held.size for held in self.scenarios.values())
        for key in keys:
            if key in self.scenarios and self.scenarios[key].is_kept:
                yield from self.scenarios[key].quads()
            else:
                self.scenarios[key], quads = source.whole(key, room)
                yield from quads
                room -= self.scenarios[key].size
