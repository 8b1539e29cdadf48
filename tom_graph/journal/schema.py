"""The tables of a store, the same in formats 1 and 2. Format 2 has more items and tags."""

import sqlite3

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"ToMg")

# `given`, `entry` and `salt` are the journal, and `hash` chains their digests. Where an erasure
# has replaced those three, `original` keeps the digest. The other columns are an index.
ENTRIES = """CREATE TABLE entries (
    seq INTEGER PRIMARY KEY,
    scenario TEXT NOT NULL,
    id TEXT NOT NULL,
    subject TEXT,
    time REAL NOT NULL,
    tick INTEGER NOT NULL,
    is_event INTEGER NOT NULL,
    until REAL,
    withdrawn INTEGER,
    given BLOB NOT NULL,
    entry BLOB NOT NULL,
    salt BLOB NOT NULL,
    hash BLOB NOT NULL,
    original BLOB
)"""

INDEXES = {
    name: f"CREATE {kind} {name} ON {definition}"
    for kind, name, definition in (
        ("UNIQUE INDEX", "entries_by_id", "entries (scenario, id)"),
        ("INDEX", "entries_by_subject", "entries (scenario, subject) WHERE subject NOTNULL"),
        ("INDEX", "entries_by_instant", "entries (scenario, time, tick)"),
        ("INDEX", "events_by_instant", "entries (scenario, time, tick) WHERE is_event"),
        ("INDEX", "entries_by_expiry", "entries (until) WHERE until NOTNULL"),
        ("INDEX", "boundaries_by_time", "boundaries (time)"),
    )
}

# Each of these follows from the journal. Of rows with one key, the first stays.
INDEX_TABLES = {
    "tags": "scenario TEXT, tag TEXT, seq INTEGER, PRIMARY KEY (scenario, tag, seq)",
    "agents": "scenario TEXT, name TEXT, until REAL, seq INTEGER,"
    " PRIMARY KEY (scenario, name, until)",
    "retractions": "scenario TEXT, id TEXT, seq INTEGER, PRIMARY KEY (scenario, id)",
    "contents": "scenario TEXT, holder TEXT, subject TEXT, seq INTEGER,"
    " PRIMARY KEY (scenario, holder, subject)",
    "boundaries": "scenario TEXT, time REAL, subject TEXT, seq INTEGER,"
    " PRIMARY KEY (scenario, time, subject)",
}


def index_table(name: str, prefix: str = "") -> str:
    return f"CREATE TABLE {prefix}{name} ({INDEX_TABLES[name]}) WITHOUT ROWID"


TABLES = {name: index_table(name) for name in INDEX_TABLES} | {
    # A row for each erasure whose text may still lie in free pages or in the write-ahead log.
    "unscrubbed": "CREATE TABLE unscrubbed (seq INTEGER)"
}

STATEMENTS = {"entries": ENTRIES} | TABLES | INDEXES


def create(db: sqlite3.Connection) -> None:
    for statement in STATEMENTS.values():
        db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
