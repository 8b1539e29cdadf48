"""Files that must not outlive the work on them, however that ends."""

import os
import shutil
import signal
import stat
import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from zlib import crc32

_PREFIX = "tom-graph-"
_CLAIM = "in-use"
_GONE = ".gone"
_ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

_folders: "weakref.WeakSet[Folder]" = weakref.WeakSet()


class Folder:
    """It goes with the last reference to it. If its process is killed, the next `sweep` takes it.

    A lock on a file inside tells that it is in use: the system lets go of that, whatever happens.
    """

    def __init__(self, path: Path, mode: int = 0o700) -> None:
        self.path = path
        claims: list[IO[bytes]] = []
        self.remove = weakref.finalize(self, _give_up, path, claims, os.getpid())
        _folders.add(self)
        path.mkdir(mode)
        claims.append(claim := (path / _CLAIM).open("xb", buffering=0))
        with suppress(OSError):  # Left empty, it is never swept.
            if sys.platform != "win32":
                import fcntl

                fcntl.flock(claim, fcntl.LOCK_EX)
            claim.write(b"\n")


def temporary_folder(kind: str) -> Folder:
    """One among the system's temporary files, for its owner's eyes alone."""
    sweep()
    return Folder(_system_folder() / f"{_PREFIX}{kind}-{os.urandom(6).hex()}")


def temporary_folders(kind: str = "") -> list[Path]:
    """Those of all the user's processes."""
    try:
        return _own(_system_folder(), _PREFIX + kind)
    except OSError:
        return []


def sweep() -> None:
    """Remove the temporary folders of processes that were killed."""
    _remove_abandoned(temporary_folders())


@contextmanager
def folder_beside(target: Path, mode: int = 0o700) -> Iterator[Path]:
    """A place to make something that then takes the name `target`."""
    from platform import node

    # On shared storage, the lock of another machine may not show.
    prefix = f".{_PREFIX}{crc32(node().encode()):08x}-"
    with suppress(OSError):
        _remove_abandoned(_own(target.parent, prefix))
    with unwinding_if_terminated():
        folder = Folder(target.with_name(f"{prefix}{os.urandom(6).hex()}.partial"), mode)
        try:
            yield folder.path
        finally:
            folder.remove()


@contextmanager
def whole_file(target: Path) -> Iterator[Path]:
    """A path to write. The file becomes `target` if the block succeeds."""
    with folder_beside(target, 0o777) as folder:  # On Windows, a file keeps its folder's rights.
        yield folder / "file"
        (folder / "file").replace(target)


@contextmanager
def unwinding_if_terminated() -> Iterator[None]:
    """A signal that would end the process at once does so after the block has cleaned up."""
    received: list[int] = []
    process = os.getpid()

    def unwind(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        if os.getpid() != process:
            signal.raise_signal(number)
        received.append(number)
        raise SystemExit(128 + number)

    try:
        with suppress(ValueError):  # Only the main thread may handle signals.
            for number in _ENDING_SIGNALS:
                if signal.getsignal(number) == signal.SIG_DFL:
                    signal.signal(number, unwind)
        yield
    finally:
        for number in _ENDING_SIGNALS:
            if signal.getsignal(number) is unwind:
                signal.signal(number, signal.SIG_DFL)
        if received:
            for folder in list(_folders):
                folder.remove()
            signal.raise_signal(received[0])


def remove_tree(path: Path) -> None:
    """As much of it as can be removed."""
    with suppress(OSError):  # Under another name, work that is still running adds nothing to it.
        path = path.rename(path.with_suffix(_GONE))
    shutil.rmtree(path, ignore_errors=True)
    if sys.platform == "win32":  # It deletes no file that is read-only.
        for file in path.rglob("*"):
            with suppress(OSError):
                file.chmod(stat.S_IWRITE)
        shutil.rmtree(path, ignore_errors=True)


def _give_up(path: Path, claims: list[IO[bytes]], process: int) -> None:
    for claim in claims:
        claim.close()
    if os.getpid() == process:  # A forked child leaves its parent's folders alone.
        remove_tree(path)


def _system_folder() -> Path:
    from tempfile import gettempdir

    return Path(gettempdir())


def _own(parent: Path, prefix: str) -> list[Path]:
    found = []
    with os.scandir(parent) as entries:
        for entry in (each for each in entries if each.name.startswith(prefix)):
            with suppress(OSError):
                status = entry.stat(follow_symlinks=False)
                is_own = sys.platform == "win32" or status.st_uid == os.geteuid()
                if is_own and stat.S_ISDIR(status.st_mode):
                    found.append(Path(entry.path))
    return found


def _remove_abandoned(folders: list[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            if folder.suffix == _GONE:
                remove_tree(folder)
            elif (folder / _CLAIM).stat().st_size:
                _require_unclaimed(folder / _CLAIM)
                remove_tree(folder)


def _require_unclaimed(claim: Path) -> None:
    if sys.platform == "win32":
        claim.unlink()  # It deletes no file that is open.
    else:
        import fcntl

        with claim.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
