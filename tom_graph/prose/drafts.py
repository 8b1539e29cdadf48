"""Items that have been tried in a what-if, and are not stored yet."""

from collections.abc import Iterable, Mapping

from tom_graph.engine.loading import Raw
from tom_graph.engine.scope import Scope
from tom_graph.engine.writing import suppose
from tom_graph.values.names import scenario_key


class Draft:
    def __init__(self, scope: Scope) -> None:
        with scope.engine:
            self.scope = scope.frozen()
            """The world as it would be with the items."""
        self.raws: list[Raw] = []

    def scope_of(self, item: Mapping[str, object]) -> Scope:
        """That of the scenario which an item would go into."""
        key = scenario_key(item.get("scenario"), item.get("instance"))
        return self.scope.of_scenario(key) if key else self.scope

    def tried(self, raws: Iterable[Raw]) -> Scope:
        """The world with some more items. It raises whatever storing them would."""
        with self.scope.engine:
            trial = self.scope.frozen()
            suppose(trial, raws)
            return trial

    def extend(self, raws: list[Raw]) -> None:
        """All or nothing."""
        self.scope = self.tried(raws)
        self.raws += raws

    def append(self, raw: Raw) -> None:
        """Quicker than `extend`, for an item whose failure is the end of the draft."""
        with self.scope.engine:
            suppose(self.scope, [raw])
        self.raws.append(raw)
