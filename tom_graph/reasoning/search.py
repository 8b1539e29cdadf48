"""Searches that go no further than a page needs, and can be taken up again."""

import time
from collections.abc import Callable, Iterable, Iterator
from math import inf
from typing import Generic, TypeVar

from msgspec import Struct

from tom_graph.reasoning.reasoner import Reasoner

T = TypeVar("T")

Search = Iterator[Iterable[T]]
"""What each step finds, which may be nothing."""

_MOST_KEPT = 8


class Page(Struct, Generic[T], frozen=True):
    items: list[T]
    more: bool
    searching: bool
    """Time ran out before the page was full. Asking again takes the search further."""


def page_of(
    reasoner: Reasoner,
    question: object,
    begin: Callable[[], Search[T]],
    wanted: range,
    seconds: float | None,
) -> Page[T]:
    """The last few searches are kept, for as long as the scenario stays as it is."""
    recalled = reasoner.recall(page_of)
    kept: dict[object, tuple[Search[T], list[T]]] = recalled if isinstance(recalled, dict) else {}
    search, found = kept.pop(question) if question in kept else (begin(), [])
    deadline = inf if seconds is None else time.thread_time() + seconds
    searching = False
    while len(found) <= wanted.stop and not searching and (step := next(search, None)) is not None:
        found.extend(step)
        searching = len(found) <= wanted.stop and time.thread_time() >= deadline
    kept[question] = search, found
    reasoner.remember(page_of, dict(list(kept.items())[-_MOST_KEPT:]), reasoner.scenario.now())
    return Page(found[wanted.start : wanted.stop], len(found) > wanted.stop, searching)


def subjects_by_interest(reasoner: Reasoner) -> list[str]:
    """Things come before people, and people before containers."""
    agents, containers = reasoner.scenario.agents(), reasoner.scenario.setting.containers
    return sorted(reasoner.minds.subjects(), key=lambda name: (name in containers, name in agents))


def mentions(names: Iterable[str], part: str) -> bool:
    return part.casefold() in " ".join(names).casefold()
