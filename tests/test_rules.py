"""The rule files are standard SPARQL, and they read clashes as timelines do."""

from itertools import product
from random import Random

import pytest
import rdflib
from rdflib.plugins.sparql import prepareQuery

from tests.random_worlds import random_world
from tom_graph import World
from tom_graph.reasoning import judge
from tom_graph.rules import decide, derived_from, lift, rule_texts, verdict_in


@pytest.fixture
def cases(monkeypatch):
    """The distinct cases that some random worlds put before the rules."""
    seen = {}
    monkeypatch.setattr(judge, "decide", lambda case: seen.setdefault(case, decide(case)))
    for seed in range(4):
        random_world(Random(seed), 60, records=0.6, dated=True).conflicts()
    return seen


def test_rdflib_and_oxigraph_reach_the_same_verdicts(cases):
    rules = [prepareQuery(text) for text in rule_texts().values()]
    for case, verdict in cases.items():
        graph = rdflib.Graph().parse(data=lift(case, "urn:case"), format="turtle")
        constructed = []
        for rule in rules:
            triples = list(graph.query(rule))
            graph += triples
            constructed += triples
        derived = derived_from(map(str, triple) for triple in constructed)
        assert verdict_in(derived, case, "urn:case") == verdict, case
    assert {verdict.row for verdict in cases.values()} >= {1, 2, 3, 4, 5, 6}
    assert len({kind for verdict in cases.values() for _, kind, _ in verdict.conflicts}) == 5


VALUES = {
    "located_in": ["box", "bag", "kitchen", "garden"],
    "is": ["open", "closed", "guilty", "innocent"],
    "likes": ["open", "closed", "guilty", "innocent"],
    "day": [3, "3", "monday"],
}
SETTING = [
    {"declare": "container", "name": "box", "place": "kitchen"},
    {"declare": "container", "name": "bag", "place": "kitchen"},
    {"declare": "predicate", "name": "likes", "values": "many"},
    {"declare": "exclusive", "values": ["guilty", "innocent"]},
]


@pytest.mark.parametrize("predicate", VALUES)
def test_what_replaces_later_is_what_conflicts_at_once(predicate):
    def belief(subject, claim, time):
        proposition = {"Subject": subject, "PredicateClass": predicate, "Object": claim[0]}
        return {
            "KnowledgeID": f"{subject}/{len(records)}",
            "EntityID": "ann",
            "Proposition": proposition | {"Negated": claim[1]},
            "Temporal": {"ObservedAt": time},
        }

    pairs, records = list(product(product(VALUES[predicate], [False, True]), repeat=2)), []
    for (number, pair), (when, times) in product(
        enumerate(pairs), [("at once", (1, 1)), ("later", (1, 2))]
    ):
        for claim, time in zip(pair, times, strict=True):
            records.append(belief(f"{when} {number}", claim, time))
    world = World()
    world.add(SETTING + records)
    conflicting = {conflict.subject.split()[-1] for conflict in world.conflicts("inconsistency")}
    findings = (finding for derivation in world.derivations() for finding in derivation.findings)
    replaced = {finding.proposition.subject.split()[-1] for finding in findings if finding.ended}
    assert replaced == conflicting
    assert 0 < len(replaced) < len(pairs)
