"""Lifting and lowering, the IRIs, the shapes and the vocabulary, without any reasoning."""

import io
import json
from random import Random

import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import NamedNode
from rdflib.namespace import RDF, RDFS, SKOS

from tests.random_records import HOSTILE, changed_once, valid_record
from tom_graph.formats.files import SYNTAXES, TURTLE
from tom_graph.formats.iris import TOM, Iris, chain_in
from tom_graph.formats.mpai.schemas import gate
from tom_graph.formats.rdf.layouts import item_layouts, record_layout
from tom_graph.formats.rdf.lifting import Lifter
from tom_graph.formats.rdf.lowering import Lowerer
from tom_graph.formats.rdf.reading import read_rdf
from tom_graph.formats.rdf.shacl import shape_violations
from tom_graph.formats.rdf.shapes import shapes_text
from tom_graph.formats.rdf.terms import JSON, MISFIT, prefixes
from tom_graph.formats.rdf.writing import rdf_text
from tom_graph.formats.validation import rdf_faults, through_rdf
from tom_graph.values.errors import InputError
from tom_graph.values.literals import LANGUAGE_STRING, XSD, Literal
from tom_graph.values.names import scenario_key
from tom_graph.values.resources import ONTOLOGY, SHAPES

IRIS = Iris()
PREFIXES = "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in prefixes(IRIS).items())
MINIMAL = {"Header": "MMC-EKN-V2.5", "EntityID": "sally", "Proposition": "It rains"}
names = st.text(min_size=1) | st.sampled_from(HOSTILE)


def read(turtle, format="trig"):
    source = io.BytesIO((PREFIXES + turtle).encode())
    return [item for _, item in read_rdf(source, "hand.ttl", format)]


@pytest.fixture(scope="module")
def records():
    random = Random(1)
    drawn = [valid_record(random, fullness) for fullness in (0.2, 0.5, 0.9) * 10]
    for order, record in enumerate(drawn):
        record["Derivation"] = {"Accepted": {"id": "k", "tick": 0, "order": order}}
    return drawn


def written(records, syntax):
    lifter = Lifter(IRIS, "")
    for number, record in enumerate(records):
        lifter.node(record_layout(), record, IRIS.item("", str(number)), [])
    return rdf_text([lifter.take()], syntax, prefixes(IRIS))


@given(names, names)
def test_two_names_never_share_an_iri(first, second):
    for iris in (IRIS, Iris("http://example.org/")):
        assert iris.name_in(NamedNode(iris.name(first)).value) == first
        assert iris.predicate_in(NamedNode(iris.predicate(first)).value) == first
        mind = NamedNode(iris.mind(scenario_key("mind-of", "a/b"), (first, second))).value
        assert chain_in(mind) == (first, second)
        assert iris.mind_in(mind) == (scenario_key("mind-of", "a/b"), (first, second))


def test_iris_are_readable_and_a_users_own_stay():
    assert IRIS.mind("s-7", ("anne", "sally")) == "urn:tom-graph:scenario/s-7/mind-of/anne:sally"
    assert IRIS.predicate("located_in") == TOM + "locatedIn"
    assert IRIS.name("http://example.org/sally") == "http://example.org/sally"
    assert IRIS.name("note:urgent") == "urn:tom-graph:name/note%3Aurgent"
    assert chain_in("http://example.org/sally") is None
    with pytest.raises(InputError, match="base"):
        Iris("example.org")


@pytest.mark.parametrize("syntax", SYNTAXES, ids=lambda syntax: syntax.name)
def test_every_field_survives(records, syntax):
    if syntax.name == "rdfxml":  # XML cannot hold every character.
        records = [record for record in records if "\\u0000" not in json.dumps(record)]
    source = io.BytesIO(written(records, syntax).encode())
    assert [item for _, item in read_rdf(source, "records", syntax.name)] == records != []


def test_a_record_has_the_same_quads_among_others_as_alone():
    random = Random(4)
    valid = [valid_record(random) for _ in range(20)]
    drawn = [changed_once(random.choice(valid), random) for _ in range(300)]
    drawn += [MINIMAL | {"Perspective": {"EstimationConfidence": one}} for one in (1, True, 1.0)]
    drawn += [
        MINIMAL | {"Proposition": {"PredicateClass": p, "Object": 1}} for p in ("located_in", "is")
    ]
    together = Lifter(IRIS, "")
    apart = b""
    for number, record in enumerate(drawn):
        for lifter in together, (alone := Lifter(IRIS, "")):
            lifter.enter(IRIS.mind("", (f"agent{number % 3}",)))
            lifter.node(record_layout(), record, IRIS.item("", str(number)), [])
        apart += alone.take()
    assert together.take() == apart


def test_every_field_survives_rdflib_too(records):
    graph = rdflib.Graph().parse(data=written(records, TURTLE), format="turtle")
    assert not any(isinstance(node, rdflib.BNode) for node in graph.all_nodes())
    assert [item for _, item in read_rdf(graph, "graph")] == records


def same_verdicts(records):
    lowered = [(str(number), through_rdf(record)) for number, record in enumerate(records)]
    faulty = {fault.where for fault in shape_violations(lowered, absences=True)}
    for number, record in enumerate(records):
        assert (str(number) not in faulty) == gate("table")(record), record
    return len(faulty)


@pytest.mark.parametrize("count", [200, pytest.param(2000, marks=pytest.mark.long)])
def test_the_shapes_and_the_schema_give_the_same_verdict(count):
    random = Random(2)
    valid = [valid_record(random) for _ in range(count // 5)]
    assert same_verdicts(valid) == 0
    assert same_verdicts([changed_once(random.choice(valid), random) for _ in range(count)]) > (
        count / 2
    )


TERMS = [
    *(IRIS.name("sally"), IRIS.item("", "k1"), "http://example.org/a", TOM + "status-known", "_:b"),
    *map(Literal, ("sally", "known", "", "1", "MMC-EKN-V2.5", "2026-03-01T09:00:00Z", "urn:a:b")),
    *(Literal(text, XSD + "dateTime") for text in ("2026-03-01T09:00:00Z", "2026-03-01", "soon")),
    *(Literal("1", XSD + kind) for kind in ("integer", "int", "decimal", "boolean", "token")),
    *(Literal("1.0", XSD + kind) for kind in ("integer", "decimal", "double", "float")),
    *(Literal(text, kind) for text in ("{}", "[]", "1", '"sally"') for kind in (JSON, MISFIT)),
    Literal("true", XSD + "boolean"),
    Literal("1e-07", XSD + "double"),
    Literal("2026-03-01", XSD + "date"),
    Literal("sally", LANGUAGE_STRING, "en"),
]


def with_each_term(records):
    """For each property of each class: the first record to have it, with each term in its place."""
    tried = set()
    for record in map(through_rdf, records):
        nodes = {node: statements for node, _, statements in record.parts}
        for node, layout, statements in record.parts:
            for place, (property, _) in enumerate(statements):
                if property in layout.by_property and (layout, property) not in tried:
                    tried.add((layout, property))
                    for term in TERMS:
                        changed = [*statements[:place], (property, term), *statements[place + 1 :]]
                        yield Lowerer(nodes | {node: changed}, IRIS).item(
                            record.node, record.layout
                        )


@pytest.mark.parametrize("step", [8, pytest.param(1, marks=pytest.mark.long)])
def test_the_shapes_take_every_record_that_is_not_shown_to_them(step):
    random = Random(3)
    drawn = [valid_record(random, fullness) for fullness in (0.1, 0.3, 0.6, 1) * 50]
    changed = list(with_each_term(sorted(drawn, key=lambda record: len(str(record)))))
    sound = [each for each in changed if gate("table")(each.json) and not each.faults]
    unseen = [(str(each.json), each) for each in sound if each.is_as_lifted]
    assert len(sound) > len(unseen) > 500
    assert shape_violations(unseen[::step], absences=True) == []


def test_the_shapes_hold_mpais_three_conditions():
    full = MINIMAL | {"Belief": True, "Awareness": True}
    full["Justifications"] = [{"type": "memory", "strength": 1}]
    changes = [{}, {"Belief": False}, {"Awareness": False}, {"Justifications": []}]
    records = [
        full | {"EpistemicStatus": status, "TruthValue": truth} | change
        for status in ("known", "false-belief", "believed")
        for truth in ("true", "false")
        for change in changes
    ]
    assert same_verdicts(records) == 7 + 5 + 2


def test_the_shapes_file_has_not_drifted_from_the_schema():
    assert (SHAPES / "knowledge.shacl.ttl").read_text("utf-8") == shapes_text(), (
        "Run: python -m tom_graph.formats.rdf.shapes > shapes/knowledge.shacl.ttl"
    )


def test_the_vocabulary_defines_every_class_field_and_concept():
    ontology = rdflib.Graph().parse(ONTOLOGY / "tom.ttl")
    defined = {*ontology.subjects(RDFS.comment), *ontology.subjects(RDF.type, SKOS.Concept)}
    terms = set()
    for root in (record_layout(), *item_layouts().values()):
        for layout in root.reachable():
            assert len(layout.by_property) == len(layout.fields), f"{layout.name} merges two keys"
            terms |= {layout.type, *layout.by_property}
            terms |= {iri for field in layout.fields.values() for iri in field.concepts.values()}
    assert {term for term in terms if term.startswith(TOM)} - set(map(str, defined)) == set()


def test_a_record_by_hand_takes_its_mind_from_its_graph():
    assert read(
        """<urn:tom-graph:scenario/s/mind-of/bob:anne:sally> {
          item:k1 a tom:Knowledge ; rdfs:comment "From the interview" ;
            tom:subject name:marble ; tom:predicate tom:locatedIn ; tom:object "box" ;
            tom:justification [ tom:evidenceType tom:evidence-memory ; tom:strength 0.5 ] }"""
    ) == [
        {
            "KnowledgeID": "k1",
            "EntityID": "sally",
            "Perspective": {"AttributorID": ["bob", "anne"]},
            "TemporalContext": {"scenario": "s"},
            "Proposition": {"Subject": "marble", "PredicateClass": "located_in", "Object": "box"},
            "Justifications": [{"type": "memory", "strength": 0.5}],
        }
    ]


def test_a_spelling_with_no_triple_says_nothing():
    stale = "tom:perspective [ tom:spelling [ tom:field tom:attributor ; rdf:value 'anne' ] ]"
    assert read(RECORD.format(stale))[0]["Perspective"] == {}


def test_events_by_hand_keep_the_order_of_the_file_or_of_their_positions():
    events = """[] a tom:LeaveEvent ; tom:who name:a {} .
                [] a tom:EnterEvent ; tom:who name:a ; tom:place name:hall {} ."""
    assert [item["event"] for item in read(events.format("", ""))] == ["leave", "enter"]
    numbered = events.format("; tom:position 2", "; tom:position 1")
    assert [item["event"] for item in read(numbered)] == ["enter", "leave"]
    with pytest.raises(InputError, match="tom:position"):
        read_rdf(rdflib.Graph().parse(data=PREFIXES + events.format("", "")), "graph")


RECORD = 'item:k1 a tom:Knowledge ; tom:entity name:sally ; tom:proposition "It rains" ; {} .'


@pytest.mark.parametrize(
    ("turtle", "message"),
    [
        (RECORD.format("tom:confidence 1.5"), r"item:k1: tom:confidence: .* 0 to 1 \(got '1.5'"),
        (RECORD.format('tom:confidence "high"^^xsd:decimal'), "tom:confidence: must be a number"),
        (
            RECORD.format("tom:belief 1 ; tom:spelling [ tom:field tom:belief ; rdf:value true ]"),
            "tom:belief: must be true or false",
        ),
        (RECORD.format('tom:status "known"'), "must be tom:status-known or"),
        (RECORD.format("tom:confidense 1"), "Did you mean 'tom:confidence'"),
        (RECORD.format("tom:belief true, false"), "tom:belief: has several values"),
        (RECORD.format("tom:negated true"), "tom:negated: would be ignored"),
        (RECORD.format("tom:mind mind:anne"), "EntityID: does not agree"),
        (RECORD.format("tom:mind name:anne"), "not the IRI of a mind"),
        (RECORD.format("tom:perspective [ tom:attributor name:a, name:b ]"), "in no order"),
        (RECORD.format("tom:perspective [ tom:attributor [] ]"), "tom:attributor: must be an IRI"),
        ("[] a tom:MoveEvent ; tom:what name:a, name:b .", "item 1: tom:what: has 2 values"),
        ("name:marble tom:locatedIn name:box .", r"name:marble tom:locatedIn.*mind=.*add_ontology"),
        ("name:marble tom:locatedIn", r"hand.ttl:\d+: is not valid trig"),
    ],
)
def test_bad_rdf_gets_one_clear_error(turtle, message):
    for _ in range(2):  # What the shapes have passed is remembered; what they refused is not.
        with pytest.raises(InputError, match=message):
            read(turtle)


@pytest.mark.parametrize(
    "fault", ['tom:confidence "0.5"', 'tom:status "uncertain"', "tom:confidence 2"]
)
def test_a_sound_record_does_not_vouch_for_faulty_ones(fault):
    sound = written([MINIMAL | {"Confidence": 0.5}], TURTLE).replace("tom:confidence 0.5", "{}")
    texts = [sound.replace("{}", "tom:confidence 0.5"), *[sound.replace("{}", fault)] * 2]
    faults = [list(rdf_faults(io.BytesIO(text.encode()), "k.ttl")) for text in texts]
    assert [len(each) for each in faults] == [0, 1, 1]


def test_validation_reports_every_fault_and_an_empty_graph():
    turtle = PREFIXES + RECORD.format("tom:confidence 2 ; tom:status tom:status-believed")
    faults = rdf_faults(io.BytesIO(turtle.encode()), "k.ttl")
    assert [fault.field for fault in faults] == ["tom:confidence", "tom:header", None]
    (fault,) = rdf_faults(rdflib.Graph(), "graph")
    assert "holds no triples" in str(fault)


ENTITIES = "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("jsonld", '{"urn:a":' * 50_000 + "1" + "}" * 50_000, "nests deeper"),
        ("jsonld", '{"@context": "urn:elsewhere", "a": 1}', "nothing is fetched"),
        ("jsonld", json.dumps(MINIMAL), "plain JSON"),
        ("turtle", "<urn:a> <urn:b> <<( " * 50_000, "quoted triple"),
        ("rdfxml", f'<!DOCTYPE r [<!ENTITY a0 "x">{ENTITIES}]><r/>', "XML entity"),
    ],
    ids=["deep", "remote context", "plain JSON", "quoted triples", "entities"],
)
def test_text_that_the_parser_cannot_take_is_refused(format, text, message):
    with pytest.raises(InputError, match=f"^file.*{message}"):
        read_rdf(io.BytesIO(text.encode()), "file", format)
