"""A world that keeps changing. A *step* is one event and five questions."""

import gc
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from random import Random
from statistics import mean, median

import psutil

from benchmarks import workloads
from benchmarks.measuring import Row, Run, duration, growth, in_turn, mebibytes, seconds
from benchmarks.workloads import LIVE_AGENTS, LIVE_THINGS
from tom_graph import World
from tom_graph.engine.grants import Grant
from tom_graph.world import granted

ONE_MIND = "SELECT ?thing ?where { GRAPH mind:agent7 { ?thing tom:locatedIn ?where } }"
_ON_RECORDS = {
    "one mind's records": "SELECT * { GRAPH mind:agent7 { [] tom:status ?s ; tom:subject ?x } }",
    "who is wrong about one thing": "SELECT ?who { ?mind tom:depth 1 ; tom:holder ?who ."
    " GRAPH ?mind { [] tom:status tom:status-false-belief ; tom:subject name:thing7 } }",
    "every agent's `statuses`": "statuses",
}
_UNRELATED_RULE = "CONSTRUCT { ?x pred:fears ?y } WHERE { ?x pred:flees ?y }"
_WARM_STEPS = 500


class Game:
    def __init__(self, events: int, seed: int, path: Path | None = None) -> None:
        self.world, self.rng = World(path), Random(seed)
        self._items = workloads.live_world(10**9, seed)
        self.world.add(islice(self._items, events + 130))
        self._earliest = sys.maxsize

    def event(self, **fields: object) -> None:
        self.world.add(next(self._items) | fields)

    def ask(self, world: World | None = None, first: str | None = None) -> None:
        chain = self.rng.sample(LIVE_AGENTS, self.rng.randint(1, 2))
        mind = (world or self.world).mind(first or chain[0], *chain[1:])
        mind.about(self.rng.choice(LIVE_THINGS), "located_in")

    def step(self) -> None:
        self.event()
        for _ in range(5):
            self.ask()

    def own_step(self) -> None:
        """As a server takes it from a caller whose token is confined to the one who acts."""
        item = next(self._items)
        agent = item.get("who") or item.get("by") or item["speaker"]
        caller = granted(self.world, Grant(name=agent, agent=agent, write=True))
        caller.add(item)
        self.ask(caller, agent)

    def warmed(self) -> "Game":
        for _ in range(_WARM_STEPS):
            self.step()
        return self

    def after_an_event(self, action: Callable[[], object], rounds: int) -> float:
        times = []
        for _ in range(rounds):
            self.event()
            times.append(seconds(action))
        return median(times)

    def look_back(self) -> World:
        """Each time to an earlier point, so that no view is at hand to be moved forwards."""
        self._earliest = min(self._earliest, self.world.position - 20) - 1
        return self.world.as_of(self._earliest)

    def agent(self) -> str:
        return self.rng.choice(LIVE_AGENTS)


def in_steps(run: Run) -> Iterator[Row]:
    game = Game(run.size(10_000), run.seed).warmed()
    world, (step,) = game.world, in_turn(game.step, rounds=500)
    yield Row("A step, after 10,000 events", duration(step))

    def counted(what: str, time: float, at_most: int) -> Row:
        return Row(f"{what}, in steps", duration(time), time / step, None, at_most)

    World().query("ASK {}")  # The worker process starts once, whatever the world.
    fresh = [Game(run.size(10_000), run.seed).world for _ in "ab"]
    beliefs = seconds(fresh[0].mind("agent7").beliefs)
    first = seconds(partial(fresh[1].query, ONE_MIND))
    yield growth("The first SPARQL query on one mind, against its `beliefs()`", beliefs, first, 3)
    world.query(ONE_MIND)
    yield counted("… after one event", game.after_an_event(partial(world.query, ONE_MIND), 30), 100)
    for what, query in _ON_RECORDS.items():
        ask = partial(world.query, query)
        yield Row(f"SPARQL on {what}, at first", duration(seconds(ask)))
        later = game.after_an_event(ask, 30)
        yield Row("… after one event, in steps", duration(later), later / step)
    changes = game.after_an_event(partial(_last_changes, world), 60)
    yield counted("`changes` for one event, at depth 1", changes, 30)
    with world.subscribe(lambda _: None, depth=1):
        yield counted("A step with `subscribe(depth=1)`", *in_turn(game.step, rounds=100), 30)


def long_history(run: Run) -> Iterator[Row]:
    counts = 1000, run.size(100_000)
    paths = [run.folder / f"live{count}.tom" for count in counts]
    for count, path in zip(counts, paths, strict=True):
        Game(count, run.seed, path).warmed().world.close()
    games = [Game(count, run.seed).warmed() for count in counts]
    for what, (action, rounds) in _AS_IT_GROWS.items():
        yield growth(what, *(g.after_an_event(partial(action, g), rounds) for g in games), 3)
    forwards = (g.after_an_event(partial(_a_little_earlier, g), 20) for g in games)
    yield growth("`as_of`, moving forwards with the world", *forwards)
    reopenings = (partial(_reopen, game, path) for game, path in zip(games, paths, strict=True))
    yield growth("Reopen and ask", *in_turn(*reopenings, rounds=50), 3)

    yield growth("A step while retentions run out", *map(_step_amid_lapses, games), 3)
    served = [Game(count, run.seed) for count in counts]
    own_steps = in_turn(*(game.own_step for game in served), rounds=300)
    yield growth("An event and a question, each agent with a token of its own", *own_steps)
    yield growth("… and then a step while retentions run out", *map(_step_amid_lapses, served))
    for game in games:
        game.world.add_rule(_UNRELATED_RULE)
        game.warmed()
    yield growth(
        "A step under an unrelated rule", *in_turn(*(g.step for g in games), rounds=300), 3
    )

    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as processes:
        small, large = processes.map(_memory, counts, [run.seed] * 2, paths)
    yield Row("Memory", f"{mebibytes(large)} against {mebibytes(small)}", large / small, None, 2)
    lies = (
        min(seconds(_many_lies(run.size(count), run.seed).lies) for _ in range(3))
        for count in (1000, 10_000)
    )
    yield growth("`lies` on one subject, 10,000 against 1,000", *lies, 12)


def other_histories(run: Run) -> Iterator[Row]:
    """No event settles a matter in these, so each timeline holds all that it was ever offered."""
    for name, workload in ("Records", workloads.sightings), ("Hearsay", workloads.hearsay):
        small, large = (_unsettled(workload, n, run.seed) for n in (1000, run.size(100_000)))
        for number, what in enumerate(small):
            yield growth(f"{'…' if number else f'{name}:'} {what}", small[what], large[what])
    small_step, large_step = (_mean_step(run.size(n), run.seed) for n in (100_000, 1_000_000))
    yield growth("The mean step after 1,000,000 events, against 100,000", small_step, large_step)


def _unsettled(workload: workloads.Workload, count: int, seed: int) -> dict[str, float]:
    world, items, rng = World(), workload(10**9, seed), Random(seed)
    world.add(islice(items, count))
    agents, things = LIVE_AGENTS[:5], LIVE_THINGS[:20]

    def ask(view: World) -> None:
        view.mind(rng.choice(agents)).about(rng.choice(things), "located_in")

    def after_an_item(action: Callable[[], object]) -> float:
        world.add(next(items))
        return seconds(action)

    times = {"the first `beliefs`": seconds(world.mind(agents[0]).beliefs)}
    world.false_beliefs()
    actions: dict[str, Callable[[], object]] = {
        "a question": lambda: ask(world),
        "`beliefs`": lambda: world.mind(rng.choice(agents)).beliefs(),
        "`false_beliefs`": world.false_beliefs,
        "`changes`": partial(_last_changes, world),
        "`what_if`": lambda: ask(world.what_if({"event": "wait", "who": agents[0]})),
        "`as_of` near the end": lambda: ask(world.as_of(world.position - 20)),
    }
    for what, action in actions.items():
        times[what] = median(after_an_item(action) for _ in range(80 if "changes" in what else 20))
    return times


def _mean_step(events: int, seed: int) -> float:
    game = Game(events, seed).warmed()
    return mean(seconds(game.step) for _ in range(3000))


def _last_changes(world: World) -> None:
    world.changes(world.position - 1, depth=1)


def _a_little_earlier(game: Game) -> None:
    game.ask(game.world.as_of(game.world.position - 20))


def _a_readers_first_question(game: Game) -> None:
    game.ask(game.world.as_reader(agent := game.agent()), agent)


_AS_IT_GROWS: dict[str, tuple[Callable[[Game], object], int]] = {
    "A step": (Game.step, 300),
    "`as_of` near the end, in a new view": (lambda g: g.ask(g.look_back()), 20),
    "`what_if`": (lambda g: g.ask(g.world.what_if({"event": "leave", "who": g.agent()})), 20),
    "A reader's first question": (_a_readers_first_question, 10),
    "A user's first `ur_input`": (
        lambda g: g.world.ur_input(g.agent(), f"Where is {g.rng.choice(LIVE_THINGS)}?"),
        10,
    ),
    "One mind's `beliefs`": (lambda g: g.world.mind(g.agent()).beliefs(), 5),
    "`false_beliefs`": (lambda g: g.world.false_beliefs(), 1),
    "`misunderstandings` of one agent": (lambda g: g.world.misunderstandings(g.agent()), 1),
}


def _reopen(game: Game, path: Path) -> None:
    with World(path) as world:
        game.ask(world)


def _step_amid_lapses(game: Game) -> float:
    """The mean over two seconds, in which 200 notes lapse."""
    for number in range(200):
        retention = f"PT{1 + number / 100}S"
        game.world.set(f"note{number}", "is", "kept", witnesses=[], retention=retention)
    time.sleep(1)
    times = [seconds(game.step)]
    while sum(times) < 2:
        times.append(seconds(game.step))
    return mean(times)


def _memory(events: int, seed: int, path: Path) -> int:
    """Of a process that has played all the events, on a store."""
    game = Game(0, seed, path.with_suffix(".played"))
    for _ in range(events // 100):
        with game.world.batch():
            for _ in range(95):
                game.event()
            for _ in range(5):
                game.step()
    gc.collect()
    return int(psutil.Process().memory_info().rss)


def _many_lies(count: int, seed: int) -> World:
    world, rng = World(), Random(seed)
    claim = {"event": "tell", "subject": "gold", "sincere": False}
    pairs = (rng.sample(LIVE_AGENTS[:20], 2) for _ in range(count))
    world.add(claim | {"speaker": a, "to": b, "object": f"box{rng.randrange(9)}"} for a, b in pairs)
    return world
