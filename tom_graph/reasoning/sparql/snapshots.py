"""Quads that never change, in a form that any number of workers can open."""

import os
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from secrets import randbits
from typing import NamedTuple

from tom_graph.journal.temporary import temporary_folder, temporary_folders
from tom_graph.reasoning.sparql.worker import remove
from tom_graph.values.errors import StoreError

IN_MEMORY_BYTES = 1 << 24
"""Up to here each worker loads its own copy. Past it they share one store on disk."""

_MOST_LAYERS = 256
_LEAST_WORN_BYTES = 1 << 16


class Layer(NamedTuple):
    """A worker that holds the layers beneath needs only this one."""

    key: int
    """It is the same in every process."""
    gone: bytes
    come: bytes


class Snapshot:
    """A dataset to query. Its files, if it has any, go when the last reference to it does."""

    def __init__(
        self,
        nquads: Iterable[bytes],
        over: "Snapshot | None" = None,
        without: Iterable[bytes] = (),
        *,
        store: Path | None = None,
        succeeds: bool = False,
    ) -> None:
        """These quads on top of another snapshot's, which can lose some first.

        `store` is the file that they come from, so that an erasure there can find them. If it
        `succeeds` the other, a worker turns its copy of that into this.
        """
        self._store: Path | None = over._store if over else store
        self.key = randbits(63)
        self.layers: list[Layer] = []
        """Its quads, if it is in memory."""
        self.folder: Path | None = None
        beneath, layers = over and over.folder, over.layers if over else []
        loads = _loads(nquads)
        first = next(loads)
        size = len(first) + sum(len(layer.come) for layer in layers)
        self.size = IN_MEMORY_BYTES
        """In bytes of N-Quads, as a measure of the memory that it takes in a worker."""
        if beneath or len(first) > IN_MEMORY_BYTES or size > 2 * IN_MEMORY_BYTES:
            earlier = (([layer.gone], [layer.come]) for layer in layers)
            self._write([*earlier, (without, chain([first], loads))], beneath or None)
        else:
            layers = layers if succeeds else [each._replace(key=randbits(63)) for each in layers]
            self.layers = [*layers, Layer(self.key, b"".join(without), first)]
            self.size = size

    @property
    def is_worn(self) -> bool:
        """It is time to start afresh: a store in memory never frees what is removed from it."""
        sizes = [len(layer.gone) + len(layer.come) for layer in self.layers] or [0]
        return len(sizes) > _MOST_LAYERS or sum(sizes[1:]) > max(sizes[0], _LEAST_WORN_BYTES)

    def _write(
        self, changes: list[tuple[Iterable[bytes], Iterable[bytes]]], beneath: Path | None
    ) -> None:
        from pyoxigraph import RdfFormat, Store

        self._scratch = temporary_folder(_kind(self._store))
        scratch = self._scratch.path
        self.folder = scratch / "store"
        try:
            if beneath:
                Store.read_only(str(beneath)).backup(self.folder)  # Hard links, so it is quick.
            store = Store(self.folder)
            for without, loads in changes:
                for piece in without:
                    remove(store, piece)
                for load in filter(None, loads):
                    store.bulk_load(load, RdfFormat.N_QUADS, lenient=True)
            store.flush()
        except OSError as error:
            raise StoreError(f"cannot write the query index in {scratch}: {error}") from error

    def __getstate__(self) -> dict[str, object]:
        """The files stay this process's. Another makes a snapshot of its own `over` them."""
        return {name: value for name, value in vars(self).items() if name != "_scratch"}


def folders_of(store: Path) -> list[Path]:
    """Where any of the user's processes keeps a snapshot of a store."""
    return temporary_folders(_kind(store))


def _kind(store: Path | None) -> str:
    return f"index-{blake2b(os.fsencode(store or ''), digest_size=8).hexdigest()}"


def _loads(nquads: Iterable[bytes]) -> Iterator[bytes]:
    """Runs of quads just too large for memory, then the rest. Oxigraph's loader takes several
    times the size of what it is given."""
    held = bytearray()
    for piece in nquads:
        held += piece
        if len(held) > IN_MEMORY_BYTES:
            yield bytes(held)
            held.clear()
    yield bytes(held)
