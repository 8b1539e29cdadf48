"""Which predicates and values clash. Timelines and the SPARQL rules both read this data."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from copy import copy
from functools import cache
from itertools import combinations
from typing import Any

from tom_graph.minds.axioms import Axioms, axioms_in
from tom_graph.minds.declarations import Declarations
from tom_graph.values.declarations import Exclusive, Ontology, Predicate
from tom_graph.values.items import Names
from tom_graph.values.meaning import Kinship, Value, is_plain, key_of, kinship, signs_of, value_text
from tom_graph.values.resources import ONTOLOGY
from tom_graph.values.terms import CLASS_PREDICATES, IDENTITY_PREDICATES, IS, LOCATED_IN
from tom_graph.values.vocabulary import Nature, is_a_state, traits_of

BUILT_IN_SINGLE_VALUED = {
    LOCATED_IN: True,
    **dict.fromkeys(("has", "can", "performs", *CLASS_PREDICATES, *IDENTITY_PREDICATES), False),
}

_MOST_COMPARED_IN_PAIRS = 200

Disjoint = Callable[[str], set[str]]
"""The classes that an ontology holds apart from one."""


class Clashes:
    """How the values of one predicate bear on each other."""

    def __init__(
        self,
        single_valued: bool | None,
        by_default: bool = False,
        sets: Iterable[Names] = (),
        disjoint: Disjoint | None = None,
        nature: Nature | None = Nature.STEADY,
        numeric: bool = False,
        tolerance: Value = 0,
    ) -> None:
        self.nature = nature
        """None if it goes by the value, as for `is`."""
        self.single_valued = bool(single_valued)
        self.is_undecided = single_valued is None
        """All its values stand, though it may be meant to have one."""
        self.by_default = by_default
        """No declaration and no ontology says how many values it has."""
        self.numeric = numeric
        self.tolerance = tolerance
        self._decided: dict[bool, Clashes] = {}
        self._spellings: dict[str, str] = {}
        mates: dict[str, set[str]] = {}
        for spelt in sets:
            self._spellings |= (members := {key_of(member): member for member in spelt})
            for member in members:
                mates.setdefault(member, set()).update(set(members) - {member})
        self.mates: Mapping[str, set[str]] = _Mates(mates, disjoint) if disjoint else mates
        """For each value, those that share an exclusive set with it."""
        self._families: dict[str, str] = {}

    def decided(self, single_valued: bool) -> "Clashes":
        """The same, for a subject whose own items show how many values it has."""
        if single_valued not in self._decided:
            other = self._decided[single_valued] = copy(self)
            other.single_valued, other.is_undecided = single_valued, False
        return self._decided[single_valued]

    def of_a_variable(self) -> "Clashes":
        """The same, for a matter that has one value and keeps it."""
        other = copy(self.decided(True))
        other.nature = Nature.FIXED
        return other

    def kinship(self, one: str, other: str) -> Kinship:
        if one == other:
            return Kinship.AGREE
        if not (self.numeric or self.tolerance) and is_plain(one) and is_plain(other):
            return Kinship.DIFFERENT
        return kinship(one, other, self.numeric, self.tolerance if self.single_valued else None)

    def related(self, values: Collection[str]) -> list[tuple[str, str, bool]]:
        """The pairs that are not simply different, and whether each agrees."""
        if not (self.numeric or self.tolerance) and all(map(is_plain, values)):
            return []
        groups: Iterable[Collection[str]] = [values]
        if len(values) > _MOST_COMPARED_IN_PAIRS and not self.tolerance:
            marked: dict[str, list[str]] = {}
            for value in values:
                for sign in signs_of(value):
                    marked.setdefault(sign, []).append(value)
            groups = marked.values()
        pairs = {pair: None for group in groups for pair in combinations(group, 2)}
        found = ((*pair, self.kinship(*pair)) for pair in pairs)
        return [(a, b, how is Kinship.AGREE) for a, b, how in found if how is not Kinship.DIFFERENT]

    def nature_of(self, value: str) -> Nature:
        return self.nature or (Nature.CHANGING if is_a_state(value) else Nature.STEADY)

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
            self._families |= dict.fromkeys(family, min(self._spellings.get(v, v) for v in family))
        return self._families.get(value) or signs_of(value)[0]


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


class ClashBook:
    """The `Clashes` of each of a scenario's predicates."""

    def __init__(self, declarations: Declarations) -> None:
        self._declarations = declarations
        self._known: dict[str, Clashes] = {}

    def __call__(self, predicate: str) -> Clashes:
        clashes = self._known.get(predicate)
        if clashes is None:
            declarations = self._declarations
            sets = [tuple(map(value_text, d.values)) for _, d in declarations.declared(Exclusive)]
            if predicate == IS:
                opposites = declarations.policy.opposites
                sets += everyday_opposites() if opposites is None else opposites
            stated, axioms = self._stated_single_valued(predicate), self._axioms()
            changes, tolerance = (
                self._declared(predicate, "changes"),
                self._declared(predicate, "tolerance"),
            )
            nature = None if predicate == IS else traits_of(predicate).nature
            clashes = self._known[predicate] = Clashes(
                traits_of(predicate).single_valued if stated is None else stated,
                stated is None,
                sets,
                axioms.disjoint_with if axioms and predicate in CLASS_PREDICATES else None,
                nature if changes is None else Nature.CHANGING if changes else Nature.FIXED,
                bool(self._declared(predicate, "numeric") or tolerance),
                tolerance or 0,
            )
        return clashes

    def forget(self) -> None:
        self._known.clear()

    def _declared(self, predicate: str, field: str) -> Any:
        declarations = reversed(self._declarations.declared(Predicate))
        given = (getattr(each, field) for _, each in declarations if each.name == predicate)
        return next((value for value in given if value is not None), None)

    def _axioms(self) -> Axioms | None:
        texts = tuple([ontology.text for _, ontology in self._declarations.declared(Ontology)])
        return axioms_in(texts) if texts else None

    def _stated_single_valued(self, predicate: str) -> bool | None:
        implied = axioms.is_single_valued(predicate) if (axioms := self._axioms()) else None
        if implied:
            return True
        values = self._declared(predicate, "values")
        return values == "one" if values else BUILT_IN_SINGLE_VALUED.get(predicate, implied)
