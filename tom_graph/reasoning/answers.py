"""Answering a question about one mind and one subject, and comparing two minds on it."""

from msgspec import Struct

from tom_graph.findings import Evidence
from tom_graph.minds.minds import Minds
from tom_graph.minds.stance import Stance
from tom_graph.minds.timeline import innermost
from tom_graph.reasoning.judge import Conviction, Judge, ruling_on_nothing
from tom_graph.values.errors import InputError
from tom_graph.values.meaning import Kinship, Value
from tom_graph.values.names import Chain
from tom_graph.values.terms import LOCATED_IN, ConflictKind, Proposition, Slot, Status
from tom_graph.values.time import Instant

_FALSE_BELIEF_ROW = 3


class Reply(Struct, frozen=True, kw_only=True):
    """What one mind holds about one subject and predicate."""

    mind: Chain
    subject: str
    predicate: str
    value: Value | None
    """None unless there is exactly one value, the innermost if they are places."""
    values: tuple[Value, ...]
    status: Status
    mistaken: bool | None
    """It clashes with the chain less its first agent. None for a reader confined to one agent."""
    confidence: float
    ruled_out: tuple[Value, ...]
    """Values that the mind believes not to hold, or has seen not to."""
    evidence: tuple[Evidence, ...]
    qualifier: str
    unit: str | None = None
    """That which was given beside the value, if there is one value."""


class Answerer:
    def __init__(self, minds: Minds, judge: Judge) -> None:
        self._minds = minds
        self._judge = judge

    def default_predicate(self, chain: Chain, subject: str, instant: Instant) -> str:
        """The subject's location if it has one, else its only predicate."""
        minds = self._minds
        slots = [slot for slot in minds.slots(subject, instant, chain) if not slot[2]]
        if not self._judge.sees_reality:
            variables = minds.scenario.declarations.variables
            slots = [
                s
                for s in slots
                if s in variables or minds.timeline(chain, s, instant).standing(instant)
            ]
        predicates = [predicate for _, predicate, _ in slots]
        if not predicates or LOCATED_IN in predicates:
            return LOCATED_IN
        if len(predicates) > 1:
            raise InputError(
                f"has several predicates: {', '.join(predicates)}",
                field="subject",
                value=subject,
                fix="Name one with `predicate`.",
            )
        return predicates[0]

    def reply(
        self, chain: Chain, slot: Slot, instant: Instant, only: list[Stance] | None = None
    ) -> Reply:
        """From all that the mind holds on a slot, or from some of those stances."""
        judge = self._judge
        timeline = self._minds.timeline(chain, slot, instant)
        stances = timeline.standing(instant) if only is None else only
        affirmed = innermost([s for s in stances if s.belief and not s.negated], instant)
        giving = set(affirmed or [stance for stance in stances if stance.belief])
        rulings, convictions, mistaken = [], [], False
        for stance in stances:
            conviction = judge.conviction(chain, stance, instant)
            assessment = judge.assess(chain, stance, instant, conviction)
            ruling = assessment.ruling
            if stance in giving:
                convictions.append(conviction)
            # Any belief can make an answer false or unsure; only its value can make it known.
            if (
                stance in giving
                or conviction.assigned_uncertain
                or (stance.belief and ruling.row <= _FALSE_BELIEF_ROW)
            ):
                rulings.append(ruling)
            if stance.belief and judge.sees_reality and not mistaken:
                if len(chain) > 1:
                    mistaken = judge.misattributed(chain, stance, instant) is not None
                elif chain:
                    mistaken = assessment.opponent(ConflictKind.FALSE_BELIEF) is not None
        decisive = min(rulings, key=lambda v: v.row) if rulings else ruling_on_nothing()
        assert decisive.status
        claims = [stance.lead(instant).proposition for stance in affirmed]
        if (
            len(claims) == 2
            and timeline.clashes.kinship(*(s.value for s in affirmed)) is Kinship.AGREE
        ):
            del claims[0]
        values = tuple([claim.object for claim in claims])
        is_single = len(values) == 1 and not any(ruling.divided for ruling in rulings)
        return Reply(
            mind=chain,
            subject=slot[0],
            predicate=slot[1],
            value=values[0] if is_single else None,
            values=values,
            status=decisive.status,
            mistaken=mistaken if judge.sees_reality else None,
            confidence=min(map(_overall, convictions), default=0.0),
            ruled_out=tuple(
                [s.proposition.object for s in stances if s.rules_out or (s.belief and s.negated)]
            ),
            evidence=tuple([one for conviction in convictions for one in conviction.evidence]),
            qualifier=slot[2],
            unit=(claims[0].unit or None) if is_single else None,
        )

    def bearing_out(self, chain: Chain, proposition: Proposition, instant: Instant) -> list[Stance]:
        """The stances by which a mind believes a proposition."""
        timeline = self._minds.timeline(chain, proposition.slot, instant)
        value = proposition.key
        if proposition.negated:
            return timeline.denying(value, False, instant)

        def is_inside(holder: str) -> bool:
            """To believe that it is in the kitchen, the mind itself has to place the box there."""
            if timeline.inside is None or value not in self._minds.scenario.may_enclose(holder):
                return False
            return value in self._minds.enclosing(holder, instant, chain)

        near = timeline.near(value, instant)
        kinship = timeline.clashes.kinship
        return [
            s
            for s in near
            if not s.negated and (kinship(s.value, value) is Kinship.AGREE or is_inside(s.value))
        ]


def _overall(conviction: Conviction) -> float:
    return round(conviction.confidence * conviction.estimation_confidence, 12)
