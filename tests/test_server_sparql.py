"""The SPARQL endpoint, through real clients."""

import csv
import io
import json
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import GET, JSON, POST, POSTDIRECTLY, URLENCODED, SPARQLWrapper

from tests.conftest import missing
from tests.serving import RUNAWAY, SALLY_ANNE, eventually, serve
from tom_graph import World
from tom_graph.sparql.querying import saved_queries

NAME = "urn:tom-graph:name/"
WHERE = "SELECT ?where { GRAPH mind:sally { name:marble tom:locatedIn ?where } }"
GRAPH = "CONSTRUCT { ?s tom:locatedIn ?o } { GRAPH mind:sally { ?s tom:locatedIn ?o } }"
SD = rdflib.Namespace("http://www.w3.org/ns/sparql-service-description#")


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with World(path := tmp_path_factory.mktemp("sparql") / "world.tom") as world:
        world.add(SALLY_ANNE)
    return path


@pytest.fixture(scope="module")
def server(store):
    with serve(store, "--query-timeout", 1.5) as server:
        yield server


def values(response):
    assert response.status_code == 200, response.text
    rows = response.json()["results"]["bindings"]
    return [cell["value"].removeprefix(NAME) for row in rows for cell in row.values()]


def mind_iri(server, name):
    return values(server.sparql(f"SELECT ?iri {{ BIND (mind:{name} AS ?iri) }}"))[0]


@pytest.mark.parametrize(
    ("method", "encoding"), [(GET, URLENCODED), (POST, URLENCODED), (POST, POSTDIRECTLY)]
)
def test_sparqlwrapper_asks_in_all_three_ways(server, method, encoding):
    client = SPARQLWrapper(f"{server.url}/sparql", returnFormat=JSON)
    client.setMethod(method)
    client.setRequestMethod(encoding)
    client.setQuery("SELECT ?where { name:marble tom:locatedIn ?where }")
    client.addParameter("default-graph-uri", mind_iri(server, "sally"))
    [row] = client.queryAndConvert()["results"]["bindings"]
    assert row["where"]["value"] == f"{NAME}basket"


def test_rdflib_reads_a_mind_as_a_graph(server):
    graph = rdflib.Graph(SPARQLStore(f"{server.url}/sparql"), mind_iri(server, "anne"))
    marble, located_in = map(rdflib.URIRef, (f"{NAME}marble", "urn:tom-graph:vocab#locatedIn"))
    assert graph.value(marble, located_in) == rdflib.URIRef(f"{NAME}box")
    built = graph.query("CONSTRUCT WHERE { ?s tom:locatedIn ?o }").graph
    assert (marble, located_in, rdflib.URIRef(f"{NAME}box")) in built


def test_curl_gets_csv(server):
    if not shutil.which("curl"):
        missing("curl is not installed")
    command = ["curl", "-sf", "--noproxy", "*", "-H", "Accept: text/csv", f"{server.url}/sparql"]
    output = subprocess.check_output([*command, "--data-urlencode", f"query={WHERE}"], text=True)
    assert list(csv.reader(io.StringIO(output))) == [["where"], [f"{NAME}basket"]]


@pytest.mark.parametrize(
    ("accept", "kind", "format"),
    [
        ("*/*", "application/sparql-results+json", "json"),
        ("application/json", "application/sparql-results+json", "json"),
        ("text/csv;q=0.5, application/sparql-results+xml", "application/sparql-results+xml", "xml"),
        ("text/csv, */*", "text/csv", "csv"),
        ("text/*, text/csv;q=0", "text/tab-separated-values", "tsv"),
    ],
)
def test_rows_are_negotiated(server, accept, kind, format):
    response = server.sparql(WHERE, accept=accept)
    assert response.headers["content-type"].partition(";")[0] == kind
    [row] = rdflib.query.Result.parse(io.BytesIO(response.content), format=format)
    assert str(row[0]) == f"{NAME}basket"


@pytest.mark.parametrize(
    "kind",
    ["text/turtle", "application/ld+json", "application/rdf+xml", "application/n-triples"],
)
def test_graphs_are_negotiated(server, kind):
    response = server.sparql(GRAPH, accept=kind)
    assert response.headers["content-type"].startswith(kind)
    graph = rdflib.Graph().parse(data=response.text, format=kind)
    assert rdflib.URIRef(f"{NAME}basket") in graph.objects()


def test_a_graph_that_rdf_xml_cannot_hold_is_refused(server):
    response = server.sparql("CONSTRUCT { name:a pred:1984 1 } {}", accept="application/rdf+xml")
    assert response.status_code == 400 and "predicate/1984" in response.text


def test_the_service_describes_itself(server):
    graph = rdflib.Graph().parse(data=server.get("/sparql").text)
    assert list(graph.objects(None, SD.endpoint)) == [rdflib.URIRef(f"{server.url}/sparql")]
    assert (None, SD.supportedLanguage, SD.SPARQL11Query) in graph


def test_any_mind_time_and_saved_query_is_reached(server):
    deep = "anne:sally:anne:sally:anne"
    assert values(server.sparql(WHERE.replace("sally", deep))) == ["basket"]
    anne = WHERE.replace("sally", "anne")
    assert values(server.sparql(anne)) == ["box"]
    assert values(server.sparql(anne, at="left")) == values(server.sparql(anne, as_of=3))
    assert values(server.sparql(anne, at="left")) == ["basket"]
    anywhere = WHERE.replace("mind:sally", "?mind")
    named = {"named-graph-uri": mind_iri(server, "anne")}
    assert values(server.sparql(anywhere, **named)) == ["box"]
    assert {server.sparql(name).status_code for name in saved_queries()} == {200}


@pytest.mark.parametrize(
    ("status", "method", "kind", "body", "query"),
    [
        (400, "POST", "application/sparql-query", "SELECT {", ""),
        (400, "POST", "application/sparql-query", "DROP ALL", ""),
        (400, "POST", "application/sparql-query", b"ASK {} # \xff", ""),
        (400, "POST", "application/sparql-update", "DROP ALL", ""),
        (400, "POST", "application/x-www-form-urlencoded", "update=DROP+ALL", ""),
        (400, "POST", "application/x-www-form-urlencoded", "", ""),
        (400, "GET", "", "", "query=ASK{}&query=ASK{}"),
        (400, "GET", "", "", "query=ASK{}&default-graph-uri=no+iri"),
        (400, "GET", "", "", "query=ASK{}&depth=deep"),
        (400, "GET", "", "", "query=ASK{}&scenaro=other"),
        (400, "POST", "application/x-www-form-urlencoded", "query=ASK{}&asof=1", ""),
        (405, "PUT", "application/sparql-query", "ASK {}", ""),
        pytest.param(
            413, "POST", "application/sparql-query", "ASK {}" + " " * 300_000, "", id="413"
        ),
        (415, "POST", "text/plain", "ASK {}", ""),
    ],
)
def test_bad_requests_get_their_status(server, status, method, kind, body, query):
    headers = {"Content-Type": kind}
    response = server.client.request(method, f"/sparql?{query}", content=body, headers=headers)
    assert response.status_code == status
    assert response.json()["message"]


def test_a_type_that_the_results_cannot_take_is_not_acceptable(server):
    assert server.sparql(WHERE, accept="text/turtle").status_code == 406
    assert server.sparql(GRAPH, accept="text/csv").status_code == 406


def test_a_query_that_varies_is_run_each_time(server):
    for call in "RAND()", "STRUUID ()", "now # a comment\n()":
        assert len({server.sparql(f"SELECT ({call} AS ?x) {{}}").text for _ in range(3)}) == 3


def test_nothing_is_fetched(server):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        for query in f"ASK {{ SERVICE <{url}> {{ ?s ?p ?o }} }}", f"LOAD <{url}>":
            assert "is refused" in server.sparql(query).json()["message"]
        assert values(server.sparql(f"SELECT * FROM <{url}> {{ ?s ?p ?o }}")) == []
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert values(server.sparql('SELECT ?x { BIND ("SERVICE" AS ?x) } # LOAD')) == ["SERVICE"]


def test_more_runaways_than_workers_are_killed_while_others_are_served(server):
    with ThreadPoolExecutor(5) as threads:
        runaways = [threads.submit(server.sparql, RUNAWAY) for _ in range(5)]
        while not all(each.done() for each in runaways):
            assert values(server.sparql(WHERE)) == ["basket"]
    for each in runaways:
        assert each.result().status_code == 503
        assert each.result().json()["error"] == "QueryTimeoutError"


def test_large_results_come_whole_and_endless_ones_get_a_status(store):
    pairs = "SELECT * { GRAPH ?g { ?a ?b ?c } GRAPH ?h { ?d ?e ?f } }"
    endless = RUNAWAY.replace("(COUNT(*) AS ?n)", "*")
    limits = "--query-timeout", 600, "--query-memory", 100, "--response-limit", 20
    with serve(store, *limits) as server:
        response = server.sparql(f"{pairs} LIMIT 12000")
        assert len(json.loads(response.content)["results"]["bindings"]) == 12000
        response = server.sparql(endless, accept="text/csv")
        assert (response.status_code, "--response-limit" in response.text) == (413, True)
        response = server.sparql(f"{endless} ORDER BY ?a")
        assert (response.status_code, response.json()["error"]) == (503, "QueryMemoryError")


def test_a_query_that_looks_deeper_gets_it_or_is_refused(server):
    assert len(values(server.sparql("SELECT ?m { ?m tom:depth 3 }", scenario="default"))) == 2
    deeper = "SELECT ?m { ?m tom:depth ?d FILTER (?d > 2) }"
    assert "`depth`" in server.sparql(deeper).json()["fix"]
    assert len(values(server.sparql(deeper, depth=4))) == 4


def test_empty_graph_parameters_are_absent_ones(server):
    assert values(server.sparql(WHERE, **{"default-graph-uri": "", "named-graph-uri": ""}))


def test_it_sees_what_another_process_adds_withdraws_and_forgets(server, store):
    def held():
        query = "SELECT DISTINCT ?s { GRAPH mind:zed { ?s tom:locatedIn ?o } } ORDER BY ?s"
        return [values(server.sparql(query, scenario="other")) for _ in range(3)]

    with World(store) as world:
        other = world.scenario("other")
        for thing in "key", "pen":
            other.set(thing, object="safe", witnesses="zed", id=thing)
        assert held() == [["key", "pen"]] * 3
        world.withdraw_consent("key")
        assert held() == [["pen"]] * 3
        world.add_rule(
            "CONSTRUCT { name:ink <urn:tom-graph:vocab#locatedIn> ?o } { name:pen ?p ?o }"
        )
        assert held() == [["ink", "pen"]] * 3
        world.forget("pen")
        assert held() == [[]] * 3
        other.set("cup", object="safe", witnesses="zed", retention="PT1S")
    eventually(lambda: held() == [[]] * 3)
