"""Refusing text that would exhaust the stack, the memory or the time of the RDF parser."""

import json
import re
from itertools import accumulate
from typing import Any
from xml.parsers import expat

from tom_graph.formats.files import JSONLD, RDFXML, Syntax
from tom_graph.formats.json_files import distinct_members
from tom_graph.formats.json_values import too_deep
from tom_graph.values.errors import InputError, LimitError
from tom_graph.values.limits import (
    MAX_ITEM_BYTES,
    MAX_NAME_LENGTH,
    MAX_NESTING,
    MAX_RDF_GROWTH,
    MAX_XML_NESTING,
)
from tom_graph.values.terms import Json

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_NO_BRACKET = re.compile(rf'(?:{_STRING}|[^"\[\]{{}}]++)++', re.DOTALL)
_TURTLE_TOKEN = re.compile(
    "|".join(
        [
            "(<<)",
            r"<[^<>\s]*+>|#[^\r\n]*+|\\.",
            *(rf"{q * 3}(?:[^{q}\\]++|\\.|{q}(?!{q * 2}))*+(?:{q * 3})?" for q in "\"'"),
            *(_STRING.replace('"', q) for q in "\"'"),
        ]
    ),
    re.DOTALL,
)
_ENTITY = re.compile(r"""<!ENTITY\s*+%?\s*+([^\s<]++)\s++("[^"]*+"|'[^']*+')""")
_ENTITY_REFERENCE = re.compile(r"&([^&;]++);")


def check_text(text: str, syntax: Syntax) -> None:
    if syntax == JSONLD:
        _check_json(text)
    elif syntax == RDFXML:
        _check_entities(text)
        _check_elements(text)
    elif "<<" in text and any(token[1] for token in _TURTLE_TOKEN.finditer(text)):
        raise quoted_triples()


def quoted_triples() -> InputError:
    return InputError("holds a quoted triple (RDF 1.2)", fix="Write a tom:Knowledge record.")


def grows_too_much(through: str) -> LimitError:
    return LimitError(f"grows to more than {MAX_RDF_GROWTH} times its size through {through}")


def room_for(text: str) -> int:
    """How many characters a text may come to, with all that it abbreviates written out."""
    return MAX_RDF_GROWTH * max(len(text), MAX_ITEM_BYTES)


def _check_json(text: str) -> None:
    depths = accumulate(1 if each in "[{" else -1 for each in _NO_BRACKET.sub("", text))
    if max(depths, default=0) > MAX_NESTING:
        raise too_deep()
    try:
        json.loads(text, object_pairs_hook=_checked_object, parse_int=float)
    except json.JSONDecodeError as error:
        raise SyntaxError(error.msg, (None, error.lineno, error.colno, None)) from None


def _checked_object(pairs: list[tuple[str, Any]]) -> Json:
    members = distinct_members(pairs)
    if contexts := members.get("@context"):
        for context in contexts if isinstance(contexts, list) else [contexts]:
            if isinstance(context, dict):
                _check_terms(context)
    return members


def _check_terms(context: Json) -> None:
    """Oxigraph recurses from each term to those that its definition uses."""
    uses = {}
    for term, definition in context.items():
        values = definition.values() if isinstance(definition, dict) else [definition]
        words = {word for word in (term, *values) if isinstance(word, str)}
        words |= {word.partition(":")[0] for word in words}
        uses[term] = {word for word in words if word != term and word in context}
    reached = set(uses)
    for _ in range(MAX_NESTING):
        reached = {used for term in reached for used in uses[term]}
    if reached:
        raise LimitError(f"defines a term through itself, or more than {MAX_NESTING} others")


def _check_entities(text: str) -> None:
    sizes: dict[str, int] = {}

    def expanded(part: str) -> int:
        return len(part) + sum(sizes.get(name, 0) for name in _ENTITY_REFERENCE.findall(part))

    for name, value in _ENTITY.findall(text):
        sizes[name] = max(expanded(value), sizes.get(name, 0))
        if sizes[name] > MAX_NAME_LENGTH:
            raise LimitError(f"has an XML entity of more than {MAX_NAME_LENGTH} characters")
    if sizes and expanded(text) > room_for(text):
        raise grows_too_much("XML entities")


def _check_elements(text: str) -> None:
    """Oxigraph's time grows with the square of the depth, and it takes a file that is cut short."""
    depth = 0

    def step(by: int) -> None:
        nonlocal depth
        depth += by
        if depth > MAX_XML_NESTING:
            raise too_deep(MAX_XML_NESTING)

    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda *_: step(1)
    parser.EndElementHandler = lambda _: step(-1)
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        place = None, error.lineno, error.offset, None
        raise SyntaxError(expat.ErrorString(error.code), place) from None
