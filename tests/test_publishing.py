"""`publish`, against real triple stores and a proxy in front of one."""

import base64
import json
import re
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

import pyoxigraph as ox
import pytest

from tests.command import run
from tests.peers import OF_HISTORY, our_answers, varied_world
from tests.stores import SENTENCES, fill_with_mentions
from tests.triple_stores import jena_with_a_union_default_graph, oxigraph, virtuoso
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
        response = self.server.store.post(urlsplit(self.path).path, self.body, *headers)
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
    assert (done.added, done.removed) == (len(store.data()), 0)
    theirs = {name: store.select(saved.text) for name, saved in saved_queries().items()}
    assert theirs == our_answers(world) | {OF_HISTORY: []}
    assert world.publish(store.url, include="all") == Publication(0, 0, 0)
    World().publish(store.url, replace=True)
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
        World().publish(store.url, replace=True)
        assert store.holds(THEIRS, exported(World()))


def test_scenarios_and_bases_keep_apart(store, story):
    for name in "a", "ab":
        story.scenario(name).add(STORY)
    other = World(base="urn:tom-graph:other:")
    other.add(STORY)
    other.publish(store.url)
    story.publish(store.url)
    World().scenario("a").publish(store.url, replace=True)
    World().scenario().publish(store.url, replace=True)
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


@pytest.fixture(scope="module", params=["oxigraph", "oxigraph union", "jena union", "virtuoso"])
def any_store(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    with {
        "oxigraph": oxigraph(),
        "oxigraph union": oxigraph("--union-default-graph"),
        "jena union": jena_with_a_union_default_graph(folder),
        "virtuoso": virtuoso(folder),
    }[request.param] as store:
        yield store


@pytest.mark.parametrize("name", SENTENCES)
def test_a_forgotten_name_leaves_no_trace(any_store, name):
    def holds_the_name():
        return any(each in any_store.dump() for each in (name, name.encode().hex()))

    world = World()
    fill_with_mentions(world, name)
    world.publish(any_store.url, include="all", replace=True)
    assert f"Dr {name}" in any_store.dump()
    world.forget(entity=name)
    assert world.publish(any_store.url, include="all").removed and not holds_the_name()
    assert "marble" in any_store.dump()
    assert world.publish(any_store.url, include="all") == Publication(0, 0, 0)


def test_any_store_takes_and_gives_up_every_kind_of_value(any_store):
    world = varied_world()
    world.set("ratio", "is", 0.1 + 0.2), world.set("mass", "is", 1e-7 / 3, confidence=2 / 3)
    world.publish(any_store.url, include="all", replace=True)
    assert world.publish(any_store.url, include="all") == Publication(0, 0, 0)
    world.set("ratio", "is", 1), world.set("mass", "is", 1)
    world.forget(entity="mass")
    world.publish(any_store.url, include="all")
    World().publish(any_store.url, replace=True)
    assert "item/" not in any_store.dump() and "name/" not in any_store.dump()


def test_what_jena_hides_in_its_default_graph_goes_too(tmp_path, story):
    """0.1.0 put events and labels there."""
    story.add({"declare": "label", "name": "Sally", "text": "Sal", "language": "en"})
    triples = (
        q.triple
        for q in ox.parse(exported(story), ox.RdfFormat.N_QUADS)
        if q.graph_name == ox.DefaultGraph()
    )
    with jena_with_a_union_default_graph(tmp_path) as store:
        store.update(f"INSERT DATA {{ {' . '.join(map(str, triples))} }}")
        story.forget(entity="Sally")
        story.publish(store.url)
        assert "Sal" not in store.dump()
        assert store.select("SELECT * { ?event <urn:tom-graph:vocab#what> ?thing }")


def test_a_label_stays_while_any_scenario_declares_it(store):
    world = World()
    label = {
        "declare": "label",
        "name": "https://example.org/key",
        "text": "chiave",
        "language": "it",
    }
    ids = [world.scenario(name).add(label).ids[0] for name in "ab"]
    world.publish(store.url)
    for name, id, stays in zip("ab", ids, (True, False), strict=True):
        world.scenario(name).retract(id)
        world.scenario(name).publish(store.url)
        assert ('"chiave"@it' in store.dump()) == stays


def test_a_store_that_drops_an_update_is_found_out(store, proxy, story):
    story.publish(store.url)
    story.forget(entity="Sally")
    proxy.behave = lambda relay: relay.answer(204) if b"DELETE" in relay.body else faithful(relay)
    with pytest.raises(PublishError, match="should be gone"):
        story.publish(proxy.url)


def test_a_second_world_does_not_replace_the_first(store, story, tmp_path):
    story.backup(tmp_path / "copy.tom")
    story.move("marble", "tin", by="Anne")
    story.publish(store.url)
    other = World()
    other.agent("bob")
    with World(tmp_path / "copy.tom") as copy:
        for world in other, other.scenario(), copy:
            with pytest.raises(PublishError, match="another world"):
                world.publish(store.url)
    assert store.holds(exported(story))
    other.scenario("own").agent("cy")
    other.scenario("own").publish(store.url)
    with pytest.raises(PublishError, match="another world"):
        story.publish(store.url, dry_run=True)
    other.publish(store.url, replace=True)
    assert store.holds(exported(other))


def test_worlds_of_one_source_follow_each_other(store, tmp_path):
    file = tmp_path / "story.txt"
    for name in "Ann", "Bob":
        world = World(base="urn:python:")
        world.agent(name)
        world.publish(store.url, source="nightly")
        file.write_text(f"{name} entered the room.")
        assert run("publish", file, store.url).returncode == 0
    assert "Ann" not in store.dump() and "another world" in run("publish", STORY, store.url).stderr


def test_a_proxy_gets_its_credentials(store, proxy, story, monkeypatch):
    for variable in "no_proxy", "NO_PROXY":
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("http_proxy", proxy.url.replace("//", "//me:s3%2Fcret@"))
    story.publish(store.url)
    basic = base64.b64encode(b"me:s3/cret").decode()
    assert {relay.headers["Proxy-Authorization"] for relay in proxy.seen} == {f"Basic {basic}"}
    proxy.behave = lambda relay: relay.answer(400, relay.headers["Proxy-Authorization"].encode())
    with pytest.raises(PublishError, match=r"Basic \*\*\*$"):
        story.publish(store.url)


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
    proxy.behave = lambda relay: faithful(relay) if len(proxy.seen) < 20 else relay.answer(503)
    with pytest.raises(PublishError, match="503"):
        story.publish(proxy.url, request_bytes=4000, retries=1)
    assert store.dump()
    story.move("marble", "tin", by="Anne")
    story.publish(store.url)
    assert store.holds(exported(story))


def test_a_store_that_caps_its_results_is_still_read_whole(store, proxy, story, monkeypatch):
    monkeypatch.setattr(publishing, "_ROWS_IN_A_PAGE", 100)

    def capped(relay):
        relay.body = re.sub(rb"LIMIT\+\d+", b"LIMIT+40", relay.body)
        faithful(relay)

    story.publish(store.url)
    proxy.behave = capped
    World().publish(proxy.url, replace=True)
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
    with pytest.raises(PublishError, match="lacks"):
        World().publish(proxy.url + given)
    paths = {(relay.body.partition(b"=")[0], relay.path) for relay in proxy.seen}
    assert paths == {(b"query", query), (b"update", update)}


def test_the_command(store, proxy, story, monkeypatch):
    monkeypatch.setenv("TOM_GRAPH_PUBLISH_PASSWORD", "pw")
    planned = json.loads(run("publish", STORY, proxy.url, "--dry-run", "--json").stdout)
    assert not store.dump()
    done = run("publish", proxy.url, STORY, "--user", "me")
    assert done.stdout == f"Added {planned['added']:,} quads and removed 0.\n"
    assert proxy.seen[-1].headers["Authorization"] == "Basic bWU6cHc="
    assert store.holds(exported(story))
    assert "a source and one URL" in run("publish", proxy.url).stderr
