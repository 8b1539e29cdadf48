"""The events that a plan's steps come to in reality, each put to the engine's own checks."""

from collections.abc import Iterable

from msgspec.structs import replace

from tom_graph.events import AnyEvent
from tom_graph.events.enter import Enter
from tom_graph.events.event import Stage, refuse
from tom_graph.events.leave import NOWHERE, Leave
from tom_graph.events.move import Move
from tom_graph.events.set import Set
from tom_graph.minds.stage import ScenarioStage
from tom_graph.planning.actions import ASK, GO, TELL
from tom_graph.planning.states import BeliefState, PlanStep, State, located, telling, thing_in
from tom_graph.values.terms import LOCATED_IN, Proposition


def events_of(effects: Iterable[Proposition], agent: str, stage: Stage) -> list[AnyEvent]:
    """What a user's action does: it makes things so where its agent is, and then moves people."""
    changes: list[AnyEvent] = []
    goings: list[AnyEvent] = []
    for effect in effects:
        who, to = effect.subject, effect.key
        is_going = effect.predicate == LOCATED_IN and stage.is_agent(who)
        if is_going and effect.negated:
            goings[:0] = [Leave(who=(who,))] if stage.where_is(who) == to else []
        elif is_going and not (stage.is_container(to) or stage.is_agent(to)):
            goings.append(Enter(who=(who,), place=to))
        else:
            changes.append(
                Set(
                    subject=who,
                    predicate=effect.predicate,
                    object=effect.object,
                    negated=effect.negated,
                    by=agent,
                )
            )
    return changes + goings


class Rehearsal:
    def __init__(self, reality: BeliefState, agent: str) -> None:
        self._reality = reality
        self._agent = agent
        self._stage = _PlannedStage(reality)
        self._found: dict[str, str] = {}
        """For each kind, the thing of it that a search turned up."""
        self.events: list[AnyEvent] = []

    def play(self, step: PlanStep) -> None:
        """Raises `ImpossibleEventError` as the engine would."""
        stage, reality = self._stage, self._reality
        for need in step.needs:
            if found := next(filter(stage.state.meets, reality.instances(need)), None):
                self._found[thing_in(need)] = thing_in(found)
        for event in self._events(step):
            outcomes = event.outcomes()
            if reality.scenario.declarations.places:  # Records alone set no stage to refuse it on.
                staging = stage.stage(event)
                outcomes += tuple(located(*arrival) for arrival in staging.arrivals.items())
                if staging.holder_place and event.shown_holder:
                    outcomes += (located(event.shown_holder, staging.holder_place),)
                stage.new_places.update(filter(None, [event.declared_place]))
            stage.state = stage.state.after([PlanStep(step.action, None, effects=outcomes)])
            self.events.append(replace(event, scenario=reality.scenario.key))

    def _events(self, step: PlanStep) -> list[AnyEvent]:
        agent, event, target = self._agent, step.event, step.target
        if isinstance(event, Move):
            return [replace(event, what=self._found.get(event.what, event.what))]
        if event:
            return [event]
        if step.is_declared:
            return events_of((e for e in step.effects if e.subject), agent, self._stage)
        if step.action == GO and target:  # In search of a container, to wherever it stands.
            place = self._stage.place_of(target)
            return [Enter(who=(agent,), place=place)] if place else []
        if step.action in (TELL, ASK) and target and step.thing and step.effects:
            speaker, hearer = (agent, target) if step.action == TELL else (target, agent)
            facts = self._reality.of(speaker).facts(self._found.get(step.thing, step.thing))
            return [telling(speaker, fact, (hearer,)) for fact in facts]
        return []


class _PlannedStage(ScenarioStage):
    """The scenario as an event would meet it after some steps of a plan."""

    def __init__(self, reality: BeliefState) -> None:
        super().__init__(reality.reasoner.minds.plain, reality.now)
        self.state = State(reality)
        self.new_places: set[str] = set()

    def is_place(self, name: str) -> bool:
        return name in self.new_places or super().is_place(name)

    def where_is(self, agent: str) -> str | None:
        planned = self.state.put_in(agent) if self.is_agent(agent) else None
        if planned == NOWHERE or (planned and self.is_place(planned)):
            return planned or None
        return super().where_is(agent)

    def holder_of(self, name: str) -> str | None:
        planned = self.state.put_in(name)
        return super().holder_of(name) if planned is None else planned or None

    def refuse_cycle(self, thing: str, holder: str, field: str) -> None:
        if not self.state.changes:
            super().refuse_cycle(thing, holder, field)
        elif thing in (holder, *self.state.around(holder)):
            refuse(f"has {thing!r} around it", field, holder, "Take it out first.")
