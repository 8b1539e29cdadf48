"""Some agents are shown a variable's value, or whether a formula holds. The rest see only that."""

from typing import ClassVar

from tom_graph.events.event import Event, Miss, Stage, Staging, Wording
from tom_graph.values.errors import InputError
from tom_graph.values.formulas import Formula, MatterName, mentions_of
from tom_graph.values.items import Names
from tom_graph.values.terms import Slot
from tom_graph.values.text import Person, Text, people


class Reveal(Event, frozen=True, tag="reveal"):
    to: Names
    what: MatterName | None = None
    whether: Formula | None = None
    noticed_by: Names | None = None
    """With it, all but these and those in `to` think that nothing happened."""

    is_about_variables: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if (self.what is None) == (self.whether is None):
            raise InputError("needs either `what` or `whether`", field="reveal")

    def stage(self, stage: Stage) -> Staging:
        if not self.to:
            raise InputError("must name somebody", field="to")
        return Staging(stage.audience(self, None))

    def actors(self) -> Names:
        return self.to + (self.noticed_by or ())

    def agents(self) -> Names:
        return self.actors() + (() if self.whether is None else mentions_of(self.whether).agents)

    @property
    def is_public(self) -> bool:
        return self.noticed_by is None

    @property
    def names_its_audience(self) -> bool:
        return not self.is_public

    @property
    def may_come_late(self) -> bool:
        return False

    def is_act_of(self, agent: str) -> bool:
        """Nobody can help themselves to an answer."""
        return False

    def is_about(self, slot: Slot) -> bool:
        """Whether it asks for that value, or for one guess at it."""
        matter = self.what if self.whether is None else self.whether.proposition
        return matter is not None and matter.slot == slot

    def words(self, wording: Wording, hearer: str | None = None) -> Text:
        if self.what:
            topic = wording.topic(self.what.subject, self.what.predicate)
        else:
            assert self.whether is not None
            topic = Text("whether {claim}", claim=wording.formula(self.whether))
        return Text("{who} found out {topic}", who=people(self.to), topic=topic)

    def left_out(self, who: Person, happening: Text) -> tuple[Miss, Text]:
        text = Text("{who} did not see the answer when {event}", who=who, event=happening)
        return Miss.NOT_A_WITNESS, text
