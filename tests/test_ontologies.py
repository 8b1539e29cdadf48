import random

import owlrl
import pytest
import rdflib

from tom_graph import InputError, TomGraphError, World

EX = "http://example.org/"
TYPE = str(rdflib.RDF.type)
SAME_AS = str(rdflib.OWL.sameAs)
PREFIXES = f"""@prefix ex: <{EX}> . @prefix : <urn:tom-graph:name/> .
@prefix pred: <urn:tom-graph:predicate/> . @prefix tom: <urn:tom-graph:vocab#> .
@prefix owl: <{rdflib.OWL}> . @prefix rdfs: <{rdflib.RDFS}> .
"""
ZOO = f"""{PREFIXES}
:poodle rdfs:subClassOf :dog . :dog rdfs:subClassOf :animal ; owl:disjointWith :cat .
:siamese rdfs:subClassOf :cat . :cat rdfs:subClassOf :animal .
pred:owner a owl:FunctionalProperty ; owl:inverseOf pred:owns .
pred:mother rdfs:subPropertyOf pred:ancestor . pred:ancestor a owl:TransitiveProperty .
"""


def belief(who, subject, predicate, value, **fields):
    claim = {"Subject": subject, "PredicateClass": predicate, "Object": value}
    return {"EntityID": who, "Proposition": claim, **fields}


def inferred(world):
    return [
        r for r in world.records() if r.get("Justifications", [{}])[0].get("type") == "inference"
    ]


@pytest.fixture
def world():
    world = World()
    world.add_ontology(ZOO)
    return world


def test_each_mind_is_closed_on_its_own(world):
    world.agent("bob")
    world.set("rex", "is", "poodle", witnesses=["anne"])
    answer = world.mind("anne").believes("rex", "is", "animal")
    assert answer and answer.answer.status == "known"
    assert [e.type for e in answer.answer.evidence] == ["inference"]
    assert world.mind().believes("rex", TYPE, "animal")
    assert not world.mind("bob").believes("rex", "is", "animal")
    assert not world.mind("anne", "bob").believes("rex", "is", "animal")


def test_premises_in_different_minds_give_nothing(world):
    world.add([belief("anne", "a", "mother", "b"), belief("bob", "b", "mother", "c")])
    assert world.mind("anne").about("a", "ancestor").values == ("b",)
    world.add(belief("anne", "b", "mother", "c"))
    assert set(world.mind("anne").about("a", "ancestor").values) == {"b", "c"}


def test_a_conclusion_goes_with_its_premise(world):
    first = world.set("rex", "owner", "ann", witnesses=["bob"])
    bob = world.mind("bob")
    assert bob.about("ann").value == "rex"
    second = world.set("rex", "owner", "cy", witnesses=["bob"])
    assert bob.about("ann", "owns").status == "unknown"
    assert bob.about("ann", "owns", at=first).value == "rex"
    assert [change.answer.values for change in bob.history("ann", "owns")] == [("rex",), ()]
    assert {a.subject for a in bob.beliefs(at=first)} == {"ann", "rex"}
    world.retract(second)
    assert bob.about("ann", "owns").value == "rex"


def test_a_later_conclusion_replaces_a_belief_and_what_rested_on_it(world):
    world.add(belief("bob", "rex", "owner", "ann"))
    world.add(belief("bob", "cy", "owns", "rex"))
    assert world.mind("bob").about("rex", "owner").value == "cy"
    assert not world.mind("bob").believes("ann", "owns", "rex")


def test_a_functional_property_clashes_and_merges_no_names(world):
    world.add([belief("bob", "rex", "owner", "ann"), belief("bob", "cy", "owns", "rex")])
    assert world.mind("bob").about("rex", "owner").status == "uncertain"
    assert [c.kind for c in world.conflicts()] == ["inconsistency"]
    assert not world.mind("bob").believes("ann", SAME_AS, "cy")


def test_disjointness_is_inherited(world):
    world.set("rex", "is", "poodle", witnesses=[])
    world.add(belief("anne", "rex", "is", "siamese"))
    anne = world.mind("anne")
    assert anne.believes("rex", "is", "siamese").answer.status == "false-belief"
    assert anne.believes("rex", "is", "cat").answer.status == "false-belief"
    assert anne.believes("rex", "is", "animal").answer.status == "believed"


def test_a_conclusion_is_as_weak_as_its_weakest_premise_on_its_best_way(world):
    world.set("a", "mother", "b", witnesses=["anne"])
    world.set("b", "mother", "c", witnesses=["bob"])
    world.tell("bob", "b", "mother", "c", to="anne", confidence=0.7)
    answer = world.mind("anne").believes("a", "ancestor", "c").answer
    assert (answer.evidence[0].strength, answer.confidence) == (0.8, 0.7)
    world.set("a", "ancestor", "d", witnesses=["anne"])
    world.set("d", "ancestor", "c", witnesses=["anne"])
    assert world.mind("anne").believes("a", "ancestor", "c").answer.evidence[0].strength == 1


def test_a_conclusion_can_be_passed_on_and_lied_about(world):
    world.set("rex", "owner", "ann", witnesses=[])
    world.set("ann", "owns", "tom", witnesses=["bob"])
    world.tell("bob", "tom", "owner", "ann", to="cy")
    assert world.mind("cy").about("tom", "owner").status == "known"
    assert world.mind("bob").about("tom", "owner").status == "known"
    world.set("ann", "owns", "kit", witnesses=["bob"])
    world.tell("bob", "kit", "owner", "dee", to="cy")
    assert world.mind("bob").about("kit", "owner").value == "ann"
    assert len(world.lies()) == 1


def test_right_by_luck_is_not_knowledge(world):
    world.set("ann", "owns", "rex", witnesses=["bob"])
    world.set("cy", "owns", "rex", witnesses=[])
    world.set("ann", "owns", "rex", witnesses=[])
    answer = world.mind("bob").about("rex", "owner")
    assert (answer.value, answer.status) == ("ann", "believed")


def test_nor_is_it_when_a_clashing_conclusion_came_and_went_with_its_premise(world):
    world.set("rex", "owner", "ann", witnesses=["bob"])
    world.set("cy", "owns", "rex", witnesses=[])
    world.set("cy", "owns", "rex", negated=True, witnesses=[])
    answer = world.mind("bob").about("rex", "owner")
    assert (answer.value, answer.status) == ("ann", "believed")


def test_a_mind_can_decline_a_conclusion(world):
    world.add(
        [belief("pat", "rex", "is", "dog"), belief("pat", "rex", "is", "animal", Belief=False)]
    )
    assert not world.mind("pat").believes("rex", "is", "animal")


@pytest.mark.parametrize("same", [SAME_AS, "same_as"])
def test_minds_are_opaque(same):
    world = World()
    world.set("superman", "can", "fly", witnesses=["lois"])
    world.set("clark", "located_in", "office", witnesses=["lois"])
    world.set("superman", "located_in", "sky", witnesses=["lois"])
    world.set("prize", "winner", "clark", witnesses=[])
    world.add(belief("lois", "prize", "winner", "superman"))
    world.set("clark", same, "superman", witnesses=[])
    lois = world.mind("lois")
    assert world.mind().believes("clark", "can", "fly")
    assert not lois.believes("clark", "can", "fly")
    assert lois.about("clark").status == "false-belief"
    assert lois.about("prize").status == "believed"
    assert not lois.believes("prize", "winner", "clark")
    world.set("superman", same, "clark", witnesses=["lois"])
    assert lois.believes("clark", "can", "fly").answer.status == "known"
    assert lois.about("clark").value == lois.about("superman").value == "sky"
    assert lois.about("prize").value == "superman"
    assert lois.believes("prize", "winner", "clark")
    assert not world.false_beliefs()


def test_what_an_ontology_says_of_individuals_is_known_to_nobody():
    world, text = World(), f"{ZOO} :clark owl:sameAs :superman . :superman a :dog ."
    world.agent("lois")
    world.add_ontology(text)
    assert world.mind().believes("clark", "is", "animal")
    assert world.mind("lois").beliefs() == []
    assert world.add_ontology(text).added == 0


def test_a_graph_as_facts_or_beliefs(tmp_path):
    (tmp_path / "zoo.ttl").write_text(PREFIXES + "ex:Dog rdfs:subClassOf ex:Animal .")
    facts = tmp_path / "facts.ttl"
    facts.write_text(PREFIXES + 'ex:rex a ex:Dog ; ex:age 3 ; ex:likes ex:a, "bones", [ ex:n 1 ] .')
    world = World()
    world.add_ontology(tmp_path / "zoo.ttl")
    world.add(facts, mind=())
    world.add(rdflib.Graph().parse(data=PREFIXES + "ex:rex ex:age 4 ; a ex:Dog ."), mind=("a", "b"))
    assert len(world.mind().about(EX + "rex", EX + "likes").values) == 3
    assert world.mind("a", "b").about(EX + "rex", EX + "age").status == "false-belief"
    assert world.mind("a").beliefs() == []
    rows = world.query(f"SELECT ?g {{ GRAPH ?g {{ <{EX}rex> a <{EX}Animal> }} }}")
    assert len(list(rows)) == 2
    assert world.conflicts() == []


def test_is_and_rdf_type_are_one_predicate(world):
    world.add(PREFIXES + ":rex a :cat .", mind=())
    world.add(belief("anne", "rex", "is", "dog"))
    assert world.mind("anne").about("rex").status == "false-belief"


def test_two_facts_of_one_graph_contest_a_functional_property(world):
    world.add(PREFIXES + ":rex pred:owner :ann, :cy .", mind=())
    assert [c.kind for c in world.conflicts()] == ["contested-fact"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w: w.add(ZOO, mind="lois"), "add_ontology"),
        (lambda w: w.add_ontology(PREFIXES + ":a pred:b :c ."), "mind="),
        (lambda w: w.add_ontology(PREFIXES + ":a :b"), "ontology:4"),
        (lambda w: w.add_ontology("missing.ttl"), "missing.ttl"),
        (lambda w: w.add([{"event": "leave"}], mind=()), "Give a path"),
        (lambda w: w.add({"declare": "ontology", "name": "x", "text": "no"}), "not valid"),
        (lambda w: w.enter("a", "room", scenario="*"), "every scenario"),
    ],
)
def test_bad_input_stores_nothing(call, message):
    world = World()
    with pytest.raises(InputError, match=message):
        call(world)
    assert world.position == 0


def test_scope_history_and_retraction(tmp_path):
    with World(tmp_path / "w.tom") as world:
        world.scenario("a").add(belief("x", "rex", "is", "dog"))
        before = world.position
        supposed = world.what_if(ontology=ZOO)
        assert supposed.scenario("a").mind("x").believes("rex", "is", "animal")
        assert not inferred(world)
        (id,) = world.add_ontology(ZOO).ids
        world.scenario("b").add(belief("x", "rex", "is", "cat"))
        world.scenario("b").add_ontology(PREFIXES + ":animal rdfs:subClassOf :mortal .")
    with World(tmp_path / "w.tom") as world:
        assert [view.name for view in world.scenarios()] == ["a", "b"]
        assert (len(inferred(world.scenario("a"))), len(inferred(world))) == (1, 3)
        assert not inferred(world.as_of(before))
        world.retract(id)
        assert not inferred(world)
        world.add_ontology(ZOO)
        assert len(inferred(world)) == 3


def test_a_hidden_premise_gives_a_reader_nothing(world):
    world.add(belief("anne", "a", "mother", "b", Governance={"access": "private"}))
    world.add(belief("anne", "b", "mother", "c"))
    assert world.as_reader("anne").mind("anne").believes("a", "ancestor", "c")
    assert not world.as_reader().mind("anne").believes("a", "ancestor", "c")
    assert all("Governance" in r for r in inferred(world) if r["Proposition"]["Subject"] == "a")


def test_a_large_ontology_is_split_and_another_base_is_understood():
    base = "https://example.org/game/"
    lines = (f"<{base}name/c{n}> rdfs:subClassOf <{base}name/c{n // 2}> ." for n in range(1, 4000))
    world = World(base=base)
    assert len(world.add_ontology(PREFIXES + "\n".join(lines)).ids) > 1
    world.add(belief("x", "it", "is", "c3999"))
    assert len(world.mind("x").about("it").values) == 13


def test_queries_follow_new_axioms_and_premises():
    world, query = World(), "ASK { GRAPH mind:x { name:a pred:ancestor name:c } }"
    world.add(belief("x", "a", "mother", "b"))
    assert not world.query(query)
    world.add_ontology(ZOO)
    assert not world.query(query)
    world.add(belief("x", "b", "mother", "c"))
    assert world.query(query)


def random_items(rng, count):
    names, agents = ["a", "b", "c", "d"], ["x", "y"]
    for _ in range(count):
        predicate = rng.choice(["is", "owner", "owns", "mother", "mother", "same_as"])
        value = rng.choice(["poodle", "cat", "animal"] if predicate == "is" else names)
        claim = {"subject": rng.choice(names), "predicate": predicate, "object": value}
        yield rng.choice(
            [
                {"event": "set", **claim, "witnesses": rng.sample(agents, rng.randint(0, 2))},
                {"event": "tell", **claim, "speaker": "x", "to": ["y"]},
                belief(rng.choice(agents), *claim.values()),
            ]
        )


def outlook(world):
    minds = [world.mind(*chain) for chain in ((), ("x",), ("y",), ("x", "y"))]
    answers = (answer for mind in minds for answer in mind.beliefs())
    return [(a.mind, a.subject, a.predicate, sorted(a.values), a.status) for a in answers]


@pytest.mark.parametrize("seed", range(12))
def test_questions_on_the_way_and_a_round_trip_change_no_answer(seed, tmp_path):
    asked, fresh, copy = World(), World(), World()
    for world in asked, fresh:
        world.add_ontology(ZOO)
        world.add([{"declare": "agent", "name": name} for name in "xy"])
    for item in random_items(random.Random(seed), 9):
        asked.add(item)
        fresh.add(item)
        outlook(asked)
    assert outlook(asked) == outlook(fresh)
    asked.scenario().export(tmp_path / "out.trig")
    copy.add(tmp_path / "out.trig")
    assert outlook(copy) == outlook(fresh)
    assert asked.add(tmp_path / "out.trig").added == 0


EVERY_KIND = f"""{PREFIXES}
ex:A rdfs:subClassOf ex:B . ex:C owl:equivalentClass ex:D . ex:p rdfs:subPropertyOf ex:q .
ex:q a owl:TransitiveProperty ; rdfs:domain ex:C . ex:r owl:inverseOf ex:p ; rdfs:range ex:E .
ex:s a owl:SymmetricProperty ; owl:equivalentProperty ex:t .
ex:u owl:propertyChainAxiom (ex:p ex:s) .
ex:F owl:equivalentClass [ owl:intersectionOf (ex:B ex:D) ] . ex:G owl:unionOf (ex:A ex:E) .
ex:H owl:equivalentClass [ owl:onProperty ex:s ; owl:someValuesFrom ex:B ] .
ex:A rdfs:subClassOf [ owl:onProperty ex:t ; owl:allValuesFrom ex:I ] .
ex:J owl:equivalentClass [ owl:onProperty ex:v ; owl:hasValue ex:n0 ] .
"""


@pytest.mark.parametrize("seed", range(8))
def test_conclusions_are_owlrls_and_their_premises_suffice(seed):
    rng, ex, graph = random.Random(seed), rdflib.Namespace(EX), rdflib.Graph()
    nodes = [ex[f"n{n}"] for n in range(4)]
    for _ in range(4):
        graph.add((rng.choice(nodes), ex[rng.choice("pqrstv")], rng.choice(nodes)))
        graph.add((rng.choice(nodes), rdflib.RDF.type, ex[rng.choice("ACFJ")]))

    def conclusions(source):
        world = World()
        world.add_ontology(EVERY_KIND)
        world.add(source, mind="x")
        answers = world.mind("x").beliefs()
        return world, {(a.subject, a.predicate, value) for a in answers for value in a.values}

    world, ours = conclusions(graph)
    whole = graph + rdflib.Graph().parse(data=EVERY_KIND)
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(whole)
    theirs = {tuple(map(str, t)) for t in whole if t[0] in nodes and t[2].startswith(EX)}
    assert ours == {triple for triple in theirs if triple[1] != SAME_AS}

    reasoner = world._scope.reasoner()
    for subject, predicate, value in rng.sample(sorted(ours), 6):
        now = reasoner.instant()
        stance = reasoner.minds.timeline(("x",), (subject, predicate, ""), now).find(
            value, False, now
        )
        premises = rdflib.Graph()
        inference = stance.grounds[0].inference
        for each in inference.premises if inference else [stance]:
            claim = each.proposition
            premises.add(tuple(map(rdflib.URIRef, (claim.subject, claim.predicate, claim.object))))
        assert (subject, predicate, value) in conclusions(premises)[1]


def test_a_read_only_view_takes_no_ontology():
    with pytest.raises(TomGraphError, match="read-only"):
        World().as_reader().add_ontology(ZOO)


def test_a_query_follows_an_ontology_added_to_the_world():
    world, query = World(), "ASK { GRAPH mind:x { name:rex tom:is name:animal } }"
    world.add(belief("x", "rex", "is", "dog"))
    assert not world.query(query)
    world.add_ontology(ZOO)
    assert world.query(query)


EDITED = f"""{PREFIXES}
ex:eats a owl:ObjectProperty ; rdfs:subPropertyOf owl:topObjectProperty .
ex:P17 a owl:FunctionalProperty ; rdfs:label "keeper"@en , "custode"@it .
ex:Eater owl:equivalentClass [ owl:onProperty ex:eats ; owl:someValuesFrom ex:Fish ] .
ex:Q1 a owl:NamedIndividual ; ex:eats ex:Nemo ; rdfs:label "Willy" , "Guglielmo"@it .
ex:Nemo a ex:Fish , [ a owl:Restriction ; owl:onProperty ex:P17 ; owl:hasValue ex:Q1 ] .
"""


def test_an_ontology_as_an_editor_saves_it():
    world = World()
    world.add_ontology(EDITED)
    assert world.mind().about(f"{EX}Nemo", f"{EX}P17").value == f"{EX}Q1"
    assert not [each for each in world.mind().beliefs() if "topObjectProperty" in each.predicate]


def test_sentences_take_an_ontologys_labels_or_local_names():
    world = World()
    world.add_ontology(EDITED)
    assert world.mind().about(f"{EX}Q1", TYPE).why.sentences()[-2:] == [
        "By Eater equivalentClass (eats some Fish), it follows that Willy is Eater.",
        "So Willy is Eater.",
    ]
    why = world.mind().about(f"{EX}Nemo", f"{EX}P17").why
    assert why.sentences()[-1] == "So the keeper of Nemo is Willy."
    assert "custode di Nemo è Guglielmo" in why.text("it-CH")
    world.label(f"{EX}Q1", "the orca")
    assert str(world.mind().about(f"{EX}Q1", TYPE).why).endswith("So the orca is Eater.")


def test_rdf_type_may_be_written_short(world):
    world.add([belief("anne", "rex", "rdf:type", kind) for kind in ("poodle", "pet")])
    assert world.mind("anne").believes("rex", "rdf:type", "animal").answer.status == "believed"
