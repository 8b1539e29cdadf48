"""Running a query on a world: by its text, or a saved one by its name."""

import re
import time
from collections.abc import Iterator, MutableMapping
from contextlib import AbstractContextManager
from functools import cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from cachetools import LRUCache
from msgspec.structs import replace

from tom_graph.engine.scope import Scope, When
from tom_graph.engine.view import View
from tom_graph.findings import Derivation
from tom_graph.formats.iris import Iris
from tom_graph.formats.rdf.dataset import Lifting, lift_derivation, with_listing
from tom_graph.formats.rdf.terms import prefixes
from tom_graph.journal.journal import Journal
from tom_graph.reasoning.derivation import DEFAULT_DEPTH
from tom_graph.reasoning.sparql.depth import depth_sought
from tom_graph.reasoning.sparql.mentions import minds_named
from tom_graph.reasoning.sparql.pool import (
    DEFAULT_SECONDS,
    Query,
    QueryError,
    QueryMemoryError,
    Reply,
    shared_pool,
)
from tom_graph.reasoning.sparql.snapshots import Snapshot
from tom_graph.reasoning.sparql.tokens import tokens_of
from tom_graph.reports.listings import derivations, extent_of
from tom_graph.sparql.excerpts import Excerpt, excerpt_for, snapshot_of
from tom_graph.sparql.index import NamedMinds, QuadSource, QueryIndex
from tom_graph.sparql.results import Results
from tom_graph.values.errors import (
    LimitError,
    UnknownNameError,
    did_you_mean,
    require_count,
)
from tom_graph.values.limits import MAX_CHAIN_LENGTH
from tom_graph.values.names import DEFAULT_SCENARIO, EVERY_SCENARIO, Chain
from tom_graph.values.resources import QUERIES

_NAME = re.compile(r"[a-z][a-z-]*")

_INDEXES_KEPT = 8
_EXCERPTS_KEPT = 32


class _Excerpted(NamedTuple):
    epoch: int
    position: int
    snapshot: Snapshot
    expires: float


# A view is one reader's, so an index holds only what that reader may see.
indexes_of_views: WeakKeyDictionary[View, MutableMapping[object, QueryIndex]] = WeakKeyDictionary()
excerpts_of_views: WeakKeyDictionary[View, MutableMapping[object, _Excerpted]] = WeakKeyDictionary()


class Needs(NamedTuple):
    """What the dataset of a query has to hold."""

    at: When | None
    depth: int | None
    history: bool
    sought: int = 0
    """How deep the query itself looks, if that is past the default and no depth was chosen."""
    minds: NamedMinds = frozenset()
    """Those that it names, and that are deeper than the rest."""
    excerpt: Excerpt | None = None
    """All that it can touch, if that is little."""


class SavedQuery(NamedTuple):
    question: str
    """What it answers: the first line of its file."""
    text: str


@cache
def saved_queries() -> dict[str, SavedQuery]:
    files = sorted((QUERIES / "analysis").glob("*.rq"))
    texts = {file.stem: file.read_text("utf-8") for file in files}
    return {name: SavedQuery(text.splitlines()[0][2:], text) for name, text in texts.items()}


def query_text(sparql_or_name: str) -> str:
    """A saved query's text for its name, which is never valid SPARQL; other text as it is."""
    if not isinstance(sparql_or_name, str) or not _NAME.fullmatch(sparql_or_name):
        return sparql_or_name
    saved = saved_queries()
    if sparql_or_name not in saved:
        fix = did_you_mean(sparql_or_name, saved) or f"The saved ones: {', '.join(saved)}."
        raise UnknownNameError(
            "is neither SPARQL nor a saved query", value=sparql_or_name, fix=fix, field="query"
        )
    return saved[sparql_or_name].text


def drop_copies(journal: Journal) -> None:
    """The indexes and excerpts of a journal, which are on disk if they are large."""
    for kept in indexes_of_views, excerpts_of_views:
        for view in [view for view in kept if view.selection.journal is journal]:
            kept.pop(view, None)


def query(
    scope: Scope,
    sparql: str,
    *,
    at: When | None = None,
    depth: int | None = None,
    history: bool = False,
    timeout: float = DEFAULT_SECONDS,
) -> Results:
    query = Query(query_text(sparql), seconds=timeout, history=history)
    with stream_query(scope, query, at=at, depth=depth) as reply:
        content = bytearray()
        for chunk in reply.chunks:
            content += chunk
            if len(content) > query.memory:
                problem = f"has more than {query.memory >> 20} MiB of results"
                fix = "Add a LIMIT, or read them as they come with `stream_query`."
                raise QueryMemoryError(problem, field="query", fix=fix)
        return Results(reply.form, bytes(content), prefixes_of(scope))


def stream_query(
    scope: Scope, query: Query, *, at: When | None = None, depth: int | None = None
) -> AbstractContextManager[Reply]:
    names, query = prefixes_of(scope), replace(query, base=query.base or scope.iris.base)
    snapshot, _ = snapshot_for(scope, needs_of(query, scope.iris, names, at, depth))
    return shared_pool().run(query, snapshot, names)


def prefixes_of(scope: Scope) -> dict[str, str]:
    return prefixes(scope.iris, scope.scenario or DEFAULT_SCENARIO)


def needs_of(
    query: Query, iris: Iris, names: dict[str, str], at: When | None, depth: int | None
) -> Needs:
    tokens = tokens_of(query.text, names, query.base)
    if depth is not None:
        require_count(depth, "depth")
    sought = depth_sought(tokens) if depth is None else 0
    if sought is None or sought > MAX_CHAIN_LENGTH:
        raise QueryError(
            "looks for nested minds of any depth, and there is no end to those",
            field="query",
            fix="Give a `depth`, bound `tom:depth` by a number, or name each mind.",
        )
    reached = max(sought, DEFAULT_DEPTH) if depth is None else depth
    named = frozenset(minds_named(query, tokens, iris))
    minds = frozenset(mind for mind in named if len(mind[1]) > reached)
    sought = sought if sought > DEFAULT_DEPTH else 0
    excerpt = None if sought else excerpt_for(query, tokens, named, iris)
    return Needs(at, depth, query.needs_history, sought, minds, excerpt)


def snapshot_for(scope: Scope, needs: Needs) -> tuple[Snapshot, float]:
    """The dataset as the journal stands, and the wall time at which it changes by itself."""
    at, depth = needs.at, needs.sought or needs.depth
    with scope.engine:
        if needs.excerpt and (needs.minds or not _is_indexed(scope, needs)):
            return _excerpt(scope, needs.excerpt, at, depth)
        try:
            scope.require_affordable(needs.sought)
        except LimitError:
            problem = f"looks for minds at depth {needs.sought}, and there are too many of those"
            fix = "Name the ones that you need, as in `GRAPH mind:a:b:a`, or give a `depth`."
            raise LimitError(problem, field="query", fix=fix) from None
        index = _index(scope, at, depth, needs.history)
        deeper = frozenset(
            (key, chain)
            for key, chain in needs.minds
            if key in index.scenarios and scope.view().reasoner(key).may_read(chain)
        )
        return index.snapshot(
            deeper, lambda minds: _overlay(scope, minds, at, depth)
        ), index.expires


def _is_indexed(scope: Scope, needs: Needs) -> bool:
    view = scope.view()
    index = indexes_of_views.get(view, {}).get((scope.scenario, *needs[:3]))
    return index is not None and _is_current(index, scope)


def _is_current(index: QueryIndex | _Excerpted, scope: Scope) -> bool:
    state = scope.engine.epoch, scope.view().selection.position
    return (index.epoch, index.position) == state and time.time() < index.expires


def _excerpt(
    scope: Scope, excerpt: Excerpt, at: When | None, depth: int | None
) -> tuple[Snapshot, float]:
    view, options = scope.view(), (scope.scenario, at, depth, excerpt)
    kept = excerpts_of_views.setdefault(view, LRUCache(_EXCERPTS_KEPT))
    found = kept.get(options)
    if found is None or not _is_current(found, scope):
        state = scope.engine.epoch, view.selection.position
        found = kept[options] = _Excerpted(*state, *snapshot_of(scope, excerpt, at, depth))
    return found.snapshot, found.expires


def _index(scope: Scope, at: When | None, depth: int | None, history: bool) -> QueryIndex:
    """The index for these options, caught up with the journal."""
    engine, view = scope.engine, scope.view()
    kept = indexes_of_views.setdefault(view, LRUCache(_INDEXES_KEPT))
    options = scope.scenario, at, depth, history
    index, position = kept.pop(options, None), view.selection.position
    if index is None or index.epoch != engine.epoch:
        index = QueryIndex(engine.epoch)
    elif index.position != position:
        added = {entry.item.scenario for entry in engine.journal.between(index.position, position)}
        index.changed |= added if scope.scenario is None else added & {scope.scenario}
        if EVERY_SCENARIO in added:
            index = QueryIndex(engine.epoch)
    index.position = position
    if not index.is_current(time.time()):
        index.catch_up(QuadSource(scope, at, extent_of(depth, history=history)))
    kept[options] = index
    return index


def _overlay(
    scope: Scope, minds: NamedMinds, at: When | None, depth: int | None
) -> Iterator[bytes]:
    lifting = Lifting(scope.iris.base, mirrors=True)
    for key in {key for key, _ in minds}:
        chains = {chain for scenario, chain in minds if scenario == key}
        derived = derivations(scope.of_scenario(key), at=at, depth=depth, minds=chains)
        lifted = (lift_derivation(_only(chains, each), lifting) for each in derived)
        yield from with_listing(lifted, lifting)


def _only(chains: set[Chain], derivation: Derivation) -> Derivation:
    """What the index lacks of some minds. It has their given records already."""
    return replace(
        derivation,
        findings=[each for each in derivation.findings if each.mind in chains and not each.entry],
        facts=[],
        conflicts=[each for each in derivation.conflicts if not chains.isdisjoint(each.minds)],
    )
