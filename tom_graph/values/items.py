"""What the journal stores: records, events, declarations, and acts on other items.

These classes are the store's format too: a field may be added with a default, but one that is
renamed or removed needs a migration.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from tom_graph.values.names import Chain
from tom_graph.values.terms import (
    LOCATED_IN,
    Access,
    ConflictKind,
    ConflictStatus,
    ConflictType,
    Proposition,
    Status,
    Value,
)
from tom_graph.values.time import Time

Fraction = Annotated[float, Meta(ge=0, le=1)]
Names = tuple[str, ...]
SomeNames = Annotated[Names, Meta(min_length=1)]
Testimony = Literal["common", "pairwise"]


class Item(
    Struct,
    frozen=True,
    kw_only=True,
    omit_defaults=True,
    forbid_unknown_fields=True,
    tag_field="item",
    gc=False,
):
    id: str | None = None
    scenario: str = ""
    """A key from `scenario_key`."""
    at: Time | None = None
    access: Access | None = None
    retention: str | None = None
    consent: str | None = None

    def agents(self) -> Names:
        """The names that this item shows to be agents (or groups of them)."""
        return ()


class Justification(Struct, frozen=True, omit_defaults=True, gc=False):
    type: str
    strength: float
    source: str | None = None
    at: Time | None = None


class Record(Item, frozen=True, tag="record"):
    """What reasoning needs of a Knowledge record, with the fields that its status implies.

    `at` is `ObservedAt`, else the start of `ValidityInterval`, else the trace's timestamp.
    """

    mind: Chain
    proposition: Proposition
    belief: bool = True
    aware: bool | None = None
    assigned: Status | None = None
    truth: bool | None = None
    confidence: float = 1.0
    estimation_confidence: float = 1.0
    justifications: tuple[Justification, ...] = ()
    valid_from: Time | None = None
    valid_until: Time | None = None
    """With `valid_from`, where `ValidityInterval` and `Versioning.validityInterval` overlap."""
    supersedes: str | None = None
    many: bool = False
    """Its class or category makes its domain predicate many-valued."""
    group: bool = False
    """Its entity's type is `group`."""
    social: bool = False
    """It has a `SocialContext`."""

    def agents(self) -> Names:
        return self.mind


class Event(Item, frozen=True, kw_only=True):
    secretly: Names = ()
    distracted: Names = ()
    witnesses: Names | None = None

    def actors(self) -> Names:
        """Those who take part, and so are present whoever else is."""
        return ()

    def agents(self) -> Names:
        return self.actors() + self.secretly + self.distracted + (self.witnesses or ())


class Enter(Event, frozen=True, tag="enter"):
    who: SomeNames
    place: str

    def actors(self) -> Names:
        return self.who


class Leave(Event, frozen=True, tag="leave"):
    who: SomeNames
    place: str | None = None
    """If given, it must be where they are."""

    def actors(self) -> Names:
        return self.who


class Move(Event, frozen=True, tag="move"):
    what: str
    to: str
    by: str | None = None

    def actors(self) -> Names:
        return (self.by,) if self.by else ()


class Look(Event, frozen=True, tag="look"):
    who: SomeNames
    into: str

    def actors(self) -> Names:
        return self.who


class Statement(Event, frozen=True, kw_only=True):
    """An event that carries a proposition."""

    subject: str
    object: Value
    predicate: str = LOCATED_IN
    negated: bool = False
    confidence: Fraction = 1.0

    @property
    def proposition(self) -> Proposition:
        return Proposition(self.subject, self.predicate, self.object, self.negated)


class Set(Statement, frozen=True, kw_only=True, tag="set"):
    by: str | None = None

    def actors(self) -> Names:
        return (self.by,) if self.by else ()


class Tell(Statement, frozen=True, kw_only=True, tag="tell"):
    speaker: str
    to: Names | None = None
    mind: Chain = ()
    sincere: bool = True

    def actors(self) -> Names:
        return (self.speaker, *(self.to or ()))

    def agents(self) -> Names:
        return Event.agents(self) + self.mind


class Declaration(Item, frozen=True):
    pass


class Place(Declaration, frozen=True, tag="place"):
    name: str


class Container(Declaration, frozen=True, tag="container"):
    name: str
    place: str | None = None
    opaque: bool = True


class Agent(Declaration, frozen=True, tag="agent"):
    name: str

    def agents(self) -> Names:
        return (self.name,)


class Group(Declaration, frozen=True, tag="group"):
    name: str
    members: Names

    def agents(self) -> Names:
        return self.members


class Trust(Declaration, frozen=True, tag="trust"):
    hearer: str
    speaker: str
    level: Fraction

    def agents(self) -> Names:
        return self.hearer, self.speaker


class Predicate(Declaration, frozen=True, tag="predicate"):
    name: str
    values: Literal["one", "many"]


class Exclusive(Declaration, frozen=True, tag="exclusive"):
    values: Annotated[tuple[Value, ...], Meta(min_length=2)]


class PolicyChange(Declaration, frozen=True, tag="policy"):
    """Settings of `Policy` for one scenario, at all times."""

    testimony: Testimony | None = None
    default_trust: Fraction | None = None
    min_confidence: Fraction | None = None
    min_strength: Fraction | None = None
    opposites: tuple[Names, ...] | None = None
    trust_by_authority: dict[str, Fraction] | None = None
    trust_by_role: dict[str, Fraction] | None = None
    trust_by_relation: dict[str, Fraction] | None = None


class Retract(Item, frozen=True, tag="retract"):
    target: str
    reason: str | None = None


class Review(Item, frozen=True, tag="review"):
    """A person's word on a conflict, with enough of it to list it once its cause has gone."""

    conflict: str
    status: ConflictStatus
    kind: ConflictKind
    type: ConflictType
    subject: str
    predicate: str
    claims: Names = ()
    """What was in dispute. A new claim opens a resolved conflict again."""
    rests_on: Names = ()
    """The ids of the items in dispute. Who may not see them does not see the review."""
    note: str | None = None
    by: str | None = None


def kind_of(item: Item | type[Item]) -> str:
    """The word for an item's kind: `record`, `enter`, `container` and so on."""
    return str(item.__struct_config__.tag)
