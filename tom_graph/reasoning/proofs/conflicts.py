"""The proof of a conflict, and of one record."""

from collections.abc import Iterator
from itertools import combinations, permutations

from tom_graph.findings import Camp, Conflict
from tom_graph.language.phrases import Phrases, believing
from tom_graph.minds.stance import Ground
from tom_graph.minds.timeline import Timeline
from tom_graph.reasoning.conflicts import Side, record_id
from tom_graph.reasoning.proofs.explainer import Explainer
from tom_graph.reasoning.proofs.grounds import ProofStep, Question, StepKind
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.resources import CONFLICT_RULE
from tom_graph.values.terms import LOCATED_IN, ConflictKind, OwnKind, Slot
from tom_graph.values.text import Text
from tom_graph.values.time import BEGINNING, Instant, just_before

_MOST_CAMPS = 4
_MINDS_OF_A_CAMP = 3


def explain_conflict(
    reasoner: Reasoner, explainer: Explainer, conflict: Conflict, now: Instant
) -> tuple[ProofStep, list[Question]]:
    """Its proof, and the questions whose answers make it up."""
    camps = [list(_sides(reasoner, camp, now)) for camp in conflict.camps[:_MOST_CAMPS]]
    camps = [sides for sides in camps if sides]
    is_own = isinstance(conflict.kind, OwnKind)
    instant = (
        now
        if is_own or conflict.kind is ConflictKind.POSSIBLE_CLASH
        else _clashing_moment(reasoner, camps, now)
    )
    camps = [[_as_at(side, instant) for side in camp] for camp in camps]
    sides = [side for camp in camps for side in camp]
    grounds, steps = explainer.grounds, []
    for side in sides:
        if side.chain or conflict.kind is not ConflictKind.FALSE_BELIEF:
            steps += grounds.of_ground(side.chain, side.ground)
    for (one, *_), (other, *_) in permutations([] if is_own else camps[:2], 2):
        if one.chain and not other.chain:
            steps += explainer.fact_against(one.chain, one.ground, other.ground)
        elif one.chain != other.chain:
            steps += explainer.contrast(one.chain, one.ground, other.ground)
        if one.ground.proposition.predicate == LOCATED_IN:
            holders = one.stance.value, other.stance.value
            for chain in dict.fromkeys((one.chain, other.chain, REALITY)):
                if reasoner.scenario.clearance.reads_mind(chain):
                    steps += grounds.containment(chain, *holders, instant)
                    # Other items of the proof may put one holder in the other, as it once was.
                    slot = holders[0], LOCATED_IN, ""
                    for stance in reasoner.minds.timeline(chain, slot, instant).standing(instant):
                        grounds.use(stance.lead(instant).entry)
    questions = [Question(side.chain, side.ground.proposition.slot, instant) for side in sides]
    if conflict.kind is ConflictKind.VIOLATION:
        for question in questions:
            steps += explainer.answer(question).because
        for entry in filter(None, map(reasoner.find, conflict.rests_on)):
            grounds.use(entry)
    text = _conclusion(grounds.phrases, conflict, [camp[0] for camp in camps])
    is_of_a_period = any(side.stance.is_about_a_period for side in sides)
    if len(camps) > 1 and ((instant != now and not is_of_a_period) or not conflict.current):
        text = Text("this conflict has ended, but while it lasted, {claim}", claim=text)
    is_ours = (
        isinstance(conflict.kind, ConflictKind) and conflict.kind is not ConflictKind.VIOLATION
    )
    rule = CONFLICT_RULE if is_ours else None
    return ProofStep(StepKind.CONCLUSION, text, because=tuple(steps), rule=rule), questions


def side_of(reasoner: Reasoner, chain: Chain, slot: Slot, id: str, now: Instant) -> Side | None:
    """The stance that a record states, given or inferred. It may have ended."""

    def is_it(ground: Ground) -> bool:
        return ground.start <= now and record_id(reasoner.scenario, chain, ground) == id

    for since in None, BEGINNING:
        for stance in reversed(reasoner.minds.timeline(chain, slot, now, since).stances):
            for ground in reversed(stance.grounds):
                if is_it(ground):
                    return Side(chain, stance, ground)
    return None


def last_moment(reasoner: Reasoner, side: Side, now: Instant) -> Instant:
    """Now, or the last instant at which a ground was in force."""
    ground = side.ground
    timeline = _timeline(reasoner, side, now)
    return max(ground.start, min(timeline.last_moment(side.stance, now), just_before(ground.until)))


def _timeline(reasoner: Reasoner, side: Side, now: Instant) -> Timeline:
    stance = side.stance
    return reasoner.minds.timeline(side.chain, stance.proposition.slot, now, stance.start)


def _as_at(side: Side, instant: Instant) -> Side:
    is_in_force = side.ground.start <= instant < side.ground.until
    return side if is_in_force else Side(side.chain, side.stance, side.stance.lead(instant))


def _clashing_moment(reasoner: Reasoner, camps: list[list[Side]], now: Instant) -> Instant:
    """The last instant at which all sides stood; the first, if containment has settled it since."""
    sides = [side for camp in camps for side in camp]
    first = max((side.stance.start for side in sides), default=now)
    ends = (_timeline(reasoner, side, now).last_moment(side.stance, now) for side in sides)
    last = max(first, min(ends, default=now))
    for (one, *_), (other, *_) in combinations(camps, 2):
        if reasoner.judge.clash(one.chain, one.stance, other.chain, other.stance, last):
            return last
    return first if len(camps) > 1 else last


def _sides(reasoner: Reasoner, camp: Camp, now: Instant) -> Iterator[Side]:
    for chain, id in list(zip(camp.minds, camp.records, strict=False))[:_MINDS_OF_A_CAMP]:
        if reasoner.scenario.clearance.reads_mind(chain) and (
            side := side_of(reasoner, chain, camp.proposition.slot, id, now)
        ):
            yield side


def _conclusion(phrases: Phrases, conflict: Conflict, sides: list[Side]) -> Text:
    held = [phrases.held(side.chain, side.ground.proposition) for side in sides]
    if conflict.kind is ConflictKind.VIOLATION and conflict.camps:
        note = conflict.description.rstrip(".")
        return Text("there is a violation: {note}", note=note[:1].lower() + note[1:])
    if isinstance(conflict.kind, OwnKind) and conflict.camps:
        return Text("there is a conflict: {note}", note=conflict.description.rstrip("."))
    if conflict.kind is ConflictKind.POSSIBLE_CLASH and len(sides) > 1:
        held = [
            text if side.chain else Text("in reality {claim}", claim=text)
            for side, text in zip(sides, held, strict=True)
        ]
        return Text("{first}, but {others}", first=held[0], others=tuple(held[1:]))
    if len(sides) < 2:
        return Text("the cause of this conflict has gone")
    if sides[0].chain == sides[1].chain:
        claims = phrases.clauses([side.ground.proposition for side in sides])
        if not sides[0].chain:
            return Text("it is stated at once that {claim}", claim=claims)
        return Text("{held}, which cannot all be true", held=believing(sides[0].chain, claims))
    first, *others = held
    if not sides[1].chain:
        others = [Text("in reality {claim}", claim=held[1])]
    return Text("{first}, but {others}", first=first, others=tuple(others))
