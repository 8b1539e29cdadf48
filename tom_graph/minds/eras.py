"""What is derived from a scenario stays good until its past changes. That begins a new *era*."""

from collections import defaultdict
from collections.abc import Collection
from typing import Generic, TypeVar

from tom_graph.values.time import BEGINNING

_MOST_REMEMBERED = 10_000

K = TypeVar("K")
V = TypeVar("V")


class Eras:
    __slots__ = ("_count", "_first", "_subjects", "number", "settled")

    def __init__(self) -> None:
        self.number = 0
        self.settled = BEGINNING
        """Timelines have been made up to here; an entry at or before it changes the past."""
        self._first = 0
        """The era with which `_subjects` begins."""
        self._subjects: list[Collection[str]] = []
        self._count = 0

    def end(self, subjects: Collection[str] | None = None) -> None:
        """Outdate what was derived: about some subjects, or about all."""
        self.number += 1
        if subjects is None:
            self.settled, self._first, self._subjects, self._count = BEGINNING, self.number, [], 0
            return
        self._subjects.append(subjects)
        self._count += len(subjects)
        if self._count > _MOST_REMEMBERED:
            self._first, self._subjects, self._count = self.number - 1, [subjects], 0

    def outdated_since(self, era: int) -> list[str] | None:
        """The subjects whose timelines have to be made again, or None if any may."""
        if era < self._first:
            return None
        return [name for some in self._subjects[era - self._first :] for name in some]


class Memo(Generic[K, V]):
    """What has been worked out about each subject, until an era outdates that subject."""

    __slots__ = ("_era", "_eras", "_known")

    def __init__(self, eras: Eras) -> None:
        self._eras, self._era = eras, eras.number
        self._known: defaultdict[str, dict[K, V]] = defaultdict(dict)

    def about(self, subject: str) -> dict[K, V]:
        if self._era != self._eras.number:
            outdated = self._eras.outdated_since(self._era)
            for name in list(self._known) if outdated is None else outdated:
                self._known.pop(name, None)
            self._era = self._eras.number
        return self._known[subject]
