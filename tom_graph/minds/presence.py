"""Who was where at each position of the journal, and so whom each event reached.

Audiences refer to it, so an event among a thousand agents is as small as one among two. It is
made from every entry, hidden and retracted ones too: that keeps each audience fixed.
"""

from array import array
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from operator import itemgetter
from typing import cast

from msgspec import Struct

from tom_graph.events.event import Audience, Event
from tom_graph.journal.entries import Entry
from tom_graph.minds.growing import Growing, Histories
from tom_graph.minds.shelf import Filed
from tom_graph.values.declarations import Group
from tom_graph.values.items import Names
from tom_graph.values.time import Instant

_FEW_NAMED = 8


def before(entry: Entry) -> int:
    """The presence's position before an entry moves anybody."""
    return 2 * entry.seq


def after(entry: Entry) -> int:
    return 2 * entry.seq + 1


class Itinerary(Growing):
    """Where one agent has been."""

    __slots__ = ("place", "stays")

    def __init__(self) -> None:
        self.place: str | None = None
        self.stays: dict[str, array[int]] = {}
        """For each place: the positions of arriving and leaving, in turn."""

    @classmethod
    def of(cls, agent: str, entries: Iterable[Entry]) -> "Itinerary":
        itinerary = cls()
        for entry in entries:
            for who, place, position in _moves(entry):
                if who == agent:
                    itinerary.go(place, position)
        return itinerary

    def go(self, place: str | None, position: int) -> None:
        if self.place:
            self.stays[self.place].append(position)
        if place in self.stays:
            self.stays[place].append(position)
        elif place:
            self.stays[place] = array("q", [position])
        self.place = place


_NOWHERE = Itinerary()


def _moves(entry: Entry) -> Iterator[tuple[str, str | None, int]]:
    if staging := entry.staging:
        for agent, place in staging.whereabouts.items():
            yield agent, place, before(entry)
        for agent in staging.departures:
            if agent not in staging.arrivals:
                yield agent, None, after(entry)
        for agent, place in staging.arrivals.items():
            yield agent, place, after(entry)


class Presence(Growing):
    def __init__(self) -> None:
        self.itineraries = Histories(Itinerary)
        self._visitors: dict[str, set[str]] | None = None
        self._groups: dict[str, list[tuple[int, frozenset[str]]]] = {}
        """Each group's members from each position on."""

    @property
    def whereabouts(self) -> dict[str, str]:
        """Where each agent is now."""
        return {agent: each.place for agent, each in self.itineraries.items() if each.place}

    def apply(self, entry: Entry) -> None:
        for agent, place, position in _moves(entry):
            if itinerary := self.itineraries.to_extend(agent):
                itinerary.go(place, position)
            if place and self._visitors is not None:
                self._visitors.setdefault(place, set()).add(agent)
        for group, members in entry.staging.members.items() if entry.staging else ():
            self._enrol(group, members, before(entry))
        if type(entry.item) is Group:
            self._enrol(entry.item.name, entry.item.members, after(entry))

    def changes(self) -> list[int]:
        """The positions at which anything changed, in order."""
        moves = (p for each in self.itineraries.values() for b in each.stays.values() for p in b)
        return sorted((*moves, *(p for history in self._groups.values() for p, _ in history)))

    def where_is(self, agent: str) -> str | None:
        return self.itineraries.get(agent, _NOWHERE).place

    def itinerary(self, agent: str) -> Itinerary:
        return self.itineraries.get(agent, _NOWHERE)

    def visitors(self, place: str) -> Collection[str]:
        """All who were ever there."""
        if self._visitors is None:
            self._visitors = {}
            for agent, itinerary in self.itineraries.items():
                for visited in itinerary.stays:
                    self._visitors.setdefault(visited, set()).add(agent)
        return self._visitors.get(place, ())

    def is_group(self, name: str) -> bool:
        return name in self._groups

    def groups(self) -> Names:
        return tuple(self._groups)

    def groups_of(self, agent: str) -> set[str]:
        """All that the agent was ever in."""
        return {g for g, history in self._groups.items() if any(agent in m for _, m in history)}

    def members(self, group: str, position: int) -> frozenset[str]:
        history = self._groups.get(group, [])
        index = bisect_right(history, position, key=itemgetter(0))
        return history[index - 1][1] if index else frozenset()

    def last_there(self, agent: str, place: str, position: int) -> int:
        """The last position up to this one at which the agent was in the place, or -1."""
        bounds = self.itineraries.get(agent, _NOWHERE).stays.get(place, ())
        index = bisect_right(bounds, position)
        if index % 2:
            return position
        return bounds[index - 1] - 1 if index else -1

    def crowd(self, place: str, position: int) -> set[str]:
        stays = ((agent, self.itineraries[agent].stays[place]) for agent in self.visitors(place))
        return {agent for agent, bounds in stays if bisect_right(bounds, position) % 2}

    def _enrol(self, group: str, members: Names, position: int) -> None:
        self._groups.setdefault(group, []).append((position, frozenset(members)))


class Scene(Struct, gc=False, eq=False):
    """An event together with one of its audiences. A carry has two: one at each end."""

    filed: Filed
    instant: Instant
    place: str | None
    named: Collection[str]
    groups: Names
    position: int
    secretly: Names

    @classmethod
    def of(cls, entry: Entry, audience: Audience, position: int) -> "Scene":
        named = frozenset(audience.named) if len(audience.named) > _FEW_NAMED else audience.named
        secretly = cast(Event, entry.item).secretly
        return cls(entry, entry.instant, audience.place, named, audience.groups, position, secretly)

    @property
    def entry(self) -> Entry:
        return self.filed.entry

    @property
    def event(self) -> Event:
        return self.filed.entry.item  # type: ignore[return-value]

    def has(self, agent: str, presence: Presence) -> bool:
        """Whether the agent was present."""
        if self.place:
            return presence.last_there(agent, self.place, self.position) == self.position
        return agent in self.named or any(
            agent in presence.members(group, self.position) for group in self.groups
        )

    def present(self, presence: Presence) -> set[str]:
        if self.place:
            return presence.crowd(self.place, self.position)
        return set(self.named).union(*(presence.members(g, self.position) for g in self.groups))

    def perceived_by(self, agent: str, presence: Presence) -> bool:
        return agent in self.secretly or (
            self.has(agent, presence) and not self.event.is_missed_by(agent)
        )

    def reaches(self, chain: Names, presence: Presence) -> bool:
        """Its first agent perceived the event, and every later one was present."""
        if len(chain) > 1 and not all(self.has(agent, presence) for agent in chain[1:]):
            return False
        return self.perceived_by(chain[0], presence)


def main_scene(entry: Entry) -> Scene | None:
    """An event where it ends. A plain `leave` has only the places that are left."""
    audience = entry.staging and entry.staging.audience
    return Scene.of(entry, audience, after(entry)) if audience else None


def viewing_scene(entry: Entry) -> Scene | None:
    """An event as seen by those to whom it opens a holder."""
    viewers = entry.item.only_viewers if isinstance(entry.item, Event) else None
    if viewers is None:
        return main_scene(entry)
    scene = Scene.of(entry, Audience(None, viewers), after(entry))
    scene.secretly = ()
    return scene


def parting_scene(entry: Entry, place: str) -> Scene:
    """An event as seen in a place that somebody or something leaves."""
    audience = entry.staging and entry.staging.audience
    if audience and (audience.named or audience.groups):
        return Scene.of(entry, audience, before(entry))
    return Scene.of(entry, Audience(place), before(entry))


def scenes_of(entry: Entry) -> list[Scene]:
    staging = entry.staging
    if not (staging and isinstance(entry.item, Event)):
        return []
    scenes = [Scene.of(entry, staging.audience, after(entry))] if staging.audience else []
    if staging.origin or staging.departures:
        places = dict.fromkeys((staging.origin, *staging.departures.values()))
        scenes += [parting_scene(entry, place) for place in places if place]
    return scenes


def was_perceived(entry: Entry, agent: str, presence: Presence) -> bool:
    if isinstance(entry.item, Event) and entry.item.is_public:
        return True
    return any(scene.perceived_by(agent, presence) for scene in scenes_of(entry))
