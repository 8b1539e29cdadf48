"""What kind of file a user has brought, and its text."""

from pathlib import PurePath
from typing import Literal

from tom_graph.formats.rdf.syntaxes import syntax_named, syntax_of
from tom_graph.values.errors import InputError

_STORY_WORDS = ("story", "txt")
_JSON_WORDS = ("json", "jsonl", "ndjson")


def file_kind(name: str, format: str | None) -> Literal["story", "json", "rdf"]:
    """By the format, or else by the suffix. An unknown suffix stands for JSON."""
    word = (format or PurePath(name).suffix[1:]).lower()
    if word in _STORY_WORDS:
        return "story"
    if word in _JSON_WORDS or not (format or syntax_of(name)):
        return "json"
    syntax_named(word, also=("json", "story"))
    return "rdf"


def text_in(content: bytes, name: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError("is not UTF-8", where=name, fix="Save it as UTF-8.") from error
