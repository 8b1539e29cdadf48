"""The strict check of an item's JSON. Reading mends what it can; this reports it."""

from collections.abc import Iterator

from tom_graph.formats.items import item_faults, lead_of, read_item
from tom_graph.formats.json_values import PREDICATE_CLASSES, plain_json
from tom_graph.formats.mpai.derivation import DERIVATION
from tom_graph.formats.mpai.headers import UR_INPUT, type_of
from tom_graph.formats.mpai.neighbours.reading import Holder
from tom_graph.formats.mpai.schemas import Form, schema_faults
from tom_graph.formats.mpai.ur_input import names_its_user, told_items
from tom_graph.values.errors import InputError
from tom_graph.values.terms import Json

_ANYBODY = ("holder",)
_MOVED_IN_SCHEMA_FORM = {
    "KnowledgeID": "Move it to DataXMData.DataID.",
    "EntityID": 'Write "Entity": {"ID": ...}.',
    "EntityType": "Move it to Entity.Type.",
    "EntityLabel": "Move it to Entity.Label.",
    "Trace": "Move it to DataXMData.",
    "Uncertainty": "The official schema cannot hold it. Move it to DataXMData.Annotations.",
    DERIVATION: "Write the record with `tom-graph reason --form schema`.",
}


def json_faults(raw: object, form: Form | None = None) -> list[InputError]:
    """Every fault of one item. With no form, a record is held to the one that it is written in."""
    faults: list[InputError] = []
    try:
        raw = plain_json(raw)
        if isinstance(raw, dict):
            if name := type_of(raw):
                return _other_type_faults(name, raw)
            lead = lead_of(raw)
            faults += item_faults(lead, raw) if lead else _record_faults(raw, form)
        read_item(raw)
    except InputError as error:
        if not any(_same_field(error, fault) for fault in faults):
            faults.append(error)
    return faults


def _other_type_faults(name: str, raw: Json) -> list[InputError]:
    """Only a UR Input has a schema of ours. The other types are checked by reading them."""
    if name == UR_INPUT:
        if faults := list(schema_faults(raw, "ur-input")):
            return faults
        items = told_items(raw, () if names_its_user(raw) else _ANYBODY)
    else:
        items = Holder(_ANYBODY, "").items(name, raw)
    for item in items:
        read_item(item)
    return []


def _same_field(found_by_reading: InputError, fault: InputError) -> bool:
    """Reading names a field by its table spelling, which `Entity.ID` has without the dot."""
    first, second = ((error.field or "").replace(".", "") for error in (found_by_reading, fault))
    return first.startswith(second) or second.startswith(first)


def _record_faults(raw: Json, form: Form | None) -> Iterator[InputError]:
    form = form or ("schema" if "Entity" in raw and "EntityID" not in raw else "table")
    for fault in schema_faults(raw, form):
        if form == "schema" and fault.field in _MOVED_IN_SCHEMA_FORM:
            fault.fix = _MOVED_IN_SCHEMA_FORM[fault.field]
        yield fault
    if form == "table" and DERIVATION not in raw:
        yield from _shorthand_faults(raw.get("Proposition"))


def _shorthand_faults(claim: object) -> Iterator[InputError]:
    """Our output keeps a sentence or a domain predicate as it was typed, but MPAI has neither."""
    if isinstance(claim, str) and claim.strip():
        fix = "Give Subject, PredicateCategory, PredicateClass, Object and Domain."
        yield InputError("is a plain sentence", field="Proposition", value=claim, fix=fix)
    word = claim.get("PredicateClass") if isinstance(claim, dict) else None
    if isinstance(word, str) and word.strip() and word not in PREDICATE_CLASSES:
        fix = f"Use one of: {', '.join(PREDICATE_CLASSES)}. A domain predicate goes in Predicate."
        field = "Proposition.PredicateClass"
        yield InputError("is not an MPAI class", field=field, value=word, fix=fix)
