"""A reader's answers do not change when the content of the items hidden from them does.

Two worlds get the same visible items, and different hidden ones in the same positions. That
somebody was missing from a visible event is exempt, so a hidden item is tried until that agrees.
"""

import random
import re

import pytest

from tests.random_worlds import AGENTS, OPENING, SLOTS, chains, declaration, event, message, record
from tom_graph import ImpossibleEventError, Reader, TomGraphError, World

READERS = [Reader(), Reader(restricted=True), Reader(agent="ann")]
EVERYTHING = "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }"
STRANGERS = ["dora", "edna"]


def marked(item, access, id):
    if "EntityID" in item:
        return item | {"KnowledgeID": id, "Governance": {"access": access}}
    return item | {"id": id, "access": access}


def hidden_pair(rng, reader, step):
    """Two items of one kind, or records that bring in different agents and subjects."""
    draw = rng.choice([event, event, message, declaration, lambda rng: record(rng, False)])
    pair = [draw(rng), draw(rng)]
    if "EntityID" in pair[0] and rng.random() < 0.4:
        pair[0]["EntityID"] = rng.choice(STRANGERS)
        pair[1]["Proposition"] |= {"Subject": rng.choice(["safe", "key"]), "PredicateClass": "code"}
    access = "private" if reader.restricted else "restricted"
    return [marked(item, access, f"hidden-{step}-{side}") for side, item in enumerate(pair)]


def audiences(world, id):
    """Where an event happened, and who was there and in each group."""
    scenario = world._scope.reasoner().scenario
    presence, entry = scenario.presence, scenario.entries.find(id)
    return entry.staging, dict(presence.whereabouts), presence.members("#pair", 2 * entry.seq + 1)


def twin_worlds(rng, reader):
    worlds = World(), World()
    for world in worlds:
        world.add(OPENING)
    for step in range(45):
        is_hidden = rng.random() < 0.45
        if is_hidden:
            pair = hidden_pair(rng, reader, step)
        else:
            item = (
                rng.choice([event, event, message])(rng)
                if rng.random() < 0.7
                else record(rng, False)
            )
            pair = [marked(item, "public", f"shown-{step}")] * 2
        try:
            with worlds[0].batch(), worlds[1].batch():
                first, second = (
                    audiences(world, world.add(item).ids[0])
                    for world, item in zip(worlds, pair, strict=True)
                )
                if first[is_hidden:] != second[is_hidden:]:
                    raise ImpossibleEventError("The audiences differ")
        except ImpossibleEventError:
            continue
    return worlds


def outcome(question):
    try:
        return question()
    except TomGraphError as error:
        return type(error), str(error)


def observations(view):
    seen = {}
    for chain in [(), *chains(2), ("dora",), ("dorb",), ("ann", "edna")]:
        for slot in [*SLOTS, ("key", None), ("safe", None)]:
            answer = seen[chain, slot] = outcome(lambda: view.mind(*chain).about(*slot))  # noqa: B023
            if getattr(answer, "values", None):
                seen["why", chain, slot] = str(answer.why)
    for step in range(0, 45, 3):
        for name, call in {
            "at": lambda id: view.mind("ann").about("key", "located_in", at=id),
            "as_of": lambda id: view.as_of(id).position,
            "audit": lambda id: view.audit(id).id,
        }.items():
            seen[name, step] = outcome(lambda: call(f"hidden-{step}-0"))  # noqa: B023
    for name, question in {
        "recall": lambda: [view.mind(*chain).recall("box key") for chain in (["ann"], AGENTS)],
        "briefing": lambda: view.briefing("ann", AGENTS[1:]),
        "out of date": lambda: view.out_of_date("key"),
        "claims": lambda: view.mind("ann").claims("key"),
        "agents": view.agents,
        "records": view.records,
        "conflicts": view.conflicts,
        "lies": view.lies,
        "changes": lambda: view.changes(len(OPENING) + 10),
        "beliefs": lambda: view.mind("ann").beliefs(),
        "history": lambda: view.mind("ann").history("key", "located_in"),
        "common": lambda: view.common_belief(AGENTS, "key", "located_in", "box"),
        "ask": lambda: view.ask("Where does Dora think the safe is?"),
        "export": lambda: view.export(format="nquads"),
        "query": lambda: sorted(map(repr, view.query(EVERYTHING))),
    }.items():
        seen[name] = outcome(question)
    return seen


@pytest.mark.parametrize("reader", READERS, ids=["public", "cleared", "agent"])
@pytest.mark.parametrize(
    "seed", [*range(2), *(pytest.param(n, marks=pytest.mark.long) for n in range(2, 100))]
)
def test_hidden_content_shapes_no_answer(seed, reader):
    worlds = twin_worlds(random.Random(seed), reader)
    assert worlds[0].records() != worlds[1].records()
    first, second = (observations(world.as_reader(reader)) for world in worlds)
    assert first.keys() == second.keys()
    for key in first:
        assert first[key] == second[key], key
    assert not re.search(r"hidden-\d+-1", repr(second))


def secret_visit(stranger, place):
    world = World()
    world.enter(["ada", "bob"], "hall")
    world.enter(["ada", stranger], place, access="restricted")
    world.group("#club", ["bob", stranger], access="restricted")
    world.move("key", "box", by="ada")
    world.tell("ada", "party", "day", "Friday")
    world.tell("bob", "party", "day", "Monday", to="#club")
    world.set("box", "colour", "red")
    world.enter("ada", "hall")
    world.scenario(f"file on {stranger}").agent(stranger, access="restricted")
    return world


@pytest.mark.parametrize("reader", [Reader(), Reader(agent="bob"), Reader(agent="ada")], ids=repr)
def test_shown_events_name_nobody_and_no_place_that_only_hidden_ones_do(reader):
    views = [
        secret_visit(*names).as_reader(reader) for names in (("zed", "clinic"), ("yul", "jail"))
    ]
    first, second = (observations(view) | {"scenarios": repr(view.scenarios())} for view in views)
    assert not re.search("zed|clinic", repr(first) + first["export"])
    assert first == second


def test_a_confined_reader_sees_no_review_and_no_scenario_of_others():
    world = World()
    for speaker, day in ("oli", "Monday"), ("pam", "Friday"):
        world.tell(speaker, "party", "role", day, to="ann")
    for conflict in world.conflicts():
        world.review(conflict, "Oli lied to her.")
    world.scenario("the plot against ann").agent("oli")
    own = world.as_reader("ann")
    assert own.conflicts() and [each.name for each in own.scenarios()] == [""]
    assert not re.search("Oli lied|plot against", repr(observations(own)))
