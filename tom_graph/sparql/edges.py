"""Each sort of triple in the graph: from which kind of node, to which, and in what part.

From these, a query's patterns show which parts of the graph it can touch.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from functools import cache
from typing import NamedTuple, get_args

from tom_graph.formats.iris import TOM, Iris
from tom_graph.formats.rdf.dataset import vocabulary
from tom_graph.formats.rdf.layouts import (
    EXTENSION,
    POSITION,
    SPELLING,
    SPELT_FIELD,
    Field,
    Layout,
    item_layouts,
    record_layout,
)
from tom_graph.formats.rdf.naming import Role
from tom_graph.formats.rdf.premises import ON_A_CLAIM
from tom_graph.formats.rdf.terms import PROV, RDF, RDFS, TYPE
from tom_graph.journal.entries import AnyItem
from tom_graph.values.aims import Attitude
from tom_graph.values.items import kind_of


class Part(Enum):
    """Something that can be derived and lifted without the rest. So can each kind of item."""

    OPENING = auto()
    """The vocabulary, and what else every index has."""
    TRUTHS = auto()
    """Reality's plain triples."""
    BELIEFS = auto()
    """Those of minds."""
    FACTS = auto()
    RECORDS = auto()
    """Less the next two."""
    EXPLANATIONS = auto()
    """With predictions and compliance."""
    OPPOSITIONS = auto()
    """The fields of a record that depend on its conflicts."""
    CONFLICTS = auto()
    PREMISES = auto()
    """What only the rule files read, and the history."""
    SCENARIOS = auto()
    MINDS = auto()
    """The listing of those that the other parts speak of."""
    EVERY_MIND = auto()


class Kind(NamedTuple):
    part: Part | str
    """For an item, the word for its kind."""
    name: str


class Edge(NamedTuple):
    subject: Kind
    objects: frozenset[Kind] | None
    """None for anything."""
    part: Part | str
    is_inside: bool = False
    """Both ends belong to one record, conflict or item."""


NAME = Kind(Part.BELIEFS, "")
TERM = Kind(Part.OPENING, "")
"""A literal, a predicate, or a word of the vocabulary."""
MIND = Kind(Part.MINDS, "Mind")
REALITY = Kind(Part.SCENARIOS, "Reality")
RECORD = Kind(Part.RECORDS, "Knowledge")

VALUES = frozenset({NAME, TERM})
GRAPHS = frozenset({MIND, REALITY})
OF_RECORDS = frozenset({Part.RECORDS, Part.EXPLANATIONS, Part.OPPOSITIONS})

_TERMS = frozenset({TERM})
_SCENARIO = Kind(Part.SCENARIOS, "Scenario")
_ATTITUDES = frozenset(kind_of(kind) for kind in get_args(AnyItem) if issubclass(kind, Attitude))
_PLAIN = Edge(NAME, VALUES, Part.TRUTHS), Edge(NAME, VALUES, Part.BELIEFS)
_MEMBER = f"{RDF}_"
_LATE_FIELDS = {
    **dict.fromkeys(("Explanations", "Predictions", "AlignmentWithDirective"), Part.EXPLANATIONS),
    **dict.fromkeys(("Conflicts", "Derivation"), Part.OPPOSITIONS),
}
_SAID = {"subject predicate object amount unit baseAmount negated qualifiedBy": VALUES}
_CLAIMED = {**_SAID, "mind": GRAPHS, f"{PROV}wasDerivedFrom": None, "ended contested": _TERMS}

_Listed = Iterator[tuple[str, Edge]]


def edges_for(property: str | None) -> list[Edge] | None:
    """Those that a property can stand on, or any can. None for one that is a stranger here."""
    table = _table()
    if property is None:
        return [*_PLAIN, *table[None]]
    edges = table.get(_MEMBER if property.startswith(_MEMBER) else property, [])
    if property.startswith(TOM) and not Iris().is_domain_predicate(property):
        return list(edges) or None
    return [*_PLAIN, *edges]


def graphs_of(part: Part | str) -> frozenset[Kind]:
    """The named graphs that can hold a part. All but beliefs are in the default graph too."""
    if part in (Part.TRUTHS, Part.FACTS):
        return frozenset({REALITY})
    if part in OF_RECORDS or part in _ATTITUDES or part is Part.BELIEFS:
        return frozenset({MIND})
    return GRAPHS if part is Part.PREMISES else frozenset()


@cache
def _table() -> dict[str | None, list[Edge]]:
    table: defaultdict[str | None, dict[Edge, None]] = defaultdict(dict)
    for property, edge in (*_opening(), *_listing(), *_claims(), *_conflicts(), *_items()):
        table[property][edge] = table[None][edge] = None
    return {property: list(edges) for property, edges in table.items()}


def _opening() -> _Listed:
    for property in {*re.findall(r"(?m)^\S+ <([^>]+)>", vocabulary().decode())}:
        yield from ((property, Edge(kind, VALUES, Part.OPENING)) for kind in VALUES)
    yield from _node(Kind(Part.OPENING, "Dataset"), {"base": _TERMS})
    yield f"{RDFS}label", Edge(NAME, _TERMS, "label")


def _listing() -> _Listed:
    listed = {f"{RDFS}label depth": _TERMS, "inScenario": {_SCENARIO}}
    settings = f"{RDFS}label eventDepth minConfidence minStrength now"
    yield from _node(_SCENARIO, {settings: _TERMS, "reality": {REALITY}})
    yield from _node(REALITY, listed)
    chain = {f"holder believer {_MEMBER}": {NAME}, "modelOf imaginedIn": GRAPHS}
    yield from _node(MIND, listed | chain)


def _claims() -> _Listed:
    fact, proof = Kind(Part.FACTS, "Fact"), Kind(Part.EXPLANATIONS, "Proof")
    yield from _node(fact, _CLAIMED)
    yield from _laid_out(Part.RECORDS, record_layout())
    links = f"{PROV}wasRevisionOf {RDFS}seeAlso"
    yield from _node(RECORD, {**_CLAIMED, "time": _TERMS, links: None})
    yield from _node(proof, {f"{PROV}used missed": None, "firedRule": _TERMS})
    yield f"{PROV}generated", Edge(proof, frozenset({RECORD}), proof.part, True)

    matter, relation, moment, period, *unrecorded = (
        Kind(Part.PREMISES, name)
        for name in ("Matter", "Relation", "Moment", "Period", "Stance", "PastFact")
    )
    for claim in fact, RECORD, *unrecorded:
        values = " ".join(name for name in ON_A_CLAIM if name not in ("matter", "falsePeriod"))
        yield from _links(claim, {values: VALUES}, Part.PREMISES)
        for name, kind in ("matter", matter), ("falsePeriod", period):
            yield TOM + name, Edge(claim, frozenset({kind}), Part.PREMISES, kind is period)
    for claim in unrecorded:
        yield from _node(claim, _CLAIMED)
    yield f"{TOM}obtainedMoment", Edge(Kind(Part.RECORDS, "Justification"), _TERMS, Part.PREMISES)
    yield from _node(period, {"heldFrom heldUntil": _TERMS})
    own = {"singleValued undecided moment": _TERMS, "exclusion agreement apart": {relation}}
    yield from _node(matter, own | {"inScenario": {_SCENARIO}})
    yield from _node(moment, {"containment identity": {relation}})
    yield from _node(relation, {"excluded oneValue inner outer": VALUES, "accordingTo": GRAPHS})


def _conflicts() -> _Listed:
    conflict, camp = Kind(Part.CONFLICTS, "Conflict"), Kind(Part.CONFLICTS, "Camp")
    words = "conflictId conflictKind conflictType conflictStatus note"
    yield from _node(
        conflict, {words: _TERMS, "subject predicate": VALUES, "inScenario": {_SCENARIO}}
    )
    yield f"{TOM}camp", Edge(conflict, frozenset({camp}), Part.CONFLICTS, True)
    yield from _node(camp, {**_SAID, "heldBy": GRAPHS, "restsOn": None})


def _items() -> _Listed:
    for word, layout in item_layouts().items():
        yield from _laid_out(word, layout)
        item = Kind(word, layout.name)
        yield from _links(item, {"inScenario": {_SCENARIO}, "time": _TERMS}, word)
        if word in _ATTITUDES:
            yield f"{TOM}mind", Edge(item, frozenset({MIND}), word)


def _laid_out(part: Part | str, root: Layout) -> _Listed:
    pending = [(part, root)]
    for part, layout in pending:
        kind, spelling = Kind(part, layout.name), Kind(part, "Spelling")
        if kind == RECORD:  # An empty list of conflicts is spelt too.
            spelling = Kind(Part.OPPOSITIONS, spelling.name)
        yield from _node(kind, {f"{EXTENSION} {POSITION}": _TERMS})
        yield SPELLING, Edge(kind, frozenset({spelling}), spelling.part, True)
        yield from _node(spelling, {f"{SPELT_FIELD} {RDF}value {_MEMBER}": VALUES})
        for key, field in layout.fields.items():
            inner = _LATE_FIELDS.get(key, part) if kind == RECORD else part
            for each in field.layouts:
                yield field.property, Edge(kind, frozenset({Kind(inner, each.name)}), inner, True)
                pending += [(inner, each)] * ((inner, each) not in pending)
            yield field.property, Edge(kind, _objects_of(field), inner)


def _objects_of(field: Field) -> frozenset[Kind] | None:
    if field.role in (Role.REFERENCE, Role.IRI):
        return None
    return VALUES if field.role in (Role.NAME, Role.PREDICATE) else _TERMS


def _node(kind: Kind, links: Mapping[str, Iterable[Kind] | None]) -> _Listed:
    yield from _links(kind, {TYPE: _TERMS, **links}, kind.part)


def _links(kind: Kind, links: Mapping[str, Iterable[Kind] | None], part: Part | str) -> _Listed:
    """Each key names some properties, which are ours unless they are written in full."""
    for names, objects in links.items():
        edge = Edge(kind, None if objects is None else frozenset(objects), part)
        yield from ((name if ":" in name else TOM + name, edge) for name in names.split())
