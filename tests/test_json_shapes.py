"""A result has the same JSON in Python, on the command line, over HTTP and over MCP."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from tests.command import run
from tests.serving import serve
from tests.test_mcp import connected
from tom_graph import World

QUESTION = "Where will sally look for the marble?"
IN_BOX = {"subject": "marble", "predicate": "located_in", "object": "box"}
SLIP = {"event": "tell", "speaker": "anne", "to": ["bob"], "subject": "party", "object": "garden"}
ITEMS = [
    {"event": "enter", "who": ["sally", "anne"], "place": "room"},
    {"event": "move", "what": "marble", "to": "basket", "by": "sally"},
    {"event": "set", "subject": "party", "object": "garden"},
    {"event": "leave", "who": "sally"},
    {"event": "move", "what": "marble", "to": "box", "by": "anne", "id": "moved"},
    {"declare": "agent", "name": "bob"},
    {"declare": "desire", "who": "sally", "predicate": "has", "object": "marble"},
    {"declare": "directive", "kind": "must-not-know", "who": ["sally", "bob"], "subject": "party"},
]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return tmp_path_factory.mktemp("shapes") / "world.tom"


@pytest.fixture(scope="module")
def world(store):
    with World(store) as world:
        world.add(ITEMS)
        yield world


@pytest.fixture(scope="module")
def printed(world, store):
    return lambda command, *words: json.loads(run(command, store, *words, "--json").stdout)


@pytest.fixture(scope="module")
def served(world, store):
    """A route's result, which must fit its schema in OpenAPI."""
    with serve(store) as server:
        document = server.get("/openapi.json").json()

        def served(route, **fields):
            response = document["paths"][f"/api/{route}"]["post"]["responses"]["200"]
            schema = response["content"]["application/json"]["schema"]
            result = server.post(route, **fields).json()
            Draft202012Validator(schema | {"components": document["components"]}).validate(result)
            return result

        yield served


def test_an_answer(world, printed, served):
    answer = world.ask(QUESTION)
    assert printed("ask", QUESTION) == answer.as_json()
    assert served("ask", question=QUESTION) == answer.as_json(why=False)
    proof = served("why", mind=["sally"], subject="marble")
    assert printed("why", QUESTION) == answer.as_json()["proof"] == proof


def test_a_belief(world, served):
    belief = world.mind("sally").believes(*IN_BOX.values()).as_json()
    assert (belief["holds"], belief["believes"], belief["status"]) == (False, False, "unknown")
    assert (belief["value"], belief["answer"]["status"]) == ("basket", "false-belief")
    assert belief.pop("why") == belief.pop("proof")["text"]
    assert served("believes", mind=["sally"], **IN_BOX) == belief


def test_a_forecast(world, printed, served):
    forecast = world.mind("sally").predict().as_json()
    assert served("predict", mind=["sally"]) == forecast
    assert printed("predict", "sally") == forecast["predictions"] != []


@pytest.mark.parametrize("name", ["misunderstandings", "directives"])
def test_what_is_foreseen(world, printed, served, name):
    found = [each.as_json() for each in getattr(world, name)()]
    assert printed(name) == served(name) == found
    assert found[0]["scenario"] == {"name": "", "instance": ""}


def test_a_verdict(world, printed, served):
    verdict = world.check([SLIP]).as_json()
    assert printed("check", json.dumps(SLIP)) == verdict
    assert [each["directive"] for each in verdict["violations"]] == verdict["directives"] != []
    assert served("check", items=[SLIP]) == verdict


def test_listings(printed, served):
    assert printed("conflicts") == served("conflicts") != []
    assert printed("changes") == served("changes")
    assert printed("audit", "moved") == served("audit", id="moved")


def test_the_tools(world, store):
    async def session():
        async with connected(store) as mcp:
            tools = await mcp.tools()
            assert all(tool.output_schema["type"] == "object" for tool in tools.values())
            answer = world.ask(QUESTION).as_json()
            del answer["proof"]
            assert await mcp.call("ask", question=QUESTION) == answer
            forecast = world.mind("sally").predict().as_json()
            assert await mcp.call("predict", mind=["sally"]) == forecast

    asyncio.run(session())


def test_the_core_needs_no_pydantic():
    story = Path(__file__).parents[1] / "examples" / "sally-anne.txt"
    program = (
        "import sys; from tom_graph import World; world = World(); world.add(sys.argv[1]);"
        " world.ask('Where is the marble?').as_json(); assert 'pydantic' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program, story], check=True)
