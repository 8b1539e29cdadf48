"""A series of scenes, indexed so that a mind finds its last one without reading the rest."""

from bisect import bisect_right, insort
from collections.abc import Iterator
from operator import attrgetter

from tom_graph.perception.copying import Index
from tom_graph.perception.roster import Roster, Scene
from tom_graph.values.names import Chain
from tom_graph.values.time import Instant

_instant = attrgetter("instant")
_position = attrgetter("position")


class Track(Index):
    __slots__ = ("_by_agent", "_by_place", "_mixed")

    def __init__(self) -> None:
        self._by_place: dict[str, list[Scene]] = {}
        """Each in order of both instant and position."""
        self._by_agent: dict[str, list[Scene]] = {}
        self._mixed: list[Scene] = []

    def add(self, scene: Scene) -> None:
        for agent in scene.event.secretly:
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

    def last(self, chain: Chain, after: Instant, until: Instant, roster: Roster) -> Scene | None:
        """The last scene in a period that reaches a mind."""
        found = None
        for lane in self._by_agent.get(chain[0]), self._mixed:
            if lane and (scene := _last_listed(lane, chain, after, until, roster)):
                found, after = scene, scene.instant
        for place, lane in self._by_place.items():
            if lane[-1].instant > after and (
                scene := _last_in_place(place, lane, chain, after, until, roster)
            ):
                found, after = scene, scene.instant
        return found

    def backwards(
        self, chain: Chain, after: Instant, until: Instant, roster: Roster
    ) -> list[Scene]:
        """Every scene in a period that reaches a mind, latest first."""
        found = {
            scene.instant: scene
            for lane in self._lanes_of(chain[0], roster)
            for scene in lane[_count_until(lane, after) : _count_until(lane, until)]
            if scene.reaches(chain, roster)
        }
        return [found[instant] for instant in sorted(found, reverse=True)]

    def scenes(self) -> list[Scene]:
        """All of them, in order of time."""
        lanes = (*self._by_place.values(), *self._by_agent.values(), self._mixed)
        return sorted({scene: None for lane in lanes for scene in lane}, key=_instant)

    def agents(self, roster: Roster) -> set[str]:
        """At least everybody who perceived a scene, or was present at one."""
        agents = set(self._by_agent)
        agents.update(*(roster.visits.get(place, ()) for place in self._by_place))
        agents.update(*(scene.present(roster) for scene in self._mixed))
        return agents

    def _lanes_of(self, agent: str, roster: Roster) -> Iterator[list[Scene]]:
        yield self._by_agent.get(agent, [])
        yield self._mixed
        for place, lane in self._by_place.items():
            if agent in roster.visits.get(place, ()):
                yield lane


def _insert(lane: list[Scene], scene: Scene) -> None:
    insort(lane, scene, key=_instant)


def _count_until(lane: list[Scene], instant: Instant) -> int:
    if not lane or lane[-1].instant <= instant:
        return len(lane)
    return bisect_right(lane, instant, key=_instant)


def _last_listed(
    lane: list[Scene], chain: Chain, after: Instant, until: Instant, roster: Roster
) -> Scene | None:
    for index in reversed(range(_count_until(lane, until))):
        scene = lane[index]
        if scene.instant <= after:
            break
        if scene.reaches(chain, roster):
            return scene
    return None


def _last_in_place(
    place: str, lane: list[Scene], chain: Chain, after: Instant, until: Instant, roster: Roster
) -> Scene | None:
    """Leaps back over each stretch in which one of the chain's agents was away."""
    end = _count_until(lane, until)
    while end and (scene := lane[end - 1]).instant > after:
        position = scene.position
        for agent in chain:
            position = roster.last_there(agent, place, position)
            if position < 0:
                return None
        if position < scene.position:
            end = bisect_right(lane, position, hi=end, key=_position)
        elif chain[0] in scene.event.distracted:
            end -= 1
        else:
            return scene
    return None
