"""Beliefs, time, pictures, predictions and messages, and who may see them."""

import re

from playwright.sync_api import expect

from tests.explorer.driving import (
    AWKWARD,
    EXAMPLES,
    MARKUP,
    PARTY,
    button,
    cell,
    downloaded,
    field,
    give_token,
    link,
    run_query,
    visit,
)
from tests.serving import token


def test_a_false_belief_stands_out_and_has_a_proof_in_plain_words(page):
    visit(page)
    expect(cell(page, "Reality", 2)).to_have_text("basket")
    expect(cell(page, "Carla", 2)).to_have_text("drawer✗ false belief")
    expect(cell(page, "Anne", 2)).to_have_text("basket✓ known")
    cell(page, "Dev", 0).click()
    for words in "told a lie", "no evidence behind it", "as it clashes with reality", "✓ taken":
        expect(field(page, "Details")).to_contain_text(words)
    expect(field(page, "Details")).not_to_contain_text("row 3")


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


def test_the_slider_turns_time_back_and_so_does_back(page):
    visit(page)
    expect(field(page, "Events")).to_contain_text("after 10")
    page.get_by_role("slider").fill("4")
    expect(cell(page, "Reality", 0)).to_have_text("fridge")
    page.keyboard.press("]")
    expect(cell(page, "Reality", 0)).to_have_text("cupboard")
    page.reload()
    expect(field(page, "Events")).to_contain_text("6 of 10")
    page.keyboard.press("[")
    expect(cell(page, "Reality", 0)).to_have_text("fridge")
    page.go_back()
    expect(field(page, "Events")).to_contain_text("6 of 10")
    button(page, "Now").press("Enter")
    expect(cell(page, "Dev", 0)).to_contain_text("oven")
    expect(button(page, "Now")).to_be_focused()


def test_the_last_moment_is_not_now_and_its_records_can_be_opened(page, world):
    times = {"ObservedAt": "2020-01-01T00:00:00Z", "ValidityInterval": "2020-01-01T00:00:00Z/P1M"}
    claim = {"Subject": "door", "PredicateClass": "is", "Object": "open"}
    world.add(
        [{"EntityID": f"n{n:02}", "Proposition": claim, "Temporal": times} for n in range(30)]
    )
    visit(page, scenario=world.name)
    expect(cell(page, "n00", 0)).to_contain_text("unknown")
    field(page, "Events").get_by_text("and 29 more").click()
    expect(cell(page, "n00", 0)).to_contain_text("open")
    button(page, "9 more").click()
    expect(page.locator(".others li")).to_have_count(29)
    page.reload()
    expect(cell(page, "n00", 0)).to_contain_text("open")


def test_the_event_list_names_lies_hearers_witnesses_and_who_acted(page, world):
    world.add(PARTY)
    world.set("door", "is", "open", witnesses=["Dev", "Sally"])
    world.tell("Anne", "door", "is", "shut")
    visit(page, scenario=world.name)
    events = field(page, "Events").get_by_role("listitem")
    expect(events.nth(3)).to_contain_text("by Carla")
    expect(events.nth(9)).to_contain_text("a lie")
    expect(events.nth(10)).to_contain_text("witnesses: Dev, Sally")
    expect(events.nth(11)).to_contain_text("to Bob, Carla")
    events.first.click()
    expect(events.first).to_contain_text("Anne, Bob, Carla, Dev, Sally")


def test_the_keyboard_reaches_a_proof_and_keeps_its_place(page):
    visit(page)
    page.get_by_title("Look inside Anne").wait_for()
    page.keyboard.press("/")
    for key in ["Tab"] * 5 + ["ArrowDown"] * 4 + ["Enter"]:
        page.keyboard.press(key)
    expect(field(page, "Details")).to_contain_text("Dev on cake")
    button(page, "Close").press("Enter")
    expect(field(page, "Details")).to_be_hidden()
    expect(cell(page, "Dev", 0).get_by_role("link")).to_be_focused()
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Enter")
    expect(cell(page, "Bob", 0)).to_contain_text("oven")
    expect(page.locator(".grid a:focus")).to_have_count(1)


def test_pictures_show_a_subject_and_lead_to_the_proof_of_that_time(page, world):
    world.add(EXAMPLES / "rumour.txt")
    visit(page, scenario=world.name, view="pictures")
    expect(field(page, "Who told whom")).to_contain_text("the key is in the car (a lie)")
    field(page, "Timeline").get_by_text("✗ drawer").click()
    expect(field(page, "Details")).to_contain_text("Ali had left when Bea moved the key")
    saved = downloaded(page, button(field(page, "Timeline"), "Download SVG"))
    assert saved == world.timeline("key").to_svg()
    field(page, "Subject").select_option(label="Ali: where")
    expect(field(page, "Timeline")).to_contain_text("where Ali is")
    visit(page, scenario=world.name)
    cell(page, "Eli", 0).click()
    expect(page.locator(".claims")).to_contain_text("Dana: car✗ refusedEli could see otherwise.")


def test_predictions_name_each_step_and_likely_goals(page, world):
    world.add(PARTY)
    world.goal("Anne", "cake", object="Bob")
    world.look("Bob", "drawer")
    visit(page, scenario=world.name, view="predictions")
    cards = page.locator("li.card")
    expect(cards.first.locator(".plan")).to_contain_text("give the cake to Bob")
    expect(cards.last.locator(".shares")).to_contain_text("Bob has the")
    expect(cards.filter(has_text="Dev wants").locator(".badge")).to_have_text("✗ fails")
    field(page, "Find an agent").fill("Zed")
    expect(page.locator(".notice strong")).to_have_text("Nothing matches")


def test_an_open_question_shows_what_is_still_possible(page, world):
    world.add(EXAMPLES / "muddy-children.jsonl")
    visit(page, scenario=world.name)
    expect(cell(page, "Ann", 0)).to_have_text("muddy✓ known")
    field(page, "Events").get_by_text("is muddy or").click()
    expect(cell(page, "Ann", 0)).to_contain_text("muddy or clean")
    cell(page, "Ann", 0).click()
    expect(page.locator(".shares li")).to_have_text(["muddy50%", "clean50%"])
    link(page, "Show over time").click()
    expect(field(page, "Timeline")).to_contain_text("muddy or clean")


def test_messages_are_those_that_reached_a_mind(page, world):
    world.add(EXAMPLES / "launch.jsonl")
    visit(page, scenario=world.name)
    expect(field(page, "Events")).to_contain_text("unread by Cy")
    link(page, "Messages").click()
    expect(page.locator(".pager")).to_have_text("3 messages")
    field(page, "Look inside").select_option("Cy")
    expect(page.locator(".message")).to_have_text([re.compile("See you"), "We launch on Tuesday."])


def test_a_confined_reader_sees_no_reality_in_any_view_or_download(page, store):
    def expect_no_secret():
        for hidden in "Reality", "false belief", "basket", "Saturday", "secret", "a lie":
            expect(page.locator("main")).not_to_contain_text(hidden, use_inner_text=True)

    visit(page, mind="Bob")
    button(page, "Token…").click()
    give_token(page, token(store, "player", agent="Dev"))
    expect(page.get_by_label("Minds")).to_have_text("Dev")
    cell(page, "Dev", 0).click()
    expect(field(page, "Details")).to_contain_text("oven")
    expect(field(page, "Wrong only")).to_be_hidden()
    expect_no_secret()
    link(page, "Pictures").click()
    expect(field(page, "Timeline")).to_contain_text("oven")
    expect_no_secret()
    button(page, "Download…").click()
    for offer in "Beliefs as CSV", "Conflicts as CSV", "Turtle", "TriG", "JSON-LD":
        text = downloaded(page, button(page, offer))
        assert "basket" not in text and ("oven" in text or "Conflicts" in offer)
    visit(page, mind="Bob")
    expect(page.get_by_role("alert").first).to_contain_text("only minds that begin with")


def test_names_stay_text(page, world):
    def is_all_text():
        return page.locator("body :is(script, i, [src=x])").count() == 0

    odd = world.scenario(MARKUP)
    odd.enter([MARKUP, AWKWARD], "<b>hall")
    odd.move("</td><script>", "<i>box", by=MARKUP)
    odd.move("</td><script>", "&amp;", by=MARKUP, distracted=[AWKWARD])
    odd.desire(AWKWARD, AWKWARD, "has", "</td><script>")
    odd.say(AWKWARD, "</td><script>")
    visit(page)
    field(page, "Scenario").select_option(label=MARKUP)
    expect(cell(page, "Reality", 0)).to_have_text("&amp;")
    cell(page, AWKWARD, 0).click()
    expect(field(page, "Details")).to_contain_text("<i>box")
    assert is_all_text()
    page.get_by_title(f"Look inside {AWKWARD}").click()
    expect(page.get_by_label("Minds").get_by_role("link")).to_have_text(["Everyone", AWKWARD])
    for view in "Pictures", "Conflicts", "Predictions", "Messages":
        link(page, view).click()
        expect(page).to_have_title(f"{view} · tom-graph")
        expect(page.locator("section")).to_contain_text("</td><script>")
        assert is_all_text()
    link(page, "SPARQL").click()
    run_query(page, "false-beliefs")
    expect(page.get_by_role("table")).to_contain_text(AWKWARD)
    assert is_all_text()


def test_names_are_as_typed_and_stay_in_view_on_a_phone(page, world):
    long, dana, yossi = "Maximiliane von Hohenzollern-Sigmaringen", "דנה", "משה"
    world.enter([long, "iPhone bot", dana, yossi], "hall")
    world.move("key", "old chest", by="iPhone bot")
    page.set_viewport_size({"width": 390, "height": 800})
    visit(page, scenario=world.name)
    expect(field(page, "Events")).to_contain_text("iPhone bot moved the key")
    name = page.locator("th[scope=row] .value", has_text=long)
    cell(page, long, 4).scroll_into_view_if_needed()
    expect(name).to_be_in_viewport(ratio=1)
    assert name.evaluate("name => name.scrollWidth <= name.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    visit(page, scenario=world.name, of=[dana, yossi], subject="key", predicate="located_in")
    names = field(page, "Details").locator("h2 bdi")
    expect(names).to_have_text([dana, yossi])
    assert names.first.bounding_box()["x"] < names.last.bounding_box()["x"]


def test_the_theme_is_the_systems_until_one_is_chosen(page):
    body, dark = page.locator("body"), ("background-color", "rgb(17, 20, 27)")
    page.emulate_media(color_scheme="dark")
    visit(page)
    expect(body).to_have_css(*dark)
    button(page, "Light or dark").click()
    page.reload()
    expect(body).not_to_have_css(*dark)


def test_only_its_own_files_are_served_under_a_strict_policy(server):
    policy = server.get("/").headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    assert server.get("/static/pages.py").status_code == 404
