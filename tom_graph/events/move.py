"""A thing goes into a container, a place or an agent's hands."""

from collections.abc import Iterable, Mapping
from typing import ClassVar

from tom_graph.events.event import Deed, Event, Stage, Staging, Wording, refuse
from tom_graph.values.items import Names
from tom_graph.values.terms import LOCATED_IN, Proposition
from tom_graph.values.text import Person, Text


class Move(Event, frozen=True, tag="move"):
    what: str
    to: str
    by: str | None = None

    names_the_very_holder: ClassVar[bool] = True

    def stage(self, stage: Stage) -> Staging:
        """A new name in `to` becomes a container where the mover is. If the holder stands in
        another place, the mover carries the thing there, and both places see it.
        """
        thing, holder, mover = self.what, self.to, self.by
        if stage.where_is(thing):
            refuse("is an agent in a place", "what", thing, "Agents move by `enter` and `leave`.")
        is_new = not (stage.is_container(holder) or stage.is_place(holder))
        is_new = is_new and holder != mover and not stage.is_agent(holder)
        stage.refuse_cycle(thing, holder, "to")

        origin, destination = stage.place_of(thing), stage.place_of(holder)
        here = stage.where_is(mover) if mover else None
        if mover and self.witnesses is None and (origin or (destination and not here)):
            stage.require_in(mover, "by", origin or destination)
        origin = origin or here
        holder_place = None
        if destination is None and stage.holder_of(holder) is None:
            is_carrier = holder == mover or (not is_new and stage.is_agent(holder))
            holder_place = None if is_carrier else here or origin
        destination = destination or holder_place or origin
        carries = bool(mover and here and destination and here == origin != destination)
        return Staging(
            stage.audience(self, destination, also=holder),
            origin if origin != destination else None,
            {mover: here} if carries and mover and here else {},
            {mover: destination} if carries and mover and destination else {},
            is_new,
            holder_place,
        )

    def actors(self) -> Names:
        return (self.by,) if self.by else ()

    @property
    def topic(self) -> str:
        return self.what

    @property
    def fact(self) -> Proposition:
        return Proposition(self.what, LOCATED_IN, self.to)

    @property
    def shown_holder(self) -> str:
        return self.to

    def deeds(self, present: Iterable[str]) -> list[Deed]:
        if self.by is None:
            return []
        return [(self.by, "take", self.what) if self.to == self.by else (self.by, "put", self.to)]

    def words(self, wording: Wording, hearer: str | None = None) -> Text:
        what, to = wording.name(self.what), wording.name(self.to)
        if self.by is None:
            return Text("{what} was put in {holder}", what=what, holder=to)
        who = Person(self.by)
        if self.by == self.to:
            return Text("{who} took {what}", who=who, what=what)
        if isinstance(to, Person):
            return Text("{who} gave {what} to {whom}", who=who, what=what, whom=to)
        return Text("{who} moved {what} to {holder}", who=who, what=what, holder=to)

    def words_of_witness(self, who: Person, wording: Wording) -> Text:
        what, to = wording.name(self.what), wording.name(self.to)
        if self.by == self.to == who.name:
            return self.words(wording)
        if isinstance(to, Person):
            return Text("{who} saw {what} pass to {whom}", who=who, what=what, whom=to)
        return Text("{who} saw {what} put in {holder}", who=who, what=what, holder=to)

    def roles(self, act: str) -> Mapping[str, tuple[str | None, ...]] | None:
        receiver = {"move": "holder", "carry": "holder", "give": "whom", "take": "who"}.get(act)
        return {"who": (self.by,), "what": (self.what,), receiver: (self.to,)} if receiver else None
