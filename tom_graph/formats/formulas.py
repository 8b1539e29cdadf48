"""Formulas from JSON, or from the Python constructors, with every name and key checked."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from msgspec import json

from tom_graph.formats.json_values import (
    as_boolean,
    as_id,
    as_list,
    as_predicate,
    as_value,
    field_in,
    json_bytes,
    missing_key,
    read_struct,
    too_deep,
    too_large,
    unknown_key,
)
from tom_graph.values.errors import InputError, require_count
from tom_graph.values.formulas import Formula, MatterName, that
from tom_graph.values.limits import MAX_FORMULA_NESTING, MAX_ITEM_BYTES
from tom_graph.values.terms import LOCATED_IN, Json

FormulaSource = Formula | Mapping[str, Any]

_CONTENTS = ("that", "whether", "what")
# The key that tells a formula's kind, with the keys that may stand beside it.
_KINDS = {
    "subject": ("predicate", "object", "negated"),
    "not": (),
    "and": (),
    "or": (),
    "count": ("min", "max"),
    **dict.fromkeys(("knows", "believes", "common", "pooled"), _CONTENTS),
}
_HOW = 'Write {"subject": ..., "predicate": ..., "object": ...}, or lead with one of: ' + (
    f"{', '.join(list(_KINDS)[1:])}."
)


def read_formula(
    given: object, field: str = "formula", levels: int = MAX_FORMULA_NESTING
) -> Formula:
    """`levels` is how deep its JSON may nest."""
    try:
        text = json_bytes(given)
        if len(text) > MAX_ITEM_BYTES:
            raise too_large().at(field)
        return _read(text, field, levels)
    except RecursionError:
        raise too_deep(levels).at(field) from None


@lru_cache(maxsize=32)
def _read(text: bytes, field: str, levels: int) -> Formula:
    """Games say the same long thing round after round."""
    raw = json.decode(text)
    level = [raw]
    for _ in range(levels + 1):
        level = [member for each in level for member in _members(each)]
    if level:
        raise too_deep(levels).at(field)
    return _formula(raw, field)


def _members(value: object) -> Iterable[object]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def _formula(raw: object, field: str) -> Formula:
    if not isinstance(raw, dict):
        raise InputError("must be a formula", field=field, value=raw, fix=_HOW)
    raw = {key: value for key, value in raw.items() if value is not None}
    kind = next((key for key in raw if key in _KINDS), None)
    known = (kind, *_KINDS[kind]) if kind else {*_KINDS}.union(*_KINDS.values())
    for key in raw:
        if key not in known:
            if key in _KINDS:
                fix = 'Make two formulas of it, and join them with "and".'
                raise InputError(f"has both {kind!r} and {key!r}", field=field, fix=fix)
            raise unknown_key(key, sorted(known), field)
    if kind is None:
        raise InputError("is no formula", field=field, value=raw, fix=_HOW)
    if kind == "subject":
        return _proposition(raw, field)
    where = field_in(field, kind)
    if kind == "not":
        return Formula(not_=_formula(raw[kind], where))
    if _KINDS[kind] is _CONTENTS:
        return _attitude(kind, raw, field)
    parts = tuple([_formula(each, field_in(where, n)) for n, each in enumerate(as_list(raw[kind]))])
    if kind == "count":
        return _count(parts, raw, field)
    return Formula(and_=parts) if kind == "and" else Formula(or_=parts)


def _proposition(raw: Json, field: str) -> Formula:
    if "object" not in raw:
        raise missing_key("object", field)
    formula = that(
        as_id(raw["subject"], f"{field}.subject"),
        as_predicate(raw.get("predicate", LOCATED_IN), f"{field}.predicate"),
        as_value(raw["object"], f"{field}.object"),
    )
    return ~formula if as_boolean(raw.get("negated", False), f"{field}.negated") else formula


def _count(parts: tuple[Formula, ...], raw: Json, field: str) -> Formula:
    bounds = {key: raw[key] for key in ("min", "max") if key in raw}
    if not bounds:
        raise InputError("does not say how many", field=field, fix="Give `min`, `max` or both.")
    for key, bound in bounds.items():
        require_count(bound, field_in(field, key))
    if len(bounds) == 2 and bounds["min"] > bounds["max"]:
        raise InputError("is more than `max`", field=f"{field}.min", value=bounds["min"])
    return Formula(count=parts, **bounds)


def _attitude(kind: str, raw: Json, field: str) -> Formula:
    where, contents = field_in(field, kind), [key for key in _CONTENTS if key in raw]
    if len(contents) != 1:
        raise InputError("needs just one of `that`, `whether` and `what`", field=field)
    fields: dict[str, Any] = {}
    if kind in ("knows", "believes"):
        fields[kind] = as_id(raw[kind], where)
    else:
        fields[kind] = tuple(dict.fromkeys(as_id(name, where) for name in as_list(raw[kind])))
        if not fields[kind]:
            raise InputError("must name somebody", field=where)
    (key,) = contents
    content, where = raw[key], field_in(field, key)
    if key != "what":
        fields[key] = _formula(content, where)
    elif isinstance(content, dict):
        fields[key] = read_struct(MatterName, content, where)
    else:
        fix = 'Write {"subject": ..., "predicate": ...}.'
        raise InputError("must name a matter", field=where, value=content, fix=fix)
    return Formula(**fields)
