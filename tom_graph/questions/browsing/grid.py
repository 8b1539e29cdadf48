"""Minds against subjects."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from tom_graph.engine.scope import Scope, When
from tom_graph.questions.answers import Answer
from tom_graph.questions.browsing.filters import AgentFilter, Filter, slots_by_interest
from tom_graph.questions.browsing.pages import (
    Page,
    Search,
    mind_in_view,
    page_of,
    require_counts,
    search,
)
from tom_graph.questions.browsing.wrong import is_wrong
from tom_graph.questions.one_mind import answer_on
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.names import REALITY, Chain, clean_name
from tom_graph.values.terms import Slot
from tom_graph.values.time import Instant

_Column = tuple[Slot, Collection[str]]
"""A slot, and the agents who get a row for its sake."""


class Row(Struct, frozen=True):
    mind: Chain
    answers: list[Answer]
    """One for each column."""


class Grid(Struct, frozen=True):
    columns: Page[Slot]
    baselines: list[Row]
    """Reality, if the reader may see it; then the mind whose inner minds the rows are."""
    rows: list[Row]
    first_row: int
    total_rows: int


def grid(
    scope: Scope,
    mind: Sequence[str],
    *,
    at: When | None,
    agents: str,
    subjects: str,
    wrong_only: bool,
    first_row: int,
    rows: int,
    first_column: int,
    columns: int,
    keep: tuple[Sequence[str], Slot] | None,
    seconds: float | None,
) -> Grid:
    require_counts(first_row=first_row, rows=rows, first_column=first_column, columns=columns)
    if wrong_only:
        scope.require_reality("who is wrong")
    outer = mind_in_view(scope, mind)
    kept_mind, kept_slot = (mind_in_view(scope, keep[0]), tuple(keep[1])) if keep else (None, None)
    with scope.engine:
        reasoner = scope.reasoner_of(outer)
        instant = reasoner.instant(at)
        found = search(
            reasoner,
            (Grid, outer, at, agents, subjects, wrong_only),
            lambda: _columns(reasoner, outer, instant, agents, subjects, wrong_only),
            first_column + columns,
            seconds,
        )
        page = found.page(first_column, columns, keep and (lambda each: each[0] == kept_slot))
        slots = [slot for slot, _ in page.items]
        inner = sorted({(*outer, name) for _, names in page.items for name in names})
        minds = page_of(inner, first_row, rows, lambda chain: chain == kept_mind)

        def row(chain: Chain) -> Row:
            return Row(chain, [answer_on(scope, reasoner, chain, s, instant) for s in slots])

        return Grid(
            columns=Page(slots, page.first, page.total, page.searching),
            baselines=list(map(row, baselines(reasoner, outer))),
            rows=list(map(row, minds.items)),
            first_row=minds.first,
            total_rows=minds.total,
        )


def cell(scope: Scope, mind: Sequence[str], column: Slot, *, at: When | None = None) -> Answer:
    chain, (subject, predicate, qualifier) = mind_in_view(scope, mind), column
    slot = clean_name(subject, "subject"), clean_name(predicate, "predicate"), qualifier
    with scope.engine:
        reasoner = scope.reasoner_of(chain)
        return answer_on(scope, reasoner, chain, slot, reasoner.instant(at))


def baselines(reasoner: Reasoner, outer: Chain) -> list[Chain]:
    """What the minds inside a mind are set against."""
    return sorted({REALITY, outer}) if reasoner.scenario.clearance.sees_reality else [outer]


def agents_inside(reasoner: Reasoner, outer: Chain, agents: str) -> list[str]:
    """A confined reader may be shown only those on whom its minds hold something."""
    wanted = AgentFilter(reasoner.scenario, agents)
    return sorted(filter(wanted.keeps, reasoner.scenario.agents().difference(outer[-1:])))


def _columns(
    reasoner: Reasoner, outer: Chain, instant: Instant, agents: str, subjects: str, wrong_only: bool
) -> Search[_Column]:
    minds, wanted = reasoner.minds, Filter(reasoner.scenario, subjects, "subjects")
    names = agents_inside(reasoner, outer, agents)

    def holds(chain: Chain, slot: Slot) -> bool:
        return bool(minds.timeline(chain, slot, instant).standing(instant))

    for slot in slots_by_interest(reasoner, outer, instant):
        if not wanted.keeps_matter(*slot):
            yield []
        elif wrong_only:
            suspects = names if minds.may_conflict(slot) else []
            wrong = [name for name in suspects if is_wrong(reasoner, (*outer, name), slot, instant)]
            yield [(slot, wrong)] if wrong else []
        elif reasoner.scenario.clearance.sees_reality:
            yield [(slot, names)]
        else:
            holding = [name for name in names if holds((*outer, name), slot)]
            is_open = slot in reasoner.scenario.declarations.variables  # Those are public.
            yield [(slot, holding)] if holding or is_open or holds(outer, slot) else []
