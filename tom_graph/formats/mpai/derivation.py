"""The annotation that keeps derived output from ever becoming evidence."""

from zlib import crc32

import msgspec

from tom_graph.formats.mpai.table_form import without
from tom_graph.values.entries import Accepted, Json
from tom_graph.values.errors import InputError

DERIVATION = "Derivation"
ORIGIN = "urn:tom-graph:engine"
"""The `Trace.Origin` of a record that the engine inferred."""

ALWAYS_DERIVED = ("EpistemicStatus", "TruthValue")


def accepted_json(accepted: Accepted) -> Json:
    written: Json = msgspec.json.decode(msgspec.json.encode(accepted))  # Tuples become lists.
    return written


def read_accepted(raw: object, field: str) -> Accepted:
    try:
        return msgspec.convert(raw, Accepted, strict=False)
    except msgspec.ValidationError as error:
        fix = "tom-graph writes this key. Remove it, or export the item again."
        raise InputError(str(error), field=field, fix=fix) from None


def checksum(conflict: Json) -> str:
    """It tells a derived entry of `Conflicts` from one that a person wrote or edited."""
    text = f"{conflict['with']} {conflict['type']} {conflict['status']} {conflict.get('note')}"
    return f"{crc32(text.encode()):08x}"


def is_derived(table: Json) -> bool:
    return DERIVATION in table or ("Trace" in table and table["Trace"].get("Origin") == ORIGIN)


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
