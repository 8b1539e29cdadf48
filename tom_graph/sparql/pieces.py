"""One scenario's quads, kept in pieces so that a change replaces only those that it reaches."""

import zlib
from bisect import bisect_right, insort
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from tom_graph.formats.rdf.dataset import Lifted
from tom_graph.values.names import Chain

EVERYBODY = ""
_LEAST_PACKED_BYTES = 1 << 12

Lister = Callable[[Lifted], bytes]


class Run(NamedTuple):
    """What was derived of a run of subjects."""

    first: str
    pieces: dict[str, Lifted]
    """One for each agent, with the minds that begin with that agent; or one for `EVERYBODY`."""
    expires: float
    among: frozenset[str] | None = None
    """The agents whose pieces it replaces, if not all."""
    is_fleeting: bool = False
    """Any later item changes it, whatever that is about."""


class _Piece(NamedTuple):
    content: bytes
    is_packed: bool
    minds: list[Chain]

    @property
    def text(self) -> bytes:
        return zlib.decompress(self.content) if self.is_packed else self.content


class ScenarioQuads:
    def __init__(self, position: int) -> None:
        self.position = position
        """That of the journal when it was last brought up to date."""
        self.firsts: list[str] = []
        """Where each run's range of subjects begins. The first begins at the empty name."""
        self.fleeting: set[str] = set()
        """Those of the runs that any later item changes."""
        self.expires = inf
        """The wall time at which a validity or a retention changes it, though nothing is added."""
        self.size = 0
        self.is_kept = True
        """If not, memory ran short, and its quads have to be derived again."""
        self._scenario: Lifted | None = None
        self._runs: dict[str, dict[str, _Piece]] = {}
        self._items: list[_Piece] = []
        self._minds: Counter[Chain] = Counter()

    def fill(
        self, runs: Iterable[Run], items: Iterable[bytes], lister: Lister, room: int
    ) -> Iterator[bytes]:
        """Pass the quads on, and keep them if they fit in so many bytes."""
        for run in runs:
            self._add(run, room)
            yield from (piece.text for piece in run.pieces.values())
        for text in items:
            self._items.append(self._piece(text, [], room))
            yield text
        yield self._listing(self._minds, lister)
        if not self.is_kept:
            self._runs, self._items, self.size = {}, [], 0

    def quads(self, lister: Lister) -> Iterator[bytes]:
        pieces = chain(*(run.values() for run in self._runs.values()), self._items)
        yield from (piece.text for piece in pieces)
        yield self._listing(self._minds, lister)

    def run_of(self, subject: str) -> str:
        return self.firsts[bisect_right(self.firsts, subject) - 1]

    def patch(self, runs: list[Run], items: Iterable[bytes], lister: Lister) -> tuple[bytes, bytes]:
        """Replace some runs and add some items. Gives the quads that go, and those that come."""
        old, new, listed = set[bytes](), set[bytes](), set(self._minds)
        for run in runs:
            pieces = self._runs.get(run.first, {})
            for agent in list(pieces) if run.among is None else run.among & pieces.keys():
                piece = pieces.pop(agent)
                old.update(_lines(piece.text))
                self.size -= len(piece.content)
                self._minds.subtract(piece.minds)
            self._add(run)
            new.update(*(_lines(piece.text) for piece in run.pieces.values()))
        for text in filter(None, items):
            self._items.append(self._piece(text, []))
            new.update(_lines(text))
        self._minds = +self._minds
        if listed != self._minds.keys():
            old.update(_lines(self._listing(listed - self._minds.keys(), lister)))
            new.update(_lines(self._listing(self._minds.keys() - listed, lister)))
        return b"\n".join([*old - new, b""]), b"\n".join([*new - old, b""])

    def _add(self, run: Run, room: float = inf) -> None:
        if run.first not in self._runs:
            insort(self.firsts, run.first)
        pieces = self._runs.setdefault(run.first, {})
        self.expires = min(self.expires, run.expires)
        (self.fleeting.add if run.is_fleeting else self.fleeting.discard)(run.first)
        for agent, lifted in run.pieces.items():
            self._scenario = self._scenario or replace(lifted, text=b"")
            self._minds.update(lifted.minds)
            pieces[agent] = self._piece(lifted.text, lifted.minds, room)

    def _listing(self, minds: Iterable[Chain], lister: Lister) -> bytes:
        """Of the scenario and these minds."""
        return lister(replace(self._scenario, minds=list(minds))) if self._scenario else b""

    def _piece(self, text: bytes, minds: list[Chain], room: float = inf) -> _Piece:
        self.is_kept = self.is_kept and self.size <= room
        is_packed = self.is_kept and len(text) >= _LEAST_PACKED_BYTES
        content = zlib.compress(text, 1) if is_packed else text if self.is_kept else b""
        self.size += len(content)
        return _Piece(content, is_packed, minds)


def _lines(nquads: bytes) -> list[bytes]:
    return nquads.split(b"\n")[:-1]
