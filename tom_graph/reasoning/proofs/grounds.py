"""The steps of a proof, and how a mind came by a stance, followed from mouth to mouth."""

from collections.abc import Iterator
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.events.event import Event, Miss
from tom_graph.events.tell import Tell
from tom_graph.journal.entries import Entry
from tom_graph.language.phrases import Phrases, framed, sentence
from tom_graph.language.reasons import outcome_of_claim
from tom_graph.minds.stance import Basis, Ground, Inference, Stance, Weighing
from tom_graph.minds.subjects import Opposite
from tom_graph.minds.timeline import innermost
from tom_graph.minds.weighing import Reason
from tom_graph.reasoning.proofs.deductions import Argument, Deductions
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.items import Record
from tom_graph.values.meaning import value_text
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.terms import LOCATED_IN, Proposition, Slot
from tom_graph.values.text import Person, Text, people
from tom_graph.values.time import Instant, just_before

_MOST_GROUNDS = 4
_PLAIN_TO_THE_HEARER = (
    Reason.UNOPPOSED,
    Reason.SPEAKERS_OWN,
    Reason.DISTRUSTED,
    Reason.PAIRWISE,
    Reason.SAW_BETTER,
)
_MOST_PREMISES = 50


class StepKind(StrEnum):
    CONCLUSION = "conclusion"
    FACT = "fact"
    RECORD = "record"
    SEEN = "seen"
    TOLD = "told"
    SPOKEN = "spoken"
    INFERRED = "inferred"
    LIE = "lie"
    WEIGHED = "weighed"
    MISSED = "missed"
    REMARK = "remark"


class ProofStep(Struct, frozen=True):
    kind: StepKind
    text: Text
    """A clause, in no language yet."""
    mind: Chain = ()
    item: str | None = None
    """The id of the record or event that it speaks of."""
    because: tuple["ProofStep", ...] = ()
    """For testimony: every earlier mouth, side by side, from the origin on."""
    how: Miss | None = None
    speaker: str | None = None
    rule: str | None = None
    row: int | None = None
    """The row of the status table that fitted."""
    shared: tuple["ProofStep", ...] = ()
    """For testimony: the mouths before those of `because`, which stand elsewhere in the proof."""
    reason: Reason | None = None
    """Why a claim was taken or refused."""
    quote: str | None = None
    """The words that its item was read from."""

    def walk(self) -> Iterator["ProofStep"]:
        """Reasons before what they lead to."""
        for reason in self.because:
            yield from reason.walk()
        yield self

    def story(self) -> list[Text]:
        """Its sentences, in the order in which one would tell them."""
        *reasons, last = [sentence(step.text) for step in self.walk()]
        if reasons and self.kind is StepKind.CONCLUSION:
            last = Text("So {clause}.", clause=self.text)
        return [*reasons, last]


class Question(Struct, frozen=True):
    """What is to be explained: all that a mind holds on a slot, or a part of that."""

    mind: Chain
    slot: Slot
    instant: Instant
    claim: Proposition | None = None
    """Whether the mind believes this."""
    record: str | None = None
    """The status of this record alone."""
    around: tuple[str, ...] = ()
    """Holders around the subject's own that the answer named instead."""


class Grounds:
    """Makes the steps of one proof, each once, and notes the entries that they rest on."""

    def __init__(self, reasoner: Reasoner) -> None:
        self.phrases = Phrases(reasoner.scenario)
        self.used: dict[int, Entry] = {}
        self.deductions = Deductions(reasoner.scenario, self.phrases, self.use)
        self._reasoner = reasoner
        self._minds = reasoner.minds
        self._sights: dict[tuple[object, ...], Text] = {}
        self._told: set[tuple[Chain, int, str]] = set()

    def use(self, entry: Entry) -> None:
        self.used[entry.seq] = entry.original if isinstance(entry, Opposite) else entry

    def use_trust(self, hearer: str, speaker: str, instant: Instant) -> None:
        scenario = self._reasoner.scenario
        declared = scenario.declarations.trust_declaration(hearer, speaker, instant)
        for entry in (
            [declared] if declared else scenario.society.trust_sources(hearer, speaker, instant)
        ):
            self.use(entry)

    def of_stance(self, chain: Chain, stance: Stance, instant: Instant) -> list[ProofStep]:
        """Its latest ground, and those that give it the most evidence, oldest first."""
        lead = stance.lead(instant)
        chosen = {lead.entry.id: lead}
        if chain and len(stance.grounds) > 1:
            chosen |= {g.entry.id: g for g in self._strongest(chain, stance, instant)}
        grounds = sorted(chosen.values(), key=lambda ground: (ground.start, ground.entry.seq))
        steps = [step for ground in grounds for step in self.of_ground(chain, ground)]
        first = stance.grounds[0]
        if first.basis is Basis.TOLD and any(step.item == first.entry.id for step in steps):
            timeline = self._minds.timeline(chain, stance.proposition.slot, instant, first.start)
            if (weighing := timeline.weighings.get(first.entry.seq)) and weighing.against:
                self.use(weighing.against.lead(just_before(first.start)).entry)
                if weighing.reason is Reason.TIE and weighing.against.end <= instant:
                    return steps
                text = self.why_weighed(chain, weighing)
                steps.append(
                    ProofStep(
                        StepKind.WEIGHED, text, chain, first.entry.id, reason=self.reason(weighing)
                    )
                )
        return steps

    def reason(self, weighing: Weighing) -> Reason | None:
        """Most reasons turn on where a claim came from, and so would tell a confined reader
        whether it was a lie."""
        is_plain = self._reasoner.judge.sees_reality or weighing.reason in _PLAIN_TO_THE_HEARER
        return weighing.reason if is_plain else None

    def why_weighed(self, chain: Chain, weighing: Weighing) -> Text:
        """What became of a claim, and why."""
        tell, held = weighing.entry.item, weighing.against
        assert isinstance(tell, Tell)
        listeners = chain[: len(chain) - len(tell.mind)]
        belief = held and (held.proposition if held.belief else held.proposition.negation())
        text = outcome_of_claim(
            self.reason(weighing),
            weighing.reason.takes,
            Person(listeners[0 if weighing.reason is Reason.DISTRUSTED else -1]),
            Person(tell.speaker),
            self.phrases.held(tell.mind, belief or tell.proposition),
        )
        is_own = weighing.reason in (Reason.DISTRUSTED, Reason.PAIRWISE)
        return text if is_own else framed(listeners[:-1], text)

    def of_ground(self, chain: Chain, ground: Ground) -> list[ProofStep]:
        """Nothing, if the proof has it already."""
        if not self._take(chain, ground):
            return []
        if ground.basis is Basis.TOLD and self._reasoner.judge.sees_reality:
            shared, fresh = self._trail(chain, ground)
            return [replace(self.step(chain, ground, fresh[::-1]), shared=shared[::-1])]
        return [self.step(chain, ground, tuple(self._behind(chain, ground)))]

    def step(self, chain: Chain, ground: Ground, because: tuple[ProofStep, ...] = ()) -> ProofStep:
        item, basis, speaker = ground.entry.item, ground.basis, None
        if ground.inference:
            kind, text = StepKind.INFERRED, self._inferred(chain, ground, ground.inference)
        elif basis is Basis.DEDUCED:
            kind, text = StepKind.INFERRED, self.deductions.words(chain, ground, bool(because))
        elif basis is Basis.SHARED:
            kind, text = StepKind.RECORD, self._shared(chain, ground)
        elif basis in (Basis.STATED, Basis.OPPOSED):
            kind, text = StepKind.RECORD if chain else StepKind.FACT, self._stated(chain, ground)
        elif basis is Basis.HAPPENED:
            kind, text = StepKind.FACT, self._happened(ground)
        elif isinstance(item, Tell) and basis is Basis.TOLD:
            kind, text, speaker = StepKind.TOLD, self._heard(chain, item), item.speaker
        elif isinstance(item, Tell) and basis is Basis.SPOKEN:
            kind, speaker = StepKind.SPOKEN, item.speaker
            text = Text("{said}, and is taken to believe it", said=item.words(self.phrases))
        else:
            assert isinstance(item, Event)
            kind, text = StepKind.SEEN, self._seen(chain, ground, item)
        return ProofStep(kind, text, chain, ground.entry.id, because, None, speaker)

    def of_argument(self, chain: Chain, argument: Argument) -> ProofStep:
        kind = StepKind.INFERRED if argument.is_lemma else StepKind.SEEN if chain else StepKind.FACT
        because = tuple([self.of_argument(chain, each) for each in argument.because])
        return ProofStep(kind, argument.text, chain, argument.entry.id, because)

    def _take(self, chain: Chain, ground: Ground) -> bool:
        key = chain, ground.entry.seq, str(ground.proposition)
        is_new = key not in self._told
        self._told.add(key)
        self.use(ground.entry)
        return is_new

    def _strongest(self, chain: Chain, stance: Stance, instant: Instant) -> list[Ground]:
        evidence = self._reasoner.judge.weigher.of_stance(chain, stance, instant)
        by_id = {ground.entry.id: ground for ground in stance.grounds}
        sources = dict.fromkeys(one.source for one in evidence if one.source in by_id)
        return [by_id[source] for source in sources][:_MOST_GROUNDS]

    def _behind(self, chain: Chain, ground: Ground) -> list[ProofStep]:
        if ground.basis is Basis.DEDUCED:
            return [self.of_argument(chain, each) for each in self.deductions.behind(chain, ground)]
        if inference := ground.inference:
            for entry in inference.entries:
                self.use(entry)
            premises = inference.premises[:_MOST_PREMISES]
            return [s for one in premises for s in self.of_stance(chain, one, inference.instant)]
        if ground.basis is Basis.SHARED and isinstance(record := ground.entry.item, Record):
            for entry in self._reasoner.scenario.society.membership(chain[-1], record.mind[-1])[
                -1:
            ]:
                self.use(entry)
        if ground.basis is Basis.SEEN:  # It rests on where the thing really was.
            real = self._minds.timeline(REALITY, ground.proposition.slot, ground.start)
            for fact in real.values(ground.start):
                self.use(fact.lead(ground.start).entry)
        if ground.basis is Basis.SEEN_ABSENT:
            before, proposition = just_before(ground.start), ground.proposition
            timeline = self._minds.timeline(chain, proposition.slot, before)
            former = timeline.find(proposition.key, False, before)
            return self.of_ground(chain, former.lead(before)) if former else []
        return []

    def _trail(
        self, chain: Chain, ground: Ground
    ) -> tuple[tuple[ProofStep, ...], tuple[ProofStep, ...]]:
        """The steps that the proof has already, and the new ones.

        Backwards, in a loop: a rumour can pass through more mouths than a stack has frames.
        """
        shared: list[ProofStep] = []
        steps = fresh = list[ProofStep]()
        while ground.basis is Basis.TOLD and isinstance(tell := ground.entry.item, Tell):
            entry, before = ground.entry, just_before(ground.start)
            self.use_trust(chain[0], tell.speaker, ground.start)
            utterance = self._minds.hearing.utterance(entry)
            chain, agreeing = utterance.chain, utterance.agreeing
            if utterance.is_lie:
                steps.append(self._lie(chain, entry, tell, utterance.opposing[:1]))
                break
            if not agreeing:
                who, claim = Person(tell.speaker), self.phrases.held(tell.mind, tell.proposition)
                text = Text("{who} had no evidence that {claim}", who=who, claim=claim)
                steps.append(ProofStep(StepKind.REMARK, text, chain, entry.id))
                break
            source = agreeing[0]
            ground = next(iter(self._strongest(chain, source, before)), source.lead(before))
            if not self._take(chain, ground):
                steps = shared
            steps.append(self.step(chain, ground))
        return tuple(shared), tuple(fresh)

    def _lie(self, chain: Chain, entry: Entry, tell: Tell, opposing: list[Stance]) -> ProofStep:
        own = [stance.lead(just_before(entry.instant)) for stance in opposing]
        because = tuple(self.step(chain, ground) for ground in own if self._take(chain, ground))
        for ground in own:
            if ground.basis is Basis.WITNESSED:  # What the liar saw need not be told twice.
                self._take(REALITY, ground)
        text = Text("{who} then told a lie", who=Person(tell.speaker))
        return ProofStep(StepKind.LIE, text, chain, entry.id, because, speaker=tell.speaker)

    def _stated(self, chain: Chain, ground: Ground) -> Text:
        if not chain:
            claim = Text("in reality {claim}", claim=self.phrases.clause(ground.proposition))
        elif ground.belief:
            claim = self.phrases.held(chain, ground.proposition)
        else:
            claim = self.phrases.not_held(chain, ground.proposition)
        return Text("record {id} states that {claim}", id=ground.entry.id, claim=claim)

    def _shared(self, chain: Chain, ground: Ground) -> Text:
        record = ground.entry.item
        assert isinstance(record, Record)
        return Text(
            "{stated}, and {who} belongs to {group}",
            stated=self._stated(record.mind, ground),
            who=Person(chain[-1]),
            group=Person(record.mind[-1]),
        )

    def _inferred(self, chain: Chain, ground: Ground, inference: Inference) -> Text:
        claim = self.phrases.held(chain, ground.proposition)
        return Text("by {rules}, it follows that {claim}", rules=inference.steps, claim=claim)

    def _happened(self, ground: Ground) -> Text:
        item, proposition, phrases = ground.entry.item, ground.proposition, self.phrases
        if not isinstance(item, Event):
            return Text("it is declared that {claim}", claim=phrases.clause(proposition))
        if item.topic and item.topic != proposition.subject:
            what, holder = phrases.name(proposition.subject), value_text(proposition.object)
            return Text(
                "{what} was in {holder} when {event}",
                what=what,
                holder=phrases.name(holder),
                event=item.words(phrases),
            )
        return item.words(phrases)

    def _heard(self, chain: Chain, tell: Tell) -> Text:
        listeners = chain[: len(chain) - len(tell.mind)]
        first = listeners[0]
        if tell.first_said:
            event = tell.words(self.phrases)
            told = Text("{event}, which {who} read later", who=Person(first), event=event)
        elif first in tell.secretly:
            event = tell.words(self.phrases)
            told = Text("{who} was secretly listening when {event}", who=Person(first), event=event)
        else:
            told = tell.words(self.phrases, next((a for a in listeners if a != tell.speaker), None))
        if others := _others(listeners):
            return Text(
                "{told}, and {first} took it that {who} believed it",
                told=told,
                first=Person(first),
                who=others,
            )
        return told

    def _seen(self, chain: Chain, ground: Ground, event: Event) -> Text:
        key = chain[0], ground.entry.seq, ground.proposition, ground.basis
        seen = self._sights.get(key)
        if seen is None:
            seen = self._sights[key] = self._sight(Person(chain[0]), ground, event)
        if chain[0] in event.secretly:
            seen = Text("watching in secret, {seen}", seen=seen)
        if others := _others(chain):
            return Text("{seen}, and took it that {who} saw it too", seen=seen, who=others)
        return seen

    def _sight(self, who: Person, ground: Ground, event: Event) -> Text:
        proposition, phrases = ground.proposition, self.phrases
        if ground.basis is Basis.WITNESSED:
            return event.words_of_witness(who, phrases)
        what = phrases.name(proposition.subject)
        holder = phrases.name(value_text(proposition.object))
        if ground.basis is Basis.SEEN_LEAVING:
            if what == who:
                return Text("{who} left {place}", who=who, place=holder)
            return Text("{who} saw {what} leave {place}", who=who, what=what, place=holder)
        if ground.basis is Basis.SEEN_ABSENT:
            seen = Text(
                "{who} saw that {what} was not in {holder}", who=who, what=what, holder=holder
            )
        elif proposition.predicate != LOCATED_IN:
            seen = Text("{who} saw that {claim}", who=who, claim=phrases.clause(proposition))
        else:
            seen = Text("{who} saw that {what} was in {holder}", who=who, what=what, holder=holder)
        return Text("when {event}, {seen}", event=event.words(phrases), seen=seen)

    def containment(
        self, chain: Chain, inner: str, outer: str, instant: Instant
    ) -> list[ProofStep]:
        """Why a mind, or reality, takes one holder to be inside another."""
        around = list(self._minds.enclosing(inner, instant, chain))
        names = [inner, *around[: around.index(outer)]] if outer in around else []
        steps = []
        for name in names:
            timeline = self._minds.timeline(chain, (name, LOCATED_IN, ""), instant)
            for stance in innermost(timeline.values(instant), instant):
                steps += self.of_stance(chain, stance, instant)
        return steps


def _others(chain: Chain) -> tuple[Person | Text, ...]:
    return people(tuple({a: None for a in chain if a != chain[0]})) if len(chain) > 1 else ()
