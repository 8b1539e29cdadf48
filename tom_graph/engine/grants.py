"""What a remote caller has been granted, and which items it may therefore add or suppose."""

from typing import NoReturn

from msgspec import Struct

from tom_graph.engine.view import View
from tom_graph.events.asks import Asks
from tom_graph.events.event import Event
from tom_graph.events.observe import Observe
from tom_graph.events.read import Read
from tom_graph.events.set import Set
from tom_graph.events.tell import Tell
from tom_graph.events.unlearn import Unlearn
from tom_graph.events.unsay import Unsay
from tom_graph.journal.entries import Incoming
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.aims import Directive
from tom_graph.values.declarations import Agent, Container, Context, Document, Group, Place
from tom_graph.values.errors import AccessError, InputError, UnknownNameError
from tom_graph.values.items import Item, Record, Retract, kind_of
from tom_graph.values.names import EVERY_SCENARIO
from tom_graph.values.policy import Reader

# With these an agent could choose who sees its act, act from afar, or move the scenario's clock.
_NOT_AN_AGENTS = ("id", "at", "until", "valid_from", "valid_until")
_NOT_AN_ACTORS = ("access", "retention", "consent", "secretly", "distracted", "witnesses")


class Grant(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """By default: to read the public items."""

    name: str
    """Who holds it, for the access log."""
    write: bool = False
    restricted: bool = False
    agent: str | None = None
    scenarios: frozenset[str] | None = None
    is_witness: bool = False
    """An assistant that is confined to an agent, and also records what that agent perceived."""
    admin: bool = False
    """The world's owner, who sees and may do everything."""

    def __post_init__(self) -> None:
        if self.admin and (self.agent is not None or self.scenarios is not None):
            fix = "To confine a writer, grant `write` in its place."
            raise InputError("an administrator cannot be confined", field="admin", fix=fix)

    @property
    def reader(self) -> Reader | None:
        if self.admin:
            return None
        return Reader(agent=self.agent, restricted=self.restricted, scenarios=self.scenarios)

    @property
    def may_write(self) -> bool:
        return self.write or self.admin

    def require_admin(self, what: str) -> None:
        if not self.admin:
            raise AccessError(f"Only an administrator may {what}.")

    def require_unconfined(self, what: str) -> None:
        if self.agent is not None or self.scenarios is not None:
            raise AccessError(f"A confined caller may not read {what}.")

    @property
    def is_cleared(self) -> bool:
        """Whether its answers can rest on items that are not public."""
        return self.admin or self.restricted or self.agent is not None


PUBLIC = Grant(name="public")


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
    if getattr(item, "first_said", None) or (isinstance(item, Tell | Asks) and item.message):
        raise AccessError("Only an administrator may add a part of a message by itself.")
    if grant.agent is not None and not (
        grant.is_witness and not supposed and _is_a_report(item, grant.agent)
    ):
        _vet_for_agent(item, grant.agent, supposed)
    if item.id and view.selection.find(item.scenario, item.id) and not reasoner.find(item.id):
        # Whatever the content, so that a guess at it is never confirmed.
        raise InputError("is taken", field="id", value=item.id, fix="Choose another.")
    if isinstance(item, Unsay) and reasoner.find(item.message) is None:
        raise UnknownNameError(
            "names no message that this caller knows of", field="message", value=item.message
        )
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


def _is_a_report(item: Item, agent: str) -> bool:
    """Whether the agent perceived an event is checked once it has an audience."""
    if isinstance(item, Event):
        is_told = not (item.secretly or item.distracted or item.witnesses is not None)
        return is_told and not isinstance(item, Set | Observe | Unlearn | Read)
    return isinstance(item, Place | Container | Agent) or (
        isinstance(item, Group) and agent in item.members
    )


def _vet_for_agent(item: Item, agent: str, supposed: bool) -> None:
    def refuse(what: str) -> NoReturn:
        raise AccessError(f"A caller confined to {agent!r} may not {what}.")

    is_own = item.is_act_of(agent) if isinstance(item, Event) else item.keeper == agent
    if not (is_own or isinstance(item, Retract)) or isinstance(item, Context):
        refuse(f"add this {kind_of(item)}: only that agent's own acts, beliefs, aims and trust")
    for field in _NOT_AN_AGENTS + (_NOT_AN_ACTORS if isinstance(item, Event) else ()):
        if getattr(item, field, None) != (() if field in ("secretly", "distracted") else None):
            refuse(f"set `{field}`")
    if supposed and isinstance(item, Event) and not item.hearers:
        refuse("suppose any event but a `tell` with `to`: it would show who and what is there")
    if isinstance(item, Record):
        if item.truth is not None:
            refuse("state what is true, as `TruthValue`, `known` and `false-belief` do")
        if item.group or item.social or item.many:
            refuse("add a record that speaks for a group, or makes a predicate many-valued")


def _vet_target(id: str, field: str, reasoner: Reasoner) -> None:
    agent, target = reasoner.scenario.clearance.agent, reasoner.scenario.entries.find(id)
    if target is None or (agent is not None and not _is_only_in_mind_of(target.item, agent)):
        problem = "names no item that this caller may take back"
        raise UnknownNameError(problem, field=field, value=id)


def _is_only_in_mind_of(item: Item, agent: str) -> bool:
    states_a_fact = isinstance(item, Record) and item.truth is not None
    return item.keeper == agent and not isinstance(item, Context) and not states_a_fact


OWNER = Grant(name="owner", admin=True)
