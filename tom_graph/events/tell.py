"""A claim, to some hearers or to all in the speaker's place. It never changes reality."""

from collections.abc import Iterable, Mapping

from tom_graph.events.event import (
    Audience,
    Deed,
    Event,
    Miss,
    Stage,
    Staging,
    Statement,
    Wording,
    refuse,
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

    def stage(self, stage: Stage) -> Staging:
        stage.refuse_groups("speaker", (self.speaker,))
        if self.names_its_audience:
            return Staging(stage.audience(self, None))
        place = stage.where_is(self.speaker)
        if place is None:
            fix = "Name the hearers in `to`, or let the speaker enter a place first."
            refuse("is in no place, so nobody can hear", "speaker", self.speaker, fix)
        return Staging(Audience(place))

    def actors(self) -> Names:
        return (self.speaker, *(self.to or ()))

    def agents(self) -> Names:
        return Event.agents(self) + self.mind

    @property
    def hearers(self) -> Names | None:
        return self.to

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
