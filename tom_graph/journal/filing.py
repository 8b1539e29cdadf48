"""Under which subject and tags an entry is filed, so that a question loads only its topic."""

import sqlite3
from functools import cache
from math import inf
from typing import Any, cast

from msgspec import Struct

from tom_graph.events.asks import Asks
from tom_graph.events.event import Event
from tom_graph.events.read import Read
from tom_graph.events.say import Say
from tom_graph.events.tell import Tell
from tom_graph.events.unsay import Unsay
from tom_graph.journal import schema
from tom_graph.journal.amendments import is_blank
from tom_graph.journal.entries import Entry, served_until
from tom_graph.values.declarations import Alias
from tom_graph.values.items import Item, Names, Record, Retract, Review
from tom_graph.values.meaning import value_text
from tom_graph.values.search import search_words
from tom_graph.values.terms import (
    HIERARCHY_PREDICATES,
    IDENTITY_PREDICATES,
    LOCATED_IN,
    Access,
    Proposition,
)
from tom_graph.values.time import UNDATED_TICK

SETTING = "setting"
"""Declarations, and whatever says who was where. Every topic of the scenario depends on these.

A plain movement lacks this tag, and has only those that begin with one of the next three."""

PLACED = "setting:placed:"
ENTERED = "setting:entered:"
VIEWED = "setting:viewed:"

GOVERNED = "governed"
"""What some reader may not see, now or later."""

ALIAS = "alias"
MESSAGE = "message"
QUESTION = "question"
REVIEW = "review"
GROUP_RECORD = "group"
SOCIAL_RECORD = "social"
IDENTITY = "identity"
"""What says that two names are the same, or that one class is within another."""
_INFERRED_FROM = (*IDENTITY_PREDICATES, *HIERARCHY_PREDICATES)

COLUMNS = "scenario, id, subject, time, tick, is_event, until"


_MOST_REMEMBERED = 100_000


def holder_tag(name: str) -> str:
    """Moves into this holder, which show where it stands."""
    return "holder:" + name


def word_tag(word: str) -> str:
    return "word:" + word


def claims_tag(message_or_hearer: str) -> str:
    """The claims of a message, or of all the messages to a group."""
    return "claims:" + message_or_hearer


def reading_tag(agent: str, message_or_group: str) -> str:
    return f"read:{agent}\x1f{message_or_group}"


def deletion_tag(message: str) -> str:
    return "unsaid:" + message


class Filing(Struct, gc=False):
    """What the journal's indexes, and each view, have to know of a new entry."""

    entry: Entry
    subject: str | None
    claim: Proposition | None
    agents: Names
    placings: dict[str, str | None]
    in_setting: bool
    retracts: str | None
    shown_holder: str | None

    @classmethod
    def of(cls, entry: Entry) -> "Filing":
        item = entry.item
        if type(item) is Record:
            claim = item.proposition
            return cls(entry, claim.subject, claim, item.mind, {}, False, item.supersedes, None)
        is_event, is_setting = isinstance(item, Event), in_setting(entry)
        return cls(
            entry,
            subject_of(entry),
            entry.proposition(),
            entry.agents(),
            entry.placings() if is_setting else {},
            is_setting,
            None if is_event else entry.retracts(),
            cast(Event, item).shown_holder if is_event else None,
        )

    @property
    def speaks_of_identity(self) -> bool:
        return self.claim is not None and self.claim.predicate in _INFERRED_FROM

    def containments(self) -> list[tuple[str, str]]:
        """Each holder that it says something is in, or is not, with that thing."""
        pairs = [(at, name) for name, at in self.placings.items() if at] if self.placings else []
        if (claim := self.claim) and claim.predicate == LOCATED_IN:
            pairs.append((value_text(claim.object), claim.subject))
        return pairs

    def tags(self, format: int = schema.FORMAT_VERSION) -> list[str]:
        item, tags = self.entry.item, []
        if self.in_setting:
            tags = [SETTING] if format == 1 else _tags_of_setting(self)
        if type(item) is Record:
            if item.many:  # Nothing reads it, but the indexes of format 1 have it, and must verify.
                tags.append(f"many:{item.proposition.predicate}")
            if item.group:
                tags.append(GROUP_RECORD)
            if item.social:
                tags.append(SOCIAL_RECORD)
        elif self.shown_holder:
            tags.append(holder_tag(self.shown_holder))
        elif isinstance(item, Event) and (item.is_talk or item.rests_on or type(item) is Asks):
            tags += _tags_of_talk(item)
        elif type(item) is Review:
            tags.append(REVIEW)
        elif type(item) is Alias:
            tags.append(ALIAS)
        if self.speaks_of_identity:
            tags.append(IDENTITY)
        if is_governed(item):
            tags.append(GOVERNED)
        return tags


def is_governed(item: Item) -> bool:
    return bool(item.retention or item.consent or (item.access and item.access != Access.PUBLIC))


def subject_of(entry: Entry) -> str | None:
    item = entry.item
    if type(item) is Record:
        return item.proposition.subject
    if isinstance(item, Event):
        return item.topic
    return item.subject if type(item) is Review else None


def _tags_of_setting(filing: Filing) -> list[str]:
    entry = filing.entry
    item, staging = entry.item, entry.staging
    tags = [] if is_plain_movement(entry) else [SETTING]
    tags += [
        PLACED + name for name in (*filing.placings, *(staging.whereabouts if staging else ()))
    ]
    if staging and isinstance(item, Event):
        place = item.declared_place
        tags += [(ENTERED if h == place else VIEWED) + h for h in item.opens_to_view(staging)]
    return tags


def is_plain_movement(entry: Entry) -> bool:
    """Of an entry of the setting: all that it adds there is who went where, and who looked."""
    item, staging = entry.item, entry.staging
    if staging is None or not isinstance(item, Event) or item.access or item.distracted:
        return False
    place, views = item.declared_place, tuple(item.opens_to_view(staging))
    return (
        bool(views or staging.departures)
        and (place is None or place in views)
        and not (staging.new_container or staging.whereabouts or staging.members)
        and not is_dated_after_undated(entry)
    )


def _tags_of_talk(event: Event) -> list[str]:
    match event:
        case Say():
            return [MESSAGE, *map(word_tag, dict.fromkeys(search_words(event.text)))]
        case Read():
            return [reading_tag(event.by, event.message or event.group or "")]
        case Unsay():
            return [deletion_tag(event.message)]
        case Tell(first_said=None):
            words = dict.fromkeys(words_of_claim(event))
            return [
                *map(word_tag, words),
                *map(claims_tag, (event.message or "", *(event.to or ()))),
            ]
    return [QUESTION] if type(event) is Asks else []


def words_of_claim(tell: Tell) -> list[str]:
    """A message is found by what it claims too: "Moved to Thursday!" is about the launch."""
    return search_words(f"{tell.subject} {tell.predicate} {tell.proposition.object_text}")


def in_setting(entry: Entry) -> bool:
    item, staging = entry.item, entry.staging
    if staging is None:
        return type(item) not in (Record, Review, Retract)
    if not isinstance(item, Event):
        return type(item) not in (Record, Review)
    return bool(
        staging.arrivals
        or (item.topic is None and not item.is_talk)
        or staging.new_container
        or staging.holder_place
        or staging.whereabouts
        or staging.members
        or item.distracted
        or (item.at and is_dated_after_undated(entry))
    )


def is_dated_after_undated(entry: Entry) -> bool:
    """An event at time t that follows undated items after t. `at=t` has to reach it."""
    item = entry.item
    return entry.instant[1] >= UNDATED_TICK and item.at is not None and isinstance(item, Event)


@cache
def _insertion(prefix: str, table: str, width: int) -> str:
    return f"INSERT OR IGNORE INTO {prefix}{table} VALUES({','.join('?' * width)})"


class Indexer:
    """Gathers the rows of the index tables, to write many at a time."""

    def __init__(self, prefix: str = "", format: int = schema.FORMAT_VERSION) -> None:
        self._prefix = prefix
        self._format = format
        self._rows: dict[str, list[tuple[Any, ...]]] = {name: [] for name in schema.INDEX_TABLES}
        self._filed: set[tuple[object, ...]] = set()

    def file(self, filing: Filing) -> tuple[Any, ...]:
        """Note an entry's rows, and return its `COLUMNS`."""
        entry = filing.entry
        item, seq, rows, filed = entry.item, entry.seq, self._rows, self._filed
        scenario, subject = item.scenario, filing.subject
        until = served_until(entry) if item.retention or item.consent else inf
        for tag in filing.tags(self._format):
            rows["tags"].append((scenario, tag, seq))
        for agent in filing.agents:
            if (scenario, agent, until) not in filed:
                filed.add((scenario, agent, until))
                rows["agents"].append((scenario, agent, until, seq))
        for holder, content in filing.containments():
            if (scenario, holder, content) not in filed:
                filed.add((scenario, holder, content))
                rows["contents"].append((scenario, holder, content, seq))
        if target := filing.retracts:
            rows["retractions"].append((scenario, target, seq))
        if type(item) is Record and (item.valid_from or item.valid_until):
            for boundary in filter(None, (item.valid_from, item.valid_until)):
                rows["boundaries"].append((scenario, boundary.reading, subject, seq))
        # A blank that moved somebody still keeps earlier events from being added after it.
        is_event = isinstance(item, Event) or (is_blank(entry) and entry.staging is not None)
        time, tick = entry.instant
        lapse = None if until == inf else until
        return scenario, entry.id, subject, time, tick, int(is_event), lapse

    def write(self, db: sqlite3.Connection | sqlite3.Cursor) -> None:
        for table, rows in self._rows.items():
            if rows:
                db.executemany(_insertion(self._prefix, table, len(rows[0])), rows)
                rows.clear()
        if len(self._filed) > _MOST_REMEMBERED:
            self._filed.clear()

    def clear(self) -> None:
        """Drop what is not written, and assume nothing of what was."""
        for rows in self._rows.values():
            rows.clear()
        self._filed.clear()
