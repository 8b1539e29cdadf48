"""An index that follows the journal holds what a new one would."""

from random import Random

import pytest

from benchmarks import workloads
from tests.random_worlds import grow
from tom_graph import World
from tom_graph.engine import view
from tom_graph.reasoning.sparql import snapshots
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
