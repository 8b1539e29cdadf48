"""One open journal, with the views that follow it."""

import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING

from cachetools import LRUCache

from tom_graph.engine.holding import Kind, Owner, Watch, assured, not_your_batch
from tom_graph.engine.view import MOST_FED, LeftNames, View
from tom_graph.events.event import Event
from tom_graph.journal.entries import NEVER, Entry, Incoming
from tom_graph.journal.filing import Filing
from tom_graph.journal.journal import Journal
from tom_graph.journal.selection import Selection
from tom_graph.minds.stage import ReaderPresence
from tom_graph.values.errors import InputError, StoreError, TomGraphError
from tom_graph.values.policy import Policy, Reader

_MOST_VIEWS = 64
_MOST_READERS_REMEMBERED = 2000
_MOST_STEPPED = 200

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
        self._is_held: Callable[[], bool] = self.lock._is_owned  # type: ignore[attr-defined]
        self._batch: Owner | None = None
        self.owner = View(Selection(self.journal), policy)
        self.epoch = 0
        """Changes with each `reset`."""
        self.on_commit: list[Callable[[], None]] = []
        """Called after each outermost commit, with the lock held. They must not raise."""
        self._cursors: list[View] = []
        self._views: OrderedDict[tuple[Reader | None, int | None], View] = OrderedDict()
        """The last asked comes last. An `LRUCache` would count feeding them as a use."""
        self._left_names: LRUCache[Reader, LeftNames] = LRUCache(_MOST_READERS_REMEMBERED)
        self._views_before_batch: LRUCache[object, View] = LRUCache(_MOST_VIEWS)

    def __enter__(self) -> "Engine":
        if not self._is_held():
            if batch := self._batch:
                batch.require_no_deadlock()
            self.lock.acquire()
        self.catch_up()
        return self

    if TYPE_CHECKING:

        def __exit__(self, *_: object) -> None: ...

    else:

        @property
        def __exit__(self):
            """`with` asks for it before it enters. Only the outermost block has the lock."""
            return self._leave_within if self._is_held() else assured(self._leave, self._abandon)

    def catch_up(self) -> None:
        """See what other processes have done, and what has passed its retention."""
        journal = self.journal
        known, hash, amended = journal.head, journal.head_hash, journal.amended
        if journal.refresh() and journal.head_hash != hash:
            if journal.amended != amended or not journal.passes_through(hash, known):
                self.start_afresh()
            elif 0 < journal.head - known <= MOST_FED:
                self._feed_since(known)
            else:
                self.reset()
        if journal.next_lapse != NEVER and time.time() >= journal.next_lapse:
            for key in journal.take_lapses():
                self.owner.take_lapses(key)
                for view in self._views.values():  # Most will not be asked again soon.
                    view.rest(key)

    def view(self, reader: Reader | None = None, as_of: int | None = None) -> View:
        if self._batch and self._batch.is_another_task():
            return self._view_before_batch(reader, as_of, self._batch.position)
        if reader is None and as_of is None:
            return self.owner
        view = self._views.get((reader, as_of))
        if view is None:
            if as_of is not None and as_of > self.journal.head:
                raise InputError("lies in a batch that was undone", field="as_of", value=as_of)
            wall = None if as_of is None else self.journal.stored_at(as_of)
            view = self._moved_on(reader, as_of, wall) if as_of and wall else None
            view = view or View(Selection(self.journal, as_of), self.policy, reader, wall)
            if reader and as_of is None:
                view.names_before = self._left_names.pop(reader, {})
            if len(self._views) >= _MOST_VIEWS:
                self._retire(*self._views.popitem(last=False))
            self._views[reader, as_of] = view
        self._views.move_to_end((reader, as_of))
        view.asked_at = self.journal.head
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

    def batch(self) -> "Transaction":
        """A transaction in which the user's own code runs, and so may switch tasks."""
        return _Batch(self)

    def add(self, items: Iterable[Located]) -> tuple[list[str], int, int]:
        """All or nothing. It gives their ids, how many were new, and the position afterwards."""
        with Transaction(self):
            ids, added = _accept_all(self.owner, items, self._append)
            return ids, added, self.journal.head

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
            view.feed(Filing.of(entry))

        _accept_all(view, map(veiled, items), append)

    def reset(self) -> None:
        """Drop everything derived: the journal has changed in a way that views cannot be fed."""
        self.epoch += 1
        self.journal.census.clear()
        self.owner.reset()
        self._views.clear()
        self._left_names.clear()
        self._views_before_batch.clear()
        self._cursors.clear()

    def start_afresh(self) -> None:
        """After an amendment. What others keep for as long as a view lives goes too."""
        self.reset()
        self.owner = View(Selection(self.journal), self.policy)

    def require_no_batch(self, what: str) -> None:
        if batch := self._batch:
            batch.require_no_deadlock()
        with self.lock:
            self._require_own_batch()
            if self.journal.in_transaction:
                raise InputError(f"`{what}` cannot be part of a batch", fix="Call it afterwards.")

    def _require_own_batch(self) -> None:
        if self._batch and self._batch.is_another_task():
            raise not_your_batch()

    def _retire(self, key: tuple[Reader | None, int | None], view: View) -> None:
        reader, as_of = key
        if reader and as_of is None:
            view.rest()
            self._left_names[reader] = view.names_before

    def _moved_on(self, reader: Reader | None, as_of: int, wall: float) -> View | None:
        """A view of a little earlier, with all that it has loaded. Replays go forwards."""
        earlier = (at for who, at in self._views if who == reader and at and at < as_of)
        start = max(earlier, default=None)
        if start is None or as_of - start > _MOST_STEPPED or self.journal.in_transaction:
            return None
        view = self._views.pop((reader, start))
        view.move_wall(wall)
        view.advance(self.journal.between(start, as_of))
        return view

    def _view_before_batch(self, reader: Reader | None, as_of: int | None, start: int) -> View:
        """Another task's batch may yet be undone."""
        position = start if as_of is None else min(as_of, start)
        wall = None if as_of is None else self.journal.stored_at(position)
        key = reader, position, wall
        if key not in self._views_before_batch:
            view = View(Selection(self.journal, position), self.policy, reader, wall)
            self._views_before_batch[key] = view
        return self._views_before_batch[key]

    def _leave(self, watch: Watch, kind: Kind, error: object, traceback: object) -> None:
        if kind is None or not _may_strike_anywhere(kind):
            self.lock.release()
        if self._is_held():
            self._abandon()
        watch.clear()

    def _leave_within(self, kind: Kind, error: object, traceback: object) -> None:
        if kind and _may_strike_anywhere(kind):
            self.reset()

    def _abandon(self, _: object = None) -> None:
        """End a thread's hold, though whatever it did may be half done. It can be repeated."""
        if self._is_held():
            try:
                self.reset()
                with suppress(StoreError):
                    self.journal.unwind(0)
            finally:
                self._let_go()

    def _let_go(self) -> None:
        while self._is_held():
            self._batch = None
            self.lock.release()

    def _feed_since(self, known: int) -> None:
        journal, head = self.journal, self.journal.head
        try:
            # A view must not load, along the way, an entry that it has still to be fed.
            for entry in journal.between(known, head):
                journal.head = entry.seq
                self._feed(Filing.of(entry))
        except BaseException:
            self.reset()
            raise
        finally:
            journal.head = head
        self.owner.forget_clocks()

    def _append(self, entry: Entry, given: bytes) -> None:
        self._feed(self.journal.append(entry, given))

    def _feed(self, new: Filing) -> None:
        self.owner.feed(new)
        for key, view in list(self._views.items()) if self._views else ():
            if key[1] is None:
                view.feed(new)
                if new.entry.seq - view.asked_at > MOST_FED:  # It slows every write.
                    self._retire(key, self._views.pop(key))


class _Exit:
    """A transaction's `__exit__`. It is `assured` where a `with` statement asks for it."""

    def __get__(self, transaction: "Transaction | None", _: object = None) -> Callable[..., None]:
        if transaction is None:  # As `ExitStack` asks.
            return lambda transaction, kind, *_: transaction._leave([], kind)
        if transaction._depth is not None:
            return partial(transaction._leave, [])
        return assured(transaction._leave, transaction._abandon)


class Transaction:
    """Holds the engine's lock and the store's. Transactions nest.

    Wherever it is interrupted, it ends whole or undone, and lets go of both.
    """

    __slots__ = ("_depth", "_engine", "_has_lock", "_start")

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._has_lock = False
        self._depth: int | None = None
        """While it is open: how many others it is within."""
        self._start = -1

    def __enter__(self) -> None:
        engine, journal = self._engine, self._engine.journal
        try:
            if not engine._is_held():
                if batch := engine._batch:
                    batch.require_no_deadlock()
                self._has_lock = True
                engine.lock.acquire()
            elif engine._batch:
                engine._require_own_batch()
            self._depth = len(journal.marks)
            journal.begin()
            engine.catch_up()
            self._start = journal.head
        except BaseException as error:
            self._leave([], type(error))
            raise

    __exit__ = _Exit()

    def _leave(self, watch: Watch, kind: Kind, *_: object) -> None:
        engine = self._engine
        if kind is None:
            try:
                engine.journal.commit()
                self._depth = None
                if engine.on_commit and not engine.journal.marks:
                    for listener in tuple(engine.on_commit):
                        listener()
            except BaseException:
                self._abandon()
                raise
        elif _may_strike_anywhere(kind) or engine.journal.head != self._start:
            self._abandon()
        self._end()
        watch.clear()

    def _abandon(self, _: object = None) -> None:
        if (self._has_lock or self._depth is not None) and self._engine._is_held():
            self._engine.reset()
        self._end()

    def _end(self) -> None:
        """Undo it, unless it was committed. It can be repeated."""
        engine = self._engine
        if self._depth is not None:
            engine.owner.forget_clocks()
            with suppress(StoreError):  # The caller is being told of the first fault.
                engine.journal.unwind(self._depth)
            self._depth = None
        if self._has_lock:
            engine._let_go()
            self._has_lock = False


class _Batch(Transaction):
    __slots__ = ("_outer",)

    def __enter__(self) -> None:
        super().__enter__()
        engine = self._engine
        self._outer = engine._batch
        if not (self._outer and self._outer.is_task):
            engine._batch = Owner(engine.journal.head)

    def _end(self) -> None:
        if hasattr(self, "_outer"):
            self._engine._batch = self._outer
            del self._outer
        super()._end()


def _may_strike_anywhere(kind: type[BaseException]) -> bool:
    """Our own errors leave what is derived in order. After any other, it is made afresh."""
    return not issubclass(kind, (TomGraphError, GeneratorExit))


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
