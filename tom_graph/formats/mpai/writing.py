"""From a finding to a Knowledge record, with the derived fields written back."""

from typing import Any

import msgspec

from tom_graph.findings import Evidence, Finding
from tom_graph.formats.iris import Iris, chain_in
from tom_graph.formats.json_values import capitalised, object_fields
from tom_graph.formats.mpai.derivation import (
    ALWAYS_DERIVED,
    DERIVATION,
    ORIGIN,
    REVISE,
    accepted_json,
    checksum,
)
from tom_graph.formats.mpai.schema_form import form_of, to_schema_form
from tom_graph.formats.mpai.schemas import HEADER, IMPLIED, Form, category_of
from tom_graph.formats.mpai.table_form import canonical_record
from tom_graph.values.names import scenario_parts
from tom_graph.values.terms import ConflictStatus, Json, Status
from tom_graph.values.time import Time, time_of

_TRUTH_VALUES = {True: "true", False: "false", None: "unknown"}


def write_record(finding: Finding, form: Form | None, iris: Iris) -> Json:
    """A finding as a record: in the form asked for, else in the form that it came in."""
    derivation: Json = {"Accepted": accepted_json(finding.accepted)}
    if finding.entry is None:
        record = _inferred(finding)
    else:
        raw = msgspec.json.decode(finding.entry.given)
        record = canonical_record(raw)
        if form_of(raw) == "schema":
            derivation["Form"] = "schema"
        _use_known_names(record, finding)
    if "KnowledgeID" not in record:
        record = {"Header": HEADER, "KnowledgeID": finding.accepted.id} | record
    if finding.scenario:
        _name_scenario(record, finding.scenario)

    asserted = {key: record[key] for key in ALWAYS_DERIVED if key in record}
    record["EpistemicStatus"] = str(finding.status)
    record["TruthValue"] = _TRUTH_VALUES[finding.truth]
    derived = _other_derived_fields(finding, record)
    if (given := asserted.get("EpistemicStatus", finding.status)) != finding.status:
        derived["Trace"] = _revision(finding, given)
    for key, value in derived.items():
        if key not in record:
            derivation.setdefault("Added", []).append(key)
        elif key not in ALWAYS_DERIVED:
            asserted[key] = record[key]
        record[key] = value
    if asserted:
        derivation["Asserted"] = asserted
    if finding.oppositions and (conflicts := _conflicts(finding, record, iris)):
        record["Conflicts"] = [*record.get("Conflicts", ()), *conflicts]
        derivation["ConflictChecksums"] = " ".join(map(checksum, conflicts))
    record[DERIVATION] = derivation

    if (form or derivation.get("Form")) == "schema":
        return to_schema_form(record, finding.scenario, iris)
    return record


def _inferred(finding: Finding) -> Json:
    *attributors, entity = finding.mind
    proposition = finding.proposition
    record: Json = {
        "Header": HEADER,
        "KnowledgeID": finding.accepted.id,
        "EntityID": entity,
        "Proposition": {
            "Subject": proposition.subject,
            "PredicateCategory": category_of(proposition.predicate),
            "PredicateClass": proposition.predicate,
            **capitalised(object_fields(proposition)),
            "Domain": "PhysicalWorld",
        },
        "Belief": finding.belief,
        "Awareness": finding.aware,
        "Confidence": finding.confidence,
        "Trace": {"Origin": ORIGIN, "Operation": "infer"},
    }
    if proposition.negated:
        record["Proposition"]["Negated"] = True
    if finding.evidence:
        dated = finding.at.dated if finding.at else bool(finding.accepted.dated)
        record["Justifications"] = [_justification(each, dated) for each in finding.evidence]
    if attributors:
        attributor = attributors[0] if len(attributors) == 1 else attributors
        record["Perspective"] = {"AttributorID": attributor, "TargetID": entity}
    if finding.at:
        record["Temporal"] = {"ObservedAt": finding.at.plain()}
    if finding.access:
        record["Governance"] = {"access": finding.access.value}
    if finding.expires is not None:
        record.setdefault("Governance", {})["retention"] = Time(finding.expires, True).plain()
    return record


def _revision(finding: Finding, given: str) -> Json:
    rationale = f"The record was given as {given}, and is {finding.status}."
    trace: Json = {"Origin": ORIGIN, "Operation": REVISE, "Rationale": rationale}
    return trace | {"Timestamp": finding.at.plain()} if finding.at else trace


def _justification(evidence: Evidence, dated: bool) -> Json:
    written = {"type": evidence.type, "strength": evidence.strength, "source": evidence.source}
    time = time_of(evidence.instant, dated)
    return written | {"timestamp": time.plain()} if time else written


def _use_known_names(record: Json, finding: Finding) -> None:
    """Those that its own spellings were resolved to."""
    *attributors, record["EntityID"] = finding.mind
    claim, given, perspective = (
        finding.proposition,
        record["Proposition"],
        record.get("Perspective"),
    )
    if perspective and "TargetID" in perspective:
        perspective["TargetID"] = finding.mind[-1]
    named = perspective.get("AttributorID") if perspective else None
    if perspective and attributors and not (isinstance(named, str) and chain_in(named)):
        perspective["AttributorID"] = attributors[0] if isinstance(named, str) else attributors
    if isinstance(given, str):
        record["Proposition"] = claim.subject
        return
    for part in given, given.get("Proposition", {}):
        if "Subject" in part:
            part["Subject"] = claim.subject
        if isinstance(part.get("Object"), str) and isinstance(claim.object, str):
            part["Object"] = claim.object


def _name_scenario(record: Json, scenario: str) -> None:
    """A record that was added through a scenario's view does not name it."""
    name, instance = scenario_parts(scenario)
    if instance:
        record["MInstanceID"] = instance
    if name:
        record.setdefault("TemporalContext", {})["scenario"] = name


def _other_derived_fields(finding: Finding, record: Json) -> Json:
    fields: dict[str, Any] = {}
    for key, implied in IMPLIED.get(finding.status, {}).items():
        if record.get(key) != implied:
            fields[key] = implied
    if finding.status is Status.KNOWN and not record.get("Justifications"):
        fields["Justifications"] = [{"type": "inference", "strength": 1, "source": ORIGIN}]
    if finding.accepted.lineage:
        versioning = record.get("Versioning", {})
        lineage = [*dict.fromkeys((*versioning.get("lineage", ()), *finding.accepted.lineage))]
        fields["Versioning"] = versioning | {"lineage": lineage}
    if finding.extra:
        for key, value in finding.extra.items():
            fields[key] = [*record.get(key, ()), *value] if isinstance(value, list) else value
    return fields


def _conflicts(finding: Finding, record: Json, iris: Iris) -> list[Json]:
    """The derived entries. One that came with the record stands for its twin, until a review."""
    own = {(entry["with"], entry["type"]) for entry in record.get("Conflicts", ())}
    entries = []
    for opposition in finding.oppositions:
        opponent = opposition.opponent or iris.fact(finding.scenario, finding.proposition)
        if (opponent, opposition.type) not in own or opposition.status != ConflictStatus.DETECTED:
            entries.append(
                {
                    "with": opponent,
                    "type": str(opposition.type),
                    "status": str(opposition.status),
                    "note": opposition.note,
                }
            )
    return entries
