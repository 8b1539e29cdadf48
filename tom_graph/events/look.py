"""Somebody opens a container, and everybody there sees what is inside."""

from collections.abc import Iterable, Mapping
from typing import ClassVar

from tom_graph.events.event import Deed, Event, Stage, Staging, Wording, refuse
from tom_graph.values.errors import did_you_mean
from tom_graph.values.items import Names, SomeNames
from tom_graph.values.text import Text, people


class Look(Event, frozen=True, tag="look"):
    who: SomeNames
    into: str
    privately: bool = False
    """The others see that they look, and not what they see."""

    is_conduct: ClassVar[bool] = True

    def stage(self, stage: Stage) -> Staging:
        kinds = stage.is_container, stage.is_place, stage.is_agent, stage.holder_of
        if not any(is_known(self.into) for is_known in kinds):
            hint = did_you_mean(self.into, stage.containers()) or "Declare it first."
            refuse("there is no such container", "into", self.into, hint)
        place = stage.place_of(self.into)
        if place and self.witnesses is None:
            for agent in self.who:
                stage.require_in(agent, "who", place)
        return Staging(stage.audience(self, place or stage.where_is(self.who[0])))

    def actors(self) -> Names:
        return self.who

    def opens_to_view(self, staging: Staging) -> Names:
        return (self.into,)

    @property
    def only_viewers(self) -> Names | None:
        return self.who if self.privately else None

    def deeds(self, present: Iterable[str]) -> list[Deed]:
        return [(agent, "look", self.into) for agent in self.who]

    def words(self, wording: Wording, hearer: str | None = None) -> Text:
        into = wording.name(self.into)
        if self.privately:
            return Text("{who} peeked into {holder}", who=people(self.who), holder=into)
        return Text("{who} looked into {holder}", who=people(self.who), holder=into)

    def roles(self, act: str) -> Mapping[str, Names] | None:
        return {"who": self.who, "holder": (self.into,)} if act == "look" else None
