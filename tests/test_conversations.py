"""Messages: who has heard what, who is behind, and what may be said."""

import json
import re
import runpy
import shutil
from pathlib import Path
from random import Random

import pytest

from tests.command import run
from tests.random_worlds import AGENTS, chains
from tom_graph import ImpossibleEventError, InputError, World


def day(value, **fields):
    return [{"subject": "launch", "predicate": "day", "object": value, **fields}]


def ids(mind, query="", **options):
    return [message.id for message in mind.recall(query, **options)]


@pytest.fixture
def team():
    """Cy has not read that the launch has moved."""
    world = World()
    world.group("#launch", ["ann", "bob", "cy", "bot"])
    world.say("ann", "The launch is on Tuesday.", to="#launch", id="m1", claims=day("Tuesday"))
    world.say("bob", "Who brings the cake?", to="#launch", id="m2")
    moved = day("Thursday", news=True)
    world.say("ann", "Moved to Thursday!", to="#launch", id="m3", claims=moved, unread="cy")
    return world


def test_recall_finds_a_message_by_its_words_and_by_its_claims(team):
    assert set(ids(team.mind("bob"), "when is the launch")) == {"m1", "m3"}
    assert ids(team.mind("bob"), "bringing cakes") == ["m2"]
    assert ids(team.mind("cy"), "thursday") == ids(team.mind("cy", "ann"), "thursday") == []
    assert ids(team.mind("ann", "cy"), "thursday") == ["m3"]
    assert ids(team.mind("bob"), limit=2) == ["m3", "m2"]
    assert ids(team.mind("bob"), at="m2") == ["m2", "m1"]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("发布会改到星期四了", "发布会"),
        ("会議は木曜日です", "木曜日"),
        ("회의는 목요일입니다", "목요일"),
        ("تم تأجيل الاجتماع", "اجتماع"),
        ("Встреча в четверг", "ЧЕТВЕРГ"),
        ("बैठक गुरुवार को है", "गुरुवार"),
        ("Café with Émile", "emile cafe"),
        ("Shipped 🎉", "🎉"),
        ('say "NEAR" AND x*', '"near'),
    ],
)
def test_recall_in_any_script(team, text, query):
    sent = team.say("ann", text, to="bob")
    assert [(m.id, m.text) for m in team.mind("bob").recall(query)] == [(sent, text)]


def test_a_claim_that_is_read_late_keeps_its_date(team):
    assert team.out_of_date("launch") == ["cy"]
    assert "did not read" in team.mind("cy").about("launch").why
    team.tell("bob", "launch", "day", "Friday", to="cy", news=True)
    team.read("cy", "m3")
    assert team.mind("cy").about("launch").value == "Friday"
    assert ids(team.mind("cy"), "thursday") == ["m3"]
    assert team.out_of_date("launch") == ["ann", "bot"]


def test_a_late_joiner_reads_the_backlog_and_not_what_was_deleted(team):
    team.unsay("m2")
    team.group("#launch", ["ann", "bob", "cy", "bot", "dee"])
    team.say("ann", "Friday after all.", to="#launch", id="m4", claims=day("Friday", news=True))
    assert ids(team.mind("dee")) == ["m4"]
    team.read("dee", "#launch")
    assert ids(team.mind("dee")) == ["m4", "m3", "m1"]
    assert ids(team.mind("bob", "dee")) == ["m4"]
    assert "m2" in ids(team.mind("bob"))
    assert team.mind("dee").about("launch").value == "Friday"
    assert [claim.proposition.object for claim in team.mind("dee").claims("launch")] == [
        *("Friday", "Tuesday", "Thursday")
    ]
    for what in "m2", team.say("ann", "Psst.", to="bob"):
        with pytest.raises(ImpossibleEventError):
            team.read("dee", what)


def test_a_question_shows_that_the_asker_has_no_belief(team):
    team.asks("cy", "launch", "day", to="#launch")
    answer = team.mind("bot", "cy").about("launch")
    assert (answer.value, "Cy asked" in answer.why) == (None, True)
    assert team.mind("cy").about("launch").value == "Tuesday"
    team.tell("bob", "launch", "day", "Thursday", to="cy")
    team.tell("cy", "launch", "day", unknown=True, to="bob")
    assert team.mind("bob", "cy").about("launch").value == "Thursday"


def test_a_briefing(team):
    team.asks("cy", "launch", "day", to="#launch")
    team.tell("ann", "budget", "total", 9, to="bot")
    team.tell("ann", "party", "venue", "roof", to=["bot", "bob", "cy"])
    team.directive("must-not-know", "cy", "party")
    team.tell("ann", "merger", "status", "signed", to="bob")
    team.set("launch", "day", "Sunday")
    assert str(team.briefing("bot", "#launch")).splitlines() == [
        "Do not say:",
        "- Keep from Cy that the venue of the party is roof.",
        "- Keep from Bob and Cy that the total of the budget is 9.",
        "Not up to date:",
        "- Cy: may not have heard that the day of the launch is Thursday.",
        "Open questions:",
        "- Cy asked the day of the launch.",
        "bot believes:",
        "- The day of the launch is Thursday.",
    ]
    assert team.as_reader("bot").briefing("bot", "#launch") == team.briefing("bot", "#launch")
    for size in range(0, 400, 7):
        assert len(str(team.briefing("bot", "#launch", max_chars=size))) <= size
    team.say("bot", "Thursday.", to="cy", claims=day("Thursday"))
    assert team.briefing("bot", "#launch").questions == []


def test_a_message_and_its_claims_stand_or_fall_together(team, tmp_path):
    again = {"event": "say", "id": "m1", "speaker": "ann", "text": "The launch is on Tuesday."}
    receipt = team.add(again | {"to": "#launch", "claims": day("Tuesday")})
    assert (receipt.ids, receipt.added) == (["m1"], 0)
    team.read("cy", "m3")
    copy = World()
    team.export(tmp_path / "team.trig")
    copy.add(tmp_path / "team.trig")
    assert (copy.mind("cy").about("launch").value, ids(copy.mind("cy"))) == (
        "Thursday",
        ids(team.mind("cy")),
    )
    assert len(team.query("SELECT ?text { ?m a tom:SayEvent ; tom:text ?text }")) == 3
    team.retract("m3")
    assert [team.mind(who).about("launch").value for who in ("bob", "cy")] == ["Tuesday"] * 2
    assert ids(team.mind("bob"), "thursday") == []


def test_messages_obey_access_and_erasure(tmp_path):
    with World(tmp_path / "w.tom") as world:
        world.say(
            "ann",
            "Zanzibar!",
            to=["bob", "cy"],
            id="m",
            claims=day("Quuxday"),
            unread="cy",
            access="private",
        )
        assert ids(world.as_reader("cy").mind("cy")) == []
        world.read("cy", "m")
        own = world.as_reader("cy").mind("cy")
        assert (ids(own, "zanzibar"), own.about("launch").value) == (["m"], "Quuxday")
        assert ids(world.as_reader().mind()) == []
        world.forget("m")
        assert world.verify()
    assert not re.search(
        b"(?i)zanziba|quuxda", b"".join(f.read_bytes() for f in tmp_path.iterdir())
    )


def test_forgetting_somebody_reaches_what_was_said_of_them(tmp_path):
    with World(tmp_path / "w.tom") as world:
        ill = [{"subject": "Zebedee", "predicate": "health", "object": "ill"}, *day("Monday")]
        world.say("ann", "Zebedee is ill, so Monday", to=["bob", "Zebedee"], claims=ill)
        world.say("ann", "Hello", to=["bob", "Zebedee"], unread="Zebedee")
        world.say("Zebedee", "Atchoo", to="bob", claims=day("Quuxday"))
        assert world.forget(entity="Zebedee").remaining == []
        texts = [message.text for message in world.mind("bob").recall()]
        assert len(texts) == 2 and texts[1].endswith("is ill, so Monday")
        assert world.mind("bob").about("launch").value == "Monday"
        assert world.verify()
    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert not re.search(b"(?i)zebede|atchoo|quuxda", stored)


@pytest.mark.parametrize("seed", range(5))
def test_recall_gives_just_what_reached_the_chain(seed):
    rng, world, sent = Random(seed), World(), {}
    for _ in range(400):
        speaker, *to = rng.sample(AGENTS, rng.randint(2, 3))
        word, unread = rng.choice(["red"] * 9 + ["green"]), to[: rng.random() < 0.3]
        sent[world.say(speaker, word, to=to, unread=unread)] = word, {speaker, *to}, unread
    for chain in chains(3):
        for wanted in "red", "green":
            assert ids(world.mind(*chain), wanted, limit=400)[::-1] == [
                id
                for id, (word, present, unread) in sent.items()
                if word == wanted and present >= set(chain) and chain[0] not in unread
            ]


def test_fantom_recall_returns_nothing_that_the_chain_did_not_hear(shared):
    found = 0
    for line in (shared / "data" / "fantom.jsonl").read_text("utf-8").splitlines():
        row, world, heard = json.loads(line), World(), {}
        for message in row["messages"]:
            sent = world.say(message["speaker"], message["text"], to=message["perceivers"])
            heard[sent] = {message["speaker"], *message["perceivers"]}
        for question in (q for q in row["questions"] if set(q["mind"]) <= set(world.agents())):
            recalled = ids(world.mind(*question["mind"]), question["question"])
            assert all(heard[id] >= set(question["mind"]) for id in recalled)
            found += len(recalled)
    assert found > 1000


def heard(world, *chain):
    return [f"{m.speaker}: {m.text}" for m in reversed(world.mind(*chain).recall(limit=50))]


def test_a_list_of_roles_and_names():
    world = World()
    world.add(
        [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "name": "Ann", "content": [{"type": "text", "text": "Hello"}]},
            {"role": "assistant", "content": None, "tool_calls": []},
            {"role": "assistant", "content": "Hi"},
        ]
    )
    assert heard(world, "assistant", "Ann") == ["Ann: Hello", "assistant: Hi"]
    with pytest.raises(InputError, match="item 1: role"):
        world.add([{"role": "Ann", "content": "Hello"}])


def test_a_transcript(tmp_path):
    lines = ["[09:00] Ann Lee: Two things:", "first, tea.", "Bob left.", "Cy joined", "Cy: Hi: all"]
    (tmp_path / "chat.txt").write_text("\r\n".join(lines), "utf-8-sig")
    world = World()
    world.add(tmp_path / "chat.txt")
    assert heard(world, "Bob") == ["Ann Lee: Two things:\nfirst, tea."]
    assert heard(world, "Cy") == heard(world, "Ann Lee", "Cy") == ["Cy: Hi: all"]
    assert "Cy: Hi: all" in run("recall", tmp_path / "chat.txt", "Cy", "hi").stdout


def test_a_slack_export(tmp_path):
    def said(second, user, text, **fields):
        return {
            "type": "message",
            "ts": f"17000000{second}.000100",
            "user": user,
            "text": text,
        } | fields

    files = {
        "users.json": [
            {"id": f"U{n}", "name": name} for n, name in enumerate(["ann", "bob", "cy"])
        ],
        "channels.json": [{"id": "C1", "name": "launch", "members": ["U0", "U2"]}],
        "dms.json": [{"id": "D1", "members": ["U0", "U1"]}],
        "launch/2023-11-14.json": [
            said(10, "U0", "Q&amp;A with <@U1>, see <https://example.org|this>"),
            said(20, "U2", "<@U2> has joined the channel", subtype="channel_join"),
            said(30, "U1", "In the thread", thread_ts="1700000010.000100"),
            said(40, "U1", "<@U1> has left the channel", subtype="channel_leave"),
            said(50, "U0", "Bye"),
        ],
        "D1/2023-11-14.json": [said(45, "U0", "Psst")],
    }
    for name, content in files.items():
        (tmp_path / "export" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "export" / name).write_text(json.dumps(content), "utf-8")
    world = World()
    world.add(tmp_path / "export")
    first = "ann: Q&A with @bob, see this (https://example.org)"
    assert heard(world, "bob") == [first, "bob: In the thread", "ann: Psst"]
    assert heard(world, "cy") == ["ann: Bye"]
    archive = shutil.make_archive(tmp_path / "slack", "zip", tmp_path / "export")
    assert world.add(archive).added == 0
    assert "Psst" in run("recall", archive, "ann").stdout


def test_a_slack_export_loses_no_channel_and_joins_no_two_people(tmp_path):
    users = [{"id": "U0", "name": "ann_lee"}, {"id": "U1", "name": "Ann Lee"}]
    files = {
        "users.json": users,
        "groups.json": [{"id": "G1", "name": "café", "members": ["U0", "U1"]}],
        "cafe\u0301/2023-11-14.json": [{"ts": "1700000010.0", "user": "U0", "text": "Hi"}],
        "cafe\u0301/canvas_in_the_conversation.json": {},
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps(content), "utf-8-sig")
    world = World()
    world.add(tmp_path)
    assert heard(world, "Ann Lee (U1)") == ["ann_lee (U0): Hi"]
    (tmp_path / "cafe\u0301").rename(tmp_path / "coffee")
    with pytest.raises(InputError, match="coffee: holds messages of no listed conversation"):
        World().add(tmp_path)


def test_the_team_assistant_tells_the_right_people_and_keeps_the_secret(capsys):
    runpy.run_path(str(Path(__file__).parent.parent / "examples" / "team-assistant" / "play.py"))
    lines = capsys.readouterr().out.splitlines()
    assert [line for line in lines if line.startswith(("bot to", "Out of", "Secret"))] == [
        "Out of date: cy, dee",
        "bot to cy: The launch's day is Thursday.",
        "bot to dee: The launch's day is Thursday.",
        "Out of date: nobody",
        "Secret kept: True",
    ]


def test_a_proof_says_that_a_message_was_read_late():
    world = World()
    world.say("ann", "Monday.", to=["bob", "cy"], id="m", claims=day("Monday"), unread="cy")
    world.read("cy", "m")
    assert "is Monday, which Cy read later." in str(world.mind("cy").about("launch").why)


def test_the_items_of_a_proof_bring_the_message_of_a_claim_and_no_other():
    world = World()
    for number in range(20):
        world.say("ann", f"Chat {number}", to="bob")
    world.say("ann", "Monday.", to="bob", claims=day("Monday"))
    items = world.mind("bob").about("launch").why.items
    assert [item["text"] for item in items if "text" in item] == ["Monday."]
    (copy := World()).add(items)
    assert copy.mind("bob").about("launch").value == "Monday"
