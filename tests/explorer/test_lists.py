"""Lists are true and complete, and conflicts can be reviewed."""

import csv
import json
import re

from playwright.sync_api import expect

from tests.explorer.driving import (
    MARKUP,
    PARTY,
    button,
    cell,
    downloaded,
    field,
    give_token,
    hold_token,
    link,
    visit,
)
from tests.serving import token


def test_wrong_only_leads_to_nested_beliefs(page, world, shared):
    lines = (shared / "data" / "hi-tom-records.jsonl").read_text("utf-8").splitlines()
    world.scenario("hi-tom-042").add([json.loads(n) for n in lines if "hi-tom-042" in n])
    visit(page, scenario="hi-tom-042")
    field(page, "Wrong only").check()
    expect(page.locator("summary")).to_have_text("In the minds of 3 agents")
    page.locator("a.card").last.click()
    link(page, "Show in the grid").click()
    expect(page.locator("td:is(.false-belief, .misattributed) [aria-current]")).to_be_visible()


def test_wrong_only_has_everybody_who_is_wrong_and_says_how_deep_it_looked(page, world):
    crowd = [f"guest{number}" for number in range(200)]
    world.enter(crowd, "hall")
    for number in range(20):
        world.move(f"coat{number}", "rack", by=crowd[-1])
        world.move(f"coat{number}", "chest", by=crowd[-1], distracted=[crowd[number]])
    visit(page, scenario=world.name, wrong=True)
    expect(page.locator(".pager")).to_have_text("20 wrong beliefs")
    expect(page.locator(".chip")).to_have_count(20)
    link(page, "guest1 1").click()
    expect(page.locator("a.card")).to_have_text([re.compile("coat1, where: rack.*reality: chest")])


def test_nobody_is_wrong_only_as_deep_as_was_sought(page, world):
    world.enter(["Ann", "Bob", "Cy"], "hall")
    world.move("key", "pot", by="Ann")
    world.move("key", "jar", by="Ann", witnesses=["Ann", "Bob"])
    world.tell("Ann", "key", object="jar", to="Cy", news=True)
    world.tell("Bob", "key", object="jar", to="Cy", news=True)
    visit(page, scenario=world.name, wrong=True)
    expect(page.locator(".notice strong")).to_have_text("Nobody is wrong, down to depth 2")
    link(page, "Look deeper").click()
    expect(page.locator("a.card").first).to_contain_text("Ann › Bob › Cy")  # noqa: RUF001


def test_conflicts_are_counted_and_filtered_by_just_one_agent(page, world):
    world.enter(["Ann", "Anna", "Joanne", "Bob"], "hall")
    with world.batch():
        for number in range(28):
            world.move(f"cup{number}", "rack", by="Bob")
            world.move(f"cup{number}", "chest", by="Bob", distracted=["Ann", "Anna", "Joanne"])
        world.move("cup0", "chest", by="Bob")
    visit(page, scenario=world.name, view="conflicts")
    field(page, "Kind").select_option("false-belief")
    field(page, "Find an agent").fill("Ann")
    expect(page.locator(".pager > span")).to_have_text(
        re.compile("20 of 27 open false-belief conflicts$")
    )
    field(page, "Status").select_option("any")
    expect(page.locator(".pager > span")).to_contain_text("of 28")


def test_the_search_boxes_narrow_a_table_that_is_downloaded(page, world):
    world.enter(["Ann", "Anna", "Bob"], "hall")
    for thing in "key", "hat":
        world.move(thing, "box", by="Bob")
        world.move(thing, "jar", by="Bob", distracted=["Ann", "Anna"])
    visit(page, scenario=world.name, agents="Ann", subjects="key")
    button(page, "Download…").click()
    expect(page.get_by_role("dialog")).to_contain_text("keep to the agents that match “Ann”")
    beliefs, conflicts = (
        list(csv.DictReader(downloaded(page, button(page, f"{name} as CSV")).splitlines()))
        for name in ("Beliefs", "Conflicts")
    )
    assert {row["subject"] for row in beliefs} == {row["subject"] for row in conflicts} == {"key"}
    assert all("Ann" in (row["attributor"], row["entity"]) for row in beliefs)
    assert [row["minds"] for row in conflicts if row["kind"] == "false-belief"] == ["Ann; reality"]


def test_among_many_agents_nested_conflicts_are_a_click_away(page, world):
    world.add(PARTY)
    world.enter([f"guest{number}" for number in range(20)], "garden")
    visit(page, scenario=world.name, view="conflicts", kind="misattribution")
    expect(page.locator(".notice strong")).to_contain_text("one mind deep")
    link(page, "Look deeper").click()
    page.locator("a.card").first.click()
    expect(field(page, "Details")).to_contain_text("misattribution")


def test_a_thousand_agents_are_paged_and_searched(page):
    visit(page, scenario="crowd")
    rows = page.locator(".way-in")
    expect(rows).to_have_count(25)
    button(page, "Next agents").click()
    expect(page.locator(".pagers")).to_contain_text("26–50 of 1,000")  # noqa: RUF001
    button(page, "Next subjects").click()
    expect(page.locator("thead th").first).to_contain_text("thing5")
    field(page, "Find an agent").fill("GENT95 ")
    expect(rows).to_have_count(11)
    field(page, "Find a subject").fill("the thing7")
    expect(page.locator("th[scope=col] .value")).to_have_text(["thing7"])
    field(page, "Find a subject").fill("cat")
    expect(page.locator(".notice")).to_contain_text("Nothing matches")
    link(page, "Conflicts").click()
    link(page, "Clear the search").click()
    expect(page.locator("a.card")).to_have_count(20)


def test_a_review_takes_a_token_and_shows_who_wrote_it_and_when(page, store, world):
    world.add(PARTY)
    visit(page, scenario=world.name, view="conflicts", kind="false-belief", agents="Dev")
    cake, party = (page.locator("a.card", has_text=word) for word in ("cake", "party"))
    cake.click()
    expect(field(page, "Note")).to_be_hidden()
    button(page, "Enter a token").click()
    give_token(page, "mistyped")
    expect(page.get_by_role("alert")).to_contain_text("not valid")
    give_token(page, secret := token(store, "editor", write=True))
    field(page, "Note").fill(MARKUP)
    party.click()
    expect(field(page, "Note")).to_have_value("")
    button(page, "Mark under review").click()
    expect(page.locator("blockquote")).to_contain_text(
        re.compile(r"editor marked it under review, \d{4}-")
    )
    cake.click()
    expect(field(page, "Note")).to_have_value(MARKUP)
    button(page, "Resolve").click()
    expect(page.locator("blockquote")).to_contain_text(MARKUP)
    expect(cake).to_have_count(0)
    assert secret not in page.url


def test_a_review_of_an_ended_conflict_says_what_is_so(page, store, world):
    world.add(PARTY)
    world.enter("Dev", "kitchen"), world.look("Dev", "cupboard")
    hold_token(page, token(store, "clerk", write=True))
    visit(page, scenario=world.name, view="conflicts", status="any", agents="Dev", subjects="cake")
    page.locator("a.card:has(.false-belief)", has_text="oven").click()
    button(page, "Add the note").click()
    expect(field(page, "Details")).to_contain_text("Saved. The conflict is resolved.")
    expect(button(page, "Mark under review")).to_have_count(0)
    field(page, "Events").get_by_text("Bob told Dev").click()
    expect(field(page, "Details")).to_contain_text("as it is now")
    expect(field(page, "Note")).to_be_hidden()
    field(page, "Events").get_by_text("to the fridge").click()
    expect(field(page, "Details")).to_contain_text("No such conflict")
    expect(page.locator("a.card")).to_have_count(0)


def test_a_possible_clash_has_no_json(page, world):
    for agent, value in ("Ann", "chess"), ("Bob", "golf"):
        claim = {"Subject": "Cy", "PredicateClass": "pastime", "Object": value}
        world.add({"EntityID": agent, "Proposition": claim})
    visit(page, scenario=world.name, view="conflicts", kind="possible-clash")
    page.locator("a.card").click()
    expect(field(page, "Details")).to_contain_text("one value or many")
    expect(page.locator("main")).not_to_contain_text("{")


def test_the_place_is_kept_as_the_world_grows(page, world):
    crowd = [f"m{number:02}" for number in range(25)]
    with world.batch():
        world.enter(crowd, "hall")
        for number in range(30):
            world.move(f"thing{number % 5}", f"tin{number}", by=crowd[0])
    visit(page, scenario=world.name)
    chosen, events = cell(page, "m24", 4).get_by_role("link"), page.locator(".moments")
    chosen.click()
    expect(field(page, "Details")).to_contain_text("m24 on thing4")
    expect(events.get_by_role("listitem").last).to_be_in_viewport()
    events.evaluate("list => (list.scrollTop = 200)")
    with world.batch():
        world.enter(["a1", "a2"], "hall"), world.move("apple", "tin0", by="a1")
    expect(page.locator(".pagers")).to_contain_text("of 27 agents")
    expect(events).to_contain_text("apple")
    expect(chosen).to_have_attribute("aria-current", "true")
    expect(chosen).to_be_focused()
    expect(chosen).to_be_in_viewport()
    assert events.evaluate("list => list.scrollTop") == 200
