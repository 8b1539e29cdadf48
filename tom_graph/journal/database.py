"""Opening the SQLite file behind a journal safely, and saying what went wrong with it."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from tom_graph.journal import schema
from tom_graph.values.errors import StoreError

if TYPE_CHECKING:
    from tempfile import TemporaryDirectory

BUSY_SECONDS = 60

_CACHE_KIB = 64 * 1024
_SMALLEST_DATABASE = 512
_PAUSE_SECONDS = 0.005
_ADVICE = {
    sqlite3.SQLITE_NOTADB: "It is not a tom-graph store.",
    sqlite3.SQLITE_CORRUPT: "The store is damaged. `tom-graph audit --verify` tells where.",
    sqlite3.SQLITE_FULL: "Nothing from this call was stored. Free some space and repeat it.",
    sqlite3.SQLITE_IOERR: "Check the disk, and that it has free space.",
    sqlite3.SQLITE_BUSY: f"Another process held the store for {BUSY_SECONDS} seconds.",
    sqlite3.SQLITE_CANTOPEN: "Check that it is a file, in a folder that may be written.",
    sqlite3.SQLITE_READONLY: "Check that the store and its folder may be written.",
}


def connect(
    source: Path | bytes | None, *, create: bool, durable: bool = True
) -> sqlite3.Connection:
    """Open a store, or a database in memory. A file that is not ours is left untouched."""
    path = source if isinstance(source, Path) else None
    with reporting(path):
        db = sqlite3.connect(
            ":memory:" if path is None else _address(path, create),
            uri=True,
            isolation_level=None,
            check_same_thread=False,
            timeout=BUSY_SECONDS,
        )
        try:
            if isinstance(source, bytes):
                db.deserialize(source)
            db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'OFF'}")
            _prepare(db, path, create)
        except BaseException:
            db.close()
            raise
    return db


def scratch_folder() -> "TemporaryDirectory[str]":
    from tempfile import TemporaryDirectory

    return TemporaryDirectory(prefix="tom-graph-", ignore_cleanup_errors=True)


def is_store(path: Path) -> bool:
    """Whether a file is an SQLite database, and so a store and not a data file."""
    if not path.is_file() or path.stat().st_size < _SMALLEST_DATABASE:
        return False
    with reporting(path), _peek(path) as db:
        try:
            _pragma(db, "application_id")
        except sqlite3.DatabaseError as error:
            return code_of(error) != sqlite3.SQLITE_NOTADB
    return True


def code_of(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def store_error(path: Path | None, error: sqlite3.Error) -> StoreError:
    """SQLite's complaint, in the user's terms."""
    advice = _ADVICE.get(code_of(error), "")
    return StoreError(f"{path or 'The world'}: {str(error).rstrip('.')}. {advice}".rstrip())


@contextmanager
def reporting(path: Path | None) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise store_error(path, error) from error
    except OSError as error:
        raise StoreError(f"{path}: {error.strerror or error}.") from error


@contextmanager
def transaction(db: sqlite3.Connection, mode: str) -> Iterator[None]:
    db.execute(f"BEGIN {mode}")
    with db:
        yield


def attempts() -> Iterator[None]:
    """For the steps that SQLite refuses at once when it is busy, without waiting."""
    deadline = time.monotonic() + BUSY_SECONDS
    while time.monotonic() < deadline:
        yield
        time.sleep(_PAUSE_SECONDS)


def _address(path: Path, create: bool) -> str:
    uri = path.absolute().as_uri()
    if not path.exists():
        if not create:
            raise StoreError(f"{path}: there is no such store. `tom-graph add` makes a new one.")
        return uri
    status = path.stat()
    if not path.is_file() or 0 < status.st_size < _SMALLEST_DATABASE:
        raise _foreign(path)
    _refuse_unread(path)
    # Reading in WAL mode makes two files beside the store, which a read-only medium forbids.
    is_frozen = not status.st_mode & 0o222 or (
        os.name == "posix" and os.statvfs(path).f_flag & os.ST_RDONLY
    )
    if is_frozen and not _has_log(path):
        return f"{uri}?immutable=1"
    return f"{uri}?mode=rw"


def _has_log(path: Path) -> bool:
    return Path(f"{path.resolve()}-wal").exists()


def _peek(path: Path) -> closing[sqlite3.Connection]:
    # Closing a file drops this process's locks on it, so only SQLite may open a store.
    return closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True))


def _refuse_unread(path: Path) -> None:
    """Even to open another program's database and close it again can rewrite it from its log."""
    has_log = _has_log(path)  # Asked first: a new store gets its log only after its format.
    with _peek(path) as db:
        try:
            is_in_use = has_log or not _is_blank(db)
        except sqlite3.DatabaseError:
            return  # Without a lock, a store that is being written can look damaged.
        if is_in_use:
            _check_format(db, path)


def _prepare(db: sqlite3.Connection, path: Path | None, create: bool) -> None:
    db.execute("PRAGMA fullfsync = ON")  # Without it, macOS leaves a commit in the drive's cache.
    db.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
    if create and _is_blank(db):
        with transaction(db, "IMMEDIATE"):
            if _is_blank(db):  # Another process may have come first.
                for statement in schema.STATEMENTS.values():
                    db.execute(statement)
                db.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
                db.execute(f"PRAGMA user_version = {schema.FORMAT_VERSION}")
    _check_format(db, path)
    for _ in attempts():
        try:
            db.execute("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            if code_of(error) == sqlite3.SQLITE_BUSY:
                continue
            if code_of(error) != sqlite3.SQLITE_READONLY:
                raise
        break


def _check_format(db: sqlite3.Connection, path: Path | None) -> None:
    if _pragma(db, "application_id") != schema.APPLICATION_ID:
        raise _foreign(path)
    version = _pragma(db, "user_version")
    if version > schema.FORMAT_VERSION:
        raise StoreError(
            f"{path}: the store has format {version}, and this tom-graph reads up to"
            f" {schema.FORMAT_VERSION}. Upgrade tom-graph."
        )


def _foreign(path: Path | None) -> StoreError:
    return StoreError(f"{path}: it is not a tom-graph store.")


def _is_blank(db: sqlite3.Connection) -> bool:
    has_tables = db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
    return not has_tables and not _pragma(db, "application_id")


def _pragma(db: sqlite3.Connection, name: str) -> int:
    return int(db.execute(f"PRAGMA {name}").fetchone()[0])


def discard_if_empty(path: Path) -> None:
    """It stays if anybody else has it open, or has written to it."""
    address = f"{path.absolute().as_uri()}?mode=rw"
    with (
        suppress(sqlite3.Error, OSError),
        closing(sqlite3.connect(address, uri=True, timeout=0, isolation_level=None)) as db,
    ):
        # Only a sole connection can leave WAL mode. One that opens the file just now then
        # fails at its first write, since SQLite starts no rollback journal for a deleted file.
        if db.execute("PRAGMA journal_mode = DELETE").fetchone() == ("delete",):
            db.execute("BEGIN EXCLUSIVE")
            if not db.execute("SELECT 1 FROM entries LIMIT 1").fetchone():
                path.unlink()
