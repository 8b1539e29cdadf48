"""Bring what people type into the spelling that the table form's schema asks for.

The walk follows the schema, so a new field needs no code. What it cannot mend it leaves for the
schema to refuse.
"""

from collections.abc import Callable
from typing import Any

from tom_graph.formats import json_values as values
from tom_graph.formats.mpai.schemas import gate, schema_of
from tom_graph.values.errors import InputError
from tom_graph.values.names import clean_name
from tom_graph.values.terms import Json
from tom_graph.values.time import OPEN_END, parse_span, plain_span

NESTED = "Proposition"
"""The key under which the official schema lets a proposition repeat itself."""

_CATEGORY_OF = {"has": "Ownership", "can": "Capability", "performs": "Action"}
_CLASS_OF = {category: word for word, category in _CATEGORY_OF.items()}
_IDS = ("KnowledgeID", "Versioning.supersedes")


def respell_record(record: Json) -> Json:
    return _object(record, schema_of("table"), "")


def category_of(predicate_class: str) -> str:
    """The category that a predicate has by default."""
    return _CATEGORY_OF.get(predicate_class, "State")


def class_of(category: str) -> str:
    """The MPAI class that is nearest to a domain predicate of this category."""
    return _CLASS_OF.get(category, "is")


def _respelt(value: Any, schema: Json, field: str) -> Any:
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        schema = _definition(name)
        if name in _BY_DEFINITION:
            return _BY_DEFINITION[name](value, field)
    if "enum" in schema:
        return values.as_choice(value, schema["enum"], field)
    if "anyOf" in schema:
        return _alternative(value, schema["anyOf"], field)
    match schema["type"]:
        case "object" if "properties" in schema and isinstance(value, dict):
            return _object(value, schema, field)
        case "array":
            return [
                _respelt(element, schema["items"], values.field_in(field, index))
                for index, element in enumerate(values.as_list(value))
            ]
        case "number" | "integer":
            return values.as_number(value, field)
        case "boolean":
            return values.as_boolean(value, field)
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
                raise values.unknown_key(key, properties, parent)
            members[key] = member
        elif member is not None:
            members[key] = _respelt(member, properties[key], values.field_in(parent, key))
    return members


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


def _name(value: object, field: str) -> str:
    return values.as_id(value, field) if field in _IDS else clean_name(value, field)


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
    nested = flat.pop(NESTED, None)
    stood_alone = "Subject" not in flat
    if nested is not None:
        if not isinstance(nested, dict):
            raise InputError("must be an object", field=f"{field}.{NESTED}", value=nested)
        nested = _proposition_fields(nested, f"{field}.{NESTED}")
        for key, member in nested.items():
            if flat.setdefault(key, member) != member:
                problem = f"disagrees with {field}.{key}, which is {flat[key]!r}"
                path = f"{field}.{NESTED}.{key}"
                raise InputError(problem, field=path, value=member, fix="Keep one of them.")
        flat.pop(NESTED, None)
        if not stood_alone and gate("schema", "NestedProposition")(nested):
            flat[NESTED] = nested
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
        known = values.spelt_like(key, schema["properties"])
        named[known if known and known not in value else key] = member
    fields = _object(named, schema, field)
    for key in ("PredicateClass", "Predicate"):
        if key in fields:
            fields[key] = values.spelt_like(fields[key], values.PREDICATE_CLASSES) or fields[key]
    return fields


_BY_DEFINITION: dict[str, Callable[[Any, str], Any]] = {
    "Name": _name,
    "When": _when,
    "Proposition": _proposition,
}
