"""A scenario as the next event meets it."""

from collections.abc import Iterable
from itertools import chain

from msgspec.structs import replace

from tom_graph.events.event import Audience, Event, Staging, refuse
from tom_graph.journal.entries import AnyItem, Entry
from tom_graph.minds.minds import Minds
from tom_graph.minds.scenario import Scenario
from tom_graph.minds.worlds import checks
from tom_graph.values.declarations import Container, Group, Thing
from tom_graph.values.errors import did_you_mean
from tom_graph.values.items import Item, Names
from tom_graph.values.time import Instant


class ScenarioStage:
    """A scenario as it stands when the next item arrives."""

    def __init__(self, minds: Minds, instant: Instant) -> None:
        self._minds = minds
        self._instant = instant
        self._scenario = minds.scenario
        self._presence = minds.scenario.presence
        self._declarations = minds.scenario.declarations
        self._is_now = instant >= minds.scenario.latest
        self.has_variables = bool(self._declarations.variables)

    def is_agent(self, name: str) -> bool:
        return self._scenario.is_agent(name)

    def is_place(self, name: str) -> bool:
        return name in self._declarations.places

    def is_container(self, name: str) -> bool:
        return name in self._declarations.containers

    def holder_of(self, name: str) -> str | None:
        return self.where_is(name) or self._minds.holder(name, self._instant)

    def place_of(self, name: str) -> str | None:
        """The place that a name is, or is in. Only events say where an agent is."""
        seen = set()
        holder: str | None = name
        while holder is not None and holder not in seen:
            if self.is_place(holder):
                return holder
            if place := self.where_is(holder):
                return place
            seen.add(holder)
            holder = self.holder_of(holder)
        return None

    def containers(self) -> Iterable[str]:
        return self._declarations.containers

    def where_is(self, agent: str) -> str | None:
        if self._is_now:
            itinerary = self._presence.itineraries.get(agent)
            return itinerary.place if itinerary else None
        for entry in reversed(self._declarations.placings.get(agent, ())):
            staging = entry.staging if entry.instant <= self._instant else None
            if staging and (agent in staging.arrivals or agent in staging.departures):
                return staging.arrivals.get(agent)
        return None

    def stage(self, event: Event) -> Staging:
        if event.secretly or event.distracted:
            self.refuse_groups("secretly", event.secretly)
            self.refuse_groups("distracted", event.distracted)
        return event.stage(self)

    def check_container(self, container: Container) -> None:
        if container.place:
            self.refuse_cycle(container.name, container.place, "place")

    def check_worlds(self, item: Item, instant: Instant) -> None:
        """Refuse an item that bears on variables, unless some possible world is left after it."""
        if checks.check(item, instant, self._declarations) and not (
            self._scenario.possibilities.allows(item, instant)
        ):
            raise checks.impossibility(item)

    def check_thing(self, thing: Thing) -> None:
        if self.where_is(thing.name):
            refuse("is an agent in a place", "name", thing.name, "Give the thing another name.")
        if thing.holder:
            self.refuse_cycle(thing.name, thing.holder, "in")

    def undo(self, target: Entry) -> Staging | None:
        """How the presence changes, from now on, when an entry is retracted."""
        item = target.item
        if isinstance(item, Group):
            others = [g for e, g in self._declarations.declared(Group) if e.id != target.id]
            rest = [group.members for group in others if group.name == item.name]
            return Staging(members={item.name: rest[-1] if rest else ()})
        moved = target.staging.departures | target.staging.arrivals if target.staging else {}
        whereabouts: dict[str, str | None] = {}
        for agent in moved:
            placings = reversed(self._declarations.placings.get(agent, ()))
            last = next((each.staging for each in placings if each.seq != target.seq), None)
            whereabouts[agent] = last.arrivals.get(agent) if last else None
        return Staging(whereabouts=whereabouts) if whereabouts else None

    def audience(self, event: Event, place: str | None, also: str | None = None) -> Audience:
        if place and event.witnesses is None:
            if self._is_now:
                return Audience(place)
            # The presence knows only of now.
            return Audience(
                None,
                tuple(a for a in sorted(self._declarations.placings) if self.where_is(a) == place),
            )
        names = dict.fromkeys((*event.actors(), *(event.witnesses or ())))
        if also and self.is_agent(also):  # Whoever is handed a thing knows it.
            names[also] = None
        groups = tuple(filter(self._presence.is_group, names))
        named = tuple(name for name in names if name not in groups) if groups else tuple(names)
        for name in named:
            if name[0] == "#" and not self.is_agent(name):
                groups_known = (group.name for _, group in self._declarations.declared(Group))
                hint = did_you_mean(name, groups_known) or "Declare it, with its members, first."
                refuse(
                    "there is no such group", "witnesses" if event.witnesses else "to", name, hint
                )
        if groups and not self._is_now:
            members = (self._declarations.members(group, self._instant) or () for group in groups)
            return Audience(None, tuple(dict.fromkeys(chain(named, *members))))
        return Audience(None, named, groups)

    def require_in(self, agent: str, field: str, place: str | None) -> str:
        """Where an agent is, which must be this place if one is given."""
        needed, place = place, self.where_is(agent)
        if place is None or needed not in (None, place):
            fix = f"Let them enter {needed!r} first." if needed else "Let them enter a place first."
            if place is None and not self.is_agent(agent):
                fix = did_you_mean(agent, self._presence.whereabouts) or fix
            problem = f"is in {place!r}" if place else "is in no place"
            problem += f", and this happens in {needed!r}" if needed else ""
            refuse(problem, field, agent, fix)
        return place

    def refuse_cycle(self, thing: str, holder: str, field: str) -> None:
        if thing == holder or self._minds.inside((), holder, thing, self._instant):
            problem = f"{thing!r} would be inside itself"
            refuse(problem, field, holder, f"Take {holder!r} out of {thing!r} first.")

    def refuse_groups(self, field: str, names: Iterable[str]) -> None:
        for name in filter(self._presence.is_group, names):
            refuse("is a group", field, name, "Groups can stand only in `to` and `witnesses`.")


class ReaderPresence:
    """Takes out of each scenario's presence what only hidden entries put there.

    Without it a supposed event, or its refusal, would tell where somebody secretly is.
    """

    def __init__(self) -> None:
        self._changes: dict[str, Staging | None] = {}

    def draw(self, scenario: Scenario, event: AnyItem) -> None:
        """Before an event is staged."""
        if scenario.key not in self._changes:
            changes = self._changes[scenario.key] = _changes_to_the_seen(scenario)
            seq = scenario.selection.position + len(scenario.selection.hypothetical) + 1
            scenario.presence.apply(Entry("", scenario.latest, event, 0, staging=changes, seq=seq))

    def fix_in(self, entry: Entry) -> None:
        """The first event carries the changes, so that they last if the view is loaded again."""
        key = entry.item.scenario
        if entry.staging and (changes := self._changes.get(key)):
            self._changes[key] = None
            entry.staging = replace(
                entry.staging, whereabouts=changes.whereabouts, members=changes.members
            )


def _changes_to_the_seen(scenario: Scenario) -> Staging | None:
    if all(map(scenario.entries.shows, scenario.selection.governed_setting(scenario.key))):
        return None
    presence, declarations = scenario.presence, scenario.declarations
    places: dict[str, str | None] = dict.fromkeys(presence.whereabouts)
    for name, entries in declarations.placings.items():
        for staging in (each.staging for each in reversed(entries)):
            if staging and (name in staging.arrivals or name in staging.departures):
                places[name] = staging.arrivals.get(name)
                break
    members: dict[str, Names] = dict.fromkeys(presence.groups(), ())
    members |= {group.name: group.members for _, group in declarations.declared(Group)}
    moved = {name: place for name, place in places.items() if presence.where_is(name) != place}
    return Staging(whereabouts=moved, members=members)
