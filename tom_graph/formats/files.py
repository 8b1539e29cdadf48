"""What kind of file a user has brought: a story, JSON, a table, or one of RDF's syntaxes."""

import re
from pathlib import PurePath
from typing import Literal, NamedTuple

from tom_graph.values.errors import InputError, did_you_mean

_STORY_WORDS = ("story", "txt", "transcript")
_JSON_WORDS = ("json", "jsonl", "ndjson")
_TABLE_WORDS = ("csv", "tsv", "tab")
_BINARY_TABLES = ("xlsx", "xlsm", "xls", "ods", "numbers", "parquet", "feather", "arrow")
_BYTES_SHOWN = 20
_OPENING = re.compile(
    rb'(?:\xef\xbb\xbf|\s)*(?:(?P<jsonld>[\[\s]*\{\s*"@)|(?P<json>[\[{]|\Z)'
    rb"|(?P<nquads><)|(?P<trig>@|PREFIX |BASE )"
    rb'|(?P<csv>(?i:sep=|(?:[^\n]*[,;\t])?"?(?:entity|event|declare)"?[,;\t]))|(?P<story>))'
)


class Syntax(NamedTuple):
    name: str
    media_type: str
    suffixes: tuple[str, ...]
    has_graphs: bool


TURTLE = Syntax("turtle", "text/turtle", ("ttl",), False)
TRIG = Syntax("trig", "application/trig", ("trig",), True)
NQUADS = Syntax("nquads", "application/n-quads", ("nq",), True)
JSONLD = Syntax("jsonld", "application/ld+json", ("jsonld",), True)
NTRIPLES = Syntax("ntriples", "application/n-triples", ("nt",), False)
RDFXML = Syntax("rdfxml", "application/rdf+xml", ("rdf", "owl", "xml"), False)

SYNTAXES = (TURTLE, TRIG, NQUADS, JSONLD, NTRIPLES, RDFXML)

_BY_SUFFIX = {suffix: syntax for syntax in SYNTAXES for suffix in syntax.suffixes}
_BY_NAME = {syntax.name: syntax for syntax in SYNTAXES}


def syntax_of(file_name: str | PurePath) -> Syntax | None:
    """The syntax that a file's suffix stands for, if it is one of RDF's."""
    return _BY_SUFFIX.get(PurePath(file_name).suffix[1:].lower())


def syntax_named(name: str, also: tuple[str, ...] = ()) -> Syntax:
    """A syntax by its name (`json-ld` is `jsonld`) or its suffix. An error offers `also` too."""
    word = str(name).lower().replace("-", "").lstrip(".")
    if syntax := _BY_NAME.get(word) or _BY_SUFFIX.get(word):
        return syntax
    names = [*also, *_BY_NAME]
    fix = did_you_mean(word, names) or f"Use one of {', '.join(names)}."
    raise InputError(
        "is no known format" if also else "is no RDF format", field="format", value=name, fix=fix
    )


def file_kind(name: str, format: str | None) -> Literal["story", "json", "table", "rdf"]:
    """By the format, or else by the suffix. An unknown suffix stands for JSON."""
    if is_story(name, format):
        return "story"
    if (word := _kind_word(name, format)) in _TABLE_WORDS:
        return "table"
    if word in _BINARY_TABLES:
        fix = "Save it as CSV, or read it into a data frame and add that."
        raise InputError("is a kind of table that is not read", fix=fix, where=name)
    if word in _JSON_WORDS or not (format or syntax_of(name)):
        return "json"
    syntax_named(word, also=("json", "story", "csv", "tsv", "transcript"))
    return "rdf"


def is_story(name: str, format: str | None) -> bool:
    return _kind_word(name, format) in _STORY_WORDS


def _kind_word(name: str, format: str | None) -> str:
    return (format or PurePath(name).suffix[1:]).lower()


def format_by_opening(content: bytes) -> str:
    """For text that has no extension, such as standard input."""
    opening = _OPENING.match(content)
    return (opening and opening.lastgroup) or "story"


def text_in(content: bytes, name: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise not_utf8(error, name) from error


def not_utf8(error: UnicodeDecodeError, name: str) -> InputError:
    near = error.object[max(error.start - _BYTES_SHOWN, 0) : error.end + _BYTES_SHOWN]
    return InputError("is not UTF-8", value=near, where=name, fix="Save it as UTF-8.")
