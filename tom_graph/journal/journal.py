"""Appending entries, all or nothing, and reading them back."""

import os
import sqlite3
import time
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from math import inf
from pathlib import Path
from types import MethodType
from typing import Any, cast
from weakref import WeakMethod

from msgspec.structs import replace

from tom_graph.journal import chain, upkeep
from tom_graph.journal import chain as codec
from tom_graph.journal.amendments import LEDGER, Amendment, ledger_entry
from tom_graph.journal.database import (
    code_of,
    connect,
    reporting,
    scratch_folder,
    store_error,
)
from tom_graph.journal.entries import Entry
from tom_graph.journal.filing import COLUMNS, Indexer
from tom_graph.values.errors import StoreError

_PAGE = 2000

_SELECT = """SELECT e.seq, e.given, e.entry, e.withdrawn, r.seq FROM {source}
    LEFT JOIN retractions r ON r.scenario = e.scenario AND r.id = e.id WHERE {condition}"""
_INSERT = f"""INSERT INTO entries ({COLUMNS}, seq, given, entry, salt, hash)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""
_REPLACE = """UPDATE entries SET given = ?, entry = ?, salt = ?, original = ifnull(original, ?)
    WHERE seq = ?"""
_STATE = """SELECT seq, hash,
        (SELECT ifnull(max(+seq), 0) FROM entries WHERE scenario = ?),
        (SELECT min(until) FROM entries WHERE until > ?),
        EXISTS (SELECT 1 FROM retractions)
    FROM entries ORDER BY seq DESC LIMIT 1"""
_RETRACTED_BY = "SELECT seq FROM retractions WHERE scenario = ? AND id = ?"


def entries_where(condition: str, source: str = "entries e") -> str:
    """A query for `Journal.entries`, over the table `e`."""
    return _SELECT.format(source=source, condition=condition)


_BY_ID = entries_where("e.scenario = ? AND e.id = ?")
_AFTER = entries_where("e.seq > ? AND e.seq <= ? ORDER BY e.seq")
_AT = entries_where("e.seq = ?")
_LAPSED = entries_where("e.until <= ? AND e.scenario != ? AND length(e.given)")


class Journal:
    """Not safe for threads: the engine holds a lock around it."""

    def __init__(self, source: Path | bytes | None, *, create: bool, scratch: bool) -> None:
        """`source` is a store, an `image`, or nothing.

        A `scratch` journal is a temporary file, never synced to disk, and removed on `close`.
        """
        self._folder = scratch_folder() if scratch else None
        if self._folder:
            source = Path(self._folder.name, "scratch.tom")
        self.path = path = source if isinstance(source, Path) else None
        self.head = 0
        """The position of the last entry that this connection knows of."""
        self.head_hash = chain.GENESIS
        self.amended = 0
        """The position of the last erasure or withdrawal."""
        self.next_lapse = inf
        """The wall time at which `take_lapses` will next have something."""
        self._file = path and path.absolute()
        self._db = connect(source, create=create, durable=not scratch)
        self.is_upgrading = False
        """Its indexes are of today's format only if the open transaction commits."""
        self._indexer = Indexer()
        self._marks: list[tuple[int, bytes, int]] = []
        self._pending: list[tuple[Any, ...]] = []
        self._buffered: dict[str, dict[str, Entry]] = {}
        self._on_rollback: list[WeakMethod[MethodType]] = []
        self._data_version: int | None = None
        self._lapses_taken = time.time()
        self._has_retractions = self._met_damage = self._closed = False
        try:
            self._may_be_older = True
            self._recover()
            self.refresh()
        except BaseException:
            self.close()
            raise

    @property
    def in_transaction(self) -> bool:
        return bool(self._marks)

    def close(self) -> None:
        self._closed = True
        self._db.close()
        if self._folder:
            self._folder.cleanup()

    @property
    def size_in_bytes(self) -> int:
        sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return int(self.rows(None, sql)[0][0])

    def image(self) -> bytes:
        """A journal in memory, as bytes from which another process can open a copy."""
        self._flush()
        with reporting(self.path):
            return self._db.serialize()

    def refresh(self) -> bool:
        """Take note of other processes' commits, and say whether there were any."""
        self._require_open()
        version = self._fetch("PRAGMA data_version")[0][0] if self.path else 0
        if version == self._data_version:
            return False
        self._indexer.clear()
        if state := self._fetch(_STATE, (LEDGER, self._lapses_taken)):
            self.head, self.head_hash, self.amended, lapse, self._has_retractions = state[0]
            self.next_lapse = inf if lapse is None else lapse
        if self._marks:  # A writer has just taken the lock, and starts from here.
            self._marks[0] = self.head, self.head_hash, self.amended
        self._data_version = version
        return True

    def take_lapses(self) -> list[str]:
        """The scenarios in which a retention has run out since the last call."""
        now = time.time()
        sql = "SELECT DISTINCT +scenario FROM entries WHERE until > ? AND until <= ?"
        keys = [row[0] for row in self.rows(None, sql, (self._lapses_taken, now))]
        lapse = self._fetch("SELECT min(until) FROM entries WHERE until > ?", (now,))[0][0]
        self._lapses_taken, self.next_lapse = now, inf if lapse is None else lapse
        return keys

    def begin(self) -> None:
        """Start a transaction, or a part of one that can be undone on its own."""
        self._require_open()
        self._flush()
        self._fetch("SAVEPOINT part" if self._marks else "BEGIN IMMEDIATE")
        self._marks.append((self.head, self.head_hash, self.amended))

    def commit(self) -> None:
        """If this fails, the caller still has to roll back."""
        self._flush()
        self._fetch("RELEASE part" if len(self._marks) > 1 else "COMMIT")
        self._marks.pop()
        if not self._marks:
            self._on_rollback.clear()
            self.is_upgrading = False

    def rollback(self) -> None:
        self.head, self.head_hash, self.amended = self._marks.pop()
        self._pending.clear()
        self._buffered.clear()
        self._indexer.clear()
        self._may_be_older = True
        self._on_rollback = [each for each in self._on_rollback if _call(each) and self._marks]
        # After some faults, such as a full disk, SQLite has rolled everything back by itself.
        if not self._closed and self._db.in_transaction:
            for statement in ("ROLLBACK TO part", "RELEASE part") if self._marks else ("ROLLBACK",):
                self._fetch(statement)
        if self._met_damage and not self._marks:
            with suppress(StoreError):  # The caller is already being told of the damage.
                self.rebuild()

    def on_rollback(self, method: Callable[[], None]) -> None:
        """Call a method, while its object lives, after each rollback of the open transaction."""
        self._on_rollback.append(WeakMethod(cast(MethodType, method)))

    def append(self, entry: Entry, given: bytes) -> None:
        """Add an entry to the open transaction, and give it its position."""
        encoded, salt = codec.encode(entry), os.urandom(chain.SALT_BYTES)
        self.head_hash = chain.link(self.head_hash, chain.digest(salt, given, encoded))
        self.head = entry.seq = seq = self.head + 1
        entry.given = given
        scenario, columns = entry.item.scenario, self._indexer.file(entry)
        self._pending.append((*columns, seq, given, encoded, salt, self.head_hash))
        self._buffered.setdefault(scenario, {})[entry.id] = entry
        if columns[-1] is not None and columns[-1] > self._lapses_taken:
            self.next_lapse = min(self.next_lapse, columns[-1])
        # A correction may have come before the item that it supersedes.
        if self._has_retractions and (rows := self._fetch(_RETRACTED_BY, (scenario, entry.id))):
            entry.retracted_by = rows[0][0]
        if entry.retracts():
            self._has_retractions = True
            self._flush()
        elif len(self._pending) >= _PAGE:
            self._flush()

    def withdraw(self, entries: Sequence[Entry]) -> None:
        """Stop serving some entries, in the open transaction."""
        for entry in entries:
            sql = "UPDATE entries SET withdrawn = ? WHERE seq = ?"
            self.rows(None, sql, (self.head + 1, entry.seq))
        self._amend(Amendment("withdraw", [entry.seq for entry in entries]), entries)

    def erase(self, remains: Sequence[Entry]) -> None:
        """Put these in the place of the entries at their positions. Commit, then `scrub`."""
        seals = []
        for entry in remains:
            sql = "SELECT salt, given, entry FROM entries WHERE seq = ?"
            original = chain.digest(*self.rows(None, sql, (entry.seq,))[0])
            encoded = codec.encode(replace(entry, seq=0, given=b"", retracted_by=None))
            salt = os.urandom(chain.SALT_BYTES)
            self._fetch(_REPLACE, (entry.given, encoded, salt, original, entry.seq))
            seals.append(chain.digest(salt, entry.given, encoded))
        self._amend(Amendment("erase", [entry.seq for entry in remains], seals), remains)
        with reporting(self.path):
            upkeep.ask_for_scrub(self._db, self.head)

    def scrub(self) -> None:
        with reporting(self.path):
            upkeep.scrub(self._db, self.path)

    def rebuild(self) -> None:
        self._met_damage = False
        self._indexer.clear()
        self._has_retractions = True
        with reporting(self.path):
            upkeep.rebuild(self._db, self.path)

    @contextmanager
    def second_connection(self) -> Iterator[sqlite3.Connection]:
        """For long reads of a file, which need no lock. A journal in memory lends its only one."""
        self._require_open()
        with reporting(self.path):
            if self._file is None:
                yield self._db
            else:
                with closing(connect(self._file, create=False)) as db:
                    yield db

    def find(self, scenario: str, id: str) -> Entry | None:
        buffered = self._buffered.get(scenario)
        if buffered and id in buffered:
            return buffered[id]
        try:
            rows = self._fetch(_BY_ID, (scenario, id))
        except UnicodeEncodeError:  # No id holds half a surrogate pair.
            return None
        return self._entry(rows[0]) if rows else None

    def at(self, position: int) -> Entry | None:
        return next(iter(self.entries(None, _AT, (position,))), None)

    def between(self, after: int, until: int) -> Iterator[Entry]:
        """The entries of every scenario past one position, up to another, in order."""
        for start in range(after, until, _PAGE):
            yield from self.entries(None, _AFTER, (start, min(start + _PAGE, until)))

    def of_scenario(self, scenario: str) -> Iterator[Entry]:
        """All of them in order, however many there are."""
        sql = "SELECT seq FROM entries WHERE scenario = ? ORDER BY +seq"
        return filter(None, (self.at(row[0]) for row in self.rows(scenario, sql, (scenario,))))

    def lapsed(self) -> list[Entry]:
        """The entries that are no longer served, and not yet erased."""
        return self.entries(None, _LAPSED, (time.time(), LEDGER))

    def position_at(self, wall: float) -> int:
        """The position of the last entry stored by a wall time."""
        return bisect_right(range(1, self.head + 1), wall, key=self.stored_at)

    def stored_at(self, position: int) -> float:
        entry = self.at(position)
        return entry.stored if entry else 0.0

    def entries(self, scenario: str | None, sql: str, values: Sequence[object]) -> list[Entry]:
        """Run a query made by `entries_where`."""
        return list(map(self._entry, self.rows(scenario, sql, values)))

    def rows(self, scenario: str | None, sql: str, values: Sequence[object] = ()) -> list[Any]:
        """Run a query. Naming its one scenario lets the others' writes stay buffered."""
        if scenario is None or scenario in self._buffered:
            self._flush()
        return self._fetch(sql, values)

    def _recover(self) -> None:
        with reporting(self.path):
            is_incomplete = upkeep.lacks_an_index(self._db)
        if is_incomplete:
            self.rebuild()
        with suppress(StoreError):  # One who may not write leaves it to the next who may.
            self.scrub()

    def _amend(self, amendment: Amendment, entries: Sequence[Entry]) -> None:
        self.append(*ledger_entry(amendment))
        self.amended = self.head
        self._flush()
        changed = set(amendment.positions)
        with reporting(self.path):
            for scenario in {entry.item.scenario for entry in entries}:
                upkeep.refile(
                    self._db, self._indexer, scenario, self.of_scenario(scenario), changed
                )

    def _entry(self, row: Any) -> Entry:
        try:
            return codec.decode(*row)
        except codec.UNREADABLE as error:
            raise StoreError(
                f"{self.path}: entry {row[0]} is damaged ({error}). Restore from a backup."
            ) from error

    def _require_open(self) -> None:
        if self._closed:
            raise StoreError("The world is closed.")

    def _require_transaction(self) -> None:
        """Outside one, SQLite would commit each of the batch's later writes by itself."""
        if not self._db.in_transaction:
            raise StoreError(f"{self.path}: a failed write undid this whole batch.")

    def _fetch(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        try:
            if self._marks:
                self._require_transaction()
            return self._db.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            failure = self._failure(error)
            if self._marks or not self._met_damage:
                raise failure from error
        self.rebuild()
        with reporting(self.path):
            return self._db.execute(sql, values).fetchall()

    def _flush(self) -> None:
        if not self._pending:
            return
        try:
            self._require_transaction()
            if self._may_be_older:
                self.is_upgrading = upkeep.upgrade(self._db)
                self._may_be_older = False
            self._db.executemany(_INSERT, self._pending)
            self._indexer.write(self._db)
        except sqlite3.Error as error:
            raise self._failure(error) from error
        self._pending.clear()
        self._buffered.clear()

    def _failure(self, error: sqlite3.Error) -> StoreError:
        self._met_damage |= code_of(error) == sqlite3.SQLITE_CORRUPT
        return store_error(self.path, error)


def _call(reference: "WeakMethod[MethodType]") -> bool:
    """Whether its object still lives."""
    if method := reference():
        method()
    return method is not None
