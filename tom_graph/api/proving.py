"""Making a proof for a question that was asked earlier, of the journal as it then was."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from msgspec import Struct

from tom_graph.api.proof import Proof
from tom_graph.reasoning.proofs.explainer import Explainer, with_surroundings
from tom_graph.reasoning.proofs.glossary import Glossary
from tom_graph.reasoning.proofs.replay import Replay
from tom_graph.reasoning.proofs.steps import Question, Step
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.entries import Json
from tom_graph.values.errors import StoreError
from tom_graph.values.terms import Proposition
from tom_graph.values.time import Instant

if TYPE_CHECKING:
    from tom_graph.api.handle import Handle


class Asking(Struct, frozen=True):
    """Of whom and when a question was asked: enough to explain its answer later."""

    world: "Handle"
    instant: Instant
    position: int
    claim: Proposition | None = None
    """The question was whether the mind believes this."""
    stored: float | None = None
    """If it was asked in a batch, when its last entry was stored: another may take that place."""

    @classmethod
    def of(cls, world: "Handle", reasoner: Reasoner, instant: Instant) -> "Asking":
        position, journal = reasoner.scenario.selection.position, world._engine.journal
        stored = journal.stored_at(position) if journal.in_transaction else None
        return cls(world, instant, position, None, stored)

    @contextmanager
    def reasoner(self) -> Iterator[Reasoner]:
        """One that knows nothing of later additions."""
        world = self.world
        with world._engine:
            position = world._view().selection.position
            if position < self.position or self._was_replaced():
                raise StoreError("This answer comes from a batch that was undone. Ask again.")
            if position > self.position:
                world = world._with_as_of(self.position)
            yield world._reasoner()

    def _was_replaced(self) -> bool:
        journal = self.world._engine.journal
        return self.stored is not None and self.stored != journal.stored_at(self.position)

    def answer_proof(self, question: Question, values: tuple[str, ...] = ()) -> Proof:
        """`values` are those that the answer gave."""
        with self.reasoner() as reasoner:
            question = with_surroundings(reasoner, question, values)
            explainer = Explainer(reasoner)
            return self.proof(reasoner, explainer, explainer.answer(question), [question])

    def proof(
        self, reasoner: Reasoner, explainer: Explainer, root: Step, questions: list[Question]
    ) -> Proof:
        cited = [entry for _, entry in sorted(explainer.grounds.used.items())]
        if reasoner.scenario.confined_to:
            evidence = tuple({step.item: None for step in root.walk() if step.item})
        else:
            evidence = tuple(entry.id for entry in cited)

        def items() -> list[Json]:
            with self.reasoner() as then:
                return Replay(then, questions).items(cited) if questions else []

        # Labels are the latest: one declared since the question is still wanted.
        return Proof(root, evidence, Glossary(self.world._reasoner().scenario), items)
