"""A running world through HTTP, MCP and the command line, after 100,000 events against 1,000."""

import asyncio
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

from benchmarks import workloads
from benchmarks.live import ONE_MIND
from benchmarks.measuring import Row, Run, command, growth, mcp_timer, seconds, write_lines
from benchmarks.workloads import LIVE_AGENTS, LIVE_THINGS, Json
from tests.serving import serve
from tom_graph import World
from tom_graph.engine.grants import Grant
from tom_graph.governance.tokens import Tokens

Times = dict[str, float]

_WARM_ROUNDS = 300
_ROUNDS = 40
_COMMAND_ROUNDS = 5


def live_interfaces(run: Run) -> Iterator[Row]:
    small, large = (_times(run, count) for count in (1000, run.size(100_000)))
    for what in small:
        yield growth(what, small[what], large[what])


def _times(run: Run, count: int) -> Times:
    events, rng = workloads.live_world(10**9, run.seed), Random(run.seed)
    with World(store := run.folder / f"{count}.tom") as world:
        world.add(islice(events, count + 130))
    over_mcp = asyncio.run(_over_mcp(store, events, rng))
    return _over_http(store, events, rng) | over_mcp | _commands(store, events, rng)


def _question(rng: Random) -> Json:
    return {"mind": rng.sample(LIVE_AGENTS, rng.randint(1, 2)), "subject": rng.choice(LIVE_THINGS)}


def _over_http(store: Path, events: Iterator[Json], rng: Random) -> Times:
    token = Tokens(Path(f"{store}.tokens")).create(Grant(name="game", write=True))
    with serve(store) as server:

        def post(route: str, **fields: object) -> Any:
            return server.post(route, token, **fields).raise_for_status().json()

        def event() -> int:
            return int(post("items", items=[next(events)])["position"])

        def after_an_event(action: Callable[[int], object], rounds: int = _ROUNDS) -> float:
            return median(seconds(partial(action, event())) for _ in range(rounds))

        return {
            "HTTP: a question": after_an_event(
                lambda _: post("about", **_question(rng)), _WARM_ROUNDS
            ),
            "… an event": median(seconds(event) for _ in range(_ROUNDS)),
            "… SPARQL on one mind": after_an_event(
                lambda _: server.sparql(ONE_MIND, token).raise_for_status()
            ),
            "… `changes` at depth 1": after_an_event(
                lambda position: post("changes", since=position - 1, depth=1)
            ),
        }


async def _over_mcp(store: Path, events: Iterator[Json], rng: Random) -> Times:
    async with mcp_timer(store) as call:
        rounds = [
            (
                await call("beliefs", _question(rng)),
                await call("record", {"items": [next(events)]}),
                await call("who_knows", {"subject": rng.choice(LIVE_THINGS)}),
            )
            for _ in range(_WARM_ROUNDS // 3)
        ]
    names = "MCP: a question", "… one event", "… `who_knows`"
    return dict(zip(names, map(median, zip(*rounds, strict=True)), strict=True))


def _commands(store: Path, events: Iterator[Json], rng: Random) -> Times:
    def add() -> float:
        return command("add", store, write_lines(store.with_suffix(".jsonl"), [next(events)]))[0]

    def ask() -> float:
        question = f"Where does {rng.choice(LIVE_AGENTS)} think {rng.choice(LIVE_THINGS)} is?"
        return command("ask", store, question)[0]

    actions = {"The command line: `ask`": ask, "… `add` of one event": add}
    return {what: median(do() for _ in range(_COMMAND_ROUNDS)) for what, do in actions.items()}
