"""The dossiers of one scenario: loaded when first needed, and then kept up to date."""

from bisect import insort
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING

from tom_graph.journal import filing
from tom_graph.perception.copying import duplicate
from tom_graph.perception.dossier import Dossier
from tom_graph.perception.setting import placed_by
from tom_graph.values.entries import Entry
from tom_graph.values.items import Container, Move, Record

if TYPE_CHECKING:
    from tom_graph.perception.scenario import Scenario

_in_order = attrgetter("instant", "seq")


class Dossiers(dict[str, Dossier]):
    """Looking a name up loads it."""

    def __init__(self, scenario: "Scenario") -> None:
        self.boundaries: list[float] = []
        """The dates to come at which the validity of a loaded record begins or ends."""
        self._scenario = scenario
        self._loaded_ranges: list[tuple[str, str]] = []
        self._enclosers: dict[str, set[str]] = {}
        self._lent: dict[str, tuple[Dossier, int]] = {}
        """Another view's dossiers, each good to copy for as long as it has this revision."""

    def __missing__(self, name: str) -> Dossier:
        if dossier := self._at_hand(name):
            return dossier
        for first, last in self._loaded_ranges:
            if first <= name <= last:
                return self._compile(name, [])
        return self._compile(name, self._scenario.selection.about(self._scenario.key, name, name))

    def lend_to(self, other: "Dossiers") -> None:
        other.boundaries = self.boundaries.copy()
        other._lent = self._lent | {name: (each, each.revision) for name, each in self.items()}

    def preload(self, names: Sequence[str]) -> None:
        """Load a sorted run of subjects with one query."""
        if all(map(self._at_hand, names)):
            return
        by_subject: dict[str | None, list[Entry]] = {}
        for entry in self._scenario.selection.about(self._scenario.key, names[0], names[-1]):
            by_subject.setdefault(filing.subject_of(entry), []).append(entry)
        for name, entries in by_subject.items():
            if name and name not in self:
                self._compile(name, entries)
        self._loaded_ranges.append((names[0], names[-1]))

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

    def take(self, entry: Entry, in_setting: bool) -> None:
        """Add a new entry to the dossiers that are loaded. The rest will read the journal."""
        self._loaded_ranges.clear()
        item, subject = entry.item, filing.subject_of(entry)
        if subject and (dossier := self._at_hand(subject)):
            holders = len(dossier.holders)
            self._add(dossier, entry)
            if len(dossier.holders) > holders:
                self._enclosers.clear()
        if type(item) is Move and self._can_stand(item.to) and (holder := self._at_hand(item.to)):
            holder.add_glimpse(entry)
        for name in placed_by(entry) if in_setting else ():
            if dossier := self._at_hand(name):
                dossier.add_placing(entry)
                self._enclosers.clear()

    def drop(self, names: Iterable[str | None]) -> None:
        for name in filter(None, names):
            self.pop(name, None)
            self._lent.pop(name, None)
        self._loaded_ranges.clear()
        self._enclosers.clear()

    def outdated_by(self, entry: Entry) -> list[str]:
        """Holders that begin to stand somewhere. Earlier moves into them become glimpses."""
        names = [entry.item.name] if type(entry.item) is Container else placed_by(entry)
        return [
            name
            for name in names
            if not self._can_stand(name)
            and self._at_hand(name)
            and any(move.seq < entry.seq for move in self._scenario.tagged(filing.holder_tag(name)))
        ]

    def _at_hand(self, name: str) -> Dossier | None:
        """One that is loaded, or that can be copied."""
        if self._lent and name in self._lent:
            original, revision = self._lent.pop(name)
            if original.revision == revision:
                self[name] = duplicate(original)
                self[name].clashes = self._scenario.clashes
        return self.get(name)

    def _compile(self, name: str, entries: list[Entry]) -> Dossier:
        scenario = self._scenario
        dossier = self[name] = Dossier(name, scenario.clashes)
        self._lent.pop(name, None)
        entries.sort(key=_in_order)
        for entry in filter(scenario.shows, entries):
            self._add(dossier, entry)
        for entry in scenario.setting.placings.get(name, ()):
            dossier.add_placing(entry)
        if self._can_stand(name):
            for entry in scenario.tagged(filing.holder_tag(name)):
                dossier.add_glimpse(entry)
        return dossier

    def _add(self, dossier: Dossier, entry: Entry) -> None:
        dossier.add(entry)
        item = entry.item
        if type(item) is not Record:
            return
        if item.group or item.mind[-1] in self._scenario.setting.groups:
            dossier.share(item)
        if item.valid_from or item.valid_until:
            for boundary in item.valid_from, item.valid_until:
                if boundary and boundary.dated and boundary.reading > self._scenario.latest[0]:
                    insort(self.boundaries, boundary.reading)

    def _can_stand(self, holder: str) -> bool:
        setting = self._scenario.setting
        return holder in setting.containers or holder in setting.placings
