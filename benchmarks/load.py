"""What a quick request takes beside slow ones, and how soon those stop when their clients leave."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count
from statistics import median

from benchmarks.measuring import Row, Run, duration, seconds
from tests.serving import (
    LONG,
    RUNAWAY,
    SALLY_ANNE,
    TOO_DEEP,
    Server,
    eventually,
    is_answered,
    serve,
)
from tom_graph import World

TARGET = 0.25
"""The longest wait, as a share of the time for which the slow work ran. Waiting for it gives 1."""

_SECONDS_EACH = 10
_LISTING = "/api/records", TOO_DEEP
_SLOW = {
    "a slow listing": [_LISTING],
    "the making of an index": [("/sparql", {"query": "ASK { ?s ?p ?o }", **TOO_DEEP})],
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
        yield Row("A question and a query, alone", duration(median(_quick_times(server))))
        for name, requests in _SLOW.items():
            with ExitStack() as waiting:
                sent = (server.leave_waiting(path, **fields) for path, fields in requests)
                clients = list(map(waiting.enter_context, sent))
                times = _quick_times(server)
                for client in filter(is_answered, clients):
                    raise AssertionError(f"{name} ended: {client.getresponse().read(300)!r}")
            stopping = seconds(lambda: eventually(server.is_at_rest))
            measured = f"{duration(median(times))}, at worst {duration(max(times))}"
            measured += f"; at rest {duration(stopping)} after its client left"
            yield Row(f"… beside {name}", measured, max(times) / sum(times), None, TARGET)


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
