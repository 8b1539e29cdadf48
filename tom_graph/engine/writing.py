"""Storing items, or supposing them, within what the caller may do."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from msgspec.structs import replace

from tom_graph.engine.engine import Located, Receipt
from tom_graph.engine.grants import vet, vet_kind
from tom_graph.engine.graphs import GraphReader
from tom_graph.engine.loading import CurrentStage, Raw, Source, checked, raw_items
from tom_graph.engine.scope import Scope
from tom_graph.formats.items import not_an_item, read_item, type_of
from tom_graph.formats.tables.reading import AS_IT_IS, TableOptions
from tom_graph.minds.clearance import Clearance
from tom_graph.reasoning.scenario_graph import own_conflicts
from tom_graph.values.errors import ImpossibleEventError, InputError
from tom_graph.values.items import Retract
from tom_graph.values.names import EVERY_SCENARIO
from tom_graph.values.options import Who


def store(scope: Scope, raws: Iterable[Raw]) -> Receipt:
    """All or nothing."""
    scope.require_writing()
    if scope.grant is None:
        return scope.engine.add(_checked(scope, raws))
    touched: set[str] = set()
    with _discreetly(scope, touched):
        return scope.engine.add(_vetted(scope, raws, touched))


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


def suppose(frozen: Scope, raws: Iterable[Raw]) -> None:
    """Add hypothetical items to a scope that `Scope.frozen` gave."""
    with _discreetly(frozen, set()):
        frozen.engine.suppose(frozen.view(), _vetted(frozen, raws, None))


def raws_of(
    scope: Scope,
    items: Source,
    format: str | None = None,
    conventions: str | None = None,
    mind: Who | None = None,
    table: TableOptions = AS_IT_IS,
) -> Iterator[Raw]:
    if mind is None:
        return raw_items(items, format, conventions, CurrentStage(scope), table)
    if isinstance(items, dict) and (name := type_of(items)):
        raise not_an_item(name)
    return graph_reader(scope).triples(items, format, mind)


def graph_reader(scope: Scope) -> GraphReader:
    with scope.engine:
        return GraphReader(scope.view(), scope.scenario, scope.iris)


def is_shared(scope: Scope, retraction: Retract) -> bool:
    """Whether its target was declared for every scenario, which it need not say."""
    find, id = scope.view().selection.find, retraction.target
    return not (retraction.scenario or find("", id)) and find(EVERY_SCENARIO, id) is not None


def _checked(scope: Scope, raws: Iterable[Raw]) -> Iterator[Located]:
    for where, incoming in checked(raws, scope.scenario):
        item = incoming.item
        if type(item) is Retract and scope.scenario is None and is_shared(scope, item):
            incoming.item = replace(item, scenario=EVERY_SCENARIO)
        yield where, incoming


def _vetted(scope: Scope, raws: Iterable[Raw], touched: set[str] | None) -> Iterator[Located]:
    """`touched` collects the scenarios that are written to. It is None for supposed items."""
    grant = scope.grant
    if grant is None or grant.admin:
        yield from _checked(scope, raws)
        return
    for where, incoming in _checked(scope, map(_with_kind_vetted, raws)):
        try:
            vet(incoming, grant, scope.view(), supposed=touched is None)
        except InputError as error:
            raise error.at(where) from None
        if touched is not None:
            touched.add(incoming.item.scenario)
        yield where, incoming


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
def _discreetly(scope: Scope, touched: set[str]) -> Iterator[None]:
    """An event is checked against all that has happened, and a refusal may quote that."""
    try:
        yield
    except ImpossibleEventError as error:
        reader = scope.grant.reader if scope.grant else None
        with scope.engine as engine:
            if reader is None or (
                Clearance(reader).sees_reality
                and not any(engine.owner.count_hidden_from(reader, key) for key in touched)
            ):
                raise
        problem = "this event cannot happen in the scenario as it stands"
        raise ImpossibleEventError(problem, where=error.where) from None
