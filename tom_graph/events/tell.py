"""A claim, to some hearers or to all in the speaker's place. It never changes reality."""

from collections.abc import Iterable, Mapping

from tom_graph.events.event import (
    Deed,
    Event,
    Miss,
    Stage,
    Staging,
    Statement,
    Wording,
    stage_speech,
)
from tom_graph.values.items import Names
from tom_graph.values.meaning import Value
from tom_graph.values.names import Chain
from tom_graph.values.terms import Proposition
from tom_graph.values.text import Person, Text


class Tell(Statement, frozen=True, kw_only=True, tag="tell"):
    speaker: str
    to: Names | None = None
    mind: Chain = ()
    """Whose thought it reports, if it does not speak of the subject itself."""
    sincere: bool | None = None
    """False marks a lie. True says that it is none, though the speaker saw otherwise."""
    news: bool = False
    """It says that the matter has changed."""
    unread: Names = ()
    message: str | None = None
    """The id of the message that it is a part of."""
    first_said: str | None = None
    """The id of the claim that it repeats, for those in `secretly` alone, who read it late."""

    def stage(self, stage: Stage) -> Staging:
        return stage_speech(self, self.speaker, stage)

    def actors(self) -> Names:
        return (self.speaker, *(self.to or ()))

    def agents(self) -> Names:
        return Event.agents(self) + self.mind

    @property
    def hearers(self) -> Names | None:
        return self.to

    @property
    def rests_on(self) -> Names:
        return tuple(filter(None, (self.message, self.first_said)))

    def is_missed_by(self, agent: str) -> bool:
        return self.first_said is not None or agent in self.unread or agent in self.distracted

    def is_act_of(self, agent: str) -> bool:
        return self.speaker == agent

    def shows_nothing_to(self, agent: str) -> bool:
        return self.is_act_of(agent)

    @property
    def claim(self) -> Proposition:
        return self.proposition

    def deeds(self, present: Iterable[str]) -> list[Deed]:
        return [(self.speaker, "tell", hearer) for hearer in present]

    def words(self, wording: Wording, hearer: str | None = None) -> Text:
        who, claim = Person(self.speaker), wording.held(self.mind, self.proposition)
        if hearer:
            return Text("{who} told {whom} that {claim}", who=who, whom=Person(hearer), claim=claim)
        return Text("{who} said that {claim}", who=who, claim=claim)

    def left_out(self, who: Person, happening: Text) -> tuple[Miss, Text]:
        text = Text("{who} was not among the hearers when {event}", who=who, event=happening)
        return Miss.NOT_A_HEARER, text

    def roles(self, act: str) -> Mapping[str, tuple[Value, ...]] | None:
        if act != "tell":
            return None
        said = {"what": (self.subject,), "topic": (self.subject,)}
        value = {"holder": (self.object,), "value": (self.object,)}
        return {"who": (self.speaker,), "whom": self.to or (), **said, **value}
