"""Bulk work in passes. The processor runs several short loops far quicker than one long one."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from tom_graph.values.errors import InputError

T = TypeVar("T")

ITEMS_IN_A_PASS = 64


def read_ahead(items: Iterable[T]) -> Iterator[T]:
    """A fault waits its turn, since an earlier item may yet fail at a later step."""
    items = iter(items)
    while True:
        ready: list[T] = []
        try:
            ready.extend(islice(items, ITEMS_IN_A_PASS))
        except InputError:
            yield from ready
            raise
        if not ready:
            return
        yield from ready
