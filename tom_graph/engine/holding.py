"""Holding a world: whose batch is open, and letting go wherever an interrupt strikes."""

import sys
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from threading import get_ident
from weakref import ref

from tom_graph.values.errors import StoreError

Kind = type[BaseException] | None
"""Of the exception that ends a `with` block."""
Watch = list[object]

_innermost: ContextVar["Owner | None"] = ContextVar("batch", default=None)


class Owner:
    """The thread, and the task within it, that opened a batch."""

    def __init__(self, position: int) -> None:
        self.position = position
        """That of the journal before the batch."""
        self._thread = get_ident()
        self._task = _current_task()
        _innermost.set(self)

    @property
    def is_task(self) -> bool:
        return self._task is not None

    def is_another_task(self) -> bool:
        """Such a caller cannot wait for the batch: it has the thread that would end that."""
        return self.is_task and self._task is not _current_task()

    def require_no_deadlock(self) -> None:
        """Before waiting for the lock. `asyncio.to_thread` hands its caller's context on."""
        if self.is_task and _innermost.get() is self and self._thread != get_ident():
            raise not_your_batch()


def not_your_batch() -> StoreError:
    return StoreError(
        "Another task has a batch open on this world, so this call cannot be made now. Do not"
        " `await` inside `with world.batch():`; gather the items first, or use a lock."
    )


def assured(leave: Callable[..., None], abandon: Callable[[object], None]) -> Callable[..., None]:
    """An `__exit__` that calls `leave(watch, kind, ...)`, and `abandon` unless that clears `watch`.

    Ctrl-C can strike as `__exit__` starts, before any `try` in it, so no method can promise to
    clean up. But the `with` statement alone refers to its `__exit__`, and drops that however it
    ends. A weak reference notices.
    """
    watch: Watch = []
    exit = partial(leave, watch)
    watch.append(ref(exit, abandon))
    return exit


def _current_task() -> object:
    for module in filter(None, map(sys.modules.get, ("asyncio", "trio.lowlevel"))):
        with suppress(RuntimeError):  # No loop of that kind runs in this thread.
            return module.current_task()
    return None
