"""Calling back after commits."""

from collections.abc import Callable
from typing import Self

from tom_graph.reasoning.changes import Changes
from tom_graph.reasoning.engine import Engine


class Subscription:
    """It lasts until `cancel`, or the end of a `with` block.

    The callback runs in the thread that committed, while other threads wait. It may ask and add;
    what it adds is reported after it has returned. If it raises, that is logged.
    """

    def __init__(
        self,
        engine: Engine,
        changes_since: Callable[[int], Changes],
        callback: Callable[[Changes], object],
    ) -> None:
        self._engine = engine
        self._changes_since = changes_since
        self._callback = callback
        self._position = engine.journal.head
        self._is_delivering = False
        engine.on_commit.append(self.poll)
        if engine.journal.in_transaction:
            engine.journal.on_rollback(self._fall_back)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()

    @property
    def active(self) -> bool:
        return self.poll in self._engine.on_commit

    def cancel(self) -> None:
        with self._engine.lock:
            if self.active:
                self._engine.on_commit.remove(self.poll)

    def poll(self) -> None:
        """Report other processes' commits now. Otherwise they wait for this one's next."""
        engine = self._engine
        with engine.lock:
            if self._is_delivering or engine.journal.in_transaction:
                return
            self._is_delivering = True
            try:
                while self.active and self._deliver():
                    pass
            except Exception:
                _log("The changes for a subscription could not be read.")
            finally:
                self._is_delivering = False

    def _deliver(self) -> bool:
        """Whether to look again."""
        changes = self._changes_since(self._position)
        self._position = changes.until
        if changes.statuses or changes.opened or changes.closed:
            try:
                self._callback(changes)
            except Exception:
                _log("A subscription's callback raised. What was added is stored.")
        return self._position < self._engine.journal.head

    def _fall_back(self) -> None:
        self._position = min(self._position, self._engine.journal.head)


def _log(message: str) -> None:
    import logging

    logging.getLogger("tom_graph").exception(message)
