"""Behind nginx, with TLS and under a path prefix, set up as the manual says."""

import json
import os
import re
import shutil
import socket
import ssl
import subprocess
from pathlib import Path
from urllib.parse import urljoin

import httpx
import pytest
import rdflib
from playwright.sync_api import expect

from tests.browsing import CHROMIUM, chromium
from tests.conftest import missing
from tests.serving import SALLY_ANNE, Server, bearer, eventually, serve, token
from tom_graph import World

MANUAL = Path(__file__).parents[1] / "docs" / "server.md"
NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
CONFIGURATION = """daemon off; master_process off; pid nginx.pid; events {{}}
http {{ access_log off; {folders} server {{ listen 127.0.0.1:{port} ssl;
    ssl_certificate site.crt; ssl_certificate_key site.key; {location} }} }}"""
CERTIFY = """openssl req -x509 -newkey rsa:2048 -nodes -keyout site.key -out site.crt
    -subj /CN=tom.example -addext subjectAltName=IP:127.0.0.1"""


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with World(path := tmp_path_factory.mktemp("proxy") / "world.tom") as world:
        world.add(SALLY_ANNE)
    return path


@pytest.fixture(scope="module")
def key(store):
    return token(store, "editor", write=True)


@pytest.fixture(scope="module")
def site(store, key):
    if not NGINX:
        missing("nginx is not installed")
    with serve(store, "--allow-host", "tom.example") as server:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        [location] = re.findall(r"```nginx\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
        kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
        (file := store.with_name("nginx.conf")).write_text(
            CONFIGURATION.format(
                folders=" ".join(f"{kind}_temp_path {kind};" for kind in kinds),
                port=port,
                location=location.replace("http://127.0.0.1:8000", server.url),
            )
        )
        subprocess.run(CERTIFY.split(), cwd=store.parent, check=True, capture_output=True)
        trusting = ssl.create_default_context(cafile=store.with_name("site.crt"))
        url = f"https://127.0.0.1:{port}/tom"
        with (
            subprocess.Popen([NGINX, "-p", store.parent, "-c", file, "-e", "stderr"]) as nginx,
            httpx.Client(base_url=url, timeout=60, trust_env=False, verify=trusting) as client,
        ):
            try:
                eventually(store.with_name("nginx.pid").exists)
                yield Server(url, client, server.pid)
            finally:
                nginx.terminate()


def test_the_api_and_its_description(site, key):
    assert site.post("agents").status_code == 401
    document = site.get("/openapi.json").json()
    root = urljoin(f"{site.url}/openapi.json", document["servers"][0]["url"]).rstrip("/")
    headers = bearer(key) | {"Host": "tom.example", "Origin": "https://tom.example"}
    wrong = site.client.post(
        f"{root}/api/who-is-wrong", json={"subject": "marble"}, headers=headers
    )
    assert wrong.json() == ["sally"]


def test_sparql_and_its_description(site, key):
    where = "SELECT ?where { GRAPH mind:sally { name:marble tom:locatedIn ?where } }"
    assert "basket" in site.sparql(where, key).text
    graph = rdflib.Graph().parse(data=site.get("/sparql", key).text)
    assert rdflib.URIRef(f"{site.url}/sparql") in graph.objects()


def test_the_change_stream_is_not_held_back(site, key):
    with site.client.stream("GET", "/api/changes/stream", headers=bearer(key)) as response:
        events = (json.loads(ln[5:]) for ln in response.iter_lines() if ln.startswith("data:"))
        next(events)
        item = {"event": "set", "subject": "bell", "object": "tower", "id": "rung"}
        site.post("items", key, items=[item])
        assert [item["id"] for item in next(events)["items"]] == ["rung"]


def test_the_pages_ask_for_nothing_outside_the_prefix(site, key):
    if not CHROMIUM:
        missing("Chromium is not on the PATH")
    expect.set_options(timeout=20_000)
    with chromium() as browser:
        page, requested, faults = browser.new_page(ignore_https_errors=True), [], []
        page.on("request", lambda request: requested.append(request.url))
        page.on("console", lambda said: "401" in said.text or faults.append(said.text))
        page.goto(f"{site.url}/docs")
        expect(page.locator("#about")).to_contain_text("What a mind holds on a subject.")
        expect(page.locator("#about")).to_contain_text("what_if")
        paths = site.get("/openapi.json").json()["paths"]
        assert set(paths) <= set(page.locator("nav a").all_inner_texts())
        dangling = "links => links.filter(a => !document.getElementById(a.hash.slice(1))).length"
        assert page.locator("a[href^='#']").evaluate_all(dangling) == 0
        page.locator("main").get_by_role("link", name="Explorer", exact=True).click()
        page.get_by_role("button", name="Enter a token").click()
        page.get_by_label("Token", exact=True).fill(key)
        page.get_by_role("button", name="Use token").click()
        expect(page.get_by_role("grid")).to_contain_text("basket")
        page.get_by_role("button", name="What if…").click()
        page.get_by_label("Draft", exact=True).fill("Anne moved the marble to the drawer.")
        expect(page.get_by_role("grid")).to_contain_text("drawer")
        page.get_by_role("link", name="SPARQL").click()
        page.get_by_label("Query", exact=True).fill("false-beliefs")
        page.get_by_role("button", name="Run").click()
        expect(page.get_by_role("table")).to_contain_text("drawer")
    assert faults == []
    assert all(url.startswith(f"{site.url}/") for url in requested)
