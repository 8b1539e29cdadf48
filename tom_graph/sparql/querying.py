"""Running a query on a world: by its text, or a saved one by its name."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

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
from tom_graph.reasoning.sparql.outline import Reading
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
from tom_graph.reports.listings import derivations
from tom_graph.sparql.edges import Part
from tom_graph.sparql.excerpts import ACROSS_MINDS, Excerpt, NamedMinds, excerpt_for
from tom_graph.sparql.index import Indexes
from tom_graph.sparql.results import Results
from tom_graph.sparql.sources import Options
from tom_graph.values.errors import (
    LimitError,
    UnknownNameError,
    did_you_mean,
    require_count,
)
from tom_graph.values.limits import MAX_CHAIN_LENGTH
from tom_graph.values.names import DEFAULT_SCENARIO, Chain
from tom_graph.values.resources import QUERIES

_NAME = re.compile(r"[a-z][a-z-]*")

indexes_of_views: WeakKeyDictionary[View, Indexes] = WeakKeyDictionary()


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
    """All that it can touch, unless that is most of the graph."""


class Found(NamedTuple):
    snapshot: Snapshot
    expires: float
    """The wall time at which it changes by itself."""
    is_whole: bool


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
    """The indexes of a journal, which are on disk if they are large."""
    for view in [view for view in indexes_of_views if view.selection.journal is journal]:
        indexes_of_views.pop(view, None)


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
    snapshot = snapshot_for(scope, needs_of(query, scope.iris, names, at, depth)).snapshot
    return shared_pool().run(query, snapshot, names)


def prefixes_of(scope: Scope) -> dict[str, str]:
    return prefixes(scope.iris, scope.scenario or DEFAULT_SCENARIO)


def needs_of(
    query: Query,
    iris: Iris,
    names: dict[str, str],
    at: When | None,
    depth: int | None,
    *,
    has_whole: bool = False,
) -> Needs:
    """With `has_whole`, the caller wants an excerpt only if that index would not do."""
    reading = Reading(tokens := tokens_of(query.text, names, query.base))
    if depth is not None:
        require_count(depth, "depth")
    sought = depth_sought(reading) if depth is None else 0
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
    excerpt = None
    if minds or sought or not has_whole:
        excerpt = excerpt_for(query, reading, named, iris)
    if minds and excerpt and excerpt.parts & {Part.EXPLANATIONS, *ACROSS_MINDS}:
        excerpt = None  # What these hold of a deeper mind is for the overlay to say.
    return Needs(at, depth, query.needs_history, sought, minds, excerpt)


def snapshot_for(scope: Scope, needs: Needs) -> Found:
    """The dataset as the journal stands."""
    options = Options(scope.scenario, needs.at, needs.sought or needs.depth, needs.history)
    with scope.engine:
        try:
            scope.require_affordable(needs.sought)
        except LimitError:
            problem = f"looks for minds at depth {needs.sought}, and there are too many of those"
            fix = "Name the ones that you need, as in `GRAPH mind:a:b:a`, or give a `depth`."
            raise LimitError(problem, field="query", fix=fix) from None
        view, excerpt = scope.view(), needs.excerpt
        indexes = indexes_of_views.get(view) or indexes_of_views.setdefault(view, Indexes())
        if excerpt and (needs.minds or not indexes.prefers_whole(scope, options, excerpt)):
            index = indexes.current(scope, options, excerpt)
            return Found(index.snapshot, index.expires, False)
        index = indexes.current(scope, options, None)
        deeper = frozenset(
            (key, chain)
            for key, chain in needs.minds
            if key in index.scenarios and view.reasoner(key).may_read(chain)
        )
        snapshot = index.with_minds(deeper, lambda minds: _overlay(scope, minds, *options[1:3]))
        return Found(snapshot, index.expires, True)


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
