"""From a Knowledge record to what reasoning needs of it."""

from typing import Any
from unicodedata import normalize

import msgspec

from tom_graph.formats.iris import Iris, chain_in
from tom_graph.formats.json_values import PREDICATE_CLASSES, as_value, json_bytes, plain_json
from tom_graph.formats.mpai.derivation import DERIVATION, as_asserted, is_derived, read_accepted
from tom_graph.formats.mpai.schema_form import form_of, to_schema_form
from tom_graph.formats.mpai.table_form import canonical_record, in_table_form, with_implied, without
from tom_graph.journal.entries import Incoming
from tom_graph.values.errors import InputError
from tom_graph.values.items import Justification, Record
from tom_graph.values.limits import MAX_NESTING
from tom_graph.values.names import DEFAULT_SCENARIO, Chain, chain_of, clean_name, scenario_key
from tom_graph.values.terms import IS, Access, Json, Proposition, Status, value_text
from tom_graph.values.time import Span, Time, parse_span, parse_time, plain_span

_ABSENT: Json = {}
_TRUTHS = {"true": True, "false": False}
_STATUSES = {status.value: status for status in Status}
_NOW = ("", "now", "present")
_TIME_KEYS = ("ObservedAt", "ValidityInterval", "validityInterval", "Timestamp", "timestamp")


def read_record(raw: Json, given: bytes) -> Incoming:
    if _may_hide_faults(given):
        raw = plain_json(raw)
    table = in_table_form(raw)
    if not is_derived(table):
        return Incoming(_record(with_implied(table)), given)

    derivation = table.get(DERIVATION)
    asserted = canonical_record(as_asserted(table))
    record = _record(asserted)
    if (derivation.get("Form") if derivation else form_of(raw)) == "schema":
        asserted = to_schema_form(asserted, record.scenario, Iris())
    accepted = derivation and read_accepted(derivation["Accepted"], record)
    return Incoming(record, json_bytes(asserted), accepted)


def same_record(first: bytes, second: bytes) -> bool:
    """Whether two records that give equal `Record`s agree in all other fields too."""
    return first == second or _content(first) == _content(second)


def _may_hide_faults(given: bytes) -> bool:
    """Schema-free fields can hold a NaN (written as null), half a character, or deep nesting."""
    if b"null" in given or b"\\u" in given:
        return True
    return given.count(b"{") + given.count(b"[") > MAX_NESTING


def _record(table: Json) -> Record:
    get = table.get
    proposition, many = _proposition(table["Proposition"])
    perspective = get("Perspective", _ABSENT)
    versioning = get("Versioning", _ABSENT)
    governance = get("Governance", _ABSENT)
    at, valid_from, valid_until = _times(table)
    name, instance = get("TemporalContext", _ABSENT).get("scenario"), get("MInstanceID")
    return Record(
        id=clean_name(table["KnowledgeID"], "KnowledgeID") if "KnowledgeID" in table else None,
        scenario=scenario_key(name, instance) if name or instance else DEFAULT_SCENARIO,
        at=at,
        access=Access(governance["access"]) if "access" in governance else None,
        retention=governance.get("retention"),
        consent=governance.get("consent"),
        mind=_mind(clean_name(table["EntityID"], "EntityID"), perspective),
        proposition=proposition,
        belief=table["Belief"],
        aware=get("Awareness"),
        assigned=_STATUSES.get(get("EpistemicStatus", "")),
        truth=_TRUTHS.get(get("TruthValue", "")),
        confidence=float(get("Confidence", 1)),
        estimation_confidence=float(perspective.get("EstimationConfidence", 1)),
        justifications=tuple([_justification(each, at) for each in get("Justifications", ())]),
        valid_from=valid_from,
        valid_until=valid_until,
        supersedes=(
            clean_name(versioning["supersedes"], "Versioning.supersedes")
            if "supersedes" in versioning
            else None
        ),
        many=many,
        group=get("EntityType") == "group",
        social=bool(get("SocialContext")),
    )


def _mind(entity: str, perspective: Json) -> Chain:
    if "TargetID" in perspective:
        field, target = "Perspective.TargetID", perspective["TargetID"]
        if target != entity and clean_name(target, field) != entity:
            fix = "The entity holds the belief. Name whoever attributes it in AttributorID."
            raise InputError(f"must be the entity, {entity!r}", field=field, value=target, fix=fix)
    if (attributors := perspective.get("AttributorID")) is None:
        return (entity,)
    if isinstance(attributors, str):
        chain = chain_in(attributors) if ":" in attributors else None
        attributors = (attributors,) if chain is None else chain
    return chain_of((*attributors, entity), "Perspective.AttributorID")


def _proposition(claim: Json | str) -> tuple[Proposition, bool]:
    """The proposition, and whether the record makes its domain predicate many-valued."""
    if isinstance(claim, str):
        return Proposition(clean_name(claim, "Proposition"), IS, True), False
    predicate_class = claim["PredicateClass"]
    predicate = clean_name(claim.get("Predicate", predicate_class), "Proposition.PredicateClass")
    proposition = Proposition(
        clean_name(claim["Subject"], "Proposition.Subject"),
        predicate,
        as_value(claim["Object"], "Proposition.Object"),
        claim.get("Negated", False),
        _qualifier(claim) if "Modality" in claim or "TemporalContext" in claim else "",
    )
    many = predicate not in PREDICATE_CLASSES and (
        predicate_class in ("has", "can", "performs")
        or claim["PredicateCategory"] not in ("State", "Property")
    )
    return proposition, many


def _qualifier(claim: Json) -> str:
    context = claim.get("TemporalContext", "")
    try:
        text = str(plain_span(parse_span(context, "")))
    except InputError:
        words = context.get("Data", context) if isinstance(context, dict) else context
        text = normalize("NFC", str(words)).strip().lower()
    parts = (claim.get("Modality"), None if text in _NOW else text)
    return ", ".join(part for part in parts if part)


def _justification(raw: Json, at: Time | None) -> Justification:
    time = parse_time(raw["timestamp"], "Justifications.timestamp") if "timestamp" in raw else None
    if time and at and time.dated != at.dated:  # Wall time says nothing of a game's ticks.
        time = None
    return Justification(raw["type"], float(raw["strength"]), raw.get("source"), time)


def _times(table: Json) -> tuple[Time | None, Time | None, Time | None]:
    """The record's time, and the start and the end of its validity."""
    temporal = table.get("Temporal", _ABSENT)
    observed, _ = _span(table, "Temporal", "ObservedAt")
    if not ("Versioning" in table or "Trace" in table or "ValidityInterval" in temporal):
        return observed, None, None
    start, end = _span(table, "Temporal", "ValidityInterval")
    version_start, version_end = _span(table, "Versioning", "validityInterval")
    clocks = {time.dated for time in (observed, start, end, version_start, version_end) if time}
    if len(clocks) > 1:
        fix = "Use one clock for ObservedAt and the validity intervals."
        raise InputError("mixes dates and plain numbers", field="Temporal", value=temporal, fix=fix)
    traced, _ = _span(table, "Trace", "Timestamp")
    if traced and clocks - {traced.dated}:
        traced = None
    if version_start and not (start and start.reading >= version_start.reading):
        valid_from: Time | None = version_start
    else:
        valid_from = start
    if version_end and not (end and end.reading <= version_end.reading):
        end = version_end
    return observed or start or traced, valid_from, end


def _span(table: Json, group: str, key: str) -> Span:
    value = table.get(group, _ABSENT).get(key)
    return (None, None) if value is None else parse_span(value, f"{group}.{key}")


def _content(given: bytes) -> Any:
    table = canonical_record(msgspec.json.decode(given))
    return _comparable(without(table, "KnowledgeID", "MInstanceID", "Perspective"), "")


def _comparable(value: Any, key: str) -> Any:
    """One spelling of a value. What is empty counts as absent, since RDF cannot tell them apart."""
    if key in _TIME_KEYS:
        try:
            return parse_span(value, key)
        except InputError:  # A schema-free field may use the same key for anything.
            pass
    if isinstance(value, dict):
        members = {name: _comparable(member, name) for name, member in value.items()}
        if key == "TemporalContext":
            members.pop("scenario", None)
        return {name: member for name, member in members.items() if member not in ({}, [], None)}
    if isinstance(value, list):
        return [_comparable(element, "") for element in value]
    if key == "Object" and value is not None:
        value = value_text(value)
    return normalize("NFC", value) if isinstance(value, str) else value
