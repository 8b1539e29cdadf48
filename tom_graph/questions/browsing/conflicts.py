"""Conflicts, one subject at a time, and what people wrote about them."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.engine.scope import Scope, When
from tom_graph.engine.view import Batch
from tom_graph.findings import Conflict
from tom_graph.formats.json_values import as_choice
from tom_graph.language.conflicts import how_to_settle
from tom_graph.questions.browsing.filters import SearchBoxes
from tom_graph.questions.browsing.pages import Page, Search, quick_depth, require_counts, search
from tom_graph.reasoning.derivation import DEFAULT_DEPTH, Extent
from tom_graph.reports.deriving import derive_batch
from tom_graph.values.errors import UnknownNameError
from tom_graph.values.items import Review
from tom_graph.values.names import clean_name
from tom_graph.values.terms import ConflictKind, ConflictStatus
from tom_graph.values.time import Time

OPEN = "open"
"""Detected, or under review."""


class Remark(Struct, frozen=True):
    """One review of a conflict."""

    status: ConflictStatus
    note: str | None
    by: str | None
    stored: Time


def conflict_page(
    scope: Scope,
    kind: str | None,
    status: str | None,
    *,
    at: When | None,
    agents: str,
    subjects: str,
    depth: int | None,
    first: int,
    count: int,
    keep: str | None,
    seconds: float | None,
) -> Page[Conflict]:
    require_counts(first=first, count=count, depth=depth)
    status = status and as_choice(status, [OPEN, *ConflictStatus], "status")
    scope.require_affordable(depth)

    def fits(conflict: Conflict) -> bool:
        is_open = conflict.status is not ConflictStatus.RESOLVED
        return (
            kind in (None, conflict.kind)
            and (is_open if status == OPEN else status in (None, conflict.status))
            and boxes.keep_conflict(conflict)
        )

    def begin() -> Search[Conflict]:
        names = boxes.kept_subjects(reasoner, reasoner.instant(at))
        return (filter(fits, found) for found in conflicts_on(scope, names, at, depth))

    with scope.engine:
        reasoner = scope.reasoner()
        boxes = SearchBoxes(reasoner.scenario, agents, subjects)
        question = Conflict, kind, status, at, agents, subjects, depth
        found = search(reasoner, question, begin, first + count, seconds)
        return found.page(first, count, (lambda each: each.id == keep) if keep else None)


def conflict_on(
    scope: Scope, subject: str, id: str, *, at: When | None, depth: int | None
) -> Conflict:
    require_counts(depth=depth)
    scope.require_affordable(depth)
    with scope.engine:
        for found in conflicts_on(scope, [clean_name(subject, "subject")], at, depth):
            if conflict := next((each for each in found if each.id == id), None):
                return conflict
    raise UnknownNameError("there is no such conflict at this time", field="id", value=id)


def remarks_on(scope: Scope, conflict: Conflict) -> list[Remark]:
    """Oldest first."""
    with scope.engine:
        entries = scope.reasoner().scenario.subject(conflict.subject).reviews
        return [
            Remark(review.status, review.note, review.by, Time(int(entry.stored), True))
            for entry in sorted(entries, key=lambda entry: entry.seq)
            if isinstance(review := entry.item, Review) and review.conflict == conflict.id
        ]


def without_advice(conflict: Conflict) -> Conflict:
    """The advice is JSON to add, which is for programmers."""
    advice = f" {how_to_settle(conflict.predicate)}"
    return replace(conflict, description=conflict.description.removesuffix(advice))


def conflicts_on(
    scope: Scope, subjects: Iterable[str], at: When | None, depth: int | None
) -> Search[Conflict]:
    """First the violations, which a batch of no subjects holds."""
    reasoner = scope.reasoner()
    depth = quick_depth(reasoner) if depth is None else depth
    extent = Extent(depth, past_conflicts=True, only_conflicts=True)
    now, empty = reasoner.instant(at), Batch(reasoner.scenario.key, (), 0, True, True)
    violations = derive_batch(scope.view(), empty, now, extent).conflicts
    yield violations
    ids = {conflict.id for conflict in violations}
    # One that was reviewed, and lies deeper than this looks, would be taken to have gone.
    nested = (ConflictKind.MISATTRIBUTION, ConflictKind.DISAGREEMENT) * (depth < DEFAULT_DEPTH)
    for subject in subjects:
        conflicts = reasoner.derive([subject], now, extent).conflicts
        yield [c for c in conflicts if c.id not in ids and (c.camps or c.kind not in nested)]
