"""What an export says about one matter so that the rule files can judge it as the engine did.

SPARQL cannot order a history in linear time, so that much is done for it. Each stance gets the
moments at which it stood, and those at which it is to be compared. Whatever stood at those moments
is exported too, ended or not, with the containment of the time. The comparing is left to the rules.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from tom_graph.findings import Fact, Finding, Matter, Period, Standing, UnrecordedStance
from tom_graph.minds.minds import Minds
from tom_graph.minds.stance import Stance
from tom_graph.reasoning.conflicts import Disputes, stable_id
from tom_graph.reasoning.judge import Conviction, Judge
from tom_graph.values.meaning import Value, is_measured
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.terms import LOCATED_IN, ConflictKind, Slot
from tom_graph.values.time import BEGINNING, Instant, clock_time

_Key = tuple[Chain, str, bool, bool, Instant]
"""A timeline may be made again, so its stances are not told apart as objects."""


class _Gathered(Struct, gc=False):
    chain: Chain
    stance: Stance
    standing: Standing
    is_stated: bool = False
    """A record or a fact stands for it in the graph."""
    last: Instant | None = None
    earlier: Instant | None = None


class Premises:
    def __init__(self, minds: Minds, judge: Judge, disputes: Disputes, slot: Slot) -> None:
        self._minds = minds
        self._judge = judge
        self._disputes = disputes
        self._slot = slot
        self._now = disputes.now
        self._gathered: dict[_Key, _Gathered] = {}
        self._judged: list[tuple[Finding, Instant, tuple[Instant, ...]]] = []
        self._compared: set[tuple[Chain, Instant]] = set()
        """The minds whose stances at a moment some claim is compared with."""
        self._has_history = False

    def add_judged(
        self,
        finding: Finding,
        stance: Stance,
        moment: Instant,
        conviction: Conviction,
        spoiler: Stance | None,
    ) -> None:
        held = self._gather(finding.mind, stance)
        held.is_stated, finding.standing = True, held.standing
        finding.says_uncertain = conviction.assigned_uncertain
        obtained = tuple(evidence.instant for evidence in conviction.evidence) if spoiler else ()
        self._judged.append((finding, moment, obtained))
        self._compared |= {(finding.mind, moment), (REALITY, moment)}
        if spoiler:
            self._gather(REALITY, spoiler)
            self._compared.add((REALITY, spoiler.start))

    def add_examined(
        self, chain: Chain, stance: Stance, moment: Instant, fact: Fact | None = None
    ) -> None:
        """A belief or a fact whose conflicts were sought at its last moment."""
        if stance.start < stance.end:
            held = self._gather(chain, stance)
            held.last = moment
            self._compared |= {(chain, moment), (chain[1:], moment)}
            if fact:
                held.is_stated, fact.standing = True, held.standing

    def add_earlier(self, chain: Chain, stance: Stance, moment: Instant) -> None:
        self._gather(chain, stance).earlier = moment
        self._compared.add((chain[1:], moment))

    def add_history(self, chains: list[Chain]) -> None:
        self._has_history = True
        for chain in filter(self._minds.scenario.clearance.reads_mind, (REALITY, *chains)):
            for stance in self._minds.timeline(chain, self._slot, self._now, BEGINNING).stances:
                if stance.belief and stance.start < stance.end and stance.start <= self._now:
                    self._gather(chain, stance)

    def matter(self) -> Matter | None:
        """Call it last. It also fills in the `standing` of the findings and facts."""
        minds, slot, now = self._minds, self._slot, self._now
        for chain, moment in sorted(self._compared):
            # All that the listed minds hold now has been examined.
            if (moment != now or len(chain) > 1) and minds.scenario.clearance.reads_mind(chain):
                minds.timeline(chain, slot, now, moment)  # So that its stances have their ends.
                for stance in minds.beliefs(chain, slot, moment):
                    self._gather(chain, stance)
        every = list(self._gathered.values())
        if not every:
            return None
        clashes = self._disputes.clashes
        matter = Matter(slot, clashes.single_valued, is_undecided=clashes.is_undecided)
        spellings = self._spell(every) if len(every) > 1 or len(every[0].stance.grounds) > 1 else {}
        moments = sorted({now, *(moment for _, moment in self._compared)})
        is_contested = len({(held.stance.value, held.stance.negated) for held in every}) > 1
        if is_contested or len(moments) > 1 or self._has_history:
            numbers = self._number(every, moments)
            matter.moments = [numbers[moment] for moment in moments]
            if len(spellings) > 1:
                self._relate(matter, every, spellings, {m: numbers[m] for m in moments})
        if is_contested:
            self._name_conflicts(every)
        if self._has_history:
            self._date(every)
        matter.unrecorded = [self._unrecorded(held) for held in every if not held.is_stated]
        return matter

    def _gather(self, chain: Chain, stance: Stance) -> _Gathered:
        key = chain, stance.value, stance.negated, stance.belief, stance.start
        if stance.start == stance.end:  # It never held, and may share its start with one that did.
            key = (
                chain,
                stance.value,
                stance.negated,
                stance.belief,
                (0, -stance.grounds[0].entry.seq),
            )
        held = self._gathered.get(key)
        if held is None:
            standing = Standing(exact=stance.exact and not chain, renamed=stance.is_renamed)
            held = self._gathered[key] = _Gathered(chain, stance, standing)
        return held

    def _spell(self, every: list[_Gathered]) -> dict[str, Value]:
        """One term for each value. SPARQL would not see that `70 kg` is `70000 g`."""
        spellings: dict[str, Value] = {}
        for held in every:
            key = held.stance.value
            spellings[key] = key
            claims = [ground.proposition for ground in held.stance.grounds]
            is_name = (key.isalpha() and not is_measured(key)) or self._slot[1] == LOCATED_IN
            if not is_name or any(claim.object != key or claim.literal for claim in claims):
                held.standing.compared_as = key
        return spellings

    def _number(self, every: list[_Gathered], moments: list[Instant]) -> dict[Instant, int]:
        now, instants = self._now, set(moments)
        instants.update(end for held in every if (end := held.stance.end) <= now)
        instants.update(held.stance.start for held in every)
        instants.update(instant for _, _, obtained in self._judged for instant in obtained)
        ordered = sorted(instants)
        present = ordered.index(now)
        numbers = {instant: index - present for index, instant in enumerate(ordered)}
        for finding, moment, obtained in self._judged:
            finding.judged = numbers[moment]
            finding.obtained = tuple(numbers[instant] for instant in obtained)
        for held in every:
            stance, standing = held.stance, held.standing
            standing.first = numbers[stance.start]
            standing.end = numbers[stance.end] if stance.end <= now else None
            standing.last = held.last and numbers[held.last]
            standing.earlier = held.earlier and numbers[held.earlier]
            # A vague place lapses when the box leaves it, and a conclusion with its premises.
            if stance.belief and (stance.refined_by or self._minds.scenario.infers):
                during = _during(stance, moments)
                standing.lapsed = tuple(numbers[m] for m in during if not self._stands(held, m))
        return numbers

    def _stands(self, held: _Gathered, moment: Instant) -> bool:
        stance, timeline = held.stance, self._minds.timeline(held.chain, self._slot, moment)
        found = timeline.find(stance.value, stance.negated, moment)
        return found is not None and found.start == stance.start

    def _relate(
        self,
        matter: Matter,
        every: list[_Gathered],
        spellings: dict[str, Value],
        moments: dict[Instant, int],
    ) -> None:
        """How the matter's values bear on each other."""
        minds, scenario, mates = self._minds, self._minds.scenario, self._disputes.clashes.mates
        matter.exclusions = [
            (spelt, spellings[other])
            for value, spelt in spellings.items()
            for other in sorted(spellings.keys() & mates.get(value, ()))
            if value < other
        ]
        matter.relations = self._disputes.clashes.related(spellings)
        nested = []
        if self._slot[1] == LOCATED_IN:
            nested = [v for v in spellings if not scenario.may_enclose(v).isdisjoint(spellings)]
        if not (nested or scenario.infers):
            return
        ordered = list(moments)
        views = {(held.chain, m) for held in every for m in _during(held.stance, ordered)}
        views |= self._compared | {(REALITY, moment) for moment in moments}
        matter.containments, matter.identities = containments, identities = [], []
        for chain, moment in sorted(
            view for view in views if scenario.clearance.reads_mind(view[0])
        ):
            for value in nested:
                around = (h for h in minds.enclosing(value, moment, chain) if h in spellings)
                containments += [
                    (moments[moment], chain, spellings[value], spellings[h]) for h in around
                ]
            for value, others in minds.timeline(chain, self._slot, moment).same_names.items():
                same = sorted(spellings.keys() & others) if value in spellings else ()
                identities += [
                    (moments[moment], chain, spellings[value], spellings[o]) for o in same
                ]

    def _name_conflicts(self, every: list[_Gathered]) -> None:
        disputes, counts = self._disputes, Counter(held.chain for held in every)
        is_reviewed = bool(self._minds.scenario.subject(self._slot[0]).reviews)

        @cache
        def key(kind: ConflictKind, identity: tuple[object, ...]) -> str:
            return disputes.id_of(kind, identity).removeprefix(f"{kind}-")

        for held in every:
            chain, stance, keys = held.chain, held.stance, held.standing.keys
            held.standing.is_reviewed = is_reviewed
            held.standing.is_about_a_period = stance.is_about_a_period
            if disputes.clashes.is_undecided and stance.start <= self._now < stance.end:
                keys["possibleClashKey"] = key(ConflictKind.POSSIBLE_CLASH, (chain[:-1],))
            if counts[chain] > 1:
                kind = ConflictKind.INCONSISTENCY if chain else ConflictKind.CONTESTED_FACT
                keys["divisionKey"] = key(kind, disputes.division_identity(chain, stance))
            if chain and held.last:
                kind = ConflictKind.MISATTRIBUTION if chain[1:] else ConflictKind.FALSE_BELIEF
                keys["errorKey"] = key(kind, disputes.error_identity(chain, stance))
                identity = disputes.disagreement_identity(chain, stance)
                keys["disagreementKey"] = key(ConflictKind.DISAGREEMENT, identity)

    def _date(self, every: list[_Gathered]) -> None:
        facts = [held.stance for held in every if not held.chain]
        turns = sorted({t for fact in facts for t in (fact.start, fact.end) if t <= self._now})
        for held in every:
            held.standing.period = self._period(held.stance.start, held.stance.end)
            if held.chain and held.stance.belief and facts:
                held.standing.false_periods = tuple(self._false_periods(held, turns))

    def _false_periods(self, held: _Gathered, turns: list[Instant]) -> Iterator[Period]:
        """The belief is judged when it begins, and again whenever reality changes."""
        stance, since = held.stance, None
        for instant in stance.start, *_during(stance, turns):
            assessment = self._judge.assess(held.chain, stance, instant, Conviction(1, False, ()))
            if assessment.ruling.truth is False:
                since = since or instant
            elif since:
                yield self._period(since, instant)
                since = None
        if since:
            yield self._period(since, stance.end)

    def _period(self, start: Instant, end: Instant) -> Period:
        dated = self._minds.scenario.dated
        return clock_time(start, dated), clock_time(end, dated) if end <= self._now else None

    def _unrecorded(self, held: _Gathered) -> UnrecordedStance:
        stance = held.stance
        return UnrecordedStance(
            stable_id("stance", held.chain, stance.value, stance.negated, stance.start),
            held.chain,
            stance.proposition,
            stance.grounds[0].entry.id,
            stance.end <= self._now or 0 in held.standing.lapsed,
            held.standing,
        )


def _during(stance: Stance, moments: list[Instant]) -> list[Instant]:
    return moments[bisect_left(moments, stance.start) : bisect_left(moments, stance.end)]
