"""Many clients at once, beside a writer and a runaway query."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from tests.serving import RUNAWAY, SALLY_ANNE, serve
from tom_graph import World

CLIENTS = 32
SECONDS = 60
BOTH = """SELECT ?real ?held {
    GRAPH world:reality { name:coin tom:locatedIn ?real }
    GRAPH mind:anne { name:coin tom:locatedIn ?held } }"""
NESTED = "SELECT ?where { GRAPH mind:anne:sally:anne { name:marble tom:locatedIn ?where } }"


@pytest.mark.long
def test_32_clients_get_no_wrong_answer_and_no_unexplained_error(tmp_path):
    """The writer puts a coin in box 1, 2, 3 and so on. No answer may be older than its request."""
    written, asked = [0], Counter()

    def cells(response):
        assert response.status_code == 200, response.text
        [row] = response.json()["results"]["bindings"]
        return [cell["value"].rpartition("/")[2] for cell in row.values()]

    def write():
        while time.monotonic() < end:
            world.set("coin", object=f"box{written[0] + 1}", witnesses="anne")
            written[0] += 1
            time.sleep(0.2)

    def run_away():
        while time.monotonic() < end:
            assert server.sparql(RUNAWAY).json()["error"] == "QueryTimeoutError"
            asked["runaway"] += 1

    def read(number):
        for turn in count(number):
            if time.monotonic() >= end:
                return
            kind, floor = ("sparql", "deep sparql", "about", "ask")[turn % 4], written[0]
            if kind == "deep sparql":
                assert cells(server.sparql(NESTED)) == ["basket"]
            elif kind == "ask":
                answer = server.post("ask", question="Where does Sally think the marble is?").json()
                assert (answer["value"], answer["status"]) == ("basket", "false-belief")
            else:
                [box] = (
                    set(cells(server.sparql(f"{BOTH} # {turn % 3}")))
                    if kind == "sparql"
                    else [server.post("about", mind=["anne"], subject="coin").json()["value"]]
                )
                assert floor <= int(box.removeprefix("box")) <= written[0] + 1
            asked[kind] += 1

    with World(tmp_path / "world.tom") as world:
        world.add(SALLY_ANNE)
        world.set("coin", object="box0", witnesses="anne")
        with (
            serve(tmp_path / "world.tom", "--query-timeout", 5) as server,
            ThreadPoolExecutor(CLIENTS + 2) as threads,
        ):
            end = time.monotonic() + SECONDS
            jobs = [threads.submit(read, number) for number in range(CLIENTS)]
            for job in *jobs, threads.submit(write), threads.submit(run_away):
                job.result()
    print(f"{written[0]} writes; {dict(asked)}")
    assert len(asked) == 5
