import pytest

from tests.test_ontologies import belief
from tom_graph import World


def day(who, value, **fields):
    return belief(who, "meeting", "day", value, **fields)


def days(world, *agents):
    return [world.mind(agent).about("meeting").value for agent in agents]


def test_a_groups_record_holds_for_its_members_unless_theirs_is_later():
    world = World()
    world.add(day("anne", "monday"))
    world.add(day("team", "friday", EntityType="group"))
    world.add(day("bob", "sunday"))
    assert days(world, "anne") == ["monday"]
    world.group("team", ["anne", "bob", "cy"])
    world.agent("dee")
    assert days(world, "anne", "bob", "cy", "dee") == ["friday", "sunday", "friday", None]
    assert world.mind("anne", "cy").about("meeting").status == "unknown"
    assert [r["EntityID"] for r in world.records()] == ["anne", "team", "bob", "anne", "cy"]


def test_a_members_own_record_of_the_same_instant_is_the_exception():
    world = World()
    world.group("team", ["anne", "bob"])
    world.add([day("team", "friday"), day("bob", "sunday")])
    assert days(world, "anne", "bob") == ["friday", "sunday"]


def test_joining_and_leaving():
    world = World()
    world.group("team", ["anne"])
    world.add(day("team", "monday"))
    world.add(day("team", "friday"))
    world.add(day("cy", "sunday"))
    assert days(world, "anne", "cy") == ["friday", "sunday"]
    world.group("team", ["bob", "cy"])
    assert days(world, "anne", "bob", "cy") == ["friday", "friday", "sunday"]
    (last,) = world.add(day("team", "tuesday")).ids
    assert days(world, "anne", "bob", "cy") == ["friday", "tuesday", "tuesday"]
    world.retract(last)
    assert days(world, "bob") == ["friday"]


def test_members_by_social_context_and_in_another_mind(tmp_path):
    world, copy = World(), World()
    world.add(day("team", "friday", EntityType="group"))
    world.add(day("team", "monday", EntityType="group", Perspective={"AttributorID": "boss"}))
    world.add(belief("anne", "sky", "is", "blue", SocialContext={"groups": ["team"]}))
    world.export(tmp_path / "out.trig")
    copy.add(tmp_path / "out.trig")
    for each in world, copy:
        assert days(each, "anne") == ["friday"]
        assert each.mind("boss", "anne").about("meeting").value == "monday"
    assert copy.position == 3


@pytest.mark.parametrize(
    ("context", "strength"),
    [
        ({"authority": "high"}, 0.95),
        ({"authority": "high", "roles": ["chair", "intern"]}, 0.6),
        ({"roles": ["joker"]}, None),
        ({"roles": ["joker"], "relations": ["parent-of:bob"]}, 1),
        ({"relations": ["parent-of:cy"], "roles": ["other"]}, 0.8),
    ],
)
def test_standing_sets_trust_by_policy(context, strength, tmp_path):
    policy = {
        "trust_by_authority": {"high": 0.95},
        "trust_by_role": {"chair": 0.9, "intern": 0.6, "joker": 0.1},
        "trust_by_relation": {"parent-of": 1},
    }
    by_option, declared, copy = World(**policy), World(), World()
    declared.add({"declare": "policy", **policy})
    for world in by_option, declared:
        world.add(belief("anne", "sky", "is", "blue", SocialContext=context))
        world.set("meeting", "day", "friday", witnesses=["anne"])
        world.tell("anne", "meeting", "day", "friday", to="bob")
    declared.export(tmp_path / "out.trig")
    copy.add(tmp_path / "out.trig")
    for world in by_option, declared, copy:
        evidence = world.mind("bob").about("meeting").evidence
        assert [each.strength for each in evidence] == ([strength] if strength else [])


def test_declared_trust_comes_first_and_an_attributed_role_is_the_hearers_alone():
    world = World(trust_by_role={"joker": 0.1})
    joker = {"SocialContext": {"roles": ["joker"]}}
    for hearer in "bob", "dee":
        world.add(
            belief("anne", "sky", "is", "blue", Perspective={"AttributorID": hearer}, **joker)
        )
    world.trust("dee", "anne", 0.9)
    world.tell("anne", "meeting", "day", "friday", to=["bob", "cy", "dee"])
    assert days(world, "bob", "cy", "dee") == [None, "friday", "friday"]
