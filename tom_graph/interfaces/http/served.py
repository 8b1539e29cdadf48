"""The world that is served, as the server's own process knows it: where its journal stands."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from secrets import token_hex
from typing import Literal, NamedTuple

from tom_graph.engine.scope import Scope
from tom_graph.formats.iris import Iris
from tom_graph.formats.rdf.contexts import Contexts
from tom_graph.interfaces.http.data_file import DataFile
from tom_graph.interfaces.http.workers import Workers
from tom_graph.journal.journal import Journal
from tom_graph.reports.bulk import ViewSource, source_of
from tom_graph.values.errors import StoreError
from tom_graph.world import World, scope_of, world_of

_FOLLOW_SECONDS = 1


class Source(NamedTuple):
    """What is served, as the explorer is told of it."""

    kind: Literal["store", "file", "nothing"]
    edition: str
    """It differs for each store, each reading of a file, and after each erasure."""
    trouble: str | None


class Served:
    """Used on the event loop alone."""

    def __init__(
        self, world: World, seconds: float, *, is_store: bool, data_file: DataFile | None
    ) -> None:
        opening, self._journal = _opening(world, is_store)
        self.iris = scope_of(world).iris
        self.workers = Workers(opening, seconds, self.follow)
        self.indexers = Workers(opening, seconds, self.follow)
        """Apart from the others, since stopping a worker loses its SPARQL indexes."""
        self.epoch = 0
        """Changes with an erasure or a withdrawal, after which nothing derived may be used."""
        self.on_epoch: list[Callable[[], None]] = []
        self._path = self._journal.path if is_store else None
        self._known = _identity(self._path), self._journal.amended
        self._renewing = asyncio.Lock()
        self._data_file = data_file
        self._run = token_hex(4)

    @property
    def source(self) -> Source:
        file, edition = self._data_file, f"{self._run}-{self.epoch}"
        if file:
            return Source("file", edition, file.trouble)
        return Source("store" if self._path else "nothing", edition, None)

    async def head(self) -> tuple[int, bytes]:
        """It changes whenever the journal does."""
        self._journal.refresh()
        if self._journal.amended != self._known[1]:
            await self.follow()
        return self.epoch, self._journal.head_hash

    async def follow(self) -> None:
        """Let go of every copy of what has been forgotten, and of a store that was replaced."""
        async with self._renewing:
            file = _identity(self._path)
            if file != self._known[0] and file:
                old, self._journal = self._journal, Journal(self._path, create=False, scratch=False)
                old.close()
            self._journal.refresh()
            # A worker may have opened a store that was made and deleted since the last look.
            if (file, self._journal.amended) != self._known or (self._path and not file):
                self._known = file, self._journal.amended
                await self._start_afresh()

    async def _start_afresh(self) -> None:
        self.epoch += 1
        for listener in self.on_epoch:
            listener()
        await asyncio.gather(self.workers.renew(), self.indexers.renew())

    async def _follow_file(self, file: DataFile) -> None:
        if file.has_changed() and (world := await asyncio.to_thread(file.read_again)):
            async with self._renewing:
                opening, self._journal = _opening(world, is_store=False)
                self.workers.open_world = self.indexers.open_world = opening
                self._known = None, self._journal.amended
                await self._start_afresh()

    async def keep_up(self) -> None:
        """Though no request comes."""
        self.workers.keep_one_ready()
        while True:
            await asyncio.sleep(_FOLLOW_SECONDS)
            with suppress(StoreError):  # The next request will report it.
                await self.follow()
            if self._data_file:
                await self._follow_file(self._data_file)
            self.workers.tend()
            self.indexers.tend()

    async def close(self) -> None:
        await asyncio.gather(self.workers.close(), self.indexers.close())
        self._journal.close()


def _identity(path: Path | None) -> tuple[int, int] | None:
    if path:
        with suppress(OSError):
            status = path.stat()
            return status.st_dev, status.st_ino
    return None


def _opening(world: World, is_store: bool) -> tuple[Callable[[], World], Journal]:
    """How a worker opens the same world, and the journal behind it."""
    scope = scope_of(world)
    with scope.engine as engine:
        source = source_of(engine, scope.view())
        engine.reset()  # What reading a data file has loaded is of no use here.
    is_supposed = scope.supposed is not None
    opening = partial(_open, source, scope.iris.base, scope.contexts, is_supposed, is_store)
    return opening, engine.journal


def _open(
    source: ViewSource, base: str, contexts: Contexts, is_supposed: bool, is_store: bool
) -> World:
    engine, view = source.open()
    scope = Scope(engine, Iris(base), is_durable=is_store, contexts=contexts)
    return world_of(scope.seeing(view) if is_supposed else scope)
