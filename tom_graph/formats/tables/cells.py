"""What a cell of a file or of a data frame stands for, by the kind of its column."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum, auto
from numbers import Integral, Real
from typing import Any, NamedTuple

from tom_graph.formats.json_values import as_boolean, as_number, plain_json
from tom_graph.formats.tables.writing import unguarded
from tom_graph.values.errors import InputError
from tom_graph.values.literals import number_or_text
from tom_graph.values.meaning import value_text

NO_VALUE = frozenset({"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null"})
"""What programs write for an empty cell. In a field that is required, it is taken as text."""

_TRUTHS = {"true": True, "false": False}
_BETWEEN_NAMES = re.compile(r"[,;\n]")
_BETWEEN_AGENTS = re.compile(r">|,(?=\S)")  # `Smith, John` is one agent.
_DATE_AND_SPACE = re.compile(r"(?<=^\d{4}-\d\d-\d\d) (?=\d\d:\d\d)")

_GROUP_MARK = re.compile(r"[. '\u2019\xa0\u202f]")
_GROUPS = rf"[1-9]\d{{0,2}}(?:{_GROUP_MARK.pattern}\d{{3}})+"
_AMOUNT = re.compile(
    rf"([-+$€£¥]*)(?:({_GROUPS}|\d+),(\d+)|([1-9]\d{{0,2}}(?:\.\d{{3}}){{1,2}})|\d+\.\d+)"
    r"((?:[eE][+-]?\d+)?\s?(?:[^\d\s,.;-][^\s,;]{0,15})?)"
)
_MAY_BE_THOUSANDS = re.compile(r"\D*[1-9]\d{0,2}([.,])\d{3}(?:\.\d{3})?(?![\d,eE])")


class Kind(Enum):
    TEXT = auto()
    VALUE = auto()
    NUMBER = auto()
    BOOLEAN = auto()
    TIME = auto()
    NAMES = auto()
    VALUES = auto()
    CHAIN = auto()
    JSON = auto()


def plain_cell(cell: Any) -> Any:
    """A data frame's cell in JSON's types, with `None` for any kind of nothing."""
    if isinstance(cell, str):
        return cell.strip() or None
    if cell is None or isinstance(cell, bool | int):
        return cell
    if isinstance(cell, Mapping):
        members = ((str(key), plain_cell(member)) for key, member in cell.items())
        return {key: member for key, member in members if member is not None} or None
    is_array = getattr(cell, "ndim", 0) > 0
    if is_array or isinstance(cell, list | tuple | set | frozenset):
        elements = sorted(cell, key=str) if isinstance(cell, set | frozenset) else cell
        return [each for each in map(plain_cell, elements) if each is not None]
    if str(cell) in NO_VALUE:
        return None
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, timedelta):
        return f"PT{value_text(cell.total_seconds())}S"
    match getattr(getattr(cell, "dtype", None), "kind", ""):
        case "b":
            return bool(cell)
        case "M":
            return str(cell)
        case "m":
            return plain_cell(cell.astype("timedelta64[us]").item())
    if isinstance(cell, Integral):
        return int(cell)
    if isinstance(cell, Decimal):
        return int(cell) if cell.is_finite() and cell == int(cell) else float(cell)
    if isinstance(cell, Real):
        number = float(str(cell) if hasattr(cell, "dtype") else cell)  # As NumPy rounds it.
        # One empty cell turns a column of whole numbers into floats.
        return int(number) if number.is_integer() and abs(number) <= 1 << 53 else number
    return cell if isinstance(cell, bytes | Enum) else str(cell)


def text_cell(cell: str) -> str | None:
    """A file's cell, without its padding, no-break spaces or the guard against formulas."""
    return (unguarded(cell) if "'" in cell else cell).replace("\xa0", " ").strip() or None


def chain_cell(agents: Sequence[str]) -> str | None:
    """As a cell that reads back as the same chain."""
    text = " > ".join(agents)
    if text in NO_VALUE or text[:1] == "[" or any(map(_BETWEEN_AGENTS.search, agents)):
        return json.dumps(agents, ensure_ascii=False)
    return text or None


def decimal_mark_in(cells: Iterable[str]) -> str | None:
    """That of the numbers which can be read in one way only. Any comma outweighs the points."""
    numbers = (_AMOUNT.fullmatch(cell) for cell in cells if not _MAY_BE_THOUSANDS.match(cell))
    marks = {"," if number[3] else "." for number in numbers if number}
    return "," if "," in marks else "." if marks else None


class CellReader(NamedTuple):
    """What `1,234` and `1.234` are: True with decimal commas, False with points, None in doubt."""

    comma_is_decimal: bool | None = False
    point_is_thousands: bool | None = False

    @classmethod
    def with_mark(cls, decimal: str) -> "CellReader":
        if decimal not in (".", ","):
            raise InputError("must be '.' or ','", field="decimal", value=decimal)
        return cls(decimal == ",", decimal == ",")

    def of(self, kind: Kind) -> Callable[[Any], Any]:
        readers: dict[Kind, Callable[[Any], Any]] = {
            Kind.TEXT: as_written,
            Kind.VALUE: self._value,
            Kind.NUMBER: self._number,
            Kind.BOOLEAN: _boolean,
            Kind.TIME: self._time,
            Kind.NAMES: lambda cell: [*map(as_written, _parts(cell, _BETWEEN_NAMES))],
            Kind.VALUES: lambda cell: [*map(self._value, _parts(cell, _BETWEEN_NAMES))],
            Kind.CHAIN: _chain,
            Kind.JSON: _json,
        }
        return readers[kind]

    def _value(self, cell: Any) -> Any:
        if not isinstance(cell, str):
            return cell
        truth = _TRUTHS.get(cell.lower())
        return number_or_text(self._with_point(cell)) if truth is None else truth

    def _number(self, cell: Any) -> float:
        if not isinstance(cell, str):
            return as_number(cell, "")
        if cell[-1] == "%":
            return round(self._number(cell[:-1].strip() or "?") / 100, 12)
        return as_number(self._with_point(cell), "")

    def _time(self, cell: Any) -> Any:
        if not isinstance(cell, str):
            return cell
        return number_or_text(self._with_point(_DATE_AND_SPACE.sub("T", cell)))

    def _with_point(self, text: str) -> str:
        if self.comma_is_decimal is False or not (found := _AMOUNT.fullmatch(text)):
            return text
        sign, whole, fraction, grouped, unit = found.groups()
        reading = self.comma_is_decimal if whole else self.point_is_thousands
        if reading is None and (doubt := _MAY_BE_THOUSANDS.match(text)):
            problem = f"is ambiguous: {doubt[1]!r} may mark decimals or thousands"
            fix = "Name the file's decimal mark with decimal=',' or '.', or with --decimal."
            raise InputError(problem, value=text, fix=fix)
        if not (whole or (grouped and reading)):
            return text
        decimals = f".{fraction}" if fraction else ""
        return f"{sign}{_GROUP_MARK.sub('', whole or grouped)}{decimals}{unit}"


def as_written(cell: Any) -> Any:
    return value_text(cell) if isinstance(cell, int | float) else cell


def _boolean(cell: Any) -> bool:
    return cell in (1, "1") if cell in (0, 1, "0", "1") else as_boolean(cell, "")


def _json(cell: Any) -> Any:
    """Other text is left for the field to judge: a proposition may be a plain sentence."""
    if not (isinstance(cell, str) and cell[0] in "[{"):
        return cell
    try:
        return plain_json(json.loads(cell))
    except InputError:
        raise
    except (ValueError, RecursionError):
        fix = 'Write a list as ["anne", "bob"], with double quotes.'
        raise InputError("is not valid JSON", value=cell, fix=fix) from None


def _parts(cell: Any, between: re.Pattern[str]) -> list[Any]:
    cell = _json(cell)
    if isinstance(cell, str):
        return [part for part in map(str.strip, between.split(cell)) if part]
    return cell if isinstance(cell, list) else [cell]


def _chain(cell: Any) -> Any:
    agents = [*map(as_written, _parts(cell, _BETWEEN_AGENTS))]
    return agents[0] if len(agents) == 1 else agents
