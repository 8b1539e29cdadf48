"""The SQLite file behind a journal: its tables, its format version, and opening it safely."""

import sqlite3
from contextlib import closing
from pathlib import Path

from tom_graph.values.errors import StoreError

FORMAT_VERSION = 1

_APPLICATION_ID = int.from_bytes(b"ToMg")
_BUSY_SECONDS = 60
_CACHE_KIB = 64 * 1024

# `given`, `entry` and `salt` are the journal, and `hash` chains them. All else is an index.
_TABLES = (
    """CREATE TABLE entries (
        seq INTEGER PRIMARY KEY,
        scenario TEXT NOT NULL,
        id TEXT NOT NULL,
        subject TEXT,
        time REAL NOT NULL,
        tick INTEGER NOT NULL,
        is_event INTEGER NOT NULL,
        given BLOB NOT NULL,
        entry BLOB NOT NULL,
        salt BLOB NOT NULL,
        hash BLOB NOT NULL
    )""",
    "CREATE UNIQUE INDEX entries_by_id ON entries (scenario, id)",
    "CREATE INDEX entries_by_subject ON entries (scenario, subject) WHERE subject IS NOT NULL",
    "CREATE INDEX entries_by_instant ON entries (scenario, time, tick)",
    """CREATE TABLE tags (
        scenario TEXT, tag TEXT, seq INTEGER, PRIMARY KEY (scenario, tag, seq)
    ) WITHOUT ROWID""",
    """CREATE TABLE agents (
        scenario TEXT, name TEXT, seq INTEGER NOT NULL, PRIMARY KEY (scenario, name)
    ) WITHOUT ROWID""",
    """CREATE TABLE retractions (
        scenario TEXT, id TEXT, seq INTEGER NOT NULL, PRIMARY KEY (scenario, id)
    ) WITHOUT ROWID""",
)


def connect(path: Path | None, *, create: bool) -> sqlite3.Connection:
    """Open a store, or a database in memory. A file that is not ours is left untouched."""
    if path is not None and not create and not path.exists():
        raise StoreError(f"{path}: there is no such store. `tom-graph add` makes a new one.")
    try:
        db = sqlite3.connect(
            ":memory:" if path is None else path.absolute(),
            isolation_level=None,
            check_same_thread=False,
            timeout=_BUSY_SECONDS,
        )
    except sqlite3.Error as error:
        raise store_error(path, error) from error
    try:
        _prepare(db, path, create)
    except BaseException as error:
        db.close()
        if isinstance(error, sqlite3.Error):
            raise store_error(path, error) from error
        raise
    return db


def is_store(path: Path) -> bool:
    """Whether a file is an SQLite database, and so a store and not a data file."""
    if not path.is_file() or not path.stat().st_size:
        return False
    # Closing a file drops this process's locks on it, so only SQLite may open a store.
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as db:
        try:
            _pragma(db, "application_id")
        except sqlite3.DatabaseError as error:
            return error.sqlite_errorcode != sqlite3.SQLITE_NOTADB
    return True


def store_error(path: Path | None, error: sqlite3.Error) -> StoreError:
    """SQLite's complaint, in the user's terms."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    advice = {
        sqlite3.SQLITE_NOTADB: "It is not a tom-graph store.",
        sqlite3.SQLITE_CORRUPT: "The store is damaged. Restore it from a backup.",
        sqlite3.SQLITE_FULL: "Nothing from this call was stored. Free some space and repeat it.",
        sqlite3.SQLITE_BUSY: f"Another writer held the store for {_BUSY_SECONDS} seconds.",
        sqlite3.SQLITE_CANTOPEN: "Check that its folder exists and may be written.",
    }.get(code, "")
    return StoreError(f"{path or 'The world'}: {str(error).rstrip('.')}. {advice}".rstrip())


def _prepare(db: sqlite3.Connection, path: Path | None, create: bool) -> None:
    db.execute("PRAGMA synchronous = FULL")
    db.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
    if create and _is_blank(db):
        db.execute("BEGIN IMMEDIATE")
        if _is_blank(db):  # Another process may have come first.
            for statement in _TABLES:
                db.execute(statement)
            db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        db.execute("COMMIT")
    if _pragma(db, "application_id") != _APPLICATION_ID:
        raise StoreError(f"{path}: it is not a tom-graph store.")
    version = _pragma(db, "user_version")
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{path}: the store has format {version}, and this tom-graph reads up to"
            f" {FORMAT_VERSION}. Upgrade tom-graph."
        )
    db.execute("PRAGMA journal_mode = WAL")


def _is_blank(db: sqlite3.Connection) -> bool:
    has_tables = db.execute("SELECT 1 FROM sqlite_master").fetchone()
    return not has_tables and not _pragma(db, "application_id")


def _pragma(db: sqlite3.Connection, name: str) -> int:
    return int(db.execute(f"PRAGMA {name}").fetchone()[0])
