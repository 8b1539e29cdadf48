"""One scenario as one reader may see it: loaded from the journal as questions need it."""

import time
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tom_graph.events.asks import Asks
from tom_graph.events.event import Event
from tom_graph.events.say import Say
from tom_graph.journal import filing
from tom_graph.journal.entries import NEVER, Entry, is_ahead
from tom_graph.journal.filing import Filing
from tom_graph.journal.selection import Selection
from tom_graph.minds import shelf
from tom_graph.minds.agents import KnownAgents
from tom_graph.minds.clashes import ClashBook, Clashes
from tom_graph.minds.clearance import Clearance, VisibleEntries
from tom_graph.minds.declarations import Declarations, note_act
from tom_graph.minds.eras import Eras
from tom_graph.minds.growing import duplicate
from tom_graph.minds.loaded import SubjectIndexes
from tom_graph.minds.movements import load_setting, read_the_rest_from
from tom_graph.minds.presence import Presence
from tom_graph.minds.scenes import EventIndex
from tom_graph.minds.society import Society
from tom_graph.minds.subjects import PredicateIndex, SubjectIndex
from tom_graph.values.declarations import (
    Alias,
    Exclusive,
    Group,
    Ontology,
    PolicyChange,
    Predicate,
    Rule,
    Trust,
)
from tom_graph.values.items import Record, Retract, Review
from tom_graph.values.names import EVERY_SCENARIO
from tom_graph.values.policy import Policy
from tom_graph.values.terms import LOCATED_IN, Slot
from tom_graph.values.time import BEGINNING, UNDATED_TICK, Instant

if TYPE_CHECKING:
    from tom_graph.minds.worlds.possibilities import Possibilities

STANCE = "stance"
"""The word that begins the ids of inferred records."""

_SECONDS_TO_FADE = 1
_MOST_LAPSES = 5000
_MOST_INDEXES = 20_000
_CHANGES_CLASHES = {Predicate, Exclusive, PolicyChange}
_ABOUT_ITEMS = {Review, Retract}


class Scenario:
    _agents: KnownAgents
    _served_from: float
    _shared_until: float
    """When the first of the declarations for every scenario lapses."""
    _society: Society | None
    _possibilities: "Possibilities | None"
    entries: VisibleEntries
    clash_book: ClashBook
    indexes: SubjectIndexes
    presence: Presence
    latest: Instant
    has_identities: bool
    """Something in it says that two names are the same."""

    def __init__(
        self,
        key: str,
        selection: Selection,
        policy: Policy,
        clearance: Clearance,
        wall: float | None = None,
    ) -> None:
        self.key = key
        self.selection = selection
        self.clearance = clearance
        self.version = 0
        """Changes with every entry."""
        self.eras = Eras()
        self.opening_policy = policy
        self._wall = wall
        self._stance_ids = -1, set[str]()
        self._load()

    @property
    def is_empty(self) -> bool:
        return self.latest == BEGINNING and self.dated is None

    @property
    def infers(self) -> bool:
        """Whether axioms, rules or identities apply. They can join any of its subjects."""
        declared = self.declarations.declared
        return bool(self.has_identities or declared(Ontology) or declared(Rule))

    @property
    def society(self) -> Society:
        if self._society is None:
            groups = (entry for entry, _ in self.declarations.declared(Group))
            self._society = Society((*groups, *self.entries.tagged(filing.SOCIAL_RECORD)))
        return self._society

    @property
    def possibilities(self) -> "Possibilities":
        """Only for a scenario that has variables."""
        if self._possibilities is None:
            from tom_graph.minds.worlds import possibilities  # It loads OxiDD.

            self._possibilities = possibilities.Possibilities(self.declarations, self.entries)
        return self._possibilities

    @property
    def is_mostly_loaded(self) -> bool:
        """Going by the agents and containers that were placed, or else by all subjects."""
        names = self.declarations.placings or self.selection.subjects(self.key)
        return 2 * sum(name in self.indexes for name in names) > len(names)

    def acts(self, agent: str) -> Iterator[Entry]:
        """An agent's going, looking and waiting, latest first."""
        declarations = self.declarations
        if declarations.acts is None:
            declarations.acts = {}
            for entry in self.entries.shown(self.selection.setting(self.key)):
                note_act(declarations.acts, entry, self.entries.file(entry))
        return reversed(declarations.acts.get(agent, ()))

    def has_records(self, slot: Slot) -> bool:
        """These name minds of any depth, and periods."""
        matter = self.matter(slot)
        return matter is not None and bool(matter.stated)

    def tidy(self) -> None:
        """Between questions: let go of what has passed its retention, and of excess memory."""
        if len(self.entries.shelf) > shelf.MOST_AT_HAND:
            self.entries.shelf.clear()
        if self.entries.served_until != NEVER and time.time() >= self.entries.served_until:
            self.take_lapses()
        elif len(self.indexes) > _MOST_INDEXES or (
            self.indexes.next_arrival != NEVER and self.indexes.next_arrival <= self.now()[0]
        ):
            self.release()

    def now(self) -> Instant:
        """The latest item's instant; on a date clock, the wall time if that is later."""
        if not self.dated or self.declarations.policy.clock == "story":
            return self.latest
        return max(self.latest, (self._wall or time.time(), 0))

    def move_wall(self, wall: float) -> None:
        self._wall = wall
        self.version += 1

    def end_of(self, reading: float) -> Instant:
        """The last instant that is at a clock reading, and not just after it."""
        return reading, self.declarations.last_dated_tick.get(reading, UNDATED_TICK - 1)

    def next_boundary(self, asked_at: Instant) -> float:
        """The wall time at which answers about now may change though nothing is added."""
        if self.dated and self.declarations.policy.memory:  # Any belief may fade at any time.
            return time.time() + _SECONDS_TO_FADE
        index = bisect_right(self.indexes.boundaries, asked_at[0])
        return min([self.entries.served_until, *self.indexes.boundaries[index : index + 1]])

    def is_agent(self, name: str) -> bool:
        return name in self._agents.found or self._agents.look_up(name)

    def agents(self) -> set[str]:
        return self._agents.every()

    def players(self) -> set[str]:
        """Those who know of the variables, as far as the reader may know of them."""
        own = self.clearance.agent
        if own is None:
            return self.agents()
        known = filter(self.entries.knows_of, self.declarations.openings)
        return {own}.union(*(entry.agents() for entry in known))

    def nameable_agents(self) -> list[str]:
        """Those whom the reader may list, in order."""
        own = self.clearance.agent
        return [own] if own else sorted(self.agents())

    def stance_ids(self) -> set[str]:
        """The ids of its items that look like those of inferred records."""
        if self._stance_ids[0] != self.version:
            entries = filter(self.entries.shows, self.selection.with_id_prefix(self.key, STANCE))
            self._stance_ids = self.version, {entry.id for entry in entries}
        return self._stance_ids[1]

    def subjects(self) -> dict[str, int]:
        """Every name that may have stances on it, in order, with a measure of how many."""
        sizes = self.selection.subjects(self.key)
        for subject, count in Counter(self.entries.withheld.values()).items():
            if subject:
                sizes[subject] -= count
                if not sizes[subject]:  # Even its name is hidden.
                    del sizes[subject]
        for name, entries in self.declarations.placings.items():
            sizes[name] = sizes.get(name, 0) + len(entries)
        for subject, _, _ in self.declarations.variables:
            sizes[subject] = sizes.get(subject, 0) + 1
        for name in self.declarations.kinds:
            sizes[name] = sizes.get(name, 0) + 1
        return dict(sorted(sizes.items()))

    def names_that(self, fitting: Callable[[set[str]], Iterable[str]]) -> set[str]:
        """Of `subjects` and `agents`. It reads the entries only of those that fit."""
        selection, declarations = self.selection, self.declarations
        variables = (subject for subject, _, _ in declarations.variables)
        declared = {*declarations.placings, *declarations.kinds, *variables}
        possible = declared.union(selection.subjects(self.key), selection.agents(self.key))
        return {
            name
            for name in fitting(possible)
            if name in declared
            or not all(map(self.entries.withholds, selection.about(self.key, name, name)))
            or self.is_agent(name)
        }

    def subject(self, name: str) -> SubjectIndex:
        return self.indexes[name]

    def matter(self, slot: Slot) -> PredicateIndex | None:
        """None if no item bears on the slot."""
        return self.indexes[slot[0]].matters.get(slot)

    def glimpses(self, slot: Slot, matter: PredicateIndex) -> EventIndex | None:
        return self.indexes.glimpses(slot[0]) if matter.is_glimpsed else None

    def clashes(self, slot: Slot) -> Clashes:
        return self.indexes[slot[0]].clashes_of(slot[1])

    def may_enclose(self, name: str) -> set[str]:
        return self.indexes.may_enclose(name)

    def release(self) -> None:
        """Free the memory that indexes hold. They are loaded again when needed."""
        self.indexes = SubjectIndexes(self.entries, self.declarations, self.clash_book, self.now)
        self.eras.end()

    def fork(self, selection: Selection, wall: float | None) -> "Scenario":
        """The same, for a selection that holds the same entries now and will go its own way."""
        other = copy(self)
        other.selection, other._wall, other._society, other.eras = selection, wall, None, Eras()
        other.presence, other.declarations = duplicate(self.presence), duplicate(self.declarations)
        is_whole = self.presence is self.entries.presence
        real = other.presence if is_whole else duplicate(self.entries.presence)
        other.entries = self.entries.fork(selection, real, other.presence)
        read_the_rest_from(other.entries, other.declarations)
        other.clash_book = ClashBook(other.declarations)
        other._agents = self._agents.fork(other.entries, other.declarations)
        if self._possibilities:
            other._possibilities = self._possibilities.fork(other.declarations, other.entries)
        other.release()
        other.eras.settled = self.latest  # It may borrow timelines too.
        self.indexes.lend_to(other.indexes)
        return other

    def trust(self, hearer: str, speaker: str, instant: Instant) -> float:
        entry = self.declarations.trust_declaration(hearer, speaker, instant)
        if entry and isinstance(entry.item, Trust):
            return entry.item.level
        policy = self.declarations.policy
        if policy.trust_by_authority or policy.trust_by_role or policy.trust_by_relation:
            return self.society.trust(hearer, speaker, instant, policy)
        return policy.default_trust

    def feed(self, new: Filing) -> None:
        """Take an entry that has just joined the selection."""
        self.version += 1
        entries, entry = self.entries, self.selection.aliased(new.entry)
        kind = type(entry.item)
        if kind is Alias or entry.ended_facts or (new.retracts and not self._drop(new.retracts)):
            return self._load()
        if new.in_setting:
            if entries.may_conceal(entry) and self.presence is entries.presence:
                return self._load()
            entries.take_presence(entry)
        entries.recheck(entry)
        if not entries.shows(entry):
            return self._load() if entries.still_replaces(entry) else None
        if (entry := entries.as_seen(entry)) is not new.entry:
            new = replace(Filing.of(entry), in_setting=new.in_setting)
        item, filed = entry.item, entries.file(entry)
        if kind is Group or (type(item) is Record and item.social):
            self._join_society(entry)
        self.has_identities |= new.speaks_of_identity
        if not (known := self._agents.found).issuperset(new.agents):
            # A person's absence is seen where a thing's is not, so it matters who is one.
            if any(map(self.indexes.at_hand, set(new.agents) - known)):
                self.eras.end()
            known.update(new.agents)
        self._note_time(entry)
        if entry.instant <= self.eras.settled and kind not in _ABOUT_ITEMS:
            self._change_past(entry)
        if new.in_setting:
            if outdated := self.indexes.outdated_by(new):
                self.indexes.drop(outdated)
                self.eras.end()
            self.declarations.add(entry, filed)
        if self._possibilities:
            self._possibilities.take(entry)
        if kind in _CHANGES_CLASHES:
            self.clash_book.forget()
            return self._load() if getattr(item, "clock", None) else self.release()
        if not self.indexes.take(new, filed):
            self._change_past(entry)
        return None

    def take_lapses(self) -> None:
        """Let go of the entries whose retention has run out."""
        since, self._served_from = self._served_from, time.time()
        ids, due = self.selection.journal.lapses_in(self.key, since, self._served_from)
        self.version += 1
        self.entries.served_until = min(due, self._shared_until)
        is_spared = self._served_from < self._shared_until and self._can_spare(ids)
        if not (is_spared and all(map(self._drop, ids))):
            self._load()

    def _can_spare(self, ids: list[str]) -> bool:
        """Whether only their own subjects rest on some entries."""
        selection = self.selection
        if (
            self.infers
            or self.clearance.reader
            or selection.hypothetical
            or len(ids) > _MOST_LAPSES
        ):
            return False
        entries = list(filter(None, (selection.find(self.key, id) for id in ids)))
        agents = {agent for entry in entries for agent in entry.agents()}
        are_local = all(e.proposition() or isinstance(e.item, Say | Asks) for e in entries)
        return are_local and all(selection.agents(self.key, agent) for agent in agents)

    def _load(self) -> None:
        self._served_from = time.time()
        self.version += 1
        self.presence = Presence()
        self.declarations = Declarations(self.opening_policy)
        self.entries = VisibleEntries(self.key, self.selection, self.clearance, self.presence)
        self.clash_book = ClashBook(self.declarations)
        self._agents = KnownAgents(self.entries, self.declarations)
        self._society = self._possibilities = None
        self.release()
        if self.key != EVERY_SCENARIO:
            for entry in filter(
                self.entries.shows, self.selection.tagged(EVERY_SCENARIO, filing.SETTING)
            ):
                self.declarations.add(entry, entry)
        self._shared_until = self.entries.served_until
        load_setting(self.entries, self.declarations)
        self.presence = self.entries.seen
        self.has_identities = any(self.entries.tagged(filing.IDENTITY))
        self._find_latest()

    def _join_society(self, entry: Entry) -> None:
        """A record's groups, and a group's first members, hold for the past too."""
        if self._society:
            self._society.add(entry)
        if not isinstance(entry.item, Group):
            self.eras.end()
        elif entry.item.name not in self.declarations.groups:
            self.release()

    def _find_latest(self) -> None:
        self.latest = BEGINNING
        self.dated: bool | None = None
        """Whether the clock shows dates; None while nothing has set it."""
        for entry in self.selection.latest_first(self.key):
            counts = (
                self.entries.shows(entry) or entry.ended_facts or self.entries.still_replaces(entry)
            )
            if counts and self._note_time(entry):
                break

    def _note_time(self, entry: Entry) -> bool:
        if type(entry.item) in _ABOUT_ITEMS and not entry.ended_facts:
            return False
        if entry.dated is not None:
            self.dated = entry.dated
        if (
            entry.item.at
            and is_ahead(entry.item, entry.stored)
            and self.declarations.policy.clock == "wall"
        ):
            return False
        if self.latest < entry.instant:
            self.latest = entry.instant
        return True

    def _change_past(self, by: Entry) -> None:
        name = self._sole_subject(by)
        self.eras.end([name] if name else None)

    def _sole_subject(self, entry: Entry) -> str | None:
        """That of a claim or a question, if no other subject's timelines can depend on it."""
        item = entry.item
        claim = item if isinstance(item, Asks) else entry.proposition()
        if claim is None or self.infers or self._possibilities or filing.in_setting(entry):
            return None
        name, shown = claim.subject, item.shown_holder if isinstance(item, Event) else None
        if claim.predicate == LOCATED_IN and (
            self.indexes.can_stand(name)
            or (shown and self.indexes.can_stand(shown))
            or self.selection.contents(self.key, name)
            or self.is_agent(name)
        ):
            return None
        return name

    def _drop(self, id: str) -> bool:
        """Let go of an entry, unless so much rests on it that all must be loaded again."""
        entry = self.selection.find(self.key, id)
        if entry is None:
            return True
        gone = [entry]
        if type(entry.item) is Say:  # What it claims and asks goes with it.
            gone += *self.selection.tagged(self.key, filing.claims_tag(id)), *self.indexes.asked(id)
        if any(filing.in_setting(e) or (type(e.item) is Record and e.item.social) for e in gone):
            return False
        for each in gone:
            shown = each.item.shown_holder if isinstance(each.item, Event) else None
            self.entries.recheck(each, has_gone=True)
            if type(each.item) is not Say:
                self.indexes.drop([filing.subject_of(each), shown])
                self._change_past(each)
        self._possibilities = None
        if type(entry.item) is Say or entry.instant == self.latest:
            self._find_latest()
        return True
