"""A message, kept word for word. What it claims or asks follows it, in events of their own."""

from typing import ClassVar

from tom_graph.events.event import Event, Stage, Staging, Wording, stage_speech
from tom_graph.values.items import Names
from tom_graph.values.text import Person, Text


class Say(Event, frozen=True, kw_only=True, tag="say"):
    speaker: str
    text: str
    to: Names | None = None
    unread: Names = ()
    """They have not read it, and the others assume that they have."""
    reply_to: str | None = None

    is_talk: ClassVar[bool] = True

    def stage(self, stage: Stage) -> Staging:
        return stage_speech(self, self.speaker, stage)

    def actors(self) -> Names:
        return (self.speaker, *(self.to or ()))

    def agents(self) -> Names:
        return Event.agents(self) + self.unread

    @property
    def hearers(self) -> Names | None:
        return self.to

    def is_missed_by(self, agent: str) -> bool:
        return agent in self.unread or agent in self.distracted

    def is_act_of(self, agent: str) -> bool:
        return self.speaker == agent

    def shows_nothing_to(self, agent: str) -> bool:
        return self.is_act_of(agent)

    def words(self, wording: Wording, hearer: str | None = None) -> Text:
        return Text("{who} said “{text}”", who=Person(self.speaker), text=self.text)
