"""Somebody forgets a subject, and what they thought that others held on it. Nobody notices."""

from tom_graph.events.event import Audience, Event, Stage, Staging, Wording, refuse
from tom_graph.values.items import Names, SomeNames
from tom_graph.values.text import Text, people


class Unlearn(Event, frozen=True, tag="unlearn"):
    who: SomeNames
    subject: str
    predicate: str | None = None
    """By default, all of them."""

    def stage(self, stage: Stage) -> Staging:
        stage.refuse_groups("who", self.who)
        for agent in self.who:
            if not stage.is_agent(agent):
                refuse("is no agent of the scenario", "who", agent, "Check the name.")
        return Staging(Audience(None, self.who))

    def actors(self) -> Names:
        return self.who

    @property
    def names_its_audience(self) -> bool:
        return True

    def shows_nothing_to(self, agent: str) -> bool:
        return self.is_act_of(agent)

    @property
    def topic(self) -> str:
        return self.subject

    @property
    def forgotten_by(self) -> Names:
        return self.who

    def words(self, wording: Wording, hearer: str | None = None) -> Text:
        what = wording.name(self.subject)
        return Text("{who} forgot about {what}", who=people(self.who), what=what)
