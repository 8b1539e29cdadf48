"""Collecting one matter's conflicts: their stable ids, their sides and their life cycle."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b

from msgspec import Struct, json
from msgspec.structs import replace

from tom_graph.findings import Camp, Conflict, Opposition
from tom_graph.formats.mpai.table_form import canonical_record
from tom_graph.language.conflicts import Describer, how_to_settle
from tom_graph.minds.clashes import Clashes
from tom_graph.minds.scenario import STANCE, Scenario
from tom_graph.minds.stance import Ground, Stance
from tom_graph.values.items import Record, Review
from tom_graph.values.meaning import in_any_unit, value_text
from tom_graph.values.names import Chain
from tom_graph.values.terms import ConflictKind, ConflictStatus, ConflictType, OwnKind, Slot
from tom_graph.values.time import Instant

REPORTED = OwnKind("reported")


class Side(Struct, eq=False, gc=False):
    """A stance in a conflict, as it was at one instant."""

    chain: Chain
    stance: Stance
    ground: Ground


class Dispute:
    """A conflict while its sides are being found."""

    __slots__ = ("current", "id", "kind", "note", "sides", "status", "type")

    def __init__(self, id: str, kind: ConflictKind, type: ConflictType) -> None:
        self.id = id
        self.kind = kind
        self.type = type
        self.current = False
        self.sides: dict[Stance, Side] = {}
        self.status = ConflictStatus.DETECTED
        self.note = ""


_Entry = tuple[Dispute, Side, bool, str]
"""One line of a record's `Conflicts`: the opposing side, whether they still clash, and its id."""


class Disputes:
    def __init__(self, scenario: Scenario, slot: Slot, clashes: Clashes, now: Instant) -> None:
        self.now = now
        self.clashes = clashes
        self._scenario = scenario
        self._slot = slot
        self._disputes: dict[tuple[object, ...], Dispute] = {}
        self._of_stance: dict[Stance, list[_Entry]] = defaultdict(list)
        self._of_ground: dict[tuple[Chain, int], list[_Entry]] = defaultdict(list)

    def note(
        self,
        found: tuple[ConflictKind, ConflictType],
        identity: tuple[object, ...],
        sides: list[Side],
        other: Side,
        instant: Instant,
        *,
        both_ways: bool = False,
    ) -> None:
        """Note a clash on the records of some sides, and if asked on their opponent's latest."""
        if not sides:
            return
        key = found[0], *identity
        dispute = self._disputes.get(key)
        if dispute is None:
            dispute = self._disputes[key] = Dispute(self.id_of(found[0], identity), *found)
        current = instant == self.now or (
            sides[0].stance.is_about_a_period
            and (other.stance.is_about_a_period or found[0] is ConflictKind.FALSE_BELIEF)
        )
        if current and not dispute.current:
            dispute.current, dispute.sides = True, {}
        if current or not dispute.current:
            for side in *sides, other:
                dispute.sides.setdefault(side.stance, side)
        entry = dispute, other, current, self.record_id(other.chain, other.ground)
        for side in sides:
            self._of_stance[side.stance].append(entry)
        if both_ways:
            item = other.ground.entry.item
            holder = item.mind if type(item) is Record else other.chain
            self._of_ground[holder, other.ground.entry.seq] += [
                (dispute, side, current, self.record_id(side.chain, side.ground)) for side in sides
            ]

    def id_of(self, kind: ConflictKind, identity: tuple[object, ...]) -> str:
        return stable_id(kind, self._scenario.key, self._slot, (kind, *identity))

    def enlist(
        self, kind: ConflictKind, identity: tuple[object, ...], sides: Iterable[Side]
    ) -> None:
        """More who took part in a conflict that has been noted, if it is over."""
        dispute = self._disputes[kind, *identity]
        for side in () if dispute.current else sides:
            dispute.sides.setdefault(side.stance, side)

    def error_identity(self, chain: Chain, stance: Stance) -> tuple[object, ...]:
        """A belief at odds with what it is about is one conflict for as long as it is held."""
        return chain, value_text(stance.proposition.object), stance.negated, stance.start

    def division_identity(self, chain: Chain, later: Stance) -> tuple[object, ...]:
        """Clashing stances of one mind are one conflict from when the later of them began."""
        return chain, self.clashes.family(later.value), later.start

    def disagreement_identity(self, chain: Chain, stance: Stance) -> tuple[object, ...]:
        """The minds that one frame imagines have one disagreement, however many take part, and
        one more for each past period."""
        identity = chain[:-1], self.clashes.family(stance.value)
        is_past = stance.end <= self.now and stance.is_about_a_period
        return (*identity, stance.end) if is_past else identity

    def conflicts(self, words: Describer) -> list[Conflict]:
        """Call this once every clash is noted, and before `oppositions`."""
        reviews = reviews_of(self._scenario, self._slot[0])
        return [self._conclude(d, reviews.get(d.id, []), words) for d in self._disputes.values()]

    def oppositions(self, chain: Chain, stance: Stance, ground: Ground) -> list[Opposition]:
        """A record's `Conflicts`."""
        entries = self._of_stance.get(stance, [])
        if self._of_ground:
            entries = entries + self._of_ground.get((chain, ground.entry.seq), [])
        found: dict[tuple[str, str | None], Opposition] = {}
        for dispute, other, current, id in entries:
            is_own_fact = not other.chain and other.ground.entry.seq == ground.entry.seq
            opponent = None if is_own_fact else id
            is_open = current and (self.now < ground.until or stance.is_about_a_period)
            if is_open or (dispute.id, opponent) not in found:
                status = dispute.status if is_open else ConflictStatus.RESOLVED
                opposition = Opposition(dispute.id, opponent, dispute.type, status, dispute.note)
                found[dispute.id, opponent] = opposition
        return list(found.values())

    def record_id(self, chain: Chain, ground: Ground) -> str:
        return record_id(self._scenario, chain, ground)

    def _conclude(self, dispute: Dispute, reviews: list[Review], words: Describer) -> Conflict:
        if dispute.kind in (ConflictKind.DISAGREEMENT, ConflictKind.POSSIBLE_CLASH):
            camps = self._camps_by_value(dispute)
        else:
            camps = [
                Camp(s.ground.proposition, (s.chain,), (self.record_id(s.chain, s.ground),))
                for s in dispute.sides.values()
            ]
            if camps[0].minds == camps[1].minds:  # Which came first at one instant means nothing.
                camps.sort(key=lambda camp: str(camp.proposition))
        dispute.status = status_of(camps, reviews, current=dispute.current)
        conflict = Conflict(
            dispute.id,
            dispute.kind,
            dispute.type,
            dispute.status,
            self._scenario.key,
            *self._slot[:2],
            tuple(camps),
            words.describe(dispute.kind, camps, current=dispute.current),
            notes_of(reviews) if reviews else (),
            dispute.current,
            tuple({side.ground.entry.id: None for side in dispute.sides.values()}),
        )
        dispute.note = conflict.note
        if dispute.kind is ConflictKind.POSSIBLE_CLASH:  # Advice is no part of MPAI's note.
            advice = how_to_settle(self._slot[1])
            return replace(conflict, description=f"{conflict.description} {advice}")
        return conflict

    def _camps_by_value(self, dispute: Dispute) -> list[Camp]:
        """The largest first."""
        groups: dict[tuple[str, bool], dict[Chain, Ground]] = defaultdict(dict)
        for stance, side in dispute.sides.items():
            groups[in_any_unit(stance.value), stance.negated][side.chain] = side.ground
        camps = []
        for grounds in groups.values():
            minds = tuple(sorted(grounds))
            records = tuple([self.record_id(mind, grounds[mind]) for mind in minds])
            camps.append(Camp(grounds[minds[0]].proposition, minds, records))
        return sorted(camps, key=lambda camp: (-len(camp.minds), camp.minds, str(camp.proposition)))


def record_id(scenario: Scenario, chain: Chain, ground: Ground) -> str:
    """The id of the record that states a stance; for a fact, of the item that does."""
    if not chain or ground.is_asserted:
        return ground.entry.id
    id = stable_id(STANCE, scenario.key, chain, ground.proposition, ground.entry.id)
    while id in scenario.stance_ids():  # A copy of an inferred record was stored under its id.
        id += "-again"
    return id


def claims_in(camps: Sequence[Camp]) -> tuple[str, ...]:
    return tuple(sorted({str(camp.proposition) for camp in camps}))


def status_of(camps: Sequence[Camp], reviews: list[Review], *, current: bool) -> ConflictStatus:
    """A person's last word stands, unless the cause has gone or a new claim opens it again."""
    if not (current and reviews):
        return ConflictStatus.DETECTED if current else ConflictStatus.RESOLVED
    is_new = not set(claims_in(camps)) <= set(reviews[-1].claims)
    reopens = is_new and reviews[-1].status is ConflictStatus.RESOLVED
    return ConflictStatus.DETECTED if reopens else reviews[-1].status


def reviews_of(scenario: Scenario, subject: str) -> dict[str, list[Review]]:
    """By conflict, oldest first."""
    reviews: dict[str, list[Review]] = {}
    for entry in sorted(scenario.subject(subject).reviews, key=lambda entry: entry.seq):
        if isinstance(entry.item, Review):
            reviews.setdefault(entry.item.conflict, []).append(entry.item)
    return reviews


def had_begun(scenario: Scenario, review: Review, now: Instant) -> bool:
    """Whether all that a reviewed conflict rested on had happened, in a view of the past."""
    entries = (scenario.selection.find(scenario.key, id) for id in review.rests_on)
    return now >= scenario.latest or all(entry.instant <= now for entry in entries if entry)


def gone_conflict(scenario: str, reviews: list[Review]) -> Conflict:
    """A reviewed conflict of which nothing is left but the reviews."""
    last = reviews[-1]
    kind = last.kind or OwnKind(last.own_kind)
    return Conflict(
        last.conflict,
        kind,
        last.type,
        ConflictStatus.RESOLVED,
        scenario,
        last.subject,
        last.predicate,
        (),
        f"The {kind} about {last.subject} has gone.",
        notes_of(reviews),
        current=False,
    )


def notes_of(reviews: list[Review]) -> tuple[str, ...]:
    return tuple(f"{r.by}: {r.note}" if r.by else r.note for r in reviews if r.note)


def stable_id(kind: str, *parts: object) -> str:
    return f"{kind}-{blake2b(json.encode(parts), digest_size=8).hexdigest()}"


def reported_conflicts(
    scenario: Scenario, subject: str, derived: list[Conflict], now: Instant
) -> Iterator[Conflict]:
    """The entries of `Conflicts` that came with records, less those that the engine found too."""
    for ground in sorted(scenario.subject(subject).reporting, key=lambda each: each.entry.seq):
        entry, record = ground.entry, ground.entry.item
        if entry.instant > now:
            continue
        assert isinstance(record, Record)
        for given in canonical_record(json.decode(entry.given)).get("Conflicts", ()):
            if any({entry.id, given["with"]} <= set(each.rests_on) for each in derived):
                continue
            id = stable_id(REPORTED, scenario.key, entry.id, given["with"], given["type"])
            camps = (Camp(ground.proposition, (record.mind,), (entry.id,)),)
            reviews = reviews_of(scenario, subject).get(id, [])
            said = f"Record {entry.id} reports a conflict with {given['with']}."
            yield Conflict(
                id,
                REPORTED,
                ConflictType(given["type"]),
                reviews[-1].status if reviews else ConflictStatus(given["status"]),
                scenario.key,
                *ground.proposition.slot[:2],
                camps,
                f"{said} {given.get('note', '')}".rstrip(),
                notes_of(reviews),
                rests_on=(entry.id,),
            )
