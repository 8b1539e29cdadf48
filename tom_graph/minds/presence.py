"""Who was where at each position of the journal, and so whom each event reached.

Audiences refer to it, so an event among a thousand agents is as small as one among two. It is
made from every entry, hidden and retracted ones too: that keeps each audience fixed.
"""

from bisect import bisect_right, insort
from collections.abc import Iterator
from copy import copy
from operator import attrgetter, itemgetter
from typing import Any, TypeVar

from tom_graph.events.event import Audience, Event
from tom_graph.journal.entries import Entry
from tom_graph.values.declarations import Group
from tom_graph.values.items import Names
from tom_graph.values.names import Chain
from tom_graph.values.time import Instant

T = TypeVar("T")


_instant = attrgetter("instant")
_position = attrgetter("position")


class Growing:
    """Made of dicts, sets and lists that grow. What its lists and sets hold never changes."""

    __slots__ = ()


def duplicate(value: T) -> T:
    """A copy that can grow on its own."""
    result: Any = value
    if isinstance(value, list | set):
        result = value.copy()
    elif isinstance(value, dict):
        result = {key: duplicate(member) for key, member in value.items()}
    elif isinstance(value, Growing):
        result = copy(value)
        for name in type(value).__slots__ or vars(value):
            setattr(result, name, duplicate(getattr(value, name)))
    return result  # type: ignore[no-any-return]


def before(entry: Entry) -> int:
    """The presence's position before an entry moves anybody."""
    return 2 * entry.seq


def after(entry: Entry) -> int:
    return 2 * entry.seq + 1


class Presence(Growing):
    def __init__(self) -> None:
        self.whereabouts: dict[str, str] = {}
        """Where each agent is now."""
        self.visits: dict[str, dict[str, list[int]]] = {}
        """For each place and agent: the positions of arriving and leaving, in turn."""
        self._changes: list[int] = []
        self._groups: dict[str, list[tuple[int, frozenset[str]]]] = {}
        """Each group's members from each position on."""

    def apply(self, entry: Entry) -> None:
        if staging := entry.staging:
            for agent, place in staging.whereabouts.items():
                self._put(agent, place, before(entry))
            for group, members in staging.members.items():
                self._enrol(group, members, before(entry))
            for agent in staging.departures:
                self._put(agent, None, after(entry))
            for agent, place in staging.arrivals.items():
                self._put(agent, place, after(entry))
        if type(entry.item) is Group:
            self._enrol(entry.item.name, entry.item.members, after(entry))

    def changes_until(self, position: int) -> int:
        return bisect_right(self._changes, position)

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
        bounds = self.visits.get(place, {}).get(agent, ())
        index = bisect_right(bounds, position)
        if index % 2:
            return position
        return bounds[index - 1] - 1 if index else -1

    def crowd(self, place: str, position: int) -> set[str]:
        visitors = self.visits.get(place, {})
        return {agent for agent, bounds in visitors.items() if bisect_right(bounds, position) % 2}

    def _put(self, agent: str, place: str | None, position: int) -> None:
        self._changes.append(position)
        if former := self.whereabouts.pop(agent, None):
            self.visits[former][agent].append(position)
        if place:
            self.whereabouts[agent] = place
            self.visits.setdefault(place, {}).setdefault(agent, []).append(position)

    def _enrol(self, group: str, members: Names, position: int) -> None:
        self._changes.append(position)
        self._groups.setdefault(group, []).append((position, frozenset(members)))


class Scene:
    """An event together with one of its audiences. A carry has two: one at each end."""

    __slots__ = ("entry", "event", "groups", "instant", "named", "place", "position", "secretly")

    def __init__(self, entry: Entry, audience: Audience, position: int) -> None:
        assert isinstance(entry.item, Event)
        self.entry = entry
        self.event = entry.item
        self.instant = entry.instant
        self.place = audience.place
        self.named = frozenset(audience.named) if audience.named else ()
        self.groups = audience.groups
        self.position = position
        self.secretly = entry.item.secretly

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
    return Scene(entry, audience, after(entry)) if audience else None


def viewing_scene(entry: Entry) -> Scene | None:
    """An event as seen by those to whom it opens a holder."""
    viewers = entry.item.only_viewers if isinstance(entry.item, Event) else None
    if viewers is None:
        return main_scene(entry)
    scene = Scene(entry, Audience(None, viewers), after(entry))
    scene.secretly = ()
    return scene


def parting_scene(entry: Entry, place: str) -> Scene:
    """An event as seen in a place that somebody or something leaves."""
    audience = entry.staging and entry.staging.audience
    if audience and (audience.named or audience.groups):
        return Scene(entry, audience, before(entry))
    return Scene(entry, Audience(place), before(entry))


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

    def __init__(self) -> None:
        self._by_place: dict[str, list[Scene]] = {}
        """Each in order of both instant and position."""
        self._by_agent: dict[str, list[Scene]] = {}
        self._mixed: list[Scene] = []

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
        for place, lane in self._by_place.items():
            if lane[-1].instant > after and (
                scene := _last_in_place(place, lane, chain, after, until, presence)
            ):
                found, after = scene, scene.instant
        return found

    def backwards(
        self, chain: Chain, after: Instant, until: Instant, presence: Presence
    ) -> list[Scene]:
        """Every scene in a period that reaches a mind, latest first."""
        found = {
            scene.instant: scene
            for lane in self._lanes_of(chain[0], presence)
            for scene in lane[_count_until(lane, after) : _count_until(lane, until)]
            if scene.reaches(chain, presence)
        }
        return [found[instant] for instant in sorted(found, reverse=True)]

    def latest(self) -> Scene | None:
        return max((lane[-1] for lane in self._lanes() if lane), key=_instant, default=None)

    def scenes(self) -> list[Scene]:
        """All of them, in order of time."""
        return sorted({scene: None for lane in self._lanes() for scene in lane}, key=_instant)

    def agents(self, presence: Presence) -> set[str]:
        """At least everybody who perceived a scene, or was present at one."""
        agents = set(self._by_agent)
        agents.update(*(presence.visits.get(place, ()) for place in self._by_place))
        agents.update(*(scene.present(presence) for scene in self._mixed))
        return agents

    def _lanes(self) -> list[list[Scene]]:
        return [*self._by_place.values(), *self._by_agent.values(), self._mixed]

    def _lanes_of(self, agent: str, presence: Presence) -> Iterator[list[Scene]]:
        yield self._by_agent.get(agent, [])
        yield self._mixed
        for place, lane in self._by_place.items():
            if agent in presence.visits.get(place, ()):
                yield lane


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


def _last_in_place(
    place: str, lane: list[Scene], chain: Chain, after: Instant, until: Instant, presence: Presence
) -> Scene | None:
    """Leaps back over each stretch in which one of the chain's agents was away."""
    end = _count_until(lane, until)
    while end and (scene := lane[end - 1]).instant > after:
        position = scene.position
        for agent in chain:
            position = presence.last_there(agent, place, position)
            if position < 0:
                return None
        if position < scene.position:
            end = bisect_right(lane, position, hi=end, key=_position)
        elif scene.event.is_missed_by(chain[0]):
            end -= 1
        else:
            return scene
    return None


def was_perceived(entry: Entry, agent: str, presence: Presence) -> bool:
    if isinstance(entry.item, Event) and entry.item.is_public:
        return True
    return any(scene.perceived_by(agent, presence) for scene in scenes_of(entry))
