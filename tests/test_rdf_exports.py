"""Exports: what they hold, and that reading them back gives the same answers."""

import io
import json
import time
from pathlib import Path

import pyshacl
import pytest
import rdflib
from rdflib.namespace import RDF, RDFS, SKOS

from tests.cases import CASES, check, every_case
from tests.command import run
from tests.random_records import HOSTILE
from tom_graph import InputError, LeftOutWarning, World
from tom_graph.formats.iris import TOM, Iris
from tom_graph.formats.validation import rdf_faults
from tom_graph.values.resources import ONTOLOGY, SHAPES

FORMATS = {"turtle": "turtle", "trig": "trig", "nquads": "nquads", "jsonld": "json-ld"}
EVERY_FIELD = Path(__file__).parent / "cases" / "every-field.json"
IRIS = Iris()
LOCATED_IN = rdflib.URIRef(TOM + "locatedIn")

every_format = pytest.mark.parametrize("format", FORMATS)


def sally_anne(world=None):
    world = world or World()
    world.enter(["sally", "anne"], "room")
    world.move("marble", to="basket", by="sally")
    world.leave("sally", id="exit")
    world.move("marble", to="box", by="anne")
    return world


def read_back(text, format, world=None):
    world = world or World()
    world.add(io.BytesIO(text.encode()), format=format)
    return world


def by_id(world):
    return {
        (view.instance, view.name, record["KnowledgeID"]): record
        for view in world.scenarios()
        for record in view.records()
    }


def marble_in(graph):
    return {IRIS.name_in(str(o)) for o in graph.objects(rdflib.URIRef(IRIS.name("marble")))}


@every_case
def test_a_case_gives_the_same_answers_after_each_format(case):
    world = World()
    world.add(case["items"])
    position = world.position
    for format in FORMATS:
        text = world.export(format=format, include="all")
        copy = read_back(text, format)
        check(copy, case)
        assert by_id(copy) == by_id(world)
        assert read_back(text, format, world).position == position


@pytest.fixture(scope="module")
def rich():
    """Every field, every kind of item, hostile names, and the worked cases as scenarios."""
    world = sally_anne()
    world.add(EVERY_FIELD)
    world.review(world.false_beliefs()[0], "Ask her.", by="anne")
    world.add({"declare": "policy", "opposites": [["up", "down"], ["b", "a"]], "scenario": "p"})
    aims = world.scenario("aims")
    aims.add(
        {"declare": "goal", "who": ["b", "a"], "object": "x", "until": 9, "original": {"a": []}}
    )
    aims.add({"declare": "action", "name": "fly", "effects": [{"object": "?to"}], "target": "?to"})
    for number, case in enumerate(CASES[::4]):
        world.scenario(f"case {number}").add(case["items"])
    hostile = world.scenario('a/b "c"', "m:1")
    for name in HOSTILE:
        hostile.add({"EntityID": name, "Proposition": name, "KnowledgeID": f"{name}{len(name)}"})
        hostile.set(name, name, name, witnesses=[name])
    return world


@every_format
def test_everything_survives_and_plain_rdflib_reads_the_same(rich, format):
    text = rich.export(format=format, include="all")
    assert text == rich.export(format=format, include="all")
    dataset = rdflib.Dataset()
    dataset.parse(data=text, format=FORMATS[format])
    through_rdflib = World()
    through_rdflib.add(dataset)
    for copy in read_back(text, format), through_rdflib:
        assert by_id(copy) == by_id(rich)
        assert copy.conflicts() == rich.conflicts()
        assert copy.position == read_back(text, format, copy).position


def test_every_term_of_an_export_is_defined_and_no_node_is_blank(rich):
    ontology = rdflib.Graph().parse(ONTOLOGY / "tom.ttl")
    defined = {*ontology.subjects(RDFS.comment), *ontology.subjects(RDF.type, SKOS.Concept)}
    terms = {term for quad in rich.to_rdflib().quads() for term in quad}
    ours = {term for term in terms if isinstance(term, rdflib.URIRef) and str(term).startswith(TOM)}
    assert len(ours) > 150
    assert ours - defined == set()
    assert not any(isinstance(term, rdflib.BNode) for term in terms)


def test_an_export_conforms_to_the_shapes_as_it_stands():
    world = sally_anne()
    world.add(EVERY_FIELD)
    text = world.export(format="turtle", include="all")
    graph = rdflib.Graph().parse(data=text)
    conforms, _, report = pyshacl.validate(graph, shacl_graph=str(SHAPES / "knowledge.shacl.ttl"))
    assert conforms, report
    assert list(rdf_faults(io.BytesIO(text.encode()), "world.ttl")) == []


def test_each_mind_is_a_graph_and_the_default_graph_is_no_union():
    dataset = sally_anne().to_rdflib()
    for chain, holder in {(): "box", ("sally",): "basket", ("anne", "sally"): "basket"}.items():
        assert marble_in(dataset.graph(rdflib.URIRef(IRIS.mind("", chain)))) == {holder}
    assert (None, LOCATED_IN, None) not in dataset


def test_turtle_holds_the_plain_triples_of_reality_or_of_one_mind():
    def marble(world, **options):
        return marble_in(rdflib.Graph().parse(data=world.export(format="turtle", **options)))

    world = sally_anne()
    assert marble(world) == {"box"}
    assert marble(world, at="exit") == {"basket"}
    assert marble(world, mind=["sally", "anne", "sally"]) == {"basket"}
    sally_anne(world.scenario("other"))
    assert marble(world) == set()
    assert marble(world.scenario("other")) == {"box"}


def test_negated_modal_and_clashing_beliefs_are_no_plain_triples():
    def belief(entity, holder, **more):
        proposition = {"Subject": "marble", "PredicateClass": "located_in", "Object": holder}
        return {"EntityID": entity, "Proposition": proposition | more}

    world = World()
    world.add([belief("a", "box", Negated=True), belief("b", "box", Modality="may")])
    world.add([belief("c", "box"), belief("c", "bag"), belief("d", "tin")])
    assert [str(quad[2]) for quad in world.to_rdflib().quads((None, LOCATED_IN, None))] == [
        IRIS.name("tin")
    ]


def test_an_export_at_a_time_holds_nothing_later():
    copy = read_back(sally_anne().export(at="exit"), "trig")
    assert copy.mind().about("marble").value == "basket"


def test_a_record_that_is_not_valid_yet_is_exported():
    world = World()
    record = {"EntityID": "a", "Proposition": "It snows"}
    world.add(record | {"Temporal": {"ObservedAt": 1, "ValidityInterval": "5/9"}})
    assert read_back(world.export(), "trig").mind("a").believes("It snows", at=6)


@pytest.mark.parametrize("node", ["marble", "https://example.org/toys#marble"])
def test_a_record_links_to_the_node_that_grounds_it(node):
    world, reference = World(), {"graphURI": "https://example.org/toys", "nodeID": node}
    world.add({"EntityID": "a", "Proposition": "It rolls", "KnowledgeGraphRef": reference})
    assert "rdfs:seeAlso <https://example.org/toys#marble>" in world.export()


def test_another_base_is_read_back_by_any_world():
    text = sally_anne(World(base="https://example.org/game/")).export(format="nquads")
    assert "<https://example.org/game/name/marble>" in text
    assert "urn:tom-graph:name" not in text
    assert read_back(text, "nquads").mind("sally").about("marble").value == "basket"


def test_a_triple_added_to_an_export_is_not_dropped_in_silence():
    text = sally_anne().export() + "mind:sally { name:marble tom:locatedIn name:box }"
    with pytest.raises(InputError, match=r"1 triple.*mind=.*add_ontology"):
        read_back(text, "trig")


def test_an_export_that_lost_its_named_graphs_is_refused():
    graph = rdflib.Graph().parse(data=sally_anne().export(), format="trig")
    with pytest.raises(InputError, match="Dataset"):
        World().add(graph)


def test_only_public_items_unless_told_otherwise():
    world = sally_anne()
    world.move("marble", to="safe", by="anne", access="restricted")
    world.add({"EntityID": "anne", "Proposition": "diary", "Governance": {"access": "private"}})
    with pytest.warns(LeftOutWarning, match="2 items"):
        text = world.export()
    assert "safe" not in text
    assert "diary" not in text
    with pytest.warns(LeftOutWarning, match="1 item "):
        assert "safe" in world.export(include="restricted")
    assert "diary" in world.export(include="all")
    assert "diary" not in world.as_reader().export(include="all")
    assert "name:box" not in world.as_reader("sally").export()


def test_a_file_is_written_whole_or_not_at_all(tmp_path):
    world, path = sally_anne(World(tmp_path / "world.tom")), tmp_path / "out" / "world.ttl"
    with pytest.raises(InputError, match="cannot be written"):
        world.export(path)
    path.parent.mkdir()
    world.export(path)
    with pytest.raises(InputError, match="at"):
        world.export(path, at="no such time")
    assert path.read_text("utf-8") == world.export("turtle")
    assert list(path.parent.iterdir()) == [path]
    with pytest.raises(InputError, match="is a store"):
        world.export(tmp_path / "world.tom", format="trig")


def test_the_command_exports_and_says_what_it_left_out(tmp_path):
    secret = {"EntityID": "anne", "Proposition": "diary", "Governance": {"access": "private"}}
    records = json.dumps([secret, {"EntityID": "anne", "Proposition": "It rains"}])
    done = run("export", "-", "--format", "json-ld", stdin=records)
    assert "Left out 1 non-public item" in done.stderr
    assert len(read_back(done.stdout, "jsonld").records()) == 1
    assert (
        run("export", "-", "--include", "all", "-o", tmp_path / "a.nq", stdin=records).stderr == ""
    )
    assert "diary" in (tmp_path / "a.nq").read_text("utf-8")


@pytest.mark.parametrize("format", ["turtle", "jsonld"])
def test_hi_tom_survives(shared, format):
    world = World()
    world.add(shared / "data" / "hi-tom-records.jsonl")
    assert by_id(read_back(world.export(format=format), format)) == by_id(world)


@pytest.mark.parametrize("is_erased", [False, True])
@pytest.mark.parametrize("suffix", ["nq", "ttl", "jsonld"])
@pytest.mark.parametrize("first", ["move", "record"])
def test_an_export_revives_no_fact_whose_successor_has_lapsed(
    first, suffix, is_erased, tmp_path, monkeypatch
):
    world, claim = World(), {"Subject": "marble", "PredicateClass": "located_in", "Object": "jar"}
    if first == "move":
        world.move("marble", "jar", witnesses=["sally"], id="first")
    else:
        known = {"EntityID": "sally", "Proposition": claim, "EpistemicStatus": "known"}
        world.add(known | {"KnowledgeID": "first"})
    world.move("marble", "casket", witnesses=["anne"], retention="PT1H")
    later = time.time() + 7200
    monkeypatch.setattr(time, "time", lambda: later)
    if is_erased:
        world.forget(expired=True)
    for name in "once", "twice":
        world.export(file := tmp_path / f"{name}.{suffix}")
        assert "casket" not in file.read_text()
        world = World()
        world.add(file)
        assert world.mind().about("marble").value is None
        assert world.mind().about("marble", at="first").value == "jar"
        assert world.mind("sally").about("marble").status == "believed"
    world.move("marble", "box", witnesses=["sally"])
    assert world.mind().about("marble").value == "box"


def test_an_export_does_not_tell_when_a_private_item_replaced_a_fact():
    world = World()
    world.move("marble", "jar", witnesses=["sally"], at=1)
    world.move("marble", "casket", witnesses=["anne"], at=987654, access="private")
    with pytest.warns(LeftOutWarning):
        assert "987654" not in world.export()
