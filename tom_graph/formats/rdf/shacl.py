"""pySHACL's verdict on records, as errors that name the record and the field."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import islice
from typing import Any

from tom_graph.formats.rdf.layouts import SPELT_FIELD, Layout
from tom_graph.formats.rdf.lowering import Lowered, unknown_property
from tom_graph.formats.rdf.shapes import CONDITION, SH
from tom_graph.formats.rdf.terms import STRING, TYPE, Literal, Term, compact, is_blank
from tom_graph.values.errors import InputError
from tom_graph.values.resources import SHAPES

_RECORDS_AT_ONCE = 100
_PART = "urn:tom-graph:part:"


def violations(
    records: Iterable[tuple[str, Lowered]], *, absences: bool = True
) -> Iterator[InputError]:
    """Every violation, in the order of the records, each of which comes with where it stands.

    Without `absences`, leave out what is only missing: the record reader has defaults for it.
    """
    rest = iter(records)
    while batch := list(islice(rest, _RECORDS_AT_ONCE)):
        parts = [(where, part) for where, record in batch for part in record.parts]
        found = []
        for result in _results(batch):
            is_absence = result["sourceConstraintComponent"] == f"{SH}MinCountConstraintComponent"
            if absences or not (is_absence or result["sourceShape"].startswith(CONDITION)):
                number = int(result["focusNode"].removeprefix(_PART))
                where, (_, layout, _) = parts[number]
                found.append((number, _error(result, layout).at(where)))
        yield from (error for _, error in sorted(found, key=lambda pair: (pair[0], str(pair[1]))))


def _results(batch: list[tuple[str, Lowered]]) -> list[dict[str, str]]:
    import pyshacl
    from rdflib import URIRef

    with _quiet("rdflib.term"):
        _, report, _ = pyshacl.validate(_graph(batch), shacl_graph=_shapes(), inplace=True)
    return [
        {name.removeprefix(SH): str(value) for name, value in report.predicate_objects(result)}
        for result in report.objects(None, URIRef(f"{SH}result"))
    ]


def _graph(batch: list[tuple[str, Lowered]]) -> Any:
    """The records' nodes, numbered, each with the class that its place implies."""
    import rdflib
    from rdflib import URIRef

    def converted(term: Term) -> Any:
        if not isinstance(term, Literal):
            return rdflib.BNode(_PART + term) if is_blank(term) else URIRef(term)
        datatype = None if term.language or term.datatype == STRING else term.datatype
        return rdflib.Literal(term.text, term.language, datatype)

    graph = rdflib.Graph()
    number = 0
    for _, record in batch:
        numbered = [(URIRef(f"{_PART}{n}"), part) for n, part in enumerate(record.parts, number)]
        number += len(numbered)
        renamed: dict[Term, Any] = {node: iri for iri, (node, _, _) in numbered}
        for iri, (_, layout, values) in numbered:
            graph.add((iri, URIRef(TYPE), URIRef(layout.type)))
            for property, terms in values.items():
                field = layout.by_property.get(property)
                for term in terms if property != TYPE else ():
                    part = renamed.get(term) if field and field.layouts else None
                    graph.add((iri, URIRef(property), part or converted(term)))
        for spelling, properties in record.spellings.items():
            for term in properties if isinstance(spelling, str) else ():
                graph.add((converted(spelling), URIRef(SPELT_FIELD), converted(term)))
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


@contextmanager
def _quiet(name: str) -> Iterator[None]:
    """rdflib logs a traceback for each ill-typed literal, which the shapes report anyway."""
    logger = logging.getLogger(name)
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled
