"""One scenario's quads, kept compressed and batch by batch, so that a batch can be replaced."""

import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from math import inf

from msgspec.structs import replace

from tom_graph.formats.rdf.dataset import Lifted, Lifting, with_listing


class Sheet:
    def __init__(self, lifting: Lifting, position: int, firsts: list[str]) -> None:
        self.position = position
        """That of the journal when it was last brought up to date."""
        self.firsts = firsts
        """Where each batch's range of subjects begins."""
        self.depth = 0
        self.expires = inf
        """The wall time at which a validity or a retention changes it, though nothing is added."""
        self.size = 0
        self.is_kept = True
        """If not, memory ran short, and its quads have to be derived again."""
        self._lifting = lifting
        self._batches: list[Lifted] = []
        self._items: list[bytes] = []

    def fill(self, batches: Iterable[Lifted], items: Iterable[bytes], room: int) -> Iterator[bytes]:
        """Pass the quads on, and keep them if they fit in so many bytes."""

        def noted(batch: Lifted) -> Lifted:
            self.depth, self.expires = batch.depth, min(self.expires, batch.expires)
            self._batches.append(replace(batch, text=self._packed(batch.text, room)))
            return batch

        yield from with_listing(map(noted, batches), self._lifting)
        for piece in items:
            self._items.append(self._packed(piece, room))
            yield piece
        if not self.is_kept:
            self._batches, self._items, self.size = [], [], 0

    def quads(self) -> Iterator[bytes]:
        batches = (replace(batch, text=zlib.decompress(batch.text)) for batch in self._batches)
        yield from with_listing(batches, self._lifting)
        yield from map(zlib.decompress, self._items)

    def batch_of(self, subject: str) -> int:
        return max(0, bisect_right(self.firsts, subject) - 1)

    def patch(self, batches: dict[int, Lifted], items: Iterable[bytes]) -> tuple[bytes, bytes]:
        """Replace some batches and add some items. Gives the quads that go, and those that come."""
        old, new = self._listing(), set[bytes]()
        for number, batch in batches.items():
            self.size -= len(self._batches[number].text)
            old.update(_lines(zlib.decompress(self._batches[number].text)))
            new.update(_lines(batch.text))
            self._batches[number] = replace(batch, text=self._packed(batch.text))
        new |= self._listing()
        for piece in filter(None, items):
            self._items.append(self._packed(piece))
            new.update(_lines(piece))
        self.expires = min(batch.expires for batch in self._batches)
        return b"\n".join([*old - new, b""]), b"\n".join([*new - old, b""])

    def _listing(self) -> set[bytes]:
        empty = (replace(batch, text=b"") for batch in self._batches)
        return set(_lines(b"".join(with_listing(empty, self._lifting))))

    def _packed(self, text: bytes, room: float = inf) -> bytes:
        self.is_kept = self.is_kept and self.size <= room
        packed = zlib.compress(text, 1) if self.is_kept else b""
        self.size += len(packed)
        return packed


def _lines(nquads: bytes) -> list[bytes]:
    return nquads.split(b"\n")[:-1]
