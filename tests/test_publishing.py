"""`publish`, against the Oxigraph server and a proxy in front of it."""

import base64
import json
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from pathlib import Path
from threading import Thread

import pytest
import urllib3

from tests.command import run
from tests.peers import OF_HISTORY, answers, our_answers, quads, varied_world
from tom_graph import InputError, LeftOutWarning, Publication, PublishError, World
from tom_graph.sparql import publishing
from tom_graph.sparql.querying import saved_queries

STORY = Path(__file__).parents[1] / "examples" / "sally-anne.txt"
LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
THEIRS = f"""
<urn:x:a> <urn:x:b> "theirs" .
<urn:x:a> <urn:x:b> "theirs" <urn:x:graph> .
<urn:tom-graph:name/marble> {LABEL} "Marble" .
<urn:tom-graph:name/marble> <urn:tom-graph:vocab#locatedIn> <urn:x:museum> .
<urn:tom-graph:mind-of/Sally> {LABEL} "Our heroine" .
<urn:tom-graph:mind-of/Sally> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <urn:x:Kid> .
<urn:tom-graph:mind-of/Sally> <urn:x:seen> "twice" .
<urn:tom-graph:mind-of/Sally> <urn:tom-graph:vocab#depth> "7" <urn:tom-graph:notes> .
"""


class Store:
    def __init__(self, url):
        self.url = url

    def post(self, path, body, media_type, accept="*/*"):
        headers = {"Content-Type": media_type, "Accept": accept}
        return urllib3.request("POST", self.url + path, body=body, headers=headers)

    def load(self, nquads):
        assert self.post("/store", nquads.encode(), "application/n-quads").status < 300

    def select(self, query):
        return answers(self.post("/query", query.encode(), "application/sparql-query").data)

    def dump(self):
        headers = {"Accept": "application/n-quads"}
        return urllib3.request("GET", self.url + "/store", headers=headers).data.decode()

    def holds(self, *texts):
        return quads(self.dump()) == quads("".join(texts))


@contextmanager
def oxigraph(*options):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    command = [Path(sys.executable).with_name("oxigraph"), "serve", "--bind", address, *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert any("Listening" in line for line in server.stderr)
            yield Store(f"http://{address}")
        finally:
            server.kill()


@pytest.fixture
def store():
    with oxigraph() as store:
        yield store


class Relay(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.seen.append(self)
        self.server.behave(self)

    def forward(self):
        headers = self.headers["Content-Type"], self.headers.get("Accept", "*/*")
        response = self.server.store.post(self.path, self.body, *headers)
        return response.status, response.data

    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def faithful(relay):
    relay.answer(*relay.forward())


@pytest.fixture
def proxy(store):
    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        server.store, server.seen, server.behave = store, [], faithful
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def story():
    world = World()
    world.add(STORY)
    return world


def exported(world, **options):
    return world.export(format="nquads", **options)


def test_the_store_gives_the_same_answers_and_needs_nothing_twice(store):
    world = varied_world()
    done = world.publish(store.url + "/update", include="all")
    assert store.holds(exported(world, include="all"))
    assert (done.added, done.removed) == (len(quads(store.dump())), 0)
    theirs = {name: store.select(saved.text) for name, saved in saved_queries().items()}
    assert theirs == our_answers(world) | {OF_HISTORY: []}
    assert world.publish(store.url, include="all") == Publication(0, 0, 0)
    World().publish(store.url)
    assert store.holds(exported(World()))


@pytest.mark.parametrize("options", [(), ("--union-default-graph",)])
def test_an_update_touches_only_what_is_ours(story, options):
    with oxigraph(*options) as store:
        store.load(THEIRS)
        first = story.publish(store.url)
        story.add({"EntityID": "Zed", "Proposition": "rain", "KnowledgeID": "k"})
        story.move("marble", "tin", by="Anne")
        assert 0 < story.publish(store.url).added < first.added
        assert store.holds(THEIRS, exported(story))
        assert story.publish(store.url) == Publication(0, 0, 0)
        story.add({"retract": "k"})
        story.publish(store.url)
        assert store.holds(THEIRS, exported(story))
        assert "Zed" not in str(store.select("SELECT ?g { GRAPH ?g {} }"))
        World().publish(store.url)
        assert store.holds(THEIRS, exported(World()))


def test_scenarios_and_bases_keep_apart(store, story):
    for name in "a", "ab":
        story.scenario(name).add(STORY)
    other = World(base="urn:tom-graph:other:")
    other.add(STORY)
    other.publish(store.url)
    story.publish(store.url)
    World().scenario("a").publish(store.url)
    World().scenario().publish(store.url)
    kept = exported(other), exported(story.scenario("ab"))
    emptied = exported(World().scenario("a")), exported(World().scenario())
    assert store.holds(*kept, *emptied)


def test_governance(store, story, monkeypatch):
    for word, governance in {
        "hush": {"access": "private"},
        "staff": {"access": "restricted"},
        "fleeting": {"retention": "PT1H"},
        "refused": {"consent": "withdrawn"},
    }.items():
        story.add({"EntityID": "Anne", "Proposition": word, "Governance": governance})

    def published():
        return set(re.findall("hush|staff|fleeting|refused", store.dump()))

    story.publish(store.url, include="all")
    assert published() == {"hush", "staff", "fleeting"}
    with pytest.warns(LeftOutWarning):
        story.publish(store.url)
    assert published() == {"fleeting"}
    later = time.time() + 7200
    monkeypatch.setattr(time, "time", lambda: later)
    story.as_reader().publish(store.url)
    assert published() == set()


def test_a_forgotten_agent_leaves_no_trace(store, story):
    story.publish(store.url)
    story.forget(entity="Sally")
    story.publish(store.url)
    assert "Sally" not in store.dump() + str(store.select("SELECT ?g { GRAPH ?g {} }"))
    assert store.holds(exported(story))


def test_a_flaky_proxy_is_survived_in_bounded_requests(store, proxy, story):
    def cut_short(relay):
        status, body = relay.forward()
        relay.answer(status, body[:-5], **{"Content-Length": len(body)})

    faults = [lambda relay: relay.answer(503), Relay.forward, cut_short]
    turns = cycle(step for fault in faults for step in (fault, faithful, faithful))
    proxy.behave = lambda relay: next(turns)(relay)
    for place in "tin", "jar":
        story.move("marble", place, by="Anne")
        assert story.publish(proxy.url, request_bytes=4000).requests > 3
        assert store.holds(exported(story))
    assert max(len(relay.body) for relay in proxy.seen) <= 4000


def test_publishing_again_mends_an_interrupted_run(store, proxy, story):
    proxy.behave = lambda relay: faithful(relay) if len(proxy.seen) < 8 else relay.answer(503)
    with pytest.raises(PublishError, match="503"):
        story.publish(proxy.url, request_bytes=4000, retries=1)
    assert store.dump()
    story.move("marble", "tin", by="Anne")
    story.publish(store.url)
    assert store.holds(exported(story))


def test_a_store_that_caps_its_results_is_still_read_whole(store, proxy, story, monkeypatch):
    monkeypatch.setattr(publishing, "_ROWS_IN_A_PAGE", 100)

    def capped(relay):
        relay.body = re.sub(rb"LIMIT \d+", b"LIMIT 40", relay.body)
        faithful(relay)

    story.publish(store.url)
    proxy.behave = capped
    World().publish(proxy.url)
    assert store.holds(exported(World()))


def test_credentials_are_sent_and_never_shown(proxy, story):
    basic = base64.b64encode("me:s3/crét".encode()).decode()
    for url, options, header in [
        (proxy.url, {"auth": ("me", "s3/crét")}, f"Basic {basic}"),
        (proxy.url.replace("//", "//me:s3%2Fcrét@"), {}, f"Basic {basic}"),
        (proxy.url, {"token": "s3cret"}, "Bearer s3cret"),
    ]:
        proxy.behave = lambda relay: relay.answer(400, relay.headers["Authorization"].encode())
        with pytest.raises(PublishError, match=r"400\. \w+ \*\*\*$") as error:
            story.publish(url, **options)
        assert proxy.seen[-1].headers["Authorization"] == header
        assert "s3" not in str(error.value)


def test_a_redirect_is_not_followed(store, proxy, story):
    proxy.behave = lambda relay: relay.answer(307, Location=store.url + relay.path)
    with pytest.raises(PublishError, match=f"redirects to {store.url}/query"):
        story.publish(proxy.url, token="s3cret")
    assert not store.dump()


def test_faults_name_their_cause(proxy, story):
    for status, cause in {200: "SPARQL results", 401: "credentials", 404: "endpoints"}.items():
        proxy.behave = lambda relay, status=status: relay.answer(status, b"<html>")
        with pytest.raises(PublishError, match=cause):
            story.publish(proxy.url)
    assert len(proxy.seen) == 3
    proxy.behave = lambda relay: None
    with pytest.raises(PublishError, match="cannot be reached"):
        story.publish(proxy.url, retries=1)
    with pytest.raises(InputError, match="http or https") as error:
        story.publish(proxy.url.replace("http://", "ftp://me:s3cret@"))
    assert "s3cret" not in str(error.value)


@pytest.mark.parametrize(
    ("given", "query", "update"),
    [
        ("/ds/query", "/ds/query", "/ds/update"),
        ("/store", "/query", "/update"),
        ("/sparql", "/sparql", "/sparql"),
        ("/repositories/tom", "/repositories/tom", "/repositories/tom/statements"),
    ],
)
def test_one_address_tells_the_other(proxy, given, query, update):
    nothing = b'{"head": {"vars": ["n"]}, "results": {"bindings": []}}'
    proxy.behave = lambda relay: relay.answer(200, nothing)
    World().publish(proxy.url + given)
    assert (proxy.seen[0].path, proxy.seen[-1].path) == (query, update)


def test_the_command(store, proxy, story, monkeypatch):
    monkeypatch.setenv("TOM_GRAPH_PUBLISH_PASSWORD", "pw")
    planned = json.loads(run("publish", STORY, proxy.url, "--dry-run", "--json").stdout)
    assert not store.dump()
    done = run("publish", proxy.url, STORY, "--user", "me")
    assert done.stdout == f"Added {planned['added']:,} quads and removed 0.\n"
    assert proxy.seen[-1].headers["Authorization"] == "Basic bWU6cHc="
    assert store.holds(exported(story))
    assert "a source and one URL" in run("publish", proxy.url).stderr
