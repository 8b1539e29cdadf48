"""Files as people, Windows and editors save them, and names that try to break out of them."""

import io
import json
import re

import pytest
import rdflib

from tests.random_records import HOSTILE
from tom_graph import InputError, World
from tom_graph.formats.files import SYNTAXES
from tom_graph.formats.iris import TOM, Iris

STORY = "Zoë and 李雷 entered the café.\nZoë put the ключ in the box.\nZoë left.\n"
STORY += "李雷 moved the ключ to the bag.\n"
RDF_FORMATS = [syntax.name for syntax in SYNTAXES]
XML_CANNOT_HOLD = "line\nbreak\r\t\u2028\x00"
SAVED = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: text.replace("\n", "\n\n"),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "no last line end": str.rstrip,
    "decomposed accents": lambda text: text.replace("ë", "e\u0308").replace("é", "e\u0301"),
}
every_way = pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)


def read(text, format, encoding="utf-8"):
    world = World()
    world.add(io.BytesIO(text.encode(encoding)), format=format)
    return world


def told(format):
    if format == "story":
        return STORY
    world = read(STORY, "story")
    if format == "json":
        return json.dumps(world.records(), indent=1, ensure_ascii=False)
    if format == "jsonl":
        return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in world.records())
    return world.export(format=format)


@every_way
@pytest.mark.parametrize("format", ["story", "json", "jsonl", *RDF_FORMATS])
def test_a_file_gives_the_clean_files_answers(format, saved):
    world = read(saved(told(format)), format)
    assert world.mind("李雷", "Zoë").about("ключ").value == "box"
    assert world.mind("李雷").about("ключ").value == "bag"


@pytest.mark.parametrize("format", ["story", "json", *RDF_FORMATS])
def test_another_encoding_is_named_as_the_cause(format):
    with pytest.raises(InputError, match=r"UTF-8"):
        read(told(format), format, "utf-16")


@every_way
def test_an_ontology_a_rule_and_plain_triples(saved, tmp_path):
    files = {
        "zoo.ttl": "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
        "<urn:tom-graph:predicate/adore> rdfs:subPropertyOf <urn:tom-graph:predicate/goûté> .\n",
        "sold.rq": "# Zoë's rule\nCONSTRUCT { ?x pred:sells name:café }\n"
        "WHERE { ?x pred:goûté name:café }\n",
        "seen.nt": "<urn:tom-graph:name/Zoë> <urn:tom-graph:predicate/adore>"
        " <urn:tom-graph:name/café> .\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_bytes(saved(text).encode())
    world = World()
    world.add_ontology(tmp_path / "zoo.ttl")
    world.add_rule(tmp_path / "sold.rq")
    world.add(tmp_path / "seen.nt", mind="bob")
    assert world.mind("bob").about("Zoë", "sells").value == "café"


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ('"tom:confidence": 0.2, "tom:confidence": 0.9', "duplicate key"),
        ('"tom:confidence": NaN', "not valid jsonld"),
        ('"tom:entityLabel": {"@value": "Bob", "@language": "en_US"}', "no language tag"),
        ('"confidence": 0.2', "no IRI.*'confidence'.*@context"),
        ('"tom:subject": {"@id": "urn:red box"}', "no IRI.*'urn:red box'"),
    ],
)
def test_json_ld_drops_nothing_in_silence(members, message):
    record = '"@type": "tom:Knowledge", "tom:entity": "bob", "tom:proposition": "It rains"'
    with pytest.raises(InputError, match=message):
        read(f'{{"@context": {{"tom": "{TOM}"}}, {record}, {members}}}', "jsonld")


def test_an_mpai_goal_with_its_words_in_another_case_and_a_number_in_quotes():
    def aims(action, level, priority):
        constraints = {"PriorityLevel": level}
        fetch = {"ActionType": action, "Targets": ["key"], "Constraints": constraints}
        objectives = [
            fetch | {"ObjectiveID": "a"},
            fetch | {"ObjectiveID": "b", "Priority": priority},
        ]
        world = World()
        world.add_mpai({"GoalID": "g", "Objectives": objectives}, "sally")
        lines = world.export(format="nquads", include="all").splitlines()
        return [line.split()[2] for line in lines if re.search("#(priority|predicate)>", line)]

    assert aims("Fetch", "HIGH", "3") == aims("fetch", "high", 3) != aims("fetch", "low", 3)


@pytest.mark.parametrize("tick", [2**53 + 1, str(2**53 + 1)])
def test_a_tick_that_would_merge_with_its_neighbour_is_refused(tick):
    with pytest.raises(InputError, match="coarser unit"):
        World().enter("sally", "room", at=tick)


@pytest.mark.parametrize(
    ("options", "offered"), [({"format": "foo"}, "json, story"), ({"conventions": "foo"}, "tomi")]
)
def test_an_unknown_option_lists_the_known_ones(options, offered):
    with pytest.raises(InputError, match=offered):
        World().add(io.BytesIO(b"[]"), **options)


def test_rdf_xml_that_is_cut_short_is_refused():
    text = told("rdfxml")
    with pytest.raises(InputError, match="not valid rdfxml"):
        read(text[: text.rindex("<tom:")], "rdfxml")


def hostile_world(names):
    """Each name is an agent who believes that its own thing is in a box of that name."""
    world = World()
    for name in names:
        claim = {"Subject": "thing", "PredicateClass": "located_in", "Object": name}
        world.add({"EntityID": name, "Proposition": claim, "EntityLabel": name})
    return world


def labels(world):
    return sorted(record["EntityLabel"] for record in world.records())


@pytest.mark.parametrize("format", RDF_FORMATS)
def test_hostile_names_survive_and_never_merge(format):
    names = [name for name in HOSTILE if format != "rdfxml" or name != XML_CANNOT_HOLD]
    names += ["a\r\nb", "]]>&amp;", "http://www.w3.org/ns/prov#//x"]
    world = hostile_world(names)
    text = world.export(format=format)
    dataset = rdflib.Dataset()
    dataset.parse(data=text, format={"jsonld": "json-ld", "rdfxml": "xml"}.get(format, format))
    through_rdflib = World()
    through_rdflib.add(dataset)
    for copy in read(text, format), through_rdflib:
        assert labels(copy) == sorted(names)
        for name in names:
            assert copy.mind(name).about("thing").value == world.mind(name).about("thing").value


def test_hostile_names_stay_inside_their_iris_in_a_query():
    world, iris = hostile_world(HOSTILE), Iris()
    for name in HOSTILE:
        believed = world.mind(name).about("thing").value
        mind, box = iris.mind("", (believed,)), iris.name(believed)
        rows = world.query(f"SELECT ?g {{ GRAPH ?g {{ ?x tom:locatedIn <{box}> }} }}")
        assert [str(row["g"]) for row in rows] == [mind]


def test_rdf_xml_refuses_what_it_cannot_hold():
    with pytest.raises(InputError, match="RDF/XML cannot hold"):
        hostile_world([XML_CANNOT_HOLD]).export(format="rdfxml")
    world = World()
    world.set("door", "1984", "open", witnesses=["bob"], access="public")
    with pytest.raises(InputError, match=r"RDF/XML cannot hold.*predicate/1984"):
        world.export(format="rdfxml")


@pytest.mark.parametrize("base", ["name:", "item:game/", "http://example.org/a#"])
def test_json_ld_under_a_base_that_looks_like_a_prefix(base):
    world = World(base=base)
    world.add_story(STORY)
    assert (
        read(world.export(format="jsonld"), "jsonld").records()
        == read(world.export(format="nquads"), "nquads").records()
    )


@pytest.mark.filterwarnings("error")
def test_to_rdflib_warns_of_nothing_and_can_be_added():
    world, copy = read(STORY, "story"), World()
    copy.add(world.to_rdflib())
    assert copy.records() == world.records()


def test_an_export_of_aims_alone_can_be_read_back():
    world = World()
    world.desire("sally", "sally", "has", "marble", access="public")
    assert read(world.export(), "trig").export() == world.export()
