"""The world that is served, as the server's own process knows it: where its journal stands."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from tom_graph.engine.scope import Scope
from tom_graph.formats.iris import Iris
from tom_graph.formats.rdf.contexts import Contexts
from tom_graph.interfaces.http.workers import Workers
from tom_graph.journal.journal import Journal
from tom_graph.reports.bulk import ViewSource, source_of
from tom_graph.values.errors import StoreError
from tom_graph.world import World, scope_of, world_of

_FOLLOW_SECONDS = 1


class Served:
    """Used on the event loop alone."""

    def __init__(self, world: World, seconds: float, *, is_store: bool) -> None:
        scope = scope_of(world)
        with scope.engine as engine:
            source = source_of(engine, scope.view())
            engine.reset()  # What reading a data file has loaded is of no use here.
        opening = partial(
            _open, source, scope.iris.base, scope.contexts, scope.supposed is not None, is_store
        )
        self.iris = scope.iris
        self.workers = Workers(opening, seconds, self.follow)
        self.indexers = Workers(opening, seconds, self.follow, by_lane=True)
        """Apart from the others, since stopping a worker loses its SPARQL indexes."""
        self.epoch = 0
        """Changes with an erasure or a withdrawal, after which nothing derived may be used."""
        self.on_epoch: list[Callable[[], None]] = []
        self._journal = engine.journal
        self._path = engine.journal.path if is_store else None
        self._known = _identity(self._path), engine.journal.amended
        self._renewing = asyncio.Lock()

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
            if (file, self._journal.amended) != self._known:
                self._known = file, self._journal.amended
                self.epoch += 1
                for listener in self.on_epoch:
                    listener()
                await asyncio.gather(self.workers.renew(), self.indexers.renew())

    async def keep_up(self) -> None:
        """Though no request comes."""
        self.workers.keep_one_ready()
        while True:
            await asyncio.sleep(_FOLLOW_SECONDS)
            with suppress(StoreError):  # The next request will report it.
                await self.follow()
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


def _open(
    source: ViewSource, base: str, contexts: Contexts, is_supposed: bool, is_store: bool
) -> World:
    engine, view = source.open()
    scope = Scope(engine, Iris(base), is_durable=is_store, contexts=contexts)
    return world_of(scope.seeing(view) if is_supposed else scope)
