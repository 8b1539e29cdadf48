"""Beliefs and conflicts to download, as far as the search boxes keep them."""

from functools import partial
from itertools import chain
from typing import Literal

from msgspec.structs import replace

from tom_graph.engine.scope import Scope, When
from tom_graph.findings import Derivation
from tom_graph.formats.tables.listings import BeliefRow, Beliefs, Conflicts, belief_rows
from tom_graph.questions.browsing.conflicts import conflicts_on
from tom_graph.questions.browsing.filters import SearchBoxes
from tom_graph.reasoning.derivation import Extent
from tom_graph.reports import listings

TableName = Literal["beliefs", "conflicts"]


def table(
    scope: Scope, of: TableName, *, at: When | None, depth: int | None, agents: str, subjects: str
) -> Beliefs | Conflicts:
    """A search for subjects spares deriving the others. Without one, it is bulk work."""
    with scope.engine:
        reasoner = scope.reasoner()
        boxes = SearchBoxes(reasoner.scenario, agents, subjects)
        if subjects.strip():
            now = reasoner.instant(at)
            names = boxes.kept_subjects(reasoner, now)
            if of == "conflicts":
                every = chain.from_iterable(conflicts_on(scope, names, at, depth))
                return Conflicts(filter(boxes.keep_conflict, every))
            derived = (reasoner.derive([name], now, Extent(depth)) for name in names)
            return Beliefs(row for each in derived for row in _rows(boxes, each))
    scope = scope.of_scenario(reasoner.scenario.key)
    if of == "conflicts":
        found = listings.conflicts(scope, at=at, depth=depth)
        return Conflicts(filter(boxes.keep_conflict, found))
    parts = listings.map_job(scope, partial(_rows, boxes), at=at, depth=depth)
    return Beliefs(row for part in parts for row in part)


def _rows(boxes: SearchBoxes, derivation: Derivation) -> list[BeliefRow]:
    kept = [each for each in derivation.findings if boxes.keep(each.mind, each.proposition.slot)]
    return belief_rows(replace(derivation, findings=kept))
