"""What each agent will do next, and what those who never said so seem to want."""

from collections.abc import Sequence
from functools import partial

from msgspec import Struct

from tom_graph.engine.scope import Scope, When
from tom_graph.language.phrases import phrasebook
from tom_graph.planning.attitudes import attitudes_of
from tom_graph.planning.goals.inference import Inference, LikelyGoal
from tom_graph.planning.goals.watch import Watch, under_way
from tom_graph.planning.prediction import Forecast, forecast
from tom_graph.planning.states import BeliefState
from tom_graph.planning.wording import PlanPhrases
from tom_graph.questions.browsing.filters import AgentFilter
from tom_graph.questions.browsing.pages import Page, Search, mind_in_view, require_counts, search
from tom_graph.reasoning.reasoner import Reasoner, remembered
from tom_graph.values.names import Chain
from tom_graph.values.time import Instant

_MOST_GOALS = 3


class Outlook(Struct, frozen=True):
    mind: Chain
    forecast: Forecast
    plans: list[list[str]]
    """The steps of each prediction, in English."""
    goals: list[LikelyGoal]
    """The likeliest, for an agent who has no attitudes."""
    wishes: list[str]
    """Each of those goals, in English."""


def forecast_page(
    scope: Scope,
    mind: Sequence[str],
    *,
    at: When | None,
    agents: str,
    first: int,
    count: int,
    seconds: float | None,
) -> Page[Outlook]:
    require_counts(first=first, count=count)
    outer = mind_in_view(scope, mind)

    def begin() -> Search[Chain]:
        scenario = reasoner.scenario
        wanted = AgentFilter(scenario, agents)
        others = sorted(set(scenario.nameable_agents()) - set(outer[-1:]))
        every = filter(None, (outer, *((*outer, name) for name in others)))
        chains = {c: attitudes_of(reasoner, c, now) for c in every if wanted.keeps(c[-1])}
        yield [chain for chain, attitudes in chains.items() if attitudes]
        for chain, attitudes in chains.items():
            if not attitudes:
                yield [chain] if under_way(BeliefState(reasoner, chain, now)) else []

    with scope.engine:
        reasoner = scope.reasoner_of(outer)
        now = reasoner.instant(at)
        found = search(reasoner, (Outlook, outer, at, agents), begin, first + count, seconds)
        page = found.page(first, count)
        outlooks = [  # The page is asked for again and again while its total is counted.
            remembered(reasoner, (Outlook, chain), now, partial(_outlook, reasoner, chain, now))
            for chain in page.items
        ]
        return Page(outlooks, page.first, page.total, page.searching)


def _outlook(reasoner: Reasoner, chain: Chain, now: Instant) -> Outlook:
    book, phrases = phrasebook(reasoner.scenario), PlanPhrases(reasoner.scenario)
    predictions, goals = forecast(reasoner, chain, now, infers=True), []
    if not attitudes_of(reasoner, chain, now):
        goals = Inference(Watch(BeliefState(reasoner, chain, now))).goals()[:_MOST_GOALS]
    plans = [[book.phrase(phrases.step(step)) for step in each.plan] for each in predictions]
    wishes = [book.phrase(phrases.clause(goal.proposition)) for goal in goals]
    return Outlook(chain, predictions, plans, goals, wishes)
