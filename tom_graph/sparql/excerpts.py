"""The part of the graph that a query can touch.

A record is over a hundred quads, and few queries read five of them. Most keep to some subjects, to
some minds or to one depth as well. The rest is never derived, nor brought up to date.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from tom_graph.formats.iris import Iris
from tom_graph.formats.rdf.naming import concept
from tom_graph.reasoning.sparql.outline import Reading
from tom_graph.reasoning.sparql.pool import Query
from tom_graph.reasoning.sparql.tokens import Token, dataset_in
from tom_graph.sparql.edges import OF_RECORDS, Part, graphs_of
from tom_graph.sparql.patterns import Facet, Known, Pattern, UnboundedError, patterns_of
from tom_graph.values.errors import InputError
from tom_graph.values.limits import MAX_CHAIN_LENGTH
from tom_graph.values.names import Chain
from tom_graph.values.terms import ConflictKind

T = TypeVar("T")

NamedMinds = frozenset[tuple[str, Chain]]
"""Each with its scenario. Reality is the empty chain."""

ACROSS_MINDS = frozenset({Part.OPPOSITIONS, Part.CONFLICTS, Part.PREMISES, Part.EVERY_MIND})
"""What one mind has of these depends on the others."""
PLAIN = frozenset({Part.TRUTHS, Part.BELIEFS})
OF_REALITY = frozenset({Part.TRUTHS, Part.FACTS})

ON_SUBJECTS = PLAIN | OF_REALITY | OF_RECORDS | ACROSS_MINDS
_OF_ANY_MIND = frozenset({Facet.SUBJECT, Facet.STATUS, Facet.CONFLICT_KIND})
_MOST_TRIPLES = 100
_MOST_TOKENS = 5000


def _concepts(*kinds: ConflictKind) -> frozenset[str]:
    return frozenset(concept("ConflictKind", kind) for kind in kinds)


_OF_SINGLE_AGENTS = _concepts(ConflictKind.FALSE_BELIEF, ConflictKind.CONTESTED_FACT)
_AT_ONE_DEPTH = _concepts(ConflictKind.DISAGREEMENT, ConflictKind.INCONSISTENCY)


class Excerpt(NamedTuple):
    """Where a field is None, it leaves nothing out."""

    parts: frozenset[Part | str] = frozenset()
    properties: frozenset[str] | None = frozenset()
    """Plain triples are kept whatever their predicate."""
    subjects: frozenset[str] | None = frozenset()
    minds: NamedMinds = frozenset()
    """Those that the query names."""
    depth: int | None = 0
    """That of the other minds."""
    holders: frozenset[str] | None = None
    """The agents with whom those begin."""
    statuses: frozenset[str] | None = None
    conflict_kinds: frozenset[str] | None = None
    mirrors: bool = False
    """It looks in the default graph for what stands in the others."""
    keeps_to_named_minds: bool = True
    """It reads nothing of any scenario that those are not in."""


class _Need(NamedTuple):
    part: Part | str
    known: Known


def excerpt_for(query: Query, reading: Reading, minds: NamedMinds, iris: Iris) -> Excerpt | None:
    """None if it is not worth making one, or not sure that the query would match nothing else."""
    try:
        if len(reading.tokens) > _MOST_TOKENS or len(reading.outline.triples) > _MOST_TRIPLES:
            return None
        default, named = dataset_in(reading.tokens)
        merged = [Token("iri", iri) for iri in (*default, *query.default_graphs)]
        has_dataset = merged or named or query.named_graphs
        patterns = patterns_of(reading.outline, iris, merged if has_dataset else None)
    except (UnboundedError, RecursionError, InputError):
        return None
    excerpt = _enough_for(patterns, minds, iris)
    is_most = excerpt.properties is None and excerpt.subjects is None
    return None if is_most and excerpt.parts & ACROSS_MINDS else excerpt


def _enough_for(patterns: list[Pattern], minds: NamedMinds, iris: Iris) -> Excerpt:
    needs, properties, mirrors = list[_Need](), set[str | None](), False
    for pattern in patterns:
        parts = {edge.part for edge in pattern.edges}
        needs += (_need(part, pattern) for part in parts)
        properties.update([pattern.property] if parts - PLAIN else ())
        mirrors |= pattern.graph is None and any(map(graphs_of, parts))

    def union(
        facet: Facet, some: Iterable[_Need], value: Callable[[str], T]
    ) -> frozenset[T] | None:
        found = [need.known.get(facet) for need in some]
        return None if None in found else frozenset(value(t.text) for f in found for t in f or ())

    on_subjects = [need for need in needs if need.part in ON_SUBJECTS]
    on_minds = [
        need
        for need in on_subjects
        if need.part not in OF_REALITY and Facet.IS_NAMED not in need.known
    ]
    depths = union(Facet.DEPTH, on_minds, _depth)
    return Excerpt(
        frozenset(need.part for need in needs),
        None if None in properties else frozenset(filter(None, properties)),
        union(Facet.SUBJECT, on_subjects, iris.name_in),
        minds,
        None if depths is None else max(depths, default=0),
        union(Facet.HOLDER, on_minds, iris.name_in),
        # A premise or a proof can hang on a record of any status.
        union(Facet.STATUS, (n for n in needs if n.part in (*OF_RECORDS, Part.PREMISES)), str),
        union(Facet.CONFLICT_KIND, (need for need in needs if need.part is Part.CONFLICTS), str),
        mirrors,
        all(Facet.IS_NAMED in need.known for need in needs if need.part is not Part.OPENING),
    )


def _need(part: Part | str, pattern: Pattern) -> _Need:
    known = pattern.subject
    if part is Part.MINDS and Facet.IS_SPOKEN_OF not in known:
        return _Need(Part.EVERY_MIND, {})
    if part in PLAIN:
        itself = {Facet.SUBJECT: known[Facet.ITSELF]} if Facet.ITSELF in known else {}
        return _Need(part, (pattern.graph or {}) | itself)
    if part not in ACROSS_MINDS:
        return _Need(part, (pattern.graph or {}) | known)
    kept = {facet: known[facet] for facet in known.keys() & _OF_ANY_MIND}
    if part is Part.CONFLICTS and Facet.CONFLICT_KIND in known:
        kinds = {token.text for token in known[Facet.CONFLICT_KIND]}
        if kinds <= _OF_SINGLE_AGENTS:
            kept[Facet.DEPTH] = frozenset({Token("number", "1")})
        elif kinds <= _AT_ONE_DEPTH and Facet.CAMP_DEPTH in known:
            kept[Facet.DEPTH] = known[Facet.CAMP_DEPTH]
    return _Need(part, kept)


def _depth(text: str) -> int:
    try:
        return int(min(max(float(text), 0), MAX_CHAIN_LENGTH))
    except ValueError:  # It matches no mind.
        return 0
