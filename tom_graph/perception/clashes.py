"""Which predicates and values clash. Timelines and the SPARQL rules both read this data."""

from collections.abc import Iterable
from functools import cache

from tom_graph.values.items import Names
from tom_graph.values.resources import ONTOLOGY
from tom_graph.values.terms import IS, LOCATED_IN

BUILT_IN_SINGLE_VALUED = {
    LOCATED_IN: True,
    IS: False,
    "has": False,
    "can": False,
    "performs": False,
}


class Clashes:
    """How the values of one predicate bear on each other."""

    __slots__ = ("_families", "by_default", "mates", "single_valued")

    def __init__(self, single_valued: bool, by_default: bool, sets: Iterable[Names] = ()) -> None:
        self.single_valued = single_valued
        self.by_default = by_default
        """It is single-valued only because nothing says otherwise."""
        self.mates: dict[str, set[str]] = {}
        """For each value, those that share an exclusive set with it."""
        for members in sets:
            for member in members:
                self.mates.setdefault(member, set()).update(set(members) - {member})
        self._families: dict[str, str] = {}

    def family(self, value: str) -> str:
        """One name for all the values that can be drawn into a dispute over this one."""
        if self.single_valued:
            return ""
        if value in self.mates and value not in self._families:
            family, pending = {value}, [value]
            while pending:
                fresh = self.mates[pending.pop()] - family
                family |= fresh
                pending += fresh
            self._families |= dict.fromkeys(family, min(family))
        return self._families.get(value, value)


@cache
def everyday_opposites() -> tuple[Names, ...]:
    lines = (ONTOLOGY / "opposites.txt").read_text(encoding="utf-8").splitlines()
    return tuple(tuple(line.split()) for line in lines if not line.startswith("#"))
