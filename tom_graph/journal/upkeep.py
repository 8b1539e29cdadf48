"""Work on a store as a whole: rebuilding its indexes, scrubbing it, and copying it."""

import os
import shutil
import sqlite3
from collections.abc import Iterable
from pathlib import Path

from tom_graph.journal import chain, schema
from tom_graph.journal.database import BUSY_SECONDS, attempts, reporting, transaction
from tom_graph.journal.entries import Entry
from tom_graph.journal.filing import COLUMNS, SETTING, Indexer
from tom_graph.journal.verification import BrokenChainError, Walk
from tom_graph.values.errors import InputError, StoreError

_PAGE = 2000
_SET_COLUMNS = f"UPDATE entries SET ({COLUMNS}) = (?, ?, ?, ?, ?, ?, ?) WHERE seq = ?"


def lacks_an_index(db: sqlite3.Connection) -> bool:
    return not {row[0] for row in db.execute("SELECT name FROM sqlite_master")}.issuperset(
        schema.STATEMENTS
    )


def rebuild(db: sqlite3.Connection, path: Path | None) -> None:
    """Make every index again. If the journal itself is damaged, nothing is written."""
    try:
        with transaction(db, "IMMEDIATE"):
            for _ in Walk(db):
                pass
            _recreate_tables(db)
            indexer, walk = Indexer(), Walk(db)
            for entry, withdrawn, stored in walk:
                if (*(columns := indexer.file(entry)), withdrawn) != stored:
                    db.execute(_SET_COLUMNS, (*columns, entry.seq))
                    sql = "UPDATE entries SET withdrawn = ? WHERE seq = ?"
                    db.execute(sql, (withdrawn, entry.seq))
                if entry.seq % _PAGE == 0:
                    indexer.write(db)
            indexer.write(db)
            for statement in schema.INDEXES.values():
                db.execute(statement)
            ask_for_scrub(db, walk.position)
    except BrokenChainError as error:
        raise StoreError(
            f"{path}: the store is damaged: {error}. Restore it from a backup."
        ) from None
    scrub(db, path)


def refile(
    db: sqlite3.Connection, indexer: Indexer, scenario: str, entries: Iterable[Entry], new: set[int]
) -> None:
    """Index all the entries of a scenario again, after those at some positions have changed."""
    for table in schema.INDEX_TABLES:
        db.execute(f"DELETE FROM {table} WHERE scenario = ?", (scenario,))
    indexer.clear()
    for number, entry in enumerate(entries, 1):
        columns = indexer.file(entry)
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
        indexer.file(chain.decode(*row))
    indexer.write(db)
    db.execute(f"PRAGMA user_version = {schema.FORMAT_VERSION}")
    return True


def ask_for_scrub(db: sqlite3.Connection, position: int) -> None:
    """Committed with an erasure, so that whoever opens the store after a crash finishes it."""
    db.execute("INSERT INTO unscrubbed VALUES (?)", (position,))


def scrub(db: sqlite3.Connection, path: Path | None) -> None:
    """Leave nothing of what was erased in free pages, in gaps within pages, or in the log."""
    last = db.execute("SELECT max(seq) FROM unscrubbed").fetchone()[0]
    if last is None:
        return
    db.execute("VACUUM")
    if all(db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] for _ in attempts()):
        raise StoreError(f"{path}: a reader held on to its log for {BUSY_SECONDS} seconds.")
    db.execute("DELETE FROM unscrubbed WHERE seq <= ?", (last,))


def copy(db: sqlite3.Connection, source: Path | None, target: Path) -> None:
    """One moment of the store, without its free pages. The copy appears whole or not at all."""
    if target.exists():
        raise InputError("exists already", where=str(target), fix="Give the backup a new name.")
    partial = target.absolute().with_name(f".{os.urandom(6).hex()}.partial")
    with reporting(target):
        partial.touch(exist_ok=False)
        try:
            if source:
                shutil.copymode(source, partial)
                partial.chmod(partial.stat().st_mode | 0o200)
            db.execute("VACUUM INTO ?", (partial.as_uri(),))
            _sync(partial, os.O_RDWR)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
        if os.name == "posix":
            _sync(partial.parent, os.O_RDONLY)


def _sync(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _recreate_tables(db: sqlite3.Connection) -> None:
    # DROP has to read a damaged index. This only lets go of it, and VACUUM frees its pages.
    db.execute("PRAGMA writable_schema = ON")
    try:
        db.execute("DELETE FROM sqlite_master WHERE name != 'entries'")
    finally:
        db.execute("PRAGMA writable_schema = RESET")
    for statement in schema.TABLES.values():
        db.execute(statement)
