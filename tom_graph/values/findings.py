"""What reasoning finds: the values that `records`, `conflicts` and `export` are made from."""

from msgspec import Struct

from tom_graph.values.entries import Accepted, Entry
from tom_graph.values.items import Names
from tom_graph.values.names import Chain
from tom_graph.values.terms import (
    Access,
    ConflictKind,
    ConflictStatus,
    ConflictType,
    Proposition,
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
    kind: ConflictKind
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
    """Set for inferred stances, like the next two."""
    at: Time | None = None
    access: Access | None = None
    extra: dict[str, object] | None = None
    """More derived MPAI fields in table form, such as `Explanations`."""


class Fact(Struct, frozen=True, gc=False):
    """What holds in reality."""

    proposition: Proposition
    source: str
    """The id of the item that stated it."""
    contested: bool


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
