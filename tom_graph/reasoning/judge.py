"""Putting a stance before the rules, together with what it has to be compared with."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec import Struct
from msgspec.structs import astuple

from tom_graph.findings import Evidence
from tom_graph.minds.evidence import Weigher, confidence_of, direct_evidence
from tom_graph.minds.minds import Minds
from tom_graph.minds.stance import Basis, Ground, Probe, Stance, by_start
from tom_graph.minds.timeline import Timeline
from tom_graph.rules import Case, Claim, Manner, Role, Ruling, decide
from tom_graph.values.items import Record
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.terms import ConflictKind, ConflictType, Status
from tom_graph.values.time import Instant, just_before

# More facts than this on one value are a dispute, and a sample settles the case as well.
_FACTS_IN_A_CASE = 4

_FACT: Role = ()
_MIND: Role = (0,)
_NESTED: Role = (0, 1)
_NOTHING_HELD = Case(False, (Claim(_MIND, 0, belief=False),), Manner())

_Party = tuple[Role, Stance, bool]
"""A claim of a case: its mind, the stance, and whether that still stands."""


class Conviction(Struct, gc=False):
    """How a stance is held."""

    confidence: float
    aware: bool
    evidence: tuple[Evidence, ...]
    assigned_uncertain: bool = False
    estimation_confidence: float = 1.0
    has_faded: bool = False
    """This, and with it `assigned_uncertain`, is set when the stance is assessed."""


class Assessment(Struct, gc=False):
    ruling: Ruling
    parties: list[_Party]

    @property
    def status(self) -> Status:
        assert self.ruling.status
        return self.ruling.status

    @property
    def spoiler(self) -> Stance | None:
        """The last clashing fact to begin since the oldest evidence, if it has ended too."""
        _, stance, standing = self.parties[-1]
        return None if standing else stance

    def opponent(self, kind: ConflictKind) -> tuple[Stance, ConflictType] | None:
        for number, found, type in self.ruling.conflicts:
            if found is kind:
                return self.parties[number][1], type
        return None


def ruling_on_nothing() -> Ruling:
    """For a mind that holds nothing on the matter."""
    return decide(_NOTHING_HELD)


class Judge:
    def __init__(self, minds: Minds) -> None:
        self._minds = minds
        self._scenario = minds.scenario
        self.sees_reality = minds.scenario.clearance.sees_reality
        self._shared_on: object = None
        self._shared: dict[tuple[object, ...], Assessment] = {}
        self.weigher = Weigher(minds, face_value=not self.sees_reality)

    def conviction(self, chain: Chain, stance: Stance, instant: Instant) -> Conviction:
        """By all the grounds in force. The latest has the last word, unless it is hearsay."""
        lead = stance.lead(instant)
        if not chain:  # A fact is no less so for the doubts of whoever stated it.
            id = lead.entry.id
            return Conviction(1.0, True, (Evidence("other", 1.0, lead.start, id, id),))
        conviction = own_conviction(lead, self.weigher.of_stance(chain, stance, instant))
        if len(stance.grounds) == 1:
            return conviction
        grounds = stance.grounds
        first = bisect_left(grounds, lead.start, key=by_start)
        end = bisect_right(grounds, min(lead.start, instant), key=by_start)
        latest = [ground for ground in grounds[first:end] if instant < ground.until] or [lead]
        last = [own_conviction(ground, ()) for ground in latest]

        def every() -> Iterator[Conviction]:
            """A sensor may have restated it for years, so they are read only at need."""
            for index in reversed(range(bisect_right(grounds, instant, key=by_start))):
                if instant < grounds[index].until:
                    yield own_conviction(grounds[index], ())

        if lead.basis is Basis.TOLD:
            conviction.confidence = max(one.confidence for one in every())
        else:
            conviction.confidence = min(one.confidence for one in last)
        conviction.estimation_confidence = min(one.estimation_confidence for one in last)
        conviction.assigned_uncertain = any(one.assigned_uncertain for one in last)
        denies_awareness = all(
            getattr(ground.entry.item, "aware", None) is False for ground in latest
        )
        conviction.aware = not denies_awareness and any(one.aware for one in every())
        return conviction

    def assess(
        self, chain: Chain, stance: Stance, instant: Instant, conviction: Conviction
    ) -> Assessment:
        """A stance's truth and status. A fact is judged as the belief of one who sees all."""
        scenario, slot = self._scenario, stance.proposition.slot
        own = self._minds.timeline(chain, slot, instant)
        role = _NESTED if len(chain) > 1 else _MIND
        # All who saw one event, and hold nothing else, are judged alike.
        if not (chain and stance.grounds[0].absolute and len(own.stances) == 1):
            return self._assess(chain, role, own, stance, instant, conviction)
        if self._shared_on != (state := (slot, instant, scenario.version, scenario.eras.number)):
            self._shared_on, self._shared = state, {}
        key = role, stance.value, stance.negated, stance.belief, *astuple(conviction)
        if found := self._shared.get(key):
            return Assessment(found.ruling, [(role, stance, True), *found.parties[1:]])
        found = self._assess(chain, role, own, stance, instant, conviction)
        if not self._depends_on_the_mind(own, found.parties):
            self._shared[key] = found
        return found

    def _depends_on_the_mind(self, own: Timeline, parties: list[_Party]) -> bool:
        """On what it concludes, has let fade, or takes to be inside what."""
        scenario, values = self._scenario, {stance.value for _, stance, _ in parties}
        if self._minds.plain is not self._minds or scenario.declarations.policy.memory:
            return True
        return bool(own.inside) and not all(
            values.isdisjoint(scenario.may_enclose(v)) for v in values
        )

    def _assess(
        self,
        chain: Chain,
        role: Role,
        own: Timeline,
        stance: Stance,
        instant: Instant,
        conviction: Conviction,
    ) -> Assessment:
        parties = [(role, stance, True)]
        if stance.belief and stance.start < stance.end and len(own.stances) > 1:
            parties += [(role, rival, True) for rival in islice(own.against(stance, instant), 1)]
        spoiler = None
        if self.sees_reality:
            real = self._minds.timeline(REALITY, stance.proposition.slot, instant) if chain else own
            for fact in _facts_on(real, stance, instant):
                parties.append((_FACT, fact, True))
            if chain and conviction.evidence:
                oldest = min([evidence.instant for evidence in conviction.evidence])
                spoiler = self._minds.last_clashing_fact(real, stance, oldest, instant)
                if spoiler:
                    parties.append((_FACT, spoiler, False))
        policy, justifications = self._scenario.declarations.policy, set()
        for evidence in conviction.evidence:
            is_older = spoiler is not None and evidence.instant < spoiler.start
            justifications.add((_side(evidence.strength, policy.min_strength), is_older))
        if policy.memory and self._minds.sight.has_faded(chain, stance, instant):
            conviction.assigned_uncertain = conviction.has_faded = True
        manner = Manner(
            conviction.assigned_uncertain,
            conviction.aware,
            _side(conviction.confidence, policy.min_confidence),
            frozenset(justifications),
        )
        return Assessment(decide(self._case(own, parties, (chain,), instant, manner)), parties)

    def telling_moment(self, stance: Stance, start: Instant, last: Instant) -> Instant:
        """When to judge a claim about a period: the last moment of it at which reality had it
        otherwise, or else at which reality bore it out."""
        real = self._minds.timeline(REALITY, stance.proposition.slot, last, start)
        borne_out = None
        for fact in reversed(real.stances[: bisect_right(real.stances, last, key=by_start)]):
            moment = min(last, just_before(fact.end))
            if moment < max(start, fact.start):
                continue
            if any(real.against(stance, moment)):
                return moment
            borne_out = (
                max(borne_out or moment, moment)
                if any(real.near(stance.value, moment))
                else borne_out
            )
        return borne_out or last

    def compare(
        self, chain: Chain, stance: Stance, other_chain: Chain, other: Stance, instant: Instant
    ) -> tuple[ConflictKind, ConflictType] | None:
        """The conflict between two beliefs. Minds that are not related are taken as peers."""
        if chain == other_chain:
            role = other_role = _MIND if chain else _FACT
        elif other_chain in (chain[1:], REALITY):
            role, other_role = (_NESTED, _NESTED[1:]) if other_chain else (_MIND, _FACT)
        else:
            role, other_role = _MIND, _NESTED[1:]
        own = self._minds.timeline(chain, stance.proposition.slot, instant)
        parties = [(role, stance, True), (other_role, other, True)]
        conflicts = decide(self._case(own, parties, (chain, other_chain), instant)).conflicts
        return conflicts[0][1:] if conflicts else None

    def clash(
        self, chain: Chain, stance: Stance, other_chain: Chain, other: Stance, instant: Instant
    ) -> bool:
        """Whether the beliefs of any two minds clash. Either may be reality."""
        if not chain:
            chain, stance, other_chain, other = other_chain, other, chain, stance
        return self.compare(chain, stance, other_chain, other, instant) is not None

    def misattributed(self, chain: Chain, stance: Stance, instant: Instant) -> Stance | None:
        """The belief of the chain less its first agent that a nested belief is at odds with."""
        about = self._minds.timeline(chain[1:], stance.proposition.slot, instant)
        against: Iterable[Stance] = about.against(stance, instant)
        if stance.is_about_a_period:  # Two accounts of one time stay in conflict after it.
            against = sorted(against, key=lambda other: not other.is_about_a_period)
        for other in against:
            if self.compare(chain, stance, chain[1:], other, instant):
                return other
        if about.inside:  # The nested mind alone may know what is inside what.
            for other in about.near(stance.value, instant):
                is_opposed = other.negated != stance.negated
                if is_opposed and self.compare(chain, stance, chain[1:], other, instant):
                    return other
        return None

    def _case(
        self,
        own: Timeline,
        parties: list[_Party],
        chains: tuple[Chain, ...],
        instant: Instant,
        manner: Manner | None = None,
    ) -> Case:
        """`chains` are the minds whose own containment counts between them."""
        numbers: dict[str, int] = {}
        claims = tuple(
            [
                Claim(
                    role,
                    numbers.setdefault(stance.value, len(numbers)),
                    stance.negated,
                    stance.belief,
                    stance.exact and not role,
                    standing,
                )
                for role, stance, standing in parties
            ]
        )
        if len(numbers) == 1:
            return Case(own.clashes.single_valued, claims, manner)
        containments: list[tuple[int, int, Role, int]] = []
        exclusions: list[tuple[int, int]] = []
        for value, number in numbers.items():
            if mates := own.clashes.mates.get(value):
                exclusions += [(number, n) for other, n in numbers.items() if other in mates]
            if own.inside and not self._scenario.may_enclose(value).isdisjoint(numbers):
                views = [(chain, parties[0][0], instant, 0) for chain in chains]
                if self.sees_reality:
                    views.append((REALITY, _FACT, instant, 0))
                    views += [(REALITY, _FACT, s.start, -1) for _, s, now in parties if not now]
                for chain, role, when, moment in views:
                    around = self._minds.enclosing(value, when, chain)
                    containments += [
                        (number, numbers[h], role, moment) for h in around if h in numbers
                    ]
        single_valued = own.clashes.single_valued
        relations = tuple(
            [(numbers[a], numbers[b], agree) for a, b, agree in own.clashes.related(numbers)]
        )
        return Case(
            single_valued,
            claims,
            manner,
            tuple(sorted({*containments})),
            tuple(exclusions),
            relations,
        )


def own_conviction(ground: Ground, evidence: tuple[Evidence, ...] | None = None) -> Conviction:
    """By one record or event alone."""
    item = ground.entry.item
    if evidence is None:
        evidence = tuple(direct_evidence(ground))
    if type(item) is not Record:
        return Conviction(confidence_of(ground), True, evidence)
    is_uncertain = item.assigned is Status.UNCERTAIN
    return Conviction(
        item.confidence, bool(item.aware), evidence, is_uncertain, item.estimation_confidence
    )


def _facts_on(real: Timeline, stance: Stance, instant: Instant) -> list[Stance]:
    """The facts that bear on a stance, each with a fact that contests it, if there is one."""
    facts = list(islice(real.near(stance.value, instant), _FACTS_IN_A_CASE + 1))
    if len(facts) > _FACTS_IN_A_CASE:
        facts += islice(real.against(Probe(stance.value, False), instant), _FACTS_IN_A_CASE)
        facts += filter(None, [real.find(stance.value, False, instant)])
    if len(real.stances) < 2 or (len(facts) == 1 and not real.has_more_than_values):
        return facts
    rivals = [rival for fact in facts for rival in islice(real.against(fact, instant), 1)]
    return list(dict.fromkeys(facts + rivals))


def _side(number: float, threshold: float) -> int:
    return (number > threshold) - (number < threshold)
