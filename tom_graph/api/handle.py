"""What a world and each of its views is: an engine, and a choice of what to read from it."""

from copy import copy
from datetime import date, datetime
from typing import Self

from tom_graph.formats.iris import Iris
from tom_graph.formats.times import parse_time
from tom_graph.reasoning.engine import Engine
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.reasoning.view import View
from tom_graph.values.errors import AccessError, InputError
from tom_graph.values.names import DEFAULT_SCENARIO
from tom_graph.values.policy import Reader

When = str | float | datetime | date
"""A time, or an item's id."""

AsOf = int | str | datetime | date
"""A journal position, an item's id, or the wall time at which the store is to be read."""


class Handle:
    """Call the private methods inside `with self._engine:`."""

    _engine: Engine
    _iris: Iris
    _workers: int | None
    _scenario: str | None = None
    """None stands for the default scenario in questions, and for all of them in listings."""
    _reader: Reader | None = None
    _as_of: int | None = None
    _supposed: View | None = None

    def _view(self) -> View:
        engine, supposed = self._engine, self._supposed
        if supposed is None:
            return engine.view(self._reader, self._as_of)
        if supposed.epoch != engine.epoch:
            supposed.reset()
            supposed.epoch = engine.epoch
        return supposed

    def _reasoner(self) -> Reasoner:
        return self._view().reasoner(self._scenario or DEFAULT_SCENARIO)

    def _keys(self, view: View) -> list[str]:
        """The scenarios that a listing covers."""
        return view.scenarios() if self._scenario is None else [self._scenario]

    def _snapshot(self, wall: float | None = None) -> View:
        """A view of its own, which later additions leave as it is."""
        return self._view().snapshot(self._reader, wall)

    def _with_scenario(self, key: str) -> Self:
        other = copy(self)
        other._scenario = key
        return other

    def _with_reader(self, reader: Reader | None) -> Self:
        other = copy(self)
        other._reader = reader
        if self._supposed:
            other._supposed = other._snapshot()
        return other

    def _with_as_of(self, as_of: AsOf) -> Self:
        other = copy(self)
        other._as_of, other._supposed = self._position_of(as_of), None
        return other

    def _position_of(self, as_of: AsOf) -> int:
        last = self._view().selection.position
        if isinstance(as_of, int) and not isinstance(as_of, bool):
            if not 0 <= as_of <= last:
                raise InputError(f"must be a position from 0 to {last}", field="as_of", value=as_of)
            return as_of
        if isinstance(as_of, str):
            entry = self._view().selection.find(self._scenario or DEFAULT_SCENARIO, as_of)
            if entry and (self._reader is None or self._reasoner().find(as_of)):
                return min(entry.seq, last)
        given = parse_time(as_of, "as_of")
        if not given.dated:
            return self._position_of(int(given.reading))
        return min(self._engine.journal.position_at(given.reading), last)

    def _require_sight_of_reality(self, what: str) -> None:
        if self._reader and self._reader.agent is not None:
            raise AccessError(f"A reader confined to {self._reader.agent!r} may not read {what}.")
