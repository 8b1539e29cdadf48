"""Opening the SQLite file behind a journal safely, and saying what went wrong with it."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath
from weakref import WeakSet

from tom_graph.journal import schema
from tom_graph.journal.locks import Locks, drop_inherited
from tom_graph.values.errors import StoreError

BUSY_SECONDS = 60
READER_SECONDS = 0.01
"""How long a writer waits for readers before it leaves its commit in the log. Whoever reads for
longer than this has to `settle` afterwards."""

_OPENING_SECONDS = 1
_CACHE_KIB = 8 * 1024
_BULK_CACHE_KIB = 64 * 1024
_SMALLEST_DATABASE = 512
_FIRST_PAUSE_SECONDS = 0.0001
_LONGEST_PAUSE_SECONDS = 0.002
_ADVICE = {
    sqlite3.SQLITE_NOTADB: "It is not a tom-graph store.",
    sqlite3.SQLITE_CORRUPT: "The store is damaged. `tom-graph audit --verify` tells where.",
    sqlite3.SQLITE_FULL: "Nothing from this call was stored. Free some space and repeat it.",
    sqlite3.SQLITE_IOERR: "Check the disk, and that it has free space.",
    sqlite3.SQLITE_BUSY: f"Another process held the store for {BUSY_SECONDS} seconds.",
    sqlite3.SQLITE_CANTOPEN: "Check that it is a file, in a folder that may be written.",
    sqlite3.SQLITE_READONLY: "Check that the store and its folder may be written.",
}

Stamp = tuple[tuple[int, ...] | None, ...]
"""It changes with any write to a store."""


class Database(sqlite3.Connection):
    """A connection that keeps a store's main file whole, so that people can copy it.

    Commits go to a write-ahead log, so that readers and writers do not wait for each other. Each
    writer folds the log into the main file before its turn ends.
    """

    file: Path | None = None
    locks: Locks | None = None
    stamp: Stamp | None = None
    """Set if no lock keeps what it reads from changing: how the store was when it was opened."""
    _has_bulk_cache: bool | None = None

    def __del__(self) -> None:
        if self.locks:
            self.close()

    def close(self) -> None:
        if self.locks:
            self.locks.release(super().close)
            self.locks = None
        elif self not in _inherited:
            super().close()

    @property
    def is_outdated(self) -> bool:
        """If so, nothing that it reads can be trusted, and the store has to be opened again."""
        return self.stamp is not None and self.stamp != stamp_of(self.file)

    def size_cache(self, *, for_bulk: bool) -> None:
        """A large write touches many pages of each index. Else the system's cache is enough."""
        if for_bulk != self._has_bulk_cache:
            self.execute(f"PRAGMA cache_size = -{_BULK_CACHE_KIB if for_bulk else _CACHE_KIB}")
            self._has_bulk_cache = for_bulk

    def take_turn(self) -> None:
        """Wait for other writers."""
        if not self.locks:
            return
        if self.locks.is_deleted:
            raise StoreError(f"{self.file}: it was deleted or replaced. Open it again.")
        if not any(self.locks.take_turn() for _ in attempts(BUSY_SECONDS)):
            raise StoreError(f"{self.file}: it is locked. {_ADVICE[sqlite3.SQLITE_BUSY]}")

    def settle(self) -> None:
        """Fold the log into the main file, and end any turn. It may be called at any time."""
        if not self.locks:
            return
        # What was committed is safe in the log. Another who has the turn will settle after it.
        with suppress(sqlite3.Error, OSError):
            if os.stat(f"{self.file}-wal").st_size and any(  # noqa: PTH116
                self.locks.take_turn() for _ in attempts(READER_SECONDS)
            ):
                any(log == folded >= 0 for _, log, folded in self._checkpoints(READER_SECONDS))
            self._wait_when_busy()
            self.size_cache(for_bulk=False)
        self.locks.end_turn()

    def empty_log(self) -> bool:
        """During a turn. It fails if a reader holds on to the log for too long."""
        is_empty = not all(is_busy for is_busy, _, _ in self._checkpoints(BUSY_SECONDS))
        self._wait_when_busy()
        return is_empty

    def _checkpoints(self, seconds: float) -> Iterator[tuple[int, int, int]]:
        # SQLite's own waiting would be for a moment with no readers, which may never come.
        self.execute("PRAGMA busy_timeout = 0")
        for _ in attempts(seconds):
            yield self.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0]

    def _wait_when_busy(self) -> None:
        self.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")


_open: WeakSet[Database] = WeakSet()
_inherited: set[Database] = set()


def _after_fork() -> None:
    """A child may neither use its parent's connections nor close them, so it makes its own."""
    for db in _open:
        if db.locks:
            db.locks, db.stamp = None, ()
            _inherited.add(db)
    drop_inherited()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def connect(source: Path | bytes | None, *, create: bool, durable: bool = True) -> Database:
    """Open a store, or a database in memory. A file that is not ours is left untouched."""
    path = source if isinstance(source, Path) else None
    with reporting(path):
        for _ in attempts(_OPENING_SECONDS):
            address, stamp = _address(path, create) if path else (":memory:", None)
            db = open_database(address)
            try:
                if isinstance(source, bytes):
                    db.deserialize(source)
                elif path:
                    db.file, db.stamp = path.resolve(), stamp
                    db.locks = None if stamp else Locks(db.file)
                    _open.add(db)
                db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'OFF'}")
                _prepare(db, path, create)
                return db
            except BaseException as error:
                db.close()
                # Who may not write has no lock until here, and the log may have come or gone.
                if not (isinstance(error, sqlite3.Error) and db.file and not may_write(db.file)):
                    raise
                failure = error
        raise failure


def open_database(address: str) -> Database:
    """The empty address gives a temporary file that has no name."""
    return sqlite3.connect(
        address,
        uri=True,
        isolation_level=None,
        check_same_thread=False,
        timeout=BUSY_SECONDS,
        factory=Database,
    )


def uri_of(absolute: PurePath) -> str:
    """SQLite refuses a host in a URI, so that of a Windows network path goes into the path."""
    uri = absolute.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def is_store(path: Path) -> bool:
    """Whether a file is an SQLite database, and so a store and not a data file."""
    if not path.is_file() or path.stat().st_size < _SMALLEST_DATABASE:
        return False
    with reporting(path), _peek(path) as db:
        try:
            pragma(db, "application_id")
        except sqlite3.DatabaseError as error:
            return code_of(error) != sqlite3.SQLITE_NOTADB
    return True


def may_write(file: Path) -> bool:
    """Writing takes the folder too, for the log."""
    is_frozen = not file.stat().st_mode & 0o222  # Root, too, should leave it alone.
    return not is_frozen and os.access(file, os.W_OK) and os.access(file.parent, os.W_OK)


def stamp_of(file: Path | None) -> Stamp:
    # The log first: a writer makes it before touching the main file, and removes it afterwards.
    return _status(f"{file}-wal"), _status(str(file))


def code_of(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def store_error(path: Path | None, error: sqlite3.Error) -> StoreError:
    """SQLite's complaint, in the user's terms."""
    advice = _ADVICE.get(code_of(error), "")
    return StoreError(f"{path or 'The world'}: {str(error).rstrip('.')}. {advice}".rstrip())


def read_only(path: Path | None) -> StoreError:
    return StoreError(f"{path}: it is read-only. {_ADVICE[sqlite3.SQLITE_READONLY]}")


@contextmanager
def reporting(path: Path | None) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise store_error(path, error) from error
    except OSError as error:
        raise StoreError(f"{path}: {error.strerror or error}.") from error


def attempts(seconds: float) -> Iterator[None]:
    """For the steps that fail at once when the store is busy. The last comes after the time."""
    deadline, pause = time.perf_counter() + seconds, _FIRST_PAUSE_SECONDS
    while time.perf_counter() < deadline:
        yield
        time.sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
    yield


def pragma(db: sqlite3.Connection, name: str) -> int:
    return int(db.execute(f"PRAGMA {name}").fetchone()[0])


def _status(file: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(file)  # noqa: PTH116 (a Path takes as long as the call)
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_mode


def _address(path: Path, create: bool) -> tuple[str, Stamp | None]:
    """With a stamp if it has to be read without locks."""
    file = path.resolve()
    if not path.exists():
        if not create:
            raise StoreError(f"{path}: there is no such store. `tom-graph add` makes a new one.")
        return uri_of(file), None
    if not path.is_file() or 0 < path.stat().st_size < _SMALLEST_DATABASE:
        raise _foreign(path)
    _refuse_unread(path)
    # To lock a store that nobody has open, SQLite makes two files beside it. One who may not write
    # either cannot make them, or would keep the owner out with them.
    log, _ = stamp = stamp_of(file)
    if not may_write(file) and not (log and (log[1] or Path(f"{file}-shm").exists())):
        return f"{uri_of(file)}?immutable=1", stamp
    return f"{uri_of(file)}?mode=rw", None


def _peek(path: Path) -> closing[sqlite3.Connection]:
    # Closing a file drops this process's locks on it, so only SQLite may open a store.
    return closing(sqlite3.connect(f"{uri_of(path.absolute())}?immutable=1", uri=True))


def _refuse_unread(path: Path) -> None:
    """Even to open another program's database and close it again can rewrite it from its log."""
    has_log = Path(f"{path.resolve()}-wal").exists()
    # Without a lock, a store can look damaged: one that is being written, or whose writer was
    # killed while it folded the log. So only what can be read counts against it.
    with _peek(path) as db, suppress(sqlite3.DatabaseError):
        if pragma(db, "page_count") and (has_log or not _is_blank(db)):
            _check_format(db, path)


def _prepare(db: Database, path: Path | None, create: bool) -> None:
    db.execute("PRAGMA fullfsync = ON")  # Without it, macOS leaves a commit in the drive's cache.
    db.size_cache(for_bulk=False)
    if create and _is_blank(db):
        with db:
            db.execute("BEGIN IMMEDIATE")
            if _is_blank(db):  # Another process may have come first.
                schema.create(db)
    _check_format(db, path)
    if db.locks is None:
        return
    for _ in attempts(BUSY_SECONDS):
        try:
            db.execute("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            if code_of(error) == sqlite3.SQLITE_BUSY:
                continue
            if code_of(error) != sqlite3.SQLITE_READONLY:
                raise
        break
    pragma(db, "user_version")  # The first read opens the log.
    db.locks.hold()


def _check_format(db: sqlite3.Connection, path: Path | None) -> None:
    if pragma(db, "application_id") != schema.APPLICATION_ID:
        raise _foreign(path)
    version = pragma(db, "user_version")
    if version > schema.FORMAT_VERSION:
        raise StoreError(
            f"{path}: the store has format {version}, and this tom-graph reads up to"
            f" {schema.FORMAT_VERSION}. Upgrade tom-graph."
        )


def _foreign(path: Path | None) -> StoreError:
    return StoreError(f"{path}: it is not a tom-graph store.")


def _is_blank(db: sqlite3.Connection) -> bool:
    has_tables = db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
    return not has_tables and not pragma(db, "application_id")


def discard_if_empty(path: Path) -> None:
    """It stays if anybody else has it open, or has written to it."""
    address = f"{uri_of(path.absolute())}?mode=rw"
    with (
        suppress(sqlite3.Error, OSError),
        closing(sqlite3.connect(address, uri=True, timeout=0, isolation_level=None)) as db,
    ):
        # Only a sole connection can leave WAL mode. One that opens the file just now then
        # fails at its first write, since SQLite starts no rollback journal for a deleted file.
        if db.execute("PRAGMA journal_mode = DELETE").fetchone() == ("delete",):
            db.execute("BEGIN EXCLUSIVE")
            if _is_blank(db) or not db.execute("SELECT 1 FROM entries LIMIT 1").fetchone():
                path.unlink()
