"""The least that validating and storing records can cost, with nothing derived."""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import jsonschema_rs
import msgspec
from pyoxigraph import RdfFormat, Store

from benchmarks.measuring import seconds
from benchmarks.workloads import Json
from tom_graph import World
from tom_graph.values.resources import SHAPES

_SCHEMA = """PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    CREATE TABLE entries (id, subject, given, hash);
    CREATE UNIQUE INDEX by_id ON entries (id);
    CREATE INDEX by_subject ON entries (subject);"""


def floor(records: Sequence[Json], path: Path) -> float:
    """jsonschema-rs, a SHA-256 chain, and one SQLite `executemany` with two indexes."""
    schema = json.loads((SHAPES / "knowledge.schema.json").read_bytes())
    validate = jsonschema_rs.validator_for(schema).validate

    def run() -> None:
        rows, link = [], bytes(32)
        for record in records:
            validate(record)
            link = sha256(link + (given := msgspec.json.encode(record))).digest()
            rows.append((record["KnowledgeID"], record["Proposition"]["Subject"], given, link))
        with db:
            db.executemany("INSERT INTO entries VALUES (?, ?, ?, ?)", rows)

    with closing(sqlite3.connect(path)) as db:
        db.executescript(_SCHEMA)
        return seconds(run)


def oxigraph_load(records: Sequence[Json], folder: Path) -> float:
    """Oxigraph's bulk load of our export of them, on disk. It validates and derives nothing."""
    with World() as world:
        world.add(records)
        world.export(file := folder.with_suffix(".nq"))
    store = Store(folder)
    return seconds(lambda: (store.bulk_load(path=file, format=RdfFormat.N_QUADS), store.flush()))
