"""A long history stays in the journal. Memory holds only each event's instant and position.

Those are kept in arrays, which are small, and which the cycle collector does not have to walk.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from msgspec import Struct

from tom_graph.journal.entries import Entry
from tom_graph.journal.journal import Journal
from tom_graph.journal.renaming import under_aliases
from tom_graph.minds.growing import Growing
from tom_graph.values.time import BEGINNING, Instant

KEPT_WHOLE = 5000
"""The events of a journal up to this position need no stubs."""
MOST_AT_HAND = 5000
"""Between questions. One question keeps all that it reads."""


class Shelf(dict[int, Entry]):
    """Stored entries by position. It keeps those last used, and reads the others again."""

    __slots__ = ("_aliases", "_journal")

    def __init__(self, journal: Journal, aliases: Mapping[str, str]) -> None:
        self._journal = journal
        self._aliases = aliases

    def __missing__(self, position: int) -> Entry:
        entry = self._journal.at(position)
        assert entry
        entry = self[position] = under_aliases(entry, self._aliases) if self._aliases else entry
        return entry

    def put(self, entry: Entry) -> "Stub":
        self[entry.seq] = entry
        return Stub(entry.seq, entry.instant, self)


class Stub(Struct, gc=False, eq=False):
    """It stands for an entry on the shelf."""

    seq: int
    instant: Instant
    shelf: Shelf

    @property
    def entry(self) -> Entry:
        return self.shelf[self.seq]


Filed = Entry | Stub
"""Either has a `seq`, an `instant` and an `entry`."""


class Instants(Growing):
    """A sorted list of them."""

    __slots__ = ("_readings", "_ticks", "last")

    def __init__(self) -> None:
        self._readings, self._ticks = array("d"), array("q")
        self.last = BEGINNING

    def __len__(self) -> int:
        return len(self._ticks)

    def __getitem__(self, index: int) -> Instant:
        return self._readings[index], self._ticks[index]

    def count_until(self, instant: Instant) -> int:
        if self.last <= instant:
            return len(self._ticks)
        reading, tick = instant
        first = bisect_left(self._readings, reading)
        return bisect_right(self._ticks, tick, first, bisect_right(self._readings, reading, first))

    def add(self, instant: Instant) -> None:
        if self.last <= instant:
            self.last = instant
            self._readings.append(instant[0])
            self._ticks.append(instant[1])
        else:
            self._readings.insert(index := self.count_until(instant), instant[0])
            self._ticks.insert(index, instant[1])

    def discard(self, instant: Instant) -> None:
        index = self.count_until(instant) - 1
        if index >= 0 and self[index] == instant:
            del self._readings[index], self._ticks[index]
            self.last = self[-1] if self else BEGINNING


class Entries(Growing, Sequence[Entry]):
    """A list of them, of which those on the shelf take a number each."""

    __slots__ = ("_kept", "_shelf", "seqs")

    def __init__(self, some: Iterable[Filed] = ()) -> None:
        self.seqs = array("q")
        self._kept: dict[int, Entry] = {}
        self._shelf: Shelf | None = None
        for filed in some:
            self.append(filed)

    def __len__(self) -> int:
        return len(self.seqs)

    def __getitem__(self, index: int) -> Entry:  # type: ignore[override]
        return self.at(self.seqs[index])

    def at(self, seq: int) -> Entry:
        return self._kept.get(seq) or cast(Shelf, self._shelf)[seq]

    def append(self, filed: Filed) -> None:
        self.seqs.append(filed.seq)
        if isinstance(filed, Stub):
            self._shelf = filed.shelf
        else:
            self._kept[filed.seq] = filed
