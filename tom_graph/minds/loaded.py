"""The subjects in memory: each is read from the journal at first need, then kept current."""

from bisect import insort
from collections.abc import Callable, Iterable, Sequence
from math import inf, nextafter
from typing import cast

from msgspec.structs import replace

from tom_graph.events.event import Event
from tom_graph.formats.mpai.reading import as_read_today
from tom_graph.journal import filing
from tom_graph.journal.entries import NEVER, Entry
from tom_graph.journal.filing import Filing
from tom_graph.minds.clashes import ClashBook
from tom_graph.minds.clearance import VisibleEntries
from tom_graph.minds.declarations import Declarations
from tom_graph.minds.growing import duplicate
from tom_graph.minds.presence import main_scene
from tom_graph.minds.scenes import EventIndex
from tom_graph.minds.shelf import Filed
from tom_graph.minds.subjects import SubjectIndex, by_instant
from tom_graph.values.declarations import Container, Thing
from tom_graph.values.items import Record
from tom_graph.values.time import Instant, plain_span
from tom_graph.values.variables import Variable


class SubjectIndexes(dict[str, SubjectIndex]):
    """Looking a name up loads it."""

    def __init__(
        self,
        entries: VisibleEntries,
        declarations: Declarations,
        clashes: ClashBook,
        now: Callable[[], Instant],
    ) -> None:
        self.next_arrival = NEVER
        """When the first future time that a loaded record speaks of will have come."""
        self._now = now
        self.boundaries: list[float] = []
        """The dates at which the validity of a loaded record begins or ends."""
        self._entries = entries
        self._declarations = declarations
        self._clashes = clashes
        self._loaded_ranges: list[tuple[str, str]] = []
        self._enclosers: dict[str, set[str]] = {}
        self._glimpses: dict[str, EventIndex] = {}
        self._lent: dict[str, tuple[SubjectIndex, int]] = {}
        """Another view's indexes, each good to copy for as long as it has this revision."""

    def __missing__(self, name: str) -> SubjectIndex:
        if index := self.at_hand(name):
            return index
        for first, last in self._loaded_ranges:
            if first <= name <= last:
                return self._compile(name, [])
        return self._compile(name, self._entries.selection.about(self._entries.key, name, name))

    def lend_to(self, other: "SubjectIndexes") -> None:
        other.boundaries, other.next_arrival = self.boundaries.copy(), self.next_arrival
        other._lent = self._lent | {name: (each, each.revision) for name, each in self.items()}

    def preload(self, names: Sequence[str]) -> None:
        """Load a sorted run of subjects with one query."""
        if 2 * sum(not self.at_hand(name) for name in names) < len(names):
            return  # The few that are missing cost less one by one.
        by_subject: dict[str | None, list[Entry]] = {}
        for entry in self._entries.selection.about(self._entries.key, names[0], names[-1]):
            by_subject.setdefault(filing.subject_of(entry), []).append(entry)
        for name, entries in by_subject.items():
            if name and not self.at_hand(name):
                self._compile(name, entries)
        self._loaded_ranges.append((names[0], names[-1]))

    def glimpses(self, holder: str) -> EventIndex:
        """The moves into it. They are many, and few questions need them."""
        if holder not in self._glimpses:
            moves, file = self._entries.moves_into(holder), self._entries.file
            self._glimpses[holder] = EventIndex((main_scene(move), file(move)) for move in moves)
        return self._glimpses[holder]

    def may_enclose(self, name: str) -> set[str]:
        """Whatever a name was ever inside, at any remove, in any mind or in reality."""
        found = self._enclosers.get(name)
        if found is None:
            found, pending = set(), [name]
            while pending:
                fresh = self[pending.pop()].holders - found
                found |= fresh
                pending += fresh
            self._enclosers[name] = found
        return found

    def take(self, new: Filing, filed: Filed) -> bool:
        """Add a new entry to the indexes that are loaded. The rest will read the journal.

        False if it changes how its subject's earlier ones are to be read, which drops that.
        """
        entry, shown, is_kept = new.entry, new.shown_holder, True
        self._loaded_ranges.clear()
        if new.subject and (index := self.at_hand(new.subject)):
            holders = len(index.holders)
            is_ended = entry.id in self._declarations.ended_facts
            if is_kept := not (is_ended or index.count(entry.item, new.claim)):
                self._add(index, entry, filed)
            else:
                self.drop([new.subject])
            if len(index.holders) > holders:
                self._enclosers.clear()
        if shown:
            if self.can_stand(shown) and (holder := self.at_hand(shown)):
                holder.note_glimpse()
            if shown in self._glimpses and (scene := main_scene(entry)):
                self._glimpses[shown].add(scene, filed)
        for name in new.placings:
            if index := self.at_hand(name):
                holders = len(index.holders)
                index.add_placing(entry, filed)
                if len(index.holders) > holders:
                    self._enclosers.clear()
        return is_kept

    def asked(self, message: str) -> list[Entry]:
        """The questions of a message, as far as their subjects are at hand."""
        indexes = *self.values(), *(index for index, _ in self._lent.values())
        return [
            entry
            for index in indexes
            for matter in index.matters.values()
            for entries in matter.asked.values()
            for entry in entries
            if message in cast(Event, entry.item).rests_on
        ]

    def drop(self, names: Iterable[str | None]) -> None:
        for name in filter(None, names):
            self.pop(name, None)
            self._lent.pop(name, None)
            self._glimpses.pop(name, None)
        self._loaded_ranges.clear()
        self._enclosers.clear()

    def outdated_by(self, new: Filing) -> list[str]:
        """Holders that begin to stand somewhere, as earlier moves into them become glimpses; and
        the subject of a new variable."""
        entry = new.entry
        if type(entry.item) is Variable:
            return [entry.item.subject]
        if type(entry.item) is Thing:
            return [entry.item.name] if self.at_hand(entry.item.name) else []
        names = [entry.item.name] if type(entry.item) is Container else new.placings
        return [
            name
            for name in names
            if not self.can_stand(name)
            and self.at_hand(name)
            and any(move.seq < entry.seq for move in self._entries.moves_into(name))
        ]

    def at_hand(self, name: str) -> SubjectIndex | None:
        """One that is loaded, or that can be copied."""
        if self._lent and name in self._lent:
            original, revision = self._lent.pop(name)
            if original.revision == revision:
                self[name] = duplicate(original)
                self[name].book = self._clashes
        return self.get(name)

    def _compile(self, name: str, entries: list[Entry]) -> SubjectIndex:
        index = self[name] = SubjectIndex(name, self._clashes, self._declarations.policy)
        self._lent.pop(name, None)
        for variable in self._declarations.variables_of(name):
            index.add_variable(variable)
        entries.sort(key=by_instant)
        shown = {entry.seq: as_read_today(entry) for entry in self._entries.shown(entries)}
        for entry in shown.values():
            index.count(entry.item, entry.proposition())
        for entry in entries:
            if entry.seq in shown:
                seen, end = shown[entry.seq], self._declarations.ended_facts.get(entry.id)
                self._add(index, seen, seen if end else self._entries.file(seen))
                if end:
                    index.end_fact(seen, end)
            elif self._entries.still_replaces(entry):
                index.add_successor(entry)
        for entry in self._declarations.placings.get(name, ()):
            index.add_placing(entry, self._entries.file(entry))
        for entry in self._declarations.kinds.get(name, ()):
            index.add_kind(entry)
        if self.can_stand(name) and self._entries.has_moves_into(name):
            index.note_glimpse()
        return index

    def _add(self, index: SubjectIndex, entry: Entry, filed: Filed) -> None:
        item = entry.item
        if type(item) is not Record:
            index.add(entry, filed)
            return
        if item.names_its_time and item.valid_from and item.valid_from.reading > self._now()[0]:
            self.next_arrival = min(self.next_arrival, item.valid_from.reading)
            insort(self.boundaries, item.valid_from.reading)
            entry = replace(entry, item=(item := _as_forecast(item)))
        index.add(entry, entry)
        if item.group or item.mind[-1] in self._declarations.groups:
            index.share(item)
        if item.valid_from or item.valid_until:
            for boundary in item.valid_from, item.valid_until:
                if boundary and boundary.dated:
                    insort(self.boundaries, boundary.reading)

    def can_stand(self, holder: str) -> bool:
        declarations = self._declarations
        return holder in declarations.containers or holder in declarations.placings


def _as_forecast(record: Record) -> Record:
    """Reality says nothing yet of a future time, so the claim is compared only with its like."""
    claim, start, end = record.proposition, record.valid_from, record.valid_until
    is_instant = start and end and end.reading == nextafter(start.reading, inf)
    when = str(plain_span((start, None if is_instant else end)))
    claim = replace(claim, qualifier=", ".join(filter(None, (claim.qualifier, when))))
    return replace(record, proposition=claim, valid_from=None, valid_until=None)
