"""HTML for notebooks."""

from collections.abc import Iterable
from html import escape


def table(caption: str, headings: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """Every text in it is escaped."""
    body = "".join(_row("td", row) for row in rows)
    return f"<table><caption>{escape(caption)}</caption>{_row('th', headings)}{body}</table>"


def _row(tag: str, cells: Iterable[object]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"
