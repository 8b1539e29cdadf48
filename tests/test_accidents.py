"""What ordinary programs do to a store: await, press Ctrl-C, copy it, fork, and get terminated."""

import asyncio
import itertools
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing, suppress
from pathlib import Path, PureWindowsPath
from queue import SimpleQueue
from threading import Thread

import pytest

import tom_graph
from tests.conftest import posix
from tests.stores import SALLY_ANNE, belief, files_hold, python, run_sql, unprivileged
from tom_graph import InputError, StoreError, World
from tom_graph.journal.database import uri_of

PACKAGE = Path(tom_graph.__file__).parent
ADD_AGENT = (
    "import sys, tom_graph; w = tom_graph.World(sys.argv[1]); w.agent(sys.argv[2]); w.close()"
)


@pytest.fixture
def store(tmp_path):
    (tmp_path / "game").mkdir()
    with World(tmp_path / "game" / "w.tom") as world:
        world.add(SALLY_ANNE)
    return tmp_path / "game" / "w.tom"


def agents_in_a_copy(store):
    with tempfile.TemporaryDirectory() as folder, World(shutil.copy(store, folder)) as copy:
        assert copy.verify()
        return copy.agents()


# Tasks


@pytest.mark.parametrize("is_undone", [True, False])
def test_a_batch_belongs_to_its_task(is_undone):
    world = World()
    world.add(SALLY_ANNE)

    async def other():
        assert world.agents() == ["anne", "sally"]
        assert world.mind().about("marble").value == "box"
        for call in lambda: world.agent("bob"), world.batch().__enter__, world.verify:
            with pytest.raises(StoreError, match="Another task"):
                call()

    async def main():
        with suppress(KeyError), world.batch():
            world.agent("cy"), world.move("marble", "jar")
            await asyncio.create_task(other())
            with pytest.raises(StoreError, match="Another task"):  # It would wait for ever.
                await asyncio.to_thread(world.agent, "bob")
            with world.batch():
                world.agent("di")
            assert world.mind().about("marble").value == "jar"
            if is_undone:
                raise KeyError
        await asyncio.to_thread(world.agent, "ed")

    asyncio.run(main())
    assert world.agents() == ["anne", *["cy", "di"] * (not is_undone), "ed", "sally"]


def test_a_batch_around_a_whole_loop_takes_all_its_tasks():
    async def add(name):
        world.agent(name)

    async def main():
        await asyncio.gather(add("ann"), add("bob"))

    world = World()
    with ExitStack() as stack:
        stack.enter_context(world.batch())
        asyncio.run(main())
    assert world.agents() == ["ann", "bob"]


# Interrupts


def interrupted(call, point, folders, event):
    """The error, if the call got as far as that point. It is kept, as a shell keeps it."""
    points, prefixes = itertools.count(), tuple(str(PACKAGE / folder) for folder in folders)
    errors = []

    def trace(frame, what, _):
        if not frame.f_code.co_filename.startswith(prefixes):
            return None
        frame.f_trace_opcodes = event == "opcode"
        if what in (event, "call") and next(points) == point:
            errors.append(KeyboardInterrupt())
            raise errors[0]
        return trace

    tracer, hook = sys.gettrace(), sys.unraisablehook
    # Python only reports what is raised in a generator that is being thrown away.
    sys.unraisablehook = lambda seen: seen.exc_value in errors or hook(seen)
    sys.settrace(trace)
    try:
        with suppress(KeyboardInterrupt):
            next(call() for _ in [0])  # A generator keeps any half-handled error to itself.
    finally:
        sys.settrace(tracer)
        sys.unraisablehook = hook
    return errors[0] if errors else None


def one_event(world, n):
    world.move("marble", f"jar {n}", by="anne")


def a_batch(world, n):
    with world.batch():
        world.move("marble", f"jar {n}", by="anne")
        with suppress(InputError):
            world.add([belief(f"k{n}", "bob", "key", "jar"), {"retract": "nothing"}])
        world.move("key", f"jar {n}", by="anne")


def a_refused_call(world, n):
    with suppress(InputError):
        world.add([{"event": "move", "what": "marble", "to": f"jar {n}"}, {"retract": "nothing"}])


def a_batch_that_goes_on(world, n):
    error = None
    with world.batch():
        try:
            one_event(world, n)
        except KeyboardInterrupt as caught:
            error = caught
        world.move("key", f"jar {n}", by="anne")
    if error:
        raise error


def an_erasure(world, n):
    world.forget(world.agent(f"agent {n}"))


def a_question(world, n):
    world.mind("sally", "anne").about("marble", at="hide" if n % 2 else None)


def state(world):
    minds = (), ("anne",), ("sally",), ("anne", "sally")
    held = [world.mind(*mind).about(thing).value for mind in minds for thing in ("marble", "key")]
    return world.position, world.head, world.agents(), held


def state_in_another_thread(world):
    """A lock that was left held fails the test, and does not hang it."""
    found = SimpleQueue()
    Thread(target=lambda: found.put(state(world)), daemon=True).start()
    return found.get(timeout=60)


STORAGE = "engine/engine", "engine/holding", "journal/journal", "journal/database", "journal/locks"
WRITES = one_event, a_batch, a_refused_call, a_batch_that_goes_on, an_erasure, a_question


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize(
    ("is_durable", "folders", "event", "step"),
    [
        (True, STORAGE, "line", 37),
        (False, STORAGE, "line", 23),
        pytest.param(False, [""], "line", 1, marks=pytest.mark.long),
        pytest.param(True, STORAGE, "line", 1, marks=pytest.mark.long),
        pytest.param(False, STORAGE, "opcode", 1, marks=pytest.mark.long),
    ],
)
def test_an_interrupt_anywhere(write, is_durable, folders, event, step, tmp_path):
    if write is an_erasure and (event == "opcode" or folders != STORAGE):
        step = 29  # It goes round the same loops thousands of times.
    for point in itertools.count(0, step):
        file = tmp_path / f"{point}.tom"
        world = World(file if is_durable else None)
        world.add(SALLY_ANNE)
        error = interrupted(lambda: write(world, point), point, folders, event)  # noqa: B023
        seen = state_in_another_thread(world)
        if write is a_batch:
            assert seen[0] in (4, 6), point
        if not is_durable:
            world.backup(file)
        with World(file) as reopened:
            assert state(reopened) == seen, point
            reopened.agent("cy")
        one_event(world, "next")
        assert world.mind("anne").about("marble").value == "jar next" and world.verify(), point
        world.close()
        file.unlink()
        if error is None:
            break
    assert point > 0


def test_every_point_of_one_write(tmp_path):
    """The quick form of the test above: one world takes an interrupt at each line in turn."""
    with World(tmp_path / "w.tom") as world, World(tmp_path / "w.tom") as other:
        world.add(SALLY_ANNE)
        for point in itertools.count():
            error = interrupted(lambda: one_event(world, point), point, STORAGE, "line")  # noqa: B023
            assert state_in_another_thread(world) == state(other), point
            if error is None:
                break
        assert point > 100 and world.verify()


# Copies


def test_a_copy_of_an_open_store_holds_all_that_was_acknowledged(store):
    with World(store) as world, World(store) as other:
        for writer, name in (world, "bob"), (other, "cy"):
            writer.agent(name)
            assert name in agents_in_a_copy(store)
        world.forget(entity="bob")
        world.reindex()
        assert agents_in_a_copy(store) == ["anne", "cy", "sally"]


def test_a_long_reader_holds_up_no_writer_and_completes_the_file_afterwards(store):
    with World(store) as world, World(store) as reader:
        with reader._scope.engine.journal.second_connection() as db:  # As `verify` reads.
            db.execute("BEGIN")
            db.execute("SELECT count(*) FROM entries").fetchall()
            world.agent("bob")
            db.rollback()
        assert "bob" in agents_in_a_copy(store)


@pytest.mark.parametrize("copy", [shutil.copy, lambda store, to: shutil.copytree(store.parent, to)])
def test_copying_loses_no_write_of_any_process(store, tmp_path, copy):
    with World(store) as world:
        World(store).close()
        copy(store, tmp_path / "copy")
        for name in "bob", "cy":
            assert python(ADD_AGENT, store, name).returncode == 0
            world.agent(f"after {name}")
        assert len(world.agents()) == 6
    assert list(store.parent.iterdir()) == [store]
    assert len(agents_in_a_copy(store)) == 6


def test_copying_the_folder_within_a_batch_lets_no_second_writer_in(store, tmp_path):
    impatient = "import tom_graph.journal.database as d; d.BUSY_SECONDS = 0; " + ADD_AGENT
    with World(store) as world, world.batch():
        world.agent("bob")
        shutil.copytree(store.parent, tmp_path / "copy")
        assert "locked" in python(impatient, store, "cy").stderr


def test_a_saved_game_can_be_copied_back_after_a_kill(store, tmp_path):
    saved = shutil.copy(store, tmp_path)
    python(ADD_AGENT.replace("w.close()", "import os; os._exit(0)"), store, "bob")
    shutil.copy(saved, store)
    with World(store) as world:
        assert world.agents() == ["anne", "sally"] and world.verify()


@posix
def test_a_deleted_store_takes_no_writes(store):
    with World(store) as world:
        store.unlink()
        with pytest.raises(StoreError, match="deleted or replaced"):
            world.agent("bob")


@posix
def test_a_forked_child_may_use_the_world(store):
    code = """if True:
        import os, sys
        from tom_graph import World
        world = World(sys.argv[1])
        wait, go = os.pipe()
        if child := os.fork():
            world.agent("parent")
            world.close()
            os.write(go, b".")
            os.waitpid(child, 0)
        else:
            os.read(wait, 1)
            world.agent("child")
            print(*world.agents(), flush=True)
            os._exit(0)"""
    assert python(code, store).stdout == "anne child parent sally\n"
    assert agents_in_a_copy(store) == ["anne", "child", "parent", "sally"]


# Opening


def test_a_store_opens_after_a_kill_in_the_middle_of_a_checkpoint(store, tmp_path):
    """The main file then has a first page that counts more pages than follow it."""
    torn = tmp_path / "torn.tom"
    with closing(sqlite3.connect(store, isolation_level=None)) as reader, World(store) as world:
        before = store.stat().st_size
        reader.execute("BEGIN").execute("SELECT count(*) FROM entries").fetchall()
        world.add(belief(f"k{n}", "bob", f"thing {n}", "box") for n in range(100))
        shutil.copy(f"{store}-wal", f"{torn}-wal")
        reader.rollback()
    torn.write_bytes(store.read_bytes()[:before])
    with World(torn, create=False) as world:
        assert world.position == 104 and world.verify()


def test_a_new_store_is_made_beside_the_log_of_a_deleted_one(tmp_path):
    for name in "w.tom", "w.tom-wal":
        (tmp_path / name).touch()
    with World(tmp_path / "w.tom") as world:
        assert world.agent("bob") and world.verify()


FOLLOWER = """if True:
    import sys
    from tom_graph import StoreError, World
    with World(sys.argv[1], create=False) as world:
        try:
            world.agent("intruder")
        except StoreError:
            for _ in sys.stdin:
                print(*world.agents(), world.verify().ok, flush=True)"""


@posix
@pytest.mark.parametrize("protected", ["folder", "file"])
def test_who_may_not_write_can_read_and_follow(store, protected):
    path, modes = (
        (store.parent, (0o555, 0o755)) if protected == "folder" else (store, (0o444, 0o644))
    )
    command = unprivileged([sys.executable, "-c", FOLLOWER, store])
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}

    def seen():
        path.chmod(modes[0])
        print(file=follower.stdin, flush=True)
        line = follower.stdout.readline()
        path.chmod(modes[1])
        return line.strip()

    path.chmod(modes[0])
    with subprocess.Popen(command, text=True, **pipes) as follower:
        assert seen() == "anne sally True"
        assert list(store.parent.iterdir()) == [store]
        with World(store) as world:
            world.agent("bob")
        assert seen() == "anne bob sally True"
        with World(store) as world:
            world.withdraw_consent(entity="bob")
            assert seen() == "anne sally True"
            world.agent("cy")
            assert seen() == "anne cy sally True"


def test_a_read_only_store_that_lacks_an_index_can_be_read(store):
    run_sql(store, "DROP TABLE tags")
    store.chmod(0o444)
    before = store.read_bytes()
    with World(store) as world:
        assert world.mind("sally").about("marble").value == "basket"
        with pytest.raises(StoreError, match="read-only"):
            world.reindex()
    assert store.read_bytes() == before


def test_indexes_are_rebuilt_in_sqlites_defensive_mode(store, monkeypatch):
    def connect(*arguments, **options):
        db = plain(*arguments, **options)
        if hasattr(db, "setconfig"):
            db.setconfig(sqlite3.SQLITE_DBCONFIG_DEFENSIVE)
        else:  # Before Python 3.12, its effect has to be simulated.
            ignored = sqlite3.SQLITE_PRAGMA, "writable_schema"
            db.set_authorizer(lambda *act: sqlite3.SQLITE_IGNORE if act[:2] == ignored else 0)
        return db

    run_sql(store, "DROP TABLE tags")
    plain = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", connect)
    with World(store) as world:
        world.reindex()
        assert world.mind("sally").about("marble").value == "basket" and world.verify()


def test_sqlite_is_given_no_host_for_a_windows_network_path():
    assert uri_of(PureWindowsPath(r"\\nas\games\w.tom")) == "file:////nas/games/w.tom"
    assert uri_of(PureWindowsPath(r"C:\games\w.tom")) == "file:///C:/games/w.tom"


# Signals

SIGNALLED = """if True:
    import os, runpy, sys
    number, event, ending = int(sys.argv.pop(1)), sys.argv.pop(1), sys.argv.pop(1)
    def hook(name, arguments):
        if name == event and str(arguments[0]).endswith(ending):
            os.kill(os.getpid(), number)
    sys.addaudithook(hook)
    runpy.run_module("tom_graph", run_name="__main__")"""


@posix
@pytest.mark.parametrize("command", ["backup", "export"])
def test_no_partial_file_outlasts_a_signal(store, command):
    target = store.with_name("out.nq")
    arguments = (command, store, target) if command == "backup" else (command, store, "-o", target)
    done = python(SIGNALLED, int(signal.SIGTERM), "os.rename", "file", *arguments)
    assert done.returncode == -signal.SIGTERM
    assert not target.exists() and not list(store.parent.glob("*.partial"))

    python(SIGNALLED, int(signal.SIGKILL), "os.rename", "file", *arguments)
    assert list(store.parent.glob("*.partial"))
    with World(store) as world:
        getattr(world, command)(target)
    assert set(store.parent.iterdir()) == {store, target}


@posix
def test_a_terminated_add_leaves_no_store(tmp_path):
    story = PACKAGE.parent / "examples" / "sally-anne.txt"
    done = python(SIGNALLED, int(signal.SIGTERM), "open", ".txt", "add", tmp_path / "w.tom", story)
    assert done.returncode == -signal.SIGTERM and not list(tmp_path.iterdir())


INDEXER = """if True:
    import sys
    from tom_graph import World
    from tom_graph.reasoning.sparql import snapshots
    snapshots.IN_MEMORY_BYTES = 1
    world, scratch = World(sys.argv[1]), World(scratch=True)
    for _ in sys.stdin:
        print(bool(world.query("ASK { ?s ?p name:zelda }")), flush=True)"""


def test_a_query_index_goes_with_its_process_and_with_an_erasure(store, tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    command = [sys.executable, "-c", INDEXER, store]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = os.environ | {"TMPDIR": str(temporary)}

    def finds_zelda():
        print(file=other.stdin, flush=True)
        return other.stdout.readline() == "True\n"

    with subprocess.Popen(command, env=environment, text=True, **pipes) as other:
        with World(store) as world:
            world.enter("zelda", "room")
            assert finds_zelda() and files_hold(temporary, "zelda")
            World(store).close()
            assert len(list(temporary.iterdir())) == 2
            world.forget(entity="zelda")
        assert not files_hold(tmp_path, "zelda")
        assert not finds_zelda() and len(list(temporary.iterdir())) == 2
        other.kill()
    World(store).close()
    assert not list(temporary.iterdir())
