"""Apache Jena reads our exports, and runs our shapes and saved queries, with the same results."""

import subprocess
from pathlib import Path

import pyshacl
import pytest
import rdflib
from rdflib.namespace import SH

from tests.audit import exports, findings, reviewed_world
from tests.peers import answers, our_answers, quads, varied_world
from tests.triple_stores import java_with_jena
from tom_graph import World
from tom_graph.sparql.querying import saved_queries
from tom_graph.values.resources import ONTOLOGY, QUERIES, SHAPES

HERE = Path(__file__).parent
SAME_AS = {"trig": "nquads", "nquads": "nquads", "jsonld": "nquads"}
SAME_AS |= {"turtle": "ntriples", "ntriples": "ntriples"}
SUFFIXES = {"turtle": "ttl", "ntriples": "nt", "nquads": "nq"}
SEEDS = range(4)
FAULTS = """
<urn:example:bare> a tom:Knowledge .
item:sally-saw tom:confidence 7 ; tom:status tom:status-certain ; tom:belief "yes" .
"""


@pytest.fixture(scope="module")
def world():
    world = varied_world()
    world.add(HERE / "cases" / "every-field.json")
    return world


@pytest.fixture(scope="module")
def folder(world, tmp_path_factory):
    """Our files, and beside each what Jena made of it."""
    folder = tmp_path_factory.mktemp("jena")
    jobs = []
    for format in SAME_AS:
        path = folder / f"world.{SUFFIXES.get(format, format)}"
        world.export(path, include="all")
        jobs += "parse", path, "", f"{format}.out"
    jobs += "parse", ONTOLOGY / "tom.ttl", "", "ontology.out"
    (folder / "history.trig").write_text(world.export(include="all", history=True), "utf-8")
    for name in saved_queries():
        jobs += "query", "history.trig", QUERIES / "analysis" / f"{name}.rq", f"{name}.out"
    for seed in SEEDS:
        full, bare = exports(reviewed_world(seed, 40))
        (folder / f"full-{seed}.nq").write_text(full, "utf-8")
        (folder / f"bare-{seed}.nq").write_text(bare, "utf-8")
        jobs += "rules", f"bare-{seed}.nq", QUERIES / "rules", f"rules-{seed}.out"
    example = World()
    example.add(HERE.parent / "examples" / "records.json")
    (folder / "faulty.ttl").write_text(example.export(format="turtle") + FAULTS, "utf-8")
    for name in "world", "faulty":
        jobs += "validate", f"{name}.ttl", SHAPES / "knowledge.shacl.ttl", f"{name}.out"
    command = [*java_with_jena("JenaPeer.java", folder), *jobs]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    # Jena takes the bare base, as a prefix, for an incomplete URN.
    assert [line for line in done.stderr.splitlines() if "<urn:tom-graph:>" not in line] == []
    return folder


def test_jena_reads_each_format_as_the_same_quads(world, folder):
    for format, plain in SAME_AS.items():
        ours = world.export(format=plain, include="all")
        assert quads((folder / f"{format}.out").read_bytes()) == quads(ours), format
    ontology = rdflib.Graph().parse(ONTOLOGY / "tom.ttl")
    assert len(quads((folder / "ontology.out").read_bytes())) == len(ontology)


def test_jena_gives_the_same_answers_to_the_saved_queries(world, folder):
    theirs = {name: answers((folder / f"{name}.out").read_bytes()) for name in saved_queries()}
    assert theirs == our_answers(world)


def test_jena_finds_the_same_faults_with_our_shapes(folder):
    def faults(report):
        return {
            (report.value(result, SH.focusNode), report.value(result, SH.resultPath))
            for result in report.objects(None, SH.result)
        }

    def found_by_jena(name):
        return faults(rdflib.Graph().parse(folder / f"{name}.out", format="nt"))

    shapes = str(SHAPES / "knowledge.shacl.ttl")
    _, report, _ = pyshacl.validate(str(folder / "faulty.ttl"), shacl_graph=shapes)
    assert len(faults(report)) > 4
    assert found_by_jena("faulty") == faults(report)
    assert found_by_jena("world") == set()


@pytest.mark.parametrize("seed", SEEDS)
def test_jena_reaches_our_statuses_and_conflicts_by_the_rule_files(folder, seed):
    theirs, ours = (folder / name for name in (f"rules-{seed}.out", f"full-{seed}.nq"))
    assert findings(theirs.read_bytes()) == findings(ours.read_bytes())
