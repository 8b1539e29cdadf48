"""Running a query on a world: by its text, or a saved one by its name."""

import re
import time
from collections.abc import Hashable, Iterator, MutableMapping
from contextlib import AbstractContextManager, suppress
from functools import cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from cachetools import LRUCache
from msgspec.structs import replace

from tom_graph.engine.scope import Scope, When
from tom_graph.engine.view import View
from tom_graph.findings import Derivation
from tom_graph.formats.rdf.dataset import Lifting, lift_derivation, with_listing
from tom_graph.formats.rdf.terms import prefixes
from tom_graph.reasoning.sparql.mentions import minds_named
from tom_graph.reasoning.sparql.pool import DEFAULT_SECONDS, Query, Reply, shared_pool
from tom_graph.reasoning.sparql.snapshots import Snapshot
from tom_graph.reports.listings import derivations, extent_of
from tom_graph.sparql.index import NamedMinds, QuadSource, QueryIndex
from tom_graph.sparql.results import Results
from tom_graph.values.errors import AccessError, UnknownNameError, did_you_mean
from tom_graph.values.names import DEFAULT_SCENARIO, EVERY_SCENARIO, Chain
from tom_graph.values.resources import QUERIES

_NAME = re.compile(r"[a-z][a-z-]*")

_INDEXES_KEPT = 8

# A view is one reader's, so an index holds only what that reader may see.
indexes_of_views: WeakKeyDictionary[View, MutableMapping[object, QueryIndex]] = WeakKeyDictionary()

_MOST_KEPT = 128
_LARGEST_KEPT_BYTES = 1 << 16
_LONGEST_QUERY = 1 << 12
_VARIES = re.compile(r"(?:rand|now|bnode|uuid)\s*[(#]", re.IGNORECASE)

# A snapshot is one reader's and never changes, so its results are right for as long as it lasts.
_results: WeakKeyDictionary[Snapshot, MutableMapping[Hashable, tuple[str, bytes]]] = (
    WeakKeyDictionary()
)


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
        return Results(reply.form, b"".join(reply.chunks), prefixes_of(scope))


def stream_query(
    scope: Scope, query: Query, *, at: When | None = None, depth: int | None = None
) -> AbstractContextManager[Reply]:
    names = prefixes_of(scope)
    named = minds_named(query, scope.iris, names)
    with scope.engine:
        index = _index(scope, at, depth, query.needs_history)
        deeper = frozenset(mind for mind in named if _is_deeper(scope, index, *mind))
        snapshot = index.snapshot(deeper, lambda minds: _overlay(scope, minds, at, depth))
    return shared_pool().run(query, snapshot, names)


def prefixes_of(scope: Scope) -> dict[str, str]:
    return prefixes(scope.iris, scope.scenario or DEFAULT_SCENARIO)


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


def _is_deeper(scope: Scope, index: QueryIndex, key: str, chain: Chain) -> bool:
    """Whether this is a mind that the index lacks, and that the reader may read."""
    if key in index.scenarios and len(chain) > index.scenarios[key].depth:
        with suppress(AccessError, UnknownNameError):
            scope.view().reasoner(key).check_mind(chain)
            return True
    return False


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


class WarmIndex:
    """For a caller that must not wait: an event loop."""

    def __init__(self, scope: Scope, index: QueryIndex) -> None:
        self._scope = scope
        self._snapshot = index.whole
        self._depth = index.least_depth
        self._kept = _results.setdefault(index.whole, LRUCache(_MOST_KEPT))

    def recall(self, text: str, options: Hashable) -> tuple[str, bytes] | None:
        """The media type and the content of results that were kept."""
        return self._kept.get((text, options))

    def keep(self, text: str, options: Hashable, media_type: str, content: bytes) -> None:
        if len(text) + len(content) <= _LARGEST_KEPT_BYTES and not _VARIES.search(text):
            self._kept[text, options] = media_type, content

    def start(self, query: Query) -> AbstractContextManager[Reply] | None:
        """None if a mind has to be computed for it, or no worker is ready."""
        if len(query.text) > _LONGEST_QUERY or query.needs_history:
            return None
        names = prefixes_of(self._scope)
        for _, chain in minds_named(query, self._scope.iris, names):
            if len(chain) > self._depth:
                return None
        return shared_pool().run_at_once(query, self._snapshot, names)


def warm_index(scope: Scope, at: When | None, depth: int | None) -> WarmIndex | None:
    """None if the index has to catch up first, or another thread has the world."""
    engine = scope.engine
    if not engine.lock.acquire(blocking=False):
        return None
    try:
        engine.catch_up()
        index = _valid_index(scope, at, depth)
        if index and index.position == scope.view().selection.position:
            return WarmIndex(scope, index)
        return None
    finally:
        engine.lock.release()


def stream_query_asked_at(
    asked: float, scope: Scope, query: Query, at: When | None, depth: int | None
) -> AbstractContextManager[Reply]:
    """As `stream_query`, but any index that caught up since the monotonic time `asked` will do.

    Beside a busy writer, each query in the queue would otherwise derive it again in its turn.
    """
    names = prefixes_of(scope)
    named = minds_named(query, scope.iris, names)
    with scope.engine.lock:
        index = _valid_index(scope, at, depth, query.needs_history)
        if index and index.checked >= asked:
            deeper = frozenset(mind for mind in named if _is_deeper(scope, index, *mind))
            if snapshot := index.made(deeper):
                return shared_pool().run(query, snapshot, names)
        began = time.monotonic()
        started = stream_query(scope, query, at=at, depth=depth)
        if index := _valid_index(scope, at, depth, query.needs_history):
            index.checked = began
        return started


def _valid_index(
    scope: Scope, at: When | None, depth: int | None, history: bool = False
) -> QueryIndex | None:
    """It may lack the latest items, but holds nothing that has been withdrawn or has expired."""
    kept = indexes_of_views.get(scope.view())
    index = kept.get((scope.scenario, at, depth, history)) if kept else None
    is_valid = index and index.epoch == scope.engine.epoch and index.is_current(time.time())
    return index if is_valid else None
