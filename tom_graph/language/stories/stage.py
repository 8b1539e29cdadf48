"""Keeps the scene of a story, and declares places and containers as the story comes to them."""

from collections.abc import Iterator

from tom_graph.language.stories.cast import Cast, Known
from tom_graph.language.stories.conventions import Conventions
from tom_graph.values.errors import InputError
from tom_graph.values.terms import Json

Items = Iterator[Json]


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
