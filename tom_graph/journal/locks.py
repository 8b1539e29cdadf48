"""Locks on a store that survive its being copied by the process that has it open.

SQLite takes POSIX locks, and a process loses those on a file as soon as it closes any descriptor
of that file. `shutil.copy` does. Another process then takes itself for the store's last user, and
deletes the log that we go on writing to. The locks here belong to their descriptors, and stand in
for SQLite's. Windows needs none of this.

See https://www.sqlite.org/howtocorrupt.html, section 2.2, and https://www.sqlite.org/walformat.html.
"""

import os
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import RLock

if sys.platform != "win32":
    import fcntl

# The bytes that each of SQLite's connections keeps locked, to show that a file is in use.
_IN_USE = {"": (0x4000_0002, 510), "-shm": (128, 1)}
_HEADER_BYTES = 96


class _Pin:
    """One for all of a process's connections to a store, as closing it drops their locks too."""

    def __init__(self) -> None:
        self.users: set[Locks] = set()
        self.descriptors: dict[str, int] = {}

    def set(self, *, held: bool) -> None:
        for suffix, descriptor in self.descriptors.items():
            with suppress(OSError):  # Some file systems lack such locks.
                if sys.platform == "linux":
                    kind = fcntl.F_RDLCK if held else fcntl.F_UNLCK
                    region = struct.pack("hhqqi4x", kind, os.SEEK_SET, *_IN_USE[suffix], 0)
                    fcntl.fcntl(descriptor, fcntl.F_OFD_SETLK, region)
                elif sys.platform != "win32" and not suffix:
                    # On macOS and the BSDs, this kind of lock keeps POSIX locks out.
                    kind = fcntl.LOCK_SH if held else fcntl.LOCK_UN
                    fcntl.flock(descriptor, kind | fcntl.LOCK_NB)


_pins: dict[tuple[int, int], _Pin] = {}
_pinning = RLock()


class Locks:
    """Those of one connection. Make them before its first statement."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._log: int | None = None
        status = file.stat()
        self._key = status.st_dev, status.st_ino
        with _pinning:
            self._pin = _pins.setdefault(self._key, _Pin())
            self._pin.users.add(self)

    def hold(self) -> None:
        """Once the connection has opened the log: keep it from being deleted or reset."""
        if sys.platform == "win32":
            return
        with _pinning, suppress(FileNotFoundError):  # There is no log in a rollback mode.
            self._log = os.open(f"{self._file}-wal", os.O_RDONLY)
            for suffix in _IN_USE:
                if suffix not in self._pin.descriptors:
                    self._pin.descriptors[suffix] = os.open(f"{self._file}{suffix}", os.O_RDONLY)
            self._pin.set(held=True)

    @property
    def is_deleted(self) -> bool:
        descriptor = self._pin.descriptors.get("")
        return descriptor is not None and not os.fstat(descriptor).st_nlink

    def log_header(self) -> bytes | None:
        """It changes with each commit, and reading it takes no lock."""
        descriptor = self._pin.descriptors.get("-shm")
        if sys.platform == "win32" or descriptor is None:
            return None
        return os.pread(descriptor, _HEADER_BYTES, 0)

    def take_turn(self) -> bool:
        """Become the only writer, if nobody else is. SQLite itself never locks the log."""
        if sys.platform != "win32" and self._log is not None:
            try:
                fcntl.flock(self._log, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError as error:
                return not isinstance(error, BlockingIOError)
        return True

    def end_turn(self) -> None:
        if sys.platform != "win32" and self._log is not None:
            with suppress(OSError):
                fcntl.flock(self._log, fcntl.LOCK_UN)

    def release(self, close_connection: Callable[[], None]) -> None:
        with _pinning:
            is_last = self._pin.users == {self}
            if is_last:  # Or SQLite could not remove the log.
                self._pin.set(held=False)
            close_connection()
            self._drop()
            if is_last:
                _pins.pop(self._key, None)

    def _drop(self) -> None:
        log, self._log, pin = self._log, None, self._pin
        pin.users.discard(self)
        if log is not None:
            os.close(log)
        while pin.descriptors and not pin.users:
            os.close(pin.descriptors.popitem()[1])


def drop_inherited() -> None:
    """In a forked child, whose descriptors would keep its parent's locks past the parent's end."""
    global _pinning
    _pinning = RLock()
    while _pins:
        for locks in list(_pins.popitem()[1].users):
            locks._drop()
