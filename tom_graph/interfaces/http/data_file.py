"""A data file that is served, and read again whenever it changes."""

import logging
import re
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path

from tom_graph.values.errors import TomGraphError
from tom_graph.world import World

_PLACE = re.compile(r"\b(?:line|row) \d+")


class DataFile:
    """A `with` block gives its first reading."""

    def __init__(self, path: Path, opening: Callable[[], AbstractContextManager[World]]) -> None:
        self.trouble: str | None = None
        """Why the last reading failed. It quotes nothing, as any reader is told."""
        self._path = path
        self._opening = opening
        self._stamp = self._current_stamp()
        self._readings: deque[ExitStack] = deque()

    def __enter__(self) -> World:
        return self._read()

    def __exit__(self, *_: object) -> None:
        while self._readings:
            self._readings.pop().close()

    def has_changed(self) -> bool:
        return self._current_stamp() != self._stamp

    def read_again(self) -> World | None:
        self._stamp = self._current_stamp()
        try:
            world = self._read()
        except (TomGraphError, OSError) as error:
            logging.getLogger("uvicorn.error").error("%s", error)
            place = _PLACE.search(getattr(error, "where", None) or "")
            problem = f"cannot be read{f' at {place[0]}' if place else ''}"
            self.trouble = f"The served file {problem if self._stamp else 'has gone'}."
            return None
        self.trouble = None
        return world

    def _read(self) -> World:
        reading = ExitStack()
        world = reading.enter_context(self._opening())
        self._readings.append(reading)
        if len(self._readings) > 2:  # The one before is in use until the server has changed over.
            self._readings.popleft().close()
        return world

    def _current_stamp(self) -> tuple[int, ...] | None:
        """A pipe has none: it can be read only once."""
        with suppress(OSError):
            if self._path.is_file():
                status = self._path.stat()
                return status.st_ino, status.st_size, status.st_mtime_ns
        return None
