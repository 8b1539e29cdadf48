"""Who and what a story has (`Cast`), and where they stand as it goes on (`Stage`).

Later sentences count: "The key is in the den" means one thing if somebody goes on to enter the
den, and another if they look inside it.
"""

import re
from collections.abc import Iterator
from typing import Protocol

from tom_graph.language.stories.clauses import Clause
from tom_graph.language.stories.conventions import Conventions
from tom_graph.language.stories.words import Mention
from tom_graph.values.errors import InputError
from tom_graph.values.terms import Json

_PLACE_NOUN = re.compile(
    r"(.* )?(\w*room|kitchen|garden|hall|hallway|corridor|office|yard|garage|attic|cellar"
    r"|basement|porch|patio|lounge|lobby|library|park|street|house|school|church|playground)",
    re.IGNORECASE,
)
HANDLING = ("move", "carry", "take", "drop", "give", "look", "change", "eat")

Items = Iterator[Json]


class Known(Protocol):
    """The scenario that a story continues. It reflects each item as soon as that is yielded."""

    def is_agent(self, name: str) -> bool: ...
    def is_place(self, name: str) -> bool: ...
    def is_container(self, name: str) -> bool: ...
    def holder_of(self, name: str) -> str | None: ...
    def place_of(self, name: str) -> str | None: ...


class Cast:
    def __init__(self, story: list[Clause], conventions: Conventions, known: Known) -> None:
        self._known = known
        self._respell(story)
        if conventions.holders_are_containers:
            _rename_rooms_named_like_containers(story)
        self.agents: dict[str, None] = {}
        self._places: set[str] = set()
        self._containers: set[str] = set()
        self._holders: set[str] = set()
        self.things: set[str] = set()
        self._filled = {
            name for clause in story if clause.act == "move" for name in clause.names("holder")
        }
        self.first_handler = {
            name: clause.name("who")
            for clause in reversed(story)
            if clause.act in HANDLING
            for name in clause.names("what")
        }
        self.stated_holder: dict[str, str] = {}
        """Where the story first says that each thing is."""
        for clause in story:
            self._survey(clause, conventions)
        self._survey_locations([clause for clause in story if clause.states_a_location])
        self.groups = {clause.name("value") for clause in story if clause.act == "group"}
        self.continues_a_scenario = any(map(self._is_known, (*self.agents, *self._places)))

    def is_agent(self, name: str) -> bool:
        return name in self.agents or self._known.is_agent(name)

    def is_place(self, name: str) -> bool:
        if self._known.is_place(name) or self._known.is_container(name):
            return self._known.is_place(name)
        if name in self._places or name in self._containers or self.is_agent(name):
            return name in self._places
        return _PLACE_NOUN.fullmatch(name) is not None

    def is_container(self, name: str) -> bool:
        if name in self._holders or name in self._containers:
            return not (self.is_place(name) or self.is_agent(name))
        return self._known.is_container(name)

    def has(self, name: str) -> bool:
        """Whether something of this name can be somewhere, or hold something."""
        return name in self.things or name in self._holders or self._is_known(name)

    def _is_known(self, name: str) -> bool:
        known = self._known
        is_holder = known.is_agent(name) or known.is_place(name) or known.is_container(name)
        return is_holder or known.holder_of(name) is not None

    def _respell(self, story: list[Clause]) -> None:
        """Prose writes "Sally" for the scenario's "sally", and "Peas" to open a sentence."""
        things = {name for clause in story for name in clause.names("what")}

        def respelt(slot: str, mention: Mention) -> Mention:
            lower = mention.name.lower()
            if lower == mention.name or slot == "value" or self._is_known(mention.name):
                return mention
            opens = slot == "what" and not mention.article and lower in things
            return mention._replace(name=lower) if opens or self._is_known(lower) else mention

        for clause in story:
            for part in (clause, *clause.qualifiers):
                for slot, mentions in part.slots.items():
                    part.slots[slot] = tuple(respelt(slot, mention) for mention in mentions)

    def _survey(self, clause: Clause, conventions: Conventions) -> None:
        act, holder = clause.act, clause.name("holder")
        moves, into_container = act in ("move", "carry"), conventions.holders_are_containers
        for part in (clause, *clause.qualifiers):
            self.agents |= dict.fromkeys(
                [name for slot in ("who", "whom", "mind", "wearer") for name in part.names(slot)]
            )
        self._places.update(clause.names("place"), clause.names("what") if act == "place" else ())
        if holder or act in HANDLING or act == "have":
            self.things.update(clause.names("what"))
        if act == "carry" and (conventions.bare_moves_carry or holder not in self._filled):
            self._places.add(holder)
        self._holders.update(clause.names("source"), [holder] if holder and act != "change" else ())
        if act == "container":
            self._containers.update(clause.names("what"))
        elif act == "look" or (holder and "place" in clause.slots) or (moves and into_container):
            self._containers.add(holder)
        elif act == "move" and conventions.bare_moves_carry:
            self._places.add(holder)

    def _survey_locations(self, statements: list[Clause]) -> None:
        """In "Bob is in Paris", Bob is an agent and Paris a place, unless it holds things."""
        located = [(what, c.name("holder")) for c in statements for what in c.slots["what"]]
        self._filled.update(holder for what, holder in located if not self._may_be_agent(what))
        for what, holder in located:
            self.stated_holder.setdefault(what.name, holder)
            is_place = self.is_place(holder) or not (
                holder in self._filled or self._known.is_container(holder)
            )
            if self.is_agent(what.name) or (self._may_be_agent(what) and is_place):
                self.agents[what.name] = None
                self._places.add(holder)

    def _may_be_agent(self, mention: Mention) -> bool:
        name = mention.name
        is_proper = not (mention.article or name[0].islower() or "'s " in name)
        is_thing = name in self._holders or name in self.first_handler or self._is_known(name)
        return self.is_agent(name) or (is_proper and not is_thing)


def _rename_rooms_named_like_containers(story: list[Clause]) -> None:
    """In "The pantry is in the pantry", the container keeps the name."""
    located = [clause for clause in story if clause.states_a_location]
    actors = {name for clause in story for name in clause.names("who")}
    holders = {clause.name("holder") for clause in story if clause.act in ("move", "state")}
    housed = holders | actors
    rooms = [(clause, "place") for clause in story if "place" in clause.slots]
    rooms += [(clause, "holder") for clause in located if clause.name("what") in housed]
    containers = {clause.name("what") for clause in located} & holders
    containers |= {clause.name("holder") for clause in story if clause.act == "move"}
    for clause, slot in rooms:
        if clause.name(slot) in containers:
            clause.slots[slot] = (Mention(f"{clause.name(slot)} (room)", "the"),)


class Stage:
    def __init__(self, cast: Cast, conventions: Conventions, known: Known) -> None:
        self._cast = cast
        self._conventions = conventions
        self._known = known
        self._opaque: dict[str, bool] = {}
        self._exit_order: dict[str, int] = {}
        self._exits = 0
        self._lent: dict[str, str] = {}
        """Containers that followed the scene with something inside, and the rooms they came from.
        They go back before the next entry, which would show that thing in the wrong room."""
        self.scene: str | None = None
        """Where the action is."""
        self.last_left: dict[str, str] = {}
        self.named: set[str] = set()

    def enter(self, who: list[str], place: str) -> Items:
        while self._lent:
            yield from self.container(*self._lent.popitem())
        self._note_exits(who)
        if place.replace("_", " ").casefold() != self._conventions.waiting_room:
            self._exit_order = dict.fromkeys(who, 0)
        self.scene = place
        yield {"event": "enter", "who": who, "place": place}

    def leave(self, who: list[str], place: str) -> Json:
        self._note_exits(who)
        return {"event": "leave", "who": who} | ({"place": place} if place else {})

    def saw_last_room_later(self, agent: str, other: str) -> bool:
        return self._exit_order.get(agent, -1) > self._exit_order.get(other, -1)

    def _note_exits(self, who: list[str]) -> None:
        self._exits += 1
        for agent in who:
            if place := self._known.place_of(agent):
                self.last_left[agent] = place
                if self._exit_order.get(agent) == 0:
                    self._exit_order[agent] = self._exits

    def present(self) -> list[str]:
        """Those of the cast who are at the scene."""
        agents = self._cast.agents if self.scene else ()
        return [agent for agent in agents if self._known.place_of(agent) == self.scene]

    def everyone_in(self, place: str) -> list[str]:
        """Without a place, those who are in one, provided that it is the same."""
        placed = {agent: at for agent in self._cast.agents if (at := self._known.place_of(agent))}
        who = [agent for agent, at in placed.items() if place in (at, "")]
        return _everyone(who if len({placed[agent] for agent in who}) == 1 else [])

    def everyone_outside(self, place: str) -> list[str]:
        """Of those who have been named so far."""
        named = [a for a in self._cast.agents if a in self.named and a not in self._cast.groups]
        return _everyone([agent for agent in named if self._known.place_of(agent) != place])

    def place(self, name: str) -> Items:
        if not self._known.is_place(name):
            yield {"declare": "place", "name": name}

    def agent(self, name: str) -> Items:
        if not self._known.is_agent(name):
            yield {"declare": "agent", "name": name}

    def holder(self, name: str, stands_in: str = "", surface: bool = False) -> Items:
        """Make ready something that a thing is about to be in."""
        known = self._known
        if self._cast.is_agent(name):
            yield from self.agent(name)
        elif self._cast.is_place(name):
            yield from self.place(name)
        else:
            follows = self._conventions.containers_follow_scene
            place = stands_in or (self.scene if follows else known.place_of(name))
            place = place or self._stated_place(name) or self.scene
            if not known.is_container(name):
                yield from self.container(name, place, False if surface else None)
            elif place and place != (home := known.place_of(name)):
                if follows and home and name in map(known.holder_of, self._cast.things):
                    self._lent.setdefault(name, home)
                yield from self._restand(name, place)

    def container(self, name: str, place: str | None, opaque: bool | None = None) -> Items:
        if opaque is None:
            opaque = self._opaque.get(name, self._conventions.opaque)
        self._opaque[name] = opaque
        item = {"declare": "container", "name": name, "opaque": opaque}
        # A container that is inside something stays there.
        if place and (place != self._known.place_of(name) or place == self._known.holder_of(name)):
            yield from self.place(place)
            item["place"] = place
        yield item

    def _restand(self, name: str, place: str) -> Items:
        if name in self._opaque:
            yield from self.container(name, place)
        else:
            # Declaring it again would forget whether it is opaque.
            yield from self.place(place)
            yield {"event": "move", "what": name, "to": place, "witnesses": []}

    def _stated_place(self, name: str) -> str | None:
        holder = self._cast.stated_holder.get(name)
        return holder if holder and self._cast.is_place(holder) else None


def _everyone(who: list[str]) -> list[str]:
    if not who:
        raise InputError("it is not clear who everyone is", fix="Name them.")
    return who
