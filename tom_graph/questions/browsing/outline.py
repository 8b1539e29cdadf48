"""What a screen needs to know of a world before it shows any page of it."""

from msgspec import Struct

from tom_graph.engine.scope import Scope
from tom_graph.journal import filing
from tom_graph.questions.browsing.pages import quick_depth
from tom_graph.reports.listings import conflict_kinds


class Outline(Struct, frozen=True):
    agents: list[str]
    conflict_kinds: list[str]
    has_messages: bool
    depth: int
    """To which its pages follow events, unless they are told otherwise."""


def outline(scope: Scope) -> Outline:
    with scope.engine:
        reasoner = scope.reasoner()
        scenario, entries = reasoner.scenario, reasoner.scenario.entries
        return Outline(
            scenario.nameable_agents(),
            conflict_kinds(scope),
            any(map(entries.knows_of, entries.tagged(filing.MESSAGE))),
            quick_depth(reasoner),
        )
