"""Appending entries, all or nothing, and reading them back."""

import sqlite3
import time
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from math import inf
from pathlib import Path
from types import MethodType
from typing import Any, cast
from weakref import WeakMethod

from msgspec.structs import replace

from tom_graph.journal import chain, upkeep
from tom_graph.journal import chain as codec
from tom_graph.journal.amendments import LEDGER, Amendment, ledger_entry
from tom_graph.journal.census import Census
from tom_graph.journal.database import (
    READER_SECONDS,
    Database,
    code_of,
    connect,
    may_write,
    read_only,
    reporting,
    stamp_of,
    store_error,
)
from tom_graph.journal.entries import Entry, served_until
from tom_graph.journal.filing import Filing, Indexer
from tom_graph.journal.temporary import sweep, temporary_folder
from tom_graph.values.errors import StoreError

_Row = tuple[Filing, bytes, bytes, bytes]
"""An entry, with its encoding, salt and hash."""

_PAGE = 2000
_BACKLOG = 200
"""A journal in memory has no other reader, so it writes its commits this many at a time."""

_SELECT = """SELECT e.seq, e.given, e.entry, e.withdrawn, r.seq FROM {source}
    LEFT JOIN retractions r ON r.scenario = e.scenario AND r.id = e.id WHERE {condition}"""
_REPLACE = """UPDATE entries
    SET scenario = ?, id = ?, given = ?, entry = ?, salt = ?, original = ifnull(original, ?)
    WHERE seq = ?"""
_STATE = """SELECT seq, hash,
        (SELECT ifnull(max(+seq), 0) FROM entries WHERE scenario = ?),
        (SELECT min(until) FROM entries WHERE until > ?),
        EXISTS (SELECT 1 FROM retractions)
    FROM entries ORDER BY seq DESC LIMIT 1"""
_EMPTY = 0, chain.GENESIS, 0, None, False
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
        self._folder = temporary_folder("scratch") if scratch else None
        if self._folder:
            source = self._folder.path / "scratch.tom"
        elif isinstance(source, Path):
            sweep()
        self.path = source if isinstance(source, Path) else None
        self.head = 0
        """The position of the last entry that this connection knows of."""
        self.head_hash = chain.GENESIS
        self.amended = 0
        """The position of the last erasure or withdrawal."""
        self.before_commit: Callable[[], None] = lambda: None
        """Called at the last moment at which a write can still be undone."""
        self.next_lapse = inf
        """The wall time at which `take_lapses` will next have something."""
        self._is_durable = not scratch
        self._data_version: int | None = None
        self._log_header: bytes | None = None
        self._use(connect(source, create=create, durable=self._is_durable))
        self.file = self._db.file
        """`path`, absolute and past any links."""
        self.absolute_path = self.path and self.path.absolute()
        self.is_upgrading = False
        """Its indexes are of today's format only if the open transaction commits."""
        self._indexer = Indexer()
        self.census = Census()
        self.marks: list[tuple[int, bytes, int]] = []
        """Where it stood as each open transaction began, the outermost first."""
        self._pending: list[_Row] = []
        """Those that SQLite has yet to get."""
        self._salts: list[bytes] = []
        self._is_put_off = False
        """The open transaction has not had to touch SQLite yet."""
        self._buffered: dict[str, dict[str, Entry]] = {}
        self._on_rollback: list[WeakMethod[MethodType]] = []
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
        return bool(self.marks)

    def close(self) -> None:
        self._closed = True
        self._db.close()
        if self._folder:
            self._folder.remove()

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
        if self._closed:
            raise _closed()
        version, header = 0, None
        if self.file:
            header = self._db.locks.log_header() if self._db.locks else None
            if header and header == self._log_header and self._data_version is not None:
                return False
            version = self._fetch("PRAGMA data_version")[0][0]
        if version == self._data_version:
            self._log_header = header
            return False
        self._write_backlog()
        self._indexer.clear()
        [state] = self._fetch(_STATE, (LEDGER, self._lapses_taken)) or [_EMPTY]
        self.head, self.head_hash, self.amended, lapse, self._has_retractions = state
        self.next_lapse = inf if lapse is None else lapse
        if self.marks:  # A writer has just taken the lock, and starts from here.
            self.marks[0] = self.head, self.head_hash, self.amended
        self._data_version, self._log_header = version, header
        return True

    def take_lapses(self) -> list[str]:
        """The scenarios in which a retention has run out since the last call."""
        now = time.time()
        sql = "SELECT DISTINCT +scenario FROM entries WHERE until > ? AND until <= ?"
        keys = [row[0] for row in self.rows(None, sql, (self._lapses_taken, now))]
        lapse = self._fetch("SELECT min(until) FROM entries WHERE until > ?", (now,))[0][0]
        self._lapses_taken, self.next_lapse = now, inf if lapse is None else lapse
        return keys

    def lapses_in(self, scenario: str, after: float, until: float) -> tuple[list[str], float]:
        """The ids whose retention ran out in a period of wall time, and when the next one will."""
        later = "FROM entries WHERE +scenario = ? AND until > ?"
        lapsed = self.rows(scenario, f"SELECT id {later} AND until <= ?", (scenario, after, until))
        due = self.rows(scenario, f"SELECT until {later} ORDER BY until LIMIT 1", (scenario, until))
        return [row[0] for row in lapsed], due[0][0] if due else inf

    def require_writable(self) -> None:
        if self._db.is_outdated:
            self._reopen()
        if self._db.stamp is not None:
            raise read_only(self.path)

    def begin(self) -> None:
        """Start a transaction, or a part of one that can be undone on its own."""
        if self._closed:
            raise _closed()
        if self.marks:
            self._flush()
            self._fetch(f"SAVEPOINT part{len(self.marks)}")
        elif self.file:
            self._salts.clear()  # A forked process would have the same ones.
            self.require_writable()
            self._db.take_turn()
            try:
                self._cursor.execute("BEGIN IMMEDIATE")
            except sqlite3.Error as error:
                raise self._failure(error) from error
        else:
            self._is_put_off = True
        self.marks.append((self.head, self.head_hash, self.amended))

    def commit(self) -> None:
        """If this fails, the caller still has to `unwind`."""
        if not self._is_put_off:
            self._flush()
        if len(self.marks) > 1:
            self.marks.pop()
            self._fetch(f"RELEASE part{len(self.marks)}")
            return
        self.before_commit()
        if not self._is_put_off:
            self._fetch("COMMIT")
        self.marks.pop()
        self._on_rollback.clear()
        self.is_upgrading = False
        if self.file:
            self._db.settle()
        elif len(self._pending) >= _BACKLOG:
            self._flush()

    def unwind(self, depth: int) -> None:
        """Undo all but so many of the open transactions.

        It may be called wherever `begin`, `commit` or this itself was interrupted. A commit that
        reached the file stays, so the next `refresh` asks the file where the journal stands.
        """
        marks = self.marks
        if depth and len(marks) <= depth:
            return
        self._indexer.clear()
        self.census.clear()
        self._may_be_older = True
        if marks:
            self.head, self.head_hash, self.amended = marks[depth]
        self._pending = [row for row in self._pending if row[0].entry.seq <= self.head]
        self._buffered.clear()
        # After some faults, such as a full disk, SQLite has rolled everything back by itself.
        if not self._closed and self._db.stamp is None:
            self._cursor = self._db.cursor()  # The old one may be in the middle of a query.
            try:
                if self._db.in_transaction:
                    self._db.execute(f"ROLLBACK TO part{depth}" if depth else "ROLLBACK")
            except sqlite3.Error:
                self._db.rollback()
        self._on_rollback = [each for each in self._on_rollback if _call(each) and depth]
        del marks[depth:]
        if depth:
            self._fetch(f"RELEASE part{depth}")
        else:
            self._data_version = None
            self._db.settle()
            if not self._closed:
                self._flush()
            if self._met_damage:
                with suppress(StoreError):  # The caller is already being told of the damage.
                    self.rebuild()

    def on_rollback(self, method: Callable[[], None]) -> None:
        """Call a method, while its object lives, after each rollback of the open transaction."""
        self._on_rollback.append(WeakMethod(cast(MethodType, method)))

    def append(self, entry: Entry, given: bytes) -> Filing:
        """Add an entry to the open transaction, and give it its position."""
        if not self._salts:
            self._salts = chain.salts(min(len(self._pending) + 1, _BACKLOG))
        encoded, salt = codec.encode(entry), self._salts.pop()
        self.head_hash = chain.link(self.head_hash, chain.digest(salt, given, encoded))
        self.head = entry.seq = self.head + 1
        entry.given, item = given, entry.item
        self._pending.append((filing := Filing.of(entry), encoded, salt, self.head_hash))
        self._buffered.setdefault(scenario := item.scenario, {})[entry.id] = entry
        if item.retention and (until := served_until(entry)) > self._lapses_taken:
            self.next_lapse = min(self.next_lapse, until)
        # A correction may have come before the item that it supersedes.
        if self._has_retractions and (rows := self._fetch(_RETRACTED_BY, (scenario, entry.id))):
            entry.retracted_by = rows[0][0]
        if filing.retracts:
            self._has_retractions = True
            self._flush()
        elif len(self._pending) >= _PAGE:
            self._db.size_cache(for_bulk=True)
            self._flush()
        return filing

    def withdraw(self, entries: Sequence[Entry]) -> None:
        """Stop serving some entries, in the open transaction."""
        for entry in entries:
            sql = "UPDATE entries SET withdrawn = ? WHERE seq = ?"
            self.rows(None, sql, (self.head + 1, entry.seq))
        scenarios = {entry.item.scenario for entry in entries}
        self._amend(Amendment("withdraw", [entry.seq for entry in entries]), scenarios)

    def erase(self, remains: Sequence[Entry]) -> None:
        """Put these in the place of the entries at their positions. Commit, then `scrub`."""
        seals, scenarios = [], {entry.item.scenario for entry in remains}
        for entry in remains:
            sql = "SELECT scenario, salt, given, entry FROM entries WHERE seq = ?"
            [(scenario, *sealed)] = self.rows(None, sql, (entry.seq,))
            scenarios.add(scenario)
            encoded = codec.encode(replace(entry, seq=0, given=b"", retracted_by=None))
            [salt] = chain.salts(1)
            row = entry.item.scenario, entry.id, entry.given, encoded, salt
            self._fetch(_REPLACE, (*row, chain.digest(*sealed), entry.seq))
            seals.append(chain.digest(salt, entry.given, encoded))
        self._amend(Amendment("erase", [entry.seq for entry in remains], seals), scenarios)
        with reporting(self.path):
            upkeep.ask_for_scrub(self._db, self.head)

    def scrub(self) -> None:
        with reporting(self.path):
            upkeep.scrub(self._db)

    def has_scenario(self, key: str) -> bool:
        """Whether any entry is filed under it, served or not."""
        return bool(self.rows(key, "SELECT 1 FROM entries WHERE scenario = ? LIMIT 1", (key,)))

    def rebuild(self) -> None:
        self._met_damage = False
        self._indexer.clear()
        self.census.clear()
        self._has_retractions = True
        with reporting(self.path):
            if self._db.stamp is not None or (self.file and not may_write(self.file)):
                self._use(_mended_for_reading(self._db))
            else:
                upkeep.rebuild(self._db)

    @contextmanager
    def second_connection(self) -> Iterator[sqlite3.Connection]:
        """For long reads of a file, which need no lock. A journal in memory lends its only one."""
        if self._closed:
            raise _closed()
        with reporting(self.path):
            if self.file is None:
                self._flush()
                yield self._db
                return
            db = connect(self.file, create=False)
            try:
                if upkeep.serves_too_much(db):
                    db = _mended_for_reading(db)
                yield db
            finally:
                db.settle()
                db.close()
                if db.is_outdated:
                    raise StoreError(f"{self.path}: it changed while it was read. Try again.")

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
        if self._pending and position >= self._pending[0][0].entry.seq:
            self._flush()
        rows = self._fetch(_AT, (position,))
        return self._entry(rows[0]) if rows else None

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

    def passes_through(self, hash: bytes, position: int | None = None) -> bool:
        """Whether it once had this head. Without the position, it has to search."""
        if hash == chain.GENESIS:
            return True
        if position is None:
            return bool(self.rows(None, "SELECT 1 FROM entries WHERE hash = ? LIMIT 1", (hash,)))
        return self.rows(None, "SELECT hash FROM entries WHERE seq = ?", (position,)) == [(hash,)]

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
            is_incomplete = upkeep.needs_new_indexes(self._db)
        if is_incomplete:
            self.rebuild()
        with suppress(StoreError):  # One who may not write leaves it to the next who may.
            self.scrub()
        self._db.settle()  # After a writer that was killed.

    def _amend(self, amendment: Amendment, scenarios: set[str]) -> None:
        self.append(*ledger_entry(amendment))
        self.amended = self.head
        self.census.clear()
        self._flush()
        changed = set(amendment.positions)
        with reporting(self.path):
            for scenario in scenarios:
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

    def _use(self, db: Database) -> None:
        self._db, self._cursor = db, db.cursor()  # To make one costs as much as a short query.
        self._data_version = None

    def _reopen(self) -> None:
        self._db.close()
        self._use(connect(self.file, create=False, durable=self._is_durable))
        self._recover()

    def _undone(self) -> StoreError:
        """Outside a transaction, SQLite would commit each of the batch's later writes by itself."""
        return StoreError(f"{self.path}: a failed write undid this whole batch.")

    def _fetch(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        try:
            if self.marks and not self._is_put_off:
                if self._db.stamp is not None or not self._db.in_transaction:
                    raise self._undone()
            elif self.file:
                return self._read(sql, values)
            return self._cursor.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            failure = self._failure(error)
            if self.marks or not self._met_damage:
                raise failure from error
        self.rebuild()
        with reporting(self.path):
            return self._db.execute(sql, values).fetchall()

    def _read(self, sql: str, values: Sequence[object]) -> list[Any]:
        """From a file, outside any transaction."""
        while self._db.stamp is not None:  # With no lock, it has to look before and after.
            if not self._db.is_outdated:
                try:
                    rows = self._db.execute(sql, values).fetchall()
                    if not self._db.is_outdated:
                        return rows
                except sqlite3.Error:
                    if not self._db.is_outdated:
                        raise
            if self._closed:
                raise _closed()
            self._reopen()
        began = time.perf_counter()
        rows = self._cursor.execute(sql, values).fetchall()
        if time.perf_counter() - began >= READER_SECONDS:
            self._db.settle()
        return rows

    def _flush(self) -> None:
        """Bring SQLite up to date."""
        try:
            if self._is_put_off or not self.marks:
                self._write_backlog()
                if self.marks:
                    self._cursor.execute("BEGIN")
                    self._is_put_off = False
            if self._pending:
                if not self._db.in_transaction:
                    raise self._undone()
                self._write(self._pending)
                self._pending.clear()
        except sqlite3.Error as error:
            raise self._failure(error) from error
        self._buffered.clear()

    def _write_backlog(self) -> None:
        """What is committed in memory. If it is interrupted, it can be repeated."""
        if self.file or (self.marks and not self._is_put_off):
            return
        if self._db.in_transaction:
            self._db.rollback()
            self._indexer.clear()
        last = self.marks[0][0] if self.marks else self.head
        if self._pending and self._pending[0][0].entry.seq <= last:
            [(written,)] = self._cursor.execute("SELECT ifnull(max(seq), 0) FROM entries")
            self._cursor.execute("BEGIN")
            self._write([row for row in self._pending if written < row[0].entry.seq <= last])
            self._cursor.execute("COMMIT")
            self._pending = [row for row in self._pending if row[0].entry.seq > last]

    def _write(self, rows: list[_Row]) -> None:
        if self._may_be_older:
            self.is_upgrading = upkeep.upgrade(self._db)
            self._may_be_older = False
        # sqlite3 looks for an adapter for `bytes`, at some cost, but takes a bytearray as it is.
        file, blob = self._indexer.file, bytearray
        values = [
            (*file(f), f.entry.seq, blob(f.entry.given), blob(encoded), blob(salt), blob(hash))
            for f, encoded, salt, hash in rows
        ]
        self._cursor.executemany(upkeep.INSERT, values)
        self._indexer.write(self._cursor)

    def _failure(self, error: sqlite3.Error) -> StoreError:
        self._met_damage |= code_of(error) == sqlite3.SQLITE_CORRUPT
        return store_error(self.path, error)


def _closed() -> StoreError:
    return StoreError("The world is closed.")


def _mended_for_reading(db: Database) -> Database:
    """In place of a store that needs new indexes, and that we may not write."""
    stamp = stamp_of(db.file)
    copy = upkeep.rebuilt(db)
    copy.file, copy.stamp = db.file, db.stamp or stamp
    db.close()
    return copy


def _call(reference: "WeakMethod[MethodType]") -> bool:
    """Whether its object still lives."""
    if method := reference():
        method()
    return method is not None
