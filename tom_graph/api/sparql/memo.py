"""Small results, kept for as long as the index that they came from is the current one."""

import re
import time
from collections.abc import Hashable
from weakref import WeakKeyDictionary

from tom_graph.api.handle import Handle, When
from tom_graph.api.querying import _indexes
from tom_graph.reasoning.sparql.snapshots import Snapshot

_MOST_KEPT = 128
_LARGEST_BYTES = 1 << 16
_VARIES = re.compile(r"(?:rand|now|bnode|uuid)\s*[(#]", re.IGNORECASE)


class Memo:
    """An index is one reader's, and is replaced at any change, so nothing here is ever stale."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, tuple[str, bytes]] = {}

    def recall(self, text: str, options: Hashable) -> tuple[str, bytes] | None:
        """A media type and the content."""
        return self._kept.get((text, options))

    def keep(self, text: str, options: Hashable, media_type: str, content: bytes) -> None:
        if len(text) + len(content) <= _LARGEST_BYTES and not _VARIES.search(text):
            if len(self._kept) >= _MOST_KEPT:
                del self._kept[next(iter(self._kept))]
            self._kept[text, options] = media_type, content


_memos: WeakKeyDictionary[Snapshot, Memo] = WeakKeyDictionary()


def current_memo(world: Handle, at: When | None, depth: int | None) -> Memo | None:
    """None if the index has to catch up first, or another thread has the world. It never waits."""
    engine = world._engine
    if not engine.lock.acquire(blocking=False):
        return None
    try:
        engine.catch_up()
        view = world._view()
        index = _indexes.get(view, {}).get((world._scenario, at, depth))
        if not (
            index
            and (index.epoch, index.position) == (engine.epoch, view.selection.position)
            and index.is_current(time.time())
        ):
            return None
        return _memos.setdefault(index.whole, Memo())
    finally:
        engine.lock.release()
