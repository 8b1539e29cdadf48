"""Quads that never change, in a form that any number of workers can open."""

import os
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import chain, count
from pathlib import Path

from tom_graph.journal.temporary import temporary_folder, temporary_folders
from tom_graph.values.errors import StoreError

IN_MEMORY_BYTES = 1 << 24
"""Up to here each worker loads its own copy. Past it they share one store on disk."""

_keys = count()


class Snapshot:
    """A dataset to query. Its files, if it has any, go when the last reference to it does."""

    def __init__(
        self,
        nquads: Iterable[bytes],
        over: "Snapshot | None" = None,
        without: Iterable[bytes] = (),
        *,
        store: Path | None = None,
    ) -> None:
        """These quads on top of another snapshot's. One that is on disk can lose some first.

        `store` is the file that they come from, so that an erasure there can find them.
        """
        self._store: Path | None = over._store if over else store
        self.key = next(_keys)
        self.quads = b""
        self.folder: Path | None = None
        beneath = over and over.folder
        loads = _loads(chain([over.quads if over else b""], nquads))
        first = next(loads)
        if not beneath and len(first) <= IN_MEMORY_BYTES:
            self.quads = first
        else:
            self._write(chain([first], loads), beneath or None, without)

    def _write(
        self, loads: Iterator[bytes], beneath: Path | None, without: Iterable[bytes]
    ) -> None:
        from pyoxigraph import RdfFormat, Store, parse

        self._scratch = temporary_folder(_kind(self._store))
        scratch = self._scratch.path
        self.folder = scratch / "store"
        try:
            if beneath:
                Store.read_only(str(beneath)).backup(self.folder)  # Hard links, so it is quick.
            store = Store(self.folder)
            for piece in without:
                for quad in parse(piece, RdfFormat.N_QUADS, lenient=True):
                    store.remove(quad)
            for load in loads:
                store.bulk_load(load, RdfFormat.N_QUADS, lenient=True)
            store.flush()
        except OSError as error:
            raise StoreError(f"cannot write the query index in {scratch}: {error}") from error

    def __getstate__(self) -> dict[str, object]:
        """Another process learns where the data is, to make a snapshot of its own `over` it."""
        return {k: v for k, v in vars(self).items() if isinstance(v, bytes | Path | None)}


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
