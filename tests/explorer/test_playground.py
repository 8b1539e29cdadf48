"""Typing, dropping, asking, supposing and saving."""

import re

from playwright.sync_api import expect

from tests.explorer.driving import (
    EXAMPLES,
    PARTY,
    button,
    cell,
    downloaded,
    field,
    hold_token,
    link,
    run_query,
    visit,
)
from tests.serving import serve, token

_DROP = """([name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def add_line(page, line):
    field(page, "Draft").press("Control+End")
    page.keyboard.insert_text(line)


def test_a_newcomer_changes_an_example_and_drops_in_a_table(page):
    with serve(None) as server:
        page.goto(server.url)
        sentences = page.locator(".sentences li")
        expect(sentences).not_to_have_count(0)
        story = "\n".join(sentences.all_inner_texts())
        page.get_by_role("button", name="Write your own").click()
        expect(page.locator(".notice strong")).to_have_text("No beliefs yet")
        add_line(page, story)
        expect(cell(page, "Cy", 0)).to_have_text("car✗ false belief")
        link(page, "Examples").click()
        page.once("dialog", lambda question: question.accept())
        page.get_by_role("button", name="Sally and Anne The classic").click()
        answer = field(page, "Answer").locator("strong")
        expect(answer).to_have_text("basket")
        add_line(page, "Anne told Sally that the marble is in the box.\n")
        expect(answer).to_have_text("box")
        add_line(page, "Sally juggles.")
        expect(page.locator(".lines .faulty")).to_have_text("Sally juggles.")
        expect(page.get_by_role("alert")).to_contain_text("line 7: cannot read this sentence")
        page.reload()
        expect(page.locator(".lines .faulty")).to_have_text("Sally juggles.")
        expect(cell(page, "Sally", 0)).to_have_text("box✓ known")
        page.evaluate(_DROP, ["ward.xlsx", [0x50, 0x4B, 0xFF]])
        expect(page.get_by_role("alert")).to_contain_text("ward.xlsx is not UTF-8 text")
        page.once("dialog", lambda question: question.accept())  # It would replace what was typed.
        page.evaluate(_DROP, ["ward.csv", list((EXAMPLES / "handover.csv").read_bytes())])
        expect(cell(page, "Ruiz", 1)).to_have_text("5 mg✗ false belief")
        button(page, "Save…").click()
        expect(page.get_by_role("dialog")).to_contain_text("No store is served")
        assert downloaded(page, button(page, "Download the text")).startswith("entity,subject")
        assert server.get("/api/world").json()["position"] == 0


def test_any_reader_asks_and_supposes_and_changes_nothing(page, world):
    world.add(PARTY)
    position = world.position
    visit(page, scenario=world.name)
    field(page, "Question").fill("Why is the sky blue?")
    button(page, "Ask").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot read")
    field(page, "Question").fill("Where does Carla think the present is?")
    button(page, "Ask").click()
    expect(field(page, "Answer").locator("strong")).to_have_text("drawer")
    button(page, "What if…").click()
    add_line(page, "Carla looked in the basket.")
    expect(field(page, "Answer").locator("strong")).to_have_text("basket")
    expect(page.locator(".supposed")).to_be_visible()
    link(page, "SPARQL").click()
    run_query(page, "ASK { GRAPH mind:Carla { name:present tom:locatedIn name:basket } }")
    expect(page.locator(".notice strong")).to_have_text("Yes")
    button(page, "Save…").click()
    expect(page.get_by_role("dialog")).to_contain_text("takes a token that may write")
    page.keyboard.press("Escape")
    button(page, "Close the draft").click()
    expect(field(page, "Answer").locator("strong")).to_have_text("drawer")
    expect(page.locator("section")).to_contain_text("has changed since this ran")
    assert world.position == position


def test_a_writer_saves_a_what_if_and_then_a_story_of_its_own(page, store, world):
    world.add(PARTY)
    hold_token(page, token(store, "writer", write=True))
    visit(page, scenario=world.name)
    button(page, "What if…").click()
    add_line(page, "Carla looked in the basket.")
    expect(cell(page, "Carla", 2)).to_contain_text("basket")
    button(page, "Save…").click()
    button(page, "Save to the store").click()
    expect(field(page, "Draft")).to_be_hidden()
    assert world.who_is_wrong("present") == ["Dev", "Sally"]
    button(page, "What if…").click()
    page.locator("[type=file]").set_input_files(EXAMPLES / "sally-anne.txt")
    expect(field(page, "Draft")).to_have_value(re.compile("marble"))
    field(page, "Footing").select_option("alone")
    expect(page.locator(".way-in")).to_have_text(["Anne", "Sally"])
    button(page, "Save…").click()
    field(page, "Scenario's name").fill(world.name)
    button(page, "Save to the store").click()
    expect(page.get_by_role("dialog")).to_contain_text("A scenario has this name")
    field(page, "Scenario's name").fill("saved")
    button(page, "Save to the store").click()
    expect(field(page, "Scenario").locator(":checked")).to_have_text("saved")
    expect(cell(page, "Sally", 0)).to_contain_text("false belief")
    assert world.scenario("saved").who_is_wrong("marble") == ["Sally"]
