"""The web explorer, in a real browser against a real server."""

from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from benchmarks import workloads
from tests.browsing import CHROMIUM, chromium
from tests.conftest import missing
from tests.serving import serve, token
from tom_graph import World

PARTY = Path(__file__).parent.parent / "examples" / "surprise-party.txt"
MARKUP = "<img src=x onerror=\"document.title='run'\">"
AWKWARD = "a&mind=b#c %41 '\"]\\ שלום"

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        missing("Chromium is not on the PATH")
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    path = tmp_path_factory.mktemp("explorer") / "world.tom"
    with World(path) as world:
        for name in "", "review", "live":
            world.scenario(name).add(PARTY)
        world.scenario("crowd").add(list(workloads.one_room(1000, 0)))
        odd = world.scenario(MARKUP)
        odd.enter([MARKUP, AWKWARD], "<b>hall")
        odd.move("</td><script>", "<i>box", by=MARKUP)
        odd.move("</td><script>", "&amp;", by=MARKUP, distracted=[AWKWARD])
        odd.desire(AWKWARD, AWKWARD, "has", "</td><script>")
    return path


@pytest.fixture(scope="module")
def server(store):
    with serve(store, "--public") as running:
        yield running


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


def visit(page, **state):
    page.goto(f"/#{urlencode(state, doseq=True)}")


def cell(page, agent, column):
    name = page.locator("th .value").get_by_text(agent, exact=True)
    return page.locator("tbody tr", has=name).locator("td").nth(column)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def give_token(page, text):
    page.get_by_label("Token", exact=True).fill(text)
    button(page, "Use token").click()


def run_query(page, text):
    page.get_by_label("Query", exact=True).fill(text)
    page.keyboard.press("Control+Enter")


def test_a_false_belief_stands_out_and_has_a_proof(page):
    visit(page)
    expect(cell(page, "Reality", 2)).to_have_text("basket")
    expect(cell(page, "Carla", 2)).to_have_text("drawer✗ false belief")
    expect(cell(page, "Anne", 2)).to_have_text("basket✓ known")
    cell(page, "Carla", 2).click()
    expect(page.get_by_label("Details")).to_contain_text("Carla was distracted")


def test_drilling_down_survives_a_reload_and_leads_back(page):
    visit(page)
    page.get_by_title("Look inside Bob").click()
    expect(cell(page, "Sally", 0)).to_contain_text("misattributed")
    page.locator(".way-in", has_text="Sally").click()
    page.reload()
    crumbs = page.get_by_label("Minds").get_by_role("link")
    expect(crumbs).to_have_text(["Everyone", "Bob", "Sally"])
    expect(cell(page, "Anne", 0)).to_contain_text("fridge")
    crumbs.first.click()
    expect(cell(page, "Anne", 0)).to_contain_text("cupboard")
    page.go_back()
    expect(crumbs).to_have_count(3)


def test_the_slider_turns_time_back(page):
    visit(page)
    expect(page.get_by_label("Events")).to_contain_text("10 of 10")
    page.get_by_role("slider").fill("4")
    expect(cell(page, "Reality", 0)).to_have_text("fridge")
    page.keyboard.press("]")
    expect(cell(page, "Reality", 0)).to_have_text("cupboard")
    page.reload()
    expect(page.get_by_label("Events")).to_contain_text("6 of 10")
    button(page, "Now").click()
    expect(cell(page, "Dev", 0)).to_contain_text("oven")


def test_the_keyboard_reaches_a_proof(page):
    visit(page)
    page.get_by_title("Look inside Anne").wait_for()
    page.keyboard.press("/")
    for key in ["Tab"] * 5 + ["ArrowDown"] * 4 + ["Enter"]:
        page.keyboard.press(key)
    expect(page.get_by_label("Details")).to_contain_text("Dev on cake")
    page.keyboard.press("Escape")
    expect(page.get_by_label("Details")).to_be_hidden()
    expect(cell(page, "Dev", 0).get_by_role("link")).to_be_focused()


def test_resolving_a_conflict_takes_a_token(page, store):
    visit(page, scenario="review", view="conflicts", subjects="cake")
    page.get_by_label("Kind").select_option("false-belief")
    expect(page.locator(".card")).to_have_count(1)
    page.locator(".card").click()
    expect(page.get_by_label("Details")).to_contain_text("told a lie")
    button(page, "Enter a token").click()
    give_token(page, "mistyped")
    expect(page.get_by_role("alert")).to_contain_text("not valid")
    secret = token(store, "editor", write=True)
    give_token(page, secret)
    page.get_by_label("Note").fill(MARKUP)
    button(page, "Resolve").click()
    expect(page.locator(".card")).to_contain_text("resolved")
    expect(page.locator("blockquote")).to_contain_text(MARKUP)
    assert secret not in page.url


def test_predictions_say_whether_a_plan_works(page):
    visit(page)
    page.get_by_role("link", name="Predictions").click()
    expect(page.locator(".card .badge")).to_have_text(["✗ fails", "✗ fails", "✓ succeeds"])
    expect(page.locator(".card").first).to_contain_text("look drawer")


def test_the_editor_runs_saved_and_typed_queries(page):
    visit(page, view="sparql")
    page.get_by_label("Saved queries").select_option("whereabouts")
    expect(page.get_by_label("Query", exact=True)).to_have_value(
        (PARTY.parents[1] / "queries/analysis/whereabouts.rq").read_text()
    )
    button(page, "Run").click()
    expect(page.get_by_role("table")).to_contain_text("oven")
    run_query(page, "ASK { GRAPH mind:Dev { name:cake tom:locatedIn name:oven } }")
    expect(page.locator(".notice strong")).to_have_text("Yes")
    run_query(page, "CONSTRUCT { ?s ?p ?o } WHERE { GRAPH world:reality { ?s ?p ?o } }")
    expect(page.locator("pre")).to_contain_text("cupboard")
    run_query(page, "SELECT oops")
    expect(page.get_by_role("alert")).to_be_visible()
    page.reload()
    expect(page.get_by_label("Query", exact=True)).to_have_value("SELECT oops")


def test_it_follows_another_writer_and_outlasts_an_outage(page, store):
    visit(page)
    page.get_by_label("Scenario").select_option("live")
    expect(cell(page, "Reality", 0)).to_have_text("cupboard")
    page.context.set_offline(True)
    expect(page.locator("header").get_by_role("status")).to_have_text("Offline")
    with World(store) as world:
        world.scenario("live").move("cake", "fridge", by="Anne")
    page.context.set_offline(False)
    expect(cell(page, "Reality", 0)).to_have_text("fridge")


def test_a_thousand_agents_are_paged_and_searched(page):
    visit(page, scenario="crowd")
    rows = page.locator(".way-in")
    expect(rows).to_have_count(25)
    button(page, "Next agents").click()
    expect(page.locator(".pagers")).to_contain_text("26–50 of 1,000")  # noqa: RUF001
    cell(page, rows.last.locator(".value").inner_text(), 0).click()
    expect(page.locator("td [aria-current]")).to_be_in_viewport()
    button(page, "Next subjects").click()
    expect(page.locator("thead th").first).to_contain_text("thing5")
    page.get_by_label("Find an agent").fill("agent95")
    expect(rows).to_have_count(11)
    page.get_by_label("Wrong only").check()
    expect(page.locator("td.false-belief").first).to_be_visible()
    expect(page.get_by_title("Look inside agent95", exact=True)).to_have_count(0)
    page.get_by_label("Find a subject").fill("no such thing")
    expect(page.locator(".notice")).to_contain_text("Nothing matches")


def test_a_confined_reader_sees_no_reality(page, store):
    visit(page, mind="Bob")
    button(page, "Token…").click()
    give_token(page, token(store, "player", agent="Dev"))
    expect(page.get_by_label("Minds")).to_have_text("Dev")
    cell(page, "Dev", 0).click()
    expect(page.get_by_label("Details")).to_contain_text("oven")
    for hidden in "Reality", "false", "basket", "Saturday", "secret", "Wrong only":
        expect(page.locator("main")).not_to_contain_text(hidden)
    visit(page, mind="Bob")
    expect(page.get_by_role("alert").first).to_contain_text("only minds that begin with")


def test_names_stay_text(page):
    def is_all_text():
        return page.locator("body :is(script, i, [src=x])").count() == 0

    visit(page)
    page.get_by_label("Scenario").select_option(label=MARKUP)
    expect(cell(page, "Reality", 0)).to_have_text("&amp;")
    cell(page, AWKWARD, 0).click()
    expect(page.get_by_label("Details")).to_contain_text("<i>box")
    assert is_all_text()
    page.get_by_role("link", name=AWKWARD).and_(page.locator(".way-in")).click()
    expect(page.get_by_label("Minds").get_by_role("link")).to_have_text(["Everyone", AWKWARD])
    for view in "Conflicts", "Predictions":
        page.get_by_role("link", name=view).click()
        expect(page.locator(".card").first).to_contain_text("</td><script>")
        assert is_all_text()
    page.get_by_role("link", name="SPARQL").click()
    button(page, "Run").click()
    expect(page.get_by_role("table")).to_contain_text(MARKUP)
    assert is_all_text()


def test_the_theme_is_the_systems_until_one_is_chosen(page):
    body, dark = page.locator("body"), ("background-color", "rgb(17, 20, 27)")
    page.emulate_media(color_scheme="dark")
    visit(page)
    expect(body).to_have_css(*dark)
    button(page, "Light or dark").click()
    page.reload()
    expect(body).not_to_have_css(*dark)


def test_a_link_to_an_unknown_agent_offers_a_way_back(page):
    visit(page, mind="Salyl")
    expect(page.get_by_role("alert")).to_contain_text("Sally")
    page.get_by_role("link", name="Start again").click()
    expect(page.get_by_role("grid")).to_be_visible()


def test_a_closed_and_empty_world_says_so(page, tmp_path):
    World(store := tmp_path / "empty.tom").close()
    secret = token(store, "reader")
    with serve(store) as closed:
        page.goto(closed.url)
        button(page, "Enter a token").click()
        give_token(page, secret)
        expect(page.locator(".notice")).to_contain_text("No beliefs yet")
        expect(page.get_by_label("Events")).to_contain_text("Nothing has happened yet")


def test_only_its_own_files_are_served_under_a_strict_policy(server):
    policy = server.get("/").headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    assert server.get("/static/pages.py").status_code == 404
