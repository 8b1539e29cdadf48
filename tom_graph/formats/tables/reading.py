"""Items from a CSV or TSV file, or from a data frame. Both are read a row at a time."""

import csv
import io
import re
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any, BinaryIO, NamedTuple

from tom_graph.formats.files import not_utf8
from tom_graph.formats.items import read_item
from tom_graph.formats.json_values import too_large
from tom_graph.formats.tables.cells import CellReader, Kind, decimal_mark_in, plain_cell, text_cell
from tom_graph.formats.tables.fields import known_fields
from tom_graph.formats.tables.rows import ENTITY, LEADS, Columns, Layout, Renaming
from tom_graph.formats.tables.writing import Tabular, library
from tom_graph.values.errors import InputError, LimitError
from tom_graph.values.limits import MAX_CELL_LENGTH, MAX_ITEM_BYTES, MAX_LINES_TO_HEADER
from tom_graph.values.terms import Json

_SEPARATORS = ",;\t|"
_NAMES_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_SINGLE_PRECISION = re.compile(r"float32|float(\[pyarrow\])?", re.IGNORECASE)
_FRAME = "data frame"
_ROWS_AT_ONCE = 4096


class TableOptions(NamedTuple):
    columns: Columns | None = None
    decimal: str | None = None


AS_IT_IS = TableOptions()


class Table(NamedTuple):
    layout: Layout
    rows: Iterator[tuple[str, Sequence[Any]]]
    """The place and the cells of each."""

    def items(self) -> Iterator[tuple[str, Json]]:
        for row, cells in self.rows:
            if placed := self.layout.item(row, cells):
                yield placed

    def faults(self) -> Iterator[InputError]:
        """The first of each row."""
        for where, cells in self.rows:
            try:
                if placed := self.layout.item(where, cells):
                    where, item = placed
                    read_item(item)
            except InputError as error:
                yield error.at(where)


# Files


class _Header(NamedTuple):
    separator: str
    rows: list[list[str]]
    """Those at the top of the file, as this separator parts them."""
    row: int
    lines: int
    """How many it takes to reach its end."""


def file_table(stream: BinaryIO, name: str, options: TableOptions) -> Table:
    renamed, lines = Renaming(options.columns), _lines(stream, name)
    top = list(islice(lines, MAX_LINES_TO_HEADER))
    header = _header_in(top, name, renamed)
    headings = [text_cell(cell) or "" for cell in header.rows[header.row]]
    cells = _cell_reader(options.decimal, header, [*map(renamed, headings)])
    layout = Layout(f"{name}, row {header.row + 1}", headings, renamed, cells, lettered=True)
    for number, above in enumerate(header.rows[: header.row], 1):
        if _filled(above) >= max(_filled(headings), 3):
            fix = f"Move it below the header, which is row {header.row + 1}, or delete it."
            problem = "stands above the header, and is too full for a title"
            raise InputError(problem, fix=fix, where=f"{name}, row {number}")
    return Table(layout, _rows(chain(top[header.lines :], lines), name, header))


class _Borrowed(io.RawIOBase):
    """The caller's stream, which closing this leaves open."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._stream.read(len(buffer))
        buffer[: len(block)] = block
        return len(block)


def _lines(stream: BinaryIO, name: str) -> Iterator[str]:
    with io.TextIOWrapper(io.BufferedReader(_Borrowed(stream)), "utf-8-sig", newline="") as text:
        try:
            for number, line in enumerate(iter(partial(text.readline, MAX_ITEM_BYTES), ""), 1):
                if len(line) == MAX_ITEM_BYTES:
                    raise too_large().at(f"{name}, line {number}")
                yield line
        except UnicodeDecodeError as error:
            raise not_utf8(error, name) from None


def _header_in(top: list[str], name: str, renamed: Renaming) -> _Header:
    """The first row that names fields. Failing that, the likeliest, for the error to quote."""
    named = _NAMES_SEPARATOR.fullmatch(top[0]) if top else None
    candidates = []
    for separator in named[1] if named else _SEPARATORS:
        reader = csv.reader(top, delimiter=separator, skipinitialspace=True)
        rows: list[list[str]] = []
        try:
            for row in reader:
                rows.append(row)
                if _filled(row) and not (named and len(rows) == 1):
                    header = _Header(separator, rows, len(rows) - 1, reader.line_num)
                    candidates.append((_likelihood(row, renamed), -header.lines, header))
        except csv.Error:
            pass  # If it matters, reading the rows will meet it again, and say where.
    if not candidates:
        fix = "The first row names the columns, such as entity, subject, predicate and object."
        raise InputError("is empty", fix=fix, where=name)
    return max(candidates, key=lambda candidate: candidate[:2])[2]


def _likelihood(row: list[str], renamed: Renaming) -> tuple[int, int]:
    keys = {renamed(cell.strip()) for cell in row}
    fields = len(keys & known_fields(LEADS).keys())
    if fields > 1 and not keys.isdisjoint((*ENTITY, *LEADS)):
        return 2, 0
    return (1, fields) if fields > 1 else (0, _filled(row))


def _filled(row: Iterable[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def _cell_reader(decimal: str | None, header: _Header, keys: list[str | None]) -> CellReader:
    """A column of numbers shows the decimal mark. An object such as `3.10` may be no number."""
    if decimal is not None:
        return CellReader.with_mark(decimal)

    def mark_in(kind: Kind) -> str | None:
        known = known_fields(LEADS)
        columns = [n for n, key in enumerate(keys) if key in known and known[key].kind is kind]
        rows = header.rows[header.row + 1 :]
        return decimal_mark_in(row[n].strip() for row in rows for n in columns if n < len(row))

    mark = mark_in(Kind.NUMBER)
    if mark == "." or (mark is None and header.separator == ","):
        return CellReader()
    mark = mark or mark_in(Kind.VALUE)
    if mark == ",":
        return CellReader(comma_is_decimal=True, point_is_thousands=None)
    may_group = mark is None and header.separator == ";"
    return CellReader(comma_is_decimal=None, point_is_thousands=None if may_group else False)


def _rows(lines: Iterable[str], name: str, header: _Header) -> Iterator[tuple[str, list[Any]]]:
    """They are numbered as a spreadsheet shows them."""
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    number, headings = header.row + 1, header.rows[header.row]
    try:
        for number, row in enumerate(reader, header.row + 2):
            if row != headings:  # Joined files, and printed pages, repeat it.
                yield f"{name}, row {number}", [*map(text_cell, row)]
    except csv.Error as error:
        where, fix = f"{name}, row {number + 1}", 'Close it, and write each " inside a cell twice.'
        if "field limit" in str(error):
            problem = f"has a cell of over {MAX_CELL_LENGTH:,} characters, or an unclosed quote"
            raise LimitError(problem, where=where) from None
        raise InputError("has a quote that does not end its cell", fix=fix, where=where) from None


# Data frames


def is_frame(source: object) -> bool:
    """By its type, since a frame's columns pass for attributes. A `dtype` marks a single column."""
    has = partial(hasattr, type(source))
    is_table = has("to_dict") or has("__arrow_c_stream__") or isinstance(source, Tabular)
    return is_table and not has("dtype")


def frame_table(frame: Any, options: TableOptions) -> Table:
    """Of a data frame, or of dicts that are its rows."""
    names, types, rows = _parts_of(frame)
    headings = [str(name).strip() for name in names]
    readers = [_single if _SINGLE_PRECISION.fullmatch(str(each)) else plain_cell for each in types]
    cells = CellReader.with_mark(options.decimal or ".")
    layout = Layout(_FRAME, headings, Renaming(options.columns), cells, lettered=False)
    placed = (
        (f"{_FRAME}, row {number}", [read(cell) for read, cell in zip(readers, row, strict=True)])
        for number, row in enumerate(rows, 1)
    )
    return Table(layout, placed)


def _parts_of(frame: Any) -> tuple[Sequence[object], Iterable[object], Iterable[Sequence[Any]]]:
    """Its headings, their types, and its rows."""
    has = partial(hasattr, type(frame))
    if has("itertuples"):  # pandas
        if any(name is not None and name not in frame.columns for name in frame.index.names):
            frame = frame.reset_index()
        return frame.columns, frame.dtypes, frame.itertuples(index=False, name=None)
    if has("iter_rows"):  # Polars
        return frame.columns, frame.dtypes, frame.iter_rows()
    if has("__arrow_c_stream__"):
        batches = library("pyarrow").RecordBatchReader.from_stream(frame)
        columns = ([column.to_pylist() for column in batch.columns] for batch in _sliced(batches))
        rows = chain.from_iterable(zip(*each, strict=True) for each in columns)
        return batches.schema.names, batches.schema.types, rows
    if isinstance(frame, Tabular):
        frame = frame.to_dicts()
    records = list(frame.to_dict("records") if has("to_dict") else frame)
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            raise InputError("must be a dict", value=record, where=f"{_FRAME}, row {number}")
    names = list(dict.fromkeys(chain.from_iterable(records))) or [ENTITY[0]]
    return names, [None] * len(names), ([*map(record.get, names)] for record in records)


def _sliced(batches: Iterable[Any]) -> Iterator[Any]:
    """A batch may be a whole table, which is far larger as Python's objects."""
    for batch in batches:
        for start in range(0, len(batch), _ROWS_AT_ONCE):
            yield batch.slice(start, _ROWS_AT_ONCE)


def _single(cell: Any) -> Any:
    """A 32-bit 0.9 comes out of its frame as 0.8999999761581421."""
    if isinstance(number := plain_cell(cell), float):
        spellings = (float(f"{number:.{digits}g}") for digits in range(1, 10))
        bits = struct.pack("f", number)
        return next((each for each in spellings if struct.pack("f", each) == bits), number)
    return number
