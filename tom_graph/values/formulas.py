"""Formulas: propositions, joined by logic and by what agents know or believe.

>>> wolf = that("ann", "role", "wolf")
>>> (knows_whether("bob", wolf) & ~knows("cy", wolf)).as_json()["and"][0]
{'knows': 'bob', 'whether': {'subject': 'ann', 'predicate': 'role', 'object': 'wolf'}}
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NoReturn

from msgspec import Struct, field, json
from msgspec.structs import replace

from tom_graph.values.items import Names
from tom_graph.values.meaning import Value
from tom_graph.values.terms import LOCATED_IN, Json, Proposition, Slot


class MatterName(Struct, frozen=True, forbid_unknown_fields=True):
    """A subject with a predicate, whose value somebody may know."""

    subject: str
    predicate: str = LOCATED_IN

    @property
    def slot(self) -> Slot:
        return self.subject, self.predicate, ""


class Formula(
    Struct,
    frozen=True,
    kw_only=True,
    omit_defaults=True,
    forbid_unknown_fields=True,
    cache_hash=True,
):
    """One row of the table in docs/possibilities.md, field for key, and so the store's format too.

    `~`, `&` and `|` are not, and, or. The functions below make the other kinds.
    """

    subject: str | None = None
    predicate: str | None = None
    object: Value | None = None

    not_: "Formula | None" = field(default=None, name="not")
    and_: "tuple[Formula, ...] | None" = field(default=None, name="and")
    or_: "tuple[Formula, ...] | None" = field(default=None, name="or")
    count: "tuple[Formula, ...] | None" = None
    min: int | None = None
    max: int | None = None

    # One of these four says who, and one of the next three says what.
    knows: str | None = None
    believes: str | None = None
    common: Names | None = None
    pooled: Names | None = None
    that: "Formula | None" = None
    whether: "Formula | None" = None
    what: MatterName | None = None

    @property
    def proposition(self) -> Proposition | None:
        """None unless it is nothing but one."""
        if self.subject is None or self.object is None:
            return None
        return Proposition(self.subject, self.predicate or LOCATED_IN, self.object)

    @property
    def knowers(self) -> Names:
        """Those whose knowledge or belief it is about, at its top."""
        one = self.knows or self.believes
        return (one,) if one else self.common or self.pooled or ()

    @property
    def parts(self) -> "tuple[Formula, ...]":
        one = self.not_ if self.not_ is not None else self.that
        one = self.whether if one is None else one
        return (one,) if one is not None else self.and_ or self.or_ or self.count or ()

    @property
    def bounds(self) -> tuple[int, int]:
        """How many of its parts must hold, at least and at most, unless it has `knowers`."""
        size = len(self.parts)
        if self.count is not None:
            return self.min or 0, size if self.max is None else self.max
        if self.not_ is not None:
            return 0, 0
        return size if self.or_ is None else 1, size

    def walk(self) -> "Iterator[Formula]":
        """Itself and all that is inside it, in the order of reading."""
        pending = [self]
        while pending:
            yield (formula := pending.pop())
            pending += reversed(formula.parts)

    def with_parts(self, change: "Callable[[Formula], Formula]") -> "Formula":
        for name in "not_", "that", "whether", "and_", "or_", "count":
            if (old := getattr(self, name)) is not None:
                new: Any = tuple(map(change, old)) if isinstance(old, tuple) else change(old)
                return replace(self, **{name: new})
        return self

    def implies(self, other: "Formula") -> "Formula":
        return any_of([~self, other])

    def as_json(self) -> Json:
        written: Json = json.decode(json.encode(self))
        return written

    def __invert__(self) -> "Formula":
        return Formula(not_=self) if self.not_ is None else self.not_

    def __and__(self, other: "Formula") -> "Formula":
        return all_of([*(self.and_ or [self]), other])

    def __or__(self, other: "Formula") -> "Formula":
        return any_of([*(self.or_ or [self]), other])

    def __bool__(self) -> NoReturn:
        raise TypeError("Write ~, & and | for not, and, or. `world.holds` says whether it is true.")

    def __repr__(self) -> str:
        return f"<Formula {json.encode(self).decode()}>"


class Mentions(Struct, frozen=True):
    """What a formula speaks of, at any depth: each once, in the order of reading."""

    propositions: tuple[Proposition, ...]
    slots: tuple[Slot, ...]
    agents: Names
    """Those who know or believe on their own."""
    members: Names
    """The agents and groups that have common or pooled knowledge."""

    @property
    def minds(self) -> Names:
        return self.agents + self.members


@lru_cache(maxsize=256)
def mentions_of(formula: Formula) -> Mentions:
    propositions: dict[Proposition, None] = {}
    slots: dict[Slot, None] = {}
    agents: dict[str, None] = {}
    members: dict[str, None] = {}
    for part in formula.walk():
        if claim := part.proposition:
            propositions[claim] = slots[claim.slot] = None
        elif knowers := part.knowers:
            (agents if part.knows or part.believes else members).update(dict.fromkeys(knowers))
            if part.what:
                slots[part.what.slot] = None
    return Mentions(tuple(propositions), tuple(slots), tuple(agents), tuple(members))


def that(subject: str, predicate: str, object: Value) -> Formula:
    """A proposition: `that("ann", "role", "wolf")`."""
    return Formula(subject=subject, predicate=predicate, object=object)


def of_proposition(claim: Proposition) -> Formula:
    """A formula has no field for a unit, so that goes into the value."""
    formula = that(
        claim.subject, claim.predicate, claim.object_text if claim.unit else claim.object
    )
    return ~formula if claim.negated else formula


def all_of(parts: Iterable[Formula]) -> Formula:
    return Formula(and_=tuple(parts))


def any_of(parts: Iterable[Formula]) -> Formula:
    return Formula(or_=tuple(parts))


def exactly(count: int, parts: Iterable[Formula]) -> Formula:
    return Formula(count=tuple(parts), min=count, max=count)


def at_least(count: int, parts: Iterable[Formula]) -> Formula:
    return Formula(count=tuple(parts), min=count)


def at_most(count: int, parts: Iterable[Formula]) -> Formula:
    return Formula(count=tuple(parts), max=count)


def knows(agent: str, formula: Formula) -> Formula:
    return Formula(knows=agent, that=formula)


def knows_whether(agent: str, formula: Formula) -> Formula:
    """The agent knows that it is so, or knows that it is not."""
    return Formula(knows=agent, whether=formula)


def knows_what(agent: str, subject: str, predicate: str = LOCATED_IN) -> Formula:
    """The agent knows the value, whichever it is."""
    return Formula(knows=agent, what=MatterName(subject, predicate))


def believes(agent: str, formula: Formula) -> Formula:
    """As `knows`, but it need not be true."""
    return Formula(believes=agent, that=formula)


def common(agents: str | Iterable[str], formula: Formula) -> Formula:
    """Each of some agents or groups knows it, and knows that each does, and so on without end."""
    return Formula(common=_names(agents), that=formula)


def pooled(agents: str | Iterable[str], formula: Formula) -> Formula:
    """They would know it if they put together all that they know."""
    return Formula(pooled=_names(agents), that=formula)


def _names(agents: str | Iterable[str]) -> Names:
    return (agents,) if isinstance(agents, str) else tuple(agents)
