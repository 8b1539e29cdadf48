"""Running a job on every batch of a view: in order, in bounded memory, on all cores if it pays."""

import gc
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Generic, TypeVar

from msgspec import Struct

from tom_graph.engine.engine import Engine
from tom_graph.engine.scope import When
from tom_graph.engine.view import Batch, View
from tom_graph.findings import Derivation
from tom_graph.journal.entries import Entry
from tom_graph.journal.selection import Selection
from tom_graph.reasoning.derivation import DEFAULT_DEPTH, Extent
from tom_graph.reports.deriving import derive_batch
from tom_graph.values.collector import collector_paused
from tom_graph.values.errors import TomGraphError
from tom_graph.values.policy import Policy, Reader

T = TypeVar("T")

_TASK_SIZE = 500
# Starting a worker costs as much as deriving a few thousand stances.
_SIZE_FOR_A_WORKER = 6000
# Each worker needs its own copy of a journal that lives in memory.
_MOST_BYTES_COPIED = 1 << 30
_SCENARIOS_LOOKED_INTO = 64

Task = list[Batch | str]
"""Batches, and the keys of small scenarios that are taken whole."""


_worker_view: View


class Work(Struct, Generic[T], frozen=True):
    job: Callable[[Derivation], T]
    """It and its results cross between processes, so they must be fit for pickling."""
    at: When | None
    extent: Extent
    is_local: bool = False
    """Sending its results back would cost more than workers save."""


class ViewSource(Struct, frozen=True):
    """What another process needs to open the same view."""

    journal: Path | bytes
    position: int
    hypothetical: list[Entry]
    policy: Policy
    reader: Reader | None
    wall: float | None

    def open(self) -> tuple[Engine, View]:
        engine = Engine(self.journal, self.policy, create=False)
        selection = Selection(engine.journal, self.position, self.hypothetical)
        return engine, View(selection, self.policy, self.reader, self.wall)


def run(
    engine: Engine, view: View, keys: list[str], work: Work[T], workers: int | None
) -> Iterator[T]:
    """`view` is a snapshot. The engine's lock is held a task at a time, so others get a turn."""
    with engine:
        origins = [_warm(view, key, work) for key in keys]
        is_warm = all(origins)
        planner = next(filter(None, origins), view) if is_warm else view
        tasks, size = plan_tasks(planner, keys, work.extent.depth)
        count = 1 if work.is_local or is_warm else _worker_count(engine, size, workers)
        source = source_of(engine, view) if count > 1 else None
    if source:
        yield from _run_in_workers(source, tasks, work, count)
        return
    for task in tasks:
        with engine, collector_paused():
            results = run_task(view, task, work)
        yield from results


def plan_tasks(
    view: View, keys: list[str], depth: int | None = DEFAULT_DEPTH
) -> tuple[list[Task], int]:
    entries = view.selection.sizes() if len(keys) > _SCENARIOS_LOOKED_INTO else {}
    tasks: list[Task] = []
    total, filled = 0, _TASK_SIZE
    for key in keys:
        parts: list[tuple[Batch | str, int]]
        if entries.get(key, _TASK_SIZE) < _TASK_SIZE:
            parts = [(key, entries[key])]
        else:
            if depth is None:
                view.require_default_depth(key)
            parts = [(batch, batch.size) for batch in view.batches(key, depth or DEFAULT_DEPTH)]
        for part, size in parts:
            if filled >= _TASK_SIZE:
                tasks.append([])
                filled = 0
            tasks[-1].append(part)
            total, filled = total + size, filled + size
    return tasks, total


def _worker_count(engine: Engine, size: int, workers: int | None) -> int:
    journal = engine.journal
    # Other processes cannot see what an open transaction has written.
    if size < 2 * _SIZE_FOR_A_WORKER or workers == 1 or journal.in_transaction:
        return 1
    from multiprocessing import current_process

    from loky import cpu_count

    if current_process().daemon:  # It may not have children.
        return 1
    count = min(workers or cpu_count(), size // _SIZE_FOR_A_WORKER)
    return count if journal.path else min(count, _MOST_BYTES_COPIED // journal.size_in_bytes)


def source_of(engine: Engine, view: View) -> ViewSource:
    journal, selection = engine.journal, view.selection
    return ViewSource(
        journal.path.absolute() if journal.path else journal.image(),
        selection.position,
        selection.hypothetical,
        view.policy,
        view.reader,
        view.wall,
    )


def run_task(view: View, task: Task, work: Work[T]) -> list[T]:
    results = []
    for part in task:
        for batch in list(view.batches(part)) if isinstance(part, str) else [part]:
            key = batch.scenario
            now = view.reasoner(key).instant(work.at)
            source = _warm(view, key, work) or view
            results.append(work.job(derive_batch(source, batch, now, work.extent)))
            if batch.is_last:
                view.release(key)
            else:
                view.reasoner(key).trim()
    return results


def _warm(view: View, key: str, work: Work[T]) -> View | None:
    """A running world's own view, which has followed its events and need not read them again."""
    origin = view.origin_with(key) if work.extent.only_conflicts else None
    return origin if origin and origin.reasoner(key).scenario.is_mostly_loaded else None


def _run_in_workers(
    source: ViewSource, tasks: list[Task], work: Work[T], count: int
) -> Iterator[T]:
    # Unlike multiprocessing, loky neither forks our threads nor runs the user's script again.
    from loky import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(count, initializer=_open_in_worker, initargs=(source,))
    running: deque[Future[list[T]]] = deque()
    try:
        for task in tasks:
            running.append(pool.submit(_run_in_worker, task, work))
            if len(running) > 2 * count:
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()
    except BrokenProcessPool as error:
        fix = "It may have run out of memory; `workers=1` keeps the work in one process."
        raise TomGraphError(f"A worker process ended early. {fix}") from error
    finally:
        pool.shutdown(kill_workers=bool(running))


def _open_in_worker(source: ViewSource) -> None:
    global _worker_view
    _, _worker_view = source.open()
    gc.freeze()
    gc.disable()


def _run_in_worker(task: Task, work: Work[Any]) -> list[Any]:
    gc.collect()  # Now that the last results have gone, there is least to walk.
    return run_task(_worker_view, task, work)
