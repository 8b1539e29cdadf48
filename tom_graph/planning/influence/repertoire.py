"""The acts that are worth trying in one state. Of those that come to the same, it gives one."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from msgspec.structs import replace

from tom_graph.events import AnyEvent
from tom_graph.events.enter import Enter
from tom_graph.events.leave import Leave
from tom_graph.events.look import Look
from tom_graph.events.move import Move
from tom_graph.minds.stage import ScenarioStage
from tom_graph.planning.actions import Actions
from tom_graph.planning.influence.acts import Act, Means
from tom_graph.planning.influence.needs import can_be_seen
from tom_graph.planning.influence.nodes import Node
from tom_graph.planning.influence.speech import Speech
from tom_graph.planning.influence.task import Task
from tom_graph.planning.rehearsal import events_of
from tom_graph.planning.states import BeliefState, PlanStep, State
from tom_graph.values.errors import ImpossibleEventError
from tom_graph.values.names import REALITY
from tom_graph.values.terms import LOCATED_IN, Proposition


class Repertoire:
    """`spend` is called for each binding of a user's action, so that the caller can stop it."""

    def __init__(self, task: Task, node: Node, spend: Callable[[], None]) -> None:
        self._task = task
        self._node = node
        self._spend = spend
        reasoner, now = node.situation.reasoner, node.situation.now
        self._reality = BeliefState(reasoner, REALITY, now)
        self._stage = ScenarioStage(reasoner.minds.plain, now)
        self._declarations = reasoner.scenario.declarations

    def __iter__(self) -> Iterator[Act]:
        decoys = () if self._task.terms.honest else self._containers
        yield from Speech(self._task, self._node, self._actors, decoys)
        if self._task.is_spatial:
            yield from self._looks()
            yield from self._goings()
            yield from self._own_actions()
            yield from self._moves()

    @cached_property
    def _actors(self) -> list[str]:
        """Those whom the task names come first. A few of the others stand for all who are alike."""
        task, node, alike = self._task, self._node, Counter[object]()
        actors = []
        for actor in sorted(task.terms.actors, key=lambda actor: actor not in task.singled_out):
            held = tuple(frozenset(node.beliefs(((actor,), slot))) for slot in task.slots)
            likeness = task.is_spatial and node.places.get(actor), held
            is_special = actor in task.singled_out or actor in node.relays
            alike[likeness] += not is_special
            if is_special or alike[likeness] <= task.terms.most:
                actors.append(actor)
        return actors

    def _looks(self) -> Iterator[Act]:
        task, named = self._task, self._task.named
        for holder in self._containers if any(map(can_be_seen, task.slots)) else ():
            there = self._node.crowd(self._stage.place_of(holder))
            actors = [actor for actor in self._actors if actor in there]
            for actor in actors[:1] if task.allows(Means.LOOK) else ():
                for act in self._staged(actor, Means.LOOK, Look(who=(actor,), into=holder)):
                    learners = {agent for need in self._node.unmet for agent in need.chain[:1]}
                    yield replace(act, viewers=tuple(sorted(there & (learners or named))))
            for actor in actors if task.allows(Means.PEEK) else ():
                peek = Look(who=(actor,), into=holder, privately=True)
                yield from self._staged(actor, Means.PEEK, peek)

    def _goings(self) -> Iterator[Act]:
        for actor in self._actors if self._task.allows(Means.GO) else ():
            here = self._node.places.get(actor)
            if here:
                yield from self._staged(actor, Means.GO, Leave(who=(actor,)))
            for place in self._places:
                if place != here:
                    yield from self._staged(actor, Means.GO, Enter(who=(actor,), place=place))

    def _moves(self) -> Iterator[Act]:
        stage = self._stage
        for thing, holders in self._wanted_moves.items() if self._task.allows(Means.MOVE) else ():
            origin = stage.place_of(thing)
            if origin is None or stage.is_agent(thing) or stage.is_place(thing):
                continue
            fact = Proposition(thing, LOCATED_IN, stage.holder_of(thing) or origin)
            movers = [actor for actor in self._actors if self._node.places.get(actor) == origin]
            movers.sort(key=lambda mover: not self._reality.of(mover).truth(fact))
            for holder in dict.fromkeys((*holders, *movers[:1])):
                # Who does it makes no difference, unless it takes them to another place.
                for mover in movers[:1] if stage.place_of(holder) == origin else movers:
                    if holder != fact.object:
                        move = Move(what=thing, to=holder, by=mover)
                        yield from self._staged(mover, Means.MOVE, move)

    def _own_actions(self) -> Iterator[Act]:
        state, task = State(self._reality), self._task
        for actor, step in self._steps:
            events = events_of(step.effects, actor, self._stage)
            if events and all(map(state.meets, step.needs)):
                for act in self._staged(actor, Means.GO, *events):
                    about = {slot[0] for slot in task.slots} if task.scenario.infers else ()
                    yield replace(act, step=step, subjects=act.subjects.union(about))

    def _staged(self, actor: str, means: Means, *events: AnyEvent) -> Iterator[Act]:
        """Nothing, if the engine would refuse it."""
        audience, goes = {actor}, dict[str, str | None]()
        with suppress(ImpossibleEventError):
            for event in events:
                staging = self._stage.stage(event)
                goes |= dict.fromkeys(staging.departures) | staging.arrivals
                place = staging.audience.place if staging.audience else None
                for each in place, staging.origin, *staging.departures.values():
                    audience |= self._node.crowd(each)
                audience.update(goes, staging.audience.named if staging.audience else ())
            yield Act(
                actor=actor,
                events=events,
                rank=(False, means.order, actor not in self._task.named, len(goes)),
                audience=frozenset(audience),
                subjects=frozenset(event.topic for event in events if event.topic),
                is_physical=True,
                goes=goes,
            )

    @cached_property
    def _steps(self) -> list[tuple[str, PlanStep]]:
        """Users' actions with their variables bound, whether or not they can be done yet."""
        task, found = self._task, dict[tuple[str, PlanStep], None]()
        names = {action.name: None for action in task.actions}
        wanted = [self._reality.normal(c) for p in task.propositions for c in (p, p.negation())]
        for actor in self._actors if names else ():
            actions = Actions(self._reality, self._spend, actor)
            steps = [step for name in names for step in actions.named(name, None)]
            steps += [step for need in wanted for step in actions.meeting(need)]
            found |= {(actor, step): None for step in steps if step.action in names}
        return list(found)

    @cached_property
    def _wanted_moves(self) -> dict[str, list[str]]:
        """For each thing that matters, the holders that it is worth putting in."""
        task, moves = self._task, dict[str, list[str]]()
        named = [claim.key for claim in task.propositions if claim.predicate == LOCATED_IN]
        for subject, _, _ in filter(can_be_seen, task.slots):
            agents = filter(self._stage.is_agent, named)
            moves[subject] = [*agents, *self._containers, *self._places]
        for need in self._located_needs:
            if not need.negated:
                moves.setdefault(need.subject, []).append(need.key)
            else:
                moves.setdefault(need.subject, []).extend(self._places)
        return moves

    @cached_property
    def _located_needs(self) -> list[Proposition]:
        needs = (need for _, step in self._steps for need in step.needs)
        each = (one for need in needs for one in self._reality.instances(need) or [need])
        return [need for need in dict.fromkeys(each) if need.predicate == LOCATED_IN]

    @cached_property
    def _landmarks(self) -> set[str]:
        """The holders that somebody has a relevant thing in, or that are named."""
        task, node = self._task, self._node
        claims = [*task.propositions, *self._located_needs]
        claims += [claim for spot in task.tracked for claim in node.beliefs(spot)]
        names = {claim.key for claim in claims if claim.predicate == LOCATED_IN}
        names |= {slot[0] for slot in task.slots} | {need.subject for need in self._located_needs}
        names |= self._declarations.hiding_places()
        state = State(self._reality)
        return names.union(*map(state.around, names))

    @cached_property
    def _containers(self) -> list[str]:
        stage, now, places = self._stage, self._reality.now, set(self._places)
        return self._distinct(
            (name for name in self._declarations.containers if stage.place_of(name) in places),
            lambda name: (stage.place_of(name), self._declarations.is_see_through(name, now)),
        )

    @cached_property
    def _places(self) -> list[str]:
        stage = self._stage
        occupied = {self._node.places.get(agent) for agent in (*self._actors, *self._task.named)}
        furnished = set(map(stage.place_of, self._declarations.containers))
        return self._distinct(
            self._declarations.places, lambda name: name if name in occupied else name in furnished
        )

    def _distinct(self, names: Iterable[str], likeness: Callable[[str], object]) -> list[str]:
        """The landmarks, and one of each sort of the others."""
        found: dict[object, str] = {}
        for name in sorted(names, key=lambda name: (name not in self._landmarks, name)):
            found.setdefault((name,) if name in self._landmarks else likeness(name), name)
        return list(found.values())
