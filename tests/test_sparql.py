"""`World.query`, the saved queries, and the command."""

import io
import json
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pyoxigraph as ox
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

from tests.command import run
from tests.peers import OF_HISTORY
from tom_graph import InputError, LimitError, QueryError, QueryTimeoutError, UnknownNameError, World
from tom_graph.reasoning.sparql import snapshots
from tom_graph.sparql.querying import saved_queries
from tom_graph.values.resources import ONTOLOGY

EMPTY = World()
MARBLE = "SELECT ?where {{ GRAPH {} {{ name:marble tom:locatedIn ?where }} }}"


def sally_anne(world):
    world.enter(["sally", "anne"], "room")
    world.move("marble", to="basket", by="sally")
    world.leave("sally", id="exit")
    world.move("marble", to="box", by="anne")
    return world


@pytest.fixture
def world():
    return sally_anne(World())


def short(cell):
    return str(cell).replace("#", "/").rpartition("/")[2]


def marble(world, graph, prologue="", **options):
    return [short(row.where) for row in world.query(prologue + MARBLE.format(graph), **options)]


def test_rows_by_name_or_position(world):
    results = world.query("SELECT ?count ?none { ?s tom:eventDepth ?count }")
    (row,) = results
    assert (row[0], row["count"], row.count, row.none) == (2, 2, 2, None)
    assert dict(row) == {"count": 2, "none": None}
    assert results.serialize("csv").split() == ["count,none", "2,"]
    assert json.loads(results.serialize())["results"]["bindings"][0]["count"]["value"] == "2"


def test_ask_and_construct(world):
    assert world.query("ASK { GRAPH mind:sally { name:marble tom:locatedIn name:basket } }")
    assert not world.query("ASK { name:marble tom:locatedIn name:basket }")
    graph = world.query("CONSTRUCT FROM mind:sally WHERE { name:marble tom:locatedIn ?where }")
    assert [tuple(map(short, triple)) for triple in graph] == [("marble", "locatedIn", "basket")]
    assert "name:marble tom:locatedIn name:basket" in graph.serialize()


@pytest.mark.parametrize(
    ("graph", "prologue"),
    [
        ("mind:anne:sally:anne:sally", ""),
        ("<urn:tom-graph:mind-of/anne:sally:anne>", ""),
        ("m:anne:sally", "PREFIX m: <urn:tom-graph:mind-of/sally:>\n"),
        (r"world:mind-of\/sally:anne:sally", ""),
    ],
)
def test_a_deeper_mind_is_computed_for_the_query_that_names_it(world, graph, prologue):
    assert marble(world, graph, prologue) == ["basket"]
    assert world.query("SELECT (MAX(?d) AS ?deepest) { ?mind tom:depth ?d }")[0].deepest == 2


def test_the_start_of_a_minds_iri_is_only_text(world):
    start = "urn:tom-graph:mind-of/anne:"
    rows = world.query(f'SELECT ?m {{ ?m a tom:Mind FILTER STRSTARTS(STR(?m), "{start}") }}')
    assert list(rows) == [(start + "sally",)]


def test_time_depth_and_scenario(world):
    assert marble(world, "mind:anne", at="exit") == ["basket"]
    assert not world.query("ASK { ?mind tom:depth 2 }", depth=1)
    other = sally_anne(world.scenario("other"))
    other.move("marble", to="tin", by="anne")
    assert (marble(world, "mind:anne"), marble(other, "mind:anne")) == (["box"], ["tin"])
    assert marble(world, "<urn:tom-graph:scenario/other/mind-of/anne:sally:anne>") == ["basket"]


def test_the_index_follows_the_journal_and_other_writers(tmp_path):
    with World(tmp_path / "w.tom") as world, World(tmp_path / "w.tom") as writer:
        assert marble(world, "mind:anne") == []
        sally_anne(writer)
        assert marble(world, "mind:anne") == ["box"]
        with pytest.raises(ZeroDivisionError), world.batch():
            world.move("marble", to="tin", by="anne")
            assert marble(world, "mind:anne") == ["tin"]
            raise ZeroDivisionError
        world.move("marble", to="jar", by="anne")
        assert marble(world, "mind:anne") == ["jar"]
        supposed = world.what_if({"event": "move", "what": "marble", "to": "bag", "by": "anne"})
        assert (marble(supposed, "mind:anne"), marble(world, "mind:anne")) == (["bag"], ["jar"])


@pytest.mark.parametrize("in_memory", [1 << 24, 1000])
def test_an_index_that_caught_up_equals_a_new_one(in_memory, monkeypatch):
    monkeypatch.setattr(snapshots, "IN_MEMORY_BYTES", in_memory)
    world = World()
    for name in "abcdef":
        world.scenario(name).add({"EntityID": "sally", "Proposition": name, "KnowledgeID": "k"})
    everything = "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }"
    before = set(world.query(everything))
    world.scenario("b").retract("k")
    sally_anne(world.scenario("new"))
    assert before != set(world.query(everything)) == set(world.query(everything, depth=2))


@pytest.mark.parametrize("limit", ["retention", "validity"])
def test_the_index_lets_go_of_what_expires(limit, monkeypatch):
    now = datetime.now(UTC)
    fields = {
        "retention": {"Governance": {"retention": "PT1H"}},
        "validity": {"Temporal": {"ValidityInterval": f"2020-01-01/{now + timedelta(hours=1)}"}},
    }
    world = World()
    world.add({"EntityID": "a", "Proposition": "It rains"} | fields[limit])
    believed = "ASK { GRAPH mind:a { ?sentence tom:is true } }"
    assert world.query(believed)
    monkeypatch.setattr(time, "time", lambda: now.timestamp() + 7200)
    assert not world.query(believed)


def test_a_reader_queries_only_what_they_may_see(world):
    world.move("marble", to="safe", by="anne", access="restricted")
    assert marble(world, "mind:anne") == ["safe"]
    assert marble(world.as_reader(), "mind:anne") == ["box"]
    sally = world.as_reader("sally")
    assert marble(sally, "?any") == ["basket", "basket"]
    assert marble(sally, "mind:anne:sally:anne") == []
    assert marble(sally, "mind:sally:anne:sally") == ["basket"]


def test_a_query_stops_at_its_time_limit(world):
    patterns = " ".join(f"?s{n} ?p{n} ?o{n} ." for n in range(8))
    with pytest.raises(QueryTimeoutError):
        world.query(f"SELECT (COUNT(*) AS ?n) {{ {patterns} }}", timeout=0.2)


@pytest.fixture(scope="module")
def office():
    world = World()
    both = {"witnesses": ["sally", "anne"]}
    world.add({"event": "set", "subject": "marble", "object": "basket"} | both)
    world.add({"event": "set", "subject": "marble", "object": "box", "witnesses": ["anne"]})
    claim = {"subject": "door", "predicate": "code", "object": 7}
    world.add({"event": "tell", "speaker": "anne", "to": ["sally"]} | claim)
    assigned = {"EntityID": "bob", "KnowledgeID": "k", "EpistemicStatus": "unknown", "Belief": True}
    world.add(assigned | {"Proposition": "rain", "TruthValue": "true"})
    return world, world.to_rdflib()


SAVED = {
    "corrected-statuses": ["k bob status-unknown status-believed"],
    "disagreements": ["marble locatedIn basket None 1", "marble locatedIn box None 1"],
    "false-beliefs": ["sally marble locatedIn basket None box"],
    "hearsay": ["sally door code 7 None 0.0 anne"],
    "minds": ["anne 1 2", "bob 1 1", "sally 1 2", "anne > sally 2 2", "sally > anne 2 2"],
    "misattributions": ["sally > anne marble locatedIn basket box"],
    "noticed-false-beliefs": ["anne sally marble box basket"],
    "open-conflicts": ["kind-disagreement", "kind-false-belief", "kind-misattribution"],
    "right-without-knowing": ["bob rain is True None"],
    "sole-knowers": ["marble locatedIn box None anne"],
    "statuses": [
        "anne status-believed 1",
        "anne status-known 1",
        "bob status-believed 1",
        "sally status-believed 1",
        "sally status-false-belief 1",
    ],
    "whereabouts": ["marble anne box box", "marble sally basket box"],
}


@pytest.mark.parametrize("name", sorted(saved_queries().keys() - {OF_HISTORY}))
def test_a_saved_query_gives_its_answer_here_and_on_rdflib(office, name):
    def lines(rows):
        columns = slice(2, 3) if name == "open-conflicts" else slice(1, None)
        return [" ".join(map(short, tuple(row)[columns])) for row in rows]

    world, dataset = office
    assert lines(world.query(name)) == SAVED[name]
    on_rdflib = [
        [cell.toPython() if isinstance(cell, rdflib.Literal) else cell for cell in row]
        for row in dataset.query(saved_queries()[name].text)
    ]
    assert lines(on_rdflib) == SAVED[name]


def test_a_misspelt_saved_query_gets_the_nearest_name(world):
    with pytest.raises(UnknownNameError, match="Did you mean 'false-beliefs'"):
        world.query("false-belief")


def test_the_command(world, tmp_path):
    source = tmp_path / "world.trig"
    world.export(source)
    table = run("query", source, "false-beliefs")
    assert "name:sally  name:marble" in table.stdout
    assert "depth 2" in table.stderr
    assert json.loads(run("query", source, "-", "--json", stdin="ASK {}").stdout)["boolean"]
    refused = run("query", source, "DROP ALL")
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "whereabouts" in run("query", "--saved").stdout


def test_without_graph_a_query_sees_the_turtle_export_and_the_vocabulary():
    story = World()
    story.add("examples/sally-anne.txt")

    def triples(turtle):
        store = ox.Store()
        store.load(turtle, ox.RdfFormat.TURTLE)
        return set(store)

    seen = triples(story.query("CONSTRUCT WHERE { ?s ?p ?o }").serialize("turtle"))
    assert seen == triples(story.export(format="turtle")) | triples(
        (ONTOLOGY / "tom.ttl").read_bytes()
    )
    where = "SELECT ?where { name:marble tom:locatedIn ?where }"
    assert [row.where for row in story.query(where)] == ["urn:tom-graph:name/box"]
    story.scenario("other").set("marble", "located_in", "bag")
    assert not story.query(where)
    assert [row.where for row in story.scenario("other").query(where)] == ["urn:tom-graph:name/bag"]


def test_the_history_tells_who_was_wrong_and_for_how_long():
    office = World()
    office.set("launch", "day", "monday", witnesses=["ann", "bob", "cy"], at=1)
    office.set("launch", "day", "friday", witnesses=["ann"], at=10)
    office.set("launch", "day", "friday", witnesses=["bob"], at=14)
    office.set("launch", "day", "monday", witnesses=["ann", "bob"], at=30)
    office.set("launch", "day", "sunday", witnesses=["ann", "bob"], at=35)
    office.set("door", "is", "open", at=37)
    rows = office.query("wrong-for-how-long")
    assert [(row.agent[-3:].strip("/"), row.since, row.length) for row in rows] == [
        ("bob", 10, 4),
        ("cy", 10, 20),
        ("cy", 35, 2),
    ]
    ended = "ASK { GRAPH world:reality { ?fact tom:object name:friday ; tom:ended true } }"
    assert office.query(ended, history=True)
    assert "name/friday" not in office.query("whereabouts").serialize()


DEEP = ["anne > sally > anne", "sally > anne > sally"]


@pytest.mark.parametrize(
    ("pattern", "minds"),
    [
        ("?m tom:depth 3", DEEP),
        ('?m a tom:Mind ; <urn:tom-graph:vocab#depth> "3"^^xsd:integer', DEEP),
        ("?m tom:depth ?d FILTER (?d = 3)", DEEP),
        ("FILTER (?d > 2 && 4 > ?d) ?m tom:depth ?d", DEEP),
        ("?m tom:depth ?d FILTER(?d<4&&?d>2)", DEEP),
        ("?m tom:depth ?d FILTER (?d IN (0, 3))", [*DEEP, "reality"]),
        ("VALUES ?d { 3 } ?m tom:depth ?d", DEEP),
        ("BIND (3 AS ?d) ?m tom:depth ?d", DEEP),
        ("{ SELECT ?m { ?m tom:depth 3 } ORDER BY ?m }", DEEP),
        ("?m a tom:Mind FILTER EXISTS { ?m tom:depth 3 }", DEEP),
        ("?m rdf:_1 name:anne ; rdf:_2 name:sally ; rdf:_3 name:anne", DEEP[:1]),
        ("name:sally ^rdf:_3 ?m", DEEP[1:]),
        ('?m rdfs:label "anne > sally > anne"', DEEP[:1]),
        ('FILTER (?label = "anne > sally > anne")', DEEP[:1]),
        ("?m tom:modelOf mind:sally:anne", DEEP[:1]),
        ("VALUES ?x { mind:sally:anne } ?m tom:modelOf ?x", DEEP[:1]),
        ("?m tom:imaginedIn [ tom:depth 2 ]", DEEP),
        ("?m tom:imaginedIn _:x . _:x tom:depth 2", DEEP),
        ("?m tom:imaginedIn/tom:imaginedIn mind:anne", DEEP[:1]),
        ("mind:sally:anne:sally:anne tom:modelOf ?m", DEEP[:1]),
    ],
)
def test_a_query_that_describes_deeper_minds_finds_them(world, pattern, minds):
    rows = world.query(f"SELECT ?label {{ ?m rdfs:label ?label . {pattern} }}")
    assert sorted(row.label for row in rows) == sorted(minds)


@pytest.mark.parametrize(
    "pattern",
    [
        "?m tom:depth ?d FILTER (?d > 2)",
        "?m tom:depth ?d FILTER (?d + 1 = 4)",
        "?m tom:depth ?d FILTER (!(?d < 3))",
        "?m tom:depth ?d BIND (?d - 1 AS ?e) FILTER (?e = 2)",
        "?m tom:imaginedIn+ mind:anne:sally",
        "?m tom:imaginedIn|tom:modelOf mind:anne:sally",
        'BIND (IRI(CONCAT(STR(mind:anne:sally), ":anne")) AS ?m) GRAPH ?m { ?s ?p ?o }',
    ],
)
def test_a_query_for_minds_of_any_depth_must_be_given_one(world, pattern):
    with pytest.raises(QueryError, match="Give a `depth`"):
        world.query(f"ASK {{ {pattern} }}")
    assert world.query(f"ASK {{ {pattern} }}", depth=3)


PIECES = (
    "?m ?d _:b 3 1e999 'a > b' \" { } ( ) [ ] ; , . ^ / | ! + = < >= && IN AS a FILTER BIND VALUES"
    " GRAPH IRI PREFIX BASE FROM <x> <\\uD800> tom:depth tom:modelOf rdf:_2 rdfs:label mind:anne"
)


@given(st.lists(st.sampled_from(PIECES.split())))
def test_any_text_is_answered_or_refused(pieces):
    with suppress(InputError):
        EMPTY.query(f"ASK {{ ?m tom:depth ?d . {' '.join(pieces)} }}")


def test_idle_agents_change_no_answer_unless_it_becomes_an_error(office):
    crowded = World()
    crowded.add(io.BytesIO(office[0].export().encode()), format="trig")
    crowded.add({"declare": "agent", "name": f"idle{n}"} for n in range(25))
    for name in saved_queries().keys() - {OF_HISTORY}:
        assert list(crowded.query(name)) == list(office[0].query(name)), name
    assert crowded.query("ASK { ?m tom:depth 2 ; tom:imaginedIn ?own # not tom:depth 3\n}")
    assert not crowded.query("ASK { GRAPH ?m { ?list rdf:_9 ?member } }")
    with pytest.raises(LimitError, match="Name the ones that you need"):
        crowded.query("ASK { ?m tom:depth 3 }")


def test_several_default_graphs_are_merged(world):
    query = "SELECT ?where {} {{ name:marble tom:locatedIn ?where }}"
    for clauses in "FROM mind:sally FROM mind:anne:sally:anne", "from mind:sally from mind:sally":
        assert [short(row.where) for row in world.query(query.format(clauses))] == ["basket"]
    both = "FROM mind:sally FROM mind:anne:sally FROM NAMED mind:anne FROM NAMED mind:anne"
    rows = world.query(
        f"SELECT ?a ?b {both} {{ name:marble ?p ?a GRAPH ?g {{ name:marble ?p ?b }} }}"
    )
    assert [tuple(map(short, row)) for row in rows] == [("basket", "box")]


def test_relative_iris_and_comments():
    world = sally_anne(World(base="https://example.org/game/"))
    assert marble(world, "<mind-of/anne:sally:anne>") == ["basket"]
    assert marble(world, "<../mind-of/sally:anne:sally>", "BASE <a/b>") == ["basket"]
    assert marble(world, "mind:anne:sally:anne", "#PREFIX mind: <urn:other:>\n") == ["basket"]
    assert World().query("ASK { FILTER isIRI(<relative>) }")
