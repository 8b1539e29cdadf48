"""The beliefs that are false or misattributed, in a mind and in all the minds inside it."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from tom_graph.engine.scope import MAX_MINDS_LISTED, Scope, When
from tom_graph.events.event import Event
from tom_graph.questions.answers import Answer
from tom_graph.questions.browsing.filters import SearchBoxes, subjects_by_interest
from tom_graph.questions.browsing.pages import (
    Page,
    Search,
    mind_in_view,
    quick_depth,
    require_counts,
    search,
)
from tom_graph.questions.one_mind import answer_on
from tom_graph.reasoning.reasoner import Reasoner, remembered
from tom_graph.values.errors import LimitError
from tom_graph.values.limits import MAX_CHAIN_LENGTH
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.terms import Slot, Status
from tom_graph.values.time import Instant


class WrongBelief(Struct, frozen=True):
    answer: Answer
    against: list[Answer]
    """Reality's answer if it is false, and that of the mind it is about if it is misattributed."""


class WrongBeliefs(Struct, frozen=True):
    page: Page[WrongBelief]
    """The shallowest first."""
    agents: dict[str, int]
    """How many each agent's minds hold, on all pages."""
    depth: int | None
    """How many agents further in it followed events. None if deeper minds hold nothing."""
    can_go_deeper: bool


def wrong_beliefs(
    scope: Scope,
    mind: Sequence[str],
    *,
    at: When | None,
    agents: str,
    subjects: str,
    depth: int | None,
    first: int,
    count: int,
    seconds: float | None,
) -> WrongBeliefs:
    require_counts(first=first, count=count, depth=depth)
    scope.require_reality("who is wrong")
    outer = mind_in_view(scope, mind)
    with scope.engine:
        reasoner = scope.reasoner_of(outer)
        instant, depth = reasoner.instant(at), quick_depth(reasoner) if depth is None else depth
        hunt = _Hunt(reasoner, outer, instant, agents, subjects)
        if not hunt.can_reach(depth):
            fix = "Look inside one mind, and go on from there."
            raise LimitError("would list too many minds", field="depth", value=depth, fix=fix)
        question = WrongBeliefs, outer, at, agents, subjects, depth
        found = search(reasoner, question, lambda: hunt.down_to(depth), first + count, seconds)
        page = found.page(first, count)

        def explained(chain: Chain, slot: Slot) -> WrongBelief:
            answer = answer_on(scope, reasoner, chain, slot, instant)
            others = [REALITY] * (answer.status is Status.FALSE_BELIEF)
            others += [chain[1:]] if answer.mistaken and chain[1:] not in others else []
            return WrongBelief(
                answer, [answer_on(scope, reasoner, other, slot, instant) for other in others]
            )

        goes_on = reasoner.scenario.infers or _has_events(reasoner)
        return WrongBeliefs(
            Page([explained(*each) for each in page.items], page.first, page.total, page.searching),
            dict(sorted(Counter(hunt.agent_of(chain) for chain, _ in found.items).items())),
            depth if goes_on else None,
            goes_on and hunt.can_reach(depth + 1),
        )


class _Hunt:
    def __init__(
        self, reasoner: Reasoner, outer: Chain, instant: Instant, agents: str, subjects: str
    ) -> None:
        self._reasoner = reasoner
        self._outer = outer
        self._instant = instant
        self._boxes = SearchBoxes(reasoner.scenario, agents, subjects)

    def agent_of(self, chain: Chain) -> str:
        """The row of the grid under which a mind is found."""
        return chain[: len(self._outer) + 1][-1]

    def can_reach(self, depth: int) -> bool:
        crowd = len(self._reasoner.scenario.agents())
        return depth <= 1 or (
            len(self._outer) + depth <= MAX_CHAIN_LENGTH
            and crowd * (crowd - 1) ** (depth - 1) <= MAX_MINDS_LISTED
        )

    def down_to(self, depth: int) -> Search[tuple[Chain, Slot]]:
        """Level by level. The last also has the deeper minds that records name."""
        minds, instant, outer = self._reasoner.minds, self._instant, self._outer
        subjects = subjects_by_interest(self._reasoner)
        for level in range(0 if outer else 1, depth + 2):
            for subject in subjects:
                slots = {*minds.slots(subject, instant, depth=depth)}
                for slot in sorted(slots.union(minds.slots(subject, instant, outer or None))):
                    if self._boxes.subjects.keeps_matter(*slot) and minds.may_conflict(slot):
                        for chain in self._minds_at(level, depth, slot):
                            found = is_wrong(self._reasoner, chain, slot, instant)
                            yield [(chain, slot)] * found
                yield []

    def _minds_at(self, level: int, depth: int, slot: Slot) -> Iterable[Chain]:
        minds, outer = self._reasoner.minds, self._outer
        if level <= depth and (minds.has_events(slot) or minds.scenario.infers):
            chains: Iterable[Chain] = _inside(outer, sorted(minds.scenario.agents()), level)
        else:
            chains = (
                chain
                for chain in sorted(minds.chains(slot, 0, self._instant), key=len)
                if chain[: len(outer)] == outer and min(len(chain) - len(outer), depth + 1) == level
            )
        return (chain for chain in chains if self._boxes.agents.keeps(self.agent_of(chain)))


def is_wrong(reasoner: Reasoner, chain: Chain, slot: Slot, instant: Instant) -> bool:
    reply = reasoner.answerer.reply(chain, slot, instant)
    return bool(reply.mistaken) or reply.status is Status.FALSE_BELIEF


def _has_events(reasoner: Reasoner) -> bool:
    scenario = reasoner.scenario

    def find() -> bool:
        last = scenario.selection.last_event(scenario.key)
        entries = scenario.selection.latest_first(scenario.key, last) if last else ()
        return any(isinstance(e.item, Event) and scenario.entries.shows(e) for e in entries)

    return remembered(reasoner, _has_events, scenario.latest, find)


def _inside(outer: Chain, agents: list[str], levels: int) -> list[Chain]:
    chains = [outer]
    for _ in range(levels):
        chains = [(*chain, agent) for chain in chains for agent in agents if chain[-1:] != (agent,)]
    return chains
