"""A scenario's events and records in the order of time, as its reader may be told of them."""

from itertools import groupby
from operator import attrgetter

from msgspec import Struct

from tom_graph.formats.languages import Text
from tom_graph.perception.roster import scenes_of
from tom_graph.reasoning.proofs.phrases import Phrases, phrasebook
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.entries import Entry
from tom_graph.values.items import Enter, Event, Leave, Names, Record, Tell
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
        and scenario.shows(entry)
        and reasoner.may_know_of(entry)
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
        if entry := scenario.find(id):
            asides: tuple[Names, Names] = (), ()
            if isinstance(entry.item, Event) and not scenario.confined_to:
                asides = entry.item.secretly, entry.item.distracted
            text = book.sentence(_told(reasoner, entry))
            moments.append(Moment(id, time_of(instant, bool(scenario.dated)), text, items, *asides))
    return moments


def _told(reasoner: Reasoner, entry: Entry) -> Text:
    item, phrases = entry.item, Phrases(reasoner.scenario)
    if isinstance(item, Record):
        return (phrases.held if item.belief else phrases.not_held)(item.mind, item.proposition)
    assert isinstance(item, Event)
    if agent := reasoner.scenario.confined_to:
        return phrases.event(_as_perceived(reasoner, entry, item, agent))
    hearers = item.to or () if isinstance(item, Tell) else ()
    return phrases.event(item, hearers[0] if len(hearers) == 1 else None)


def _as_perceived(reasoner: Reasoner, entry: Entry, event: Event, agent: str) -> Event:
    """Those who stay behind see who leaves their own place, and not where they go."""
    if not isinstance(event, Enter | Leave) or agent in event.who or not entry.staging:
        return event
    roster = reasoner.scenario.roster
    places = {scene.place for scene in scenes_of(entry) if scene.perceived_by(agent, roster)}
    if None in places or (isinstance(event, Enter) and event.place in places):
        return event
    departures = entry.staging.departures
    return Leave(who=tuple(who for who in event.who if departures.get(who) in places))
