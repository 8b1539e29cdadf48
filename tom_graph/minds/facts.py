"""What items make so in reality about one matter, in order of time.

An *absolute* fact leaves nothing of those before it. So the facts fall into stretches, and each can
be put in order without the rest.
"""

from array import array
from bisect import bisect_right
from collections.abc import Iterable
from typing import cast

from tom_graph.journal.entries import Entry
from tom_graph.minds.growing import Growing
from tom_graph.minds.shelf import Instants, Shelf, Stub
from tom_graph.minds.stance import Basis, Ground
from tom_graph.values.terms import LOCATED_IN, Proposition
from tom_graph.values.time import BEGINNING, FOREVER, Instant, just_before

_LOST, _HAPPENED = Basis.LOST, Basis.HAPPENED
_FEW = 16
"""So many are quicker to order in one go."""


class Facts(Growing):
    __slots__ = ("_all", "_seqs", "_settlings", "_shelf", "starts", "values")

    def __init__(self) -> None:
        self._all: list[Ground | Proposition] = []
        """A bare proposition is an absolute fact whose entry is on the shelf."""
        self._seqs, self.starts = array("q"), Instants()
        self._shelf: Shelf | None = None
        self._settlings = Instants()
        """Those of the absolute ones that share their instant with no other."""
        self.values: dict[str, Instants] = {}
        """Each holder that any of them affirms, and when."""

    def __len__(self) -> int:
        return len(self._all)

    def add(self, fact: Ground) -> None:
        self._insert(fact, fact.entry.seq, fact.start, fact.absolute)
        if fact.basis is not _LOST:
            self.note_value(fact.proposition, fact.start)

    def add_shelved(self, fact: Proposition, stub: Stub) -> None:
        """An absolute one."""
        self._shelf = stub.shelf
        self._insert(fact, stub.seq, stub.instant, absolute=True)
        self.note_value(fact, stub.instant)

    def note_value(self, fact: Proposition, instant: Instant = FOREVER) -> None:
        if fact.predicate == LOCATED_IN and not fact.negated:
            if (value := fact.key) not in self.values:
                self.values[value] = Instants()
            self.values[value].add(instant)

    def end(self, entry: Entry, instant: Instant) -> None:
        for fact in self._all:
            if type(fact) is Ground and fact.entry is entry:
                fact.until = min(fact.until, instant)

    def between(self, after: Instant, until: Instant) -> list[Ground]:
        first, end = self.starts.count_until(after), self.starts.count_until(until)
        if self._shelf is None:
            return cast(list[Ground], self._all[first:end])
        return [self._ground(index, self._shelf) for index in range(first, end)]

    def settled(self, instant: Instant) -> Proposition | None:
        """The last up to an instant, if it left room for no other."""
        starts, settlings = self.starts, self._settlings
        if starts.last <= instant:
            if not self._all or settlings.last != starts.last:
                return None
            last = self._all[-1]
        elif (count := starts.count_until(instant)) and self.stretch(instant) == starts[count - 1]:
            last = self._all[count - 1]
        else:
            return None
        if isinstance(last, Proposition):
            return last
        return last.proposition if instant < last.until else None

    def floor(self, instant: Instant) -> Instant:
        """Where a timeline that answers for an instant is to begin."""
        index = self._settlings.count_until(instant)
        return self._settlings[index - 1] if index > _FEW else BEGINNING

    def wide_floor(self, instant: Instant) -> Instant:
        """An earlier one, shared by many instants, so that reaching further back is seldom new."""
        index = self._settlings.count_until(instant) - 1
        index &= -1 << (len(self._settlings) - index - 1).bit_length()
        return self._settlings[index] if index >= _FEW else BEGINNING

    def values_after(self, instant: Instant) -> Iterable[str]:
        """At least the holders that were affirmed at any time after an instant."""
        start = self.stretch(instant)
        if len(self.values) > _FEW and self._settlings:
            first = self.starts.count_until(just_before(start))
            if len(self._all) - first < len(self.values):
                recent = reversed(self._all[first:])
                return {getattr(each, "proposition", each).key: None for each in recent}  # type: ignore[union-attr]
        return [value for value, starts in self.values.items() if starts.last >= start]

    def last_chance(self, holder: str, until: Instant) -> Instant | None:
        """Up to an instant, the end of the last stretch in which a holder was affirmed."""
        starts, settlings = self.values.get(holder), self._settlings
        if not (starts and (index := starts.count_until(until))):
            return None
        index = settlings.count_until(starts[index - 1])
        return until if index == len(settlings) else min(until, just_before(settlings[index]))

    def _insert(self, fact: Ground | Proposition, seq: int, start: Instant, absolute: bool) -> None:
        starts, index, is_alone = self.starts, len(self._all), True
        if start <= starts.last:
            first, end = starts.count_until(just_before(start)), starts.count_until(start)
            index, is_alone = bisect_right(self._seqs, seq, first, end), first == end
        starts.add(start)
        self._all.insert(index, fact)
        self._seqs.insert(index, seq)
        if not is_alone:
            self._settlings.discard(start)
        elif absolute:
            self._settlings.add(start)

    def _ground(self, index: int, shelf: Shelf) -> Ground:
        fact = self._all[index]
        if isinstance(fact, Ground):
            return fact
        entry = shelf[self._seqs[index]]
        return Ground(fact, entry, entry.instant, _HAPPENED, True, True)

    def stretch(self, instant: Instant) -> Instant:
        """The start of that in which an instant lies."""
        index = self._settlings.count_until(instant)
        return self._settlings[index - 1] if index else BEGINNING
