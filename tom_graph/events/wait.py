"""A turn in which somebody does nothing. Those beside them see that."""

from typing import ClassVar

from tom_graph.events.event import Event, Stage, Staging, Wording
from tom_graph.values.items import Names, SomeNames
from tom_graph.values.text import Text, people


class Wait(Event, frozen=True, tag="wait"):
    who: SomeNames

    is_conduct: ClassVar[bool] = True

    def stage(self, stage: Stage) -> Staging:
        stage.refuse_groups("who", self.who)
        place = stage.where_is(self.who[0])
        if self.witnesses is None and len(self.who) > 1:
            for agent in self.who:
                stage.require_in(agent, "who", place)
        return Staging(stage.audience(self, place))

    def actors(self) -> Names:
        return self.who

    def shows_nothing_to(self, agent: str) -> bool:
        return self.is_act_of(agent)

    def words(self, wording: Wording, hearer: str | None = None) -> Text:
        return Text("{who} waited", who=people(self.who))
