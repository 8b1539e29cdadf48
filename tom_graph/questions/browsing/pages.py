"""Searches that can stop when their time is up and go on later, and pages of what they found."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf
from typing import Generic, TypeVar

from cachetools import LRUCache
from msgspec import Struct

from tom_graph.engine.scope import Scope
from tom_graph.engine.view import FEW_AGENTS
from tom_graph.formats.json_values import as_list
from tom_graph.reasoning.derivation import DEFAULT_DEPTH
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.errors import require_count
from tom_graph.values.names import Chain

T = TypeVar("T")

Search = Iterator[Iterable[T]]
"""What each step finds, which may be nothing."""

_MOST_KEPT = 8
_SECONDS_ONCE_FULL = 0.03


class Page(Struct, Generic[T], frozen=True):
    items: list[T]
    first: int
    """The number of the first of them, from 0."""
    total: int
    searching: bool
    """Time ran out, so `total` is only what was found so far. Asking again goes further."""

    @property
    def more(self) -> bool:
        return self.first + len(self.items) < self.total


class Found(Struct, Generic[T]):
    items: list[T]
    rest: Search[T] | None

    def page(self, first: int, count: int, keep: Callable[[T], bool] | None = None) -> Page[T]:
        return page_of(self.items, first, count, keep, searching=self.rest is not None)


def page_of(
    items: list[T],
    first: int,
    count: int,
    keep: Callable[[T], bool] | None = None,
    *,
    searching: bool = False,
) -> Page[T]:
    """It moves as little as it must to hold the item to `keep`, or to hold anything."""
    if count and not searching and first >= len(items):
        first = max(0, len(items) - 1) // count * count
    if count and keep and not any(map(keep, items[first : first + count])):
        place = next((number for number, item in enumerate(items) if keep(item)), first)
        first = min(max(first, place - count + 1), place)
    return Page(items[first : first + count], first, len(items), searching)


def search(
    reasoner: Reasoner,
    question: object,
    begin: Callable[[], Search[T]],
    wanted: int,
    seconds: float | None,
) -> Found[T]:
    """The last few searches are kept, for as long as the scenario stays as it is.

    One with a time limit ends soon after it first has the `wanted` number, so that they are shown.
    """
    recalled = reasoner.recall(search)
    kept: LRUCache[object, Found[T]] = (
        recalled if isinstance(recalled, LRUCache) else LRUCache(_MOST_KEPT)
    )
    found = kept.pop(question) if question in kept else Found([], begin())
    deadline = inf if seconds is None else time.thread_time() + seconds
    hurries = seconds is not None and len(found.items) < wanted
    while found.rest:
        if (step := next(found.rest, None)) is None:
            found.rest = None
        else:
            found.items.extend(step)
        if hurries and len(found.items) >= wanted:
            hurries, deadline = False, min(deadline, time.thread_time() + _SECONDS_ONCE_FULL)
        if time.thread_time() >= deadline:
            break
    kept[question] = found
    reasoner.remember(search, kept, reasoner.scenario.now())
    return found


def quick_depth(reasoner: Reasoner) -> int:
    """How deep to follow events while somebody waits at a screen."""
    scenario = reasoner.scenario
    is_crowd = scenario.clearance.sees_reality and len(scenario.agents()) > FEW_AGENTS
    return 1 if is_crowd else DEFAULT_DEPTH


def mind_in_view(scope: Scope, mind: Sequence[str]) -> Chain:
    """Its names may be spelt as for `World.mind`, and one will do for a chain of one."""
    return scope.chain(as_list(mind))


def require_counts(**counts: int | None) -> None:
    for field, count in counts.items():
        if count is not None:
            require_count(count, field)
