"""The SHACL shapes, generated from the items' JSON Schemas. Run this module to print them."""

import sys

from tom_graph.formats.mpai.schemas import schema_of
from tom_graph.formats.rdf.layouts import (
    EXTENSION,
    Field,
    Layout,
    item_layouts,
    record_layout,
    ur_input_layout,
)
from tom_graph.formats.rdf.lowering import ON_A_RECORD, ON_ANOTHER_ITEM, ON_ANY_NODE
from tom_graph.formats.rdf.naming import Role
from tom_graph.formats.rdf.terms import VOCABULARIES, compact, literal
from tom_graph.values.terms import Json

SH = "http://www.w3.org/ns/shacl#"
SHAPE = "urn:tom-graph:shape#"
CONDITION = f"{SHAPE}condition-"

_COMMAND = "python -m tom_graph.formats.rdf.shapes"
_PREAMBLE = f"""\
# What a Knowledge record must be in RDF: every constraint of knowledge.schema.json.
# Generated, so change the schema and run:
#   {_COMMAND} > shapes/knowledge.shacl.ttl
"""
_AIMS_PREAMBLE = f"""\
# What a desire, a goal, an intention, an action and a directive must be in RDF.
# Generated, so change tom_graph/values/aims.py and run:
#   {_COMMAND} aims > shapes/aims.shacl.ttl
"""
_UR_INPUT_PREAMBLE = f"""\
# What a UR Input must be in RDF: every constraint of ur-input.schema.json.
# Generated, so change the schema and run:
#   {_COMMAND} ur-input > shapes/ur-input.shacl.ttl
"""
_AIMS = ("desire", "goal", "intention", "action", "directive")

_DATATYPES = {
    "number": ("decimal", "integer", "double", "float"),
    "integer": ("integer",),
    "boolean": ("boolean",),
    "string": ("string",),
}
_KEYWORDS = {
    "minimum": "minInclusive",
    "maximum": "maxInclusive",
    "maxLength": "maxLength",
    "pattern": "pattern",
}
_NOUNS = {"number": "a number", "integer": "an integer", "boolean": "true or false"}

_ANY_TERM = "sh:nodeKind sh:IRIOrLiteral ; sh:not [ sh:datatype tom:misfit ]"

_Option = tuple[str, str]
"""One kind of value that a field takes: its constraints, and the words for it."""


def shapes_text() -> str:
    """The shapes in Turtle. Each class has its own, so that a report names the very field."""
    record = record_layout()
    conditions = [_condition(record, condition) for condition in schema_of("table")["allOf"]]
    nodes = [
        _node_shape(each, ON_A_RECORD if each is record else ()) for each in record.reachable()
    ]
    return _document(_PREAMBLE, [*conditions, *nodes])


def aim_shapes_text() -> str:
    items = [item_layouts()[kind] for kind in _AIMS]
    layouts = dict.fromkeys(layout for item in items for layout in item.reachable())
    nodes = [_node_shape(each, ON_ANOTHER_ITEM if each in items else ()) for each in layouts]
    return _document(_AIMS_PREAMBLE, nodes)


def ur_input_shapes_text() -> str:
    nodes = [_node_shape(each, ()) for each in ur_input_layout().reachable()]
    return _document(_UR_INPUT_PREAMBLE, nodes)


def _document(preamble: str, shapes: list[str]) -> str:
    namespaces = {name: VOCABULARIES[name] for name in ("tom", "rdf", "rdfs", "xsd", "prov")}
    namespaces |= {"sh": SH, "shape": SHAPE}
    heading = "\n".join([preamble, *(f"@prefix {p}: <{iri}> ." for p, iri in namespaces.items())])
    return "\n\n".join([heading, *shapes]) + "\n"


def _node_shape(layout: Layout, derived: tuple[str, ...]) -> str:
    ignored = " ".join(map(compact, ON_ANY_NODE + derived))
    fields = list(layout.fields.values())
    if layout.is_open:
        fields.append(Field("", EXTENSION, free=True, one=True))
    required = layout.schema.get("required", ())
    lines = [
        f"shape:{layout.name} a sh:NodeShape",
        f"sh:targetClass tom:{layout.name}",
        "sh:closed true",
        f"sh:ignoredProperties ( {ignored} )",
        *(_property_shape(field, field.key in required) for field in fields),
    ]
    lists = [field for field in fields if field.key in required and _may_be_empty(field)]
    return "\n\n".join([" ;\n  ".join(lines) + " .", *(_list_shape(layout, f) for f in lists)])


def _may_be_empty(field: Field) -> bool:
    return field.many and not field.min_items


def _list_shape(layout: Layout, field: Field) -> str:
    """A list that must be there. An empty one is there only as a spelling."""
    path = compact(field.property)
    spelt = f"sh:path ( tom:spelling tom:field ) ; sh:hasValue {path}"
    lines = [
        f"shape:{layout.name}-{field.key} a sh:NodeShape",
        f"sh:targetClass tom:{layout.name}",
        _one_of([f"sh:path {path} ; sh:minCount 1", spelt]),
        f"sh:message {literal(f'{path} is missing from a tom:{layout.name}')}",
    ]
    return " ;\n  ".join(lines) + " ."


def _property_shape(field: Field, required: bool) -> str:
    options = [option for schema in field.scalars for option in _scalar_options(field, schema)]
    if field.is_object:
        options = [(_ANY_TERM, "an IRI or a literal")]
    options += [(f"sh:class tom:{each.name}", f"a tom:{each.name}") for each in field.layouts]
    if field.free:
        options.append((r'sh:datatype rdf:JSON ; sh:pattern "^\\s*[{]"', "an rdf:JSON object"))
    counts = ["sh:minCount 1"] if required and not _may_be_empty(field) else []
    counts += [] if field.many else ["sh:maxCount 1"]
    message = "must be " + ", or ".join(dict.fromkeys(words for _, words in options))
    lines = [
        " ; ".join([f"sh:path {compact(field.property)}", *counts]),
        _one_of([constraints for constraints, _ in options]),
        f"sh:message {literal(message)}",
    ]
    return "sh:property [\n    " + " ;\n    ".join(lines) + " ]"


def _scalar_options(field: Field, schema: Json) -> list[_Option]:
    if "enum" in schema:
        terms = [_term(field, word) for word in schema["enum"]]
        return [(f"sh:in ( {' '.join(terms)} )", " or ".join(terms))]
    kind = schema["type"]
    limits = "".join(
        f" ; sh:{name} {_term(field, schema[keyword])}"
        for keyword, name in _KEYWORDS.items()
        if keyword in schema
    )
    words = _words(schema)
    options = [(f"sh:datatype xsd:{datatype}{limits}", words) for datatype in _DATATYPES[kind]]
    if kind != "string" or field.role is Role.TEXT:
        return options
    if field.role is Role.TIME:
        dates = [(f"sh:datatype xsd:{name}", f"an xsd:{name}") for name in ("dateTime", "date")]
        return dates + options
    return [("sh:nodeKind sh:IRI", "an IRI"), *options]


def _words(schema: Json) -> str:
    words = _NOUNS.get(schema["type"], "text")
    if "description" in schema:
        described = schema["description"].removesuffix(".")
        words = described if described[:2].isupper() else described[0].lower() + described[1:]
    elif "pattern" in schema:
        words += f" that matches {schema['pattern']}"
    if "minimum" in schema:
        words += f" from {schema['minimum']} "
        words += f"to {schema['maximum']}" if "maximum" in schema else "up"
    if "maxLength" in schema:
        words += f", of at most {schema['maxLength']} characters"
    return words


def _condition(record: Layout, condition: Json) -> str:
    ((key, premise),) = condition["if"]["properties"].items()
    field = record.fields[key]
    value = _term(field, premise["const"])
    needs, words = [], []
    for needed in map(record.fields.__getitem__, condition["then"]["required"]):
        schema = condition["then"]["properties"][needed.key]
        path = compact(needed.property)
        if "const" in schema:
            term = _term(needed, schema["const"])
            needs.append(f"sh:property [ sh:path {path} ; sh:hasValue {term} ]")
            words.append(f"{path} {term}")
        else:
            needs.append(f"sh:property [ sh:path {path} ; sh:minCount {schema['minItems']} ]")
            words.append(f"a {path}")
    premise_fails = f"sh:not [ sh:path {compact(field.property)} ; sh:hasValue {value} ]"
    lines = [
        f"shape:condition-{premise['const']} a sh:NodeShape",
        f"sh:targetClass tom:{record.name}",
        _one_of([premise_fails, " ;\n        ".join(needs)]),
        f"sh:message {literal(f'{value} needs ' + ', '.join(words))}",
    ]
    return " ;\n  ".join(lines) + " ."


def _one_of(constraints: list[str]) -> str:
    if len(constraints) == 1:
        return constraints[0]
    return "sh:or (" + "".join(f"\n      [ {each} ]" for each in constraints) + " )"


def _term(field: Field, value: object) -> str:
    if isinstance(value, str):
        return compact(field.concepts[value]) if value in field.concepts else literal(value)
    return str(value).lower()


if __name__ == "__main__":
    texts = {"": shapes_text, "aims": aim_shapes_text, "ur-input": ur_input_shapes_text}
    print(texts["".join(sys.argv[1:])](), end="")
