"""MPAI's neighbouring types: adding them to a mind, and writing a mind as an EntityState."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from tom_graph.engine.loading import CurrentStage, Raw, Source, raw_items
from tom_graph.engine.receipts import Receipt
from tom_graph.engine.scope import Scope, When
from tom_graph.engine.view import Batch
from tom_graph.engine.writing import store
from tom_graph.formats.items import UR_INPUT, type_of
from tom_graph.formats.json_values import as_choice, as_list, plain_json
from tom_graph.formats.mpai import write_record
from tom_graph.formats.mpai_types.reading import Binding, Holder
from tom_graph.formats.mpai_types.ur_input import told_items
from tom_graph.formats.mpai_types.writing import entity_state
from tom_graph.planning.attitudes import attitudes_of
from tom_graph.reasoning.derivation import Extent
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.reports.deriving import derive_batch
from tom_graph.values.aims import Attitude
from tom_graph.values.declarations import Context
from tom_graph.values.errors import InputError
from tom_graph.values.items import Names
from tom_graph.values.names import DEFAULT_SCENARIO, Chain, chain_of
from tom_graph.values.options import Who
from tom_graph.values.terms import Access, Json, Slot
from tom_graph.values.time import Instant


def add_mpai(
    scope: Scope,
    objects: Source,
    holder: Who | None = None,
    *,
    directive: bool = False,
    access: Access | str | None = None,
) -> Receipt:
    names = () if holder is None else chain_of(as_list(holder), "holder")
    if not (names or directive):
        fix = 'Name the agent, as in `holder="sally"`, or give `directive=True`.'
        raise InputError("is required", field="holder", fix=fix)
    level = None if access is None else as_choice(access, list(Access), "access")
    world = scope.of_scenario(scope.scenario or DEFAULT_SCENARIO)
    raws = raw_items(objects, "json", None, CurrentStage(world))
    items = _converted(world, raws, names, directive)
    return store(world, ((where, _governed(item, level), None) for where, item in items))


def _converted(
    scope: Scope, raws: Iterable[Raw], names: Names, directive: bool
) -> Iterator[tuple[str, Json]]:
    for where, raw, _ in raws:
        try:
            if not isinstance(raw, Mapping):
                raise InputError("must be a JSON object", value=raw)
            yield from ((where, item) for item in _items(scope, plain_json(raw), names, directive))
        except InputError as error:
            raise error.at(where) from None


def _items(scope: Scope, raw: Json, names: Names, directive: bool) -> Iterator[Json]:
    scenario = scope.reasoner().scenario
    if directive:
        known = {*scenario.agents(), *scenario.subjects(), *scenario.declarations.groups}
        return Binding(names, known).items(raw)
    name = type_of(raw)
    if name is None:
        fix = "Check its Header. Knowledge records, events and declarations go to `add`."
        raise InputError("is none of the MPAI types that have a holder", value=raw, fix=fix)
    if name == UR_INPUT:
        return told_items(raw, names)
    return Holder(names, scenario.key).items(name, raw)


def state_of(scope: Scope, chain: Chain, at: When | None) -> Json:
    if not chain:
        raise InputError("reality has no state of mind", fix='Name an agent: `mind("sally")`.')
    with scope.engine:
        reasoner, view = scope.reasoner_of(chain), scope.view()
        scenario, now = reasoner.scenario, reasoner.instant(at)
        records = [
            write_record(finding, "schema", scope.iris)
            for batch in list(view.batches(scenario.key))
            for finding in derive_batch(
                view, _held_by(reasoner, chain, batch, now), now, Extent(0, (chain,))
            ).findings
            if finding.mind == chain and not finding.ended
        ]
        contexts = sorted(
            (entry.instant, entry.seq, context.original)
            for entry, context in scenario.declarations.declared(Context)
            if context.mind == chain and entry.instant <= now
        )

        # A shared goal has the id of its directive, which is no part of the mind.
        declared = sorted(
            (entry.instant, entry.seq, attitude)
            for attitude in attitudes_of(reasoner, chain, now)
            if (entry := scenario.entries.find(attitude.id or ""))
            and isinstance(entry.item, Attitude)
        )
        attitudes = [attitude for *_, attitude in declared]
        parts = [original for *_, original in contexts]
        return entity_state(chain, scenario.key, records, attitudes, parts)


def _held_by(reasoner: Reasoner, chain: Chain, batch: Batch, now: Instant) -> Batch:
    """Less the subjects on which a mind has nothing."""
    minds = reasoner.minds
    if batch.subjects:
        reasoner.scenario.indexes.preload(batch.subjects)

    def has_any(slot: Slot) -> bool:
        return bool(minds.first_stated(chain, slot) or minds.timeline(chain, slot, now).stances)

    held = (name for name in batch.subjects if any(map(has_any, minds.slots(name, now, chain))))
    return replace(batch, subjects=tuple(held))


def _governed(item: Json, access: str | None) -> Json:
    """What an item says of its own access stands."""
    if access is None:
        return item
    if "Proposition" in item:
        return item | {"Governance": {"access": access} | item.get("Governance", {})}
    return {"access": access} | item
