"""The processes in which the server reads and writes its world, and the order of their work.

An engine answers one question at a time, and Python cannot stop a thread. So the server's own
process derives nothing: each worker opens the world for itself, and can be ended at any moment.
"""

import asyncio
import multiprocessing
import os
import pickle
import socket
import sys
import time
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from functools import partial
from multiprocessing.process import BaseProcess
from typing import Any, cast
from weakref import WeakValueDictionary

import psutil
from cachetools import LRUCache

from tom_graph.engine.grants import Grant
from tom_graph.interfaces.http.bounds import RequestTimeoutError
from tom_graph.interfaces.http.jobs import (
    COMMIT,
    EMITTED,
    JOB,
    Emit,
    Failure,
    Job,
    terminate_children_of,
    work,
)
from tom_graph.reasoning.sparql.worker import HEADER
from tom_graph.values.errors import LimitError, TomGraphError
from tom_graph.world import World

Take = Callable[[Any], Awaitable[None]]

MOST_SLOW = max(4, os.cpu_count() or 1)

_QUICK_SECONDS = 0.02
_TRIAL_SECONDS = 1
_CLEANING_SECONDS = 2
_IDLE_SECONDS = 300
_BACKGROUND = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)
_KEPT_IDLE = 2
_LANES_REMEMBERED = 256

_context: Any = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")


def preload(module: str) -> None:
    """Import a module once, in a process from which each worker is then forked."""
    if sys.platform != "win32":
        from multiprocessing import forkserver

        # That process would import from the working folder, and not from our path.
        os.environ |= {"PYTHONSAFEPATH": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
        _context.set_forkserver_preload([module])
        forkserver.ensure_running()


class _Run:
    """A job on its way."""

    def __init__(self, pickled: bytes, limit: asyncio.Timeout, seconds: float) -> None:
        self.pickled = pickled
        self.seconds = seconds
        self.began = time.monotonic()
        self.is_committing = False
        """From then on it can be neither undone nor repeated."""
        self._limit = limit

    def allow_commit(self) -> None:
        self.is_committing = True
        if not self._limit.expired():
            self._limit.reschedule(asyncio.get_running_loop().time() + self.seconds)


class _Worker:
    def __init__(self, open_world: Callable[[], World]) -> None:
        self.idle_since = time.monotonic()
        self.process: BaseProcess | None = None
        self.started = asyncio.create_task(self._start(open_world))
        self._header: tuple[int, int] | None = None
        self._run: _Run | None = None

    @property
    def is_lost(self) -> bool:
        started = self.started
        return started.done() and (started.exception() is not None or self._reader.at_eof())

    def processor_seconds(self) -> float:
        """Its own, and those of the processes that it has at work."""
        with suppress(psutil.Error):
            process = psutil.Process(cast(BaseProcess, self.process).pid)
            return sum(sum(each.cpu_times()[:4]) for each in (process, *process.children()))
        return 0

    def lower_children(self) -> None:
        """Not the worker itself, which could not be raised again for quick jobs."""
        if self.process and self._run and time.monotonic() - self._run.began > _TRIAL_SECONDS:
            with suppress(psutil.Error):
                for child in psutil.Process(self.process.pid).children():
                    child.nice(_BACKGROUND)

    async def _start(self, open_world: Callable[[], World]) -> None:
        ours, theirs = socket.socketpair()
        self._reader, self._writer = await asyncio.open_connection(sock=ours, limit=1 << 20)
        with theirs:
            process = _context.Process(target=work, args=(theirs, open_world))
            await asyncio.to_thread(process.start)
        self.process = process
        await self.finish(_ignore)

    async def begin(self, run: _Run) -> None:
        await asyncio.shield(self.started)
        self._run = run
        self._send(JOB, run.pickled)

    async def answers_within(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._next_header()
        return self._header is not None

    async def finish(self, take: Take) -> TomGraphError | None:
        """Gives the job's refusal, after which the worker is as good as before."""
        while True:
            kind, length = await self._next_header()
            value, self._header = pickle.loads(await self._read(length)), None
            if kind == EMITTED:
                await take(value)
            elif isinstance(value, Failure):
                raise value.error
            else:
                self._run, self.idle_since = None, time.monotonic()
                return cast(TomGraphError | None, value)

    async def end(self) -> None:
        await asyncio.wait([self.started])
        self.started.exception()  # Whoever waited for it has been told.
        self._writer.close()
        if self.process:
            patience = self._run.seconds if self._run and self._run.is_committing else 0
            await asyncio.to_thread(_end, self.process, patience)

    async def _next_header(self) -> tuple[int, int]:
        while self._header is None:
            kind, length = HEADER.unpack(await self._read(HEADER.size))
            if kind == COMMIT and self._run:
                self._run.allow_commit()
                self._send(COMMIT)
            else:
                self._header = kind, length
        return self._header

    async def _read(self, length: int) -> bytes:
        try:
            return await self._reader.readexactly(length)
        except (EOFError, ConnectionError):
            raise TomGraphError("A worker ended early. It may have run out of memory.") from None

    def _send(self, kind: int, payload: bytes = b"") -> None:
        if not self._writer.is_closing():  # If it has died, reading says so.
            self._writer.write(HEADER.pack(kind, len(payload)) + payload)


class Workers:
    """Jobs take one turn, so that quick ones need no more workers than there are.

    A job that proves slow passes the turn on, and takes one of `MOST_SLOW` places. If those are
    full, it goes on trial: unless it ends soon or a place comes free, it is stopped, and starts
    again when one does. A lane has one job on trial at a time, so a flood delays only that lane.
    """

    def __init__(
        self,
        open_world: Callable[[], World],
        seconds: float,
        on_commit: Callable[[], Awaitable[None]],
    ) -> None:
        self.open_world = open_world
        self._seconds = seconds
        self._on_commit = on_commit
        self._turn = asyncio.Lock()
        self._slow = asyncio.Semaphore(MOST_SLOW)
        self._trials = asyncio.Semaphore(MOST_SLOW)
        self._lanes: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()
        self._last: LRUCache[Hashable, _Worker] = LRUCache(_LANES_REMEMBERED)
        """Each lane's last worker, which has the index or the search that its next job needs."""
        self._idle: list[_Worker] = []
        self._current: set[_Worker] = set()
        """Those that may be used again."""
        self._ending: set[asyncio.Task[None]] = set()

    async def run(self, grant: Grant, job: Job, take: Take, lane: Hashable) -> None:
        """Cancelling it stops the job, unless that is already committing."""
        try:
            async with asyncio.timeout(self._seconds) as limit:
                run = _Run(pickle.dumps((grant, job)), limit, self._seconds)
                refusal = await self._attempt(run, take, lane)
        except (TimeoutError, LimitError) as error:
            reason = (
                error if isinstance(error, LimitError) else RequestTimeoutError.after(run.seconds)
            )
            if run.is_committing:
                reason.fix = "It was already being stored, so do not take this for a refusal."
            raise reason from None
        if run.is_committing:
            await self._on_commit()
        if refusal:
            raise refusal

    async def call(self, grant: Grant, function: Callable[[World], Any], lane: Hashable) -> Any:
        results = []

        async def take(result: object) -> None:
            results.append(result)

        await self.run(grant, partial(_call, function), take, lane)
        return results[0]

    def keep_one_ready(self) -> None:
        if not self._idle:
            self._current.add(worker := _Worker(self.open_world))
            self._idle.append(worker)

    def tend(self) -> None:
        """Keep bulk work in the background, and end the workers that only a busy moment needed."""
        for worker in self._current:
            worker.lower_children()
        for worker in self._idle[:-_KEPT_IDLE]:
            if time.monotonic() - worker.idle_since > _IDLE_SECONDS:
                self._end(worker)

    async def renew(self) -> None:
        """End them all, and with them all that they hold. One at work first finishes its job."""
        ending = [self._end(worker) for worker in list(self._idle)]
        self._current.clear()
        if ending:
            await asyncio.wait(ending)

    async def close(self) -> None:
        await self.renew()
        if self._ending:
            await asyncio.wait(self._ending)

    async def _attempt(self, run: _Run, take: Take, lane: Hashable) -> TomGraphError | None:
        worker: _Worker | None = None
        place: asyncio.Semaphore | None = None
        try:
            async with self._lanes.setdefault(lane, asyncio.Lock()):
                async with self._turn:
                    await (worker := self._take(lane)).begin(run)
                    if not await worker.answers_within(_QUICK_SECONDS):
                        wanted = self._trials if self._slow.locked() else self._slow
                        await wanted.acquire()
                        place = wanted
                        self.keep_one_ready()
                if place is self._trials and not await self._ends_on_trial(worker, run):
                    place.release()
                    place = None
                    if self._slow.locked():
                        self._end(worker)
                        worker = None
                    else:
                        await (place := self._slow).acquire()
            if worker is None:
                await self._slow.acquire()
                place = self._slow
                await (worker := self._take(lane)).begin(run)
            refusal = await worker.finish(take)
            if worker in self._current:
                self._idle.append(worker)
                worker = None
            return refusal
        finally:
            if place:
                place.release()
            if worker:
                self._end(worker)

    async def _ends_on_trial(self, worker: _Worker, run: _Run) -> bool:
        """The trial is measured in work, since on a busy machine even a quick job takes long."""
        end = worker.processor_seconds() + _TRIAL_SECONDS
        while not await worker.answers_within(_TRIAL_SECONDS / 10):
            if not run.is_committing and (
                not self._slow.locked() or worker.processor_seconds() > end
            ):
                return False
        return True

    def _take(self, lane: Hashable) -> _Worker:
        while True:
            self.keep_one_ready()
            last = self._last.get(lane)
            worker = last if last and last in self._idle else self._idle[-1]
            if not worker.is_lost:
                break
            self._end(worker)
        self._idle.remove(worker)
        self._last[lane] = worker
        return worker

    def _end(self, worker: _Worker) -> asyncio.Task[None]:
        self._current.discard(worker)
        if worker in self._idle:
            self._idle.remove(worker)
        self._ending.add(ending := asyncio.create_task(worker.end()))
        ending.add_done_callback(self._ending.discard)
        return ending


def _end(process: BaseProcess, patience: float) -> None:
    process.join(patience)
    if sys.platform == "win32" and process.is_alive():  # There it gets no time to do so itself.
        terminate_children_of(process.pid)
    process.terminate()
    process.join(_CLEANING_SECONDS)
    if process.is_alive():  # It is in native code, where no handler runs.
        terminate_children_of(process.pid)
        process.kill()
        process.join()


async def _ignore(_: object) -> None:
    pass


async def _call(function: Callable[[World], object], world: World, emit: Emit) -> None:
    emit(function(world))
