"""Latency by stage, coverage and accuracy."""

import json

import pytest

from tests.command import run
from tom_graph import InputError, World


def sally_anne(world=None):
    world = world or World()
    world.enter(["sally", "anne"], "room")
    world.move("marble", "basket", by="sally")
    world.leave("sally")
    world.move("marble", "box", by="anne")
    world.desire("sally", "sally", "has", "marble")
    return world


def minds(world, **options):
    keys = "topics", "modelled", "justified", "attitudes"
    found = world.stats(**options)["coverage"]["minds"]
    return {mind["agent"]: tuple(mind[key] for key in keys) for mind in found}


def without_times(stats):
    return stats | {"latency": {stage: each["probes"] for stage, each in stats["latency"].items()}}


def test_every_stage_is_probed_and_the_result_is_json():
    stats = sally_anne().stats()
    assert json.loads(json.dumps(stats, allow_nan=False)) == stats
    assert list(stats["latency"]) == ["open", "load", "perceive", "judge", "explain", "predict"]
    assert all(
        s["probes"] and 0 <= s["median_ms"] <= s["max_ms"] for s in stats["latency"].values()
    )


def test_an_empty_world_has_no_figures():
    stats = World().stats()
    assert stats["latency"]["judge"] == {"probes": 0, "median_ms": None, "max_ms": None}
    assert stats["coverage"]["modelled_share"] is stats["accuracy"]["right_share"] is None
    with pytest.raises(InputError, match="sample"):
        World().stats(sample=-1)


def test_coverage_counts_what_is_modelled_and_what_is_justified():
    world = World()
    world.set("meeting", "day", "friday", witnesses=["anne", "bob"])
    world.set("meeting", "room", "blue", witnesses=["anne"])
    world.add({"EntityID": "bob", "Proposition": "It rains."})
    world.add(
        {"EntityID": "bob", "Proposition": "It snows.", "Perspective": {"AttributorID": "carl"}}
    )
    world.goal("carl", description="rest")
    assert minds(world) == {"anne": (4, 2, 2, 0), "bob": (4, 2, 1, 0), "carl": (4, 0, 0, 1)}
    coverage = world.stats()["coverage"]
    assert (coverage["modelled_share"], coverage["justified_share"]) == (0.3333, 0.75)
    assert world.stats(sample=1)["coverage"]["sampled"] and not coverage["sampled"]


def test_accuracy_holds_each_act_against_what_was_predicted_before_it():
    world = sally_anne()
    assert world.stats()["accuracy"]["acts"] == 0
    world.enter("sally", "room")
    world.look("sally", "basket")
    assert world.stats()["accuracy"] == {
        "acts": 2,
        "predicted": 2,
        "right": 2,
        "among": 2,
        "right_share": 1,
    }
    world.enter("sally", "garden")
    world.look("anne", "box")
    accuracy = world.stats()["accuracy"]
    assert (accuracy["predicted"], accuracy["right"], accuracy["right_share"]) == (3, 2, 0.6667)
    assert world.stats(sample=2)["accuracy"]["right_share"] == 0


def test_hindsight_does_not_count():
    world = sally_anne()
    world.enter("sally", "room")
    world.look("sally", "box")
    world.move("marble", "sally", by="sally")
    accuracy = world.stats()["accuracy"]
    assert (accuracy["predicted"], accuracy["right"]) == (3, 2)


@pytest.mark.parametrize("reader", [None, "sally"])
def test_a_readers_figures_do_not_depend_on_what_is_hidden(reader):
    plain, secret = sally_anne(), sally_anne()
    secret.move("ring", "box", by="anne", access="private")
    secret.desire("anne", "anne", "has", "marble", access="restricted")
    secret.add({"EntityID": "spy", "Proposition": "It rains.", "Governance": {"access": "private"}})
    if reader:
        secret.move("coin", "box", by="anne")
        assert list(minds(secret.as_reader(reader))) == [reader]
        assert secret.as_reader(reader).stats()["accuracy"] is None
    for sample in 2, 100:
        seen = [without_times(w.as_reader(reader).stats(sample=sample)) for w in (plain, secret)]
        assert seen[0] == seen[1]
    assert minds(plain) != minds(secret)


def test_the_command_covers_every_scenario_or_one(tmp_path):
    with World(tmp_path / "w.tom") as world:
        sally_anne(world.scenario("one")).enter("sally", "room")
        sally_anne(world.scenario("two"))
    table = run("stats", tmp_path / "w.tom").stdout
    assert "perceive" in table and "two" in table and "came true for 1 of 1 act" in table
    one = json.loads(run("stats", tmp_path / "w.tom", "--scenario", "two", "--json").stdout)
    assert {mind["scenario"] for mind in one["coverage"]["minds"]} == {"two"}
