"""The proof of an answer: its grounds, what it is at odds with, and the rule that fired."""

from bisect import bisect_right
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.journal.entries import Entry
from tom_graph.language.phrases import Phrases, believing, framed
from tom_graph.minds.stance import Basis, Ground, Stance, by_start
from tom_graph.reasoning.judge import Assessment, Conviction, own_conviction, ruling_on_nothing
from tom_graph.reasoning.proofs.grounds import Grounds, ProofStep, Question, StepKind
from tom_graph.reasoning.proofs.misses import Misses
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.meaning import value_text
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.resources import STATUS_RULE
from tom_graph.values.terms import LOCATED_IN, Proposition, Slot, Status
from tom_graph.values.text import Person, Text
from tom_graph.values.time import BEGINNING, Instant

_MOST_STANCES = 12


class Judged(Struct):
    stance: Stance
    conviction: Conviction
    assessment: Assessment


def stances_asked(reasoner: Reasoner, question: Question) -> tuple[list[Stance], bool]:
    """The stances that a question is about, and whether they bear out its claim if it has one."""
    chain, instant = question.mind, question.instant
    if question.claim and (found := reasoner.answerer.bearing_out(chain, question.claim, instant)):
        return found, True
    timeline = reasoner.minds.timeline(chain, question.slot, instant)
    if question.record:
        return [s for s in timeline.stances if _ground_of(s, question.record)], True
    return timeline.standing(instant), question.claim is None


def with_surroundings(reasoner: Reasoner, question: Question, values: tuple[str, ...]) -> Question:
    """A question in words may have been answered with the room, where the stance has the box."""
    if question.slot[1] != LOCATED_IN or question.claim:
        return question
    held = [stance.value for stance in stances_asked(reasoner, question)[0] if stance.belief]
    around = {
        holder
        for value in held
        if value not in values
        for holder in reasoner.minds.enclosing(value, question.instant, question.mind)
    }
    return replace(question, around=tuple(value for value in values if value in around))


def judged(reasoner: Reasoner, question: Question, stance: Stance) -> Judged:
    judge, chain, instant = reasoner.judge, question.mind, question.instant
    own = _ground_of(stance, question.record) if question.record and judge.sees_reality else None
    conviction = own_conviction(own) if own else judge.conviction(chain, stance, instant)
    return Judged(stance, conviction, judge.assess(chain, stance, instant, conviction))


class Explainer:
    """Makes one proof. `grounds.used` then holds the entries that it rests on."""

    def __init__(self, reasoner: Reasoner) -> None:
        self.grounds = Grounds(reasoner)
        self.misses = Misses(reasoner, self.grounds)
        self._phrases = self.grounds.phrases
        self._reasoner = reasoner
        self._minds = reasoner.minds
        self._sees_reality = reasoner.judge.sees_reality
        self._missed: set[tuple[Chain, int]] = set()

    def answer(self, question: Question) -> ProofStep:
        chain, slot, instant = question.mind, question.slot, question.instant
        stances, holds = stances_asked(self._reasoner, question)
        every = [judged(self._reasoner, question, stance) for stance in stances]
        decisive = self._decisive(question, every)
        shown = stances[-_MOST_STANCES:]
        if decisive and decisive.stance not in shown:
            shown = [decisive.stance, *shown[1:]]
        steps = [step for stance in shown for step in self._support(question, stance)]
        since = max((stance.lead(instant).start for stance in stances), default=BEGINNING)
        if decisive:
            steps += self._opposition(question, decisive, stances)
        status = decisive.assessment.status if decisive else Status.UNKNOWN
        if decisive and decisive.conviction.has_faded:
            text = Text("nothing has renewed it for a long time")
            steps.append(ProofStep(StepKind.REMARK, text, chain))
        if chain and status is Status.KNOWN and holds:
            steps += self.misses.of_claims(chain, slot, since, instant, unheard=False)
        elif chain:
            lost = self.misses.of_losses(chain, slot, since, instant)
            steps += lost
            if lost:
                since = cast(
                    Entry, self._reasoner.scenario.entries.find(lost[0].item or "")
                ).instant
            if self._sees_reality and (status is Status.UNKNOWN or not holds):
                steps += self._unnoticed(chain, REALITY, slot, since, instant)
            elif not self._sees_reality and len(chain) > 1:
                steps += self._unnoticed(chain, chain[:1], slot, since, instant)
            is_wanting = status in (Status.UNKNOWN, Status.FALSE_BELIEF) or not holds
            is_explained = any(step.kind is StepKind.MISSED for step in steps)
            unheard = is_wanting and not is_explained
            claims = self.misses.of_claims(chain, slot, since, instant, unheard=unheard)
            steps += [c for c in claims if all(c.item != step.item for step in steps)]
        ruling = decisive.assessment.ruling if decisive else ruling_on_nothing()
        text = self._conclusion(question, decisive, stances, holds)
        return ProofStep(
            StepKind.CONCLUSION, text, chain, None, tuple(steps), rule=STATUS_RULE, row=ruling.row
        )

    def contrast(
        self, chain: Chain, own: Ground, other: Ground, *, again: bool = False
    ) -> list[ProofStep]:
        """How a mind missed the later ground of another mind, or of reality."""
        key = chain, other.entry.seq
        if not chain or other.start <= own.start or key in self._missed:
            return []
        self._missed.add(key)
        step = self.misses.of_ground(chain, other, again=again)
        return [step] if step else []

    def fact_against(self, chain: Chain, own: Ground, fact: Ground) -> list[ProofStep]:
        """A fact that a mind is at odds with: how the mind missed it, or else where it is from."""
        again = own.basis is Basis.WITNESSED and len(chain) == 1
        if (chain, fact.entry.seq) in self._missed:
            return []
        missed = self.contrast(chain, own, fact, again=again)
        return missed or self.grounds.of_ground(REALITY, fact)

    def _decisive(self, question: Question, every: list[Judged]) -> Judged | None:
        """The stance whose row of the status table gave the answer its status."""
        if every and not question.record:
            stances = [one.stance for one in every]
            reply = self._reasoner.answerer.reply(
                question.mind, question.slot, question.instant, stances
            )
            every = [one for one in every if one.assessment.status is reply.status]
        return min(every[::-1], key=lambda one: one.assessment.ruling.row, default=None)

    def _support(self, question: Question, stance: Stance) -> list[ProofStep]:
        chain, instant = question.mind, question.instant
        own = _ground_of(stance, question.record) if question.record else None
        steps = (
            self.grounds.of_ground(chain, own)
            if own
            else self.grounds.of_stance(chain, stance, instant)
        )
        if question.slot[1] == LOCATED_IN and stance.belief:
            claimed = (value_text(question.claim.object),) if question.claim else ()
            for outer in (*claimed, *question.around):
                steps += self.grounds.containment(chain, stance.value, outer, instant)
        return steps

    def _opposition(
        self, question: Question, decisive: Judged, stances: list[Stance]
    ) -> list[ProofStep]:
        chain, instant, stance = question.mind, question.instant, decisive.stance
        assessment, own, steps = decisive.assessment, stance.lead(instant), []
        for role, party, standing in assessment.parties[1:]:
            if role or not chain:  # A rival in the same mind.
                steps += self.grounds.of_stance(chain, party, instant)
            elif standing:
                self.grounds.use(party.lead(instant).entry)
        if not (chain and self._sees_reality):
            return steps
        if assessment.ruling.truth is False and stance.belief:
            steps += self._falsity(chain, stance, instant)
        elif assessment.status is Status.BELIEVED:
            steps += self._short_of_knowledge(chain, own, decisive)
        for held in stances[-_MOST_STANCES:] if len(chain) > 1 else ():
            if held.belief and (other := self._reasoner.judge.misattributed(chain, held, instant)):
                return steps + self._misattribution(chain, held.lead(instant), other, instant)
        return steps

    def _falsity(self, chain: Chain, stance: Stance, instant: Instant) -> list[ProofStep]:
        """The first fact to clash with it since its latest ground, and the one that stands."""
        own, slot = stance.lead(instant), stance.proposition.slot
        real, judge = self._minds.timeline(REALITY, slot, instant, own.start), self._reasoner.judge
        standing = next(real.against(stance, instant), None)
        if standing is None:
            return []
        steps: list[ProofStep] = []
        index = bisect_right(real.stances, own.start, key=by_start)
        for first in real.stances[index : index + 1]:
            is_between = first.start < standing.start
            if is_between and judge.clash(chain, stance, REALITY, first, first.start):
                steps += self.contrast(chain, own, first.grounds[0])
        return steps + self.fact_against(chain, own, standing.lead(instant))

    def _short_of_knowledge(self, chain: Chain, own: Ground, decisive: Judged) -> list[ProofStep]:
        assessment, conviction = decisive.assessment, decisive.conviction
        least = self._reasoner.scenario.declarations.policy.min_strength
        steps: list[ProofStep] = []
        if assessment.ruling.truth is None:
            text = Text("reality does not settle whether this is true")
        elif not conviction.aware:
            text = Text("it is true, but the belief is held without awareness")
        elif assessment.spoiler and any(one.strength >= least for one in conviction.evidence):
            steps = self.fact_against(chain, own, assessment.spoiler.grounds[0])
            text = Text("it is true again, but only by luck")
        else:
            text = Text(
                "it is true, but no evidence for it reaches a strength of {least}", least=least
            )
        return [*steps, ProofStep(StepKind.REMARK, text, chain)]

    def _misattribution(
        self, chain: Chain, own: Ground, other: Stance, instant: Instant
    ) -> list[ProofStep]:
        inner, theirs = chain[1:], other.lead(instant)
        because = self.grounds.of_stance(inner, other, instant)
        because += self.contrast(chain, own, theirs) + self.contrast(inner, theirs, own)
        text = Text("in fact {claim}", claim=self._phrases.held(inner, other.proposition))
        return [ProofStep(StepKind.REMARK, text, inner, None, tuple(because))]

    def _unnoticed(
        self, chain: Chain, other_chain: Chain, slot: Slot, since: Instant, instant: Instant
    ) -> list[ProofStep]:
        """What gave another mind, or reality, its latest belief, and never reached this one."""
        steps: list[ProofStep] = []
        for stance in self._minds.beliefs(other_chain, slot, instant)[-1:]:
            ground = stance.lead(instant)
            is_news = ground.start > since or not self._minds.beliefs(chain, slot, instant)
            if is_news and (chain, ground.entry.seq) not in self._missed:
                self._missed.add((chain, ground.entry.seq))
                steps += filter(None, [self.misses.of_ground(chain, ground)])
        return steps

    def _conclusion(
        self, question: Question, decisive: Judged | None, stances: list[Stance], holds: bool
    ) -> Text:
        chain, phrases = question.mind, self._phrases
        if question.claim and not holds:
            return self._disbelief(chain, question.claim)
        beliefs = [stance for stance in stances if stance.belief]
        if decisive is None or not beliefs:
            if stances and question.record:
                return self._disbelief(chain, stances[0].proposition)
            return self._ignorance(chain, question.slot, is_met=bool(stances))
        status = decisive.assessment.status
        if question.claim:
            claims = [question.claim]
        elif question.around:
            claims = [Proposition(question.slot[0], LOCATED_IN, name) for name in question.around]
        else:
            claims = [stance.proposition for stance in beliefs[-_MOST_STANCES:]]
        claim = phrases.clauses(claims)
        if len(beliefs) > _MOST_STANCES == len(claims):
            claim = Text(
                "{claim} (and {count} more)", claim=claim, count=len(beliefs) - len(claims)
            )
        if status is Status.KNOWN and len(chain) == 1:
            return Text("{who} knows that {claim}", who=Person(chain[0]), claim=claim)
        held = believing(chain, claim)
        if decisive.assessment.ruling.divided:
            return Text("{held}, which cannot all be true", held=held)
        if not chain:
            return held
        if status is Status.UNCERTAIN:
            return Text("{held}, but is not sure", held=held)
        if status is Status.FALSE_BELIEF:
            if claims == [decisive.stance.proposition]:
                return Text("{held}, which is false", held=held)
            false = phrases.clause(decisive.stance.proposition)
            return Text("{held}, but it is false that {claim}", held=held, claim=false)
        return held

    def _disbelief(self, chain: Chain, proposition: Proposition) -> Text:
        if not chain:
            return Text("nothing shows that {claim}", claim=self._phrases.clause(proposition))
        return self._asked(chain).not_held(chain, proposition)

    def _asked(self, chain: Chain) -> Phrases:
        """Whether a name is a person's is not for a confined reader to learn by asking."""
        return self._phrases if self._sees_reality else Phrases(self._reasoner.scenario, chain)

    def _ignorance(self, chain: Chain, slot: Slot, *, is_met: bool) -> Text:
        subject, predicate, _ = slot
        topic = (self._phrases if is_met else self._asked(chain)).topic(subject, predicate)
        if not chain:
            return Text("nothing is stated about {topic}", topic=topic)
        who = Person(chain[-1])
        return framed(chain[:-1], Text("{who} has no belief about {topic}", who=who, topic=topic))


def _ground_of(stance: Stance, record: str) -> Ground | None:
    return next((g for g in stance.grounds if g.is_asserted and g.entry.id == record), None)
