"""A pool of query workers, and the watch that kills one at its time or memory limit."""

import atexit
import os
import pickle
import re
import select
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from math import inf
from typing import IO, Literal, cast

from msgspec import Struct
from msgspec.structs import asdict

from tom_graph.formats.tables.writing import CSV_TYPE, guarded_chunks
from tom_graph.reasoning.sparql import worker as protocol
from tom_graph.reasoning.sparql.faults import in_plain_words
from tom_graph.reasoning.sparql.snapshots import IN_MEMORY_BYTES, Snapshot
from tom_graph.reasoning.sparql.tokens import dataset_in, tokens_of
from tom_graph.values.errors import InputError, LimitError
from tom_graph.values.limits import MAX_QUERY_BYTES

Form = Literal["rows", "boolean", "graph"]

DEFAULT_SECONDS = 30.0
DEFAULT_MEMORY = 2 << 30

_LONGEST_SECONDS = 1e6
_WATCH_SECONDS = 0.05
_SLOW_SECONDS = 0.25
_MOST_SLOW = 12
_SNAPSHOTS_KEPT = 16
_BYTES_KEPT = 2 * IN_MEMORY_BYTES
"""Beside the snapshot in use."""
_OF_HISTORY = re.compile(r"[:#](?:heldFrom|heldUntil|falsePeriod|PastFact|now)\b")


class QueryError(InputError):
    """A query that is malformed, or that asks for something that is refused."""


class QueryTimeoutError(LimitError):
    """A query that was stopped at its time limit."""


class QueryMemoryError(LimitError):
    """A query that was stopped at its memory limit."""


class Query(Struct, frozen=True):
    """A query, with what the SPARQL protocol lets a client say about it, and its limits."""

    text: str
    default_graphs: tuple[str, ...] = ()
    """With `named_graphs`, replaces the query's own `FROM` and `FROM NAMED`."""
    named_graphs: tuple[str, ...] = ()
    rows_type: str = "application/sparql-results+json"
    """The media type of the results of SELECT and ASK."""
    graph_type: str = "application/n-triples"
    """The media type of the results of CONSTRUCT and DESCRIBE."""
    seconds: float = DEFAULT_SECONDS
    memory: int = DEFAULT_MEMORY
    """The most that the worker may hold, in bytes."""
    history: bool = False
    """It sees the beliefs and facts that have ended too. One that names their terms always does."""
    is_wanted: Callable[[], bool] | None = None
    """Asked from time to time. Once it says no, the query is stopped."""
    base: str | None = None
    """That of its relative IRIs. A world gives its own."""

    @property
    def needs_history(self) -> bool:
        return self.history or _OF_HISTORY.search(self.text) is not None

    def dataset(self, prefixes: Mapping[str, str]) -> tuple[Sequence[str], Sequence[str]]:
        """Its default graphs and its named ones, where Oxigraph must not be left to choose them."""
        if self.default_graphs or self.named_graphs or self.text.upper().count("FROM") < 2:
            return self.default_graphs, self.named_graphs
        return dataset_in(tokens_of(self.text, prefixes, self.base))

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise QueryError("must be SPARQL text", field="query", value=self.text)
        if len(self.text.encode(errors="replace")) > MAX_QUERY_BYTES:
            raise LimitError(f"is longer than {MAX_QUERY_BYTES} bytes", field="query")
        if not self.seconds > 0:
            raise InputError("must be more than 0 seconds", field="timeout", value=self.seconds)


class Reply:
    """A refusal, or a limit that is reached on the way, is raised from `form` or `chunks`."""

    def __init__(self, worker: "_Worker", rows_type: str) -> None:
        self._worker = worker
        self._rows_type = rows_type
        self._form: Form | None = None
        self.chunks = self._chunks()
        """The serialised results."""

    @property
    def form(self) -> Form:
        self._form = self._form or cast(Form, self._worker.receive().decode())
        return self._form

    @property
    def is_complete(self) -> bool:
        return self._worker.ready

    def begins_within(self, milliseconds: int) -> bool:
        """If so, `form` and the first chunk can be read without waiting for the query."""
        poll = select.poll()
        poll.register(cast(IO[bytes], self._worker.process.stdout), select.POLLIN)
        return bool(poll.poll(milliseconds))

    def _chunks(self) -> Iterator[bytes]:
        is_csv = self.form == "rows" and self._rows_type.startswith(CSV_TYPE)
        yield from guarded_chunks(self._received()) if is_csv else self._received()

    def _received(self) -> Iterator[bytes]:
        while not self._worker.ready:
            yield self._worker.receive()


class _Worker:
    def __init__(self) -> None:
        # A plain subprocess: multiprocessing would import the user's script again.
        self.process = subprocess.Popen(
            [sys.executable, "-P", protocol.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._requests = cast(IO[bytes], self.process.stdin)
        self._replies = cast(IO[bytes], self.process.stdout)
        self.holds: dict[int, int] = {}
        """The size of each snapshot, by its key. The latest to be used is the last."""
        self._text = ""
        self.ready = True
        self.began = inf
        self.has_turn = False
        self.killed_for: LimitError | None = None

    def ask(self, query: Query, snapshot: Snapshot, prefixes: Mapping[str, str]) -> Reply:
        default_graphs, named_graphs = query.dataset(prefixes)
        self.ready = False
        is_new = snapshot.key not in self.holds
        held = self.layers_held(snapshot) if is_new else len(snapshot.layers)
        beneath = snapshot.layers[held - 1].key if held else None
        self._hold(snapshot, instead_of=beneath)
        self._text = query.text
        request = asdict(query) | {
            "default_graphs": default_graphs,
            "named_graphs": named_graphs,
            "is_wanted": None,
            "seconds": min(query.seconds, _LONGEST_SECONDS),
            "prefixes": dict(prefixes),
            "keep": list(self.holds),
            "beneath": beneath,
            "layers": len(snapshot.layers) - held,
            "folder": snapshot.folder and str(snapshot.folder),
        }
        with suppress(OSError):  # If it has died, reading says why.
            protocol.send(self._requests, protocol.REQUEST, pickle.dumps(request))
            for layer in snapshot.layers[held:]:
                protocol.send(self._requests, protocol.QUADS, layer.gone)
                protocol.send(self._requests, protocol.QUADS, layer.come)
            self._requests.flush()
        if is_new:
            self.receive()  # Loading the data is not the query's time.
        self.began = time.monotonic()
        return Reply(self, query.rows_type)

    def _hold(self, snapshot: Snapshot, instead_of: int | None) -> None:
        holds = self.holds
        holds.pop(instead_of or snapshot.key, None)
        while holds and (len(holds) >= _SNAPSHOTS_KEPT or sum(holds.values()) > _BYTES_KEPT):
            del holds[next(iter(holds))]
        holds[snapshot.key] = snapshot.size

    def layers_held(self, snapshot: Snapshot) -> int:
        numbered = reversed(list(enumerate(snapshot.layers, 1)))
        return next((number for number, layer in numbered if layer.key in self.holds), 0)

    def receive(self) -> bytes:
        try:
            kind, payload = protocol.receive(self._replies)
        except EOFError:
            raise self.killed_for or QueryError(
                "the query engine gave up on it",
                field="query",
                fix="It is probably nested too deeply: simplify it.",
            ) from None
        self.ready = kind in (protocol.DONE, protocol.REFUSED)
        if kind == protocol.REFUSED:
            raise QueryError(in_plain_words(payload.decode(), self._text), field="query")
        return payload

    def excess(self, query: Query) -> LimitError | None:
        elapsed = time.monotonic() - self.began
        if elapsed > query.seconds:
            return QueryTimeoutError(
                f"was stopped after {query.seconds:g} seconds",
                field="query",
                fix="Narrow it, or allow it more time.",
            )
        if elapsed > 0 and query.is_wanted and not query.is_wanted():
            return LimitError("was stopped, as nobody waits for it", field="query")
        if elapsed > _WATCH_SECONDS and self._resident_bytes() > query.memory:
            return QueryMemoryError(
                f"was stopped at {query.memory >> 20} MiB of memory",
                field="query",
                fix="Narrow what it sorts or groups.",
            )
        return None

    def _resident_bytes(self) -> int:
        import psutil

        try:
            process = psutil.Process(self.process.pid)
            # On Windows, the Python of a virtual environment is a launcher of the real one.
            launched = process.children(recursive=True) if sys.platform == "win32" else []
            return sum(int(each.memory_info().rss) for each in (process, *launched))
        except psutil.Error:
            return 0

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self._replies.close()
        with suppress(OSError):
            self._requests.close()


class Pool:
    """Runs up to `size` queries at once, from any threads. More wait their turn.

    One that proves slow passes its turn on, so that a few runaways keep nobody waiting.
    """

    def __init__(self, size: int = max(4, 2 * (os.cpu_count() or 1))) -> None:
        self._size = size
        self._turns = threading.Semaphore(size)
        self._lock = threading.RLock()
        self._idle: list[_Worker] = []
        self._running: dict[_Worker, Query] = {}
        self._watching = False

    @contextmanager
    def run(
        self, query: Query, snapshot: Snapshot, prefixes: Mapping[str, str]
    ) -> Generator[Reply, None, None]:
        """Start a query. Leaving the block before its last chunk stops it."""
        self._turns.acquire()
        with self._lent(self._take(query, snapshot), query, snapshot, prefixes) as reply:
            _ = reply.form
            yield reply

    def run_at_once(
        self, query: Query, snapshot: Snapshot, prefixes: Mapping[str, str]
    ) -> AbstractContextManager[Reply] | None:
        """As `run`, if a worker that holds the snapshot is free. Enter it: that does not wait."""
        with self._lock:
            is_ready = any(snapshot.key in worker.holds for worker in self._idle)
            if not (is_ready and hasattr(select, "poll") and self._turns.acquire(blocking=False)):
                return None
            return self._lent(self._take(query, snapshot), query, snapshot, prefixes)

    @contextmanager
    def _lent(
        self, worker: _Worker, query: Query, snapshot: Snapshot, prefixes: Mapping[str, str]
    ) -> Generator[Reply, None, None]:
        try:
            yield worker.ask(query, snapshot, prefixes)
        finally:
            self._give_back(worker)

    def close(self) -> None:
        """End the idle workers, and with them their copies of the data. New ones start at need."""
        with self._lock:
            idle, self._idle = self._idle, []
        for worker in idle:
            worker.close()

    def _take(self, query: Query, snapshot: Snapshot) -> _Worker:
        """The caller has a turn, which goes to the worker."""
        with self._lock:
            self._idle.sort(
                key=lambda w: inf if snapshot.key in w.holds else w.layers_held(snapshot)
            )
            while self._idle and self._idle[-1].process.poll() is not None:
                self._idle.pop().close()
            try:
                worker = self._idle.pop() if self._idle else _Worker()
            except BaseException:
                self._turns.release()
                raise
            worker.began, worker.has_turn = inf, True
            self._running[worker] = query
            if not self._watching:
                self._watching = True
                threading.Thread(target=self._watch, name="query watch", daemon=True).start()
        return worker

    def _give_back(self, worker: _Worker) -> None:
        with self._lock:
            del self._running[worker]
            self._pass_turn(worker)
            if worker.ready and not worker.killed_for and len(self._idle) < self._size:
                self._idle.append(worker)
                return
        worker.close()

    def _pass_turn(self, worker: _Worker) -> None:
        if worker.has_turn:
            worker.has_turn = False
            self._turns.release()

    def _watch(self) -> None:
        while True:
            time.sleep(_WATCH_SECONDS)
            with self._lock:
                if not self._running:
                    self._watching = False
                    return
                for worker, query in self._running.items():
                    if excess := worker.excess(query):
                        worker.killed_for = worker.killed_for or excess
                        worker.process.kill()
                    elif (
                        time.monotonic() - worker.began > _SLOW_SECONDS and self._slow < _MOST_SLOW
                    ):
                        self._pass_turn(worker)

    @property
    def _slow(self) -> int:
        return sum(not worker.has_turn for worker in self._running)


def shared_pool() -> Pool:
    """The pool that all the worlds of this process use."""
    return _pool_of(os.getpid())  # A forked child must not talk to its parent's workers.


@cache
def _pool_of(process_id: int) -> Pool:
    pool = Pool()
    atexit.register(lambda: pool.close() if os.getpid() == process_id else None)
    return pool
