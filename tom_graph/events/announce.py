"""Everybody learns, in front of everybody, that a formula about variables is true."""

from typing import ClassVar

from tom_graph.events.event import Event, Stage, Staging, Wording
from tom_graph.values.formulas import Formula, mentions_of
from tom_graph.values.items import Names
from tom_graph.values.text import Text


class Announce(Event, frozen=True, tag="announce"):
    that: Formula

    is_about_variables: ClassVar[bool] = True

    def stage(self, stage: Stage) -> Staging:
        return Staging()

    def agents(self) -> Names:
        return mentions_of(self.that).agents

    @property
    def is_public(self) -> bool:
        return True

    def words(self, wording: Wording, hearer: str | None = None) -> Text:
        return Text("it was announced that {claim}", claim=wording.formula(self.that))
