"""What every topic of a scenario shares: declarations, and the events that open things to view."""

from bisect import bisect_right, insort
from collections.abc import Collection
from operator import attrgetter
from typing import TypeVar, cast

import msgspec

from tom_graph.events.event import Event
from tom_graph.journal.entries import Entry
from tom_graph.journal.filing import is_dated_after_undated
from tom_graph.minds.growing import Growing, Histories
from tom_graph.minds.presence import viewing_scene
from tom_graph.minds.scenes import EventIndex
from tom_graph.minds.shelf import Entries, Filed
from tom_graph.values.declarations import (
    Container,
    Declaration,
    Group,
    Place,
    PolicyChange,
    Rule,
    Thing,
    Trust,
)
from tom_graph.values.items import Names
from tom_graph.values.policy import DISTRUST_BELOW, Policy
from tom_graph.values.terms import KIND, LOCATED_IN, Slot
from tom_graph.values.time import Instant
from tom_graph.values.variables import Law, Variable, holders_among

D = TypeVar("D", bound=Declaration)

_instant = attrgetter("instant")


class Declarations(Growing):
    """Made only from the entries that the reader may see."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.places: set[str] = set()
        self.containers: dict[str, list[Entry]] = {}
        """Each one's declarations in order of time, a move that made it one included."""
        self._glass: set[str] = set()
        self.views = Histories(EventIndex)
        """For each place or container, the scenes in which its content was in sight."""
        self.placings = Histories(Entries)
        """For each agent or container, the entries here that changed where it is."""
        self.kinds: dict[str, list[Entry]] = {}
        """For each thing, the declarations that give it a kind."""
        self.things: dict[str, set[str]] = {}
        """For each kind, whatever was ever declared to be of it."""
        self.acts: dict[str, Entries] | None = None
        """For each agent, their going, looking and waiting, once `Scenario.acts` has read them."""
        self.distractions: dict[str, list[Entry]] = {}
        self.distrusts: dict[str, list[Entry]] = {}
        """For each hearer, the declarations by which they came to distrust somebody."""
        self.ended_facts: dict[str, Instant] = {}
        """When a successor, which has since lapsed and been erased, replaced each item's fact."""
        self.last_dated_tick: dict[float, int] = {}
        self.conflict_rules: list[tuple[Entry, Rule]] = []
        """`declared(Rule)` gives only the others, which run inside each mind."""
        self.variables: dict[Slot, Variable] = {}
        self.openings: list[Entry] = []
        """Variables, laws, reveals and announcements, in journal order."""
        self._declarations: dict[type, list[Entry]] = {}
        self.groups: dict[str, list[Entry]] = {}
        self._trust: dict[tuple[str, str], list[Entry]] = {}

    def add(self, entry: Entry, filed: Filed) -> None:
        item, staging = entry.item, entry.staging
        if isinstance(item, Declaration):
            self._declare(entry)
        elif isinstance(item, Event) and item.is_about_variables:
            self.openings.append(entry)
        for name in entry.placings():
            if (placings := self.placings.to_extend(name)) is not None:
                placings.append(filed)
        if not (staging and isinstance(item, Event)):
            return
        for agent in item.distracted:
            insort(self.distractions.setdefault(agent, []), entry, key=_instant)
        if self.acts is not None:
            note_act(self.acts, entry, filed)
        if is_dated_after_undated(entry):
            self.last_dated_tick[entry.instant[0]] = entry.instant[1]
        if item.declared_place:
            self.places.add(item.declared_place)
        if staging.new_container and item.shown_holder:
            self._add_container(item.shown_holder, entry)
        for holder in item.opens_to_view(staging):
            if (scene := viewing_scene(entry)) and (views := self.views.to_extend(holder)):
                views.add(scene, filed)

    def declared(self, kind: type[D]) -> list[tuple[Entry, D]]:
        """The declarations of one kind, in journal order."""
        return [(entry, cast(D, entry.item)) for entry in self._declarations.get(kind, ())]

    def declares(self, base: type[Declaration]) -> bool:
        """Whether it holds a declaration of a kind, or of any that derives from it."""
        return any(issubclass(kind, base) for kind in self._declarations)

    def is_see_through(self, name: str, instant: Instant) -> bool:
        entry = _in_force(self.containers[name], instant) if name in self._glass else None
        return entry is not None and isinstance(entry.item, Container) and not entry.item.opaque

    def is_closed_container(self, name: str, instant: Instant) -> bool:
        """A thing that becomes a container later hides nothing yet."""
        history = self.containers.get(name)
        is_container = history is not None and history[0].instant <= instant
        return is_container and not self.is_see_through(name, instant)

    def was_ever_see_through(self, name: str) -> bool:
        return name in self._glass

    def may_show_any(self, holders: Collection[str]) -> bool:
        """Whether anybody may ever have seen into one of some holders."""
        return bool(self.views) and not (
            self._glass.isdisjoint(holders) and self.views.has_none_of(holders)
        )

    def seen_with(self, slot: Slot) -> Slot:
        """The slot whose sightings show this one: a thing's kind is seen wherever the thing is."""
        is_kind = slot[1] == KIND and not slot[2] and slot[0] in self.kinds
        return (slot[0], LOCATED_IN, "") if is_kind else slot

    def members(self, group: str, instant: Instant) -> Names | None:
        """Those of a declared group at an instant; before its first declaration, its first."""
        history = self.groups.get(group)
        item = (_in_force(history, instant) or history[0]).item if history else None
        return item.members if isinstance(item, Group) else None

    def variables_of(self, subject: str) -> list[Variable]:
        return [variable for slot, variable in self.variables.items() if slot[0] == subject]

    def hiding_places(self) -> set[str]:
        """The holders that are values of a variable. To look into one is a reveal."""
        return set().union(*(holders_among(each.options) for each in self.variables.values()))

    def members_of(self, names: Names, instant: Instant) -> Names:
        """Some agents and groups, as agents."""
        if self.groups.keys().isdisjoint(names):
            return names
        each = (self.members(name, instant) if name in self.groups else (name,) for name in names)
        return tuple({agent: None for agents in each for agent in agents or ()})

    def trust_declaration(self, hearer: str, speaker: str, instant: Instant) -> Entry | None:
        return _in_force(self._trust.get((hearer, speaker), []), instant)

    def _declare(self, entry: Entry) -> None:
        item = entry.item
        if isinstance(item, Rule) and item.raises_conflicts:
            self.conflict_rules.append((entry, item))
            return
        self._declarations.setdefault(type(item), []).append(entry)
        if isinstance(item, Place):
            self.places.add(item.name)
        elif isinstance(item, Container):
            self._add_container(item.name, entry)
            if not item.opaque:
                self._glass.add(item.name)
            if item.place and item.place not in self.containers:
                self.places.add(item.place)
        elif isinstance(item, Thing) and item.kind:
            self.kinds.setdefault(item.name, []).append(entry)
            self.things.setdefault(item.kind, set()).add(item.name)
        elif isinstance(item, Group):
            insort(self.groups.setdefault(item.name, []), entry, key=_instant)
        elif isinstance(item, Trust):
            insort(self._trust.setdefault((item.hearer, item.speaker), []), entry, key=_instant)
            if item.level < DISTRUST_BELOW:
                insort(self.distrusts.setdefault(item.hearer, []), entry, key=_instant)
        elif isinstance(item, Variable | Law):
            self.openings.append(entry)
            if isinstance(item, Variable):
                self.variables.setdefault(item.slot, item)
        elif isinstance(item, PolicyChange):
            settings = {name: getattr(item, name) for name in Policy.__struct_fields__}
            changes = {name: value for name, value in settings.items() if value is not None}
            self.policy = msgspec.structs.replace(self.policy, **changes)

    def _add_container(self, name: str, entry: Entry) -> None:
        insort(self.containers.setdefault(name, []), entry, key=_instant)


def note_act(acts: dict[str, Entries], entry: Entry, filed: Filed) -> None:
    item = entry.item
    for agent in item.actors() if isinstance(item, Event) and item.is_conduct else ():
        acts.setdefault(agent, Entries()).append(filed)


def _in_force(history: list[Entry], instant: Instant) -> Entry | None:
    index = bisect_right(history, instant, key=_instant)
    return history[index - 1] if index else None
