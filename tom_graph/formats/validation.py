"""Every fault of a file: by JSON Schema and SHACL for JSON, by SHACL for RDF."""

from collections.abc import Iterator
from typing import BinaryIO

from tom_graph.formats.files import file_kind
from tom_graph.formats.items import lead_of
from tom_graph.formats.json_files import read_json
from tom_graph.formats.mpai import Form, canonical_record
from tom_graph.formats.mpai.headers import UR_INPUT, type_of
from tom_graph.formats.mpai.validation import json_faults
from tom_graph.formats.rdf.checking import rdf_faults, shacl_faults
from tom_graph.values.errors import InputError
from tom_graph.values.terms import Json

_RECORDS_A_GRAPH = 500


def file_faults(
    stream: BinaryIO, name: str, form: Form | None = None, format: str | None = None
) -> Iterator[InputError]:
    """The faults in file order. A syntax error is the last, since nothing past it can be read."""
    try:
        kind = file_kind(name, format)
        if kind == "story":
            raise InputError("is neither JSON nor RDF", fix="`tom-graph reason` checks a story.")
        if kind == "rdf":
            yield from rdf_faults(stream, name, format)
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
