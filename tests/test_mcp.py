"""The MCP server, through the SDK's own client."""

import asyncio
import json
import re
import sys
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters

from tests.serving import SALLY_ANNE
from tom_graph import World

AIMS = [
    {"declare": "desire", "who": "sally", "predicate": "has", "object": "marble"},
    {"declare": "directive", "kind": "must-not-know", "who": "anne", "subject": "party", "id": "d"},
    {"event": "set", "subject": "party", "object": "garden", "witnesses": ["sally"]},
]
SLIP = {"speaker": "sally", "to": ["anne"], "subject": "party", "object": "garden"}


class Session:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    async def refusal(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text

    async def tools(self):
        return {tool.name: tool for tool in (await self.client.list_tools()).tools}


@asynccontextmanager
async def connected(store, *options):
    arguments = ["-m", "tom_graph", "mcp", str(store), *options]
    async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
        yield Session(client)


def test_an_agent_records_asks_predicts_and_checks(tmp_path):
    async def session():
        async with connected(tmp_path / "new.tom") as mcp:
            assert (await mcp.call("record", items=SALLY_ANNE + AIMS))["added"] == 7
            assert (await mcp.call("cast"))["agents"] == ["anne", "sally"]
            answer = await mcp.call("ask", question="Where will Sally look for the marble?")
            assert (answer["value"], answer["status"]) == ("basket", "false-belief")
            knowers = await mcp.call("who_knows", subject="marble")
            assert (knowers["know"], knowers["wrong"]) == (["anne"], ["sally"])
            assert "box" in (await mcp.call("why", mind=["sally"], subject="marble"))["why"]
            forecast = await mcp.call("predict", mind=["sally"])
            assert forecast["predictions"][0]["succeeds"] is False
            goal = "Sally knows where the marble is"
            plan = (await mcp.call("plan", formula=goal, actors="anne"))["plans"][0]
            assert (await mcp.call("holds", formula=goal, what_if=plan["items"]))["value"]
            wanted = await mcp.call("likely_goals", mind=["anne", "sally"], options=["marble"])
            assert wanted["goals"][0]["object"] == "marble"
            places = await mcp.call("likely_places", mind=["sally"], thing="marble")
            assert places["places"]["basket"] == 1
            assert (await mcp.call("may_say", **SLIP))["directives"] == ["d"]
            assert (await mcp.call("may_say", **SLIP | {"subject": "marble"}))["allowed"]
            told = [{"event": "tell", **SLIP}]
            held = await mcp.call("beliefs", mind=["anne"], subject="party", what_if=told)
            assert held["beliefs"][0]["value"] == "garden"
            assert "Did you mean 'sally'?" in await mcp.refusal("beliefs", mind=["saly"])

    asyncio.run(session())
    with World(tmp_path / "new.tom", create=False) as world:
        assert world.position == 7


def test_the_examples_in_the_descriptions_work_and_no_tool_takes_a_path(tmp_path):
    (file := tmp_path / "items.json").write_text(json.dumps(SALLY_ANNE))

    async def session():
        async with connected(tmp_path / "new.tom") as mcp:
            tools = await mcp.tools()
            writing = [name for name, tool in tools.items() if not tool.annotations.read_only_hint]
            assert writing == ["record", "say"]
            text = tools["record"].description
            items = [json.loads(line) for line in text.splitlines() if line.startswith("{")]
            assert (await mcp.call("record", items=items[:-1]))["added"] == len(items) - 1
            story = text.rpartition("sentences: ")[2].strip('"\n')
            await mcp.call("record", story=story, scenario="story")
            for question in re.findall(r'"([^"]+)"', tools["ask"].description):
                assert (await mcp.call("ask", question=question, scenario="story"))["value"]
            for given in {"items": str(file)}, {"items": [str(file)]}, {"story": str(file)}:
                await mcp.refusal("record", scenario="empty", **given)

    asyncio.run(session())


def test_as_an_agent_it_knows_and_does_only_what_that_agent_can(tmp_path):
    async def session(world):
        async with connected(tmp_path / "world.tom", "--as", "sally") as mcp:
            assert {"who_knows", "plan"}.isdisjoint(await mcp.tools())
            world.add(SALLY_ANNE + AIMS)
            told = [
                await mcp.call("why", mind=["sally"], subject="marble"),
                await mcp.call("beliefs", mind=["sally", "anne"]),
                await mcp.call("predict", mind=["sally"]),
                await mcp.refusal("beliefs", mind=[]),
                await mcp.call("ask", question="Where does Anne think the marble is?"),
                await mcp.refusal("beliefs", mind=["sally"], what_if=SALLY_ANNE[:1]),
                await mcp.refusal("record", items=[{"event": "leave", "who": "anne"}]),
                await mcp.refusal(
                    "record", items=[{"event": "look", "who": "sally", "into": "bo"}]
                ),
            ]
            assert "basket" in str(told) and not re.search("box|false-belief", str(told))
            assert not (await mcp.call("may_say", **SLIP))["allowed"]
            await mcp.call("record", items=[{"event": "enter", "who": "sally", "place": "room"}])

    with World(tmp_path / "world.tom") as world:
        asyncio.run(session(world))
        assert world.mind("anne").about("sally").value == "room"
    assert '"action":"why"' in (tmp_path / "world.tom.access.jsonl").read_text()


def test_an_assistant_records_what_it_heard_and_is_briefed(tmp_path):
    day = {"subject": "launch", "predicate": "day"}
    moved = {"speaker": "ann", "text": "Moved to Thursday!", "id": "m2"}

    async def session():
        async with connected(tmp_path / "new.tom", "--as", "bot") as mcp:
            team = {"declare": "group", "name": "#launch", "members": ["ann", "cy", "bot"]}
            await mcp.call("record", items=team)
            tuesday = json.dumps(day | {"object": "Tuesday"})
            await mcp.call("say", speaker="ann", text="Tuesday.", to="#launch", claims=tuesday)
            await mcp.call("say", **moved, to="bot", claims=day | {"object": "Thursday"})
            assert "perceived" in await mcp.refusal("say", speaker="ann", text="Psst", to="cy")
            own = await mcp.call("recall", mind="bot", query="when is the launch")
            assert [each["text"] for each in own["messages"]] == [moved["text"], "Tuesday."]
            seen = await mcp.call("recall", mind=["bot", "cy"])
            assert [each["text"] for each in seen["messages"]] == ["Tuesday."]
            await mcp.refusal("recall", mind="cy")
            await mcp.refusal("briefing", agent="ann")
            briefed = await mcp.call("briefing", agent="bot", audience="#launch")
            assert "Keep from Cy that the day of the launch is Thursday" in briefed["text"]
            reply = await mcp.client.call_tool("beliefs", {"mind": ["bot"], "subject": "launch"})
            (belief,) = json.loads(reply.content[0].text)["beliefs"]
            assert belief["value"] == "Thursday" and "ruled_out" not in belief

    asyncio.run(session())


def test_an_unknown_argument_is_refused_by_every_tool(tmp_path):
    async def session():
        async with connected(tmp_path / "new.tom") as mcp:
            for name, tool in (await mcp.tools()).items():
                assert tool.input_schema["additionalProperties"] is False
                assert "Did you mean 'scenario'?" in await mcp.refusal(name, scenario_name="x")
            for option in {"access": "private"}, {"what_if": SALLY_ANNE}:
                assert "not an argument" in await mcp.refusal("record", items=SALLY_ANNE, **option)
            assert (await mcp.call("cast"))["agents"] == []

    asyncio.run(session())


def test_arguments_are_read_as_models_send_them(tmp_path):
    first, second, third, fourth = SALLY_ANNE

    async def session():
        async with connected(tmp_path / "new.tom") as mcp:
            for items in first, json.dumps(second), [json.dumps(third)], json.dumps([fourth]):
                assert (await mcp.call("record", items=items, story=None))["added"] == 1
            for mind in "sally", '["anne", "sally"]':
                held = await mcp.call("beliefs", mind=mind, subject="marble", what_if="null")
                assert held["beliefs"][0]["value"] == "basket"
            await mcp.refusal("beliefs", mind=None)
            nulls = {"predicate": None, "negated": None}
            assert (await mcp.call("may_say", **SLIP | nulls | {"to": "anne"}))["allowed"]
            where = {"question": "Where is the marble?"}
            assert (await mcp.call("ask", **where, scenario="default"))["value"] == "box"
            assert (await mcp.call("ask", **where, at="left"))["value"] == "basket"
            knows = "Does Sally know where the marble is?"
            assert (await mcp.call("ask", question=knows, at="left"))["value"] == "yes"
            timed = "Where was the marble at the beginning?"
            assert "time of its own" in await mcp.refusal("ask", question=timed, at="left")
            with World(tmp_path / "new.tom") as world:
                world.scenario("default").set("marble", object="tin")
            assert (await mcp.call("ask", **where, scenario="default"))["value"] == "tin"

    asyncio.run(session())
