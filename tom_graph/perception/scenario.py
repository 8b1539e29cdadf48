"""One scenario as one reader may see it: loaded from the journal as questions need it."""

import time
from bisect import bisect_right
from collections.abc import Iterable
from copy import copy

from tom_graph.journal import filing
from tom_graph.journal.selection import Selection
from tom_graph.perception.access import NEVER, may_see, served_until
from tom_graph.perception.axioms import Axioms, axioms_in
from tom_graph.perception.clashes import BUILT_IN_SINGLE_VALUED, Clashes, everyday_opposites
from tom_graph.perception.copying import duplicate
from tom_graph.perception.dossier import Dossier, SlotFile
from tom_graph.perception.dossiers import Dossiers
from tom_graph.perception.roster import Roster
from tom_graph.perception.setting import Setting
from tom_graph.perception.society import Society
from tom_graph.values.domain import (
    CLASS_PREDICATES,
    EVERY_SCENARIO,
    Ontology,
    Rule,
    speaks_of_identity,
)
from tom_graph.values.entries import Entry
from tom_graph.values.items import (
    Exclusive,
    Group,
    Move,
    PolicyChange,
    Predicate,
    Record,
    Retract,
    Review,
    Trust,
)
from tom_graph.values.policy import Policy, Reader
from tom_graph.values.terms import IS, Slot, value_text
from tom_graph.values.time import BEGINNING, UNDATED_TICK, Instant

STANCE = "stance"
"""The word that begins the ids of inferred records."""

_MOST_DOSSIERS = 20_000
_CHANGES_CLASHES = Predicate, Exclusive, PolicyChange


class Scenario:
    _served_until: float
    _agents: set[str]
    _has_all_agents: bool
    _society: Society | None
    _clashes: dict[str, Clashes]
    dossiers: Dossiers
    roster: Roster
    setting: Setting
    latest: Instant
    has_identities: bool
    """Something in it says that two names are the same."""

    def __init__(
        self,
        key: str,
        selection: Selection,
        policy: Policy,
        reader: Reader | None = None,
        wall: float | None = None,
    ) -> None:
        self.key = key
        self.selection = selection
        self.reader = reader
        self.version = 0
        """Changes with every entry."""
        self.era = 0
        """Changes whenever the past does, so that timelines have to be made again."""
        self.settled = BEGINNING
        """Timelines have been made up to here; an entry at or before it changes the past."""
        self.opening_policy = policy
        self._wall = wall
        self._stance_ids = -1, set[str]()
        self._load()

    @property
    def confined_to(self) -> str | None:
        """The agent whose minds alone the reader may read, if there is one."""
        return self.reader.agent if self.reader else None

    @property
    def is_empty(self) -> bool:
        return self.latest == BEGINNING

    @property
    def infers(self) -> bool:
        """Whether axioms, rules or identities apply. They can join any of its subjects."""
        declared = self.setting.declared
        return bool(self.has_identities or declared(Ontology) or declared(Rule))

    @property
    def axioms(self) -> Axioms | None:
        texts = tuple([ontology.text for _, ontology in self.setting.declared(Ontology)])
        return axioms_in(texts) if texts else None

    @property
    def society(self) -> Society:
        if self._society is None:
            groups = (entry for entry, _ in self.setting.declared(Group))
            self._society = Society((*groups, *self.tagged(filing.SOCIAL_RECORD)))
        return self._society

    def tidy(self) -> None:
        """Between questions: let go of what has passed its retention, and of excess memory."""
        if self._served_until != NEVER and time.time() >= self._served_until:
            self._load()
        elif len(self.dossiers) > _MOST_DOSSIERS:
            self.release()

    def shows(self, entry: Entry) -> bool:
        """Whether answers may be derived from an entry."""
        item = entry.item
        if (entry.retracted_by or self.selection.hypothetical) and self.selection.is_retracted(
            entry
        ):
            return False
        if (item.retention or item.consent) and not self._is_served(entry):
            return False
        if type(item) is Review:  # It quotes the items in dispute.
            disputed = filter(None, (self.selection.find(self.key, id) for id in item.rests_on))
            if not all(map(self._is_served, disputed)):
                return False
            if self.reader and not all(map(self.find, item.rests_on)):
                return False
        return item.access is None or may_see(self.reader, entry, self.roster)

    def find(self, id: str) -> Entry | None:
        entry = self.selection.find(self.key, id)
        return entry if entry and self.shows(entry) else None

    def tagged(self, tag: str) -> Iterable[Entry]:
        return filter(self.shows, self.selection.tagged(self.key, tag))

    def now(self) -> Instant:
        """The latest item's instant; on a date clock, the wall time if that is later."""
        if not self.dated:
            return self.latest
        return max(self.latest, (self._wall or time.time(), 0))

    def end_of(self, reading: float) -> Instant:
        """The last instant that is at a clock reading, and not just after it."""
        return reading, self.setting.last_dated_tick.get(reading, UNDATED_TICK - 1)

    def next_boundary(self, asked_at: Instant) -> float:
        """The wall time at which answers about now may change though nothing is added."""
        index = bisect_right(self.dossiers.boundaries, asked_at[0])
        return min([self._served_until, *self.dossiers.boundaries[index : index + 1]])

    def is_agent(self, name: str) -> bool:
        if name not in self._agents and not self._has_all_agents:
            if self._hides_something():
                self.agents()
            else:
                self._agents |= self.selection.agents(self.key, name)
        return name in self._agents

    def agents(self) -> set[str]:
        if not self._has_all_agents:
            if self._hides_something():
                entries = filter(self.shows, self.selection.every(self.key))
                self._agents = {agent for entry in entries for agent in entry.agents()}
            else:
                self._agents = self.selection.agents(self.key)
            self._has_all_agents = True
        return self._agents

    def stance_ids(self) -> set[str]:
        """The ids of its items that look like those of inferred records."""
        if self._stance_ids[0] != self.version:
            entries = filter(self.shows, self.selection.with_id_prefix(self.key, STANCE))
            self._stance_ids = self.version, {entry.id for entry in entries}
        return self._stance_ids[1]

    def subjects(self) -> dict[str, int]:
        """Every name that may have stances on it, in order, with a measure of how many."""
        sizes = self.selection.subjects(self.key)
        for entry in self.selection.tagged(self.key, filing.GOVERNED):
            if (subject := filing.subject_of(entry)) and not self.shows(entry):
                sizes[subject] -= 1
                if not sizes[subject]:  # Even its name is hidden.
                    del sizes[subject]
        for name, entries in self.setting.placings.items():
            sizes[name] = sizes.get(name, 0) + len(entries)
        return dict(sorted(sizes.items()))

    def dossier(self, name: str) -> Dossier:
        return self.dossiers[name]

    def file(self, slot: Slot) -> SlotFile | None:
        """None if no item bears on the slot."""
        return self.dossiers[slot[0]].files.get(slot)

    def may_enclose(self, name: str) -> set[str]:
        return self.dossiers.may_enclose(name)

    def release(self) -> None:
        """Free the memory that dossiers hold. They are loaded again when needed."""
        self.dossiers = Dossiers(self)
        self._change_past()

    def fork(self, selection: Selection, wall: float | None) -> "Scenario":
        """The same, for a selection that holds the same entries now and will go its own way."""
        other = copy(self)
        other.selection, other._wall, other._society = selection, wall, None
        other.roster, other.setting = duplicate(self.roster), duplicate(self.setting)
        other._clashes, other._agents = self._clashes.copy(), self._agents.copy()
        other.release()
        self.dossiers.lend_to(other.dossiers)
        return other

    def clashes(self, predicate: str) -> Clashes:
        clashes = self._clashes.get(predicate)
        if clashes is None:
            sets = [tuple(map(value_text, d.values)) for _, d in self.setting.declared(Exclusive)]
            if predicate == IS:
                opposites = self.setting.policy.opposites
                sets += everyday_opposites() if opposites is None else opposites
            stated = self._stated_single_valued(predicate)
            axioms = self.axioms if predicate in CLASS_PREDICATES else None
            clashes = self._clashes[predicate] = Clashes(
                stated is not False, stated is None, sets, axioms.disjoint_with if axioms else None
            )
        return clashes

    def trust(self, hearer: str, speaker: str, instant: Instant) -> float:
        entry = self.setting.trust_declaration(hearer, speaker, instant)
        if entry and isinstance(entry.item, Trust):
            return entry.item.level
        policy = self.setting.policy
        if policy.trust_by_authority or policy.trust_by_role or policy.trust_by_relation:
            return self.society.trust(hearer, speaker, instant, policy)
        return policy.default_trust

    def feed(self, entry: Entry) -> None:
        """Take an entry that has just joined the selection."""
        self.version += 1
        item = entry.item
        if (target := entry.retracts()) and not self._drop(target):
            return self._load()
        in_setting = filing.in_setting(entry)
        if in_setting:
            self.roster.apply(entry)
        if not self.shows(entry):
            return None
        if type(item) is Group or (type(item) is Record and item.social):
            self._join_society(entry)
        self.has_identities = self.has_identities or speaks_of_identity(item)
        if not self._agents.issuperset(agents := entry.agents()):
            # A person's absence is seen where a thing's is not, so it matters who is one.
            if any(name in self.dossiers for name in set(agents) - self._agents):
                self._change_past()
            self._agents.update(agents)
        self._note_time(entry)
        if entry.instant <= self.settled and not isinstance(item, Review | Retract):
            self._change_past()
        if in_setting:
            if outdated := self.dossiers.outdated_by(entry):
                self.dossiers.drop(outdated)
                self._change_past()
            self.setting.add(entry)
        if isinstance(item, _CHANGES_CLASHES) or self._lifts_default(entry):
            self._clashes.clear()
            return self.release()
        return self.dossiers.take(entry, in_setting)

    def _load(self) -> None:
        self.version += 1
        self.roster = Roster()
        self.setting = Setting(self.opening_policy)
        self._served_until = NEVER
        self._clashes = {}
        self._agents = set()
        self._has_all_agents = False
        self._society = None
        self.release()
        if self.key != EVERY_SCENARIO:
            for entry in filter(self.shows, self.selection.tagged(EVERY_SCENARIO, filing.SETTING)):
                self.setting.add(entry)
        for entry in self.selection.tagged(self.key, filing.SETTING):
            self.roster.apply(entry)
            if self.shows(entry):
                self.setting.add(entry)
        self.has_identities = any(self.tagged(filing.IDENTITY))
        self._find_latest()

    def _is_served(self, entry: Entry) -> bool:
        until = served_until(entry)
        if until <= time.time():
            return False
        self._served_until = min(self._served_until, until)
        return True

    def _join_society(self, entry: Entry) -> None:
        """A record's groups, and a group's first members, hold for the past too."""
        if self._society:
            self._society.add(entry)
        if not isinstance(entry.item, Group):
            self._change_past()
        elif entry.item.name not in self.setting.groups:
            self.release()

    def _find_latest(self) -> None:
        self.latest = BEGINNING
        self.dated: bool | None = None
        """Whether the clock shows dates; None while nothing has set it."""
        for entry in self.selection.latest_first(self.key):
            if self.shows(entry) and self._note_time(entry):
                break

    def _note_time(self, entry: Entry) -> bool:
        if isinstance(entry.item, Review | Retract):
            return False
        self.latest = max(self.latest, entry.instant)
        if entry.dated is not None:
            self.dated = entry.dated
        return True

    def _change_past(self) -> None:
        self.era += 1
        self.settled = BEGINNING

    def _drop(self, id: str) -> bool:
        """Let go of a retracted entry, unless so much rests on it that all must be loaded again."""
        entry = self.selection.find(self.key, id)
        if entry is None:
            return True
        item = entry.item
        if filing.in_setting(entry) or (isinstance(item, Record) and (item.many or item.social)):
            return False
        self.dossiers.drop([filing.subject_of(entry), item.to if isinstance(item, Move) else None])
        self._change_past()
        if entry.instant == self.latest:
            self._find_latest()
        return True

    def _lifts_default(self, entry: Entry) -> bool:
        item = entry.item
        if type(item) is not Record or not item.many:
            return False
        clashes = self._clashes.get(item.proposition.predicate)
        return clashes is not None and clashes.by_default

    def _hides_something(self) -> bool:
        """Whether the journal's index of agents could name one that the reader may not know of."""
        return self.reader is not None and any(self.selection.tagged(self.key, filing.GOVERNED))

    def _stated_single_valued(self, predicate: str) -> bool | None:
        defined = axioms.is_single_valued(predicate) if (axioms := self.axioms) else None
        if defined:
            return True
        for _, declaration in reversed(self.setting.declared(Predicate)):
            if declaration.name == predicate:
                return declaration.values == "one"
        if predicate in BUILT_IN_SINGLE_VALUED:
            return BUILT_IN_SINGLE_VALUED[predicate]
        is_many = defined is False or any(self.tagged(filing.many_tag(predicate)))
        return False if is_many else None
