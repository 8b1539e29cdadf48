"""The canonical table form of a record, from either form or a mix of them.

What people type is respelt by a walk that follows the schema, so a new field needs no code. What
the walk cannot mend it leaves for the schema to refuse.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from tom_graph.formats.json_values import (
    PREDICATE_CLASSES,
    as_boolean,
    as_choice,
    as_id,
    as_list,
    as_number,
    capitalised,
    field_in,
    plain_json,
    spelt_like,
    unknown_key,
    value_parts,
)
from tom_graph.formats.mpai.schema_form import from_schema_form, unworded
from tom_graph.formats.mpai.schemas import (
    HEADER,
    IMPLIED,
    category_of,
    class_of,
    contradiction,
    gate,
    schema_faults,
    schema_of,
)
from tom_graph.values.errors import InputError
from tom_graph.values.terms import Json
from tom_graph.values.time import OPEN_END, parse_span, plain_span

_NESTED = "Proposition"
"""The key under which the official schema lets a proposition repeat itself."""


def canonical_record(raw: Json) -> Json:
    """A record in the table form, with the fields that its status implies.

    A record that is canonical already is returned as it is, not copied.
    """
    return with_implied(in_table_form(raw))


def in_table_form(raw: Json) -> Json:
    raw = unworded(raw)
    if "Entity" in raw or "DataXMData" in raw:
        raw = from_schema_form(raw)
    if _is_tidy(raw):
        return raw
    table = {"Header": HEADER} | _respelt_record(plain_json(raw))
    # MPAI's conditions are judged once the absent fields have been filled in.
    for fault in schema_faults(without(table, "EpistemicStatus"), "table"):
        raise fault
    return table


def with_implied(table: Json) -> Json:
    status = table.get("EpistemicStatus", "")
    absent = {} if "Belief" in table else {"Belief": status != "unknown"}
    if status in IMPLIED:
        for key, implied in IMPLIED[status].items():
            if key not in table:
                absent[key] = implied
            elif table[key] != implied:
                raise contradiction(status, key, table[key])
        if status == "known" and not table.get("Justifications"):
            return table | absent | {"Justifications": [assigned_justification()]}
    return table | absent if absent else table


def assigned_justification() -> Json:
    return {"type": "other", "strength": 1, "note": "The record was given as known."}


def without(members: Json, *keys: str) -> Json:
    return {key: member for key, member in members.items() if key not in keys}


def _is_tidy(raw: Json) -> bool:
    """It passes the schema, and has none of the spellings that pass but need a closer look."""
    try:
        if not gate("table")(raw):
            return False
    except ValueError:  # It holds a Python value that JSON lacks, such as a datetime.
        return False
    for prediction in raw.get("Predictions", ()):
        if not _is_tidy_claim(prediction.get("proposition", "")):
            return False
    return _is_tidy_claim(raw["Proposition"])


def _is_tidy_claim(claim: Json | str) -> bool:
    if isinstance(claim, str):
        return True
    if not _is_tidy_predicate(claim["PredicateClass"]):
        return False
    if "Predicate" in claim and not _is_tidy_predicate(claim["Predicate"]):
        return False
    known = _claim_keys()
    return claim.keys() <= known or not any(
        key == _NESTED or spelt_like(key, known) for key in claim.keys() - known
    )


@lru_cache(maxsize=1024)
def _is_tidy_predicate(word: str) -> bool:
    return spelt_like(word, PREDICATE_CLASSES) in (None, word)


@cache
def _claim_keys() -> frozenset[str]:
    return frozenset(schema_of("table")["$defs"]["Proposition"]["properties"])


def _respelt_record(record: Json) -> Json:
    return _object(record, schema_of("table"), "")


def _respelt(value: Any, schema: Json, field: str) -> Any:
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        schema = _definition(name)
        if name in _BY_DEFINITION:
            return _BY_DEFINITION[name](value, field)
    if "enum" in schema:
        return as_choice(value, schema["enum"], field)
    if "anyOf" in schema:
        return _alternative(value, schema["anyOf"], field)
    match schema["type"]:
        case "object" if "properties" in schema and isinstance(value, dict):
            return _object(value, schema, field)
        case "array":
            return [
                _respelt(element, schema["items"], field_in(field, index))
                for index, element in enumerate(as_list(value))
            ]
        case "number" | "integer":
            return as_number(value, field)
        case "boolean":
            return as_boolean(value, field)
    return value


def _definition(name: str) -> Json:
    definition: Json = schema_of("table")["$defs"][name]
    return definition


def _object(value: Json, schema: Json, parent: str) -> Json:
    properties = schema["properties"]
    members = {}
    for key, member in value.items():
        if key == "Confidence" and "confidence" in properties and "confidence" not in value:
            key = "confidence"
        if key not in properties:
            if "additionalProperties" in schema:
                raise _misplaced(key, parent) or unknown_key(key, properties, parent)
            members[key] = member
        elif member is not None:
            members[key] = _respelt(member, properties[key], field_in(parent, key))
    return members


def _misplaced(key: str, parent: str) -> InputError | None:
    """For a key that just one other part of a record has."""
    record = schema_of("table")
    homes = [f"`{name}`" for name, part in record["properties"].items() if key in _keys_of(part)]
    homes += ["the record itself"] * (key in _keys_of(record))
    if len(homes) != 1:
        return None
    fix = f"It belongs in {homes[0]}."
    return InputError("is an unknown key", field=field_in(parent, key), fix=fix)


def _keys_of(schema: Json) -> set[str]:
    if "$ref" in schema:
        return _keys_of(_definition(schema["$ref"].rpartition("/")[2]))
    return set(schema.get("properties", ())).union(*map(_keys_of, schema.get("anyOf", ())))


def _alternative(value: object, alternatives: list[Json], field: str) -> Any:
    """Only a list or an object has anything to respell; the schema judges the rest."""
    kind = "array" if isinstance(value, list) else "object" if isinstance(value, dict) else None
    for alternative in alternatives:
        name = alternative.get("$ref", "").rpartition("/")[2]
        if name == "Time" and isinstance(value, dict) and "SimpleTimeData" in value:
            continue
        if (_definition(name) if name else alternative)["type"] == kind:
            return _respelt(value, alternative, field)
    return value


def _when(value: Any, field: str) -> Any:
    if isinstance(value, dict) and value and {key.lower() for key in value} <= {"start", "end"}:
        ends = {key.lower(): end for key, end in value.items()}
        value = [ends.get("start"), ends.get("end")]
    if isinstance(value, list) and len(value) == 2:
        value = "/".join(OPEN_END if end is None else str(_when(end, field)) for end in value)
    span = parse_span(value, field)
    if isinstance(value, dict):
        whole = _alternative(value, _definition("When")["anyOf"], field)
        # Half an MPAI time object, such as {"Data": ...}, has nothing else worth keeping.
        return whole if "Header" in value else plain_span(span)
    return value if gate("table", "When")(value) else plain_span(span)


def _proposition(value: Json, field: str) -> Json:
    flat = _proposition_fields(value, field)
    nested = flat.pop(_NESTED, None)
    stood_alone = "Subject" not in flat
    if nested is not None:
        if not isinstance(nested, dict):
            raise InputError("must be an object", field=f"{field}.{_NESTED}", value=nested)
        nested = _proposition_fields(nested, f"{field}.{_NESTED}")
        for key, member in nested.items():
            if flat.setdefault(key, member) != member:
                problem = f"disagrees with {field}.{key}, which is {flat[key]!r}"
                path = f"{field}.{_NESTED}.{key}"
                raise InputError(problem, field=path, value=member, fix="Keep one of them.")
        flat.pop(_NESTED, None)
        if not stood_alone and gate("schema", "NestedProposition")(nested):
            flat[_NESTED] = nested
    return fill_proposition(flat)


def fill_proposition(flat: Json) -> Json:
    """Add what MPAI requires of a proposition and people leave out."""
    if "Predicate" in flat:
        flat.setdefault("PredicateClass", class_of(flat.get("PredicateCategory", "")))
    flat.setdefault("PredicateCategory", category_of(flat.get("PredicateClass", "")))
    flat.setdefault("Domain", "PhysicalWorld")
    return flat


def _proposition_fields(value: Json, field: str) -> Json:
    schema = _definition("Proposition")
    named: Json = {}
    for key, member in value.items():
        # A proposition is open to any key, so `negated` would otherwise pass unnoticed.
        known = spelt_like(key, schema["properties"])
        named[known if known and known not in value else key] = member
    if isinstance(named.get("Object"), dict):
        named |= capitalised(value_parts(named["Object"], f"{field}.Object"))
    fields = _object(named, schema, field)
    for key in ("PredicateClass", "Predicate"):
        if key in fields:
            fields[key] = spelt_like(fields[key], PREDICATE_CLASSES) or fields[key]
    return fields


_BY_DEFINITION: dict[str, Callable[[Any, str], Any]] = {
    "Name": as_id,
    "When": _when,
    "Proposition": _proposition,
}
