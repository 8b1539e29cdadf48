"""Checking a store: its hash chain, and that every index says what the journal says."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from math import inf
from typing import Any

from msgspec import Struct, json

from tom_graph.journal import chain, schema
from tom_graph.journal import chain as codec
from tom_graph.journal.amendments import LEDGER, Amendment
from tom_graph.journal.database import code_of
from tom_graph.journal.entries import Entry
from tom_graph.journal.filing import COLUMNS, Filing, Indexer

_PAGE = 2000
_EXPECTED = "temp.expected_"
_ROW = f"""SELECT seq, CAST(given AS BLOB), CAST(entry AS BLOB), CAST(salt AS BLOB), hash,
    CAST(original AS BLOB), {COLUMNS}, withdrawn FROM entries"""


class Verification(Struct, frozen=True):
    """The result of checking a store: truthy if it is sound."""

    entries: int
    """How many entries were found sound."""
    head: str
    """The hash of the last of them. Keep it elsewhere, to check against later."""
    erased: int
    """How many of them have been erased, whole or in part."""
    problem: str | None = None
    first_bad: int | None = None
    """The position of the first entry at fault, if the fault lies with one."""
    repairable: bool = False
    """The journal is whole, and only an index is wrong."""

    @property
    def ok(self) -> bool:
        return self.problem is None

    def __bool__(self) -> bool:
        return self.ok


class BrokenChainError(Exception):
    def __init__(self, position: int, problem: str) -> None:
        super().__init__(f"entry {position} {problem}")
        self.position = position


class Walk:
    """Reads the journal in order without trusting any index, and checks each link."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._seals: dict[int, bytes] = {}
        self._withdrawn: dict[int, int] = {}
        self.position = self.erased = 0
        self.hash = chain.GENESIS
        self.links: tuple[Any, ...] = ()
        """The last entry's `given`, `entry`, `salt`, `hash` and `original`."""

    def __iter__(self) -> Iterator[tuple[Entry, int | None, tuple[Any, ...]]]:
        """Each entry, the amendment that withdrew it, and its index columns as they are stored."""
        self._read_ledger()
        for seq, given, encoded, salt, stored_hash, original, *columns in self._rows():
            if seq != self.position + 1:
                raise BrokenChainError(self.position + 1, "is missing")
            digest = chain.digest(salt, given, encoded)
            if self._seals.pop(seq, None) != (None if original is None else digest):
                raise BrokenChainError(seq, "is not as the journal's erasures left it")
            if chain.link(self.hash, original or digest) != stored_hash:
                raise BrokenChainError(seq, "does not match its hash")
            withdrawn = self._withdrawn.get(seq)
            try:
                entry = codec.decode(seq, given, encoded, withdrawn)
            except codec.UNREADABLE:
                raise BrokenChainError(seq, "cannot be read") from None
            self.position, self.hash = seq, stored_hash
            self.links = given, encoded, salt, stored_hash, original
            self.erased += original is not None
            yield entry, withdrawn, tuple(columns)

    def _rows(self) -> Iterator[Any]:
        # A row at a time, so that the caller may write meanwhile, and a bad page names its entry.
        sql = f"{_ROW} WHERE seq > ? ORDER BY seq LIMIT 1"
        try:
            while row := self._db.execute(sql, (self.position or -inf,)).fetchone():
                yield row
        except sqlite3.DatabaseError as error:
            _raise_unless_damage(error)
            raise BrokenChainError(self.position + 1, f"cannot be read ({error})") from None

    def _read_ledger(self) -> None:
        """Whatever is wrong with an amendment shows when the walk reaches it."""
        mark = b'"scenario":' + json.encode(LEDGER)
        sql = "SELECT seq, given, entry FROM entries WHERE instr(entry, ?) ORDER BY seq"
        with suppress(sqlite3.DatabaseError):
            for seq, given, encoded in self._db.execute(sql, (mark,)):
                with suppress(*codec.UNREADABLE):
                    if codec.decode(seq, given, encoded, None).item.scenario == LEDGER:
                        self._note(seq, json.decode(given, type=Amendment))

    def _note(self, seq: int, amendment: Amendment) -> None:
        if amendment.action == "erase":
            self._seals |= zip(amendment.positions, amendment.seals, strict=False)
        else:
            self._withdrawn |= dict.fromkeys(amendment.positions, seq)


def verify(db: sqlite3.Connection, head: bytes | None) -> Verification:
    """`head` is a hash that the chain must pass through."""
    walk = Walk(db)

    def result(problem: str | None, bad: int | None = None, *, index: bool = False) -> Verification:
        return Verification(walk.position, walk.hash.hex(), walk.erased, problem, bad, index)

    db.execute("BEGIN")
    try:
        for table in schema.INDEX_TABLES:
            db.execute(schema.index_table(table, _EXPECTED))
        indexer, misfiled = (
            Indexer(_EXPECTED, db.execute("PRAGMA user_version").fetchone()[0]),
            None,
        )
        has_head = head in (None, chain.GENESIS)
        for entry, withdrawn, columns in walk:
            has_head = has_head or walk.hash == head
            if (*indexer.file(Filing.of(entry)), withdrawn) != columns:
                misfiled = misfiled or entry.seq
            if entry.seq % _PAGE == 0:
                indexer.write(db)
        indexer.write(db)
        if not has_head:
            return result("no entry has the given head hash: the journal was cut or rewritten")
        if name := _first_altered(db):
            problem = f"the definition of {name!r} is not that of the store's format"
            return result(problem, index=name != "entries")
        if fault := _index_fault(db, misfiled):
            return result(*fault, index=True)
        return result(None)
    except BrokenChainError as error:
        return result(str(error), error.position)
    finally:
        db.rollback()


def _first_altered(db: sqlite3.Connection) -> str | None:
    found = dict(db.execute("SELECT name, sql FROM sqlite_master WHERE name NOT GLOB 'sqlite_*'"))
    names = schema.STATEMENTS | found
    return next((name for name in names if found.get(name) != schema.STATEMENTS.get(name)), None)


def _index_fault(db: sqlite3.Connection, misfiled: int | None) -> tuple[str, int | None] | None:
    try:
        positions = [misfiled, *(_first_difference(db, table) for table in schema.INDEX_TABLES)]
        if (first := min((p for p in positions if p is not None), default=None)) is not None:
            return f"entry {first} is not indexed as it should be", first
        report = db.execute("PRAGMA main.integrity_check(1)").fetchone()[0]
    except sqlite3.DatabaseError as error:
        _raise_unless_damage(error)
        report = str(error)
    return None if report == "ok" else (f"an index is damaged ({' '.join(report.split())})", None)


def _first_difference(db: sqlite3.Connection, table: str) -> int | None:
    held, expected = f"SELECT * FROM main.{table}", f"SELECT * FROM {_EXPECTED}{table}"
    sql = f"""SELECT min(CAST(ifnull(seq, 0) AS INTEGER)) FROM (
        SELECT seq FROM ({held} EXCEPT {expected})
        UNION ALL SELECT seq FROM ({expected} EXCEPT {held}))"""
    first: int | None = db.execute(sql).fetchone()[0]
    return first


def _raise_unless_damage(error: sqlite3.Error) -> None:
    """Text that is no UTF-8 has no code."""
    if code_of(error) not in (0, sqlite3.SQLITE_CORRUPT):
        raise error
