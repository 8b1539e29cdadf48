"""Which names are agents, places and containers. Later sentences count: "The key is in the den"
means one thing if somebody goes on to enter the den, and another if they look inside it."""

import re
from typing import Protocol

from tom_graph.language.stories.clauses import Clause
from tom_graph.language.stories.conventions import Conventions
from tom_graph.language.stories.names import Mention

_PLACE_NOUN = re.compile(
    r"(.* )?(\w*room|kitchen|garden|hall|hallway|corridor|office|yard|garage|attic|cellar"
    r"|basement|porch|patio|lounge|lobby|library|park|street|house|school|church|playground)",
    re.IGNORECASE,
)
HANDLING = ("move", "carry", "take", "drop", "give", "look", "change")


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
                part.names("who") + part.names("whom") + part.names("mind")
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
