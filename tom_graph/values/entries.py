"""An item on its way into the journal, and what is fixed when it is accepted."""

from itertools import chain
from typing import Any

from msgspec import Struct

from tom_graph.values.items import Event, Names, Record, Retract
from tom_graph.values.kinds import AnyItem
from tom_graph.values.time import Instant

Json = dict[str, Any]


class Audience(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """Those present. A place or a group refers to the roster as it stood at the event."""

    place: str | None = None
    named: Names = ()
    groups: Names = ()


class Staging(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """How an item met the scenario when it was accepted. It never changes afterwards."""

    audience: Audience | None = None
    """Who was present, once those whom the event moves had arrived."""
    origin: str | None = None
    """The other place from which a move took its thing. Those who were there saw it go."""
    departures: dict[str, str] = {}
    """The place that each agent left."""
    arrivals: dict[str, str] = {}
    """The place that each agent entered."""
    new_container: bool = False
    """The move's holder was no container before."""
    holder_place: str | None = None
    """Where the move stood a holder that had no place."""
    whereabouts: dict[str, str | None] = {}
    """Changes to the roster, ahead of the item: from a retraction, or from items not exported."""
    members: dict[str, Names] = {}
    """The same for groups."""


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


class Incoming(Struct, gc=False):
    """An item that has been read and checked on its own."""

    item: AnyItem
    given: bytes
    """Its JSON as given. For our own output read back: as it was first asserted."""
    accepted: Accepted | None = None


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

    # The journal fills these in from its own columns.
    seq: int = 0
    given: bytes = b""
    retracted_by: int | None = None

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

    def retracts(self) -> str | None:
        """The id of the item that it retracts or supersedes."""
        item = self.item
        if type(item) is Record:
            return item.supersedes
        return item.target if type(item) is Retract else None
