"""The HTTP API: that it does what `World` does, and keeps to its OpenAPI."""

import json
import socket
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from tests.serving import SALLY_ANNE, bearer, serve, token
from tom_graph import Mind, World

_ITEMS = (
    "action agent alias container desire directive enter exclusive goal group intention label leave"
    " say read unsay asks look move observe unlearn place predicate retract set tell trust"
    " approach thing wait variable law reveal announce"
)
WITHOUT_A_ROUTE = {
    "each is an item for /api/items": _ITEMS,
    "every request is one transaction": "batch",
    "they are fields of a request": "as_of what_if scenario mind chain name instance grant",
    "the token names the reader": "as_reader",
    "they are /sparql": "query stream_query",
    "it is /api/review with a status": "resolve",
    "/api/attitudes gives all three": "desires goals intentions",
    "/api/verify gives it": "head",
    "/api/rule takes them one by one": "add_rules",
    "they name a file or another server": "backup is_store publish",
    "a caller must not choose a model or an address for the server to call": "add_text",
    "they take or give Python objects": "derivations map to_rdflib",
    "they are for the process that owns the store": "close reindex",
}
MARBLE = {"subject": "marble"}
IN_BOX = {**MARBLE, "predicate": "located_in", "object": "box"}
_numbers = count()


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with World(path := tmp_path_factory.mktemp("api") / "world.tom") as world:
        world.add(SALLY_ANNE)
        world.desire("sally", "sally", "has", "marble")
        world.directive("must-not-know", "sally", "party", id="secret")
    return path


@pytest.fixture(scope="module")
def server(store):
    with serve(store, "--public") as server:
        yield server


@pytest.fixture(scope="module")
def admin(store):
    return token(store, "root", admin=True)


@pytest.fixture
def call(server, admin):
    """As the administrator, in a scenario of the test's own."""
    scenario = f"s{next(_numbers)}"

    def call(route, **fields):
        response = server.post(route, admin, scenario=scenario, **fields)
        assert response.status_code == 200, response.text
        return response.json()

    call.scenario = scenario
    return call


def test_every_public_method_has_a_route_or_a_reason(server):
    paths = server.get("/openapi.json").json()["paths"]
    routed = {operation["operationId"] for path in paths.values() for operation in path.values()}
    excused = {name for names in WITHOUT_A_ROUTE.values() for name in names.split()}
    public = {name for name in (*dir(World), *dir(Mind)) if not name.startswith("_")}
    assert public - routed == excused


@pytest.mark.parametrize(
    ("route", "fields", "path", "expected"),
    [
        ("ask", {"question": "Where will Sally look for the marble?"}, ["value"], "basket"),
        ("about", {"mind": ["anne", "sally"], **MARBLE}, ["status"], "false-belief"),
        ("about", {**MARBLE, "before": "moved"}, ["value"], "basket"),
        ("about", {**MARBLE, "as_of": 2}, ["value"], "basket"),
        ("believes", {"mind": ["anne"], **IN_BOX}, ["holds"], True),
        ("beliefs", {"mind": ["sally"]}, [-1, "value"], "basket"),
        ("history", MARBLE, [-1, "item"], "moved"),
        ("first", {"mind": ["anne"], **MARBLE}, ["value"], "basket"),
        ("compare", {"mind": ["anne"], "other": ["sally"]}, ["clashing", 0, 1, "value"], "basket"),
        ("agents", {}, [], ["anne", "sally"]),
        ("who-knows", MARBLE, [], ["anne"]),
        ("who-believes", IN_BOX, [], ["anne"]),
        ("who-is-wrong", MARBLE, [], ["sally"]),
        ("who-is-ignorant", {"subject": "box"}, [], ["sally"]),
        ("shared-belief", {"group": ["anne", "sally"], **IN_BOX}, ["fails_at"], ["sally"]),
        ("common-belief", {"group": ["anne"], **IN_BOX}, ["holds"], True),
        ("holds", {"formula": {"knows": "anne", "that": IN_BOX}}, ["value"], True),
        ("knows-whether", {"mind": ["sally"], **MARBLE}, [], False),
        ("false-beliefs", {"scenario": ""}, [0, "camps", 0, "minds"], [["sally"]]),
        ("conflicts", {"scenario": "", "kind": "disagreement"}, [0, "subject"], "marble"),
        ("records", {"scenario": "", "form": "schema"}, [0, "Header"], "MMC-EKN-V2.5"),
        ("why", {"mind": ["sally"], **MARBLE, "language": "it"}, ["language"], "it"),
        ("attitudes", {"mind": ["sally"]}, [0, "declare"], "desire"),
        ("predict", {"mind": ["sally"]}, ["predictions", 0, "succeeds"], False),
        ("likely-goals", {"mind": ["sally"], "options": ["marble"]}, [0, "probability"], 1),
        ("likely-places", {"mind": ["sally"], "thing": "marble"}, ["basket"], 1),
        ("plan", {"formula": "Sally knows where the marble is"}, ["plans", 0, "steps"], 1),
        ("misunderstandings", {"scenario": ""}, [0, "agents", 0], "sally"),
        ("directives", {"scenario": ""}, [0, "id"], "secret"),
        ("audit", {"id": "moved", "scenario": ""}, ["actor"], "anne"),
        ("changes", {"since": 3, "as_of": 4}, ["items", 0, "id"], "moved"),
    ],
)
def test_questions(server, route, fields, path, expected):
    response = server.post(route, **fields)
    assert response.status_code == 200, response.text
    found = response.json()
    for step in path:
        found = found[step]
    assert found == expected


def test_what_if_and_check_store_nothing(server):
    position = server.get("/api/world").json()["position"]
    lie = {"event": "tell", "speaker": "anne", "to": "sally", **MARBLE, "object": "drawer"}
    assert server.post("about", mind=["sally"], what_if=[lie], **MARBLE).json()["value"] == "drawer"
    assert server.post("lies", scenario="", what_if=[lie]).json()[0]["deceived"] == ["sally"]
    assert server.post("check", items=[lie]).json()["allowed"]
    party = {"event": "set", "subject": "party", "object": "box", "witnesses": ["anne"]}
    slip = lie | {"subject": "party", "object": "box"}
    assert server.post("check", items=[slip], what_if=[party]).json()["directives"] == ["secret"]
    assert server.get("/api/world").json()["position"] == position


def test_mpai_objects_and_metrics(server):
    response = server.post("ur-input", user="sally", question="Where is the marble?")
    assert "box" in response.text and response.json()["Header"].startswith("PGM-URI")
    assert "basket" in server.post("entity-state", mind=["sally"]).text
    assert "sally" in server.post("stats").text
    assert 'route="/api/stats",status="200"} 1' in server.get("/metrics").text
    assert server.get("/health").json() == {"status": "ok"}


def test_a_story_is_added_and_its_conflict_reviewed(call):
    story = (Path(__file__).parents[1] / "examples" / "sally-anne.txt").read_text()
    assert call("story", text=story)["added"]
    [conflict] = call("false-beliefs")
    assert "basket" in call("why-of", id=conflict["id"])["text"]
    review = call("review", conflict=conflict["id"], status="resolved", note="Told her.")
    assert call("conflicts", status="resolved")[0]["notes"][0].count("Told her.") == 1
    assert call("audit", id=review["id"])["actor"] == "root"


def test_a_refused_request_stores_nothing_and_names_the_item(server, admin, call):
    items = [SALLY_ANNE[0], {"event": "leave", "who": "bob"}]
    response = server.post("items", admin, scenario=call.scenario, items=items)
    assert (response.status_code, response.json()["where"]) == (409, "item 2")
    assert call("agents") == []
    assert "'sally'" in server.post("about", mind=["saly"], **MARBLE).json()["fix"]


def test_an_export_can_be_imported(server, admin, tmp_path):
    exported = server.post("export", scenario="", format="nquads").content
    World(copy := tmp_path / "copy.tom").close()
    with serve(copy, "--public") as other:
        headers = bearer(token(copy, "root", admin=True))
        other.client.post("/api/import?format=nquads", content=exported, headers=headers)
        assert other.post("who-is-wrong", **MARBLE).json() == ["sally"]


def test_ontologies_rules_and_shapes(call):
    prefixes = "@prefix : <http://example.org/> . @prefix sh: <http://www.w3.org/ns/shacl#> ."
    call(
        "ontology", text=f"{prefixes} :Cat <http://www.w3.org/2000/01/rdf-schema#subClassOf> :Pet ."
    )
    call("triples", text=f"{prefixes} :tom a :Cat .", mind=["ann"])
    call("rule", text="PREFIX : <http://example.org/> CONSTRUCT { ?x :is :fed } { ?x a :Pet }")
    assert "fed" in json.dumps(call("beliefs", mind=["ann"]))
    shape = ":S sh:targetClass :Pet ; sh:property [ sh:path :owner ; sh:minCount 1 ] ."
    call("shapes", text=f"{prefixes} {shape}")
    assert [breach["mind"] for breach in call("breaches")] == [["ann"]]


def test_consent_and_erasure(server, admin, store, call):
    fact = {"event": "set", "object": "clinic", "witnesses": ["ann"], "consent": "given"}
    call("items", items=[fact | {"subject": name, "id": name} for name in ("Quixote", "Zuleika")])
    assert call("unenforced") == []
    assert call("withdraw-consent", items=["Quixote"]) == ["Quixote"]
    assert [each["subject"] for each in call("beliefs", mind=["ann"])] == ["Zuleika"]
    call("items", items=[fact | {"subject": "Ozymandias"}])
    assert call("about", subject="Ozymandias")["value"] == "clinic"
    assert len(call("forget", entity="Ozymandias")["erased"]) == 1
    assert server.post("verify", admin).json()["ok"]
    assert not any(b"Ozymandias" in file.read_bytes() for file in store.parent.iterdir())


def test_the_stream_follows_another_process_and_resumes(server, store, call):
    def events(response):
        lines = (line for line in response.iter_lines() if line.startswith("data:"))
        return (json.loads(line[5:]) for line in lines)

    url = f"/api/changes/stream?scenario={call.scenario}"
    with server.client.stream("GET", url) as response, World(store) as world:
        stream = events(response)
        start = next(stream)["position"]
        world.scenario(call.scenario).add(SALLY_ANNE)
        changes = next(stream)
    assert "false-belief" in [each["conflict"]["kind"] for each in changes["conflicts"]]
    with server.client.stream("GET", url, headers={"Last-Event-ID": str(start + 3)}) as response:
        stream = events(response)
        next(stream)
        assert [item["id"] for item in next(stream)["items"]] == ["moved"]


def test_no_route_takes_a_path(server, admin, call, tmp_path):
    contents = {
        "items.json": json.dumps(SALLY_ANNE),
        "rule.rq": "CONSTRUCT { ?o ?p ?s } { ?s ?p ?o }",
        "axioms.ttl": "<urn:a> <http://www.w3.org/2000/01/rdf-schema#subClassOf> <urn:b> .",
    }
    for name, content in contents.items():
        (tmp_path / name).write_text(content)
        path = str(tmp_path / name)
        attempts = [(route, {"text": path}) for route in ("story", "ontology", "shapes", "rule")]
        attempts += [("triples", {"text": path, "mind": []})]
        for given in path, [path]:
            attempts += [("items", {"items": given}), ("check", {"items": given})]
            attempts += [("agents", {"what_if": given}), ("mpai", {"objects": given})]
        for route, fields in attempts:
            response = server.post(route, admin, scenario=call.scenario, **fields)
            assert response.status_code in (400, 422), route


def test_every_route_refuses_an_unknown_parameter_or_field(server, admin):
    def refusal(method, path, **request):
        response = server.client.request(method, path, headers=bearer(admin), **request)
        assert response.status_code in (400, 422), path
        return response.json()["message"]

    document = server.get("/openapi.json").json()
    pages = {path: {"get": {}} for path in ("/", "/docs", "/openapi.json")}
    for path, methods in (document["paths"] | pages).items():
        for method in methods:
            assert "'acces' is not" in refusal(method, path, params={"acces": "private"})
        body = methods.get("post", {}).get("requestBody", {}).get("content", {})
        if "application/json" in body:
            name = body["application/json"]["schema"]["$ref"].rpartition("/")[2]
            assert document["components"]["schemas"][name]["additionalProperties"] is False
    assert "acces" in refusal("post", "/api/items", json={"items": [], "acces": "private"})
    twice = "/api/import?format=json&scenario=a&scenario=b"
    assert "more than once" in refusal("post", twice, content=b"[]")


def test_a_body_or_a_head_past_its_limit_is_refused(server):
    assert server.post("ask", question="?" * (17 << 20)).json()["error"] == "LimitError"
    assert server.client.post("/api/ask", content=iter([b" " * (17 << 20)])).status_code == 413
    address = server.client.base_url.host, server.client.base_url.port
    with socket.create_connection(address, timeout=30) as client:
        client.sendall(b"GET /" + b"a" * (1 << 17))
        assert client.recv(100).startswith(b"HTTP/1.1 400")


@pytest.mark.parametrize(
    "options",
    [
        ["--phases", "examples"],
        pytest.param(["--max-examples", "60"], marks=pytest.mark.long),
    ],
    ids=["quick", "thorough"],
)
def test_schemathesis_finds_nothing(tmp_path, options):
    with World(store := tmp_path / "world.tom") as world:
        world.add(SALLY_ANNE)
    checks = (
        "not_a_server_error,status_code_conformance,content_type_conformance,"
        "response_schema_conformance,negative_data_rejection"
    )
    with serve(store) as server:
        command = [Path(sys.executable).with_name("schemathesis"), "run", *options, "--seed", "1"]
        command += ["--checks", checks, "--exclude-path", "/api/changes/stream"]
        command += ["-H", f"Authorization: Bearer {token(store, 'root', admin=True)}"]
        command += ["--suppress-health-check", "all", f"{server.url}/openapi.json"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
