"""What a scenario holds in memory only grows, so a what-if can start from a cheap copy of it."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from typing import Any, TypeVar, overload

from msgspec import Struct

T = TypeVar("T")
D = TypeVar("D")


class Growing:
    """Made of dicts, sets, lists and arrays that grow. What those hold never changes."""

    __slots__ = ()


class Histories(Mapping[str, T]):
    """One for each name. All the names are known, but a history may be read only when needed."""

    __slots__ = ("_held", "_new", "_shared", "is_skimming", "read")

    def __init__(self, new: Callable[[], T]) -> None:
        self.read: Callable[[str], T] = lambda _: new()
        """Gives a whole history, as the journal has it now."""
        self.is_skimming = False
        """Whether a new name is only noted, since earlier entries have been passed over."""
        self._new = new
        self._held: dict[str, T | None] = {}
        self._shared: set[str] = set()

    def __getitem__(self, name: str) -> T:
        history = self._held[name]
        if history is None:
            history = self._held[name] = self.read(name)
        return history

    def __contains__(self, name: object) -> bool:
        return name in self._held

    def __iter__(self) -> Iterator[str]:
        return iter(self._held)

    def __len__(self) -> int:
        return len(self._held)

    @overload
    def get(self, name: str, /) -> T | None: ...
    @overload
    def get(self, name: str, /, default: T | D) -> T | D: ...
    def get(self, name: str, /, default: object = None) -> object:
        return (self._held[name] or self[name]) if name in self._held else default

    def has_none_of(self, names: Iterable[str]) -> bool:
        return self._held.keys().isdisjoint(names)

    def to_extend(self, name: str) -> T | None:
        """None if it is unread: the journal will then give the new entry with the rest."""
        if name not in self._held:
            self._held[name] = None if self.is_skimming else self._new()
        elif name in self._shared:
            self._shared.remove(name)
            self._held[name] = duplicate(self._held[name])
        return self._held[name]

    def shared(self) -> "Histories[T]":
        """A copy. Whichever of the two first extends a history takes its own."""
        other = copy(self)
        self._shared = set(self._held)
        other._held, other._shared = self._held.copy(), self._shared.copy()
        return other


def duplicate(value: T) -> T:
    """A copy that can grow on its own."""
    result: Any = value
    if isinstance(value, list | set | array):
        result = copy(value)
    elif isinstance(value, dict) and type(result) is dict:  # A shelf is shared.
        is_flat = isinstance(next(iter(value.values()), None), Struct)
        result = value.copy() if is_flat else {k: duplicate(each) for k, each in value.items()}
    elif type(result) is Histories:
        result = result.shared()
    elif isinstance(value, Growing):
        result = copy(value)
        for name in type(value).__slots__ or vars(value):
            setattr(result, name, duplicate(getattr(value, name)))
    return result  # type: ignore[no-any-return]
