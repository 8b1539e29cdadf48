"""Which predicates and values clash. Timelines and the SPARQL rules both read this data."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from tom_graph.values.domain import CLASS_PREDICATES, IDENTITY_PREDICATES
from tom_graph.values.items import Names
from tom_graph.values.resources import ONTOLOGY
from tom_graph.values.terms import LOCATED_IN

BUILT_IN_SINGLE_VALUED = {
    LOCATED_IN: True,
    **dict.fromkeys(("has", "can", "performs", *CLASS_PREDICATES, *IDENTITY_PREDICATES), False),
}

Disjoint = Callable[[str], set[str]]
"""The classes that an ontology holds apart from one."""


class Clashes:
    """How the values of one predicate bear on each other."""

    __slots__ = ("_families", "by_default", "mates", "single_valued")

    def __init__(
        self,
        single_valued: bool,
        by_default: bool,
        sets: Iterable[Names] = (),
        disjoint: Disjoint | None = None,
    ) -> None:
        self.single_valued = single_valued
        self.by_default = by_default
        """It is single-valued only because nothing says otherwise."""
        mates: dict[str, set[str]] = {}
        for members in sets:
            for member in members:
                mates.setdefault(member, set()).update(set(members) - {member})
        self.mates: Mapping[str, set[str]] = _Mates(mates, disjoint) if disjoint else mates
        """For each value, those that share an exclusive set with it."""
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


class _Mates(Mapping[str, set[str]]):
    """Disjoint classes are looked up at need: a large ontology has millions of such pairs."""

    def __init__(self, declared: dict[str, set[str]], disjoint: Disjoint) -> None:
        self._declared = declared
        self._disjoint = cache(disjoint)

    def __getitem__(self, value: str) -> set[str]:
        disjoint = self._disjoint(value)
        return disjoint | self._declared.get(value, set()) if disjoint else self._declared[value]

    def __iter__(self) -> Iterator[str]:
        return iter(self._declared)

    def __len__(self) -> int:
        return len(self._declared)


@cache
def everyday_opposites() -> tuple[Names, ...]:
    lines = (ONTOLOGY / "opposites.txt").read_text(encoding="utf-8").splitlines()
    return tuple(tuple(line.split()) for line in lines if not line.startswith("#"))
