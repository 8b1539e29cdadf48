"""Checking that an event can happen, and fixing its audience."""

from collections.abc import Iterable
from itertools import chain
from typing import NoReturn

from tom_graph.perception.minds import Minds
from tom_graph.values.entries import Audience, Entry, Staging
from tom_graph.values.errors import ImpossibleEventError, did_you_mean
from tom_graph.values.items import (
    Container,
    Enter,
    Event,
    Group,
    Leave,
    Look,
    Move,
    Names,
    Set,
    Tell,
)
from tom_graph.values.terms import LOCATED_IN, value_text
from tom_graph.values.time import Instant


class Stage:
    """A scenario as it stands when the next item arrives."""

    def __init__(self, minds: Minds, instant: Instant) -> None:
        self._minds = minds
        self._instant = instant
        self._scenario = minds.scenario
        self._roster = minds.scenario.roster
        self._setting = minds.scenario.setting

    def is_agent(self, name: str) -> bool:
        return self._scenario.is_agent(name)

    def is_place(self, name: str) -> bool:
        return name in self._setting.places

    def is_container(self, name: str) -> bool:
        return name in self._setting.containers

    def holder_of(self, name: str) -> str | None:
        return self._roster.whereabouts.get(name) or self._minds.holder(name, self._instant)

    def place_of(self, name: str) -> str | None:
        """The place that a name is, or is in. Only events say where an agent is."""
        seen = set()
        holder: str | None = name
        while holder is not None and holder not in seen:
            if holder in self._setting.places:
                return holder
            if holder in self._roster.whereabouts:
                return self._roster.whereabouts[holder]
            seen.add(holder)
            holder = self._minds.holder(holder, self._instant)
        return None

    def stage(self, event: Event) -> Staging:
        for field in "secretly", "distracted":
            if names := getattr(event, field):
                self._refuse_groups(field, names)
        if isinstance(event, Move):
            return self._move(event)
        if isinstance(event, Enter):
            return self._enter(event)
        if isinstance(event, Leave):
            return self._leave(event)
        if isinstance(event, Look):
            return self._look(event)
        if isinstance(event, Tell):
            return self._tell(event)
        assert isinstance(event, Set)
        return self._set(event)

    def check_container(self, container: Container) -> None:
        if container.place:
            self._refuse_cycle(container.name, container.place, "place")

    def undo(self, target: Entry) -> Staging | None:
        """How the roster changes, from now on, when an entry is retracted."""
        item = target.item
        if isinstance(item, Group):
            others = [g for e, g in self._setting.declared(Group) if e.id != target.id]
            rest = [group.members for group in others if group.name == item.name]
            return Staging(members={item.name: rest[-1] if rest else ()})
        moved = target.staging.departures | target.staging.arrivals if target.staging else {}
        whereabouts: dict[str, str | None] = {}
        for agent in moved:
            steps = [e.staging for e in self._setting.placings.get(agent, ()) if e.id != target.id]
            whereabouts[agent] = steps[-1].arrivals.get(agent) if steps and steps[-1] else None
        return Staging(whereabouts=whereabouts) if whereabouts else None

    def _enter(self, event: Enter) -> Staging:
        self._refuse_groups("who", event.who)
        if not self.is_place(event.place):
            self._refuse_other_spelling(event.place, "place")
        where = self._roster.whereabouts
        arrivals = {agent: event.place for agent in event.who if where.get(agent) != event.place}
        departures = {agent: where[agent] for agent in arrivals if agent in where}
        return Staging(self._audience(event, event.place), None, departures, arrivals)

    def _leave(self, event: Leave) -> Staging:
        departures = {agent: self._standing(agent, "who", event.place) for agent in event.who}
        audience = None if event.witnesses is None else self._audience(event, None)
        return Staging(audience, departures=departures)

    def _look(self, event: Look) -> Staging:
        kinds = self.is_container, self.is_place, self.is_agent, self.holder_of
        if not any(is_known(event.into) for is_known in kinds):
            hint = did_you_mean(event.into, self._setting.containers) or "Declare it first."
            _refuse("there is no such container", "into", event.into, hint)
        place = self.place_of(event.into)
        if place and event.witnesses is None:
            for agent in event.who:
                self._standing(agent, "who", place)
        return Staging(self._audience(event, place or self._roster.whereabouts.get(event.who[0])))

    def _tell(self, event: Tell) -> Staging:
        self._refuse_groups("speaker", (event.speaker,))
        if event.to is not None or event.witnesses is not None:
            return Staging(self._audience(event, None))
        place = self._roster.whereabouts.get(event.speaker)
        if place is None:
            fix = "Name the hearers in `to`, or let the speaker enter a place first."
            _refuse("is in no place, so nobody can hear", "speaker", event.speaker, fix)
        return Staging(Audience(place))

    def _set(self, event: Set) -> Staging:
        holder = value_text(event.object) if event.predicate == LOCATED_IN else None
        if holder and not event.negated:
            self._refuse_cycle(event.subject, holder, "object")
        if event.witnesses is not None:
            return Staging(self._audience(event, None))
        if event.by:
            place = self._roster.whereabouts.get(event.by)
        else:
            place = (holder and not event.negated and self.place_of(holder)) or None
            place = place or self.place_of(event.subject)
        return Staging(self._audience(event, place))

    def _move(self, event: Move) -> Staging:
        thing, holder, mover = event.what, event.to, event.by
        if thing in self._roster.whereabouts:
            _refuse("is an agent in a place", "what", thing, "Agents move by `enter` and `leave`.")
        is_new = not (self.is_container(holder) or self.is_place(holder))
        is_new = is_new and holder != mover and not self.is_agent(holder)
        if is_new:
            self._refuse_other_spelling(holder, "to")
        self._refuse_cycle(thing, holder, "to")
        origin, destination = self.place_of(thing), self.place_of(holder)
        here = self._roster.whereabouts.get(mover) if mover else None
        if mover and event.witnesses is None and (origin or (destination and not here)):
            self._standing(mover, "by", origin or destination)
        origin = origin or here
        holder_place = None
        if destination is None and self.holder_of(holder) is None:
            is_carrier = holder == mover or (not is_new and self.is_agent(holder))
            holder_place = None if is_carrier else here or origin
        destination = destination or holder_place or origin
        carries = bool(mover and here and destination and here == origin != destination)
        return Staging(
            self._audience(event, destination, also=holder),
            origin if origin != destination else None,
            {mover: here} if carries and mover and here else {},
            {mover: destination} if carries and mover and destination else {},
            is_new,
            holder_place,
        )

    def _audience(self, event: Event, place: str | None, also: str | None = None) -> Audience:
        if place and event.witnesses is None:
            return Audience(place)
        names = dict.fromkeys((*event.actors(), *(event.witnesses or ())))
        if also and self.is_agent(also):  # Whoever is handed a thing knows it.
            names[also] = None
        groups = tuple(filter(self._roster.is_group, names))
        named = tuple(name for name in names if name not in groups) if groups else tuple(names)
        for name in named:
            if name[0] == "#" and not self.is_agent(name):
                groups_known = (group.name for _, group in self._setting.declared(Group))
                hint = did_you_mean(name, groups_known) or "Declare it, with its members, first."
                _refuse(
                    "there is no such group", "witnesses" if event.witnesses else "to", name, hint
                )
        if groups and self._instant < self._scenario.latest:  # The roster knows only of now.
            members = (self._setting.members(group, self._instant) or () for group in groups)
            return Audience(None, tuple(dict.fromkeys(chain(named, *members))))
        return Audience(None, named, groups)

    def _standing(self, agent: str, field: str, needed: str | None) -> str:
        """Where an agent is, which must be the place needed."""
        place = self._roster.whereabouts.get(agent)
        if place is not None and needed in (None, place):
            return place
        fix = f"Let them enter {needed!r} first." if needed else "Let them enter a place first."
        if place is None and not self.is_agent(agent):
            fix = did_you_mean(agent, self._roster.whereabouts) or fix
        problem = f"is in {place!r}" if place else "is in no place"
        _refuse(
            problem + (f", and this happens in {needed!r}" if needed else ""), field, agent, fix
        )
        return None

    def _refuse_cycle(self, thing: str, holder: str, field: str) -> None:
        if thing == holder or self._minds.inside((), holder, thing, self._instant):
            problem = f"{thing!r} would be inside itself"
            _refuse(problem, field, holder, f"Take {holder!r} out of {thing!r} first.")

    def _refuse_other_spelling(self, name: str, field: str) -> None:
        known = self._setting.spellings.get(name.casefold(), name)
        if known == name and not self._scenario.dossier(name).files:
            spellings = (name.lower(), name.capitalize(), name.title(), name.upper())
            known = next((s for s in spellings if self._scenario.dossier(s).holders), name)
        if known != name:
            fix = f"Write {known!r}, or declare {name!r} if it is something else."
            _refuse(f"differs from {known!r} only by case", field, name, fix)

    def _refuse_groups(self, field: str, names: Iterable[str]) -> None:
        for name in filter(self._roster.is_group, names):
            _refuse("is a group", field, name, "Groups can stand only in `to` and `witnesses`.")


def names_its_audience(event: Event) -> bool:
    """Whether an event can be placed in the past, because it needs nobody's whereabouts."""
    if isinstance(event, Enter | Leave):
        return False
    hearers: Names | None = event.to if isinstance(event, Tell) else None
    return event.witnesses is not None or hearers is not None


def _refuse(problem: str, field: str, value: str, fix: str) -> NoReturn:
    raise ImpossibleEventError(problem, field=field, value=value, fix=fix)
