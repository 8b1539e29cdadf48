"""In a long scenario most of the setting is comings and goings. Those are read name by name."""

from collections.abc import Iterator

from tom_graph.journal import filing
from tom_graph.journal.entries import Entry
from tom_graph.minds.clearance import VisibleEntries
from tom_graph.minds.declarations import Declarations
from tom_graph.minds.presence import Itinerary, viewing_scene
from tom_graph.minds.scenes import EventIndex
from tom_graph.minds.shelf import Entries

_READ_AT_ONCE = 2000


def load_setting(entries: VisibleEntries, declarations: Declarations) -> None:
    selection, key = entries.selection, entries.key
    outline = _outline(entries) if selection.has_long_setting(key, _READ_AT_ONCE) else None
    histories = entries.presence.itineraries, declarations.placings, declarations.views
    for each in histories:
        each.is_skimming = outline is not None
    for entry in selection.setting(key) if outline is None else outline:
        entries.take_presence(entry)
        if entries.shows(entry):
            declarations.add(seen := entries.as_seen(entry), entries.file(seen))
        if entry.ended_facts:
            declarations.ended_facts |= dict.fromkeys(entry.ended_facts, entry.instant)
    for each in histories:
        each.is_skimming = False
    read_the_rest_from(entries, declarations)


def read_the_rest_from(entries: VisibleEntries, declarations: Declarations) -> None:
    def tagged(name: str, *prefixes: str) -> list[Entry]:
        return entries.selection.filed_under(entries.key, name, *prefixes)

    def itinerary(agent: str) -> Itinerary:
        return Itinerary.of(agent, tagged(agent, filing.PLACED))

    def placings(name: str) -> Entries:
        shown = entries.shown(tagged(name, filing.PLACED))
        return Entries(entries.file(entry) for entry in shown if name in entry.placings())

    def views(holder: str) -> EventIndex:
        viewings = entries.shown(tagged(holder, filing.ENTERED, filing.VIEWED))
        return EventIndex((viewing_scene(entry), entries.file(entry)) for entry in viewings)

    entries.presence.itineraries.read = itinerary
    declarations.placings.read, declarations.views.read = placings, views


def _outline(entries: VisibleEntries) -> list[Entry] | None:
    """All of the setting but its plain movements, of which there are enough to give every name.

    None if a reader's picture of who was where has to be worked out step by step.
    """
    selection, key = entries.selection, entries.key
    found = {entry.seq: entry for entry in selection.tagged(key, filing.SETTING)}
    if any(map(entries.may_conceal, found.values())):
        return None
    for tag, first in selection.first_movements(key):
        found |= {entry.seq: entry for entry in _until_one_counts(entries, tag, first)}
    found |= {entry.seq: entry for entry in selection.supposed(key) if filing.in_setting(entry)}
    return [found[seq] for seq in sorted(found)]


def _until_one_counts(entries: VisibleEntries, tag: str, first: Entry) -> Iterator[Entry]:
    def counts(entry: Entry) -> bool:
        return filing.is_plain_movement(entry) and entries.shows(entry)

    yield first
    if not counts(first):
        for entry in entries.selection.tagged(entries.key, tag):
            if counts(entry):
                yield entry
                return
