"""The few entries that concern one agent among many, as a user among a chat bot's users.

Whatever reaches somebody who has never been in a place has to name them, or a group of theirs.
SQLite finds those entries many times as quickly as all could be read.
"""

from itertools import islice
from weakref import WeakKeyDictionary

from tom_graph.events.event import Event
from tom_graph.journal import filing
from tom_graph.journal.entries import Entry
from tom_graph.minds.scenario import Scenario
from tom_graph.values.declarations import Container, Group, Thing
from tom_graph.values.items import Record

_MOST_ENTRIES = 2000
_MOST_GROUPS = 20
_MOST_SEARCHES = 12
"""So many cost about what loading every subject does, which then serves everybody."""

_searches: WeakKeyDictionary[Scenario, int] = WeakKeyDictionary()


def within_earshot(scenario: Scenario, agent: str) -> list[Entry] | None:
    """At least those that can shape a mind that begins with the agent, hidden ones included.

    None if others can too, or if they are not few.
    """
    presence, declarations = scenario.entries.presence, scenario.declarations
    if scenario.infers or declarations.variables or agent in presence.itineraries:
        return None
    groups = presence.groups_of(agent)
    groups.update(group.name for _, group in declarations.declared(Group) if agent in group.members)
    if len(groups) > _MOST_GROUPS:
        return None
    naming = scenario.selection.spelling_out(scenario.key, agent, *groups)
    entries = list(islice(naming, _MOST_ENTRIES + 1))
    return None if len(entries) > _MOST_ENTRIES or any(map(_reaches_further, entries)) else entries


def subjects_within_earshot(scenario: Scenario, agent: str) -> set[str] | None:
    entries = within_earshot(scenario, agent)
    return None if entries is None else set(filter(None, map(filing.subject_of, entries)))


def subjects_to_list(scenario: Scenario, agent: str) -> set[str] | None:
    """Those on which an agent's minds may hold anything. None if to go through all is quicker."""
    searches = _searches[scenario] = _searches.get(scenario, 0) + 1
    if searches > _MOST_SEARCHES or scenario.is_mostly_loaded:
        return None
    return subjects_within_earshot(scenario, agent)


def _reaches_further(entry: Entry) -> bool:
    """It may show more than its own subject, or put the agent in a group."""
    item = entry.item
    if isinstance(item, Event):
        return filing.in_setting(entry) or bool(item.shown_holder)
    if type(item) is Record:
        return bool(item.social or item.group)
    return type(item) in (Thing, Container)
