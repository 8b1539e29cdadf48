"""Every request ends, by its limits or with its client, and none holds up another."""

import socket
from contextlib import ExitStack

import psutil
import pytest

from tests.serving import LONG, RUNAWAY, SALLY_ANNE, TOO_DEEP, eventually, is_answered, serve, token
from tom_graph import World
from tom_graph.interfaces.http.workers import MOST_SLOW

SLOW = {
    "listing": ("/api/records", TOO_DEEP),
    "index": ("/sparql", {"query": "ASK { ?s ?p ?o }", **TOO_DEEP}),
    "query": ("/sparql", {"query": RUNAWAY, "scenario": ""}),
}
WHERE = "SELECT ?where { GRAPH mind:sally { name:marble tom:locatedIn ?where } }"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with World(path := tmp_path_factory.mktemp("bounds") / "world.tom") as world:
        world.add(SALLY_ANNE + LONG)
    return path


@pytest.fixture(scope="module")
def admin(store):
    return token(store, "root", admin=True)


@pytest.fixture(scope="module")
def server(store):
    with serve(store, "--public", "--request-timeout", 600, "--query-timeout", 600) as server:
        yield server


def ask_quickly(server, admin):
    assert server.post("about", mind=["sally"], subject="marble").json()["value"] == "basket"
    item = {"event": "set", "subject": "bell", "object": "tower"}
    assert server.post("items", admin, items=[item]).json()["added"] == 1
    assert "basket" in server.sparql(WHERE, scenario="").text


@pytest.mark.parametrize("kind", SLOW)
def test_slow_work_holds_up_nobody_and_stops_when_its_client_leaves(server, admin, kind):
    path, fields = SLOW[kind]
    ask_quickly(server, admin)
    before = server.processor_seconds()
    with server.leave_waiting(path, **fields) as slow:
        eventually(lambda: server.processor_seconds() > before + 0.3)
        ask_quickly(server, admin)
        assert not is_answered(slow)
    eventually(server.is_at_rest)


@pytest.mark.long
def test_more_slow_requests_than_places_still_leave_room_for_quick_ones(server, admin):
    with ExitStack() as stack:
        waiting = [
            stack.enter_context(server.leave_waiting("/api/records", **TOO_DEEP))
            for _ in range(MOST_SLOW + 3)
        ]
        for _ in range(10):
            ask_quickly(server, admin)
        assert server.post("conflicts", scenario="").json()
        assert not any(map(is_answered, waiting))
    eventually(server.is_at_rest)


def test_limits_of_time_and_size(store, admin):
    with serve(store, "--public", "--request-timeout", 1, "--response-limit", 1) as server:
        eventually(lambda: server.post("agents").status_code == 200)
        position = server.get("/api/world").json()["position"]
        many = [{"event": "set", "subject": n, "object": "bin"} for n in map(str, range(200_000))]
        for response in (
            server.post("records", **TOO_DEEP),
            server.sparql("ASK { ?s ?p ?o }", **TOO_DEEP),
            server.post("items", admin, items=many),
        ):
            assert (response.status_code, response.json()["error"]) == (503, "RequestTimeoutError")
        with World(store) as world:
            assert world.position == position
            world.agent("late")  # The stopped write has let go of the store.
            for n in range(4):
                world.scenario("wide").add(
                    {"EntityID": "ann", "Proposition": f"p{n}", "EntityLabel": "x" * 400_000}
                )
        for route in "records", "export":
            eventually(lambda r=route: server.post(r, scenario="wide").status_code == 413)
        address = server.client.base_url.host, server.client.base_url.port
        with socket.create_connection(address, timeout=60) as client:
            client.sendall(
                b"POST /api/ask HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n"
            )
            assert client.recv(100).startswith(b"HTTP/1.1 408")


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_no_worker_outlives_the_server(store, ending):
    def is_running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    with serve(store, "--public") as server:
        server.post("agents")
        before = server.processor_seconds()
        with server.leave_waiting("/api/records", **TOO_DEEP):
            eventually(lambda: server.processor_seconds() > before + 1)
            family = server.family()
            getattr(family[0], ending)()
            eventually(lambda: not any(map(is_running, family)))


def test_a_store_that_is_replaced_is_followed(tmp_path):
    with World(store := tmp_path / "world.tom") as world:
        world.add(SALLY_ANNE)
    with serve(store) as server:
        assert "basket" in server.sparql(WHERE).text
        for file in tmp_path.glob("world.tom*"):
            file.unlink()
        eventually(lambda: server.post("agents").status_code == 503)
        with World(store) as world:
            world.set("marble", object="tin", witnesses="sally")
        eventually(lambda: server.post("agents").json() == ["sally"])
        eventually(lambda: "tin" in server.sparql(WHERE).text)


def test_a_store_that_was_there_for_a_moment_is_not_served_on(tmp_path):
    World(store := tmp_path / "world.tom").close()
    with serve(store) as server:
        for _ in range(3):
            for file in tmp_path.glob("world.tom*"):
                file.unlink()
            eventually(lambda: server.post("agents").status_code == 503)
            with World(store) as world:
                world.agent("sally")
            eventually(lambda: server.post("agents").json() == ["sally"])


def test_workers_see_what_is_supposed_beside_a_store(store, tmp_path):
    (facts := tmp_path / "facts.ttl").write_text("<urn:a> <urn:is> <urn:b> .")
    with serve(store, "--public", "--facts", facts) as server:
        assert server.post("about", subject="urn:a").json()["value"] == "urn:b"
        assert server.sparql("ASK { <urn:a> <urn:is> <urn:b> }", scenario="").json()["boolean"]
