"""An excerpt answers as the whole index does, and either follows the journal as a new one would."""

from itertools import islice
from random import Random

import pytest

from benchmarks import workloads
from tests.random_worlds import AGENTS, grow, random_world
from tom_graph import LimitError, Reader, World
from tom_graph.engine import view
from tom_graph.reasoning.sparql import snapshots
from tom_graph.sparql import index, querying, sources
from tom_graph.sparql.pieces import ScenarioQuads

EVERYTHING = "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }"


def seeds(quick, long):
    return [*range(quick), *(pytest.param(n, marks=pytest.mark.long) for n in range(quick, long))]


def rows(world, query, **options):
    return sorted(map(repr, world.query(query, **options)))


def quads(world):
    return set(world.query(EVERYTHING, depth=1).serialize("tsv").splitlines())


def whole(world, queries, monkeypatch, **options):
    """From a new index of everything."""
    with monkeypatch.context() as patched:
        patched.setattr(querying, "excerpt_for", lambda *_: None)
        patched.setattr(querying, "indexes_of_views", {})
        return {query: rows(world, query, **options) for query in queries}


@pytest.fixture
def patches(monkeypatch):
    """The runs that have been replaced. Each subject is a run, and no query is given the whole."""
    made, patch = [], ScenarioQuads.patch
    monkeypatch.setattr(ScenarioQuads, "patch", lambda *args: made.extend(args[1]) or patch(*args))
    monkeypatch.setattr(view, "_STANCES_IN_A_BATCH", 5)
    monkeypatch.setattr(sources, "_STANCES_IN_A_RUN", 3)
    monkeypatch.setattr(index, "_INDEXES_KEPT", 200)
    monkeypatch.setattr(index.Indexes, "prefers_whole", lambda *_: False)
    return made


@pytest.mark.parametrize("seed", seeds(2, 30))
def test_patching_gives_the_graph_of_a_fresh_index(seed, patches, monkeypatch):
    if seed % 5 == 0:
        monkeypatch.setattr(snapshots, "IN_MEMORY_BYTES", 1)
    world = World()
    world.add({"EntityID": "ann", "Proposition": f"thing{n} is lost"} for n in range(30))
    for _ in grow(world, Random(seed), 12, records=0.5, dated=True):
        fresh = world.as_of(world.position)
        assert quads(world) == quads(fresh)
    assert patches


RECORD = "?r tom:status ?status ; tom:subject ?s ; tom:object ?o"
FALSE = "?r tom:status tom:status-false-belief"
OF_MINDS = [
    "SELECT * { GRAPH mind:ann { ?s tom:locatedIn ?o } }",
    "SELECT * { GRAPH mind:ann:bob:ann { ?s tom:locatedIn|tom:is|pred:day|pred:quirk ?o } }",
    "SELECT * { GRAPH ?g { name:key tom:locatedIn ?o } ?g tom:depth 1 }",
    f"SELECT * {{ GRAPH mind:ann {{ {RECORD} ; tom:id ?id ; prov:wasDerivedFrom ?event }} }}",
    f"SELECT * {{ ?g tom:depth 1 ; rdfs:label ?who . GRAPH ?g {{ {RECORD} }} }}",
    f"SELECT * {{ ?g tom:holder name:bob . GRAPH ?g {{ {RECORD} ; tom:truthValue ?truth }} }}",
    f"SELECT * {{ {FALSE} ; tom:subject name:key ; tom:mind/rdfs:label ?who }}",
    "SELECT * { GRAPH ?g { ?r a tom:Knowledge ; tom:confidence ?c ; tom:belief ?b ;"
    " tom:justification [ tom:source ?e ; tom:strength ?n ] OPTIONAL { ?r tom:ended ?over } } }",
    f"SELECT * {{ GRAPH mind:cy {{ {FALSE} ; tom:explanation/tom:text ?why }} }}",
    "SELECT * { ?c a tom:Conflict ; tom:conflictKind tom:kind-false-belief ; tom:note ?note ;"
    " tom:camp [ tom:heldBy/rdfs:label ?who ; tom:restsOn ?record ] }",
    "SELECT * { ?e a tom:TellEvent ; tom:speaker ?who ; tom:accepted/tom:order ?n }",
    "SELECT * { ?r tom:firstMoment ?first ; tom:subject ?s OPTIONAL { ?r tom:endMoment ?end } }",
    "statuses",
    "false-beliefs",
    "hearsay",
    "whereabouts",
    "disagreements",
]
EXCERPTED = [
    *OF_MINDS,
    *querying.saved_queries().keys() - OF_MINDS,
    "SELECT * { GRAPH ?g { name:party pred:day ?d OPTIONAL { name:door tom:is ?o } } }",
    "SELECT * { GRAPH mind:ann { name:key ?p ?o } }",
    "SELECT * { name:key tom:locatedIn ?o }",
    "SELECT * FROM mind:bob FROM mind:cy { ?s tom:locatedIn+ ?o }",
    f"SELECT * FROM mind:bob FROM NAMED mind:cy {{ {RECORD} GRAPH ?g {{ ?s tom:locatedIn ?p }} }}",
    "SELECT * { GRAPH mind:cy { ?s tom:locatedIn ?o }"
    " FILTER NOT EXISTS { GRAPH world:reality { ?s tom:locatedIn ?o } } }",
    "CONSTRUCT { ?s a ?o } WHERE { GRAPH mind:nobody { ?s tom:is ?o } }",
    f"SELECT * {{ GRAPH ?g {{ {RECORD} }} FILTER (?g IN (mind:cy:ann:bob, mind:bob:cy)) }}",
    f"SELECT * {{ VALUES ?s {{ name:key name:door }} {RECORD} . ?status skos:notation ?word }}",
    "SELECT * { GRAPH mind:bob { ?claim tom:subject name:key ; tom:object ?o } }",
    "SELECT * { ?r a tom:Knowledge ; tom:subject name:key ; ?p ?o }",
    "SELECT * { ?r tom:subject name:bag ; tom:conflictEntry/tom:conflictsWith ?other }",
    "SELECT * { ?proof prov:generated [ tom:subject name:hat ] ; tom:missed/rdf:type ?kind }",
    "SELECT * { ?f a tom:Fact ; prov:wasDerivedFrom ?e OPTIONAL { ?e tom:by ?a } }",
    "SELECT * { ?c tom:subject name:key ; tom:conflictKind ?kind ; tom:camp/tom:heldBy ?g }",
    "SELECT * { ?g tom:depth 2 ; rdf:_2 ?agent ; tom:inScenario/tom:eventDepth ?depth }",
    "SELECT * { ?g rdfs:label ?who . GRAPH ?g { ?aim a tom:DesireDeclaration ; tom:object ?o } }",
    "SELECT * { ?thing rdfs:label ?label ; tom:locatedIn ?where }",
    # What is beside a pattern does not always narrow it.
    f"SELECT * {{ {RECORD} OPTIONAL {{ ?r tom:subject name:key ; tom:mind mind:ann }} }}",
    f"SELECT * {{ {RECORD} MINUS {{ {FALSE} ; tom:subject name:key }} }}",
    f"SELECT * {{ {RECORD} {{ ?r tom:subject name:key }} UNION {{ ?r tom:mind mind:ann }} }}",
    f"SELECT * {{ {RECORD} FILTER (?s = name:key || ?s = name:hat) FILTER isIRI(?s = name:key) }}",
    f"SELECT * {{ {RECORD} FILTER (?s = name:key || ?o = name:box) }}",
    f"SELECT * {{ {RECORD} FILTER isLiteral(?s = name:key) name:ann (tom:locatedIn) ?at }}",
    f"SELECT * {{ OPTIONAL {{ {FALSE} }} ?r tom:subject name:party ; tom:status ?status }}",
    f"SELECT * {{ ?g tom:depth 1 {{ name:ann tom:locatedIn ?o"
    f" OPTIONAL {{ {FALSE} ; tom:mind ?g }} }} }}",
    f"SELECT * {{ {{ SELECT ?s (COUNT(*) AS ?n) {{ {RECORD} }} GROUP BY ?s }} ?r tom:mind mind:cy ;"
    " tom:subject ?s ; a tom:Knowledge }",
    f"SELECT ?s (COUNT(*) AS ?n) {{ {RECORD} }} GROUP BY ?s VALUES ?o {{ name:box }}",
]
WHOLE = [
    "SELECT * { GRAPH mind:ann { ?s ?p ?o } }",
    "SELECT * { GRAPH mind:ann { ?s tom:locatedIn* ?o } }",
    "SELECT * { GRAPH mind:ann { ?s !tom:locatedIn ?o } }",
    "SELECT * { GRAPH ?g { OPTIONAL { name:key tom:locatedIn ?o } } }",
    "SELECT * { GRAPH ?g { SELECT ?o { name:key tom:locatedIn ?o } } }",
    "SELECT * { name:key tom:locatedIn ?o . (?a ?b) }",
    "SELECT * { ?s tom:noSuchProperty ?o }",
    "DESCRIBE ?s { GRAPH mind:ann { ?s tom:locatedIn ?o } }",
]


def varied_world(seed):
    rng = Random(seed)
    world = random_world(rng, 36, dated=seed % 2)
    world.add({"declare": "label", "name": "bag", "text": "bolsa", "language": "es"})
    world.tell("ann", "key", "located_in", "jar", to="bob", access="private")
    world.set("party", "day", "mon", witnesses=AGENTS, access="restricted")
    for conflict in world.conflicts()[::5]:
        world.review(conflict, "Seen.")
    if seed % 4 == 1:
        world.desire("bob", "bob", "has", "key")
        world.add({"declare": "directive", "kind": "must-know", "who": "cy", "subject": "key"})
    elif seed % 4 == 2:
        world.add_rule("CONSTRUCT { ?x tom:is ?y } WHERE { ?x pred:quirk ?y }")
        world.tell("cy", "key", "same_as", "hat", to="bob")
    elif seed % 8 == 3:
        world.scenario("other").tell("ann", "key", "located_in", "box", to="cy")
    reader = [None, Reader(), Reader(agent="ann")][seed % 3]
    return world.as_reader(reader) if reader else world


@pytest.mark.parametrize("seed", seeds(4, 72))
def test_an_excerpt_answers_as_the_whole_index_does(seed, patches, monkeypatch):
    world, options = varied_world(seed), [{}, {}, {}, {}, {"depth": 1}][seed % 5]
    expected = whole(world, EXCERPTED, monkeypatch, **options)
    monkeypatch.setattr(index, "QuadSource", None)
    for query in EXCERPTED:
        assert rows(world, query, **options) == expected[query], query
    assert sum(map(bool, expected.values())) > len(expected) / 4


@pytest.mark.parametrize("query", WHOLE)
def test_a_query_that_may_touch_anything_gets_everything(query, monkeypatch):
    monkeypatch.setattr(index, "ExcerptSource", None)
    assert rows(World(), query) == []


@pytest.mark.parametrize("seed", seeds(2, 24))
def test_each_property_is_whole_in_the_excerpt_for_it(seed, patches, monkeypatch):
    """So the table of edges lacks nothing that is lifted."""
    world = varied_world(seed)
    pairs = "SELECT DISTINCT ?p ?type { ?s ?p ?o ; a ?type FILTER isIRI(?type) }"
    found = sorted((row.p, row.type) for row in world.query(pairs, history=True))
    queries = [
        f"SELECT * {{ ?s a <{type}> ; <{p}> ?o OPTIONAL {{ ?o a ?kind }} }}"
        for p, type in Random(seed).sample(found, 25)
    ]
    expected = whole(world, queries, monkeypatch, history=True, depth=2)
    monkeypatch.setattr(index, "QuadSource", None)
    for query in queries:
        assert rows(world, query, history=True, depth=2) == expected[query], query


@pytest.mark.parametrize("seed", seeds(3, 60))
def test_an_excerpt_follows_the_journal(seed, patches, monkeypatch):
    world, rng = World(), Random(seed)
    seen = [world, world.as_reader(Reader()), world, world.as_reader(Reader(agent="ann"))][seed % 4]
    queries = rng.sample(OF_MINDS, 6)
    for step, _ in enumerate(grow(world, rng, 30, records=0.1, corrections=0.02), 1):
        if seed % 3 == 1 and step % 7 == 0:
            world.tell("bob", "key", "located_in", "jar", to="cy", access="private")
        answers = {query: rows(seen, query) for query in queries}
        with monkeypatch.context() as afresh:
            afresh.setattr(querying, "indexes_of_views", {})
            assert answers == {query: rows(seen, query) for query in queries}
    assert answers == whole(seen, queries, monkeypatch)
    assert patches


def test_a_crowd_is_followed_agent_by_agent_and_never_listed_whole(patches, monkeypatch):
    items, world = workloads.live_world(10**6, 1), World()
    world.add(islice(items, 160))
    query = "SELECT * { ?g tom:depth 1 . GRAPH ?g { ?r tom:status ?s ; tom:confidence ?c } }"
    for item in islice(items, 8):
        world.query(query)
        world.add(item)
    assert rows(world, query) == rows(world.as_of(world.position), query)
    assert any(run.among for run in patches)
    monkeypatch.setattr(view, "MAX_MINDS_BY_DEFAULT", 100)
    with pytest.raises(LimitError, match="depth"):
        world.query("SELECT * { GRAPH ?g { ?r tom:status ?s } }")


def test_a_world_at_rest_gets_its_whole_index_in_the_end(monkeypatch):
    monkeypatch.setattr(index, "_LEAST_SECONDS", 1e-9)
    monkeypatch.setattr(index, "_SECONDS_A_STANCE", 0)
    world = random_world(Random(0), 20)
    first, _ = rows(world, OF_MINDS[0]), rows(world, OF_MINDS[2])
    monkeypatch.setattr(index, "ExcerptSource", None)
    assert rows(world, OF_MINDS[4]) and rows(world, OF_MINDS[0]) == first
