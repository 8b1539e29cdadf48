"""Desires, goals and intentions, and the actions that follow from them."""

import io
import json
import re
from random import Random

import pyshacl
import pytest
import rdflib

from tests.command import run
from tests.random_worlds import AGENTS, CONTAINERS, PLACES, THINGS, chains, random_world
from tom_graph import AccessError, ImpossibleEventError, InputError, Proposition, World
from tom_graph.formats.rdf.shapes import aim_shapes_text
from tom_graph.values.resources import SHAPES

WANTS_MARBLE = {
    "declare": "desire",
    "who": "sally",
    "subject": "sally",
    "predicate": "has",
    "object": "marble",
}


def sally_anne(hiding_place="box", **desire):
    world = World()
    world.enter(["sally", "anne"], "room")
    world.container("box", "room")
    world.container("bin", "room")
    world.move("marble", "basket", by="sally")
    world.leave("sally")
    world.move("marble", hiding_place, by="anne")
    world.enter("sally", "room", id="back")
    world.add(WANTS_MARBLE | desire)
    return world


def plans(world, *mind):
    return [", ".join(map(str, each.plan)) for each in world.mind(*mind).predict()]


def test_sally_looks_in_the_basket_and_fails():
    (first,) = sally_anne().mind("sally").predict()
    assert (first.action, first.target, first.succeeds) == ("look", "basket", False)
    assert first.false_belief == Proposition("marble", "located_in", "basket")
    assert first.fails_at == first.plan[0]
    assert first.why.endswith("It fails, because the marble is in the box.")
    assert "il piano fallisce" in first.why.text("it").lower()
    assert json.loads(json.dumps(first.as_json()))["plan"][-1]["action"] == "take"


def test_after_looking_she_searches_where_she_has_not_looked_or_asks():
    world = sally_anne()
    world.look("sally", "basket")
    outcomes = {str(p.plan[0]): p.succeeds for p in world.mind("sally").predict()}
    assert outcomes == {"search bin": False, "search box": True, "ask anne": True}
    assert not any(p.false_belief for p in world.mind("sally").predict())
    world.look("sally", "bin")
    world.trust("sally", "anne", 0.1)
    assert plans(world, "sally") == ["search box, take marble"]
    world.look("sally", "box")
    assert plans(world, "sally") == ["take marble"]
    world.move("marble", "sally", by="sally")
    forecast = world.mind("sally").predict()
    assert (forecast, [each.reason for each in forecast.unplanned]) == ([], ["met"])


def test_the_way_leads_through_places_containers_and_people():
    world = World()
    world.enter(["sally", "anne"], "attic")
    world.move("ring", "tin", by="anne")
    world.move("tin", "chest", by="anne")
    world.move("key", "anne", by="anne")
    world.enter("sally", "hall")
    world.goal("sally", "ring", object="hall", priority=0.9)
    world.desire("sally", predicate="has", object="key")
    assert plans(world, "sally") == [
        "go attic, look chest, look tin, take ring, go hall, put hall",
        "go attic, ask anne, take key",
    ]
    assert world.mind("sally").predict()[0].makes_for == "tin"
    assert all(each.succeeds for each in world.mind("sally").predict())


def test_telling_fails_on_distrust_that_the_speaker_cannot_see():
    world = sally_anne()
    world.goal("anne", "sally", "knows", "marble")
    assert [(p.action, p.target, p.succeeds) for p in world.mind("anne").predict()] == [
        ("tell", "sally", True)
    ]
    world.trust("sally", "anne", 0.1)
    (only,) = world.mind("anne").predict()
    assert only.succeeds is False
    assert "Sally does not trust Anne" in only.why


def test_records_alone_are_enough_and_their_confidence_counts():
    world = World()
    claim = {"Subject": "marble", "PredicateClass": "located_in", "Object": "basket"}
    world.add({"EntityID": "sally", "Proposition": claim, "Confidence": 0.8})
    world.add(WANTS_MARBLE | {"confidence": 0.5})
    (only,) = world.mind("sally").predict()
    assert (only.target, only.confidence, only.succeeds) == ("basket", 0.4, None)


def test_a_public_desire_is_known_unless_a_nested_one_overrides_it():
    world = sally_anne()
    assert plans(world, "anne", "sally") == ["look basket, take marble"]
    assert plans(world, "anne") == plans(sally_anne(access="private"), "anne", "sally") == []
    world.move("ball", "bin", by="anne")
    world.desire("sally", mind="anne", predicate="has", object="ball")
    assert plans(world, "anne", "sally") == ["look bin, take ball"]
    assert plans(world, "sally") == ["look basket, take marble"]


def test_attitudes_rank_expire_and_can_be_withdrawn():
    world = World()
    world.desire("sally", object="garden", id="stroll", priority=0.9, confidence=0.5, at=1)
    world.goal("sally", object="school", id="school", at=1, until=5)
    world.intention("sally", action="wave", target="anne", id="wave", at=2)
    sally = world.mind("sally")
    assert [each.id for each in sally.attitudes()] == ["wave", "school", "stroll"]
    assert [each.id for each in sally.goals() + sally.desires()] == ["school", "stroll"]
    assert sally.intentions(at=1) == []
    assert [(p.action, p.succeeds, p.horizon) for p in sally.predict()[:2]] == [
        ("wave", None, 1),
        ("go", True, 5),
    ]
    world.desire("sally", object="garden", withdrawn=True, at=5)
    assert [each.id for each in sally.attitudes()] == ["wave"]
    assert len(sally.attitudes(at=4)) == 3


def locked_door():
    world = World()
    world.enter(["sally", "anne"], "hall")
    world.move("key", "drawer", by="anne")
    world.set("key", "opens", "door", witnesses=["sally"])
    world.action(
        "unlock",
        preconditions=[
            {"predicate": "has", "object": "?key"},
            {"subject": "?key", "predicate": "opens", "object": "?door"},
            {"object": "porch"},
        ],
        effects=[{"subject": "?door", "predicate": "is", "object": "open"}],
    )
    world.goal("sally", "door", "is", "open")
    return world


def test_users_actions_join_the_built_in_ones():
    world = locked_door()
    assert plans(world, "sally") == ["look drawer, take key, go porch, unlock door"]
    assert world.mind("sally").predict()[0].succeeds
    world.set("key", "opens", "door", negated=True, witnesses=[])
    (only,) = world.mind("sally").predict()
    assert (only.succeeds, only.false_belief) == (False, Proposition("key", "opens", "door"))
    opening = [{"subject": "door", "predicate": "is", "object": "open"}]
    world.action("kick", effects=opening, who="anne")
    world.action("pick", effects=opening, cost=9)
    assert plans(world, "sally")[0].endswith("unlock door")
    world.action("push", effects=opening)
    assert plans(world, "sally") == ["push door"]
    world.intention("sally", action="unlock", target="door")
    assert plans(world, "sally")[0].endswith("unlock door")


def test_the_search_says_when_it_gave_up_and_when_there_is_no_way():
    world = locked_door()
    assert not world.mind("sally").predict().gave_up
    cut_short = world.mind("sally").predict(limit=3)
    assert (cut_short, cut_short.gave_up) == ([], True)
    world.goal("anne", "sky", "is", "green")
    hopeless = world.mind("anne").predict()
    assert (hopeless.gave_up, hopeless.unplanned[0].reason) == (False, "no-plan")


def test_a_vast_search_ends():
    world = World()
    switches = [{"subject": f"s{n}", "predicate": "is", "object": "on"} for n in range(40)]
    for switch in switches:
        world.action(f"flip {switch['subject']}", effects=[switch])
    world.action("start", preconditions=switches, effects=[{"object": "moon"}])
    world.intention("sally", action="start")
    assert world.mind("sally").predict().gave_up


def test_a_confined_reader_learns_nothing_of_reality():
    worlds = [sally_anne("box"), sally_anne("bin"), sally_anne("basket")]
    worlds[0].desire(["anne", "sally"], object="garden", access="private")
    seen = [world.as_reader("sally").mind("sally").predict().as_json() for world in worlds]
    for forecast in seen:
        del forecast["predictions"][0]["attitude"]["id"]
    assert seen[0] == seen[1] == seen[2]
    assert seen[0]["predictions"][0]["succeeds"] is None
    assert "garden" not in worlds[0].as_reader("sally").export()
    with pytest.raises(AccessError):
        worlds[0].as_reader("sally").mind("anne", "sally").predict()


def test_predictions_go_on_records_and_are_never_evidence(official):
    world = sally_anne()
    (record,) = [
        each
        for each in world.records(depth=1)
        if "Predictions" in each and each["Proposition"]["Subject"] == "marble"
    ]
    (prediction,) = record["Predictions"]
    assert (record["EntityID"], prediction["proposition"]["Object"]) == ("sally", "look basket")
    assert prediction["horizon"] == 2
    for each in world.records("schema"):
        official.validate(each)
    assert world.add(world.records()).added == 0


def test_attitudes_stand_in_their_minds_graph_and_come_back():
    world = locked_door()
    original = {"Header": "MMC-GOA-V2.5", "Objectives": [{"Priority": 3, "Note": None}]}
    world.desire(["bob", "anne"], predicate="has", object="key", until=9, original=original)
    world.directive("must-know", "anne", "key")
    rows = world.query(
        "SELECT ?label { GRAPH ?mind { ?d a tom:DesireDeclaration } ?mind rdfs:label ?label }"
    )
    assert [row.label for row in rows] == ["bob > anne"]
    copy = World()
    copy.add(io.BytesIO(world.export().encode()), format="trig")
    assert copy.mind("bob", "anne").desires()[0].original == original
    assert copy.export() == world.export()

    assert (SHAPES / "aims.shacl.ttl").read_text("utf-8") == aim_shapes_text()
    turtle = world.export(format="turtle")
    shapes = rdflib.Graph().parse(SHAPES / "aims.shacl.ttl")
    for text, conforms in (turtle, True), (turtle.replace("tom:until 9", "tom:priority -1"), False):
        graph = rdflib.Graph().parse(data=text)
        assert pyshacl.validate(graph, shacl_graph=shapes)[0] is conforms


def test_a_hand_written_desire_takes_its_mind_from_its_graph():
    world = World()
    trig = """@prefix tom: <urn:tom-graph:vocab#> . @prefix name: <urn:tom-graph:name/> .
    <urn:tom-graph:mind-of/anne> {
      [] a tom:DesireDeclaration ; tom:who name:sally ; tom:object name:garden . }"""
    world.add(io.BytesIO(trig.encode()), format="trig")
    assert (plans(world, "anne", "sally"), plans(world, "sally")) == (["go garden"], [])


@pytest.mark.parametrize(
    ("sentence", "mind", "kind", "wanted"),
    [
        ("Sally wants the marble.", ["Sally"], "Desire", "Sally has marble"),
        ("Sally is trying to find the marble.", ["Sally"], "Goal", "Sally has marble"),
        ("Sally plans to go to the garden.", ["Sally"], "Intention", "Sally is in garden"),
        ("Anne thinks Sally wants a ball.", ["Anne", "Sally"], "Desire", "Sally has ball"),
        ("Sally wants Anne to have the ball.", ["Sally"], "Desire", "Anne has ball"),
        ("Sally wants the ball in the box.", ["Sally"], "Desire", "ball is in box"),
        ("Sally wants the door to be open.", ["Sally"], "Desire", "door is open"),
        ("Sally needs to know where the ball is.", ["Sally"], "Desire", "Sally knows ball"),
        ("Sally entered the hall. She wants tea.", ["Sally"], "Desire", "Sally has tea"),
    ],
)
def test_stories_state_attitudes(sentence, mind, kind, wanted):
    world = World()
    world.add_story(sentence)
    (attitude,) = world.mind(*mind).attitudes()
    assert (type(attitude).__name__, str(attitude.proposition)) == (kind, wanted)


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"who": None}, "who"),
        ({"object": None}, "object"),
        ({"priority": -1}, "priority"),
        ({"at": 5, "until": 4}, "until"),
    ],
)
def test_a_faulty_attitude_is_refused(change, field):
    with pytest.raises(InputError) as caught:
        World().add(WANTS_MARBLE | change)
    assert caught.value.field == field


def test_the_plan_makes_for_the_container_that_tomi_names(shared):
    right = total = 0
    for line in (shared / "data" / "tomi.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        if asked := re.fullmatch(r"Where will (\w+) look for the (.+)\?", row["question"]):
            world = World()
            world.add_story(row["story"], conventions="tomi")
            world.desire(asked[1], predicate="has", object=asked[2])
            forecast = world.mind(asked[1]).predict()
            right += bool(forecast) and forecast[0].makes_for == row["answer"]
            total += 1
    assert total == 400
    assert right >= 399


def test_the_command():
    story = "Sally put the ball in the tin. Sally left. Anne moved it to the box. Sally wants it."
    listed = run("predict", "-", "--json", stdin=story.replace(" it", " the ball"))
    (only,) = json.loads(listed.stdout)
    assert (only["mind"], only["false_belief"]["object"]) == (["Sally"], "tin")


def test_a_container_that_was_only_heard_of_has_to_be_found():
    world = World()
    world.enter("anne", "kitchen")
    world.enter("sally", "garden")
    world.move("marble", "box", by="anne")
    world.tell("anne", "marble", object="box", to="sally")
    world.desire("sally", predicate="has", object="marble")
    [prediction] = world.mind("sally").predict()
    assert list(map(str, prediction.plan)) == ["go box", "look box", "take marble"]
    assert prediction.succeeds
    with pytest.raises(ImpossibleEventError):
        world.look("sally", "box")


def test_a_plan_that_leaves_the_way_to_an_answer_is_not_said_to_succeed():
    world = World()
    world.enter("anne", "attic")
    world.move("ring", "chest", by="anne")
    world.enter(["anne", "sally"], "hall")
    world.desire("sally", predicate="has", object="ring")
    (asking,) = world.mind("sally").predict()
    assert (asking.action, asking.succeeds, asking.items) == ("ask", None, [])


@pytest.mark.parametrize(
    "seed", [*range(30), *(pytest.param(n, marks=pytest.mark.long) for n in range(30, 600))]
)
def test_the_engine_accepts_every_step_of_a_plan_that_succeeds(seed):
    dice = Random(seed)
    world = random_world(dice, 25, records=0.1 * (seed % 2), corrections=0.05 * (seed % 3))
    world.thing("pin 1", "pin", dice.choice(CONTAINERS))
    world.action(
        "post",
        preconditions=[{"predicate": "has", "object": "hat"}],
        effects=[{"subject": "bag", "object": dice.choice(["box", "key"])}, {"object": "porch"}],
    )
    for agent in AGENTS:
        things = [*THINGS, "bag", "pin"]
        world.desire(agent, predicate="has", object=dice.choice(things))
        world.desire(agent, dice.choice(things), object=dice.choice(CONTAINERS + PLACES + AGENTS))
        world.desire(agent, dice.choice(things), object=dice.choice(CONTAINERS), negated=True)
        world.desire(agent, dice.choice(AGENTS), "knows", dice.choice(things))
        world.intention(agent, action=dice.choice(["look", "take"]), target=dice.choice(CONTAINERS))
        world.intention(agent, action=dice.choice(["go", "post"]))
    for prediction in (each for chain in chains(2) for each in world.mind(*chain).predict()):
        if prediction.succeeds:
            after = world.what_if(prediction.items)
            moves = [item for item in prediction.items if item["event"] == "move"]
            assert len(moves) == sum(step.action in ("take", "put") for step in prediction.plan)
            if prediction.plan[-1].action in ("take", "put"):
                assert after.mind().believes(moves[-1]["what"], object=moves[-1]["to"])
