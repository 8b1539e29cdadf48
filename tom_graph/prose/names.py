"""The names that a model is shown, so that it calls things what the scenario calls them."""

from collections.abc import Iterator
from itertools import islice

from tom_graph.engine.scope import Scope
from tom_graph.events.event import Event
from tom_graph.journal import filing
from tom_graph.journal.entries import Entry
from tom_graph.journal.renaming import NameRole, renamed
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.limits import MAX_NAMES_SHOWN
from tom_graph.values.meaning import value_text
from tom_graph.values.search import search_words
from tom_graph.values.terms import LOCATED_IN, Json

_LATEST_ENTRIES = 2000
_MOST_UNWITNESSED = 50
"""Subjects on which an agent's beliefs are worked out, which is far slower than reading names."""
_LONGEST_NAME = 100
_MOST_PREDICATES = 8

_Mention = tuple[str, str | None]
"""A name, and perhaps a predicate that it has."""


def known_names(scope: Scope, text: str) -> Json:
    """Those in the latest entries that the reader may know of. Where there are too many, those
    that share a word with the text come first, and then the latest."""
    with scope.engine:
        reasoner = scope.reasoner()
        scenario = reasoner.scenario
        latest = islice(scenario.selection.latest_first(scenario.key), _LATEST_ENTRIES)
        entries = list(scenario.entries.shown(latest))
        agent = scenario.clearance.agent
        predicates: dict[str, dict[str, None]] = {}
        for name, predicate in _met_by(agent, reasoner, entries) if agent else _named_in(entries):
            own = predicates.setdefault(name, {})
            if predicate and len(predicate) <= _LONGEST_NAME:
                own[predicate] = None
        words = set(search_words(text))
        names = [name for name in predicates if len(name) <= _LONGEST_NAME]
        names.sort(key=lambda name: words.isdisjoint(search_words(name)))
        known: Json = {}
        for name in names[:MAX_NAMES_SHOWN]:
            sort = _sort_of(name, reasoner)
            if sort:
                known.setdefault(sort, []).append(name)
            if predicates[name] or not sort:
                known.setdefault("subjects", {})[name] = list(predicates[name])[:_MOST_PREDICATES]
        return known


def _named_in(entries: list[Entry]) -> list[_Mention]:
    mentions: list[_Mention] = []

    def note(name: str, _: NameRole) -> str:
        mentions.append((name, None))
        return name

    for entry in entries:
        mentions += _matter_of(entry)
        renamed(entry.item, note)
    return mentions


def _met_by(agent: str, reasoner: Reasoner, entries: list[Entry]) -> Iterator[_Mention]:
    """Not every name in an event is known to those who perceived it: one may be a watcher's."""
    yield agent, None
    now, subjects = reasoner.instant(), set[str]()
    for entry in entries:
        if isinstance(event := entry.item, Event) and reasoner.scenario.entries.knows_of(entry):
            yield from _matter_of(entry)
            yield from ((actor, None) for actor in event.actors())
        elif len(subjects) < _MOST_UNWITNESSED and (subject := filing.subject_of(entry)):
            if subject in subjects:
                continue
            subjects.add(subject)  # The agent may have a record of it, or have seen it since.
            for slot in reasoner.minds.slots(subject, chain=(agent,)):
                for stance in reasoner.minds.beliefs((agent,), slot, now):
                    yield slot[:2]
                    if slot[1] == LOCATED_IN:
                        yield value_text(stance.proposition.object), None


def _matter_of(entry: Entry) -> list[_Mention]:
    subject = filing.subject_of(entry)
    predicate = getattr(entry.proposition() or entry.item, "predicate", None)
    return [(subject, predicate)] if subject else []


def _sort_of(name: str, reasoner: Reasoner) -> str | None:
    """What a name stands for is not for a confined reader to learn."""
    scenario = reasoner.scenario
    if not scenario.clearance.sees_reality:
        return None
    declared = scenario.declarations
    sorts = {"groups": declared.groups, "places": declared.places}
    for sort, names in (*sorts.items(), ("containers", declared.containers)):
        if name in names:
            return sort
    return "people" if scenario.is_agent(name) else None
