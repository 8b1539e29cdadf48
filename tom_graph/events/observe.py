"""Somebody perceives something, with some confidence. It may not be so, and it changes nothing."""

from tom_graph.events.event import Stage, Staging, Statement, Wording
from tom_graph.values.items import Names, SomeNames
from tom_graph.values.terms import Proposition
from tom_graph.values.text import Person, Text, people


class Observe(Statement, frozen=True, kw_only=True, tag="observe"):
    who: SomeNames

    def stage(self, stage: Stage) -> Staging:
        stage.refuse_groups("who", self.who)
        return Staging(stage.audience(self, None))

    def actors(self) -> Names:
        return self.who

    @property
    def names_its_audience(self) -> bool:
        return True

    def shows_nothing_to(self, agent: str) -> bool:
        return self.is_act_of(agent)

    @property
    def impression(self) -> Proposition:
        return self.proposition

    def words(self, wording: Wording, hearer: str | None = None) -> Text:
        claim = wording.clause(self.proposition)
        return Text("{who} observed that {claim}", who=people(self.who), claim=claim)

    def words_of_witness(self, who: Person, wording: Wording) -> Text:
        return Text("{who} observed that {claim}", who=who, claim=wording.clause(self.proposition))
