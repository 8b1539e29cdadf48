"""Many scenes, kept so that the last one to reach a mind is quick to find."""

from array import array
from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import cast

from tom_graph.events.event import Event
from tom_graph.minds.growing import Growing
from tom_graph.minds.presence import Presence, Scene, Stays
from tom_graph.minds.shelf import Filed
from tom_graph.values.names import Chain
from tom_graph.values.time import BEGINNING, Instant

_instant = attrgetter("instant")


class _Lane(Growing):
    """The scenes in one place, in order of both instant and position. Most scenes are such, so
    they are kept as columns."""

    __slots__ = ("events", "place", "positions")

    def __init__(self, place: str) -> None:
        self.place = place
        self.events: list[Filed] = []
        self.positions = array("q")

    def scene(self, index: int) -> Scene:
        filed = self.events[index]
        secretly = cast(Event, filed.entry.item).secretly
        return Scene(filed, filed.instant, self.place, (), (), self.positions[index], secretly)

    def last(
        self, first: str, everywhere: list[Stays], after: Instant, end: int
    ) -> tuple[Scene | None, int]:
        """The last before an index that reached a chain, and its own index.

        The chain has a `first` agent, and each agent's stays. The search leaps back over each
        stretch in which one of them was away.
        """
        events, positions, place = self.events, self.positions, self.place
        while end and events[end - 1].instant > after:
            position = positions[end - 1]
            for stays in everywhere:
                if not (index := bisect_right(bounds := stays.get(place, ()), position)):
                    return None, 0
                if not index % 2:
                    end = bisect_left(positions, bounds[index - 1], 0, end)
                    break
            else:
                filed, end = events[end - 1], end - 1
                if not (event := cast(Event, filed.entry.item)).is_missed_by(first):
                    return Scene(filed, filed.instant, place, (), (), position, event.secretly), end
        return None, 0


class EventIndex(Growing):
    __slots__ = ("_by_agent", "_by_place", "_mixed")

    def __init__(self, scenes: Iterable[tuple[Scene | None, Filed]] = ()) -> None:
        self._by_place: dict[str, _Lane] = {}
        self._by_agent: dict[str, list[Scene]] = {}
        self._mixed: list[Scene] = []
        for scene, filed in scenes:
            if scene:
                self.add(scene, filed)

    def add(self, scene: Scene, filed: Filed) -> None:
        """`filed` is what it is to keep for the scene's entry."""
        scene.filed = filed
        for agent in scene.secretly:
            insort(self._by_agent.setdefault(agent, []), scene, key=_instant)
        if scene.place:
            lane = self._by_place.get(scene.place)
            if lane is None:
                lane = self._by_place[scene.place] = _Lane(scene.place)
            elif lane.events[-1].instant > scene.instant or lane.positions[-1] > scene.position:
                return insort(self._mixed, scene, key=_instant)
            lane.events.append(filed)
            lane.positions.append(scene.position)
        elif scene.groups:
            insort(self._mixed, scene, key=_instant)
        else:
            for agent in scene.named:
                insort(self._by_agent.setdefault(agent, []), scene, key=_instant)
        return None

    def last(
        self, chain: Chain, after: Instant, until: Instant, presence: Presence
    ) -> Scene | None:
        """The last scene in a period that reaches a mind."""
        found = None
        for listed in self._by_agent.get(chain[0]), self._mixed:
            if listed and (scene := next(_reaching(listed, chain, after, until, presence), None)):
                found, after = scene, scene.instant
        everywhere = [presence.itinerary(agent).stays for agent in chain]
        for lane in self._by_place.values():
            if lane.events[-1].instant > after:
                scene, _ = lane.last(chain[0], everywhere, after, _count_until(lane.events, until))
                if scene:
                    found, after = scene, scene.instant
        return found

    def backwards(
        self, chain: Chain, after: Instant, until: Instant, presence: Presence
    ) -> list[Scene]:
        """Every scene in a period that reaches a mind, latest first."""
        found: dict[Instant, Scene] = {}
        for listed in self._by_agent.get(chain[0]), self._mixed:
            if listed:
                found |= {s.instant: s for s in _reaching(listed, chain, after, until, presence)}
        everywhere = [presence.itinerary(agent).stays for agent in chain]
        for lane in self._by_place.values():
            end = _count_until(lane.events, until) if lane.events[-1].instant > after else 0
            while end:
                scene, end = lane.last(chain[0], everywhere, after, end)
                if scene:
                    found.setdefault(scene.instant, scene)
        return [found[instant] for instant in sorted(found, reverse=True)] if found else []

    def latest(self) -> Scene | None:
        scenes = [lane.scene(-1) for lane in self._by_place.values()]
        scenes += [each[-1] for each in (*self._by_agent.values(), self._mixed) if each]
        return max(scenes, key=_instant, default=None)

    def scenes(self, after: Instant = BEGINNING) -> list[Scene]:
        """All of them, or those after an instant, in order of time."""
        scenes = [
            lane.scene(index)
            for lane in self._by_place.values()
            for index in range(_count_until(lane.events, after), len(lane.events))
        ]
        for listed in *self._by_agent.values(), self._mixed:
            scenes += listed[_count_until(listed, after) :]
        return sorted({(s.position, s.place): s for s in scenes}.values(), key=_instant)

    def agents(self, presence: Presence) -> set[str]:
        """At least everybody who perceived a scene, or was present at one."""
        agents = set(self._by_agent)
        agents.update(*(presence.visitors(place) for place in self._by_place))
        agents.update(*(scene.present(presence) for scene in self._mixed))
        return agents


def _count_until(events: Sequence[Filed | Scene], instant: Instant) -> int:
    if not events or events[-1].instant <= instant:
        return len(events)
    return bisect_right(events, instant, key=_instant)


def _reaching(
    scenes: list[Scene], chain: Chain, after: Instant, until: Instant, presence: Presence
) -> Iterator[Scene]:
    for index in reversed(range(_count_until(scenes, until))):
        scene = scenes[index]
        if scene.instant <= after:
            return
        if scene.reaches(chain, presence):
            yield scene
