import pytest
from playwright.sync_api import expect

from benchmarks import workloads
from tests.browsing import CHROMIUM, chromium
from tests.conftest import missing
from tests.explorer.driving import PARTY
from tests.serving import serve
from tom_graph import World

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        missing("Chromium is not on the PATH")
    with chromium() as running:
        yield running


@pytest.fixture(scope="package")
def store(tmp_path_factory):
    path = tmp_path_factory.mktemp("explorer") / "world.tom"
    with World(path) as world:
        world.add(PARTY)
        world.scenario("crowd").add(list(workloads.one_room(1000, 0)))
    return path


@pytest.fixture(scope="package")
def server(store):
    with serve(store, "--public", "--response-limit", 24) as running:
        yield running


@pytest.fixture
def world(store, request):
    """A scenario of the test's own, in the store that is served."""
    with World(store) as whole:
        yield whole.scenario(request.node.name)


@pytest.fixture
def page(browser, server):
    """It fails a test on a script's error, a breach of the policy, or a request to elsewhere."""
    with browser.new_context(base_url=server.url, viewport={"width": 1440, "height": 800}) as tab:
        page, faults, requested = tab.new_page(), [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Failed to load" in said.text or faults.append(said.text))
        page.on("request", lambda request: requested.append(request.url))
        yield page
        assert faults == []
        assert all(url.startswith("http://127.0.0.1:") for url in requested)
