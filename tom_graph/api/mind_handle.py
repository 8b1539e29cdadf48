"""What `Mind` and its base classes share."""

from tom_graph.api.answers import Answer, Asking
from tom_graph.api.handle import Handle
from tom_graph.perception.stance import Stance
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.names import Chain, clean_name, mind_label
from tom_graph.values.terms import Slot
from tom_graph.values.time import Instant


class MindHandle:
    """A chain of agents in a world. It follows the world as that grows."""

    __slots__ = ("_world", "chain")

    def __init__(self, world: Handle, chain: Chain) -> None:
        self._world = world
        self.chain = chain

    def __repr__(self) -> str:
        return f"<Mind {mind_label(self.chain)}>"

    def _reasoner(self) -> Reasoner:
        reasoner = self._world._reasoner()
        reasoner.check_mind(self.chain)
        return reasoner

    def _slot(
        self, reasoner: Reasoner, subject: str, predicate: str | None, instant: Instant
    ) -> Slot:
        subject = clean_name(subject, "subject")
        if predicate is None:
            return subject, reasoner.answerer.default_predicate(self.chain, subject, instant), ""
        return subject, clean_name(predicate, "predicate"), ""

    def _answer(
        self, reasoner: Reasoner, slot: Slot, instant: Instant, only: list[Stance] | None = None
    ) -> Answer:
        asking = Asking.of(self._world, reasoner, instant)
        return Answer.of(reasoner.answerer.reply(self.chain, slot, instant, only), asking)
