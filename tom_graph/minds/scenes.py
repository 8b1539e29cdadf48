"""Many scenes, kept so that the last one to reach a mind is quick to find."""

from array import array
from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable
from operator import attrgetter

from tom_graph.minds.growing import Growing
from tom_graph.minds.presence import Presence, Scene
from tom_graph.minds.shelf import Entries, Filed, Instants
from tom_graph.values.names import Chain
from tom_graph.values.time import BEGINNING, FOREVER, Instant

_instant = attrgetter("instant")


class EventIndex(Growing):
    """Most scenes happen in a place, in the order of the journal. Of those it keeps only the
    position, in a *lane* for the place. The others are listed whole."""

    __slots__ = ("_by_agent", "_entries", "_instants", "_lanes", "_mixed")

    def __init__(self, scenes: Iterable[tuple[Scene | None, Filed]] = ()) -> None:
        self._lanes: dict[str, array[int]] = {}
        self._entries, self._instants = Entries(), Instants()
        """Those of the lanes' scenes."""
        self._by_agent: dict[str, list[Scene]] = {}
        self._mixed: list[Scene] = []
        for scene, filed in scenes:
            if scene:
                self.add(scene, filed)

    def add(self, scene: Scene, filed: Filed) -> None:
        """`filed` is what it is to keep for the scene's entry."""
        scene.filed, agents = filed, scene.secretly
        if not (scene.place or scene.groups):
            agents += tuple(scene.named)
        elif not self._add_to_lane(scene):
            insort(self._mixed, scene, key=_instant)
        for agent in agents:
            insort(self._by_agent.setdefault(agent, []), scene, key=_instant)

    def last(
        self, chain: Chain, after: Instant, until: Instant, presence: Presence
    ) -> Scene | None:
        """The last scene in a period that reaches a mind."""
        found = self._search(chain, after, until, presence, only_last=True)
        return found[-1] if found else None

    def backwards(
        self, chain: Chain, after: Instant, until: Instant, presence: Presence
    ) -> list[Scene]:
        """Every scene in a period that reaches a mind, latest first."""
        found = self._search(chain, after, until, presence, only_last=False)
        if len(found) > 1:
            once = {scene.instant: scene for scene in reversed(found)}
            return sorted(once.values(), key=_instant, reverse=True)
        return found

    def latest(self) -> Scene | None:
        scenes = [self._scene(place, lane[-1]) for place, lane in self._lanes.items()]
        scenes += [each[-1] for each in (*self._by_agent.values(), self._mixed) if each]
        return max(scenes, key=_instant, default=None)

    def scenes(self, after: Instant = BEGINNING, until: Instant = FOREVER) -> list[Scene]:
        """All of them, or those of a period, in order of time."""
        first, last = self._positions(after, until)
        scenes = [
            self._scene(place, position)
            for place, lane in self._lanes.items()
            for position in lane[bisect_left(lane, first) : bisect_right(lane, last)]
        ]
        for listed in *self._by_agent.values(), self._mixed:
            start, end = (bisect_right(listed, each, key=_instant) for each in (after, until))
            scenes += listed[start:end]
        return sorted({(s.position, s.place): s for s in scenes}.values(), key=_instant)

    def agents(self, presence: Presence) -> set[str]:
        """At least everybody who perceived a scene, or was present at one."""
        agents = set(self._by_agent)
        agents.update(*(presence.visitors(place) for place in self._lanes))
        agents.update(*(scene.present(presence) for scene in self._mixed))
        return agents

    def _add_to_lane(self, scene: Scene) -> bool:
        if not scene.place:
            return False
        seqs, seq = self._entries.seqs, scene.filed.seq
        if not seqs or (seqs[-1] < seq and self._instants.last < scene.instant):
            self._entries.append(scene.filed)
            self._instants.add(scene.instant)
        elif seqs[-1] != seq or self._entries.at(seq) is not scene.entry:
            return False
        lane = self._lanes.get(scene.place)
        if lane is None:
            self._lanes[scene.place] = array("q", [scene.position])
        else:
            insort(lane, scene.position, lo=len(lane) - 1)
        return True

    def _scene(self, place: str, position: int) -> Scene:
        entry = self._entries.at(position // 2)
        secretly = getattr(entry.item, "secretly", ())
        return Scene(entry, entry.instant, place, (), (), position, secretly)

    def _positions(self, after: Instant, until: Instant) -> tuple[int, int]:
        """The first and the last that the lanes' scenes of a period can have."""
        instants, seqs = self._instants, self._entries.seqs
        if instants.last <= after:
            return 1, 0
        start, end = instants.count_until(after), instants.count_until(until)
        return (2 * seqs[start], 2 * seqs[end - 1] + 1) if start < end else (1, 0)

    def _search(
        self, chain: Chain, after: Instant, until: Instant, presence: Presence, *, only_last: bool
    ) -> list[Scene]:
        """Each list and lane is read backwards. With `only_last`, a find narrows the period."""
        found = []
        lists = (self._by_agent.get(chain[0]), self._mixed) if self._by_agent or self._mixed else ()
        for listed in lists:
            index = bisect_right(listed, until, key=_instant) if listed else 0
            while listed and index and (scene := listed[index := index - 1]).instant > after:
                if scene.reaches(chain, presence):
                    found.append(scene)
                    after = scene.instant if only_last else after
        first, last = self._positions(after, until)
        if last < first:
            return found
        own, others = presence.itinerary(chain[0]).stays, chain[1:]
        for place, lane in self._lanes.items():
            if lane[-1] < first or not (bounds := own.get(place)):
                continue
            limit = last
            while (end := bisect_right(lane, limit)) and (position := lane[end - 1]) >= first:
                # It leaps back over each stretch in which one of the agents was away.
                if not (index := bisect_right(bounds, position)) % 2:
                    limit = index and bounds[index - 1] - 1
                    continue
                for other in others:
                    if (limit := presence.last_there(other, place, position)) < position:
                        break
                else:
                    limit = position - 1
                    if not (scene := self._scene(place, position)).event.is_missed_by(chain[0]):
                        found.append(scene)
                        first = (position | 1) + 1 if only_last else first
        return found
