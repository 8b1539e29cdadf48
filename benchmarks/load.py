"""What a quick request takes beside slow ones, and how soon those stop when their clients leave."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count
from statistics import median

from benchmarks.measuring import Row, Run, duration, seconds
from tests.serving import LONG, RUNAWAY, SALLY_ANNE, TOO_DEEP, Server, eventually, serve
from tom_graph import World

TARGET = 5
"""Slow work takes its share of the cores, though nothing waits for it."""

_SECONDS_EACH = 6
_LISTING = "/api/records", TOO_DEEP
_SLOW = {
    "a slow listing": [_LISTING],
    "the making of an index": [("/sparql", {"query": "ASK {}", **TOO_DEEP})],
    "a runaway query": [("/sparql", {"query": RUNAWAY, "scenario": ""})],
    "eight slow listings": [_LISTING] * 8,
}
_WHERE = "SELECT ?where { GRAPH mind:sally { name:marble tom:locatedIn ?where } }"
_numbers = count()


def under_load(run: Run) -> Iterator[Row]:
    with World(store := run.folder / "world.tom") as world:
        world.add(SALLY_ANNE + LONG)
    with serve(store) as server:
        _quick_times(server)
        alone = median(_quick_times(server))
        yield Row("A question and a query, alone", duration(alone))
        for name, requests in _SLOW.items():
            with ExitStack() as waiting:
                for path, fields in requests:
                    waiting.enter_context(server.leave_waiting(path, **fields))
                times = _quick_times(server)
            stopping = seconds(lambda: eventually(server.is_at_rest))
            measured = f"{duration(median(times))}, at worst {duration(max(times))}"
            measured += f"; at rest {duration(stopping)} after its client left"
            target = TARGET if len(requests) == 1 else None
            yield Row(f"… beside {name}", measured, median(times) / alone, None, target)


def _quick_times(server: Server) -> list[float]:
    def ask() -> None:
        answer = server.post("about", mind=["sally"], subject="marble")
        rows = server.sparql(f"{_WHERE} # {next(_numbers)}", scenario="")
        if "basket" not in answer.text or "basket" not in rows.text:
            raise AssertionError(answer.text + rows.text)

    times, end = [], time.monotonic() + _SECONDS_EACH
    while time.monotonic() < end:
        times.append(seconds(ask))
    return times
