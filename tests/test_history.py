import json
import random
import time
from contextlib import suppress
from datetime import UTC, datetime

import pytest

from tests import random_worlds
from tests.command import run
from tests.random_worlds import all_answers, grow
from tests.stores import SALLY_ANNE, belief, run_sql
from tom_graph import (
    AccessError,
    ImpossibleEventError,
    InputError,
    Reader,
    StoreError,
    UnknownNameError,
    World,
    exactly,
    that,
)


@pytest.fixture
def store(tmp_path):
    with World(tmp_path / "w.tom") as world:
        world.add(SALLY_ANNE)
        world.add(belief("k1", "bob", "marble", "jar", Governance={"retention": "P1Y"}))
        world.retract("k1", id="r1")
    return tmp_path / "w.tom"


def held(world):
    answers = all_answers(world).items()
    return {key: (a.values, a.ruled_out, a.status) for key, a in answers if a.values or a.ruled_out}


def open_conflicts(world):
    return {c.id for c in world.conflicts() if c.status != "resolved"}


def test_changes_name_items_stances_and_conflicts():
    world = World()
    world.add(SALLY_ANNE)
    changes = world.changes("out", depth=1)
    assert [(item.position, item.id, item.kind) for item in changes.items] == [(4, "swap", "move")]
    [sally] = [change for change in changes.statuses if change.subject == "marble"]
    assert (sally.mind, sally.before.status, sally.after.status) == (
        ("sally",),
        "known",
        "false-belief",
    )
    assert {conflict.kind for conflict in changes.opened} == {"false-belief", "disagreement"}
    world.retract("swap")
    assert {c.id for c in world.changes(4, depth=1).closed} == {c.id for c in changes.opened}
    assert not world.changes(world.position)
    with pytest.raises(InputError, match="must not come after"):
        world.changes(3, 2)


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(n, marks=pytest.mark.long) for n in range(3, 150))]
)
def test_following_the_changes_keeps_a_copy_exact(seed):
    world, rng = World(), random.Random(seed)
    copy, conflicts, position = {}, set(), 0
    for _ in grow(world, rng, 30, dated=seed % 2, corrections=0.1):
        if rng.random() < 0.3:
            continue
        changes = world.changes(position, depth=2)
        position = changes.until
        for change in changes.stances:
            after = change.after
            key = change.mind, (change.subject, change.predicate)
            copy[key] = after.values, after.ruled_out, after.status
        conflicts = (conflicts | {c.id for c in changes.opened}) - {c.id for c in changes.closed}
        slots = all_answers(world).keys()
        assert {k: v for k, v in copy.items() if k in slots and (v[0] or v[1])} == held(world)
        assert conflicts == open_conflicts(world)


@pytest.mark.parametrize("seed", range(12))
def test_changes_found_from_events_equal_those_of_comparing_every_mind(seed, monkeypatch):
    monkeypatch.setattr(random_worlds, "AGENTS", [*random_worlds.AGENTS, "di", "ed", "flo", "gus"])
    world, rng, position = World(), random.Random(seed), 0
    thorough = world.as_reader(restricted=True)  # A reader's changes take no shortcut.
    depth = 2 if seed % 4 == 3 else 1
    for _ in grow(world, rng, 30 if depth == 2 else 80, records=0.1 * (seed % 2), corrections=0.01):
        if rng.random() < 0.75:
            assert world.changes(position, depth=depth) == thorough.changes(position, depth=depth)
            position = world.position


@pytest.mark.parametrize("seed", range(12))
def test_changes_found_from_events_take_in_what_is_deduced(seed):
    world, rng = World(), random.Random(seed)
    thorough, subjects = world.as_reader(restricted=True), ["bag", "coin", "ann"]
    for subject in subjects:
        world.variable(subject, "side", ["up", "down"])
    world.law(exactly(1, [that(subject, "side", "up") for subject in subjects]))
    world.set("coin", "side", "up", witnesses=[])
    position = world.position
    for _ in grow(world, rng, 50, records=0, corrections=0):
        if rng.random() < 0.2:
            matter = {"subject": rng.choice(subjects), "predicate": "side"}
            world.reveal(rng.choice(random_worlds.AGENTS), **matter)
            with suppress(ImpossibleEventError):
                world.add({"event": "tell", "speaker": "bob", **matter, "object": "down"})
        assert world.changes(position, depth=1) == thorough.changes(position, depth=1)
        position = world.position


@pytest.mark.parametrize("seed", range(12))
def test_changes_report_each_lie_that_begins_or_ceases_to_break_a_directive(seed):
    world, rng, position, standing = World(), random.Random(seed), 0, set()
    for step, _ in enumerate(grow(world, rng, 70, records=0.1 * (seed % 2), corrections=0.02)):
        if step == 5 * (seed % 3):
            world.directive("must-not-deceive", rng.choice(["#pair", random_worlds.AGENTS]))
        if rng.random() < 0.75:
            changes = world.changes(position, depth=1)
            position = changes.until
            opened = {each.id for each in changes.opened if each.kind == "violation"}
            standing = (standing | opened) - {each.id for each in changes.closed}
            assert standing == {c.id for each in world.directives() for c in each.violations}


def test_changes_notice_a_validity_that_ended_in_another_scenario(monkeypatch):
    world, start = World(), time.time()
    interval = "2020-01-01/" + datetime.fromtimestamp(start + 100, UTC).isoformat()
    world.scenario("a").add(
        belief("k", "bob", "key", "jar", Temporal={"ValidityInterval": interval})
    )
    monkeypatch.setattr(time, "time", lambda: start + 200)
    world.scenario("b").agent("cy")
    [change] = world.changes(1).stances
    assert (change.scenario, change.before.values, change.after.values) == ("a", ("jar",), ())


def test_changes_follow_directives_and_ontologies(tmp_path):
    world = World()
    world.add(SALLY_ANNE)
    world.add({"declare": "directive", "kind": "must-know", "who": "sally", "subject": "marble"})
    assert [conflict.kind for conflict in world.changes(4).opened] == ["violation"]
    world.add(belief("k", "anne", "rex", "https://example.org/Dog", "is"))
    position = world.position
    (tmp_path / "zoo.ttl").write_text(
        "<https://example.org/Dog> <http://www.w3.org/2000/01/rdf-schema#subClassOf>"
        " <https://example.org/Animal> ."
    )
    world.add_ontology(tmp_path / "zoo.ttl")
    [change] = world.changes(position).stances
    assert change.subject == "rex" and "Animal" in str(change.after.values)


def test_changes_of_a_what_if_view():
    world = World()
    world.add(SALLY_ANNE[:3])
    changes = world.what_if(SALLY_ANNE[3]).changes(world.position)
    assert [item.id for item in changes.items] == ["swap"]
    assert "false-belief" in {conflict.kind for conflict in changes.opened}
    assert not world.changes(3)


def test_a_reader_gets_only_their_own_changes():
    world = World()
    world.add(SALLY_ANNE)
    world.add(belief("k", "bob", "gold", "safe", Governance={"access": "restricted"}))
    world.retract("k", "the gold is elsewhere")
    world.scenario("other").agent("cy")
    assert "gold" not in repr(world.as_reader().changes())
    sally = world.as_reader("sally").changes()
    assert [(item.id, item.given) for item in sally.items] == [
        ("in", None),
        ("hide", None),
        ("out", None),
    ]
    assert {change.mind[0] for change in sally.stances} == {"sally"}
    assert "box" not in repr(sally) and "false-belief" not in repr(sally)
    confined = world.as_reader(Reader(scenarios=frozenset({"other"})))
    assert [item.scenario for item in confined.changes().items] == ["other"]


def test_a_subscriber_hears_once_of_each_committed_batch():
    world, heard = World(), []
    world.add(SALLY_ANNE[:3])
    with world.subscribe(heard.append):
        with pytest.raises(ZeroDivisionError), world.batch():
            world.add(SALLY_ANNE[3])
            raise ZeroDivisionError
        world.agent("cy")
        assert heard == []
        with world.batch():
            world.add(SALLY_ANNE[3])
            world.agent("di")
            assert heard == []
        [changes] = heard
        assert len(changes.items) == 2 and changes.opened
    world.retract("swap")
    assert len(heard) == 1


def test_a_callback_may_add_and_may_raise(caplog):
    world, heard = World(), []
    world.add(SALLY_ANNE[:3])

    def put_right(changes):
        if any(conflict.kind == "false-belief" for conflict in changes.opened):
            where = world.mind().about("marble").value
            world.tell("anne", "marble", object=where, to="sally")

    world.subscribe(lambda _: 1 / 0)
    world.subscribe(put_right)
    world.subscribe(heard.append)
    world.add(SALLY_ANNE[3])
    assert world.mind("sally").about("marble").value == "box"
    assert heard[-1].until == world.position == 5
    assert "ZeroDivisionError" in caplog.text


def test_polling_reports_another_connections_commits(store):
    heard = []
    with World(store) as one, World(store) as other:
        subscription = one.subscribe(heard.append)
        other.retract("swap")
        subscription.poll()
    assert heard[0].closed


def test_views_pinned_in_a_batch_that_was_undone():
    world = World()
    world.add(SALLY_ANNE[:3])
    with pytest.raises(ZeroDivisionError), world.batch():
        world.add(SALLY_ANNE[3])
        pinned, supposed = world.as_of(4), world.what_if({"declare": "agent", "name": "cy"})
        raise ZeroDivisionError
    with pytest.raises(InputError, match="undone"):
        pinned.mind().about("marble")
    world.move("marble", "jar", by="anne")
    assert supposed.mind().about("marble").value == "basket"


def test_a_correction_that_comes_before_its_record():
    world = World()
    world.add(belief("k2", "bob", "key", "jar", Versioning={"supersedes": "k1"}))
    assert world.mind("bob").about("key").value == "jar"
    world.add(belief("k1", "bob", "key", "box"))
    assert world.mind("bob").about("key").value == "jar"


def test_audit_trail():
    world = World()
    trace = {"Origin": "dm", "Operation": "infer", "ActorID": "anne", "Rationale": "She said so."}
    world.add(belief("k1", "bob", "key", "box"))
    world.add(belief("k2", "bob", "key", "jar", Versioning={"supersedes": "k1"}, Trace=trace))
    world.retract("k2", "misheard", id="r")
    trail = world.audit("k2")
    assert (trail.origin, trail.actor, trail.operation) == ("dm", "anne", "infer")
    assert (trail.rationale, trail.supersedes, trail.position) == ("She said so.", ("k1",), 2)
    assert abs(trail.stored.timestamp() - time.time()) < 600
    assert (trail.retracted_by.id, trail.retracted_by.rationale) == ("r", "misheard")
    assert world.audit("k1").retracted_by.id == "k2"
    assert not world.as_of(2).audit("k2").retracted


def test_audit_of_events_and_inferred_records():
    world = World()
    world.scenario("a").add(SALLY_ANNE)
    assert world.audit("swap").actor == "anne"
    inferred = world.audit(world.records()[0]["KnowledgeID"])
    assert inferred.operation == "infer" and inferred.inferred_from
    world.scenario("b").add(SALLY_ANNE)
    with pytest.raises(InputError, match="several scenarios"):
        world.audit("swap")


def test_readers_cannot_audit_what_is_hidden(tmp_path):
    world = World()
    world.add(belief("k", "bob", "gold", "safe", Governance={"access": "restricted"}))
    with pytest.raises(UnknownNameError):
        world.as_reader().audit("k")
    assert world.as_reader(restricted=True).audit("k").position == 1
    with pytest.raises(UnknownNameError):
        world.as_reader(Reader(restricted=True, scenarios=frozenset())).scenario().audit("k")
    public = world.as_reader()
    for call in (
        lambda: world.as_reader("bob").audit("k"),
        lambda: public.backup(tmp_path / "copy"),
        lambda: public.forget("k"),
        lambda: public.withdraw_consent("k"),
        public.verify,
        public.reindex,
    ):
        with pytest.raises(AccessError):
            call()


@pytest.mark.parametrize(
    ("sql", "position"),
    [
        ("UPDATE entries SET given = replace(given, 'basket', 'bucket') WHERE seq = 2", 2),
        ("UPDATE entries SET entry = replace(entry, 'box', 'bag') WHERE seq = 4", 4),
        ("UPDATE entries SET hash = zeroblob(32) WHERE seq = 6", 6),
        ("UPDATE entries SET original = hash, given = x'' WHERE seq = 3", 3),
        ("DELETE FROM entries WHERE seq = 3", 3),
        ("UPDATE entries SET seq = -1 WHERE seq = 1", 1),
    ],
)
def test_verify_names_the_first_bad_entry(store, sql, position):
    run_sql(store, sql)
    with World(store) as world:
        result = world.verify()
        assert (result.ok, result.first_bad, result.repairable) == (False, position, False)
        with pytest.raises(StoreError, match=f"entry {position} "):
            world.reindex()


@pytest.mark.parametrize(
    ("sql", "position"),
    [
        ("UPDATE entries SET subject = 'ball' WHERE seq = 4", 4),
        ("UPDATE entries SET scenario = 'x' WHERE seq = 2", 2),
        ("UPDATE entries SET until = NULL", 5),
        ("UPDATE entries SET withdrawn = 6 WHERE seq = 4", 4),
        ("DELETE FROM tags WHERE seq = 3", 3),
        ("DELETE FROM retractions", 6),
        ("INSERT INTO retractions VALUES ('', 'swap', 5)", 5),
        ("DELETE FROM agents WHERE name = 'anne'", 1),
        ("CREATE TRIGGER drop_all BEFORE INSERT ON tags BEGIN SELECT RAISE(IGNORE); END", None),
    ],
)
def test_a_tampered_index_is_found_and_rebuilt(store, sql, position):
    run_sql(store, sql)
    with World(store) as world:
        result = world.verify()
        assert (result.ok, result.first_bad, result.repairable) == (False, position, True)
        world.reindex()
        assert world.verify()
        assert world.mind("sally").about("marble").status == "false-belief"


def test_a_kept_head_detects_a_cut_journal(store):
    with World(store) as world:
        earlier = world.head
        world.place("yard")
        head = world.head
        assert world.verify(earlier) and world.verify(head).head == head
        with pytest.raises(InputError, match="64 hexadecimal"):
            world.verify("abc")
    run_sql(store, "DELETE FROM entries WHERE seq = 7; DELETE FROM tags WHERE seq = 7")
    with World(store) as world:
        assert world.verify()
        assert "cut or rewritten" in world.verify(head).problem


def test_the_commands(store):
    assert (
        json.loads(run("changes", store, "--since", 5, "--json").stdout)["items"][0]["id"] == "r1"
    )
    assert "r1" in run("audit", store, "k1").stdout
    assert json.loads(run("audit", store, "--verify", "--json").stdout)["ok"]
    run_sql(store, "UPDATE entries SET salt = x'00' WHERE seq = 2")
    failed = run("audit", store, "--verify")
    assert failed.returncode == 1 and "entry 2" in failed.stdout
