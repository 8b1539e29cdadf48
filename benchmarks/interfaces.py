"""What each thing that users call takes, on a small input and on a large one."""

import csv
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random

from benchmarks import workloads
from benchmarks.measuring import (
    Row,
    Run,
    command,
    duration,
    growth,
    in_turn,
    seconds,
    write_lines,
)
from tom_graph import World
from tom_graph.formats.tables.reading import AS_IT_IS, file_table

_STORY = Path(__file__).parent.parent / "examples" / "sally-anne.txt"
_QUESTION = "Where does Anne think Sally thinks the marble is?"
_SUFFIXES = {"nquads": "nq", "trig": "trig", "turtle": "ttl", "jsonld": "jsonld"}

_ZOO = "https://example.org/zoo#"
_ONTOLOGY = f"""@prefix : <{_ZOO}> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:feeds a owl:ObjectProperty ; owl:inverseOf :fedBy ; rdfs:subPropertyOf :caresFor ."""
_RULE = f"PREFIX : <{_ZOO}> CONSTRUCT {{ ?b :trusts ?a }} WHERE {{ ?a :caresFor ?b }}"


def command_line(run: Run) -> Iterator[Row]:
    importing = partial(command, "-c", "import rdflib", program=[sys.executable])
    times = in_turn(importing, partial(command, "ask", _STORY, _QUESTION), rounds=15)
    yield growth("`ask` on a small story, against `import rdflib`", *times, 3)
    count = run.size(100_000)
    small, large = (
        write_lines(run.folder / f"{size}.jsonl", workloads.one_scenario(size, run.seed))
        for size in (100, count)
    )
    for name, *options in ["reason", "--json"], ["conflicts", "--json"], ["export"]:
        times = [command(name, file, *options)[0] for file in (small, large)]
        yield _both(f"`{name}`, 100 and {count:,} records", times)
    times = [command("add", file.with_suffix(".tom"), file)[0] for file in (small, large)]
    yield _both(f"`add`, 100 and {count:,} records", times)


def formats(run: Run) -> Iterator[Row]:
    """Each time is for one record."""
    sizes = 100, run.size(20_000)
    worlds = [World() for _ in sizes]
    for world, size in zip(worlds, sizes, strict=True):
        world.add(workloads.one_scenario(size, run.seed))
    for format, suffix in _SUFFIXES.items():
        exports, imports = [], []
        for world, size in zip(worlds, sizes, strict=True):
            file = run.folder / f"{size}.{suffix}"
            exports.append(seconds(partial(world.export, file)) / size)
            imports.append(seconds(partial(World().add, file)) / size)
        yield _both(f"Export {format}, a record of {sizes[0]} and of {sizes[1]:,}", exports)
        yield _both("… and import", imports)


def tables(run: Run) -> Iterator[Row]:
    """The same records as a table, and as JSON Lines in their canonical form."""
    count = run.size(100_000)
    headings = "id", "entity", "subject", "predicate", "object", "status", "confidence", "at"
    rng, table = Random(run.seed), run.folder / "records.csv"
    rows = [
        (
            *(f"k{n}", f"agent{rng.randrange(50)}", f"thing{n // 10}", "located_in"),
            *(f"box{rng.randrange(5)}", "believed", rng.randrange(1, 100) / 100),
            f"2026-03-{1 + n * 28 // count:02}T09:{n % 60:02}:00Z",
        )
        for n in range(count)
    ]
    with table.open("w", newline="") as file:
        csv.writer(file).writerows([headings, *rows])
    with table.open("rb") as file:
        items = (item for _, item in file_table(file, "", AS_IT_IS).items())
        lines = write_lines(table.with_suffix(".jsonl"), items)
    times = in_turn(lambda: World().add(lines), lambda: World().add(table), rounds=3)
    yield growth(f"`add` of {count:,} rows of CSV, against JSON Lines", *times, 1.5)


def reasons(run: Run) -> Iterator[Row]:
    """Each call follows a new item, so that nothing is remembered."""
    rng, sizes = Random(run.seed), (100, run.size(50_000))
    worlds = [World() for _ in sizes]
    for world, size in zip(worlds, sizes, strict=True):
        world.add(workloads.rooms(size, run.seed))
        world.desire("agent0", "agent0", "has", "thing0")

    def agent() -> str:
        return f"agent{rng.randrange(20)}"

    def thing() -> str:
        return rng.choice(workloads.THINGS)

    def suppose(world: World) -> None:
        claim = {"subject": "thing0", "object": "box00", "to": "agent1"}
        world.what_if({"event": "tell", "speaker": "agent0", **claim}).mind("agent1").about(
            "thing0"
        )

    calls: dict[str, Callable[[World], object]] = {
        "`about`": lambda world: world.mind(agent(), agent()).about(thing()),
        "`why`": lambda world: str(world.mind(agent(), agent()).about(thing()).why),
        "`what_if` and a question": suppose,
        "`common_belief`": lambda w: w.common_belief([agent(), agent()], "thing0", object="box00"),
        "`predict`": lambda world: world.mind("agent0").predict(),
        "`ur_input`": lambda world: world.ur_input(agent(), "Where is the thing0?"),
    }
    for name, call in calls.items():
        times = [_after_an_item(world, call) for world in worlds]
        yield _both(f"{name}, after {sizes[0]} and {sizes[1]:,} events", times)


def inference(run: Run) -> Iterator[Row]:
    rng, sizes, asking, deriving = Random(run.seed), (100, run.size(5000)), [], []
    for size in sizes:
        world = World()
        world.add_ontology(_ONTOLOGY)
        world.add_rule(_RULE, "trust")
        world.add(
            {
                "EntityID": f"agent{rng.randrange(10)}",
                "Proposition": {
                    "Subject": f"keeper{number // 4}",
                    "PredicateClass": f"{_ZOO}feeds",
                    "Object": f"animal{number}",
                },
            }
            for number in range(size)
        )
        asking.append(_after_an_item(world, _ask_whom_it_trusts))
        deriving.append(seconds(world.records) / size)
    yield _both(
        f"A question under an ontology and a rule, {sizes[0]} and {sizes[1]:,} records", asking
    )
    yield _both("… and `records`, for each given record", deriving)


def _ask_whom_it_trusts(world: World) -> None:
    world.mind("agent0").about("animal0", f"{_ZOO}trusts")


def _after_an_item(world: World, call: Callable[[World], object], rounds: int = 15) -> float:
    times = []
    for number in range(rounds):
        world.set("bell", "rung", number, witnesses=[])
        times.append(seconds(partial(call, world)))
    return sorted(times)[rounds // 2]


def _both(what: str, times: list[float]) -> Row:
    return Row(what, "; ".join(map(duration, times)))
