"""Appending entries, all or nothing, and reading them back."""

import os
import sqlite3
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from tom_graph.journal import chain, filing
from tom_graph.journal.database import connect, store_error
from tom_graph.values.entries import Entry
from tom_graph.values.errors import StoreError
from tom_graph.values.items import Event

_BUFFERED_ROWS = 2000
_REMEMBERED_AGENTS = 100_000

_SELECT = """SELECT e.seq, e.given, e.entry, r.seq FROM {source}
    LEFT JOIN retractions r ON r.scenario = e.scenario AND r.id = e.id WHERE {condition}"""
_INSERTS = {
    "entries": "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    "tags": "INSERT INTO tags VALUES (?, ?, ?)",
    "agents": "INSERT OR IGNORE INTO agents VALUES (?, ?, ?)",
    "retractions": "INSERT OR IGNORE INTO retractions VALUES (?, ?, ?)",
}

_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Entry).decode


def entries_where(condition: str, source: str = "entries e") -> str:
    """A query for `Journal.entries`, over the table `e`."""
    return _SELECT.format(source=source, condition=condition)


_BY_ID = entries_where("e.scenario = ? AND e.id = ?")
_AFTER = entries_where("e.seq > ? AND e.seq <= ? ORDER BY e.seq")


class Journal:
    """Not safe for threads: the engine holds a lock around it."""

    def __init__(self, path: Path | None = None, *, create: bool = True) -> None:
        self.path = path
        self._db = connect(path, create=create)
        self._marks: list[tuple[int, bytes]] = []
        self._buffers: dict[str, list[tuple[Any, ...]]] = {table: [] for table in _INSERTS}
        self._buffered: dict[str, dict[str, Entry]] = {}
        self._filed_agents: set[tuple[str, str]] = set()
        self._data_version: int | None = None
        self._closed = False
        self.head = 0
        """The position of the last entry that this connection knows of."""
        self.head_hash = chain.GENESIS
        self._read_head()

    @property
    def in_transaction(self) -> bool:
        return bool(self._marks)

    def close(self) -> None:
        self._closed = True
        self._db.close()

    def refresh(self) -> bool:
        """Take note of other processes' commits, and say whether there were any."""
        if self._closed:
            raise StoreError("The world is closed.")
        if self.path is None:
            return False
        version = self._execute("PRAGMA data_version").fetchone()[0]
        if version == self._data_version:
            return False
        self._data_version = version
        self._filed_agents.clear()
        self._read_head()
        return True

    def begin(self) -> None:
        """Start a transaction, or a part of one that can be undone on its own."""
        if self._closed:
            raise StoreError("The world is closed.")
        self._flush()
        self._execute("SAVEPOINT part" if self._marks else "BEGIN IMMEDIATE")
        self._marks.append((self.head, self.head_hash))

    def commit(self) -> None:
        """If this fails, the caller still has to roll back."""
        self._flush()
        self._execute("RELEASE part" if len(self._marks) > 1 else "COMMIT")
        self._marks.pop()

    def rollback(self) -> None:
        self.head, self.head_hash = self._marks.pop()
        for rows in self._buffers.values():
            rows.clear()
        self._buffered.clear()
        self._filed_agents.clear()
        # After some faults, such as a full disk, SQLite has rolled everything back by itself.
        if self._db.in_transaction:
            for statement in ("ROLLBACK TO part", "RELEASE part") if self._marks else ("ROLLBACK",):
                self._execute(statement)

    def append(self, entry: Entry, given: bytes) -> None:
        """Add an entry to the open transaction, and give it its position."""
        encoded, salt = _encode(entry), os.urandom(chain.SALT_BYTES)
        self.head_hash = chain.link(self.head_hash, chain.digest(salt, given, encoded))
        self.head = entry.seq = seq = self.head + 1
        entry.given = given
        scenario, buffers = entry.item.scenario, self._buffers
        index = (filing.subject_of(entry), *entry.instant, isinstance(entry.item, Event))
        buffers["entries"].append(
            (seq, scenario, entry.id, *index, given, encoded, salt, self.head_hash)
        )
        for tag in filing.tags_of(entry):
            buffers["tags"].append((scenario, tag, seq))
        for agent in entry.agents():
            if (scenario, agent) not in self._filed_agents:
                self._filed_agents.add((scenario, agent))
                buffers["agents"].append((scenario, agent, seq))
        self._buffered.setdefault(scenario, {})[entry.id] = entry
        if target := entry.retracts():
            buffers["retractions"].append((scenario, target, seq))
        if target or len(buffers["entries"]) >= _BUFFERED_ROWS:
            self._flush()

    def find(self, scenario: str, id: str) -> Entry | None:
        buffered = self._buffered.get(scenario)
        if buffered and id in buffered:
            return buffered[id]
        row = self._execute(_BY_ID, (scenario, id)).fetchone()
        return self._entry(*row) if row else None

    def between(self, after: int, until: int) -> Iterator[Entry]:
        """The entries of every scenario past one position, up to another, in order."""
        for start in range(after, until, _BUFFERED_ROWS):
            yield from self.entries(None, _AFTER, (start, min(start + _BUFFERED_ROWS, until)))

    def position_at(self, wall: float) -> int:
        """The position of the last entry stored by a wall time."""
        return bisect_right(range(1, self.head + 1), wall, key=self.stored_at)

    def stored_at(self, position: int) -> float:
        return next((entry.stored for entry in self.between(position - 1, position)), 0.0)

    def entries(self, scenario: str | None, sql: str, values: Sequence[object]) -> list[Entry]:
        """Run a query made by `entries_where`."""
        return [self._entry(*row) for row in self.rows(scenario, sql, values)]

    def rows(self, scenario: str | None, sql: str, values: Sequence[object] = ()) -> list[Any]:
        """Run a query. Naming its one scenario lets the others' writes stay buffered."""
        if scenario is None or scenario in self._buffered:
            self._flush()
        try:
            return self._db.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise store_error(self.path, error) from error

    def _entry(self, seq: int, given: bytes, encoded: bytes, retracted_by: int | None) -> Entry:
        try:
            entry = _decode(encoded)
        except (msgspec.MsgspecError, UnicodeError) as error:
            raise StoreError(
                f"{self.path}: entry {seq} is damaged ({error}). Restore the store from a backup."
            ) from error
        entry.seq, entry.given, entry.retracted_by = seq, given, retracted_by
        return entry

    def _read_head(self) -> None:
        rows = self.rows(None, "SELECT seq, hash FROM entries ORDER BY seq DESC LIMIT 1")
        self.head, self.head_hash = rows[0] if rows else (0, chain.GENESIS)
        if self._marks:  # A writer has just taken the lock, and starts from here.
            self._marks[0] = self.head, self.head_hash

    def _execute(self, sql: str, values: Sequence[object] = ()) -> sqlite3.Cursor:
        try:
            if self._marks and not self._db.in_transaction:
                raise StoreError(f"{self.path}: a failed write undid this whole batch.")
            return self._db.execute(sql, values)
        except sqlite3.Error as error:
            raise store_error(self.path, error) from error

    def _flush(self) -> None:
        if not self._buffered:
            return
        try:
            for table, rows in self._buffers.items():
                if rows:
                    self._db.executemany(_INSERTS[table], rows)
                    rows.clear()
        except sqlite3.Error as error:
            raise store_error(self.path, error) from error
        self._buffered.clear()
        if len(self._filed_agents) > _REMEMBERED_AGENTS:
            self._filed_agents.clear()
