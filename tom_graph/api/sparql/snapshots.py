"""Quads that never change, in a form that any number of workers can open."""

import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from itertools import chain, count
from pathlib import Path

from tom_graph.values.errors import StoreError

IN_MEMORY_BYTES = 1 << 24
"""Up to here each worker loads its own copy. Past it they share one store on disk."""

_keys = count()


class Snapshot:
    """A dataset to query. Its files, if it has any, go when the last reference to it does."""

    def __init__(self, nquads: Iterable[bytes], over: "Snapshot | None" = None) -> None:
        """Take these quads, on top of those of another snapshot if one is given."""
        self.key = next(_keys)
        self.quads = b""
        self.folder: Path | None = None
        rest = iter(nquads)
        if over and over.folder:
            self._write(rest, over.folder)
            return
        held = bytearray(over.quads if over else b"")
        for piece in rest:
            held += piece
            if len(held) > IN_MEMORY_BYTES:
                self._write(chain([bytes(held)], rest), None)
                return
        self.quads = bytes(held)

    def _write(self, nquads: Iterator[bytes], beneath: Path | None) -> None:
        from pyoxigraph import RdfFormat, Store

        scratch = Path(tempfile.mkdtemp(prefix="tom-graph-index-"))
        weakref.finalize(self, shutil.rmtree, scratch, ignore_errors=True)
        self.folder, text = scratch / "store", scratch / "quads.nq"
        try:
            with text.open("wb") as file:
                file.writelines(nquads)
            if beneath:
                Store.read_only(str(beneath)).backup(self.folder)  # Hard links, so it is quick.
            store = Store(self.folder)
            store.bulk_load(path=text, format=RdfFormat.N_QUADS, lenient=True)
            store.flush()
            text.unlink()
        except OSError as error:
            raise StoreError(f"cannot write the query index in {scratch}: {error}") from error
