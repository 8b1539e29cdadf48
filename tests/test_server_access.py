"""Who may read and write what, on every route."""

import json
import re
import subprocess
import sys
import urllib.request
from contextlib import ExitStack

import pytest

from tests.command import run
from tests.serving import SALLY_ANNE, bearer, serve, token
from tom_graph import World
from tom_graph.governance.tokens import Tokens

GRANTS = {
    "public": None,
    "writer": {"write": True},
    "cleared": {"restricted": True},
    "sally": {"write": True, "agent": "sally"},
    "tenant": {"write": True, "restricted": True, "scenarios": frozenset({"game"})},
    "admin": {"admin": True},
}
TELL = {"event": "tell", "speaker": "sally", "to": ["anne"], "subject": "cake", "object": "oven"}
BELIEF = {"EntityID": "sally", "Proposition": "It rains"}


def fill(world, holder="zebra-a"):
    """Sally's absence hides `zebra-a` from her. `zebra-r` is restricted, and `zebra-p` private."""
    world.add(SALLY_ANNE[:3])
    world.desire("sally", "sally", "has", "marble")
    world.move("marble", holder, by="anne", id="moved")
    world.enter("anne", "zebra-r", access="restricted", id="hidden")
    world.set("code", "is", "zebra-r", witnesses="anne", access="restricted")
    world.set("diary", "says", "zebra-p", witnesses="anne", access="private")
    world.scenario("game").add(SALLY_ANNE)
    world.observe("sally", "party", object="basket")
    world.directive("must-not-know", "anne", "party", id="hush")
    world.directive("must-not-deceive", "sally", id="honest")


class Site:
    def __init__(self, stack, folder, holder):
        self.store = folder / "world.tom"
        with World(self.store) as world:
            fill(world, holder)
        self.tokens = {name: g and token(self.store, name, **g) for name, g in GRANTS.items()}
        self.server = stack.enter_context(serve(self.store, "--public"))

    def post(self, caller, route, /, **fields):
        return self.server.post(route, self.tokens[caller], **fields)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with ExitStack() as stack:
        yield Site(stack, tmp_path_factory.mktemp("access"), "zebra-a")


def everything_told(site, caller):
    """The responses of every route, each asked whatever its schema lets one ask."""
    server, key = site.server, site.tokens[caller]
    document = server.get("/openapi.json").json()
    usual = {"subject": "marble", "other": ["anne"], "group": ["anne"], "user": "anne"}
    usual |= {"question": "Where is the marble?", "id": "moved", "items": [TELL]}
    variations = [
        {},
        *({"mind": mind} for mind in (["sally"], ["anne"], ["sally", "anne"])),
        *({"mind": ["anne"], "subject": subject} for subject in ("anne", "code", "diary")),
        *({"id": id} for id in ("hidden", "left")),
        {"subject": "zebra"},
        {"question": "Where is the zebra-x?"},
        {"as_of": 8, "scenario": ""},
        *(
            {"what_if": [event], "mind": [who], "subject": subject}
            for event, who, subject in (
                ({"event": "enter", "who": "sally", "place": "room"}, "sally", "marble"),
                ({"event": "look", "who": "sally", "into": "zebra"}, "sally", "marble"),
                ({"event": "leave", "who": "anne"}, "anne", "anne"),
                ({"event": "leave", "who": "anne", "place": "moon"}, "anne", "anne"),
            )
        ),
    ]
    for path, methods in document["paths"].items():
        body = methods.get("post", {}).get("requestBody", {}).get("content", {})
        if "get" in methods and not path.endswith("stream"):
            # A version begins with a random mark of the server's run.
            yield re.sub(r'(?<="version":")\w+', "", server.get(path, key).text)
        elif "application/json" in body and "Writing" not in methods["post"]["tags"]:
            name = body["application/json"]["schema"]["$ref"].rpartition("/")[2]
            known = document["components"]["schemas"][name]["properties"]
            bodies = (
                {k: v for k, v in (usual | each).items() if k in known} for each in variations
            )
            for fields in {json.dumps(each): each for each in bodies}.values():
                response = server.client.post(path, json=fields, headers=bearer(key))
                assert response.status_code < 500, (path, fields)
                yield response.text
    for query in "SELECT * { ?s ?p ?o }", "SELECT * { GRAPH ?g { ?s ?p ?o } }":
        yield server.sparql(query, key).text
    yield server.sparql("SELECT * { GRAPH mind:anne:sally:anne { ?s ?p ?o } }", key).text
    for event in {"who": "anne", "place": "moon"}, {"who": "sally", "place": "moon"}:
        yield site.post(caller, "items", items=[{"event": "leave", **event}]).text
    look = {"event": "look", "who": "sally", "into": "zebra"}
    yield site.post(caller, "items", items=[look]).text
    with server.client.stream("GET", "/api/changes/stream?since=0", headers=bearer(key)) as stream:
        yield next(line for line in stream.iter_lines() if '"until"' in line)


@pytest.mark.parametrize(
    ("caller", "secrets"),
    [("public", "a"), ("writer", "a"), ("cleared", "ar"), ("tenant", "")],
)
def test_no_route_tells_a_caller_more_than_their_token_allows(site, caller, secrets):
    told = "\n".join(everything_told(site, caller))
    assert set(re.findall(r"zebra-([arp])\b", told)) == set(secrets)


def test_nothing_that_an_agent_is_told_depends_on_what_happened_unseen(site, tmp_path):
    """In the other world Sally's belief stays true. Only /api/stats, with its times, may differ."""
    with ExitStack() as stack:
        here, there = (
            [text for text in everything_told(each, "sally") if "latency" not in text.lower()]
            for each in (site, Site(stack, tmp_path, "basket"))
        )
    assert here == there
    assert "zebra-a" not in "".join(here)


def test_a_readers_supposed_event_does_not_show_where_somebody_secretly_is():
    fill(world := World())
    supposed = world.as_reader().what_if({"event": "leave", "who": "anne"})
    for view in supposed, supposed.what_if([]):
        assert view.mind("anne").about("anne").ruled_out == ("room",)


def test_an_agent_reads_only_its_own_minds_and_no_status_against_reality(site):
    answer = site.post("sally", "about", mind=["sally"], subject="marble").json()
    assert (answer["value"], answer["mistaken"]) == ("basket", None)
    assert answer["status"] != "false-belief"
    for mind in [], ["anne"], ["anne", "sally"], ["nobody"]:
        assert site.post("sally", "about", mind=mind, subject="marble").status_code == 403
    assert site.post("admin", "about", subject="diary").json()["value"] == "zebra-p"


def test_an_agent_may_check_its_own_speech(site):
    def broken(**claim):
        return site.post("sally", "check", items=[TELL | claim]).json()["directives"]

    assert broken(subject="marble", object="basket") == []  # False, but she believes it.
    assert broken(subject="marble", object="zebra-a") == ["honest"]
    assert broken(subject="party", object="basket") == ["hush"]


@pytest.mark.parametrize(
    ("caller", "item", "status"),
    [
        ("public", TELL, 401),
        ("cleared", TELL, 403),
        ("writer", TELL | {"accepted": {"id": "forged", "tick": 1}}, 403),
        ("writer", {"declare": "rule", "name": "r", "text": "CONSTRUCT {} {}"}, 403),
        ("writer", {"declare": "directive", "kind": "ask", "query": "ASK {}"}, 403),
        ("writer", {"declare": "exclusive", "values": ["a", "b"], "scenario": "*"}, 403),
        ("writer", {"retract": "hidden"}, 404),
        ("writer", BELIEF | {"Versioning": {"supersedes": "hidden"}}, 404),
        ("writer", TELL | {"id": "hidden"}, 400),
        ("tenant", TELL | {"scenario": "other"}, 400),
        ("sally", TELL | {"speaker": "anne"}, 403),
        ("sally", TELL | {"secretly": ["bob"]}, 403),
        ("sally", TELL | {"at": 99}, 403),
        ("sally", {"event": "enter", "who": ["sally", "anne"], "place": "room"}, 403),
        ("sally", {"event": "look", "who": "sally", "into": "basket", "witnesses": []}, 403),
        ("sally", {"event": "set", "subject": "marble", "object": "bag", "by": "sally"}, 403),
        ("sally", {"declare": "trust", "hearer": "anne", "speaker": "sally", "level": 1}, 403),
        ("sally", {"declare": "container", "name": "basket", "opaque": False}, 403),
        ("sally", BELIEF | {"EntityID": "anne"}, 403),
        ("sally", BELIEF | {"EpistemicStatus": "known"}, 403),
        ("sally", {"retract": "left"}, 404),
    ],
)
def test_nobody_writes_outside_their_grant(site, caller, item, status):
    position = site.server.get("/api/world").json()["position"]
    assert site.post(caller, "items", items=[item]).status_code == status
    headers = bearer(site.tokens[caller])
    sent = site.server.client.post("/api/import?format=json", json=[item], headers=headers)
    assert sent.status_code == status
    assert site.server.get("/api/world").json()["position"] == position


def test_writes_within_a_grant_are_stored(site):
    [id] = site.post("sally", "items", items=[BELIEF]).json()["ids"]
    assert site.post("sally", "items", items=[TELL, {"retract": id}]).json()["added"] == 2
    assert site.post("tenant", "items", items=[TELL]).json()["added"] == 1
    assert site.post("tenant", "items", scenario="", items=[TELL]).status_code == 403
    assert site.post(
        "public", "who-believes", scenario="game", subject="cake", object="oven"
    ).json()
    for route in "forget", "withdraw-consent":
        assert site.post("writer", route, items=["left"]).status_code == 403


def test_tokens_are_hashed_listed_logged_and_revoked(site):
    key = run("token", "create", site.store, "auditor", "--restricted").stdout.strip()
    question = {"mind": ["anne"], "subject": "code"}
    assert site.server.post("about", key, **question).json()["value"] == "zebra-r"
    assert site.server.client.get("/api/world", auth=("any", key)).json()["caller"]["restricted"]
    assert not any(key.encode() in file.read_bytes() for file in site.store.parent.iterdir())
    assert re.search(r"auditor +read +yes", run("token", "list", site.store).stdout)
    log = map(json.loads, site.store.with_name("world.tom.access.jsonl").read_text().splitlines())
    readings = {(line["grant"]["name"], line["action"]) for line in log}
    assert ("auditor", "POST /api/about") in readings
    assert "public" not in dict(readings)
    with site.server.client.stream("GET", "/api/changes/stream", headers=bearer(key)) as stream:
        assert run("token", "revoke", site.store, "auditor").returncode == 0
        assert "event: refused" in list(stream.iter_lines())
    assert site.server.post("about", key, **question).status_code == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "rebound.example"}, 421),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:2"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(site, headers, status):
    for path in "/sparql", "/api/world", "/openapi.json":
        assert site.server.client.get(path, headers=headers).status_code == status


def test_the_first_token_closes_a_running_server_for_good(tmp_path):
    World(store := tmp_path / "world.tom").close()
    with serve(store) as server:
        with server.client.stream("GET", "/api/changes/stream") as stream:
            key = token(store, "player")
            assert "event: refused" in list(stream.iter_lines())
        assert server.sparql("ASK {}").status_code == server.post("agents").status_code == 401

        passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
        passwords.add_password(None, server.url, "anybody", key)
        challenged = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPBasicAuthHandler(passwords)
        )
        with challenged.open(f"{server.url}/api/world") as response:
            assert json.load(response)["caller"]["name"] == "player"
        by_script = server.client.get("/api/world", headers={"X-Requested-With": "fetch"})
        assert by_script.headers["www-authenticate"] == 'Bearer realm="tom-graph"'

        Tokens(f"{store}.tokens").revoke("player")
        assert server.post("agents").status_code == 401
        store.with_name("world.tom.tokens").unlink()
        assert server.post("agents").status_code == 401


def test_an_exposed_server_needs_tokens_and_a_data_file_takes_no_writes(tmp_path):
    (source := tmp_path / "story.json").write_text(json.dumps(SALLY_ANNE))
    for option in ["--host", "0.0.0.0"], ["--allow-host", "tom.example"]:
        refused = run("serve", source, "--port", 0, *option)
        assert (refused.returncode, "has no tokens" in refused.stderr) == (1, True)
    key = token(source, "root", admin=True)
    origin = "https://app.example"
    with serve(source, "--allow-host", "tom.example", "--allow-origin", origin) as server:
        assert server.sparql("ASK {}").status_code == server.post("agents").status_code == 401
        headers = bearer(key) | {"Host": "tom.example", "Origin": origin}
        response = server.client.post("/api/agents", json={}, headers=headers)
        assert response.json() == ["anne", "sally"]
        assert response.headers["access-control-allow-origin"] == origin
        assert "would be lost" in server.post("items", key, items=[TELL]).json()["message"]


@pytest.mark.parametrize(("command", "module"), [("serve", "uvicorn"), ("mcp", "mcp")])
def test_a_missing_extra_names_its_command(command, module):
    script = (
        f"import sys; sys.modules['{module}'] = None;"
        " from tom_graph.interfaces.cli import main; main()"
    )
    done = subprocess.run([sys.executable, "-c", script, command, "x"], capture_output=True)
    assert re.search(rb'pip install "\.\[(server|mcp)\]"', done.stderr)
