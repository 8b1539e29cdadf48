"""Misunderstandings, and their repairs."""

import random
from collections import Counter
from contextlib import suppress

import pytest

from benchmarks.workloads import live_world
from tom_graph import ImpossibleEventError, UnknownNameError, World

AGENTS = ["anne", "bob", "sally", "tom"]
PLACES = {"hall": ["box", "bin"], "den": ["tin"]}
THINGS = ["ball", "key"]


@pytest.fixture
def world():
    world = World()
    world.enter(["sally", "anne", "bob"], "room")
    world.move("marble", "basket", by="sally")
    world.leave("sally")
    world.move("marble", "box", by="anne")
    world.desire("sally", predicate="has", object="marble", id="wish")
    return world


def of_kind(world, kind):
    return [each for each in world.misunderstandings() if each.kind == kind]


def repairs(world, kind="false-belief-plan"):
    return [repair.description for repair in of_kind(world, kind)[0].repairs]


def test_a_plan_on_a_false_belief_is_repaired_by_one_word(world):
    (plan,) = of_kind(world, "false-belief-plan")
    assert (plan.agents, str(plan.proposition)) == (("sally",), "marble is in basket")
    assert plan.repairs[0].description == "Anne tells Sally that the marble is in the box."
    world.add(plan.repairs[0].items)
    assert world.mind("sally").predict()[0].succeeds
    assert world.misunderstandings() == []


def test_repairs_are_for_the_world_in_which_it_was_found(world):
    (plan,) = of_kind(world, "false-belief-plan")
    world.move("marble", "bin", by="bob")
    assert {item["object"] for repair in plan.repairs for item in repair.items} == {"box"}


def test_repairs_mind_trust(world):
    world.trust("sally", "anne", 0.2)
    assert repairs(world) == ["Bob tells Sally that the marble is in the box."]
    world.trust("sally", "bob", 0.2)
    assert repairs(world) == ["Have Sally go to the room. Show Sally what is in the box."]


def test_a_repair_keeps_a_secret(world):
    world.directive("must-not-know", "sally", "marble")
    assert repairs(world)[0] == "Anne tells Sally that the marble is not in the basket."
    assert not [words for words in repairs(world, "false-common-ground") if "the box" in words]


def test_those_who_must_agree_are_told_together(world):
    world.leave("bob")
    world.tell("sally", "marble", object="basket", to="bob", sincere=False)
    world.directive("must-agree", ["sally", "bob"], "marble")
    assert repairs(world) == ["Anne tells Sally and Bob that the marble is in the box."]


def test_somebody_who_missed_the_news_is_told_it():
    world = World()
    world.enter(["anne", "bob"], "office")
    world.set("meeting", "day", "friday", by="anne", distracted="bob")
    (ground,) = world.misunderstandings()
    assert (ground.kind, ground.agents) == ("false-common-ground", ("anne", "bob"))
    assert [item["speaker"] for item in ground.repairs[0].items] == ["anne"]
    assert world.misunderstandings("bob", repairs=0)[0].id == ground.id
    with pytest.raises(UnknownNameError):
        world.misunderstandings("bobb")


def test_a_mind_that_no_record_models_is_not_taken_for_ignorant():
    world = World()
    claim = {"Subject": "meeting", "PredicateClass": "day", "Object": "friday"}
    world.add({"EntityID": "anne", "Proposition": claim})
    world.add({"EntityID": "bob", "Proposition": claim, "Perspective": {"AttributorID": "anne"}})
    assert world.misunderstandings() == []
    world.add({"EntityID": "bob", "Proposition": claim | {"Object": "monday"}})
    assert repairs(world, "false-common-ground") == [
        "Anne tells Bob that the day of the meeting is friday."
    ]


def test_the_weaker_of_two_colliding_goals_gives_way(world):
    world.goal("anne", "marble", object="room")
    world.enter("sally", "room")
    assert of_kind(world, "goal-collision") == []
    world.goal("bob", predicate="has", object="marble", priority=0.9)
    (collision,) = of_kind(world, "goal-collision")
    assert collision.agents == ("bob", "sally")
    world.add(collision.repairs[0].items)
    assert (world.mind("sally").desires(), len(world.mind("bob").goals())) == ([], 1)


def test_a_repair_stays_in_its_scenario():
    world = World()
    view = world.scenario("game", "m1")
    view.enter(["anne", "bob"], "office")
    view.set("door", "is", "locked", by="anne", distracted="bob")
    world.add(world.misunderstandings()[0].repairs[0].items)
    assert view.mind("bob").believes("door", "is", "locked")


def random_world(seed):
    dice, world = random.Random(seed), World()
    one = dice.choice
    containers = [name for names in PLACES.values() for name in names]
    for place, names in PLACES.items():
        for name in names:
            world.container(name, place, opaque=dice.random() < 0.8)
    world.enter(AGENTS, "hall")
    for thing in THINGS:
        world.move(thing, one(PLACES["hall"]))
    world.enter(dice.sample(AGENTS, 2), "den")
    for _ in range(12):
        agent, other = dice.sample(AGENTS, 2)
        thing, holder, kind = one(THINGS), one(containers), dice.random()
        unusual = {one(["secretly", "distracted"]): other} if dice.random() < 0.2 else {}
        with suppress(ImpossibleEventError):
            if kind < 0.45:
                world.move(thing, holder, by=agent, **unusual)
            elif kind < 0.7:
                world.enter(agent, one(list(PLACES)))
            elif kind < 0.8:
                world.look(agent, holder, **unusual)
            elif kind < 0.9:
                world.tell(agent, thing, object=holder, to=other)
            else:
                world.trust(agent, other, 0.2)
    for agent in dice.sample(AGENTS, 3):
        world.desire(agent, predicate="has", object=one(THINGS), priority=dice.random())
    world.directive("must-not-know", one(AGENTS), one(THINGS))
    world.directive("must-agree", dice.sample(AGENTS, 2), one(THINGS))
    world.directive(one(["must-know", "must-not-deceive"]), one(AGENTS), one(THINGS))
    return world


def check_repairs(seeds):
    def violations(world):
        return {conflict.id for each in world.directives() for conflict in each.violations}

    def left(world):
        return {each.id for each in world.misunderstandings(repairs=0)}

    repaired = Counter()
    for seed in seeds:
        world = random_world(seed)
        for problem in world.misunderstandings():
            for repair in problem.repairs:
                applied = random_world(seed)
                applied.add(repair.items)
                assert problem.id not in left(applied), (seed, problem, repair)
                assert violations(applied) <= violations(world), (seed, problem, repair)
                assert len(applied.lies()) == len(world.lies()), (seed, problem, repair)
                for spared in range(len(repair.items)):
                    with suppress(ImpossibleEventError):
                        fewer = world.what_if(repair.items[:spared] + repair.items[spared + 1 :])
                        is_worse = not violations(fewer) <= violations(world)
                        assert is_worse or problem.id in left(fewer), (seed, problem, repair)
                repaired[problem.kind] += 1
    assert len(repaired) == 3
    assert min(repaired.values()) >= 5


def test_every_repair_works_in_random_worlds():
    check_repairs(range(15))


@pytest.mark.long
def test_every_repair_works_in_many_random_worlds():
    check_repairs(range(15, 300))


def test_those_of_one_agent_are_the_ones_in_which_that_agent_has_a_part():
    world = World()
    world.add(live_world(100, 3))
    every = [(each.id, each.agents, each.description) for each in world.misunderstandings()]
    for agent in sorted({agent for _, agents, _ in every for agent in agents})[:4]:
        found = world.misunderstandings(agent)
        listed = [(each.id, each.agents, each.description) for each in found]
        assert listed == [each for each in every if agent in each[1]]
    assert every
