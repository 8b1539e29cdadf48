"""What agents want and can do, and what they are bound to: the declarations of foresight."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from tom_graph.values.declarations import Declaration
from tom_graph.values.errors import InputError
from tom_graph.values.items import Fraction, Names
from tom_graph.values.meaning import Value
from tom_graph.values.names import Chain, chain_of
from tom_graph.values.terms import LOCATED_IN, Proposition, Slot
from tom_graph.values.time import Time

HAS = "has"
KNOWS = "knows"
ACTOR = "?agent"
"""In an action, whoever performs it. Any other name that begins with `?` is a variable."""

Weight = Annotated[float, Meta(ge=0)]
DirectiveKind = Literal[
    "must-know", "must-not-know", "must-agree", "must-not-deceive", "shared-goal", "ask"
]

_NEEDED_BY_KIND = {
    "must-know": ("subject",),
    "must-not-know": ("who", "subject"),
    "shared-goal": ("subject", "object"),
    "ask": ("query",),
}


class Aim(Declaration, frozen=True, kw_only=True):
    """What attitudes and directives share. It holds from `at` to just before `until`."""

    who: Names = ()
    subject: str | None = None
    object: Value | None = None
    negated: bool = False
    priority: Weight = 0.5
    until: Time | None = None
    description: str | None = None
    original: dict[str, Any] | None = None
    """The object that it was converted from, such as an MPAI Goal. It is kept, and never read."""

    def __post_init__(self) -> None:
        at, until = self.at, self.until
        if at and until and (at.dated != until.dated or until.reading <= at.reading):
            fix = "Give a later time, on the same kind of clock."
            raise InputError("must come after `at`", field="until", value=until.plain(), fix=fix)


class Attitude(Aim, frozen=True, kw_only=True):
    """That a mind's last agent wants something to be so. `subject` defaults to that agent."""

    mind: Chain = ()
    """Those who think so, outermost first. `who` may be a whole chain instead."""
    predicate: str = LOCATED_IN
    confidence: Fraction = 1.0
    withdrawn: bool = False
    """It ends the mind's earlier attitudes to the same thing."""

    def __post_init__(self) -> None:
        Aim.__post_init__(self)
        if not (self.who or self.mind):
            raise _missing("who", "Name the agent.")
        if self.object is None and not (self.description or self.act):
            raise _missing("object", "Say what is wanted, or give a `description`.")

    @property
    def chain(self) -> Chain:
        return chain_of((*self.mind, *self.who))

    @property
    def proposition(self) -> Proposition | None:
        """None if only a description or an act says what is wanted."""
        if self.object is None:
            return None
        subject = self.subject or self.chain[-1]
        return Proposition(subject, self.predicate, self.object, self.negated)

    @property
    def act(self) -> tuple[str, str | None] | None:
        return None

    def agents(self) -> Names:
        return self.chain

    @property
    def keeper(self) -> str:
        return self.chain[0]


class Desire(Attitude, frozen=True, tag="desire"):
    """What an agent would like."""


class Goal(Attitude, frozen=True, tag="goal"):
    """What an agent is working towards."""


class Intention(Attitude, frozen=True, kw_only=True, tag="intention"):
    """What an agent has settled on: a state of affairs, or an `action` with its `target`."""

    action: str | None = None
    target: str | None = None

    @property
    def act(self) -> tuple[str, str | None] | None:
        return (self.action, self.target) if self.action else None


AnyAttitude = Desire | Goal | Intention


class Condition(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """A proposition whose subject and object may be variables."""

    object: Value
    subject: str = ACTOR
    predicate: str = LOCATED_IN
    negated: bool = False


class Action(Declaration, frozen=True, kw_only=True, tag="action"):
    """Something that agents can do, besides the built-in actions."""

    name: str
    effects: Annotated[tuple[Condition, ...], Meta(min_length=1)]
    preconditions: tuple[Condition, ...] = ()
    target: str | None = None
    """A name or a variable. By default, what the first effect is about, the actor aside."""
    who: Names = ()
    """The agents or groups who can do it; by default, everybody."""
    cost: Weight = 1.0
    """Each built-in action costs 1."""


class Directive(Aim, frozen=True, kw_only=True, tag="directive"):
    """A rule for the agents and groups in `who`; by default, for everybody.

    Without `predicate` or `object` it covers all that is so of its subject.
    """

    kind: DirectiveKind
    predicate: str | None = None
    to: Names = ()
    """Whom `must-not-deceive` protects; by default, everybody."""
    query: str | None = None
    """A SPARQL ASK query."""
    expect: bool = True
    """The answer that the query must give."""

    def __post_init__(self) -> None:
        Aim.__post_init__(self)
        for field in _NEEDED_BY_KIND.get(self.kind, ()):
            if getattr(self, field) in (None, ()):
                raise _missing(field, f"A directive of the kind {self.kind!r} needs it.")
        if self.subject is None and self.object is not None:
            raise _missing("subject", "Say what the `object` belongs to.")
        for field, kind in ("query", "ask"), ("to", "must-not-deceive"):
            if getattr(self, field) and self.kind != kind:
                fix = "Remove it, or change `kind`."
                raise InputError(f"belongs to the kind {kind!r} alone", field=field, fix=fix)

    @property
    def proposition(self) -> Proposition | None:
        if self.subject is None or self.object is None:
            return None
        return Proposition(self.subject, self.predicate or LOCATED_IN, self.object, self.negated)

    def covers(self, slot: Slot) -> bool:
        if named := self.proposition:
            return named.slot == slot
        return self.subject in (None, slot[0]) and self.predicate in (None, slot[1])


def _missing(field: str, fix: str) -> InputError:
    return InputError("is required", field=field, fix=fix)
