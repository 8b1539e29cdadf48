"""The search for the shortest repairs, each tried in a what-if before it is offered."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from tom_graph.foresight.compliance import Guard
from tom_graph.foresight.misunderstandings import Finder, Misunderstanding, Repair
from tom_graph.foresight.remedies import Act, Remedies, Resort
from tom_graph.foresight.situation import Situation
from tom_graph.foresight.wording import Words
from tom_graph.values.entries import Json
from tom_graph.values.errors import ImpossibleEventError

_MOST_ACTS = 4
_MOST_UNFINISHED = 6
"""How many runs of acts that have not yet worked are taken a step further."""


class Repairer:
    def __init__(self, situation: Situation) -> None:
        self._situation = situation

    def repairs(self, problem: Misunderstanding, most: int) -> list[Repair]:
        scenario = self._situation.reasoner.scenario
        for resort in Resort:
            if found := list(islice(self._shortest(problem, resort), most)):
                return [
                    Repair(_items(acts), Words.of(scenario, [act.clause for act in acts]))
                    for acts in found
                ]
        return []

    @cached_property
    def _guard(self) -> Guard:
        return Guard(self._situation)

    def _shortest(self, problem: Misunderstanding, resort: Resort) -> Iterator[list[Act]]:
        """Breadth first. No run of acts breaks a directive, even on the way."""
        level: list[tuple[list[Act], Situation, Misunderstanding]] = [
            ([], self._situation, problem)
        ]
        for _ in range(_MOST_ACTS):
            unfinished, is_solved = [], False
            for done, situation, left in level:
                for act in Remedies(situation.reasoner, situation.now).against(left, resort):
                    acts = [*done, act]
                    if any(act.items == each.items for each in done):
                        continue
                    if (after := self._after(acts)) is None:
                        continue
                    if rest := _left_of(problem, after):
                        unfinished.append((acts, after, rest))
                    elif not self._has_act_to_spare(problem, acts):
                        is_solved = True
                        yield acts
            level = [] if is_solved else unfinished[:_MOST_UNFINISHED]

    def _after(self, acts: Sequence[Act]) -> Situation | None:
        """None if the acts are impossible, or break a directive."""
        try:
            after = self._situation.what_if(_items(acts))
        except ImpossibleEventError:
            return None
        return after if self._guard.verdict(after) else None

    def _has_act_to_spare(self, problem: Misunderstanding, acts: list[Act]) -> bool:
        # Without its last act, a run is one that has already been tried.
        shorter = (self._after(acts[:index] + acts[index + 1 :]) for index in range(len(acts) - 1))
        return any(after and not _left_of(problem, after) for after in shorter)


def _left_of(problem: Misunderstanding, after: Situation) -> Misunderstanding | None:
    return Finder(after.reasoner, after.now).again(problem)


def _items(acts: Sequence[Act]) -> list[Json]:
    return [item for act in acts for item in act.items]
