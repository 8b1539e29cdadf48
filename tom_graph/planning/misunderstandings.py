"""Finding misunderstandings: plans on false beliefs, ground that is not common, goals at odds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from tom_graph.planning.attitudes import aiming_agents, attitudes_of, strength
from tom_graph.planning.prediction import forecast
from tom_graph.planning.states import BeliefState, collide
from tom_graph.planning.wording import PlanPhrases, Words
from tom_graph.reasoning.conflicts import stable_id
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.aims import AnyAttitude
from tom_graph.values.items import Names
from tom_graph.values.names import REALITY
from tom_graph.values.terms import LOCATED_IN, Proposition, Slot
from tom_graph.values.text import Person, Text, people
from tom_graph.values.time import Instant

_MOST_SPELT_OUT = 4


class MisunderstandingKind(StrEnum):
    FALSE_BELIEF_PLAN = "false-belief-plan"
    FALSE_COMMON_GROUND = "false-common-ground"
    GOAL_COLLISION = "goal-collision"


class Account(NamedTuple):
    agents: Names
    description: Words


@dataclass(frozen=True)
class Problem:
    """A misunderstanding, before any repair is sought."""

    id: str
    kind: MisunderstandingKind
    scenario: str
    first_agent: str
    proposition: Proposition
    """The false belief, what is wrongly taken to be common, or the strongest goal."""
    account: Account | None = field(compare=False)
    """None for common ground where not everybody has been compared yet."""
    attitudes: tuple[AnyAttitude, ...] = ()

    @property
    def subject(self) -> str:
        return self.proposition.subject


class Finder:
    def __init__(self, reasoner: Reasoner, now: Instant) -> None:
        self._reasoner = reasoner
        self._scenario = reasoner.scenario
        self._now = now
        self._reality = BeliefState(reasoner, REALITY, now)
        self._own = cache(self._reality.of)
        self._phrases = PlanPhrases(reasoner.scenario)

    def every(self, party: str | None = None) -> Iterator[Problem]:
        """All, or those in which one agent has a part."""
        for agent in [party] if party else sorted(aiming_agents(self._reasoner, self._now)):
            yield from self._plans(agent)
        for subject in self._reasoner.minds.subjects():
            for slot in self._reality.slots(subject):
                # People come and go all the time, and nobody takes that to be settled.
                if slot[1] != LOCATED_IN or not self._scenario.is_agent(subject):
                    yield from self._grounds(slot, party)
        for each in self._collisions():
            if party is None or party in self.account_of(each).agents:
                yield each

    def again(self, known: Problem) -> Problem | None:
        """What is left of one that was found before some change."""
        if known.kind is MisunderstandingKind.FALSE_BELIEF_PLAN:
            found = self._plans(known.first_agent)
        elif known.kind is MisunderstandingKind.FALSE_COMMON_GROUND:
            slot = known.proposition.slot
            found = self._taken_as_common(known.first_agent, slot, self._concerned(slot))
        else:
            found = self._collisions()
        return next((each for each in found if each.id == known.id), None)

    def _plans(self, agent: str) -> Iterator[Problem]:
        kind, seen = MisunderstandingKind.FALSE_BELIEF_PLAN, set()
        for each in forecast(self._reasoner, (agent,), self._now):
            if each.false_belief and each.attitude.id not in seen:
                seen.add(each.attitude.id)
                key = self._scenario.key
                id = stable_id(kind, key, agent, each.attitude.id)
                account = Account((agent,), each.why)
                yield Problem(id, kind, key, agent, each.false_belief, account, (each.attitude,))

    def _grounds(self, slot: Slot, party: str | None) -> Iterator[Problem]:
        """For one party it takes a pass over the agents, and else one over all pairs."""
        concerned = self._concerned(slot)
        for agent in concerned:
            if party is None:
                for each in self._taken_as_common(agent, slot, concerned):
                    yield replace(each, account=self.account_of(each))
            elif party == agent:
                yield from self._taken_as_common(agent, slot, concerned)
            elif party in concerned:
                yield from self._taken_as_common(agent, slot, [party])

    def _taken_as_common(self, agent: str, slot: Slot, among: Iterable[str]) -> Iterator[Problem]:
        kind, key = MisunderstandingKind.FALSE_COMMON_GROUND, self._scenario.key
        for claim in (stance.proposition for stance in self._own(agent).stances(slot)):
            if any(self._is_misjudged(agent, other, claim) for other in among):
                id = stable_id(kind, key, agent, self._reality.normal(claim))
                yield Problem(id, kind, key, agent, claim, None)

    def _is_misjudged(self, agent: str, other: str, claim: Proposition) -> bool:
        """Whether one who holds a claim wrongly takes another to hold it, or to know of that."""
        if other == agent:
            return False
        mine, theirs = self._own(agent), self._own(other)
        if not theirs.truth(claim):
            return bool(mine.of(other).support(claim))
        return bool(
            self._reasoner.minds.has_events(claim.slot)
            and (imagined := mine.of(other)).truth(claim)
            and not theirs.of(agent).truth(claim)
            and imagined.of(agent).truth(claim)
        )

    def _concerned(self, slot: Slot) -> list[str]:
        """Those with a stance on it, and those who may seem to have one.

        Without events, a mind that no record speaks of is unmodelled, and not ignorant.
        """
        minds, scenario = self._reasoner.minds, self._scenario
        if (matter := scenario.matter(slot)) and (matter.heard or matter.is_variable):
            return sorted(scenario.agents())
        chains = minds.chains(slot, 1, self._now)
        if not minds.has_events(slot):
            return [chain[0] for chain in chains if len(chain) == 1]
        return sorted(
            {*(a for chain in chains for a in chain[:2]), *scenario.declarations.distractions}
        )

    def account_of(self, problem: Problem) -> Account:
        if problem.account:
            return problem.account
        agent, claim, who = problem.first_agent, problem.proposition, Person(problem.first_agent)
        misjudged = [a for a in self._concerned(claim.slot) if self._is_misjudged(agent, a, claim)]
        others = tuple([other for other in misjudged if not self._own(other).truth(claim)])
        unaware = tuple([other for other in misjudged if self._own(other).truth(claim)])
        clauses = [
            Text(
                "{who} takes it as common ground with {whom} that {claim}",
                who=who,
                whom=people(others + unaware),
                claim=self._phrases.clause(claim),
            )
        ]
        for other in others[:_MOST_SPELT_OUT]:
            if held := self._own(other).stances(claim.slot):
                clauses.append(self._phrases.held((other,), held[0].proposition))
            else:
                clauses.append(Text("{who} does not believe it", who=Person(other)))
        clauses += [
            Text("{who} does not think that {whom} believes it", who=Person(other), whom=who)
            for other in unaware[:_MOST_SPELT_OUT]
        ]
        return Account((agent, *others, *unaware), Words.of(self._scenario, clauses))

    def _collisions(self) -> Iterator[Problem]:
        """One for each slot, however many agents are after it."""
        kind, key = MisunderstandingKind.GOAL_COLLISION, self._scenario.key
        by_slot: dict[Slot, list[tuple[Proposition, AnyAttitude]]] = {}
        for agent in sorted(aiming_agents(self._reasoner, self._now)):
            for attitude in attitudes_of(self._reasoner, (agent,), self._now):
                if wanted := attitude.proposition:
                    goal = self._reality.normal(wanted)
                    by_slot.setdefault(goal.slot, []).append((goal, attitude))
        for slot, goals in by_slot.items():
            at_odds = [
                attitude
                for goal, attitude in goals
                if any(
                    other.chain != attitude.chain and collide(self._reality, goal, theirs)
                    for theirs, other in goals
                )
            ]
            if at_odds:
                at_odds.sort(key=strength, reverse=True)
                clauses = [self._phrases.attitude(each) for each in at_odds[:_MOST_SPELT_OUT]]
                words = Words.of(self._scenario, [*clauses, Text("these goals collide")])
                agents = tuple({each.chain[0]: None for each in at_odds})
                strongest = next(goal for goal, each in goals if each is at_odds[0])
                id = stable_id(kind, key, slot)
                account = Account(agents, words)
                yield Problem(id, kind, key, agents[0], strongest, account, tuple(at_odds))
