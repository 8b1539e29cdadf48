"""Plans that make a formula hold."""

from contextlib import suppress
from itertools import combinations, product
from random import Random

import pytest

from benchmarks import planning
from tom_graph import (
    AccessError,
    ImpossibleEventError,
    InputError,
    World,
    all_of,
    any_of,
    believes,
    common,
    knows,
    knows_what,
    that,
)

IN_CUPBOARD = that("cake", "located_in", "cupboard")
FRIDAY = that("party", "day", "friday")


@pytest.fixture
def world():
    world = World()
    world.enter(["sally", "anne", "bob"], "kitchen")
    world.move("cake", "fridge", by="anne")
    world.leave(["sally", "bob"])
    world.move("cake", "cupboard", by="anne")
    world.set("party", "day", "friday", witnesses="anne")
    return world


def best(world, formula, **how):
    plans = world.plan(formula, **how)
    for plan in plans:
        assert world.what_if(plan.items).holds(formula), plan
    return plans[0].why if plans else None


def test_bob_knows_and_sally_does_not_suspect(world):
    he_knows = knows("bob", IN_CUPBOARD)
    goal = he_knows & ~knows_what("sally", "cake") & ~believes("sally", he_knows)
    position = world.position
    assert best(world, goal) == "Anne tells Bob that the cake is in the cupboard."
    assert best(world, goal.as_json(), actors="bob") == (
        "Have Bob go to the kitchen. Show Bob what is in the cupboard."
    )
    assert "Anne dice a Bob" in world.plan(goal)[0].why.text("it")
    assert world.position == position


def test_who_thinks_that_he_knows_the_old_place_has_to_be_shaken_first(world):
    he_knows = knows_what("bob", "cake")
    goal = he_knows & ~knows_what("sally", "cake") & ~believes("sally", he_knows)
    assert best(world, goal).startswith(
        "Anne tells Bob and Sally that the cake is not in the fridge."
    )


def test_what_is_so_already_takes_no_step(world):
    (plan,) = world.plan(knows("anne", FRIDAY))
    assert (plan.items, plan.steps, plan.why) == ([], 0, "It is so already.")


def test_those_who_must_not_know_of_each_other_are_told_apart(world):
    both = knows("bob", FRIDAY) & knows("sally", FRIDAY)
    assert world.plan(both)[0].steps == 1
    assert world.plan(common(["anne", "bob", "sally"], FRIDAY))[0].steps == 1
    assert world.plan(both & ~believes("bob", knows("sally", FRIDAY)))[0].steps == 2


def test_word_goes_round_by_somebody_who_is_trusted(world):
    world.trust("sally", "anne", 0.1)
    assert best(world, believes("sally", FRIDAY)) == (
        "Anne tells Bob that the day of the party is friday."
        " Bob tells Sally that the day of the party is friday."
    )


def test_a_false_belief_takes_a_lie_or_a_move(world):
    monday = believes("bob", that("party", "day", "monday"))
    plans = world.plan(monday)
    assert (plans, plans.gave_up) == ([], False)
    assert best(world, monday, honest=False).endswith("monday, which is a lie.")
    fooled = believes("bob", IN_CUPBOARD) & ~IN_CUPBOARD
    assert [item["event"] for item in world.plan(fooled)[0].items] == ["tell", "move"]


def test_no_step_breaks_a_directive(world):
    world.enter(["sally", "bob"], "kitchen")
    aloud = {"means": ["say", "go"]}
    assert world.plan(knows("bob", FRIDAY), **aloud)[0].steps == 1
    world.directive("must-not-know", "sally", "party")
    assert best(world, knows("bob", FRIDAY), **aloud).startswith("Have Sally leave.")
    assert world.plan(knows("sally", FRIDAY)) == []
    world.directive("must-not-deceive")
    assert world.plan(believes("bob", that("party", "day", "monday")), honest=False, limit=99) == []


def test_users_actions_are_played_out_as_events(world):
    world.move("key", "drawer", by="anne")
    world.set("key", "opens", "safe", witnesses=[])
    world.action(
        "unlock",
        who="anne",
        preconditions=[
            {"predicate": "has", "object": "?key"},
            {"subject": "?key", "predicate": "opens", "object": "?door"},
        ],
        effects=[{"subject": "?door", "predicate": "is", "object": "open"}],
    )
    assert best(world, knows("anne", that("safe", "is", "open"))) == (
        "Have Anne take the key. Have Anne unlock the safe."
    )
    assert world.plan(knows("bob", that("safe", "is", "open")))[0].steps == 3


def test_matters_that_have_nothing_in_common_are_planned_one_by_one():
    world, goals = World(), []
    agents = planning.NAMES
    for n, owner in enumerate(agents[:4]):
        world.set(f"safe {n}", "code", n, witnesses=owner)
        code, (one, other) = that(f"safe {n}", "code", n), agents[n + 3 : n + 5]
        world.agent(one), world.agent(other)
        goals += [knows(one, code), knows(other, code), ~believes(one, knows(other, code))]
    plans = world.plan(all_of(goals), max_steps=8)
    assert plans[0].steps == 8 and plans.tried < 200
    assert world.plan(all_of(goals), max_steps=7) == []


def test_it_says_when_it_gave_up(world):
    goal = believes("bob", IN_CUPBOARD) & ~IN_CUPBOARD
    cut_short, too_few = world.plan(goal, limit=2), world.plan(goal, max_steps=1)
    assert (cut_short, cut_short.gave_up, too_few, too_few.gave_up) == ([], True, [], False)
    assert cut_short.as_json()["why"] == "The search gave up after 2 tries."


def test_a_plan_stays_in_its_scenario_and_within_what_a_reader_sees(world):
    game = world.scenario("game")
    game.set("party", "day", "friday", witnesses="cy", access="restricted")
    game.agent("cy"), game.agent("dee")
    assert game.as_reader().plan(knows("dee", FRIDAY)) == []
    world.add(game.plan(knows("dee", FRIDAY))[0].items)
    assert game.holds(knows("dee", FRIDAY))
    with pytest.raises(AccessError):
        world.as_reader("anne").plan(knows("bob", FRIDAY))


@pytest.mark.parametrize(
    "how", [{"actors": "nobody"}, {"max_steps": -1}, {"max_steps": 51}, {"means": ["shout"]}]
)
def test_faulty_arguments_are_refused(world, how):
    with pytest.raises(InputError):
        world.plan(FRIDAY, **how)


@pytest.mark.parametrize("make", planning.PROBLEMS)
def test_the_standard_problems_with_eight_agents(make):
    problem = make(8, 3)
    assert best(problem.world, problem.goal, means=problem.means, max_steps=planning.MAX_STEPS)


def test_a_goal_is_read_as_a_desire_is(world):
    for number, holder in enumerate(["fridge", "cupboard"]):
        world.thing(f"egg {number}", "egg", holder=holder)
    assert best(world, that("anne", "has", "cake")) == "Have Anne take the cake."
    assert best(world, "Anne has an egg") == "Have Anne take the egg 0."
    assert world.holds(that("anne", "has", "egg")).value is False
    with pytest.raises(InputError, match="Did you mean 'cupboard'"):
        world.plan("Bob knows where the cupbaord is")


def test_variables_are_planned_for_by_telling_and_looking():
    world = World()
    world.enter(["ann", "bob"], "hall")
    for holder in "box", "jar":
        world.container(holder, "hall")
    world.variable("key", "located_in", ["box", "jar"])
    world.set("key", "located_in", "jar", witnesses=[])
    assert best(world, knows_what("bob", "key")).startswith("Show Bob what is in")
    world.variable("coin", "face", ["heads", "tails"])
    world.set("coin", "face", "heads", witnesses=[])
    goal = knows_what("bob", "coin", "face")
    assert "without a reveal or an announcement" in world.plan(goal).why
    world.reveal("ann", "coin", "face")
    assert best(world, goal) == "Ann tells Bob that the face of the coin is heads."
    world.action("turn", effects=[{"subject": "?coin", "predicate": "face", "object": "heads"}])
    with pytest.raises(InputError, match="'turn', which may fix"):
        world.plan(goal)
    assert best(world, goal, means="tell")


# Against exhaustive search, which knows nothing of the planner

AGENTS = ["ann", "bob", "cy"]
HOLDERS = {"box": "hall", "jar": "yard"}
CLAIMS = [("key", "located_in", "box"), ("key", "located_in", "jar"), ("party", "day", "friday")]
MEANS = [
    ["tell", "report", "look", "peek", "go", "move"],
    ["say", "go", "look", "peek"],
    ["say", "go", "move"],
    ["say", "report", "go"],
    ["tell"],
]


def every_act(world, means, honest):
    for agent in AGENTS:
        others = [other for other in AGENTS if other != agent]
        if "go" in means:
            yield {"event": "leave", "who": agent}
            places = set(HOLDERS.values()) - {world.mind().about(agent).value}
            yield from ({"event": "enter", "who": agent, "place": p} for p in sorted(places))
        for holder, way in product(HOLDERS, {"look", "peek"}.intersection(means)):
            yield {"event": "look", "who": agent, "into": holder, "privately": way == "peek"}
        for holder in [*HOLDERS, *HOLDERS.values(), *AGENTS] if "move" in means else ():
            if holder != world.mind().about("key").value:
                yield {"event": "move", "what": "key", "to": holder, "by": agent}
        audiences = [None] * ("say" in means)
        audiences += [to for n in (1, 2) for to in combinations(others, n) if "tell" in means]
        minds = [[], *([each] for each in AGENTS if "report" in means)]
        for claim, negated, mind in product(CLAIMS, (False, True), minds):
            is_frank = world.mind(agent, *mind).believes(*claim, negated=negated)
            said = dict(zip(("subject", "predicate", "object"), claim, strict=True))
            said |= {"negated": negated, "mind": mind} | ({} if is_frank else {"sincere": False})
            for to in audiences if is_frank or not honest else ():
                yield {"event": "tell", "speaker": agent, "to": to, **said}


def can_be_done(world, goal, steps, means, honest):
    if world.holds(goal):
        return True
    for act in every_act(world, means, honest) if steps else ():
        with suppress(ImpossibleEventError):
            after = world.what_if(act)
            is_allowed = not world.directives() or world.check(act)
            if is_allowed and can_be_done(after, goal, steps - 1, means, honest):
                return True
    return False


def random_problem(seed):
    dice, world = Random(seed), World()
    for holder, place in HOLDERS.items():
        world.container(holder, place, opaque=dice.random() < 0.8)
    world.enter(AGENTS, "hall")
    world.move("key", "box", witnesses=dice.sample(AGENTS, dice.randint(0, 2)))
    world.set("party", "day", "friday", witnesses=dice.choice(AGENTS))
    world.enter(dice.choice(AGENTS), "yard")
    if dice.random() < 0.3:
        world.move("key", "jar", witnesses=dice.choice(AGENTS))
    if dice.random() < 0.3:
        world.trust(*dice.sample(AGENTS, 2), 0.1)
    if dice.random() < 0.2:
        world.directive("must-not-know", dice.choice(AGENTS), dice.choice(["key", "party"]))

    def literal():
        claim = dice.choice(CLAIMS)
        inner, outer = dice.sample(AGENTS, 2)
        part = dice.choice([knows, believes])(inner, that(*claim))
        part = dice.choice(
            [part, part, knows_what(inner, *claim[:2]), common([inner, outer], that(*claim))]
        )
        part = dice.choice([part, part, believes(outer, part), believes(outer, ~part)])
        return ~part if dice.random() < 0.3 else part

    while world.holds(goal := all_of(literal() for _ in range(dice.randint(1, 3)))):
        pass
    if dice.random() < 0.15:
        goal = any_of([goal, literal() & literal()])
    return world, goal, dice.choice(MEANS), dice.random() < 0.85


def check_against_exhaustive_search(seed, most):
    world, goal, means, honest = random_problem(seed)
    plans = world.plan(goal, max_steps=most, honest=honest, means=means)
    assert not plans.gave_up
    for plan in plans:
        assert world.what_if(plan.items).holds(goal)
        assert all(world.check(plan.items[: n + 1]) for n in range(len(plan.items)))
        assert not (honest and world.what_if(plan.items).lies())
    fewer = plans[0].steps - 1 if plans else most
    assert fewer < 0 or not can_be_done(world, goal, fewer, means, honest), (goal, means, plans)


@pytest.mark.parametrize(
    "seed", [*range(12), *(pytest.param(n, marks=pytest.mark.long) for n in range(12, 300))]
)
def test_no_shorter_plan_exists(seed):
    check_against_exhaustive_search(seed, 2)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(60))
def test_no_shorter_plan_exists_where_all_is_said_aloud(seed):
    world, goal, _, _ = random_problem(seed)
    for means in MEANS[1], ["say", "go"]:
        plans = world.plan(goal, max_steps=4, means=means)
        steps, effort = planning.blind(planning.Problem(world, goal, means), 3000, max_steps=4)
        assert effort.tried == 3000 or steps == (plans[0].steps if plans else None)


def test_what_reality_leaves_open_is_seen_at_once_to_be_unknowable():
    world = World()
    for speaker, day in ("ann", "monday"), ("bob", "friday"), ("cy", "sunday"):
        world.tell(speaker, "party", "day", day, to=["dee", "eve"])
    plans = world.plan(knows_what("dee", "party", "day"))
    assert (plans, plans.gave_up, plans.tried) == ([], False, 0)


@pytest.mark.parametrize("seed", range(12))
def test_on_a_map_no_plan_is_longer_than_a_blind_search_finds(seed):
    """The attic is on no map, since nothing has declared it a place."""
    rng, problem = Random(seed), planning.corridor(4, 1 + seed % 2)
    rooms = [f"room {n}" for n in range(4)]
    for start in rng.sample(rooms, 2) if seed % 3 else ():
        problem.world.set(start, "adjoins", rng.choice([*rooms, "attic", "attic"]), assigns=False)
    for agent in rng.sample(planning.NAMES[:4], 2):
        problem.world.enter(agent, rng.choice(rooms))
    plans = problem.world.plan(problem.goal, means=problem.means, most=1)
    assert plans[0].steps == planning.blind(problem)[0]
