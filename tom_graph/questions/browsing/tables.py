"""Beliefs and conflicts to download, as far as the search boxes keep them."""

from functools import partial
from typing import Literal

from msgspec.structs import replace

from tom_graph.engine.scope import Scope, When
from tom_graph.findings import Derivation
from tom_graph.formats.tables.listings import BeliefRow, Beliefs, Conflicts, belief_rows
from tom_graph.questions.browsing.filters import SearchBoxes
from tom_graph.reports import listings

TableName = Literal["beliefs", "conflicts"]


def table(
    scope: Scope, of: TableName, *, at: When | None, depth: int | None, agents: str, subjects: str
) -> Beliefs | Conflicts:
    with scope.engine:
        scenario = scope.reasoner().scenario
        boxes = SearchBoxes(scenario, agents, subjects)
    scope = scope.of_scenario(scenario.key)
    if of == "conflicts":
        found = listings.conflicts(scope, at=at, depth=depth)
        return Conflicts(filter(boxes.keep_conflict, found))
    parts = listings.map_job(scope, partial(_rows, boxes), at=at, depth=depth)
    return Beliefs(row for part in parts for row in part)


def _rows(boxes: SearchBoxes, derivation: Derivation) -> list[BeliefRow]:
    kept = [each for each in derivation.findings if boxes.keep(each.mind, each.proposition.slot)]
    return belief_rows(replace(derivation, findings=kept))
