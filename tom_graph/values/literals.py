"""RDF literals, and the plain values that they stand for."""

import math
import re
from typing import NamedTuple

from tom_graph.values.meaning import Value, value_text

XSD = "http://www.w3.org/2001/XMLSchema#"
STRING = f"{XSD}string"

LANGUAGE_STRING = "http://www.w3.org/1999/02/22-rdf-syntax-ns#langString"
INTEGER_TYPES = tuple(
    XSD + name
    for name in (
        *("integer", "int", "long", "short", "byte"),
        *("unsignedInt", "unsignedLong", "unsignedShort", "unsignedByte"),
        *("nonNegativeInteger", "positiveInteger", "nonPositiveInteger", "negativeInteger"),
    )
)
FRACTION_TYPES = (f"{XSD}decimal", f"{XSD}double", f"{XSD}float")

_NUMBER = re.compile(r"-?\d{1,18}(\.\d{1,24})?(e-\d{1,3})?", re.ASCII)
_TRUTH = {"true": True, "1": True, "false": False, "0": False}


class Literal(NamedTuple):
    text: str
    datatype: str = STRING
    language: str | None = None


def number_or_text(text: str) -> Value:
    """A number only if that would be written just so: `3.10` and `007` stay text."""
    if found := _NUMBER.fullmatch(text):
        number = float(text) if found.lastindex else int(text)
        if value_text(number) == text:
            return number
    return text


def plain_value(text: str, datatype: str) -> Value:
    """A literal as a number or a boolean where it is one, and otherwise as its text."""
    if datatype == STRING:
        return text
    try:
        if datatype in INTEGER_TYPES:
            return int(text)
        if datatype in FRACTION_TYPES and math.isfinite(number := float(text)):
            return number
    except ValueError:
        return text
    return _TRUTH.get(text, text) if datatype == f"{XSD}boolean" else text
