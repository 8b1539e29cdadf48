"""What the journal stores: records, events, declarations, and acts on other items.

These classes are the store's format too: a field may be added with a default, but one that is
renamed or removed needs a migration.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from tom_graph.values.errors import InputError
from tom_graph.values.names import Chain
from tom_graph.values.terms import (
    Access,
    ConflictKind,
    ConflictStatus,
    ConflictType,
    Proposition,
    Status,
)
from tom_graph.values.time import Time

Fraction = Annotated[float, Meta(ge=0, le=1)]
Names = tuple[str, ...]
SomeNames = Annotated[Names, Meta(min_length=1)]
Testimony = Literal["common", "pairwise"]
Naming = Literal["resolved", "exact"]
Timekeeping = Literal["wall", "story"]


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
    quote: str | None = None
    """The span of a text that it was read from."""

    def agents(self) -> Names:
        """The names that this item shows to be agents (or groups of them)."""
        return ()

    @property
    def keeper(self) -> str | None:
        """The agent in whose mind it is, if it is a part of one."""
        return None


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
    """With `valid_from`, the time that it is about: that which its proposition names, or else
    where `ValidityInterval` and `Versioning.validityInterval` overlap."""
    supersedes: str | None = None
    many: bool = False
    """Its class or category makes its domain predicate many-valued."""
    group: bool = False
    """Its entity's type is `group`."""
    social: bool = False
    """It has a `SocialContext`."""
    names_its_time: bool = False
    """That time is its proposition's own."""

    def agents(self) -> Names:
        return self.mind

    @property
    def keeper(self) -> str:
        return self.mind[0]


class Retract(Item, frozen=True, tag="retract"):
    target: str
    reason: str | None = None


class Review(Item, frozen=True, tag="review"):
    """A person's word on a conflict, with enough of it to list it once its cause has gone."""

    conflict: str
    status: ConflictStatus
    type: ConflictType
    subject: str
    predicate: str
    kind: ConflictKind | None = None
    claims: Names = ()
    """What was in dispute. A new claim opens a resolved conflict again."""
    rests_on: Names = ()
    """The ids of the items in dispute. Who may not see them does not see the review."""
    note: str | None = None
    by: str | None = None
    own_kind: str | None = None
    """In place of `kind`, for a conflict that a user's rule raised."""

    def __post_init__(self) -> None:
        if not (self.kind or self.own_kind):
            raise InputError("is required", field="kind")


def kind_of(item: Item | type[Item]) -> str:
    """The word for an item's kind: `record`, `enter`, `container` and so on."""
    return str(item.__struct_config__.tag)
