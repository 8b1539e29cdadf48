"""Storing items, or supposing them, within what the caller may do."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.engine.engine import Located
from tom_graph.engine.grants import vet, vet_kind
from tom_graph.engine.graphs import GraphReader
from tom_graph.engine.loading import (
    CurrentStage,
    Independent,
    Raw,
    Source,
    checked,
    is_independent,
    raw_items,
)
from tom_graph.engine.receipts import Receipt, Replacement, replacements
from tom_graph.engine.scope import Scope
from tom_graph.events.event import Event
from tom_graph.events.read import Read
from tom_graph.formats.items import item_json, not_an_item, read_item, type_of
from tom_graph.formats.json_values import json_bytes
from tom_graph.formats.tables.reading import AS_IT_IS, TableOptions
from tom_graph.journal.entries import Incoming, is_ahead
from tom_graph.minds.clearance import Clearance
from tom_graph.minds.messages import late_claims
from tom_graph.minds.presence import was_perceived
from tom_graph.reasoning.scenario_graph import own_conflicts
from tom_graph.values.errors import AccessError, ImpossibleEventError, InputError
from tom_graph.values.items import Retract
from tom_graph.values.names import EVERY_SCENARIO
from tom_graph.values.options import Who


class _Notes(Struct):
    """What a receipt will say."""

    resolved: dict[str, str] = {}
    created: dict[str, None] = {}
    future: list[int] = []


def store(scope: Scope, raws: Iterable[Raw]) -> Receipt:
    """All or nothing."""
    scope.require_writing()
    notes = _Notes()
    if scope.grant is None:
        ids, added, position = scope.engine.add(_checked(scope, raws, notes))
    else:
        touched: set[str] = set()
        is_blind = scope.grant.agent is not None and len(raws := list(raws)) > 1
        if is_blind:
            with scope.engine:  # So that no later fault tells how far the events got.
                list(_vetted(scope, raws, set(), _Notes()))
        with _discreetly(scope, touched, is_blind):
            ids, added, position = scope.engine.add(_vetted(scope, raws, touched, notes))
    return Receipt(
        ids,
        added,
        position,
        notes.resolved,
        list(notes.created),
        list(map(ids.__getitem__, notes.future)),
        partial(_replaced, scope, position - added, position),
    )


def store_one(scope: Scope, fields: Mapping[str, object]) -> str:
    item = {key: value for key, value in fields.items() if value is not None}
    return store(scope, [("", item, None)]).ids[0]


def store_rules(scope: Scope, raws: Iterable[Raw]) -> Receipt:
    scope.require_owner_writing()
    with scope.engine.transaction():
        receipt = store(scope, raws)
        view = scope.view()
        for key in scope.keys(view):
            reasoner = view.reasoner(key)
            reasoner.check_rules()
            own_conflicts(reasoner, reasoner.instant())
    return receipt


def suppose(frozen: Scope, raws: Iterable[Raw]) -> Collection[str]:
    """Add hypothetical items to a scope that `Scope.frozen` gave, and give the new names."""
    notes = _Notes()
    with _discreetly(frozen, set()):
        frozen.engine.suppose(frozen.view(), _vetted(frozen, raws, None, notes))
    return notes.created


def raws_of(
    scope: Scope,
    items: Source,
    format: str | None = None,
    conventions: str | None = None,
    mind: Who | None = None,
    table: TableOptions = AS_IT_IS,
) -> Iterable[Raw]:
    if mind is None:
        if type(items) is dict and conventions is None:
            return [("", items, None)]
        raws = raw_items(items, format, conventions, CurrentStage(scope), table)
        return Independent(raws) if is_independent(items, format) else raws
    if isinstance(items, dict) and (name := type_of(items)):
        raise not_an_item(name)
    return graph_reader(scope).triples(items, format, mind)


def graph_reader(scope: Scope) -> GraphReader:
    with scope.engine:
        return GraphReader(scope.view(), scope.scenario, scope.iris, scope.contexts)


def is_shared(scope: Scope, retraction: Retract) -> bool:
    """Whether its target was declared for every scenario, which it need not say."""
    find, id = scope.view().selection.find, retraction.target
    return not (retraction.scenario or find("", id)) and find(EVERY_SCENARIO, id) is not None


def _replaced(scope: Scope, start: int, end: int) -> list[Replacement]:
    with scope.engine as engine:
        is_latest = end == engine.journal.head
        view = (scope if is_latest else scope.at_point(end)).view()
        entries = engine.journal.between(start, end)
        return [
            each
            for entry in map(view.selection.aliased, entries)
            if entry.proposition()
            for each in replacements(view.reasoner(entry.item.scenario).minds, entry)
        ]


def _checked(scope: Scope, raws: Iterable[Raw], notes: _Notes) -> Iterator[Located]:
    wall = time.time()
    number = -1
    for where, incoming in checked(raws, scope.scenario):
        number += not incoming.part
        item, view, key = incoming.item, scope.view(), incoming.item.scenario
        if incoming.accepted is None and view.clearance.reads_scenario(key):
            try:
                item = view.names(key).written(item, notes.resolved, notes.created)
            except InputError as error:
                raise error.at(where) from None
            incoming.item = item
        if (
            item.at
            and is_ahead(item, wall)
            and view.reasoner(key).scenario.declarations.policy.clock == "wall"
        ):
            notes.future.append(number)
        if type(item) is Retract and scope.scenario is None and is_shared(scope, item):
            incoming.item = replace(item, scenario=EVERY_SCENARIO)
        if type(item) is Read and (scope.supposed or scope.engine.journal.in_transaction):
            yield from [(where, incoming), *_late_claims(scope, incoming, where)]
        else:
            yield where, incoming


def _late_claims(scope: Scope, incoming: Incoming, where: str) -> list[Located]:
    read, view = cast(Read, incoming.item), scope.view()
    if incoming.accepted or (read.id and view.selection.find(read.scenario, read.id)):
        return []
    whole = view if scope.supposed else scope.engine.owner  # A reader learns all that they read.
    try:
        tells = list(late_claims(whole.reasoner(read.scenario).scenario, read))
    except InputError as error:
        if view.reader is None or isinstance(error, ImpossibleEventError):
            raise error.at(where) from None
        raise ImpossibleEventError(error.problem, where=where) from None
    return [(where, Incoming(tell, json_bytes(item_json(tell)), None, 1)) for tell in tells]


def _vetted(
    scope: Scope, raws: Iterable[Raw], touched: set[str] | None, notes: _Notes
) -> Iterator[Located]:
    """`touched` collects the scenarios that are written to. It is None for supposed items."""
    grant = scope.grant
    if grant is None or grant.admin:
        yield from _checked(scope, raws, notes)
        return
    for where, incoming in _checked(scope, map(_with_kind_vetted, raws), notes):
        try:
            if not (incoming.part and getattr(incoming.item, "first_said", None)):
                vet(incoming, grant, scope.view(), supposed=touched is None)
        except InputError as error:
            raise error.at(where) from None
        if touched is not None:
            touched.add(incoming.item.scenario)
        head = scope.engine.journal.head
        yield where, incoming
        if grant.is_witness and grant.agent and scope.engine.journal.head > head:
            _require_perceived(scope, grant.agent)


def _require_perceived(scope: Scope, agent: str) -> None:
    entry = scope.engine.owner.selection.at(scope.engine.journal.head)
    presence = scope.engine.owner.reasoner(entry.item.scenario).scenario.presence
    event = entry.item
    if isinstance(event, Event) and not (
        event.is_act_of(agent) or was_perceived(entry, agent, presence)
    ):
        raise AccessError(
            f"A caller confined to {agent!r} may record only what that agent perceived."
        )


def _with_kind_vetted(raw: Raw) -> Raw:
    """Ahead of `checked`, which would parse a stranger's rule or ontology in this process."""
    where, item, given = raw
    if isinstance(item, Mapping) and "declare" in item:
        try:
            vet_kind(read_item(item, given).item)
        except InputError as error:
            raise error.at(where) from None
    return raw


@contextmanager
def _discreetly(scope: Scope, touched: set[str], is_blind: bool = False) -> Iterator[None]:
    """An event is checked against all that has happened, and a refusal may quote that.

    A `blind` caller is not even told which item failed: the earlier ones would be a free look.
    """
    try:
        yield
    except (InputError, AccessError) as error:
        if is_blind:
            fix = "Nothing was stored. Add them one at a time."
            raise ImpossibleEventError("these items cannot all happen", fix=fix) from None
        if not isinstance(error, ImpossibleEventError):
            raise
        reader = scope.grant.reader if scope.grant else None
        with scope.engine as engine:
            if reader is None or (
                Clearance(reader).sees_reality
                and not any(any(engine.owner.hidden_from(reader, key)) for key in touched)
            ):
                raise
        problem = "this event cannot happen in the scenario as it stands"
        raise ImpossibleEventError(problem, where=error.where) from None
