"""Take away a store that was made for a batch that then failed."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path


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
