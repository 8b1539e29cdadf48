"""Drafts: text that a request is read with, and that is never stored."""

import json

import pytest

from tests.serving import SALLY_ANNE, serve, token
from tom_graph import World
from tom_graph.values.limits import MAX_DRAFT_LENGTH

TOLD = {"text": "Anne told Sally that the marble is in the box."}
MARBLE = {"mind": ["sally"], "subject": "marble"}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with World(path := tmp_path_factory.mktemp("drafts") / "world.tom") as world:
        world.add(SALLY_ANNE)
        world.set("gem", object="vault", witnesses=["anne"], access="restricted")
    return path


@pytest.fixture(scope="module")
def server(store):
    with serve(store, "--public") as server:
        yield server


def test_questions_and_queries_read_a_draft_and_store_nothing(server):
    position = server.get("/api/world").json()["position"]
    assert server.post("about", **MARBLE, draft=TOLD).json()["value"] == "box"
    where = "SELECT ?where { GRAPH mind:sally { name:marble tom:locatedIn ?where } }"
    assert "name/box" in server.sparql(where, draft=json.dumps(TOLD)).text
    assert "name/basket" in server.sparql(where).text
    assert server.post("about", **MARBLE).json()["value"] == "basket"
    assert server.get("/api/world").json()["position"] == position


def test_a_draft_keeps_to_its_readers_rights(server, store):
    cleared, player = token(store, "cleared", restricted=True), token(store, "pl", agent="sally")
    gem = {"subject": "gem", "draft": TOLD}
    assert [server.post("about", key, **gem).json()["value"] for key in (cleared, None)] == [
        "vault",
        None,
    ]
    look = {"text": '{"event": "look", "who": "sally", "into": "box"}'}
    assert server.post("about", player, **MARBLE, draft=look).status_code == 403
    alone = {"text": "Zoe entered the hall.", "alone": True}
    assert server.post("agents", player, draft=alone).json() == ["Zoe"]
    rule = {"declare": "rule", "name": "r", "text": "CONSTRUCT { ?o ?p ?s } { ?s ?p ?o }"}
    assert server.post("agents", draft=alone | {"text": json.dumps(rule)}).status_code == 403
    assert server.post("agents", draft=alone, what_if=[rule]).status_code == 403
    assert server.post("explorer/save", draft=TOLD).status_code == 401
    assert server.post("explorer/save", cleared, draft=TOLD).status_code == 403


def test_a_story_is_no_way_for_a_confined_reader_to_probe_reality(server, store):
    player = token(store, "prober", agent="sally")
    for sentence in "Anne stayed in the {}.", "Anne took the marble out of the {}.":
        replies = {
            server.post(
                "about", player, **MARBLE, draft={"text": sentence.format(guess)}
            ).status_code
            for guess in ("room", "box", "attic")
        }
        assert len(replies) == 1
    writer = token(store, "writing prober", agent="sally", write=True)
    for sentence in "Anne stayed in the {}.", "Sally took the marble out of the {}.":
        texts = {
            guess: f"{sentence.format(guess)} Anne left." for guess in ("room", "box", "attic")
        }
        replies = {server.post("story", writer, text=texts[g]).text.replace(g, "") for g in texts}
        assert len(replies) == 1
    thought = {"text": "Sally thinks that the marble is in the attic."}
    assert server.post("about", player, **MARBLE, draft=thought).json()["value"] == "attic"


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ("Zoe entered the hall.\nZoe juggled.", "line 2"),
        (
            "entity,subject,predicate,object,confidence\nZoe,key,is,red,1\nZoe,cup,is,red,high",
            "row 3",
        ),
        ('{"event": "enter", "who": "Zoe", "place": "hall"}\n{"event": "jump"}', "line 2"),
    ],
)
def test_a_fault_has_its_line(server, text, where):
    response = server.post("agents", draft={"text": text, "alone": True})
    assert response.status_code == 400
    assert response.json()["where"].startswith(where)


def test_a_draft_that_is_too_long_or_a_path_or_no_draft_is_refused(server, tmp_path):
    assert server.post("agents", draft={"text": "x" * (MAX_DRAFT_LENGTH + 1)}).status_code == 422
    (file := tmp_path / "items.json").write_text(json.dumps(SALLY_ANNE))
    assert server.post("agents", draft={"text": str(file), "alone": True}).status_code == 400
    assert server.sparql("ASK {}", draft='{"txet": ""}').status_code == 400


def test_every_example_answers_its_question(server):
    for example in server.get("/api/explorer/examples").json():
        draft = {"text": example["text"], "alone": True}
        answer = server.post("explorer/answer", question=example["question"], draft=draft)
        assert answer.json().get("values"), (example["title"], answer.text)
