"""All that bears on each subject, sorted by predicate and ready to be ordered in time."""

from bisect import insort
from collections.abc import Sequence
from operator import attrgetter
from typing import Any, cast

from msgspec.structs import asdict, replace

from tom_graph.events.asks import Asks
from tom_graph.events.event import Event, Statement
from tom_graph.events.tell import Tell
from tom_graph.journal.entries import Entry
from tom_graph.minds.clashes import ClashBook, Clashes
from tom_graph.minds.facts import Facts
from tom_graph.minds.growing import Growing
from tom_graph.minds.presence import parting_scene, scenes_of
from tom_graph.minds.scenes import EventIndex
from tom_graph.minds.shelf import Filed, Stub
from tom_graph.minds.stance import Basis, Ground, is_weak
from tom_graph.values.declarations import Thing
from tom_graph.values.items import Item, Record, Review
from tom_graph.values.meaning import is_measured, value_text
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.policy import Policy
from tom_graph.values.terms import KIND, LOCATED_IN, Proposition, Slot
from tom_graph.values.time import BEGINNING, DAWN, FOREVER, Instant
from tom_graph.values.variables import Variable
from tom_graph.values.vocabulary import opposites_of, words_in

_in_order = attrgetter("start", "entry.seq")
by_instant = attrgetter("instant", "seq")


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
        "facts",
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
        self.claims: dict[Proposition, Proposition] = {}
        """Each that any item makes, with the one object that stands for it."""
        self.facts = Facts()
        self.stated: dict[Chain, list[Ground]] = {}
        """Each mind's records, in order of time."""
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
        self.tellings: dict[tuple[object, ...], Sequence[Filed]] = {}
        self.is_glimpsed = False
        """Something was moved into the subject, which shows where it stands."""

    def tellings_of(self, tell: Tell) -> Sequence[Filed]:
        """Each time that one speaker made one claim, in order."""
        return self.tellings.get(_saying(tell), ())

    def note_telling(self, tell: Tell, filed: Filed) -> None:
        """Most claims are made once, and the cycle collector passes over a tuple."""
        earlier = self.tellings.setdefault(key := _saying(tell), first := (filed,))
        if earlier is not first:
            self.tellings[key] = every = earlier if isinstance(earlier, list) else list(earlier)
            insort(every, filed, key=by_instant)

    def state(self, chain: Chain, ground: Ground) -> None:
        grounds = self.stated.get(chain)
        if grounds is None:
            self.stated[chain] = [ground]
        elif _in_order(grounds[-1]) <= _in_order(ground):
            grounds.append(ground)
        else:
            insort(grounds, ground, key=_in_order)


class SubjectIndex(Growing):
    __slots__ = (
        "book",
        "counts",
        "holders",
        "is_spoken_of",
        "latest",
        "matters",
        "name",
        "policy",
        "reporting",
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
        self.reporting: list[Ground] = []
        """The records that came with `Conflicts` of their own."""
        self.book = book
        self.counts: dict[str, bool | None] = {}
        """For each predicate, whether the subject's own items show it to have one value."""
        self.variables: dict[str, Clashes] = {}
        """By predicate."""
        self.latest = BEGINNING
        """When the last thing was stated, claimed or done about it."""
        self.is_spoken_of = False
        """Some entry has it as its subject, and does not just place it."""
        self.revision = 0
        """Changes whenever anything in it does."""

    def clashes_of(self, predicate: str) -> Clashes:
        if predicate in self.variables:
            return self.variables[predicate]
        clashes, shown = self.book(predicate), self.counts.get(predicate)
        return clashes.decided(shown) if shown is not None and clashes.is_undecided else clashes

    def count(self, item: Item, claim: Proposition | None) -> bool:
        """Note an item's predicate before it is added, and say whether that changes how the
        earlier ones are to be read."""
        if claim is None:
            return False
        predicate = claim.predicate
        is_new, shown = predicate not in self.counts, self.counts.get(predicate)
        if not (is_new or self.book(predicate).is_undecided):
            return False
        count = shown
        if shown is not False and self.book(predicate).is_undecided:
            if type(item) is Record and item.many:
                count = False
            elif shown is None and (getattr(item, "assigns", False) or is_measured(claim.key)):
                count = True
        self.counts[predicate] = count
        return bool(self._opposites(predicate)) if is_new else count != shown

    def add(self, entry: Entry, filed: Filed) -> None:
        """Take an entry that has the name as its subject."""
        item, self.is_spoken_of = entry.item, True
        if self.latest < entry.instant:
            self.latest = entry.instant
        if len(self.counts) > 1 and isinstance(item, (Record, Statement)):
            self._add_opposites(entry, item)
        if type(item) is Record:
            self._add_record(entry, item)
        elif isinstance(item, Event):
            self._add_event(entry, item, filed)
        elif type(item) is Review:
            self.reviews.append(entry)
            self.revision += 1

    def add_variable(self, variable: Variable) -> None:
        """Before any entry."""
        self.variables[variable.predicate] = self.book(variable.predicate).of_a_variable()
        for claim in variable.options.values():
            matter = self._matter(claim)
            matter.is_variable = True
            matter.facts.note_value(claim)  # Any may be deduced, at any time.

    def add_successor(self, entry: Entry) -> None:
        """Take an entry that is no longer shown. What it replaced stays replaced."""
        item, claim = entry.item, entry.proposition()
        if claim is None or claim.slot not in self.matters or is_weak(item, self.policy):
            return
        if type(item) is Record and item.truth is not None:
            fact = claim if item.truth else claim.negation()
        elif not (isinstance(item, Event) and (fact := claim) == item.fact):
            return
        self._matter_at(claim.slot).facts.add(Ground(fact, entry, entry.instant, Basis.LOST))

    def end_fact(self, entry: Entry, instant: Instant) -> None:
        claim = entry.proposition()
        if claim and claim.slot in self.matters:
            self.matters[claim.slot].facts.end(entry, instant)

    def forgettings(self, agent: str, predicate: str) -> list[Entry]:
        entries = self.unlearnt.get(agent, ())
        return [e for e in entries if getattr(e.item, "predicate", None) in (None, predicate)]

    def share(self, record: Record) -> None:
        """Let a record that has been added hold for the members of its group."""
        matter = self.matters[record.proposition.slot]
        if record.mind not in matter.group_minds:
            matter.group_minds += (record.mind,)

    def add_placing(self, entry: Entry, filed: Filed) -> None:
        """Take an entry of the setting that changed where this agent or container is."""
        name, staging = self.name, entry.staging
        place, left = entry.placings()[name], staging.departures.get(name) if staging else None
        where = place or left
        assert where
        self.latest = max(self.latest, entry.instant)
        matter = self._happen(filed, Proposition(name, LOCATED_IN, where, not place), absolute=True)
        if left:
            matter.seen = matter.seen or EventIndex()
            matter.seen.add(parting_scene(entry, left), filed)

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
                denial = replace(item, predicate=predicate, negated=True)
                self._add_event(opposite := Opposite.of(entry, denial), denial, opposite)
            elif item.belief:
                denied = replace(claim, predicate=predicate, negated=True)
                record = replace(item, proposition=denied, truth=item.truth or None)
                self._add_record(Opposite.of(entry, record), record, Basis.OPPOSED)

    def _add_record(self, entry: Entry, record: Record, basis: Basis = Basis.STATED) -> None:
        proposition, (start, until) = record.proposition, period_of(entry, record)
        matter = self._matter(proposition)
        stated = Ground(proposition, entry, start, basis, record.belief, False, until)
        matter.state(record.mind, stated)
        if b'"Conflicts"' in entry.given and stated.is_asserted:
            self.reporting.append(stated)
        if record.valid_from or record.valid_until:
            self.latest = FOREVER
        if record.truth is not None and not is_weak(record, self.policy):
            fact = proposition if record.truth else proposition.negation()
            ground = Ground(fact, entry, start, basis, True, False, until)
            (matter if record.truth else self._matter(fact)).facts.add(ground)

    def _add_event(self, entry: Entry, event: Event, filed: Filed) -> None:
        fact = event.fact
        if event.impression or (fact and is_weak(event, self.policy)):
            self._show(
                self._matter(cast(Proposition, entry.proposition())), entry, filed, settles=False
            )
        elif isinstance(event, Asks):
            matter = self._matter_at((self.name, event.predicate, ""))
            insort(matter.asked.setdefault(event.speaker, []), entry, key=by_instant)
        elif event.forgotten_by:
            self.revision += 1
            for agent in event.forgotten_by:
                self.unlearnt.setdefault(agent, []).append(entry)
        elif fact:
            # "It is in the kitchen" need not take it out of the box there; a move does.
            settles = event.names_the_very_holder or (
                self.clashes_of(fact.predicate).single_valued
                and not (fact.negated or (fact.literal and fact.literal.language))
                and fact.predicate != LOCATED_IN
            )
            self._show(self._happen(filed, fact, settles), entry, filed, settles)
        elif isinstance(event, Tell):
            matter = self._matter(event.claim)
            matter.note_telling(event, filed)
            if event.mind not in matter.reported_minds:
                matter.reported_minds += (event.mind,)
            self._show(matter, entry, filed, settles=False)

    def _happen(self, filed: Filed, fact: Proposition, absolute: bool) -> PredicateIndex:
        matter = self._matter(fact)
        if absolute and type(filed) is Stub:
            shared = matter.claims[fact]  # 1 equals true, and 1.0, but they are written apart.
            fact = shared if type(fact.object) is str else fact
            matter.facts.add_shelved(fact, filed)
        else:
            matter.facts.add(
                Ground(fact, filed.entry, filed.instant, Basis.HAPPENED, True, absolute)
            )
        return matter

    def _show(self, matter: PredicateIndex, entry: Entry, filed: Filed, settles: bool) -> None:
        if settles:
            track = matter.seen = matter.seen or EventIndex()
        else:
            track = matter.heard = matter.heard or EventIndex()
        for scene in scenes_of(entry):
            track.add(scene, filed)

    def _matter(self, proposition: Proposition) -> PredicateIndex:
        matter = self._matter_at(proposition.slot)
        if proposition not in matter.claims or type(proposition.object) is not str:
            matter.claims[proposition] = proposition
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


def _saying(tell: Tell) -> tuple[object, ...]:
    return tell.speaker, tell.mind, tell.proposition.key, tell.negated


def period_of(entry: Entry, record: Record) -> tuple[Instant, Instant]:
    """The time that a record is about. One that names none is about the time since it was made."""
    start, first, last = entry.instant, record.valid_from, record.valid_until
    if first and first.reading != start[0]:
        start = first.reading, 0
    elif last and last.reading <= start[0]:
        start = DAWN, 0
    return start, (last.reading, 0) if last else FOREVER
