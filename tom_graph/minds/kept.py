"""The timelines that have been made, and when they are let go of or lent to a what-if."""

from tom_graph.minds.scenario import Scenario
from tom_graph.minds.timeline import Timeline
from tom_graph.values.names import Chain
from tom_graph.values.terms import Slot
from tom_graph.values.time import Instant

MOST_TIMELINES = 200_000

Key = tuple[Chain | Instant, Slot]
"""Reality has a timeline for each floor. That which reaches furthest on is also its chain's."""


class KeptTimelines(dict[Key, Timeline]):
    __slots__ = ("_keys", "_scenario", "era", "lender", "work")

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._keys: dict[str, list[Key]] = {}
        """Those of each subject's timelines."""
        self.era = scenario.eras.number
        """In any other, call `drop_outdated` before reading."""
        self.work = 0
        """Grows with the memory that they take, until they are swept."""
        self.lender: tuple[KeptTimelines, int] | None = None

    def keep(self, key: Key, timeline: Timeline) -> Timeline:
        if key not in self:
            self._keys.setdefault(key[1][0], []).append(key)
        self[key] = timeline
        return timeline

    def drop_outdated(self) -> None:
        eras = self._scenario.eras
        changed = eras.outdated_since(self.era)
        if changed is None or len(self) > MOST_TIMELINES:
            self.clear()
            self._keys.clear()
        for subject in changed or ():
            for key in self._keys.pop(subject, ()):
                del self[key]
        self.era, self.lender = eras.number, None

    def sweep(self) -> None:
        """Let go of the subjects whose timelines would be quick to make again."""
        self.work = 0
        cheap = [
            subject
            for subject, keys in self._keys.items()
            if not any(self[key].is_costly for key in keys)
        ]
        self._scenario.eras.end(cheap)
        self.drop_outdated()

    def borrow_from(self, original: "KeptTimelines") -> None:
        """Those of the scenario that this one's has just been forked from."""
        self.lender = original, original._scenario.version

    def to_borrow(self, key: Key) -> Timeline | None:
        """The lender's, if it is long and its subject was lent too. It has to be copied."""
        if self.lender is None:
            return None
        lender, version = self.lender
        theirs = lender._scenario
        if (theirs.version, theirs.eras.number) != (version, lender.era):
            self.lender = None
            return None
        original, matter = lender.get(key), self._scenario.matter(key[1])
        if not (original and matter and original.is_long and original.clashes is matter.clashes):
            return None
        return None if original.folded > theirs.latest else original
