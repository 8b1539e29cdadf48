"""The changes between two points of the journal, asked for or subscribed to."""

import time
from collections.abc import Callable

from msgspec import json

from tom_graph.api.auditing import Auditing
from tom_graph.api.deriving import FOR_CONFLICTS, derive_batch
from tom_graph.api.handle import AsOf
from tom_graph.api.reporting import extent_of
from tom_graph.api.subscriptions import Subscription
from tom_graph.journal.selection import Selection
from tom_graph.perception.access import may_list
from tom_graph.reasoning.changes import AddedItem, Changes, State
from tom_graph.reasoning.derivation import Extent
from tom_graph.reasoning.reach import subjects_reached
from tom_graph.reasoning.view import Batch, View
from tom_graph.values.domain import EVERY_SCENARIO
from tom_graph.values.entries import Entry
from tom_graph.values.errors import AccessError, InputError
from tom_graph.values.items import kind_of
from tom_graph.values.time import Instant


class History(Auditing):
    def changes(
        self, since: AsOf = 0, until: AsOf | None = None, *, depth: int | None = None
    ) -> Changes:
        """The items added after one point, and the stances and conflicts that they changed.

        To follow a world, pass the result's `until` as the next `since`: the cost is then that
        of the topics touched. On a what-if view, the hypothetical items come last.
        """
        extent = extent_of(depth, ())
        with self._engine as engine:
            selection = self._view().selection
            start = self._position_of(since)
            end = selection.position if until is None else self._position_of(until)
            if start > end:
                raise InputError("must not come after `until`", field="since", value=since)
            after = Selection(engine.journal, end, selection.hypothetical if until is None else ())
            changes = Changes(start, end, [], [], [])
            if start < end or after.hypothetical:
                with engine.cursor(self._reader, start) as cursor:
                    self._compare(cursor, after, extent, changes)
            return changes

    def subscribe(
        self, callback: Callable[[Changes], object], *, depth: int | None = None
    ) -> Subscription:
        """Call back after each commit in which a status changed, or a conflict opened or closed."""
        if self._supposed or self._as_of is not None:
            raise AccessError("This view never changes; subscribe to the world itself.")
        if not callable(callback):
            raise InputError("must be a function", field="callback", value=callback)
        extent_of(depth, ())
        with self._engine as engine:
            return Subscription(engine, lambda since: self.changes(since, depth=depth), callback)

    def _compare(self, cursor: View, after: Selection, extent: Extent, into: Changes) -> None:
        journal = after.journal
        entries = [*journal.between(into.since, into.until), *after.hypothetical]
        walls = journal.stored_at(into.since), entries[-1].stored
        earlier = {}
        for key, fresh in self._by_scenario(entries, after, walls).items():
            scenario = cursor.reasoner(key).scenario
            now = _now(cursor, key, walls[0])
            latest = max(
                [now, (walls[1], 0) if scenario.dated else now, *(e.instant for e in fresh)]
            )
            subjects = subjects_reached(scenario, after, fresh, (now, latest))
            # One depth for both points, though the scenario may grow past 20 agents between them.
            fixed = Extent(cursor.reasoner(key).derive((), now, extent).depth)
            earlier[key] = _state(cursor, key, subjects, now, fixed), subjects, fixed
        self._engine.advance(cursor, entries, into.until)
        for key, (before, subjects, fixed) in earlier.items():
            state = _state(cursor, key, subjects, _now(cursor, key, walls[1]), fixed)
            into.stances.extend(state.stances_since(before))
            into.conflicts.extend(state.conflicts_since(before))
        listed = (entry for entry in entries if self._covers(entry.item.scenario))
        into.items.extend(filter(None, (_added(cursor, entry) for entry in listed)))

    def _by_scenario(
        self, entries: list[Entry], after: Selection, walls: tuple[float, float]
    ) -> dict[str, list[Entry]]:
        """With the scenarios in which only time has passed, if a validity began or ended."""
        groups: dict[str, list[Entry]] = {
            key: [] for key in after.scenarios_bounded_between(*walls)
        }
        for entry in entries:
            groups.setdefault(entry.item.scenario, []).append(entry)
        if shared := groups.pop(EVERY_SCENARIO, None):
            keys = (key for key in after.scenarios() if key != EVERY_SCENARIO)
            groups = {key: shared + groups.get(key, []) for key in keys}
        return {key: groups[key] for key in sorted(groups) if self._covers(key)}


def _now(view: View, key: str, wall: float) -> Instant:
    """As `as_of` has it."""
    scenario = view.reasoner(key).scenario
    return max(scenario.latest, (wall, 0)) if scenario.dated else scenario.latest


def _state(view: View, key: str, subjects: set[str] | None, now: Instant, extent: Extent) -> State:
    state = State(key)
    if subjects is None:
        batches = list(view.batches(key))
    else:  # One by one, since a batch loads all the subjects between its first and its last.
        runs: list[tuple[str, ...]] = [(subject,) for subject in sorted(subjects)]
        batches = [Batch(key, run, 1, True, True) for run in runs or [()]]
    for batch in batches:
        derivation = derive_batch(view, batch, now, extent, FOR_CONFLICTS)
        state.take(view.reasoner(key), batch.subjects, now, derivation)
    return state


def _added(view: View, entry: Entry) -> AddedItem | None:
    key = entry.item.scenario
    reasoner = view.reasoner(key)
    scenario = reasoner.scenario
    if not may_list(view.reader, entry, scenario.roster, view.selection, time.time()):
        return None
    if not reasoner.may_know_of(entry):
        return None
    given = None if scenario.confined_to else json.decode(entry.given)
    return AddedItem(entry.seq, entry.id, kind_of(entry.item), key, given)
