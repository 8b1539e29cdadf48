"""Minds whose timelines hold their conclusions too."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from copy import copy
from functools import partial

from tom_graph.journal.entries import Entry
from tom_graph.minds.hearing import Hearing, Utterance
from tom_graph.minds.minds import Minds
from tom_graph.minds.scenario import Scenario
from tom_graph.minds.stance import Basis, Stance, by_start
from tom_graph.minds.timeline import Timeline
from tom_graph.reasoning.inference.closure import spellings_of
from tom_graph.reasoning.inference.deduction import Amendments, Deduction, identity_of
from tom_graph.reasoning.inference.program import Program, Sources, Topic, Topics, program_of
from tom_graph.reasoning.judge import Conviction, Judge
from tom_graph.values.declarations import Ontology, Rule
from tom_graph.values.errors import RuleError
from tom_graph.values.meaning import is_measured
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.terms import Slot
from tom_graph.values.time import BEGINNING, Instant, just_before

PastClash = Callable[[Stance, Instant, Instant], Stance | None]

_MOST_DEDUCTIONS = 5000

_Key = tuple[Chain, Topic, Instant]
_Holders = dict[str, dict[Slot, list[Chain]]]
"""By subject and slot, the minds that conclude something on it."""


class Joined(Timeline):
    """Of the past it shows the mind's own stances, and the conclusions that have lasted."""

    def __init__(self, own: Timeline, amendments: Amendments, past_clash: PastClash) -> None:
        super().__init__(own.clashes, own.inside, own.floor)
        if own.clashes.is_undecided and any(is_measured(s.value) for s in amendments.added):
            self.clashes = own.clashes.decided(True)
        self._own = own
        self._amendments = amendments
        self._past_clash = past_clash
        self.stances, self.weighings, self.losses = own.stances, own.weighings, own.losses
        if amendments.added or amendments.changed:
            self.stances = sorted([*self._amended(own.stances), *amendments.added], key=by_start)

    @property
    def has_more_than_values(self) -> bool:
        return self._own.has_more_than_values or bool(self._amendments.added)

    @property
    def same_names(self) -> Mapping[str, set[str]]:
        return self._amendments.same

    def values(self, instant: Instant) -> list[Stance]:
        is_single = self.clashes.single_valued
        added = [s for s in self._amendments.added if is_single and not s.negated]
        return self._standing(self._own.values(instant), added, instant)

    def standing(self, instant: Instant) -> list[Stance]:
        found = self._standing(self._own.standing(instant), self._amendments.added, instant)
        return sorted(found, key=by_start)

    def near(self, value: str, instant: Instant) -> list[Stance]:
        amendments, is_single = self._amendments, self.clashes.single_valued
        mates = self.clashes.mates.get(value, ())
        added = [s for s in amendments.added if is_single or s.value == value or s.value in mates]
        added += [stance for stance in amendments.other_names if stance.value == value]
        found = self._standing(list(self._own.near(value, instant)), added, instant)
        same = amendments.same.get(value, ())
        return [stance for stance in found if stance.value not in same]

    def find(
        self, value: str, negated: bool, instant: Instant, belief: bool = True
    ) -> Stance | None:
        own = self._own.find(value, negated, instant, belief)
        added = [
            s for s in self._amendments.added if identity_of(s)[:3] == (value, negated, belief)
        ]
        return next(iter(self._standing([own] if own else [], added, instant)), None)

    def last_clash(self, claim: Stance, after: Instant, until: Instant) -> Stance | None:
        own = self._own.last_clash(claim, after, until)
        if own and own.value in self._amendments.same.get(claim.value, ()):
            own = None
        if self.clashes.single_valued or claim.negated or claim.value in self.clashes.mates:
            return self._past_clash(claim, own.start if own else after, until) or own
        return own

    def last_settled(self, instant: Instant) -> Instant:
        return self._own.last_settled(instant)

    def _amended(self, stances: list[Stance]) -> list[Stance]:
        changed = self._amendments.changed
        return [changed.get(identity_of(s), s) for s in stances] if changed else stances

    def _standing(self, own: list[Stance], added: list[Stance], instant: Instant) -> list[Stance]:
        return [s for s in (*self._amended(own), *added) if self.stands(s, instant)]


class InferringMinds(Minds):
    """What is seen and heard never depends on a conclusion, so those are laid over plain minds."""

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self._plain = Minds(scenario)
        self.sight = self._plain.sight
        self.hearing = _InferringHearing(self, self._plain)
        self.judge = _InferringJudge(self)
        self._declarations: object = None
        self._state: object = None

    @property
    def plain(self) -> Minds:
        return self._plain

    def take(self, entry: Entry) -> None:
        """An entry that the scenario has just been fed."""
        if self._declarations is self.scenario.declarations and self.scenario.entries.shows(entry):
            self._topics.take(entry)

    def check_rules(self) -> None:
        """Raise `RuleError` if a rule does not settle on what the agents believe now."""
        self._refresh()
        if self._program.may_not_settle:
            self._holders(self._topics.of(""), 1, self.scenario.now())

    def subjects(self) -> dict[str, int]:
        self._refresh()
        sizes = dict.fromkeys(self._topics.names(), 1) | self._plain.subjects()
        return dict(sorted(sizes.items()))

    def slots(
        self,
        subject: str,
        instant: Instant | None = None,
        chain: Chain | None = None,
        depth: int = 1,
    ) -> list[Slot]:
        self._refresh()
        topic, instant = self._topics.of(subject), instant or self.scenario.now()
        slots = set(self._plain.slots(subject))
        if chain is None:
            slots.update(self._holders(topic, depth, instant).get(subject, ()))
        else:
            for mind in chain, REALITY:
                slots.update(self._deduction(mind, topic, instant).slots.get(subject, ()))
            # Each word for one predicate gives the same answer, so one of them is enough.
            slots = set({(spellings_of(s[1]), s[2]): s for s in sorted(slots)}.values())
        return sorted(slots)

    def holder(self, name: str, instant: Instant, chain: Chain = REALITY) -> str | None:
        """Timelines were ordered by the containment of plain beliefs, so they are judged by it."""
        return self._plain.holder(name, instant, chain)

    def may_conflict(self, slot: Slot) -> bool:
        """A conclusion can clash where no two items do."""
        return True

    def chains(
        self, slot: Slot, depth: int, instant: Instant, among: Collection[str] | None = None
    ) -> list[Chain]:
        chains = self._plain.chains(slot, depth, instant, among)
        if topic := self._topic(slot):
            concluding = self._holders(topic, depth, instant).get(slot[0], {}).get(slot, ())
            return sorted({*chains, *concluding} - {REALITY})
        return chains

    def timeline(
        self, chain: Chain, slot: Slot, instant: Instant, since: Instant | None = None
    ) -> Timeline:
        if (topic := self._topic(slot)) is None:
            return self._plain.timeline(chain, slot, instant, since)
        amendments = self._deduction(chain, topic, instant).amendments(slot)
        own = self._plain.timeline(chain, slot, instant, since if chain else BEGINNING)
        return Joined(own, amendments, partial(self._past_clash, chain, slot))

    def changes(self, chain: Chain, slot: Slot, until: Instant) -> dict[Instant, str | None]:
        topic = self._topic(slot)
        changes = self._topic_changes(chain, topic, until) if topic else {}
        return changes | self._plain.changes(chain, slot, until)

    def _refresh(self) -> None:
        scenario = self.scenario
        if self._declarations is not scenario.declarations:
            ontologies, rules = (
                tuple([(each.name, each.text) for _, each in declarations])
                for declarations in (
                    scenario.declarations.declared(Ontology),
                    scenario.declarations.declared(Rule),
                )
            )
            self._program: Program = program_of(ontologies, rules)
            self._topics: Topics = Topics(self._plain, self._program)
            self._declarations = scenario.declarations
        if self._state != (state := (scenario.version, scenario.eras.number)):
            self._state = state
            self._forget()

    def _forget(self) -> None:
        self._deductions: dict[_Key, Deduction] = {}
        self._listings: dict[tuple[Topic, int, Instant], _Holders] = {}
        self._changes: dict[_Key, dict[Instant, str | None]] = {}
        self._turnings: dict[tuple[Chain, Topic, Instant, Sources], set[Instant]] = {}

    def _topic(self, slot: Slot) -> Topic | None:
        """None if nothing can be concluded on the slot."""
        self._refresh()
        program = self._program
        is_written = program.writes(slot[1])
        if slot[2] or not (is_written or program.equates_names or self.scenario.has_identities):
            return None  # To find its topic can take every entry.
        topic = self._topics.of(slot[0])
        return topic if is_written or topic.has_aliases else None

    def _deduction(self, chain: Chain, topic: Topic, instant: Instant) -> Deduction:
        deduction = self._deductions.get((chain, topic, instant))
        if deduction is None:
            try:
                deduction = Deduction(
                    self._plain,
                    self._program,
                    chain,
                    self._topics.slots(topic),
                    instant,
                    lambda stance: self.judge.conviction(chain, stance, instant).evidence,
                )
            except RuleError as error:
                raise self._with_way_out(error) from None
            if len(self._deductions) > _MOST_DEDUCTIONS:
                self._forget()
            self._deductions[chain, topic, instant] = deduction
        return deduction

    def _holders(self, topic: Topic, depth: int, instant: Instant) -> _Holders:
        holders = self._listings.get((topic, depth, instant))
        if holders is None:
            holders, slots = {}, self._topics.slots(topic)
            chains = {chain for slot in slots for chain in self._plain.chains(slot, depth, instant)}
            for chain in REALITY, *sorted(chains):
                for subject, concluded in self._deduction(chain, topic, instant).slots.items():
                    for slot in concluded:
                        holders.setdefault(subject, {}).setdefault(slot, []).append(chain)
            self._listings[topic, depth, instant] = holders
        return holders

    def _topic_changes(
        self, chain: Chain, topic: Topic, until: Instant
    ) -> dict[Instant, str | None]:
        changes = self._changes.get((chain, topic, until))
        if changes is None:
            changes = {}
            for slot in self._topics.slots(topic):
                for instant, cause in self._plain.changes(chain, slot, until).items():
                    changes[instant] = changes.get(instant) or cause
            self._changes[chain, topic, until] = changes
        return changes

    def _past_clash(
        self, chain: Chain, slot: Slot, claim: Stance, after: Instant, until: Instant
    ) -> Stance | None:
        """The last conclusion begun in a period that clashed with a claim."""
        for moment in self._moments_to_read(chain, claim, after, until):
            for stance in self.timeline(chain, slot, moment).against(claim, moment):
                if stance.is_renamed:
                    continue
                if stance.start > after:
                    return stance
                if not self.timeline(chain, slot, after).find(stance.value, stance.negated, after):
                    later = copy(stance)  # Its premises are older, but something stood in its way.
                    later.start = moment
                    return later
        return None

    def _moments_to_read(
        self, chain: Chain, claim: Stance, after: Instant, until: Instant
    ) -> Iterator[Instant]:
        """Latest first. Each costs a closure, so those that cannot show a rival are left out."""
        slot = claim.proposition.slot
        topic = self._topic(slot)
        assert topic
        turns = self._turns(chain, topic, claim, until)
        for moment in _latest_first(turns, after, until):
            if self._deduction(chain, topic, moment).has_overruled(slot):
                # A rival can then go though its premises stay, at any change at all.
                every = self._last_moments(chain, [slot, *self._topics.slots(topic)], until, True)
                yield from _latest_first(every, after, until)
                return
            yield moment

    def _turns(self, chain: Chain, topic: Topic, claim: Stance, until: Instant) -> set[Instant]:
        """The last moments before each change that could take a rival conclusion away."""
        sources = self._program.sources_of_rivals(claim.proposition)
        subject, predicate, _ = claim.proposition.slot
        if topic.has_aliases:
            sources = self._program.all_sources
        if (key := (chain, topic, until, sources)) not in self._turnings:
            slots = [slot for slot in self._topics.slots(topic) if sources.reads(slot[1])]
            self._turnings[key] = self._last_moments(chain, slots, until, sources.is_defeasible)
        synonyms = [(subject, word, "") for word in spellings_of(predicate) if word != predicate]
        return self._turnings[key] | self._last_moments(chain, synonyms, until, False)

    def _last_moments(
        self, chain: Chain, slots: list[Slot], until: Instant, before_starts: bool
    ) -> set[Instant]:
        timelines = (self._plain.timeline(chain, slot, until, BEGINNING) for slot in slots)
        stances = [stance for timeline in timelines for stance in timeline.stances]
        changes = {stance.end for stance in stances}
        if before_starts:  # A premise that is stated again makes its conclusions newer.
            changes.update(ground.start for stance in stances for ground in stance.grounds)
        return {just_before(change) for change in changes if change <= until}

    def _with_way_out(self, error: RuleError) -> RuleError:
        """Later beliefs can set off a rule that was accepted, and every question then meets it."""
        for entry, rule in self.scenario.declarations.declared(Rule):
            if error.where == f"rule {rule.name!r}":
                advice = f"If it has been stored, retract {entry.id!r}."
                if advice not in (error.fix or ""):
                    error.fix = f"{error.fix or ''} {advice}".strip()
        return error


class _InferringHearing(Hearing):
    def __init__(self, minds: Minds, plain: Minds) -> None:
        super().__init__(minds, plain.sight)
        self._plain = plain

    def utterance(self, entry: Entry) -> Utterance:
        """Passing on what was seen or heard needs no inference, however long the rumour."""
        found = self._plain.hearing.utterance(entry)
        is_passed_on = any(each.grounds[0].basis is not Basis.SPOKEN for each in found.agreeing)
        return found if is_passed_on else super().utterance(entry)


class _InferringJudge(Judge):
    def conviction(self, chain: Chain, stance: Stance, instant: Instant) -> Conviction:
        """A conclusion is held no more firmly than any of its premises."""
        inference = stance.lead(instant).inference
        if inference is None or not chain:
            return super().conviction(chain, stance, instant)
        held = [self.conviction(chain, each, inference.instant) for each in inference.premises]
        return Conviction(
            min(one.confidence for one in held),
            all(one.aware for one in held),
            self.weigher.of_stance(chain, stance, instant),
            any(one.assigned_uncertain for one in held),
            min(one.estimation_confidence for one in held),
        )


def _latest_first(moments: Iterable[Instant], after: Instant, until: Instant) -> list[Instant]:
    return sorted((each for each in {until, *moments} if after < each <= until), reverse=True)
