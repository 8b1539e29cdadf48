"""Which predicates and values clash. Timelines and the SPARQL rules both read this data."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from tom_graph.journal import filing
from tom_graph.journal.entries import Entry
from tom_graph.minds.axioms import Axioms, axioms_in
from tom_graph.minds.clearance import VisibleEntries
from tom_graph.minds.declarations import Declarations
from tom_graph.values.declarations import Exclusive, Ontology, Predicate
from tom_graph.values.items import Names, Record
from tom_graph.values.meaning import value_text
from tom_graph.values.resources import ONTOLOGY
from tom_graph.values.terms import CLASS_PREDICATES, IDENTITY_PREDICATES, IS, LOCATED_IN
from tom_graph.values.vocabulary import Nature, is_a_state, traits_of

BUILT_IN_SINGLE_VALUED = {
    LOCATED_IN: True,
    **dict.fromkeys(("has", "can", "performs", *CLASS_PREDICATES, *IDENTITY_PREDICATES), False),
}

Disjoint = Callable[[str], set[str]]
"""The classes that an ontology holds apart from one."""


class Clashes:
    """How the values of one predicate bear on each other."""

    __slots__ = ("_families", "by_default", "mates", "nature", "single_valued")

    def __init__(
        self,
        single_valued: bool,
        by_default: bool,
        sets: Iterable[Names] = (),
        disjoint: Disjoint | None = None,
        nature: Nature | None = Nature.STEADY,
    ) -> None:
        self.nature = nature
        """None if it goes by the value, as for `is`."""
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


class ClashBook:
    """The `Clashes` of each of a scenario's predicates."""

    def __init__(self, declarations: Declarations, entries: VisibleEntries) -> None:
        self._declarations = declarations
        self._entries = entries
        self._known: dict[str, Clashes] = {}

    def __call__(self, predicate: str) -> Clashes:
        clashes = self._known.get(predicate)
        if clashes is None:
            declarations = self._declarations
            sets = [tuple(map(value_text, d.values)) for _, d in declarations.declared(Exclusive)]
            if predicate == IS:
                opposites = declarations.policy.opposites
                sets += everyday_opposites() if opposites is None else opposites
            stated = self._stated_single_valued(predicate)
            axioms = self._axioms() if predicate in CLASS_PREDICATES else None
            clashes = self._known[predicate] = Clashes(
                stated is not False,
                stated is None,
                sets,
                axioms.disjoint_with if axioms else None,
                self._nature(predicate),
            )
        return clashes

    def forget(self) -> None:
        self._known.clear()

    def is_lifted_by(self, entry: Entry) -> bool:
        """Whether a new record gives many values to a predicate that was taken to have one."""
        item = entry.item
        if type(item) is not Record or not item.many:
            return False
        clashes = self._known.get(item.proposition.predicate)
        return clashes is not None and clashes.by_default

    def _nature(self, predicate: str) -> Nature | None:
        for _, declaration in reversed(self._declarations.declared(Predicate)):
            if declaration.name == predicate and declaration.changes is not None:
                return Nature.CHANGING if declaration.changes else Nature.FIXED
        return None if predicate == IS else traits_of(predicate).nature

    def _axioms(self) -> Axioms | None:
        texts = tuple([ontology.text for _, ontology in self._declarations.declared(Ontology)])
        return axioms_in(texts) if texts else None

    def _stated_single_valued(self, predicate: str) -> bool | None:
        defined = axioms.is_single_valued(predicate) if (axioms := self._axioms()) else None
        if defined:
            return True
        for _, declaration in reversed(self._declarations.declared(Predicate)):
            if declaration.name == predicate and declaration.values:
                return declaration.values == "one"
        if predicate in BUILT_IN_SINGLE_VALUED:
            return BUILT_IN_SINGLE_VALUED[predicate]
        is_many = defined is False or any(self._entries.tagged(filing.many_tag(predicate)))
        return False if is_many else None
