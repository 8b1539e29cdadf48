"""Stamping entries for output, so that another world can take them as they were accepted here."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from msgspec.structs import asdict, replace

from tom_graph.events.event import Staging
from tom_graph.journal import filing
from tom_graph.journal.entries import NEVER, Accepted, Entry, served_until
from tom_graph.minds.minds import Minds
from tom_graph.minds.presence import Presence, after, before, scenes_of
from tom_graph.minds.scenario import Scenario
from tom_graph.reasoning.conflicts import stable_id
from tom_graph.values.declarations import PolicyChange
from tom_graph.values.items import Names, Record, Retract
from tom_graph.values.names import EVERY_SCENARIO, REALITY
from tom_graph.values.policy import Policy
from tom_graph.values.time import BEGINNING, DAWN, Instant


def stamp(
    entry: Entry, *, order: int = 0, staging: Staging | None = None, lineage: Names = ()
) -> Accepted:
    time, tick = entry.instant
    expires = expiry_of([entry]) if entry.item.retention else None
    if time == DAWN:
        return Accepted(entry.id, tick, None, None, order, staging, lineage, (), expires)
    return Accepted(entry.id, tick, time, entry.dated, order, staging, lineage, (), expires)


def expiry_of(entries: Iterable[Entry]) -> int | None:
    """When the first of their retentions ends, to the second."""
    until = min(map(served_until, entries), default=NEVER)
    return None if until == NEVER else int(max(until, 0))


def lineage_of(scenario: Scenario, entry: Entry) -> Names:
    """The records that one supersedes, at any remove, oldest first."""
    if not entry.retracts():
        return ()
    ids: dict[str, None] = {}
    ancestor: Entry | None = entry
    while ancestor and (id := ancestor.retracts()) and id not in ids:
        if ancestor.lineage:
            return (*ancestor.lineage, *reversed(ids))
        ids[id] = None
        ancestor = scenario.selection.find(scenario.key, id)
    return tuple(reversed(ids))


def transcript(
    scenario: Scenario, entries: Iterable[Entry] | None = None
) -> Iterator[tuple[Entry, Accepted]]:
    """Stamp some entries, given in journal order; by default, all that the reader may see
    other than records.

    An audience refers to a presence that entries left out here helped to make. Each stamp
    therefore carries the changes that its own audience needs, and no others.
    """
    if entries is None:
        everything = scenario.selection.without_records(scenario.key)
        entries = [] if not scenario.clearance.sees_reality else scenario.entries.shown(everything)
        if scenario.key == EVERY_SCENARIO and scenario.clearance.sees_reality:
            entries = [*_settings_given_at_opening(scenario), *entries]
    told = _Retelling(scenario)
    for order, entry in enumerate(e for e in entries if not isinstance(e.item, Retract)):
        lineage = lineage_of(scenario, entry) if isinstance(entry.item, Record) else ()
        yield entry, stamp(entry, order=order + 1, staging=told.staging(entry), lineage=lineage)


def facts_ended_by(minds: Minds, lapsed: Entry) -> Names:
    """The ids of the items whose facts were replaced by one that is no longer shown."""
    claim = lapsed.proposition()
    if claim is None:
        return ()
    losses = minds.timeline(REALITY, claim.slot, minds.scenario.now(), BEGINNING).losses
    replaced = (stance for cause, stance in losses if cause.id == lapsed.id)
    return tuple(ground.entry.id for stance in replaced for ground in stance.grounds)


def endings(minds: Minds) -> Iterator[tuple[Entry, Accepted]]:
    """A lapsed item is left out, and what it replaced must stay replaced. So a retraction of
    nothing stands in its place, and names those facts."""
    scenario, ended = minds.scenario, dict[Instant, list[str]]()
    if not scenario.clearance.sees_reality:
        return
    entries = scenario.entries
    for id, instant in scenario.declarations.ended_facts.items():
        if entries.find(id):
            ended.setdefault(instant, []).append(id)
    for entry in scenario.selection.tagged(scenario.key, filing.GOVERNED):
        is_cleared = scenario.clearance.sees(entry, entries.presence)  # Else its time is secret.
        if is_cleared and not entries.shows(entry) and entries.still_replaces(entry):
            ended.setdefault(entry.instant, []).extend(facts_ended_by(minds, entry))
    for instant, ids in sorted(ended.items()):
        if facts := tuple(sorted({*ids})):
            item = Retract(scenario=scenario.key, target=stable_id("lapsed", facts))
            entry = Entry(stable_id("ending", facts), instant, item, 0.0, scenario.dated)
            yield entry, replace(stamp(entry), ended_facts=facts)


def _settings_given_at_opening(scenario: Scenario) -> list[Entry]:
    """They are in no journal, but the answers rest on them."""
    given, in_force = asdict(scenario.opening_policy), asdict(scenario.declarations.policy)
    changed = {key: in_force[key] for key, value in asdict(Policy()).items() if given[key] != value}
    if not changed:
        return []
    item = PolicyChange(scenario=EVERY_SCENARIO, **changed)
    return [Entry(stable_id("policy", item), (DAWN, 0), item, 0.0)]


class _Retelling:
    """The presence that a world will have if it is given only the entries stamped so far."""

    def __init__(self, scenario: Scenario) -> None:
        self._real = scenario.presence
        self._told = Presence()
        self._changes = scenario.presence.changes()
        self._changes_told = 0

    def staging(self, entry: Entry) -> Staging | None:
        staging = entry.staging
        if staging and self._has_missed_something(entry):
            staging = replace(staging, whereabouts=self._moves(entry), members=self._members(entry))
        self._told.apply(replace(entry, staging=staging))
        self._changes_told += bisect_right(self._changes, after(entry))
        self._changes_told -= bisect_left(self._changes, before(entry))
        return staging

    def _has_missed_something(self, entry: Entry) -> bool:
        return bisect_left(self._changes, before(entry)) != self._changes_told

    def _moves(self, entry: Entry) -> dict[str, str | None]:
        position = before(entry)
        places = [scene.place for scene in scenes_of(entry) if scene.place]
        moves: dict[str, str | None] = {}
        for place in places:
            extra = self._told.crowd(place, position) - self._real.crowd(place, position)
            moves |= dict.fromkeys(sorted(extra))
        for place in places:
            absent = self._real.crowd(place, position) - self._told.crowd(place, position)
            moves |= dict.fromkeys(sorted(absent), place)
        return moves

    def _members(self, entry: Entry) -> dict[str, Names]:
        position, audience = before(entry), entry.staging and entry.staging.audience
        return {
            group: tuple(sorted(members))
            for group in (audience.groups if audience else ())
            if (members := self._real.members(group, position))
            != self._told.members(group, position)
        }
