"""Variables, laws, reveals and announcements, as a part of the one engine."""

import json
import random
import runpy
import subprocess
import sys
from fractions import Fraction
from itertools import permutations, product
from pathlib import Path

import pytest

from examples.cluedo.assistant import ENVELOPE, Assistant
from tests.kripke import Puzzle
from tests.random_puzzles import AGENTS, VARIABLES, formula, item, puzzle_items
from tests.test_kripke_puzzles import MINDS, seeds
from tests.test_noninterference import EVERYTHING, outcome
from tom_graph import (
    ImpossibleEventError,
    InputError,
    LimitError,
    World,
    all_of,
    any_of,
    believes,
    knows,
    knows_what,
    that,
)
from tom_graph.minds.worlds.model import Model

EXAMPLES = Path(__file__).parent.parent / "examples"
GAME = """
    Ann, Bob and Cy each have a role that is wolf or villager.
    It is a rule that exactly one of Ann, Bob and Cy has the role wolf.
    Ann was shown Ann's role. Bob was shown Bob's role. Cy was shown Cy's role.
"""
WOLF = that("Ann", "role", "wolf")


@pytest.fixture
def world():
    world = World()
    world.add_story(GAME)
    world.set("Ann", "role", "wolf", witnesses=[])
    return world


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("muddy_children", "Asking 3: ann, cy, di know.\n"),
        ("cheryls_birthday", "July 16\n"),
        ("sum_and_product", "4 13\n"),
        (
            "russian_cards",
            "both know that: True\nIt is common knowledge that Cy can place no card: True\n",
        ),
        ("dining_cryptographers", "paid: True\nA diner who paid stays anonymous: True\n"),
    ],
)
def test_the_puzzles_have_their_published_answers(name, printed, capsys):
    runpy.run_path(str(EXAMPLES / "puzzles" / f"{name}.py"))
    assert capsys.readouterr().out.endswith(printed)


def test_the_assistant_shows_the_card_that_the_asker_has_seen():
    assistant = Assistant(
        {
            "Ann": ["Scarlett", "Mustard", "candlestick", "kitchen", "ballroom", "conservatory"],
            "Bob": ["White", "Green", "dagger", "pipe", "dining room", "billiard room"],
            "Cy": ["Peacock", "revolver", "spanner", "library", "lounge", "hall"],
            ENVELOPE: ["Plum", "rope", "study"],
        }
    )
    assistant.shows("Bob", "Ann", ["Plum", "dagger", "study"], "dagger")
    assert assistant.best_to_show("Bob", "Ann", ["White", "dagger", "study"]) == "dagger"
    assert "dagger" in assistant.suspects("Cy")
    for player in "Bob", "Cy":
        assistant.cannot_show(player, ["Plum", "rope", "study"])
    assert assistant.solution("Ann") == ["Plum", "rope", "study"]
    assert "the rope is not with Bob" in str(assistant.world.mind("Ann").about("rope").why)


@pytest.mark.long
def test_a_game_of_six_ends_in_the_right_accusation():
    played = subprocess.check_output([sys.executable, EXAMPLES / "cluedo" / "play.py"], text=True)
    assert "Ann accuses: Mustard, rope, ballroom." in played


def test_a_deduction_is_a_belief_like_any_other(world):
    assert world.mind("Bob").about("Ann").possible == dict.fromkeys(
        ["wolf", "villager"], Fraction(1, 2)
    )
    query = "ASK { GRAPH mind:Bob { name:Ann pred:role name:wolf } }"
    assert not world.query(query)
    position = world.position
    world.announce("Cy's role is villager", id="cleared")
    answer = world.mind("Bob").about("Ann")
    assert (answer.value, answer.status) == ("wolf", "known")
    assert "It was announced that the role of Cy is villager." in answer.why.sentences()
    assert world.query(query)
    assert (("Bob",), "Ann") in {(c.mind, c.subject) for c in world.changes(position).statuses}
    assert world.mind("Bob").about("Ann", before="cleared").value is None
    assert world.as_of(position).mind("Bob").about("Ann").value is None
    world.retract("cleared")
    assert world.mind("Bob").about("Ann").value is None
    assert not world.query(query)


def test_a_false_answer_has_a_world_that_shows_why(world):
    truth = world.holds(knows("Bob", WOLF))
    assert truth.value is False
    assert (truth.counterexample.mind, truth.counterexample["Cy", "role"]) == (("Bob",), "wolf")


def test_claims_are_weighed_and_rule_nothing_out(world):
    world.tell("Ann", "Bob", "role", "wolf", to=["Bob", "Cy"])
    assert world.mind("Bob").about("Bob").value == "villager"
    fooled = world.mind("Cy").about("Bob")
    assert (fooled.value, fooled.status, len(fooled.possible)) == ("wolf", "false-belief", 2)
    assert [lie.deceived for lie in world.lies()] == [("Cy",)]


def test_who_does_not_notice_a_reveal_is_wrong_about_it(world):
    world.add_story("Bob secretly found out whether Ann's role is wolf.")
    assert world.holds(knows("Bob", WOLF) & believes("Cy", ~knows("Bob", WOLF)))


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("Does Ann know Bob's role?", "yes"),
        ("Does Bob know what Ann's role is?", "no"),
        ("Does Bob think Cy knows whether Cy's role is wolf?", "yes"),
        ("Does Bob know that the die's face is not 1?", "yes"),
        ("Does Bob know that the die's face is not 2?", "no"),
    ],
)
def test_questions_in_words(world, question, value):
    world.variable("die", "face", [1, 2, 3])
    world.announce("the die's face is not 1")
    assert world.ask(question).value == value


def test_a_question_in_words_takes_a_time(world):
    before = world.agent("Di")
    world.reveal("Bob", "Ann", "role")
    question = "Does Bob know Ann's role?"
    assert (world.ask(question).value, world.ask(question, at=before).value) == ("yes", "no")


@pytest.fixture
def hall():
    world = World()
    world.enter(AGENTS, "hall")
    for holder in "box", "jar", "tin":
        world.container(holder, "hall")
    world.add_story("The key and the ring are in either the box or the jar.")
    world.law("exactly one of the key and the ring is in the box")
    world.set("key", "located_in", "box", witnesses=[])
    return world


def test_a_look_is_a_reveal(hall):
    hall.leave("cat")
    hall.look("ann", "jar", privately=True)
    answer = hall.mind("ann").about("key")
    assert (answer.value, answer.status) == ("box", "known")
    assert "When Ann peeked into the jar, Ann found out that the key is not in" in str(answer.why)
    assert hall.mind("bob", "ann").knows_whether("key")
    assert not hall.mind("bob").knows_whether("key")
    assert not hall.mind("cat", "ann").knows_whether("key")
    with pytest.raises(InputError, match="distracted: cannot be given"):
        hall.look("ann", "box", distracted="bob")
    with pytest.raises(InputError, match="cannot plan with looks"):
        hall.plan(knows_what("bob", "key"))
    assert hall.plan(knows_what("bob", "key"), means="tell")[0].why.startswith("Ann tells Bob")


@seeds(10, 200)
def test_looks_agree_with_the_reference(seed):
    rng, world, reference = random.Random(seed), World(), Puzzle(AGENTS)
    holders, present = ["box", "jar", "tin"], set(AGENTS)
    world.enter(AGENTS, "hall")
    world.add({"declare": "container", "name": name, "place": "hall"} for name in holders)
    key, coin = (
        {"subject": s, "predicate": p} for s, p in [("key", "located_in"), ("coin", "face")]
    )
    for each in [
        {"declare": "variable", **key, "values": holders},
        {"declare": "variable", **coin, "values": ["heads", "tails"]},
        {"declare": "law", "that": {"or": [key | {"object": "box"}, coin | {"object": "heads"}]}},
        {"event": "set", **key, "object": rng.choice(holders), "witnesses": []},
    ]:
        world.add(each)
        reference.apply(each)
    for _ in range(4):
        looker, other = rng.sample(AGENTS, 2)
        world.enter(looker, "hall")
        world.enter(other, place := rng.choice(["hall", "yard"]))
        present = (present - {other}) | {looker} | ({other} if place == "hall" else set())
        world.look(looker, holder := rng.choice(holders), privately=(is_peek := rng.random() < 0.7))
        reveal = {"event": "reveal", "whether": key | {"object": holder}, "noticed_by": present}
        reference.apply(reveal | {"to": [looker] if is_peek else present})
        for mind, matter in product(MINDS if seed % 2 else MINDS[:1], (key, coin)):
            assert world.mind(*mind).about(**matter).possible == reference.possible(
                mind, *matter.values()
            )
    for mind, matter in product(MINDS, (key, coin)):
        answer, left = world.mind(*mind).about(**matter), reference.possible(mind, *matter.values())
        assert (answer.possible, answer.values) == (left, tuple(left) * (len(left) == 1))
        again = World()
        again.add(answer.why.items)
        assert not answer.values or again.mind(*mind).about(**matter).values == answer.values
    assert world.as_reader("ann").mind("ann").about(**coin).possible == reference.possible(
        ("ann",), "coin", "face"
    )


def test_things_are_counted_in_words():
    world = World()
    world.add_story("The key and the ring are in either the box or the jar.")
    world.law("exactly one of the key and the ring is in the box")
    assert world.holds("at most 1 of the key and the ring is in the jar")
    with pytest.raises(InputError, match="cannot read"):
        world.holds("exactly umpteen of the key and the ring is in the jar")


def test_who_has_a_card():
    world = World()
    world.add_story("Ann and Bob are in the hall. The rope is in either Ann or Bob.")
    world.announce("Ann does not have the rope")
    assert world.holds("Ann knows that Bob has the rope")


@pytest.mark.parametrize(
    ("item", "error", "message"),
    [
        ({"event": "announce", "that": (~WOLF).as_json()}, ImpossibleEventError, "cannot be true"),
        ({"declare": "law", "that": that("Ann", "role", "wolff").as_json()}, InputError, "'wolf'"),
        (
            {"declare": "law", "that": that("Ann", "rol", "wolf").as_json()},
            InputError,
            "no variable",
        ),
        ({"event": "reveal", "to": "Bob"}, InputError, "either `what` or `whether`"),
        ({"event": "set", **that("Bob", "role", "wolf").as_json()}, ImpossibleEventError, "keeps"),
        ({"declare": "variable", "subject": "die", "values": []}, InputError, "at least 1"),
    ],
)
def test_what_cannot_be_is_refused(world, item, error, message):
    position = world.position
    with pytest.raises(error, match=message):
        world.add(item)
    assert world.position == position


def test_too_large_a_problem_is_refused_and_the_world_goes_on(monkeypatch):
    monkeypatch.setattr("tom_graph.minds.worlds.diagrams.MAX_WORLD_NODES", 1 << 14)
    world, faces = World(), ["heads", "tails"]
    for number in range(40):
        world.variable(f"coin {number}", "face", faces)
    heads = [that(f"coin {number}", "face", "heads") for number in range(40)]
    with pytest.raises(LimitError, match="nodes"):  # Each is tied to one that lies far off.
        world.law(any_of(all_of(heads[n::20]) for n in range(20)))
    world.announce(heads[0])
    assert world.holds(heads[0])


def test_a_scenario_without_variables_loads_no_diagrams():
    script = (
        "import sys, tom_graph; world = tom_graph.World(); world.add(sys.argv[1]); world.export();"
        "assert world.holds('Anne knows where the marble is'); assert 'oxidd' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", script, EXAMPLES / "sally-anne.txt"])
    assert done.returncode == 0


def test_erasing_somebody_takes_what_was_deduced_from_them(tmp_path):
    with World(path := tmp_path / "game.tom") as world:
        world.add_story(GAME.replace("Cy", "Cyrano"))
        world.variable("coin", "face", ["heads", "tails"])
        world.announce("the coin's face is heads")
        world.announce("Cyrano knows that Bob's role is villager")
        assert world.mind("Ann").about("Bob").value == "villager"
        world.forget(entity="Cyrano")
        assert world.mind("Ann").about("Bob").value is None
        assert world.holds(knows_what("Ann", "coin", "face"))
    assert b"cyrano" not in path.read_bytes().lower()


def test_a_restricted_announcement_teaches_a_reader_nothing(world):
    world.announce(WOLF, access="restricted")
    assert world.mind("Bob").about("Ann").value == "wolf"
    assert world.as_reader().mind("Bob").about("Ann").value is None


@seeds(6, 100)
def test_changes_and_queries_keep_up(seed):
    world, query = World(), "SELECT * { GRAPH ?mind { ?subject pred:role ?role } }"

    def held():
        answers = (world.mind(agent).about(*matter) for agent in AGENTS for matter in VARIABLES)
        return {(a.mind, a.subject): (a.values, a.ruled_out, a.status) for a in answers}

    items = puzzle_items(random.Random(seed), 7)
    last = max(n for n, each in enumerate(items) if "values" in each)
    world.add(items[: last + 1])
    for each in items[last + 1 :]:
        before, position = held(), world.position
        world.query(query)
        world.add(each)
        changed = {(c.mind, c.subject) for c in world.changes(position, depth=1).stances if c.mind}
        assert changed == {key for key, now in held().items() if now != before[key]}
    fresh = World()
    fresh.add(items)
    assert sorted(map(repr, world.query(query))) == sorted(map(repr, fresh.query(query)))


def twin_games(rng):
    """They differ in the real values and in what Ann did not notice, but not in what she saw."""
    matters, worlds = list(VARIABLES), (World(), World())
    for world in worlds:
        world.add({"declare": "agent", "name": name} for name in AGENTS)
        for (subject, predicate), values in VARIABLES.items():
            world.variable(subject, predicate, values)
            world.set(subject, predicate, rng.choice(values), witnesses=[], id=f"real {subject}")
    for step in range(14):
        pair = [item(rng, matters, False)] * 2
        if step in (2, 6, 9):
            hidden = {"event": "reveal", "noticed_by": []}
            pair = [
                hidden | {"to": [rng.choice(AGENTS[1:])], "whether": formula(rng, matters, 0)}
                for _ in worlds
            ]
        if pair[0].get("event") != "set" and _looks_the_same(worlds, pair[0]):
            for world, each in zip(worlds, pair, strict=True):
                world.add(each | {"id": f"step {step}"})
    return worlds


def _looks_the_same(worlds, item):
    if "that" in item:
        return all(world.holds(item["that"]) for world in worlds)
    if "ann" not in item["to"]:
        return True
    if "what" in item:
        return len({world.mind().about(**item["what"]).value for world in worlds}) == 1
    return len({world.holds(item["whether"]).value for world in worlds}) == 1


def seen_by_ann(world, rng):
    view, seen = world.as_reader("ann"), {}
    for mind in ["ann"], ["ann", "bob"], ["ann", "cat", "bob"]:
        for matter in VARIABLES:
            answer = view.mind(*mind).about(*matter)
            seen[str(mind), matter] = answer.as_json(), str(answer.why), answer.why.items
    for asked in (formula(rng, list(VARIABLES), 2) for _ in range(8)):
        seen[json.dumps(asked)] = view.holds(asked).as_json()
    return seen | {
        "records": view.records(),
        "changes": view.changes(len(AGENTS)),
        "export": view.export(format="nquads"),
        "query": sorted(map(repr, view.query(EVERYTHING))),
        "audit": [outcome(lambda: view.audit(f"step {n}").id) for n in (2, 6, 9)],  # noqa: B023
    }


@seeds(8, 200)
def test_a_player_learns_nothing_that_they_were_not_shown(seed):
    worlds = twin_games(random.Random(seed))
    first, second = (seen_by_ann(world, random.Random(seed)) for world in worlds)
    for key in first:
        assert first[key] == second[key], key


def game_of_showings(rng):
    """Some of the showings come out later, openly or not, or are spoken of together."""
    players, cards, world, shown = ["ann", "bob", "cy"], list("wxyz"), World(), []
    world.add({"declare": "agent", "name": player} for player in players)
    holders = {card: rng.choice(players) for card in cards}
    for card, holder in holders.items():
        world.variable(card, "located_in", players)
        world.set(card, "located_in", holder, witnesses=[holder] * rng.randrange(2))
    for number in range(5):
        showing, options = f"showing {number}", rng.sample(cards, rng.randint(2, 3))
        world.variable(showing, "card", options)
        world.set(showing, "card", options[0], witnesses=[])
        world.reveal(rng.choice(players), showing, "card")
        ties = (
            that(showing, "card", c).implies(that(c, "located_in", holders[options[0]]))
            for c in options
        )
        world.announce(all_of(ties))
        shown.append(that(showing, "card", options[0]))
        draw, told = rng.randrange(5), rng.choice(shown)
        if draw < 2:
            world.reveal(rng.choice(players), whether=told, noticed_by=[None, []][draw])
        elif draw < 4:
            world.announce([told, told | shown[0]][draw - 2])
    subjects = [*cards, *(f"showing {number}" for number in range(5))]
    minds = [world.mind(*chain) for length in (1, 2) for chain in permutations(players, length)]
    answers = [mind.about(subject) for mind in minds for subject in subjects]
    return [(each.possible, each.status, each.evidence) for each in answers], world.records()


@seeds(4, 60)
def test_leaving_out_unseen_pointers_changes_no_answer(seed, monkeypatch):
    hidden, find = [], Model.pointers_hidden_from
    monkeypatch.setattr(
        Model, "pointers_hidden_from", lambda *args: hidden.append(find(*args)) or hidden[-1]
    )
    quick = game_of_showings(random.Random(seed))
    monkeypatch.setattr(Model, "pointers_hidden_from", lambda *_: 0)
    assert any(hidden) and quick == game_of_showings(random.Random(seed))
