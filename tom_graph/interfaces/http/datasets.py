"""The datasets that the endpoint queries. Workers derive them, and the server keeps the latest."""

import asyncio
import re
import time
from collections.abc import Hashable
from functools import partial
from typing import IO, NamedTuple
from weakref import WeakValueDictionary

from cachetools import LRUCache

from tom_graph.engine.grants import Grant
from tom_graph.interfaces.drafts import Draft
from tom_graph.interfaces.http.jobs import Emit
from tom_graph.interfaces.http.served import Served
from tom_graph.interfaces.requests import chosen
from tom_graph.reasoning.sparql.pool import shared_pool
from tom_graph.reasoning.sparql.snapshots import Snapshot
from tom_graph.sparql.excerpts import Excerpt
from tom_graph.sparql.querying import Needs, prefixes_of, snapshot_for
from tom_graph.world import World, scope_of

_MOST_DATASETS = 64
_MOST_RESULTS = 128
_LARGEST_KEPT_BYTES = 1 << 16
_VARIES = re.compile(r"(?:rand|now|bnode|uuid)\s*[(#]", re.IGNORECASE)


class Choice(NamedTuple):
    """The view of the caller's world that is queried."""

    scenario: str | None
    instance: str | None
    as_of: str | None
    draft: Draft | None


class _Derived(NamedTuple):
    snapshot: Snapshot | None
    """None if the server has it already."""
    prefixes: dict[str, str]
    expires: float
    is_whole: bool


class Dataset:
    """It is one reader's and never changes, so results are right for as long as it lasts."""

    def __init__(self, snapshot: Snapshot, prefixes: dict[str, str]) -> None:
        self.snapshot = Snapshot((), over=snapshot) if snapshot.folder else snapshot
        self.origin = snapshot.key
        self.prefixes = prefixes
        self._results: LRUCache[Hashable, tuple[str, bytes]] = LRUCache(_MOST_RESULTS)

    def recall(self, text: str, options: Hashable) -> tuple[str, bytes] | None:
        """The media type and the content of results that were kept."""
        return self._results.get((text, options))

    def keep(self, text: str, options: Hashable, media_type: str, written: IO[bytes]) -> None:
        if len(text) + written.tell() <= _LARGEST_KEPT_BYTES and not _VARIES.search(text):
            written.seek(0)
            self._results[text, options] = media_type, written.read()


class _Kept(NamedTuple):
    dataset: Dataset
    head: tuple[int, bytes]
    checked: float
    """It holds all that was stored before this reading of the monotonic clock."""
    expires: float


class Datasets:
    def __init__(self, served: Served) -> None:
        self._served = served
        self._kept: LRUCache[Hashable, _Kept] = LRUCache(_MOST_DATASETS)
        self._prefixes: LRUCache[Hashable, dict[str, str]] = LRUCache(_MOST_DATASETS)
        self._locks: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()
        served.on_epoch += [self._kept.clear, self._prefixes.clear, shared_pool().close]

    async def get(self, grant: Grant, choice: Choice, needs: Needs) -> Dataset:
        key, asked = (grant.reader, choice, needs), time.monotonic()
        if dataset := await self._current(key, asked):
            return dataset
        async with self._locks.setdefault(key, asyncio.Lock()):
            return await self._current(key, asked) or await self._derive(key, grant, choice, needs)

    async def whole(self, grant: Grant, choice: Choice, needs: Needs) -> Dataset | None:
        """If it is at hand."""
        return await self._current((grant.reader, choice, needs), time.monotonic())

    async def prefixes(self, grant: Grant, choice: Choice, needs: Needs) -> dict[str, str]:
        """They depend on which scenario is chosen, and not on what it holds."""
        if not (found := self._prefixes.get((grant, choice))):
            nothing = await self.get(grant, choice, needs._replace(excerpt=Excerpt()))
            found = self._prefixes[grant, choice] = nothing.prefixes
        return found

    async def _current(self, key: Hashable, asked: float) -> Dataset | None:
        """One that caught up since the request came will do, though the journal has gone on.

        Beside a busy writer, each query in the queue would otherwise derive it again in its turn.
        """
        head = await self._served.head()
        kept = self._kept.get(key)
        if kept and time.time() < kept.expires and (kept.head == head or kept.checked > asked):
            return kept.dataset
        return None

    async def _derive(self, key: Hashable, grant: Grant, choice: Choice, needs: Needs) -> Dataset:
        served, began, made = self._served, time.monotonic(), []
        head, old, keys = await served.head(), self._kept.get(key), [key]

        async def take(derived: _Derived) -> None:
            """Until this returns, the worker keeps the snapshot's files."""
            if derived.snapshot:
                dataset = await asyncio.to_thread(Dataset, derived.snapshot, derived.prefixes)
            else:
                assert old
                dataset = old.dataset
            made.append(_Kept(dataset, head, began, derived.expires))
            if derived.is_whole:
                keys.append((grant.reader, choice, needs._replace(excerpt=None)))

        job = partial(_derive, choice, needs, old.dataset.origin if old else None)
        lane = grant.reader, choice, needs._replace(minds=frozenset(), excerpt=None)
        await served.indexers.run(grant, job, take, lane)
        if served.epoch == head[0]:
            self._kept.update(dict.fromkeys(keys, made[0]))
        return made[0].dataset


async def _derive(
    choice: Choice, needs: Needs, known: int | None, world: World, emit: Emit
) -> None:
    scope = scope_of(chosen(world, *choice))
    if needs.excerpt is None or needs.excerpt.depth is None:
        scope.require_affordable(needs.depth)
    elif needs.depth is not None:
        scope.require_affordable(min(needs.depth, needs.excerpt.depth))
    snapshot, expires, is_whole = snapshot_for(scope, needs)
    new = None if snapshot.key == known else snapshot
    emit(_Derived(new, prefixes_of(scope), expires, is_whole))
