"""Who was where, and in which group, at each position of the journal.

Audiences refer to it, so an event among a thousand agents is as small as one among two. It is
made from every entry, hidden and retracted ones too: that keeps each audience fixed.
"""

from bisect import bisect_right
from collections.abc import Iterator
from operator import itemgetter

from tom_graph.perception.copying import Index
from tom_graph.values.entries import Audience, Entry
from tom_graph.values.items import Event, Group, Names

_position = itemgetter(0)


def before(entry: Entry) -> int:
    """The roster's position before an entry moves anybody."""
    return 2 * entry.seq


def after(entry: Entry) -> int:
    return 2 * entry.seq + 1


class Roster(Index):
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
        index = bisect_right(history, position, key=_position)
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

    __slots__ = ("entry", "event", "groups", "instant", "named", "place", "position")

    def __init__(self, entry: Entry, audience: Audience, position: int) -> None:
        assert isinstance(entry.item, Event)
        self.entry = entry
        self.event = entry.item
        self.instant = entry.instant
        self.place = audience.place
        self.named = frozenset(audience.named) if audience.named else ()
        self.groups = audience.groups
        self.position = position

    def has(self, agent: str, roster: Roster) -> bool:
        """Whether the agent was present."""
        if self.place:
            return roster.last_there(agent, self.place, self.position) == self.position
        return agent in self.named or any(
            agent in roster.members(group, self.position) for group in self.groups
        )

    def present(self, roster: Roster) -> set[str]:
        if self.place:
            return roster.crowd(self.place, self.position)
        return set(self.named).union(*(roster.members(g, self.position) for g in self.groups))

    def perceived_by(self, agent: str, roster: Roster) -> bool:
        event = self.event
        return agent in event.secretly or (
            self.has(agent, roster) and agent not in event.distracted
        )

    def reaches(self, chain: Names, roster: Roster) -> bool:
        """Its first agent perceived the event, and every later one was present."""
        if not self.perceived_by(chain[0], roster):
            return False
        return len(chain) == 1 or all(self.has(agent, roster) for agent in chain[1:])


def main_scene(entry: Entry) -> Scene | None:
    """An event where it ends. A plain `leave` has only the places that are left."""
    audience = entry.staging and entry.staging.audience
    return Scene(entry, audience, after(entry)) if audience else None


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
