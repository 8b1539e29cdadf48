"""The roster against which a reader's hypothetical events are staged."""

from msgspec.structs import replace

from tom_graph.journal import filing
from tom_graph.perception.scenario import Scenario
from tom_graph.values.entries import Entry, Staging
from tom_graph.values.items import Group, Names
from tom_graph.values.kinds import AnyItem


class Veil:
    """Takes out of each scenario's roster what only hidden entries put there.

    Without it a supposed event, or its refusal, would tell where somebody secretly is.
    """

    def __init__(self) -> None:
        self._changes: dict[str, Staging | None] = {}

    def draw(self, scenario: Scenario, event: AnyItem) -> None:
        """Before an event is staged."""
        if scenario.key not in self._changes:
            changes = self._changes[scenario.key] = _changes_to_the_seen(scenario)
            seq = scenario.selection.position + len(scenario.selection.hypothetical) + 1
            scenario.roster.apply(Entry("", scenario.latest, event, 0, staging=changes, seq=seq))

    def fix_in(self, entry: Entry) -> None:
        """The first event carries the changes, so that they last if the view is loaded again."""
        key = entry.item.scenario
        if entry.staging and (changes := self._changes.get(key)):
            self._changes[key] = None
            entry.staging = replace(
                entry.staging, whereabouts=changes.whereabouts, members=changes.members
            )


def _changes_to_the_seen(scenario: Scenario) -> Staging | None:
    if all(map(scenario.shows, scenario.selection.tagged(scenario.key, filing.GOVERNED))):
        return None
    roster, setting = scenario.roster, scenario.setting
    places: dict[str, str | None] = dict.fromkeys(roster.whereabouts)
    for name, entries in setting.placings.items():
        for staging in (entry.staging for entry in entries):
            if staging and (name in staging.arrivals or name in staging.departures):
                places[name] = staging.arrivals.get(name)
    members: dict[str, Names] = dict.fromkeys(roster.groups(), ())
    members |= {group.name: group.members for _, group in setting.declared(Group)}
    moved = {name: place for name, place in places.items() if roster.whereabouts.get(name) != place}
    return Staging(whereabouts=moved, members=members)
