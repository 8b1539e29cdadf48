"""A tolerant reader for any struct, put together from its type annotations."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec import inspect as types

from tom_graph.formats import json_values as values
from tom_graph.values.errors import InputError
from tom_graph.values.names import chain_of, clean_name
from tom_graph.values.time import Time, parse_time

Reader = Callable[[Any, str], Any]
S = TypeVar("S", bound=Struct)

# Any other text is a name.
_PROSE = frozenset({"consent", "description", "note", "query", "reason", "retention", "text"})


def read_struct(struct: type[S], raw: Mapping[str, Any], parent: str = "", **read: Any) -> S:
    """The struct that a dict spells. `read` holds the fields that the caller has read itself."""
    readers, required = _plan(struct)
    for key, value in raw.items():
        if (reader := readers.get(key)) is None:
            raise values.unknown_key(key, readers, parent)
        if value is not None:
            read[key] = reader(value, f"{parent}.{key}" if parent else key)
    for key in required:
        if key not in read:
            raise values.missing_key(key, parent)
    return struct(**read)


def struct_faults(struct: type[Struct], raw: Mapping[str, Any]) -> Iterator[InputError]:
    """Every fault of a dict, and every number, boolean or choice that reading would respell."""
    readers, required = _plan(struct)
    yield from (values.missing_key(key) for key in required if raw.get(key) is None)
    for key, value in raw.items():
        if key not in readers:
            yield values.unknown_key(key, readers)
        elif value is not None:
            try:
                read = readers[key](value, key)
            except InputError as fault:
                yield fault
                continue
            if isinstance(read, str | int | float) and read != value:
                yield values.misspelt(key, value, read)


def _as_predicate(value: object, field: str) -> str:
    name = clean_name(value, field)
    return values.spelt_like(name, values.PREDICATE_CLASSES) or name


_BY_NAME: dict[str, Reader] = {
    "id": values.as_id,
    "target": values.as_id,
    "predicate": _as_predicate,
    "mind": lambda value, field: chain_of(values.as_list(value), field),
}


@cache
def _plan(struct: type[Struct]) -> tuple[dict[str, Reader], tuple[str, ...]]:
    described = types.type_info(struct)
    assert isinstance(described, types.StructType)
    readers = {f.name: _BY_NAME.get(f.name) or _reader(f.type, f.name) for f in described.fields}
    return readers, tuple(field.name for field in described.fields if field.required)


def _reader(type_: types.Type, name: str) -> Reader:
    match type_:
        case types.StrType():
            return values.as_text if name in _PROSE else clean_name
        case types.BoolType():
            return values.as_boolean
        case types.FloatType() | types.IntType():
            return _number_reader(type_)
        case types.LiteralType(values=choices):
            words = [str(choice) for choice in choices]
            return lambda value, field: values.as_choice(value, words, field)
        case types.EnumType(cls=enumeration):
            words = [member.value for member in enumeration]
            return lambda value, field: enumeration(values.as_choice(value, words, field))
        case types.VarTupleType(item_type=element, min_length=least):
            return _tuple_reader(_reader(element, name), least or 0)
        case types.DictType(value_type=member):
            return _dict_reader(_reader(member, name))
        case types.StructType(cls=struct):
            if struct is Time:
                return parse_time
            return lambda value, field: read_struct(struct, _as_dict(value, field), field)
        case types.UnionType(types=members):
            present = [member for member in members if not isinstance(member, types.NoneType)]
            return _reader(present[0], name) if len(present) == 1 else values.as_value
    return values.plain_json


def _number_reader(type_: types.FloatType | types.IntType) -> Reader:
    kind = float if isinstance(type_, types.FloatType) else int
    least, most = type_.ge, type_.le

    def read(value: object, field: str) -> float:
        number = values.as_number(value, field)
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
        elements = tuple([element(each, field) for each in values.as_list(value)])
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
