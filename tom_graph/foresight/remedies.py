"""The acts worth trying against a misunderstanding. Whether they work is for a what-if to say."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.foresight.attitudes import directives_in_force, members
from tom_graph.foresight.collisions import collide
from tom_graph.foresight.misunderstandings import Misunderstanding, MisunderstandingKind
from tom_graph.foresight.outlook import Outlook
from tom_graph.foresight.wording import PlanPhrases
from tom_graph.formats.items import item_json
from tom_graph.formats.languages import Person, Text
from tom_graph.perception.staging import Stage
from tom_graph.reasoning.proofs.phrases import people
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.aims import AnyAttitude
from tom_graph.values.entries import Json
from tom_graph.values.items import Enter, Look, Names, Tell
from tom_graph.values.kinds import AnyItem
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.policy import DISTRUST_BELOW
from tom_graph.values.terms import LOCATED_IN, Proposition, value_text
from tom_graph.values.time import Instant

_MOST_SPEAKERS = 3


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
        self._reality = Outlook(reasoner, REALITY, now)
        self._stage = Stage(reasoner.minds, now)
        self._phrases = PlanPhrases(reasoner.scenario)

    def against(self, problem: Misunderstanding, resort: Resort) -> Iterator[Act]:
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
        place, whereabouts = stage.place_of(holder), self._scenario.roster.whereabouts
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
