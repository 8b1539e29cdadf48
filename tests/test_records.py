"""Knowledge records out of a world and back in, in both of MPAI's forms."""

import json
from pathlib import Path

import pytest

from tom_graph import TomGraphError, World
from tom_graph.formats.mpai.validation import json_faults

CASES = Path(__file__).parent / "cases"
EVERY_FIELD = json.loads((CASES / "every-field.json").read_bytes())
SCENARIOS = {
    case["name"]: case["items"]
    for name in ("records.json", "events.json")
    for case in json.loads((CASES / name).read_bytes())
} | {"every field": [EVERY_FIELD]}
EXAMPLE = Path(__file__).parents[1] / "examples" / "records.json"


def world_of(items):
    world = World()
    world.add(items)
    return world


def records_of(items, form=None):
    return world_of(items).records(form=form)


def by_id(records):
    return {record["KnowledgeID"]: record for record in records}


@pytest.mark.parametrize("name", SCENARIOS)
def test_output_conforms_and_changes_nothing_when_read_back(name, official):
    world = world_of(SCENARIOS[name])
    table = world.records(form="table")
    schema = world.records(form="schema")
    for record in schema:
        official.validate(record)
    assert [fault for record in table + schema for fault in json_faults(record)] == []
    world.add(table)
    world.add(schema)
    assert world.records(form="table") == table


@pytest.mark.parametrize("form", ["table", "schema"])
def test_every_field_survives(form):
    (record,) = records_of(records_of(EVERY_FIELD, form), "table")
    assert record["Conflicts"][0] == EVERY_FIELD["Conflicts"][0]
    expected = EVERY_FIELD | {"Conflicts": record["Conflicts"]}
    assert {key: record[key] for key in EVERY_FIELD} == expected


def test_a_domain_predicate_moves_beside_an_mpai_class():
    (record,) = records_of(EVERY_FIELD, "schema")
    proposition = record["Proposition"]
    assert (proposition["PredicateClass"], proposition["Predicate"]) == ("is", "room number")


@pytest.mark.parametrize("name", ["minimal", "known", "full"])
def test_a_record_comes_back_in_the_form_it_came_in(name, shared, official):
    given = json.loads((shared / "mpai" / "examples" / f"Knowledge.{name}.json").read_bytes())
    assert json_faults(given, "schema") == []
    (record,) = records_of(given)
    official.validate(record)
    for key in given.keys() - {"EpistemicStatus", "TruthValue", "Versioning", "DataXMData"}:
        assert record[key] == given[key]
    assert records_of(records_of(given, "table")) == [record]


def test_a_derived_truth_is_never_evidence():
    attribution = by_id(records_of(EXAMPLE))["anne-on-sally"]
    assert (attribution["EpistemicStatus"], attribution["TruthValue"]) == ("false-belief", "false")
    (alone,) = records_of(attribution)
    assert (alone["EpistemicStatus"], alone["TruthValue"]) == ("believed", "unknown")
    assert "Conflicts" not in alone


def test_an_inferred_record_states_no_fact_even_without_its_annotation():
    records = records_of(SCENARIOS["Sally-Anne"])
    known = next(record for record in records if record["EpistemicStatus"] == "known")
    del known["Derivation"]
    assert [record["TruthValue"] for record in records_of(known)] == ["unknown"]


def test_a_note_written_into_output_survives():
    records = records_of(EXAMPLE)
    conflicts = by_id(records)["sally-saw"]["Conflicts"]
    conflicts[0]["note"] = "She was out."
    again = by_id(records_of(records))["sally-saw"]["Conflicts"]
    assert again[0]["note"] == "She was out."
    assert len(again) == len(conflicts)


def test_an_edit_to_the_schema_form_beats_the_annotation():
    (record,) = records_of(EVERY_FIELD, "schema")
    record["Proposition"]["Object"] = "14"
    assert records_of(record, "table")[0]["Proposition"]["Object"] == "14"


def test_the_same_id_needs_the_same_content_in_any_spelling():
    world = world_of(EVERY_FIELD)
    trace = EVERY_FIELD["Trace"] | {"Timestamp": "2026-03-01 10:00:01+01:00"}
    world.add(dict(reversed(EVERY_FIELD.items())) | {"Confidence": "0.90", "Trace": trace})
    assert len(world.records()) == 1
    with pytest.raises(TomGraphError, match="supersedes"):
        world.add(EVERY_FIELD | {"Trace": trace | {"Rationale": "Another reason."}})


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"Entity": {"ID": "sally", "Type": "robot"}}, "Entity.Type"),
        ({"Conflicts": [{"with": "k2", "type": "other"}]}, "Conflicts[0].status"),
        ({"Explanations": [{"method": "causal"}]}, "Explanations[0].text"),
        ({"KnowledgeGraphRef": {"graphURI": "no uri"}}, "KnowledgeGraphRef.graphURI"),
        ({"Temporal": {"ObservedAt": "2026-03-01T09:00:00Z"}}, "Temporal.ObservedAt"),
        ({"Awareness": False}, "Awareness"),
        ({"KnowledgeID": "k1"}, "KnowledgeID"),
    ],
)
def test_the_schema_form_is_checked_as_mpai_intends(change, field, shared):
    known = json.loads((shared / "mpai" / "examples" / "Knowledge.known.json").read_bytes())
    assert [fault.field for fault in json_faults(known | change, "schema")] == [field]
