"""A timeline together with what the mind concludes on its slot at one instant."""

from collections.abc import Callable

from msgspec import Struct

from tom_graph.perception.stance import Stance, by_start
from tom_graph.perception.timeline import Timeline
from tom_graph.values.time import Instant

PastClash = Callable[[Stance, Instant, Instant], Stance | None]


class Amendments(Struct):
    """How inference changes one slot of one mind."""

    added: list[Stance] = []
    changed: dict[tuple[str, bool, bool, Instant], Stance] = {}
    """Copies of the mind's own stances: ended, strengthened, or refined."""
    other_names: list[Stance] = []
    """A single value again, under the other names that the mind has for it."""
    drops_some: bool = False
    """A conclusion gave way to something later."""
    same: dict[str, set[str]] = {}
    """For each value, the names that the mind holds to be the same."""


def identity_of(stance: Stance) -> tuple[str, bool, bool, Instant]:
    """A timeline may be made again, so its stances are not told apart as objects."""
    return stance.value, stance.negated, stance.belief, stance.start


class Joined(Timeline):
    """Of the past it shows the mind's own stances, and the conclusions that have lasted."""

    def __init__(self, own: Timeline, amendments: Amendments, past_clash: PastClash) -> None:
        super().__init__(own.clashes, own.inside, own.floor)
        self._own = own
        self._amendments = amendments
        self._past_clash = past_clash
        self.stances = own.stances
        if amendments.added or amendments.changed:
            self.stances = sorted([*self._amended(own.stances), *amendments.added], key=by_start)

    @property
    def has_more_than_values(self) -> bool:
        return self._own.has_more_than_values or bool(self._amendments.added)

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

    def last_held(self, value: str, instant: Instant) -> Stance | None:
        return self.find(value, False, instant) or self._own.last_held(value, instant)

    def ever_affirmed(self) -> list[str]:
        added = [stance.value for stance in self._amendments.added if not stance.negated]
        return list(dict.fromkeys(self._own.ever_affirmed() + added))

    def _amended(self, stances: list[Stance]) -> list[Stance]:
        changed = self._amendments.changed
        return [changed.get(identity_of(s), s) for s in stances] if changed else stances

    def _standing(self, own: list[Stance], added: list[Stance], instant: Instant) -> list[Stance]:
        return [s for s in (*self._amended(own), *added) if self.stands(s, instant)]
