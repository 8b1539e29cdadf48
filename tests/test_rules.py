"""The rule files, run on an export by any engine, reach the engine's own statuses and conflicts."""

import json
from contextlib import suppress
from itertools import product
from random import Random
from urllib.parse import unquote

import pytest

from tests.audit import by_oxigraph, by_rdflib, exports, findings, reviewed_world
from tests.cases import CASES
from tests.random_records import valid_record
from tests.random_worlds import all_answers, random_world
from tom_graph import InputError, World


def assert_reproduced(world, engine=by_oxigraph, **options):
    full, bare = exports(world, **options)
    expected = findings(full)
    assert findings(engine(bare)) == expected
    return expected


@pytest.mark.parametrize(
    "seed", [*range(24), *(pytest.param(n, marks=pytest.mark.long) for n in range(24, 600))]
)
def test_oxigraph_reproduces_a_random_world(seed):
    assert_reproduced(reviewed_world(seed, 45), history=seed % 5 == 0)


@pytest.mark.parametrize("seed", range(3))
def test_rdflib_reproduces_a_random_world(seed):
    assert_reproduced(reviewed_world(seed, 12), by_rdflib)


def test_the_random_worlds_have_every_status_and_kind_and_the_bare_export_none():
    statuses, kinds = set(), set()
    for seed in range(24):
        full, bare = map(findings, exports(reviewed_world(seed, 45)))
        assert not any(bare.values())
        statuses |= {cell for row in full["statuses"] for cell in row if "#status-" in cell}
        kinds |= {cell for row in full["conflicts"] for cell in row if "#kind-" in cell}
    assert (len(statuses), len(kinds)) == (5, 6)


def test_the_worked_cases_and_records_of_every_shape_are_reproduced():
    world, random = World(), Random(3)
    for number, case in enumerate(CASES):
        with suppress(InputError):  # A few name scenarios of their own.
            world.scenario(f"case {number}").add(case["items"])
    for _ in range(150):
        with suppress(InputError):
            world.add(valid_record(random))
    assert len(assert_reproduced(world)["statuses"]) > 300


@pytest.mark.parametrize("seed", range(6))
def test_what_minds_infer_is_reproduced(seed):
    world = random_world(Random(seed), 30, records=0.5)
    world.add_rule("CONSTRUCT { name:door a name:open } WHERE { name:key tom:locatedIn name:box }")
    world.set("box", "same_as", "bag", witnesses=["ann", "bob"])
    world.set("key", "located_in", "box", witnesses=["cy"])
    assert_reproduced(world)


def test_the_hi_tom_records_get_their_statuses_from_the_files_alone(shared):
    world = World()
    world.add(shared / "data" / "hi-tom-records.jsonl")
    statuses = {
        (unquote(record.rpartition("/")[2]), status.rpartition("#status-")[2])
        for record, status in assert_reproduced(world)["statuses"]
    }
    lines = (shared / "data" / "hi-tom-records.expected.jsonl").read_text("utf-8").splitlines()
    assert statuses == {
        (row["KnowledgeID"], row["EpistemicStatus"]) for row in map(json.loads, lines)
    }


def test_the_rules_read_the_records_themselves():
    world = World()
    world.add("examples/sally-anne.txt")
    full, bare = exports(world, depth=1)
    assert findings(full)["conflicts"]
    moved_back = findings(by_oxigraph(bare.replace("name/basket>", "name/box>")))
    assert not moved_back["conflicts"]
    assert not any("false-belief" in status for _, status in moved_back["statuses"])


def test_an_export_without_conclusions_reads_back(tmp_path):
    world, copy = reviewed_world(2, 30), World()
    (path := tmp_path / "bare.nq").write_text(exports(world, history=True)[1], "utf-8")
    copy.add(path)
    assert all_answers(copy) == all_answers(world)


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
