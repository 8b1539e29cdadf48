"""Variables, reveals and announcements against explicit Kripke models, on seeded problems."""

import io
import random
from itertools import permutations

import pytest

from tests.random_puzzles import AGENTS, VARIABLES, formula, puzzle_items, random_puzzle
from tests.test_rules import assert_reproduced
from tom_graph import ImpossibleEventError, World

MINDS = [(), *permutations(AGENTS, 1), *permutations(AGENTS, 2), ("ann", "bob", "ann")]


def seeds(quick, long):
    slow = (pytest.param(seed, marks=pytest.mark.long) for seed in range(quick, long))
    return pytest.mark.parametrize("seed", [*range(quick), *slow])


def held(world, matters, **when):
    answers = {(m, key): world.mind(*m).about(*key, **when) for m in MINDS for key in matters}
    return {k: (a.possible, a.value, set(a.ruled_out), a.status) for k, a in answers.items()}


def expected(reference, mind, matter):
    possible, real = reference.possible(mind, *matter), reference.possible((), *matter)
    if len(possible) > 1:
        ruled_out = set(VARIABLES[matter]) - set(possible)
        return possible, None, ruled_out, "known" if ruled_out and not mind else "unknown"
    (value,) = possible
    status = "false-belief" if value not in real else "known" if len(real) == 1 else "believed"
    return possible, value, set(), status


@seeds(40, 1000)
def test_the_engine_agrees_with_the_reference(seed):
    rng, world, matters, past = random.Random(seed), World(), [], {}
    world.add({"declare": "agent", "name": name} for name in AGENTS)
    for item, can_happen, reference in random_puzzle(rng, 4 + seed % 6):
        if not can_happen:
            with pytest.raises(ImpossibleEventError):
                world.add(item)
            continue
        (id,) = world.add(item).ids
        matters += [(item["subject"], item["predicate"])] if "values" in item else []
        past[id] = {(m, key): expected(reference, m, key) for m in MINDS for key in matters}
        if seed % 2:  # Timelines are either kept up as the game goes on, or made at its end.
            assert held(world, matters) == past[id], item
        for asked in (formula(rng, matters, 2) for _ in range(3)):
            assert world.holds(asked).value is reference.holds(asked), asked
    for id, then in reversed(past.items()):
        assert held(world, {key for _, key in then}, at=id) == then
    for asked in (formula(rng, matters, 2) for _ in range(6)):
        truth = world.holds(asked)
        assert str(truth.why) and (truth.counterexample is None) == bool(truth)
        if (shown := truth.counterexample) and "pooled" not in str(asked):
            facts = frozenset((fact.slot[:2], fact.object) for fact in shown.facts)
            assert facts in reference.valuations(shown.mind)


@seeds(10, 200)
def test_the_items_of_a_proof_give_the_same_answer(seed):
    rng, world = random.Random(seed), World()
    world.add(puzzle_items(rng, 7))
    for mind in rng.sample(MINDS, 4):
        answer, fresh = world.mind(*mind).about(*rng.choice(list(VARIABLES))), World()
        fresh.add(answer.why.items)
        again = fresh.mind(*mind).about(answer.subject, answer.predicate)
        assert (again.value, again.status) == (answer.value, answer.status)


@seeds(6, 100)
def test_an_export_is_read_back_and_the_rule_files_reproduce_it(seed):
    rng, world = random.Random(seed), World()
    world.add(puzzle_items(rng, 7))
    world.tell("bob", "ann", "role", "seer", to=["cat", "ann"])
    assert_reproduced(world)
    for format in "trig", "jsonld":
        copy = World()
        copy.add(io.BytesIO(world.export(format=format).encode()), format=format)
        assert held(copy, VARIABLES) == held(world, VARIABLES)
        assert copy.records() == world.records()
