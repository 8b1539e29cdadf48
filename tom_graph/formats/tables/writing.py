"""Results as CSV in which no cell is a formula, and as data frames."""

import csv
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from tom_graph.values.errors import TomGraphError
from tom_graph.values.meaning import Value, value_text

CSV_TYPE = "text/csv"

Cells = Sequence[Value | None]

# A spreadsheet that expects semicolons or tabs ignores our quotes, and begins a cell after each.
_CELL_START = r"(^|[;\t\r\n])"
_FORMULA = r"""(?=['" \xa0]*+[-=+@\uff0d\uff1d\uff0b\uff20\t\r])"""
_UNGUARDED = re.compile(_CELL_START + _FORMULA)
_GUARDED = re.compile(f"{_CELL_START}'{_FORMULA}")
_SIGNED_NUMBER = re.compile(r"[+-](\d++\.?\d*+|\.\d++)([eE][+-]?\d++)?", re.ASCII)
_WRITTEN_CELL = re.compile(r'"((?:[^"]++|"")*+)"|[^,\r\n]++')


def guarded(text: str) -> str:
    """With an apostrophe before whatever a spreadsheet would run."""
    if not _UNGUARDED.search(text) or _SIGNED_NUMBER.fullmatch(text):
        return text
    return _UNGUARDED.sub(r"\1'", text)


def unguarded(text: str) -> str:
    return _GUARDED.sub(r"\1", text)


class _Echo:
    """`csv.writer` returns what its file's `write` does."""

    @staticmethod
    def write(line: str) -> str:
        return line


def csv_lines(columns: Sequence[str], rows: Iterable[Cells]) -> Iterator[str]:
    """The header and then each row, as RFC 4180 has them."""
    line = csv.writer(_Echo).writerow
    yield line(map(guarded, columns))
    for row in rows:
        yield line(["" if cell is None else guarded(value_text(cell)) for cell in row])


def guarded_chunks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Guard the cells of CSV that another program is writing. Each chunk gives one at once."""
    held, is_quoted = bytearray(), False
    for chunk in chunks:
        is_quoted ^= chunk.count(b'"') % 2 == 1
        end = _end_of_last_row(chunk, is_quoted)
        yield _with_guards(held + chunk[:end]) if end else b""
        if end:
            held.clear()
        held += chunk[end:]
    yield _with_guards(held)


def _end_of_last_row(chunk: bytes, is_quoted: bool) -> int:
    """`is_quoted` says that the chunk ends inside quotes."""
    end = len(chunk)
    while (newline := chunk.rfind(b"\n", 0, end)) >= 0:
        is_quoted ^= chunk.count(b'"', newline, end) % 2 == 1
        if not is_quoted:
            break
        end = newline
    return newline + 1


def _with_guards(rows: bytearray) -> bytes:
    def cell(found: re.Match[str]) -> str:
        return guarded(found[0]) if found[1] is None else f'"{guarded(found[1])}"'

    return _WRITTEN_CELL.sub(cell, rows.decode()).encode()


class Tabular:
    """A result that can be written as a table, with its column names even if it has no rows."""

    __slots__ = ()

    def _table(self) -> tuple[Sequence[str], Iterable[Cells]]:
        raise NotImplementedError

    def _csv(self) -> str:
        return "".join(csv_lines(*self._table()))

    def to_csv(self, path: str | os.PathLike[str] | None = None) -> str:
        """As CSV text, in which no cell is a formula. With a `path`, it is saved there too."""
        text = self._csv()
        if path is not None:
            Path(path).write_bytes(text.encode())
        return text

    def to_dicts(self) -> list[dict[str, Value | None]]:
        """One dict for each row."""
        columns, rows = self._table()
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def to_pandas(self) -> Any:
        """As a `pandas.DataFrame`."""
        return library("pandas").DataFrame(self._columns())

    def to_polars(self) -> Any:
        """As a `polars.DataFrame`."""
        return library("polars").DataFrame(self._columns())

    def to_arrow(self) -> Any:
        """As a `pyarrow.Table`."""
        return library("pyarrow").table(self._columns())

    def _columns(self) -> dict[str, Cells]:
        columns, lazy = self._table()
        rows = list(lazy)
        return {name: _of_one_type([row[n] for row in rows]) for n, name in enumerate(columns)}


def _of_one_type(cells: Cells) -> Cells:
    """A frame's column has one type. Where values mix, only text holds them all."""
    present = [cell for cell in cells if cell is not None]
    types = set(map(type, present))
    if types in ({bool}, {float}) or (types == {int} and _are_below(present, 1 << 63)):
        return cells
    if types == {int, float} and _are_below(present, 1 << 53):
        return [None if cell is None else float(cell) for cell in cells]
    return [None if cell is None else str(value_text(cell)) for cell in cells]


def _are_below(numbers: list[Any], bound: int) -> bool:
    return all(abs(number) < bound for number in numbers)


def library(name: str) -> Any:
    """No library of data frames is a dependency."""
    try:
        return import_module(name)
    except ModuleNotFoundError:
        raise TomGraphError(f"This needs {name}. Run: pip install {name}") from None
