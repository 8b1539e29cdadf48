"""MPAI's neighbouring types: adding them to a mind, and writing a mind as an EntityState."""

from collections.abc import Iterable, Iterator, Mapping

from tom_graph.api.deriving import derive_batch
from tom_graph.api.handle import When
from tom_graph.api.loading import Raw, Source, raw_items
from tom_graph.api.mind_handle import MindHandle
from tom_graph.api.recording import Recording, Who
from tom_graph.foresight.attitudes import attitudes_of
from tom_graph.formats.json_values import as_choice, as_list, plain_json
from tom_graph.formats.mpai import write_record
from tom_graph.formats.mpai.headers import UR_INPUT, type_of
from tom_graph.formats.mpai.neighbours.directives import Binding
from tom_graph.formats.mpai.neighbours.reading import Holder
from tom_graph.formats.mpai.neighbours.writing import entity_state
from tom_graph.formats.mpai.ur_input import told_items
from tom_graph.reasoning.derivation import Extent
from tom_graph.reasoning.engine import Receipt
from tom_graph.values.aims import Attitude
from tom_graph.values.contexts import Context
from tom_graph.values.entries import Json
from tom_graph.values.errors import InputError
from tom_graph.values.items import Names
from tom_graph.values.names import DEFAULT_SCENARIO, chain_of
from tom_graph.values.terms import Access


class AddingNeighbours(Recording):
    def add_mpai(
        self,
        objects: Source,
        holder: Who | None = None,
        *,
        directive: bool = False,
        access: Access | str | None = None,
    ) -> Receipt:
        """Add Beliefs, Desires, Goals, Intents, Motivations and EntityStates to a holder's mind.

        Several names are a nested mind. With `directive`, a Goal or a PGM request binds those
        names, or else everybody. They go into this view's scenario, all of them or none.
        """
        names = () if holder is None else chain_of(as_list(holder), "holder")
        if not (names or directive):
            fix = 'Name the agent, as in `holder="sally"`, or give `directive=True`.'
            raise InputError("is required", field="holder", fix=fix)
        level = None if access is None else as_choice(access, list(Access), "access")
        world = self._with_scenario(self._scenario or DEFAULT_SCENARIO)
        raws = raw_items(objects, "json", None, world._stage())
        items = world._converted(raws, names, directive)
        return world._store((where, _governed(item, level), None) for where, item in items)

    def _converted(
        self, raws: Iterable[Raw], names: Names, directive: bool
    ) -> Iterator[tuple[str, Json]]:
        for where, raw, _ in raws:
            try:
                if not isinstance(raw, Mapping):
                    raise InputError("must be a JSON object", value=raw)
                yield from (
                    (where, item) for item in self._items(plain_json(raw), names, directive)
                )
            except InputError as error:
                raise error.at(where) from None

    def _items(self, raw: Json, names: Names, directive: bool) -> Iterator[Json]:
        scenario = self._reasoner().scenario
        if directive:
            known = {*scenario.agents(), *scenario.subjects(), *scenario.setting.groups}
            return Binding(names, known).items(raw)
        name = type_of(raw)
        if name is None:
            fix = "Check its Header. Knowledge records, events and declarations go to `add`."
            raise InputError("is none of the MPAI types that have a holder", value=raw, fix=fix)
        if name == UR_INPUT:
            return told_items(raw, names)
        return Holder(names, scenario.key).items(name, raw)


class StatingMind(MindHandle):
    __slots__ = ()

    def entity_state(self, *, at: When | None = None) -> Json:
        """As an MPAI EntityState: what it holds and wants, with its emotion and context."""
        if not self.chain:
            raise InputError("reality has no state of mind", fix='Name an agent: `mind("sally")`.')
        with self._world._engine:
            reasoner, view = self._reasoner(), self._world._view()
            scenario, now = reasoner.scenario, reasoner.instant(at)
            records = [
                write_record(finding, "schema", self._world._iris)
                for batch in list(view.batches(scenario.key))
                for finding in derive_batch(view, batch, now, Extent(0, (self.chain,))).findings
                if finding.mind == self.chain and not finding.ended
            ]
            contexts = sorted(
                (entry.instant, entry.seq, context.original)
                for entry, context in scenario.setting.declared(Context)
                if context.mind == self.chain and entry.instant <= now
            )

            # A shared goal has the id of its directive, which is no part of the mind.
            declared = sorted(
                (entry.instant, entry.seq, attitude)
                for attitude in attitudes_of(reasoner, self.chain, now)
                if (entry := scenario.find(attitude.id or "")) and isinstance(entry.item, Attitude)
            )
            attitudes = [attitude for *_, attitude in declared]
            parts = [original for *_, original in contexts]
            return entity_state(self.chain, scenario.key, records, attitudes, parts)


def _governed(item: Json, access: str | None) -> Json:
    """What an item says of its own access stands."""
    if access is None:
        return item
    if "Proposition" in item:
        return item | {"Governance": {"access": access} | item.get("Governance", {})}
    return {"access": access} | item
