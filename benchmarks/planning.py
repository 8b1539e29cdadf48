"""Plans for versions of the standard problems of epistemic planning, beside a blind search.

python -m benchmarks.planning

The blind search is breadth-first. It has the planner's own list of acts and knows repeated states,
so the figures show only what the bounds and the splitting of a problem save.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from time import process_time

from tom_graph import Formula, World, all_of, believes, knows_what, that
from tom_graph.planning.influence.acts import Act
from tom_graph.planning.influence.bounds import Bounds
from tom_graph.planning.influence.needs import Need, needs_of
from tom_graph.planning.influence.nodes import Node
from tom_graph.planning.influence.search import Effort, GaveUp, Search
from tom_graph.planning.influence.task import Task, Terms
from tom_graph.planning.situations import Situation
from tom_graph.reasoning.formulas import Evaluation
from tom_graph.world import scope_of

NAMES = ["ann", "bob", "cy", "dee", "eve", "fay", "gus", "hal"]
SIZES = (4, 1), (4, 2), (6, 2), (8, 2), (8, 3)
"""Agents, and the depth of the goal."""
MAX_STEPS = 8
BLIND_TRIES = 10_000
TARGET = 10


@dataclass(frozen=True)
class Problem:
    world: World
    goal: Formula
    means: list[str]


def nested(agents: list[str], formula: Formula) -> Formula:
    return reduce(lambda inner, agent: believes(agent, inner), reversed(agents), formula)


def corridor(size: int, depth: int) -> Problem:
    """Ann alone has the code. People walk from room to room, and all in a room hear what is said.

    Some at the far end are to learn it together, but neither the spy among them nor Bob on the way.
    """
    world, agents, rooms = World(), NAMES[:size], [f"room {n}" for n in range(4)]
    for one, other in pairwise(rooms):
        for start, end in (one, other), (other, one):
            world.place(start)
            world.set(start, "adjoins", end, assigns=False, witnesses=[])
    world.action(
        "walk to",
        preconditions=[
            {"object": "?here"},
            {"subject": "?here", "predicate": "adjoins", "object": "?there"},
        ],
        effects=[{"object": "?there"}],
    )
    ann, bob, spy, *others = agents
    world.enter(ann, rooms[0])
    world.enter([bob, *others[depth:]], rooms[1])
    world.enter([spy, *others[:depth]], rooms[3])
    world.set("safe", "code", "1234", witnesses=ann)
    code = that("safe", "code", "1234")
    goal = nested([*others[:depth], ann][:depth], code) & ~believes(bob, code)
    return Problem(world, goal & ~believes(spy, code), ["say", "walk to"])


def grapevine(size: int, depth: int) -> Problem:
    """There are two rooms, and each has a secret. Three are to spread, each to some only."""
    world, agents = World(), NAMES[:size]
    world.place("garden")
    world.enter(agents, "hall")
    for agent in agents:
        world.set(f"{agent}'s diary", "title", f"secret of {agent}", witnesses=agent)
    goals = []
    for n, owner in enumerate(agents[:3]):
        secret = that(f"{owner}'s diary", "title", f"secret of {owner}")
        outsider, *friends = [agents[(n - 1 - k) % size] for k in range(size)]
        goals += [nested(friends[:depth], secret), ~believes(outsider, secret)]
    return Problem(world, all_of(goals), ["say", "go"])


def coin(size: int, depth: int) -> Problem:
    """The coin is in one of two boxes. Ann is to peek before Bob's eyes, unknown to Cy, and then
    some who are outside are to learn together where it is. Bob and Cy are never to."""
    world, agents = World(), NAMES[:size]
    ann, bob, cy, *others = agents
    for box in "left box", "right box":
        world.container(box, "hall")
    world.thing("coin", holder="left box")
    world.enter([ann, bob, cy], "hall")
    world.enter(others, "garden")
    found = knows_what(ann, "coin")
    goal = believes(bob, found) & ~believes(cy, found)
    there = that("coin", "located_in", "left box")
    goal &= nested([*others[:depth], ann][:depth], there)
    goal &= ~believes(bob, there) & ~believes(cy, there)
    return Problem(world, goal, ["say", "go", "look", "peek"])


PROBLEMS: tuple[Callable[[int, int], Problem], ...] = corridor, grapevine, coin


class _NoBounds(Bounds):
    def of(self, node: Node) -> float:
        return 0

    def after(self, node: Node, act: Act, touched: Collection[Need]) -> float:
        return 0


def blind(
    problem: Problem, tries: int = BLIND_TRIES, max_steps: int = MAX_STEPS
) -> tuple[int | None, Effort]:
    """The steps of a shortest plan, or None if it found none."""
    scope, effort = scope_of(problem.world), Effort(tries)
    with scope.engine:
        start = Situation(scope, "")
        needs = needs_of(problem.goal, Evaluation(start.reasoner, start.now))
        terms = Terms(actors=tuple(problem.world.agents()), means=frozenset(problem.means), most=1)
        task = Task(start, needs, terms)
        try:
            search = Search(task, effort, _NoBounds(task, effort.list_one))
            return next(search.shortest(max_steps)).depth, effort
        except (GaveUp, StopIteration):
            return None, effort


def main() -> int:
    print(
        "| Problem | Agents | Depth | Steps | Expanded | Blind | Ratio | Tried | Blind | CPU time |"
    )
    print("|---|" + "--:|" * 9)
    is_short = False
    for make in PROBLEMS:
        for size, depth in SIZES:
            problem, start = make(size, depth), process_time()
            plans = problem.world.plan(problem.goal, None, MAX_STEPS, means=problem.means, most=1)
            seconds = process_time() - start
            steps, effort = blind(problem)
            more, ratio = "" if steps else "> ", effort.expanded / plans.expanded
            is_short |= ratio < TARGET or not plans or steps not in (None, plans[0].steps)
            cells = [make.__name__, size, depth, plans[0].steps if plans else "none"]
            cells += [plans.expanded, f"{more}{effort.expanded:,}", f"{more}{ratio:.0f}"]
            cells += [f"{plans.tried:,}", f"{more}{effort.tried:,}", f"{seconds:.2f} s"]
            print("|", " | ".join(map(str, cells)), "|", flush=True)
    return int(is_short)


if __name__ == "__main__":
    raise SystemExit(main())
