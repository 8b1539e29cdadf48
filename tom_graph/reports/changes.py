"""How stances and conflicts differ between two points of the journal."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Self

from msgspec import Struct, json
from msgspec.structs import replace

from tom_graph.engine.engine import Engine
from tom_graph.engine.reach import subjects_reached
from tom_graph.engine.scope import AsOf, Scope
from tom_graph.engine.touched import Touched, are_few_and_next, minds_touched
from tom_graph.engine.view import Batch, View
from tom_graph.events.event import Event
from tom_graph.findings import Conflict
from tom_graph.journal.entries import Entry
from tom_graph.journal.selection import Selection
from tom_graph.minds.scenario import Scenario
from tom_graph.planning.attitudes import directives_in_force, members
from tom_graph.reasoning.derivation import DEFAULT_DEPTH, Extent
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.reports.deriving import derive_batch, for_conflicts
from tom_graph.reports.listings import extent_of
from tom_graph.values.errors import AccessError, InputError
from tom_graph.values.items import kind_of
from tom_graph.values.meaning import Value
from tom_graph.values.names import EVERY_SCENARIO, REALITY, Chain
from tom_graph.values.terms import ConflictStatus, Json, Slot, Status
from tom_graph.values.time import Instant, just_before


class AddedItem(Struct, frozen=True):
    position: int
    id: str
    kind: str
    scenario: str
    given: Json | None
    """None for a reader confined to an agent, as an item holds more than that agent perceived."""


class Holding(Struct, frozen=True):
    """What a mind holds on one subject and predicate."""

    values: tuple[Value, ...] = ()
    ruled_out: tuple[Value, ...] = ()
    status: Status = Status.UNKNOWN


class StanceChange(Struct, frozen=True):
    scenario: str
    mind: Chain
    subject: str
    predicate: str
    qualifier: str
    before: Holding
    after: Holding


class ConflictChange(Struct, frozen=True):
    conflict: Conflict
    """As it is afterwards."""
    before: ConflictStatus | None
    """None if it is new, and may be if it had been over for a while."""


class Changes(Struct, frozen=True):
    """What happened between two positions of the journal: truthy if anything did."""

    since: int
    until: int
    items: list[AddedItem]
    stances: list[StanceChange]
    conflicts: list[ConflictChange]

    @property
    def statuses(self) -> list[StanceChange]:
        """The changes in which an agent's stance took another status."""
        return [c for c in self.stances if c.mind and c.before.status is not c.after.status]

    @property
    def opened(self) -> list[Conflict]:
        return [c.conflict for c in self.conflicts if c.before in (None, ConflictStatus.RESOLVED)]

    @property
    def closed(self) -> list[Conflict]:
        return [c.conflict for c in self.conflicts if c.conflict.status is ConflictStatus.RESOLVED]

    def __bool__(self) -> bool:
        return bool(self.items or self.stances or self.conflicts)


class State:
    """The stances and conflicts on some subjects of one scenario, at one point."""

    def __init__(self, scenario: str, lied_about: frozenset[str] | None) -> None:
        self._scenario = scenario
        self._enrichers = for_conflicts(lied_about)
        self._holdings: dict[tuple[Slot, Chain], Holding] = {}
        self._conflicts: dict[str, Conflict] = {}

    def take(self, view: View, batch: Batch, now: Instant, extent: Extent) -> None:
        derivation = derive_batch(view, batch, now, extent, self._enrichers)
        reasoner, subjects = view.reasoner(self._scenario), batch.subjects
        minds, clearance = reasoner.minds, reasoner.scenario.clearance
        self._conflicts |= {conflict.id: conflict for conflict in derivation.conflicts}
        depth = derivation.depth
        for slot in (slot for name in subjects for slot in minds.slots(name, now, depth=depth)):
            for chain in REALITY, *minds.chains(slot, depth, now, extent.agents(clearance)):
                if clearance.reads_mind(chain):
                    reply = reasoner.answerer.reply(chain, slot, now)
                    if reply.values or reply.ruled_out:
                        holding = Holding(reply.values, reply.ruled_out, reply.status)
                        self._holdings[slot, chain] = holding

    def stances_since(self, earlier: "State") -> Iterator[StanceChange]:
        nothing = Holding()
        for key in sorted(earlier._holdings | self._holdings):
            before, after = earlier._holdings.get(key, nothing), self._holdings.get(key, nothing)
            if before != after:
                slot, chain = key
                yield StanceChange(self._scenario, chain, *slot, before, after)

    def conflicts_since(self, earlier: "State") -> Iterator[ConflictChange]:
        resolved = ConflictStatus.RESOLVED
        for id in sorted(earlier._conflicts | self._conflicts):
            before = earlier._conflicts.get(id)
            after = self._conflicts.get(id) or replace(
                earlier._conflicts[id], status=resolved, current=False
            )
            if after.status is not (before.status if before else resolved):
                yield ConflictChange(after, before.status if before else None)


class Subscription:
    """It lasts until `cancel`, or the end of a `with` block.

    The callback runs in the thread that committed, while other threads wait. It may ask and add;
    what it adds is reported after it has returned. If it raises, that is logged.
    """

    def __init__(
        self,
        engine: Engine,
        changes_since: Callable[[int], Changes],
        callback: Callable[[Changes], object],
    ) -> None:
        self._engine = engine
        self._changes_since = changes_since
        self._callback = callback
        self._position = engine.journal.head
        self._is_delivering = False
        engine.on_commit.append(self.poll)
        if engine.journal.in_transaction:
            engine.journal.on_rollback(self._fall_back)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()

    @property
    def active(self) -> bool:
        return self.poll in self._engine.on_commit

    def cancel(self) -> None:
        with self._engine.lock:
            if self.active:
                self._engine.on_commit.remove(self.poll)

    def poll(self) -> None:
        """Report other processes' commits now. Otherwise they wait for this one's next."""
        engine = self._engine
        with engine.lock:
            if self._is_delivering or engine.journal.in_transaction:
                return
            self._is_delivering = True
            try:
                while self.active and self._deliver():
                    pass
            except Exception:
                _log("The changes for a subscription could not be read.")
            finally:
                self._is_delivering = False

    def _deliver(self) -> bool:
        """Whether to look again."""
        changes = self._changes_since(self._position)
        self._position = changes.until
        if changes.statuses or changes.opened or changes.closed:
            try:
                self._callback(changes)
            except Exception:
                _log("A subscription's callback raised. What was added is stored.")
        return self._position < self._engine.journal.head

    def _fall_back(self) -> None:
        self._position = min(self._position, self._engine.journal.head)


def _log(message: str) -> None:
    import logging

    logging.getLogger("tom_graph").exception(message)


def changes(
    scope: Scope, since: AsOf = 0, until: AsOf | None = None, *, depth: int | None = None
) -> Changes:
    extent = replace(extent_of(depth, ()), only_conflicts=True)
    with scope.engine as engine:
        selection = scope.view().selection
        start = scope.position_of(since)
        end = selection.position if until is None else scope.position_of(until)
        if start > end:
            raise InputError("must not come after `until`", field="since", value=since)
        after = Selection(engine.journal, end, selection.hypothetical if until is None else ())
        found = Changes(start, end, [], [], [])
        if start < end or after.hypothetical:
            with engine.cursor(scope.reader, start) as cursor:
                _compare(scope, cursor, after, extent, found)
        return found


def subscribe(
    scope: Scope, callback: Callable[[Changes], object], *, depth: int | None = None
) -> Subscription:
    if scope.supposed or scope.as_of is not None:
        raise AccessError("This view never changes; subscribe to the world itself.")
    if not callable(callback):
        raise InputError("must be a function", field="callback", value=callback)
    extent_of(depth, ())
    with scope.engine as engine:
        return Subscription(engine, lambda since: changes(scope, since, depth=depth), callback)


def _compare(scope: Scope, cursor: View, after: Selection, extent: Extent, into: Changes) -> None:
    journal = after.journal
    entries = [*journal.between(into.since, into.until), *after.hypothetical]
    walls = journal.stored_at(into.since), entries[-1].stored
    earlier = {}
    for key, fresh in _by_scenario(scope, entries, after, walls).items():
        now = _now(cursor, key, walls[0])
        scenario = cursor.scenario(key)
        end = max([now, (walls[1], 0) if scenario.dated else now, *(e.instant for e in fresh)])
        subjects = _touched(cursor.reasoner(key), after, fresh, (now, end), extent)
        since = min([scenario.latest, *(entry.instant for entry in fresh)])
        recent = replace(extent, since=just_before(since))
        lied_about = _lies_touched(scenario, after, fresh, (now, end))
        state_at = partial(_state, cursor, key, subjects, lied_about, recent)
        earlier[key] = state_at(now), state_at
    cursor.advance(entries, into.until)
    for key, (before, state_at) in earlier.items():
        state = state_at(_now(cursor, key, walls[1]))
        into.stances.extend(state.stances_since(before))
        into.conflicts.extend(state.conflicts_since(before))
    listed = (entry for entry in entries if scope.covers(entry.item.scenario))
    into.items.extend(filter(None, (_added(cursor, entry) for entry in listed)))


def _touched(
    before: Reasoner,
    after: Selection,
    fresh: list[Entry],
    period: tuple[Instant, Instant],
    extent: Extent,
) -> Touched | None:
    scenario, (now, latest) = before.scenario, period
    if are_few_and_next(before, fresh) and not after.bounded_between(
        scenario.key, now[0], latest[0]
    ):
        depth = DEFAULT_DEPTH if extent.depth is None else extent.depth
        return minds_touched(before, after, fresh, now, depth)
    subjects = subjects_reached(scenario, after, fresh, period)
    return None if subjects is None else dict.fromkeys(subjects)


def _lies_touched(
    before: Scenario, after: Selection, fresh: list[Entry], period: tuple[Instant, Instant]
) -> frozenset[str] | None:
    """The subjects on which a lie may begin or cease to break a directive. None stands for all."""

    def bans(instant: Instant) -> list[object]:
        return [
            (entry.id, members(before, each.who, instant), members(before, each.to, instant))
            for entry, each in directives_in_force(before, instant)
            if each.kind == "must-not-deceive"
        ]

    are_plain = (isinstance(e.item, Event) and not (e.staging and e.staging.members) for e in fresh)
    if not ((first := bans(period[0])) and first == bans(period[1]) and all(are_plain)):
        return None
    subjects = subjects_reached(before, after, fresh, period)
    return None if subjects is None else frozenset(subjects)


def _by_scenario(
    scope: Scope, entries: list[Entry], after: Selection, walls: tuple[float, float]
) -> dict[str, list[Entry]]:
    """With the scenarios in which only time has passed, if a validity began or ended."""
    groups: dict[str, list[Entry]] = {key: [] for key in after.scenarios_bounded_between(*walls)}
    for entry in entries:
        groups.setdefault(entry.item.scenario, []).append(entry)
    if shared := groups.pop(EVERY_SCENARIO, None):
        keys = (key for key in after.scenarios() if key != EVERY_SCENARIO)
        groups = {key: shared + groups.get(key, []) for key in keys}
    return {key: groups[key] for key in sorted(groups) if scope.covers(key)}


def _now(view: View, key: str, wall: float) -> Instant:
    """As `as_of` has it."""
    scenario = view.reasoner(key).scenario
    return max(scenario.latest, (wall, 0)) if scenario.dated else scenario.latest


def _state(
    view: View,
    key: str,
    subjects: Touched | None,
    lied_about: frozenset[str] | None,
    extent: Extent,
    now: Instant,
) -> State:
    state = State(key, lied_about)
    if subjects is None:
        for batch in list(view.batches(key)):
            state.take(view, batch, now, extent)
        return state
    # One by one, since a batch loads all the subjects between its first and its last.
    for subject, among in subjects.items():
        state.take(view, Batch(key, (subject,), 1, True, True), now, replace(extent, among=among))
    if not subjects:
        state.take(view, Batch(key, (), 1, True, True), now, extent)
    return state


def _added(view: View, entry: Entry) -> AddedItem | None:
    key = entry.item.scenario
    reasoner = view.reasoner(key)
    scenario = reasoner.scenario
    if not (scenario.entries.may_list(entry) and scenario.entries.knows_of(entry)):
        return None
    given = None if not scenario.clearance.sees_reality else json.decode(entry.given)
    return AddedItem(entry.seq, entry.id, kind_of(entry.item), key, given)
