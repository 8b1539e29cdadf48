"""A message is deleted. Those who have read it remember it, and nobody else ever will."""

from typing import ClassVar

from tom_graph.events.event import Audience, Event, Stage, Staging, Wording
from tom_graph.values.text import Text


class Unsay(Event, frozen=True, kw_only=True, tag="unsay"):
    message: str

    is_talk: ClassVar[bool] = True

    def stage(self, stage: Stage) -> Staging:
        return Staging(Audience())

    @property
    def names_its_audience(self) -> bool:
        return True

    def words(self, wording: Wording, hearer: str | None = None) -> Text:
        return Text("the message {id} was deleted", id=self.message)
