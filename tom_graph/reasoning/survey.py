"""Choosing the columns and rows of a grid of minds."""

from collections.abc import Collection

from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.reasoning.search import Search, mentions, subjects_by_interest
from tom_graph.values.names import Chain
from tom_graph.values.terms import Slot, Status
from tom_graph.values.time import Instant

Column = tuple[Slot, Collection[str]]
"""A slot, and the agents who get a row for its sake."""


class Survey:
    """Of the minds directly inside a chain, whose agents' names contain `agents`."""

    def __init__(self, reasoner: Reasoner, chain: Chain, instant: Instant, agents: str) -> None:
        self._reasoner = reasoner
        self._chain = chain
        self._instant = instant
        others = reasoner.scenario.agents().difference(chain[-1:])
        self._agents = {agent for agent in others if mentions([agent], agents)}

    def columns(self, subjects: str, wrong_only: bool) -> Search[Column]:
        reasoner, chain = self._reasoner, self._chain
        # A confined reader learns of a subject or an agent only through its own minds.
        counts = self._is_wrong if wrong_only else self._holds
        for subject in subjects_by_interest(reasoner):
            for slot in reasoner.minds.slots(subject, self._instant, chain or None):
                if not mentions(slot, subjects):
                    yield []
                elif wrong_only or reasoner.scenario.confined_to:
                    agents = [a for a in self._candidates(slot) if counts((*chain, a), slot)]
                    yield [(slot, agents)] if agents or (chain and counts(chain, slot)) else []
                else:
                    yield [(slot, self._agents)]

    def _candidates(self, slot: Slot) -> set[str]:
        minds, chain = self._reasoner.minds, self._chain
        if chain and (minds.has_events(slot) or minds.scenario.infers):
            return self._agents
        inner = minds.chains(slot, 1, self._instant)
        return self._agents.intersection(mind[-1] for mind in inner if mind[:-1] == chain)

    def _holds(self, chain: Chain, slot: Slot) -> bool:
        timeline = self._reasoner.minds.timeline(chain, slot, self._instant)
        return bool(timeline.standing(self._instant))

    def _is_wrong(self, chain: Chain, slot: Slot) -> bool:
        reply = self._reasoner.answerer.reply(chain, slot, self._instant)
        return bool(reply.mistaken) or reply.status is Status.FALSE_BELIEF
