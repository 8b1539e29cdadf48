"""Finding misunderstandings: plans on false beliefs, ground that is not common, goals at odds."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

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


@dataclass(frozen=True)
class Problem:
    """A misunderstanding, before any repair is sought."""

    id: str
    kind: MisunderstandingKind
    scenario: str
    agents: Names
    """The one who is mistaken, then the others; or those whose goals collide, strongest first."""
    proposition: Proposition
    """The false belief, what is wrongly taken to be common, or the strongest goal."""
    description: Words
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
        self._phrases = PlanPhrases(reasoner.scenario)

    def every(self, party: str | None = None) -> Iterator[Problem]:
        """All, or those in which one agent has a part."""
        for agent in [party] if party else sorted(aiming_agents(self._reasoner, self._now)):
            yield from self._plans(agent)
        for subject in self._reasoner.minds.subjects():
            for slot in self._reality.slots(subject):
                # People come and go all the time, and nobody takes that to be settled.
                if slot[1] != LOCATED_IN or not self._scenario.is_agent(subject):
                    yield from _with_party(self._grounds(slot, party=party), party)
        yield from _with_party(self._collisions(), party)

    def again(self, known: Problem) -> Problem | None:
        """What is left of one that was found before some change."""
        if known.kind is MisunderstandingKind.FALSE_BELIEF_PLAN:
            found = self._plans(known.agents[0])
        elif known.kind is MisunderstandingKind.FALSE_COMMON_GROUND:
            found = self._grounds(known.proposition.slot, known.agents[0])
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
                yield Problem(
                    id, kind, key, (agent,), each.false_belief, each.why, (each.attitude,)
                )

    def _grounds(
        self, slot: Slot, only: str | None = None, party: str | None = None
    ) -> Iterator[Problem]:
        states = {agent: self._reality.of(agent) for agent in self._concerned(slot)}
        goes_deeper = self._reasoner.minds.has_events(slot)
        for agent in [only] if only else states:
            mine = self._reality.of(agent)
            for claim in (stance.proposition for stance in mine.stances(slot)):
                if party and not mine.of(party).support(claim):
                    continue
                others, unaware = [], []
                for other, theirs in states.items():
                    if not theirs.truth(claim):
                        if other != agent and mine.of(other).support(claim):
                            others.append(other)
                    elif (
                        goes_deeper
                        and not theirs.of(agent).truth(claim)
                        and mine.of(other).truth(claim)
                        and mine.of(other).of(agent).truth(claim)
                    ):
                        unaware.append(other)
                if others or unaware:
                    yield self._ground(agent, claim, tuple(others), tuple(unaware))

    def _concerned(self, slot: Slot) -> list[str]:
        """Those with a stance on it, and those who may seem to have one.

        Without events, a mind that no record speaks of is unmodelled, and not ignorant.
        """
        minds, scenario = self._reasoner.minds, self._scenario
        chains = minds.chains(slot, 1, self._now)
        if not minds.has_events(slot):
            return [chain[0] for chain in chains if len(chain) == 1]
        if (matter := scenario.matter(slot)) and matter.heard:
            return sorted(scenario.agents())
        return sorted(
            {*(a for chain in chains for a in chain[:2]), *scenario.declarations.distractions}
        )

    def _ground(self, agent: str, claim: Proposition, others: Names, unaware: Names) -> Problem:
        kind, key, who = MisunderstandingKind.FALSE_COMMON_GROUND, self._scenario.key, Person(agent)
        clauses = [
            Text(
                "{who} takes it as common ground with {whom} that {claim}",
                who=who,
                whom=people(others + unaware),
                claim=self._phrases.clause(claim),
            )
        ]
        for other in others[:_MOST_SPELT_OUT]:
            if held := self._reality.of(other).stances(claim.slot):
                clauses.append(self._phrases.held((other,), held[0].proposition))
            else:
                clauses.append(Text("{who} does not believe it", who=Person(other)))
        clauses += [
            Text("{who} does not think that {whom} believes it", who=Person(other), whom=who)
            for other in unaware[:_MOST_SPELT_OUT]
        ]
        id = stable_id(kind, key, agent, self._reality.normal(claim))
        words = Words.of(self._scenario, clauses)
        return Problem(id, kind, key, (agent, *others, *unaware), claim, words)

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
                yield Problem(id, kind, key, agents, strongest, words, tuple(at_odds))


def _with_party(found: Iterator[Problem], party: str | None) -> Iterator[Problem]:
    return (each for each in found if party is None or party in each.agents)
