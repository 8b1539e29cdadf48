"""Which items a caller other than the owner may add, or suppose."""

from typing import NoReturn

from tom_graph.api.access.grants import Grant
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.reasoning.view import View
from tom_graph.values.aims import Attitude, Directive
from tom_graph.values.domain import EVERY_SCENARIO, Document
from tom_graph.values.entries import Incoming
from tom_graph.values.errors import AccessError, InputError, UnknownNameError
from tom_graph.values.items import (
    Enter,
    Event,
    Item,
    Leave,
    Look,
    Move,
    Record,
    Retract,
    Tell,
    Trust,
    kind_of,
)

# With these an agent could choose who sees its act, act from afar, or move the scenario's clock.
_NOT_AN_AGENTS = ("id", "at", "until", "valid_from", "valid_until")
_NOT_AN_ACTORS = ("access", "retention", "consent", "secretly", "distracted", "witnesses")


def vet(incoming: Incoming, grant: Grant, view: View, *, supposed: bool) -> None:
    """Refuse an item that reaches past a grant. `view` is that grant's."""
    item = incoming.item
    if incoming.accepted:
        raise AccessError(
            "Only an administrator may add exported items: their `accepted` stamps fix who"
            " perceived them."
        )
    vet_kind(item)
    reasoner = view.reasoner(item.scenario)  # It refuses a scenario outside the grant.
    if grant.agent is not None:
        _vet_for_agent(item, grant.agent, supposed)
    if item.id and view.selection.find(item.scenario, item.id) and not reasoner.find(item.id):
        # Whatever the content, so that a guess at it is never confirmed.
        raise InputError("is taken", field="id", value=item.id, fix="Choose another.")
    if isinstance(item, Retract):
        _vet_target(item.target, "retract", reasoner)
    elif isinstance(item, Record) and item.supersedes:
        _vet_target(item.supersedes, "supersedes", reasoner)


def vet_kind(item: Item) -> None:
    """Refuse what binds every scenario, or holds a program that every reader would wait for."""
    is_query = isinstance(item, Directive) and item.query is not None
    if is_query or isinstance(item, Document) or item.scenario == EVERY_SCENARIO:
        raise AccessError(
            "Only an administrator may add ontologies, rules, shapes, directives that are queries,"
            " or items for every scenario."
        )


def _vet_for_agent(item: Item, agent: str, supposed: bool) -> None:
    def refuse(what: str) -> NoReturn:
        raise AccessError(f"A caller confined to {agent!r} may not {what}.")

    if not (isinstance(item, Retract) or _is_in_mind_of(item, agent) or _is_act_of(item, agent)):
        refuse(f"add this {kind_of(item)}: only that agent's own acts, beliefs, aims and trust")
    for field in _NOT_AN_AGENTS + (_NOT_AN_ACTORS if isinstance(item, Event) else ()):
        if getattr(item, field, None) != (() if field in ("secretly", "distracted") else None):
            refuse(f"set `{field}`")
    if supposed and isinstance(item, Event) and not (isinstance(item, Tell) and item.to):
        refuse("suppose any event but a `tell` with `to`: it would show who and what is there")
    if isinstance(item, Record):
        if item.truth is not None:
            refuse("state what is true, as `TruthValue`, `known` and `false-belief` do")
        if item.group or item.social or item.many:
            refuse("add a record that speaks for a group, or makes a predicate many-valued")


def _vet_target(id: str, field: str, reasoner: Reasoner) -> None:
    agent, target = reasoner.scenario.confined_to, reasoner.scenario.find(id)
    if target is None or (agent is not None and not _is_only_in_mind_of(target.item, agent)):
        problem = "names no item that this caller may take back"
        raise UnknownNameError(problem, field=field, value=id)


def _is_only_in_mind_of(item: Item, agent: str) -> bool:
    states_a_fact = isinstance(item, Record) and item.truth is not None
    return _is_in_mind_of(item, agent) and not states_a_fact


def _is_in_mind_of(item: Item, agent: str) -> bool:
    if isinstance(item, Record):
        return item.mind[0] == agent
    if isinstance(item, Attitude):
        return item.chain[0] == agent
    return isinstance(item, Trust) and item.hearer == agent


def _is_act_of(item: Item, agent: str) -> bool:
    if isinstance(item, Tell):
        return item.speaker == agent
    return isinstance(item, Enter | Leave | Look | Move) and set(item.actors()) == {agent}
