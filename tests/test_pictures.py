"""The timeline and the diagram of who told whom."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

from benchmarks import workloads
from tom_graph import AccessError, World
from tom_graph.values.limits import MAX_PICTURE_AGENTS, MAX_PICTURE_STEPS

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture
def rumour():
    world = World()
    world.add(EXAMPLES / "rumour.txt")
    return world


def texts(picture):
    root = ElementTree.fromstring(picture._repr_svg_())
    return [each.text for each in root.iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.parametrize(
    ("file", "subject"), [("surprise-party.txt", "cake"), ("records.json", "marble")]
)
def test_each_step_of_a_lane_is_the_answer_of_that_time(file, subject):
    world = World()
    world.add(EXAMPLES / file)
    picture = world.timeline(subject)
    assert [lane.mind for lane in picture.lanes] == [(), *((name,) for name in world.agents())]
    for lane in picture.lanes:
        mind = world.mind(*lane.mind)
        assert lane.answers == [mind.about(subject, at=step.at) for step in picture.steps]
        assert lane.answers[-1] == mind.about(subject)


def test_a_timeline_shows_when_somebody_went_wrong(rumour, tmp_path):
    picture = rumour.timeline("the key", agents="Ali")
    assert texts(picture)[4:9] == ["drawer", "safe", "✓ drawer", "✗ drawer", "✓ safe"]
    assert "2. Bea moved the key to the safe." in texts(picture)
    assert picture.to_svg(tmp_path / "key.svg") == (tmp_path / "key.svg").read_text("utf-8")
    assert "≠ car" in texts(rumour.timeline("key", mind=["Chen"]))
    assert len(rumour.timeline("key", at=picture.steps[0].at).steps) == 1


def test_a_diagram_shows_lies_and_refusals(rumour):
    picture = rumour.tellings("key")
    told = [
        (each.speaker, hearer, each.is_lie, heard.taken)
        for each in picture.tellings
        for hearer, heard in each.hearers.items()
    ]
    assert told == [
        ("Bea", "Chen", True, True),
        ("Chen", "Dana", False, True),
        ("Dana", "Eli", False, False),
        ("Eli", "Ali", False, True),
    ]
    assert "3. Eli could see otherwise." in texts(picture)
    assert len(rumour.tellings("key", agents="Chen").tellings) == 2


def test_a_confined_reader_gets_only_what_its_agent_perceived(rumour):
    chen = rumour.as_reader("Chen")
    for draw in chen.timeline, chen.tellings:
        svg = draw("key", mind=["Chen"]).to_svg()
        assert "car" in svg
        assert [w for w in ("safe", "drawer", "Eli", "Ali", "a lie", "false") if w in svg] == []
        with pytest.raises(AccessError):
            draw("key")


def test_names_stay_text():
    world, name = World(), '</text><script>"&\x01'
    world.tell(name, name, "colour", name, to="bob")
    for picture in world.timeline(name), world.tellings(name):
        assert texts(picture)[0].endswith(name.replace("\x01", "\ufffd"))


def test_a_picture_says_what_it_leaves_out():
    world = World()
    assert "Nobody has held anything on it yet." in texts(world.timeline("key"))
    assert "No claim about it has reached anybody." in texts(world.tellings("key"))
    world.add(list(workloads.one_room(100, 0)))
    for number in range(40):
        world.move("thing0", f"tin{number}", by="agent0")
        world.tell("agent0", "thing0", object=f"tin{number}")
    timeline, tellings = world.timeline("thing0"), world.tellings("thing0")
    assert (len(timeline.lanes), len(timeline.steps)) == (MAX_PICTURE_AGENTS + 1, MAX_PICTURE_STEPS)
    assert all(lane.answers[-1].status == "false-belief" for lane in timeline.lanes[1:])
    assert "40 of 100 agents, the wrong ones first." in texts(timeline)
    assert {"The last 30 of 40 claims.", "10 more hearers are not shown."} <= set(texts(tellings))
