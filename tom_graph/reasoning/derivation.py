"""Deriving everything about some subjects: each stance's status, the facts, and the conflicts."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from itertools import islice

from msgspec import Struct

from tom_graph.findings import Conflict, Derivation, Fact, Finding
from tom_graph.journal.entries import Accepted
from tom_graph.language.conflicts import Describer, uncovered_values_hint
from tom_graph.minds.clearance import Clearance
from tom_graph.minds.minds import Minds
from tom_graph.minds.scenario import Scenario
from tom_graph.minds.stance import Ground, Stance, by_start
from tom_graph.minds.timeline import Timeline
from tom_graph.reasoning.conflicts import (
    Disputes,
    Side,
    gone_conflict,
    had_begun,
    record_id,
    reported_conflicts,
    reviews_of,
)
from tom_graph.reasoning.disagreements import OPPOSING_CAMPS_NAMED, Disagreements, Held
from tom_graph.reasoning.judge import (
    Assessment,
    Conviction,
    Judge,
    own_conviction,
    ruling_on_nothing,
)
from tom_graph.reasoning.premises import Premises
from tom_graph.reasoning.transcript import expiry_of, lineage_of, stamp
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.terms import IS, ConflictKind, ConflictType, Slot
from tom_graph.values.time import (
    BEGINNING,
    DAWN,
    FOREVER,
    Instant,
    clock_time,
    just_before,
    time_of,
)

DEFAULT_DEPTH = 2
_MINDS_IN_A_RUN = 500


class Extent(Struct, frozen=True):
    """How much to derive."""

    depth: int | None = None
    """How deep to follow events. By default 2, unless that is more than anybody would wait for."""
    minds: tuple[Chain, ...] = ()
    """More minds, of any depth."""
    only_named: bool = False
    """No mind but those, and reality only if it is one of them."""
    only_plain: bool = False
    """Enough for the plain triples: conflicts, and what has ended, may be left out."""
    among: frozenset[str] | None = None
    """Only the minds of these agents, and others' pictures of them. Disagreements are partial."""
    past_conflicts: bool = False
    """Also the conflicts of what each mind held before the last event that settled it."""
    only_conflicts: bool = False
    """Findings and facts may be left out."""
    since: Instant = BEGINNING
    """Conflicts that were over by then may be left out. `FOREVER` stands for now."""
    disagreements: bool = True
    """If not, conflicts between peers may be left out."""
    premises: bool = False
    """Also all that the rule files need in order to reach the same findings from an export."""
    history: bool = False
    """With the premises: every belief and fact that has ended, and when each was held."""

    def agents(self, clearance: Clearance) -> Collection[str] | None:
        """Those whose minds are worth reaching, if not everybody's."""
        return (clearance.agent,) if clearance.agent else self.among


def derive(
    minds: Minds, judge: Judge, subjects: Sequence[str], now: Instant, extent: Extent
) -> Derivation:
    scenario = minds.scenario
    depth = DEFAULT_DEPTH if extent.depth is None else extent.depth
    result = Derivation(scenario.key, depth, [], [], [], [])
    policy = scenario.declarations.policy
    result.thresholds = policy.min_confidence, policy.min_strength
    result.now = clock_time(now, scenario.dated) if extent.history else None
    words, size = Describer(scenario), 0
    run: dict[str, list[_SlotDerivation]] = {}
    for number, subject in enumerate(subjects, 1):
        slots = [] if extent.only_named else minds.slots(subject, now, depth=depth)
        for chain in extent.minds:  # A deeper mind may conclude what no other does.
            slots = sorted({*slots, *minds.slots(subject, now, chain)})
        run[subject] = [
            _SlotDerivation(minds, judge, slot, now, extent, result)
            for slot in (filter(minds.may_conflict, slots) if extent.only_conflicts else slots)
        ]
        size += sum(len(each.chains) for each in run[subject])
        if size >= _MINDS_IN_A_RUN or number == len(subjects):
            _in_passes([slot for slots in run.values() for slot in slots], words)
            for name, derived in () if extent.only_plain else run.items():
                result.conflicts += (conflicts := [c for each in derived for c in each.conflicts])
                if judge.sees_reality:
                    result.conflicts += _noted_by_people(scenario, name, conflicts, now)
            run, size = {}, 0
    # Records in the order in which they came, then the inferred ones by depth.
    result.findings.sort(key=lambda f: (0, f.entry.seq) if f.entry else (len(f.mind), 0))
    return result


def _in_passes(slots: list["_SlotDerivation"], words: Describer) -> None:
    """For the reason that `values/passes.py` gives."""
    for slot in slots:
        slot.order()
    for slot in slots:
        slot.examine()
    for slot in slots:
        slot.note_conflicts()
    for slot in slots:
        slot.compare()
    for slot in slots:
        slot.conclude(words)
    for slot in slots:
        slot.oppose()
    for slot in slots:
        slot.finish()


def _noted_by_people(
    scenario: Scenario, subject: str, derived: list[Conflict], now: Instant
) -> list[Conflict]:
    """The conflicts that records report, and those of which only reviews are left."""
    noted = list(reported_conflicts(scenario, subject, derived, now))
    if scenario.subject(subject).reviews:
        found = {conflict.id for conflict in (*derived, *noted)}
        noted += [
            gone_conflict(scenario.key, reviews)
            for id, reviews in reviews_of(scenario, subject).items()
            if id not in found and had_begun(scenario, reviews[0], now)
        ]
    return noted


class _SlotDerivation:
    def __init__(
        self, minds: Minds, judge: Judge, slot: Slot, now: Instant, extent: Extent, into: Derivation
    ) -> None:
        self._minds = minds
        self._scenario = minds.scenario
        self._judge = judge
        self._slot = slot
        self._now = now
        self._extent = extent
        self._result = into
        self._has_events = minds.has_events(slot)
        index = minds.scenario.subject(slot[0])
        # A claim about a period can stay in conflict after its end, and a review outlasts all.
        is_past_open = index.latest == FOREVER or index.reviews
        self._since = BEGINNING if is_past_open else min(extent.since, now)
        self._disputes = Disputes(minds.scenario, slot, minds.scenario.clashes(slot), now)
        self._beliefs: list[Held] = []
        self._facts: list[Side] = []
        self._findings: list[tuple[Finding, Stance, Ground]] = []
        self._premises = Premises(minds, judge, self._disputes, slot) if extent.premises else None
        self.chains = self._chains()
        self.conflicts: list[Conflict] = []
        self._held: list[tuple[Chain, Timeline, list[Stance]]] = []
        self._assessments: list[Assessment] = []

    def order(self) -> None:
        minds, slot = self._minds, self._slot
        if self._scenario.infers and self._disputes.clashes.is_undecided:
            # A conclusion may decide.
            every = (minds.timeline(c, slot, self._now).clashes for c in (REALITY, *self.chains))
            self._disputes.clashes = min(every, key=lambda clashes: clashes.is_undecided)
        if self._premises or self._reads_records():
            minds.timeline(REALITY, self._slot, self._now, BEGINNING)  # Each fact with its end.
        self._held = [(chain, *self._stances(chain)) for chain in self.chains]

    def examine(self) -> None:
        for chain, timeline, stances in self._held:
            self._examine_mind(chain, timeline, stances)

    def note_conflicts(self) -> None:
        for (side, moment), assessment in zip(self._beliefs, self._assessments, strict=True):
            self._note_conflicts(side, moment, assessment)

    def compare(self) -> None:
        extent, sees_reality = self._extent, self._scenario.clearance.sees_reality
        if sees_reality and (REALITY in extent.minds or not extent.only_named):
            self._examine_reality()
        if sees_reality and not extent.only_plain:
            self._add_pending()
        if extent.disagreements and not extent.only_plain:
            self._compare_peers()

    def conclude(self, words: Describer) -> None:
        if not self._extent.only_plain:
            self.conflicts = self._disputes.conflicts(words)

    def oppose(self) -> None:
        for finding, stance, ground in self._findings if self.conflicts else ():
            finding.oppositions = self._disputes.oppositions(finding.mind, stance, ground)
        self._result.findings += [finding for finding, _, _ in self._findings]

    def finish(self) -> None:
        if self._extent.only_plain:
            return
        if self._premises and self._extent.history:
            self._premises.add_history(self.chains)
        if self._premises and (matter := self._premises.matter()):
            self._result.matters.append(matter)
        if self._slot[1] == IS:
            self._hint_at_exclusive_set()

    def _chains(self) -> list[Chain]:
        extent, clearance, chains = self._extent, self._scenario.clearance, []
        if not extent.only_named:
            among = extent.agents(clearance)
            chains = self._minds.chains(self._slot, self._result.depth, self._now, among)
        chains += [chain for chain in dict.fromkeys(extent.minds) if chain not in chains]
        return [chain for chain in chains if chain and clearance.reads_mind(chain)]

    def _reads_records(self) -> bool:
        """Whether those that events have since swept away are of interest."""
        return self._since == BEGINNING and self._scenario.has_records(self._slot)

    def _of_interest(self, timeline: Timeline) -> list[Stance]:
        stances, since = timeline.stances, self._since
        first = 0 if since == BEGINNING else bisect_right(stances, since, key=by_start)
        end = bisect_right(stances, self._now, key=by_start)
        return timeline.standing(since) + stances[first:end] if first else stances[:end]

    def _compare_peers(self) -> None:
        disagreements = Disagreements(self._minds, self._judge, self._disputes)
        disagreements.find(self._beliefs)
        if self._disputes.clashes.is_undecided:
            held = [side for side, moment in self._beliefs if moment == self._now]
            disagreements.find_possible(held + self._facts)

    def _examine_reality(self) -> None:
        now = self._now
        timeline = self._minds.timeline(REALITY, self._slot, now)
        for stance in self._of_interest(timeline):
            moment = timeline.last_moment(stance, now)
            if moment == now or stance.grounds[0].is_asserted:
                side = Side(REALITY, stance, stance.lead(moment))
                may_be = len(timeline.stances) > 1 or moment != now
                contested = may_be and self._note_rivals(side, moment)
                fact = None
                if timeline.stands(stance, now):
                    fact = Fact(side.ground.proposition, side.ground.entry.id, contested)
                    self._result.facts.append(fact)
                    self._facts.append(side)
                if self._premises:
                    self._premises.add_examined(REALITY, stance, moment, fact)

    def _examine_mind(self, chain: Chain, timeline: Timeline, stances: list[Stance]) -> None:
        now, judge = self._now, self._judge
        for stance in stances:
            moment = timeline.last_moment(stance, now)
            stands = timeline.stands(stance, now)
            if self._extent.only_plain and not stands:
                continue
            lead = stance.lead(moment)
            assessment, inferred = None, None
            if self._extent.only_conflicts:  # How firmly it is held makes no difference to those.
                assessment = judge.assess(chain, stance, moment, Conviction(1, False, ()))
            for ground in () if assessment else stance.grounds:
                if ground.start > now:
                    break
                if ground.is_asserted and judge.sees_reality:
                    last = moment if moment < ground.until else just_before(ground.until)
                    last = max(last, ground.start)
                    ended = not stands or last != now
                    if ground.until != FOREVER:
                        last = judge.telling_moment(stance, ground.start, last)
                    conviction = own_conviction(ground)
                    own = judge.assess(chain, stance, last, conviction)
                    assessment = own if last == moment else assessment
                    self._add(chain, stance, ground, conviction, own, last, ended=ended)
                elif stands and now < ground.until:
                    inferred = ground
            if inferred or assessment is None:
                conviction = judge.conviction(chain, stance, moment)
                assessment = judge.assess(chain, stance, moment, conviction)
                if inferred:
                    self._add(chain, stance, inferred, conviction, assessment, moment, ended=False)
            if stance.belief and stance.start < stance.end and not self._extent.only_plain:
                self._beliefs.append((Side(chain, stance, lead), moment))
                self._assessments.append(assessment)

    def _add_pending(self) -> None:
        """Records whose validity has not begun contribute nothing, but are not left out."""
        matter = self._scenario.matter(self._slot)
        for chain, grounds in matter.stated.items() if matter else ():
            for ground in grounds if grounds[-1].start > self._now else ():
                is_made = ground.entry.instant <= self._now or self._now >= self._scenario.latest
                if is_made and self._now < ground.start and ground.is_asserted:
                    stance, nothing = Stance(ground), Assessment(ruling_on_nothing(), [])
                    stance.belief = False
                    self._add(
                        chain, stance, ground, own_conviction(ground), nothing, None, ended=False
                    )

    def _stances(self, chain: Chain) -> tuple[Timeline, list[Stance]]:
        """Those of the mind's records, and those since the last event that settled the matter."""
        minds, slot, now = self._minds, self._slot, self._now
        timeline = minds.timeline(chain, slot, now)
        if not self._has_events or self._extent.only_plain:
            return timeline, self._of_interest(timeline)
        since = timeline.last_settled(now)
        if self._extent.past_conflicts and timeline.stances:
            before = max(just_before(since), (DAWN, 0))
            since = minds.timeline(chain, slot, now, before).last_settled(before)
        if self._reads_records():
            since = min(since, minds.first_stated(chain, slot) or since)
        timeline = minds.timeline(chain, slot, now, since)
        return timeline, [
            s for s in self._of_interest(timeline) if s.start >= since or s.end > since
        ]

    def _note_conflicts(self, side: Side, moment: Instant, assessment: Assessment) -> None:
        if self._premises:
            self._premises.add_examined(side.chain, side.stance, moment)
        if assessment.ruling.divided:
            self._note_rivals(side, moment)
        if not self._judge.sees_reality or self._note_error(side, moment, assessment):
            return
        if side.ground.is_asserted or self._extent.past_conflicts:
            # It is right in the end. If it was once wrong, that conflict has resolved itself.
            start = side.stance.start
            about = self._minds.timeline(side.chain[1:], self._slot, moment, start)
            if len(about.stances) > 1 or any(
                # Two places may have come to lie inside each other.
                other.end <= moment or (about.inside and other.value != side.stance.value)
                for other in about.stances
            ):
                other = about.last_clash(side.stance, start, moment)
                other = other or next(about.against(side.stance, start), None)
                if other:
                    self._note_error(side, max(start, other.start), None)
                    if self._premises:
                        self._premises.add_earlier(side.chain, side.stance, max(start, other.start))

    def _note_error(self, side: Side, instant: Instant, assessment: Assessment | None) -> bool:
        """A belief at odds with what it is about: reality, or the chain less its first agent."""
        judge, chain, stance = self._judge, side.chain, side.stance
        found: tuple[ConflictKind, ConflictType] | None = None
        if len(chain) > 1:
            if other := judge.misattributed(chain, stance, instant):
                found = judge.compare(chain, stance, chain[1:], other, instant)
        else:
            assessment = assessment or judge.assess(
                chain, stance, instant, Conviction(1, False, ())
            )
            if opponent := assessment.opponent(ConflictKind.FALSE_BELIEF):
                other, found = opponent[0], (ConflictKind.FALSE_BELIEF, opponent[1])
        if found and other:
            identity = self._disputes.error_identity(chain, stance)
            other = self._as_reviewed(found[0], identity, side, instant) or other
            opposing = Side(chain[1:], other, other.lead(instant))
            is_own = opposing.ground.entry.seq == side.ground.entry.seq  # It says that it is false.
            self._disputes.note(found, identity, [side], opposing, instant, both_ways=not is_own)
        return found is not None

    def _as_reviewed(
        self, kind: ConflictKind, identity: tuple[object, ...], side: Side, instant: Instant
    ) -> Stance | None:
        """Of several opponents, the one that a review quotes: the conflict then stays resolved."""
        if not self._scenario.subject(self._slot[0]).reviews:
            return None
        reviews = reviews_of(self._scenario, self._slot[0]).get(
            self._disputes.id_of(kind, identity)
        )
        chain, about = side.chain, side.chain[1:]
        for other in self._minds.beliefs(about, self._slot, instant) if reviews else ():
            is_quoted = reviews and str(other.lead(instant).proposition) in reviews[-1].claims
            if is_quoted and self._judge.compare(chain, side.stance, about, other, instant):
                return other
        return None

    def _note_rivals(self, side: Side, instant: Instant) -> bool:
        """Stances of one mind, or facts, that clash with each other."""
        chain, stance, is_divided = side.chain, side.stance, False
        if stance.start == stance.end:
            return False
        timeline = self._minds.timeline(chain, self._slot, instant)
        for rival in islice(timeline.against(stance, instant), OPPOSING_CAMPS_NAMED):
            if found := self._judge.compare(chain, stance, chain, rival, instant):
                identity = self._disputes.division_identity(chain, max(stance, rival, key=by_start))
                other = Side(chain, rival, rival.lead(instant))
                # A fact is no record's stance, so its records are reached from the other side.
                first, second = (side, other) if chain else (other, side)
                self._disputes.note(found, identity, [first], second, instant, both_ways=not chain)
                is_divided = True
        return is_divided

    def _add(
        self,
        chain: Chain,
        stance: Stance,
        ground: Ground,
        conviction: Conviction,
        assessment: Assessment,
        moment: Instant | None,
        *,
        ended: bool,
    ) -> None:
        if self._extent.only_conflicts:
            return
        scenario, entry, ruling = self._scenario, ground.entry, assessment.ruling
        proposition = ground.proposition
        is_plain = stance.belief and not (stance.negated or proposition.qualifier or ruling.divided)
        is_asserted = ground.is_asserted and self._judge.sees_reality
        if is_asserted:
            accepted = stamp(entry, lineage=lineage_of(scenario, entry))
        else:
            time = time_of(ground.start, bool(scenario.dated))
            accepted = Accepted(
                record_id(scenario, chain, ground),
                ground.start[1],
                time.reading if time else None,
                time.dated if time else None,
                inferred_from=(entry.id,),
            )
        finding = Finding(
            accepted,
            entry if is_asserted else None,
            scenario.key,
            chain,
            proposition,
            stance.belief,
            conviction.aware,
            conviction.confidence,
            assessment.status,
            ruling.truth,
            ended,
            is_plain and not ended,
            [],
        )
        if not is_asserted:
            finding.evidence, finding.at = conviction.evidence, time
            finding.access = entry.item.access
            if entry.item.retention or ground.inference:
                premises = ground.inference.premises if ground.inference else ()
                sources = (each.entry for premise in premises for each in premise.grounds)
                finding.expires = expiry_of((entry, *sources))
        elif getattr(entry.item, "assigned", None) not in (None, finding.status):
            since = max([ground.start, *(party.start for _, party, _ in assessment.parties)])
            finding.at = time_of(since, bool(scenario.dated))
        self._findings.append((finding, stance, ground))
        if moment is None:
            finding.judged = 1
        elif self._premises:
            self._premises.add_judged(finding, stance, moment, conviction, assessment.spoiler)

    def _hint_at_exclusive_set(self) -> None:
        held: dict[Chain, set[str]] = {}
        spellings: dict[str, str] = {}
        for side, moment in self._beliefs:
            if moment == self._now and len(side.chain) == 1 and not side.stance.negated:
                held.setdefault(side.chain, set()).add(side.stance.value)
                spellings[side.stance.value] = side.ground.proposition.object_text
        differing = set().union(*held.values()) - set.intersection(*held.values()) if held else ()
        mates = self._disputes.clashes.mates
        uncovered = sorted(
            spellings[v] for v in differing if mates.get(v, set()).isdisjoint(differing)
        )
        if len(uncovered) > 1 and not self._disputes.clashes.single_valued:
            self._result.hints.append(uncovered_values_hint(self._slot[0], uncovered))
