"""Things of a kind, and the events `approach` and `wait`."""

import io

import pytest

from tom_graph import ImpossibleEventError, InputError, World


@pytest.fixture
def world():
    world = World()
    world.container("fridge", "kitchen")
    world.container("bowl", "kitchen", opaque=False)
    world.container("shelf", "hall")
    world.thing("pippin", "apple", "fridge")
    world.thing("russet", "apple", "shelf")
    world.thing("pear 1", "pear", "bowl")
    world.enter(["mum", "robot"], "kitchen")
    return world


def plans(world, agent="mum"):
    return [", ".join(map(str, each.plan)) for each in world.mind(agent).predict()]


def test_a_declared_thing_is_seen_only_as_things_are(world):
    world.thing("plum", "fruit", "kitchen")
    mum = world.mind("mum")
    assert [mum.about(name).value for name in ("pear 1", "pippin", "plum")] == ["bowl", None, None]
    assert world.mind().about("pippin").value == "fridge"
    world.look("mum", "fridge")
    assert mum.about("pippin").status == "known"


def test_whoever_sees_it_sees_its_kind(world):
    assert world.who_knows("pippin", "kind") == []
    world.look("mum", "fridge", privately=True)
    assert world.who_knows("pippin", "kind") == ["mum"]
    assert "saw that the kind of the pippin is apple" in str(
        world.mind("mum").about("pippin", "kind").why
    )
    world.tell("mum", "pippin", object="fridge")
    assert world.mind("robot").about("pippin", "kind").value is None
    assert not world.common_belief(["mum", "robot"], "pippin", "kind", "apple")
    world.move("pippin", "bowl", by="mum")
    assert world.common_belief(["mum", "robot"], "pippin", "kind", "apple")
    rows = {(row.subject, row.predicate) for row in world.beliefs(depth=1)}
    assert ("pippin", "kind") in rows


def test_a_desire_for_a_kind_is_met_by_any_one_of_them(world):
    world.desire("mum", predicate="has", object="Apple")
    first = next(each for each in world.mind("mum").predict() if each.target == "fridge")
    assert (first.action, first.succeeds) == ("search", True)
    assert first.items[-1]["what"] == "pippin"
    world.enter("mum", "hall")
    world.look("mum", "shelf")
    assert plans(world) == ["take russet"]
    world.move("russet", "mum", by="mum")
    assert [each.reason for each in world.mind("mum").predict().unplanned] == ["met"]


def test_a_numbered_name_gives_its_kind_away(world):
    world.thing("fig 2", "fig", "shelf")
    world.desire("mum", predicate="has", object="fig")
    world.tell("robot", "fig 2", object="shelf")
    assert plans(world) == ["go shelf, look shelf, take fig 2"]


def test_approaching_and_waiting_show_nothing(world):
    before = world.mind("mum").beliefs()
    world.approach("mum", "Fridge")
    world.approach("mum", "robot")
    world.wait(["mum", "robot"])
    assert world.mind("mum").beliefs() == before


@pytest.mark.parametrize(
    ("item", "field"),
    [
        ({"event": "approach", "who": "mum", "target": "shelf"}, "who"),
        ({"event": "approach", "who": "mum", "target": "hall"}, "target"),
        ({"event": "approach", "who": "mum", "target": "frigde"}, "target"),
        ({"event": "wait", "who": ["mum", "stranger"]}, "who"),
        ({"declare": "thing", "name": "kitchen", "in": "fridge"}, "in"),
        ({"declare": "thing", "name": "mum", "in": "fridge"}, "name"),
    ],
)
def test_what_cannot_be_is_refused(world, item, field):
    with pytest.raises(ImpossibleEventError) as caught:
        world.add(item)
    assert caught.value.field == field


def test_a_thing_is_not_its_own_kind(world):
    with pytest.raises(InputError, match="own name"):
        world.thing("tea", "tea")


def test_they_come_back_from_rdf_and_from_a_table(world):
    world.approach("mum", "fridge")
    world.wait("robot")
    copy = World()
    copy.add(io.BytesIO(world.export().encode()), format="trig")
    assert copy.export() == world.export()
    copy.add(io.BytesIO(b"declare,name,kind,in\nthing,cox,apple,bowl\n"), format="csv")
    assert copy.mind().about("cox").value == "bowl"


def test_a_retracted_thing_is_gone(world):
    world.retract(world.thing("cox", "apple", "bowl"))
    world.look("mum", "bowl")
    assert world.mind("mum").about("cox", "kind").value is None
