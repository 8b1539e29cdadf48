"""A world as one reader sees one selection of its journal."""

from collections.abc import Iterable, Iterator
from math import inf
from operator import is_
from weakref import WeakKeyDictionary, proxy, ref

from cachetools import FIFOCache, LRUCache
from msgspec import Struct

from tom_graph.journal import filing
from tom_graph.journal.entries import Entry
from tom_graph.journal.filing import Filing
from tom_graph.journal.selection import Selection
from tom_graph.minds.acceptance import Acceptor, Clock
from tom_graph.minds.clearance import Clearance, Screen
from tom_graph.minds.scenario import Scenario
from tom_graph.minds.spellings import NameBook
from tom_graph.reasoning.derivation import DEFAULT_DEPTH
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.declarations import Alias
from tom_graph.values.errors import AccessError, LimitError
from tom_graph.values.items import Retract
from tom_graph.values.limits import MAX_MINDS_BY_DEFAULT
from tom_graph.values.names import EVERY_SCENARIO, scenario_label
from tom_graph.values.policy import Policy, Reader

_MOST_SCENARIOS = 1024
_MOST_SCREENS = 64
MOST_FED = 5000
"""Past this many new entries, loading afresh is quicker than catching up."""
_MOST_CLOCKS = 200_000
_STANCES_IN_A_BATCH = 500
FEW_AGENTS = 20


LeftNames = dict[str, tuple[NameBook, int]]
"""By scenario: the names that a reader knew, and up to which position."""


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
        screen: Screen | None = None,
    ) -> None:
        self.selection = selection
        self.policy = policy
        self.reader = reader
        """None for the world's owner."""
        self.clearance = Clearance(reader, screen)
        self.wall = wall
        """The wall time that stands for now, if it is not the real one."""
        self.epoch = 0
        """That of the engine when this view last started afresh."""
        self._reasoners: FIFOCache[str, Reasoner] = FIFOCache(_MOST_SCENARIOS)
        self._clocks: dict[str, Clock] = {}
        self._names: FIFOCache[str, NameBook] = FIFOCache(_MOST_SCENARIOS)
        self.asked_at = 0
        """The journal's head when the engine last handed it out."""
        self.names_before: LeftNames = {}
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

    def screened(self, key: str, screen: Screen) -> "View":
        """This view less what a screen keeps out. The latest are kept, and fed what is new."""
        given, kept = (
            self.selection,
            _screened.setdefault(self.reasoner(key), LRUCache(_MOST_SCREENS)),
        )
        view = kept.get(screen)
        if view is None or not 0 <= given.position - view.selection.position <= MOST_FED:
            selection = Selection(given.journal, given.position, given.hypothetical)
            reader = Reader(agent=screen.user if self.reader is None else None)
            view = kept[screen] = View(selection, self.policy, reader, self.wall, screen)
        view.advance(list(given.journal.between(view.selection.position, given.position)))
        return view

    def advance(self, entries: Iterable[Entry], until: float = inf) -> None:
        """Feed a pinned view the next entries. Those past `until` are hypothetical."""
        for entry in entries:
            if entry.seq <= until:
                self.selection.until = entry.seq
            else:
                self.selection.suppose(entry)
            self.feed(Filing.of(entry))

    def move_wall(self, wall: float) -> None:
        self.wall = wall
        for reasoner in self._reasoners.values():
            _screened.pop(reasoner, None)
            reasoner.scenario.move_wall(wall)

    def reasoner(self, key: str) -> Reasoner:
        if self._amended != self.selection.journal.amended:  # Something was erased meanwhile.
            self.reset()
        if key in self._reasoners:
            (reasoner := self._reasoners[key]).scenario.tidy()
            return reasoner
        if not self.clearance.reads_scenario(key):
            raise AccessError(f"This reader may not read the scenario {scenario_label(key)!r}.")
        reasoner = self._reasoners[key] = self._load(key)
        return reasoner

    def scenarios(self) -> list[str]:
        """The keys of those in which the reader may see anything."""
        keys = [key for key in self.selection.scenarios() if key != EVERY_SCENARIO]
        if self.reader is None:
            return keys
        return [
            k
            for k in keys
            if self.clearance.reads_scenario(k) and self._has_a_part_in(self.reasoner(k).scenario)
        ]

    def batches(self, key: str, depth: int = DEFAULT_DEPTH) -> Iterator[Batch]:
        """At least one, though the scenario may have no subjects."""
        reasoner = self.reasoner(key)
        eventful = self.selection.subjects_of_events(key)
        crowd = len(reasoner.scenario.agents()) if eventful else 0
        minds = crowd ** min(depth, DEFAULT_DEPTH)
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

    def require_default_depth(self, key: str) -> None:
        """Refuse a listing that would be huge, and that nobody asked to be so."""
        scenario = self.reasoner(key).scenario
        if not scenario.clearance.sees_reality or len(scenario.agents()) <= FEW_AGENTS:
            return
        minds, count = self.reasoner(key).minds, 0
        eventful = self.selection.subjects_of_events(key)
        # Anything may be in plain sight of those who enter or look.
        for subject in minds.subjects() if None in eventful else filter(None, eventful):
            count += sum(len(minds.agents_near(slot)) ** 2 for slot in minds.plain.slots(subject))
            if count > MAX_MINDS_BY_DEFAULT:
                raise LimitError(
                    f"was not given, and 2 would list over {MAX_MINDS_BY_DEFAULT:,} nested beliefs",
                    field="depth",
                    fix="Give 1 for the agents' own beliefs, or 2 to wait for all.",
                )

    def hidden_from(self, reader: Reader, key: str) -> Iterator[Entry]:
        """The items that this view holds and another reader may not see."""
        scenario = self.reasoner(key).scenario
        clearance, governed = Clearance(reader), scenario.entries.tagged(filing.GOVERNED)
        return (entry for entry in governed if not clearance.sees(entry, scenario.presence))

    def names(self, key: str) -> NameBook:
        try:
            return self._names[key]
        except KeyError:
            book = self._names[key] = NameBook(key, proxy(self), self.reader is None)
            return book

    def earlier_names(self, key: str) -> NameBook | None:
        view = self
        while (origin := view._origin and view._origin()) and view._goes_on_from(origin):
            view = origin
            if view.names(key).is_read:
                break
        return None if view is self else view.names(key)

    def scenario(self, key: str) -> Scenario:
        return self.reasoner(key).scenario

    def left_names(self, key: str) -> tuple[NameBook, int] | None:
        return self.names_before.get(key)

    def rest(self, key: str | None = None) -> None:
        """Let go of a scenario, or of all. The names stay: they are small, and dear to read."""
        for each in {*self._names, *self._reasoners} if key is None else [key]:
            self.release(each)
            if (book := self._names.pop(each, None)) and book.is_read:
                self.names_before[each] = book, self.selection.position

    def has_loaded(self, key: str) -> bool:
        return key in self._reasoners or self._origin_holding(key) is not None

    def origin_with(self, key: str) -> "View | None":
        """The view that this is a snapshot of, while it is the same and has a scenario loaded."""
        origin = self._origin_holding(key)
        return origin if origin and self._holds_the_same_as(origin) else None

    def acceptor(self) -> Acceptor:
        if len(self._clocks) > _MOST_CLOCKS:
            self._clocks.clear()
        return Acceptor(self.selection, self._clocks, lambda key: self.reasoner(key).minds.plain)

    def feed(self, new: Filing) -> None:
        """Take an entry that has just joined the selection."""
        key, kind = new.entry.item.scenario, type(new.entry.item)
        if kind is Alias or kind is Retract:
            self.selection.forget_aliases()
            self._names.pop(key, None)
        if key == EVERY_SCENARIO:
            self._reasoners.clear()
        elif key in self._reasoners and not self._reasoners[key].feed(new):
            self.release(key)
        if key in self._names:
            self._names[key].take(new.entry)

    def take_lapses(self, key: str) -> None:
        if reasoner := self._reasoners.get(key):
            _screened.pop(reasoner, None)
            reasoner.scenario.take_lapses()

    def forget_clocks(self) -> None:
        self._clocks.clear()

    def release(self, key: str) -> None:
        self._reasoners.pop(key, None)

    def reset(self) -> None:
        self._amended, self._origin = self.selection.journal.amended, None
        self._reasoners.clear()
        self._clocks.clear()
        self._names.clear()
        self.names_before = {}
        self.selection.forget_aliases()

    def _has_a_part_in(self, scenario: Scenario) -> bool:
        agent = self.clearance.agent
        return not scenario.is_empty and (agent is None or scenario.is_agent(agent))

    def _load(self, key: str) -> Reasoner:
        if (origin := self.origin_with(key)) is None:
            return Reasoner(Scenario(key, self.selection, self.policy, self.clearance, self.wall))
        original = origin.reasoner(key)
        reasoner = Reasoner(original.scenario.fork(self.selection, self.wall))
        reasoner.minds.plain.kept.borrow_from(original.minds.plain.kept)
        return reasoner

    def _origin_holding(self, key: str) -> "View | None":
        origin = self._origin() if self._origin else None
        return origin if origin and key in origin._reasoners else None

    def _goes_on_from(self, other: "View") -> bool:
        """Whether it holds all that another does, and else only supposed entries."""
        mine, theirs = self.selection, other.selection
        return (
            mine.position == theirs.position
            and len(theirs.hypothetical) <= len(mine.hypothetical)
            and all(map(is_, theirs.hypothetical, mine.hypothetical))
        )

    def _holds_the_same_as(self, other: "View") -> bool:
        mine, theirs = self.selection, other.selection
        return mine.position == theirs.position and len(mine.hypothetical) == len(
            theirs.hypothetical
        )


# A reasoner goes whenever the journal changes in a way that views cannot be fed.
_screened: WeakKeyDictionary[Reasoner, LRUCache[Screen, View]] = WeakKeyDictionary()
