"""Somebody heads for a holder, a thing or a person in their own place. It opens nothing."""

from collections.abc import Iterable
from typing import ClassVar

from tom_graph.events.event import Deed, Event, Stage, Staging, Wording, refuse
from tom_graph.values.errors import did_you_mean
from tom_graph.values.items import Names, SomeNames
from tom_graph.values.text import Text, people


class Approach(Event, frozen=True, tag="approach"):
    who: SomeNames
    target: str

    is_conduct: ClassVar[bool] = True

    def stage(self, stage: Stage) -> Staging:
        target = self.target
        stage.refuse_groups("who", self.who)
        if stage.is_place(target):
            refuse("is a place", "target", target, "Agents go to a place by `enter`.")
        if not (stage.is_container(target) or stage.is_agent(target) or stage.holder_of(target)):
            hint = did_you_mean(target, stage.containers()) or "Declare it, or put it somewhere."
            refuse("is nothing that stands anywhere", "target", target, hint)
        place = stage.place_of(target)
        if self.witnesses is None:
            if stage.is_agent(target):
                stage.require_in(target, "target", place)
            for agent in self.who:
                place = stage.require_in(agent, "who", place)
        return Staging(stage.audience(self, place))

    def actors(self) -> Names:
        return self.who

    def deeds(self, present: Iterable[str]) -> list[Deed]:
        return [(agent, "approach", self.target) for agent in self.who]

    def words(self, wording: Wording, hearer: str | None = None) -> Text:
        return Text("{who} headed for {what}", who=people(self.who), what=wording.name(self.target))
