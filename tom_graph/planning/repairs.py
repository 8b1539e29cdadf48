"""The search for the shortest repairs, each tried in a what-if before it is offered."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.engine.scope import Scope
from tom_graph.events.enter import Enter
from tom_graph.events.look import Look
from tom_graph.events.tell import Tell
from tom_graph.formats import results
from tom_graph.formats.items import item_json
from tom_graph.journal.entries import AnyItem
from tom_graph.minds.stage import ScenarioStage
from tom_graph.planning.attitudes import directives_in_force, members
from tom_graph.planning.compliance import Guard, Situation
from tom_graph.planning.misunderstandings import Finder, MisunderstandingKind, Problem
from tom_graph.planning.states import BeliefState, collide
from tom_graph.planning.wording import PlanPhrases, Words
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.aims import AnyAttitude
from tom_graph.values.errors import ImpossibleEventError
from tom_graph.values.items import Names
from tom_graph.values.meaning import value_text
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.policy import DISTRUST_BELOW
from tom_graph.values.terms import LOCATED_IN, Json, Proposition
from tom_graph.values.text import Person, Text, people
from tom_graph.values.time import Instant

_MOST_SPEAKERS = 3

_MOST_ACTS = 4
_MOST_UNFINISHED = 6
"""How many runs of acts that have not yet worked are taken a step further."""


class Repair(Struct, frozen=True):
    """Acts that remove a misunderstanding. `world.add(repair.items)` applies them."""

    items: list[Json]
    description: Words

    def as_json(self) -> Json:
        return results.object_of(self, results.Repair)

    def __repr__(self) -> str:
        return f"<Repair: {self.description}>"


@dataclass(frozen=True, kw_only=True, repr=False)
class Misunderstanding(Problem):
    found_in: Scope = field(compare=False)
    """The world as it was when this was found."""
    most_repairs: int = field(compare=False)

    @cached_property
    def repairs(self) -> list[Repair]:
        """The best first; none if nothing that the directives allow would help.

        They are worked out when first read, for the world as it was when this was found.
        """
        with self.found_in.engine:
            return Repairer(Situation(self.found_in, self.scenario)).repairs(
                self, self.most_repairs
            )

    def as_json(self) -> Json:
        return results.object_of(self, results.Misunderstanding)

    def __repr__(self) -> str:
        return f"<Misunderstanding {self.kind}: {', '.join(self.agents)} on {self.subject}>"


class Resort(IntEnum):
    """A later one is tried only if no earlier one helps."""

    TRUTH = 1
    """Those concerned learn what is so."""
    TRUTH_FOR_PARTNERS = 2
    """So do those with whom they must agree."""
    DOUBT = 3
    """They learn only that they were wrong."""


class Act(Struct, frozen=True):
    items: list[Json]
    clause: Text


class Remedies:
    def __init__(self, reasoner: Reasoner, now: Instant) -> None:
        self._scenario = reasoner.scenario
        self._now = now
        self._reality = BeliefState(reasoner, REALITY, now)
        self._stage = ScenarioStage(reasoner.minds, now)
        self._phrases = PlanPhrases(reasoner.scenario)

    def against(self, problem: Problem, resort: Resort) -> Iterator[Act]:
        """The most direct first."""
        if problem.kind is MisunderstandingKind.GOAL_COLLISION:
            yield from self._giving_way(problem.attitudes) if resort is Resort.TRUTH else ()
            return
        claim, first, others = problem.proposition, problem.agents[:1], problem.agents[1:]
        truth = self._reality.truth(claim)
        if resort is Resort.DOUBT:
            if truth is False:
                yield from self._telling(first, claim.negation())
                if claim.predicate == LOCATED_IN:
                    yield from self._showing(first, value_text(claim.object))
            yield from self._owning_up(others, first, claim)
            return
        learners = first if truth is False else others
        if resort is Resort.TRUTH_FOR_PARTNERS:
            partners = self._partners(learners, claim)
            if not partners:
                return
            learners += partners
        fact = self._fact_against(claim) if truth is False else claim
        if fact:
            yield from self._telling(learners, fact, preferred=problem.agents)
        if truth is not None and claim.predicate == LOCATED_IN:
            for holder in self._reality.holders(claim.subject):
                yield from self._showing(learners, holder)

    def _fact_against(self, claim: Proposition) -> Proposition | None:
        fact = self._reality.support(claim.negation())
        return fact.proposition if fact else None

    def _telling(self, hearers: Names, claim: Proposition, preferred: Names = ()) -> Iterator[Act]:
        """By those who believe it, to the hearers who trust them."""

        def rank(speaker: str) -> tuple[float, bool, bool]:
            trust = sum(self._reality.trust(hearer, speaker) for hearer in hearers)
            is_near = self._stage.place_of(speaker) == self._stage.place_of(hearers[0])
            return -trust, speaker not in preferred, not is_near

        def acts() -> Iterator[Act]:
            for speaker in sorted(sorted(self._scenario.agents() - set(hearers)), key=rank):
                trusting = (h for h in hearers if self._reality.trust(h, speaker) >= DISTRUST_BELOW)
                if (to := tuple(trusting)) and self._reality.of(speaker).truth(claim):
                    yield self._tell(speaker, to, claim)

        return islice(acts(), _MOST_SPEAKERS)

    def _owning_up(self, speakers: Names, hearers: Names, claim: Proposition) -> Iterator[Act]:
        """They say what they themselves think, which passes on no fact."""
        for speaker in speakers[:_MOST_SPEAKERS]:
            for stance in self._reality.of(speaker).stances(claim.slot)[:1]:
                yield self._tell(speaker, hearers, stance.proposition, (speaker,))

    def _tell(self, speaker: str, to: Names, claim: Proposition, mind: Chain = ()) -> Act:
        event = Tell(
            speaker=speaker,
            to=to,
            mind=mind,
            subject=claim.subject,
            predicate=claim.predicate,
            object=claim.object,
            negated=claim.negated,
        )
        clause = Text(
            "{who} tells {whom} that {claim}",
            who=Person(speaker),
            whom=people(to),
            claim=self._phrases.held(mind, claim),
        )
        return self._act([event], clause)

    def _showing(self, viewers: Names, holder: str) -> Iterator[Act]:
        """A look into a holder; or first, the way to where it is."""
        stage, name = self._stage, self._phrases.name(holder)
        place, whereabouts = stage.place_of(holder), self._scenario.presence.whereabouts
        away = tuple(viewer for viewer in viewers if whereabouts.get(viewer) != place)
        if place and away:
            clause = Text(
                "have {who} go to {place}", who=people(away), place=self._phrases.name(place)
            )
            yield self._act([Enter(who=away, place=place)], clause)
        elif place or stage.is_container(holder):
            clause = Text("show {whom} what is in {holder}", whom=people(viewers), holder=name)
            yield self._act([Look(who=viewers, into=holder)], clause)

    def _partners(self, agents: Names, claim: Proposition) -> Names:
        partners: dict[str, None] = {}
        for _, directive in directives_in_force(self._scenario, self._now):
            if directive.kind == "must-agree" and directive.covers(claim.slot):
                group = members(self._scenario, directive.who, self._now)
                if not set(agents).isdisjoint(group):
                    partners |= dict.fromkeys(group)
        return tuple(p for p in partners if p not in agents and self._is_wrong(p, claim))

    def _is_wrong(self, agent: str, claim: Proposition) -> bool:
        held = self._reality.of(agent).stances(claim.slot)
        return any(self._reality.truth(stance.proposition) is False for stance in held)

    def _giving_way(self, attitudes: tuple[AnyAttitude, ...]) -> Iterator[Act]:
        """One attitude stays, with all that fits beside it. A shared goal cannot be given up."""
        shared = {entry.id for entry, _ in directives_in_force(self._scenario, self._now)}
        ranked = sorted(attitudes, key=lambda attitude: attitude.id not in shared)
        offered = []
        for winner in ranked[:_MOST_SPEAKERS]:
            kept, dropped = [winner], list[AnyAttitude]()
            for attitude in ranked:
                if attitude is not winner:
                    (dropped if self._is_at_odds(attitude, kept) else kept).append(attitude)
            if dropped not in offered and not any(each.id in shared for each in dropped):
                offered.append(dropped)
                who = people(tuple({each.chain[0]: None for each in dropped}))
                clause = Text(
                    "have {who} give way to {whom}", who=who, whom=Person(winner.chain[0])
                )
                yield self._act(map(_withdrawal, dropped), clause)

    def _is_at_odds(self, attitude: AnyAttitude, others: list[AnyAttitude]) -> bool:
        return any(
            other.chain != attitude.chain
            and attitude.proposition
            and other.proposition
            and collide(self._reality, attitude.proposition, other.proposition)
            for other in others
        )

    def _act(self, items: Iterable[AnyItem], clause: Text) -> Act:
        return Act([item_json(replace(i, scenario=self._scenario.key)) for i in items], clause)


def _withdrawal(attitude: AnyAttitude) -> AnyAttitude:
    return replace(attitude, id=None, at=None, until=None, original=None, withdrawn=True)


class Repairer:
    def __init__(self, situation: Situation) -> None:
        self._situation = situation

    def repairs(self, problem: Problem, most: int) -> list[Repair]:
        scenario = self._situation.reasoner.scenario
        for resort in Resort:
            if found := list(islice(self._shortest(problem, resort), most)):
                return [
                    Repair(_items(acts), Words.of(scenario, [act.clause for act in acts]))
                    for acts in found
                ]
        return []

    @cached_property
    def _guard(self) -> Guard:
        return Guard(self._situation)

    def _shortest(self, problem: Problem, resort: Resort) -> Iterator[list[Act]]:
        """Breadth first. No run of acts breaks a directive, even on the way."""
        level: list[tuple[list[Act], Situation, Problem]] = [([], self._situation, problem)]
        for _ in range(_MOST_ACTS):
            unfinished, is_solved = [], False
            for done, situation, left in level:
                for act in Remedies(situation.reasoner, situation.now).against(left, resort):
                    acts = [*done, act]
                    if any(act.items == each.items for each in done):
                        continue
                    if (after := self._after(acts)) is None:
                        continue
                    if rest := _left_of(problem, after):
                        unfinished.append((acts, after, rest))
                    elif not self._has_act_to_spare(problem, acts):
                        is_solved = True
                        yield acts
            level = [] if is_solved else unfinished[:_MOST_UNFINISHED]

    def _after(self, acts: Sequence[Act]) -> Situation | None:
        """None if the acts are impossible, or break a directive."""
        try:
            after = self._situation.what_if(_items(acts))
        except ImpossibleEventError:
            return None
        return after if self._guard.verdict(after) else None

    def _has_act_to_spare(self, problem: Problem, acts: list[Act]) -> bool:
        # Without its last act, a run is one that has already been tried.
        shorter = (self._after(acts[:index] + acts[index + 1 :]) for index in range(len(acts) - 1))
        return any(after and not _left_of(problem, after) for after in shorter)


def _left_of(problem: Problem, after: Situation) -> Problem | None:
    return Finder(after.reasoner, after.now).again(problem)


def _items(acts: Sequence[Act]) -> list[Json]:
    return [item for act in acts for item in act.items]
