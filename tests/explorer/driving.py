"""What a user does on the page, and the worlds that it is done in."""

from pathlib import Path
from urllib.parse import urlencode

EXAMPLES = Path(__file__).parents[2] / "examples"
PARTY = EXAMPLES / "surprise-party.txt"
MARKUP = "<img src=x onerror=\"document.title='run'\">"
AWKWARD = "a&mind=b#c %41 '\"]\\ שלום"


def visit(page, **state):
    page.goto(f"/#{urlencode(state, doseq=True)}")


def cell(page, agent, column):
    name = page.locator("th[scope=row] .value").get_by_text(agent, exact=True)
    return page.locator(".grid tr", has=name).locator("td").nth(column)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def field(page, label):
    return page.get_by_label(label, exact=True)


def light(page):
    return page.locator("header").get_by_role("status")


def give_token(page, text):
    field(page, "Token").fill(text)
    button(page, "Use token").click()


def hold_token(page, text):
    """As if it had been given before."""
    page.add_init_script(f"sessionStorage.setItem('tom-graph.token', '{text}')")


def run_query(page, text):
    field(page, "Query").fill(text)
    page.keyboard.press("Control+Enter")


def downloaded(page, control):
    with page.expect_download() as coming:
        control.click()
    return Path(coming.value.path()).read_text("utf-8")
