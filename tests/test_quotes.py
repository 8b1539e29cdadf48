"""The words that an item was read from: in proofs, in exports, for readers, and under erasure."""

import io

import pytest

from tom_graph import World

LIE = "Anne, lying through her teeth, said that it was in the bag"
WISH = "Anne, who meant to rob her, wanted the marble"
BOTH = "Anne swapped it to the box while the cat slept"
ITEMS = [
    {"event": "enter", "who": ["sally", "anne"], "place": "room", "quote": "Both were\nthere"},
    {"event": "move", "what": "marble", "to": "basket", "quote": "It lay in the basket"},
    {"event": "leave", "who": "sally", "quote": "Sally slipped away", "id": "out"},
    {"event": "move", "what": "marble", "to": "box", "by": "anne", "quote": BOTH, "id": "swap"},
    {"event": "set", "subject": "cat", "predicate": "is", "object": "asleep", "quote": BOTH},
    {"event": "tell", "speaker": "anne", "to": "sally", "subject": "marble", "object": "bag"}
    | {"quote": LIE},
    {"declare": "desire", "who": "anne", "predicate": "has", "object": "marble", "quote": WISH},
]
CLAIM = {"subject": "launch", "predicate": "day", "object": "Friday"}


@pytest.fixture
def world(tmp_path):
    with World(tmp_path / "world.tom") as world:
        world.add(ITEMS)
        yield world


def on_disk(words, folder):
    return any(words.encode() in file.read_bytes() for file in folder.iterdir())


def test_a_proof_quotes_each_item_once(world):
    why = world.mind("sally").about("marble").why
    assert (why.text().count(f"(“{LIE}”)"), why.text("it").count(f"(«{LIE}»)")) == (1, 1)
    assert LIE in [step["quote"] for step in why.as_json()["tree"]["because"]]
    assert "(“Both were there”)" in world.mind("anne").about("anne").why
    assert LIE in world.why(world.false_beliefs()[0])


@pytest.mark.parametrize("format", ["trig", "turtle", "jsonld"])
def test_it_survives_export_and_import(world, format):
    copy = World()
    copy.add(io.BytesIO(world.export(format=format).encode()), format=format)
    assert str(copy.mind("sally").about("marble").why) == str(
        world.mind("sally").about("marble").why
    )
    assert copy.mind("anne").desires()[0].quote == WISH
    assert len(copy.query("SELECT ?quote { ?item tom:quote ?quote }")) == len(ITEMS)


def test_a_confined_reader_gets_no_narrators_words(world):
    view = world.as_reader("sally")
    sally, anne = view.mind("sally"), view.mind("sally", "anne")
    answers = [*sally.beliefs(), *anne.beliefs()]
    seen = [
        [(answer.as_json(), answer.why.items, answer.why.steps) for answer in answers],
        sally.claims("marble"),
        sally.history("marble"),
        anne.attitudes(),
        anne.entity_state(),
        [(each.attitude, each.why) for each in anne.predict()],
        view.records(),
        view.changes().items,
        view.chronicle(),
        view.export(history=True),
        list(view.query("SELECT ?quote { ?item tom:quote ?quote }")),
        str(view.briefing("sally", "anne")),
    ]
    assert anne.attitudes()
    assert [item["quote"] for item in ITEMS if item["quote"] in str(seen)] == []


def test_a_confined_reader_gets_only_words_of_a_message_that_reached_it(world):
    def why(agent):
        return str(world.as_reader(agent).mind(agent).about("launch").why)

    world.say("anne", "Friday it is", to=["sally", "bob"], unread="bob", id="m",
              claims=[CLAIM | {"quote": "Friday it is"}])  # fmt: skip
    assert "Friday it is" in why("sally")
    assert "Friday it is" not in why("bob")
    world.read("bob", "m")
    assert "Friday it is" in why("bob")
    world.say("anne", "Friday", to="cy", claims=[CLAIM | {"quote": "she lied"}])
    assert "lied" not in why("cy")


def test_forgetting_an_item_takes_its_words_from_its_neighbours_too(world, tmp_path):
    assert on_disk(BOTH, tmp_path)
    assert world.forget("swap", dry_run=True) == (erasure := world.forget("swap"))
    assert (erasure.erased, len(erasure.edited)) == (["swap"], 1)
    assert not on_disk(BOTH, tmp_path)
    assert world.mind().about("cat").value == "asleep"
    assert on_disk(LIE, tmp_path) and world.verify().ok


def test_forgetting_a_message_takes_its_words_from_its_claims(world, tmp_path):
    claims = [CLAIM | {"quote": "it is, folks"}]
    world.say("anne", "Friday it is, folks", to="bob", unread="bob", id="m", claims=claims)
    world.read("bob", "m")
    world.forget("m")
    assert not on_disk("folks", tmp_path) and world.verify().ok


def test_forgetting_somebody_takes_the_quotes_that_name_them(world, tmp_path):
    world.set("door", "is", "open", quote="Sally's brother opened the door")
    assert world.forget(entity="sally").remaining == []
    assert not any(on_disk(words, tmp_path) for words in ("Sally", "brother", "Both were"))
    assert world.mind().about("door").value == "open"
    assert on_disk(BOTH, tmp_path) and world.verify().ok
