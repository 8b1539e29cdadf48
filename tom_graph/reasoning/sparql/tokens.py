"""A query's tokens, for what must be known before it runs. It is parsed only in a worker."""

import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Literal, NamedTuple

from tom_graph.reasoning.sparql.terms import tokens_in
from tom_graph.values.errors import LimitError
from tom_graph.values.limits import MAX_QUERY_BYTES

_MOST_EXPANDED = 16 * MAX_QUERY_BYTES

_ESCAPE = re.compile(r"\\(?:u([0-9A-Fa-f]{4})|U(000[0-9A-Fa-f]{5})|(.))")
_ABSOLUTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_NUMERIC = re.compile(r"(?:int|integer|long|short|byte|decimal|double|float)>?$", re.IGNORECASE)


class Token(NamedTuple):
    kind: Literal["iri", "variable", "string", "number", "word", "mark"]
    text: str
    """An IRI is absolute, a word is in capitals, and a variable or a string is bare."""


# Half of any query. A token takes longer to make than to find.
_KEYWORDS = "a", "AS", "BY", "FILTER", "GRAPH", "OPTIONAL", "ORDER", "PREFIX", "SELECT", "WHERE"
_SYNTAX = {word: Token("word", word.upper()) for word in _KEYWORDS}
_SYNTAX |= {mark: Token("mark", mark) for mark in "{}()[].,;*/="}


def tokens_of(text: str, prefixes: Mapping[str, str], base: str | None) -> list[Token]:
    """Without its comments and its declarations, which are applied."""
    declared, length = dict(prefixes), 0
    tokens: list[Token] = []
    declaring: str | None = None
    for match in tokens_in(text):
        if match.lastgroup != "iri":
            tokens.append(_SYNTAX.get(match[0]) or _plain(match))
            continue
        last = tokens[-1] if tokens else None
        prefix, _, local = match[0].partition(":")
        if match[0].startswith("<"):
            iri = _resolved(_unescaped(match[0][1:-1]), base)
            length += len(iri)
            if last == ("word", "BASE"):
                base = iri
                tokens.pop()
            elif last == ("word", "PREFIX") and declaring is not None:
                declared[declaring] = iri
                tokens.pop()
            else:
                tokens.append(Token("iri", iri))
        elif last == ("word", "PREFIX"):
            declaring = prefix
        else:
            tokens.append(Token("iri", declared.get(prefix, "") + _unescaped(local)))
            length += len(tokens[-1].text)
        if length > _MOST_EXPANDED:
            raise LimitError("is too long once its prefixes are expanded", field="query")
    return tokens


def dataset_in(tokens: list[Token]) -> tuple[list[str], list[str]]:
    """The graphs of `FROM`, and those of `FROM NAMED`."""
    graphs: dict[str, list[str]] = {"FROM": [], "NAMED": []}
    for before, token in pairwise(tokens):
        if token.kind == "iri" and before.kind == "word" and before.text in graphs:
            graphs[before.text].append(token.text)
    return graphs["FROM"], graphs["NAMED"]


def _plain(match: re.Match[str]) -> Token:
    text = match[0]
    match match.lastgroup:
        case "variable":  # A blank node is matched like one.
            return Token("variable", text[1:])
        case "string":
            content, _, suffix = text.rpartition(text[0])
            content = _unescaped(content.strip(text[0]))
            is_number = content.isdecimal() and _NUMERIC.search(suffix)
            return Token("number" if is_number else "string", content)
        case "number":
            return Token("number", text)
        case "word":
            return Token("word", text.upper())
    return Token("mark", text)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda m: m[3] or chr(int(m[1] or m[2], 16)), text) if "\\" in text else text


def _resolved(iri: str, base: str | None) -> str:
    if base is None or _ABSOLUTE.match(iri):
        return iri
    from pyoxigraph import RdfFormat, parse  # `urljoin` knows only some schemes.

    with suppress(SyntaxError, ValueError):
        triples = parse(f"<{iri}> a <urn:x> .".encode(), RdfFormat.TURTLE, base_iri=base)
        return str(next(triples).subject)[1:-1]
    return iri
