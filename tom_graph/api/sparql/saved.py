"""The analysts' queries that ship in `queries/analysis/`."""

import re
from functools import cache
from typing import NamedTuple

from tom_graph.values.errors import UnknownNameError, did_you_mean
from tom_graph.values.resources import QUERIES

_NAME = re.compile(r"[a-z][a-z-]*")


class SavedQuery(NamedTuple):
    question: str
    """What it answers: the first line of its file."""
    text: str


@cache
def saved_queries() -> dict[str, SavedQuery]:
    files = sorted((QUERIES / "analysis").glob("*.rq"))
    texts = {file.stem: file.read_text("utf-8") for file in files}
    return {name: SavedQuery(text.splitlines()[0][2:], text) for name, text in texts.items()}


def query_text(sparql_or_name: str) -> str:
    """A saved query's text for its name, which is never valid SPARQL; other text as it is."""
    if not isinstance(sparql_or_name, str) or not _NAME.fullmatch(sparql_or_name):
        return sparql_or_name
    saved = saved_queries()
    if sparql_or_name not in saved:
        fix = did_you_mean(sparql_or_name, saved) or f"The saved ones: {', '.join(saved)}."
        raise UnknownNameError(
            "is neither SPARQL nor a saved query", value=sparql_or_name, fix=fix, field="query"
        )
    return saved[sparql_or_name].text
