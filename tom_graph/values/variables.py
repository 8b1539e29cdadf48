"""The declarations that open a question: what may be so, and what everybody knows of that."""

from collections.abc import Collection
from functools import lru_cache

from tom_graph.values.declarations import Declaration
from tom_graph.values.errors import InputError
from tom_graph.values.formulas import Formula, mentions_of
from tom_graph.values.items import Names
from tom_graph.values.meaning import Value
from tom_graph.values.terms import LOCATED_IN, Proposition, Slot


class Variable(Declaration, frozen=True, kw_only=True, tag="variable"):
    """A matter that has one of these values, and keeps it."""

    subject: str
    predicate: str = LOCATED_IN
    values: tuple[Value, ...]

    def __post_init__(self) -> None:
        if not self.values:
            raise InputError("must list at least 1", field="values")

    @property
    def slot(self) -> Slot:
        return self.subject, self.predicate, ""

    @property
    def options(self) -> dict[str, Proposition]:
        """A proposition for each distinct value, by its key."""
        return _options(self.slot, self.values, tuple(map(type, self.values)))


def holders_among(options: dict[str, Proposition]) -> Collection[str]:
    """Those that a look may find a variable's subject in. None, unless it is a location."""
    return options if next(iter(options.values())).predicate == LOCATED_IN else ()


@lru_cache(maxsize=4096)
def _options(slot: Slot, values: tuple[Value, ...], _: object) -> dict[str, Proposition]:
    """The types are part of the question, since Python takes 1 for True."""
    options: dict[str, Proposition] = {}
    for claim in (Proposition(slot[0], slot[1], value) for value in values):
        options.setdefault(claim.key, claim)
    return options


class Law(Declaration, frozen=True, tag="law"):
    """What is common knowledge about the variables, from now on."""

    that: Formula

    def agents(self) -> Names:
        return mentions_of(self.that).agents
