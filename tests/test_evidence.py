"""How evidence adds up, and how `Uncertainty` reaches an answer."""

import pytest

from tom_graph import World

CLAIM = ("meeting", "day", "friday")


def record(**fields):
    proposition = dict(zip(("Subject", "PredicateClass", "Object"), CLAIM, strict=True))
    return {"EntityID": "sally", "Proposition": proposition, **fields}


def answer(world):
    return world.mind("sally").about("meeting")


def test_a_rumour_heard_twice_from_one_origin_is_no_stronger():
    world = World()
    world.set(*CLAIM, witnesses="anne")
    world.tell("anne", *CLAIM, to=["bob", "cy"])
    world.tell("bob", *CLAIM, to="sally")
    assert answer(world).strength == 0.64
    world.tell("cy", *CLAIM, to="sally")
    assert answer(world).strength == 0.64


def test_independent_origins_add_up():
    world = World()
    for speaker in "anne", "bob":
        world.add(record(EntityID=speaker, Justifications=[{"type": "sensor", "strength": 0.5}]))
        world.tell(speaker, *CLAIM, to="sally")
    assert answer(world).strength == pytest.approx(1 - 0.6 * 0.6)


def test_one_speaker_counts_once_however_much_they_know_or_say():
    world = World()
    sensors = [{"type": "sensor", "strength": 1, "source": name} for name in "ab"]
    world.add(record(EntityID="anne", Justifications=sensors))
    world.tell("anne", *CLAIM, to="sally")
    world.tell("anne", *CLAIM, to="sally")
    assert answer(world).strength == answer(world.as_reader("sally")).strength == 0.8


def test_weak_justifications_add_up_but_do_not_make_knowledge():
    world = World()
    weak = [{"type": "document", "strength": 0.4, "source": name} for name in "aab"]
    world.add(record(Justifications=weak, Awareness=True, TruthValue="true"))
    assert (answer(world).strength, answer(world).status) == (0.64, "believed")
    assert world.mind("sally").about("marble").strength == 0


@pytest.mark.parametrize(
    ("given", "estimate", "interval"),
    [
        ({"model": "point", "params": {"value": 0.7}}, 0.7, None),
        ({"model": "interval", "params": {"low": 0.6, "high": 0.8}}, 0.7, (0.6, 0.8)),
        ({"model": "distribution", "params": {"alpha": 3, "beta": 1}}, 0.75, None),
        ({"model": "other", "params": {"value": "high"}}, None, None),
        ({"bySource": [{"source": s, "confidence": 0.5} for s in "ab"]}, 0.75, None),
    ],
)
def test_uncertainty_is_carried_into_the_answer(given, estimate, interval):
    world = World()
    world.add(record(Uncertainty=given))
    uncertainty = answer(world).uncertainty
    assert (uncertainty.estimate, uncertainty.interval) == (estimate, interval)
    assert answer(world).as_json()["uncertainty"] == given


def test_a_later_record_updates_its_sources_and_a_replaced_one_says_nothing():
    world = World()
    for sources in {"a": 0.2, "b": 0.5}, {"a": 0.9}:
        by_source = [{"source": s, "confidence": c} for s, c in sources.items()]
        world.add(record(Uncertainty={"bySource": by_source}))
    assert answer(world).uncertainty.by_source == {"a": 0.9, "b": 0.5}
    world.set("meeting", "day", "monday", witnesses="sally")
    assert answer(world).uncertainty is None
