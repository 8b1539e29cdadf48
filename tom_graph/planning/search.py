"""The search for plans, inside one mind.

It first works back from the goal to the needs and the actions that can matter, then searches
forwards over those alone: the surest plans first, and of those the cheapest.
"""

from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import count
from math import prod

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.planning.actions import GO, TAKE, Actions, BuiltInActions
from tom_graph.planning.states import BeliefState, PlanStep, State, Steps, located
from tom_graph.values.aims import Attitude
from tom_graph.values.terms import Proposition

DEFAULT_LIMIT = 20_000

_MOST_PLANS = 6
_DONE = Proposition("", "done", "")
"""The goal of an intention to act."""


class Outcome(Struct, frozen=True):
    plans: list[Steps]
    is_met: bool = False
    """The agent believes that it is so already."""
    gave_up: bool = False


class _OutOfTries(Exception):
    pass


class Planner:
    """`limit` is how many actions may be tried for one attitude. The mind is taken to believe
    whatever is `assumed`."""

    def __init__(
        self, beliefs: BeliefState, limit: int, assumed: Sequence[Proposition] = ()
    ) -> None:
        self._beliefs = beliefs
        self._limit = self._tries_left = limit
        self._start = State(beliefs, frozenset(assumed))
        self._built_in = BuiltInActions(beliefs)
        self._actions = Actions(beliefs, self._spend, beliefs.chain[-1])

    def plan(self, attitude: Attitude) -> Outcome:
        self._tries_left = self._limit
        plans: list[Steps] = []
        try:
            goal, final = self._goal(attitude)
            if goal is None:
                return Outcome([self._outright(*attitude.act)] if attitude.act else [])
            if self._is_met(goal):
                return Outcome([], is_met=True)
            for plan in self._search(goal, final):
                plans.append(plan)
                if len(plans) == _MOST_PLANS or chance_of(plan) == 1:
                    break
        except _OutOfTries:
            return Outcome(plans, gave_up=True)
        return Outcome(plans)

    def _goal(self, attitude: Attitude) -> tuple[Proposition | None, list[PlanStep]]:
        """What has to be so, and the steps that an intention to act has to end with."""
        if attitude.act is None:
            wanted = attitude.proposition
            return wanted and self._beliefs.normal(wanted), []
        (action, target), agent = attitude.act, self._beliefs.chain[-1]
        if steps := list(self._actions.named(action, target)):
            return _DONE, [replace(step, effects=(*step.effects, _DONE)) for step in steps]
        if target and action in (GO, TAKE):
            return located(agent, target) if action == GO else located(target, agent), []
        return None, []

    def _is_met(self, goal: Proposition) -> bool:
        return goal is not _DONE and self._start.meets(goal)

    def _outright(self, action: str, target: str | None) -> Steps:
        step = self._built_in.outright(action, target)
        return self._built_in.approach(target, step, self._start) if target else (step,)

    def _search(self, goal: Proposition, final: list[PlanStep]) -> Iterator[Steps]:
        needs, steps = self._relevant(goal, final)
        order = count()
        frontier: list[tuple[float, float, int, Steps, State]] = [(-1, 0, 0, (), self._start)]
        visited = set()
        while frontier:
            *_, plan, state = heappop(frontier)
            key = state.changes, frozenset((s.action, s.target) for s in plan if s.chance < 1)
            if key in visited:
                continue
            visited.add(key)
            if plan and state.changed_truth(goal):
                yield plan
                continue
            for errand in self._options(state, needs, steps):
                longer = plan + errand
                cost = sum(step.cost for step in longer)
                reached = state.after(errand)
                heappush(frontier, (-chance_of(longer), cost, next(order), longer, reached))

    def _relevant(
        self, goal: Proposition, final: list[PlanStep]
    ) -> tuple[list[Proposition], list[PlanStep]]:
        steps = dict.fromkeys(final)
        needs = list({need: None for step in final for need in step.needs}) if final else [goal]
        known = set(needs)
        for need in needs:
            helping = list(self._actions.meeting(need))
            steps |= dict.fromkeys(helping)
            for further in (
                self._built_in.prerequisite(need),
                *(n for s in helping for n in s.needs),
            ):
                if further and further not in known:
                    known.add(further)
                    needs.append(further)
        return needs, list(steps)

    def _options(
        self, state: State, needs: list[Proposition], steps: list[PlanStep]
    ) -> Iterator[Steps]:
        for step in steps:
            self._spend()
            if all(map(state.meets, step.needs)):
                yield (step,)
        for need in needs:
            if not state.meets(need):
                for errand in self._built_in.meeting(need, state):
                    self._spend()
                    yield errand

    def _spend(self) -> None:
        self._tries_left -= 1
        if self._tries_left < 0:
            raise _OutOfTries


def chance_of(steps: Iterable[PlanStep]) -> float:
    return prod(step.chance for step in steps)
