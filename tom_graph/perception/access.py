"""Which entries a reader's answers may be derived from."""

from tom_graph.formats.times import expiry
from tom_graph.journal.selection import Selection
from tom_graph.perception.roster import Roster, scenes_of
from tom_graph.values.aims import Attitude
from tom_graph.values.contexts import Context
from tom_graph.values.entries import Entry
from tom_graph.values.items import Event, Item, Leave, Record, Retract, Review, Tell, Trust
from tom_graph.values.policy import Reader
from tom_graph.values.terms import Access

NEVER = float("inf")

_NO_CONSENT = ("withdrawn", "denied")


def served_until(entry: Entry) -> float:
    """The wall time at which an entry stops being served to anybody, the owner included."""
    item = entry.item
    if consent_is_withdrawn(item):
        return -NEVER
    until = expiry(item.retention, entry.stored) if item.retention else None
    return NEVER if until is None else until


def consent_is_withdrawn(item: Item) -> bool:
    return item.consent is not None and item.consent.strip().casefold() in _NO_CONSENT


def may_see(reader: Reader | None, entry: Entry, roster: Roster) -> bool:
    """`reader` is None for the world's owner."""
    item = entry.item
    if reader is None or item.access is None or item.access is Access.PUBLIC:
        return True
    if item.access is Access.RESTRICTED:
        return reader.restricted
    if reader.agent is None:
        return False
    if isinstance(item, Event):
        return any(scene.perceived_by(reader.agent, roster) for scene in scenes_of(entry))
    if isinstance(item, Attitude):
        return item.chain[0] == reader.agent
    if isinstance(item, Trust):
        return item.hearer == reader.agent
    return reader.agent in (item.mind[:1] if isinstance(item, Record | Context) else item.agents())


def may_suppose(agent: str, item: Item) -> bool:
    """What a reader confined to an agent may suppose: its own words, thoughts and leaving.

    Anything else is played out in reality, and would show it: a supposed look finds what is there.
    """
    if isinstance(item, Tell):
        return item.speaker == agent
    if isinstance(item, Leave):
        return item.who == (agent,)
    if isinstance(item, Attitude):
        return item.chain[0] == agent
    if isinstance(item, Trust):
        return item.hearer == agent
    return isinstance(item, Record) and item.mind[0] == agent and not item.supersedes


def may_list(
    reader: Reader | None, entry: Entry, roster: Roster, selection: Selection, wall: float
) -> bool:
    """Whether an entry may appear in a history, retracted or not.

    A retraction or a review speaks of other items, and is as hidden as they are.
    """
    item = entry.item
    ids = item.rests_on if isinstance(item, Review) else ()
    ids = (item.target,) if isinstance(item, Retract) else ids
    entries = [entry, *filter(None, (selection.find(item.scenario, id) for id in ids))]
    return all(served_until(each) > wall and may_see(reader, each, roster) for each in entries)
