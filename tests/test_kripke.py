"""The engine against explicit Kripke models, on seeded random stories."""

import random
from itertools import pairwise, permutations, product

import pytest

from tests.kripke import Reference
from tom_graph import World

AGENTS = ("ann", "bob", "cat", "dan")
OPAQUE, SEE_THROUGH = ("box", "bag"), ("jar",)
CONTAINERS = OPAQUE + SEE_THROUGH
DEPTH = 5
MINDS = [
    mind
    for depth in range(DEPTH + 1)
    for mind in product(AGENTS, repeat=depth)
    if all(outer != inner for outer, inner in pairwise(mind))
]
SETTING = [
    *({"declare": "agent", "name": name} for name in AGENTS),
    *(
        {"declare": "container", "name": name, "place": "room", "opaque": name in OPAQUE}
        for name in CONTAINERS
    ),
]


def new_reference():
    return Reference(AGENTS, OPAQUE, SEE_THROUGH)


def some(rng, agents, chance):
    return [agent for agent in agents if rng.random() < chance]


def fresh_claim(rng, speaker, reference):
    """News or a new lie, which is the latest word on the matter. tests/table_model.py has the
    claims that a hearer must weigh."""
    holder = rng.choice([each for each in CONTAINERS if each != reference.belief([speaker])])
    claim = {"event": "tell", "speaker": speaker, "subject": "key", "object": holder}
    sees_it = any(valuation.in_sight for valuation in reference.model.imagined_by([speaker]))
    if (speaker, holder) not in reference.lies and (sees_it or rng.random() < 0.2):
        return claim | {"sincere": False}
    return None if sees_it else claim | {"news": True}


def random_item(rng, reference):
    places = reference.places
    actor = rng.choice(AGENTS)
    others = [agent for agent in AGENTS if agent != actor]
    place = places[actor]
    kinds = ["whisper", "whisper"] + ["enter"] * (1 if place == "room" else 6)
    kinds += ["leave", "say"] * bool(place) + ["move", "move", "move", "look"] * (place == "room")
    kind = rng.choice(kinds)
    claim = fresh_claim(rng, actor, reference)
    if kind in ("say", "whisper") and not claim:
        return random_item(rng, reference)
    present = None
    if kind == "enter":
        place = "hall" if place == "room" or (not place and rng.random() < 0.2) else "room"
        item = {"event": "enter", "who": [actor], "place": place}
    elif kind == "leave":
        item = {"event": "leave", "who": [actor]}
    elif kind == "move":
        to = rng.choice([*CONTAINERS, *OPAQUE, "room"])
        item = {"event": "move", "what": "key", "to": to, "by": actor}
    elif kind == "look":
        item = {"event": "look", "who": [actor], "into": rng.choice(CONTAINERS)}
    elif kind == "say":
        item = claim
    else:
        present = rng.sample(others, rng.choice([1, 1, 2]))
        item = claim | {"to": present}
    present = present or [agent for agent in others if places[agent] == place]
    absent = [agent for agent in others if agent not in present]
    return item | {"distracted": some(rng, present, 0.15), "secretly": some(rng, absent, 0.15)}


def random_story(seed, length):
    rng, reference = random.Random(seed), new_reference()
    item = {"event": "enter", "who": rng.sample(AGENTS, 3), "place": "room"}
    story = [
        {"declare": "trust", "hearer": hearer, "speaker": speaker, "level": 0.2}
        for hearer, speaker in some(rng, permutations(AGENTS, 2), 0.15)
    ]
    for trust in story:
        reference.apply(trust)
    for _ in range(length):
        story.append(item)
        reference.apply(item)
        item = random_item(rng, reference)
    return story, reference


def disagreements(story, reference):
    with World() as world:
        world.add(SETTING + story)
        answers = {mind: world.mind(*mind).about("key", "located_in").value for mind in MINDS}
    return {
        mind: {"engine": answer, "reference": reference.belief(mind)}
        for mind, answer in answers.items()
        if answer != reference.belief(mind)
    }


def test_the_reference_passes_the_sally_anne_test_with_a_secret_watcher():
    reference = new_reference()
    reference.apply({"event": "enter", "who": ["ann", "bob"], "place": "room"})
    reference.apply({"event": "move", "to": "box"})
    reference.apply({"event": "leave", "who": ["bob"]})
    reference.apply({"event": "move", "to": "bag", "secretly": ["bob"]})
    minds = [(), ["bob"], ["ann", "bob"], ["bob", "ann"], ["bob", "ann", "bob"], ["cat"]]
    assert [reference.belief(mind) for mind in minds] == ["bag", "bag", "box", "bag", "box", None]


@pytest.mark.parametrize("seed", range(40))
def test_the_engine_agrees_with_the_reference(seed):
    story, reference = random_story(seed, length=6 + seed % 15)
    assert not disagreements(story, reference), story


@pytest.mark.long
@pytest.mark.parametrize("seed", range(40, 1000))
def test_the_engine_agrees_on_many_more_stories(seed):
    story, reference = random_story(seed, length=6 + seed % 25)
    assert not disagreements(story, reference), story
