"""Work on a store as a whole: rebuilding its indexes, scrubbing it, and copying it."""

import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from tom_graph.journal import chain, schema
from tom_graph.journal.database import (
    BUSY_SECONDS,
    Database,
    connect,
    open_database,
    pragma,
    reporting,
    uri_of,
)
from tom_graph.journal.entries import NEVER, Entry, served_until
from tom_graph.journal.filing import COLUMNS, GOVERNED, SETTING, Filing, Indexer
from tom_graph.journal.temporary import whole_file
from tom_graph.journal.verification import BrokenChainError, Walk
from tom_graph.values.errors import InputError, StoreError

INSERT = f"""INSERT INTO entries ({COLUMNS}, seq, given, entry, salt, hash)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""

_PAGE = 2000
_PAGES_IN_A_STEP = 8  # Fewer than an empty store has.
_SET_COLUMNS = f"UPDATE entries SET ({COLUMNS}) = (?, ?, ?, ?, ?, ?, ?) WHERE seq = ?"
_SET_FATE = "UPDATE entries SET withdrawn = ?, original = ? WHERE seq = ?"
_UNLIMITED = """SELECT e.seq, given, entry, withdrawn FROM tags t CROSS JOIN entries e USING (seq)
    WHERE tag = ? AND until IS NULL
    GROUP BY json_extract(CAST(entry AS TEXT), '$.item.consent', '$.item.retention')"""
_HEAD = "SELECT max(seq) FROM entries"


def needs_new_indexes(db: sqlite3.Connection) -> bool:
    return _lacks_an_index(db) or serves_too_much(db)


def _lacks_an_index(db: sqlite3.Connection) -> bool:
    return not {row[0] for row in db.execute("SELECT name FROM sqlite_master")}.issuperset(
        schema.STATEMENTS
    )


def serves_too_much(db: sqlite3.Connection) -> bool:
    """Format 1 filed a consent such as "revoked", or a retention of "30 days", as no limit."""
    if pragma(db, "user_version") != 1 or _lacks_an_index(db):
        return False
    with suppress(sqlite3.DatabaseError, *chain.UNREADABLE):  # Damage shows where it is met.
        rows = db.execute(_UNLIMITED, (GOVERNED,)).fetchall()
        return any(served_until(chain.decode(*row)) != NEVER for row in rows)
    return False


def rebuilt(db: Database) -> Database:
    """A private copy with every index made again. It reads nothing but the journal itself."""
    fresh = open_database("" if db.file else ":memory:")
    try:
        fresh.execute(f"PRAGMA page_size = {pragma(db, 'page_size')}")
        with db, fresh:
            db.execute("BEGIN")
            fresh.execute("BEGIN")
            schema.create(fresh)
            indexer, walk = Indexer(), Walk(db)
            for entry, withdrawn, _ in walk:
                *links, original = walk.links
                fresh.execute(INSERT, (*indexer.file(Filing.of(entry)), entry.seq, *links))
                if withdrawn or original:
                    fresh.execute(_SET_FATE, (withdrawn, original, entry.seq))
                if entry.seq % _PAGE == 0:
                    indexer.write(fresh)
            indexer.write(fresh)
    except BaseException as error:
        fresh.close()
        if isinstance(error, BrokenChainError):
            problem = f"{db.file}: the store is damaged: {error}. Restore it from a backup."
            raise StoreError(problem) from None
        raise
    return fresh


def rebuild(db: Database) -> None:
    """Make every index again. If the journal itself is damaged, nothing is written.

    It goes by way of a copy. DROP would have to read a damaged index, and SQLite's defensive mode
    allows no other way to be rid of one.
    """
    with _turn(db), closing(rebuilt(db)) as fresh:
        ask_for_scrub(fresh, 0)  # The copy has no free pages, but the log may still hold some.
        head, is_checked = fresh.execute(_HEAD).fetchone(), False

        def require_unchanged(*_: int) -> None:
            """Not every writer takes turns. The first step has taken SQLite's own lock."""
            nonlocal is_checked
            if db.file and not is_checked:
                with closing(connect(db.file, create=False)) as other:
                    if not (is_checked := other.execute(_HEAD).fetchone() == head):
                        raise StoreError(f"{db.file}: it was written to meanwhile. Try again.")

        fresh.backup(db, pages=_PAGES_IN_A_STEP, progress=require_unchanged)
        _finish_scrub(db, 0)


def refile(
    db: sqlite3.Connection, indexer: Indexer, scenario: str, entries: Iterable[Entry], new: set[int]
) -> None:
    """Index all the entries of a scenario again, after those at some positions have changed."""
    for table in schema.INDEX_TABLES:
        db.execute(f"DELETE FROM {table} WHERE scenario = ?", (scenario,))
    indexer.clear()
    for number, entry in enumerate(entries, 1):
        columns = indexer.file(Filing.of(entry))
        if entry.seq in new:
            db.execute(_SET_COLUMNS, (*columns, entry.seq))
        if number % _PAGE == 0:
            indexer.write(db)
    indexer.write(db)


def upgrade(db: sqlite3.Connection) -> bool:
    """Bring a store to today's format, in a write's own transaction, and say if it was older.

    Reading leaves it as it is, so an older release can open it until something is added.
    """
    if db.execute("PRAGMA user_version").fetchone()[0] == schema.FORMAT_VERSION:
        return False
    sql = (
        "SELECT seq, given, entry, withdrawn FROM tags CROSS JOIN entries USING (seq) WHERE tag = ?"
    )
    indexer, rows = Indexer(), db.execute(sql, (SETTING,)).fetchall()
    db.execute("DELETE FROM tags WHERE tag = ?", (SETTING,))
    for row in rows:
        indexer.file(Filing.of(chain.decode(*row)))
    indexer.write(db)
    db.execute(f"PRAGMA user_version = {schema.FORMAT_VERSION}")
    return True


def ask_for_scrub(db: sqlite3.Connection, position: int) -> None:
    """Committed with an erasure, so that whoever opens the store after a crash finishes it."""
    db.execute("INSERT INTO unscrubbed VALUES (?)", (position,))


def scrub(db: Database) -> None:
    """Leave nothing of what was erased in free pages, in gaps within pages, or in the log."""
    last = db.execute("SELECT max(seq) FROM unscrubbed").fetchone()[0]
    if last is not None:
        with _turn(db):
            db.execute("VACUUM")
            _finish_scrub(db, last)


@contextmanager
def new_store(target: Path, source: Path | None) -> Iterator[Path]:
    """An empty file to `copy` into. It appears as `target` whole, or not at all."""
    if target.exists():
        raise InputError("exists already", where=str(target), fix="Give the backup a new name.")
    with reporting(target):
        with whole_file(target.absolute()) as partial:
            partial.touch()
            if source:
                shutil.copymode(source, partial)
                partial.chmod(partial.stat().st_mode | 0o200)
            yield partial
            _sync(partial, os.O_RDWR)
        if os.name == "posix":
            _sync(target.absolute().parent, os.O_RDONLY)


def copy(db: sqlite3.Connection, file: Path) -> None:
    """One moment of the store, without its free pages."""
    db.execute("VACUUM INTO ?", (uri_of(file),))


@contextmanager
def _turn(db: Database) -> Iterator[None]:
    try:
        db.take_turn()
        yield
    finally:
        db.settle()


def _finish_scrub(db: Database, last: int) -> None:
    if not db.empty_log():
        raise StoreError(f"{db.file}: a reader held on to its log for {BUSY_SECONDS} seconds.")
    db.execute("DELETE FROM unscrubbed WHERE seq <= ?", (last,))


def _sync(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
