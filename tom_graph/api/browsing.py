"""A scenario a page at a time, for screens."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice
from operator import itemgetter

from msgspec import Struct

from tom_graph.api.answers import Answer
from tom_graph.api.deriving import derive_batch
from tom_graph.api.handle import Handle, When
from tom_graph.api.mind import Mind
from tom_graph.api.predicting import require_count
from tom_graph.foresight.prediction import Forecast
from tom_graph.reasoning.chronicle import Moment, marks_of, moments_at
from tom_graph.reasoning.derivation import Extent
from tom_graph.reasoning.search import Page, Search, mentions, page_of, subjects_by_interest
from tom_graph.reasoning.survey import Survey
from tom_graph.reasoning.view import Batch
from tom_graph.values.errors import UnknownNameError
from tom_graph.values.findings import Conflict
from tom_graph.values.names import REALITY, Chain, chain_of, clean_name
from tom_graph.values.terms import ConflictKind, ConflictStatus, Slot

_WITH_THE_PAST = Extent(past_conflicts=True, only_conflicts=True)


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


class Browsing(Handle):
    """`agents` and `subjects` keep the names that contain them, in any case.

    `seconds` limits the processor time that one call spends on filling its page.
    """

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
        columns: int = 5,
        seconds: float | None = None,
    ) -> Grid:
        """What each agent believes, or what `mind` thinks that each does.

        `wrong_only` keeps the columns with a false or mistaken answer, and the rows that have one
        in the page's columns.
        """
        _require_counts(first_row=first_row, rows=rows, first_column=first_column, columns=columns)
        if wrong_only:
            self._require_sight_of_reality("who is wrong")
        outer, wanted = chain_of(mind), range(first_column, first_column + columns)
        with self._engine:
            reasoner = Mind(self, outer)._reasoner()
            instant = reasoner.instant(at)
            begin = partial(Survey(reasoner, outer, instant, agents).columns, subjects, wrong_only)
            question = Grid, outer, at, agents, subjects, wrong_only
            page = page_of(reasoner, question, begin, wanted, seconds)
            slots = [slot for slot, _ in page.items]
            names = sorted({name for _, names in page.items for name in names})

            def row(chain: Chain) -> Row:
                return Row(chain, [Mind(self, chain)._answer(reasoner, s, instant) for s in slots])

            baselines = [outer] if reasoner.scenario.confined_to else sorted({REALITY, outer})
            return Grid(
                columns=Page(slots, page.more, page.searching),
                baselines=list(map(row, baselines)),
                rows=[row((*outer, name)) for name in names[first_row : first_row + rows]],
                total_rows=len(names),
            )

    def cell(self, mind: Sequence[str], column: Slot, *, at: When | None = None) -> Answer:
        """One answer of a grid. Unlike `about`, it reaches modal and past propositions too."""
        holder, (subject, predicate, qualifier) = Mind(self, chain_of(mind)), column
        slot = clean_name(subject, "subject"), clean_name(predicate, "predicate"), qualifier
        with self._engine:
            reasoner = holder._reasoner()
            return holder._answer(reasoner, slot, reasoner.instant(at))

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
        agents: str = "",
        subjects: str = "",
        first: int = 0,
        count: int = 20,
        seconds: float | None = None,
    ) -> Page[Conflict]:
        """Some of the scenario's `conflicts`. The subjects after them are not derived."""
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
            return (filter(fits, found) for found in self._conflicts_on(names, at))

        with self._engine:
            reasoner, question = self._reasoner(), (Conflict, kind, status, at, agents, subjects)
            return page_of(reasoner, question, begin, range(first, first + count), seconds)

    def conflict_on(self, subject: str, id: str, *, at: When | None = None) -> Conflict:
        """A conflict for `why` or `review`, found without deriving any other subject."""
        with self._engine:
            for found in self._conflicts_on([clean_name(subject, "subject")], at):
                if conflict := next((each for each in found if each.id == id), None):
                    return conflict
        raise UnknownNameError("there is no such conflict at this time", field="id", value=id)

    def forecast_page(
        self,
        mind: Sequence[str] = (),
        *,
        at: When | None = None,
        agents: str = "",
        first: int = 0,
        count: int = 10,
    ) -> Page[tuple[Chain, Forecast]]:
        """What `mind` will do, then what it thinks each agent will; of those who want anything.

        A confined reader gets the first alone, as it may not learn who else there is.
        """
        _require_counts(first=first, count=count)
        outer = chain_of(mind)
        with self._engine:
            scenario = Mind(self, outer)._reasoner().scenario
            others = () if scenario.confined_to else sorted(scenario.agents() - set(outer[-1:]))
        chains = filter(None, [outer, *((*outer, name) for name in others)])
        minds = (Mind(self, chain) for chain in chains if mentions(chain[-1:], agents))
        found = list(islice((m for m in minds if m.attitudes(at=at)), first, first + count + 1))
        return Page([(m.chain, m.predict(at=at)) for m in found[:count]], len(found) > count, False)

    def _conflicts_on(self, subjects: Iterable[str], at: When | None) -> Search[Conflict]:
        """First the violations, which a batch of no subjects holds."""
        reasoner = self._reasoner()
        now, empty = reasoner.instant(at), Batch(reasoner.scenario.key, (), 0, True, True)
        violations = derive_batch(self._view(), empty, now, _WITH_THE_PAST).conflicts
        yield violations
        ids = {conflict.id for conflict in violations}
        for subject in subjects:
            conflicts = reasoner.derive([subject], now, _WITH_THE_PAST).conflicts
            yield [conflict for conflict in conflicts if conflict.id not in ids]


def _require_counts(**counts: int) -> None:
    for field, count in counts.items():
        require_count(count, field)
