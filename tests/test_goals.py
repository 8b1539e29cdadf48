"""Goals and hunches, read from acts."""

import runpy
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from random import Random
from statistics import fmean

import pytest

from benchmarks import goals as mmtom
from benchmarks.searchers import POPULATIONS, calibration_error, forecasts
from tests.random_worlds import AGENTS, CONTAINERS, chains, random_world
from tom_graph import AccessError, ImpossibleEventError, InputError, Proposition, World


def kitchen(hiding_place="fridge"):
    """Mum put the tea in the larder, and missed that Tom moved it."""
    world = World()
    for name in "larder", "dresser", "fridge", "drawer":
        world.container(name, "kitchen")
    world.container("table", "kitchen", opaque=False)
    world.thing("apple 1", "apple", "table")
    world.thing("mug 1", "mug", "larder")
    world.enter(["mum", "robot", "tom"], "kitchen")
    world.move("tea", "larder", by="mum")
    world.move("key", "drawer", by="tom")
    world.leave("mum")
    world.move("tea", hiding_place, by="tom")
    world.enter("mum", "kitchen")
    return world


def best(world, *chain, **how):
    return str(world.mind(*chain).likely_goals(**how)[0].proposition)


def chances(world, *chain, **how):
    return {goal.object: goal.probability for goal in world.mind(*chain).likely_goals(**how)}


def test_a_search_shows_the_goal_and_the_false_belief_behind_it():
    world = kitchen()
    first, second = world.look("mum", "larder"), world.look("mum", "dresser")
    tea, *others = world.mind("robot", "mum").likely_goals()
    assert (tea.subject, tea.predicate, tea.object) == ("mum", "has", "tea")
    assert tea.probability > 0.9
    assert [clue.item for clue in tea.acts_for] == [first, second]
    assert "looked into the larder, believing that the tea is in the larder" in tea.why
    assert "a favore" in tea.why.text("it").lower()
    mug = next(goal for goal in others if goal.object == "mug")
    assert [clue.item for clue in mug.acts_against] == [second]


def test_the_household_robot(capsys):
    runpy.run_path(str(Path(__file__).parent.parent / "examples" / "household-robot" / "play.py"))
    printed = capsys.readouterr().out
    assert printed.startswith("Mum seems to want the coffee")
    assert "She thought that it was in the left cupboard" in printed
    assert printed.endswith("the coffee is in the drawer.\nNow she will make for the drawer.\n")


def test_options_and_assumptions_may_be_text():
    mum = kitchen().mind("mum")
    assert mum.likely_places("jam", assuming="the jam is not in the larder")["larder"] == 0
    assert mum.likely_goals('{"object": "garden"}')[0].proposition.predicate == "located_in"
    with pytest.raises(InputError, match="assuming"):
        mum.likely_goals(assuming="Tom knows where the tea is")


def test_an_observer_goes_by_what_it_saw():
    world = kitchen()
    world.leave("robot")
    before = world.mind("robot", "mum").likely_goals()
    world.approach("mum", "drawer")
    assert world.mind("robot", "mum").likely_goals() == before
    assert best(world, "tom", "mum") == best(world, "mum") == "mum has key"
    assert "mug" in chances(world, "mum")
    assert "mug" not in chances(world, "tom", "mum")


def test_what_is_passed_over_is_thought_less_likely():
    world = kitchen()
    assert world.mind("mum").likely_places("tea", "tea")["larder"] == 1
    world.look("mum", "larder")
    world.approach("mum", "dresser")
    places = world.mind("mum").likely_places("tea", goal={"predicate": "has", "object": "tea"})
    assert places["dresser"] > 0.9 > 0.5 > places["fridge"] == places["drawer"] > 0
    assert places["larder"] == places["table"] == 0
    assert world.mind("mum").likely_places("tea", goal="key")["fridge"] == 0.5
    world.look("mum", "dresser")
    world.wait("mum")
    assert world.mind("mum").likely_places("tea")["fridge"] < places["fridge"] / 2


def test_a_thing_that_has_gone_may_be_where_she_looked_before():
    world = kitchen()
    world.look("mum", "dresser")
    world.move("key", "larder", by="mum")
    world.move("key", "dresser", by="tom", distracted="mum")
    world.look("mum", "larder")
    assert world.mind("mum").likely_places("key", "key")["dresser"] > 0


def test_who_is_told_the_room_has_still_to_search_it():
    world = kitchen()
    world.container("chest", "attic")
    world.tell("tom", "ring", object="kitchen", to="mum")
    places = world.mind("mum").likely_places("ring", goal="tea")
    assert (places["chest"], places["fridge"]) == (0, 0.5)


def test_assumed_beliefs_count():
    world = kitchen()
    world.approach("mum", "dresser")
    options = ["jam", "salt"]
    assert chances(world, "mum", options=options) == {"jam": 0.5, "salt": 0.5}
    denial = {"subject": "jam", "object": "dresser", "negated": True}
    assert best(world, "mum", options=options, assuming=[denial]) == "mum has salt"
    there = Proposition("jam", "located_in", "dresser")
    assert best(world, "mum", options=options, assuming=[there]) == "mum has jam"


def test_a_goal_that_is_met_gives_way_to_the_next():
    world = kitchen("larder")
    world.look("mum", "larder")
    world.move("tea", "mum", by="mum", id="taken")
    world.wait("mum")
    assert best(world, "robot", "mum") == "mum has tea"
    world.approach("mum", "drawer")
    assert best(world, "robot", "mum") == "mum has key"
    assert best(world, "robot", "mum", at="taken") == "mum has tea"


@pytest.mark.parametrize(
    ("acts", "goal"),
    [
        ("Tom took the tea. Tom gave the tea to Mum.", "mum has tea"),
        ("Tom said that the tea is in the fridge.", "mum has tea"),
        ("Tom said that the tea is in the drawer.", "mum has not tea"),
        ("Tom took the tea. Tom left.", "tom has tea"),
    ],
)
def test_helping_and_hindering(acts, goal):
    world = kitchen()
    world.desire("mum", predicate="has", object="tea")
    world.add_story(acts)
    assert best(world, "robot", "tom") == goal


def test_to_hide_a_thing_hinders_and_to_put_it_back_helps():
    options = [
        {"subject": "mum", "predicate": "has", "object": "tea", "negated": n} for n in (False, True)
    ]
    world = kitchen()
    assert best(world, "robot", "tom", options=options) == "mum has not tea"
    world.move("tea", "larder", by="tom", distracted="mum")
    assert best(world, "robot", "tom", options=options) == "mum has tea"


def test_any_goal_that_can_be_planned_for_is_an_option():
    world = kitchen()
    door = {"subject": "door", "predicate": "is", "object": "open"}
    world.action("unlock", preconditions=[{"predicate": "has", "object": "key"}], effects=[door])
    options = [
        door,
        {"object": "garden"},
        {"subject": "mum", "predicate": "knows", "object": "tea"},
    ]
    for act, goal in [
        ({"event": "look", "who": "tom", "into": "drawer"}, "door is open"),
        ({"event": "enter", "who": "tom", "place": "garden"}, "tom is in garden"),
        (
            {"event": "tell", "speaker": "tom", "subject": "tea", "object": "fridge"},
            "mum knows tea",
        ),
    ]:
        assert best(world.what_if(act), "tom", options=options) == goal


def test_predictions_fall_back_on_inferred_goals():
    world = kitchen()
    assert world.mind("robot", "mum").predict() == []
    world.look("mum", "larder")
    world.look("mum", "dresser")
    first = world.mind("robot", "mum").predict()[0]
    assert (first.action, first.attitude.object, first.inferred) == ("search", "tea", True)
    assert first.as_json()["inferred"] and first.why.startswith("To judge by what Mum did")
    world.desire("mum", predicate="has", object="key")
    assert [(p.target, p.inferred) for p in world.mind("mum").predict()] == [("drawer", False)]


def test_a_confined_reader_learns_nothing_that_its_agent_missed():
    def seen(thing, room, holder):
        world = kitchen()
        world.container(holder, room)
        world.thing(thing, "gift", holder)
        world.thing("parcel", thing, "dresser")
        world.tell("tom", "parcel", object="dresser", id="hint")
        world.look("mum", "larder", id="look")
        world.enter("mum", room)
        world.look("mum", holder)
        world.move(thing, "mum", by="mum")
        view = world.as_reader("robot")
        with pytest.raises(AccessError):
            view.mind("mum").likely_goals()
        minds = view.mind("robot", "mum"), view.mind("robot")
        return [
            (
                [goal.as_json() for goal in mind.likely_goals(options)],
                mind.likely_places("gift"),
                mind.predict().as_json(),
            )
            for mind in minds
            for options in (None, ["ring", "gift", "tea"])
        ]

    assert seen("ring", "attic", "chest") == seen("watch", "cellar", "crate")


@pytest.mark.parametrize(
    ("how", "field"),
    [
        ({"options": []}, "options"),
        ({"options": [3]}, "options"),
        ({"options": [{"predicate": "has"}]}, "options.object"),
        ({"options": [str(n) for n in range(1001)]}, "options"),
        ({"assuming": ["tea"]}, "assuming"),
    ],
)
def test_faulty_arguments_are_refused(how, field):
    with pytest.raises(InputError) as caught:
        kitchen().mind("mum").likely_goals(**how)
    assert caught.value.field == field


@pytest.mark.parametrize("seed", range(12))
def test_chances_add_up_and_are_the_same_in_a_copy(seed):
    worlds = [random_world(Random(seed), 40) for _ in range(2)]
    for world in worlds:
        dice = Random(seed)
        world.thing("pin 1", "pin", dice.choice(CONTAINERS))
        for agent in AGENTS:
            with suppress(ImpossibleEventError):
                world.approach(agent, dice.choice(CONTAINERS))
            world.wait(dice.choice(AGENTS))
    for chain in chains(2):
        first, second = (world.mind(*chain) for world in worlds)
        second.predict()  # What was asked before makes no difference.
        goals, places = first.likely_goals(), first.likely_places("key")
        assert (goals, places) == (second.likely_goals(), second.likely_places("key"))
        assert not goals or sum(goal.probability for goal in goals) == pytest.approx(1)
        assert all(0 <= chance <= 1 for chance in places.values())
        confined = worlds[0].as_reader(chain[0]).mind(*chain)
        assert len(chain) == 1 or confined.likely_goals() == goals


def test_numpy_is_loaded_only_for_inference():
    program = (
        "import sys, tom_graph; w = tom_graph.World(); w.enter('a', 'hall');"
        "w.desire('a', object='yard'); w.mind('a').predict(); assert 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_mmtom_qa(shared):
    assert fmean(mmtom.credits(mmtom.rows_of(shared / "data"))) >= mmtom.TARGET


def test_chances_are_calibrated():
    goals, places = forecasts(POPULATIONS["ordinary"], range(200))
    assert calibration_error(goals) < 0.04 and calibration_error(places) < 0.06


@pytest.mark.long
@pytest.mark.parametrize("people", POPULATIONS)
def test_the_chances_of_goals_are_calibrated_for_other_people_and_flats(people):
    goals, _ = forecasts(POPULATIONS[people], range(600))
    assert calibration_error(goals) < 0.02


def test_a_long_world_that_is_opened_again_shows_the_same_goals(tmp_path):
    world = kitchen()
    world.add({"event": "enter", "who": "cat", "place": f"shed{n % 2}"} for n in range(1200))
    for holder in "drawer", "dresser", "larder":
        world.look("mum", into=holder)
    world.backup(tmp_path / "long.tom")
    with World(tmp_path / "long.tom") as reopened:
        assert chances(reopened, "mum") == chances(world, "mum")
