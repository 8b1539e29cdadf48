"""A scenario as it stands, or as some supposed items would leave it."""

from collections.abc import Sequence

from tom_graph.engine.scope import Scope, When
from tom_graph.engine.writing import suppose
from tom_graph.values.terms import Json


class Situation:
    """One scenario at one instant, from which other items can be supposed."""

    def __init__(self, scope: Scope, key: str, at: When | None = None) -> None:
        self._scope = scope.of_scenario(key)
        self.reasoner = self._scope.reasoner()
        self.now = self.reasoner.instant(at)

    def what_if(self, items: Sequence[Json]) -> "Situation":
        other = self._scope.frozen()
        suppose(other, [("", item, None) for item in items])
        return Situation(other, self.reasoner.scenario.key)
