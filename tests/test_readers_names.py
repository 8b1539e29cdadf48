"""Looking one name up for a reader gives what reading every entry would."""

from contextlib import suppress
from random import Random

import pytest

from tests.random_worlds import AGENTS, OPENING, event, message, record
from tests.test_noninterference import marked, outcome
from tom_graph import Reader, TomGraphError, World
from tom_graph.engine import engine
from tom_graph.engine.grants import Grant
from tom_graph.engine.view import View
from tom_graph.minds.agents import KnownAgents
from tom_graph.minds.scenario import Scenario
from tom_graph.minds.spellings import NameBook
from tom_graph.world import granted

THINGS = ["key", "Key", "safe", "the Safe", "safes", "map", 'a "map"', "map 2", "dora", "Dora"]
PEOPLE = [*AGENTS, "Bob", "dora", "Dora", "edna", "#pair", "pair"]


def rumour(rng, speaker):
    claim = {"subject": rng.choice(THINGS), "object": rng.choice([*THINGS, "box", "Box"])}
    return {"event": "tell", "speaker": speaker, "to": rng.choice(PEOPLE), **claim}


def play(seed, observe):
    """What is observed after each item, of which some are hidden and some retracted."""
    rng, world, seen = Random(seed), World(), []
    world.add(OPENING)
    for step in range(40):
        items = event(rng), message(rng), record(rng, False), rumour(rng, rng.choice(PEOPLE))
        item = marked(
            rng.choice(items), rng.choice(["public", "private", "restricted"]), f"i{step}"
        )
        with suppress(TomGraphError):
            world.add({"retract": f"i{rng.randrange(40)}"} if rng.random() < 0.08 else item)
        seen.append(observe(world, rng))
    return seen


@pytest.mark.parametrize(("views", "unasked"), [(1, 5000), (64, 3), (64, 5000)])
@pytest.mark.parametrize("seed", range(12))
def test_a_callers_names_are_resolved_and_called_new_alike(seed, views, unasked, monkeypatch):
    def write(world, rng):
        agent = rng.choice(AGENTS)
        caller = granted(world, Grant(name=agent, write=True, agent=rng.choice([agent, None])))
        receipt = outcome(lambda: caller.add(rumour(rng, agent)))
        return receipt if isinstance(receipt, tuple) else (receipt.resolved, receipt.created)

    monkeypatch.setattr(engine, "_MOST_VIEWS", views)
    monkeypatch.setattr(engine, "MOST_FED", unasked)
    quickly = play(seed, write)
    monkeypatch.setattr(engine, "_MOST_VIEWS", 1)
    monkeypatch.setattr(NameBook, "_finds_mention", lambda *_: False)
    monkeypatch.setattr(View, "left_names", lambda *_: None)
    assert quickly == play(seed, write)


@pytest.mark.parametrize("seed", range(12))
def test_agents_and_the_names_in_questions_are_found_alike(seed, monkeypatch):
    def ask(world, rng):
        view = world.as_reader(Reader(restricted=rng.random() < 0.5)).as_of(world.position)
        question = f"Where does {rng.choice(PEOPLE)} think {rng.choice(THINGS)} is?"
        return outcome(lambda: view.ask(question)), view.agents()

    quickly = play(seed, ask)
    monkeypatch.setattr(KnownAgents, "_is_plainly_agent", lambda *_: False)
    monkeypatch.setattr(Scenario, "is_agent", lambda self, name: name in self.agents())
    monkeypatch.setattr(
        Scenario, "names_that", lambda self, f: set(f({*self.subjects(), *self.agents()}))
    )
    assert quickly == play(seed, ask)
