"""A scenario's events and records in the order of time, as its reader may be told of them."""

from bisect import bisect_left, bisect_right
from operator import attrgetter, itemgetter
from weakref import WeakKeyDictionary

from msgspec import Struct

from tom_graph.engine.scope import Scope, When
from tom_graph.events.event import Event
from tom_graph.events.say import Say
from tom_graph.events.set import Set
from tom_graph.events.tell import Tell
from tom_graph.journal.entries import Entry
from tom_graph.language.phrases import Phrases, phrasebook
from tom_graph.minds.clearance import VisibleEntries
from tom_graph.minds.presence import main_scene, scenes_of
from tom_graph.questions.browsing.pages import require_counts
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.items import Item, Names, Record
from tom_graph.values.text import MOST_NAMED, Text
from tom_graph.values.time import Instant, Time, time_of

_Mark = tuple[Instant, list[str]]
"""An instant, and the ids of its items."""


class _Marks(Struct):
    """Those of a running world are added to, for as long as no earlier entry changes."""

    revision: int
    position: int
    every: list[_Mark]


_marked: WeakKeyDictionary[VisibleEntries, _Marks] = WeakKeyDictionary()


class Moment(Struct, frozen=True):
    """An event, or the records that share one instant."""

    id: str
    """A value for `at`."""
    at: Time | None
    text: str
    """The first item, in English."""
    items: int
    others: list[str]
    """As many of the other items as were asked for."""
    by: Names = ()
    """Who acted, if the text does not name them all."""
    hearers: Names = ()
    is_lie: bool = False
    """This and the rest are kept from a reader who is confined to an agent."""
    witnesses: Names = ()
    secretly: Names = ()
    distracted: Names = ()
    unread: Names = ()
    read_late: Names = ()


class Chronicle(Struct, frozen=True):
    """A run of a scenario's moments."""

    moments: list[Moment]
    first: int
    """The number of the first of them, from 0."""
    current: int
    """That of the one asked for; -1 if the time is before them all."""
    total: int


def chronicle(
    scope: Scope, *, at: When | None, number: int | None, around: int, unfold: int
) -> Chronicle:
    require_counts(number=number, around=around, unfold=unfold)
    with scope.engine:
        reasoner = scope.reasoner()
        marks = _marks_of(reasoner.scenario.entries)
        if number is None:
            number = bisect_right(marks, reasoner.instant(at), key=itemgetter(0)) - 1
        current = min(number, len(marks) - 1)
        first = max(0, min(current - around, len(marks) - 2 * around - 1))
        moments = [
            _moment(reasoner, mark, unfold if place == current else 0)
            for place, mark in enumerate(marks[first : first + 2 * around + 1], first)
        ]
        return Chronicle(moments, first, current, len(marks))


def in_words(reasoner: Reasoner, entry: Entry) -> str:
    """An event or a record that the reader knows of."""
    sentence = phrasebook(reasoner.scenario).sentence(_told(reasoner, entry))
    return sentence[:-1] if sentence.endswith((".”.", "!”.", "?”.")) else sentence


def is_lie(reasoner: Reasoner, entry: Entry) -> bool:
    """A confined reader is never told so."""
    return (
        isinstance(entry.item, Tell)
        and reasoner.scenario.clearance.sees_reality
        and reasoner.minds.plain.hearing.utterance(entry).is_lie
    )


def _marks_of(entries: VisibleEntries) -> list[_Mark]:
    selection, marks = entries.selection, _marked.pop(entries, None)
    if marks and marks.revision == entries.revision:
        new = selection.since(entries.key, marks.position)
    else:
        marks, new = _Marks(entries.revision, 0, []), selection.every(entries.key)
    every = marks.every
    for entry in sorted(new, key=attrgetter("instant")):
        if (
            isinstance(entry.item, Event | Record)
            and entries.shows(entry)
            and entries.knows_of(entry)
        ):
            index = bisect_left(every, entry.instant, key=itemgetter(0))
            if index == len(every) or every[index][0] != entry.instant:
                every.insert(index, (entry.instant, []))
            every[index][1].append(entry.id)
    marks.position = selection.position + len(selection.hypothetical)
    _marked[entries] = marks
    return every


def _moment(reasoner: Reasoner, mark: _Mark, unfold: int) -> Moment:
    (instant, ids), scenario = mark, reasoner.scenario
    entries = list(filter(None, map(scenario.entries.find, ids[: 1 + unfold])))
    text, *others = [in_words(reasoner, entry) for entry in entries] or [""]
    time = time_of(instant, bool(scenario.dated))
    parts = _parts(reasoner, entries[0]) if entries else {}
    lied = bool(entries) and is_lie(reasoner, entries[0])
    return Moment(ids[0], time, text, len(ids), others, is_lie=lied, **parts)


def _parts(reasoner: Reasoner, entry: Entry) -> dict[str, Names]:
    """Who had which part in an event, by the fields of a moment."""
    event, scenario = entry.item, reasoner.scenario
    if not isinstance(event, Event):
        return {}
    actors, parts = event.actors(), {}
    if isinstance(event, Set) or (event.hearers is None and len(actors) > MOST_NAMED):
        parts["by"] = actors
    if event.hearers and not (isinstance(event, Tell) and len(event.hearers) == 1):
        parts["hearers"] = event.hearers
    if not scenario.clearance.sees_reality:  # Of a crowd, it may have seen only some come or go.
        return {} if event.moves_agents else parts
    if isinstance(event, Tell | Say) and event.hearers is None and (scene := main_scene(entry)):
        parts["hearers"] = tuple(sorted(scene.present(scenario.presence) - {event.speaker}))
    is_late = isinstance(event, Tell) and event.first_said
    return parts | {
        "witnesses": event.witnesses or (),
        "read_late" if is_late else "secretly": event.secretly,
        "distracted": event.distracted,
        "unread": getattr(event, "unread", ()),
    }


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
    hearers = item.hearers or ()
    return item.words(phrases, hearers[0] if len(hearers) == 1 else None)
