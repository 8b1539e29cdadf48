"""Items from RDF: our own exports, and records and events written by hand."""

from collections.abc import Iterator
from math import inf
from typing import Any

from tom_graph.formats.iris import TOM, chain_in
from tom_graph.formats.rdf.document import Document
from tom_graph.formats.rdf.layouts import record_layout, ur_input_layout
from tom_graph.formats.rdf.lowering import (
    ON_A_RECORD,
    ON_ANOTHER_ITEM,
    Lowered,
    position_in,
    scalar,
)
from tom_graph.formats.rdf.parsing import RdfSource, parse_quads
from tom_graph.formats.rdf.rdflib_graphs import is_rdflib_graph
from tom_graph.formats.rdf.shacl import shape_violations, violations
from tom_graph.formats.rdf.strings import id_in, lowered
from tom_graph.formats.rdf.terms import TYPE, Literal, compact, is_blank
from tom_graph.values.errors import InputError
from tom_graph.values.names import Chain, mind_label, scenario_parts
from tom_graph.values.terms import Json

_ASSERTED, _HAND_WRITTEN, _INFERRED = range(3)
_SHORTHAND = {
    f"{TOM}subject": "Subject",
    f"{TOM}predicate": "PredicateClass",
    f"{TOM}object": "Object",
    f"{TOM}negated": "Negated",
}


def read_rdf(source: RdfSource, name: str, format: str | None = None) -> Iterator[tuple[str, Json]]:
    """Each item with where it stands, in the order of acceptance; inferred records last."""
    try:
        document = Document(parse_quads(source, name, format), name)
    except InputError as error:
        raise error.at(name) from None
    items: list[tuple[tuple[Any, ...], str, Json]] = []
    unordered = is_rdflib_graph(source)

    def records() -> Iterator[tuple[str, Lowered]]:
        """For the shapes. Every item is taken into `items` on the way."""
        for where, item in document.items():
            if isinstance(item, InputError):
                raise item
            try:
                if item.faults:
                    raise item.faults[0]
                items.append((_place(item, unordered), where, _completed(item, document)))
            except InputError as error:
                raise _first_fault(where, item, error) from None
            if item.layout is record_layout():
                yield where, item

    for fault in violations(records(), absences=False):
        raise fault
    if leftover := document.leftover():
        raise leftover
    items.sort(key=lambda each: each[0])
    return ((where, json) for _, where, json in items)


def _first_fault(where: str, item: Lowered, error: InputError) -> InputError:
    """The shapes say best what is wrong with a record."""
    is_record = item.layout is record_layout()
    found = shape_violations([(where, item)], absences=False) if is_record else []
    return found[0] if found else error.at(where)


def _accepted(item: Json) -> Json | None:
    annotation = item.get("Derivation")
    accepted = annotation.get("Accepted") if isinstance(annotation, dict) else item.get("accepted")
    return accepted if isinstance(accepted, dict) else None


def _place(item: Lowered, unordered: bool) -> tuple[Any, ...]:
    if accepted := _accepted(item.json):
        numbers = [accepted.get(key) for key in ("order", "time", "tick")]
        rank = _INFERRED if accepted.get("inferred_from") else _ASSERTED
        return rank, *(n if isinstance(n, int | float) else -inf for n in numbers), item.node
    position = position_in(item.values)
    if unordered and position == inf and "event" in item.json:
        problem = "is an event with no place in the sequence: a graph keeps no order"
        raise InputError(problem, fix="Number the items with tom:position.")
    return _HAND_WRITTEN, position, item.node if unordered else ""


def _completed(item: Lowered, document: Document) -> Json:
    """A hand-written item takes what it leaves out from its IRI, its graph and its shorthand."""
    if _accepted(item.json) or item.layout is ur_input_layout():
        return item.json
    json = dict(item.json)
    is_record = item.layout is record_layout()
    for property in ON_A_RECORD if is_record else ON_ANOTHER_ITEM:
        is_shorthand = property in _SHORTHAND and "Proposition" not in json
        if property in item.values and property != f"{TOM}mind" and not is_shorthand:
            fix = "Only exports have it there. Give the field that it is derived from."
            raise InputError("would be ignored", field=compact(property), fix=fix)
    if not is_blank(item.node):
        json.setdefault("KnowledgeID" if is_record else "id", id_in(item.node, document.iris))
    graphs = [quad.graph for quad in document.nodes[item.node] if quad.predicate == TYPE]
    minds = dict.fromkeys([*item.values.get(f"{TOM}mind", ()), *graphs])
    if not is_record:
        chains = (chain_in(iri) for iri in minds if isinstance(iri, str))
        if "declare" in json and "mind" in item.layout.fields:  # A desire, goal or intention.
            json.setdefault("mind", next(filter(None, chains), ()))
        return json
    if "Proposition" not in json and (proposition := _shorthand(item, document)):
        json["Proposition"] = proposition
    for iri in minds:
        if isinstance(iri, str) and (chain := chain_in(iri)):
            scenario, _ = document.iris.mind_in(iri) or ("", chain)
            _put_in_mind(json, scenario, chain)
        elif iri in item.values.get(f"{TOM}mind", ()):
            fix = "Write it as mind:anne:sally."
            raise InputError("is not the IRI of a mind", field="tom:mind", value=iri, fix=fix)
    return json


def _shorthand(item: Lowered, document: Document) -> Json:
    fields = record_layout().fields["Proposition"].layouts[0].fields
    proposition = {}
    for property, key in _SHORTHAND.items():
        match item.values.get(property, []):
            case []:
                continue
            case [Literal() as term]:
                proposition[key] = scalar(term)
            case [str(term)] if not is_blank(term):
                proposition[key] = lowered(term, fields[key], document.iris)
            case _:
                raise InputError("must be one name or value", field=compact(property))
    return proposition


def _put_in_mind(record: Json, scenario: str, chain: Chain) -> None:
    def settle(path: list[str], value: object) -> None:
        holder = record
        for key in path[:-1]:
            holder = holder.setdefault(key, {})
        given = holder.setdefault(path[-1], value) if isinstance(holder, dict) else holder
        if isinstance(value, list) and isinstance(given, str):
            given = list(chain_in(given) or [given])
        if given != value:
            problem = f"does not agree with the mind that holds the record, {mind_label(chain)}"
            raise InputError(problem, field=".".join(path), value=given, fix="Leave one out.")

    settle(["EntityID"], chain[-1])
    perspective = record.get("Perspective")
    if len(chain) > 1 or (isinstance(perspective, dict) and "AttributorID" in perspective):
        settle(["Perspective", "AttributorID"], list(chain[:-1] or chain))
    name, instance = scenario_parts(scenario)
    if name:
        settle(["TemporalContext", "scenario"], name)
    if instance:
        settle(["MInstanceID"], instance)
