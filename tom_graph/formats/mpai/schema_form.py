"""Between the table form and the form of MPAI's official schema.

Each field that the official schema spells otherwise, or cannot hold, travels in its table spelling
in an annotation. Reading prefers that copy, unless somebody has edited the official field since.
"""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

import msgspec

from tom_graph.formats.iris import Iris, chain_in
from tom_graph.formats.json_values import PREDICATE_CLASSES, as_list, plain_json, unknown_key
from tom_graph.formats.mpai.schemas import (
    HEADER,
    Form,
    class_of,
    format_gate,
    schema_faults,
    schema_of,
)
from tom_graph.values.errors import InputError
from tom_graph.values.meaning import value_text
from tom_graph.values.names import chain_of
from tom_graph.values.terms import IS, Json
from tom_graph.values.time import Time, parse_span, parse_time, plain_span

_ANNOTATION_ID = "tom-graph"
_ENTITY_KEYS = {"ID": "EntityID", "Label": "EntityLabel", "Type": "EntityType"}
_TABLE_ONLY = ("KnowledgeID", "Trace", "Uncertainty", "Derivation")
_VALUE = "PlainObject"
_GIVEN_TRACE = "GivenTrace"
_OF_A_TRACE = ("Source", "DataExchangeMetadataTime")
_LONGEST_DESCRIPTION = 2048
_ABSOLUTE_MILLISECONDS = 0b011


def form_of(raw: Json) -> Form:
    """The form that a record came in. A mix counts as the table form."""
    is_official = "Entity" in raw and not any(key in raw for key in ("EntityID", *_TABLE_ONLY))
    return "schema" if is_official else "table"


def to_schema_form(table: Json, scenario: str, iris: Iris) -> Json:
    record: Json = {"Header": HEADER}
    record["Entity"] = {key: table[name] for key, name in _ENTITY_KEYS.items() if name in table}
    kept: Json = {}
    for key, value in table.items():
        if key in _TABLE_ONLY:
            kept[key] = value
        elif key in _CONVERTERS:
            record[key] = _CONVERTERS[key](value)
            if record[key] != value:
                kept[key] = value
        elif key not in _ENTITY_KEYS.values():
            record[key] = value

    derivation = table.get("Derivation", {})
    if derivation.get("Form") != "schema":  # Such a record is MPAI's own, and goes back as it came.
        record = _with_claims(record, _in_mpais_words)

    attributor = table.get("Perspective", {}).get("AttributorID")
    if isinstance(attributor, list):
        kept["AttributorID"] = attributor
        mind = iris.mind(scenario, chain_of(attributor))
        record["Perspective"] = table["Perspective"] | {"AttributorID": mind}

    if "DataXMData" in table:
        metadata = table["DataXMData"]
        kept["KeepsDataXMData"] = True
        if "Trace" in (*derivation.get("Asserted", ()), *derivation.get("Added", ())):
            kept[_GIVEN_TRACE] = {key: metadata[key] for key in _OF_A_TRACE if key in metadata}
            metadata = _with_trace(metadata, _exchange_metadata(table))
    else:
        metadata = _exchange_metadata(table)
        kept.pop("KnowledgeID", None)
    annotation = {
        "Header": "OSD-ANN-V1.5",
        "AnnotationID": _ANNOTATION_ID,
        "AnnotationData": [{"AnnotationJSONText": msgspec.json.encode(kept).decode()}],
    }
    annotations = [*metadata.get("Annotations", ()), {"Annotation": annotation}]
    record["DataXMData"] = metadata | {"Annotations": annotations}
    return record


def unworded(raw: Json) -> Json:
    """With plain values, where the schema form said more in `Object`."""
    claim = raw.get("Proposition")
    may_be = "Predictions" in raw or (isinstance(claim, dict) and _VALUE in claim)
    return _with_claims(raw, _in_our_words) if may_be else raw


def from_schema_form(raw: Json) -> Json:
    """A copy in which what the schema form spells its own way stands under the table's keys."""
    record = dict(raw)
    if (entity := record.pop("Entity", None)) is not None:
        _unpack_entity(entity, record)
    if record.get("DataXMData") is not None:
        metadata = record["DataXMData"] = plain_json(record["DataXMData"], "DataXMData")
        for fault in schema_faults(metadata, "table", "DataXMData", "DataXMData"):
            raise fault
        kept = _take_own_annotation(metadata)
        if kept is None:
            _read_foreign_metadata(metadata, record)
        else:
            _restore(kept, record)
        if metadata["DataID"] and record.get("KnowledgeID") is None:
            record["KnowledgeID"] = metadata["DataID"]
    order = schema_of("table")["properties"]
    return {key: record[key] for key in order if key in record} | record


def _unpack_entity(entity: object, record: Json) -> None:
    members = entity if isinstance(entity, dict) else {"ID": entity}
    for key, value in members.items():
        if key not in _ENTITY_KEYS:
            raise unknown_key(key, _ENTITY_KEYS, "Entity")
        name = _ENTITY_KEYS[key]
        if record.get(name) is None:
            record[name] = value
        elif value is not None and record[name] != value:
            problem = f"disagrees with {name}, which is {record[name]!r}"
            raise InputError(problem, field=f"Entity.{key}", value=value, fix="Keep one of them.")


def _take_own_annotation(metadata: Json) -> Json | None:
    for index, element in enumerate(metadata.get("Annotations", ())):
        annotation = element.get("Annotation")
        if isinstance(annotation, dict) and annotation.get("AnnotationID") == _ANNOTATION_ID:
            if (kept := _annotated(element)) is None:
                fix = "Write the record again with `tom-graph reason --form schema`."
                field = f"DataXMData.Annotations[{index}]"
                raise InputError("is a damaged tom-graph annotation", field=field, fix=fix)
            del metadata["Annotations"][index]
            if not metadata["Annotations"]:
                del metadata["Annotations"]
            return kept
    return None


def _annotated(element: Json) -> Json | None:
    try:
        text = element["Annotation"]["AnnotationData"][0]["AnnotationJSONText"]
        return dict(plain_json(msgspec.json.decode(text, type=dict)))
    except (LookupError, TypeError, ValueError, RecursionError, msgspec.DecodeError):
        return None


def _restore(kept: Json, record: Json) -> None:
    if not kept.pop("KeepsDataXMData", False):
        del record["DataXMData"]
    if isinstance(given := kept.pop(_GIVEN_TRACE, None), dict) and "DataXMData" in record:
        record["DataXMData"] = _with_trace(record["DataXMData"], given)
    perspective = record.get("Perspective")
    if (attributors := kept.pop("AttributorID", None)) and isinstance(perspective, dict):
        named = chain_in(str(perspective.get("AttributorID")))
        if named == chain_of(as_list(attributors)):
            record["Perspective"] = perspective | {"AttributorID": attributors}
    for key, value in kept.items():
        if key not in _CONVERTERS:
            record.setdefault(key, value)
        elif _converts_to(key, value, record.get(key)):
            record[key] = value


def _converts_to(key: str, value: object, official: object) -> bool:
    try:
        return bool(_CONVERTERS[key](value) == official)
    except (AttributeError, LookupError, TypeError, ValueError):  # The copy is not checked yet.
        return False


def _read_foreign_metadata(metadata: Json, record: Json) -> None:
    if record.get("Trace") is not None:
        return
    source = metadata["Source"][0]
    trace = {"Origin": source.get("AIMID", source.get("ImplementerAIMID"))}
    if "DataExchangeMetadataTime" in metadata:
        field = "DataXMData.DataExchangeMetadataTime"
        trace["Timestamp"] = parse_time(metadata["DataExchangeMetadataTime"], field).plain()
    for element in metadata.get("Annotations", ()):
        notes = _annotated(element) or {}
        for key in ("Operation", "ActorID", "Rationale"):
            if isinstance(notes.get(key), str):
                trace[key] = notes[key]
    record["Trace"] = trace


def _exchange_metadata(table: Json) -> Json:
    trace = table.get("Trace", {})
    metadata = {
        "Header": "PTF-DEM-V1.0",
        "DataID": table.get("KnowledgeID", ""),
        "DataType": HEADER,
        "Source": [{"AIMID": trace.get("Origin", "unknown")}],
    }
    if "Timestamp" in trace:
        time = parse_time(trace["Timestamp"], "Trace.Timestamp")
        metadata["DataExchangeMetadataTime"] = simple_time(time, "Timestamp")
    return metadata


def _with_trace(metadata: Json, other: Json) -> Json:
    kept = {key: value for key, value in metadata.items() if key in other or key not in _OF_A_TRACE}
    return kept | {key: other[key] for key in _OF_A_TRACE if key in other}


def _with_claims(record: Json, change: Callable[[Json], Json]) -> Json:
    """With its own proposition and those of its predictions changed. It may not be checked yet."""

    def changed(holder: Any, key: str) -> Any:
        has_one = isinstance(holder, dict) and isinstance(holder.get(key), dict)
        return holder | {key: change(holder[key])} if has_one else holder

    result: Json = changed(record, "Proposition")
    if isinstance(predictions := record.get("Predictions"), list):
        return result | {"Predictions": [changed(each, "proposition") for each in predictions]}
    return result


def _in_mpais_words(claim: Json) -> Json:
    """MPAI has no field for a predicate, a negation or a unit, so `Object` has to say them."""
    before, after = _wording(claim)
    if not (before or after):
        return claim
    return claim | {"Object": f"{before}{claim['Object']}{after}", _VALUE: claim["Object"]}


def _in_our_words(claim: Json) -> Json:
    value, text = claim.get(_VALUE), claim.get("Object")
    if not (isinstance(value, str) and isinstance(text, str)):
        return claim
    before, after = _wording(claim)
    # Somebody may have edited the value, or a field that it was worded by.
    is_as_written = re.fullmatch(
        rf"(not )?(.*: )?{re.escape(value)}", text.removesuffix(after), re.S
    )
    value = value if is_as_written else text.removeprefix(before).removesuffix(after)
    return {key: member for key, member in claim.items() if key != _VALUE} | {"Object": value}


def _wording(claim: Json) -> tuple[str, str]:
    """What stands before the value, and after it."""
    predicate = claim.get("Predicate")
    named = f"{predicate}: " if predicate not in (None, claim.get("PredicateClass")) else ""
    return "not " * (
        claim.get("Negated") is True
    ) + named, f" {claim['Unit']}" if "Unit" in claim else ""


def simple_time(time: Time | None, id: str) -> Json:
    """An MPAI SimpleTime. Where a schema needs one and there is no time, it has no segment."""
    segments = []
    if time:
        reading = round(time.reading * 1000) if time.dated else time.reading
        segments.append(
            {
                "FlagsByte": _ABSOLUTE_MILLISECONDS if time.dated else 0,
                "StartTime": reading,
                "EndTime": reading,
                "AccuracyPlusMinus": 0,
            }
        )
    return {"Header": "OSD-STM-V1.5", "SimpleTimeID": id, "SimpleTimeData": segments}


def _time_object(value: object, name: str) -> object:
    if isinstance(value, dict):
        if "Data" in value:
            return value
        segments = value["SimpleTimeData"]
        try:
            value = plain_span(parse_span(value, name))
        except InputError:  # A horizon may be any SimpleTime, such as one of several segments.
            value = msgspec.json.encode(segments, order="sorted").decode()
    return {"Header": "OSD-TIM-V1.5", "TimeID": name, "Data": str(value)}


def _with_times(members: Json, *keys: str) -> Json:
    return members | {key: _time_object(members[key], key) for key in keys if key in members}


def _uri(text: str) -> str:
    if format_gate("uri")(text):
        return text
    encoded = quote(text, safe=":/?#@!$&'()*+,;=")
    return encoded if format_gate("uri")(encoded) else f"urn:tom-graph:id:{quote(text, safe='')}"


def _proposition(claim: Json | str) -> Json:
    if isinstance(claim, str):
        return {
            "Subject": claim,
            "PredicateCategory": "State",
            "PredicateClass": IS,
            "Object": "true",
            "Domain": "PhysicalWorld",
        }
    official = _with_times(claim, "PropositionTime") | {"Object": value_text(claim["Object"])}
    if claim["PredicateClass"] not in PREDICATE_CLASSES:
        official.setdefault("Predicate", claim["PredicateClass"])
        official["PredicateClass"] = class_of(claim["PredicateCategory"])
    return official


def _justification(justification: Json) -> Json:
    official = dict(justification)
    if "source" in official:
        official["source"] = _uri(official["source"])
    if "timestamp" in official:
        time = parse_time(official.pop("timestamp"), "Justifications.timestamp")
        if time.dated:
            official["timestamp"] = time.plain()
    return official


def _versioning(versioning: Json) -> Json:
    official = _with_times(versioning, "validityInterval")
    if "subversion" in official:
        official["subversion"] = str(int(official["subversion"]))
    return official


def _graph_reference(reference: Json) -> Json:
    return {key: _uri(text) if key == "graphURI" else text for key, text in reference.items()}


def _prediction(prediction: Json) -> Json:
    official = _with_times(prediction, "horizon")
    if "proposition" in official:
        official["proposition"] = _proposition(official["proposition"])
    if "confidence" in official:
        official["Confidence"] = official.pop("confidence")
    return official


def _description(metadata: Json | str) -> str:
    if isinstance(metadata, str):
        return metadata
    text = ": ".join(metadata[key] for key in ("title", "summary") if key in metadata)
    return text[:_LONGEST_DESCRIPTION]


_CONVERTERS: dict[str, Callable[[Any], object]] = {
    "Proposition": _proposition,
    "Justifications": lambda justifications: [*map(_justification, justifications)],
    "Temporal": lambda temporal: _with_times(temporal, *temporal),
    "Versioning": _versioning,
    "KnowledgeGraphRef": _graph_reference,
    "Predictions": lambda predictions: [*map(_prediction, predictions)],
    "DescrMetadata": _description,
}
