"""Questions to one mind, at any depth. The caller holds the engine's lock."""

from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import cast

from tom_graph.engine.scope import Scope, When
from tom_graph.events.tell import Tell
from tom_graph.formats.json_values import as_value, value_parts
from tom_graph.journal.renaming import renamed
from tom_graph.language.phrases import phrasebook
from tom_graph.minds.earshot import subjects_to_list
from tom_graph.minds.stance import Stance
from tom_graph.minds.subjects import Opposite
from tom_graph.questions.answers import Answer, Asking, Belief, Change, Difference, HeardClaim
from tom_graph.reasoning.proofs.grounds import Grounds
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.errors import InputError
from tom_graph.values.meaning import Value
from tom_graph.values.names import Chain, clean_name
from tom_graph.values.terms import LOCATED_IN, Proposition, Slot
from tom_graph.values.time import BEGINNING, Instant, time_of


class Relation(Enum):
    AGREED = auto()
    CLASHING = auto()
    ONLY_FIRST = auto()
    ONLY_SECOND = auto()


def relation(
    reasoner: Reasoner, first: Chain, second: Chain, slot: Slot, instant: Instant
) -> list[Relation]:
    """Several if the predicate has many values, and the minds share only some."""
    minds, judge = reasoner.minds, reasoner.judge
    mine, theirs = minds.beliefs(first, slot, instant), minds.beliefs(second, slot, instant)
    other = minds.timeline(second, slot, instant)
    for stance in mine if first != second else ():
        for rival in other.near(stance.value, instant):
            if judge.clash(first, stance, second, rival, instant):
                return [Relation.CLASHING]
    if mine and theirs and other.clashes.single_valued:
        return [Relation.AGREED]
    held, held_too = set(map(_claim, mine)), set(map(_claim, theirs))
    parts = {
        Relation.AGREED: held & held_too,
        Relation.ONLY_FIRST: held - held_too,
        Relation.ONLY_SECOND: held_too - held,
    }
    return [found for found, claims in parts.items() if claims]


def _claim(stance: Stance) -> tuple[str, bool]:
    return stance.value, stance.negated


def about(
    scope: Scope,
    chain: Chain,
    subject: str,
    predicate: str | None = None,
    at: When | None = None,
    before: When | None = None,
) -> Answer:
    reasoner = scope.reasoner()
    question = chain, subject, predicate, at, before
    answer = reasoner.recall(question)
    if not isinstance(answer, Answer):
        reasoner.check_mind(chain)
        instant = reasoner.instant(at, before)
        slot = slot_asked(scope, reasoner, chain, subject, predicate, instant)
        answer = answer_on(scope, reasoner, chain, slot, instant)
        reasoner.remember(question, answer, instant)
    return answer


def believes(scope: Scope, chain: Chain, claim: Proposition, at: When | None = None) -> Belief:
    reasoner = scope.reasoner_of(chain)
    instant, claim = reasoner.instant(at), with_known_names(scope, claim)
    stances = reasoner.answerer.bearing_out(chain, claim, instant)
    answer = answer_on(scope, reasoner, chain, claim.slot, instant, stances or None)
    return Belief(claim, bool(stances), answer)


def beliefs(scope: Scope, chain: Chain, at: When | None = None) -> list[Answer]:
    reasoner = scope.reasoner_of(chain)
    instant = reasoner.instant(at)
    return [
        answer_on(scope, reasoner, chain, slot, instant)
        for slot in _slots(reasoner, instant, chain)
        if reasoner.minds.beliefs(chain, slot, instant)
    ]


def history(scope: Scope, chain: Chain, subject: str, predicate: str | None) -> Iterator[Change]:
    reasoner = scope.reasoner_of(chain)
    now = reasoner.instant()
    slot = slot_asked(scope, reasoner, chain, subject, predicate, now)
    causes = reasoner.minds.changes(chain, slot, now)
    held: object = ((), ())
    for instant in sorted(instant for instant in causes if instant <= now):
        answer = answer_on(scope, reasoner, chain, slot, instant)
        if held != (held := (answer.values, answer.ruled_out)):
            yield Change(causes[instant], time_of(instant, bool(reasoner.scenario.dated)), answer)


def first(scope: Scope, chain: Chain, subject: str, predicate: str | None) -> Answer:
    answers = (change.answer for change in history(scope, chain, subject, predicate))
    return next((a for a in answers if a.values), None) or about(scope, chain, subject, predicate)


def compare(scope: Scope, chain: Chain, other: Chain, at: When | None) -> Difference:
    reasoner, difference = scope.reasoner_of(other), Difference([], [], [], [])
    reasoner.check_mind(chain)
    instant = reasoner.instant(at)
    for slot in _slots(reasoner, instant, chain, other):
        for found in relation(reasoner, chain, other, slot, instant):
            mine, theirs = (answer_on(scope, reasoner, c, slot, instant) for c in (chain, other))
            if found is Relation.AGREED:
                difference.agreed.append((mine, theirs))
            elif found is Relation.CLASHING:
                difference.clashing.append((mine, theirs))
            elif found is Relation.ONLY_FIRST:
                difference.only_mine.append(mine)
            else:
                difference.only_theirs.append(theirs)
    return difference


def answer_on(
    scope: Scope,
    reasoner: Reasoner,
    chain: Chain,
    slot: Slot,
    instant: Instant,
    only: list[Stance] | None = None,
) -> Answer:
    reply = reasoner.answerer.reply(chain, slot, instant, only)
    return Answer.of(reply, Asking.of(scope, reasoner, instant))


def slot_asked(
    scope: Scope,
    reasoner: Reasoner,
    chain: Chain,
    subject: str,
    predicate: str | None,
    instant: Instant,
) -> Slot:
    subject = scope.named(subject, "subject")
    if predicate is None:
        return subject, reasoner.answerer.default_predicate(chain, subject, instant), ""
    return subject, clean_name(predicate, "predicate"), ""


def proposition_of(
    subject: str, predicate: str | None, object: Value | None, negated: bool
) -> Proposition:
    """A subject alone is a plain sentence."""
    subject = clean_name(subject, "subject")
    if object is None:
        if predicate is None:
            return Proposition.sentence(subject, negated=negated)
        fix = "Give the subject, the predicate and the object."
        raise InputError("is missing", field="object", fix=fix)
    predicate = clean_name(predicate or LOCATED_IN, "predicate")
    parts = value_parts(object, "object") if isinstance(object, Mapping) else {"object": object}
    parts["object"] = as_value(parts["object"], "object")
    return Proposition.typed(subject, predicate, negated=negated, **parts)


def with_known_names(scope: Scope, claim: Proposition) -> Proposition:
    return renamed(claim, lambda name, role: scope.named(name, "subject", role))


def _slots(reasoner: Reasoner, instant: Instant, *chains: Chain) -> Iterator[Slot]:
    minds, (first, *others) = reasoner.minds, {chain[:1] for chain in chains}
    near = subjects_to_list(reasoner.scenario, first[0]) if first and not others else None
    for subject in minds.subjects() if near is None else sorted(near):
        yield from sorted({s for chain in chains for s in minds.slots(subject, instant, chain)})


def claims(
    scope: Scope, chain: Chain, subject: str, predicate: str | None, at: When | None
) -> list[HeardClaim]:
    reasoner, subject = scope.reasoner_of(chain), scope.named(subject, "subject")
    now, minds, scenario = reasoner.instant(at), reasoner.minds, reasoner.scenario
    weighings = [
        weighing
        for slot in minds.plain.slots(subject)
        if chain and predicate in (None, slot[1])
        for weighing in minds.timeline(chain, slot, now, BEGINNING).weighings.values()
        if weighing.entry.instant <= now and not isinstance(weighing.entry, Opposite)
    ]
    grounds, book, found = Grounds(reasoner), phrasebook(scenario), []
    for weighing in sorted(weighings, key=lambda each: each.entry.instant):
        entry, tell = weighing.entry, cast(Tell, weighing.entry.item)
        word = (
            minds.plain.hearing.utterance(entry).word if scenario.clearance.sees_reality else None
        )
        time = time_of(entry.instant, bool(scenario.dated))
        heard = HeardClaim(
            id=entry.id,
            speaker=tell.speaker,
            proposition=tell.claim,
            at=time.plain() if time else None,
            taken=weighing.reason.takes,
            held=bool(reasoner.answerer.bearing_out(chain, tell.claim, now)),
            why=book.sentence(grounds.why_weighed(chain, weighing)),
            reason=grounds.reason(weighing),
            kind=word.kind if word else None,
            origin=word.origin if word else None,
        )
        found.append(heard)
    return found
