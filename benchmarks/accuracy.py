"""Scores tom-graph on ToMi, Hi-ToM, ExploreToM and MindGames, through the public API.

python benchmarks/accuracy.py [FOLDER]
python benchmarks/accuracy.py [FOLDER] --model NAME [--rows N] [--jobs N]

With a model, it scores ParaphrasedToMi, which is free prose.
"""

import argparse
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from tom_graph import TomGraphError, World
from tom_graph.dialogue.inquiry import same_name

DEFAULT_FOLDER = Path(__file__).parents[2] / "shared" / "data"


@dataclass(frozen=True)
class Run:
    title: str
    conventions: str
    """Also the name of the set's file."""
    target: float | None
    testimony: str | None = None
    """Overrides the one that the conventions choose."""


@dataclass(frozen=True)
class Outcome:
    line: int
    question: str
    label: str
    answer: object

    @property
    def right(self) -> bool:
        return self.answer == self.label

    @property
    def order(self) -> int:
        """How many minds the question nests."""
        return len(re.findall(r"\b(?:thinks?|look|search|searches)\b", self.question))


RUNS = (
    Run("ToMi", "tomi", 0.999),
    Run("Hi-ToM", "hi-tom", 1.0),
    Run("Hi-ToM, default testimony", "hi-tom", None, testimony="common"),
    Run("ExploreToM", "exploretom", 0.98),
    Run("MindGames", "mindgames", 1.0),
)


def outcomes_of(run: Run, folder: Path) -> list[Outcome]:
    if run.conventions == "mindgames":
        return _formal_outcomes(folder / "mindgames.jsonl")
    rows_by_story = defaultdict(list)
    with (folder / f"{run.conventions}.jsonl").open(encoding="utf-8") as lines:
        for number, line in enumerate(lines, 1):
            row = json.loads(line)
            rows_by_story[row["story"]].append((number, row))
    outcomes = []
    for story, rows in rows_by_story.items():
        answers = _answers(run, story, [row["question"] for _, row in rows])
        for (number, row), answer in zip(rows, answers, strict=True):
            outcomes.append(Outcome(number, row["question"], row["answer"], answer))
    return sorted(outcomes, key=lambda outcome: outcome.line)


def _answers(run: Run, story: str, questions: list[str]) -> Iterator[object]:
    """A story or a question that is refused counts as a miss, with the error for its answer."""
    with World() as world:
        try:
            world.add_story(story, conventions=run.conventions)
        except TomGraphError as error:
            yield from [error] * len(questions)
            return
        if run.testimony:
            world.add({"declare": "policy", "testimony": run.testimony})
        for question in questions:
            try:
                yield world.ask(question).value
            except TomGraphError as error:
                yield error


def _formal_outcomes(path: Path) -> list[Outcome]:
    """Each row has items, and a formula that is True, False, or None if it is not settled."""
    outcomes = []
    with path.open(encoding="utf-8") as lines:
        for number, row in enumerate(map(json.loads, lines), 1):
            with World() as world:
                world.add(row["items"])
                answer = world.holds(row["formula"]).value
            outcomes.append(Outcome(number, row["hypothesis"], str(row["holds"]), str(answer)))
    return outcomes


def prose_outcomes(model: str, folder: Path, rows: int | None, jobs: int) -> Iterator[Outcome]:
    """Those of the first `rows` rows, in order, as they come."""
    with (folder / "paraphrased-tomi.jsonl").open(encoding="utf-8") as lines:
        numbered = list(enumerate(map(json.loads, islice(lines, rows)), 1))
    with ThreadPoolExecutor(jobs) as pool:
        yield from pool.map(partial(_prose_outcome, model), numbered)


def _prose_outcome(model: str, numbered: tuple[int, dict[str, str]]) -> Outcome:
    """A model may write `treasure chest` for the label's `treasure_chest`."""
    number, row = numbered
    with World() as world:
        try:
            world.add_text(row["story"], model=model)
            answer = world.ask(row["question"], model=model).value
        except TomGraphError as error:
            answer = error
    if isinstance(answer, str) and same_name(answer, row["answer"]):
        answer = row["answer"]
    return Outcome(number, row["question"], row["answer"], answer)


def report_prose(model: str, folder: Path, rows: int | None, jobs: int) -> None:
    outcomes = []
    for outcome in prose_outcomes(model, folder, rows, jobs):
        outcomes.append(outcome)
        print(f"line {outcome.line}: {'right' if outcome.right else 'missed'}", file=sys.stderr)
    report(Run("ParaphrasedToMi", "paraphrased-tomi", None), outcomes)
    misses = [outcome.answer for outcome in outcomes if not outcome.right]
    unread = sum(isinstance(answer, TomGraphError) for answer in misses)
    unknown = misses.count(None)
    print(f"Misses: {unread} errors, {unknown} unknown, {len(misses) - unread - unknown} wrong.")


def score(outcomes: list[Outcome]) -> float:
    return sum(outcome.right for outcome in outcomes) / len(outcomes)


def _tally(outcomes: list[Outcome]) -> str:
    return f"{sum(outcome.right for outcome in outcomes)}/{len(outcomes)} ({score(outcomes):.1%})"


def report(run: Run, outcomes: list[Outcome]) -> None:
    target = f", target {run.target:.1%}" if run.target else ""
    print(f"{run.title}: {_tally(outcomes)}{target}")
    orders = sorted({outcome.order for outcome in outcomes})
    for order in orders if len(orders) > 1 else ():
        print(f"  order {order}: {_tally([one for one in outcomes if one.order == order])}")
    for miss in outcomes:
        if not miss.right:
            print(f"  line {miss.line}: {miss.question} Label: {miss.label}. Ours: {miss.answer}.")


def main() -> int:
    parser = argparse.ArgumentParser(description="Score the public Theory-of-Mind benchmarks.")
    parser.add_argument("folder", nargs="?", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--model", help="score ParaphrasedToMi, as this model reads it")
    parser.add_argument("--rows", type=_positive, help="with --model: only the first so many")
    parser.add_argument("--jobs", type=_positive, default=1, help="with --model: rows at a time")
    given = parser.parse_args()
    try:
        if given.model:
            report_prose(given.model, given.folder, given.rows, given.jobs)
            return 0
        return report_all(given.folder)
    except FileNotFoundError as error:
        parser.error(f"{error.filename} is missing; docs/performance.md names its source")


def _positive(word: str) -> int:
    if int(word) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(word)


def report_all(folder: Path) -> int:
    short = False
    for run in RUNS:
        outcomes = outcomes_of(run, folder)
        report(run, outcomes)
        short |= score(outcomes) < (run.target or 0)
    return int(short)


if __name__ == "__main__":
    raise SystemExit(main())
