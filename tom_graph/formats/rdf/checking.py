"""The strict check: every fault that the SHACL shapes find."""

import io
from collections.abc import Iterable, Iterator

from tom_graph.formats.iris import Iris
from tom_graph.formats.items import read_item
from tom_graph.formats.mpai.headers import UR_INPUT, type_of
from tom_graph.formats.rdf.document import Document
from tom_graph.formats.rdf.layouts import record_layout, ur_input_layout
from tom_graph.formats.rdf.lifting import Lifter
from tom_graph.formats.rdf.lowering import Lowered
from tom_graph.formats.rdf.parsing import RdfSource, parse_quads
from tom_graph.formats.rdf.shacl import violations
from tom_graph.values.errors import InputError
from tom_graph.values.terms import Json


def rdf_faults(source: RdfSource, name: str, format: str | None = None) -> Iterator[InputError]:
    """Every fault in some RDF. Triples that are in no item are one, and so is an empty graph."""
    try:
        document = Document(parse_quads(source, name, format), name)
    except InputError as error:
        yield error.at(name)
        return
    others: list[InputError] = []
    yield from violations(_records(document, others))
    yield from others
    if leftover := document.leftover():
        yield leftover


def shacl_faults(records: Iterable[tuple[str, Json]]) -> Iterator[InputError]:
    """What the shapes find in table-form records and UR Inputs, valid or not, once lifted."""
    return violations((where, through_rdf(record)) for where, record in records)


def _records(document: Document, others: list[InputError]) -> Iterator[tuple[str, Lowered]]:
    """The records, for the shapes. The faults of the other items are added to `others`."""
    for where, item in document.items():
        if isinstance(item, InputError):
            others.append(item)
        elif item.layout in (record_layout(), ur_input_layout()):
            yield where, item
        elif item.faults:
            others += [fault.at(where) for fault in item.faults]
        else:
            try:
                read_item(item.json)
            except InputError as error:
                others.append(error.at(where))


def through_rdf(record: Json) -> Lowered:
    """A record or a UR Input as it would be read from an export."""
    iris = Iris()
    iri = iris.item("", "record")
    lifter = Lifter(iris, "")
    layout = ur_input_layout() if type_of(record) == UR_INPUT else record_layout()
    lifter.node(layout, record, iri, [])
    document = Document(parse_quads(io.BytesIO(lifter.take()), "", "nquads"), "")
    return Lowered(document.nodes, iris, iri, layout)
