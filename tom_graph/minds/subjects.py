"""All that bears on each subject, sorted by predicate and ready to be ordered in time."""

from bisect import bisect_right, insort
from collections.abc import Callable, Iterable, Sequence
from math import inf, nextafter
from operator import attrgetter
from typing import Any, cast

from msgspec.structs import asdict, replace

from tom_graph.events.asks import Asks
from tom_graph.events.event import Event, Statement
from tom_graph.events.tell import Tell
from tom_graph.formats.mpai.reading import as_read_today
from tom_graph.journal import filing
from tom_graph.journal.entries import NEVER, Entry
from tom_graph.minds.clashes import ClashBook, Clashes
from tom_graph.minds.clearance import VisibleEntries
from tom_graph.minds.declarations import Declarations
from tom_graph.minds.growing import Growing, duplicate
from tom_graph.minds.presence import (
    EventIndex,
    main_scene,
    parting_scene,
    scenes_of,
)
from tom_graph.minds.stance import Basis, Ground, by_start, is_weak
from tom_graph.values.declarations import Container, Thing
from tom_graph.values.items import Record, Review
from tom_graph.values.meaning import is_measured, value_text
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.policy import Policy
from tom_graph.values.terms import KIND, LOCATED_IN, Proposition, Slot
from tom_graph.values.time import BEGINNING, DAWN, FOREVER, Instant, plain_span
from tom_graph.values.variables import Variable
from tom_graph.values.vocabulary import opposites_of, words_in

_order = attrgetter("start", "entry.seq")

_in_order = attrgetter("instant", "seq")


class Opposite(Entry, kw_only=True, gc=False):
    """An entry as it bears on the opposite of its predicate."""

    original: Entry

    @classmethod
    def of(cls, entry: Entry, item: Any) -> "Opposite":
        return cls(**asdict(entry) | {"item": item}, original=entry)


class PredicateIndex(Growing):
    __slots__ = (
        "asked",
        "claims",
        "clashes",
        "group_minds",
        "heard",
        "is_glimpsed",
        "is_variable",
        "reported_minds",
        "seen",
        "stated",
        "tellings",
    )

    def __init__(self, clashes: Clashes) -> None:
        self.clashes = clashes
        self.is_variable = False
        self.claims: set[Proposition] = set()
        """Each that any item makes."""
        self.stated: dict[Chain, list[Ground]] = {}
        """Each mind's records, and reality's facts, in order of time."""
        self.group_minds: tuple[Chain, ...] = ()
        """Those of the stated minds that end in a group."""
        self.seen: EventIndex | None = None
        """Events that settle the matter for whoever they reach."""
        self.heard: EventIndex | None = None
        """Events whose effect depends on what was held before."""
        self.reported_minds: tuple[Chain, ...] = (REALITY,)
        """Whose thoughts those events speak of; reality, if they speak of the subject itself."""
        self.asked: dict[str, list[Entry]] = {}
        """For each agent, the events by which they showed that they had no belief on it."""
        self.tellings: dict[tuple[object, ...], list[Entry]] = {}
        self.is_glimpsed = False
        """Something was moved into the subject, which shows where it stands."""

    def tellings_of(self, tell: Tell) -> list[Entry]:
        """Each time that one speaker made one claim, in order."""
        key = tell.speaker, tell.mind, tell.proposition.key, tell.negated
        return self.tellings.setdefault(key, [])

    def state(self, chain: Chain, ground: Ground) -> None:
        grounds = self.stated.get(chain)
        if grounds is None:
            self.stated[chain] = [ground]
        elif _order(grounds[-1]) <= _order(ground):
            grounds.append(ground)
        else:
            insort(grounds, ground, key=_order)


class SubjectIndex(Growing):
    __slots__ = (
        "book",
        "counts",
        "holders",
        "latest",
        "matters",
        "name",
        "policy",
        "reviews",
        "revision",
        "unlearnt",
        "variables",
    )

    def __init__(self, name: str, book: ClashBook, policy: Policy) -> None:
        self.name = name
        self.policy = policy
        self.unlearnt: dict[str, list[Entry]] = {}
        """For each agent, the events by which they forgot it."""
        self.matters: dict[Slot, PredicateIndex] = {}
        self.holders: set[str] = set()
        """Whatever it was ever said to be in, by anybody."""
        self.reviews: list[Entry] = []
        self.book = book
        self.counts: dict[str, bool | None] = {}
        """For each predicate, whether the subject's own items show it to have one value."""
        self.variables: dict[str, Clashes] = {}
        """By predicate."""
        self.latest = BEGINNING
        """When the last thing was stated, claimed or done about it."""
        self.revision = 0
        """Changes whenever anything in it does."""

    def clashes_of(self, predicate: str) -> Clashes:
        if predicate in self.variables:
            return self.variables[predicate]
        clashes, shown = self.book(predicate), self.counts.get(predicate)
        return clashes.decided(shown) if shown is not None and clashes.is_undecided else clashes

    def count(self, entry: Entry) -> bool:
        """Note an entry's predicate before it is added, and say whether that changes how the
        earlier ones are to be read."""
        claim, item = entry.proposition(), entry.item
        if claim is None:
            return False
        predicate = claim.predicate
        is_new, shown = predicate not in self.counts, self.counts.get(predicate)
        count = shown
        if shown is not False and self.book(predicate).is_undecided:
            if type(item) is Record and item.many:
                count = False
            elif shown is None and (getattr(item, "assigns", False) or is_measured(claim.key)):
                count = True
        self.counts[predicate] = count
        return bool(self._opposites(predicate)) if is_new else count != shown

    def add(self, entry: Entry) -> None:
        """Take an entry that has the name as its subject."""
        item, self.latest = entry.item, max(self.latest, entry.instant)
        if len(self.counts) > 1 and isinstance(item, Record | Statement):
            self._add_opposites(entry, item)
        if type(item) is Record:
            self._add_record(entry, item)
        elif isinstance(item, Event):
            self._add_event(entry, item)
        elif type(item) is Review:
            self.reviews.append(entry)
            self.revision += 1

    def add_variable(self, variable: Variable) -> None:
        """Before any entry."""
        self.variables[variable.predicate] = self.book(variable.predicate).of_a_variable()
        for claim in variable.options.values():
            self._matter(claim).is_variable = True

    def add_successor(self, entry: Entry) -> None:
        """Take an entry that is no longer shown. What it replaced stays replaced."""
        item, claim = entry.item, entry.proposition()
        if claim is None or claim.slot not in self.matters or is_weak(item, self.policy):
            return
        if type(item) is Record and item.truth is not None:
            fact = claim if item.truth else claim.negation()
        elif not (isinstance(item, Event) and (fact := claim) == item.fact):
            return
        self._matter_at(claim.slot).state(REALITY, Ground(fact, entry, entry.instant, Basis.LOST))

    def end_fact(self, entry: Entry, instant: Instant) -> None:
        claim = entry.proposition()
        matter = self.matters.get(claim.slot) if claim else None
        for ground in matter.stated.get(REALITY, ()) if matter else ():
            if ground.entry is entry:
                ground.until = min(ground.until, instant)

    def settled(self, slot: Slot, instant: Instant) -> Proposition | None:
        """The last fact up to an instant, if an event made it so and left room for no other."""
        matter = self.matters.get(slot)
        facts = matter.stated.get(REALITY) if matter and not matter.is_variable else None
        if not facts:
            return None
        count = (
            len(facts) if facts[-1].start <= instant else bisect_right(facts, instant, key=by_start)
        )
        last = facts[count - 1]
        is_alone = count == 1 or (count > 1 and facts[count - 2].start < last.start)
        return last.proposition if is_alone and last.absolute and instant < last.until else None

    def forgettings(self, agent: str, predicate: str) -> list[Entry]:
        entries = self.unlearnt.get(agent, ())
        return [e for e in entries if getattr(e.item, "predicate", None) in (None, predicate)]

    def share(self, record: Record) -> None:
        """Let a record that has been added hold for the members of its group."""
        matter = self.matters[record.proposition.slot]
        if record.mind not in matter.group_minds:
            matter.group_minds += (record.mind,)

    def add_placing(self, entry: Entry) -> None:
        """Take an entry of the setting that changed where this agent or container is."""
        name, staging = self.name, entry.staging
        place, left = entry.placings()[name], staging.departures.get(name) if staging else None
        where = place or left
        assert where
        self.latest = max(self.latest, entry.instant)
        matter = self._happen(entry, Proposition(name, LOCATED_IN, where, not place), absolute=True)
        if left:
            matter.seen = matter.seen or EventIndex()
            matter.seen.add(parting_scene(entry, left))

    def add_kind(self, entry: Entry) -> None:
        """Take a declaration of this thing."""
        kind = cast(Thing, entry.item).kind
        self._happen(entry, Proposition(self.name, KIND, kind or ""), absolute=True)

    def note_glimpse(self) -> None:
        if not ((matter := self.matters.get((self.name, LOCATED_IN, ""))) and matter.is_glimpsed):
            self._matter_at((self.name, LOCATED_IN, "")).is_glimpsed = True

    def _opposites(self, predicate: str) -> list[str]:
        """Only those that some item speaks of, so that liking a thing adds no second belief."""
        opposites = opposites_of(predicate)
        return [other for other in self.counts if words_in(other) in opposites] if opposites else []

    def _add_opposites(self, entry: Entry, item: Record | Statement) -> None:
        claim = item.proposition
        for predicate in () if claim.negated else self._opposites(claim.predicate):
            if isinstance(item, Statement):
                self._add_event(
                    Opposite.of(entry, denial := replace(item, predicate=predicate, negated=True)),
                    denial,
                )
            elif item.belief:
                denied = replace(claim, predicate=predicate, negated=True)
                record = replace(item, proposition=denied, truth=item.truth or None)
                self._add_record(Opposite.of(entry, record), record, Basis.OPPOSED)

    def _add_record(self, entry: Entry, record: Record, basis: Basis = Basis.STATED) -> None:
        proposition, (start, until) = record.proposition, period_of(entry, record)
        matter = self._matter(proposition)
        matter.state(
            record.mind, Ground(proposition, entry, start, basis, record.belief, False, until)
        )
        if record.valid_from or record.valid_until:
            self.latest = FOREVER
        if record.truth is not None and not is_weak(record, self.policy):
            fact = proposition if record.truth else proposition.negation()
            ground = Ground(fact, entry, start, basis, True, False, until)
            (matter if record.truth else self._matter(fact)).state(REALITY, ground)

    def _add_event(self, entry: Entry, event: Event) -> None:
        if event.impression or (event.fact and is_weak(event, self.policy)):
            self._show(self._matter(cast(Proposition, entry.proposition())), entry, settles=False)
        elif isinstance(event, Asks):
            matter = self._matter_at((self.name, event.predicate, ""))
            insort(matter.asked.setdefault(event.speaker, []), entry, key=_in_order)
        elif event.forgotten_by:
            self.revision += 1
            for agent in event.forgotten_by:
                self.unlearnt.setdefault(agent, []).append(entry)
        elif fact := event.fact:
            # "It is in the kitchen" need not take it out of the box there; a move does.
            settles = event.names_the_very_holder or (
                self.clashes_of(fact.predicate).single_valued
                and not (fact.negated or (fact.literal and fact.literal.language))
                and fact.predicate != LOCATED_IN
            )
            self._show(self._happen(entry, fact, settles), entry, settles)
        elif isinstance(event, Tell):
            matter = self._matter(event.claim)
            insort(matter.tellings_of(event), entry, key=_in_order)
            if event.mind not in matter.reported_minds:
                matter.reported_minds += (event.mind,)
            self._show(matter, entry, settles=False)

    def _happen(self, entry: Entry, fact: Proposition, absolute: bool) -> PredicateIndex:
        matter = self._matter(fact)
        matter.state(REALITY, Ground(fact, entry, entry.instant, Basis.HAPPENED, True, absolute))
        return matter

    def _show(self, matter: PredicateIndex, entry: Entry, settles: bool) -> None:
        if settles:
            track = matter.seen = matter.seen or EventIndex()
        else:
            track = matter.heard = matter.heard or EventIndex()
        for scene in scenes_of(entry):
            track.add(scene)

    def _matter(self, proposition: Proposition) -> PredicateIndex:
        matter = self._matter_at(proposition.slot)
        matter.claims.add(proposition)
        if proposition.predicate == LOCATED_IN and not proposition.negated:
            self.holders.add(value_text(proposition.object))
        return matter

    def _matter_at(self, slot: Slot) -> PredicateIndex:
        """The matter to write to."""
        self.revision += 1
        matter = self.matters.get(slot)
        if matter is None:
            matter = self.matters[slot] = PredicateIndex(self.clashes_of(slot[1]))
        return matter


class SubjectIndexes(dict[str, SubjectIndex]):
    """Looking a name up loads it."""

    def __init__(
        self,
        entries: VisibleEntries,
        declarations: Declarations,
        clashes: ClashBook,
        now: Callable[[], Instant],
    ) -> None:
        self.next_arrival = NEVER
        """When the first future time that a loaded record speaks of will have come."""
        self._now = now
        self.boundaries: list[float] = []
        """The dates at which the validity of a loaded record begins or ends."""
        self._entries = entries
        self._declarations = declarations
        self._clashes = clashes
        self._loaded_ranges: list[tuple[str, str]] = []
        self._enclosers: dict[str, set[str]] = {}
        self._glimpses: dict[str, EventIndex] = {}
        self._lent: dict[str, tuple[SubjectIndex, int]] = {}
        """Another view's indexes, each good to copy for as long as it has this revision."""

    def __missing__(self, name: str) -> SubjectIndex:
        if index := self._at_hand(name):
            return index
        for first, last in self._loaded_ranges:
            if first <= name <= last:
                return self._compile(name, [])
        return self._compile(name, self._entries.selection.about(self._entries.key, name, name))

    def lend_to(self, other: "SubjectIndexes") -> None:
        other.boundaries, other.next_arrival = self.boundaries.copy(), self.next_arrival
        other._lent = self._lent | {name: (each, each.revision) for name, each in self.items()}

    def preload(self, names: Sequence[str]) -> None:
        """Load a sorted run of subjects with one query."""
        if 2 * sum(not self._at_hand(name) for name in names) < len(names):
            return  # The few that are missing cost less one by one.
        by_subject: dict[str | None, list[Entry]] = {}
        for entry in self._entries.selection.about(self._entries.key, names[0], names[-1]):
            by_subject.setdefault(filing.subject_of(entry), []).append(entry)
        for name, entries in by_subject.items():
            if name and not self._at_hand(name):
                self._compile(name, entries)
        self._loaded_ranges.append((names[0], names[-1]))

    def glimpses(self, holder: str) -> EventIndex:
        """The moves into it. They are many, and few questions need them."""
        if holder not in self._glimpses:
            scenes = filter(None, map(main_scene, self._entries.moves_into(holder)))
            self._glimpses[holder] = EventIndex(scenes)
        return self._glimpses[holder]

    def may_enclose(self, name: str) -> set[str]:
        """Whatever a name was ever inside, at any remove, in any mind or in reality."""
        found = self._enclosers.get(name)
        if found is None:
            found, pending = set(), [name]
            while pending:
                fresh = self[pending.pop()].holders - found
                found |= fresh
                pending += fresh
            self._enclosers[name] = found
        return found

    def take(self, entry: Entry, in_setting: bool) -> None:
        """Add a new entry to the indexes that are loaded. The rest will read the journal."""
        self._loaded_ranges.clear()
        item, subject = entry.item, filing.subject_of(entry)
        if subject and (index := self._at_hand(subject)):
            holders = len(index.holders)
            self._add(index, entry)
            if len(index.holders) > holders:
                self._enclosers.clear()
        shown = item.shown_holder if isinstance(item, Event) else None
        if shown and self.can_stand(shown) and (holder := self._at_hand(shown)):
            holder.note_glimpse()
        if shown and shown in self._glimpses and (scene := main_scene(entry)):
            self._glimpses[shown].add(scene)
        for name in entry.placings() if in_setting else ():
            if index := self._at_hand(name):
                index.add_placing(entry)
                self._enclosers.clear()

    def is_recast_by(self, entry: Entry) -> bool:
        """Whether a new entry changes how its subject's earlier ones are to be read."""
        subject = filing.subject_of(entry)
        index = self._at_hand(subject) if subject else None
        return index is not None and index.count(entry)

    def drop(self, names: Iterable[str | None]) -> None:
        for name in filter(None, names):
            self.pop(name, None)
            self._lent.pop(name, None)
            self._glimpses.pop(name, None)
        self._loaded_ranges.clear()
        self._enclosers.clear()

    def outdated_by(self, entry: Entry) -> list[str]:
        """Holders that begin to stand somewhere, as earlier moves into them become glimpses; and
        the subject of a new variable."""
        if type(entry.item) is Variable:
            return [entry.item.subject]
        if type(entry.item) is Thing:
            return [entry.item.name] if self._at_hand(entry.item.name) else []
        names = [entry.item.name] if type(entry.item) is Container else list(entry.placings())
        return [
            name
            for name in names
            if not self.can_stand(name)
            and self._at_hand(name)
            and any(move.seq < entry.seq for move in self._entries.moves_into(name))
        ]

    def _at_hand(self, name: str) -> SubjectIndex | None:
        """One that is loaded, or that can be copied."""
        if self._lent and name in self._lent:
            original, revision = self._lent.pop(name)
            if original.revision == revision:
                self[name] = duplicate(original)
                self[name].book = self._clashes
        return self.get(name)

    def _compile(self, name: str, entries: list[Entry]) -> SubjectIndex:
        index = self[name] = SubjectIndex(name, self._clashes, self._declarations.policy)
        self._lent.pop(name, None)
        for variable in self._declarations.variables_of(name):
            index.add_variable(variable)
        entries.sort(key=_in_order)
        shown = {entry.seq: as_read_today(entry) for entry in self._entries.shown(entries)}
        for entry in shown.values():
            index.count(entry)
        for entry in entries:
            if entry.seq in shown:
                self._add(index, shown[entry.seq])
                if entry.id in self._declarations.ended_facts:
                    index.end_fact(entry, self._declarations.ended_facts[entry.id])
            elif self._entries.still_replaces(entry):
                index.add_successor(entry)
        for entry in self._declarations.placings.get(name, ()):
            index.add_placing(entry)
        for entry in self._declarations.kinds.get(name, ()):
            index.add_kind(entry)
        if self.can_stand(name) and self._entries.has_moves_into(name):
            index.note_glimpse()
        return index

    def _add(self, index: SubjectIndex, entry: Entry) -> None:
        item = entry.item
        if type(item) is not Record:
            index.add(entry)
            return
        if item.names_its_time and item.valid_from and item.valid_from.reading > self._now()[0]:
            self.next_arrival = min(self.next_arrival, item.valid_from.reading)
            insort(self.boundaries, item.valid_from.reading)
            entry = replace(entry, item=(item := _as_forecast(item)))
        index.add(entry)
        if item.group or item.mind[-1] in self._declarations.groups:
            index.share(item)
        if item.valid_from or item.valid_until:
            for boundary in item.valid_from, item.valid_until:
                if boundary and boundary.dated:
                    insort(self.boundaries, boundary.reading)

    def can_stand(self, holder: str) -> bool:
        declarations = self._declarations
        return holder in declarations.containers or holder in declarations.placings


def period_of(entry: Entry, record: Record) -> tuple[Instant, Instant]:
    """The time that a record is about. One that names none is about the time since it was made."""
    start, first, last = entry.instant, record.valid_from, record.valid_until
    if first and first.reading != start[0]:
        start = first.reading, 0
    elif last and last.reading <= start[0]:
        start = DAWN, 0
    return start, (last.reading, 0) if last else FOREVER


def _as_forecast(record: Record) -> Record:
    """Reality says nothing yet of a future time, so the claim is compared only with its like."""
    claim, start, end = record.proposition, record.valid_from, record.valid_until
    is_instant = start and end and end.reading == nextafter(start.reading, inf)
    when = str(plain_span((start, None if is_instant else end)))
    claim = replace(claim, qualifier=", ".join(filter(None, (claim.qualifier, when))))
    return replace(record, proposition=claim, valid_from=None, valid_until=None)
