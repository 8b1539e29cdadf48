"""Times our SPARQL endpoint against the Oxigraph server, and questions over HTTP and MCP."""

import asyncio
import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from benchmarks.measuring import Row, Run, duration, growth, mcp_timer
from benchmarks.workloads import RECORDS_A_SUBJECT, one_scenario
from tests.serving import serve
from tom_graph import World
from tom_graph.interfaces.cli.terminal import counted

TARGET = 1.5

_PREFIXES = "PREFIX tom: <urn:tom-graph:vocab#> PREFIX name: <urn:tom-graph:name/> "
_QUERIES = {
    "nothing to do": "ASK {}",
    "one subject": "SELECT * { GRAPH ?mind { name:thing%d tom:locatedIn ?where } }",
    "a grouping": "SELECT ?where (COUNT(*) AS ?n) { GRAPH ?mind { ?thing tom:locatedIn ?where } }"
    " GROUP BY ?where",
    "every belief": "SELECT * { GRAPH ?mind { ?thing tom:locatedIn ?where } }",
    "every quad": "SELECT * { GRAPH ?g { ?s ?p ?o } }",
}
_LOADING = "ASK { ?s ?p ?o }"
"""It makes our whole index, as the other server has been given its own."""
_SECONDS_EACH = 2.0
_FEWEST_ROUNDS = 5
_QUESTIONS = 500


@dataclass(frozen=True)
class Comparison:
    query: str
    is_repeated: bool
    """If so, ours may come from its memo of small results. If not, no text is sent twice."""
    rows: int
    ours: float
    oxigraph: float
    """The median in seconds, like `ours`."""


def compare_endpoints(records: int) -> list[Comparison]:
    """The two servers take turns, each on one connection that is kept open."""
    with (
        _store(records) as store,
        serve(store) as server,
        _oxigraph(store) as other,
        closing(HTTPConnection(urlsplit(server.url).netloc)) as ours,
        closing(HTTPConnection(other)) as theirs,
    ):
        subjects = records // RECORDS_A_SUBJECT
        _post(ours, "/sparql", _LOADING, "application/sparql-query")
        runs = [(name, False) for name in _QUERIES] + [("one subject", True)]
        return [_compare(name, is_repeated, subjects, ours, theirs) for name, is_repeated in runs]


def question_seconds(records: int) -> dict[str, float]:
    """The median time of asking what one agent holds on one subject."""
    subjects = records // RECORDS_A_SUBJECT
    asked = [{"mind": ["agent1"], "subject": f"thing{n % subjects}"} for n in range(_QUESTIONS)]
    with _store(records) as store:
        with serve(store) as server, closing(HTTPConnection(urlsplit(server.url).netloc)) as client:
            kind = "application/json"
            times = [_post(client, "/api/about", json.dumps(each), kind)[0] for each in asked]
        return {"HTTP": median(times), "MCP": asyncio.run(_over_mcp(store, asked))}


def _compare(
    name: str, is_repeated: bool, subjects: int, ours: HTTPConnection, theirs: HTTPConnection
) -> Comparison:
    def both(number: int) -> list[tuple[float, bytes]]:
        number = 0 if is_repeated else number
        text = f"{_PREFIXES}{_QUERIES[name].replace('%d', str(number % subjects))} # {number}"
        return [_post(each, "/sparql", text, "application/sparql-query") for each in (ours, theirs)]

    for each in ours, theirs:
        each.close()  # It may have been idle for longer than its server waits.
    (_, our_rows), (_, their_rows) = both(0)
    rows = _rows(our_rows)
    if rows != _rows(their_rows):
        raise AssertionError(f"The servers disagree on {name!r}.")
    for each in ours, theirs:
        each.close()
    rounds: list[list[float]] = []
    end = time.monotonic() + _SECONDS_EACH
    while len(rounds) < _FEWEST_ROUNDS or time.monotonic() < end:
        rounds.append([seconds for seconds, _ in both(len(rounds) + 1)])
    return Comparison(name, is_repeated, len(rows), *map(median, zip(*rounds, strict=True)))


def _post(client: HTTPConnection, path: str, text: str, kind: str) -> tuple[float, bytes]:
    headers = {"Content-Type": kind, "Accept": "application/sparql-results+json"}
    began = time.perf_counter()
    client.request("POST", path, text.encode(), headers)
    response = client.getresponse()
    body = response.read()
    seconds = time.perf_counter() - began
    if response.status != 200:
        raise AssertionError(f"{response.status}: {body[:200]!r}")
    return seconds, body


def _rows(body: bytes) -> list[str]:
    results = json.loads(body)
    rows = [results["boolean"]] if "boolean" in results else results["results"]["bindings"]
    return sorted(json.dumps(row, sort_keys=True) for row in rows)


async def _over_mcp(store: Path, asked: list[dict[str, object]]) -> float:
    async with mcp_timer(store) as call:
        return median([await call("beliefs", each) for each in asked])


@contextmanager
def _store(records: int) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "world.tom")
        with World(path) as world:
            world.add(one_scenario(records, 1))
        yield path


@contextmanager
def _oxigraph(store: Path) -> Iterator[str]:
    """Its server on our export, loaded and optimised as its manual advises."""
    program = Path(sys.executable).with_name("oxigraph")
    quads, location = store.with_suffix(".nq"), ["--location", str(store.with_suffix(".db"))]
    with World(store) as world:
        world.export(quads)
    for command in ["load", "--file", str(quads)], ["optimize"]:
        subprocess.run([program, *command, *location], check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    command = ["serve-read-only", "--bind", address, *location]
    with subprocess.Popen([program, *command], stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr and "Listening" in process.stderr.readline()
            yield address
        finally:
            process.terminate()


def served(run: Run) -> Iterator[Row]:
    records = run.size(2000)
    for each in compare_endpoints(records):
        rows = counted(each.rows, "row")
        what = f"SPARQL, {each.query} ({rows}){', repeated' * each.is_repeated}"
        yield growth(f"{what}, against the Oxigraph server", each.oxigraph, each.ours, TARGET)
    for interface, seconds in question_seconds(records).items():
        yield Row(f"A question over {interface}", duration(seconds))
