"""A world a page at a time, for screens."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from operator import attrgetter, itemgetter

from msgspec import Struct

from tom_graph.api.answers import Answer
from tom_graph.api.bulk import T, Work
from tom_graph.api.explaining import Explaining
from tom_graph.api.handle import When
from tom_graph.api.mind import Mind
from tom_graph.api.predicting import require_count
from tom_graph.api.proof import Proof
from tom_graph.api.reporting import extent_of
from tom_graph.foresight.prediction import Forecast
from tom_graph.reasoning.chronicle import Moment, marks_of, moments_at
from tom_graph.reasoning.survey import Scope, resumed_survey
from tom_graph.values.findings import Conflict
from tom_graph.values.names import REALITY, Chain, chain_of
from tom_graph.values.terms import ConflictKind, ConflictStatus, Slot


class Row(Struct, frozen=True):
    mind: Chain
    answers: list[Answer]
    """One for each column."""


class Grid(Struct, frozen=True):
    """Minds against subjects."""

    columns: list[Slot]
    baselines: list[Row]
    """Reality, if the reader may see it; then the mind whose inner minds the rows are."""
    rows: list[Row]
    total_rows: int
    more_columns: bool
    searching: bool
    """Time ran out before the page was full. Asking again takes the search further."""


class Chronicle(Struct, frozen=True):
    """A run of a scenario's moments."""

    moments: list[Moment]
    first: int
    """The number of the first of them, from 0."""
    current: int
    """That of the one asked for; -1 if the time is before them all."""
    total: int


class ConflictPage(Struct, frozen=True):
    conflicts: list[Conflict]
    more: bool
    proof: Proof | None
    """That of the conflict to explain, if it is on the page."""


class ForecastPage(Struct, frozen=True):
    forecasts: dict[Chain, Forecast]
    more: bool


class Browsing(Explaining):
    def grid(
        self,
        mind: Sequence[str] = (),
        *,
        at: When | None = None,
        agents: str = "",
        subjects: str = "",
        wrong_only: bool = False,
        first_row: int = 0,
        rows: int = 25,
        first_column: int = 0,
        columns: int = 6,
        seconds: float | None = None,
    ) -> Grid:
        """What each agent believes, or what `mind` thinks that each does.

        `agents` and `subjects` keep the names that contain them, in any case. `wrong_only` keeps
        the columns with a false or mistaken answer, and the rows that have one in those columns;
        `seconds` limits the search for them.
        """
        _require_counts(first_row=first_row, rows=rows, first_column=first_column, columns=columns)
        outer, end = chain_of(mind), first_column + columns
        if wrong_only:
            self._require_sight_of_reality("who is wrong")
        with self._engine:
            reasoner = Mind(self, outer)._reasoner()
            with resumed_survey(reasoner, Scope(outer, agents, subjects, wrong_only), at) as survey:
                is_done = survey.find(end + 1, seconds if wrong_only else None)
            slots, instant = survey.slots[first_column:end], reasoner.instant(at)
            names = survey.agents(slots)

            def row(of: Chain) -> Row:
                return Row(of, [Mind(self, of)._answer(reasoner, s, instant) for s in slots])

            baselines = [outer] if reasoner.scenario.confined_to else sorted({REALITY, outer})
            return Grid(
                columns=slots,
                baselines=list(map(row, baselines)),
                rows=[row((*outer, name)) for name in names[first_row : first_row + rows]],
                total_rows=len(names),
                more_columns=len(survey.slots) > end,
                searching=not is_done,
            )

    def cell(self, mind: Sequence[str], column: Slot, *, at: When | None = None) -> Answer:
        """One answer of a grid. Unlike `about`, it reaches modal and past propositions too."""
        holder = Mind(self, chain_of(mind))
        with self._engine:
            reasoner = holder._reasoner()
            return holder._answer(reasoner, column, reasoner.instant(at))

    def chronicle(
        self, *, at: When | None = None, number: int | None = None, around: int = 20
    ) -> Chronicle:
        """The moments around a time, or around the one of a number. By default, the last ones."""
        _require_counts(number=number or 0, around=around)
        with self._engine:
            reasoner = self._reasoner()
            marks = marks_of(reasoner)
            if number is None:
                number = bisect_right(marks, reasoner.instant(at), key=itemgetter(0)) - 1
            current = min(number, len(marks) - 1)
            first = max(0, min(current - around, len(marks) - 2 * around - 1))
            moments = moments_at(reasoner, marks[first : first + 2 * around + 1])
            return Chronicle(moments, first, current, len(marks))

    def conflict_page(
        self,
        kind: ConflictKind | None = None,
        status: ConflictStatus | None = None,
        *,
        at: When | None = None,
        first: int = 0,
        count: int = 20,
        explain: str | None = None,
    ) -> ConflictPage:
        """A run of `conflicts`. The subjects after it are not derived."""
        extent = extent_of(None, past_conflicts=True)
        batches = self._map(Work(attrgetter("conflicts"), at, extent, is_local=True))
        every: Iterator[Conflict] = chain.from_iterable(batches)
        wanted = (c for c in every if kind in (None, c.kind) and status in (None, c.status))
        page, more = _page(wanted, first, count)
        return ConflictPage(
            page, more, next((self.why(c, at=at) for c in page if c.id == explain), None)
        )

    def forecast_page(
        self,
        mind: Sequence[str] = (),
        *,
        at: When | None = None,
        agents: str = "",
        first: int = 0,
        count: int = 10,
    ) -> ForecastPage:
        """What `mind` will do, then what it thinks each agent will; of those who want anything.

        A confined reader gets the first alone, as it may not learn who else there is.
        """
        outer = chain_of(mind)
        with self._engine:
            scenario = Mind(self, outer)._reasoner().scenario
            others = () if scenario.confined_to else sorted(scenario.agents() - set(outer[-1:]))
        chains = filter(None, [outer, *((*outer, name) for name in others)])
        minds = (Mind(self, each) for each in chains if agents.casefold() in each[-1].casefold())
        page, more = _page((each for each in minds if each.attitudes(at=at)), first, count)
        return ForecastPage({each.chain: each.predict(at=at) for each in page}, more)


def _page(items: Iterator[T], first: int, count: int) -> tuple[list[T], bool]:
    """With whether more follow."""
    _require_counts(first=first, count=count)
    page = list(islice(items, first, first + count + 1))
    return page[:count], len(page) > count


def _require_counts(**counts: int) -> None:
    for field, count in counts.items():
        require_count(count, field)
