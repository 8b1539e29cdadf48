"""A world as a remote caller may use it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from typing import Any, Self

from tom_graph.api.access.grants import Grant
from tom_graph.api.access.speech import Permission, permission_of_agent
from tom_graph.api.access.vetting import vet, vet_kind
from tom_graph.api.loading import Raw, Source
from tom_graph.api.world import World
from tom_graph.formats.items import read_item
from tom_graph.reasoning.engine import Located, Receipt
from tom_graph.values.entries import Json
from tom_graph.values.errors import AccessError, ImpossibleEventError, InputError, LimitError
from tom_graph.values.findings import Conflict
from tom_graph.values.terms import ConflictStatus

MAX_MINDS_LISTED = 10_000
_DEEPEST_FOR_AN_AGENT = 2


class GrantedWorld(World):
    """It reads as the grant's reader, and writes only within the grant.

    Whatever changes the store other than by adding items is the administrator's alone.
    """

    _written: set[str] | None = None
    """The scenarios that a write has touched. None while items are only supposed."""

    def __init__(self, world: World, grant: Grant, *, is_durable: bool = True) -> None:
        self.__dict__.update(world.__dict__)
        self._is_durable = is_durable
        self.grant = grant
        self._reader = grant.reader
        if grant.scenarios is not None and len(grant.scenarios) == 1:
            [self._scenario] = grant.scenarios

    def review(
        self,
        conflict: Conflict | str,
        note: str | None = None,
        *,
        status: ConflictStatus | str = ConflictStatus.UNDER_REVIEW,
        by: str | None = None,
    ) -> str:
        """By default in the name of the grant."""
        return World.review(
            self._writing(), conflict, note, status=status, by=by or self.grant.name
        )

    def what_if(self, items: Source = (), **options: Any) -> Self:
        with self._discreetly():
            return super().what_if(items, **options)

    def permission(self, items: list[Json]) -> Permission:
        """As `check`, which a caller confined to an agent may not call."""
        if self.grant.agent is None:
            verdict = self.check(items)
            directives = {conflict.rests_on[0]: None for conflict in verdict.violations}
            return Permission(list(directives), verdict.why)
        with self._engine:
            known = len(self._view().selection.hypothetical)
            view = self.what_if(items)._view()
            return permission_of_agent(view, view.selection.hypothetical[known:])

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

    def _writing(self) -> Self:
        other = copy(self)
        other._written = set()
        return other

    def _require_writable(self) -> None:
        if not self.grant.may_write:
            raise AccessError("Writing takes a token that may write.")
        if self._written is None:
            self.require_admin("do this")
        if not self._is_durable:
            raise AccessError(
                "This world was read from a data file, so what is added would be lost. Make a"
                " store with `tom-graph add`, and serve that."
            )
        World._require_writable(self._with_reader(None))

    def _store(self, raws: Iterable[Raw]) -> Receipt:
        writing = self._writing()
        with writing._discreetly():
            return World._store(writing, raws)

    @contextmanager
    def _discreetly(self) -> Iterator[None]:
        """An event is checked against all that has happened, and a refusal may quote that."""
        try:
            yield
        except ImpossibleEventError as error:
            if not self._misses_something():
                raise
            problem = "this event cannot happen in the scenario as it stands"
            raise ImpossibleEventError(problem, where=error.where) from None

    def _checked(self, raws: Iterable[Raw]) -> Iterator[Located]:
        if self.grant.admin:
            yield from super()._checked(raws)
            return
        for where, incoming in super()._checked(map(_with_kind_vetted, raws)):
            try:
                vet(incoming, self.grant, self._view(), supposed=self._written is None)
            except InputError as error:
                raise error.at(where) from None
            if self._written is not None:
                self._written.add(incoming.item.scenario)
            yield where, incoming

    def _misses_something(self) -> bool:
        reader = self.grant.reader
        if reader is None or reader.agent is not None:
            return reader is not None
        with self._engine as engine:
            return any(engine.owner.count_hidden_from(reader, key) for key in self._written or ())


def _with_kind_vetted(raw: Raw) -> Raw:
    """Ahead of `checked`, which would parse a stranger's rule or ontology in this process."""
    where, item, given = raw
    if isinstance(item, Mapping) and "declare" in item:
        try:
            vet_kind(read_item(item, given).item)
        except InputError as error:
            raise error.at(where) from None
    return raw
