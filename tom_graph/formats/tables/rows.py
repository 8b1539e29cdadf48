"""From a table's headings and one row's cells to an item."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from tom_graph.events.set import Set
from tom_graph.formats.items import struct_led_by, structs_by_lead
from tom_graph.formats.json_values import PREDICATE_CLASSES, as_choice, missing_key, spelt_like
from tom_graph.formats.mpai.schemas import HEADER
from tom_graph.formats.mpai.table_form import fill_proposition
from tom_graph.formats.tables.cells import NO_VALUE, CellReader, Kind, as_written
from tom_graph.formats.tables.fields import (
    CLAIM,
    SHORT_NAMES,
    VALID_FROM,
    VALID_UNTIL,
    Field,
    heading_key,
    known_fields,
    record_fields,
    struct_fields,
)
from tom_graph.values.errors import InputError, Place, did_you_mean
from tom_graph.values.items import Item, kind_of
from tom_graph.values.names import REALITY, mind_label
from tom_graph.values.terms import Json, Status

Columns = Mapping[str, str | None]
"""A heading with the field that it stands for, or with `None` to drop its column."""

LEADS = tuple(structs_by_lead())
ENTITY = ("entity", "entityid")

_REALITY = mind_label(REALITY)
_A_FACT = {"event": "set", "witnesses": [], "access": "public", "assigns": False}
_PANDAS_BLANK = re.compile(r"Unnamed: \d+")
_INDEX = re.compile(r"\[\d+\]")
_MAPPING = re.compile(r"\s*([^=]+?)\s*=\s*([^,=]*?)\s*(?:,|\Z)")
_OF_A_LITERAL = ("datatype", "language", "propositiondatatype", "propositionlanguage")
_MOST_NAMED = 8


def columns_in(texts: Iterable[str]) -> Columns:
    """From `HEADING=FIELD`, as the command line and HTTP spell it. Commas may join several."""
    columns: dict[str, str | None] = {}
    for text in texts:
        if _MAPPING.sub("", text):
            fix = "Write HEADING=FIELD, or HEADING= to drop the column."
            raise InputError("names no field", field="columns", value=text, fix=fix)
        columns |= {heading: field or None for heading, field in _MAPPING.findall(text)}
    return columns


class Renaming:
    """A heading's key, after the user's `columns`: empty if blank, and `None` if dropped."""

    def __init__(self, columns: Columns | None) -> None:
        if not isinstance(columns, Mapping | None):
            fix = "Give a dict such as {'Nurse': 'entity'}."
            raise InputError("must map headings to fields", field="columns", value=columns, fix=fix)
        self._keys: dict[str, str | None] = {}
        for heading, field in (columns or {}).items():
            key = heading_key(str(field)) if field else None
            if key is not None and key not in known_fields(LEADS):
                fix = _nearest(key, LEADS) or "Each heading comes first, and then its field."
                raise InputError("is no field", field="columns", value=field, fix=fix)
            self._keys[heading_key(str(heading))] = key

    def __call__(self, heading: str) -> str | None:
        key = heading_key(heading)
        return self._keys.get(key, "" if _PANDAS_BLANK.fullmatch(heading) else key)


def _nearest(key: str, leads: tuple[str, ...]) -> str | None:
    last_names = {field.path[-1] for field in known_fields(leads).values()}
    names = {*SHORT_NAMES, VALID_FROM, VALID_UNTIL}
    names |= {name for name in last_names if heading_key(name) in known_fields(leads)}
    return did_you_mean(key, sorted(names))


def _how_to_map(heading: str) -> str:
    return (
        f"Map it to a field with columns={{{heading!r}: 'subject'}} or drop it with"
        f" columns={{{heading!r}: None}}; in a command, --columns '{heading}=subject' or"
        f" --columns '{heading}='."
    )


class _RowKind(NamedTuple):
    """With neither, a record."""

    column: int | None = None
    """The one that tells: a lead, or an entity that is reality."""
    struct: type[Item] | None = None


_A_RECORD = _RowKind()


class _Step(NamedTuple):
    """How one column goes into one kind of item."""

    column: int
    parents: tuple[str, ...]
    key: str
    read: Callable[[Any], Any]
    is_required: bool


class _Plan(NamedTuple):
    steps: list[_Step]
    columns: dict[str, int]
    """By the name that an error gives to the field."""


class _RowPlace(Place):
    """It turns the field that an error names into the column that gave it."""

    layout: "Layout"
    columns: dict[str, int]

    def refine(self, error: InputError) -> None:
        name = _INDEX.sub("", error.field or "")
        inside = (column for path, column in self.columns.items() if path.startswith(f"{name}."))
        around = (column for path, column in self.columns.items() if name.startswith(f"{path}."))
        column = self.columns.get(name, next(inside, None))
        if column is not None:
            self.layout.place(error, str(self), column)
        elif (column := next(around, None)) is not None:
            self.layout.place(error, str(self), column).field = name


class Layout:
    """One table's header. `lettered` names columns as a spreadsheet does."""

    def __init__(
        self,
        where: str,
        headings: Sequence[str],
        renamed: Renaming,
        cells: CellReader,
        *,
        lettered: bool,
    ) -> None:
        self._headings = headings
        self._keys = [*map(renamed, headings)]
        self._cells = cells
        self._lettered = lettered
        self._leads = [(n, key) for n, key in enumerate(self._keys) if key in LEADS]
        self._entities = [n for n, key in enumerate(self._keys) if key in ENTITY]
        self._literals = [n for n, key in enumerate(self._keys) if key in _OF_A_LITERAL]
        self._plans: dict[tuple[_RowKind, bool], _Plan] = {}
        self._check_headings(where)

    def place(self, error: InputError, row: str, column: int) -> InputError:
        error.where = f"{row}, column {_letters(column)}" if self._lettered else row
        error.field = self._headings[column] if column < len(self._headings) else None
        return error

    def item(self, row: str, cells: Sequence[Any]) -> tuple[str, Json] | None:
        """`cells` has `None` where it is empty. A row of nothing else gives no item."""
        width = len(self._keys)
        for column in range(width, len(cells)):
            if cells[column] is not None:
                fix = "Put quotes around a cell that holds the separator, or add a heading."
                error = InputError("lies beyond the last heading", value=cells[column], fix=fix)
                raise self.place(error, row, column)
        if len(cells) < width:
            cells = [*cells, *[None] * (width - len(cells))]
        kind = self._kind_of(row, cells)
        is_literal = any(cells[n] and str(cells[n]) not in NO_VALUE for n in self._literals)
        if (plan := self._plans.get((kind, is_literal))) is None:
            plan = self._plans[kind, is_literal] = self._plan(kind, is_literal)
        item: Json = {}
        for column, parents, key, read, is_required in plan.steps:
            cell = cells[column]
            if cell is None or (not is_required and type(cell) is str and cell in NO_VALUE):
                continue
            try:
                if (value := read(cell)) is not None:
                    _put(item, parents, key, value)
            except InputError as error:
                raise self.place(error, row, column) from None
        where = _RowPlace(row)
        where.layout, where.columns = self, plan.columns
        if kind is _A_RECORD:
            if item and not self._entities:
                raise self.place(missing_key(""), row, self._leads[0][0])
            return (where, _finished_record(item, where)) if item else None
        return where, _A_FACT | item if kind.column in self._entities else item

    def _kind_of(self, row: str, cells: Sequence[Any]) -> _RowKind:
        for column, lead in self._leads:
            if (cell := cells[column]) is not None and str(cell) not in NO_VALUE:
                try:
                    return _RowKind(column, struct_led_by(lead, cell))
                except InputError as error:
                    raise self.place(error, row, column) from None
        for column in self._entities:
            if str(cells[column]).lower() == _REALITY:
                return _RowKind(column, Set)
        return _A_RECORD

    def _plan(self, kind: _RowKind, is_literal: bool) -> _Plan:
        checks: dict[str, Callable[[Any], None]] = {}
        if kind.column is None or kind.struct is None:
            fields, what = record_fields(), "a record"
        elif kind.column in self._entities:
            fields, what = struct_fields(kind.struct), "a fact"
            checks = dict.fromkeys(ENTITY, _skip) | {"status": _known}
        else:
            lead, what = str(self._keys[kind.column]), repr(kind_of(kind.struct))
            fields = struct_fields(kind.struct) | {lead: Field((lead,), Kind.TEXT)}
        plan = _Plan([], {})
        for column, key in enumerate(self._keys):
            if key is None:
                continue
            if field := fields.get(key):
                read = self._reader(field, is_literal)
                step = _Step(column, field.path[:-1], field.path[-1], read, field.is_required)
                plan.columns.setdefault(field.name, column)
            elif key:
                read = checks.get(key) or partial(_refuse, what, self._headings[column])
                step = _Step(column, (), "", read, False)
            else:
                step = _Step(column, (), "", _row_number if column == 0 else _unheaded, False)
            plan.steps.append(step)
        if (predicate := plan.columns.get(SHORT_NAMES["predicate"])) is not None:
            plan.columns.setdefault(f"{CLAIM}.PredicateClass", predicate)
        return plan

    def _reader(self, field: Field, is_literal: bool) -> Callable[[Any], Any]:
        if field.choices:
            return partial(_choice, field.choices)
        if is_literal and field.kind is Kind.VALUE:
            return as_written
        return self._cells.of(field.kind)

    def _check_headings(self, where: str) -> None:
        leads = tuple(sorted({lead for _, lead in self._leads}))
        known = known_fields(leads)
        unknown = [n for n, key in enumerate(self._keys) if key and key not in known]
        if unknown:
            heading, *others = (self._headings[column] for column in unknown)
            problem = "is an unknown heading"
            if others:
                more = ", …" if others[_MOST_NAMED:] else ""
                names = ", ".join(map(repr, others[:_MOST_NAMED]))
                problem += f", and so {'are' if others[1:] else 'is'} {names}{more}"
            key = heading_key(heading)
            hint = _nearest(key, leads)
            if key in known_fields(LEADS):
                hint = "It needs a column 'event' or 'declare' that says what each row is."
            fix = " ".join(filter(None, (hint, _how_to_map(heading))))
            raise self.place(InputError(problem, fix=fix), where, unknown[0])
        if not (self._leads or self._entities):
            fix = "Say whose belief each row is in a column 'entity', or what happened in 'event'."
            raise InputError("has no column 'entity'", fix=fix, where=where)


def _put(item: Json, parents: tuple[str, ...], key: str, value: object) -> None:
    for parent in parents:
        item = item.setdefault(parent, {})
        if not isinstance(item, dict):
            fix = "Keep one of them."
            raise InputError(f"is a part of {parent}, which another column gives", fix=fix)
    if item.setdefault(key, value) != value:
        problem = f"disagrees with another column for the same field, which has {item[key]!r}"
        raise InputError(problem, value=value, fix="Keep one of them.")


def _finished_record(record: Json, where: _RowPlace) -> Json:
    """In the canonical form, which is read without being respelt."""
    claim = record.get(CLAIM, {})
    absent = None if "EntityID" in record else "entity"
    if isinstance(claim, dict):
        if "PredicateClass" not in claim and "Predicate" in claim:
            word = claim.pop("Predicate")
            claim["PredicateClass"] = spelt_like(str(word), PREDICATE_CLASSES) or word
        parts = {"subject": "Subject", "predicate": "PredicateClass", "object": "Object"}
        absent = absent or next((name for name, key in parts.items() if key not in claim), None)
        fill_proposition(claim)
    if absent:
        field = SHORT_NAMES[absent] if SHORT_NAMES[absent] in where.columns else absent
        fix = "Add that column." if field == absent else "Fill it in, or delete the row."
        raise InputError("is required", field=field, fix=fix).at(where)
    return {"Header": HEADER} | record


def _choice(choices: tuple[str, ...], cell: object) -> str:
    return as_choice(cell, choices, "")


def _skip(cell: object) -> None:
    pass


def _known(cell: object) -> None:
    if not spelt_like(str(cell), [Status.KNOWN]):
        raise InputError("does not go with a fact", value=cell, fix="Leave it empty.")


def _refuse(what: str, heading: str, cell: object) -> None:
    fix = f"Leave it empty in this row. Or else: {_how_to_map(heading)}"
    raise InputError(f"does not go with {what}", value=cell, fix=fix)


def _row_number(cell: object) -> None:
    """pandas and R save their row numbers in a first column without a heading."""
    if not str(cell).isdecimal():
        _unheaded(cell)


def _unheaded(cell: object) -> None:
    raise InputError("has no heading", value=cell, fix="Give the column one, or delete it.")


def _letters(column: int) -> str:
    rest, last = divmod(column, 26)
    return (_letters(rest - 1) if rest else "") + chr(ord("A") + last)
