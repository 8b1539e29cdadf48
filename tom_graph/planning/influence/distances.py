"""The fewest steps from place to place, where users' actions are the only way to get about."""

from collections.abc import Callable
from math import inf

from tom_graph.planning.actions import Actions
from tom_graph.planning.influence.acts import Means
from tom_graph.planning.influence.task import Task
from tom_graph.planning.states import BeliefState, State, located
from tom_graph.values.aims import ACTOR, HAS, KNOWS, Action
from tom_graph.values.names import REALITY
from tom_graph.values.terms import LOCATED_IN


class Distances:
    """Where it cannot be sure of the map, every place is one step from every other."""

    def __init__(self, task: Task, spend: Callable[[], None]) -> None:
        self._ways_in: dict[str, set[str | None]] | None = None
        """For each place, those from which a step leads there. None is anywhere."""
        self._to: dict[str, dict[str | None, int]] = {}
        self.is_closed = False
        """No step leads to a place that is not on the map."""
        if task.allows(Means.GO) or task.allows(Means.MOVE):
            return
        changing = {effect.predicate for action in task.actions for effect in action.effects}
        changing |= {LOCATED_IN, HAS, KNOWS}
        if all(_keeps_to_a_map(action, changing) for action in task.actions):
            reality = BeliefState(task.start.reasoner, REALITY, task.start.now)
            self._ways_in = {place: set() for place in task.scenario.declarations.places}
            self.is_closed = not any(
                each.negated and each.predicate not in changing
                for action in task.actions
                for each in action.preconditions
            )
            for actor in task.terms.actors:
                actions = Actions(reality, spend, actor)
                steps = (s for action in task.actions for s in actions.named(action.name, None))
                self.is_closed &= all(
                    effect.key in self._ways_in
                    for step in steps
                    for effect in step.effects
                    if effect == located(actor, effect.key)
                )
                for place, ways in self._ways_in.items():
                    for step in actions.meeting(located(actor, place)):
                        lasting = (need for need in step.needs if need.predicate not in changing)
                        if all(map(State(reality).meets, lasting)):
                            starts = (n.key for n in step.needs if n == located(actor, n.key))
                            ways.add(next(starts, None))

    def between(self, start: str | None, end: str | None) -> float:
        """None is a place that nobody is in yet, or no place at all."""
        if start == end and start is not None:
            return 0
        if self._ways_in is None or end not in self._ways_in or start is None:
            return 1
        if end not in self._to:
            steps = self._to[end] = {end: 0}
            for place in (pending := [end]):
                for former in self._ways_in.get(place, {None}):
                    if former not in steps:
                        steps[former] = steps[place] + 1
                        pending += [former] if former else []
        return min(self._to[end].get(start, inf), self._to[end].get(None, inf))

    @property
    def has_map(self) -> bool:
        return self._ways_in is not None


def _keeps_to_a_map(action: Action, changing: set[str]) -> bool:
    """Whether it takes only its own agent anywhere, by ways that no action opens up."""
    goings = [effect for effect in action.effects if effect.predicate == LOCATED_IN]
    lasting = [each for each in action.preconditions if each.predicate not in changing]
    fixed = {ACTOR, *(str(term) for each in lasting for term in (each.subject, each.object))}
    terms = {str(t) for c in (*action.preconditions, *goings) for t in (c.subject, c.object)}
    return not goings or (
        all(effect.subject == ACTOR and not effect.negated for effect in goings)
        and all(term in fixed for term in terms if term.startswith("?"))
    )
