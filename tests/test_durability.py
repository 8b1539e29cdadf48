import random
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.command import run
from tests.conftest import posix
from tests.stores import ROOT, SALLY_ANNE, belief, files_hold, python, run_sql
from tests.writer import BATCH, batch
from tom_graph import InputError, StoreError, World


@pytest.fixture
def store(tmp_path):
    with World(tmp_path / "w.tom") as world:
        world.add(SALLY_ANNE)
    return tmp_path / "w.tom"


def writer(*arguments):
    command = [sys.executable, "-m", "tests.writer", *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)


def whole_batches(world):
    """The names of the batches in a world, none of which may be there in part."""
    sizes = Counter(record["Proposition"]["Subject"] for record in world.records())
    assert set(sizes.values()) <= {BATCH}
    return set(sizes)


def sally_is_wrong(world):
    return world.mind("sally").about("marble").status == "false-belief"


@pytest.mark.parametrize(
    ("job", "kills"),
    [
        *((job, 2) for job in ("write", "index", "erase")),
        pytest.param("write", 66, marks=pytest.mark.long),
        pytest.param("index", 67, marks=pytest.mark.long),
        pytest.param("erase", 67, marks=pytest.mark.long),
    ],
)
def test_a_kill_loses_nothing_that_was_acknowledged(job, kills, tmp_path):
    rng = random.Random(kills)
    for kill in range(kills):
        if kill % 6 == 0:
            store, steps = tmp_path / f"{kill}" / "w.tom", {}
            store.parent.mkdir()
        with writer(job, store, f"run{kill}") as process:
            assert process.stdout.readline().startswith("open")
            time.sleep(rng.uniform(0, 0.15))
            process.kill()
            lines = process.stdout.read().split("\n")[:-1]
        steps |= {name: verb for verb, name in map(str.split, lines)}
        with World(store, create=False) as world:
            assert world.verify()
            held = whole_batches(world)
        assert {name for name, verb in steps.items() if verb == "added"} <= held
        assert not {name for name, verb in steps.items() if verb == "forgot"} & held
        for name in sorted(steps.keys() - held, key=list(steps).index)[-1:]:
            assert not files_hold(store.parent, f"<{name}>")


def test_opening_a_store_finishes_an_erasure_that_was_cut_short(store):
    code = """if True:
        import os, sys
        from tom_graph import World
        world = World(sys.argv[1])
        world._scope.engine.journal._db.execute("PRAGMA secure_delete = OFF")
        world.place("xanadu" * 600, id="x")
        world._scope.engine.on_commit.append(lambda: os._exit(0))
        world.forget("x")"""
    assert python(code, store).returncode == 0
    assert files_hold(store.parent, "xanadu")
    with World(store) as world:
        assert not files_hold(store.parent, "xanadu") and world.verify()


@pytest.mark.parametrize("size", [200, 5000])
def test_a_full_disk_stores_no_part_of_a_batch(store, size):
    with World(store) as world:
        # SQLite fails a write past this limit as it does on a full disk.
        db = world._scope.engine.journal._db
        db.execute(f"PRAGMA max_page_count = {db.execute('PRAGMA page_count').fetchone()[0] + 5}")
        many = [belief(f"k{n}", "bob", f"thing {n}", "box") for n in range(size)]
        with pytest.raises(StoreError, match="Free some space"):
            world.add(many)
        with pytest.raises(ZeroDivisionError), world.batch():
            world.agent("cy")
            with pytest.raises(StoreError):
                world.add(many)
            raise ZeroDivisionError
        assert (world.position, world.agents()) == (4, ["anne", "sally"]) and world.verify()
        db.execute("PRAGMA max_page_count = 1000000")
        assert world.add(many).added == size and world.verify()


def test_a_batch_that_sqlite_undid_takes_no_more_writes(store):
    with World(store) as world:
        with pytest.raises(StoreError, match="undid this whole batch"), world.batch():
            world.agent("cy")
            world._scope.engine.journal._db.rollback()
            world.agent("di")
        assert world.agents() == ["anne", "sally"] and world.verify()


@posix
def test_a_write_that_the_system_refuses(tmp_path):
    code = """if True:
        import resource, sys
        from tests.writer import main
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))
        main("write", sys.argv[1], "run")"""
    result = python(code, tmp_path / "w.tom")
    assert "StoreError" in result.stderr.splitlines()[-1] and "free space" in result.stderr
    with World(tmp_path / "w.tom") as world:
        added = {line.split()[1] for line in result.stdout.splitlines()[1:]}
        assert added and whole_batches(world) == added and world.verify()


def test_four_writers_with_readers_and_a_backup(tmp_path):
    store = tmp_path / "w.tom"
    writers = [writer("write", store, f"writer{n}", 15) for n in range(4)]
    assert writers[0].stdout.readline().startswith("open")
    with World(store) as follower:
        seen, copies = set(), 0
        while not copies or any(process.poll() is None for process in writers):
            with World(store, create=False) as newcomer:
                assert seen <= whole_batches(newcomer)
            seen = whole_batches(follower)
            follower.backup(copy := tmp_path / f"copy{(copies := copies + 1)}.tom")
            with World(copy) as restored:
                assert seen <= whole_batches(restored) and restored.verify()
            time.sleep(0.05)
        for process in writers:
            process.communicate()
            assert process.returncode == 0
        assert len(whole_batches(follower)) == 60 and follower.verify()


def test_many_make_one_store_at_once(tmp_path):
    def add(store, number):
        with World(store) as world:
            world.agent(f"agent {number}")

    with ThreadPoolExecutor(6) as pool:
        for store in (tmp_path / f"{attempt}.tom" for attempt in range(8)):
            list(pool.map(add, [store] * 6, range(6)))
            with World(store) as world:
                assert len(world.agents()) == 6


@pytest.mark.parametrize("durable", [False, True])
def test_threads_share_a_world(durable, tmp_path):
    def work(thread):
        for number in range(8):
            name = f"{thread}.{number}"
            with world.batch():
                for item in batch(name):
                    world.add(item)
            assert world.mind("agent 0").about(name).values
            if number % 4 == 0:
                assert name in whole_batches(world) and world.verify()

    with World(tmp_path / "w.tom" if durable else None) as world, ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
        assert len(whole_batches(world)) == 32


def foreign_database(path):
    """With a log that nobody has folded into it yet."""
    code = """if True:
        import os, sqlite3, sys
        sqlite3.connect(sys.argv[1]).executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (x)")
        os._exit(0)"""
    python(code, path)


def newer_store(path):
    World(path).close()
    run_sql(path, "PRAGMA user_version = 99")


def cut_store(path):
    World(path).close()
    path.write_bytes(path.read_bytes()[:9000])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: path.write_text("\n"), "not a tom-graph store"),
        (lambda path: path.write_text("Dear diary. " * 500), "not a tom-graph store"),
        (lambda path: run_sql(path, "CREATE TABLE t (x)"), "not a tom-graph store"),
        (foreign_database, "not a tom-graph store"),
        (newer_store, "format 99.*Upgrade"),
        (cut_store, "damaged"),
    ],
)
def test_a_file_that_cannot_be_used_is_left_untouched(make, message, tmp_path):
    make(tmp_path / "w.tom")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(StoreError, match=message):
        World(tmp_path / "w.tom")
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_path_that_holds_no_store(tmp_path):
    for path, create in (tmp_path / "typo.tom", False), (tmp_path, True), (tmp_path / "a/b", True):
        with pytest.raises(StoreError, match=path.name):
            World(path, create=create)
    assert list(tmp_path.iterdir()) == []


def overwrite_root_page(store, name):
    with closing(sqlite3.connect(store)) as db:
        [page] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (name,)).fetchone()
        [size] = db.execute("PRAGMA page_size").fetchone()
    with store.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)


@pytest.mark.parametrize("name", ["entries_by_subject", "entries_by_id", "tags", "retractions"])
def test_a_damaged_index_rebuilds_itself(store, name):
    overwrite_root_page(store, name)
    with World(store) as world:
        assert sally_is_wrong(world) and world.audit("swap") and world.verify()


def test_an_index_that_a_write_finds_damaged_is_rebuilt_for_the_next(store):
    overwrite_root_page(store, "contents")
    with World(store) as world:
        assert world.verify().repairable
        with pytest.raises(StoreError, match="damaged"):
            world.move("marble", "jar", by="anne")
        world.move("marble", "jar", by="anne")
        assert world.position == 5 and world.verify()


def test_a_missing_index_is_made_again(store):
    run_sql(store, "DROP TABLE tags; DROP INDEX entries_by_id")
    with World(store) as world:
        assert sally_is_wrong(world) and world.verify()


def test_a_damaged_journal_is_left_untouched(store):
    overwrite_root_page(store, "entries")
    before = store.read_bytes()
    with pytest.raises(StoreError, match=r"damaged: entry 1 .* backup"):
        World(store)
    assert store.read_bytes() == before


@posix
def test_a_read_only_store_can_be_read(store):
    store.chmod(0o444)
    with World(store) as world:
        assert sally_is_wrong(world) and world.verify()
        with pytest.raises(StoreError, match="may be written"):
            world.agent("cy")
        assert list(store.parent.iterdir()) == [store]


def test_backups(store, tmp_path):
    store.chmod(0o600)
    copy = tmp_path / "a copy?.tom"
    assert run("backup", store, copy).returncode == 0
    assert copy.stat().st_mode == store.stat().st_mode
    with World(store) as world, World(copy, create=False) as restored:
        assert restored.verify(world.head) and sally_is_wrong(restored)
        with pytest.raises(InputError, match="exists already"):
            world.backup(store)
        with pytest.raises(StoreError, match="nowhere"):
            world.backup(tmp_path / "nowhere" / "copy.tom")
    in_memory = World()
    in_memory.add(SALLY_ANNE)
    in_memory.backup(tmp_path / "saved.tom")
    with World(tmp_path / "saved.tom", create=False) as restored:
        assert sally_is_wrong(restored)


def test_a_closed_world_says_so(store):
    world = World(store)
    world.close()
    for call in world.agents, world.verify, lambda: world.agent("cy"):
        with pytest.raises(StoreError, match="closed"):
            call()


@pytest.mark.long
def test_processes_that_are_killed_together_can_always_open_the_store(tmp_path):
    rng = random.Random(0)
    for kill in range(60):
        store = tmp_path / f"{kill // 6}.tom"
        with writer("write", store, f"a{kill}") as one, writer("write", store, f"b{kill}") as other:
            opened = [process.stdout.readline() for process in (one, other)]
            time.sleep(rng.uniform(0, 0.05))
            one.kill(), other.kill()
        assert opened == ["open -\n"] * 2
    with World(store) as world:
        assert whole_batches(world) and world.verify()
