"""The RDF syntaxes, by name and by file suffix."""

from pathlib import PurePath
from typing import NamedTuple

from tom_graph.values.errors import InputError, did_you_mean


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
