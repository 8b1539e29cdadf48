"""How many entries each subject has, counted once and then only for what has been added."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from cachetools import LRUCache

_MOST_KEPT = 32
_WHOLE = {
    False: "entries WHERE subject NOTNULL",
    True: "entries INDEXED BY events_by_instant WHERE is_event",
}
_LATELY = {
    False: "entries NOT INDEXED WHERE subject NOTNULL",
    True: "entries NOT INDEXED WHERE is_event",
}
_COUNT = "SELECT subject, count(*) FROM {} AND scenario = ? AND {} GROUP BY subject"


class Census:
    """It has to be cleared whenever an entry goes, or is filed anew."""

    def __init__(self) -> None:
        self._kept: LRUCache[tuple[str, bool], tuple[int, Counter[Any]]] = LRUCache(_MOST_KEPT)

    def clear(self) -> None:
        self._kept.clear()

    def count(
        self,
        rows: Callable[[str, str, Sequence[object]], list[Any]],
        scenario: str,
        position: int,
        only_events: bool,
    ) -> Counter[Any]:
        """Up to a position. Events that have no subject are counted under None."""
        counted, counts = self._kept.get((scenario, only_events), (0, Counter()))
        if abs(position - counted) >= counts.total():
            sql = _COUNT.format(_WHOLE[only_events], "seq <= ?")
            counts = Counter(dict(rows(scenario, sql, (scenario, position))))
        elif position != counted:
            sql = _COUNT.format(_LATELY[only_events], "seq > ? AND seq <= ?")
            between = Counter(dict(rows(scenario, sql, (scenario, *sorted((counted, position))))))
            counts = counts + between if position > counted else counts - between
        self._kept[scenario, only_events] = position, counts
        return counts
