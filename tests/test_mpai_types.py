"""Belief, Desire, Goal, Intent, Motivation and EntityState, in and out."""

import io
import json

import pytest

from tests.command import run
from tom_graph import InputError, World

CLAIM = {
    "Subject": "marble",
    "PredicateCategory": "State",
    "PredicateClass": "located_in",
    "Object": "basket",
    "Domain": "PhysicalWorld",
}
BELIEF = {
    "Header": "MMC-EBL-V2.5",
    "BeliefID": "b1",
    "BeliefData": {"Proposition": CLAIM, "Confidence": 0.9, "CognitiveStateConditions": [{}]},
    "DescrMetadata": "She saw it.",
}
DESIRE = {
    "DesireID": "d1",
    "Proposition": {"Subject": "sally", "PredicateClass": "has", "Object": "marble"},
    "Priority": 8,
    "Certainty": 0.7,
}
EMOTION = {
    "Header": "MMC-EEM-V2.5",
    "EmotionCategory": {"HAPPINESS": {"GeneralAdjectival": {"happy": "joyful"}}},
    "Degree": 0.1234567890123,
    "DescrMetadata": 'e\u0301 "quoted" \\ \n',
}
CONTEXT = {"Emotion": EMOTION, "Focus": {"TargetType": "object", "TargetID": "m", "x": [None, {}]}}
STATE = {"Header": "MMC-EST-V2.5", "EntityStateID": "e1", "Beliefs": [BELIEF], **CONTEXT}


def goal(*objectives, **more):
    numbered = [{"ObjectiveID": f"o{n}"} | each for n, each in enumerate(objectives)]
    return {"Header": "MMC-GOA-V2.5", "GoalID": "g1", "Objectives": numbered, **more}


def request(*constraints):
    return {"Header": "PGM-UCK-V1.0", "Goal": {"Objective": "help", "Constraints": constraints}}


def room():
    world = World()
    world.enter(["sally", "anne"], "room")
    world.move("marble", "basket", by="sally")
    return world


@pytest.fixture
def example(shared):
    return lambda name: json.loads(next((shared / "mpai/examples").glob(f"{name}.*")).read_bytes())


@pytest.fixture
def faults(official):
    """Those that one of MPAI's own schemas finds, by the top-level key that they are under."""

    def found(name, instance):
        schema = {"$ref": f"https://schemas.mpai.community/MMC/V2.5/data/{name}.json"}
        errors = official.evolve(schema=schema).iter_errors(instance)
        return {error.path[0] if error.path else error.message for error in errors}

    return found


def test_a_belief_goes_to_its_holder_and_comes_back_whole():
    world = World()
    world.add_mpai(BELIEF, "sally")
    world.add_mpai(BELIEF, ["anne", "sally"])
    for chain in ("sally",), ("anne", "sally"):
        answer = world.mind(*chain).about("marble")
        assert (answer.value, answer.confidence) == ("basket", 0.9)
        assert world.mind(*chain).entity_state()["Beliefs"] == [BELIEF]
    assert world.mind("anne").about("marble").value is None
    assert world.add_mpai(BELIEF, "sally").added == 0


@pytest.mark.parametrize(
    ("given", "kind", "priority"),
    [
        (DESIRE, "desires", 0.8),
        (goal({"ActionType": "fetch", "Targets": ["marble"], "Priority": 3}), "goals", 0.3),
        (
            {
                "IntentID": "i1",
                "Intent": {"Category": "Spatial", "Action": "fetch"},
                "Parameters": {"Target": "marble", "Urgency": "high"},
            },
            "intentions",
            0.8,
        ),
    ],
)
def test_what_is_wanted_leads_to_a_prediction(given, kind, priority):
    world = room()
    world.add_mpai(given, "sally")
    [attitude] = getattr(world.mind("sally"), kind)()
    assert (str(attitude.proposition), attitude.priority) == ("sally has marble", priority)
    assert world.mind("sally").predict()[0].makes_for == "basket"
    assert world.mind("anne").predict() == []


def test_a_goal_has_objectives_times_and_places():
    given = goal(
        {"ActionType": "act", "Predicate": {"Relation": "enters", "Reference": "garden"}},
        {"ActionType": "query", "Targets": ["key", "ring"], "Constraints": {"Deadline": 9}},
        {"ActionType": "greet", "Targets": ["anne"]},
        GoalTime=5,
    )
    world = World()
    world.add_mpai(given, "sally")
    mind = world.mind("sally")
    wanted = {str(each.proposition or each.description) for each in mind.goals()}
    assert wanted == {
        "sally is in garden",
        "sally knows key",
        "sally knows ring",
        "greet anne (g1/o2)",
    }
    assert [len(mind.goals(at=time)) for time in (4, 5, 9)] == [0, 4, 2]
    assert mind.entity_state()["Goals"] == [given]


def test_the_official_examples_come_back_as_they_were(example):
    given, world = example("EntityState"), World()
    world.add_mpai(given, "sally")
    written = world.mind("sally").entity_state()
    assert {key for key in given if written[key] != given[key]} == {"EntityStateID", "Knowledge"}
    assert world.mind("sally").about("marble").value == "basket"
    for name, key in ("Belief", "Beliefs"), ("Goal", "Goals"), ("Intent", "Intentions"):
        world.add_mpai(example(name), name)
        assert world.mind(name).entity_state()[key] == [example(name)]
    world.add_mpai(example("Motivation"), "anne")
    assert world.mind("anne").desires()[0].description == "goal-seeking: achieve_target"


def test_a_state_meets_the_official_schemas_but_for_motivation(example, faults):
    world = room()
    world.add_mpai([example("EntityState"), DESIRE, EMOTION], "sally")
    world.goal("sally", "marble", object="box", until="2999-01-01", priority=7)
    world.intention("sally", action="look", target="box")
    world.intention("sally", "sally", "knows", "key")
    world.set("door", "width", 3, witnesses="sally", negated=True)
    world.add({"EntityID": "sally", "Proposition": "It rains."})
    state = world.mind("sally").entity_state()
    assert [len(state[key]) for key in ("Goals", "Intentions", "Beliefs")] == [3, 3, 7]
    assert faults("EntityState", state) == {"Motivation"}


def test_no_motivation_can_meet_its_official_schema(example, faults, shared):
    schema = json.loads((shared / "mpai/schemas/MMC/V2.5/data/Motivation.json").read_bytes())
    for rule in schema["properties"]["Subtype"]["allOf"]:
        kind = rule["if"]["properties"]["Type"]["const"]
        for subtype in rule["then"]["enum"]:
            motivation = example("Motivation") | {"Type": kind, "Subtype": subtype}
            assert faults("Motivation", motivation) == {"Subtype"}


@pytest.mark.parametrize("format", ["trig", "turtle", "jsonld", "nquads"])
def test_emotion_and_context_survive_a_store_and_an_export(tmp_path, format):
    with World(tmp_path / "w.tom") as world:
        world.add_mpai([STATE, DESIRE], "sally")
    with World(tmp_path / "w.tom") as world:
        stored, text = world.mind("sally").entity_state(), world.export(format=format)
    other = World()
    other.add(io.BytesIO(text.encode()), format=format)
    exported = other.mind("sally").entity_state()
    for state in stored, exported:
        assert {key: state[key] for key in CONTEXT} == CONTEXT
        assert state["Beliefs"] == [BELIEF]
    assert exported["Goals"] == stored["Goals"]


def test_a_later_part_replaces_only_its_like_and_only_in_its_mind():
    world, calm = World(), EMOTION | {"EmotionCategory": {}}
    world.add_mpai(STATE | {"EntityStateTime": {"Time": 1}}, "sally")
    world.add_mpai(
        {"EntityStateID": "e2", "EntityStateTime": {"Time": 2}, "Emotion": calm}, "sally"
    )
    mind = world.mind("sally")
    assert (mind.entity_state()["Emotion"], mind.entity_state()["Focus"]) == (
        calm,
        CONTEXT["Focus"],
    )
    mind.entity_state(at=1)["Emotion"].clear()
    assert mind.entity_state(at=1)["Emotion"] == EMOTION
    world.agent("anne")
    assert "Emotion" not in world.mind("anne", "sally").entity_state()


def test_a_written_state_changes_nothing_at_home_and_gives_the_same_mind_elsewhere():
    world = room()
    world.desire("sally", "sally", "has", "marble", priority=0.75)
    world.intention("sally", action="look", target="box", mind="anne")
    world.directive("shared-goal", None, "marble", object="box")
    for chain in ("sally",), ("anne", "sally"):
        state = world.mind(*chain).entity_state()
        other = World()
        other.add_mpai(state, chain)
        held = [[(a.subject, a.value) for a in w.mind(*chain).beliefs()] for w in (world, other)]
        assert held[0] == held[1] != []
        assert other.mind(*chain).desires()[0].priority == 0.75
    assert world.add_mpai(world.mind("sally").entity_state(), "sally").added == 0
    world.add_mpai(world.mind("sally").entity_state(), ["carl", "sally"])
    assert world.mind("carl", "sally").about("marble").value == "basket"


def test_a_private_state_is_its_holders_alone():
    world = room()
    world.add_mpai([STATE, DESIRE], "sally", access="private")
    assert world.as_reader("sally").mind("sally").entity_state()["Emotion"] == EMOTION
    public = json.dumps(world.as_reader().mind("sally").entity_state())
    assert not any(word in public for word in ("joyful", "She saw it", "desire"))


def test_the_caller_names_the_scenario():
    world = World()
    record = {"EntityID": "sally", "Proposition": "It rains.", "MInstanceID": "m"}
    world.scenario("one").add_mpai(STATE | {"MInstanceID": "m", "Knowledge": [record]}, "sally")
    assert [view.name for view in world.scenarios()] == ["one"]
    assert world.scenario("one").mind("sally").believes("It rains.")


@pytest.mark.parametrize("given", [BELIEF, DESIRE, STATE, EMOTION, goal({"ActionType": "act"})])
def test_plain_add_says_how_to_name_a_holder(given):
    for mind in None, "sally":
        with pytest.raises(InputError, match=r"names no holder.*add_mpai\(it, holder="):
            World().add(given, mind=mind)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (DESIRE | {"Priority": 11}, "item 2: Priority"),
        ({"Header": "MMC-EBL-V2.5", "BeliefID": "b"}, "BeliefData"),
        (
            STATE | {"Beliefs": [BELIEF, {"BeliefData": {"Proposition": "x"}}]},
            r"Beliefs\[1\].*BeliefID",
        ),
        (goal({"ActionType": "dance"}), r"Objectives\[0\].ActionType"),
        (goal({"ActionType": "act", "IntentPayload": 'tom-graph:{"retract":"x"}'}), "damaged"),
        ({"Header": "MMC-INT-V2.5"}, "analysis of a question"),
        ({"event": "leave", "who": "sally"}, "go to `add`"),
        (request(), "directive=True"),
        (7, "JSON object"),
    ],
)
def test_a_fault_is_named_and_nothing_is_stored(given, words):
    world = World()
    with pytest.raises(InputError, match=words):
        world.add_mpai([BELIEF, given], "sally")
    assert world.position == 0


def test_a_goal_binds_as_a_directive():
    world = room()
    world.agent("carl")
    inform = {"ActionType": "inform", "Targets": ["marble"]}
    put = {
        "ActionType": "act",
        "Targets": ["marble"],
        "Predicate": {"Relation": "reaches", "Reference": "box"},
    }
    world.add_mpai(goal(inform, put), ["anne", "carl"], directive=True)
    assert [(d.directive.kind, d.alignment) for d in world.directives()] == [
        ("must-know", 0.5),
        ("shared-goal", 1),
    ]
    assert str(world.mind("carl").goals()[0].proposition) == "marble is in box"


def test_the_constraints_of_a_binding_goal_are_enforced_or_refused(example):
    world = room()
    world.agent("carl")
    lie = {"event": "tell", "speaker": "anne", "to": "carl", "subject": "marble", "object": "bag"}
    assert world.check(lie)
    world.add_mpai(example("AUCBKN"), directive=True)
    assert not world.check(lie) and world.check(lie | {"object": "basket"})
    world.add_mpai(request("Carl must not know where the marble is."), directive=True)
    assert not world.check(lie | {"object": "basket"})
    for constraint, words in (
        ("be nice", "cannot be enforced"),
        ("Zoe must know about marble", "Zoe"),
    ):
        with pytest.raises(InputError, match=words):
            world.add_mpai(request(constraint), directive=True)


def test_the_commands(tmp_path):
    store, file = tmp_path / "w.tom", tmp_path / "state.json"
    file.write_text(json.dumps(STATE))
    assert run("validate", file).returncode == 0
    assert "add-mpai --holder" in run("add", store, file).stderr
    assert "Added 2 items" in run("add-mpai", store, file, "--holder", "anne,sally").stdout
    assert json.loads(run("state", store, "anne", "sally").stdout)["Emotion"] == EMOTION
