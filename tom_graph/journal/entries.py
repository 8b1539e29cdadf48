"""An item on its way into the journal, and what is fixed when it is accepted."""

from itertools import chain

from msgspec import Struct

from tom_graph.events import AnyEvent
from tom_graph.events.event import Event, Staging
from tom_graph.values.aims import Action, Desire, Directive, Goal, Intention
from tom_graph.values.consent import is_given, retention_end
from tom_graph.values.declarations import (
    Agent,
    Alias,
    Container,
    Context,
    Exclusive,
    Group,
    Label,
    Ontology,
    Place,
    PolicyChange,
    Predicate,
    Rule,
    Shapes,
    Thing,
    Trust,
)
from tom_graph.values.items import Item, Names, Record, Retract, Review
from tom_graph.values.terms import Proposition
from tom_graph.values.time import Instant
from tom_graph.values.variables import Law, Variable

AnyItem = (
    Record
    | AnyEvent
    | Place
    | Container
    | Thing
    | Agent
    | Group
    | Trust
    | Predicate
    | Exclusive
    | Variable
    | Law
    | Alias
    | PolicyChange
    | Label
    | Ontology
    | Rule
    | Shapes
    | Desire
    | Goal
    | Intention
    | Action
    | Directive
    | Context
    | Retract
    | Review
)

NEVER = float("inf")


class Accepted(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """What output says of an item's acceptance, so that reading it back gives the same answers."""

    id: str
    tick: int
    time: float | None = None
    """The instant's clock reading; none if nothing dated came before."""
    dated: bool | None = None
    """The kind of that clock."""
    order: int = 0
    """Its place among the items of an export. RDF keeps no order of its own."""
    staging: Staging | None = None
    lineage: Names = ()
    inferred_from: Names = ()
    """For a record that the engine inferred: the ids of the items that it came from."""
    expires: int | None = None
    """The wall time at which its retention ends, which reading it back does not put off."""
    ended_facts: Names = ()
    """On a retraction that stands for a lapsed item: those whose facts that item replaced."""


class Incoming(Struct, gc=False):
    """An item that has been read and checked on its own."""

    item: AnyItem
    given: bytes
    """Its JSON as given. For our own output read back: as it was first asserted."""
    accepted: Accepted | None = None
    part: int = 0
    """If it is not 0, the item is this part of the message or reading just before it."""


class Entry(Struct, omit_defaults=True, gc=False):
    """An item in the journal."""

    id: str
    instant: Instant
    item: AnyItem
    stored: float
    """Wall time, in seconds since 1970."""
    dated: bool | None = None
    """The kind of the scenario's clock, if anything had set it by then."""
    staging: Staging | None = None
    lineage: Names = ()
    """Ancestors that came with it in an export, oldest first."""

    ended_facts: Names = ()
    """Where a lapsed item is gone: the ids of the items whose facts it had replaced."""
    expires: int | None = None
    """When its retention ends in the world that it was exported from."""

    # The journal fills these in from its own columns.
    seq: int = 0
    given: bytes = b""
    retracted_by: int | None = None

    @property
    def entry(self) -> "Entry":
        """Itself, so that it can stand wherever its stub can."""
        return self

    def agents(self) -> Names:
        """The agents that it names."""
        names, staging = self.item.agents(), self.staging
        if staging is None or not isinstance(self.item, Event):
            return names
        if staging.whereabouts or staging.members:  # An export's audience, less what put it there.
            placed = (agent for agent, place in staging.whereabouts.items() if place)
            names += (*placed, *chain.from_iterable(staging.members.values()))
        audience = staging.audience
        if audience and (audience.named or audience.groups):
            # The audience tells the agents among the hearers and witnesses from the groups.
            groups = {*self.item.actors(), *(self.item.witnesses or ())}.difference(audience.named)
            return tuple(name for name in names if name not in groups) if groups else names
        return names

    def proposition(self) -> Proposition | None:
        """What it states, claims or makes so."""
        item = self.item
        if type(item) is Record:
            return item.proposition
        return item.fact or item.claim or item.impression if isinstance(item, Event) else None

    def placings(self) -> dict[str, str | None]:
        """Where it puts agents and what it declares, its own topic aside. None is no place."""
        item, staging = self.item, self.staging
        if type(item) is Container:
            return {item.name: item.place} if item.place else {}
        if type(item) is Thing:
            return {item.name: item.holder} if item.holder else {}
        if staging is None or not (staging.departures or staging.arrivals or staging.holder_place):
            return {}
        places: dict[str, str | None] = dict.fromkeys(staging.departures) | staging.arrivals
        if staging.holder_place and isinstance(item, Event) and item.shown_holder:
            places[item.shown_holder] = staging.holder_place
        return places

    def retracts(self) -> str | None:
        """The id of the item that it retracts or supersedes."""
        item = self.item
        if type(item) is Record:
            return item.supersedes
        return item.target if type(item) is Retract else None


def is_ahead(item: Item, wall: float) -> bool:
    """Whether it is dated in the future. An event is not: by happening, it moves the clock."""
    at = item.at
    return at is not None and at.dated and at.reading > wall and not isinstance(item, Event)


def served_until(entry: Entry) -> float:
    """The wall time at which an entry stops being served to anybody, the owner included."""
    item = entry.item
    if consent_is_withdrawn(item):
        return -NEVER
    until = retention_end(item.retention, entry.stored) if item.retention else None
    return NEVER if until is None else min(until, NEVER if entry.expires is None else entry.expires)


def consent_is_withdrawn(item: Item) -> bool:
    return item.consent is not None and is_given(item.consent) is False


def consent_is_unclear(item: Item) -> bool:
    """Only a store of format 1 can hold such an item. It is for the owner's eyes alone."""
    return bool(item.consent) and is_given(item.consent) is None
