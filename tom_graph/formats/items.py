"""Any item to and from JSON, and telling items from MPAI's other data types."""

from collections.abc import Iterator, Mapping
from functools import cache, partial
from typing import Any, get_args

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tom_graph.events.asks import Asks
from tom_graph.events.event import Event, Statement
from tom_graph.events.read import Read
from tom_graph.events.tell import Tell
from tom_graph.formats.formulas import read_formula
from tom_graph.formats.json_values import (
    STRUCT_READERS,
    as_boolean,
    as_choice,
    as_text,
    json_bytes,
    misspelt,
    read_struct,
    struct_faults,
    too_large,
    value_parts,
)
from tom_graph.formats.mpai.derivation import accepted_json, read_accepted
from tom_graph.formats.mpai.reading import as_read_today, read_record, same_record
from tom_graph.journal.entries import Accepted, AnyItem, Entry, Incoming
from tom_graph.values.consent import require_clear_terms
from tom_graph.values.declarations import Declaration
from tom_graph.values.errors import InputError, did_you_mean
from tom_graph.values.formulas import Formula
from tom_graph.values.items import Record, Retract, Review, kind_of
from tom_graph.values.limits import MAX_ITEM_BYTES, MAX_NESTING
from tom_graph.values.names import scenario_key, scenario_parts
from tom_graph.values.terms import Json
from tom_graph.values.time import Time


def _kinds(base: type) -> dict[str, type[AnyItem]]:
    return {kind_of(struct): struct for struct in get_args(AnyItem) if issubclass(struct, base)}


# The key that leads an item, and the kinds that its value may name.
_KINDS = {"event": _kinds(Event) | _kinds(Retract), "declare": _kinds(Declaration)}

# An act leads with its own kind, whose value is the id that it acts on.
_ACTS: dict[str, tuple[type[AnyItem], str]] = {
    "retract": (Retract, "target"),
    "review": (Review, "conflict"),
}
_LEADS = (*_KINDS, *_ACTS)
_READ_APART = ("accepted", "scenario", "instance")

# An export has a formula in an item in a list, and must not nest too deeply to be read back.
STRUCT_READERS[Formula] = partial(read_formula, levels=MAX_NESTING - 3)

UR_INPUT = "URInput"
_DIRECTIVE = "AUCBKN"
CONTEXT_TYPES = ("CognitiveState", "Emotion", "SocialAttitude", "SpatialAttitude")

# A Desire has no schema, and so no header that could be relied on.
_BY_KEY = {
    "EntityStateID": "EntityState",
    "BeliefData": "Belief",
    "DesireID": "Desire",
    "Objectives": "Goal",
    "IntentID": "Intent",
    "MotivationID": "Motivation",
    "EnhancedResponse": UR_INPUT,
    "AUCBKNID": _DIRECTIVE,
}
_BY_HEADER = {
    "MMC-EST": "EntityState",
    "MMC-EBL": "Belief",
    "MMC-GOA": "Goal",
    "MMC-EIT": "Intent",
    "MMC-MOT": "Motivation",
    "MMC-ECS": "CognitiveState",
    "MMC-EEM": "Emotion",
    "MMC-ESA": "SocialAttitude",
    "OSD-OSA": "SpatialAttitude",
    "MMC-INT": "Intention",
    "PGM-URI": UR_INPUT,
    "PGM-UCK": _DIRECTIVE,
}


def read_item(raw: object, given: bytes | None = None) -> Incoming:
    """Check one item on its own. `given` is its JSON text, if that is at hand."""
    incoming = parse_item(raw, given)
    if incoming.item.consent or incoming.item.retention:
        require_clear_terms(incoming.item)
    return incoming


def parse_item(raw: object, given: bytes | None = None) -> Incoming:
    """As `read_item`, for one that is stored already, and may be older than its checks."""
    if not isinstance(raw, dict):
        if not isinstance(raw, Mapping):
            fix = 'Give a Knowledge record, {"event": ...} or {"declare": ...}.'
            raise InputError("an item must be a JSON object", value=raw, fix=fix)
        raw = dict(raw)
    if given is None:
        given = json_bytes(raw)
    if len(given) > MAX_ITEM_BYTES:
        raise too_large()
    if (lead := lead_of(raw)) is None:
        return read_record(raw, given)

    fields = dict(raw)
    accepted = fields.pop("accepted", None)
    item = _read_fields(lead, fields)
    if accepted is None:
        return Incoming(item, given)
    return Incoming(item, json_bytes(item_json(item)), read_accepted(accepted, item))


def lead_of(raw: Json) -> str | None:
    """The key that tells what kind of item this is; `None` for a Knowledge record."""
    if "Proposition" in raw and "DesireID" not in raw:
        return None
    for lead in _LEADS:
        if lead in raw:
            return lead
    if name := type_of(raw):
        raise not_an_item(name)
    for key in raw:
        if nearest := did_you_mean(str(key), _LEADS):
            raise InputError("is an unknown key", field=str(key), fix=nearest)
    if not any(str(key)[:1].isupper() or str(key).lower() == "proposition" for key in raw):
        fix = "A record has EntityID and Proposition; any other item has 'event' or 'declare'."
        raise InputError("is no record, event or declaration", value=raw, fix=fix)
    return None


def type_of(raw: Json) -> str | None:
    """The name of an object's MPAI type; `None` for a Knowledge record or any other item."""
    header = raw.get("Header")
    if isinstance(header, str) and (name := _BY_HEADER.get(header[:7].replace("\u2011", "-"))):
        return name
    if _BY_KEY.keys().isdisjoint(raw):
        return None
    return next(name for key, name in _BY_KEY.items() if key in raw)


def not_an_item(name: str) -> InputError:
    """Says how an object of another MPAI type is added."""
    if name == "Intention":
        fix = "What an agent intends is an Intent (MMC-EIT)."
        return InputError("is an MPAI Intention, which is the analysis of a question", fix=fix)
    if name == UR_INPUT:
        return InputError("is required of a UR Input", field="EnhancedResponse", fix="Add it.")
    if name == _DIRECTIVE:
        fix = "Use `world.add_mpai(it, directive=True)`, or `tom-graph add-mpai --directive`."
        return InputError("is a PGM request, whose Goal is a directive", fix=fix)
    fix = 'Use `world.add_mpai(it, holder="sally")`, or `tom-graph add-mpai --holder sally`.'
    return InputError(f"is an MPAI {name}, which names no holder", fix=fix)


def item_faults(lead: str, raw: Json) -> Iterator[InputError]:
    """Every field of an item other than a record that is faulty, or that reading would mend."""
    fields = {key: value for key, value in raw.items() if key not in _READ_APART}
    struct = _take_struct(lead, fields)
    if lead in _KINDS and raw[lead] != kind_of(struct):
        yield misspelt(lead, raw[lead], kind_of(struct))
    yield from struct_faults(struct, fields)


def write_item(entry: Entry, accepted: Accepted) -> Json:
    """An item other than a record, with what reading it back needs to give the same answers."""
    written = item_json(replace(entry.item, id=accepted.id))
    written["accepted"] = accepted_json(accepted)
    return written


def item_json(item: AnyItem) -> Json:
    """The canonical JSON of an item other than a record."""
    kind = kind_of(item)
    fields: Json = _json_of(item)
    if kind in _ACTS:
        lead = {kind: fields.pop(_ACTS[kind][1])}
    else:
        lead = {"event" if isinstance(item, Event) else "declare": kind}
    name, instance = scenario_parts(fields.pop("scenario", ""))
    scenario = {key: part for key, part in (("scenario", name), ("instance", instance)) if part}
    return lead | fields | scenario


def same_content(incoming: Incoming, entry: Entry) -> bool:
    """Whether two items say the same, however they are spelt. Their ids are left out of it."""
    if replace(incoming.item, id=None) != replace(as_read_today(entry).item, id=None):
        return False
    return not isinstance(entry.item, Record) or same_record(incoming.given, entry.given)


def structs_by_lead() -> dict[str, list[type[AnyItem]]]:
    """Each key that can lead an item, with the structs that it can stand for."""
    acts = {lead: [struct] for lead, (struct, _) in _ACTS.items()}
    return {lead: list(kinds.values()) for lead, kinds in _KINDS.items()} | acts


def struct_led_by(lead: str, value: object) -> type[AnyItem]:
    return _take_struct(lead, {lead: value})


def _take_struct(lead: str, fields: Json) -> type[AnyItem]:
    """The struct that an item's leading key names. Only that struct's fields are left."""
    value = fields.pop(lead)
    if kinds := _KINDS.get(lead):
        return kinds[value if type(value) is str and value in kinds else _kind(lead, value)]
    struct, key = _ACTS[lead]
    fields[key] = value
    return struct


def _read_fields(lead: str, fields: Json) -> AnyItem:
    struct = _take_struct(lead, fields)
    if struct is Tell and "unknown" in fields:
        if as_boolean(fields["unknown"] or False, "unknown"):
            struct = Asks
        else:
            del fields["unknown"]
    elif struct is Read and "who" in fields:
        fields["by"] = fields.pop("who")
    read: Json = {}
    if "scenario" in fields or "instance" in fields:
        read["scenario"] = scenario_key(fields.pop("scenario", None), fields.pop("instance", None))
    if issubclass(struct, Statement):
        if type(value := fields.get("object")) is not str and isinstance(value, Mapping):
            fields |= value_parts(value, "object")
        if isinstance(fields.get("object"), str) and (
            fields.get("datatype") or fields.get("language")
        ):
            read["object"] = as_text(fields.pop("object"), "object")  # A literal may be empty.
    return read_struct(struct, fields, **read)


def _kind(lead: str, value: object) -> str:
    try:
        return as_choice(value, _KINDS[lead], lead)
    except InputError as error:
        for other, kinds in _KINDS.items():
            if isinstance(value, str) and value in kinds:
                error.fix = f'Write "{other}": "{value}".'
        raise


def _json_of(value: object) -> Any:
    if isinstance(value, Time):
        return value.plain()
    if isinstance(value, Formula):
        return value.as_json()
    if isinstance(value, Struct):
        return {
            key: _json_of(member)
            for name, key, default in _defaults(type(value))
            if (member := getattr(value, name)) != default
        }
    if isinstance(value, tuple):
        return [_json_of(element) for element in value]
    return msgspec.to_builtins(value)


@cache
def _defaults(struct: type[Struct]) -> list[tuple[str, str, object]]:
    return [(f.name, f.encode_name, f.default) for f in msgspec.structs.fields(struct)]
