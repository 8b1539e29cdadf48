"""Who was where at each position of the journal, and so whom each event reached.

Audiences refer to it, so an event among a thousand agents is as small as one among two. It is
made from every entry, hidden and retracted ones too: that keeps each audience fixed.
"""

from bisect import bisect_right, insort
from collections.abc import Collection, Iterable, Iterator
from operator import attrgetter, itemgetter
from typing import cast

from msgspec import Struct

from tom_graph.events.event import Audience, Event
from tom_graph.journal.entries import Entry
from tom_graph.minds.growing import Growing, Histories
from tom_graph.values.declarations import Group
from tom_graph.values.items import Names
from tom_graph.values.names import Chain
from tom_graph.values.time import Instant

_instant = attrgetter("instant")
_position = attrgetter("position")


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
        self.stays: dict[str, list[int]] = {}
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
        if place:
            self.stays.setdefault(place, []).append(position)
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
        return self.itinerary(agent).place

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

    entry: Entry
    event: Event
    instant: Instant
    place: str | None
    named: Collection[str]
    groups: Names
    position: int
    secretly: Names

    @classmethod
    def of(cls, entry: Entry, audience: Audience, position: int) -> "Scene":
        event, named = cast(Event, entry.item), audience.named and frozenset(audience.named)
        return cls(
            entry,
            event,
            entry.instant,
            audience.place,
            named,
            audience.groups,
            position,
            event.secretly,
        )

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
        event = self.event
        return agent in self.secretly or (
            self.has(agent, presence) and not event.is_missed_by(agent)
        )

    def reaches(self, chain: Names, presence: Presence) -> bool:
        """Its first agent perceived the event, and every later one was present."""
        if not self.perceived_by(chain[0], presence):
            return False
        return len(chain) == 1 or all(self.has(agent, presence) for agent in chain[1:])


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


def scenes_of(entry: Entry) -> Iterator[Scene]:
    if not (entry.staging and isinstance(entry.item, Event)):
        return
    if scene := main_scene(entry):
        yield scene
    for place in dict.fromkeys((entry.staging.origin, *entry.staging.departures.values())):
        if place:
            yield parting_scene(entry, place)


class EventIndex(Growing):
    __slots__ = ("_by_agent", "_by_place", "_mixed")

    def __init__(self, scenes: Iterable[Scene] = ()) -> None:
        self._by_place: dict[str, list[Scene]] = {}
        """Each in order of both instant and position."""
        self._by_agent: dict[str, list[Scene]] = {}
        self._mixed: list[Scene] = []
        for scene in scenes:
            self.add(scene)

    def add(self, scene: Scene) -> None:
        for agent in scene.secretly:
            _insert(self._by_agent.setdefault(agent, []), scene)
        if scene.place:
            lane = self._by_place.setdefault(scene.place, [])
            if not lane or (
                lane[-1].instant <= scene.instant and lane[-1].position <= scene.position
            ):
                lane.append(scene)
            else:
                _insert(self._mixed, scene)
        elif scene.groups:
            _insert(self._mixed, scene)
        else:
            for agent in scene.named:
                _insert(self._by_agent.setdefault(agent, []), scene)

    def last(
        self, chain: Chain, after: Instant, until: Instant, presence: Presence
    ) -> Scene | None:
        """The last scene in a period that reaches a mind."""
        found = None
        for lane in self._by_agent.get(chain[0]), self._mixed:
            if lane and (scene := _last_listed(lane, chain, after, until, presence)):
                found, after = scene, scene.instant
        everywhere = [presence.itinerary(agent).stays for agent in chain]
        for place, lane in self._by_place.items():
            if lane[-1].instant > after and (
                scenes := _in_place(place, lane, chain[0], everywhere, after, until, 1)
            ):
                found, after = scenes[0], scenes[0].instant
        return found

    def backwards(
        self, chain: Chain, after: Instant, until: Instant, presence: Presence
    ) -> list[Scene]:
        """Every scene in a period that reaches a mind, latest first."""
        found = {
            scene.instant: scene
            for lane in (self._by_agent.get(chain[0]), self._mixed)
            if lane
            for scene in lane[_count_until(lane, after) : _count_until(lane, until)]
            if scene.reaches(chain, presence)
        }
        everywhere = [presence.itinerary(agent).stays for agent in chain]
        for place, lane in self._by_place.items():
            if lane[-1].instant > after:
                for scene in _in_place(place, lane, chain[0], everywhere, after, until):
                    found.setdefault(scene.instant, scene)
        return [found[instant] for instant in sorted(found, reverse=True)]

    def latest(self) -> Scene | None:
        return max((lane[-1] for lane in self._lanes() if lane), key=_instant, default=None)

    def scenes(self) -> list[Scene]:
        """All of them, in order of time."""
        return sorted({scene: None for lane in self._lanes() for scene in lane}, key=_instant)

    def agents(self, presence: Presence) -> set[str]:
        """At least everybody who perceived a scene, or was present at one."""
        agents = set(self._by_agent)
        agents.update(*(presence.visitors(place) for place in self._by_place))
        agents.update(*(scene.present(presence) for scene in self._mixed))
        return agents

    def _lanes(self) -> list[list[Scene]]:
        return [*self._by_place.values(), *self._by_agent.values(), self._mixed]


def _insert(lane: list[Scene], scene: Scene) -> None:
    insort(lane, scene, key=_instant)


def _count_until(lane: list[Scene], instant: Instant) -> int:
    if not lane or lane[-1].instant <= instant:
        return len(lane)
    return bisect_right(lane, instant, key=_instant)


def _last_listed(
    lane: list[Scene], chain: Chain, after: Instant, until: Instant, presence: Presence
) -> Scene | None:
    for index in reversed(range(_count_until(lane, until))):
        scene = lane[index]
        if scene.instant <= after:
            break
        if scene.reaches(chain, presence):
            return scene
    return None


def _in_place(
    place: str,
    lane: list[Scene],
    first: str,
    stays: list[dict[str, list[int]]],
    after: Instant,
    until: Instant,
    most: int | None = None,
) -> list[Scene]:
    """Those that reached a chain, which has a `first` agent and each agent's `stays`, latest first.

    It leaps back over each stretch in which one of the agents was away.
    """
    found: list[Scene] = []
    end = len(lane) if lane[-1].instant <= until else bisect_right(lane, until, key=_instant)
    while end and (scene := lane[end - 1]).instant > after:
        position = scene.position
        for own in stays:
            if not (index := bisect_right(bounds := own.get(place, ()), position)):
                return found
            if not index % 2:
                position = bounds[index - 1] - 1
        if position < scene.position:
            end = bisect_right(lane, position, hi=end, key=_position)
        else:
            end -= 1
            if not scene.event.is_missed_by(first):
                found.append(scene)
                if len(found) == most:
                    break
    return found


def was_perceived(entry: Entry, agent: str, presence: Presence) -> bool:
    if isinstance(entry.item, Event) and entry.item.is_public:
        return True
    return any(scene.perceived_by(agent, presence) for scene in scenes_of(entry))
