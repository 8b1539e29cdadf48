"""What a picture is of."""

from collections.abc import Sequence

from msgspec import Struct

from tom_graph.engine.scope import Scope, When
from tom_graph.language.phrases import Phrases, phrasebook
from tom_graph.questions.browsing.pages import mind_in_view
from tom_graph.questions.one_mind import slot_asked
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.names import Chain, mind_label
from tom_graph.values.terms import Slot
from tom_graph.values.time import Instant


class Subject(Struct, frozen=True):
    reasoner: Reasoner
    outer: Chain
    """The mind as which it is seen."""
    slot: Slot
    now: Instant

    @classmethod
    def of(
        cls,
        scope: Scope,
        subject: str,
        predicate: str | None,
        mind: Sequence[str],
        at: When | None,
        qualifier: str = "",
    ) -> "Subject":
        outer = mind_in_view(scope, mind)
        reasoner = scope.reasoner_of(outer)
        now = reasoner.instant(at)
        subject, predicate, _ = slot_asked(scope, reasoner, outer, subject, predicate, now)
        return cls(reasoner, outer, (subject, predicate, qualifier), now)

    def title(self, opening: str) -> str:
        scenario, (subject, predicate, qualifier) = self.reasoner.scenario, self.slot
        topic = phrasebook(scenario).phrase(Phrases(scenario).topic(subject, predicate))
        frame = f", as {mind_label(self.outer)} sees it" if self.outer else ""
        return f"{opening} about {topic}{qualifier and f' ({qualifier})'}{frame}"
