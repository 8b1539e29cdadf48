"""The folder, on storage that all machines share, through which a run's tasks pass their data."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from msgspec import Struct

from tom_graph.journal.temporary import folder_beside
from tom_graph.values.errors import InputError

_PARTS = "part-[0-9][0-9][0-9][0-9]-[0-9][0-9][0-9][0-9][0-9]*.*"


class Workspace(Struct, frozen=True):
    """No result lives in a worker's memory, so one that dies takes only its running task along."""

    root: Path

    @property
    def parts(self) -> Path:
        return self.root / "parts"

    def part(self, shard: int, number: int, suffix: str) -> Path:
        return self.parts / f"part-{shard:04}-{number:05}.{suffix}"

    def spill(self, number: int) -> Path:
        return self.root / f"spill-{number}"

    def shard(self, shard: int) -> Path:
        return self.root / f"shard-{shard}.tom"

    def plan(self, shard: int, number: int) -> Path:
        return self.root / f"plan-{shard}-{number}"

    @contextmanager
    def writing(self, path: Path) -> Iterator[IO[bytes]]:
        """The file appears whole or not at all, even if two workers run the same task."""
        unfinished = self.root / os.urandom(8).hex()
        with unfinished.open("xb") as stream:
            yield stream
        try:
            unfinished.replace(path)
        except PermissionError:  # Windows replaces no file that is open or read-only.
            if not path.exists():
                raise


@contextmanager
def workspace_for(output: Path) -> Iterator[Workspace]:
    """Its parts become `output` if the block succeeds. Nothing else of it is left."""
    target = output.resolve()
    _require_replaceable(output)
    with ExitStack() as stack:
        try:
            workspace = Workspace(stack.enter_context(folder_beside(target)))
        except OSError as error:
            raise InputError(f"cannot be written: {error.strerror}", where=str(output)) from error
        workspace.parts.mkdir()
        yield workspace
        _require_replaceable(output)
        if target.exists():
            shutil.copymode(target, workspace.parts)
            target.rename(workspace.root / "replaced")
        workspace.parts.rename(target)


def _require_replaceable(output: Path) -> None:
    if not output.exists():
        return
    if not output.is_dir() or not all(p.match(_PARTS) and p.is_file() for p in output.iterdir()):
        fix = "Name a new folder, or one that holds only the parts of an earlier run."
        raise InputError("is in use", where=str(output), fix=fix)
