"""The strict check of a file. Reading mends what it can; this reports every fault.

JSON is held to the JSON Schemas and then to the SHACL shapes, and RDF to the shapes. A table has no
strict form, so its rows are checked by reading them.
"""

import io
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from tom_graph.formats.files import file_kind
from tom_graph.formats.iris import Iris
from tom_graph.formats.items import UR_INPUT, item_faults, lead_of, read_item, type_of
from tom_graph.formats.json_files import read_json
from tom_graph.formats.json_values import PREDICATE_CLASSES, plain_json
from tom_graph.formats.mpai import canonical_record
from tom_graph.formats.mpai.derivation import DERIVATION
from tom_graph.formats.mpai.schemas import Form, schema_faults
from tom_graph.formats.mpai_types.reading import Holder
from tom_graph.formats.mpai_types.ur_input import names_its_user, told_items
from tom_graph.formats.rdf.contexts import Contexts
from tom_graph.formats.rdf.layouts import record_layout, ur_input_layout
from tom_graph.formats.rdf.lifting import Lifter
from tom_graph.formats.rdf.lowering import Lowered, Lowerer
from tom_graph.formats.rdf.parsing import RdfSource, parse_runs
from tom_graph.formats.rdf.reading import Document
from tom_graph.formats.rdf.shacl import violations
from tom_graph.formats.tables.reading import AS_IT_IS, TableOptions, file_table
from tom_graph.values.errors import InputError
from tom_graph.values.terms import Json

_RECORDS_A_GRAPH = 500

_ANYBODY = ("holder",)
_MOVED_IN_SCHEMA_FORM = {
    "KnowledgeID": "Move it to DataXMData.DataID.",
    "EntityID": 'Write "Entity": {"ID": ...}.',
    "EntityType": "Move it to Entity.Type.",
    "EntityLabel": "Move it to Entity.Label.",
    "Trace": "Move it to DataXMData.",
    "Uncertainty": "The official schema cannot hold it. Move it to DataXMData.Annotations.",
    DERIVATION: "Write the record with `tom-graph reason --form schema`.",
}


def file_faults(
    stream: BinaryIO,
    name: str,
    form: Form | None = None,
    format: str | None = None,
    table: TableOptions = AS_IT_IS,
    contexts: Contexts | None = None,
) -> Iterator[InputError]:
    """The faults in file order. A syntax error is the last, since nothing past it can be read."""
    try:
        kind = file_kind(name, format)
        if kind == "story":
            raise InputError("is neither JSON nor RDF", fix="`tom-graph reason` checks a story.")
        if kind == "rdf":
            yield from rdf_faults(stream, name, format, contexts)
        elif kind == "table":
            yield from file_table(stream, name, table).faults()
        else:
            yield from _json_file_faults(stream, name, form)
    except InputError as error:
        yield error.at(name)


def _json_file_faults(stream: BinaryIO, name: str, form: Form | None) -> Iterator[InputError]:
    sound: list[tuple[str, Json]] = []
    for where, raw, _ in read_json(stream, name):
        if faults := json_faults(raw, form):
            yield from (fault.at(where) for fault in faults)
        elif type_of(raw) == UR_INPUT:
            sound.append((where, raw))
        elif not type_of(raw) and lead_of(raw) is None:
            sound.append((where, canonical_record(raw)))
        if len(sound) == _RECORDS_A_GRAPH:
            yield from shacl_faults(sound)
            sound = []
    if sound:
        yield from shacl_faults(sound)


def json_faults(raw: object, form: Form | None = None) -> list[InputError]:
    """Every fault of one item. With no form, a record is held to the one that it is written in."""
    faults: list[InputError] = []
    try:
        raw = plain_json(raw)
        if isinstance(raw, dict):
            if name := type_of(raw):
                return _other_type_faults(name, raw)
            lead = lead_of(raw)
            faults += item_faults(lead, raw) if lead else _record_faults(raw, form)
        read_item(raw)
    except InputError as error:
        if not any(_same_field(error, fault) for fault in faults):
            faults.append(error)
    return faults


def _other_type_faults(name: str, raw: Json) -> list[InputError]:
    """Only a UR Input has a schema of ours. The other types are checked by reading them."""
    if name == UR_INPUT:
        if faults := list(schema_faults(raw, "ur-input")):
            return faults
        items = told_items(raw, () if names_its_user(raw) else _ANYBODY)
    else:
        items = Holder(_ANYBODY, "").items(name, raw)
    for item in items:
        read_item(item)
    return []


def _same_field(found_by_reading: InputError, fault: InputError) -> bool:
    """Reading names a field by its table spelling, which `Entity.ID` has without the dot."""
    first, second = ((error.field or "").replace(".", "") for error in (found_by_reading, fault))
    return first.startswith(second) or second.startswith(first)


def _record_faults(raw: Json, form: Form | None) -> Iterator[InputError]:
    form = form or ("schema" if "Entity" in raw and "EntityID" not in raw else "table")
    for fault in schema_faults(raw, form):
        if form == "schema" and fault.field in _MOVED_IN_SCHEMA_FORM:
            fault.fix = _MOVED_IN_SCHEMA_FORM[fault.field]
        yield fault
    if form == "table" and DERIVATION not in raw:
        yield from _shorthand_faults(raw.get("Proposition"))


def _shorthand_faults(claim: object) -> Iterator[InputError]:
    """Our output keeps a sentence or a domain predicate as it was typed, but MPAI has neither."""
    if isinstance(claim, str) and claim.strip():
        fix = "Give Subject, PredicateCategory, PredicateClass, Object and Domain."
        yield InputError("is a plain sentence", field="Proposition", value=claim, fix=fix)
    word = claim.get("PredicateClass") if isinstance(claim, dict) else None
    if isinstance(word, str) and word.strip() and word not in PREDICATE_CLASSES:
        fix = f"Use one of: {', '.join(PREDICATE_CLASSES)}. A domain predicate goes in Predicate."
        field = "Proposition.PredicateClass"
        yield InputError("is not an MPAI class", field=field, value=word, fix=fix)


def rdf_faults(
    source: RdfSource, name: str, format: str | None = None, contexts: Contexts | None = None
) -> Iterator[InputError]:
    """Every fault in some RDF. Triples that are in no item are one, and so is an empty graph."""
    try:
        document = Document(parse_runs(source, name, format, contexts), name)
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
    runs = parse_runs(io.BytesIO(lifter.take()), "", "nquads")
    return Lowerer({node: statements for node, _, statements in runs}, iris).item(iri, layout)
