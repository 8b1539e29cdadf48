"""Copying a loaded scenario's indexes, which is far quicker than loading them again."""

from copy import copy
from typing import Any, TypeVar

T = TypeVar("T")


class Index:
    """Made of dicts, sets and lists that grow. What its lists and sets hold never changes."""

    __slots__ = ()


def duplicate(value: T) -> T:
    """A copy that can grow on its own."""
    result: Any = value
    if isinstance(value, list | set):
        result = value.copy()
    elif isinstance(value, dict):
        result = {key: duplicate(member) for key, member in value.items()}
    elif isinstance(value, Index):
        result = copy(value)
        for name in type(value).__slots__ or vars(value):
            setattr(result, name, duplicate(getattr(value, name)))
    return result  # type: ignore[no-any-return]
