"""A field's string as an RDF term, and back."""

import re
from unicodedata import normalize
from urllib.parse import unquote

from tom_graph.formats.iris import Iris, is_absolute
from tom_graph.formats.rdf.layouts import Field
from tom_graph.formats.rdf.naming import Role
from tom_graph.formats.rdf.terms import date_time_literal, literal, utc_text

_ITEM = re.compile(r"(?:scenario/[^/]+/)?item/([^/]+)")


def lifted(text: str, field: Field, iris: Iris, scenario: str) -> tuple[str, str]:
    """The term in N-Quads, and the text that reading that term gives.

    Text that its field does not admit stays a literal, where the shapes can see it.
    """
    role = field.role
    if role is Role.CONCEPT:
        if concept := field.concepts.get(text):
            return f"<{concept}>", text
    elif role is Role.TIME:
        if instant := utc_text(text):
            return date_time_literal(instant), instant
    elif role is not Role.TEXT and text and field.admits(text):
        if role is Role.NAME or role is Role.PREDICATE:
            name = normalize("NFC", text)
            return f"<{iris.name(name) if role is Role.NAME else iris.predicate(name)}>", name
        if is_absolute(text) and lowered(text, field, iris) == text:
            return f"<{text}>", text
        if role is Role.REFERENCE:
            return f"<{iris.item(scenario, text)}>", text
    return literal(text), text


def lowered(iri: str, field: Field, iris: Iris) -> str:
    """The text that an IRI stands for in a field."""
    match field.role:
        case Role.NAME:
            return iris.name_in(iri)
        case Role.PREDICATE:
            return iris.predicate_in(iri)
        case Role.REFERENCE:
            return id_in(iri, iris)
        case Role.CONCEPT:
            return next((word for word, concept in field.concepts.items() if concept == iri), iri)
    return iri


def id_in(iri: str, iris: Iris) -> str:
    """The id in an item's IRI. Any other IRI is an id as it stands."""
    found = iri.startswith(iris.base) and _ITEM.fullmatch(iri, len(iris.base))
    return unquote(found[1]) if found else iri
