"""The index columns and rows that follow from an entry, for appending, checking and rebuilding."""

import sqlite3
from collections.abc import Callable
from math import inf
from typing import Any

from tom_graph.journal import filing, schema
from tom_graph.journal.amendments import is_blank
from tom_graph.values.entries import Entry
from tom_graph.values.items import Event, Record

COLUMNS = "scenario, id, subject, time, tick, is_event, until"

ServedUntil = Callable[[Entry], float]
"""The wall time at which an entry stops being served."""

_MOST_REMEMBERED = 100_000


class Indexer:
    """Gathers the rows of the index tables, to write many at a time."""

    def __init__(self, served_until: ServedUntil, prefix: str = "") -> None:
        self._served_until = served_until
        self._prefix = prefix
        self._rows: dict[str, list[tuple[Any, ...]]] = {name: [] for name in schema.INDEX_TABLES}
        self._filed: set[tuple[object, ...]] = set()

    def file(self, entry: Entry) -> tuple[Any, ...]:
        """Note an entry's rows, and return its `COLUMNS`."""
        item, seq, rows, filed = entry.item, entry.seq, self._rows, self._filed
        scenario, subject = item.scenario, filing.subject_of(entry)
        until = self._served_until(entry) if item.retention or item.consent else inf
        for tag in filing.tags_of(entry):
            rows["tags"].append((scenario, tag, seq))
        for agent in entry.agents():
            if (scenario, agent, until) not in filed:
                filed.add((scenario, agent, until))
                rows["agents"].append((scenario, agent, until, seq))
        for holder, content in filing.containments(entry):
            if (scenario, holder, content) not in filed:
                filed.add((scenario, holder, content))
                rows["contents"].append((scenario, holder, content, seq))
        if target := entry.retracts():
            rows["retractions"].append((scenario, target, seq))
        if type(item) is Record and (item.valid_from or item.valid_until):
            for boundary in filter(None, (item.valid_from, item.valid_until)):
                rows["boundaries"].append((scenario, boundary.reading, subject, seq))
        # A blank that moved somebody still keeps earlier events from being added after it.
        is_event = isinstance(item, Event) or (is_blank(entry) and entry.staging is not None)
        time, tick = entry.instant
        return scenario, entry.id, subject, time, tick, is_event, None if until == inf else until

    def write(self, db: sqlite3.Connection) -> None:
        for table, rows in self._rows.items():
            if rows:
                slots = ",".join("?" * len(rows[0]))
                db.executemany(f"INSERT OR IGNORE INTO {self._prefix}{table} VALUES({slots})", rows)
                rows.clear()
        if len(self._filed) > _MOST_REMEMBERED:
            self._filed.clear()

    def clear(self) -> None:
        """Drop what is not written, and assume nothing of what was."""
        for rows in self._rows.values():
            rows.clear()
        self._filed.clear()
