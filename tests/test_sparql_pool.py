"""The query workers: what they refuse, and that they survive what they are given."""

import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tom_graph.reasoning.sparql import snapshots
from tom_graph.reasoning.sparql.pool import (
    Pool,
    Query,
    QueryError,
    QueryMemoryError,
    QueryTimeoutError,
)
from tom_graph.reasoning.sparql.snapshots import Snapshot
from tom_graph.values.errors import LimitError

QUADS = [f'<urn:s:{n}> <urn:p> "{n}" <urn:g:{n % 2}> .\n'.encode() for n in range(200)]
SNAPSHOT = Snapshot(QUADS)
COUNT = "SELECT (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } }"
PRODUCT = "{ GRAPH ?g { ?a ?p ?b . ?c ?p ?d . ?e ?p ?f . ?h ?p ?i . ?j ?p ?k . ?l ?p ?m } }"


@pytest.fixture(scope="module")
def pool():
    pool = Pool(3)
    yield pool
    pool.close()


@pytest.fixture
def listener():
    """An address of our own, which must never be called."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}/"
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def ask(pool, text, snapshot=SNAPSHOT, **options):
    with pool.run(Query(text, rows_type="text/csv", **options), snapshot, {}) as reply:
        return b"".join(reply.chunks).decode().split()[-1]


@pytest.mark.parametrize(
    "text",
    [
        "ASK { SERVICE <URL> { ?s ?p ?o } }",
        "ASK { sErViCe SILENT <URL> { ?s ?p ?o } }",
        "ASK { # a comment\rSERVICE<URL>{ ?s ?p ?o } }",
        "SELECT * { FILTER EXISTS { SERVICE <URL> { ?s ?p ?o } } }",
        "LOAD <URL>",
        "# a comment\nPREFIX a: <urn:a> INSERT DATA { a:a a:b a:c }",
        "DROP ALL",
    ],
)
def test_service_and_updates_are_refused(pool, listener, text):
    with pytest.raises(QueryError, match="is refused"):
        ask(pool, text.replace("URL", listener), seconds=2)


@pytest.mark.parametrize("word", ["\\u0053ERVICE", "SERVI\\U00000043E", "\u017fERVICE"])
def test_service_spelt_in_other_ways_is_no_query(pool, listener, word):
    with pytest.raises(QueryError):
        ask(pool, f"ASK {{ {word} <{listener}> {{ ?s ?p ?o }} }}", seconds=2)


def test_the_words_are_harmless_in_strings_comments_and_names(pool):
    text = """# LOAD the SERVICE
        PREFIX service: <urn:service:> SELECT ?service { BIND ("SERVICE" AS ?service) }"""
    assert ask(pool, text) == "SERVICE"


def test_from_and_dataset_parameters_pick_local_graphs(pool, listener):
    count = "SELECT (COUNT(*) AS ?n) {} {{ ?s ?p ?o }}"
    assert ask(pool, count.format("")) == "0"
    assert ask(pool, count.format("FROM <urn:g:1>")) == "100"
    assert ask(pool, count.format(f"FROM <{listener}>")) == "0"
    assert ask(pool, count.format("FROM <urn:g:1>"), default_graphs=("urn:g:0", "urn:g:1")) == "200"
    assert ask(pool, COUNT, named_graphs=("urn:g:0",)) == "100"


def test_a_runaway_query_is_killed_while_others_are_served(pool):
    with ThreadPoolExecutor(4) as threads:
        runaway = threads.submit(ask, pool, f"SELECT (COUNT(*) AS ?n) {PRODUCT}", seconds=1)
        assert set(threads.map(lambda _: ask(pool, COUNT), range(30))) == {"200"}
        with pytest.raises(QueryTimeoutError, match="1 seconds"):
            runaway.result()
    assert ask(pool, COUNT) == "200"


def test_a_query_is_killed_at_its_memory_limit(pool):
    with pytest.raises(QueryMemoryError, match="100 MiB"):
        ask(pool, f"SELECT * {PRODUCT} ORDER BY ?b", memory=100 << 20, seconds=10)


def test_malformed_deep_and_long_queries_get_errors(pool):
    with pytest.raises(QueryError, match="line 2"):
        ask(pool, "SELECT *\n{ ?service }")
    with pytest.raises(QueryError, match="nested too deeply"):
        ask(pool, "ASK " + "{" * 100_000 + "}" * 100_000)
    with pytest.raises(LimitError, match="longer than"):
        ask(pool, COUNT + " " * 300_000)
    assert ask(pool, COUNT) == "200"


def test_results_stream_and_can_be_abandoned(pool):
    with pool.run(Query(f"SELECT * {PRODUCT}"), SNAPSHOT, {}) as reply:
        assert next(reply.chunks).startswith(b'{"head"')
    assert ask(pool, COUNT) == "200"


def test_a_large_snapshot_is_shared_on_disk_and_then_removed(pool, monkeypatch):
    monkeypatch.setattr(snapshots, "IN_MEMORY_BYTES", 1000)
    large = Snapshot(QUADS)
    larger = Snapshot([b"<urn:a> <urn:b> <urn:c> <urn:d> .\n"], over=large)
    assert (ask(pool, COUNT, large), ask(pool, COUNT, larger)) == ("200", "201")
    folder = large.folder
    assert folder.is_dir()
    del large
    assert not folder.exists()


def test_an_unguarded_script_runs_once(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("from tom_graph import World\nprint(bool(World().query('ASK {}')))")
    done = subprocess.run([sys.executable, "-X", "dev", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("True\n", "")
