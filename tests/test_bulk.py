"""Work spread over processes gives what one process gives."""

import subprocess
import sys

import pytest

from benchmarks import workloads
from tom_graph import World
from tom_graph.reports import bulk

ITEMS = [
    *workloads.many_scenarios(700, seed=1),
    *workloads.one_scenario(2500, seed=2),
    *({**item, "scenario": "game"} for item in workloads.rooms(200, seed=3, agents=4)),
]


@pytest.fixture
def processes(monkeypatch):
    """Makes a small world worth spreading."""
    monkeypatch.setattr(bulk, "_SIZE_FOR_A_WORKER", 500)


def process_id(_):
    import os

    return os.getpid()


@pytest.mark.parametrize("durable", [False, True])
def test_workers_change_no_output(processes, durable, tmp_path):
    alone, spread = World(workers=1), World(tmp_path / "w.tom" if durable else None, workers=2)
    for world in alone, spread:
        world.add(ITEMS)
    assert spread.records() == alone.records()
    if durable:
        assert spread.export(format="nquads") == alone.export(format="nquads")
    else:
        item = {"retract": "k5"}
        assert spread.what_if(item).conflicts() == alone.what_if(item).conflicts()
        assert set(spread.map(process_id)).isdisjoint(alone.map(process_id))


def test_an_open_batch_is_reasoned_on_with_its_own_items(processes, tmp_path):
    with World(tmp_path / "w.tom", workers=2) as world, world.batch():
        world.add(workloads.one_scenario(1500, seed=1))
        assert len(world.records()) == 1500


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from tom_graph import World\n"
        "world = World(workers=2)\n"
        "world.add({'EntityID': 'a', 'Proposition': f'It is {n}'} for n in range(12_000))\n"
        "print(len(world.records()))\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("12000\n", "")
