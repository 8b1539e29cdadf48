"""Tables out: CSV in which no cell is a formula, and data frames."""

import csv
import io
import re
from random import Random

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.command import run
from tests.random_worlds import random_world
from tests.serving import SALLY_ANNE, bearer, serve, token
from tests.test_tables import HANDOVER, world_of
from tom_graph import World
from tom_graph.formats.tables.listings import BeliefRow
from tom_graph.reasoning.sparql.pool import Query
from tom_graph.values.meaning import key_of

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "a;=1", "a\n=1", 'a;"=1', "'=1", "\uff1d1"]


def rows_in(text, separator=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def assert_no_formula(text):
    """Whichever separator the spreadsheet expects."""
    for separator in ",;\t":
        for cell in (cell for row in rows_in(text, separator) for cell in row):
            is_number = re.fullmatch(r"[-+][\d.]+(e-?\d+)?", cell)
            assert is_number or not cell.lstrip().startswith(tuple("=+-@\uff1d")), cell


def record(entity, value, subject="x", attributors=(), **more):
    claim = {"Subject": subject, "PredicateClass": "note", "Object": value, **more}
    perspective = {"Perspective": {"AttributorID": list(attributors)}} if attributors else {}
    return {"EntityID": entity, "Proposition": claim, **perspective}


def test_no_cell_is_a_formula_and_negative_numbers_stay_numbers():
    world = world_of([record(f"={n}", text, "-x") for n, text in enumerate([*FORMULAS, -2.5])])
    world.predicate("note", values="one")
    for table in world.beliefs(), world.conflicts(), world.mind("=0").beliefs():
        assert len(table) > 0
        assert_no_formula(table.to_csv())
    assert ",-2.5," in world.beliefs().to_csv()


NAMES = st.text("aN'\"=-@;,>[\n\t é", min_size=1, max_size=5).filter(lambda t: t == t.strip())
VALUES = NAMES | st.booleans() | st.integers(-(10**15), 10**15) | st.floats(-1e9, 1e9)
EXTRAS = st.sampled_from(
    [{}, {"Negated": True}, {"Unit": "mg"}, {"Modality": "may"}, {"Language": "it"}]
)


@settings(max_examples=150)
@given(NAMES, VALUES | st.sampled_from(["007", "3.10", "NA"]), NAMES, st.lists(NAMES), EXTRAS)
def test_beliefs_read_back(entity, value, subject, attributors, extras):
    beliefs = world_of(record(entity, value, subject, attributors, **extras)).beliefs()
    assert_no_formula(beliefs.to_csv())
    assert world_of(beliefs.to_csv()).beliefs() == beliefs


@pytest.mark.parametrize("method", ["to_csv", "to_pandas", "to_polars", "to_arrow"])
@pytest.mark.parametrize("source", [HANDOVER, SALLY_ANNE], ids=["records", "events"])
def test_a_world_reads_back_with_its_statuses(source, method):
    beliefs = world_of(source).beliefs()
    again = world_of(getattr(beliefs, method)()).beliefs()
    assert sorted(again, key=repr) == sorted(beliefs, key=repr)


@pytest.mark.parametrize("seed", range(10))
def test_the_table_of_a_mind_is_its_part_of_the_world_s(seed):
    world = random_world(Random(seed), 40)
    every = world.beliefs(depth=1)
    for agent in world.agents():
        own = [
            BeliefRow(**row, scenario=None, instance=None)
            for row in world.mind(agent).beliefs().to_dicts()
        ]
        assert meant(own) == meant(row for row in every if row[:2] == (None, agent))


def meant(rows):
    """A value that was given in two spellings may be shown in either."""
    return sorted(repr(row._replace(object=key_of(row.object))) for row in rows)


@pytest.mark.parametrize("chain", [(), ("Ruiz",), ("Okafor", "Ruiz")])
def test_one_mind_reads_back_with_its_units(chain):
    beliefs = world_of(HANDOVER).mind(*chain).beliefs()
    assert "mg" in {row["unit"] for row in beliefs.to_dicts()}
    assert world_of(beliefs.to_csv()).mind(*chain).beliefs().to_dicts() == beliefs.to_dicts()


def test_a_table_of_answers_is_of_the_time_that_they_were_asked():
    world = world_of(SALLY_ANNE)
    beliefs = world.mind("anne").beliefs()
    before = beliefs.to_csv()
    world.move("marble", "basket", by="anne")
    assert beliefs.to_csv() == before != world.mind("anne").beliefs().to_csv()


def test_results_are_still_lists_and_keep_their_columns_when_empty(tmp_path):
    world, empty = world_of(HANDOVER), World()
    assert empty.conflicts() == [] and isinstance(world.mind("Ruiz").beliefs(), list)
    (wrong,) = world.false_beliefs().to_pandas().itertuples()
    assert (wrong.kind, wrong.claims) == ("false-belief", "Ruiz: 5 mg; reality: 2.5 mg")
    header = rows_in(world.conflicts().to_csv())[0]
    none = empty.conflicts()
    assert list(none.to_pandas()) == none.to_polars().columns == header
    assert none.to_arrow().column_names == header
    none.to_csv(tmp_path / "none.csv")
    assert list(pd.read_csv(tmp_path / "none.csv")) == header


def test_query_results_are_frames():
    results = World().query("SELECT * { VALUES (?count ?mixed) { (1 2) (UNDEF <urn:a>) } }")
    expected = {"count": [1, None], "mixed": ["2", "urn:a"]}
    assert results.to_polars().to_dict(as_series=False) == expected
    assert results.to_arrow().to_pydict() == expected
    assert list(pd.DataFrame(results)) == list(results.to_pandas()) == list(expected)
    triples = World().query("CONSTRUCT { <urn:a> <urn:b> -1 } {}")
    assert rows_in(triples.to_csv()) == [triples.variables, ["urn:a", "urn:b", "-1"]]


def test_streamed_query_results_are_guarded_alike():
    texts = " ".join(f'"""{text} """' for text in FORMULAS)
    numbers = " ".join(str(-n) for n in range(2000))
    query = f"SELECT ?n ?text {{ VALUES ?text {{ {texts} }} VALUES ?n {{ {numbers} }} }}"
    world = World()
    with world.stream_query(Query(query, rows_type="text/csv")) as reply:
        chunks = list(reply.chunks)
    assert len(chunks) > 3
    assert b"".join(chunks).decode() == (text := world.query(query).serialize("csv"))
    assert {row[0] for row in rows_in(text)[1:]} == set(numbers.split())
    assert not [row for row in rows_in(text) if row[1].lstrip()[0] in "=+-@"]


def test_the_commands_print_csv():
    world = world_of(HANDOVER)
    for arguments, table in [
        (["reason"], world.beliefs()),
        (["conflicts"], world.conflicts()),
        (["query", "SELECT ('=1' AS ?x) {}"], world.query("SELECT ('=1' AS ?x) {}")),
    ]:
        done = run(arguments[0], HANDOVER, *arguments[1:], "--csv")
        assert rows_in(done.stdout) == rows_in(table.to_csv())
    assert run("conflicts", HANDOVER, "--csv", "--json").returncode == 2


def test_tables_over_http(tmp_path):
    World(store := tmp_path / "ward.tom").close()
    world = world_of(HANDOVER)
    with serve(store, "--public") as server:
        headers = bearer(token(store, "root", admin=True))
        content = HANDOVER.read_bytes().replace(b"entity", b"Nurse")
        options = {"format": "csv", "columns": "Nurse=entity"}
        done = server.client.post("/api/import", params=options, content=content, headers=headers)
        assert done.json()["added"] == 4
        for route, fields, table in [
            ("beliefs", {"mind": ["Ruiz"]}, world.mind("Ruiz").beliefs()),
            ("all-beliefs", {}, world.beliefs()),
            ("conflicts", {}, world.conflicts()),
            ("false-beliefs", {}, world.false_beliefs()),
        ]:
            wanted = headers | {"Accept": "text/csv"}
            reply = server.client.post(f"/api/{route}", json=fields, headers=wanted)
            assert reply.headers["content-type"].startswith("text/csv")
            assert reply.text == table.to_csv()
            assert len(server.post(route, **fields).json()) == len(table)
        assert server.post("all-beliefs").json() == world.beliefs().to_dicts()
        assert server.sparql("SELECT ('=1' AS ?x) {}", accept="text/csv").text == "x\r\n'=1\r\n"
