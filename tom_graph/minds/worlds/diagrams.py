"""Sets of worlds as binary decision diagrams, within limits of memory and time.

Nothing else imports OxiDD, and this is imported only for a scenario that has variables. A *mask*
is a set of bits, as an integer. A bit's number is also its level in the diagrams.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from operator import and_, or_
from typing import Any, TypeAlias

from oxidd.bcdd import BCDDFunction, BCDDManager
from oxidd.util import BooleanOperator, DDMemoryError

from tom_graph.values.errors import LimitError
from tom_graph.values.limits import MAX_WORLD_NODES, MAX_WORLD_SECONDS

Worlds: TypeAlias = BCDDFunction

_AND = BooleanOperator.AND
_SMALLEST_CACHE, _LARGEST_CACHE = 1 << 16, 1 << 22
_LATEST_KEPT = 8
_MOST_CUBES = 10_000
_FIX = "Declare variables that a law ties together next to each other, or split the problem."


def cache_for(variables: int, bits: int) -> int:
    """How many results OxiDD should remember. It allocates them at once, and cannot add more.

    Rounds of "nobody knows" share about a cube of the variables' number, and take twenty times as
    long if those do not fit. More room than is needed costs time too, in the processor's caches.
    """
    size = _SMALLEST_CACHE
    while size < min(max(variables**3 // 4, 4 * bits**2), _LARGEST_CACHE):
        size *= 4
    return size


def too_large(what: str) -> LimitError:
    return LimitError(f"the possible worlds take more than the limit of {what}", fix=_FIX)


def bits_in(mask: int) -> Iterator[int]:
    """From the last to the first, which is the cheap way to build a diagram."""
    while mask:
        yield (bit := mask.bit_length() - 1)
        mask ^= 1 << bit


class Diagrams:
    def __init__(self, cache: int) -> None:
        self.cache = cache
        self._manager = BCDDManager(MAX_WORLD_NODES, cache, 1)
        self.every = self._manager.true()
        self.none = self._manager.false()
        self.kept: dict[Any, Any] = {}
        """Diagrams that can be made again. They go when memory runs short."""
        self._cubes: dict[int, Worlds] = {}
        self._deadline: float | None = None
        self._collect_at = MAX_WORLD_NODES * 3 // 4

    @contextmanager
    def limited(self) -> Iterator[None]:
        """All work on diagrams happens inside this. The outermost starts the clock."""
        if self._deadline is not None:
            yield
            return
        self._deadline = time.thread_time() + MAX_WORLD_SECONDS
        try:
            yield
        except DDMemoryError:
            self.kept.clear()
            raise too_large(f"{MAX_WORLD_NODES:,} nodes") from None
        finally:
            self._deadline = None

    def check(self) -> None:
        """Between operations, which cannot be interrupted."""
        if self._deadline is not None and time.thread_time() > self._deadline:
            raise too_large(f"{MAX_WORLD_SECONDS} seconds")
        manager = self._manager
        if manager.approx_num_inner_nodes() > self._collect_at:
            manager.gc()
            while manager.num_inner_nodes() > MAX_WORLD_NODES // 3 and self._thin_out():
                manager.gc()
            if manager.num_inner_nodes() > self._collect_at:
                raise DDMemoryError

    def _thin_out(self) -> bool:
        """The latest are the likeliest to be built on, and from the rest it is never far to go."""
        older = list(self.kept)[:-_LATEST_KEPT]
        for key in set(older).difference(older[3::4]):
            del self.kept[key]
        return bool(older)

    def bit(self, number: int) -> Worlds:
        if (more := number + 1 - self._manager.num_vars()) > 0:
            self._manager.add_vars(more)
        return self._manager.var(number)

    def cube(self, mask: int) -> Worlds:
        """The worlds in which all these bits are set. OxiDD takes it for a set of bits too."""
        if (cube := self._cubes.get(mask)) is None:
            if len(self._cubes) > _MOST_CUBES:
                self._cubes.clear()
            cube = self._cubes[mask] = self.pattern(mask, mask)
        return cube

    def pattern(self, mask: int, ones: int = 0) -> Worlds:
        """The worlds in which, of some bits, just the `ones` are set."""
        worlds = self.every
        for number in bits_in(mask):
            worlds &= self.bit(number) if ones >> number & 1 else ~self.bit(number)
        return worlds

    def blurred(self, worlds: Worlds, mask: int, among: Worlds | None = None) -> Worlds:
        """All that differ from one of some worlds only in these bits."""
        if among is None:
            return worlds.exists(self.cube(mask)) if mask else worlds
        return worlds.apply_exists(_AND, among, self.cube(mask))

    def only(self, worlds: Worlds, mask: int, used: int) -> Worlds:
        """What some worlds say about these bits, of all that are `used`."""
        return worlds.exists(self.cube(used).exists(self.cube(mask)))

    def all_of(self, parts: Sequence[Worlds]) -> Worlds:
        return self._joined(parts, and_) if parts else self.every

    def any_of(self, parts: Sequence[Worlds]) -> Worlds:
        return self._joined(parts, or_) if parts else self.none

    def between(self, parts: Sequence[Worlds], least: int, most: int) -> Worlds:
        """The worlds that lie in at least so many of the parts, and at most so many."""
        size = len(parts)
        if least > min(most, size):
            return self.none
        if least == size:
            return self.all_of(parts)
        if (least, most) in ((1, size), (0, 0)):
            return self.any_of(parts) if least else ~self.any_of(parts)
        # `row[n]`: the parts so far bring a count of n within the bounds. The last is n or more.
        last = most + 1 if most < size else least
        row = [self.every if least <= n <= most else self.none for n in range(last + 1)]
        for part in sorted(parts, key=lambda each: each.node_level() or 0, reverse=True):
            self.check()
            row[:last] = [part.ite(row[n + 1], row[n]) for n in range(last)]
        return row[0]

    def size(self, worlds: Worlds) -> int:
        """Good only for comparing: each bit that is not in use doubles it."""
        return worlds.sat_count(self._manager.num_vars())

    def _joined(self, parts: Sequence[Worlds], join: Callable[[Worlds, Worlds], Worlds]) -> Worlds:
        """In pairs, which leaves far less garbage than one after the other."""
        while len(parts) > 1:
            joined = []
            for start in range(0, len(parts) - 1, 2):
                if start % 16 == 0:
                    self.check()
                joined.append(join(parts[start], parts[start + 1]))
            parts = [*joined, *parts[2 * len(joined) :]]
        return parts[0]
