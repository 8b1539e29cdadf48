"""JSON values as people type them and as Python callers pass them."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from datetime import date
from enum import Enum
from functools import lru_cache
from numbers import Integral, Number
from typing import Any

import msgspec

from tom_graph.values.errors import InputError, LimitError, did_you_mean
from tom_graph.values.limits import MAX_ITEM_BYTES, MAX_NESTING
from tom_graph.values.names import clean_name
from tom_graph.values.terms import Value
from tom_graph.values.time import Time

PREDICATE_CLASSES = ("is", "has", "can", "located_in", "performs")
"""MPAI's own predicates. Any other is a domain predicate."""

_BOOLEANS = {"true": True, "false": False, "yes": True, "no": False}
_SEPARATORS = re.compile(r"[\s_\u2010-\u2015-]")
_LARGEST_INTEGER = (1 << 63) - 1


def too_large() -> LimitError:
    return LimitError(f"is larger than the limit of {MAX_ITEM_BYTES:,} bytes for one item")


def too_deep(limit: int = MAX_NESTING) -> LimitError:
    return LimitError(f"nests deeper than the limit of {limit} levels")


def field_in(parent: str, key: object) -> str:
    """The path of a member, or of a list's element: `Justifications[0].type`."""
    if isinstance(key, int):
        return f"{parent}[{key}]"
    return f"{parent}.{key}" if parent else str(key)


def plain_json(value: object, field: str = "", depth: int = 0) -> Any:
    """A copy that holds only JSON's own types, with finite numbers and whole characters."""
    if depth > MAX_NESTING:
        raise too_deep()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Enum):
        return plain_json(value.value, field, depth)
    if isinstance(value, str):
        return as_text(value, field)
    if isinstance(value, Mapping):
        return {
            as_text(str(key), field): plain_json(member, field_in(field, str(key)), depth + 1)
            for key, member in value.items()
        }
    if isinstance(value, Number):
        return as_number(value, field)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Time):
        return value.plain()
    if isinstance(value, list | tuple | set | frozenset):
        return [plain_json(e, field_in(field, i), depth + 1) for i, e in enumerate(as_list(value))]
    fix = "Use text, a number, a boolean, a list or a dict."
    raise InputError("cannot be written as JSON", field=field, value=value, fix=fix)


def json_bytes(value: object) -> bytes:
    try:
        return msgspec.json.encode(value)
    except (TypeError, ValueError, RecursionError):
        return msgspec.json.encode(plain_json(value))


def as_list(value: object) -> list[Any] | tuple[Any, ...]:
    """One value stands for a list of one. A set is sorted, so that runs agree."""
    if isinstance(value, list | tuple):
        return value
    return sorted(value, key=str) if isinstance(value, set | frozenset) else [value]


def as_text(value: object, field: str) -> str:
    if not isinstance(value, str):
        raise InputError("must be text", field=field, value=value, fix="Put it in quotes.")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise InputError("holds half of a surrogate pair", field=field, value=value) from None
    return str(value)


def as_id(value: object, field: str) -> str:
    """A name, for which logs often give a serial number."""
    return clean_name(str(value) if type(value) is int else value, field)


def as_number(value: Any, field: str) -> float:
    if isinstance(value, str | Number) and not isinstance(value, bool):
        try:
            if isinstance(value, Integral) or (isinstance(value, str) and value.isdecimal()):
                return int(value)
            if math.isfinite(number := float(value)):  # type: ignore[arg-type]
                return number
        except (TypeError, ValueError):
            pass
    fix = "Write digits with a decimal point, such as 0.9."
    raise InputError("must be a finite number", field=field, value=value, fix=fix)


def as_boolean(value: object, field: str) -> bool:
    if isinstance(value, bool):
        return value
    if isinstance(value, str) and (word := value.strip().lower()) in _BOOLEANS:
        return _BOOLEANS[word]
    raise InputError("must be a boolean", field=field, value=value, fix="Write true or false.")


def as_value(value: object, field: str) -> Value:
    """The object of a proposition."""
    if isinstance(value, str):
        return clean_name(value, field)
    if isinstance(value, bool):
        return value
    if isinstance(value, date):
        return value.isoformat()
    if not isinstance(value, Number):
        fix = "Give one value; several need an item each."
        raise InputError("must be text, a number or a boolean", field=field, value=value, fix=fix)
    number = as_number(value, field)
    return str(number) if isinstance(number, int) and abs(number) > _LARGEST_INTEGER else number


def as_choice(value: object, choices: Collection[str], field: str) -> str:
    """A member of an enumeration, in any letter case and with any hyphens."""
    word = str(value).lower() if isinstance(value, bool) else value
    if isinstance(word, str) and (choice := spelt_like(word, choices)):
        return choice
    listed = f"Use one of: {', '.join(choices)}."
    nearest = did_you_mean(word, choices) if isinstance(word, str) else None
    fix = f"{nearest} {listed}" if nearest else listed
    raise InputError("is not an allowed value", field=field, value=value, fix=fix)


def spelt_like(word: str, choices: Collection[str]) -> str | None:
    """The choice that differs from a word only in letter case, spaces and hyphens."""
    if word in choices:
        return word
    folded = _folded(word)
    return next((choice for choice in choices if _folded(choice) == folded), None)


def unknown_key(key: object, known: Iterable[str], parent: str = "") -> InputError:
    keys = list(known)
    fix = did_you_mean(str(key), keys) or f"The keys here are: {', '.join(keys)}."
    return InputError("is an unknown key", field=field_in(parent, str(key)), fix=fix)


def misspelt(field: str, value: object, meant: object) -> InputError:
    fix = f"Write {json_bytes(meant).decode()}."
    return InputError("is not spelt as it should be", field=field, value=value, fix=fix)


def missing_key(key: str, parent: str = "") -> InputError:
    return InputError("is required", field=field_in(parent, key), fix="Add it.")


@lru_cache(maxsize=1024)
def _folded(word: str) -> str:
    return _SEPARATORS.sub("", word).casefold()
