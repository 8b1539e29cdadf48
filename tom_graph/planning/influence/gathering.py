"""The fewest goings before a need can be met, where people hear only what is said beside them."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from math import inf

from tom_graph.planning.influence.acts import Means
from tom_graph.planning.influence.distances import Distances
from tom_graph.planning.influence.needs import Need, can_be_seen
from tom_graph.planning.influence.task import Task
from tom_graph.planning.states import BeliefState, State
from tom_graph.values.names import REALITY
from tom_graph.values.policy import DISTRUST_BELOW
from tom_graph.values.terms import LOCATED_IN, Slot

Places = Mapping[str, str | None]


class Gathering:
    def __init__(self, task: Task, spend: Callable[[], None]) -> None:
        self._task = task
        self._reality = BeliefState(task.start.reasoner, REALITY, task.start.now)
        distances = Distances(task, spend)
        self._between = cache(distances.between)
        self._map = sorted(task.scenario.declarations.places) if distances.has_map else []
        self._off_the_map = () if distances.is_closed else (None,)
        self._shunned = {slot: self._must_not_hear(slot) for slot in task.slots}
        self._hidden_in = {slot: self._hiding_place(slot) for slot in task.slots}
        self._sourced = set(filter(self._needs_a_source, task.needs))

    def steps(self, need: Need, places: Places, informed: Callable[[Slot], set[str]]) -> float:
        """For a thing that is shut away, it counts the look and the word too."""
        task, fewest = self._task, inf
        for chain, slot in need.spots:
            hearers = frozenset(chain[:1] if task.allows(Means.REPORT) else chain)
            if need in self._sourced:
                fewest = min(fewest, self._to_learn(hearers, slot, places, informed(slot)))
            elif chain:
                venues = self._venues(places, hearers)
                fewest = min(fewest, *(self._to_meet(hearers, each, places) for each in venues))
            elif task.can_change(slot):
                return 0
        return fewest

    def _to_meet(self, hearers: Iterable[str], venue: str | None, places: Places) -> float:
        return sum(self._between(places.get(hearer), venue) for hearer in hearers)

    def _to_learn(
        self, hearers: frozenset[str], slot: Slot, places: Places, informed: set[str]
    ) -> float:
        """The hearers come together, word of it gets to them, and those who must not hear leave."""
        between, hiding_place, fewest = self._between, self._hidden_in[slot], inf
        sources = {*map(places.get, informed), *filter(None, [hiding_place])}
        if not sources:
            return inf
        venues = self._venues(places, hearers, sources)
        for venue in venues:
            steps = self._to_meet(hearers, venue, places)
            if steps >= fewest or steps == inf:
                continue
            if not informed & hearers:
                steps += min(
                    between(source, handover)
                    + (self._detour(hearers, handover, venue, places) if handover != venue else 0)
                    for source in sources
                    for handover in (venues if self._map else (source, venue))
                )
            is_on_show = hiding_place is not None and venue == hiding_place
            if not (is_on_show and len(hearers) == 1 and self._task.allows(Means.PEEK)):
                steps += sum(
                    places.get(each) == venue for each in self._shunned[slot] - hearers if venue
                )
            if hiding_place:
                steps += 1 if informed or is_on_show else 2
            fewest = min(fewest, steps)
        return fewest

    def _detour(
        self, hearers: frozenset[str], by: str | None, venue: str | None, places: Places
    ) -> float:
        between = self._between
        starts = map(places.get, hearers)
        return min(between(s, by) + between(by, venue) - between(s, venue) for s in starts)

    def _venues(
        self, places: Places, hearers: Iterable[str], others: Iterable[str | None] = ()
    ) -> set[str | None]:
        return {*self._off_the_map, *self._map, *map(places.get, hearers), *others}

    def _needs_a_source(self, need: Need) -> bool:
        """Whether only somebody who has the word, or a look at the thing, can meet it."""
        if len(need.spots) != 1:
            return False
        ((chain, slot),) = need.spots
        claim, task = need.formula.proposition, self._task
        if not (chain and need.affirmed and (claim or need.formula.what)):
            return False
        if can_be_seen(slot):
            is_exact = not claim or claim.key in self._reality.holders(slot[0])
            return bool(is_exact and self._hidden_in[slot] and task.terms.honest)
        return task.terms.honest and not task.can_change(slot)

    def _hiding_place(self, slot: Slot) -> str | None:
        """The place of a thing that is in a closed container, and will stay there."""
        declarations, reality = self._task.scenario.declarations, self._reality
        if slot[1] != LOCATED_IN or self._task.can_change(slot) or slot in declarations.variables:
            return None
        around = list(State(reality).around(slot[0]))
        if not (around and declarations.is_closed_container(around[0], reality.now)):
            return None
        return next((name for name in around if name in declarations.places), None)

    def _must_not_hear(self, slot: Slot) -> frozenset[str]:
        """Those who are not to believe the one thing there is to say, and would on any word."""
        task, reality, found = self._task, self._reality, set()
        if not task.only_spreads(slot) or task.allows(Means.REPORT):
            return frozenset()
        matter = task.scenario.matter(slot)
        for need in task.needs:
            agent, content = need.formula.believes, need.formula.that
            if not agent or need.affirmed or need.spots != {((agent,), slot)}:
                continue
            is_it = need.formula.what or (
                content is not None and matter and content.proposition in matter.claims
            )
            if is_it and all(reality.trust(agent, a) >= DISTRUST_BELOW for a in task.terms.actors):
                found.add(agent)
        return frozenset(found)
