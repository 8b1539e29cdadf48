"""What a reader may see and do. Nothing else decides that.

Hidden entries are left out before anything is derived, so they cannot shape an answer. A reader
who is confined to an agent is further kept from reality, from other minds, and from the items
that this agent did not perceive.
"""

import time
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from sys import maxsize

from msgspec import Struct

from tom_graph.events.event import Event
from tom_graph.events.read import Read
from tom_graph.events.say import Say
from tom_graph.events.unsay import Unsay
from tom_graph.formats.mpai_types.ur_input import FRAGMENT
from tom_graph.journal import filing
from tom_graph.journal.entries import (
    NEVER,
    Entry,
    consent_is_unclear,
    consent_is_withdrawn,
    served_until,
)
from tom_graph.journal.selection import Selection
from tom_graph.minds import shelf
from tom_graph.minds.concealment import as_seen, hidden_effect
from tom_graph.minds.growing import duplicate
from tom_graph.minds.presence import Presence, scenes_of, was_perceived
from tom_graph.minds.shelf import Filed
from tom_graph.values.declarations import Context, Group, Trust
from tom_graph.values.errors import AccessError
from tom_graph.values.items import Item, Record, Retract, Review
from tom_graph.values.names import EVERY_SCENARIO, Chain
from tom_graph.values.policy import Reader
from tom_graph.values.terms import Access
from tom_graph.values.time import FOREVER, Instant
from tom_graph.values.variables import Law, Variable


class Screen(Struct, frozen=True):
    """What a response to a user may rest on: nothing restricted, and no other's private items."""

    user: str
    keeps_confidences: bool
    """It also keeps out what reached only a named audience that the user was not in."""
    released: frozenset[str] = frozenset()
    """The ids of confidences that the user may hear all the same."""


class Clearance:
    """`reader` is None for the world's owner."""

    __slots__ = ("_screen", "agent", "hides_items", "reader", "sees_reality")

    def __init__(self, reader: Reader | None = None, screen: Screen | None = None) -> None:
        self.reader = reader
        self._screen = screen
        # Behind a screen the user's private items count, but it is not the user who reads.
        self.agent = reader.agent if reader and screen is None else None
        """The agent to whom the reader is confined."""
        self.sees_reality = self.agent is None
        self.hides_items = screen is not None
        """It may hide even items that have no `access`."""

    def reads_scenario(self, key: str) -> bool:
        allowed = self.reader.scenarios if self.reader else None
        return allowed is None or key in allowed or key == EVERY_SCENARIO

    def reads_mind(self, chain: Chain) -> bool:
        return self.agent is None or chain[:1] == (self.agent,)

    def require_mind(self, chain: Chain) -> None:
        if not self.reads_mind(chain):
            raise AccessError(f"This reader may read only minds that begin with {self.agent!r}.")

    def require_reality(self, what: str) -> None:
        if self.agent is not None:
            raise AccessError(f"A reader confined to {self.agent!r} may not read {what}.")

    def require_supposable(self, item: Item) -> None:
        """Other items are played out in reality, and would show it: a look finds what is there."""
        agent = self.agent
        if agent is None or (isinstance(item, Event) and item.shows_nothing_to(agent)):
            return
        if item.keeper != agent or isinstance(item, Context) or getattr(item, "supersedes", None):
            raise AccessError(
                f"A reader confined to {agent!r} may suppose only its own claims, records,"
                " aims, trust and leaving."
            )

    def sees(self, entry: Entry, presence: Presence) -> bool:
        """Whether the reader's answers may be derived from an entry."""
        item, reader, screen = entry.item, self.reader, self._screen
        if (
            screen
            and screen.keeps_confidences
            and entry.id not in screen.released
            and is_confidence(entry, screen.user, presence)
        ):
            return False
        if reader and item.consent and consent_is_unclear(item):
            return False
        if reader is None or item.access is None or item.access is Access.PUBLIC:
            return True
        if item.access is Access.RESTRICTED:
            return reader.restricted
        if reader.agent is None:
            return False
        if isinstance(item, Event):
            return was_perceived(entry, reader.agent, presence)
        return reader.agent in ((item.keeper,) if item.keeper else item.agents())

    def knows_of(self, entry: Entry, presence: Presence) -> bool:
        """Whether the reader may be told of an entry that it `sees`."""
        if self.agent is None or isinstance(entry.item, Variable | Law):
            return True
        if isinstance(entry.item, Record | Trust):
            return entry.item.keeper == self.agent
        return was_perceived(entry, self.agent, presence)


def is_confidence(entry: Entry, user: str, presence: Presence) -> bool:
    """Whether an entry reached only a named audience, to which the user is an outsider."""
    item = entry.item
    if item.access is Access.PUBLIC:
        return False
    if isinstance(item, Record):  # A response that was read back had an audience of one.
        sources = (justification.source or "" for justification in item.justifications)
        return item.keeper != user and any(source.startswith(FRAGMENT) for source in sources)
    if not (isinstance(item, Event) and item.names_its_audience):
        return False
    scenes = scenes_of(entry)
    # What was said in a channel is no secret from somebody who has joined it since.
    if any(user in presence.members(group, maxsize) for scene in scenes for group in scene.groups):
        return False
    return user not in item.secretly and not any(scene.has(user, presence) for scene in scenes)


_CHANGES_WHAT_IS_SHOWN = {Read, Unsay, Group, Retract}


class VisibleEntries:
    """The entries of one scenario that are in force, and that one reader may see."""

    def __init__(
        self, key: str, selection: Selection, clearance: Clearance, presence: Presence
    ) -> None:
        self.key = key
        self.selection = selection
        self.clearance = clearance
        self.presence = presence
        """As it really was. It decides who perceived a private event."""
        self.seen = presence
        """As the reader has it: the same object, until an entry that moved somebody is hidden."""
        self.served_until = NEVER
        """The wall time at which the first of those shown so far passes its retention."""
        self.shelf = shelf.Shelf(selection.journal, selection.aliases(key))
        self.revision = 0
        """Changes whenever an earlier entry may have gone, or have become known."""
        self._withheld: dict[int, str | None] | None = None

    @property
    def withheld(self) -> Mapping[int, str | None]:
        """The subject of each governed entry that is not shown, by its position."""
        if self._withheld is None:
            governed = self.selection.tagged(self.key, filing.GOVERNED)
            self._withheld = {e.seq: filing.subject_of(e) for e in governed if self.withholds(e)}
        return self._withheld

    def withholds(self, entry: Entry) -> bool:
        return filing.is_governed(entry.item) and not self.shows(entry)

    def recheck(self, entry: Entry, *, has_gone: bool = False) -> None:
        """Keep `withheld` and `revision` current, for an entry that is new or has just gone."""
        enrols = entry.staging and entry.staging.members
        changes_others = type(entry.item) in _CHANGES_WHAT_IS_SHOWN or enrols
        if changes_others or has_gone:
            self.revision += 1
        if changes_others:
            self._withheld = None
        elif self._withheld is not None and self.withholds(entry):
            self._withheld[entry.seq] = filing.subject_of(entry)

    def fork(self, selection: Selection, presence: Presence, seen: Presence) -> "VisibleEntries":
        other = VisibleEntries(self.key, selection, self.clearance, presence)
        other.seen, other.served_until = seen, self.served_until
        other._withheld = copy(self._withheld)
        return other

    def file(self, entry: Entry) -> Filed:
        """What an index is to hold for an entry: a stub, if the journal can give it again."""
        is_old_enough = shelf.KEPT_WHOLE < entry.seq <= self.selection.position
        if is_old_enough and self.seen is self.presence and isinstance(entry.item, Event):
            return self.shelf.put(entry)
        return entry

    def shows(self, entry: Entry) -> bool:
        """Whether answers may be derived from an entry."""
        item, selection = entry.item, self.selection
        if (entry.retracted_by or selection.hypothetical) and selection.is_retracted(entry):
            return False
        if (item.retention or item.consent) and not self._is_served(entry):
            return False
        if isinstance(item, Event) and item.rests_on and not all(map(self.find, item.rests_on)):
            return False
        if type(item) is Review:  # It quotes the items in dispute.
            if not self.clearance.sees_reality:
                return False
            if not all(map(self._is_served, self._found(item.rests_on))):
                return False
            if self.clearance.reader and not all(map(self.find, item.rests_on)):
                return False
        if item.access is None and not (item.consent or self.clearance.hides_items):
            return True
        if self.clearance.sees(entry, self.presence):
            return True
        return item.access is Access.PRIVATE and self._was_read_by_own_agent(entry)

    def may_conceal(self, entry: Entry) -> bool:
        """Whether an entry of the setting can give the reader another picture of who was where."""
        is_guarded = entry.item.access not in (None, Access.PUBLIC)
        return is_guarded and self.clearance.reader is not None and not self.clearance.hides_items

    def take_presence(self, entry: Entry) -> None:
        """Follow an entry of the setting, shown or not."""
        may_hide = self.may_conceal(entry)
        if may_hide and self.seen is self.presence:
            self.seen = duplicate(self.presence)
        self.presence.apply(entry)
        if self.seen is not self.presence:
            is_hidden = may_hide and not self.clearance.sees(entry, self.presence)
            self.seen.apply(hidden_effect(entry, self.seen) if is_hidden else self.as_seen(entry))

    def as_seen(self, entry: Entry) -> Entry:
        return entry if self.seen is self.presence else as_seen(entry, self.seen)

    def still_replaces(self, entry: Entry) -> bool:
        """Whether an entry that is not shown goes on ending the facts that it replaced."""
        if self.selection.is_retracted(entry) or consent_is_withdrawn(entry.item):
            return False
        reader = self.clearance.reader
        return bool(reader and reader.drops_stale_facts) or self.clearance.sees(
            entry, self.presence
        )

    def shown(self, entries: Iterable[Entry]) -> Iterable[Entry]:
        return map(self.as_seen, filter(self.shows, entries))

    def find(self, id: str) -> Entry | None:
        entry = self.selection.find(self.key, id)
        return self.as_seen(entry) if entry and self.shows(entry) else None

    def tagged(self, tag: str, after: int = 0) -> Iterable[Entry]:
        return self.shown(self.selection.tagged(self.key, tag, after))

    def moves_into(self, holder: str) -> Iterable[Entry]:
        return self.shown(self.selection.moves_into(self.key, holder))

    def has_moves_into(self, holder: str) -> bool:
        tags = map(filing.holder_tag, self.selection.spellings(self.key, holder))
        return any(any(self.tagged(tag)) for tag in tags)

    def every(self) -> Iterable[Entry]:
        return self.shown(self.selection.every(self.key))

    def knows_of(self, entry: Entry) -> bool:
        return self.clearance.knows_of(entry, self.presence) or self._was_read_by_own_agent(entry)

    def quote_of(self, entry: Entry) -> str | None:
        """The words that an entry was read from, if the reader may have them.

        A narrator's words can say who lied or who watched. So a confined reader gets only words
        of a message that it knows of.
        """
        quote = entry.item.quote
        if not quote or self.clearance.sees_reality:
            return quote
        message = self.find(getattr(entry.item, "message", None) or "")
        is_said = message and type(message.item) is Say and quote in message.item.text
        return quote if message and is_said and self.knows_of(message) else None

    def has_read_late(self, agent: str, message: Entry, until: Instant = FOREVER) -> bool:
        """Whether an agent read a message by itself, or in a backlog before it was deleted."""
        audience = message.staging and message.staging.audience
        for what in message.id, *(audience.groups if audience else ()):
            tags = (
                filing.reading_tag(name, what) for name in self.selection.spellings(self.key, agent)
            )
            for reading in (entry for tag in tags for entry in self.tagged(tag, message.seq)):
                if reading.instant <= until:
                    return not self.is_deleted(message.id, reading.seq)
        return False

    def is_deleted(self, message: str, before: float = NEVER) -> bool:
        return any(entry.seq < before for entry in self.tagged(filing.deletion_tag(message)))

    def _was_read_by_own_agent(self, entry: Entry) -> bool:
        agent, item = self.clearance.agent, entry.item
        if agent is None or not isinstance(item, Event):
            return False
        message = self.selection.find(self.key, item.rests_on[0]) if item.rests_on else entry
        return (
            message is not None and type(message.item) is Say and self.has_read_late(agent, message)
        )

    def may_list(self, entry: Entry) -> bool:
        """Whether an entry may appear in a history, retracted or not.

        A retraction or a review speaks of other items, and is as hidden as they are.
        """
        item, wall = entry.item, time.time()
        ids = item.rests_on if isinstance(item, Review) else ()
        ids = (item.target,) if isinstance(item, Retract) else ids
        return all(
            served_until(each) > wall and self.clearance.sees(each, self.presence)
            for each in (entry, *self._found(ids))
        )

    def may_hide_something(self) -> bool:
        """Whether the journal's indexes could name what the reader may not know of."""
        if self.clearance.reader is None:
            return False
        return self.clearance.hides_items or any(self.selection.tagged(self.key, filing.GOVERNED))

    def _found(self, ids: Iterable[str]) -> Iterator[Entry]:
        return filter(None, (self.selection.find(self.key, id) for id in ids))

    def _is_served(self, entry: Entry) -> bool:
        until = served_until(entry)
        if until <= time.time():
            return False
        self.served_until = min(self.served_until, until)
        return True
