"""Questions about what will happen, what goes wrong, and what may be done."""

from tom_graph.engine.scope import Scope, When
from tom_graph.journal.renaming import NameRole
from tom_graph.planning.attitudes import attitudes_of
from tom_graph.planning.compliance import Compliance, compliance
from tom_graph.planning.misunderstandings import Finder
from tom_graph.planning.prediction import Forecast, forecast
from tom_graph.planning.repairs import Misunderstanding
from tom_graph.planning.search import DEFAULT_LIMIT
from tom_graph.planning.situations import Situation
from tom_graph.values.aims import AnyAttitude
from tom_graph.values.collector import collector_paused
from tom_graph.values.errors import InputError, require_count
from tom_graph.values.names import Chain


def misunderstandings(
    scope: Scope, agent: str | None = None, *, repairs: int = 3
) -> list[Misunderstanding]:
    scope.require_reality("misunderstandings")
    require_count(repairs, "repairs")
    name = None if agent is None else scope.named(agent, "agent", NameRole.AGENT)
    with scope.engine, collector_paused():
        situations, frozen = _situations(scope), scope.frozen()
        if name and not any(each.reasoner.scenario.is_agent(name) for each in situations):
            scope.reasoner().check_mind((name,))
        return [
            Misunderstanding(**vars(each), found_in=frozen, most_repairs=repairs)
            for situation in situations
            for each in Finder(situation.reasoner, situation.now).every(name)
        ]


def directives(scope: Scope, *, at: When | None = None) -> list[Compliance]:
    scope.require_reality("directives")
    with scope.engine:
        situations = _situations(scope, at)
        return [c for s in situations for c in compliance(s.reasoner, s.now)]


def _situations(scope: Scope, at: When | None = None) -> list[Situation]:
    return [Situation(scope, key, at) for key in scope.keys(scope.view())]


def attitudes(scope: Scope, chain: Chain, at: When | None) -> list[AnyAttitude]:
    with scope.engine:
        reasoner = scope.reasoner_of(chain)
        return attitudes_of(reasoner, chain, reasoner.instant(at))


def predict(scope: Scope, chain: Chain, at: When | None, limit: int = DEFAULT_LIMIT) -> Forecast:
    if not chain:
        raise InputError("reality does not act", fix='Name an agent: `mind("sally")`.')
    require_count(limit, "limit")
    with scope.engine:
        reasoner = scope.reasoner_of(chain)
        return forecast(reasoner, chain, reasoner.instant(at), limit, infers=True)
