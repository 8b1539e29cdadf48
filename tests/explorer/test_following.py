"""The page follows what is served, or says that it cannot."""

import psutil
from playwright.sync_api import expect

from tests.explorer.driving import PARTY, button, cell, field, give_token, light, link, visit
from tests.serving import serve, token
from tom_graph import World


def test_it_follows_another_writer_and_outlasts_an_outage(page, world):
    world.add(PARTY)
    visit(page)
    field(page, "Scenario").select_option(label=world.name)
    expect(cell(page, "Reality", 0)).to_have_text("cupboard")
    page.context.set_offline(True)
    expect(light(page)).to_have_text("Offline")
    world.move("cake", "fridge", by="Anne")
    page.context.set_offline(False)
    expect(cell(page, "Reality", 0)).to_have_text("fridge")
    expect(light(page)).to_have_text("Live")


def test_it_follows_an_edited_story_and_notices_a_paused_server(page, tmp_path):
    (story := tmp_path / "story.txt").write_text(text := PARTY.read_text())
    with serve(story) as server:
        page.goto(f"{server.url}/#view=conflicts")
        page.locator("a.card").first.click()
        expect(field(page, "Details")).to_contain_text("this is a data file")
        link(page, "Beliefs").click()
        story.write_text(text + "Anne juggled.")
        expect(page.locator(".banner")).to_contain_text("cannot be read at line 15")
        expect(light(page)).to_have_text("Out of date")
        story.write_text(text.replace("cupboard", "larder"))
        expect(cell(page, "Reality", 0)).to_have_text("larder")
        expect(light(page)).to_have_text("Live")
        (process := psutil.Process(server.pid)).suspend()
        try:
            expect(page.locator(".banner")).to_contain_text("not answering")
        finally:
            process.resume()
        expect(light(page)).to_have_text("Live")


def test_it_follows_a_closed_store_that_is_deleted_and_remade(page, tmp_path):
    World(store := tmp_path / "game.tom").close()
    secret = token(store, "reader")
    with serve(store) as server:
        page.goto(server.url)
        button(page, "Enter a token").click()
        give_token(page, secret)
        expect(page.locator(".notice")).to_contain_text("No beliefs yet")
        expect(field(page, "Events")).to_contain_text("Nothing has happened yet")
        for place in "larder", "cellar":
            for file in store, *tmp_path.glob("game.tom-*"):
                file.unlink()
            expect(page.locator(".banner")).to_contain_text("The store cannot be used")
            with World(store) as world:
                world.add_story(PARTY.read_text().replace("cupboard", place))
            expect(cell(page, "Reality", 0)).to_have_text(place)


def test_a_link_to_what_is_not_there_says_so_and_leads_back(page, world):
    world.add(PARTY)
    moved = world.move("cake", "tin", by="Anne")
    visit(page, scenario=world.name, at=moved)
    expect(cell(page, "Reality", 0)).to_have_text("tin")
    world.retract(moved)
    expect(page.get_by_role("alert")).to_contain_text("That moment is not in this world")
    link(page, "Go to now").click()
    expect(cell(page, "Reality", 0)).to_have_text("cupboard")
    for state, words in (
        ({"scenario": "nowhere"}, "no scenario “nowhere”"),
        ({"mind": "Salyl"}, "Sally"),
    ):
        visit(page, **state)
        expect(link(page, "Start again")).to_be_visible()
        expect(page.locator("section")).to_contain_text(words)
        link(page, "Start again").click()
        expect(page.get_by_role("grid")).to_be_visible()
