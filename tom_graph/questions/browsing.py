"""A scenario a page at a time, for screens."""

import time
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from math import inf
from operator import itemgetter
from typing import Generic, TypeVar

from cachetools import LRUCache
from msgspec import Struct

from tom_graph.engine.scope import Scope, When
from tom_graph.engine.view import Batch
from tom_graph.findings import Conflict
from tom_graph.planning.prediction import Forecast
from tom_graph.questions.answers import Answer
from tom_graph.questions.chronicle import Moment, marks_of, moments_at
from tom_graph.questions.foresight import attitudes, predict
from tom_graph.questions.one_mind import answer_on
from tom_graph.reasoning.derivation import Extent
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.reports.deriving import derive_batch
from tom_graph.values.errors import UnknownNameError, require_count
from tom_graph.values.names import REALITY, Chain, chain_of, clean_name
from tom_graph.values.terms import ConflictStatus, Slot, Status
from tom_graph.values.time import Instant

T = TypeVar("T")

Search = Iterator[Iterable[T]]
"""What each step finds, which may be nothing."""

_MOST_KEPT = 8

Column = tuple[Slot, Collection[str]]
"""A slot, and the agents who get a row for its sake."""

_WITH_THE_PAST = Extent(past_conflicts=True, only_conflicts=True)


class Page(Struct, Generic[T], frozen=True):
    items: list[T]
    more: bool
    searching: bool
    """Time ran out before the page was full. Asking again takes the search further."""


def page_of(
    reasoner: Reasoner,
    question: object,
    begin: Callable[[], Search[T]],
    wanted: range,
    seconds: float | None,
) -> Page[T]:
    """The last few searches are kept, for as long as the scenario stays as it is."""
    kept: LRUCache[object, tuple[Search[T], list[T]]]
    recalled = reasoner.recall(page_of)
    kept = recalled if isinstance(recalled, LRUCache) else LRUCache(_MOST_KEPT)
    search, found = kept.pop(question) if question in kept else (begin(), [])
    deadline = inf if seconds is None else time.thread_time() + seconds
    searching = False
    while len(found) <= wanted.stop and not searching and (step := next(search, None)) is not None:
        found.extend(step)
        searching = len(found) <= wanted.stop and time.thread_time() >= deadline
    kept[question] = search, found
    reasoner.remember(page_of, kept, reasoner.scenario.now())
    return Page(found[wanted.start : wanted.stop], len(found) > wanted.stop, searching)


def subjects_by_interest(reasoner: Reasoner) -> list[str]:
    """Things come before people, and people before containers."""
    agents, containers = reasoner.scenario.agents(), reasoner.scenario.declarations.containers
    return sorted(reasoner.minds.subjects(), key=lambda name: (name in containers, name in agents))


def mentions(names: Iterable[str], part: str) -> bool:
    return part.casefold() in " ".join(names).casefold()


class Survey:
    """Of the minds directly inside a chain, whose agents' names contain `agents`."""

    def __init__(self, reasoner: Reasoner, chain: Chain, instant: Instant, agents: str) -> None:
        self._reasoner = reasoner
        self._chain = chain
        self._instant = instant
        others = reasoner.scenario.agents().difference(chain[-1:])
        self._agents = {agent for agent in others if mentions([agent], agents)}

    def columns(self, subjects: str, wrong_only: bool) -> Search[Column]:
        reasoner, chain = self._reasoner, self._chain
        # A confined reader learns of a subject or an agent only through its own minds.
        counts = self._is_wrong if wrong_only else self._holds
        for subject in subjects_by_interest(reasoner):
            for slot in reasoner.minds.slots(subject, self._instant, chain or None):
                if not mentions(slot, subjects):
                    yield []
                elif wrong_only or not reasoner.scenario.clearance.sees_reality:
                    agents = [a for a in self._candidates(slot) if counts((*chain, a), slot)]
                    yield [(slot, agents)] if agents or (chain and counts(chain, slot)) else []
                else:
                    yield [(slot, self._agents)]

    def _candidates(self, slot: Slot) -> set[str]:
        minds, chain = self._reasoner.minds, self._chain
        if chain and (minds.has_events(slot) or minds.scenario.infers):
            return self._agents
        inner = minds.chains(slot, 1, self._instant)
        return self._agents.intersection(mind[-1] for mind in inner if mind[:-1] == chain)

    def _holds(self, chain: Chain, slot: Slot) -> bool:
        timeline = self._reasoner.minds.timeline(chain, slot, self._instant)
        return bool(timeline.standing(self._instant))

    def _is_wrong(self, chain: Chain, slot: Slot) -> bool:
        reply = self._reasoner.answerer.reply(chain, slot, self._instant)
        return bool(reply.mistaken) or reply.status is Status.FALSE_BELIEF


class Row(Struct, frozen=True):
    mind: Chain
    answers: list[Answer]
    """One for each column."""


class Grid(Struct, frozen=True):
    """Minds against subjects."""

    columns: Page[Slot]
    baselines: list[Row]
    """Reality, if the reader may see it; then the mind whose inner minds the rows are."""
    rows: list[Row]
    total_rows: int


class Chronicle(Struct, frozen=True):
    """A run of a scenario's moments."""

    moments: list[Moment]
    first: int
    """The number of the first of them, from 0."""
    current: int
    """That of the one asked for; -1 if the time is before them all."""
    total: int


def grid(
    scope: Scope,
    mind: Sequence[str] = (),
    *,
    at: When | None = None,
    agents: str = "",
    subjects: str = "",
    wrong_only: bool = False,
    first_row: int = 0,
    rows: int = 25,
    first_column: int = 0,
    columns: int = 5,
    seconds: float | None = None,
) -> Grid:
    _require_counts(first_row=first_row, rows=rows, first_column=first_column, columns=columns)
    if wrong_only:
        scope.require_reality("who is wrong")
    outer, wanted = chain_of(mind), range(first_column, first_column + columns)
    with scope.engine:
        reasoner = scope.reasoner_of(outer)
        instant = reasoner.instant(at)
        begin = partial(Survey(reasoner, outer, instant, agents).columns, subjects, wrong_only)
        question = Grid, outer, at, agents, subjects, wrong_only
        page = page_of(reasoner, question, begin, wanted, seconds)
        slots = [slot for slot, _ in page.items]
        names = sorted({name for _, names in page.items for name in names})

        def row(chain: Chain) -> Row:
            return Row(chain, [answer_on(scope, reasoner, chain, s, instant) for s in slots])

        baselines = (
            [outer] if not reasoner.scenario.clearance.sees_reality else sorted({REALITY, outer})
        )
        return Grid(
            columns=Page(slots, page.more, page.searching),
            baselines=list(map(row, baselines)),
            rows=[row((*outer, name)) for name in names[first_row : first_row + rows]],
            total_rows=len(names),
        )


def cell(scope: Scope, mind: Sequence[str], column: Slot, *, at: When | None = None) -> Answer:
    chain, (subject, predicate, qualifier) = chain_of(mind), column
    slot = clean_name(subject, "subject"), clean_name(predicate, "predicate"), qualifier
    with scope.engine:
        reasoner = scope.reasoner_of(chain)
        return answer_on(scope, reasoner, chain, slot, reasoner.instant(at))


def chronicle(
    scope: Scope, *, at: When | None = None, number: int | None = None, around: int = 20
) -> Chronicle:
    _require_counts(number=number or 0, around=around)
    with scope.engine:
        reasoner = scope.reasoner()
        marks = marks_of(reasoner)
        if number is None:
            number = bisect_right(marks, reasoner.instant(at), key=itemgetter(0)) - 1
        current = min(number, len(marks) - 1)
        first = max(0, min(current - around, len(marks) - 2 * around - 1))
        moments = moments_at(reasoner, marks[first : first + 2 * around + 1])
        return Chronicle(moments, first, current, len(marks))


def conflict_page(
    scope: Scope,
    kind: str | None = None,
    status: ConflictStatus | None = None,
    *,
    at: When | None = None,
    agents: str = "",
    subjects: str = "",
    first: int = 0,
    count: int = 20,
    seconds: float | None = None,
) -> Page[Conflict]:
    _require_counts(first=first, count=count)

    def fits(conflict: Conflict) -> bool:
        return (
            kind in (None, conflict.kind)
            and status in (None, conflict.status)
            and mentions([conflict.subject], subjects)
            and mentions(map(" ".join, conflict.minds), agents)
        )

    def begin() -> Search[Conflict]:
        names = (s for s in subjects_by_interest(reasoner) if mentions([s], subjects))
        return (filter(fits, found) for found in _conflicts_on(scope, names, at))

    with scope.engine:
        reasoner, question = scope.reasoner(), (Conflict, kind, status, at, agents, subjects)
        return page_of(reasoner, question, begin, range(first, first + count), seconds)


def conflict_on(scope: Scope, subject: str, id: str, *, at: When | None = None) -> Conflict:
    with scope.engine:
        for found in _conflicts_on(scope, [clean_name(subject, "subject")], at):
            if conflict := next((each for each in found if each.id == id), None):
                return conflict
    raise UnknownNameError("there is no such conflict at this time", field="id", value=id)


def forecast_page(
    scope: Scope,
    mind: Sequence[str] = (),
    *,
    at: When | None = None,
    agents: str = "",
    first: int = 0,
    count: int = 10,
) -> Page[tuple[Chain, Forecast]]:
    _require_counts(first=first, count=count)
    outer = chain_of(mind)
    with scope.engine:
        scenario = scope.reasoner_of(outer).scenario
        others = (
            ()
            if not scenario.clearance.sees_reality
            else sorted(scenario.agents() - set(outer[-1:]))
        )
    chains = filter(None, [outer, *((*outer, name) for name in others)])
    wanting = (c for c in chains if mentions(c[-1:], agents) and attitudes(scope, c, at))
    found = list(islice(wanting, first, first + count + 1))
    return Page([(c, predict(scope, c, at)) for c in found[:count]], len(found) > count, False)


def _conflicts_on(scope: Scope, subjects: Iterable[str], at: When | None) -> Search[Conflict]:
    """First the violations, which a batch of no subjects holds."""
    reasoner = scope.reasoner()
    now, empty = reasoner.instant(at), Batch(reasoner.scenario.key, (), 0, True, True)
    violations = derive_batch(scope.view(), empty, now, _WITH_THE_PAST).conflicts
    yield violations
    ids = {conflict.id for conflict in violations}
    for subject in subjects:
        conflicts = reasoner.derive([subject], now, _WITH_THE_PAST).conflicts
        yield [conflict for conflict in conflicts if conflict.id not in ids]


def _require_counts(**counts: int) -> None:
    for field, count in counts.items():
        require_count(count, field)
