"""pySHACL's verdict on records, as errors that name the record and the field."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from itertools import islice
from typing import Any

from tom_graph.formats.iris import TOM
from tom_graph.formats.json_values import json_bytes, too_large
from tom_graph.formats.mpai.schemas import gate, values_gate
from tom_graph.formats.rdf.layouts import SPELT_FIELD, Layout, record_layout
from tom_graph.formats.rdf.lowering import Lowered, unknown_property, values_of
from tom_graph.formats.rdf.shapes import CONDITION, SH
from tom_graph.formats.rdf.terms import (
    DATE_TIME,
    TYPE,
    Term,
    compact,
    is_blank,
    quiet_rdflib,
    rdflib_term,
    utc_text,
)
from tom_graph.values.errors import InputError
from tom_graph.values.limits import MAX_ITEM_BYTES
from tom_graph.values.literals import XSD, Literal, plain_value
from tom_graph.values.resources import SHAPES

_RECORDS_AT_ONCE = 100
_PART = "urn:tom-graph:part:"

_Use = tuple[str, str, bool, object]
"""A class, a property of it, whether that has several values, and the kind of one of them."""

_conforming: set[_Use] = set()
"""Those that the shapes have passed. The vocabulary bounds their number."""


def violations(
    records: Iterable[tuple[str, Lowered]], *, absences: bool = True
) -> Iterator[InputError]:
    """Every violation, in the order of the records, each of which comes with where it stands.

    pySHACL takes milliseconds a record, and the JSON Schema checks the same values. So it sees
    what the schema refuses, and what JSON cannot show: each new use of a property in a record
    that has other kinds of term than an export would.
    Without `absences`, leave out what is only missing: the record reader has defaults for it.
    """
    passes = gate("table") if absences else values_gate()
    doubtful = (pair for pair in records if _is_doubtful(pair[1], passes))
    size = 1  # The first few records often vouch for all the others.
    while batch := list(islice(doubtful, size)):
        yield from shape_violations(batch, absences=absences)
        size = min(2 * size, _RECORDS_AT_ONCE)


def shape_violations(batch: list[tuple[str, Lowered]], *, absences: bool) -> list[InputError]:
    """What pySHACL itself finds in each of these records."""
    for where, record in batch:
        if len(json_bytes(record.json)) > MAX_ITEM_BYTES:
            raise too_large().at(where)
    parts = [(where, record, part) for where, record in batch for part in record.parts]
    found, faulty = [], set()
    for result in _results(batch):
        is_absence = result["sourceConstraintComponent"] == f"{SH}MinCountConstraintComponent"
        if absences or not (is_absence or result["sourceShape"].startswith(CONDITION)):
            number = int(result["focusNode"].removeprefix(_PART))
            where, record, (_, layout, _) = parts[number]
            found.append((number, _error(result, layout).at(where)))
            faulty.add(record)
    _conforming.update(*(_uses(record) for _, record in batch if record not in faulty))
    return [error for _, error in sorted(found, key=lambda pair: (pair[0], str(pair[1])))]


def _is_doubtful(record: Lowered, passes: Callable[[Any], bool]) -> bool:
    if record.faults or record.layout is not record_layout():
        return True
    return not (passes(record.json) and (record.is_as_lifted or _uses(record) <= _conforming))


def _uses(record: Lowered) -> set[_Use]:
    return {
        (layout.name, property, len(terms) > 1, _kind(term))
        for _, layout, statements in record.parts
        for property, terms in values_of(statements).items()
        for term in terms
    }


@lru_cache(1 << 10)
def _kind(term: Term) -> object:
    if not isinstance(term, Literal):
        return term if term.startswith(TOM) else "blank" if is_blank(term) else "iri"
    if term.datatype in (DATE_TIME, f"{XSD}date"):
        return term.datatype, "T" in term.text, utc_text(term.text) is None
    return term.datatype, type(plain_value(term.text, term.datatype))  # An ill-typed one is text.


def _results(batch: list[tuple[str, Lowered]]) -> list[dict[str, str]]:
    import pyshacl
    from rdflib import URIRef

    with quiet_rdflib():
        _, report, _ = pyshacl.validate(_graph(batch), shacl_graph=_shapes(), inplace=True)
    return [
        {name.removeprefix(SH): str(value) for name, value in report.predicate_objects(result)}
        for result in report.objects(None, URIRef(f"{SH}result"))
    ]


def _graph(batch: list[tuple[str, Lowered]]) -> Any:
    """The records' nodes, numbered, each with the class that its place implies."""
    import rdflib
    from rdflib import URIRef

    graph = rdflib.Graph()
    number = 0
    for _, record in batch:
        numbered = [(URIRef(f"{_PART}{n}"), part) for n, part in enumerate(record.parts, number)]
        number += len(numbered)
        renamed: dict[Term, Any] = {node: iri for iri, (node, _, _) in numbered}
        for iri, (_, layout, statements) in numbered:
            graph.add((iri, URIRef(TYPE), URIRef(layout.type)))
            for property, terms in values_of(statements).items():
                field = layout.by_property.get(property)
                for term in terms if property != TYPE else ():
                    part = renamed.get(term) if field and field.layouts else None
                    graph.add((iri, URIRef(property), part or rdflib_term(term)))
        for spelling, properties in record.spellings.items():
            for term in properties if isinstance(spelling, str) else ():
                graph.add((rdflib_term(spelling), URIRef(SPELT_FIELD), rdflib_term(term)))
    return graph


def _error(result: dict[str, str], layout: Layout) -> InputError:
    component = result["sourceConstraintComponent"].removeprefix(SH)
    if "resultPath" not in result:
        return InputError(result["resultMessage"])
    if component == "ClosedConstraintComponent":
        return unknown_property(result["resultPath"], layout)
    field = compact(result["resultPath"])
    if component == "MinCountConstraintComponent":
        return InputError(f"is missing from a tom:{layout.name}", field=field, fix="Add it.")
    if component == "MaxCountConstraintComponent":
        return InputError("has several values", field=field, fix="Give it one.")
    value = result["value"]
    if value.startswith(_PART):
        return InputError(result["resultMessage"], field=field)
    return InputError(result["resultMessage"], field=field, value=compact(value))


@cache
def _shapes() -> Any:
    import rdflib

    texts = ((SHAPES / f"{name}.shacl.ttl").read_bytes() for name in ("knowledge", "ur-input"))
    return rdflib.Graph().parse(data=b"".join(texts), format="turtle")
