"""What a value means, so that two spellings of it compare equal. docs/semantics.md has the table.

Each value has a *key*, and equal keys are one value. A few pairs with different keys still agree,
or have no bearing on each other, and `kinship` tells those.
"""

import re
from collections.abc import Mapping
from datetime import UTC
from enum import Enum, auto
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, NamedTuple, cast

from tom_graph.values.errors import InputError
from tom_graph.values.resources import ONTOLOGY
from tom_graph.values.time import moment_in

Value = str | bool | int | float

_MARK = "\x1f"
"""It parts the fields of a key that has several, of which the first is a letter for its kind."""

_DECIMAL = r"[+-]?(?:\d{1,40}(?:\.\d{0,40})?|\.\d{1,40})(?:[eE][+-]?\d{1,3})?"
_GROUPED = r"[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d{1,40})?"
_ANY_NUMBER = re.compile(f"{_GROUPED}|{_DECIMAL}", re.ASCII)
_SHORTEST_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,39})(?:\.0|\.\d{0,39}[1-9])?", re.ASCII)
_QUANTITY = re.compile(rf"([$€£¥]?)({_GROUPED}|{_DECIMAL})(\s?)(\D.{{0,15}})?", re.ASCII)
_CURRENCIES = {"$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY"}
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_DATE = re.compile(
    rf"\d{{4}}[-/.]\d\d?[-/.]\d|\d\d?[-/.]\d\d?[-/.]\d{{4}}|.*\b(?:{_MONTH}).*\b\d{{4}}\b", re.I
)
_HAS_CLOCK = re.compile(r"[T\s]\d\d?:\d\d|\d\s?[ap]\.?m\b", re.I)
_TIME_OF_DAY = re.compile(r"(\d\d?)(?::([0-5]\d)(?::([0-5]\d))?)?\s?(?:([ap])\.?m\.?)?", re.I)
_DIGIT = re.compile(r"\d")
_IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://|(?:urn|mailto|did|tag|tel|doi|info|geo|_):")
_LONGEST_TYPED = 80


class Kinship(Enum):
    """Between two values whose keys differ."""

    DIFFERENT = auto()
    AGREE = auto()
    """An instant and its date, or numbers that are close enough."""
    APART = auto()
    """Text in two languages, or a number with a unit and one without: neither says anything of
    the other."""


class _Amount(NamedTuple):
    value: Fraction
    dimension: str = ""
    low: Fraction | None = None
    high: Fraction | None = None
    step: Fraction = Fraction(1)
    """What one of its written unit comes to."""


def value_text(value: Value) -> str:
    """A value as it is written."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    return repr(int(value) if isinstance(value, float) and value.is_integer() else value)


@lru_cache(maxsize=1 << 16, typed=True)
def key_of(
    value: Value,
    numeric: bool = False,
    unit: str = "",
    language: str = "",
    interval: tuple[float, float] | None = None,
) -> str:
    """With `numeric`, text in any decimal spelling is a number."""
    text = value_text(value).strip()
    if language:
        return _key("l", text.casefold(), language.lower())
    if not _DIGIT.search(text) or len(text) > _LONGEST_TYPED:
        return text if ":" in text and _IRI.match(text) else _folded(f"{text} {unit}".rstrip(" "))
    if amount := amount_in(value, numeric, unit):
        return _amount_key(*amount, interval)
    if _IRI.match(text):
        return text
    return _time_key(text) or _folded(f"{text} {unit}".rstrip(" "))


def amount_in(value: Value, numeric: bool = False, unit: str = "") -> tuple[Fraction, str] | None:
    """A number or a quantity, with the unit that it is written in."""
    text = value_text(value).strip()
    is_number = not isinstance(value, str) or bool(numeric or unit)
    if (_ANY_NUMBER if is_number else _SHORTEST_NUMBER).fullmatch(text):
        return _fraction(text), unit
    if (found := _QUANTITY.fullmatch(text)) and (written := _unit_in(found)):
        return _fraction(found[2]), written
    return None


def in_base_units(number: Fraction, unit: str) -> Fraction:
    factor, offset, _ = _scale(unit)
    return number * factor + offset


def is_measured(key: str) -> bool:
    """Whether it is a number, a quantity, a date, a time or a boolean."""
    if key[:1] == _MARK:
        return key[1] != "l"
    return key in ("true", "false") or _SHORTEST_NUMBER.fullmatch(key) is not None


def in_any_unit(key: str) -> str:
    """A quantity's key also tells the unit that it is written in. This is the rest of it."""
    return key.rpartition(_MARK)[0] if key[:2] == f"{_MARK}q" else key


def is_plain(key: str) -> bool:
    """Two such keys are simply different, unless their predicate is declared numeric."""
    return key[:1] != _MARK


@lru_cache(maxsize=1 << 14)
def kinship(one: str, other: str, numeric: bool = False, tolerance: Value | None = 0) -> Kinship:
    """A `tolerance` without a unit counts in the smaller of the values' own. With None, it is not
    enough to be close."""
    x, y = (key.split(_MARK)[1:] or ["", key] for key in (one, other))
    if "l" in (x[0], y[0]):
        if x[0] == y[0] and x[2] != y[2]:
            return Kinship.APART
        return Kinship.AGREE if x[1] == y[1] else Kinship.DIFFERENT
    if {x[0], y[0]} <= {"d", "i"}:
        same = x[2] == y[2] if x[0] == y[0] == "i" else x[1] == y[1]
        return Kinship.AGREE if same else Kinship.DIFFERENT
    a, b = _amount(one, numeric), _amount(other, numeric)
    if a is None or b is None:
        return Kinship.DIFFERENT
    if a.dimension != b.dimension:
        return Kinship.DIFFERENT if a.dimension and b.dimension else Kinship.APART
    if tolerance is None:
        return Kinship.AGREE if a.value == b.value else Kinship.DIFFERENT
    slack = _amount(key_of(tolerance, True), True) or _Amount(Fraction(0))
    margin = slack.value * min(a.step, b.step) if not slack.dimension else _size(tolerance, a)
    is_close = abs(a.value - b.value) <= margin or _covers(a, b) or _covers(b, a)
    return Kinship.AGREE if is_close else Kinship.DIFFERENT


def signs_of(key: str) -> tuple[str, ...]:
    """Two keys that agree, other than by being close, share one of these."""
    if is_plain(key):
        return (key,)
    kind, first, *rest = key.split(_MARK)[1:]
    return (first, rest[0]) if kind == "i" else (first,)


def require_tolerance(tolerance: Value) -> None:
    amount = _amount(key_of(tolerance, True), True)
    if amount is None or amount.value < 0:
        fix = "Give a number such as 0.5, or a quantity such as '200 g'."
        raise InputError("is no amount", field="tolerance", value=tolerance, fix=fix)


def _key(*fields: object) -> str:
    return _MARK + _MARK.join(map(str, fields))


def _folded(text: str) -> str:
    return text.casefold().replace(_MARK, " ")


def _fraction(text: str) -> Fraction:
    return Fraction(text.replace(",", ""))


def _unit_in(found: re.Match[str]) -> str | None:
    sign, _, gap, unit = found.groups("")
    if sign:
        return None if unit else _CURRENCIES[sign]
    unit = _CURRENCIES.get(unit, unit)
    is_name = not gap and (unit == "s" or (len(unit) == 1 and unit.isupper()))  # 12A, the 1990s
    return unit if unit in _units() and not is_name else None


def _amount_key(number: Fraction, unit: str, interval: tuple[float, float] | None) -> str:
    if not (unit or interval):
        return str(number) if number.denominator == 1 else repr(float(number))
    factor, _, dimension = _scale(unit)
    ends = [in_base_units(Fraction(repr(end)), unit) for end in interval] if interval else ("", "")
    return _key("q", in_base_units(number, unit), dimension, *ends, factor)


def _amount(key: str, numeric: bool) -> _Amount | None:
    if key[:2] == f"{_MARK}q":
        value, dimension, low, high, step = key.split(_MARK)[2:]
        least, most = (Fraction(end) if end else None for end in (low, high))
        return _Amount(Fraction(value), dimension, least, most, Fraction(step))
    is_number = _ANY_NUMBER.fullmatch(key) and (numeric or key_of(key) == key_of(key, True))
    return _Amount(_fraction(key)) if is_number else None


def _size(tolerance: Value, of: _Amount) -> Fraction:
    """A difference, which has no offset: a tolerance of 0.5 °C is not 273.65 K."""
    found = _QUANTITY.fullmatch(value_text(tolerance).strip())
    assert found
    factor, _, dimension = _scale(_unit_in(found) or "")
    return _fraction(found[2]) * factor if dimension == of.dimension else Fraction(0)


def _covers(wide: _Amount, other: _Amount) -> bool:
    return wide.low is not None and wide.high is not None and wide.low <= other.value <= wide.high


@cache
def _units() -> dict[str, str]:
    """Each symbol with Pint's name for it, or with its own if it converts to nothing."""
    lines = (ONTOLOGY / "units.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.partition(":") for line in lines if not line.startswith("#"))
    return {s: name.strip() or f"={s}" for name, _, symbols in rows for s in symbols.split()}


@lru_cache(maxsize=1 << 10)
def _scale(unit: str) -> tuple[Fraction, Fraction, str]:
    """The factor and the offset that give base units, and what those are."""
    name = _units().get(unit, f"={unit}") if unit else "="
    if name[0] == "=":
        return Fraction(1), Fraction(0), _CURRENCIES.get(unit, name[1:]).replace(_MARK, " ")
    zero, one = (_registry().Quantity(Fraction(n), name).to_base_units() for n in (0, 1))
    factor = Fraction(one.magnitude - zero.magnitude)
    return (
        factor,
        Fraction(zero.magnitude),
        str(sorted(one.unit_items())) if one.unit_items() else name,
    )


@cache
def _registry() -> Any:
    from pint import UnitRegistry

    return UnitRegistry(non_int_type=Fraction)


def _time_key(text: str) -> str | None:
    if (found := _TIME_OF_DAY.fullmatch(text)) and (found[2] or found[4]):
        hour, half = int(found[1]), (found[4] or "").lower()
        if hour > (12 if half else 23):
            return None
        hour = hour % 12 + 12 * (half == "p") if half else hour
        return _key("t", hour, found[2] or "00", found[3] or "00")
    if not _DATE.match(text):
        return None
    try:
        moment = moment_in(text)
        if _HAS_CLOCK.search(text):
            return _key("i", moment.date(), moment.astimezone(UTC).isoformat())
    except (ValueError, OverflowError):
        return None
    return _key("d", moment.date())


def interval_in(params: Mapping[str, object]) -> tuple[float, float] | None:
    """That of an MPAI `Uncertainty`, which leaves the names of its parameters open."""
    low, high = (
        next((n for name in names if type(n := params.get(name)) in (int, float)), None)
        for names in (("low", "lower", "min"), ("high", "upper", "max"))
    )
    return None if low is None or high is None else (cast(float, low), cast(float, high))
