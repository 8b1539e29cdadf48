"""A world as one reader sees one selection of its journal."""

from collections.abc import Iterator
from weakref import ref

from msgspec import Struct

from tom_graph.journal import filing
from tom_graph.journal.selection import Selection
from tom_graph.perception.acceptance import Acceptor, Clock
from tom_graph.perception.access import may_see
from tom_graph.perception.scenario import Scenario
from tom_graph.reasoning.derivation import MOST_AGENTS_AT_DEPTH_2
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.domain import EVERY_SCENARIO
from tom_graph.values.entries import Entry
from tom_graph.values.errors import AccessError
from tom_graph.values.names import scenario_label
from tom_graph.values.policy import Policy, Reader

_MOST_SCENARIOS = 1024
_MOST_CLOCKS = 200_000
_STANCES_IN_A_BATCH = 2000


class Batch(Struct, frozen=True):
    """A run of one scenario's subjects: the unit of bulk work."""

    scenario: str
    subjects: tuple[str, ...]
    size: int
    """Roughly how many stances it holds."""
    is_first: bool
    is_last: bool


class View:
    def __init__(
        self,
        selection: Selection,
        policy: Policy,
        reader: Reader | None = None,
        wall: float | None = None,
    ) -> None:
        self.selection = selection
        self.policy = policy
        self.reader = reader
        """None for the world's owner."""
        self.wall = wall
        """The wall time that stands for now, if it is not the real one."""
        self.epoch = 0
        """That of the engine when this view last started afresh."""
        self._reasoners: dict[str, Reasoner] = {}
        self._clocks: dict[str, Clock] = {}
        self._amended = selection.journal.amended
        self._origin: ref[View] | None = None

    def snapshot(self, reader: Reader | None, wall: float | None) -> "View":
        """A view that later additions leave as it is. It copies what this one has loaded."""
        selection = self.selection
        pinned = Selection(selection.journal, selection.position, selection.hypothetical)
        other = View(pinned, self.policy, reader, self.wall or wall)
        if reader == self.reader:
            other._origin = ref(self)
        return other

    def reasoner(self, key: str) -> Reasoner:
        if self._amended != self.selection.journal.amended:  # Something was erased meanwhile.
            self.reset()
        reasoner = self._reasoners.get(key)
        if reasoner is not None:
            reasoner.scenario.tidy()
            return reasoner
        if not self._may_read(key):
            raise AccessError(f"This reader may not read the scenario {scenario_label(key)!r}.")
        if len(self._reasoners) >= _MOST_SCENARIOS:
            del self._reasoners[next(iter(self._reasoners))]
        reasoner = self._reasoners[key] = Reasoner(self._load(key))
        return reasoner

    def scenarios(self) -> list[str]:
        """The keys of those in which the reader may see anything."""
        keys = [key for key in self.selection.scenarios() if key != EVERY_SCENARIO]
        if self.reader is None:
            return keys
        return [k for k in keys if self._may_read(k) and not self.reasoner(k).scenario.is_empty]

    def batches(self, key: str) -> Iterator[Batch]:
        """At least one, though the scenario may have no subjects."""
        reasoner = self.reasoner(key)
        eventful = self.selection.subjects_of_events(key)
        crowd = len(reasoner.scenario.agents()) if eventful else 0
        minds = crowd**2 if crowd <= MOST_AGENTS_AT_DEPTH_2 else crowd
        subjects: list[str] = []
        size, is_first = 0, True
        for subject, entries in reasoner.minds.subjects().items():
            if size >= _STANCES_IN_A_BATCH:
                yield Batch(key, tuple(subjects), size, is_first, False)
                subjects, size, is_first = [], 0, False
            subjects.append(subject)
            # Anything may be in plain sight of those who enter or look.
            size += entries + (minds if subject in eventful or None in eventful else 0)
        yield Batch(key, tuple(subjects), size, is_first, True)

    def count_hidden_from(self, reader: Reader, key: str) -> int:
        """How many items that this view holds another reader may not see."""
        scenario = self.reasoner(key).scenario
        return sum(
            not may_see(reader, e, scenario.roster) for e in scenario.tagged(filing.GOVERNED)
        )

    def acceptor(self) -> Acceptor:
        if len(self._clocks) > _MOST_CLOCKS:
            self._clocks.clear()
        return Acceptor(self.selection, self._clocks, lambda key: self.reasoner(key).minds.plain)

    def feed(self, entry: Entry) -> None:
        """Take an entry that has just joined the selection."""
        key = entry.item.scenario
        if key == EVERY_SCENARIO:
            self._reasoners.clear()
        elif (reasoner := self._reasoners.get(key)) and not reasoner.feed(entry):
            self.release(key)

    def forget_clocks(self) -> None:
        self._clocks.clear()

    def release(self, key: str) -> None:
        self._reasoners.pop(key, None)

    def reset(self) -> None:
        self._amended = self.selection.journal.amended
        self._reasoners.clear()
        self._clocks.clear()

    def _load(self, key: str) -> Scenario:
        origin = self._origin() if self._origin else None
        if origin and key in origin._reasoners and self._holds_the_same_as(origin):
            return origin.reasoner(key).scenario.fork(self.selection, self.wall)
        return Scenario(key, self.selection, self.policy, self.reader, self.wall)

    def _holds_the_same_as(self, other: "View") -> bool:
        mine, theirs = self.selection, other.selection
        return mine.position == theirs.position and len(mine.hypothetical) == len(
            theirs.hypothetical
        )

    def _may_read(self, key: str) -> bool:
        allowed = self.reader.scenarios if self.reader else None
        return allowed is None or key in allowed or key == EVERY_SCENARIO
