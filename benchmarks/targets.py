"""The engine's speed targets. Each is a ratio of two things timed in one run."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random

from pyoxigraph import RdfFormat, Store

from benchmarks import workloads
from benchmarks.baselines import floor, oxigraph_load
from benchmarks.measuring import (
    PeakMemory,
    Row,
    Run,
    command,
    duration,
    growth,
    in_turn,
    mebibytes,
    seconds,
    write_lines,
)
from tom_graph import World
from tom_graph.formats.iris import TOM, Iris

_OXIGRAPH_SAMPLE = 5000


def bulk(run: Run) -> Iterator[Row]:
    """Validate, store durably and derive; Oxigraph takes the first records of the same."""
    for name, workload in workloads.RECORD_WORKLOADS.items():
        records = list(workload(run.size(100_000), run.seed))
        with World(run.folder / f"{name}.tom") as world, PeakMemory() as peak:
            storing = seconds(partial(world.add, records)) / len(records)
            deriving = seconds(world.records) / len(records)
        ours = storing + deriving
        parts = f"{duration(storing)} to store, {duration(deriving)} to derive"
        yield Row(f"{len(records):,} records, {name}", f"{parts}; {mebibytes(peak.bytes)}")
        least = floor(records, run.folder / f"{name}.floor") / len(records)
        yield Row("… over the floor", duration(least), ours / least)
        sample = records[: run.size(_OXIGRAPH_SAMPLE)]
        loading = oxigraph_load(sample, run.folder / name) / len(sample)
        yield Row("… over Oxigraph's load of our export", duration(loading), ours / loading)


def questions(run: Run) -> Iterator[Row]:
    records = list(workloads.one_scenario(2000, run.seed))
    agent, thing = records[-1]["EntityID"], records[-1]["Proposition"]["Subject"]
    iris = Iris()
    mind, name = iris.mind("", (agent,)), iris.name(thing)
    lookup = f"SELECT ?o {{ GRAPH <{mind}> {{ <{name}> <{TOM}locatedIn> ?o }} }}"
    with World(run.folder / "questions.tom") as world:
        world.add(records)
        store = Store()
        store.load(world.export(format="nquads"), RdfFormat.N_QUADS)
        (row,) = store.query(lookup)
        assert row[0].value == iris.name(world.mind(agent).about(thing).value)
        theirs, ours = in_turn(
            lambda: list(store.query(lookup)), lambda: world.mind(agent).about(thing), rounds=5000
        )
    yield growth(
        "A repeated question to a store, against a warm Oxigraph lookup", theirs, ours, 0.5
    )

    world, rng, crowd = World(), Random(run.seed), [f"agent{n}" for n in range(20)]
    world.add(workloads.rooms(5000, run.seed))

    def ask(depth: int) -> None:
        world.mind(*rng.sample(crowd, depth)).about(rng.choice(workloads.THINGS))

    def after_an_event(depth: int) -> float:
        world.set("bell", "rung", rng.random(), witnesses=[])  # No answer is remembered past this.
        return seconds(partial(ask, depth))

    times = [sorted(after_an_event(depth) for _ in range(400))[200] for depth in (1, 10)]
    yield growth("A new question at depth 10, against depth 1", *times, 2)


def events(run: Run) -> Iterator[Row]:
    count, times, sizes = 5000, {}, {}
    for agents in 5, 20, 100:
        items = list(workloads.rooms(count, run.seed, agents))
        world = World()
        world.add(items[:-count])
        times[agents] = seconds(partial(_add_each, world, items[-count:])) / count
        with World(path := run.folder / f"events{agents}.tom") as world:
            world.add(items)
        sizes[agents] = path.stat().st_size / len(items)
    yield Row("An event among 20 agents, one call each, in memory", duration(times[20]))
    yield growth("An event among 100 agents, against 5", times[5], times[100], 2)
    yield Row(
        "… its bytes", f"{sizes[100]:.0f} against {sizes[5]:.0f}", sizes[100] / sizes[5], None, 2
    )

    def turn_after(count: int) -> Callable[[], object]:
        world, rng = World(), Random(run.seed)
        items = workloads.rooms(count + 2000, run.seed, 200)
        world.add(islice(items, count + 212))

        def turn() -> None:
            world.add(next(items))
            world.mind(f"agent{rng.randrange(200)}").about(rng.choice(workloads.THINGS))

        return turn

    long = run.size(100_000)
    what = f"An event and a question among 200 agents, after {long:,} events against 1,000"
    yield growth(what, *in_turn(turn_after(1000), turn_after(long), rounds=1000), 2)


def crowds(run: Run) -> Iterator[Row]:
    def split(agents: int) -> None:
        world = World()
        world.add(workloads.split_crowd(agents, run.seed))
        assert Counter(conflict.kind for conflict in world.conflicts())["disagreement"] == 1
        world.records()

    times = in_turn(partial(split, 100), partial(split, 1000), rounds=9)
    yield growth("1,000 agents split on one fact, against 100", *times, 12)

    agents, world, rng = run.size(1000), World(), Random(run.seed)
    world.add(workloads.one_room(agents, run.seed))

    def ask() -> None:
        world.mind(*(f"agent{rng.randrange(agents)}" for _ in "ab")).about(workloads.THINGS[0])

    yield Row(f"{agents:,} agents in a room: a new question", duration(*in_turn(ask, rounds=500)))
    with tempfile.TemporaryFile(dir=run.folder) as sink, PeakMemory() as peak:
        time = seconds(partial(world.export, sink, format="nquads", depth=1))
    what = "… export at depth 1, where each knows where each other is"
    yield Row(what, f"{duration(time)}; {mebibytes(peak.bytes)}")


def scale(run: Run) -> Iterator[Row]:
    large = run.size(1_000_000)
    files = {
        count: write_lines(run.folder / f"{count}.jsonl", workloads.one_scenario(count, run.seed))
        for count in (large // 100, large // 10, large)
    }
    for name, options in ("reason", ["--json"]), ("export", ["--format", "nquads"]):
        (small, _), (time, peak) = (command(name, files[n], *options) for n in (large // 10, large))
        yield growth(f"`{name}` on {large:,} records, against a tenth", small, time, 12)
        yield Row("… its peak memory, over 2 GiB", mebibytes(peak), peak / 2**31, at_most=1)

    stores = {count: run.folder / f"{count}.tom" for count in (large // 100, large)}
    for count, store in stores.items():
        command("add", store, files[count])
    rng = Random(run.seed)

    def open_and_answer(store: Path, count: int) -> None:
        with World(store) as world:
            world.mind("agent0").about(f"thing{rng.randrange(count // 10)}")

    def add_and_answer(world: World, count: int) -> None:
        thing = f"thing{rng.randrange(count // 10)}"
        item = workloads.record(rng, rng.getrandbits(60), thing, minute=60)
        world.add(item)
        world.mind(item["EntityID"]).about(thing)

    against = f"{large:,} records against {large // 100:,}"
    actions = [partial(open_and_answer, store, count) for count, store in stores.items()]
    yield growth(f"Open and answer, {against}", *in_turn(*actions, rounds=200), 2)
    worlds = {count: World(store) for count, store in stores.items()}
    actions = [partial(add_and_answer, world, count) for count, world in worlds.items()]
    yield growth(f"Add one item and answer, {against}", *in_turn(*actions, rounds=200), 2)
    for world in worlds.values():
        world.close()
    yield Row("A stored record", f"{stores[large].stat().st_size / large:,.0f} bytes")


def _add_each(world: World, items: list[workloads.Json]) -> None:
    for item in items:
        world.add(item)
