"""The `tom-graph` command, run as a user runs it."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.command import run
from tom_graph import World
from tom_graph.interfaces.cli import COMMANDS

ROOT = Path(__file__).parents[1]
RECORDS = ROOT / "examples" / "records.json"
STORY = ROOT / "examples" / "sally-anne.txt"
QUESTION = "Where does Anne think Sally thinks the marble is?"


def output(*arguments, stdin=""):
    result = run(*arguments, stdin=stdin)
    assert result.returncode == 0, result.stderr
    return result.stdout


def start(*arguments, stdout=subprocess.PIPE):
    command = [sys.executable, "-m", "tom_graph", *arguments]
    return subprocess.Popen(command, stdout=stdout, stderr=subprocess.PIPE)


def error(*arguments, stdin=""):
    result = run(*arguments, stdin=stdin)
    assert (result.returncode, result.stdout) == (1, "")
    (message,) = result.stderr.splitlines()
    return message


def test_the_main_job_gives_every_status_of_hi_tom(shared):
    data = shared / "data"
    records = json.loads(output("reason", data / "hi-tom-records.jsonl", "--json"))
    lines = (data / "hi-tom-records.expected.jsonl").read_text("utf-8").splitlines()
    expected = [(row["KnowledgeID"], row["EpistemicStatus"]) for row in map(json.loads, lines)]
    assert len(expected) == 600
    assert [(record["KnowledgeID"], record["EpistemicStatus"]) for record in records] == expected
    wrong = [
        r for r in records if r["EpistemicStatus"] == "false-belief" and "Perspective" not in r
    ]
    assert wrong
    assert all("empirical" in {entry["type"] for entry in r["Conflicts"]} for r in wrong)


def test_the_main_job_in_the_schema_form_conforms_and_reads_back(shared, official):
    source = shared / "data" / "hi-tom-records.jsonl"
    text = output("reason", source, "--json", "--form", "schema")
    records = json.loads(text)
    assert len(records) == 600
    for record in records:
        official.validate(record)
    assert json.loads(output("reason", "-", "--form", "schema", stdin=text)) == records


def test_reason_shows_tables_and_what_changed():
    text = output("reason", RECORDS)
    assert re.search(r"anne > sally +marble is in basket +false-belief", text)
    assert "sally-saw: assigned known, derived false-belief" in text
    assert "false-belief" not in output("reason", RECORDS, "--at", "2026-03-01T09:30:00Z")


def test_reason_states_its_depth():
    text = output("reason", STORY, "--depth", 3)
    assert "Anne > Sally > Anne" in text
    assert "depth 3" in text


def test_reason_counts_what_has_ended():
    record = {"EntityID": "a", "Proposition": "It rains", "Temporal": {"ValidityInterval": "1/2"}}
    later = {"EntityID": "a", "Proposition": "It snows", "Temporal": {"ObservedAt": 3}}
    assert "1 record ended" in output("reason", "-", stdin=json.dumps([record, later]))


def test_users_text_stays_text():
    record = {"EntityID": "[bold]zoë\x1b[2J", "Proposition": "one\nline"}
    text = output("reason", "-", stdin=json.dumps(record))
    assert re.search(r"\[bold\]zoë\\x1b\[2J +one\\nline", text)


def test_ask():
    answer = json.loads(output("ask", STORY, QUESTION, "--json"))
    assert (answer["value"], answer["status"]) == ("basket", "false-belief")
    assert output("ask", "-", QUESTION, stdin=STORY.read_text("utf-8")).startswith("basket\n")


def test_ask_finds_the_only_scenario_and_offers_a_choice_of_several(tmp_path):
    store = tmp_path / "game.tom"
    output("add", store, STORY, "--scenario", "first")
    assert output("ask", store, QUESTION).startswith("basket\n")
    output("add", store, STORY, "--scenario", "second")
    assert "--scenario first" in error("ask", store, QUESTION)
    assert "'second'" in error("ask", store, QUESTION, "--scenario", "secnod")


def test_add_stores_all_files_or_nothing(tmp_path):
    store = tmp_path / "game.tom"
    message = error("add", store, RECORDS, "-", stdin='\n{"event": "leave", "woh": "anne"}')
    assert "line 2: woh: is an unknown key. Did you mean 'who'?" in message
    assert "Added 3 items" in output("add", store, RECORDS)
    assert json.loads(output("add", store, RECORDS, "--json"))["added"] == 0


def test_a_failed_add_makes_no_store_and_keeps_an_empty_one(tmp_path):
    store = tmp_path / "game.tom"
    assert "woh" in error("add", store, RECORDS, "-", stdin='{"event": "leave", "woh": "anne"}')
    assert list(tmp_path.iterdir()) == []
    World(store).close()
    assert "holder" in error("add-mpai", store, ROOT / "examples" / "entity-state.json")
    assert World.is_store(store)


def test_a_failed_add_leaves_a_new_store_that_another_process_has_opened(tmp_path):
    store, pipe = tmp_path / "game.tom", tmp_path / "items.json"
    os.mkfifo(pipe)
    with start("add", store, pipe) as process:
        with pipe.open("w"):
            world = World(store)
        assert process.wait() == 1
    with world:
        world.add(RECORDS)
    assert len(json.loads(output("reason", store, "--json"))) == 3


def test_misplaced_arguments_damage_nothing(tmp_path):
    data, empty, store = tmp_path / "data.json", tmp_path / "empty.json", tmp_path / "game.tom"
    data.write_bytes(RECORDS.read_bytes())
    empty.touch()
    World(store).close()
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for words in (data, store), (empty, data), (tmp_path / "new.ttl", data):
        assert "The store comes first" in error("add", *words)
    assert "is also the source" in error("export", data, "--format", "trig", "--output", data)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("command", ["conflicts", "export"])
def test_a_closed_pipe_ends_quietly(command, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with start(command, STORY) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 1


def test_ctrl_c_ends_quietly_and_makes_no_store(tmp_path):
    pipe = tmp_path / "items.json"
    os.mkfifo(pipe)
    with start("add", tmp_path / "game.tom", pipe) as process, pipe.open("w"):
        process.send_signal(signal.SIGINT)
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:  # One that comes just as the pipe opens can be lost.
            process.send_signal(signal.SIGINT)
        assert process.stderr.read() == b""
    assert process.returncode == 130
    assert list(tmp_path.iterdir()) == [pipe]


@pytest.mark.parametrize("width", [50, 100])
def test_a_table_fits_the_terminal_and_loses_nothing(width, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(width))
    screen, terminal = pty.openpty()
    with start("conflicts", STORY, stdout=terminal):
        text = b""
        while not text.endswith(b"conflicts.\r\n"):
            text += os.read(screen, 1 << 16)
    os.close(terminal)
    os.close(screen)
    assert max(map(len, text.decode().splitlines())) <= width
    for conflict in json.loads(output("conflicts", STORY, "--json")):
        assert conflict["id"] in text.decode()
        assert conflict["note"] in " ".join(text.decode().split())


def test_export_and_query_take_the_options_for_reading():
    reading = "-", "--input-format", "story", "--conventions", "tomi"
    seen = "ASK { GRAPH mind:Sally { name:marble tom:locatedIn name:box } }"
    story = STORY.read_text("utf-8")
    assert output("query", *reading, seen, stdin=story) == "true\n"
    assert output("query", STORY, seen) == "false\n"
    quads = output("export", *reading, "--format", "nquads", "--base", "urn:x:", stdin=story)
    assert "<urn:x:name/box> <urn:x:mind-of/Sally> ." in quads


def test_a_query_outside_the_graphs_gets_a_hint():
    assert "GRAPH" in run("query", STORY, "SELECT * { ?thing tom:locatedIn name:basket }").stderr


def test_files_beside_a_store_are_not_stored(tmp_path):
    store = tmp_path / "game.tom"
    World(store).close()
    assert len(json.loads(output("reason", store, RECORDS, "--json"))) == 3
    assert json.loads(output("reason", store, "--json")) == []


def test_a_mistyped_store_is_an_error_and_is_not_made(tmp_path):
    World(tmp_path / "game.tom").close()
    assert "Did you mean 'game.tom'?" in error("reason", tmp_path / "gmae.tom")
    assert not (tmp_path / "gmae.tom").exists()


def test_a_conflict_is_reviewed_and_resolved(tmp_path):
    store = tmp_path / "game.tom"
    output("add", store, RECORDS)
    (conflict,) = json.loads(output("conflicts", store, "--kind", "false-belief", "--json"))
    assert "under-review" in output("conflicts", store, "--review", conflict["id"], "--note", "Hm.")
    output("conflicts", store, "--resolve", conflict["id"])
    (resolved,) = json.loads(output("conflicts", store, "--status", "resolved", "--json"))
    assert (resolved["id"], resolved["notes"]) == (conflict["id"], ["Hm."])
    assert "is not a store" in error("conflicts", RECORDS, "--resolve", conflict["id"])


def test_validate_reports_every_fault_with_its_place(tmp_path):
    first, second, third = json.loads(RECORDS.read_bytes())
    faulty = [first | {"Belief": False}, second, third | {"Confidence": "1", "EntityType": "cat"}]
    path = tmp_path / "records.jsonl"
    path.write_text("\n".join(map(json.dumps, faulty)))
    result = run("validate", path, "--json")
    assert result.returncode == 1
    assert {(fault["where"][-6:], fault["field"]) for fault in json.loads(result.stdout)} == {
        ("line 1", "Belief"),
        ("line 3", "Confidence"),
        ("line 3", "EntityType"),
    }


def test_validate_holds_records_to_the_form_asked_for():
    official = output("reason", RECORDS, "--form", "schema")
    assert "Valid" in output("validate", "-", "--form", "schema", stdin=official)
    result = run("validate", RECORDS, "--form", "schema")
    assert result.returncode == 1
    assert "DataXMData.DataID" in result.stdout


def test_validate_takes_rdf(tmp_path):
    turtle = output("export", RECORDS, "--format", "turtle")
    assert "Valid" in output("validate", "-", stdin=turtle)
    (tmp_path / "bad.ttl").write_text(turtle.replace("0.9", "1.9"), "utf-8")
    result = run("validate", tmp_path / "bad.ttl")
    assert result.returncode == 1
    assert "estimationConfidence" in result.stdout


def test_ask_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "tom_graph", "ask", STORY, QUESTION]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition(" ")[2] for line in imports.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"rdflib", "pyshacl", "owlrl", "jsonschema", "networkx", "fastapi"}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_documented(name):
    assert f"\n## {name}\n" in (ROOT / "docs" / "cli.md").read_text("utf-8")


def test_plain_triples_need_no_other_source(tmp_path):
    triple = "<urn:tom-graph:name/key> <urn:tom-graph:vocab#locatedIn> <urn:tom-graph:name/{}> ."
    for holder in "box", "jar":
        (tmp_path / f"{holder}.ttl").write_text(triple.format(holder))
    options = "--facts", tmp_path / "box.ttl", "--beliefs", f"bob={tmp_path / 'jar.ttl'}"
    assert "bob believes that key is in jar" in output("conflicts", *options)
    assert run("conflicts").returncode == 2


def test_a_question_takes_a_time():
    question = "Where does Sally think the marble is?"
    assert "status: known" in output("ask", RECORDS, question, "--at", "2026-03-01T09:30:00Z")
    assert "So Sally knows" in output("why", RECORDS, question, "--at", "2026-03-01T09:30:00Z")
