"""An index that follows the journal holds what a new one would."""

from random import Random

import pytest

from benchmarks import workloads
from tests.random_worlds import grow, random_world
from tom_graph import Reader, World
from tom_graph.engine import view
from tom_graph.reasoning.sparql import snapshots
from tom_graph.sparql import querying
from tom_graph.sparql.index import ScenarioQuads

EVERYTHING = "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }"


def quads(world):
    return set(world.query(EVERYTHING, depth=1).serialize("tsv").splitlines())


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(2, 30))]
)
def test_patching_gives_the_graph_of_a_fresh_index(seed, monkeypatch):
    patched, patch = [], ScenarioQuads.patch
    monkeypatch.setattr(ScenarioQuads, "patch", lambda *given: patched.append(1) or patch(*given))
    monkeypatch.setattr(view, "_STANCES_IN_A_BATCH", 5)
    if seed % 2:
        monkeypatch.setattr(snapshots, "IN_MEMORY_BYTES", 1)
    world = World()
    world.add({"EntityID": "ann", "Proposition": f"{thing} is lost"} for thing in workloads.THINGS)
    for step, _ in enumerate(grow(world, Random(seed), 12, records=0.5, dated=True), 1):
        world.query("ASK {}", depth=1)
        if step % 6 == 0:
            assert quads(world) == quads(world.as_of(world.position))
    assert patched


EXCERPTED = [
    "SELECT * { GRAPH mind:ann { ?s tom:locatedIn ?o } }",
    "SELECT * { GRAPH mind:ann:bob:ann { ?s tom:locatedIn|tom:is|pred:day|pred:quirk ?o } }",
    "SELECT * { GRAPH ?g { name:key tom:locatedIn ?o } }",
    "SELECT * { GRAPH ?g { name:party pred:day ?d OPTIONAL { name:door tom:is ?o } } }",
    "SELECT * FROM mind:bob FROM mind:cy { ?s tom:locatedIn+ ?o }",
    "SELECT * { GRAPH mind:cy { ?s tom:locatedIn ?o }"
    " FILTER NOT EXISTS { GRAPH world:reality { ?s tom:locatedIn ?o } } }",
    "CONSTRUCT { ?s a ?o } WHERE { GRAPH mind:nobody { ?s tom:is ?o } }",
]
WHOLE = [
    "SELECT * { GRAPH mind:ann { name:key ?p ?o } }",
    "SELECT * { GRAPH mind:ann { ?s tom:locatedIn* ?o } }",
    "SELECT * { GRAPH mind:ann { ?s !tom:locatedIn ?o } }",
    "SELECT * { GRAPH ?g { OPTIONAL { name:key tom:locatedIn ?o } } }",
    "SELECT * { GRAPH ?g { name:key tom:locatedIn ?o } ?g tom:depth 1 }",
    "SELECT * { GRAPH mind:ann { ?s tom:locatedIn ?o . ?record a tom:Knowledge } }",
    "SELECT * { name:key tom:locatedIn ?o }",
    "DESCRIBE ?s { GRAPH mind:ann { ?s tom:locatedIn ?o } }",
]


@pytest.mark.parametrize(
    "seed", [*range(4), *(pytest.param(seed, marks=pytest.mark.long) for seed in range(4, 80))]
)
def test_an_excerpt_answers_as_the_whole_index_does(seed, monkeypatch):
    world = random_world(Random(seed), 40, dated=seed % 2)
    if seed % 4 == 3:
        world.add_rule("CONSTRUCT { ?x tom:is ?y } WHERE { ?x pred:quirk ?y }")
    reader = [None, Reader(), Reader(agent="ann")][seed % 3]
    views = [world.as_reader(reader) if reader else world, world.as_of(30)]

    def answers(queries):
        found = (view.query(query) for view in views for query in queries)
        return [sorted(map(repr, rows)) for rows in found]

    with monkeypatch.context() as patched:
        patched.setattr(querying, "QueryIndex", None)
        excerpted = answers(EXCERPTED)
        for query in WHOLE:
            with pytest.raises(TypeError):
                world.query(query)
    monkeypatch.setattr(querying, "excerpt_for", lambda *_: None)
    assert any(excerpted) and excerpted == answers(EXCERPTED)
