"""The query editor, and what can be downloaded."""

import csv
import io
import re

from playwright.sync_api import expect

from tests.explorer.driving import PARTY, button, downloaded, field, link, run_query, visit
from tests.serving import RUNAWAY, eventually
from tom_graph import World


def test_the_editor_runs_saved_and_typed_queries(page):
    visit(page, view="sparql")
    field(page, "Saved queries").select_option("whereabouts")
    saved = (PARTY.parents[1] / "queries/analysis/whereabouts.rq").read_text()
    expect(field(page, "Query")).to_have_value(saved)
    button(page, "Run").click()
    expect(page.get_by_role("table")).to_contain_text("oven")
    run_query(page, "ASK { GRAPH mind:Dev { name:cake tom:locatedIn name:oven } }")
    expect(page.locator(".notice strong")).to_have_text("Yes")
    run_query(page, "CONSTRUCT { ?s ?p ?o } WHERE { GRAPH world:reality { ?s ?p ?o } }")
    expect(page.locator("pre")).to_contain_text("cupboard")
    assert "cupboard" in downloaded(page, button(page, "Download Turtle"))
    run_query(page, "SELECT * { BIND (name:old%20chest AS ?a) BIND ('=1+1' AS ?b) }")
    expect(page.locator("td")).to_have_text(["old chest", "=1+1"])
    assert "'=1+1" in downloaded(page, button(page, "Download CSV"))


def test_a_fault_is_marked_and_what_was_typed_is_kept(page):
    query = "SELECT * {\n  ?s tom:depth ?depth\n     tom:holder ?who }"
    visit(page, view="sparql")
    expect(field(page, "Query")).to_have_value(re.compile("SELECT"))
    run_query(page, query)
    expect(page.get_by_role("alert")).to_contain_text("Line 2, column 16: a . or a ; is missing")
    expect(page.locator("section .lines > :nth-child(2) mark")).to_have_text("?depth")
    field(page, "Query").fill(query + " # mine")
    link(page, "Conflicts").click(delay=500)  # It is noted in the URL while the button is down.
    expect(page.get_by_role("heading", name="Conflicts")).to_be_visible()
    link(page, "SPARQL").click()
    expect(field(page, "Query")).to_have_value(query + " # mine")
    expect(page).to_have_url(re.compile("mine"))
    page.reload()
    expect(field(page, "Query")).to_have_value(query + " # mine")


def test_an_endless_query_can_be_stopped_or_ends_with_its_reason(page, server):
    visit(page, view="sparql")
    run_query(page, RUNAWAY)
    expect(page.locator("section")).to_contain_text("Running…")
    button(page, "Stop").click()
    expect(page.locator(".notice strong")).to_have_text("Stopped")
    eventually(server.is_at_rest)
    run_query(page, RUNAWAY.replace("(COUNT(*) AS ?n)", "*"))
    expect(page.get_by_role("alert")).to_contain_text("The response is longer than 24 MiB")


def test_tables_and_rdf_can_be_taken_away(page):
    visit(page)
    button(page, "Download…").click()
    beliefs = csv.DictReader(io.StringIO(downloaded(page, button(page, "Beliefs as CSV"))))
    assert ("Dev", "oven", "false-belief") in {
        (r["entity"], r["object"], r["status"]) for r in beliefs
    }
    assert "Dev believes that cake is in oven" in downloaded(page, button(page, "Conflicts as CSV"))
    for offer, format in ("Turtle", "turtle"), ("TriG", "trig"), ("JSON-LD", "jsonld"):
        copy = World()
        copy.add(io.BytesIO(downloaded(page, button(page, offer)).encode()), format=format)
        assert copy.who_is_wrong("cake") == ["Dev"]
