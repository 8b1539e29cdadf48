"""Finding the slots that a grid of minds shows, no further than a page needs."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf

from msgspec import Struct

from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.names import Chain
from tom_graph.values.terms import Slot, Status
from tom_graph.values.time import Instant

_MOST_KEPT = 8


class Scope(Struct, frozen=True):
    """The minds directly inside `chain`, narrowed by parts of names."""

    chain: Chain
    agents: str
    subjects: str
    wrong_only: bool


class Survey:
    """A search that can be taken up again, for as long as the scenario stays as it is."""

    def __init__(self, reasoner: Reasoner, scope: Scope, instant: Instant) -> None:
        self._reasoner = reasoner
        self._scope = scope
        self._instant = instant
        scenario, part = reasoner.scenario, scope.agents.casefold()
        others = scenario.agents().difference(scope.chain[-1:])
        self._agents = {agent for agent in others if part in agent.casefold()}
        self._is_selective = scope.wrong_only or scenario.confined_to is not None
        self._telling: dict[Slot, list[str]] = {}
        self._search = self._examine()
        self.slots: list[Slot] = []
        """Those found so far."""

    def find(self, count: int, seconds: float | None) -> bool:
        """Search until there are so many slots, or no more. False if time ran out first."""
        deadline = inf if seconds is None else time.monotonic() + seconds
        while len(self.slots) < count and next(self._search, False):
            if len(self.slots) < count and time.monotonic() >= deadline:
                return False
        return True

    def agents(self, slots: list[Slot]) -> list[str]:
        """Those who have a row beside some slots."""
        if not self._is_selective:
            return sorted(self._agents)
        return sorted({agent for slot in slots for agent in self._telling[slot]})

    def _examine(self) -> Iterator[bool]:
        """Pauses after each slot."""
        minds, part = self._reasoner.minds, self._scope.subjects.casefold()
        for subject in sorted(minds.subjects(), key=self._rank):
            for slot in minds.slots(subject, self._instant, self._scope.chain or None):
                if part in " ".join(slot).casefold() and self._shows(slot):
                    self.slots.append(slot)
                yield True

    def _rank(self, subject: str) -> int:
        """Things come before people, and people before furniture."""
        scenario = self._reasoner.scenario
        if subject in scenario.agents():
            return 1
        return 2 if subject in scenario.setting.containers else 0

    def _shows(self, slot: Slot) -> bool:
        if not self._is_selective:
            return True
        chain = self._scope.chain
        # A confined reader learns of a subject or an agent only through its own minds.
        tells = self._is_wrong if self._scope.wrong_only else self._holds
        agents = [agent for agent in self._candidates(slot) if tells((*chain, agent), slot)]
        self._telling[slot] = agents
        return bool(agents) or (bool(chain) and tells(chain, slot))

    def _candidates(self, slot: Slot) -> set[str]:
        if self._scope.chain:
            return self._agents
        chains = self._reasoner.minds.chains(slot, 1, self._instant)
        return self._agents.intersection(chain[0] for chain in chains if len(chain) == 1)

    def _holds(self, chain: Chain, slot: Slot) -> bool:
        timeline = self._reasoner.minds.timeline(chain, slot, self._instant)
        return bool(timeline.standing(self._instant))

    def _is_wrong(self, chain: Chain, slot: Slot) -> bool:
        reply = self._reasoner.answerer.reply(chain, slot, self._instant)
        return bool(reply.mistaken) or reply.status is Status.FALSE_BELIEF


@contextmanager
def resumed_survey(reasoner: Reasoner, scope: Scope, at: object) -> Iterator[Survey]:
    """One of the last few surveys, or a new one. It is kept unless it fails."""
    recalled = reasoner.recall(Survey)
    kept: dict[object, Survey] = recalled if isinstance(recalled, dict) else {}
    survey = kept.pop((scope, at), None) or Survey(reasoner, scope, reasoner.instant(at))
    yield survey
    kept[scope, at] = survey
    reasoner.remember(Survey, dict(list(kept.items())[-_MOST_KEPT:]), reasoner.scenario.now())
