"""Statuses, time, conflicts and corrections, from Knowledge records."""

from datetime import UTC, datetime, timedelta
from time import sleep

import pytest

from tom_graph import InputError, UnknownNameError, World

SAW = {
    "TruthValue": True,
    "Awareness": True,
    "Justifications": [{"type": "perception", "strength": 1}],
}


def believes(who, value, at=None, *, subject="marble", predicate="located_in", **fields):
    *attributors, entity = who.split()
    record = {
        "EntityID": entity,
        "Proposition": {"Subject": subject, "PredicateClass": predicate, "Object": value},
        **fields,
    }
    if attributors:
        record["Perspective"] = {"AttributorID": attributors, **fields.get("Perspective", {})}
    if at is not None:
        record["Temporal"] = {"ObservedAt": at, **fields.get("Temporal", {})}
    return record


def world_of(*items, **policy):
    world = World(**policy)
    world.add(items)
    return world


def by_id(world):
    return {record["KnowledgeID"]: record for record in world.records()}


@pytest.fixture
def stale():
    """Sally saw the marble in the basket; Anne later saw it in the box."""
    return world_of(
        believes("sally", "basket", 1, KnowledgeID="k1", **SAW),
        believes("anne", "box", 2, KnowledgeID="k2", **SAW),
    )


def test_conflicts_are_written_to_the_records_on_both_sides(stale):
    records = by_id(stale)
    for own, other in ("k1", "k2"), ("k2", "k1"):
        entries = {(c["with"], c["type"], c["status"]) for c in records[own]["Conflicts"]}
        assert entries == {(other, "empirical", "detected"), (other, "logical", "detected")}
    assert records["k1"]["EpistemicStatus"] == "false-belief"
    assert records["k1"]["TruthValue"] == "false"


def test_a_conflict_keeps_its_id_and_resolves_itself(stale):
    before = {conflict.id for conflict in stale.conflicts()}
    stale.add(believes("sally", "box", 3))
    assert {conflict.id: conflict.status for conflict in stale.conflicts()} == dict.fromkeys(
        before, "resolved"
    )
    assert stale.false_beliefs() == []
    assert {entry["status"] for entry in by_id(stale)["k1"]["Conflicts"]} == {"resolved"}


def test_a_false_belief_resolves_when_reality_comes_round(stale):
    (wrong,) = stale.false_beliefs()
    stale.add(believes("anne", "basket", 3, **SAW))
    assert [(c.id, c.status) for c in stale.conflicts("false-belief")] == [(wrong.id, "resolved")]
    assert stale.mind("sally").about("marble").status == "believed"


def test_a_review_outlasts_new_items_and_its_cause(stale):
    (wrong,) = stale.false_beliefs()
    stale.review(wrong.id, "Ask Anne.", by="moderator")
    stale.add(believes("bob", "drawer", 3))
    assert [c.id for c in stale.conflicts(status="under-review")] == [wrong.id]
    assert any("Ask Anne." in entry["note"] for entry in by_id(stale)["k1"]["Conflicts"])
    stale.retract("k1")
    (gone,) = (conflict for conflict in stale.conflicts() if conflict.id == wrong.id)
    assert (gone.status, gone.notes) == ("resolved", ("moderator: Ask Anne.",))


def test_a_new_camp_reopens_a_resolved_disagreement(stale):
    stale.resolve(stale.conflicts("disagreement")[0], "They agree to differ.")
    stale.add(believes("bob", "box", 3))
    assert stale.conflicts("disagreement")[0].status == "resolved"
    stale.add(believes("carl", "drawer", 4))
    assert stale.conflicts("disagreement")[0].status == "detected"


def test_reviewing_an_unknown_conflict_is_an_error(stale):
    with pytest.raises(UnknownNameError, match="no such conflict"):
        stale.resolve("false-belief-0")


def test_many_camps_are_one_conflict_and_ten_entries():
    world = world_of(*(believes(f"a{n}", f"box{n % 15}") for n in range(50)))
    (conflict,) = world.conflicts()
    assert (len(conflict.camps), len(conflict.minds)) == (15, 50)
    assert {len(record["Conflicts"]) for record in world.records()} == {10}


def test_containment_that_either_mind_believes_prevents_a_disagreement():
    world = world_of(believes("sally", "kitchen"), believes("anne", "box"), believes("bob", "box"))
    world.add(believes("anne", "kitchen", subject="box"))
    (conflict,) = world.conflicts()
    assert set(conflict.minds) == {("sally",), ("bob",)}


def test_a_vague_fact_does_not_make_an_exact_belief_true():
    world = world_of(
        believes("anne", "kitchen", **SAW),
        believes("anne", "kitchen", subject="box", **SAW),
        believes("sally", "box", KnowledgeID="guess"),
    )
    assert (by_id(world)["guess"]["TruthValue"], world.conflicts()) == ("unknown", [])


def test_a_vague_fact_lapses_when_the_box_is_taken_away():
    world = world_of(
        believes("anne", "box", 1, **SAW),
        believes("anne", "kitchen", 1, subject="box", **SAW),
        believes("sally", "kitchen", 2, **SAW),
        believes("anne", "garden", 3, subject="box", **SAW),
    )
    assert world.mind().about("marble").value == "box"
    assert world.mind("sally").about("marble").status == "false-belief"
    assert world.conflicts("contested-fact") == []


def test_uncovered_values_are_pointed_out():
    world = world_of(
        believes("a", "guilty", predicate="is"), believes("b", "blameless", predicate="is")
    )
    (hint,) = next(world.derivations()).hints
    assert '{"declare": "exclusive", "values": ["blameless", "guilty"]}' in hint


@pytest.mark.parametrize(("policy", "kinds"), [({}, ["disagreement"]), ({"opposites": []}, [])])
def test_everyday_opposites_can_be_replaced(policy, kinds):
    items = believes("a", "open", predicate="is"), believes("b", "closed", predicate="is")
    assert [conflict.kind for conflict in world_of(*items, **policy).conflicts()] == kinds


def test_a_modal_proposition_clashes_only_with_its_like():
    maybe = believes("sally", "basket")
    maybe["Proposition"]["Modality"] = "may"
    world = world_of(maybe, believes("anne", "box", **SAW))
    assert world.conflicts() == []
    assert world.mind("sally").about("marble").status == "unknown"
    assert [answer.value for answer in world.mind("sally").beliefs()] == ["basket"]


def test_thresholds_are_policy():
    item = believes("sally", "box", Confidence=0.6, **SAW)
    assert world_of(item).mind("sally").about("marble").status == "known"
    assert world_of(item, min_confidence=0.7).mind("sally").about("marble").status == "uncertain"


def test_a_doubter_states_nothing_about_reality():
    world = world_of(believes("sally", "box", Confidence=0.1, **SAW))
    assert world.mind().about("marble").status == "unknown"
    assert world.mind("sally").about("marble").status == "uncertain"


def test_confidence_is_that_of_the_belief_times_that_of_the_attribution():
    item = believes("anne sally", "box", Confidence=0.8, Perspective={"EstimationConfidence": 0.5})
    assert world_of(item).mind("anne", "sally").about("marble").confidence == 0.4


def test_an_ended_record_keeps_the_status_of_its_last_moment():
    world = world_of(
        believes("sally", "basket", 1, KnowledgeID="k1", **SAW), believes("sally", "box", 2, **SAW)
    )
    assert by_id(world)["k1"]["EpistemicStatus"] == "known"
    assert [finding.ended for finding in next(world.derivations()).findings] == [True, False]


def test_an_undated_record_comes_just_after_the_latest(stale):
    stale.add(believes("anne", "drawer"))
    assert stale.mind("anne").about("marble").value == "drawer"
    assert stale.mind("anne").about("marble", at=2).value == "box"


def test_undated_records_without_ids_are_always_new():
    world = World()
    for place in "basket", "box", "basket":
        assert world.add(believes("sally", place)).added == 1
    assert world.mind("sally").about("marble").value == "basket"


def test_an_id_is_one_content(stale):
    assert stale.add(believes("sally", "basket", 1, KnowledgeID="k1", **SAW)).added == 0
    with pytest.raises(InputError, match="supersedes"):
        stale.add(believes("sally", "drawer", 1, KnowledgeID="k1"))


def test_corrections_keep_their_lineage_in_any_order():
    chain = [believes("sally", "a", 1, KnowledgeID="k0")] + [
        believes("sally", f"b{n}", 1, KnowledgeID=f"k{n}", Versioning={"supersedes": f"k{n - 1}"})
        for n in (1, 2, 3)
    ]
    for items in chain, chain[::-1]:
        (record,) = world_of(*items).records()
        assert record["Versioning"]["lineage"] == ["k0", "k1", "k2"]


def test_clocks_do_not_mix(stale):
    with pytest.raises(InputError, match="clock shows plain numbers"):
        stale.add(believes("bob", "box", "2026-03-01"))
    with pytest.raises(InputError, match="clock shows plain numbers"):
        stale.mind("sally").about("marble", at="2026-03-01")


def test_a_remembered_answer_ends_with_its_validity():
    now = datetime.now(UTC)
    end = now + timedelta(seconds=1.5)
    interval = f"{(now - timedelta(hours=1)).isoformat()}/{end.isoformat()}"
    sally = world_of(believes("sally", "box", Temporal={"ValidityInterval": interval})).mind(
        "sally"
    )
    first = sally.about("marble").value
    was_in_time = datetime.now(UTC) < end
    sleep(max(0, (end - datetime.now(UTC)).total_seconds()) + 0.01)
    assert sally.about("marble").value is None
    assert first == "box" or not was_in_time


def test_a_fault_stores_nothing_of_its_call(stale):
    with pytest.raises(InputError, match="item 2"):
        stale.add([believes("sally", "drawer", 5), {"EntityID": "bob"}])
    assert (stale.position, stale.mind("sally").about("marble").value) == (2, "basket")


def test_a_batch_is_whole_or_absent(stale):
    with pytest.raises(ZeroDivisionError), stale.batch():
        stale.add(believes("sally", "drawer", 5))
        assert stale.mind("sally").about("marble").value == "drawer"
        _ = 1 / 0
    assert stale.mind("sally").about("marble").value == "basket"


def test_a_scenario_is_its_instance_and_its_name():
    world = world_of(
        believes("sally", "box", MInstanceID="m1", TemporalContext={"scenario": "s"}),
        believes("sally", "bag", TemporalContext={"scenario": "s"}),
    )
    assert world.scenario("s", "m1").mind("sally").about("marble").value == "box"
    assert world.scenario("s").mind("sally").about("marble").value == "bag"
    assert {(view.name, view.instance) for view in world.scenarios()} == {("s", "m1"), ("s", "")}
    with pytest.raises(InputError, match="alone"):
        world.scenario("t").add(believes("sally", "box", TemporalContext={"scenario": "s"}))


def test_unknown_names(stale):
    with pytest.raises(UnknownNameError, match="Did you mean 'sally'"):
        stale.mind("Sallie")
    assert stale.mind("sally").about("unicorn").status == "unknown"
    with pytest.raises(InputError, match="must be a name"):
        stale.mind("sally").about(["marble"])


def test_several_predicates_are_listed():
    world = world_of(believes("a", "mon", predicate="day"), believes("a", "ann", predicate="host"))
    with pytest.raises(InputError, match="day, host"):
        world.mind("a").about("marble")


def test_names_are_compared_after_nfc():
    assert world_of(believes("Zoe\u0308", "box")).mind("Zo\u00eb").about("marble").value == "box"


def test_a_record_that_calls_itself_false_opposes_only_the_fact():
    (record,) = world_of(believes("sally", "box", TruthValue=False)).records()
    assert [entry["with"] for entry in record["Conflicts"]] == [
        "urn:tom-graph:fact/marble:located_in:box"
    ]


def test_settings_travel_with_an_export(tmp_path):
    world_of(believes("sally", "box", Confidence=0.6), min_confidence=0.7).export(tmp_path / "w.nq")
    copy = World()
    copy.add(tmp_path / "w.nq")
    assert copy.mind("sally").about("marble").status == "uncertain"


def test_a_key_in_the_wrong_part_of_a_record_is_told_where_it_belongs():
    claim = {"Subject": "van", "PredicateClass": "colour", "Object": "white"}
    with pytest.raises(InputError, match="It belongs in `Proposition`"):
        World().add({"EntityID": "jo", "Proposition": claim, "PropositionTime": "2026-06-01"})
