"""What items make so in reality about one matter, in order of time.

An *absolute* fact leaves nothing of those before it. So the facts fall into stretches, and each can
be put in order without the rest.
"""

from bisect import bisect_right, insort
from collections.abc import Iterable
from operator import attrgetter
from typing import ClassVar

from msgspec import Struct

from tom_graph.journal.entries import Entry
from tom_graph.minds.growing import Growing
from tom_graph.minds.shelf import Stub
from tom_graph.minds.stance import Basis, Ground, by_start
from tom_graph.values.terms import LOCATED_IN, Proposition
from tom_graph.values.time import BEGINNING, FOREVER, Instant, just_before

_FEW = 16
"""So many are quicker to order in one go."""


class ShelvedFact(Struct, gc=False):
    """An absolute one, whose entry is left in the journal."""

    proposition: Proposition
    entry: Stub
    start: Instant

    absolute: ClassVar[bool] = True
    until: ClassVar[Instant] = FOREVER

    def ground(self) -> Ground:
        return Ground(self.proposition, self.entry.entry, self.start, Basis.HAPPENED, True, True)


in_order = attrgetter("start", "entry.seq")


class Facts(Growing):
    __slots__ = ("_all", "_settlings", "latest", "values")

    def __init__(self) -> None:
        self._all: list[Ground | ShelvedFact] = []
        self._settlings: list[Instant] = []
        """Those of the absolute ones."""
        self.latest = BEGINNING
        self.values: dict[str, None] = {}
        """The holders that any of them affirms."""

    def __len__(self) -> int:
        return len(self._all)

    def add(self, fact: Ground | ShelvedFact) -> None:
        if self.latest < fact.start:
            self.latest = fact.start
            self._all.append(fact)
        else:
            insort(self._all, fact, key=in_order)
        if fact.absolute:
            is_last = fact.start is self.latest
            insort(self._settlings, fact.start, lo=len(self._settlings) * is_last)
        claim, is_hidden = fact.proposition, type(fact) is Ground and fact.basis is Basis.LOST
        if claim.predicate == LOCATED_IN and not (claim.negated or is_hidden):
            self.values[claim.key] = None

    def end(self, entry: Entry, instant: Instant) -> None:
        for fact in self._all:
            if fact.entry is entry and type(fact) is Ground:
                fact.until = min(fact.until, instant)

    def between(self, after: Instant, until: Instant) -> list[Ground]:
        some = self._all[self._count(after) : self._count(until)]
        return [each.ground() if isinstance(each, ShelvedFact) else each for each in some]

    def settled(self, instant: Instant) -> Proposition | None:
        """The last up to an instant, if it left room for no other."""
        count = len(self._all) if self.latest <= instant else self._count(instant)
        if not count or instant >= (last := self._all[count - 1]).until:
            return None
        is_alone = count == 1 or self._all[count - 2].start < last.start
        return last.proposition if is_alone and last.absolute else None

    def floor(self, instant: Instant) -> Instant:
        """The start of the stretch in which an instant lies."""
        if len(self._settlings) <= _FEW:
            return BEGINNING
        for index in reversed(range(_FEW, bisect_right(self._settlings, instant))):
            if self.settled(start := self._settlings[index]):
                return start
        return BEGINNING

    def wide_floor(self, instant: Instant) -> Instant:
        """An earlier one, shared by many instants, so that reaching further back is seldom new."""
        index = bisect_right(self._settlings, instant) - 1
        index &= -1 << (len(self._settlings) - index - 1).bit_length()
        return self.floor(self._settlings[index]) if index > 0 else BEGINNING

    def values_after(self, instant: Instant) -> Iterable[str]:
        """At least the holders that were affirmed at any time after an instant."""
        first = self._count(just_before(self.floor(instant))) if len(self.values) > _FEW else 0
        if len(self._all) - first >= len(self.values):
            return self.values
        claims = (fact.proposition for fact in reversed(self._all[first:]))
        return {claim.key: None for claim in claims if not claim.negated}

    def last_stretch_with(self, value: str, after: Instant, until: Instant) -> Instant | None:
        """The last instant, in a period, of a stretch in which a holder was affirmed."""
        floor = self.floor(after)
        for index in reversed(range(self._count(until))):
            fact = self._all[index]
            if fact.start < floor:
                break
            if fact.proposition.key == value:
                return until
            if fact.absolute and self.settled(fact.start):
                until = just_before(fact.start)
        return None

    def _count(self, until: Instant) -> int:
        if self.latest <= until:
            return len(self._all)
        return bisect_right(self._all, until, key=by_start)
