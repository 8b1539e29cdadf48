"""The fewest steps that can meet some needs. It never says too many, so plans are shortest."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from math import ceil, inf

from tom_graph.planning.influence.acts import Act, Means
from tom_graph.planning.influence.gathering import Gathering
from tom_graph.planning.influence.needs import Need, can_be_seen
from tom_graph.planning.influence.nodes import Node
from tom_graph.planning.influence.task import Task
from tom_graph.values.names import REALITY
from tom_graph.values.terms import LOCATED_IN, Slot


class Bounds:
    def __init__(self, task: Task, spend: Callable[[], None]) -> None:
        self._task = task
        self._most_at_once = max((len(action.effects) for action in task.actions), default=1)
        self._fixed = {slot for slot in task.slots if not task.can_change(slot)}
        spreading = set(filter(task.only_spreads, task.slots))
        self._final = {need for need in task.needs if self._is_final(need, spreading)}
        self._spoken = {n for n in task.needs if not any(can_be_seen(s) for _, s in n.spots)}
        self._gathering = None if task.allows(Means.TELL) else Gathering(task, spend)

    def of(self, node: Node) -> float:
        return self._steps(node, node.unmet, node.places, bool(node.relays), None)

    def after(self, node: Node, act: Act, touched: Collection[Need]) -> float:
        """If the act meets every need that it touches."""
        places = {**node.places, **act.goes} if act.goes else node.places
        is_pending = bool(act.relay or node.relays - {act.actor})
        return self._steps(node, node.unmet.difference(touched), places, is_pending, act)

    def _is_final(self, need: Need, spreading: set[Slot]) -> bool:
        """Whether nothing can meet it once it is unmet."""
        if all(not chain and slot in self._fixed for chain, slot in need.spots):
            return True
        if (claim := need.formula.proposition) and self._task.cannot_come_up(claim, need.affirmed):
            return True
        if need.affirmed and need.formula.knows and need.formula.what and not need.chain:
            slot = need.formula.what.slot
            if slot in self._fixed and self._task.is_unstated(slot):
                return True
        if need.chain and any(can_be_seen(slot) for _, slot in need.spots):
            return False  # What a peek has left open, a later sight can settle.
        return need.direction < 0 and all(slot in spreading for _, slot in need.spots)

    def _steps(
        self,
        node: Node,
        unmet: frozenset[Need],
        places: Mapping[str, str | None],
        is_pending: bool,
        act: Act | None,
    ) -> float:
        if not unmet:
            return is_pending
        if not self._final.isdisjoint(unmet):
            return inf
        if self._task.scenario.infers:  # One word may then bear on any matter.
            return 1
        # A step speaks of one subject, or else shows things or takes somebody somewhere.
        words = len({need.subjects for need in unmet & self._spoken if len(need.subjects) == 1})
        others: float = self._showings(node, unmet - self._spoken, act)
        if self._gathering:
            informed = partial(self._informed, node, act)
            others = max(others, *(self._gathering.steps(need, places, informed) for need in unmet))
        return others if others == inf else max(1, ceil((words + others) / self._most_at_once))

    def _informed(self, node: Node, act: Act | None, slot: Slot) -> set[str]:
        """At least all who will have something to say on a matter."""
        task = self._task
        informed = {
            actor
            for actor in task.terms.actors
            if any(node.readings[spot] for spot in task.sayable[actor, slot])
        }
        is_look = act and act.is_physical and not act.goes and can_be_seen(slot)
        return informed | act.audience if act and (is_look or slot[0] in act.subjects) else informed

    def _showings(self, node: Node, unmet: frozenset[Need], act: Act | None) -> int:
        """Things that lie apart cannot be shown at once, but for one that is carried in."""
        declarations, now = self._task.scenario.declarations, node.situation.now
        closed, agents, is_any = set(), set(), False
        for need in filter(lambda need: need.spots, unmet):
            (chain, slot), claim = min(need.spots), need.formula.proposition
            is_any |= all(can_be_seen(each) for _, each in need.spots)
            if len(need.spots) > 1 or not need.affirmed or need.direction < 1:
                continue
            if not chain and self._task.scenario.is_agent(slot[0]):
                agents.add(slot[0])
            is_exact = need.formula.what or (claim and claim.key in declarations.containers)
            is_exact = is_exact and slot not in declarations.variables  # It may be deduced.
            if is_exact and slot[1] == LOCATED_IN and not (act and slot[0] in act.subjects):
                holders = (fact.key for fact in node.beliefs((REALITY, slot)) if not fact.negated)
                closed |= {h for h in holders if declarations.is_closed_container(h, now)}
        return max(is_any, len(closed), len(agents))
