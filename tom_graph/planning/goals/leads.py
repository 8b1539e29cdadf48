"""The agent that inference assumes: what each goal would have drawn it to, turn by turn.

It follows one *lead* at a time, and prefers near ones. A lead is a holder that it believes the
thing to be in, or the one to which it is bringing the thing. Without any, its leads are the
holders that it thinks the thing may be in, which the observer cannot see.
"""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from tom_graph.events.enter import Enter
from tom_graph.events.leave import Leave
from tom_graph.events.move import Move
from tom_graph.events.tell import Tell
from tom_graph.events.wait import Wait
from tom_graph.planning.actions import ASK, BUILT_IN, SEARCH, TAKE, TELL
from tom_graph.planning.goals.watch import ELSEWHERE, Turn, Watch
from tom_graph.planning.goals.whereabouts import Whereabouts
from tom_graph.planning.search import Planner
from tom_graph.planning.states import BeliefState, PlanStep
from tom_graph.values.aims import KNOWS, Goal
from tom_graph.values.terms import LOCATED_IN, Proposition

FAR = 0.1
"""The pull of a lead in another place. One in the agent's own has 1."""
REST = 0.01
"""The pull of giving up a search."""

_MOST_TRIES = 500


class Pull(Struct, frozen=True, gc=False):
    """What draws the agent in one turn, if it has one goal."""

    total: float
    """Of the leads that it is known to have."""
    followed: float
    """As much of that as leads to the act that was seen."""
    open: frozenset[str] = frozenset()
    """The holders that may be leads too."""
    is_met: bool = False


class Leads:
    def __init__(self, watch: Watch, assumed: Sequence[Proposition]) -> None:
        self._watch = watch
        self._assumed = assumed
        self._agent = watch.agent
        self._turns = watch.turns
        self._here = watch.place_of(watch.agent)
        self._place_count = max(1, len(watch.places))
        self._ways: dict[str, list[tuple[float, float]]] = {}
        self._whereabouts: dict[str, Whereabouts] = {}
        self.sought: dict[Proposition, set[str]] = {}
        """For each goal, what it made the agent look for."""
        near = zip(*map(self.way_to, watch.holders), strict=True)
        self._choices = [max(1, sum(pull == 1 for pull, _ in ways)) for ways in near]
        self._resting = [Pull(1, self._idling(turn), is_met=True) for turn in self._turns]

    def whereabouts(self, name: str) -> Whereabouts:
        if name not in self._whereabouts:
            self._whereabouts[name] = Whereabouts(self._watch, name, self._assumed)
        return self._whereabouts[name]

    def way_to(self, holder: str) -> list[tuple[float, float]]:
        """For each turn: a holder's pull, and the chance of the act if the agent makes for it."""
        if holder not in self._ways:
            path, places = self._watch.path(holder), self._watch.place_of(holder)
            ways = self._ways[holder] = []
            for turn, here, there in zip(self._turns, self._here, places, strict=False):
                event = turn.event
                if turn.target in path:
                    ways.append((1, 1))
                elif there and there == here:
                    ways.append((1, 0))
                elif isinstance(event, Enter) and there is None and holder != ELSEWHERE:
                    ways.append((FAR, 1 / self._place_count))
                else:
                    goes_there = isinstance(event, Enter) and event.place == there
                    ways.append((FAR, goes_there or isinstance(event, Leave)))
        return self._ways[holder]

    def by_chance(self) -> list[float]:
        """The chance of each act for an agent that acts at random. Few handle things idly."""
        return [
            (choices + self._place_count + 1) ** (-2.0 if turn.event.topic else -1.0)
            for turn, choices in zip(self._turns, self._choices, strict=True)
        ]

    def of(self, goal: Proposition) -> tuple[Pull, ...]:
        """`goal` is in normal form."""
        self.sought[goal] = set()
        is_agent, holder = self._watch.scenario.is_agent, goal.key
        if goal.predicate == KNOWS and goal.negated and goal.subject != self._agent:
            return self._handling(goal, holder, goal.subject)
        if goal.predicate == LOCATED_IN and not is_agent(goal.subject):
            is_for_other = holder != self._agent and is_agent(holder)
            return self._handling(goal, goal.subject, holder if is_for_other else None)
        return tuple(self._planned(goal, n) for n in range(len(self._turns)))

    def _handling(self, goal: Proposition, name: str, other: str | None) -> tuple[Pull, ...]:
        """A goal that a thing be somewhere, or not. `other` is whom that helps or hinders."""
        self.sought[goal].add(name)
        where, path, pulls = self.whereabouts(name), self._watch.path, []
        holder = other or goal.key
        left_in = None
        for n, turn in enumerate(self._turns):
            believed, event = where.believed[n], turn.event
            is_there = any(holder in path(each) for each in believed)
            if other and believed == left_in:  # It is done, though words may still add to it.
                is_met = not (isinstance(event, Tell) and event.subject in where.names)
            elif goal.negated:
                is_met = not (other or is_there)
            else:
                is_met = is_there
            if is_met:
                pulls.append(self._resting[n])
            elif event.topic in where.names:
                chance = self._furthering(goal, holder, other, n)
                pulls.append(Pull(1, chance))
                if chance and isinstance(event, Tell):
                    left_in = believed
                elif chance and isinstance(event, Move) and event.to != self._agent:
                    left_in = where.believed[n + 1]
            elif self._agent not in believed:
                pulls.append(self._seeking(where, n))
            elif goal.negated:  # It may hide the thing, or go off with it.
                opens = bool(turn.target and turn.target != holder) / self._choices[n]
                pulls.append(Pull(2, self._resting[n].followed + opens))
            else:
                pulls.append(self._making_for([holder], n))
        return tuple(pulls)

    def _furthering(self, goal: Proposition, holder: str, other: str | None, n: int) -> float:
        """The chance of an act on the very thing that a goal is about."""
        turn, beliefs = self._turns[n], self._watch.beliefs
        event, any_holder = turn.event, 1 / self._choices[n]
        if isinstance(event, Tell):
            if not (other and turn.scene.has(other, self._watch.scenario.presence)):
                return 0
            before = BeliefState(beliefs.reasoner, beliefs.chain, self._watch.moments[n])
            is_frank = before.truth(event.claim)
            return event.predicate == LOCATED_IN and is_frank is (not goal.negated)
        if not isinstance(event, Move):
            return 0
        if holder in self._watch.path(event.to):
            return not goal.negated
        if event.to == self._agent:
            return 1
        if other is None:
            return goal.negated * any_holder
        # To put it where they expect it helps, and to put it elsewhere unseen hinders.
        when = turn.instant if goal.negated else self._watch.moments[n]
        theirs = BeliefState(beliefs.reasoner, beliefs.chain, when).of(other)
        return (bool(theirs.truth(event.fact)) != goal.negated) * any_holder

    def _seeking(self, where: Whereabouts, n: int) -> Pull:
        turn = self._turns[n]
        if turn.target in where.names:
            return Pull(1, 1)
        if where.believed[n]:
            return self._making_for(where.believed[n], n)
        return Pull(REST, REST * self._resting[n].followed, where.open[n])

    def _making_for(self, holders: Iterable[str], n: int) -> Pull:
        ways = sorted(self.way_to(holder)[n] for holder in holders)
        return Pull(1, sum(pull * chance for pull, chance in ways) / sum(pull for pull, _ in ways))

    def _planned(self, goal: Proposition, n: int) -> Pull:
        """For any other goal, the lead is the next step that a prediction would give."""
        watch, event = self._watch, self._turns[n].event
        beliefs = BeliefState(watch.beliefs.reasoner, watch.beliefs.chain, watch.moments[n])
        outcome = Planner(beliefs, _MOST_TRIES, self._assumed).plan(as_goal(beliefs, goal))
        if not outcome.plans:
            is_done = event.fact is not None and beliefs.normal(event.fact) == goal
            return Pull(1, 1) if is_done and not outcome.is_met else self._resting[n]
        plan = outcome.plans[0]
        if name := next(filter(None, map(_looked_for, plan)), None):
            self.sought[goal].add(name)
            where = self.whereabouts(name)
            if isinstance(event, Move) and event.what in where.names:
                return Pull(1, event.to == self._agent)
            return self._seeking(where, n)
        step = plan[0]
        if step.action == TELL and isinstance(event, Tell):
            is_heard = self._turns[n].scene.has(step.target or "", watch.scenario.presence)
            return Pull(1, is_heard and event.subject == step.thing)
        if event.fact:
            return Pull(1, beliefs.normal(event.fact) in step.effects)
        if step.action in BUILT_IN and step.target is None:
            return Pull(1, isinstance(event, Leave))
        return self._making_for([step.target or ELSEWHERE], n)

    def _idling(self, turn: Turn) -> float:
        """With nothing to do, an agent waits or wanders off."""
        if isinstance(turn.event, Enter):
            return 0.5 / self._place_count
        return 0.5 * isinstance(turn.event, Wait | Leave)


def as_goal(beliefs: BeliefState, wanted: Proposition, confidence: float = 1.0) -> Goal:
    return Goal(
        scenario=beliefs.scenario.key,
        who=beliefs.chain,
        subject=wanted.subject,
        predicate=wanted.predicate,
        object=wanted.object,
        negated=wanted.negated,
        confidence=confidence,
    )


def _looked_for(step: PlanStep) -> str | None:
    if step.action == TAKE:
        return step.target
    return step.thing if step.action == SEARCH or (step.action == ASK and step.chance < 1) else None
