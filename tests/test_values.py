"""Values, names and times as people bring them."""

import json
from random import Random

import pytest

from tests.random_worlds import all_answers, grow
from tests.test_rules import assert_reproduced
from tom_graph import InputError, LeftOutWarning, World

MARIA = {"@value": "Maria", "@language": "es"}


def record(who, subject, predicate, value, status=None, claim=None, **fields):
    proposition = {"Subject": subject, "PredicateClass": predicate, "Object": value} | (claim or {})
    fields |= {"EpistemicStatus": status} if status else {}
    return {"EntityID": who, "Proposition": proposition, **fields}


def world_of(*items, **settings):
    world = World(**settings)
    for item in items:
        world.add(item)
    return world


def statuses(world):
    return [each["EpistemicStatus"] for each in world.records()]


def open_kinds(world):
    return sorted(str(c.kind) for c in world.conflicts() if c.status != "resolved")


def truth_of(predicate, fact, belief, *declared):
    world = world_of(*declared, record("al", "it", predicate, fact, "known"))
    world.add(record("bo", "it", predicate, belief))
    assert_reproduced(world)
    return world.records()[1]["TruthValue"]


# One value or many


@pytest.mark.parametrize(
    "predicate", ["allergicTo", "speaks", "likes", "previous_address", "colours", "schema:knows"]
)
def test_a_second_value_refutes_nothing(predicate):
    world = world_of(
        record("al", "pt", predicate, "x", "known"), record("bo", "pt", predicate, "y", "known")
    )
    assert world.mind().about("pt", predicate).values == ("x", "y")
    assert (statuses(world), world.conflicts()) == (["known", "known"], [])


@pytest.mark.parametrize("predicate", ["due_date", "birthDate", "https://schema.org/birthDate"])
def test_a_head_word_says_one(predicate):
    assert truth_of(predicate, "x", "y") == "false"


def test_an_undecided_predicate_accuses_nobody_and_names_both_declarations():
    world = world_of(record("al", "box", "zorp", "x", "known"), record("bo", "box", "zorp", "y"))
    [conflict] = world.conflicts()
    assert (conflict.kind, statuses(world)) == ("possible-clash", ["known", "believed"])
    assert '"values": "one"' in conflict.description and '"values": "many"' in conflict.description
    assert "declare" not in json.dumps(world.records())
    assert_reproduced(world)
    assert (
        open_kinds(world.what_if({"declare": "predicate", "name": "zorp", "values": "many"})) == []
    )
    world.predicate("zorp", "one")
    assert open_kinds(world) == ["disagreement", "false-belief"]


def test_a_subjects_own_items_decide_for_that_subject_alone():
    world = world_of(*(record(who, it, "zorp", who) for it in "pq" for who in ("al", "bo")))
    assert open_kinds(world) == ["possible-clash"] * 2
    world.set("p", "zorp", "al")
    assert world.who_is_wrong("p") == ["bo"]
    assert world.who_is_wrong("q") == []
    assert truth_of("zorp", 4, 5) == "false"
    elsewhere = record("cy", "boat", "owner", "z", claim={"PredicateCategory": "Ownership"})
    world = world_of(elsewhere, record("al", "car", "owner", "x", "known"))
    world.add(record("bo", "car", "owner", "y"))
    assert world.who_is_wrong("car") == ["bo"]


def test_to_know_a_matter_with_many_values_is_to_know_them_all():
    world = World()
    world.set("pt", "allergy", "latex", witnesses=["nurse", "doctor"])
    world.set("pt", "allergy", "penicillin", witnesses=["doctor"])
    assert world.who_knows("pt", "allergy") == ["doctor"]
    assert world.who_knows("pt", "allergy", "latex") == ["doctor", "nurse"]
    world.directive("must-know", ["doctor", "nurse"], "pt", "allergy")
    world.directive("must-not-know", "nurse", "pt", "allergy")
    assert [c.minds[0] for c in world.conflicts("violation")] == [("nurse",), ("nurse",)]


def test_a_change_of_taste_ends_the_old_one():
    world = World()
    world.set("mira", "likes", "soup", witnesses=["mira", "bob"])
    world.set("mira", "likes", "tea", witnesses=["mira", "bob"])
    world.tell("mira", "mira", "dislikes", "soup", to="cy", news=True)
    world.set("mira", "dislikes", "soup", witnesses=["mira"])
    assert world.mind("mira").about("mira", "likes").values == ("tea",)
    assert world.who_is_wrong("mira", "likes") == ["bob"]
    assert (len(world.mind("cy").claims("mira")), world.lies()) == (1, [])
    items = world.mind("bob").about("mira", "likes").why.items
    assert world_of(items).mind("bob").about("mira", "likes").status == "false-belief"


def test_a_receipt_lists_what_was_replaced():
    world = World()
    world.set("party", "day", "Friday", witnesses=["ann", "bob"])
    receipt = world.add(
        {
            "event": "set",
            "subject": "party",
            "predicate": "day",
            "object": "Monday",
            "witnesses": "ann",
        }
    )
    world.set("party", "day", "Sunday")
    assert [(r.mind, r.old.object, r.new.object) for r in receipt.replaced] == [
        ((), "Friday", "Monday"),
        (("ann",), "Friday", "Monday"),
    ]
    assert world.add(record("ann", "party", "guest", "cy")).replaced == []


def test_a_conflict_that_came_with_a_record_is_listed_and_can_be_resolved():
    given = [{"with": "policy-7", "type": "policy", "status": "under-review", "note": "Ask legal."}]
    world = world_of(record("al", "pt", "dose", 5, Conflicts=given))
    [conflict] = world.conflicts()
    assert (conflict.kind, conflict.type, conflict.status) == ("reported", "policy", "under-review")
    assert "Ask legal" in world.why(conflict)
    world.resolve(conflict)
    assert open_kinds(world) == []


# Values


@pytest.mark.parametrize(
    ("predicate", "fact", "belief", "truth"),
    [
        ("code", 1, "1.0", "true"),
        ("code", "007", 7, "false"),
        ("version", "3.10", "3.1", "false"),
        ("price", "3.10", 3.1, "true"),
        ("price", "$1,200.50", "1200.5 USD", "true"),
        ("day", "Friday", "friday", "true"),
        ("date", "14 March 2026", "2026-03-14", "true"),
        ("date", "March 14, 2026", "2026-03-15", "false"),
        ("start", "2026-03-01T23:30:00-05:00", "2026-03-02T04:30:00Z", "true"),
        ("start", "2026-03-01T23:30:00-05:00", "2026-03-01", "true"),
        ("start", "2026-03-01T23:30:00-05:00", "2026-03-02", "false"),
        ("start", "3 pm", "15:00", "true"),
        ("weight", "70 kg", "70000 g", "true"),
        ("weight", {"value": 70, "unit": "kg"}, "70.0kg", "true"),
        ("weight", "70 kg", 70, "unknown"),
        ("dose", "5 mg", "5 g", "false"),
        ("length", "0.57 m", "57 cm", "true"),
        ("temperature", "37 °C", "98.6 °F", "true"),
        ("seat", "12A", "12000 mA", "false"),
        ("name", MARIA, {"@value": "Mary", "@language": "en"}, "unknown"),
        ("name", MARIA, {"@value": "Marta", "@language": "es"}, "false"),
        ("name", MARIA, "Maria", "true"),
    ],
)  # fmt: skip
def test_values_are_compared_by_meaning(predicate, fact, belief, truth):
    assert truth_of(predicate, fact, belief) == truth


def test_values_keep_their_spelling():
    world = World()
    world.set("pt", "weight", "70.0 kg", witnesses=["al"])
    world.tell("al", "pt", "dose", {"value": 5, "unit": "mg"}, to="bo")
    assert world.mind("al").about("pt", "weight").value == "70.0 kg"
    answer = world.mind("bo").about("pt", "dose")
    assert (answer.value, answer.unit, "5 mg" in answer.why) == (5, "mg", True)
    assert world.mind("bo").believes("pt", "dose", "0.005 g")


def test_tolerances_and_intervals():
    def declared(**fields):
        return {"declare": "predicate", "name": "zorp", "values": "one", **fields}

    assert truth_of("zorp", 70, 70.4, declared(tolerance=0.5)) == "true"
    assert truth_of("zorp", 70, 70.6, declared(tolerance=0.5)) == "false"
    assert truth_of("zorp", "70 kg", "70100 g", declared(tolerance="200 g")) == "true"
    assert truth_of("zorp", "37 °C", "38 °C", declared(tolerance="0.5 °C")) == "false"
    assert truth_of("zorp", "3.10", "3.1", declared(numeric=True)) == "true"
    with pytest.raises(InputError, match="tolerance: is no amount"):
        World().predicate("zorp", tolerance="a bit")
    about = {"Uncertainty": {"model": "interval", "params": {"low": 35, "high": 45}}}
    world = world_of(
        record("cctv", "car", "speed", 43, "known"), record("bo", "car", "speed", 40, **about)
    )
    assert open_kinds(world) == []


# Names


def test_a_receipt_says_what_was_resolved_and_created():
    world = World()
    world.enter(["Ann", "Bob"], "living room")
    world.move("red ball", "box", by="Ann")
    receipt = world.add({"event": "move", "what": "the Red_Ball", "to": "bag", "by": "@bob"})
    assert receipt.resolved == {"@bob": "Bob", "the Red_Ball": "red ball"}
    assert receipt.created == ["bag"]
    answer = world.mind("ann", " BOB").about("Red-Ball")
    assert (answer.mind, answer.subject, answer.value) == (("Ann", "Bob"), "red ball", "bag")
    assert world.who_believes("the red ball", object="Living Room") == ["Ann", "Bob"]
    world.move("red ball", "bob", by="ann")
    assert world.mind().about("red ball").value == "Bob"


def test_records_come_back_under_the_first_spelling_and_can_be_sent_again(tmp_path):
    late = record("ANN", "The Party", "day", "Monday", KnowledgeID="k2")
    with World(tmp_path / "w.tom") as world:
        world.add(record("Ann", "party", "day", "Friday"))
    with World(tmp_path / "w.tom") as world:
        world.add(late)
        written = world.records()
        assert [(r["EntityID"], r["Proposition"]["Subject"]) for r in written] == [
            ("Ann", "party")
        ] * 2
        assert world.add([late, *written]).added == 0


def test_kinds_of_name_stay_apart():
    world = World()
    world.group("#launch", ["Rose", "Bob"])
    world.set("rose", "colour", "red", witnesses=["#Launch"])
    world.tell("rose", "launch", "day", "Friday", to="#launch")
    assert (world.agents(), world.who_knows("rose", "colour")) == (["Bob", "Rose"], ["Bob", "Rose"])
    assert world.mind().about("Rose", "colour").value is None
    with pytest.raises(InputError, match="'#launch'"):
        world.tell("Bob", "rose", "colour", "blue", to="launch")
    world.set("bay 1-2", "is", "free"), world.set("bay 12", "is", "busy")
    world.set("https://example.org/A", "is", "x"), world.set("https://example.org/a", "is", "y")
    assert len(world.mind().beliefs()) == 5


def test_names_that_a_store_holds_apart_stay_apart(tmp_path):
    with World(tmp_path / "w.tom", names="exact") as world:
        world.move("Key", "box"), world.move("key", "bag")
    with World(tmp_path / "w.tom") as world:
        assert [world.mind().about(name).value for name in ("Key", "key")] == ["box", "bag"]
        with pytest.raises(InputError, match="'Key', 'key'"):
            world.move("KEY", "jar")


def test_a_hidden_name_is_not_given_away():
    world = World()
    world.set("Project Zed", "status", "late", access="restricted")
    world.set("Cake", "located_in", "fridge", witnesses=["ann"])
    world.agent("bob")
    assert world.as_reader().mind().about("project zed").subject == "project zed"
    assert world.as_reader("bob").mind("bob").about("cake").subject == "cake"
    assert world.as_reader("Ann").mind("ann").about("cake").value == "fridge"


def test_an_alias_joins_the_past_too_until_it_is_retracted():
    world = World()
    world.enter(["Robert", "Ann"], "hall")
    world.move("key", "box", by="Ann")
    world.tell("Ann", "party", "day", "Friday", to="Bobby")
    joined = world.alias("Robert", "Bobby")
    assert world.agents() == ["Ann", "Robert"]
    assert [world.mind("bobby").about(s).value for s in ("key", "party")] == ["box", "Friday"]
    world.leave("Bobby")
    assert world_of(world.records()).agents() == ["Ann", "Robert"]
    world.retract(joined)
    assert world.mind("Robert").about("party").value is None


@pytest.mark.parametrize("seed", range(6))
def test_other_spellings_give_the_same_world(seed):
    rng, plain, typed = Random(seed), World(), World()

    def respelt(value, key=None):
        if isinstance(value, dict):
            return {k: respelt(member, k) for k, member in value.items()}
        if isinstance(value, list):
            return [respelt(each, key) for each in value]
        is_name = value in ("ann", "bob", "cy", "box", "jar", "hall", "yard", "#pair")
        return rng.choice([value, value.upper(), f" {value.title()}"]) if is_name else value

    for number, item in enumerate(grow(plain, rng, 40, corrections=0)):
        typed.add(respelt(item) if number else item)
    assert repr(all_answers(typed)) == repr(all_answers(plain))


# Time

EVENING = "2026-03-01T20:00:00Z/2026-03-01T23:00:00Z"


def about(who, place, period, said, status=None):
    return record(
        who,
        "driver",
        "located_in",
        place,
        status,
        {"PropositionTime": period},
        Temporal={"ObservedAt": said},
    )


@pytest.mark.parametrize(
    "period", [EVENING, "2026-03-01T21:00Z", "2026-03-01", "2026-03-01T22:00Z/PT4H"]
)
def test_a_false_alibi_stays_an_open_conflict(period):
    world = world_of(about("cctv", "pub", EVENING, "2026-03-10", "known"))
    world.add(about("wife", "home", period, "2026-03-12"))
    assert statuses(world) == ["known", "false-belief"]
    assert open_kinds(world) == ["disagreement", "false-belief"]
    assert {entry["status"] for entry in world.records()[1]["Conflicts"]} == {"detected"}
    assert "has ended" not in world.why(world.false_beliefs()[0])
    assert_reproduced(world)


def test_claims_about_separate_times_do_not_clash():
    world = world_of(about("al", "pub", "2026-03-01T21:00Z", "2026-03-14", "known"))
    world.add(about("bo", "home", "2026-03-01T23:00Z", "2026-03-15", "known"))
    for firm, period in ("acme", "2025-01-01/.."), ("oldco", "2020-01-01/2024-12-31"):
        times = {"ObservedAt": "2026-03-20", "ValidityInterval": period}
        world.add(record("hr", "ann", "employer", firm, "known", Temporal=times))
    assert (statuses(world), world.conflicts()) == (["known"] * 4, [])
    assert [world.mind().about("ann", at=at).value for at in ("2022-01-01", None)] == [
        "oldco",
        "acme",
    ]


def test_two_accounts_of_one_time_contest_the_fact():
    world = world_of(about("al", "pub", EVENING, "2026-03-10", "known"))
    world.add(about("bo", "home", "2026-03-01T21:00Z/PT1H", "2026-03-11", "known"))
    assert open_kinds(world) == ["contested-fact", "disagreement"]


def test_a_claim_about_the_future_meets_its_like_and_then_reality():
    world = world_of(
        about("al", "pub", 50, 1), about("bo", "home", 50, 2), about("cy", "bed", 60, 3)
    )
    world.set("driver", object="pub", at=4)
    assert (statuses(world), open_kinds(world)) == (["believed"] * 3, ["disagreement"])
    world.set("driver", object="bed", at=55), world.set("clock", "is", "late", at=70)
    assert statuses(world) == ["believed", "false-belief", "believed"]


def test_epochs_and_places_are_part_of_the_proposition():
    world = world_of(
        record("al", "co", "revenue", 10, "known", TemporalContext={"epoch": "Q3"}),
        record("al", "co", "revenue", 12, "known", TemporalContext={"epoch": "Q4"}),
        record("al", "sky", "weather", "rain", "known", {"SpatialContext": "London"}),
        record("al", "sky", "weather", "sun", "known", {"SpatialContext": "Rome"}),
        record("bo", "co", "revenue", 12, TemporalContext={"epoch": "Q3"}),
    )
    assert statuses(world) == ["known"] * 4 + ["false-belief"]


def test_a_record_dated_in_the_future_does_not_move_now():
    items = [
        record("bot", "mira", "city", city, Temporal={"ObservedAt": at})
        for city, at in (("oslo", "2025-01-01"), ("lima", "2190-01-01"))
    ]
    world = World()
    receipt = world.add(items)
    world.add(record("bot", "shop", "state", "open"))
    assert receipt.future == receipt.ids[1:]
    assert [world.mind("bot").about(s).value for s in ("mira", "shop")] == ["oslo", "open"]
    assert statuses(world) == ["believed", "unknown", "believed"]
    assert world_of(items, clock="story").mind("bot").about("mira").value == "lima"


def test_a_retracted_event_blocks_nothing():
    world = World()
    world.enter("ann", "hall", at="2026-03-01")
    world.retract(world.enter("bob", "hall", at="2062-03-02"))
    world.enter("bob", "hall", at="2026-03-02")
    world.move("key", "box", by="ann")
    assert world.who_knows("key", at="2026-03-03") == ["ann", "bob"]


def test_a_late_set_reaches_those_who_were_there():
    world = World()
    world.enter(["ann", "bob"], "hall", at=1)
    world.leave("bob", at=5), world.enter("cy", "hall", at=6)
    world.set("lamp", "colour", "red", by="ann", at=3)
    assert world.who_knows("lamp", "colour") == ["ann", "bob"]


def test_an_export_does_not_state_a_fact_that_a_hidden_item_replaced():
    world = world_of(
        record("al", "pt", "dose", 5, "known"),
        record("doc", "pt", "dose", 10, "known", Governance={"access": "restricted"}),
    )
    with pytest.warns(LeftOutWarning):
        text = world.export(format="nquads")
    assert not [
        part
        for part in ("#Fact>", "#status> <urn:tom-graph:vocab#status-known", '"10"')
        if part in text
    ]


def test_those_who_give_one_amount_in_two_units_are_one_camp():
    world = World()
    for witness, speed in ("ann", "36 km/h"), ("bob", "10 m/s"), ("cy", "50 km/h"):
        claim = {"Subject": "van", "PredicateClass": "speed", "Object": speed}
        world.add({"EntityID": witness, "Proposition": claim})
    (conflict,) = world.conflicts()
    assert [camp.minds for camp in conflict.camps] == [(("ann",), ("bob",)), (("cy",),)]


def test_a_question_before_any_item_does_not_leave_a_predicate_undecided():
    world = World()
    world.agent("bob"), world.tell("cy", "door", "is", "old", to="bob")
    for chain in (), ("bob",):
        world.mind(*chain).about("door", "quirk")
    world.set("door", "quirk", "sticks", witnesses=[])
    world.tell("cy", "door", "quirk", "leaks", to="bob")
    assert world.mind("bob").about("door", "quirk").status == "false-belief"


def test_one_of_many_values_is_disputed_in_any_unit():
    world = World()
    world.predicate("parcel", "many")
    for agent, weight, negated in ("ann", "5000 g", False), ("bob", "5 kg", True):
        claim = {"Subject": "van", "PredicateClass": "parcel", "Object": weight, "Negated": negated}
        world.add({"EntityID": agent, "Proposition": claim})
    assert [conflict.kind for conflict in world.conflicts()] == ["disagreement"]


def test_a_what_if_knows_the_names_of_its_world_and_keeps_its_own():
    world = World()
    world.set("Launch Day", "is", "set", witnesses=["Ann"])
    first = world.what_if({"event": "move", "what": "Red Key", "to": "jar", "witnesses": ["ann"]})
    second = first.what_if({"event": "move", "what": "red_key", "to": "Jar 2", "witnesses": "@ann"})
    assert second.mind("ANN").about("the red key").subject == "Red Key"
    assert second.mind("ann").about("launch-day").values == ("set",)
    assert first.mind("ann").about("jar 2").subject == "jar 2"
    assert world.add({"event": "move", "what": "red key", "to": "jar"}).resolved == {}
