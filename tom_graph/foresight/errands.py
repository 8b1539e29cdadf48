"""The built-in actions, put together into errands: short runs of steps that meet one need."""

from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from tom_graph.foresight.outlook import OPENED, TRUSTS, Outlook, located
from tom_graph.foresight.plans import SOMEWHERE, Plan, State, Step
from tom_graph.values.aims import KNOWS
from tom_graph.values.items import Place
from tom_graph.values.policy import DISTRUST_BELOW
from tom_graph.values.terms import LOCATED_IN, Proposition, value_text

BUILT_IN = GO, LOOK, TAKE, PUT, ASK, TELL, SEARCH = (
    "go",
    "look",
    "take",
    "put",
    "ask",
    "tell",
    "search",
)

_MOST_GUESSES = 4
"""Of each kind: places to search, and people to ask."""


class Errands:
    """What the last agent of a mind can do, by that mind's beliefs alone."""

    def __init__(self, outlook: Outlook) -> None:
        self._outlook = outlook
        self._scenario = outlook.scenario
        self._agent = outlook.chain[-1]
        self._leads: dict[str, list[Step]] = {}

    def prerequisite(self, need: Proposition) -> Proposition | None:
        """What has to be so before an errand can meet a need."""
        if need.predicate == KNOWS and not need.negated:
            return Proposition(self._agent, KNOWS, need.object)
        if need.predicate == LOCATED_IN and not need.negated and self._is_portable(need.subject):
            return located(need.subject, self._agent)
        return None

    def meeting(self, need: Proposition, state: State) -> Iterator[Plan]:
        agent, subject, value = self._agent, need.subject, value_text(need.object)
        if need.predicate == KNOWS and not need.negated:
            if subject == agent:
                yield from self._finding(value, state)
            elif state.meets(Proposition(agent, KNOWS, value)):
                yield self._telling(subject, value, state)
        elif need.predicate == LOCATED_IN and subject == agent:
            yield (self._going(SOMEWHERE if need.negated else value),)
        elif need.predicate == LOCATED_IN and self._is_portable(subject):
            if agent not in state.holders(subject):
                if need.negated or value == agent:
                    yield from self._fetching(subject, state)
            elif need.negated and value != agent:
                yield (self._going(SOMEWHERE),)
            else:
                holder = next(state.around(agent), SOMEWHERE) if need.negated else value
                put = Step(PUT, holder or None, subject, effects=(located(subject, holder),))
                yield self.approach(holder, put, state)

    def approach(self, name: str, last: Step, state: State) -> Plan:
        """The way to a place, a thing or a person, and then a step there."""
        agent, steps = self._agent, list[Step]()
        path = [name, *state.around(name)]
        if agent in path:
            path = path[: path.index(agent)]
        needs: tuple[Proposition, ...] = ()
        for index in reversed(range(len(path))):
            holder, inner = path[index], path[index - 1] if index else None
            is_there = holder in state.around(agent)
            holds_a_holder = index == len(path) - 1 and index > 1
            inside = (located(inner, holder),) if inner else ()
            if is_there or self._is_place(holder, holds_a_holder or self._is_agent(inner)):
                if not is_there:  # Going to a place makes the way to those around it needless.
                    steps = [self._going(holder)]
                needs += inside
            elif inner and (step := self._opening(holder, inner, state)):
                steps.append(replace(step, needs=needs + inside))
                needs = ()
            else:
                needs += inside
        return (*steps, replace(last, needs=needs + last.needs))

    def _fetching(self, thing: str, state: State) -> Iterator[Plan]:
        take = Step(TAKE, thing, effects=(located(thing, self._agent),))
        if len(state.holders(thing)) == 1:
            *way, last = self.approach(thing, take, state)
            holder = state.holders(thing)[0]
            if self._is_place(holder) and not self._is_in_view(thing, holder, state):
                yield *way, Step(SEARCH, holder, thing, last.needs), take
            else:
                yield *way, last
            return
        for plan in self._finding(thing, state):
            if plan[-1].action == ASK:  # The answer will say where to go.
                yield *plan, replace(take, effects=(*take.effects, located(self._agent, SOMEWHERE)))
            else:
                yield *plan, take

    def _finding(self, thing: str, state: State) -> Iterator[Plan]:
        if thing not in self._leads:
            self._leads[thing] = self._guesses(thing)
        for guess in self._leads[thing]:
            assert guess.target
            yield self.approach(guess.target, guess, state)

    def _guesses(self, thing: str) -> list[Step]:
        """Where to search and whom to ask. One share of the chance is left for anywhere else."""
        outlook, agent = self._outlook, self._agent
        knowing = Proposition(agent, KNOWS, thing)

        def trying(action: str, holder: str, chance: float) -> Step:
            found = located(thing, holder)
            return Step(action, holder, thing, (found,), (found, knowing), chance)

        if believed := outlook.holders(thing):
            return [trying(LOOK, holder, 1 / len(believed)) for holder in believed]
        holders = [
            holder
            for holder in (self._hiding_places if self._may_be_placed(thing) else ())
            if holder != thing and not outlook.has_ruled_out(thing, holder)
        ]
        share = 1 / (len(holders) + 1)
        asking = []
        for other in sorted(self._scenario.agents() - {agent, thing}):
            chance, informed = outlook.trust(agent, other), Proposition(other, KNOWS, thing)
            is_informed = outlook.truth(informed)
            if chance >= DISTRUST_BELOW and (is_informed or outlook.has_met(other)):
                chance *= 1 if is_informed else share / 2
                asking.append(Step(ASK, other, thing, (informed,), (knowing,), chance))
        asking.sort(key=lambda step: (-step.chance, not self._is_near(step.target)))
        return [trying(SEARCH, h, share) for h in holders[:_MOST_GUESSES]] + asking[:_MOST_GUESSES]

    @cached_property
    def _hiding_places(self) -> list[str]:
        """The containers that the mind knows of, and the places where it knows of none."""
        outlook, setting = self._outlook, self._scenario.setting
        containers = [
            c for c in sorted(setting.containers) if outlook.has_met(c) or outlook.has_seen_into(c)
        ]
        furnished = {place for c in containers for place in State(outlook).around(c)}
        mapped = {place.name for _, place in setting.declared(Place)}
        places = [
            place
            for place in sorted(setting.places - furnished)
            if place in mapped or outlook.has_seen_into(place)
        ]
        return sorted(containers + places, key=lambda holder: not self._is_near(holder))

    def _telling(self, hearer: str, subject: str, state: State) -> Plan:
        claims = map(self._outlook.normal, self._outlook.facts(subject))
        needs = *claims, Proposition(hearer, TRUSTS, self._agent)
        told = Step(TELL, hearer, subject, needs, (Proposition(hearer, KNOWS, subject),))
        return self.approach(hearer, told, state)

    def _going(self, place: str) -> Step:
        return Step(GO, place or None, effects=(located(self._agent, place),))

    def _opening(self, holder: str, inner: str, state: State) -> Step | None:
        if self._is_agent(holder):
            return Step(ASK, holder, inner)
        opened = Proposition(self._agent, OPENED, holder)
        if opened in state.changes or self._outlook.has_just_looked(inner, holder):
            return None
        return Step(LOOK, holder, inner, effects=(opened,))

    def _is_place(self, name: str, looks_like_one: bool = False) -> bool:
        """Records declare no places, so there one is told by the holder or the agent in it."""
        setting = self._scenario.setting
        is_other = name in setting.containers or self._is_agent(name)
        return name in setting.places or (looks_like_one and not is_other)

    def _is_agent(self, name: str | None) -> bool:
        return name is not None and self._scenario.is_agent(name)

    def _is_in_view(self, thing: str, place: str, state: State) -> bool:
        return located(thing, place) in state.changes or self._outlook.saw_it_there(thing, place)

    def _is_near(self, name: str | None) -> bool:
        state = State(self._outlook)
        here = set(state.around(self._agent))
        return name is not None and not here.isdisjoint((name, *state.around(name)))

    def _is_portable(self, name: str) -> bool:
        return not (self._is_agent(name) or name in self._scenario.setting.places)

    def _may_be_placed(self, name: str) -> bool:
        """Not if the mind has it as something with other predicates alone, such as a meeting."""
        outlook = self._outlook
        has_stances = any(outlook.timeline(slot).stances for slot in outlook.slots(name))
        return outlook.has_met(name) or not has_stances
