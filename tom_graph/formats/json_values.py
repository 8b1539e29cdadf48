"""JSON as people type it and as Python callers pass it: single values, and whole structs.

A struct's reader is put together from its type annotations, so a new field needs no code here.
"""

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from datetime import date
from enum import Enum
from functools import cache, lru_cache
from numbers import Integral, Number
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec import inspect as types

from tom_graph.values.errors import InputError, LimitError, did_you_mean
from tom_graph.values.limits import MAX_ITEM_BYTES, MAX_NESTING
from tom_graph.values.meaning import Value, value_text
from tom_graph.values.names import chain_of, clean_name
from tom_graph.values.terms import Json, Proposition
from tom_graph.values.time import Time, parse_time

PREDICATE_CLASSES = ("is", "has", "can", "located_in", "performs")
"""MPAI's own predicates. Any other is a domain predicate."""

_BOOLEANS = {"true": True, "false": False, "yes": True, "no": False}
_SEPARATORS = re.compile(r"[\s_\u2010-\u2015-]")
_VALUE_KEYS = {"value": "object", "unit": "unit", "datatype": "datatype", "language": "language"}
_VALUE_KEYS |= {"@value": "object", "@type": "datatype", "@language": "language"}
_LARGEST_INTEGER = (1 << 63) - 1

Reader = Callable[[Any, str], Any]
S = TypeVar("S", bound=Struct)

# Any other text is a name.
_PROSE = frozenset(
    {"consent", "description", "note", "query", "quote", "reason", "retention", "text"}
)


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
    value = _unboxed(value)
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
    is_serial = type(value) not in (str, bool) and isinstance(value, Integral)
    return clean_name(str(value) if is_serial else value, field)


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


def _unboxed(value: object) -> object:
    """NumPy's booleans are no `bool`, and no number either."""
    return bool(value) if getattr(getattr(value, "dtype", None), "kind", "") == "b" else value


def as_boolean(value: object, field: str) -> bool:
    value = _unboxed(value)
    if isinstance(value, bool):
        return value
    if isinstance(value, str) and (word := value.strip().lower()) in _BOOLEANS:
        return _BOOLEANS[word]
    raise InputError("must be a boolean", field=field, value=value, fix="Write true or false.")


def as_value(value: object, field: str) -> Value:
    """The object of a proposition."""
    if isinstance(value, str):
        return clean_name(value, field)
    if isinstance(value := _unboxed(value), bool):
        return value
    if isinstance(value, date):
        return value.isoformat()
    if not isinstance(value, Number):
        fix = "Give one value; several need an item each."
        raise InputError("must be text, a number or a boolean", field=field, value=value, fix=fix)
    number = as_number(value, field)
    return str(number) if _is_too_large(number) else number


def value_parts(value: Mapping[str, Any], field: str) -> dict[str, Any]:
    """A quantity, or a JSON-LD value object, as `object`, `unit`, `datatype` and `language`."""
    parts = {_VALUE_KEYS.get(str(key).lower(), ""): member for key, member in value.items()}
    if "" in parts or "object" not in parts:
        fix = 'Write {"value": 70, "unit": "kg"}, or {"@value": "hola", "@language": "es"}.'
        raise InputError("is no quantity and no literal", field=field, value=value, fix=fix)
    return parts


def object_fields(claim: Proposition) -> Json:
    """Its object as an event has it, with the `unit`, `datatype` or `language` that it needs."""
    fields: Json = {"object": claim.object}
    if literal := claim.literal:
        if value_text(claim.object) != literal.text or _is_too_large(claim.object):
            fields["object"] = literal.text
        fields |= (
            {"language": literal.language} if literal.language else {"datatype": literal.datatype}
        )
    return fields | {"unit": claim.unit} if claim.unit else fields


def capitalised(fields: Json) -> Json:
    """Those of an event, as a record's `Proposition` spells them."""
    return {key.capitalize(): value for key, value in fields.items()}


def _is_too_large(value: Value) -> bool:
    return isinstance(value, int) and abs(value) > _LARGEST_INTEGER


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
    key = folded(word)
    return next((choice for choice in choices if folded(choice) == key), None)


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
def folded(word: str) -> str:
    return _SEPARATORS.sub("", word).casefold()


def read_struct(struct: type[S], raw: Mapping[str, Any], parent: str = "", **read: Any) -> S:
    """The struct that a dict spells. `read` holds the fields that the caller has read itself."""
    readers, required, renamed = _plan(struct)
    for key, value in raw.items():
        if (reader := readers.get(key)) is None:
            raise unknown_key(key, readers, parent)
        if value is not None:
            read[key] = reader(value, f"{parent}.{key}" if parent else key)
    for key in required:
        if key not in read:
            raise missing_key(key, parent)
    for key, name in renamed:
        if key in read:
            read[name] = read.pop(key)
    return struct(**read)


def struct_faults(struct: type[Struct], raw: Mapping[str, Any]) -> Iterator[InputError]:
    """Every fault of a dict, and every number, boolean or choice that reading would respell."""
    readers, required, _ = _plan(struct)
    yield from (missing_key(key) for key in required if raw.get(key) is None)
    for key, value in raw.items():
        if key not in readers:
            yield unknown_key(key, readers)
        elif value is not None:
            try:
                read = readers[key](value, key)
            except InputError as fault:
                yield fault
                continue
            if isinstance(read, str | int | float) and read != value:
                yield misspelt(key, value, read)


def as_predicate(value: object, field: str) -> str:
    name = clean_name(value, field)
    return spelt_like(name, PREDICATE_CLASSES) or name


STRUCT_READERS: dict[type, Reader] = {Time: parse_time}
"""For the structs that are not read field by field."""

_BY_NAME: dict[str, Reader] = {
    "id": as_id,
    "target": as_id,
    "predicate": as_predicate,
    "mind": lambda value, field: chain_of(as_list(value), field),
}


@cache
def _plan(struct: type[Struct]) -> tuple[dict[str, Reader], list[str], list[tuple[str, str]]]:
    """Each key's reader; the required keys; and those that Python keeps for itself, such as `in`,
    each with its field."""
    described = types.type_info(struct)
    assert isinstance(described, types.StructType)
    fields = described.fields
    readers = {f.encode_name: _BY_NAME.get(f.name) or _reader(f.type, f.name) for f in fields}
    required = [f.encode_name for f in fields if f.required]
    return readers, required, [(f.encode_name, f.name) for f in fields if f.encode_name != f.name]


def _reader(type_: types.Type, name: str) -> Reader:
    match type_:
        case types.StrType():
            return as_text if name in _PROSE else as_id
        case types.BoolType():
            return as_boolean
        case types.FloatType() | types.IntType():
            return _number_reader(type_)
        case types.LiteralType(values=choices):
            words = [str(choice) for choice in choices]
            return lambda value, field: as_choice(value, words, field)
        case types.EnumType(cls=enumeration):
            words = [member.value for member in enumeration]
            return lambda value, field: enumeration(as_choice(value, words, field))
        case types.VarTupleType(item_type=element, min_length=least):
            return _tuple_reader(_reader(element, name), least or 0)
        case types.DictType(value_type=member):
            return _dict_reader(_reader(member, name))
        case types.StructType(cls=struct):
            if struct in STRUCT_READERS:
                return STRUCT_READERS[struct]
            return lambda value, field: read_struct(struct, _as_dict(value, field), field)
        case types.UnionType(types=members):
            present = [member for member in members if not isinstance(member, types.NoneType)]
            return _reader(present[0], name) if len(present) == 1 else as_value
    return plain_json


def _number_reader(type_: types.FloatType | types.IntType) -> Reader:
    kind = float if isinstance(type_, types.FloatType) else int
    least, most = type_.ge, type_.le

    def read(value: object, field: str) -> float:
        number = as_number(value, field)
        if (least is not None and number < least) or (most is not None and number > most):
            fix = f"Give a number from {least or 0:g}{'' if most is None else f' to {most:g}'}."
            raise InputError("is out of range", field=field, value=value, fix=fix)
        try:
            return msgspec.convert(number, kind, strict=False)
        except msgspec.ValidationError:
            raise InputError("must be a whole number", field=field, value=value) from None

    return read


def _tuple_reader(element: Reader, least: int) -> Reader:
    def read(value: object, field: str) -> tuple[Any, ...]:
        if type(value) is str:
            elements: tuple[Any, ...] = (element(value, field),)
        else:
            elements = tuple([element(each, field) for each in as_list(value)])
        if len(elements) < least:
            raise InputError(f"must list at least {least}", field=field, value=value)
        return elements

    return read


def _dict_reader(member: Reader) -> Reader:
    return lambda value, field: {
        clean_name(key, field): None if each is None else member(each, f"{field}.{key}")
        for key, each in _as_dict(value, field).items()
    }


def _as_dict(value: object, field: str) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError("must be an object", field=field, value=value)
    return value
