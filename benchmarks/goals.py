"""Scores goal inference on MMToM-QA and on simulated agents, and times it.

python -m benchmarks.goals [FOLDER]
"""

import argparse
import json
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from statistics import fmean, median
from time import process_time
from typing import Any

from benchmarks.accuracy import DEFAULT_FOLDER
from benchmarks.searchers import POPULATIONS, calibration_error, forecasts
from tom_graph import World

TARGET = 0.97
Row = dict[str, Any]


def rows_of(folder: Path) -> list[Row]:
    return list(map(json.loads, (folder / "mmtom-qa.jsonl").read_text("utf-8").splitlines()))


def is_held_out(row: Row) -> bool:
    """A third of the flats, which were not looked at while the model was made."""
    flat = [item for item in row["items"] if "declare" in item]
    return sha256(json.dumps(flat, sort_keys=True).encode()).digest()[0] % 3 == 0


def world_of(row: Row) -> World:
    world = World()
    world.add(row["items"])
    return world


def credit(row: Row, world: World) -> float:
    """1 for a right answer. A tie counts as a half, whichever option comes first."""
    mind = world.mind(row["agent"])
    if row["ask"] == "belief":
        chance = mind.likely_places(row["goal"], goal=row["goal"])[row["holder"]]
        chance = chance if row["answer"] else 1 - chance
    else:
        goals = mind.likely_goals(row["options"], row.get("assuming", ()))
        chance = next(goal.probability for goal in goals if goal.object == row["answer"])
    return 0.5 if chance == 0.5 else float(chance > 0.5)


def credits(rows: list[Row]) -> list[float]:
    return [credit(row, world_of(row)) for row in rows]


def _scores(rows: list[Row]) -> Iterator[str]:
    scored = list(zip(rows, credits(rows), strict=True))
    parts = {
        "all": scored,
        "used in development": [pair for pair in scored if not is_held_out(pair[0])],
        "held out": [pair for pair in scored if is_held_out(pair[0])],
    } | {
        f"type {kind}": [pair for pair in scored if pair[0]["type"] == kind]
        for kind in sorted({row["type"] for row in rows})
    }
    for title, part in parts.items():
        points = [point for _, point in part]
        right, ties = points.count(1), points.count(0.5)
        yield f"  {title}: {fmean(points):.1%} ({right} right and {ties} tied of {len(points)})"


def _costs(rows: list[Row]) -> Iterator[str]:
    """Each question is the first on a world of its own, so nothing has been worked out before."""
    questions = {
        "about": lambda mind, row, things: mind.about(things[len(things) // 2]["name"]),
        "likely_places": lambda mind, row, things: mind.likely_places(
            things[0]["kind"], things[0]["kind"]
        ),
        "likely_goals, two options": lambda mind, row, things: mind.likely_goals(
            [things[0]["kind"], things[-1]["kind"]]
        ),
        "likely_goals, no options": lambda mind, row, things: mind.likely_goals(),
    }
    times: dict[str, list[float]] = {title: [] for title in questions}
    for row in rows:
        things = [item for item in row["items"] if item.get("declare") == "thing"]
        for title, question in questions.items():
            mind = world_of(row).mind(row["agent"])
            start = process_time()
            question(mind, row, things)
            times[title].append(process_time() - start)
    plain = median(times["about"])
    for title, each in times.items():
        yield f"  {title}: {median(each) * 1e3:.2f} ms, {median(each) / plain:.0f} times"


def main() -> int:
    parser = argparse.ArgumentParser(description="Score and time goal inference.")
    parser.add_argument("folder", nargs="?", type=Path, default=DEFAULT_FOLDER)
    try:
        rows = rows_of(parser.parse_args().folder)
    except FileNotFoundError as error:
        parser.error(f"{error.filename} is missing; docs/performance.md names its source")
    print(f"MMToM-QA, target {TARGET:.0%}", *_scores(rows), sep="\n")
    print("CPU time of a new question", *_costs(rows), sep="\n")
    print("Calibration error on simulated agents")
    for title, population in POPULATIONS.items():
        goals, places = forecasts(population, range(600))
        errors = calibration_error(goals), calibration_error(places)
        print(f"  {title}: goals {errors[0]:.3f}, places {errors[1]:.3f}")
    return int(fmean(credits(rows)) < TARGET)


if __name__ == "__main__":
    raise SystemExit(main())
