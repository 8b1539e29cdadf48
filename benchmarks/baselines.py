"""Validate, store and derive with the usual libraries alone, on the engine's own rule files.

SPARQL cannot order a history in linear time, so both baselines are handed, untimed, the lifted
records and each comparison that the engine put to the rules. They run the rules on every one;
the engine runs them once for each distinct comparison.
"""

import json
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

import jsonschema
import pyshacl
import rdflib
from pyoxigraph import RdfFormat, Store
from rdflib.plugins.sparql import prepareQuery

from benchmarks.measuring import seconds
from tom_graph import World
from tom_graph.formats.iris import Iris
from tom_graph.formats.rdf.layouts import record_layout
from tom_graph.formats.rdf.lifting import Lifter
from tom_graph.reasoning import judge
from tom_graph.rules import (
    Case,
    Derived,
    apply_rules,
    decide,
    derived_from,
    lift,
    rule_texts,
    verdict_in,
)
from tom_graph.values.resources import SHAPES

# rdflib's joins are quadratic in a graph's cases, so one case a graph is its quickest form.
_CASES_IN_A_GRAPH = 1


@dataclass(frozen=True)
class Prepared:
    records: list[dict[str, Any]]
    triples: bytes
    cases: dict[str, Case]

    @classmethod
    def of(cls, records: list[dict[str, Any]]) -> "Prepared":
        asked: list[Case] = []
        with World(workers=1) as world:
            world.add(records)
            with patch.object(judge, "decide", lambda case: asked.append(case) or decide(case)):
                world.records()
        iris = Iris()
        lifter = Lifter(iris, "")
        for record in records:
            lifter.node(record_layout(), record, iris.item("", record["KnowledgeID"]), [])
        cases = {f"urn:case:{number}": case for number, case in enumerate(asked)}
        return cls(records, lifter.take(), cases)

    def check(self, derived: Derived) -> None:
        for iri, case in self.cases.items():
            if verdict_in(derived, case, iri) != decide(case):
                raise AssertionError(f"A baseline differs from the engine on {case}")


def textbook_stack(work: Prepared) -> float:
    """jsonschema, pySHACL on one graph, and prepared queries in rdflib. It stores nothing."""
    schema = json.loads((SHAPES / "knowledge.schema.json").read_bytes())
    validator = jsonschema.Draft202012Validator(schema)
    shapes = rdflib.Graph().parse(SHAPES / "knowledge.shacl.ttl")
    rules = [prepareQuery(text) for text in rule_texts().values()]
    texts, derived = iter([lift(case, iri) for iri, case in work.cases.items()]), {}

    def run() -> None:
        for record in work.records:
            validator.validate(record)
        graph = rdflib.Graph().parse(data=work.triples, format="nt")
        conforms, _, report = pyshacl.validate(graph, shacl_graph=shapes, inplace=True)
        if not conforms:
            raise AssertionError(report)
        while batch := "".join(islice(texts, _CASES_IN_A_GRAPH)):
            graph = rdflib.Graph().parse(data=batch, format="turtle")
            for rule in rules:
                triples = list(graph.query(rule))
                graph += triples
                derived.update(derived_from(map(str, triple) for triple in triples))

    time = seconds(run)
    work.check(derived)
    return time


def plain_oxigraph(work: Prepared, folder: Path) -> float:
    """A bulk load and the rules, over one store on disk. It validates nothing."""
    turtle = "".join(lift(case, iri) for iri, case in work.cases.items())
    derived: Derived = {}

    def run() -> None:
        store = Store(folder)
        store.bulk_load(work.triples, RdfFormat.N_TRIPLES)
        store.bulk_load(turtle, RdfFormat.TURTLE)
        derived.update(apply_rules(store))
        store.flush()

    time = seconds(run)
    work.check(derived)
    return time
