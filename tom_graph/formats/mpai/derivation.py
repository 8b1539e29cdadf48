"""The annotation that keeps derived output from ever becoming evidence."""

from typing import Any
from zlib import crc32

import msgspec
from msgspec.structs import replace

from tom_graph.events.event import Event, Staging
from tom_graph.formats.json_values import read_struct
from tom_graph.formats.mpai.table_form import canonical_record, without
from tom_graph.journal.entries import Accepted, Entry
from tom_graph.values.errors import InputError
from tom_graph.values.items import Item, Record, Retract
from tom_graph.values.names import clean_name, scenario_parts
from tom_graph.values.terms import Json
from tom_graph.values.time import time_at

DERIVATION = "Derivation"
ORIGIN = "urn:tom-graph:engine"
"""The `Trace.Origin` of a record that the engine inferred, or whose status it changed."""
REVISE = "revise"
"""The `Trace.Operation` of the latter."""

ALWAYS_DERIVED = ("EpistemicStatus", "TruthValue")

_LAST_TICK = 1 << 53
_OTHER_TIMES = ("valid_from", "valid_until", "until")


def accepted_json(accepted: Accepted) -> Json:
    written: Json = msgspec.json.decode(msgspec.json.encode(accepted))  # Tuples become lists.
    return written


def read_accepted(raw: Any, item: Item) -> Accepted:
    """The stamp that came with an item. The journal takes it on trust, so it is checked here."""
    try:
        accepted = msgspec.convert(raw, Accepted, strict=False)
        _check_fit(accepted, item)
        return replace(
            accepted,
            id=clean_name(accepted.id, "id"),
            staging=accepted.staging and read_struct(Staging, raw["staging"]),
        )
    except (ValueError, msgspec.ValidationError) as error:
        field = f"{DERIVATION}.Accepted" if isinstance(item, Record) else "accepted"
        fix = "tom-graph writes this key. Remove it, or export the item again."
        raise InputError(str(error).rstrip("."), field=field, fix=fix) from None


def _check_fit(accepted: Accepted, item: Item) -> None:
    if abs(accepted.tick) > _LAST_TICK:
        raise ValueError("its tick is out of range")
    if accepted.expires is not None:
        time_at(accepted.expires, dated=True)
    if (staging := accepted.staging) and not isinstance(item, Event):
        roster_changes = Staging(whereabouts=staging.whereabouts, members=staging.members)
        if staging != roster_changes:
            raise ValueError("only an event has an audience, or moves anything")
    if accepted.ended_facts and not isinstance(item, Retract):
        raise ValueError("only a retraction ends facts")
    if accepted.time is not None:
        times = item.at, *(getattr(item, name, None) for name in _OTHER_TIMES)
        clocks = {accepted.dated, *(time.dated for time in times if time)}
        time_at(accepted.time, dated=clocks != {False})


def checksum(conflict: Json) -> str:
    """It tells a derived entry of `Conflicts` from one that a person wrote or edited."""
    text = f"{conflict['with']} {conflict['type']} {conflict['status']} {conflict.get('note')}"
    return f"{crc32(text.encode()):08x}"


def is_derived(table: Json) -> bool:
    is_ours = "Trace" in table and table["Trace"].get("Origin") == ORIGIN
    return DERIVATION in table or (is_ours and table["Trace"].get("Operation") != REVISE)


def as_asserted(table: Json) -> Json:
    """Our output, less all that the engine derived."""
    derivation = table.get(DERIVATION, {})
    record = without(table, DERIVATION, *ALWAYS_DERIVED, *derivation.get("Added", ()))
    record |= derivation.get("Asserted", {})
    if derived := set(derivation.get("ConflictChecksums", "").split()):
        conflicts = record.pop("Conflicts", ())
        if own := [conflict for conflict in conflicts if checksum(conflict) not in derived]:
            record["Conflicts"] = own
    return record


def write_given(entry: Entry, accepted: Accepted) -> Json:
    """A record as it was asserted, in table form, stamped with its id, instant and scenario."""
    record: Json = {"KnowledgeID": entry.id} | canonical_record(msgspec.json.decode(entry.given))
    name, instance = scenario_parts(entry.item.scenario)
    record |= {"MInstanceID": instance} if instance else {}
    if name:
        record["TemporalContext"] = record.get("TemporalContext", {}) | {"scenario": name}
    asserted = {key: record[key] for key in ALWAYS_DERIVED if key in record}
    return record | {DERIVATION: {"Accepted": accepted_json(accepted), "Asserted": asserted}}
