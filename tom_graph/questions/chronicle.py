"""A scenario's events and records in the order of time, as its reader may be told of them."""

from itertools import groupby
from operator import attrgetter

from msgspec import Struct

from tom_graph.events.event import Event
from tom_graph.journal.entries import Entry
from tom_graph.language.phrases import Phrases, phrasebook
from tom_graph.minds.presence import scenes_of
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.items import Item, Names, Record
from tom_graph.values.text import Text
from tom_graph.values.time import Instant, Time, time_of

Mark = tuple[Instant, str, int]
"""An instant, the id of its first item, and how many items it has."""


class Moment(Struct, frozen=True):
    """An event, or the records that share one instant."""

    id: str
    """A value for `at`."""
    at: Time | None
    text: str
    """The first item, in English."""
    items: int
    secretly: Names = ()
    distracted: Names = ()


def marks_of(reasoner: Reasoner) -> list[Mark]:
    recalled = reasoner.recall(marks_of)
    if isinstance(recalled, list):
        return recalled
    scenario, instant_of = reasoner.scenario, attrgetter("instant")
    entries = [
        entry
        for entry in scenario.selection.every(scenario.key)
        if isinstance(entry.item, Event | Record)
        and scenario.entries.shows(entry)
        and reasoner.scenario.entries.knows_of(entry)
    ]
    marks: list[Mark] = []
    for instant, group in groupby(sorted(entries, key=instant_of), instant_of):
        first, *rest = group
        marks.append((instant, first.id, 1 + len(rest)))
    reasoner.remember(marks_of, marks, scenario.now())
    return marks


def moments_at(reasoner: Reasoner, marks: list[Mark]) -> list[Moment]:
    scenario = reasoner.scenario
    book, moments = phrasebook(scenario), []
    for instant, id, items in marks:
        if entry := scenario.entries.find(id):
            asides: tuple[Names, Names] = (), ()
            if isinstance(entry.item, Event) and scenario.clearance.sees_reality:
                asides = entry.item.secretly, entry.item.distracted
            text = book.sentence(_told(reasoner, entry))
            moments.append(Moment(id, time_of(instant, bool(scenario.dated)), text, items, *asides))
    return moments


def _told(reasoner: Reasoner, entry: Entry) -> Text:
    item: Item = entry.item
    phrases = Phrases(reasoner.scenario)
    if isinstance(item, Record):
        return (phrases.held if item.belief else phrases.not_held)(item.mind, item.proposition)
    assert isinstance(item, Event)
    if agent := reasoner.scenario.clearance.agent:
        presence = reasoner.scenario.presence
        places = {scene.place for scene in scenes_of(entry) if scene.perceived_by(agent, presence)}
        if entry.staging and None not in places and agent not in item.actors():
            item = item.as_seen_from(places, entry.staging)
        return item.words(phrases)
    hearers = item.hearers or ()
    return item.words(phrases, hearers[0] if len(hearers) == 1 else None)
