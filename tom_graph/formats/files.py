"""What kind of file a user has brought, and its text."""

from pathlib import PurePath
from typing import Literal

from tom_graph.formats.rdf.syntaxes import syntax_of
from tom_graph.values.errors import InputError


def file_kind(name: str, format: str | None) -> Literal["story", "json", "rdf"]:
    """By the format, or else by the suffix. An unknown suffix stands for JSON."""
    word = (format or PurePath(name).suffix[1:]).lower()
    if word in ("txt", "story"):
        return "story"
    if word not in ("json", "jsonl", "ndjson") and (format or syntax_of(name)):
        return "rdf"
    return "json"


def text_in(content: bytes, name: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError("is not UTF-8", where=name, fix="Save it as UTF-8.") from error
