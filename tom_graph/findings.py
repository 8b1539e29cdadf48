"""What reasoning finds: the values that `records`, `conflicts` and `export` are made from."""

from collections.abc import Iterable, Sequence
from math import prod
from typing import Any

from msgspec import Struct

from tom_graph.journal.entries import Accepted, Entry
from tom_graph.values.items import Names
from tom_graph.values.meaning import Value, interval_in
from tom_graph.values.names import Chain
from tom_graph.values.terms import (
    Access,
    ConflictKind,
    ConflictStatus,
    ConflictType,
    OwnKind,
    Proposition,
    Slot,
    Status,
)
from tom_graph.values.time import Instant, Time


class Evidence(Struct, frozen=True, gc=False):
    """A justification as the engine weighs it."""

    type: str
    strength: float
    instant: Instant
    """When it was first obtained: testimony is as old as the speaker's evidence."""
    source: str
    """The id of the event or record that brought it to this mind."""
    origin: str
    """Where it began. Evidence with one origin counts once, by however many mouths it came."""


class Camp(Struct, frozen=True, gc=False):
    """One side of a conflict: a proposition and those who hold it."""

    proposition: Proposition
    minds: tuple[Chain, ...]
    records: Names
    """For each mind, the id of its record; for reality, of the item that stated the fact."""


class Conflict(Struct, frozen=True, gc=False):
    id: str
    kind: ConflictKind | OwnKind
    type: ConflictType
    status: ConflictStatus
    scenario: str
    subject: str
    predicate: str
    camps: tuple[Camp, ...]
    description: str
    notes: Names = ()
    """What people wrote when they reviewed it, oldest first."""
    current: bool = True
    """Its cause is still there, whatever status a person gave it."""
    rests_on: Names = ()
    """The ids of the items in dispute."""

    @property
    def minds(self) -> tuple[Chain, ...]:
        """Every mind in it. For a false belief: the one that is wrong, then reality."""
        return tuple(mind for camp in self.camps for mind in camp.minds)

    @property
    def note(self) -> str:
        return " ".join((self.description, *self.notes))


class Opposition(Struct, frozen=True, gc=False):
    """One entry of a record's `Conflicts`."""

    conflict: str
    opponent: str | None
    """The id of the opposing record, event or directive; none if the record stated the fact."""
    type: ConflictType
    status: ConflictStatus
    note: str


class Standing(Struct, gc=False):
    """When a stance stood, as the rules read it. Moments count within the matter: now is 0."""

    compared_as: Value | None = None
    """The spelling of its value by which it is compared, if that is not its own."""
    exact: bool = False
    is_about_a_period: bool = False
    first: int | None = None
    end: int | None = None
    lapsed: tuple[int, ...] = ()
    """Moments between those two at which it did not stand."""
    last: int | None = None
    """The moment at which its conflicts are sought."""
    earlier: int | None = None
    """One more, at which it is compared with what it is about."""
    keys: dict[str, str] = {}
    """What the ids of its conflicts would end in, by the property that states each."""
    renamed: bool = False
    """It is an older claim again, under another name for its value."""
    is_reviewed: bool = False
    """Somebody has reviewed a conflict on its subject."""
    period: "Period | None" = None
    false_periods: "tuple[Period, ...]" = ()
    """This and `period` are only in a history."""


Period = tuple[Time | None, Time | None]
"""A start, unless that was before the clock began, and an end, unless it lasts."""


class UnrecordedStance(Struct, gc=False):
    """A belief that no record states, or a fact that has ended."""

    id: str
    mind: Chain
    proposition: Proposition
    source: str
    """The id of the item that began it."""
    ended: bool
    standing: Standing


class Matter(Struct, gc=False):
    """One subject and predicate, with all else that the rules need to judge the claims on it."""

    slot: Slot
    single_valued: bool
    moments: Sequence[int] = (0,)
    is_undecided: bool = False
    exclusions: Sequence[tuple[Value, Value]] = ()
    relations: Sequence[tuple[Value, Value, bool]] = ()
    """Two values, and whether they agree or else have no bearing on each other."""
    containments: Sequence[tuple[int, Chain, Value, Value]] = ()
    """A moment, a mind, a value, and one that it is then inside."""
    identities: Sequence[tuple[int, Chain, Value, Value]] = ()
    """Likewise, two values that are held to be one."""
    unrecorded: Sequence[UnrecordedStance] = ()


class Finding(Struct, gc=False):
    """One stance with all that was derived about it. It is written out as a Knowledge record."""

    accepted: Accepted
    """Its `id` is the record's. `inferred_from` is set where `entry` is not."""
    entry: Entry | None
    """The record that asserted it; none for a stance that the engine inferred."""
    scenario: str
    mind: Chain
    proposition: Proposition
    belief: bool
    aware: bool
    confidence: float
    status: Status
    truth: bool | None
    ended: bool
    """Replaced or expired; the status is that of its last moment."""
    plain: bool
    """It may stand as a plain triple: a current belief, not negated, modal or in a clash."""
    oppositions: list[Opposition]
    evidence: tuple[Evidence, ...] = ()
    """Set for inferred stances, like `access` and `expires`."""
    at: Time | None = None
    """When an inferred stance began, or since when a record has had another status than it gave."""
    access: Access | None = None
    expires: int | None = None
    extra: dict[str, object] | None = None
    """More derived MPAI fields in table form, such as `Explanations`."""
    standing: Standing | None = None
    """This and the rest are what the rules read."""
    judged: int = 0
    """The moment at which it is judged: 1, in the future, if it is not yet valid."""
    obtained: tuple[int, ...] = ()
    """The moment of each justification, if a clashing fact has begun since any of them."""
    says_uncertain: bool = False


class Fact(Struct, gc=False):
    """What holds in reality."""

    proposition: Proposition
    source: str
    """The id of the item that stated it."""
    contested: bool
    standing: Standing | None = None


class Derivation(Struct, gc=False):
    """All that was found about some subjects of one scenario."""

    scenario: str
    depth: int
    """How deep the minds go that events reach. Minds that records name are there at any depth."""
    findings: list[Finding]
    facts: list[Fact]
    conflicts: list[Conflict]
    hints: list[str]
    """Sentences for people, such as the declaration that would make two values clash."""
    expires: float = float("inf")
    """The wall time at which a validity or a retention outdates it, though nothing is added."""
    aiming: tuple[Chain, ...] = ()
    """Minds with desires, goals or intentions, which may have no stance at all."""
    matters: list[Matter] = []
    thresholds: tuple[float, float] = (0.0, 0.0)
    """The least confidence, and the least strength, of the status table."""
    now: Time | None = None
    """Only in a history."""


class Breach(Struct, frozen=True):
    """Where the beliefs of one mind, or the facts, do not fit a user's shape."""

    scenario: str
    mind: Chain
    subject: str
    predicate: str | None
    value: Value | None
    message: str
    severity: str
    """SHACL's: `violation`, `warning` or `info`."""


def combined(strengths: Iterable[float]) -> float:
    """Noisy-OR: the chance that at least one of some independent sources is sound."""
    return round(1.0 - prod(1.0 - strength for strength in strengths), 12)


class Uncertainty(Struct, frozen=True):
    model: str | None
    """`point`, `interval`, `distribution` or `other`."""
    params: dict[str, Any]
    """As given. MPAI leaves their names open."""
    by_source: dict[str, float]
    records: tuple[str, ...]
    """The ids of the records that it comes from, oldest first."""

    @classmethod
    def of(cls, given: dict[str, Any], record: str, earlier: "Uncertainty | None") -> "Uncertainty":
        """A record's field, on top of what earlier records of the same stance gave."""
        base = earlier or cls(None, {}, {}, ())
        sources = {
            one["source"]: one["confidence"]
            for one in given.get("bySource", ())
            if "source" in one and "confidence" in one
        }
        has_model = "model" in given or "params" in given
        return cls(
            given.get("model") if has_model else base.model,
            given.get("params", {}) if has_model else base.params,
            base.by_source | sources,
            (*base.records, record),
        )

    @property
    def interval(self) -> tuple[float, float] | None:
        return interval_in(self.params)

    @property
    def estimate(self) -> float | None:
        """One number: the point, the mean, the interval's middle, or the sources combined."""
        point = self._number("value", "p", "probability", "mean", "mu")
        if point is not None:
            return point
        alpha, beta = self._number("alpha"), self._number("beta")
        if alpha and beta and min(alpha, beta) > 0:
            return alpha / (alpha + beta)
        if self.interval:
            return round(sum(self.interval) / 2, 12)
        return combined(self.by_source.values()) if self.by_source else None

    def as_json(self) -> dict[str, Any]:
        """As MPAI's table has it."""
        sources = [{"source": s, "confidence": c} for s, c in self.by_source.items()]
        fields = {"model": self.model, "params": self.params, "bySource": sources}
        return {key: value for key, value in fields.items() if value}

    def _number(self, *names: str) -> float | None:
        given = (self.params.get(name) for name in names)
        return next((value for value in given if type(value) in (int, float)), None)
