"""Literals, quantities and blank nodes: from RDF and JSON to records, exports, rules and shapes."""

import io
import json
from pathlib import Path

import pyoxigraph as ox
import pytest

from tests.audit import by_oxigraph, exports, findings
from tests.command import run
from tests.test_rdf_exports import by_id, read_back
from tom_graph import InputError, LimitError, World
from tom_graph.formats.files import SYNTAXES
from tom_graph.formats.validation import json_faults, rdf_faults

EX, XSD = "http://example.org/", "http://www.w3.org/2001/XMLSchema#"
SCHEMA = "https://schema.org/"
CATALOGUE = Path(__file__).parent / "cases" / "catalogue"
PREFIXES = f"""@prefix ex: <{EX}> . @prefix xsd: <{XSD}> . @prefix s: <{SCHEMA}> .
@prefix name: <urn:tom-graph:name/> . @prefix pred: <urn:tom-graph:predicate/> .
@prefix tom: <urn:tom-graph:vocab#> . @prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
LITERALS = [
    *('"plain"', '""', '" "', '"3"', '"two\\nlines"', f'"{"long " * 2000}"', '"hola"@es', '""@en'),
    *(
        '"1990-05-01"^^xsd:date',
        '"2026-03-01T10:00:00+01:00"^^xsd:dateTime',
        '"PT60M"^^xsd:duration',
    ),
    *("19.90", "5.0", "5.0e0", "1e20", "7", "007", "123456789012345678901234567890", "true"),
    *('"1"^^xsd:boolean', '"7"^^xsd:unsignedInt', '"-7"^^xsd:byte', '"INF"^^xsd:double'),
    *('"many"^^xsd:integer', '"x"^^ex:code', '"70 kg"', f'"{EX}a"^^xsd:anyURI'),
]
EVERY_LITERAL = PREFIXES + "".join(f"ex:a ex:p{n} {each} .\n" for n, each in enumerate(LITERALS))
every_format = pytest.mark.parametrize("syntax", SYNTAXES, ids=lambda syntax: syntax.name)
either_side = pytest.mark.parametrize("mind", [(), ("bob",)], ids=["facts", "beliefs"])


def triples_on(subject, text, media_type="text/turtle"):
    quads = ox.parse(text, ox.RdfFormat.from_media_type(media_type))
    return {(q.predicate.value, q.object) for q in quads if q.subject.value == subject}


def record(who, subject, predicate, value, **more):
    claim = {"Subject": subject, "PredicateClass": predicate, "Object": value}
    return {"EntityID": who, "Proposition": claim | more}


def wrong(world):
    return [(c.kind, c.predicate.rpartition("/")[2]) for c in world.conflicts()]


# From RDF and back


@every_format
@either_side
def test_a_literal_stays_that_literal(syntax, mind):
    world, given = World(), triples_on(f"{EX}a", EVERY_LITERAL)
    world.add(EVERY_LITERAL, mind=mind)
    text = world.export(format=syntax.name, mind=mind or None)
    assert triples_on(f"{EX}a", text, syntax.media_type) == given
    copy = read_back(text, syntax.name)
    assert triples_on(f"{EX}a", copy.export(format="turtle", mind=mind or None)) == given
    assert by_id(copy) == by_id(world)
    assert read_back(text, syntax.name, world).position == copy.position


@pytest.mark.parametrize("form", ["table", "schema"])
def test_records_carry_literals_and_are_valid(form):
    world, copy = World(), World()
    world.add(EVERY_LITERAL, mind="bob")
    records = world.records(form=form)
    assert [fault for each in records for fault in json_faults(each)] == []
    assert list(rdf_faults(io.BytesIO(world.export().encode()), "world.trig")) == []
    copy.add(records)
    assert copy.export() == world.export()


def test_an_export_that_went_through_other_stores_adds_nothing():
    world, store = World(), ox.Store()
    world.add(EVERY_LITERAL, mind=())
    world.set("pt", "weight", "70.0 kg"), world.set("pt", "seen", "2026-03-01 10:00")
    store.load(world.export(), ox.RdfFormat.TRIG)
    position = world.position
    read_back(store.dump(format=ox.RdfFormat.N_QUADS).decode(), "nquads", world)
    world.add(world.to_rdflib())
    assert world.position == position


def test_dates_can_be_filtered_and_an_empty_remark_refuses_nothing():
    world = World()
    world.add(f'{PREFIXES} ex:mira ex:born "1990-05-01"^^xsd:date ; ex:remark "" .', mind=())
    world.set("noor", f"{EX}born", "1985-11-30"), world.set("otto", f"{EX}born", "2004-01-01")
    rows = world.query(f'SELECT ?who {{ ?who <{EX}born> ?d FILTER (?d < "2000-01-01"^^xsd:date) }}')
    assert sorted(row.who for row in rows) == [f"{EX}mira", "urn:tom-graph:name/noor"]
    assert world.mind().about(f"{EX}mira", f"{EX}remark").value == ""


def test_a_record_or_an_event_by_hand_keeps_its_literal():
    world = read_back(
        f"""{PREFIXES}
        [] a tom:Knowledge ; tom:entity name:a ; tom:subject ex:x ; tom:predicate ex:p ;
            tom:object 19.90 .
        [] a tom:Knowledge ; tom:entity name:a ; tom:proposition [
            tom:subject ex:x ; tom:predicateClass ex:q ; tom:object "hola"@es ] .
        [] a tom:SetEvent ; tom:subject ex:x ; tom:predicate ex:r ; tom:object "7"^^xsd:byte .""",
        "turtle",
    )
    expected = f'{PREFIXES} ex:x ex:p 19.90 ; ex:q "hola"@es ; ex:r "7"^^xsd:byte .'
    assert triples_on(f"{EX}x", world.export(), "application/trig") == triples_on(
        f"{EX}x", expected
    )


# From JSON


@pytest.mark.parametrize(
    ("value", "term"),
    [
        ("3", "3"),
        (3.0, "3"),
        ("true", "true"),
        ("007", "name:007"),
        ("2026-02-30", "name:2026-02-30"),
        ("2026-03-14", '"2026-03-14"^^xsd:date'),
        ("2026-03-14T09:00", '"2026-03-14T09:00:00Z"^^xsd:dateTime'),
        ("2026-03-14T09:00:00+01:00", '"2026-03-14T09:00:00+01:00"^^xsd:dateTime'),
        ("70.0kg", '"70 kg"^^tom:quantity'),
        ({"value": 70, "unit": "kg"}, '"70 kg"^^tom:quantity'),
        ({"@value": "x", "@language": "no such tag"}, '"x"'),
        ({"@value": "x", "@type": "no IRI"}, '"x"'),
    ],
)
def test_the_term_for_a_value_from_json(value, term):
    world = World()
    world.set(f"{EX}a", "p", value, witnesses=["ann"], access="public")
    world.add(record("bob", f"{EX}a", "p", value))
    text = world.export()
    expected = triples_on(f"{EX}a", f"{PREFIXES} ex:a pred:p {term} .")
    assert triples_on(f"{EX}a", text, "application/trig") == expected
    assert read_back(text, "trig").records() == world.records()
    assert read_back(text, "trig", world).position == 2


def test_a_number_joins_its_text_and_each_record_is_counted_once():
    world = World()
    world.add([record("ann", "box", "holds", 3), record("bob", "box", "holds", "3", Negated=False)])
    assert world.query("ASK { GRAPH mind:ann { ?s pred:holds ?n } GRAPH mind:bob { ?s ?p ?n } }")
    for pattern in "tom:subject name:box", "tom:object 3":
        assert world.query(f"SELECT (COUNT(*) AS ?n) {{ ?record {pattern} }}")[0].n == 2


def test_quantities_can_be_compared_in_a_query_and_reach_inferred_records():
    world = World()
    world.set("a", "dose", "5 g", witnesses=["ann"])
    world.set("b", "dose", {"value": 50, "unit": "mg"}, witnesses=["ann"])
    rows = world.query(
        "SELECT ?n ?unit { [] a tom:Fact ; tom:amount ?n ; tom:unit ?unit ; tom:baseAmount ?kg }"
        " ORDER BY ?kg"
    )
    assert [tuple(row) for row in rows] == [(50, "mg"), (5, "g")]
    claims = [each["Proposition"] for each in world.records()]
    assert [(each["Object"], each.get("Unit")) for each in claims] == [("5 g", None), (50, "mg")]


def test_the_rule_files_judge_literals_as_the_engine_does():
    world = World()
    world.add(EVERY_LITERAL + 'ex:a s:name "Lamp"@en, "Lampe"@de ; ex:open true .', mind=())
    world.add(EVERY_LITERAL.replace("7", "8") + 'ex:a s:name "Light"@en .', mind="bob")
    world.add([record("cy", f"{EX}a", f"{EX}open", "true"), record("cy", "pt", "weight", "70 kg")])
    world.set("pt", "weight", {"value": 70000, "unit": "g"})
    full, bare = exports(world)
    assert findings(by_oxigraph(bare)) == findings(full)
    assert world.query("SELECT * { ?fact a tom:Fact ; tom:predicate <https://schema.org/name> }")[1]


# Graphs as people write them

MARIA = 'ex:a s:birthDate "{}"^^xsd:date ; s:name "Maria"@es ; s:address [ s:postalCode "10115" ] .'


@pytest.mark.parametrize("ontology", [[], ["--ontology", CATALOGUE / "schema.ttl"]])
def test_only_the_birth_date_is_wrong(tmp_path, ontology):
    (facts := tmp_path / "facts.ttl").write_text(PREFIXES + MARIA.format("1950-02-01"))
    (bob := tmp_path / "bob.ttl").write_text(PREFIXES + MARIA.format("1960-02-01"))
    options = "--facts", facts, "--beliefs", f"bob={bob}", *ontology
    source = json.dumps({"EntityID": "z", "Proposition": "x"})
    conflicts = json.loads(run("conflicts", "-", *options, "--json", stdin=source).stdout)
    assert [(c["kind"], c["predicate"]) for c in conflicts] == [
        ("false-belief", f"{SCHEMA}birthDate")
    ]


def test_an_ontologys_own_terms_are_not_reality():
    world = World()
    world.add_ontology(CATALOGUE / "schema.ttl")
    world.add_ontology(
        f"{PREFIXES} ex:Size rdfs:subClassOf s:Enumeration . ex:small a ex:Size ."
        ' ex: a owl:Ontology ; ex:by [ s:name "Ann" ] . ex:rex a s:Person .'
    )
    assert {answer.subject for answer in world.mind().beliefs()} == {f"{EX}rex"}


@pytest.mark.parametrize(
    ("real", "believed", "are_one"),
    [
        ("[ ex:n 1 ; ex:in [ ex:m 2.0 ] ]", '[ ex:in [ ex:m "2" ] ; ex:n 1 ]', True),
        ("[ ex:in [ ex:m 2 ] ]", "[ ex:in [ ex:m 3 ] ]", False),
        ("(1 2 3)", "(1 2 3)", True),
        ("(1 2 3)", "(1 3 2)", False),
        ("[]", "[]", True),
        (
            "_:x . _:x ex:to [ ex:n 1 ; ex:to _:x ]",
            "_:y . _:z ex:to _:y ; ex:n 1 . _:y ex:to _:z",
            True,
        ),
        ("_:x . _:x ex:to [ ex:n 1 ; ex:to _:x ]", "_:x . _:x ex:to [ ex:n 2 ; ex:to _:x ]", False),
    ],
)
def test_blank_nodes_are_one_value_if_their_content_is(real, believed, are_one):
    world = World()
    world.add(f"{PREFIXES} ex:b ex:q [ ex:other 0 ] . ex:a ex:p {real} .", mind=())
    world.add(f"{PREFIXES} ex:a ex:p {believed} .", mind="bob")
    values = {mind.about(f"{EX}a", f"{EX}p").value for mind in (world.mind(), world.mind("bob"))}
    assert (len(values) == 1) == are_one


def test_two_unknown_values_are_not_taken_for_one():
    world = World()
    world.add(f"{PREFIXES} ex:a ex:mother [] . ex:b ex:mother [] .", mind=())
    assert len({answer.value for answer in world.mind().beliefs()}) == 2


def test_a_translation_does_not_make_a_property_many_valued():
    world = World()
    world.add(f'{PREFIXES} ex:a s:birthPlace "Rome"@en, "Roma"@it ; ex:p "x" .', mind=())
    world.add(f'{PREFIXES} ex:a s:birthPlace "Milan"@en ; ex:p "y" .', mind="bob")
    assert sorted(wrong(world)) == [("false-belief", "birthPlace"), ("possible-clash", "p")]


@pytest.mark.parametrize(
    ("axioms", "kind"),
    [
        ("ex:p a owl:FunctionalProperty", "false-belief"),
        ("ex:C rdfs:subClassOf [ owl:onProperty ex:p ; owl:maxCardinality 1 ]", "false-belief"),
        ('[] owl:onProperty ex:p ; owl:cardinality "1"^^xsd:nonNegativeInteger', "false-belief"),
        (
            "[] owl:onProperty ex:p ; owl:maxQualifiedCardinality 1 ; owl:onClass ex:C",
            "possible-clash",
        ),
        ("[] owl:onProperty ex:p ; owl:maxCardinality 2", "possible-clash"),
        ("ex:p a owl:ObjectProperty ; rdfs:comment 'p'", "possible-clash"),
        ("ex:p a owl:TransitiveProperty", None),
        ("ex:q rdfs:subPropertyOf ex:p", None),
    ],
)
def test_how_many_values_an_ontology_gives_a_property(axioms, kind):
    world = World()
    world.add_ontology(f"{PREFIXES} {axioms} .")
    world.add(f"{PREFIXES} ex:a ex:p ex:b .", mind=())
    world.add(f"{PREFIXES} ex:a ex:p ex:c .", mind="bob")
    assert wrong(world) == ([(kind, "p")] if kind else [])


def test_a_header_is_no_belief():
    world = World()
    header = '<> a owl:Ontology ; owl:imports ex:zoo ; ex:by [ s:name "Bob" ] .'
    world.add(f"{PREFIXES} {header} ex:rex ex:age 3 .", mind="bob")
    assert [answer.subject for answer in world.mind("bob").beliefs()] == [f"{EX}rex"]


@pytest.mark.parametrize("ontology", [None, "ex:Orca rdfs:subClassOf ex:Whale ."])
def test_bob_may_think_that_whales_are_fish(ontology):
    world, kind = World(), "ex:Orca" if ontology else "ex:Whale"
    if ontology:
        world.add_ontology(PREFIXES + ontology)
    for who in "ann", "bob":
        world.add(f"{PREFIXES} ex:willy a {kind} .", mind=who)
    world.add(f"{PREFIXES} ex:Whale a owl:Class ; rdfs:subClassOf ex:Fish .", mind="bob")
    assert world.who_believes(f"{EX}willy", "rdf:type", f"{EX}Fish") == ["bob"]
    assert "Whale" in world.mind("bob").believes(f"{EX}willy", "rdf:type", f"{EX}Fish").why


def test_relative_iris_show_no_path_and_two_files_share_them(tmp_path):
    world = World()
    for name, mind in ("facts.ttl", ()), ("bob.ttl", "bob"):
        (tmp_path / name).write_text("<#me> <likes> <../tea> .")
        world.add(tmp_path / name, mind=mind)
    assert [each["TruthValue"] for each in world.records()] == ["true"]
    assert "file:" not in world.export() and tmp_path.name not in world.export()


def test_a_catalogue_and_a_feed_differ_only_on_one_price():
    world = World(contexts={"https://schema.org/": CATALOGUE / "context.jsonld"})
    world.add_ontology(CATALOGUE / "schema.ttl")
    world.add(CATALOGUE / "shop.json", mind=())
    world.add(CATALOGUE / "feed.jsonld", mind="feed")
    [conflict] = world.conflicts()
    assert (conflict.kind, conflict.predicate) == ("false-belief", f"{SCHEMA}price")
    assert conflict.subject.endswith("/p/stool#offer")


def test_the_commands_take_a_copy_of_a_context(tmp_path):
    store, copy = tmp_path / "w.tom", f"https://schema.org={CATALOGUE / 'context.jsonld'}"
    adding = "add", store, CATALOGUE / "shop.json", "--mind", "reality"
    assert "--context" in run(*adding).stderr
    assert run(*adding, "--context", copy).returncode == 0
    beliefs = "--beliefs", f"feed={CATALOGUE / 'feed.jsonld'}"
    assert "85.00" in run("conflicts", store, *beliefs, "--context", copy).stdout


def test_contexts_may_name_each_other_but_not_for_ever():
    def added(contexts, context):
        world, document = World(contexts=contexts), {"@context": context, "@id": f"{EX}a", "n": 1}
        world.add(io.BytesIO(json.dumps(document).encode()), format="jsonld", mind=())
        return [answer.predicate for answer in world.mind().beliefs()]

    copies = {"urn:a": {"@context": ["urn:b"]}, "urn:b": {"@vocab": EX}}
    assert added(copies, "urn:a") == added(copies, {"@import": "urn:b"}) == [f"{EX}n"]
    with pytest.raises(LimitError, match="too many times"):
        added(copies | {"urn:b": {"@context": ["urn:a"]}}, "urn:a")
    with pytest.raises(InputError, match="nothing is fetched"):
        added(copies, ["urn:a", "urn:c"])
    with pytest.raises(InputError, match=r"missing\.jsonld: cannot be read"):
        World(contexts={"urn:a": "missing.jsonld"})


# Rules and axioms


def holding(value):
    """A world in which `a` has this value: Turtle if it is bytes, and otherwise JSON."""
    world = World()
    if isinstance(value, bytes):
        world.add(f"{PREFIXES} name:a pred:p {value.decode()} .", mind=())
    else:
        world.set("a", "p", value)
    return world


@pytest.mark.parametrize(
    ("where", "fits", "misfits"),
    [
        ("?x pred:p 37.5", [37.5, "37.5", b"37.50", b"3.75e1", "37.5 °C"], [37.6]),
        ("?x pred:p -1.5", [-1.5], [1.5]),
        ("?x pred:p ?v FILTER (?v -1.5 = 1 && ?v<3&&?v>2)", [2.5, b"2.50"], [-0.5]),
        ("VALUES (?u ?v) { (1 -1.5) } ?x pred:p ?v", [-1.5], [1]),
        ("?x pred:p ?v FILTER (?v > 1e19)", [1e20, b"1e20"], [1e18]),
        ("?x pred:p 1e20", [1e20], [1e19]),
        ("?x pred:p ?v FILTER (?v > 6)", [b'"7"^^xsd:byte', "7", {"value": 7, "unit": "mg"}], [6]),
        (
            '?x pred:p ?v FILTER (?v < "2000-01-01"^^xsd:date)',
            ["1990-05-01", b'"1990-05-01"^^xsd:date'],
            ["2001-01-01"],
        ),
        ('?x pred:p "2026-03-01T10:00:00Z"^^xsd:dateTime', ["2026-03-01T11:00:00+01:00"], ["x"]),
        ('?x pred:p ?v FILTER (?v = "PT1H"^^xsd:duration)', [b'"PT60M"^^xsd:duration'], ["x"]),
        ('?x pred:p "70 kg"', ["70000 g", {"value": 70, "unit": "kg"}], ["70 g"]),
        ('?x pred:p ?v FILTER (LANG(?v) = "es")', [b'"hola"@es'], [b'"hola"@it', "hola"]),
        ('?x pred:p ""', [b'""'], ["x"]),
        ("?x pred:p name:friday", ["Friday", b'"friday"'], ["monday"]),
        ("?x pred:p name:101", ["101", 101], ["102"]),
        ('?x pred:p ?v FILTER (REGEX(?v, "^two # \\\\n"))', [b'"two # \\nlines"'], [b'"two"']),
    ],
)
def test_a_rule_matches_a_value_by_its_meaning(where, fits, misfits):
    for value in *fits, *misfits:
        world = holding(value)
        world.add_rule(f"CONSTRUCT {{ ?x a name:hit }} WHERE {{ {where} }}")
        assert bool(world.mind().believes("a", "is", "hit")) == (value in fits), value


@pytest.mark.parametrize(
    ("base", "prologue", "where"),
    [
        ("urn:tom-graph:", "", "?x pred:pet/tom:is name:dog"),
        ("urn:tom-graph:", "BASE <urn:tom-graph:predicate/>", "?x <pet> ?y"),
        (EX, f"BASE <{EX}> PREFIX p: <predicate/>", "?x p:pet <name/101>"),
        (
            "urn:tom-graph:",
            "PREFIX a: <urn:tom-graph:name/> #construct{\nPREFIX construct: <urn:tom-graph:name/>",
            "?x pred:pet a:101 . construct:101 a ?kind",
        ),
    ],
)
def test_a_rule_may_spell_its_iris_in_any_way(base, prologue, where):
    world = World(base=base)
    world.set("ann", "pet", "101"), world.set("101", "is", "dog")
    world.add_rule(f"{prologue} CONSTRUCT {{ ?x a name:keeper }} WHERE {{ {where} }}")
    assert world.mind().believes("ann", "is", "keeper")


def test_a_conclusion_keeps_the_literal_of_its_premise_or_of_its_rule():
    world = World()
    world.add(EVERY_LITERAL, mind=())
    world.set(f"{EX}a", f"{EX}p", {"value": 5, "unit": "mg"})
    world.add_rule(f"CONSTRUCT {{ <{EX}b> ?p ?v ; pred:tax -0.190 }} WHERE {{ <{EX}a> ?p ?v }}")
    text = world.export(format="turtle")
    tax = triples_on(f"{EX}b", f"{PREFIXES} ex:b pred:tax -0.190 .")
    assert triples_on(f"{EX}b", text) == triples_on(f"{EX}a", text) | tax


@pytest.mark.parametrize(("value", "held"), [('"red"', "red"), ("name:red", b'"red"'), ("5.0", 5)])
def test_has_value_goes_by_meaning(value, held):
    world = holding(held)
    restriction = f"[ owl:onProperty pred:p ; owl:hasValue {value} ]"
    world.add_ontology(f"{PREFIXES} name:hit owl:equivalentClass {restriction} .")
    assert world.mind().believes("a", "is", "hit")


# Shapes


@pytest.mark.parametrize(
    ("constraints", "fits", "misfits"),
    [
        ("sh:datatype xsd:decimal", [b"19.90", b"5.0", 19.9, 20, "19.90"], [b"5", "cheap"]),
        ("sh:datatype xsd:double", [b"5.0e0", 5.5], [b"5.5"]),
        ("sh:datatype xsd:integer", [b"5", 5, 5.0, "5"], [5.5, True]),
        ("sh:datatype xsd:unsignedInt", [b'"5"^^xsd:unsignedInt', 5], [b"5", -5]),
        ("sh:datatype xsd:string", [b'""', "red", "10115", "2026-03-14"], [5, b"5"]),
        ("sh:minInclusive 19.99", [19.99, b"19.99", b"19.99e0", "19.99", "19.99 EUR"], [19.98]),
        ("sh:maxInclusive 19.99e0", [19.99, b"19.99", 19], [20]),
        ("sh:maxExclusive 19.99", [19.98], [19.99, b"19.99e0"]),
        ("sh:in (1.50 2 'red' name:blue)", [1.5, b"1.5", 2.0, "red", b'"red"', "blue"], [3, "x"]),
        ("sh:hasValue '2026-03-14'^^xsd:date", ["2026-03-14", b"'2026-03-14'^^xsd:date"], ["x"]),
        ("sh:hasValue 'hola'@es", [b"'hola'@es"], [b"'hola'@it"]),
        ("sh:languageIn ('es')", [b"'hola'@es"], [b"'ciao'@it"]),
        (
            "sh:minInclusive '2000-01-01'^^xsd:date",
            ["2000-01-01", b"'2001-01-01'^^xsd:date"],
            ["1999-12-31"],
        ),
        (
            "sh:maxInclusive '2026-03-01T10:00:00'^^xsd:dateTime",
            ["2026-03-01T10:00:00", b"'2026-02-01T10:00:00Z'^^xsd:dateTime"],
            ["2026-03-01T10:00:01Z"],
        ),
        (
            "sh:or ([ sh:datatype xsd:date ] [ sh:datatype xsd:string ])",
            ["2026-03-14", "soon"],
            [1],
        ),
        ("sh:pattern '^0'", ["007", b"007"], ["7"]),
        ("sh:nodeKind sh:IRI", ["101", b"ex:a"], [b"'a'"]),
        ("sh:class s:ItemAvailability", [b"s:InStock"], [b"s:True"]),
    ],
)
def test_a_shape_judges_the_value_and_not_its_spelling(constraints, fits, misfits):
    shapes = (
        f"{PREFIXES} [] sh:targetNode name:a ; sh:property [ sh:path pred:p ; {constraints} ] ."
    )
    for values, count in (fits, 0), (misfits, 1):
        for value in values:
            world = holding(value)
            world.add_ontology(CATALOGUE / "schema.ttl")
            assert len(world.breaches(shapes)) == count, value


# MPAI


@pytest.mark.parametrize("form", ["table", "schema"])
@pytest.mark.parametrize("trace", [{}, {"Trace": {"Origin": "nurse", "Timestamp": "2026-03-01"}}])
def test_the_trace_says_that_the_engine_changed_a_status(form, trace):
    world, copy = World(), World()
    given = {"EpistemicStatus": "believed", "Temporal": {"ObservedAt": "2026-03-01"}} | trace
    world.add(record("bob", "pt", "ward", "east") | given)
    assert world.records()[0].get("Trace") == trace.get("Trace")
    world.set("pt", "ward", "west", at="2026-03-02T08:00:00Z")
    assert world.records()[0]["Trace"] == {
        "Origin": "urn:tom-graph:engine",
        "Operation": "revise",
        "Rationale": "The record was given as believed, and is false-belief.",
        "Timestamp": "2026-03-02T08:00:00Z",
    }
    assert world.add(world.records(form=form)).added == 0
    copy.add(world.records(form=form))
    [restored] = copy.records()
    assert (restored["EpistemicStatus"], restored.get("Trace")) == ("believed", trace.get("Trace"))
    assert read_back(world.export(), "trig").records() == world.records()


def test_so_does_the_exchange_metadata_of_a_record_in_the_schema_form():
    world, copy, source = World(), World(), [{"AIMID": "nurse"}]
    metadata = {
        "Header": "PTF-DEM-V1.0",
        "DataID": "k",
        "DataType": "MMC-EKN-V2.5",
        "Source": source,
    }
    claim = record("bob", "pt", "located_in", "east")["Proposition"]
    given = {"Entity": {"ID": "bob"}, "Proposition": claim, "EpistemicStatus": "believed"}
    world.add(given | {"DataXMData": metadata})
    world.set("pt", "located_in", "west")
    assert world.records()[0]["DataXMData"]["Source"] == [{"AIMID": "urn:tom-graph:engine"}]
    assert world.add(world.records()).added == 0
    copy.add(world.records())
    assert copy.records()[0]["DataXMData"]["Source"] == source


@pytest.mark.parametrize(
    ("predicate", "value", "more", "words"),
    [
        ("allergicTo", "penicillin", {}, "pt is allergicTo: penicillin"),
        ("allergicTo", "latex", {"Negated": True}, "pt is not allergicTo: latex"),
        ("dose", 5, {"Unit": "mg"}, "pt is dose: 5 mg"),
        ("located_in", "ward", {}, "pt located_in ward"),
    ],
)
def test_mpais_own_fields_say_the_whole_proposition(predicate, value, more, words):
    world, copy = World(), World()
    world.add(record("bob", "pt", predicate, value, **more))
    [official] = world.records(form="schema")
    claim = official["Proposition"]
    assert " ".join(claim[key] for key in ("Subject", "PredicateClass", "Object")) == words
    assert world.add(official).added == 0
    claim["Object"] = claim["Object"].replace(str(value), "6")
    copy.add(official)
    assert copy.records()[0]["Proposition"]["Object"] == "6"
