import io
import json
import random
import tempfile
import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.command import run
from tests.random_worlds import AGENTS, all_answers, grow
from tests.stores import SALLY_ANNE, SENTENCES, belief, files_hold, fill_with_mentions, run_sql
from tom_graph import AccessError, InputError, UnknownNameError, World
from tom_graph.engine.grants import Grant
from tom_graph.governance.tokens import Tokens, log_access
from tom_graph.reasoning.sparql import snapshots

EVERYTHING = "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }"


def secret(**governance):
    return belief("k", "zelda", "ledger", "xanadu", Governance=governance)


def all_that_is_served(world):
    answers = [world.mind(agent).beliefs() for agent in world.agents()]
    listings = world.records(), world.conflicts(), world.changes(), world.scenarios()
    graphs = world.export(include="all"), list(world.query(EVERYTHING))
    return repr((world.agents(), answers, listings, graphs))


def open_views(world):
    return [
        world,
        world.as_of(world.position),
        world.as_reader(),
        world.what_if({"declare": "agent", "name": "cy"}),
    ]


def with_a_reviewed_secret(world, **governance):
    world.add([*SALLY_ANNE, secret(**governance), belief("rival", "anne", "ledger", "desk")])
    [conflict] = [each for each in world.conflicts() if each.subject == "ledger"]
    world.review(conflict, "Is it in xanadu?")
    return world


@pytest.mark.parametrize("ending", ["expiry", "withdrawal", "erasure"])
def test_service_stops_at_once_on_every_path(ending, tmp_path, monkeypatch):
    with World(tmp_path / "w.tom") as world, World(tmp_path / "w.tom") as other:
        with_a_reviewed_secret(world, retention="PT1H")
        views = [*open_views(world), other]
        assert all("xanadu" in all_that_is_served(view) for view in views)
        if ending == "expiry":
            later = time.time() + 3601
            monkeypatch.setattr(time, "time", lambda: later)
        elif ending == "withdrawal":
            assert world.withdraw_consent("k")[0] == "k"
        else:
            assert world.forget("k").erased[0] == "k"
        for view in views:
            served = all_that_is_served(view)
            assert "xanadu" not in served and "desk" in served
            with pytest.raises(UnknownNameError):
                view.audit("k")
        assert "zelda" not in all_that_is_served(world) + all_that_is_served(other)
        assert world.verify()


@pytest.mark.parametrize(
    "consent", ["withdrawn", " Denied ", "revoked", "refused", "no", "Opt-out: by post"]
)
def test_an_item_without_consent_is_never_served(consent):
    world = World()
    world.scenario("clinic").add(secret(consent=consent))
    assert (world.records(), world.scenarios(), world.scenario("clinic").agents()) == ([], [], [])


def test_withdrawing_an_entitys_consent_and_erasing_what_has_lapsed(tmp_path):
    with World(tmp_path / "w.tom") as world:
        world.add(
            [
                *SALLY_ANNE,
                secret(),
                belief("old", "bob", "x", "y", Governance={"retention": "PT0S"}),
            ]
        )
        assert world.withdraw_consent(entity="zelda") == ["k"]
        assert world.withdraw_consent(entity="zelda") == []
        assert files_hold(tmp_path, "xanadu")
        assert sorted(world.forget(expired=True).erased) == ["k", "old"]
        assert not files_hold(tmp_path, "xanadu")
        assert world.forget(expired=True).erased == []
        assert world.verify().erased == 2 and world.verify()


def test_an_agent_cannot_look_at_reality_by_supposing():
    world = World()
    world.add(SALLY_ANNE)
    sally = world.as_reader("sally")
    for item in (
        {"event": "enter", "who": "sally", "place": "room"},
        {"event": "look", "who": "sally", "into": "box", "witnesses": ["sally"]},
        {"event": "tell", "speaker": "anne", "to": "sally", "subject": "marble", "object": "box"},
    ):
        with pytest.raises(AccessError, match="may suppose only"):
            sally.what_if(item)
    claim = {"event": "tell", "speaker": "sally", "to": "anne", "subject": "key", "object": "jar"}
    assert sally.what_if(claim).mind("sally", "anne").about("key").value == "jar"


@pytest.mark.parametrize("consent", ["given", "Granted", "yes", "opt-in", "given: form no 12", ""])
def test_an_item_with_consent_is_served(consent):
    world = World()
    world.add(secret(consent=consent))
    assert world.as_reader().agents() == ["zelda"] and world.unenforced() == []


@pytest.mark.parametrize(
    ("field", "text"),
    [
        *(("consent", text) for text in ("pending", "given, then revoked", "nein", "拒绝", "none")),
        *(("retention", text) for text in ("until the audit", "30", "3 m", "01/02/2030", "P30")),
        ("retention", "2030-02-30"),
    ],
)
def test_unclear_terms_are_refused(field, text):
    world = World()
    for item in secret(**{field: text}), {"declare": "agent", "name": "bob", field: text}:
        with pytest.raises(InputError, match=f"{field}: does not say"):
            world.add(item)
    assert world.position == 0


@pytest.mark.parametrize(
    ("retention", "hours"),
    [("30 days", 720), ("for 1 Week", 168), ("2 days, 3 hours and 60 min", 52), ("48h", 48)],
)
def test_a_retention_in_words(retention, hours):
    world = World()
    trail = world.audit(world.agent("bob", retention=retention))
    assert trail.expires - trail.stored == timedelta(hours=hours)


def test_a_retention_may_name_its_end_or_have_none():
    world = World()
    ends = "until 2130-01-31", "2130-01-31T02:00+02:00", "indefinite"
    found = [world.audit(world.agent("bob", retention=end)).expires for end in ends]
    assert found == [datetime(2130, 1, 31, tzinfo=UTC)] * 2 + [None]
    world.agent("cy", retention="2020-01-01")
    assert world.agents() == ["bob"]


@pytest.mark.parametrize("form", ["trig", "table", "schema"])
def test_export_and_import_restart_no_retention(form, monkeypatch):
    def wait(minutes):
        later = time.time() + 60 * minutes
        monkeypatch.setattr(time, "time", lambda: later)

    world = World()
    world.add(secret(retention="PT1H"))
    world.set("ledger", "colour", "mauve", witnesses="bob", retention="1 hour")
    for _ in range(2):
        wait(25)
        old, world = world, World()
        if form == "trig":
            world.add(io.BytesIO(old.export(format=form).encode()), format=form)
        else:
            world.add(old.records(form=form))
    assert "xanadu" in all_that_is_served(world) and "mauve" in all_that_is_served(world)
    wait(11)
    assert world.records() == [] and len(world.forget(expired=True).erased) >= 2
    assert world.verify()


def test_one_persons_withdrawal_leaves_the_others_alone(tmp_path):
    withdrawn, forgotten = World(tmp_path / "w.tom"), World()
    for world in withdrawn, forgotten:
        world.enter(["sally", "anne", "zelda"], "room")
        world.move("marble", "basket", by="zelda")
        world.tell("anne", "party", "day", "friday", to=["zelda", "sally"])
        world.add(secret())
        world.leave("zelda")
    assert len(withdrawn.withdraw_consent(entity="zelda")) == 5
    forgotten.forget(entity="zelda")
    for _ in range(2):
        assert withdrawn.agents() == ["anne", "sally"] and withdrawn.verify()
        assert withdrawn.mind("anne", "sally").about("marble").value == "basket"
        assert withdrawn.records() == forgotten.records()
        assert "zelda" not in all_that_is_served(withdrawn)
        withdrawn.forget(expired=True)
    assert not files_hold(tmp_path, "zelda")


@pytest.mark.parametrize("name", SENTENCES)
def test_a_name_in_any_script_leaves_every_file(name, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshots, "IN_MEMORY_BYTES", 1)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    tokens, grant = Tokens(tmp_path / "w.tom.tokens"), Grant(name=name, agent=name)
    theirs, others = tokens.create(grant), tokens.create(Grant(name="anne", agent="anne"))
    log_access(tmp_path / "w.tom.access.jsonl", grant, "about", "here")
    with World(tmp_path / "w.tom") as world:
        fill_with_mentions(world, name)
        assert world.query("ASK { ?s ?p ?o }") and files_hold(tmp_path, name)
        head = world.head
        planned = world.forget(entity=name, dry_run=True)
        assert tokens.grant_of(theirs)
        assert world.forget(entity=name) == planned and planned.remaining == []
        assert not files_hold(tmp_path, name)
        assert world.verify(head) and tokens.grant_of(others) and not tokens.grant_of(theirs)
        assert world.mind("anne").about("marble").value == "box"
        assert world.mind("guest").about("marble").value == "box"
        assert world.scenario("[erased]").mind("anne").about("hat").value == "jar"


@pytest.mark.parametrize(
    ("name", "sentence", "fate"),
    [
        ("Bob", "我和Bob住在河边", "erased"),
        ("さくら", "さくらは川のそばに住んでいる", "erased"),
        ("김철수", "김철수는 강가에 산다", "erased"),
        ("สมชาย", "สมชายอยู่ริมแม่น้ำ", "erased"),
        ("محمد", "قال مُحَمَّد ذلك", "erased"),
        ("דוד", "אמרתי לדוד שלום", "erased"),
        ("Al", "Al's hat is red", "erased"),
        ("王明", "王明华住在河边", "remaining"),  # Another agent has that name.
        ("明", "明天下雨", "remaining"),
        ("アン", "アンケートに答えた", "remaining"),
        ("राम", "रामायण एक ग्रंथ है", "remaining"),
        ("Иван", "Я сказал Ивану", "remaining"),
        ("Zoë", "Zoe is ill", "remaining"),
        ("An", "It is an apple", "remaining"),
        ("ann marie", "Ask AnnMarie about it", "remaining"),
        ("Al", "It is all alright", None),
    ],
)
def test_what_becomes_of_a_sentence(name, sentence, fate):
    world = World()
    world.agent(name, id="-"), world.agent("王明华", id="other")
    world.add({"EntityID": "bot", "Proposition": sentence, "KnowledgeID": "it"})
    erasure = world.forget(entity=name)
    found = [each for each in ("erased", "remaining") if "it" in getattr(erasure, each)]
    assert found == [fate] * bool(fate) and "王明华" in world.agents()


def test_a_scenario_that_is_wholly_erased_loses_its_name(tmp_path):
    with World(tmp_path / "w.tom") as world:
        chat = world.scenario("chat about xanadu")
        chat.agent("bob", retention="PT0S"), chat.agent("cy", id="cy")
        world.forget(expired=True)
        assert chat.agents() == ["cy"]
        world.forget("cy")
        assert not files_hold(tmp_path, "xanadu") and world.verify()


def test_no_file_holds_a_forgotten_entity(tmp_path, monkeypatch):
    monkeypatch.setattr(snapshots, "IN_MEMORY_BYTES", 1)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with World(tmp_path / "w.tom") as world, World(tmp_path / "w.tom") as other:
        with world.batch():
            for number in range(120):
                name = "zelda" if number % 7 == 0 else f"agent {number}"
                world.add(belief(f"k{number}", name, f"thing {number}", "x" * (number * 30 + 1)))
        world.group("#team", ["zelda", "anne"])
        world.enter(["zelda", "anne"], "room")
        world.move("marble", "box", by="zelda")
        world.tell("anne", "party", "day", "friday", to=["zelda", "bob"], secretly="cy")
        world.tell("zelda", "party", "day", "monday")
        world.leave("zelda")
        world.add({"EntityID": "bob", "Proposition": "Zelda is ill", "KnowledgeID": "ill"})
        world.add(
            belief(
                "told", "bob", "key", "jar", Trace={"Origin": "dm", "Rationale": "Zelda said so"}
            )
        )
        world.retract("k0", "zelda asked")
        world.retract("k1", "zelda denied it")
        head = world.head
        supposed = world.what_if({"declare": "agent", "name": "di"})
        assert supposed.query("ASK { GRAPH ?g { ?s ?p ?o } }", depth=1)
        assert other.mind("zelda").about("marble").value == "box"

        assert world.forget(entity="zelda", dry_run=True).erased and files_hold(tmp_path, "zelda")
        assert world.forget(entity="zelda").remaining == []

        assert not files_hold(tmp_path, "zelda")
        assert not list(tmp_path.glob("tom-graph-index-*"))
        assert other.verify(head)
        assert "zelda" not in other.agents()
        assert other.mind("anne").about("marble").value == "box"
        assert other.mind("bob").about("party").value == "friday"
        assert other.audit("told").rationale == "[erased] said so"
        assert other.audit("k1").retracted


def test_similar_names_are_kept_and_reported():
    world = World(names="exact")
    world.add([belief("a", "ann", "key", "jar"), belief("b", "ann marie", "key", "box")])
    world.add([belief("c", "Ann", "hat", "box"), belief("d", "anna", "hat", "box")])
    erasure = world.forget(entity="ann")
    assert (erasure.erased, erasure.edited, erasure.remaining) == (["a"], [], ["b", "c"])
    assert world.agents() == ["Ann", "ann marie", "anna"]


def test_an_erased_event_leaves_no_name_that_nothing_else_uses(tmp_path):
    with World(tmp_path / "w.tom") as world:
        world.add(SALLY_ANNE)
        world.forget(world.enter(["sally", "zelda"], "clinic"))
        assert not files_hold(tmp_path, "clinic") and not files_hold(tmp_path, "zelda")


def test_erasure_widens_no_audience_and_revives_nothing():
    world = World()
    world.add(SALLY_ANNE)
    world.add(belief("k1", "bob", "key", "box"))
    world.add(belief("k2", "bob", "key", "jar", Versioning={"supersedes": "k1"}))
    world.forget(["out", "k2"])
    assert world.mind("sally").about("marble").value == "basket"
    assert [r for r in world.records() if r["EntityID"] == "bob"] == []
    world.move("marble", "bag", by="anne")
    assert world.mind("sally").about("marble").value == "basket"


@pytest.mark.parametrize("seed", range(5))
def test_erasing_an_item_answers_as_withdrawing_it_does(seed):
    worlds = World(), World()
    for world in worlds:
        for _ in grow(world, random.Random(seed), 30):
            pass
    items = [item for item in worlds[0].changes().items if item.kind != "agent"]
    for item in random.Random(seed).sample(items, 4):
        if worlds[0].withdraw_consent(item.id):
            worlds[1].forget(item.id)
        assert all_answers(worlds[0]) == all_answers(worlds[1])
    assert worlds[0].verify() and worlds[1].verify()
    worlds[1].forget(entity=AGENTS[seed % 3])
    exported = worlds[1].export(format="nquads")
    assert f'"{AGENTS[seed % 3]}"' not in exported and worlds[1].verify()


def test_what_erasure_left_cannot_be_tampered_with(tmp_path):
    with World(tmp_path / "w.tom") as world:
        world.add(SALLY_ANNE)
        world.forget("out")
        run_sql(
            tmp_path / "w.tom",
            "UPDATE entries SET entry = replace(entry, 'null', '\"room\"') WHERE seq = 3",
        )
        assert world.verify().first_bad == 3


def test_forget_refuses_what_is_unclear():
    world = World()
    world.add(SALLY_ANNE)
    with pytest.raises(UnknownNameError, match="Did you mean 'sally'"):
        world.forget(entity="saly")
    with pytest.raises(UnknownNameError):
        world.forget(["swap", "nothing"])
    with pytest.raises(InputError, match="exactly one"):
        world.forget()
    with pytest.raises(InputError, match="batch"), world.batch():
        world.forget("swap")
    assert world.position == 4


def test_the_commands(tmp_path):
    store = tmp_path / "w.tom"
    with World(store) as world:
        world.add([*SALLY_ANNE, secret()])
    assert run("withdraw", store, "--item", "k").stdout == "Stopped serving 1 item.\n"
    assert json.loads(run("forget", store, "--entity", "zelda", "--json").stdout)["erased"] == ["k"]
    assert not files_hold(tmp_path, "zelda")
