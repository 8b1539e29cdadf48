"""The fields that a heading can name: a record's by its schema, any other's by its struct."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from msgspec import inspect as types

from tom_graph.formats.items import structs_by_lead
from tom_graph.formats.json_values import folded
from tom_graph.formats.mpai.schemas import schema_of
from tom_graph.formats.tables.cells import Kind
from tom_graph.values.items import Item
from tom_graph.values.terms import Json
from tom_graph.values.time import Time

CLAIM = "Proposition"
VALID_FROM, VALID_UNTIL = "valid_from", "valid_until"

SHORT_NAMES = {
    "entity": "EntityID",
    "subject": "Proposition.Subject",
    "predicate": "Proposition.Predicate",
    "object": "Proposition.Object",
    "status": "EpistemicStatus",
    "at": "Temporal.ObservedAt",
    "attributor": "Perspective.AttributorID",
    "id": "KnowledgeID",
    "instance": "MInstanceID",
    "truth": "TruthValue",
    "validity": "Temporal.ValidityInterval",
    "validity_interval": "Temporal.ValidityInterval",
    "qualifier": "TemporalContext.epoch",
}
"""For the fields of a record whose own names are long, or are shared with others."""

_REQUIRED = frozenset(SHORT_NAMES[name] for name in ("entity", "subject", "predicate", "object"))
_BY_PATH = {SHORT_NAMES["object"]: Kind.VALUE, SHORT_NAMES["attributor"]: Kind.CHAIN}
_BY_DEFINITION = {"When": Kind.TIME, "LooseTime": Kind.TEXT}
_BY_TYPE = {"string": Kind.TEXT, "boolean": Kind.BOOLEAN}
_BY_TYPE |= {"number": Kind.NUMBER, "integer": Kind.NUMBER}
_NOT_BY_THEIR_LAST_NAME = ("DataXMData", "Derivation", "Predictions", "Conflicts")


class Field(NamedTuple):
    path: tuple[str, ...]
    kind: Kind
    is_required: bool = False
    choices: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return ".".join(self.path)


def heading_key(heading: str) -> str:
    """`Observed at`, `observed_at` and `ObservedAt` are one heading."""
    return folded(heading).replace(".", "").strip(":*\ufeff")


@cache
def record_fields() -> dict[str, Field]:
    """By whole path, by short name, and by last name where no other field as near has that."""
    fields = list(_members(schema_of("table"), ()))
    by_last_name = defaultdict(list)
    for field in fields:
        if len(field.path) == 2 and field.path[0] not in _NOT_BY_THEIR_LAST_NAME:
            by_last_name[heading_key(field.path[-1])].append(field)
    named = {
        key: first
        for key, (first, *others) in by_last_name.items()
        if first.path[0] == CLAIM or not others
    }
    named |= {heading_key(field.name): field for field in fields}
    named |= {heading_key(short): named[heading_key(path)] for short, path in SHORT_NAMES.items()}
    for name, end in (VALID_FROM, "start"), (VALID_UNTIL, "end"):
        named[heading_key(name)] = Field((*named["validity"].path, end), Kind.TIME)
    return named


def _members(schema: Json, parent: tuple[str, ...]) -> Iterator[Field]:
    """A list of objects stands for its one element, which reading wraps again."""
    for key, member in schema["properties"].items():
        path = (*parent, key)
        name, member = _resolved(member)
        kind = _BY_PATH.get(".".join(path)) or _BY_DEFINITION.get(name)
        if kind is None:
            is_list = member.get("type") == "array"
            forms = [_resolved(each)[1] for each in member.get("anyOf", [member])]
            inner = _resolved(member["items"])[1] if is_list else forms[0]
            if "properties" in inner:
                yield from _members(inner, path)
            kind = _BY_TYPE.get(inner["type"], Kind.JSON)
            kind = Kind.NAMES if is_list and kind is Kind.TEXT else kind
        yield Field(path, kind, ".".join(path) in _REQUIRED, tuple(member.get("enum", ())))


def _resolved(schema: Json) -> tuple[str, Json]:
    name = schema.get("$ref", "").rpartition("/")[2]
    return name, schema_of("table")["$defs"][name] if name else schema


@cache
def struct_fields(struct: type[Item]) -> dict[str, Field]:
    described = types.type_info(struct)
    assert isinstance(described, types.StructType)
    fields = [Field(("instance",), Kind.TEXT)]
    for field in described.fields:
        kind = Kind.CHAIN if field.name == "mind" else _kind_of(field.type)
        fields.append(Field((field.encode_name,), kind, field.required))
    return {heading_key(field.name): field for field in fields}


def _kind_of(type_: types.Type) -> Kind:
    match type_:
        case types.StrType() | types.LiteralType() | types.EnumType():
            return Kind.TEXT
        case types.BoolType():
            return Kind.BOOLEAN
        case types.FloatType() | types.IntType():
            return Kind.NUMBER
        case types.StructType(cls=struct) if struct is Time:
            return Kind.TIME
        case types.VarTupleType(item_type=element):
            return {Kind.TEXT: Kind.NAMES, Kind.VALUE: Kind.VALUES}.get(
                _kind_of(element), Kind.JSON
            )
        case types.UnionType(types=members):
            present = [member for member in members if not isinstance(member, types.NoneType)]
            return _kind_of(present[0]) if len(present) == 1 else Kind.VALUE
    return Kind.JSON


@cache
def known_fields(leads: tuple[str, ...]) -> dict[str, Field]:
    """Those of a record, and of every item that one of these columns can lead."""
    fields = {lead: Field((lead,), Kind.TEXT) for lead in leads}
    for lead in leads:
        for struct in structs_by_lead()[lead]:
            fields = struct_fields(struct) | fields
    return fields | record_fields()
