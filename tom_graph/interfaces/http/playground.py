"""Routes for the explorer's playground: examples to start from, and saving a draft."""

from typing import NamedTuple

from tom_graph.formats import results
from tom_graph.interfaces import requests
from tom_graph.interfaces.drafts import Draft
from tom_graph.interfaces.http.gate import TokenHolder
from tom_graph.interfaces.http.routing import Router
from tom_graph.values.resources import EXAMPLES

playground = Router(prefix="/api/explorer", tags=["Explorer"])


class _Listed(NamedTuple):
    file: str
    title: str
    summary: str
    question: str


_EXAMPLES = (
    _Listed(
        "sally-anne.txt",
        "Sally and Anne",
        "The classic test of false belief, as a story of five lines.",
        "Where will Sally look for the marble?",
    ),
    _Listed(
        "surprise-party.txt",
        "A surprise party",
        "A secret watcher, a lapse of attention and a lie.",
        "Where does Bob think Sally thinks the cake is?",
    ),
    _Listed(
        "rumour.txt",
        "A rumour",
        "A lie goes from mouth to mouth, until it meets an eyewitness.",
        "Where does Dana think the key is?",
    ),
    _Listed(
        "handover.csv",
        "A ward's handover",
        "A table in which two nurses differ on a dose.",
        "What does Ruiz think Lind's dose is?",
    ),
    _Listed(
        "launch.jsonl",
        "A team's chat",
        "The launch is moved, and Cy has not read the message.",
        "What day does Cy think the launch is?",
    ),
    _Listed(
        "muddy-children.jsonl",
        "The muddy children",
        "A puzzle in which what nobody knows tells everybody something.",
        "What does Ann think Ann's forehead is?",
    ),
    _Listed(
        "records.json",
        "MPAI records",
        "Sally and Anne again, as three Knowledge records.",
        "Where does Anne think Sally thinks the marble is?",
    ),
)


class Example(results.Shape):
    title: str
    summary: str
    question: str
    text: str


class SaveRequest(requests.Scoped):
    draft: Draft


@playground.result("/examples", list[Example], "GET")
def examples() -> object:
    """Drafts to start from, each with a question to ask of it."""
    return [
        Example(each.title, each.summary, each.question, (EXAMPLES / each.file).read_text("utf-8"))
        for each in _EXAMPLES
    ]


@playground.result("/save", results.Receipt)
def save_draft(given: SaveRequest, world: TokenHolder) -> object:
    """Add a draft's items, read just as they were for questions."""
    return given.draft.add_to(given.view(world))
