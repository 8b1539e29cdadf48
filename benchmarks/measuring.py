"""Timing, and the rows of the report."""

import os
import subprocess
import sys
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import msgspec
import psutil

COMMAND = [sys.executable, "-m", "tom_graph"]


@dataclass(frozen=True)
class Run:
    """What every measurement is given."""

    seed: int
    scale: float
    folder: Path

    def size(self, full: int) -> int:
        return max(10, round(full * self.scale))


@dataclass(frozen=True)
class Row:
    what: str
    measured: str
    ratio: float | None = None
    at_least: float | None = None
    at_most: float | None = None

    @property
    def is_met(self) -> bool:
        ratio = self.ratio or 0
        return (self.at_least or 0) <= ratio <= (self.at_most or float("inf"))

    def __str__(self) -> str:
        ratio = "" if self.ratio is None else f"{self.ratio:,.2f}"
        target = f"≥ {self.at_least}" if self.at_least else f"≤ {self.at_most or ''}"
        verdict = f"{target}{'' if self.is_met else ', **missed**'}"
        shown = verdict if self.at_least or self.at_most else ""
        return f"| {self.what} | {self.measured} | {ratio} | {shown} |"


def growth(what: str, small: float, large: float, at_most: float | None = None) -> Row:
    return Row(what, f"{duration(large)} against {duration(small)}", large / small, None, at_most)


def seconds(action: Callable[[], object]) -> float:
    start = perf_counter()
    action()
    return perf_counter() - start


def in_turn(*actions: Callable[[], object], rounds: int) -> list[float]:
    """The median time of each. They take turns, so that a busy moment falls on all alike."""
    times = [[seconds(action) for action in actions] for _ in range(rounds)]
    return [median(column) for column in zip(*times, strict=True)]


def duration(time: float) -> str:
    unit, size = next((pair for pair in (("s", 1), ("ms", 1e-3)) if time >= pair[1]), ("µs", 1e-6))
    return f"{time / size:,.0f} {unit}" if time / size >= 100 else f"{time / size:.3g} {unit}"


def mebibytes(size: int) -> str:
    return f"{size / 2**20:,.0f} MiB"


class PeakMemory:
    """The most that a process and its children held at once, sampled ten times a second."""

    def __init__(self, pid: int | None = None) -> None:
        self.bytes = 0
        self._process = psutil.Process(pid or os.getpid())
        self._done = threading.Event()
        self._sampler = threading.Thread(target=self._sample)

    def __enter__(self) -> "PeakMemory":
        self._sampler.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._sampler.join()

    def _sample(self) -> None:
        while not self._done.wait(0.1):
            try:
                family = [self._process, *self._process.children(recursive=True)]
                self.bytes = max(self.bytes, sum(each.memory_info().rss for each in family))
            except psutil.Error:
                continue


def command(*arguments: object, program: Sequence[str] = COMMAND) -> tuple[float, int]:
    """The time and the peak memory of a command whose output is thrown away."""
    start = perf_counter()
    words = [*program, *map(str, arguments)]
    with (
        subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process,
        PeakMemory(process.pid) as peak,
    ):
        _, errors = process.communicate()
        elapsed = perf_counter() - start
    if process.returncode:
        raise RuntimeError(f"{words} failed: {errors.decode()}")
    return elapsed, peak.bytes


@asynccontextmanager
async def mcp_timer(store: Path) -> AsyncIterator[Callable[..., Awaitable[float]]]:
    """It starts the server, and gives a function that times one call of a tool."""
    from mcp import Client, StdioServerParameters

    server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp", str(store)])
    async with Client(server) as client:

        async def call(tool: str, fields: dict[str, Any]) -> float:
            start = perf_counter()
            if (result := await client.call_tool(tool, fields)).is_error:
                raise AssertionError(result.content)
            return perf_counter() - start

        yield call


def write_lines(path: Path, items: Iterable[dict[str, Any]]) -> Path:
    with path.open("wb") as file:
        file.writelines(msgspec.json.encode(item) + b"\n" for item in items)
    return path
