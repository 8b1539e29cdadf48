"""The plain triples of a few minds, or on a few subjects, for a query that can touch no more.

A belief's plain triple is one quad, and its record fifty. So these are derived when they are
wanted, and a world that keeps changing never has to bring its whole index up to date for them.
"""

from contextlib import suppress
from math import inf
from typing import NamedTuple

from tom_graph.engine.scope import Scope, When
from tom_graph.formats.iris import Iris
from tom_graph.formats.rdf.dataset import Lifting, lift_plain
from tom_graph.reasoning.derivation import Extent
from tom_graph.reasoning.sparql.outline import Outline, Triple
from tom_graph.reasoning.sparql.pool import Query
from tom_graph.reasoning.sparql.snapshots import Snapshot
from tom_graph.reasoning.sparql.tokens import Token, dataset_in
from tom_graph.sparql.index import NamedMinds

_SUBJECTS_AT_ONCE = 2000
_MOST_MINDS = 16
# With `*` and `?` a path matches every node of a graph, and with `!` any predicate.
_BOUNDED_PATH = frozenset("/|^+()")


class Excerpt(NamedTuple):
    minds: NamedMinds = frozenset()
    """Reality is the empty chain."""
    subjects: frozenset[str] | None = None
    """None for all."""
    has_every_mind: bool = False


def excerpt_for(query: Query, tokens: list[Token], minds: NamedMinds, iris: Iris) -> Excerpt | None:
    """None unless it is sure that the query would match nothing else."""
    outline = _outline(tokens)
    if outline is None:
        return None
    has_dataset = any((query.default_graphs, query.named_graphs, *dataset_in(tokens)))
    triples = outline.triples + outline.in_graphs
    if (outline.triples and not has_dataset) or not all(_is_plain(t, iris) for t in triples):
        return None
    subjects = None
    if all(each.subject.kind == "iri" and len(each.path) == 1 for each in triples):
        subjects = frozenset(iris.name_in(each.subject.text) for each in triples)
    has_every_mind = any(graph.kind != "iri" for graph in outline.graphs)
    if not triples or (subjects is None and (has_every_mind or len(minds) > _MOST_MINDS)):
        return None
    return Excerpt(minds, subjects, has_every_mind)


def snapshot_of(
    scope: Scope, excerpt: Excerpt, at: When | None, depth: int | None
) -> tuple[Snapshot, float]:
    """With the wall time at which it changes by itself. Hold the engine."""
    view, quads, expires = scope.view(), list[bytes](), inf
    keys = scope.keys(view) if excerpt.has_every_mind else _keys_named(scope, excerpt)
    for key in keys:
        reasoner = view.reasoner(key)
        named = (chain for scenario, chain in excerpt.minds if scenario == key)
        now, minds = reasoner.instant(at), tuple(filter(reasoner.may_read, named))
        extent = Extent(depth, minds, only_named=not excerpt.has_every_mind, only_plain=True)
        subjects = sorted(excerpt.subjects or reasoner.minds.subjects())
        step = 1 if excerpt.subjects else _SUBJECTS_AT_ONCE
        for first in range(0, len(subjects), step):
            derivation = view.reasoner(key).derive(subjects[first : first + step], now, extent)
            quads.append(lift_plain(derivation, Lifting(scope.iris.base)))
            expires = min(expires, reasoner.scenario.next_boundary(now))
    return Snapshot(quads, store=scope.engine.journal.file), expires


def _outline(tokens: list[Token]) -> Outline | None:
    """None if the query could tell that a graph exists without matching a triple in it."""
    if ("word", "DESCRIBE") in tokens:
        return None
    if tokens[:2] == [("word", "CONSTRUCT"), ("mark", "{")] and ("mark", "}") in tokens:
        tokens = tokens[tokens.index(Token("mark", "}")) + 1 :]  # Its template matches nothing.
    openings = (tokens[n + 3 : n + 4] for n, each in enumerate(tokens) if each == ("word", "GRAPH"))
    if all(first and first[0].kind in ("iri", "variable") for first in openings):
        with suppress(RecursionError):
            return outline if (outline := Outline(tokens)).is_complete else None
    return None


def _is_plain(triple: Triple, iris: Iris) -> bool:
    return all(
        iris.is_domain_predicate(token.text)
        if token.kind == "iri"
        else token.kind == "mark" and token.text in _BOUNDED_PATH
        for token in triple.path
    )


def _keys_named(scope: Scope, excerpt: Excerpt) -> list[str]:
    named = {key for key, _ in excerpt.minds}
    return [key for key in scope.keys(scope.view()) if key in named] if named else []
