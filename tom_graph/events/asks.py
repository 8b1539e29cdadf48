"""A question, or an "I don't know". Either shows the hearers that the speaker has no belief."""

from tom_graph.events.event import Event, Stage, Staging, Wording, stage_speech
from tom_graph.values.items import Names
from tom_graph.values.terms import LOCATED_IN
from tom_graph.values.text import Person, Text


class Asks(Event, frozen=True, kw_only=True, tag="asks"):
    speaker: str
    subject: str
    predicate: str = LOCATED_IN
    to: Names | None = None
    unknown: bool = False
    """It only says that they do not know, and leaves no question open."""
    unread: Names = ()
    message: str | None = None
    """The id of the message that it is a part of."""

    def stage(self, stage: Stage) -> Staging:
        return stage_speech(self, self.speaker, stage)

    def actors(self) -> Names:
        return (self.speaker, *(self.to or ()))

    @property
    def hearers(self) -> Names | None:
        return self.to

    @property
    def rests_on(self) -> Names:
        return (self.message,) if self.message else ()

    def is_missed_by(self, agent: str) -> bool:
        return agent in self.unread or agent in self.distracted

    def is_act_of(self, agent: str) -> bool:
        return self.speaker == agent

    def shows_nothing_to(self, agent: str) -> bool:
        return self.is_act_of(agent)

    @property
    def topic(self) -> str:
        return self.subject

    def words(self, wording: Wording, hearer: str | None = None) -> Text:
        who, topic = Person(self.speaker), wording.topic(self.subject, self.predicate)
        if self.unknown:
            return Text("{who} did not know {topic}, and said so", who=who, topic=topic)
        return Text("{who} asked {topic}", who=who, topic=topic)
