"""A record as it was asserted, with no derived field, for another world to take up."""

import msgspec

from tom_graph.formats.mpai.derivation import ALWAYS_DERIVED, DERIVATION, accepted_json
from tom_graph.formats.mpai.table_form import canonical_record
from tom_graph.journal.entries import Accepted, Entry
from tom_graph.values.names import scenario_parts
from tom_graph.values.terms import Json


def write_given(entry: Entry, accepted: Accepted) -> Json:
    """In table form, stamped with its id, its instant and its scenario."""
    record: Json = {"KnowledgeID": entry.id} | canonical_record(msgspec.json.decode(entry.given))
    name, instance = scenario_parts(entry.item.scenario)
    record |= {"MInstanceID": instance} if instance else {}
    if name:
        record["TemporalContext"] = record.get("TemporalContext", {}) | {"scenario": name}
    asserted = {key: record[key] for key in ALWAYS_DERIVED if key in record}
    return record | {DERIVATION: {"Accepted": accepted_json(accepted), "Asserted": asserted}}
