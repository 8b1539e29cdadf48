"""`--cluster`, on a real scheduler and worker processes, against the local run."""

import json
import random
import subprocess
import sys
import warnings
from itertools import count
from pathlib import Path

import pyoxigraph as ox
import pytest
from distributed import LocalCluster, SchedulerPlugin

from tests.command import run
from tests.random_worlds import grow
from tom_graph import InputError, UnknownNameError, World
from tom_graph.formats.rdf.terms import TYPE
from tom_graph.interfaces.cluster import Job
from tom_graph.values.errors import ClusterError

EXAMPLES = Path(__file__).parents[1] / "examples"
SMALL = 100_000
pytestmark = pytest.mark.filterwarnings("ignore::tom_graph.LeftOutWarning")


class Cluster(LocalCluster):
    """A scheduler, and workers that are this test's own processes."""

    def top_up(self):
        while len(self.started) < 2:
            name = f"worker-{next(self.numbers)}"
            options = f"--host 127.0.0.1 --nthreads 1 --no-nanny --no-dashboard --name {name}"
            command = [sys.executable, "-m", "distributed.cli.dask_worker", *options.split()]
            command += self.scheduler_address, "--local-directory", self.folder
            self.started[name] = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        self.wait_for_workers(2, timeout=60)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    quiet = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with Cluster(n_workers=0, host="127.0.0.1", protocol="tcp", **quiet) as cluster:
        cluster.started, cluster.numbers = {}, count()
        cluster.folder = tmp_path_factory.mktemp("workers")
        try:
            cluster.top_up()
            yield cluster
        finally:
            for process in cluster.started.values():
                process.kill()
                process.wait()


def record(subject, predicate, value, agent="anne", **fields):
    proposition = {"Subject": subject, "PredicateClass": predicate, "Object": value}
    return {"EntityID": agent, "Proposition": proposition, **fields}


def tangled(rng, size):
    """One scenario, in which subjects at opposite ends of the input and the alphabet interact."""
    yield record("a", "located_in", "zbox", TruthValue="true", KnowledgeID="first")
    yield record("a", "located_in", "kitchen", "bob")
    yield from (record("a", "likes", value) for value in ("tea", "jam"))
    yield record("a", "day", "monday", KnowledgeID="slip", TruthValue="true")
    yield record("a", "size", 1, Temporal={"ValidityInterval": "0/5000"})
    for number in range(size):
        claim = f"thing{rng.randrange(size // 4)}", "day", rng.choice(["monday", "friday"])
        item = record(*claim, rng.choice(["anne", "bob"]), Belief=True)
        if rng.random() < 0.3:
            item["Temporal"] = {"ObservedAt": rng.randrange(number + 1)}
        if rng.random() < 0.02:
            item["Governance"] = {"access": rng.choice(["private", "restricted"])}
        yield item | ({"TruthValue": "true"} if rng.random() < 0.2 else {})
    yield record("a", "located_in", "zbox", TruthValue="true", KnowledgeID="first")
    yield record("zbox", "located_in", "kitchen", TruthValue="true")
    yield record("z", "day", "friday", Versioning={"supersedes": "slip"})
    yield record("z", "is", "late", Temporal={"ObservedAt": 9000})
    yield {"declare": "predicate", "name": "likes", "values": "many"}
    yield {"event": "set", "subject": "a", "object": "jar", "witnesses": ["c", "d"], "id": "e"}
    crowd = [f"agent{number}" for number in range(20)]
    yield from (record("z", "is", "x", who, Governance={"access": "private"}) for who in crowd)


def write(path, items, **layout):
    path.write_text("".join(json.dumps(item, **layout) + "\n" for item in items), "utf-8")
    return path


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("input"), random.Random(3)
    big = [item | scenario_field(item, "big") for item in tangled(rng, 2300)]
    events = []
    for number in range(6):
        for items in grow(World(), rng, 15, corrections=0):
            for item in items if isinstance(items, list) else [items]:
                events.append(item | scenario_field(item, f"story {number}"))
    other = World()
    other.scenario("read").add(EXAMPLES / "sally-anne.txt")
    other.export(folder / "other.trig")
    (folder / "4.csv").write_text("entity;subject;predicate;object;scenario\nann;van;size;1,5;big")
    return [
        write(folder / "1.jsonl", big[:2000] + events[:50]),
        EXAMPLES / "sally-anne.txt",
        write(folder / "2.json", events[50:] + big[2000:], indent=4),
        folder / "other.trig",
        write(folder / "3.jsonl", [{"event": "move", "what": "marble", "to": "tin"}]),
        folder / "4.csv",
    ]


def scenario_field(item, name):
    return {"TemporalContext": {"scenario": name}} if "EntityID" in item else {"scenario": name}


def local(files):
    world = World(workers=1)
    for file in files:
        world.add(file)
    return world


@pytest.fixture(scope="module")
def world(files):
    return local(files)


@pytest.fixture
def job(cluster, tmp_path):
    def job(sources, **options):
        options.setdefault("partition_bytes", SMALL)
        return Job(cluster.scheduler_address, sources, tmp_path / "out", **options)

    return job


def canonical(records):
    return sorted(json.dumps(record, sort_keys=True) for record in records)


def records_in(folder):
    lines = (line for part in folder.iterdir() for line in part.read_bytes().splitlines())
    return canonical(map(json.loads, lines))


def quads_in(*paths):
    return {quad for path in paths for quad in ox.parse(path=path)}


def test_reason_equals_the_local_run(job, files, world, tmp_path):
    tally = job(files).reason()
    assert records_in(tmp_path / "out") == canonical(world.records())
    assert tally.records == len(records_in(tmp_path / "out"))
    assert sum(b'"big"' in part.read_bytes() for part in (tmp_path / "out").iterdir()) > 1
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_export_equals_the_local_run_and_leaves_out_the_same(job, files, world, tmp_path):
    with warnings.catch_warnings(record=True, action="always") as caught:
        job(files).export("nquads")
        world.export(tmp_path / "local.nq")
    assert quads_in(*(tmp_path / "out").iterdir()) == quads_in(tmp_path / "local.nq")
    theirs, ours = (each.message.count for each in caught if hasattr(each.message, "count"))
    assert theirs == ours > 20


@pytest.mark.long
def test_the_parts_of_an_export_read_back_like_the_local_one(job, files, world, tmp_path):
    job(files).export("nquads", include="all")
    copy = local(sorted((tmp_path / "out").iterdir()))
    world.export(tmp_path / "local.nq", include="all")
    assert canonical(copy.records()) == canonical(local([tmp_path / "local.nq"]).records())


@pytest.mark.parametrize(
    ("format", "options", "extent"),
    [
        ("turtle", {}, {}),
        ("turtle", {"include": "all"}, {"scenario": "a", "at": "exit"}),
        ("jsonld", {"mind": ["anne", "sally", "anne"]}, {"scenario": "a", "depth": 1}),
    ],
)
def test_the_options_of_export(job, tmp_path, format, options, extent):
    events = [
        {"event": "enter", "who": ["anne", "sally"], "place": "room"},
        {"event": "move", "what": "key", "to": "box", "by": "anne", "access": "restricted"},
        {"event": "leave", "who": "sally", "id": "exit"},
        {"event": "move", "what": "key", "to": "bag", "by": "anne"},
    ]
    source = write(tmp_path / "in.jsonl", [e | {"scenario": s} for e in events for s in "abcd"])
    job([source], partition_bytes=300, **extent).export(format, **options)
    parts, world, extent = list((tmp_path / "out").iterdir()), local([source]), dict(extent)
    view = world.scenario(extent.pop("scenario")) if extent else world
    view.export(ours := tmp_path / f"local{parts[0].suffix}", **options, **extent)
    assert quads_in(*parts) == quads_in(ours)


def test_what_is_declared_for_every_scenario_reaches_each(job, tmp_path):
    axiom = f"<urn:example:near> <{TYPE}> <http://www.w3.org/2002/07/owl#SymmetricProperty> ."
    items = [
        {"declare": "ontology", "name": "zoo", "text": axiom, "scenario": "*"},
        {"declare": "predicate", "name": "day", "values": "many", "scenario": "*", "id": "wrong"},
        record("cat", "is", "gone", KnowledgeID="k"),
        {"retract": "wrong"},
        {"retract": "k"},
    ]
    for claim in ("urn:example:near", "dog"), ("day", "monday"), ("day", "friday"):
        item = record("cat", *claim)
        items += (item | scenario_field(item, name) for name in "abcd")
    world = local(sources := [write(tmp_path / "in.jsonl", items)])
    tally = job(sources, partition_bytes=500).reason()
    assert (tally.records, tally.open_conflicts) == (16, 4)
    assert records_in(tmp_path / "out") == canonical(world.records())
    job(sources, partition_bytes=500).export()
    world.export(tmp_path / "local.trig")
    assert quads_in(*(tmp_path / "out").iterdir()) == quads_in(tmp_path / "local.trig")


@pytest.mark.parametrize(
    "fault",
    [
        '{"EntityID": "anne",\n "Proposition": oops}',
        '{"EntityID": "anne", "Proposition": "rain", "Confidence": 7}',
        '{"EntityID": "anne", "Proposition": "snow", "KnowledgeID": "k0"}',
        '{"event": "leave", "who": "anne"}',
    ],
)
def test_an_error_names_its_line_and_the_last_output_stays(job, tmp_path, fault):
    items = [record("a", "is", "b", KnowledgeID=f"k{number}") for number in range(20)]
    source = write(tmp_path / "in.jsonl", items)
    job([source]).reason()
    before = records_in(tmp_path / "out")
    source.write_text(f"{source.read_text()}\n{fault}\n{source.read_text()}")
    with pytest.raises(InputError) as ours:
        local([source])
    with pytest.raises(type(ours.value), match="line 22") as theirs:
        job([source], partition_bytes=800).reason()
    assert str(theirs.value) == str(ours.value)
    assert records_in(tmp_path / "out") == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "out"]


def test_refusals(job, tmp_path):
    story = [EXAMPLES / "sally-anne.txt"]
    with pytest.raises(UnknownNameError, match="no such scenario"):
        job(story, scenario="other").reason()
    with pytest.raises(UnknownNameError, match="Did you mean 'Sally'"):
        job(story).export(mind=["Saly"])
    with pytest.raises(ClusterError, match="No Dask scheduler"):
        Job("nonsense://", story, tmp_path / "out").reason()
    assert not list(tmp_path.iterdir())
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="is in use"):
        job(story).reason()


def test_the_commands_on_a_store(cluster, tmp_path):
    with World(tmp_path / "game.tom") as world:
        world.add(EXAMPLES / "records.json")
        options = tmp_path / "game.tom", "--cluster", cluster.scheduler_address, "-o", "out"
        done = run("reason", *options, "--form", "schema", cwd=tmp_path)
        assert done.stderr.startswith("Wrote 1 part to out.\n3 records, 2 open conflicts.")
        assert records_in(tmp_path / "out") == canonical(world.records("schema"))
        assert run("export", *options, cwd=tmp_path).returncode == 0
        world.export(tmp_path / "local.trig")
    assert quads_in(*(tmp_path / "out").iterdir()) == quads_in(tmp_path / "local.trig")
    assert "needs --output" in run("reason", *options[:3]).stderr


def test_a_missing_extra_names_its_install_command(tmp_path):
    program = (
        "import sys; sys.modules['distributed'] = None; import tom_graph.__main__ as m; m.main()"
    )
    arguments = "reason", EXAMPLES / "records.json", "--cluster", "nonsense://", "-o", tmp_path
    done = subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True, check=False
    )
    assert "pip install" in done.stderr and "[cluster]" in done.stderr


class Breakdown(SchedulerPlugin):
    """Once one task of a step has finished, kills a worker that is busy with another."""

    def __init__(self, cluster, step):
        self.cluster, self.step = cluster, step
        self.killed = None

    def transition(self, key, start, finish, *_, **__):
        if self.killed or finish != "memory" or not key.startswith(self.step):
            return
        for state in self.cluster.scheduler.workers.values():
            if state.processing and not self.killed:
                self.killed = self.cluster.started.pop(state.name)
                self.killed.kill()


@pytest.mark.parametrize("step", ["fill", "reason_part"])
def test_a_worker_killed_half_way_changes_nothing(cluster, job, files, world, tmp_path, step):
    cluster.top_up()
    cluster.scheduler.add_plugin(breakdown := Breakdown(cluster, step), name=step)
    job(files).reason()
    assert breakdown.killed.wait() != 0
    assert records_in(tmp_path / "out") == canonical(world.records())
