"""What one mind, or reality, held about one subject and predicate over time."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from itertools import chain
from operator import attrgetter
from typing import TypeVar

from msgspec.structs import replace

from tom_graph.journal.entries import Entry
from tom_graph.minds.clashes import Clashes
from tom_graph.minds.stance import Ground, Inside, Probe, Stance, Weighing, by_start, clash
from tom_graph.minds.weighing import ClaimKind
from tom_graph.values.meaning import Kinship, is_plain, signs_of
from tom_graph.values.time import BEGINNING, FOREVER, Instant, just_before

T = TypeVar("T")
_Key = tuple[str, bool, bool]
"""A stance's value, whether it is negated, and whether it is a belief."""

# One thing is never said to be in more holders than this that all lie inside each other.
_MOST_NESTED = 32
_MANY_GROUNDS = 64
_BARE = ClaimKind.BARE


class Timeline:
    __slots__ = (
        "_around",
        "_by_key",
        "_has_denials",
        "_kin",
        "_marks",
        "_open",
        "_other_keys",
        "_settlings",
        "_values",
        "checked",
        "clashes",
        "floor",
        "folded",
        "inside",
        "last_firm",
        "losses",
        "stances",
        "taken",
        "weighings",
    )  # fmt: skip

    def __init__(
        self,
        clashes: Clashes,
        inside: Inside | None,
        floor: Instant,
        around: Callable[[str], set[str]] | None = None,
    ) -> None:
        self.clashes = clashes
        self.inside = inside
        """None unless the predicate is `located_in`."""
        self._around = around
        """Whatever a holder may be inside; None likewise."""
        self.floor = floor
        """It answers for instants from here on."""
        self.folded = BEGINNING if floor == BEGINNING else just_before(floor)
        """Every ground up to here is in it."""
        self.checked: tuple[int, Instant] = (-1, BEGINNING)
        """At this version of the scenario, there was nothing more up to this instant."""
        self.last_firm = BEGINNING
        """When it last took anything but a bare claim."""
        self.taken = 0
        """How many grounds it was offered."""
        self.stances: list[Stance] = []
        self.weighings: dict[int, Weighing] = {}
        """By the position of each claim that reached the mind."""
        self.losses: Sequence[tuple[Entry, Stance]] = ()
        """The stances that were forgotten, or dropped through distrust, each with the cause."""
        self._by_key: dict[_Key, list[Stance]] = {}
        self._kin: dict[str, list[str]] = {}
        """The values that may agree with others, by what they would share with those."""
        self._open: list[Stance] = []
        self._settlings: list[Instant] = []
        self._has_denials = False
        self._other_keys: Sequence[_Key] = ()
        # The values of a single-valued predicate that stood together, each time one was added.
        self._marks: list[Instant] = []
        self._values: list[tuple[Stance, ...]] = []

    @property
    def has_more_than_values(self) -> bool:
        """Whether anything was ever held that `values` leaves out."""
        return bool(self._other_keys)

    @property
    def same_names(self) -> Mapping[str, set[str]]:
        """For each value, the names that the mind holds to be the same."""
        return {}

    def is_checked(self, version: int, instant: Instant) -> bool:
        """Whether it is known to hold all up to an instant, in this version of the scenario."""
        checked, until = self.checked
        return (checked == version and instant <= until) or instant <= self.folded

    def add(self, grounds: Sequence[Ground]) -> None:
        """Take the grounds of one instant, later than all before: some records', or an event's."""
        instant = grounds[0].start
        earlier = self._still_standing(grounds) if self.stances else []
        if grounds[-1].absolute:
            self._settlings.append(instant)
        fresh: dict[Stance, None] = {}
        for ground in grounds:
            if ground.word is None or ground.word.kind is not _BARE:
                self.last_firm = instant
            if instant < (stance := self._hold(ground)).end:
                fresh[stance] = None
        if len(self._open) > 1:
            self._replace(list(fresh), earlier, instant, grounds[0].spares)
        if self.clashes.single_valued:
            values = [stance for stance in earlier if instant < stance.end] if earlier else earlier
            for stance in fresh:
                if stance.belief and not stance.negated and stance.start == instant:
                    values.append(stance)
            self._marks.append(instant)
            self._values.append(tuple(values))
            if len(values) > 1 and self.inside:
                self._note_refinements(values, self.inside, instant)

    def copy(self, inside: Inside | None, around: Callable[[str], set[str]] | None) -> "Timeline":
        """To go its own way. The stances that have ended never change, so they are shared."""
        other = copy(self)
        other.inside, other._around, other.checked = inside, around, (-1, BEGINNING)
        twins = {stance: copy(stance) for stance in self._open if self.folded < stance.end}
        for twin in twins.values():
            twin.grounds, twin.expiring = twin.grounds.copy(), list(twin.expiring)
            twin.refined_by = twin.refined_by and twins.get(twin.refined_by, twin.refined_by)
        since = min((stance.start for stance in twins), default=FOREVER)

        def with_twins(stances: list[Stance]) -> list[Stance]:
            first = bisect_left(stances, since, key=by_start)
            return stances[:first] + [twins.get(stance, stance) for stance in stances[first:]]

        other.stances, other._open = with_twins(self.stances), with_twins(self._open)
        other._by_key = {key: with_twins(stances) for key, stances in self._by_key.items()}
        first = bisect_left(self._marks, since)
        recent = [tuple(twins.get(s, s) for s in values) for values in self._values[first:]]
        other._values, other._marks = self._values[:first] + recent, self._marks.copy()
        other.losses = [(cause, twins.get(stance, stance)) for cause, stance in self.losses]
        other.weighings = self.weighings | {
            seq: replace(each, against=twins[each.against])
            for seq, each in self.weighings.items()
            if each.against in twins
        }
        other._kin = {sign: values.copy() for sign, values in self._kin.items()}
        other._settlings, other._other_keys = self._settlings.copy(), list(self._other_keys)
        return other

    def lose(self, stances: Iterable[Stance], cause: Entry, instant: Instant) -> None:
        for stance in list(stances):
            stance.end = instant
            self.losses = _with(self.losses, (cause, stance))

    def held_before(self, value: str, negated: bool) -> Iterator[Stance]:
        """Each time that a proposition was believed, the latest first."""
        return reversed(self._by_key.get((value, negated, True), ()))

    def values(self, instant: Instant) -> list[Stance]:
        """The values of a single-valued predicate that stand at an instant."""
        return list(self._each_value(instant))

    def sole_value(self, instant: Instant) -> str | None:
        """The innermost value, if it is beyond dispute. Containment rests on this, so this never
        asks about containment."""
        index = bisect_right(self._marks, instant)
        values = [s for s in self._values[index - 1] if instant < s.end] if index else []
        if len(values) > 1:
            values = innermost(values, instant)
        if len(values) != 1 or (self._has_denials and self.find(values[0].value, True, instant)):
            return None
        return values[0].value

    def standing(self, instant: Instant) -> list[Stance]:
        """Every stance at an instant, withdrawals too, oldest first."""
        found = self.values(instant)
        if self._other_keys:
            found += filter(None, (self._at(key, instant) for key in self._other_keys))
        if len(found) > 1:  # Which came first at one instant means nothing, and RDF forgets it.
            found.sort(key=attrgetter("start", "value", "negated", "belief"))
        return found

    def near(self, value: str, instant: Instant) -> Iterable[Stance]:
        """The beliefs at an instant that could clash with a value, or bear it out."""
        if not self._other_keys:
            return self._each_value(instant)
        related = (self._at(key, instant) for key in self._related_keys(value))
        return chain(filter(None, related), self._each_value(instant))

    def against(self, claim: Stance | Probe, instant: Instant) -> Iterator[Stance]:
        """The beliefs at an instant that clash with a claim."""
        for stance in self.near(claim.value, instant):
            if stance is not claim and clash(stance, claim, self.clashes, self.inside, instant):
                yield stance

    def denying(self, value: str, negated: bool, instant: Instant) -> list[Stance]:
        """The stances by which a proposition is not so: clashing beliefs, and seen absence."""
        found = list(self.against(Probe(value, negated), instant))
        absence = (
            None
            if negated or not self.has_more_than_values
            else self.find(value, False, instant, belief=False)
        )
        return [*found, absence] if absence and absence.rules_out else found

    def last_clash(self, claim: Stance, after: Instant, until: Instant) -> Stance | None:
        """The last belief begun in a period that clashed with a claim when it began."""
        if not self.stances or self.stances[-1].start <= after:
            return None
        for stance in self._begun(claim.value, after, until):
            if clash(stance, claim, self.clashes, self.inside, stance.start):
                return stance
        return None

    def last_moment(self, stance: Stance, now: Instant) -> Instant:
        """Now, or the last instant at which a stance stood."""
        moment = now if now < stance.end else max(stance.start, just_before(stance.end))
        if stance.refined_by and not self.stands(stance, moment):
            return max(stance.lead(moment).start, stance.refined_by.start)
        return moment

    @property
    def is_long(self) -> bool:
        return self.taken > _MANY_GROUNDS

    @property
    def is_costly(self) -> bool:
        """Whether much would have to be put in order to make it again."""
        return self.is_long and len(self._settlings) < 2

    def last_settled(self, instant: Instant) -> Instant:
        """When a ground last replaced everything, up to an instant."""
        index = bisect_right(self._settlings, instant)
        return self._settlings[index - 1] if index else BEGINNING

    def find(
        self, value: str, negated: bool, instant: Instant, belief: bool = True
    ) -> Stance | None:
        return self._at((value, negated, belief), instant)

    def last_held(self, value: str, instant: Instant) -> Stance | None:
        """The last stance that affirmed a value, up to an instant."""
        return self._latest((value, False, True), instant)

    def stands(self, stance: Stance, instant: Instant) -> bool:
        if not stance.start <= instant < stance.end:
            return False
        finer = stance.refined_by and stance.finer_at(instant)
        if finer is None or self.inside is None:
            return True
        return self.inside(finer.value, stance.value, instant)

    def _each_value(self, instant: Instant) -> Iterable[Stance]:
        index = bisect_right(self._marks, instant)
        values = self._values[index - 1] if index else ()
        if len(values) == 1 and not values[0].refined_by:
            return values if instant < values[0].end else ()
        return (stance for stance in values if self.stands(stance, instant)) if values else ()

    def _begun(self, value: str, after: Instant, until: Instant) -> Iterator[Stance]:
        """The beliefs begun in a period that could clash with a value, latest first."""
        if self.clashes.single_valued:
            stances = self.stances
        else:
            latest = (self._latest(key, until) for key in self._related_keys(value))
            stances = sorted(filter(None, latest), key=by_start)
        for index in reversed(range(bisect_right(stances, until, key=by_start))):
            stance = stances[index]
            if stance.start <= after:
                return
            if stance.belief and stance.start < stance.end:
                yield stance

    def _still_standing(self, grounds: Sequence[Ground]) -> list[Stance]:
        """End what has lapsed, or what some grounds sweep away, and give the values left."""
        instant = grounds[0].start
        if grounds[-1].absolute:
            ending, standing, self._open = self._open, [], []
        else:
            standing = self.values(instant)
            last = self._values[-1] if self._values else ()
            ending = [] if len(last) == len(standing) else list(set(last) - set(standing))
        for stance in ending:
            if instant < stance.end:
                stance.end = instant
        return standing

    def _related_keys(self, value: str) -> list[_Key]:
        """Those that `values` does not cover."""
        if self.clashes.single_valued:
            around = sorted(self._around(value)) if self._around and self._has_denials else []
            return [
                (denied, True, True) for denied in dict.fromkeys((*self._agreeing(value), *around))
            ]
        mates = sorted(self.clashes.mates.get(value, ()))
        same = [
            (each, negated, True) for each in self._agreeing(value) for negated in (False, True)
        ]
        return [*same, *[(mate, False, True) for mate in mates]]

    def _agreeing(self, value: str) -> Sequence[str]:
        if not self._kin and is_plain(value):
            return (value,)
        kin = {
            other: None for sign in signs_of(value) for other in (sign, *self._kin.get(sign, ()))
        }
        return [
            value,
            *(v for v in kin if v != value and self.clashes.kinship(value, v) is Kinship.AGREE),
        ]

    def _latest(self, key: _Key, instant: Instant) -> Stance | None:
        stances = self._by_key.get(key)
        if not stances:
            return None
        if stances[-1].start <= instant:
            return stances[-1]
        index = bisect_right(stances, instant, key=by_start)
        return stances[index - 1] if index else None

    def _at(self, key: _Key, instant: Instant) -> Stance | None:
        stance = self._latest(key, instant)
        return stance if stance and self.stands(stance, instant) else None

    def _hold(self, ground: Ground) -> Stance:
        stance = Stance(ground)
        key = stance.value, stance.negated, stance.belief
        if ground.until <= ground.start:  # It never holds, but its record stays readable.
            stance.end = stance.start
            self.stances.append(stance)
            return stance
        if key in self._by_key and (same := self._at(key, ground.start)):
            same.grounds.append(ground)
            if ground.until != FOREVER:
                same.expiring = _with(same.expiring, ground)
            same.end = max(same.end, ground.until)
            return same
        if key not in self._by_key:
            for sign in () if is_plain(stance.value) else signs_of(stance.value):
                self._kin.setdefault(sign, []).append(stance.value)
            if stance.negated or not stance.belief or not self.clashes.single_valued:
                self._other_keys = _with(self._other_keys, key)
            if stance.negated and stance.belief:
                self._has_denials = True
        self._by_key.setdefault(key, []).append(stance)
        self.stances.append(stance)
        self._open.append(stance)
        return stance

    def _replace(
        self,
        fresh: list[Stance],
        earlier: list[Stance],
        instant: Instant,
        spared: tuple[Stance, ...],
    ) -> None:
        beliefs = [stance for stance in fresh if stance.belief]
        for old in earlier:
            if old not in spared and any(self._replaces(new, old, instant) for new in beliefs):
                _end_if_older(old, instant)
        for new in beliefs:
            for key in self._related_keys(new.value):
                other = self._at(key, instant)
                if other and other not in spared and self._replaces(new, other, instant):
                    _end_if_older(other, instant)
            if withdrawal := self._at((new.value, new.negated, False), instant):
                _end_if_older(withdrawal, instant)
        for new in fresh:
            if not new.belief and (held := self._at((new.value, new.negated, True), instant)):
                held.end = instant

    def _replaces(self, new: Stance, old: Stance, instant: Instant) -> bool:
        if new.expiring and new.is_about_a_period and old.is_about_a_period:
            return False  # Two accounts of one time are in conflict, whichever begins first.
        if clash(new, old, self.clashes, self.inside, instant):
            return True
        is_restated = new.value != old.value and new.negated == old.negated
        return is_restated and self.clashes.kinship(new.value, old.value) is Kinship.AGREE

    def _note_refinements(self, values: list[Stance], inside: Inside, instant: Instant) -> None:
        for vague in values:
            for finer in values[:_MOST_NESTED]:
                if vague not in (finer, finer.refined_by) and inside(
                    finer.value, vague.value, instant
                ):
                    vague.refined_by = finer
                    break


def _with(members: Sequence[T], member: T) -> list[T]:
    """Most of a timeline's lists stay empty, and each one that is made costs the collector."""
    grown = members if isinstance(members, list) else []
    grown.append(member)
    return grown


def innermost(stances: list[Stance], instant: Instant) -> list[Stance]:
    """Without the places that only surround another of them."""
    return [stance for stance in stances if not stance.finer_at(instant)]


def _end_if_older(stance: Stance, instant: Instant) -> None:
    """What is stated at one instant stands together, even if it clashes."""
    if stance.grounds[-1].start < instant:
        stance.end = min(stance.end, instant)
