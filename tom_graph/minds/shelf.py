"""A long history stays in the journal. What is held in memory is a stub for each event."""

from collections.abc import Mapping

from msgspec import Struct

from tom_graph.journal.entries import Entry
from tom_graph.journal.journal import Journal
from tom_graph.journal.renaming import under_aliases
from tom_graph.values.time import Instant

KEPT_WHOLE = 5000
"""The events of a journal up to this position need no stubs."""
_MOST_AT_HAND = 5000


class Shelf(dict[int, Entry]):
    """Stored entries by position. It keeps those last used, and reads the others again."""

    __slots__ = ("_aliases", "_journal")

    def __init__(self, journal: Journal, aliases: Mapping[str, str]) -> None:
        self._journal = journal
        self._aliases = aliases

    def __missing__(self, position: int) -> Entry:
        entry = self._journal.at(position)
        assert entry
        return self._keep(under_aliases(entry, self._aliases) if self._aliases else entry)

    def put(self, entry: Entry) -> "Stub":
        return Stub(self._keep(entry).seq, entry.instant, self)

    def _keep(self, entry: Entry) -> Entry:
        if len(self) >= _MOST_AT_HAND:
            self.clear()
        self[entry.seq] = entry
        return entry


class Stub(Struct, gc=False, eq=False):
    seq: int
    instant: Instant
    shelf: Shelf

    @property
    def entry(self) -> Entry:
        return self.shelf[self.seq]


Filed = Entry | Stub
"""Either has a `seq`, an `instant` and an `entry`."""
