"""A world as a remote caller may use it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import Self

from tom_graph.api.access.grants import Grant
from tom_graph.api.access.vetting import vet
from tom_graph.api.loading import Raw, Source
from tom_graph.api.world import World
from tom_graph.reasoning.engine import Located, Receipt
from tom_graph.values.errors import AccessError, ImpossibleEventError, InputError, LimitError

MAX_MINDS_LISTED = 10_000
_DEEPEST_FOR_AN_AGENT = 2


class GrantedWorld(World):
    """It reads as the grant's reader, writes only within the grant, and never opens a file."""

    _written: set[str] | None = None
    """The scenarios that a write has touched. None while items are only supposed."""

    def __init__(self, world: World, grant: Grant) -> None:
        self.__dict__.update(world.__dict__)
        self.grant = grant
        self._reader = grant.reader
        if grant.scenarios is not None and len(grant.scenarios) == 1:
            [self._scenario] = grant.scenarios

    def add(
        self, items: Source, *, format: str | None = None, conventions: str | None = None
    ) -> Receipt:
        return super().add(_no_path(items), format=format, conventions=conventions)

    def what_if(self, items: Source) -> Self:
        return super().what_if(_no_path(items))

    def require_admin(self, what: str) -> None:
        if not self.grant.admin:
            raise AccessError(f"Only an administrator may {what}.")

    def require_unconfined(self, what: str) -> None:
        if self.grant.agent is not None or self.grant.scenarios is not None:
            raise AccessError(f"A confined caller may not read {what}.")

    def require_affordable(self, depth: int | None) -> None:
        """Refuse a listing so deep that it would keep the world from everybody else."""
        if depth is None or depth <= 1:
            return
        if self.grant.agent is not None:  # How many agents there are is not theirs to learn.
            too_deep = depth > _DEEPEST_FOR_AN_AGENT
        else:
            agents = max((len(view.agents()) for view in self.scenarios()), default=0)
            too_deep = agents * (agents - 1) ** (depth - 1) > MAX_MINDS_LISTED
        if too_deep:
            fix = "Ask for the deep minds that you need by name."
            raise LimitError("would list too many minds", field="depth", value=depth, fix=fix)

    def _require_writable(self) -> None:
        if not self.grant.may_write:
            raise AccessError("Writing takes a token that may write.")
        if self._engine.journal.path is None:
            raise AccessError(
                "This world was read from a data file, so what is added would be lost. Make a"
                " store with `tom-graph add`, and serve that."
            )
        World._require_writable(self._with_reader(None))

    def _store(self, raws: Iterable[Raw]) -> Receipt:
        storing = copy(self)
        storing._written = set()
        with self._discreetly(storing._written):
            return World._store(storing, raws)

    def _checked(self, raws: Iterable[Raw]) -> Iterator[Located]:
        for where, incoming in super()._checked(raws):
            if not self.grant.admin:
                try:
                    vet(incoming, self.grant, self._view(), supposed=self._written is None)
                except InputError as error:
                    raise error.at(where) from None
            if self._written is not None:
                self._written.add(incoming.item.scenario)
            yield where, incoming

    @contextmanager
    def _discreetly(self, scenarios: set[str]) -> Iterator[None]:
        """An event is checked against all that has happened, and the reason for refusing it
        may quote what the caller must not see."""
        try:
            yield
        except ImpossibleEventError as error:
            if not self._misses_something(scenarios):
                raise
            problem = "this event cannot happen in the scenario as it stands"
            raise ImpossibleEventError(problem, where=error.where) from None

    def _misses_something(self, scenarios: set[str]) -> bool:
        reader = self.grant.reader
        if reader is None or reader.agent is not None:
            return reader is not None
        with self._engine:
            return any(self._engine.owner.count_hidden_from(reader, key) for key in scenarios)


def _no_path(items: Source) -> Source:
    if isinstance(items, str | os.PathLike):
        raise InputError("must be items, not text", field="items", value=items)
    return items
