"""What a query gives back."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any, ClassVar, overload

from msgspec import Struct

from tom_graph.formats.files import syntax_named
from tom_graph.formats.rdf.writing import rdf_text
from tom_graph.formats.tables.writing import CSV_TYPE, Cells, Tabular, csv_lines
from tom_graph.reasoning.sparql.pool import Form
from tom_graph.values.errors import InputError
from tom_graph.values.literals import plain_value
from tom_graph.values.meaning import value_text

ROW_FORMATS = {
    "json": "application/sparql-results+json",
    "xml": "application/sparql-results+xml",
    "csv": CSV_TYPE,
    "tsv": "text/tab-separated-values",
}


Cell = str | bool | int | float | None

REQUEST_BYTES = 1 << 20
RETRIES = 5


class Iri(str):
    """An IRI in a result. A plain `str` there was a literal."""

    __slots__ = ()


class Row(tuple[Cell, ...]):
    """One solution: `row[0]`, `row["who"]` or `row.who`. An unbound variable is `None`."""

    _positions: ClassVar[dict[str, int]] = {}

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(self._positions[key] if isinstance(key, str) else key)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"The query has no variable ?{name}.")

    def keys(self) -> list[str]:
        """The variables' names, so that `dict(row)` works."""
        return list(self._positions)


class Results(Sequence[Row], Tabular):
    """The rows of a SELECT, the triples of a CONSTRUCT or DESCRIBE, or the truth of an ASK.

    `to_csv`, `to_pandas`, `to_polars`, `to_arrow` and `to_dicts` give them as a table.
    """

    def __init__(self, form: Form, serialised: bytes, prefixes: dict[str, str]) -> None:
        """`serialised` is N-Triples for a graph, and otherwise SPARQL's JSON results."""
        self.form = form
        self.prefixes = prefixes
        self._serialised = serialised

    @property
    def variables(self) -> list[str]:
        if self.form == "graph":
            return ["subject", "predicate", "object"]
        return [] if self.form == "boolean" else [name.value for name in self._parsed().variables]

    def serialize(self, format: str | None = None) -> str:
        """As `json` (the default), `xml`, `csv` or `tsv`; a graph as `turtle` or any RDF format."""
        from pyoxigraph import QueryResultsFormat

        if format == "csv":
            return self._csv()
        if self.form == "graph":
            syntax = syntax_named(format or "turtle")
            return rdf_text([self._serialised], syntax, self.prefixes)
        if (media_type := ROW_FORMATS.get(format or "json")) is None:
            fix = f"Use one of {', '.join(ROW_FORMATS)}."
            raise InputError("is no format for rows", field="format", value=format, fix=fix)
        output = QueryResultsFormat.from_media_type(media_type)
        return str(self._parsed().serialize(format=output).decode())

    def __bool__(self) -> bool:
        return bool(self._parsed() if self.form == "boolean" else self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | Sequence[Row]:
        return self._rows[index]

    def __repr__(self) -> str:
        if self.form == "boolean":
            return f"<Results: {bool(self)}>"
        return f"<Results: {len(self)} of ({', '.join(self.variables)})>"

    def _table(self) -> tuple[Sequence[str], Iterable[Cells]]:
        return ["boolean"] if self.form == "boolean" else self.variables, self._rows

    def _csv(self) -> str:
        """W3C's form, which has each term's own spelling."""
        if self.form == "boolean":
            return value_text(bool(self))
        rows = ([*map(_spelling, solution)] for solution in self._parsed())
        return "".join(csv_lines(self.variables, rows))

    @cached_property
    def _rows(self) -> list[Row]:
        if self.form == "boolean":
            return [Row([bool(self)])]  # As rdflib has it.
        row = _row_type(self.variables)
        return [row(map(_cell, solution)) for solution in self._parsed()]

    def _parsed(self) -> Any:
        from pyoxigraph import QueryResultsFormat, RdfFormat, parse, parse_query_results

        if self.form == "graph":
            return (quad.triple for quad in parse(self._serialised, RdfFormat.N_TRIPLES))
        return parse_query_results(self._serialised, QueryResultsFormat.JSON)


def _row_type(variables: list[str]) -> Callable[[Iterator[Cell]], Row]:
    positions = {name: position for position, name in enumerate(variables)}
    # Properties, so that `?count` and `?index` win over the tuple's methods of those names.
    attributes = {
        name: property(itemgetter(position))
        for name, position in positions.items()
        if name != "keys" and not name.startswith("_")
    }
    # By `_fields`, pandas takes it for a named tuple, and names the columns.
    return type("Row", (Row,), {**attributes, "_positions": positions, "_fields": (*variables,)})


def _cell(term: Any) -> Cell:
    match type(term).__name__:
        case "NoneType":
            return None
        case "NamedNode":
            return Iri(term.value)
        case "Literal":
            return plain_value(term.value, term.datatype.value)
    return str(term)


def _spelling(term: Any) -> str | None:
    return term.value if type(term).__name__ in ("NamedNode", "Literal") else term and str(term)


class Publication(Struct, frozen=True):
    """What `publish` changed in the store."""

    added: int
    removed: int
    """Both count quads."""
    requests: int
    """How many updates it took."""
