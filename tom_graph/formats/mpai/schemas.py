"""Our JSON Schemas: a fast gate, and faults in words."""

import json
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from tom_graph.formats.json_values import as_choice, field_in, missing_key, misspelt, unknown_key
from tom_graph.values.errors import InputError, LimitError
from tom_graph.values.resources import SHAPES
from tom_graph.values.terms import Json

if TYPE_CHECKING:
    from jsonschema import Draft202012Validator, ValidationError

Form = Literal["table", "schema"]
SchemaName = Form | Literal["ur-input"]

HEADER = "MMC-EKN-V2.5"

IMPLIED: dict[str, Json] = {
    "known": {"TruthValue": "true", "Belief": True, "Awareness": True},
    "false-belief": {"TruthValue": "false", "Belief": True},
    "believed": {"Belief": True},
}
"""MPAI's three conditions. A record that is known needs a justification too."""

_TABLE_FILE = "knowledge.schema.json"
_SCHEMA_FORM_FILE = "knowledge-schema-form.schema.json"
_FORMATS = ("uri", "date-time")
_TYPES = {
    "string": "text in quotes",
    "number": "a number without quotes",
    "integer": "a whole number without quotes",
    "boolean": "true or false without quotes",
    "array": "a list",
    "object": "an object",
}

_CATEGORY_OF = {"has": "Ownership", "can": "Capability", "performs": "Action"}
_CLASS_OF = {category: word for word, category in _CATEGORY_OF.items()}


def category_of(predicate_class: str) -> str:
    """The category that a predicate has by default."""
    return _CATEGORY_OF.get(predicate_class, "State")


def class_of(category: str) -> str:
    """The MPAI class that is nearest to a domain predicate of this category."""
    return _CLASS_OF.get(category, "is")


@cache
def schema_of(form: SchemaName) -> Json:
    """A form's schema, with every reference made local so that nothing is ever fetched."""
    if form != "schema":
        file = _TABLE_FILE if form == "table" else f"{form}.schema.json"
        return dict(json.loads((SHAPES / file).read_bytes()))
    table = schema_of("table")
    text = (SHAPES / _SCHEMA_FORM_FILE).read_text("utf-8").replace(f"{_TABLE_FILE}#", "#")
    own: Json = json.loads(text)
    return own | {"allOf": table["allOf"], "$defs": table["$defs"] | own["$defs"]}


@cache
def gate(form: SchemaName, definition: str | None = None) -> Callable[[Any], bool]:
    """Whether a value passes a form's schema, or one definition in it."""
    return _compiled(_part(form, definition))


@cache
def values_gate() -> Callable[[Any], bool]:
    """Whether the fields that a table-form record has are sound, whichever it lacks."""

    def relaxed(schema: Json) -> Json:
        return {key: value for key, value in schema.items() if key not in ("required", "allOf")}

    return _compiled(json.loads((SHAPES / _TABLE_FILE).read_bytes(), object_hook=relaxed))


@cache
def format_gate(name: str) -> Callable[[Any], bool]:
    return _compiled({"format": name})


def schema_faults(
    value: object, form: SchemaName, definition: str | None = None, parent: str = ""
) -> Iterator[InputError]:
    if not gate(form, definition)(value):
        for error in _explainer(form, definition).iter_errors(value):
            yield from _explained(error, parent)


def _part(form: SchemaName, definition: str | None) -> Json:
    schema = schema_of(form)
    return {"$ref": f"#/$defs/{definition}", "$defs": schema["$defs"]} if definition else schema


def _compiled(schema: Json) -> Callable[[Any], bool]:
    from jsonschema_rs import Draft202012Validator

    return Draft202012Validator(schema, validate_formats=True).is_valid


@cache
def _explainer(form: SchemaName, definition: str | None) -> "Draft202012Validator":
    from jsonschema import Draft202012Validator, FormatChecker

    formats = FormatChecker(())  # Its own checks of these need packages that we do not.
    for name in _FORMATS:
        formats.checks(name)(format_gate(name))
    return Draft202012Validator(_part(form, definition), format_checker=formats)


def _explained(error: "ValidationError", parent: str) -> Iterator[InputError]:
    field = parent
    for step in error.absolute_path:
        field = field_in(field, step)
    schema: Any = error.schema
    value: Any = error.instance
    if error.absolute_schema_path[0] == "allOf":
        yield _broken_condition(error, field)
    elif error.validator == "anyOf":
        yield from _nearest_branch(error, parent, field)
    elif error.validator == "additionalProperties":
        known = schema["properties"]
        yield from (unknown_key(key, known, field) for key in value if key not in known)
    elif error.validator == "required":
        yield missing_key(_missing(error), field)
    elif error.validator == "enum":
        try:
            yield misspelt(field, value, as_choice(value, schema["enum"], field))
        except InputError as fault:
            yield fault
    elif not (error.validator == "type" and "enum" in schema):
        yield _bad_value(str(error.validator), schema, field, value)


def _bad_value(keyword: str, schema: Json, field: str, value: object) -> InputError:
    problem, fix = "is not well formed", f"Expected: {schema.get('description', 'see the schema.')}"
    match keyword:
        case "type":
            problem, fix = "has the wrong type", f"Write {_TYPES[schema['type']]}."
        case "minimum" | "maximum":
            most = f"to {schema['maximum']}" if "maximum" in schema else "up"
            problem, fix = "is out of range", f"Give a number from {schema['minimum']} {most}."
        case "minItems":
            problem, fix = "must not be empty", "Fill it, or leave it out."
        case "maxLength":
            problem = f"is longer than {schema['maxLength']} characters"
            return LimitError(problem, field=field, value=value, fix="Shorten it.")
    return InputError(problem, field=field, value=value, fix=fix)


def _nearest_branch(error: "ValidationError", parent: str, field: str) -> Iterator[InputError]:
    """The faults under the alternative that has the value's type and fits it best."""
    branches: dict[object, list[ValidationError]] = {}
    for cause in error.context or ():
        branches.setdefault(cause.relative_schema_path[0], []).append(cause)
    types, fitting = [], []
    for causes in branches.values():
        wrong = [c for c in causes if c.validator == "type" and not c.relative_path]
        types += [_TYPES[str(cause.validator_value)] for cause in wrong]
        if not wrong:
            fitting.append(causes)
    if not fitting:
        fix = f"Write {', or '.join(dict.fromkeys(types))}."
        yield InputError("has the wrong type", field=field, value=error.instance, fix=fix)
        return
    for cause in min(fitting, key=len):
        yield from _explained(cause, parent)


def _broken_condition(error: "ValidationError", field: str) -> InputError:
    condition = schema_of("table")["allOf"][error.absolute_schema_path[1]]
    status = condition["if"]["properties"]["EpistemicStatus"]["const"]
    if error.validator != "required":
        return contradiction(status, field, error.instance)
    key = _missing(error)
    return InputError(
        f"is required of a record that is {status!r}", field=key, fix=_mend(status, key)
    )


def contradiction(status: str, key: str, value: object) -> InputError:
    """A field that breaks one of MPAI's three conditions."""
    problem = f"contradicts EpistemicStatus {status!r}"
    return InputError(problem, field=key, value=value, fix=_mend(status, key))


def _mend(status: str, key: str) -> str:
    needed = IMPLIED[status].get(key)
    advice = f"Set it to {json.dumps(needed)}" if needed else "Give a justification"
    return f"{advice}, or change EpistemicStatus."


def _missing(error: "ValidationError") -> str:
    """jsonschema reports each missing key on its own, but names it only in the message."""
    required: Any = error.validator_value
    return str(next(key for key in required if error.message.startswith(repr(key))))
