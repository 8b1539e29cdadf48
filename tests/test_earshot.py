"""One user among many is answered from the entries that name them, as from all."""

from contextlib import suppress
from random import Random

import pytest

from tests.random_worlds import AGENTS, OPENING, claim, event, record
from tests.test_noninterference import marked
from tom_graph import InputError, World
from tom_graph.dialogue import briefing
from tom_graph.minds import earshot
from tom_graph.minds.scenario import Scenario
from tom_graph.questions import recall

USERS = ["uma", "vic", "wes", "xia"]
SEEDS = [*range(16), *(pytest.param(seed, marks=pytest.mark.long) for seed in range(16, 300))]


def item_for_users(rng, step):
    """They are in no place, but things reach them in every other way."""
    user, other = rng.sample(USERS, 2)
    subject, predicate, value = claim(rng)
    said = {"subject": rng.choice([subject, f"topic{step}"]), "predicate": predicate}
    said["object"] = value
    say = {"event": "say", "speaker": rng.choice([other, "ann"]), "text": "Any news of the key?"}
    rare = [
        event(rng) | {rng.choice(["witnesses", "secretly"]): [user]},
        record(rng, False) | {"EntityID": user, "SocialContext": {"groups": ["#pair"]}},
        {"declare": "alias", "name": user, "other": f"{user}2"},
        {"retract": f"i{rng.randrange(step + 1)}"},
    ]
    return rng.choice(
        [
            event(rng),
            record(rng, False) | {"EntityID": rng.choice([user, "#team", "#pair"])},
            say | {"to": rng.choice([user, "#team", f"{user}2"]), "claims": [said]},
            say | {"to": "#team", "claims": [said], "unread": [user]},
            {"event": "set", **said, "witnesses": [rng.choice([user, "#team"])]},
            {"declare": "group", "name": "#team", "members": [user, rng.choice(AGENTS)]},
            {"event": "read", "by": user, "group": "#team"},
            rng.choice(rare),
        ]
    )


def world_of(seed):
    world, rng = World(), Random(seed)
    world.add([*OPENING, *({"declare": "agent", "name": user} for user in USERS)])
    world.group("#team", USERS[:2])
    for step in range(50):
        with suppress(InputError):
            access = rng.choice(["public", "public", "private"])
            world.add(marked(item_for_users(rng, step), access, f"i{step}"))
    return world


def observed(world):
    views = [(user, view) for user in USERS for view in (world, world.as_reader(user))]
    return [
        (mind.beliefs(), mind.recall("key"), mind.recall(), view.briefing(user, "ann"))
        for user, view in views
        for mind in (view.mind(user), view.mind(user, "ann"), world.mind("ann", user))
    ]


@pytest.mark.parametrize("seed", SEEDS)
def test_beliefs_messages_and_briefings_are_those_of_reading_everything(seed, monkeypatch):
    monkeypatch.setattr(Scenario, "is_mostly_loaded", False)
    monkeypatch.setattr(earshot, "_MOST_SEARCHES", 1000)
    monkeypatch.setattr(briefing, "_MISSES_BEFORE_A_SEARCH", 1)
    monkeypatch.setattr(recall, "_LATEST_FOR_A_WORD", 1)
    world = world_of(seed)
    supposed = world.what_if({"event": "say", "speaker": "ann", "to": "uma", "text": "The key!"})
    quickly = observed(world), observed(supposed)
    monkeypatch.setattr(earshot, "_MOST_ENTRIES", -1)
    assert quickly == (observed(world), observed(supposed))
