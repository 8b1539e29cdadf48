"""The object of a proposition as an RDF term.

A literal that came from RDF stays that literal. A value from JSON is a literal if it is a number, a
boolean, a quantity or an ISO date, and otherwise a name.
"""

import re
from datetime import date, datetime
from fractions import Fraction
from functools import lru_cache
from typing import Any

from tom_graph.formats.iris import TOM, Iris, is_absolute
from tom_graph.formats.rdf.terms import DATE, DATE_TIME, is_language, literal, literal_of, written
from tom_graph.values.literals import LANGUAGE_STRING, XSD, Literal, plain_value
from tom_graph.values.meaning import Value, amount_in, in_base_units, key_of
from tom_graph.values.terms import IDENTITY_PREDICATES, LOCATED_IN, Json, Proposition
from tom_graph.values.vocabulary import traits_of

QUANTITY = f"{TOM}quantity"

_EXACT_AS_A_FLOAT = 2**53
_ISO = re.compile(
    r"(\d{4}-\d\d-\d\d)(?:[T ]((?:[01]\d|2[0-3]):\d\d)(:\d\d(?:\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?",
    re.ASCII,
)


def claim_of(subject: str, predicate: str, term: Literal, negated: bool = False) -> Proposition:
    """The proposition whose object is this literal."""
    if quantity := quantity_in(term):
        number, unit = quantity
        return Proposition(subject, predicate, plain_value(*number[:2]), negated, unit=unit)
    return Proposition.typed(subject, predicate, term.text, negated, None, *term[1:])


def literal_in(claim: Proposition) -> Literal | None:
    """None if its object is a name."""
    return _literal(claim.predicate, claim.object, claim.unit, claim.literal)


def object_term(claim: Proposition, iris: Iris) -> str:
    """In N-Quads."""
    found = _literal(claim.predicate, claim.object, claim.unit, claim.literal)
    if found is None:
        value = claim.object
        return f"<{iris.name(value if isinstance(value, str) else claim.key)}>"
    return written(found)


def quantity_in(term: Literal) -> tuple[Literal, str] | None:
    """Its number and its unit."""
    number, _, unit = term.text.partition(" ")
    amount = amount_in(number, True, unit) if term.datatype == QUANTITY and unit else None
    return amount and (_number(amount[0]), unit)


def quantity_statements(claim: Proposition) -> list[str]:
    """What lets a query compare a quantity; nothing for any other value."""
    term = literal_in(claim)
    if not (term and (quantity := quantity_in(term))):
        return []
    number, unit = quantity
    return [
        f"<{TOM}amount> {written(number)}",
        f"<{TOM}unit> {literal(unit)}",
        f"<{TOM}baseAmount> {written(_number(in_base_units(Fraction(number.text), unit)))}",
    ]


def stated_literal(fields: Json) -> Literal | None:
    """That of the JSON of an event or of a record's `Proposition`, valid or not."""
    get = fields.get
    if "Object" in fields:
        predicate = get("Predicate") or get("PredicateClass")
        value, kind = fields["Object"], (get("Unit"), get("Datatype"), get("Language"))
    else:
        predicate = get("predicate")
        value, kind = get("object"), (get("unit"), get("datatype"), get("language"))
    if not isinstance(value, str | int | float):
        return None
    predicate = predicate if isinstance(predicate, str) else LOCATED_IN
    if not any(kind):
        return _literal(predicate, value, "", None)
    unit, datatype, language = (each if isinstance(each, str) else None for each in kind)
    return literal_in(Proposition.typed("", predicate, value, False, unit, datatype, language))


def is_spelling_of(term: Literal, fields: Json) -> bool:
    """Whether JSON still says what a literal does, which a triple store may have respelt."""
    stated = stated_literal(fields)
    return stated is not None and _meaning(stated) == _meaning(term)


@lru_cache(maxsize=1 << 12)
def as_stored(term: Literal) -> Literal:
    """As Oxigraph gives it back: `19.90` as `19.9`, and any kind of integer as `xsd:integer`."""
    import pyoxigraph as ox

    if not term.datatype.startswith(XSD):
        return term
    store, node = ox.Store(), ox.NamedNode(TOM)
    store.add(ox.Quad(node, node, ox.Literal(term.text, datatype=ox.NamedNode(term.datatype))))
    kept: Any = next(iter(store)).object
    return Literal(kept.value, kept.datatype.value)


def _meaning(term: Literal) -> str:
    return key_of(plain_value(*as_stored(term)[:2]))


@lru_cache(maxsize=1 << 14, typed=True)
def _literal(predicate: str, value: Value, unit: str, given: Literal | None) -> Literal | None:
    if given and not unit:
        return _well_formed(given)
    if predicate == LOCATED_IN or predicate in IDENTITY_PREDICATES:
        return None  # Room 101 is a place, which is a subject too.
    if not (unit or isinstance(value, str)):
        is_whole = (
            isinstance(value, float) and value.is_integer() and abs(value) < _EXACT_AS_A_FLOAT
        )
        return literal_of(int(value) if is_whole else value)
    if amount := amount_in(value, traits_of(predicate).numeric, unit):
        number = _number(amount[0])
        return Literal(f"{number.text} {amount[1]}", QUANTITY) if amount[1] else number
    if not isinstance(value, str):
        return literal_of(value)
    if value in ("true", "false"):
        return literal_of(value == "true")
    return _well_formed(given) if given else _moment(value)


def _well_formed(given: Literal) -> Literal:
    """JSON may give any text as a datatype or a language, and RDF may not."""
    if given.language:
        is_sound = is_language(given.language)
    else:
        is_sound = is_absolute(given.datatype) and given.datatype != LANGUAGE_STRING
    return given if is_sound else Literal(given.text)


def _number(amount: Fraction) -> Literal:
    is_whole = amount.denominator == 1 or abs(amount) > _EXACT_AS_A_FLOAT
    return literal_of(round(amount) if is_whole else float(amount))


def _moment(text: str) -> Literal | None:
    if not (found := _ISO.fullmatch(text)):
        return None
    day, clock, seconds, zone = found.groups()
    try:
        (datetime if clock else date).fromisoformat(text)
    except ValueError:
        return None
    if clock is None:
        return Literal(day, DATE)
    return Literal(f"{day}T{clock}{seconds or ':00'}{zone or 'Z'}", DATE_TIME)
