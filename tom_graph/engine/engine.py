"""One open journal, with the views that follow it."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from types import TracebackType

from cachetools import LRUCache

from tom_graph.engine.receipts import Receipt
from tom_graph.engine.view import MOST_FED, View
from tom_graph.events.event import Event
from tom_graph.journal.entries import NEVER, Entry, Incoming
from tom_graph.journal.journal import Journal
from tom_graph.journal.selection import Selection
from tom_graph.minds.stage import ReaderPresence
from tom_graph.values.errors import InputError
from tom_graph.values.policy import Policy, Reader

_MOST_VIEWS = 64

Located = tuple[str, Incoming]
"""An item, and where in the input it stood."""


class Engine:
    """Hold `lock` and call `catch_up` before anything else; `with engine:` does both."""

    def __init__(
        self,
        source: Path | bytes | None,
        policy: Policy,
        *,
        create: bool = True,
        scratch: bool = False,
    ) -> None:
        self.journal = Journal(source, create=create, scratch=scratch)
        self.policy = policy
        self.lock = RLock()
        self.owner = View(Selection(self.journal), policy)
        self.epoch = 0
        """Changes with each `reset`."""
        self.on_commit: list[Callable[[], None]] = []
        """Called after each outermost commit, with the lock held. They must not raise."""
        self._cursors: list[View] = []
        self._views: LRUCache[tuple[Reader | None, int | None], View] = LRUCache(_MOST_VIEWS)

    def __enter__(self) -> "Engine":
        self.lock.acquire()
        try:
            self.catch_up()
        except BaseException:
            self.lock.release()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.lock.release()

    def catch_up(self) -> None:
        """See what other processes have done, and what has passed its retention."""
        journal = self.journal
        known, amended = journal.head, journal.amended
        if journal.refresh() and journal.head != known:
            if journal.amended != amended:
                self.start_afresh()
            elif 0 < journal.head - known <= MOST_FED:
                self._feed_since(known)
            else:
                self.reset()
        if journal.next_lapse != NEVER and time.time() >= journal.next_lapse:
            for key in journal.take_lapses():
                for view in self.owner, *self._views.values():
                    view.release(key)

    def view(self, reader: Reader | None = None, as_of: int | None = None) -> View:
        if reader is None and as_of is None:
            return self.owner
        view = self._views.get((reader, as_of))
        if view is None:
            if as_of is not None and as_of > self.journal.head:
                raise InputError("lies in a batch that was undone", field="as_of", value=as_of)
            wall = None if as_of is None else self.journal.stored_at(as_of)
            view = View(Selection(self.journal, as_of), self.policy, reader, wall)
            self._views[reader, as_of] = view
        return view

    @contextmanager
    def cursor(self, reader: Reader | None, position: int) -> Iterator[View]:
        """A pinned view to `advance`. It is kept, loaded, for whoever asks where it stops."""
        here = (c for c in self._cursors if (c.reader, c.selection.until) == (reader, position))
        if cursor := next(here, None):
            self._cursors.remove(cursor)
        else:
            cursor = View(Selection(self.journal, position), self.policy, reader)
        yield cursor
        if not cursor.selection.hypothetical:
            self._cursors = [*self._cursors[1 - _MOST_VIEWS :], cursor]

    def transaction(self) -> "Transaction":
        return Transaction(self)

    def add(self, items: Iterable[Located]) -> Receipt:
        """All or nothing."""
        with self.transaction():
            ids, added = _accept_all(self.owner, items, self._append)
            return Receipt(ids, added, self.journal.head)

    def suppose(self, view: View, items: Iterable[Located]) -> None:
        """Add hypothetical items to a view that does not follow the journal."""
        view.epoch = self.epoch
        presence = ReaderPresence()

        def veiled(located: Located) -> Located:
            item = located[1].item
            view.clearance.require_supposable(item)
            if view.reader and isinstance(item, Event):
                presence.draw(view.reasoner(item.scenario).scenario, item)
            return located

        def append(entry: Entry, given: bytes) -> None:
            entry.given = given
            presence.fix_in(entry)
            view.reasoner(entry.item.scenario)  # It can be copied only before the two differ.
            view.selection.suppose(entry)
            view.feed(entry)

        _accept_all(view, map(veiled, items), append)

    def reset(self) -> None:
        """Drop everything derived: the journal has changed in a way that views cannot be fed."""
        self.epoch += 1
        self.owner.reset()
        self._views.clear()
        self._cursors.clear()

    def start_afresh(self) -> None:
        """After an amendment. What others keep for as long as a view lives goes too."""
        self.reset()
        self.owner = View(Selection(self.journal), self.policy)

    def require_no_batch(self, what: str) -> None:
        with self.lock:
            if self.journal.in_transaction:
                raise InputError(f"`{what}` cannot be part of a batch", fix="Call it afterwards.")

    def _feed_since(self, known: int) -> None:
        journal, head = self.journal, self.journal.head
        try:
            # A view must not load, along the way, an entry that it has still to be fed.
            for entry in journal.between(known, head):
                journal.head = entry.seq
                self._feed(entry)
        except BaseException:
            self.reset()
            raise
        finally:
            journal.head = head
        self.owner.forget_clocks()

    def _append(self, entry: Entry, given: bytes) -> None:
        self.journal.append(entry, given)
        self._feed(entry)

    def _feed(self, entry: Entry) -> None:
        self.owner.feed(entry)
        for (_, as_of), view in list(self._views.items()):
            if as_of is None:
                view.feed(entry)


class Transaction:
    """Holds the engine's lock and the store's. Transactions nest."""

    __slots__ = ("_engine", "_start")

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def __enter__(self) -> None:
        engine = self._engine
        engine.lock.acquire()
        try:
            engine.journal.begin()
        except BaseException:
            engine.lock.release()
            raise
        self._start = engine.journal.head
        try:
            engine.catch_up()
        except BaseException as error:
            self.__exit__(type(error), error, None)
            raise
        self._start = engine.journal.head

    def __exit__(
        self, kind: type[BaseException] | None, _: BaseException | None, __: TracebackType | None
    ) -> None:
        engine = self._engine
        try:
            if kind is not None:
                self._undo()
                return
            try:
                engine.journal.commit()
            except BaseException:
                self._undo()
                raise
            if engine.on_commit and not engine.journal.in_transaction:
                for listener in tuple(engine.on_commit):
                    listener()
        finally:
            engine.lock.release()

    def _undo(self) -> None:
        engine = self._engine
        if engine.journal.head != self._start:
            engine.reset()
        engine.owner.forget_clocks()
        engine.journal.rollback()


def _accept_all(
    view: View, items: Iterable[Located], append: Callable[[Entry, bytes], None]
) -> tuple[list[str], int]:
    acceptor, ids, added = view.acceptor(), [], 0
    for where, incoming in items:
        try:
            accepted = acceptor.accept(incoming)
        except InputError as error:
            raise error.at(where) from None
        if not isinstance(accepted, str):
            append(accepted, incoming.given)
            added += 1
        if not incoming.part:
            ids.append(accepted if isinstance(accepted, str) else accepted.id)
    return ids, added
