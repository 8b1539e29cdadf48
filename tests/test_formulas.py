"""Formulas about ordinary beliefs, from events and records."""

import random
from functools import reduce
from itertools import product

import pytest

from tests.stores import belief
from tests.test_kripke import AGENTS, CONTAINERS, SETTING, random_story
from tom_graph import (
    InputError,
    LimitError,
    UnknownNameError,
    World,
    all_of,
    any_of,
    at_least,
    at_most,
    believes,
    common,
    exactly,
    knows,
    knows_what,
    knows_whether,
    pooled,
    that,
)

BOX, BASKET = (that("marble", "located_in", holder) for holder in ("box", "basket"))
RAIN = that("weather", "is", "wet")


@pytest.fixture
def world():
    world = World()
    world.enter(["sally", "anne"], "room")
    world.move("marble", "basket", by="sally")
    world.leave("sally", id="out")
    world.move("marble", "box", by="anne")
    return world


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        (BOX, True),
        (BASKET, False),
        (that("marble", "located_in", "room"), True),
        (RAIN, None),
        (~RAIN, None),
        (RAIN | BOX, True),
        (RAIN & BASKET, False),
        (BASKET.implies(RAIN), True),
        (all_of([]), True),
        (any_of([]), False),
        (exactly(1, [BOX, BASKET]), True),
        (exactly(1, [BOX, RAIN]), None),
        (at_least(2, [BOX, BASKET]), False),
        (at_most(2, [BOX, BASKET, RAIN]), True),
        (believes("sally", BASKET), True),
        (knows("sally", BASKET), False),
        (believes("sally", ~BOX), True),
        (knows("anne", ~BASKET), True),
        (believes("anne", RAIN), False),
        (knows_whether("sally", BOX), False),
        (knows_whether("anne", BASKET), True),
        (knows_what("anne", "marble"), True),
        (knows_what("sally", "marble"), False),
        ({"believes": "sally", "what": {"subject": "marble"}}, True),
        (knows("anne", believes("sally", BASKET) & ~knows_what("sally", "marble")), True),
        (believes("sally", knows("anne", BASKET)), True),
        (knows("sally", believes("anne", BASKET)), False),
        (common(["sally", "anne"], BOX), False),
        (believes("sally", common(["sally", "anne"], BASKET)), True),
        (pooled(["sally", "anne"], BOX), True),
        ({"knows": "Anne", "that": {"subject": "the Marble", "object": "BOX"}}, True),
        ({"not": BASKET}, True),
    ],
    ids=str,
)
def test_sally_and_anne(world, formula, value):
    assert world.holds(formula).value is value
    assert bool(world.holds(formula)) is (value is True)


def test_time_and_views(world):
    both = common(["sally", "anne"], BASKET)
    assert world.holds(both, at="out") and world.as_of("out").holds(both) and not world.holds(both)
    told = {"event": "tell", "speaker": "anne", "to": "sally", "subject": "marble", "object": "box"}
    world.group("#girls", ["sally", "anne"])
    assert world.what_if(told).holds(common("#girls", BOX))


def test_a_bare_claim_or_record_gives_no_knowledge(world):
    world.add(belief("guess", "bob", "marble", "box"))
    assert world.holds(believes("bob", BOX) & ~knows("bob", BOX))


def test_pooling_joins_what_each_knows(world):
    world.set("weather", "is", "wet", witnesses=["sally"])
    assert world.holds(pooled(["sally", "anne"], BOX & RAIN) & ~knows("anne", BOX & RAIN))


def test_knowing_a_matter_with_many_values_is_knowing_all(world):
    world.set("cy", "allergies", "nuts", witnesses=["sally", "anne"])
    world.set("cy", "allergies", "fish", witnesses=["anne"])
    assert world.holds(
        knows_what("anne", "cy", "allergies") & ~knows_what("sally", "cy", "allergies")
    )


@pytest.mark.parametrize("holder", ["box", "tin"])
def test_a_peek_shows_that_somebody_knows_and_not_what(holder):
    world = World()
    world.enter(["sally", "anne"], "room")
    for name in "box", "tin", "jar":
        world.container(name, "room")
    world.move("marble", holder, witnesses=[])
    world.look("sally", "box", privately=True)
    anne = world.as_reader("anne")
    assert anne.holds(knows_whether("sally", BOX)).value is True
    assert anne.holds(believes("sally", BOX)).value is None
    assert anne.holds(knows_what("sally", "marble")).value is not True
    world.look("sally", "tin", privately=True)
    assert anne.holds(knows_what("sally", "marble") & ~knows_what("anne", "marble"))


def test_a_confined_reader_gets_what_its_agent_thinks(world):
    assert world.as_reader("sally").holds(BASKET & knows("anne", BASKET))


def test_any_depth(world):
    agents = ["anne", "sally"] * 45
    assert world.holds(reduce(lambda inner, agent: believes(agent, inner), agents, BASKET))
    assert world.holds(reduce(lambda inner, agent: knows(agent, inner), agents, BASKET), at="out")
    for depth in 120, 5000:
        with pytest.raises(LimitError, match="nests deeper"):
            world.holds(reduce(lambda inner, _: {"not": inner}, range(depth), BOX))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("marble", "cannot read this formula"),
        (7, "formula: must be a formula"),
        ({}, "is no formula"),
        ({"know": "anne", "that": BOX}, "Did you mean 'knows'"),
        ({"knows": "anne"}, "just one of"),
        ({"knows": "anne", "what": "marble"}, "formula.what: must name a matter"),
        ({"and": [BOX, {"subject": "marble"}]}, r"formula.and\[1\].object: is required"),
        ({"not": BOX, "or": []}, "has both"),
        ({"count": [BOX]}, "how many"),
        ({"count": [BOX], "min": 2, "max": 1}, "more than `max`"),
        ({"common": [], "that": BOX}, "must name somebody"),
    ],
)
def test_a_faulty_formula_is_named(world, formula, message):
    with pytest.raises(InputError, match=message):
        world.holds(formula)


def test_slips_are_caught(world):
    with pytest.raises(UnknownNameError, match="Did you mean 'sally'"):
        world.holds(knows("saly", BOX))
    with pytest.raises(TypeError, match="Write ~"):
        world.holds(BOX and BASKET)


@pytest.mark.parametrize("seed", range(12))
def test_common_knowledge_within_a_mind_agrees_with_trying_every_chain(seed):
    rng, world = random.Random(seed), World()
    world.add(SETTING + random_story(seed, 10)[0])
    for holder in CONTAINERS:
        first, inner, *group = rng.choice(AGENTS), rng.choice(AGENTS), *rng.sample(AGENTS, 2)
        content = believes(inner, that("key", "located_in", holder))
        chains = (chain for depth in range(5) for chain in product(group, repeat=depth))
        minds = (world.mind(first, *chain, inner) for chain in chains)
        expected = all(mind.believes("key", object=holder) for mind in minds)
        assert world.holds(believes(first, common(group, content))).value is expected
