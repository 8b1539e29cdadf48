"""The layout of each kind of JSON object in RDF, compiled from the JSON Schemas.

Lifting, lowering and the SHACL shapes all follow these, so a new field needs no code in any.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import get_args
from unicodedata import normalize
from urllib.parse import unquote

import msgspec

from tom_graph.events.event import Event
from tom_graph.formats.iris import TOM, Iris, is_absolute
from tom_graph.formats.mpai.schemas import schema_of
from tom_graph.formats.rdf.naming import Role, class_name, concept, property_of, role_of
from tom_graph.formats.rdf.terms import (
    DATE_TIME,
    JSON,
    MISFIT,
    Term,
    a,
    date_time_literal,
    is_blank,
    literal,
    literal_of,
    utc_text,
)
from tom_graph.journal.entries import Accepted, AnyItem
from tom_graph.values.declarations import Declaration
from tom_graph.values.items import Item, Record, kind_of
from tom_graph.values.literals import STRING, Literal
from tom_graph.values.terms import Json

POSITION = f"{TOM}position"
EXTENSION = f"{TOM}extension"
SPELLING = f"{TOM}spelling"
SPELT_FIELD = f"{TOM}field"

_ITEM = re.compile(r"(?:scenario/[^/]+/)?item/([^/]+)")


@dataclass(slots=True, eq=False)
class Field:
    """One key of an object. If it holds a list, the rest describes the list's members."""

    key: str
    property: str
    role: Role = Role.TEXT
    scalars: list[Json] = field(default_factory=list)
    """The schema of each kind of scalar that it takes."""
    layouts: list["Layout"] = field(default_factory=list)
    """The kinds of object that it takes."""
    concepts: dict[str, str] = field(default_factory=dict)
    free: bool = False
    """It takes any object, which becomes one `rdf:JSON` literal."""
    one: bool = False
    many: bool = False
    min_items: int = 0
    keyed: bool = False
    """It is a map, laid out as a list of entries with a `key` and a `value`."""
    nested: bool = False
    """It is a list of lists, laid out as a list of entries with a `value`."""
    whole: bool = False
    """Its numbers are integers."""
    is_object: bool = False
    """It holds the object of a proposition, which may be any term."""
    pattern: re.Pattern[str] | None = None
    max_length: int | None = None

    def admits(self, text: str) -> bool:
        if self.max_length is not None and len(text) > self.max_length:
            return False
        return self.pattern is None or self.pattern.search(text) is not None

    def layout_for(self, header: object) -> "Layout":
        """MPAI's objects tell themselves apart by their `Header`."""
        for each in self.layouts:
            if each.header == header:
                return each
        return self.layouts[0]


@dataclass(slots=True, eq=False)
class Layout:
    """One kind of object: a node of one class."""

    name: str
    schema: Json
    fields: dict[str, Field] = field(default_factory=dict)
    by_property: dict[str, Field] = field(default_factory=dict)
    header: str | None = None
    object_field: Field | None = None
    """The field that holds the object of its proposition, if it has one."""
    implied: Json = field(default_factory=dict)
    """What the class alone says, such as `{"event": "move"}`."""
    typed: str = field(init=False)
    """The statement of its class, in N-Quads."""

    def __post_init__(self) -> None:
        self.typed = a(self.name)

    @property
    def type(self) -> str:
        return TOM + self.name

    @property
    def is_open(self) -> bool:
        return self.schema.get("additionalProperties") is not False

    def reachable(self) -> Iterator["Layout"]:
        """This layout and, once each, all those inside it."""
        found = [self]
        for layout in found:
            yield layout
            for each in layout.fields.values():
                found += [inner for inner in each.layouts if inner not in found]


class _Compiler:
    def __init__(self, definitions: Json, classes: dict[str, str]) -> None:
        self._definitions = definitions
        self._classes = classes
        self._layouts: dict[str, Layout] = {}

    def layout(self, name: str, schema: Json) -> Layout:
        if name not in self._layouts:
            layout = self._layouts[name] = Layout(name, schema)
            for key, inner in schema["properties"].items():
                compiled = layout.fields[key] = Field(key, property_of(name, key))
                compiled.role = role_of(compiled.property)
                layout.by_property[compiled.property] = compiled
                self._take(compiled, inner, name)
            layout.object_field = layout.fields.get("Object") or layout.fields.get("object")
            if layout.object_field:
                layout.object_field.is_object = True
            layout.header = schema["properties"].get("Header", {}).get("enum", [None])[0]
        return self._layouts[name]

    def _take(self, into: Field, schema: Json, owner: str, in_list: bool = False) -> None:
        made_up = owner + into.key.title().replace("_", "")
        for definition, branch in self._branches(schema, None):
            kind = branch.get("type")
            if kind == "array" and in_list:
                into.nested = True
                into.layouts.append(self.layout(made_up, {"properties": {"value": branch}}))
            elif kind == "array":
                into.many, into.min_items = True, branch.get("minItems", 0)
                self._take(into, branch.get("items") or {}, owner, in_list=True)
            elif isinstance(values := branch.get("additionalProperties"), dict):
                into.many = into.keyed = True
                entry = {"properties": {"key": {"type": "string"}, "value": values}}
                into.layouts.append(self.layout(made_up, entry))
            elif kind != "null":
                into.one |= not in_list
                if "properties" in branch:
                    name = definition or made_up
                    name = self._classes.get(name) or class_name(name)
                    into.layouts.append(self.layout(name, branch))
                elif kind == "object":
                    into.free = True
                else:
                    _take_scalar(into, branch, definition)

    def _branches(self, schema: Json, name: str | None) -> Iterator[tuple[str | None, Json]]:
        if "$ref" in schema:
            name = schema["$ref"].rpartition("/")[2]
            yield from self._branches(self._definitions[name], name)
        elif "anyOf" in schema:
            for branch in schema["anyOf"]:
                yield from self._branches(branch, None)
        else:
            yield name, schema


def _take_scalar(into: Field, schema: Json, definition: str | None) -> None:
    if schema not in into.scalars:
        into.scalars.append(schema)
    into.whole = all(each.get("type") == "integer" for each in into.scalars)
    if "enum" in schema and definition:
        into.role = Role.CONCEPT
        into.concepts = {word: concept(definition, word) for word in schema["enum"]}
    elif schema.get("type") == "string":
        into.pattern = re.compile(schema["pattern"]) if "pattern" in schema else None
        into.max_length = schema.get("maxLength")


@cache
def record_layout() -> Layout:
    schema = schema_of("table")
    return _Compiler(schema["$defs"], {}).layout("Knowledge", schema)


@cache
def ur_input_layout() -> Layout:
    schema = schema_of("ur-input")
    return _Compiler(schema["$defs"], {}).layout("URInput", schema)


@cache
def item_layouts() -> dict[str, Layout]:
    """The layouts of all items but records, by the word for their kind."""
    kinds = [kind for kind in get_args(AnyItem) if kind is not Record]
    _, definitions = msgspec.json.schema_components([*kinds, Accepted])
    definitions["Time"] = {"anyOf": [{"type": "string"}, {"type": "number"}]}
    # The shapes target the classes of a record's parts, which must not be taken for these.
    taken = {layout.name for layout in record_layout().reachable()}
    classes = {name: f"Item{name}" for name in definitions if class_name(name) in taken}
    compiler = _Compiler(definitions, classes | {"Accepted": "Acceptance"})
    return {
        kind_of(kind): _item_layout(compiler, kind, definitions[kind.__name__]) for kind in kinds
    }


def _item_layout(compiler: _Compiler, kind: type[Item], schema: Json) -> Layout:
    """The struct's fields, spelt as `write_item` has them."""
    word = kind_of(kind)
    properties = {key: value for key, value in schema["properties"].items() if key != "item"}
    properties |= {"instance": {"type": "string"}, "accepted": {"$ref": "/Accepted"}}
    required = [key for key in schema.get("required", ()) if key != "item"]
    if issubclass(kind, Event):
        name, implied = f"{kind.__name__}Event", {"event": word}
    elif issubclass(kind, Declaration):
        name, implied = f"{kind.__name__}Declaration", {"declare": word}
    else:  # An act gives its first field under its own kind: {"retract": "k1"}.
        name, implied = kind.__name__, {}
        properties[word] = properties.pop(next(iter(properties)))
    layout = compiler.layout(name, {"properties": properties, "required": required})
    layout.implied = implied
    return layout


def lifted(text: str, field: Field, iris: Iris, scenario: str) -> tuple[str, str]:
    """The term in N-Quads, and the text that reading that term gives.

    Text that its field does not admit stays a literal, where the shapes can see it.
    """
    role = field.role
    if role is Role.CONCEPT:
        if concept := field.concepts.get(text):
            return f"<{concept}>", text
    elif role is Role.TIME:
        if instant := utc_text(text):
            return date_time_literal(instant), instant
    elif role is not Role.TEXT and text and field.admits(text):
        if role is Role.NAME or role is Role.PREDICATE:
            name = normalize("NFC", text)
            return f"<{iris.name(name) if role is Role.NAME else iris.predicate(name)}>", name
        if is_absolute(text) and lowered(text, field, iris) == text:
            return f"<{text}>", text
        if role is Role.REFERENCE:
            return f"<{iris.item(scenario, text)}>", text
    return literal(text), text


def lowered(iri: str, field: Field, iris: Iris) -> str:
    """The text that an IRI stands for in a field."""
    match field.role:
        case Role.NAME:
            return iris.name_in(iri)
        case Role.PREDICATE:
            return iris.predicate_in(iri)
        case Role.REFERENCE:
            return id_in(iri, iris)
        case Role.CONCEPT:
            return next((word for word, concept in field.concepts.items() if concept == iri), iri)
    return iri


def is_as_lifted(term: Term, value: object, field: Field) -> bool:
    """Whether a value came from the kind of term that lifting gives it.

    The shapes take such a term if the JSON Schema takes its value.
    """
    if not isinstance(term, Literal):
        if field.role is Role.CONCEPT:
            return value != term
        return field.role not in (Role.TEXT, Role.TIME) and not is_blank(term)
    if field.is_object:
        return term.datatype != MISFIT
    if term.datatype == STRING:
        return field.role is not Role.CONCEPT
    if term.datatype == DATE_TIME:
        return field.role is Role.TIME and term.text == utc_text(term.text)
    if term.datatype == JSON:
        return field.free and isinstance(value, dict)
    if isinstance(value, float):
        return not field.whole and term == literal_of(value)
    return isinstance(value, int) and term == literal_of(value)


def id_in(iri: str, iris: Iris) -> str:
    """The id in an item's IRI. Any other IRI is an id as it stands."""
    found = iri.startswith(iris.base) and _ITEM.fullmatch(iri, len(iris.base))
    return unquote(found[1]) if found else iri
