"""Something becomes so: before its witnesses, or where its actor is, or where its subject is."""

from tom_graph.events.event import Stage, Staging, Statement, Wording
from tom_graph.values.items import Names
from tom_graph.values.meaning import value_text
from tom_graph.values.terms import LOCATED_IN, Proposition
from tom_graph.values.text import Text


class Set(Statement, frozen=True, kw_only=True, tag="set"):
    by: str | None = None
    assigns: bool = True
    """If not, as for a triple of a graph, it does not show that the predicate has one value."""

    def stage(self, stage: Stage) -> Staging:
        is_placing = self.predicate == LOCATED_IN and not self.negated
        holder = value_text(self.object) if is_placing else None
        if holder:
            stage.refuse_cycle(self.subject, holder, "object")
        if self.witnesses is not None:
            place = None
        elif self.by:
            place = stage.where_is(self.by)
        else:
            place = (holder and stage.place_of(holder)) or stage.place_of(self.subject)
        return Staging(stage.audience(self, place))

    def actors(self) -> Names:
        return (self.by,) if self.by else ()

    @property
    def may_come_late(self) -> bool:
        return True

    def is_act_of(self, agent: str) -> bool:
        """It can make anything so, which is in no agent's power."""
        return False

    @property
    def fact(self) -> Proposition:
        return self.proposition

    def words(self, wording: Wording, hearer: str | None = None) -> Text:
        return Text("it came about that {claim}", claim=wording.clause(self.proposition))
