"""Running the rule files on an export, as an auditor would, and what there is to compare."""

from io import BytesIO
from random import Random

import pyoxigraph as ox
import rdflib

from tests.random_worlds import random_world, record
from tom_graph.values.resources import QUERIES

RULES = sorted((QUERIES / "rules").glob("*.rq"))
_PREFIX = "PREFIX tom: <urn:tom-graph:vocab#> "
_ANYWHERE = "SELECT * {{ {{ {0} }} UNION {{ GRAPH ?graph {{ {0} }} }} }}"
_FINDINGS = {
    "statuses": "?record tom:status ?status",
    "truths": "?record tom:truthValue ?truth",
    "contested": "?fact tom:contested true",
    "conflicts": """?conflict a tom:Conflict ; tom:conflictId ?id ; tom:conflictKind ?kind ;
        tom:conflictType ?type ; tom:conflictStatus ?status ; tom:inScenario ?scenario ;
        tom:subject ?subject ; tom:predicate ?predicate""",
    "holders": "?conflict tom:camp/tom:heldBy ?mind",
}


def reviewed_world(seed, steps):
    """A random world. In every third, some conflicts are reviewed and then more is added."""
    rng, dated = Random(seed), seed % 2 == 0
    world = random_world(rng, steps, dated=dated, records=rng.choice([0, 0.3, 0.8]))
    if seed % 4 == 1:  # Records of one call share an instant, so these often contest a fact.
        world.add([record(rng, False) | {"TruthValue": "true"} for _ in range(steps // 4)])
    if seed % 3 == 0:
        for conflict in world.conflicts()[::3]:
            world.review(conflict, "Seen.", status=rng.choice(["resolved", "under-review"]))
        world.add([record(rng, dated) for _ in range(steps // 7)])
    return world


def exports(world, **options):
    """The full export, and the one without what the rules conclude."""
    return [
        world.export(format="nquads", include="all", derived=derived, **options)
        for derived in (True, False)
    ]


def findings(nquads):
    store, found = _store(nquads), {}
    for name, pattern in _FINDINGS.items():
        rows = store.query(_PREFIX + _ANYWHERE.format(pattern))
        wanted = [variable[1:] for variable in pattern.split() if variable.startswith("?")]
        found[name] = {tuple(row[variable].value for variable in wanted) for row in rows}
    return found


def by_oxigraph(nquads):
    store = _store(nquads)
    for rule in RULES:
        store.extend([ox.Quad(*triple) for triple in store.query(rule.read_text("utf-8"))])
    return store.dump(format=ox.RdfFormat.N_QUADS)


def by_rdflib(nquads):
    dataset = rdflib.Dataset()
    dataset.parse(BytesIO(nquads.encode()), format="nquads")
    for rule in RULES:
        for triple in list(dataset.query(rule.read_text("utf-8"))):
            dataset.add(triple)
    return dataset.serialize(format="nquads")


def _store(nquads):
    store = ox.Store()
    store.load(nquads, ox.RdfFormat.N_QUADS)
    return store
