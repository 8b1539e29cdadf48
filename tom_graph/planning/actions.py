"""What an agent can do: the built-in actions, and users' own."""

from collections.abc import Callable, Iterator
from functools import cached_property

from msgspec.structs import replace

from tom_graph.events.enter import Enter
from tom_graph.events.leave import NOWHERE, Leave
from tom_graph.events.look import Look
from tom_graph.events.move import Move
from tom_graph.planning.attitudes import members
from tom_graph.planning.states import (
    OPENED,
    TRUSTS,
    BeliefState,
    PlanStep,
    State,
    Steps,
    located,
    thing_in,
)
from tom_graph.values.aims import ACTOR, KNOWS, Action, Condition
from tom_graph.values.declarations import Place
from tom_graph.values.meaning import Value, value_text
from tom_graph.values.policy import DISTRUST_BELOW
from tom_graph.values.terms import LOCATED_IN, Proposition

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

Binding = dict[str, str]


class BuiltInActions:
    """What the last agent of a mind can do, by that mind's beliefs alone."""

    def __init__(self, beliefs: BeliefState) -> None:
        self._beliefs = beliefs
        self._scenario = beliefs.scenario
        self._agent = beliefs.chain[-1]
        self._leads: dict[str, list[PlanStep]] = {}

    def prerequisite(self, need: Proposition) -> Proposition | None:
        """What has to be so before an errand can meet a need."""
        if need.predicate == KNOWS and not need.negated:
            return Proposition(self._agent, KNOWS, need.object)
        if need.predicate == LOCATED_IN and not need.negated and self._is_portable(need.subject):
            return located(need.subject, self._agent)
        return None

    def meeting(self, need: Proposition, state: State) -> Iterator[Steps]:
        agent, subject, value = self._agent, need.subject, value_text(need.object)
        if instances := self._at_hand(need, state):
            for each in instances:
                yield from self.meeting(each, state)
        elif need.predicate == KNOWS and not need.negated:
            if subject == agent:
                yield from self._finding(value, state)
            elif state.meets(Proposition(agent, KNOWS, value)):
                yield self._telling(subject, value, state)
        elif need.predicate == LOCATED_IN and subject == agent:
            yield (self._going(NOWHERE if need.negated else value),)
        elif need.predicate == LOCATED_IN and self._is_portable(subject):
            if agent not in state.holders(subject):
                if need.negated or value == agent:
                    yield from self._fetching(subject, state)
            elif need.negated and value != agent:
                yield (self._going(NOWHERE),)
            else:
                holder = next(state.around(agent), NOWHERE) if need.negated else value
                put = PlanStep.of(
                    Move(what=subject, to=holder, by=agent), PUT, holder or None, subject
                )
                yield self.approach(holder, put, state)

    def outright(self, action: str, target: str | None) -> PlanStep:
        """The step of an intention to act, with its event if the intention says enough."""
        if action == GO and target is None:
            return self._going(NOWHERE)
        is_look = action in (LOOK, SEARCH)
        return PlanStep(action, target, event=self._look(target) if is_look and target else None)

    def approach(self, name: str, last: PlanStep, state: State) -> Steps:
        """The way to a place, a thing or a person, and then a step there."""
        agent, steps = self._agent, list[PlanStep]()
        path = [name, *state.around(name)]
        if agent in path:
            path = path[: path.index(agent)]
        elif self._is_out_of_sight(path[-1], state):
            steps = [PlanStep(GO, path[-1], effects=(located(agent, NOWHERE),))]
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

    def _at_hand(self, need: Proposition, state: State) -> list[Proposition]:
        """A need for a kind, as needs for those of its things that the mind can place."""
        return [
            each
            for each in self._beliefs.instances(need)
            if state.holders(thing_in(each)) and not state.meets(each)
        ]

    def _fetching(self, thing: str, state: State) -> Iterator[Steps]:
        take = PlanStep.of(Move(what=thing, to=self._agent, by=self._agent), TAKE, thing)
        if len(state.holders(thing)) == 1:
            *way, last = self.approach(thing, take, state)
            holder = state.holders(thing)[0]
            if self._is_place(holder) and not self._is_in_view(thing, holder, state):
                yield (
                    *way,
                    PlanStep(SEARCH, holder, thing, last.needs, event=self._look(holder)),
                    take,
                )
            else:
                yield *way, last
            return
        for plan in self._finding(thing, state):
            if plan[-1].action == ASK:  # The answer will say where to go.
                yield *plan, replace(take, effects=(*take.effects, located(self._agent, NOWHERE)))
            else:
                yield *plan, take

    def _finding(self, thing: str, state: State) -> Iterator[Steps]:
        if thing not in self._leads:
            self._leads[thing] = self._guesses(thing)
        for guess in self._leads[thing]:
            assert guess.target
            yield self.approach(guess.target, guess, state)

    def _guesses(self, thing: str) -> list[PlanStep]:
        """Where to search and whom to ask. One share of the chance is left for anywhere else."""
        beliefs, agent = self._beliefs, self._agent
        knowing = Proposition(agent, KNOWS, thing)

        def trying(action: str, holder: str, chance: float) -> PlanStep:
            found = located(thing, holder)
            return PlanStep(
                action, holder, thing, (found,), (found, knowing), chance, event=self._look(holder)
            )

        if believed := beliefs.holders(thing):
            return [trying(LOOK, holder, 1 / len(believed)) for holder in believed]
        holders = [
            holder
            for holder in (self._hiding_places if self._may_be_placed(thing) else ())
            if holder != thing and not beliefs.has_ruled_out(thing, holder)
        ]
        share = 1 / (len(holders) + 1)
        asking = []
        for other in sorted(self._scenario.agents() - {agent, thing}):
            chance, informed = beliefs.trust(agent, other), Proposition(other, KNOWS, thing)
            is_informed = beliefs.truth(informed)
            if chance >= DISTRUST_BELOW and (is_informed or beliefs.has_met(other)):
                chance *= 1 if is_informed else share / 2
                asking.append(PlanStep(ASK, other, thing, (informed,), (knowing,), chance))
        asking.sort(key=lambda step: (-step.chance, not self._is_near(step.target)))
        return [trying(SEARCH, h, share) for h in holders[:_MOST_GUESSES]] + asking[:_MOST_GUESSES]

    @cached_property
    def _hiding_places(self) -> list[str]:
        """The containers that the mind knows of, and the places where it knows of none."""
        beliefs, declarations = self._beliefs, self._scenario.declarations
        containers = [
            c
            for c in sorted(declarations.containers)
            if beliefs.has_met(c) or beliefs.has_seen_into(c)
        ]
        furnished = {place for c in containers for place in State(beliefs).around(c)}
        mapped = {place.name for _, place in declarations.declared(Place)}
        places = [
            place
            for place in sorted(declarations.places - furnished)
            if place in mapped or beliefs.has_seen_into(place)
        ]
        return sorted(containers + places, key=lambda holder: not self._is_near(holder))

    def _telling(self, hearer: str, subject: str, state: State) -> Steps:
        claims = map(self._beliefs.normal, self._beliefs.facts(subject))
        needs = *claims, Proposition(hearer, TRUSTS, self._agent)
        told = PlanStep(TELL, hearer, subject, needs, (Proposition(hearer, KNOWS, subject),))
        return self.approach(hearer, told, state)

    def _is_out_of_sight(self, holder: str, state: State) -> bool:
        """A container that the agent has only heard of has to be found first."""
        declarations = self._scenario.declarations
        return (
            holder in declarations.containers
            and holder in declarations.placings
            and Proposition(self._agent, OPENED, holder) not in state.changes
        )

    def _going(self, place: str) -> PlanStep:
        who = (self._agent,)
        return PlanStep.of(
            Enter(who=who, place=place) if place else Leave(who=who), GO, place or None
        )

    def _look(self, holder: str) -> Look:
        return Look(who=(self._agent,), into=holder)

    def _opening(self, holder: str, inner: str, state: State) -> PlanStep | None:
        if self._is_agent(holder):
            return PlanStep(ASK, holder, inner)
        opened = Proposition(self._agent, OPENED, holder)
        if opened in state.changes or self._beliefs.has_just_looked(inner, holder):
            return None
        return PlanStep(LOOK, holder, inner, effects=(opened,), event=self._look(holder))

    def _is_place(self, name: str, looks_like_one: bool = False) -> bool:
        """Records declare no places, so there one is told by the holder or the agent in it."""
        declarations = self._scenario.declarations
        is_other = name in declarations.containers or self._is_agent(name)
        return name in declarations.places or (looks_like_one and not is_other)

    def _is_agent(self, name: str | None) -> bool:
        return name is not None and self._scenario.is_agent(name)

    def _is_in_view(self, thing: str, place: str, state: State) -> bool:
        return located(thing, place) in state.changes or self._beliefs.saw_it_there(thing, place)

    def _is_near(self, name: str | None) -> bool:
        state = State(self._beliefs)
        here = set(state.around(self._agent))
        return name is not None and not here.isdisjoint((name, *state.around(name)))

    def _is_portable(self, name: str) -> bool:
        return not (self._is_agent(name) or name in self._scenario.declarations.places)

    def _may_be_placed(self, name: str) -> bool:
        """Not if the mind has it as something with other predicates alone, such as a meeting."""
        beliefs = self._beliefs
        has_stances = any(beliefs.timeline(slot).stances for slot in beliefs.slots(name))
        return beliefs.has_met(name) or not has_stances


class Actions:
    """`spend` is called for each binding that is tried, so that the caller can stop the work."""

    def __init__(self, beliefs: BeliefState, spend: Callable[[], None], agent: str) -> None:
        self._beliefs = beliefs
        self._spend = spend
        self._agent = agent
        scenario, now = beliefs.scenario, beliefs.now
        declared = sorted(scenario.declarations.declared(Action), key=lambda pair: pair[0].instant)
        latest = {(a.name, a.who): a for entry, a in declared if entry.instant <= now}
        self._actions = [
            a for a in latest.values() if not a.who or agent in members(scenario, a.who, now)
        ]

    def named(self, name: str, target: str | None) -> Iterator[PlanStep]:
        for action in self._actions:
            binding = {ACTOR: self._agent}
            if action.name == name and (
                target is None or _bind(_target_of(action) or target, target, binding)
            ):
                yield from self._steps(action, binding)

    def meeting(self, need: Proposition) -> Iterator[PlanStep]:
        """Those with an effect that may meet a need."""
        for wording in self._beliefs.wordings(need):
            for action in self._actions:
                for effect in action.effects:
                    binding = {ACTOR: self._agent}
                    # One value can also do away with another.
                    is_rival = wording.negated and not effect.negated
                    if _match(effect, wording, binding, any_object=is_rival):
                        yield from self._steps(action, binding)

    def _steps(self, action: Action, binding: Binding) -> Iterator[PlanStep]:
        self._spend()
        conditions = (*action.preconditions, *action.effects)
        open_ones = [c for c in conditions if any(_is_free(term, binding) for term in _terms(c))]
        if not open_ones:
            target = _target_of(action)
            yield PlanStep(
                action.name,
                target and binding.get(target, target),
                needs=tuple([self._filled(each, binding) for each in action.preconditions]),
                effects=tuple([self._filled(each, binding) for each in action.effects]),
                cost=action.cost,
                is_declared=True,
            )
            return
        variable = next(term for term in _terms(open_ones[0]) if _is_free(term, binding))
        for value in sorted(self._values(variable, action, binding)):
            yield from self._steps(action, binding | {variable: value})

    def _values(self, variable: str, action: Action, binding: Binding) -> set[str]:
        """Whatever would make some precondition with the variable a belief, or another's effect."""
        values = set()
        for condition in action.preconditions:
            if variable in _terms(condition):
                for fact in self._facts.get(condition.predicate, ()):
                    tried = dict(binding)
                    if _match(condition, fact, tried):
                        values.add(tried[variable])
        return values

    @cached_property
    def _facts(self) -> dict[str, list[Proposition]]:
        beliefs = self._beliefs
        facts = [fact for name in beliefs.reasoner.minds.subjects() for fact in beliefs.facts(name)]
        for action in self._actions:
            for effect in action.effects:
                if not any(_is_free(term, {ACTOR: self._agent}) for term in _terms(effect)):
                    facts.append(self._filled(effect, {ACTOR: self._agent}))
        by_predicate: dict[str, list[Proposition]] = {}
        for fact in facts:
            for wording in beliefs.wordings(beliefs.normal(fact)):
                by_predicate.setdefault(wording.predicate, []).append(wording)
        return by_predicate

    def _filled(self, condition: Condition, binding: Binding) -> Proposition:
        subject, value = (binding.get(term, term) for term in _terms(condition))
        filled = Proposition(subject, condition.predicate, value, condition.negated)
        return self._beliefs.normal(filled)


def _terms(condition: Condition) -> tuple[str, str]:
    return condition.subject, value_text(condition.object)


def _target_of(action: Action) -> str | None:
    return action.target or next((t for t in _terms(action.effects[0]) if t != ACTOR), None)


def _is_free(term: str, binding: Binding) -> bool:
    return term.startswith("?") and term not in binding


def _bind(term: str, value: Value, binding: Binding) -> bool:
    text = value_text(value)
    return (binding.setdefault(term, text) if term.startswith("?") else term) == text


def _match(
    condition: Condition, fact: Proposition, binding: Binding, *, any_object: bool = False
) -> bool:
    subject, value = _terms(condition)
    if condition.predicate != fact.predicate or not _bind(subject, fact.subject, binding):
        return False
    return any_object or (condition.negated == fact.negated and _bind(value, fact.object, binding))
