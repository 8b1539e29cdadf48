"""A hand-written item takes what it leaves out from its IRI, its graph and its shorthand."""

from tom_graph.formats.iris import TOM, Iris, chain_in
from tom_graph.formats.json_values import capitalised, object_fields
from tom_graph.formats.rdf.layouts import (
    SPELLING,
    id_in,
    lowered,
    record_layout,
)
from tom_graph.formats.rdf.lowering import (
    ON_A_RECORD,
    ON_ANOTHER_ITEM,
    Lowered,
    Values,
    object_literal,
    scalar,
    values_of,
)
from tom_graph.formats.rdf.objects import claim_of
from tom_graph.formats.rdf.terms import (
    compact,
    is_blank,
    literal_of,
)
from tom_graph.values.errors import InputError
from tom_graph.values.literals import Literal, plain_value
from tom_graph.values.names import Chain, mind_label, scenario_parts
from tom_graph.values.terms import Json

_SHORTHAND = {
    f"{TOM}subject": "Subject",
    f"{TOM}predicate": "PredicateClass",
    f"{TOM}object": "Object",
    f"{TOM}negated": "Negated",
    f"{TOM}unit": "Unit",
}


def completed(item: Lowered, graphs: list[str | None], iris: Iris) -> Json:
    """`graphs` are those in which it has its type."""
    json, values = dict(item.json), values_of(item.statements)
    is_record = item.layout is record_layout()
    for property in ON_A_RECORD if is_record else ON_ANOTHER_ITEM:
        is_shorthand = property in _SHORTHAND and "Proposition" not in json
        if property in values and property != f"{TOM}mind" and not is_shorthand:
            fix = "Only exports have it there. Give the field that it is derived from."
            raise InputError("would be ignored", field=compact(property), fix=fix)
    if not is_blank(item.node):
        json.setdefault("KnowledgeID" if is_record else "id", id_in(item.node, iris))
    minds = dict.fromkeys([*values.get(f"{TOM}mind", ()), *graphs])
    if not is_record:
        if "datatype" in item.layout.fields:
            json |= _literal_fields(object_literal(item.layout.object_field, item.statements), json)
        chains = (chain_in(iri) for iri in minds if isinstance(iri, str))
        if "declare" in json and "mind" in item.layout.fields:  # A desire, goal or intention.
            json.setdefault("mind", next(filter(None, chains), ()))
        return json
    if "Proposition" not in json and (proposition := _shorthand(values, iris)):
        json["Proposition"] = proposition
    for node, layout, statements in item.parts:
        if node in values.get(f"{TOM}proposition", ()) and SPELLING not in dict(statements):
            typed = _literal_fields(
                object_literal(layout.object_field, statements), json["Proposition"]
            )
            json["Proposition"] = json["Proposition"] | capitalised(typed)
    for iri in minds:
        if isinstance(iri, str) and (chain := chain_in(iri)):
            scenario, _ = iris.mind_in(iri) or ("", chain)
            _put_in_mind(json, scenario, chain)
        elif iri in values.get(f"{TOM}mind", ()):
            fix = "Write it as mind:anne:sally."
            raise InputError("is not the IRI of a mind", field="tom:mind", value=iri, fix=fix)
    return json


def _shorthand(values: Values, iris: Iris) -> Json:
    fields = record_layout().fields["Proposition"].layouts[0].fields
    proposition = {}
    for property, key in _SHORTHAND.items():
        match values.get(property, []):
            case []:
                continue
            case [Literal() as term] if key == "Object":
                proposition[key] = plain_value(term.text, term.datatype)
                proposition |= capitalised(_literal_fields(term, {}))
            case [Literal() as term]:
                proposition[key] = scalar(term)
            case [str(term)] if not is_blank(term):
                proposition[key] = lowered(term, fields[key], iris)
            case _:
                raise InputError("must be one name or value", field=compact(property))
    return proposition


def _literal_fields(term: Literal | None, given: Json) -> Json:
    """What keeps a hand-written literal as it is. There a string will do for a name."""
    if term is None or any(key.lower() in ("datatype", "language", "unit") for key in given):
        return {}
    if term.text.strip() and term == literal_of(plain_value(term.text, term.datatype)):
        return {}
    return object_fields(claim_of("", "", term))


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
