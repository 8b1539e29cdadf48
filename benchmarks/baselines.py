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
    Triples,
    apply_rules,
    decide,
    lift,
    rule_texts,
    ruling_in,
    triples_of,
)
from tom_graph.values.resources import SHAPES

_CASES_CHECKED = 5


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

    def check(self, iri: str, found: Triples) -> None:
        if ruling_in(found, iri) != decide(self.cases[iri]):
            raise AssertionError(f"A baseline differs from the engine on {self.cases[iri]}")


def textbook_stack(work: Prepared) -> float:
    """jsonschema, pySHACL on one graph, and prepared queries in rdflib. It stores nothing."""
    schema = json.loads((SHAPES / "knowledge.schema.json").read_bytes())
    validator = jsonschema.Draft202012Validator(schema)
    shapes = rdflib.Graph().parse(SHAPES / "knowledge.shacl.ttl")
    rules = [prepareQuery(text) for text in rule_texts().values()]
    texts, derived = {iri: lift(case, iri) for iri, case in work.cases.items()}, {}

    def run() -> None:
        for record in work.records:
            validator.validate(record)
        graph = rdflib.Graph().parse(data=work.triples, format="nt")
        conforms, _, report = pyshacl.validate(graph, shacl_graph=shapes, inplace=True)
        if not conforms:
            raise AssertionError(report)
        for iri, text in texts.items():
            dataset, found = rdflib.Dataset(), []
            dataset.parse(data=text, format="trig")
            for rule in rules:
                found += (triples := list(dataset.query(rule)))
                for triple in triples:
                    dataset.add(triple)
            derived[iri] = triples_of(map(str, triple) for triple in found)

    time = seconds(run)
    for iri, found in derived.items():
        work.check(iri, found)
    return time


def plain_oxigraph(work: Prepared, folder: Path) -> float:
    """A bulk load and the rules, over one store on disk. It validates nothing."""
    trig = "".join(lift(case, iri) for iri, case in work.cases.items())
    derived: Triples = []

    def run() -> None:
        store = Store(folder)
        store.bulk_load(work.triples, RdfFormat.N_TRIPLES)
        store.bulk_load(trig, RdfFormat.TRIG)
        derived.extend(apply_rules(store, rule_texts()))
        store.flush()

    time = seconds(run)
    for iri in islice(work.cases, _CASES_CHECKED):
        work.check(iri, derived)
    return time
