"""From a Knowledge record to what reasoning needs of it."""

import re
from math import inf, nextafter
from typing import Any
from unicodedata import normalize

import msgspec
from msgspec.structs import replace

from tom_graph.formats.iris import Iris, chain_in
from tom_graph.formats.json_values import PREDICATE_CLASSES, as_value, json_bytes, plain_json
from tom_graph.formats.mpai.derivation import DERIVATION, as_asserted, is_derived, read_accepted
from tom_graph.formats.mpai.schema_form import form_of, to_schema_form
from tom_graph.formats.mpai.table_form import canonical_record, in_table_form, with_implied, without
from tom_graph.journal.entries import Entry, Incoming
from tom_graph.values.errors import InputError
from tom_graph.values.items import Justification, Record
from tom_graph.values.limits import MAX_NESTING
from tom_graph.values.meaning import interval_in, value_text
from tom_graph.values.names import DEFAULT_SCENARIO, Chain, chain_of, clean_name, scenario_key
from tom_graph.values.terms import IS, LOCATED_IN, Access, Json, Proposition, Status
from tom_graph.values.time import OPEN_END, Span, Time, parse_span, parse_time

_ABSENT: Json = {}
_TRUTHS = {"true": True, "false": False}
_STATUSES = {status.value: status for status in Status}
_NOW = ("", "now", "present")
_UNREAD_IN_FORMAT_1 = re.compile(
    rb'"(?:Unit|PropositionTime|epoch|SpatialContext|Uncertainty)"'
    rb'|"TemporalContext": ?(?:"|\{ ?"(?!scenario))'
)
_YEAR = re.compile(r"[12]\d{3}")
_CLOCK = re.compile(r"\dT\d|\s\d\d?:\d\d|\d\s?[ap]\.?m\b", re.I)
_LEADING_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_DAY = 24 * 60 * 60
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
    proposition, many = _proposition(table)
    perspective = get("Perspective", _ABSENT)
    versioning = get("Versioning", _ABSENT)
    governance = get("Governance", _ABSENT)
    at, valid_from, valid_until = _times(table)
    start, end = _time_spoken_of(table["Proposition"])
    if start or end:
        if any(
            time.dated != other.dated for time in (at,) if time for other in (start, end) if other
        ):
            fix = "Use one clock for when it was said and for the time that it is about."
            raise InputError("mixes dates and plain numbers", field="Proposition", fix=fix)
        valid_from, valid_until = start, end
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
        names_its_time=bool(start or end),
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


def _proposition(table: Json) -> tuple[Proposition, bool]:
    """The proposition, and whether the record makes its domain predicate many-valued."""
    claim, epoch = table["Proposition"], table.get("TemporalContext", _ABSENT).get("epoch", "")
    if isinstance(claim, str):
        return Proposition(clean_name(claim, "Proposition"), IS, True, False, _words(epoch)), False
    predicate_class = claim["PredicateClass"]
    predicate = clean_name(claim.get("Predicate", predicate_class), "Proposition.PredicateClass")
    value, kind = claim["Object"], (claim.get("Datatype"), claim.get("Language"))
    proposition = Proposition.typed(
        clean_name(claim["Subject"], "Proposition.Subject"),
        predicate,
        value if any(kind) else as_value(value, "Proposition.Object"),
        claim.get("Negated", False),
        claim.get("Unit"),
        *kind,
    )
    if epoch or "Modality" in claim or "TemporalContext" in claim or "SpatialContext" in claim:
        proposition = replace(proposition, qualifier=_qualifier(claim, epoch, predicate))
    if "Uncertainty" in table:
        proposition = replace(proposition, interval=_interval(table["Uncertainty"], proposition))
    many = predicate not in PREDICATE_CLASSES and (
        predicate_class in ("has", "can", "performs")
        or claim["PredicateCategory"] not in ("State", "Property")
    )
    return proposition, many


def _qualifier(claim: Json, epoch: str, predicate: str) -> str:
    context = claim.get("TemporalContext", "")
    when = "" if any(_span_in(context)) else _words(context)
    where = "" if predicate == LOCATED_IN else _words(claim.get("SpatialContext", ""))
    parts = dict.fromkeys((claim.get("Modality"), when, _words(epoch), where))
    return ", ".join(part for part in parts if part)


def _words(context: object) -> str:
    if isinstance(context, dict):
        context = context.get("Data") or msgspec.json.encode(context, order="sorted").decode()
    text = normalize("NFC", str(context)).strip().lower()
    return "" if text in _NOW else text


def _span_in(context: object) -> Span:
    """Neither end, for words such as `last winter`, or for a year alone."""
    text = context.get("Data", context) if isinstance(context, dict) else context
    try:
        return (None, None) if _YEAR.fullmatch(str(text)) else parse_span(context, "")
    except InputError:
        return None, None


def _time_spoken_of(claim: Json | str) -> Span:
    """A date alone is that whole day, and an instant the shortest time that there is."""
    for key in ("PropositionTime", "TemporalContext") if isinstance(claim, dict) else ():
        start, end = _span_in(given := claim[key]) if key in claim else (None, None)  # type: ignore[index]
        text = str(given.get("Data", "") if isinstance(given, dict) else given) if start else ""
        if start and not end and OPEN_END not in text and not text.endswith("/"):
            is_day = start.dated and text and not _CLOCK.search(text)
            end = Time(
                start.reading + _DAY if is_day else nextafter(start.reading, inf), start.dated
            )
        if start or end:
            return start, end
    return None, None


def _interval(uncertainty: Json, claim: Proposition) -> tuple[float, float] | None:
    """One that does not hold the number is about something else, such as the confidence."""
    ends = interval_in(uncertainty.get("params", _ABSENT))
    number = _LEADING_NUMBER.match(value_text(claim.object))
    return ends if ends and number and ends[0] <= float(number[0]) <= ends[1] else None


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
    claim = table["Proposition"]
    table = table | {
        "Proposition": without(claim, "Subject", "Object") if isinstance(claim, dict) else None
    }
    return _comparable(without(table, "KnowledgeID", "MInstanceID", "EntityID", "Perspective"), "")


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
    return normalize("NFC", value) if isinstance(value, str) else value


def as_read_today(entry: Entry) -> Entry:
    """Format 1 kept a record's unit, epoch and other contexts only in its JSON."""
    old = entry.item
    if type(old) is not Record or not _UNREAD_IN_FORMAT_1.search(entry.given):
        return entry
    try:
        new = _record(canonical_record(msgspec.json.decode(entry.given)))
    except InputError:  # These keys were free to hold anything.
        return entry
    claim = replace(new.proposition, subject=old.proposition.subject)
    if not claim.literal:
        claim = replace(claim, object=old.proposition.object)
    times = {key: getattr(new, key) for key in ("valid_from", "valid_until", "names_its_time")}
    return replace(entry, item=replace(old, proposition=claim, **times))
