"""Minds weigh what they are told."""

from random import Random

import pytest

from tests.table_model import Model
from tom_graph import InputError, World

AGENTS = ["ann", "bob", "cy", "dee"]
VALUES = ["x", "y", "z"]
NATURES = {"changing": True, "steady": None, "fixed": False}
MATTER = {"subject": "dee", "predicate": "mark"}
SEEDS = [*range(60), *(pytest.param(n, marks=pytest.mark.long) for n in range(60, 1500))]


def world_of(nature):
    world = World()
    world.add({"declare": "agent", "name": agent} for agent in AGENTS)
    world.predicate("mark", "one", changes=NATURES[nature])
    return world


def random_item(rng):
    speaker, *others = rng.sample(AGENTS, rng.randint(2, 4))
    draw, claim = rng.random(), MATTER | {"object": rng.choice(VALUES)}
    if draw < 0.17:
        return {"event": "set", **claim, "witnesses": others}
    if draw < 0.27:
        trust = {"hearer": speaker, "speaker": others[0], "level": rng.choice([0.1, 0.6, 0.9])}
        return {"declare": "trust", **trust}
    if draw < 0.3:
        return {"event": "unlearn", "who": speaker, "subject": "dee"}
    marks = [{"news": True}, {"sincere": True}, {"sincere": False}, {"confidence": 0.3}, *[{}] * 9]
    return {"event": "tell", "speaker": speaker, "to": others, **claim, **rng.choice(marks)}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_plain_model_of_the_table_agrees_to_depth_3(seed):
    rng, nature = Random(seed), list(NATURES)[seed % 3]
    world, model = world_of(nature), Model(AGENTS, nature, "dee")
    for step in range(25):
        world.add(item := random_item(rng))
        model.add(item)
        # Asking only now and then makes the engine search backwards too.
        for chain in model.beliefs if step == 24 or rng.random() < 0.3 * (seed % 2) else ():
            assert sorted(world.mind(*chain).about(**MATTER).values) == model.values(chain), chain
    assert [lie.speaker for lie in world.lies()] == model.liars


@pytest.mark.parametrize("seed", SEEDS[:40])
def test_common_belief_follows_the_table(seed):
    rng, world = Random(seed), world_of(list(NATURES)[seed % 3])
    chains = Model(AGENTS[:3], "", "", depth=6).beliefs
    for _ in range(12):
        world.add(random_item(rng))
        for value in world.mind("ann").about(**MATTER).values:
            claim = "dee", "mark", value
            doubter = next((c for c in chains if not world.mind(*c).believes(*claim)), ())
            assert len(world.common_belief(AGENTS[:3], *claim).fails_at or ()) == len(doubter)


@pytest.mark.parametrize("nature", ["changing", "steady"])
@pytest.mark.parametrize("seed", range(15))
def test_without_lies_nobody_goes_back_to_what_they_know_was_replaced(seed, nature):
    rng, world, latest = Random(seed), world_of(nature), dict.fromkeys(AGENTS, -1)
    for step in range(60):
        speaker, *others = rng.sample(AGENTS, rng.randint(2, 3))
        if rng.random() < 0.2:
            world.set("dee", "mark", step, witnesses=others)
        elif (value := world.mind(speaker).about(**MATTER).value) is not None:
            world.tell(speaker, "dee", "mark", value, to=others)
        for agent in AGENTS:
            [value] = world.mind(agent).about(**MATTER).values or [-1]
            assert value >= latest[agent]
            latest[agent] = value
    assert world.lies() == []


@pytest.mark.parametrize("seed", range(15))
def test_what_was_seen_of_a_steady_matter_survives_any_bare_claim(seed):
    rng, world = Random(seed), world_of("steady")
    world.set("dee", "mark", "x", witnesses=["ann", "bob"])
    world.trust("ann", "cy", 1)
    for _ in range(30):
        speaker, *others = rng.sample(AGENTS, rng.randint(2, 4))
        world.tell(
            speaker, "dee", "mark", rng.choice(VALUES), to=others, sincere=rng.choice([None, False])
        )
        assert world.who_knows("dee", "mark", "x")[:2] == ["ann", "bob"]


@pytest.mark.parametrize("seed", range(30))
def test_a_confined_reader_cannot_tell_a_lie_from_the_truth_by_its_proof(seed):
    def seen_by_ann(truth):
        rng, world = Random(seed), world_of(list(NATURES)[seed % 3])
        world.add([random_item(rng) | {"id": f"i{n}"} for n in range(seed % 5)])
        world.set("dee", "mark", truth, witnesses=["bob"], id="fact")
        world.tell("bob", "dee", "mark", "x", to="ann", id="claim")
        mind = world.as_reader("ann").mind("ann")
        answer = mind.about(**MATTER)
        claims = [claim.as_json() for claim in mind.claims("dee")]
        return [claim["taken"] for claim in claims], answer.values, answer.why.as_json(), claims

    truthful, lying = seen_by_ann("x"), seen_by_ann("y")
    assert "lie" not in lying[2]["text"].replace("belie", "")
    if truthful[:2] == lying[:2]:
        assert truthful == lying


def test_a_village_learns_that_the_bridge_fell():
    rng, world, villagers = Random(7), World(), [f"v{n}" for n in range(50)]
    world.set("bridge", "condition", "up", witnesses=villagers)
    world.set("bridge", "condition", "down", witnesses=villagers[:10])
    for _ in range(300):
        speaker, hearer = rng.sample(villagers, 2)
        world.tell(
            speaker, "bridge", "condition", world.mind(speaker).about("bridge").value, to=hearer
        )
    believers = set(world.who_believes("bridge", "condition", "down"))
    assert len(believers) >= 45 and believers >= set(villagers[:10])
    assert world.lies() == []


def test_a_rumour_passes_through_more_mouths_than_the_stack_has_frames(tmp_path):
    with World(tmp_path / "w.tom") as world, world.batch():
        world.set("launch", "day", "friday", witnesses="a0")
        for n in range(1500):
            world.tell(f"a{n}", "launch", "day", "friday", to=f"a{n + 1}")
    with World(tmp_path / "w.tom") as world:
        assert [claim.origin for claim in world.mind("a1500").claims("launch")] == ["a0"]


def test_a_refused_claim_is_listed_and_explained():
    world = World()
    world.tell("ann", "launch", "day", "Tuesday", to=["bob", "cy"])
    world.tell("ann", "launch", "day", "Thursday", to="bob")
    world.tell("cy", "launch", "day", "Tuesday", to="bob")
    bob = world.mind("bob")
    assert [(c.speaker, c.taken, c.held, c.reason, c.kind) for c in bob.claims("launch")] == [
        ("ann", True, False, "unopposed", "bare"),
        ("ann", True, True, "said-last", "update"),
        ("cy", False, False, "said-earlier", "bare"),
    ]
    assert (
        "Cy said that the day of the launch is Tuesday, but Bob kept the" in bob.about("launch").why
    )


def test_distrust_undoes_a_liars_word_and_revives_nothing():
    world = World()
    world.set("meeting", "day", "friday", witnesses=["ann", "bob", "cy"])
    world.tell("ann", "meeting", "day", "monday", to=["bob", "cy"])
    world.tell("dee", "meeting", "day", "monday", to="cy")
    world.trust("bob", "ann", 0.1), world.trust("cy", "ann", 0.1)
    answer = world.mind("bob").about("meeting")
    assert (answer.status, answer.ruled_out) == ("unknown", ())
    assert "Bob then came to distrust Ann." in answer.why
    assert (
        world.mind("cy").about("meeting").value
        == world.mind("ann", "bob").about("meeting").value
        == "monday"
    )


def test_what_is_carried_or_has_stayed_in_sight_needs_no_word():
    world = World()
    (
        world.enter(["ann", "bob"], "hall"),
        world.move("lamp", "hall"),
        world.set("lamp", "status", "on"),
    )
    world.move("key", "ann", by="ann"), world.leave("bob")
    world.tell("bob", "lamp", "status", "off", to="ann", news=True)
    world.leave("ann")
    world.tell("bob", "key", object="drawer", to="ann", news=True)
    assert [c.reason for s in ("lamp", "key") for c in world.mind("ann").claims(s)] == [
        "saw-better"
    ] * 2
    world.tell("bob", "lamp", "status", "off", to="ann")
    assert world.mind("ann").about("lamp", "status").value == "off"


def test_a_private_look_an_observation_and_forgetting():
    world = World()
    world.add_story(
        "Ann, Bob and Cy entered the hall. Bob and Cy left. Ann put the key in the box."
        " Bob and Cy came back. Bob peeked into the box. Cy glimpsed that the key is in the bag."
        " Ann forgot where the key is."
    )
    held = {
        c: world.mind(*c.split()).about("key")
        for c in ("Ann", "Bob", "Cy", "Ann Bob", "Cy Bob", "")
    }
    assert [answer.value for answer in held.values()] == [None, "box", "bag", None, None, "box"]
    assert "Ann forgot about the key." in held["Ann"].why
    assert held["Cy"].confidence == 0.4


def test_a_story_can_bring_news():
    world = World()
    world.add_story("Ann and Bob entered the office. The launch's day is Tuesday.")
    world.add_story("Ann told Bob that the launch's day has changed to Thursday.")
    assert world.who_believes("launch", "day", "Thursday") == ["Ann", "Bob"]
    assert world.lies() == []


def test_a_faint_observation_replaces_no_confident_belief():
    world = World()
    world.observe("robot", "keys", object="drawer", confidence=0.9)
    world.observe("robot", "keys", object="bowl", confidence=0.2)
    world.set("keys", object="sink", confidence=0.1, witnesses="robot")
    assert (world.mind("robot").about("keys").values, world.mind().about("keys").values) == (
        ("drawer",),
        (),
    )


@pytest.mark.parametrize(
    ("memory", "times"), [(10, (1, 10, 11, 12)), ("P7D", [f"2026-03-0{d}" for d in (1, 7, 8, 9)])]
)
def test_an_unrenewed_belief_fades(memory, times):
    world, (start, before, after, later) = World(memory=memory), times
    world.set("door", "code", 1234, witnesses=["ann", "bob"], at=start)
    world.set("door", "code", 1234, witnesses=["bob"], at=before)
    world.set("sky", "is", "grey", at=later)
    assert world.who_knows("door", at=before) == ["ann", "bob"]
    assert world.who_knows("door", at=after) == ["bob"]
    assert "Nothing has renewed it" in world.mind("ann").about("door", at=after).why


def test_a_memory_that_is_no_length_of_time_is_refused():
    with pytest.raises(InputError, match="ISO 8601 duration"):
        World(memory="a week")


def test_a_replaced_fact_stays_replaced_when_its_successor_lapses():
    world = World()
    world.set("pt", "dose", 5)
    world.set("pt", "dose", 10, retention="PT0S")
    assert world.mind().about("pt", "dose").values == ()
    world.forget(expired=True)
    assert world.mind().about("pt", "dose").values == ()


def test_the_table_decides_a_clash_that_arises_through_an_ontology():
    world = World()
    world.add_ontology(
        """@prefix : <urn:tom-graph:name/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
        :mammal owl:disjointWith :fish .
        <urn:tom-graph:predicate/suckles> <http://www.w3.org/2000/01/rdf-schema#domain> :mammal ."""
    )
    world.set("whale", "suckles", "calf", witnesses="tutor")
    world.tell("pupil", "whale", "is", "fish", to="tutor")
    assert world.mind("tutor").about("whale", "is").values == ("mammal",)
    world.tell("tutor", "whale", "suckles", "calf", to="pupil")
    assert world.mind("pupil").about("whale", "is").values == ("mammal",)


def test_a_plan_to_tell_fails_if_the_hearer_would_not_be_convinced():
    world = World()
    world.set("wes", "role", "wolf", witnesses="seer")
    world.tell("wes", "wes", "role", "villager", to="val", sincere=False)
    world.desire("seer", "val", "knows", "wes")
    [prediction] = world.mind("seer").predict()
    assert (prediction.action, prediction.succeeds) == ("tell", False)
    world.trust("val", "seer", 0.9)
    assert world.mind("seer").predict()[0].succeeds
