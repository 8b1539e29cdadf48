"""A* over what-ifs. The engine is asked about an act only when nothing else looks better."""

from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import count
from math import inf

from msgspec.structs import replace

from tom_graph.formats.items import item_json
from tom_graph.planning.attitudes import directives_in_force
from tom_graph.planning.influence.acts import Act
from tom_graph.planning.influence.bounds import Bounds
from tom_graph.planning.influence.needs import Need
from tom_graph.planning.influence.nodes import Node, reading
from tom_graph.planning.influence.repertoire import Repertoire
from tom_graph.planning.influence.task import Task
from tom_graph.planning.permission import Guard
from tom_graph.reasoning.formulas import Evaluation
from tom_graph.values.errors import ImpossibleEventError
from tom_graph.values.terms import LOCATED_IN, Json, Proposition

_TRIES_FOR_ANOTHER_PLAN = 12
_CHEAP_STEPS_IN_A_TRY = 200
"""To list an act, or to bind a variable, costs about this much less than a what-if."""


class GaveUp(Exception):
    pass


class Effort:
    """What the searches for one question have spent."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._listed = 0
        self.tried = 0
        """The states that were put to the engine."""
        self.expanded = 0
        """Those from which it went on."""

    def try_one(self) -> None:
        if self.tried >= self._limit:
            raise GaveUp
        self.tried += 1

    def list_one(self) -> None:
        self._listed += 1
        if self._listed > self._limit * _CHEAP_STEPS_IN_A_TRY:
            raise GaveUp


def items_of(acts: Iterable[Act], scenario: str) -> list[Json]:
    return [item_json(replace(event, scenario=scenario)) for act in acts for event in act.events]


class Search:
    def __init__(self, task: Task, effort: Effort, bounds: Bounds | None = None) -> None:
        self._task = task
        self._effort = effort
        self._bounds = bounds or Bounds(task, effort.list_one)
        is_bound = directives_in_force(task.scenario, task.start.now)
        self._guard = Guard(task.start) if is_bound else None
        self._frontier: list[
            tuple[tuple[float, float, tuple[float, ...], int], Node, Act | None]
        ] = []
        self._order = count()
        self._depths: dict[object, int] = {}

    def shortest(self, max_steps: int) -> Iterator[Node]:
        """The ends of the shortest plans. Raises `GaveUp` if the effort is spent before one."""
        task, effort, start = self._task, self._effort, self._task.start
        readings = {spot: reading(start, spot) for spot in task.tracked}
        evaluation = Evaluation(start.reasoner, start.now)
        unmet = frozenset(need for need in task.needs if not need.is_met(evaluation))
        root = Node(start, dict(task.scenario.presence.whereabouts), readings, unmet)
        if self._is_goal(root):
            yield root
            return
        self._depths[_identity(root)] = 0
        self._push(root, None, self._bounds.of(root), max_steps)
        found, patience = list[set[tuple[int, str]]](), inf
        try:
            while self._frontier and effort.tried < patience:
                (steps, *_), node, act = heappop(self._frontier)
                if steps > max_steps:
                    break
                if act is None:
                    self._expand(node, max_steps)
                elif (child := self._after(node, act)) is None:
                    continue
                elif not self._is_goal(child):
                    self._push(child, None, self._bounds.of(child), max_steps)
                elif not (child.relays or any(told and told < _told(child) for told in found)):
                    yield child
                    found.append(_told(child))
                    if len(found) >= task.terms.most:
                        return
                    max_steps, patience = child.depth, effort.tried + _TRIES_FOR_ANOTHER_PLAN
        except GaveUp:
            if not found:
                raise

    def _is_goal(self, node: Node) -> bool:
        is_done = self._task.is_done
        return not node.unmet and (is_done is None or is_done(node.situation))

    def _push(
        self, node: Node, act: Act | None, left: float, max_steps: int, harm: int = 0
    ) -> None:
        """A node to go on from, or an act to try in it, with the fewest steps left after that."""
        steps = node.depth + 1 + left if act else node.depth + max(left, 1)
        if steps <= max_steps:
            rank = (*act.rank[:2], harm, *act.rank[2:]) if act else ()
            heappush(self._frontier, ((steps, left, rank, next(self._order)), node, act))

    def _expand(self, node: Node, max_steps: int) -> None:
        self._effort.expanded += 1
        for act in Repertoire(self._task, node, self._effort.list_one):
            self._effort.list_one()
            touched = self._touched(act)
            harm = sum(need.direction < 1 and need not in node.unmet for need in touched)
            self._push(node, act, self._bounds.after(node, act, touched), max_steps, harm)

    def _touched(self, act: Act) -> list[Need]:
        return [need for need in self._task.needs if any(map(act.touches, need.spots))]

    def _after(self, node: Node, act: Act) -> Node | None:
        """None if the act is refused, breaks a directive, or leads where another way has."""
        task = self._task
        made = [event.fact for event in act.events if event.fact]
        child = replace(
            node,
            places={**node.places, **act.goes},
            facts=frozenset([*made, *(f for f in node.facts if not _is_replaced(f, made))]),
            relays=node.relays - {act.actor} | {act.relay}
            if act.relay
            else node.relays - {act.actor},
            parent=node,
            act=act,
            depth=node.depth + 1,
        )
        spots = list(filter(act.touches, task.tracked))
        if not spots and self._depths.get(_identity(child), inf) <= child.depth:
            return None
        self._effort.try_one()
        try:
            after = child.situation = node.situation.what_if(items_of([act], task.scenario.key))
        except ImpossibleEventError:
            return None
        if spots:
            evaluation, touched = Evaluation(after.reasoner, after.now), self._touched(act)
            failing = [need for need in touched if not need.is_met(evaluation)]
            child.unmet = node.unmet.difference(touched).union(failing)
            child.readings = {**node.readings, **{spot: reading(after, spot) for spot in spots}}
        if self._depths.get(identity := _identity(child), inf) <= child.depth:
            return None
        if self._guard and not self._guard.verdict(after):
            return None
        self._depths[identity] = child.depth
        return child


def _told(node: Node) -> set[tuple[int, str]]:
    """Who is told something at each step. To tell more people than another plan is no new plan."""
    steps = enumerate(node.acts())
    return {(n, hearer) for n, act in steps for hearer in act.events[0].hearers or ()}


def _identity(node: Node) -> object:
    places = frozenset(pair for pair in node.places.items() if pair[1])
    return places, tuple(node.readings.values()), node.unmet, node.facts, node.relays


def _is_replaced(fact: Proposition, made: list[Proposition]) -> bool:
    return any(
        new.slot == fact.slot and (new.key == fact.key or new.predicate == LOCATED_IN)
        for new in made
    )
