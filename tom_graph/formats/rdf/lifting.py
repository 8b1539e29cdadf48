"""A JSON item as N-Quads text, field by field.

Each object is a node whose IRI continues its parent's, so there are no blank nodes. RDF keeps no
order and respells times, so where the triples alone would give back something else, a
`tom:Spelling` holds the value as it was written.

Items repeat whole objects, such as a proposition that many minds hold. So an object is lifted to a
*template*, which is used again: its lines, with a mark for its own IRI and with no graph.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from io import BytesIO
from typing import Any

from msgspec.json import encode

from tom_graph.formats.iris import TOM, Iris
from tom_graph.formats.rdf.layouts import (
    EXTENSION,
    POSITION,
    SPELLING,
    SPELT_FIELD,
    Field,
    Layout,
    lifted,
)
from tom_graph.formats.rdf.naming import CHAINS
from tom_graph.formats.rdf.objects import stated_literal
from tom_graph.formats.rdf.terms import (
    JSON,
    MISFIT,
    PROV,
    RDF,
    a,
    json_literal,
    literal,
    literal_of,
    written,
)
from tom_graph.values.meaning import Value
from tom_graph.values.resources import STATUS_RULE
from tom_graph.values.terms import Json

_SCALARS = str, bool, int, float

_OWN = "\0"
"""The mark in a template. N-Quads has this character only as an escape, like a line break."""

_OF_EVERY_PROOF = [a("Proof"), f"<{TOM}firedRule> {literal(STATUS_RULE)}"]


class Lifter:
    """Collects the quads of one scenario's items. A statement is a predicate and an object."""

    def __init__(self, iris: Iris, scenario: str) -> None:
        self._iris = iris
        self._scenario = scenario
        self._text = BytesIO()
        self._line_ends = [b" .\n"]
        self._templates: dict[tuple[Layout, bytes], bytes] = {}
        self._statements: dict[Layout, dict[tuple[str, Value, type], str]] = defaultdict(dict)
        """That of each key and scalar, where it is all that they need."""

    def enter(self, *graphs: str | None) -> None:
        """Put what follows into each of these graphs; `None` is the default graph."""
        self._line_ends = [f" <{graph}> .\n".encode() if graph else b" .\n" for graph in graphs]

    def say(self, subject: str, statements: list[str]) -> None:
        self._write(subject, _lines(statements))

    def node(self, layout: Layout, fields: Json, iri: str, also: list[str]) -> None:
        """Lift an object, whether valid or not, with more statements about it."""
        self._write(iri, self._template(layout, fields, [layout.typed, *also]))

    def take(self) -> bytes:
        """All that was said since the last call."""
        text, self._text = self._text, BytesIO()
        self._templates.clear()
        self._statements.clear()
        return text.getvalue()

    def _write(self, iri: str, template: bytes) -> None:
        lines = template.replace(b"\0", iri.encode())
        for end in self._line_ends:
            self._text.write(lines.replace(b"\n", end))

    def _template(self, layout: Layout, fields: Json, statements: list[str]) -> bytes:
        parts: list[bytes] = []
        spelt: list[tuple[Field, Any]] = []
        extension = {}
        known = self._statements[layout]
        for key, value in fields.items():
            kind = type(value)
            if kind in _SCALARS and (statement := known.get((key, value, kind))):
                statements.append(statement)
            elif (field := layout.fields.get(key)) is None:
                if key not in layout.implied:
                    extension[key] = value
            elif field.is_object and (typed := stated_literal(fields)):
                statements.append(f"<{field.property}> {written(typed)}")
                if typed != literal_of(value) and not (typed.language and value == typed.text):
                    spelt.append((field, value))
            elif field.one and kind in _SCALARS:
                statement, read_back = self._scalar(field, value)
                statements.append(statement)
                if kind is str and read_back != value:
                    spelt.append((field, value))
                elif not field.is_object:  # Its term depends on the other fields.
                    known[key, value, kind] = statement
            elif field.many and (members := _members(field, value)) is not None:
                if self._list(field, members, statements, parts):
                    spelt.append((field, members))
            elif field.one:
                statements.append(self._value(field, value, 0, parts))
            else:
                statements.append(f"<{field.property}> {json_literal(value, MISFIT)}")
        if extension:
            statements.append(f"<{EXTENSION}> {json_literal(extension)}")
        for number, (field, value) in enumerate(spelt):
            node = f"{_OWN}:{field.key}:spelling"
            statements.append(f"<{SPELLING}> <{node}>")
            parts.insert(number, _lines(_spelling(field, value), node))
        return _lines(statements) + b"".join(parts)

    def _list(
        self, field: Field, members: list[Any], statements: list[str], parts: list[bytes]
    ) -> bool:
        """Lift a list's members, and tell whether it needs a spelling too."""
        if field.layouts:
            for position, member in enumerate(members, 1):
                statements.append(self._value(field, member, position, parts))
            return not members
        if set(map(type, members)) != {str}:
            statements += dict.fromkeys(self._value(field, each, 0, parts) for each in members)
            return len(members) != 1 or field.one
        said, read_back = zip(*[self._scalar(field, member) for member in members], strict=True)
        statements += dict.fromkeys(said)
        if field.one or list(read_back) != members:
            return True
        return len(members) > 1 and (field.property in CHAINS or members != sorted(set(members)))

    def _value(self, field: Field, value: Any, position: int, parts: list[bytes]) -> str:
        """Its statement. `position` is 0 unless it is in a list of objects."""
        if isinstance(value, dict) and field.layouts:
            layout = field.layout_for(value.get("Header"))
            if (template := self._templates.get(key := (layout, encode(value)))) is None:
                template = self._templates[key] = self._template(layout, value, [])
            link, node, opening = _place(field, layout, position)
            parts.append(opening + template.replace(b"\0", node))
            return link
        if isinstance(value, _SCALARS):
            return self._scalar(field, value)[0]
        datatype = JSON if isinstance(value, dict) and field.free else MISFIT
        return f"<{field.property}> {json_literal(value, datatype)}"

    def _scalar(self, field: Field, value: Value) -> tuple[str, Value]:
        """Its statement, and the value that reading that gives."""
        if isinstance(value, str):
            term, value = lifted(value, field, self._iris, self._scenario)
        elif field.whole and isinstance(value, float) and value.is_integer():
            term = literal(int(value))
        else:
            term = literal(value)
        return f"<{field.property}> {term}", value


def _lines(statements: list[str], subject: str = _OWN) -> bytes:
    start = f"\n<{subject}> "
    return f"<{subject}> {start.join(statements)}\n".encode() if statements else b""


@lru_cache(1 << 10)
def _place(field: Field, layout: Layout, position: int) -> tuple[str, bytes, bytes]:
    """For an object inside another: the link to it, its IRI, and its first lines."""
    node = f"{_OWN}:{field.key}:{position}" if position else f"{_OWN}:{field.key}"
    first = [layout.typed, f"<{POSITION}> {literal(position)}"] if position else [layout.typed]
    return f"<{field.property}> <{node}>", node.encode(), _lines(first, node)


def _members(field: Field, value: Any) -> list[Any] | None:
    """The value as a list, if it is one that the field takes."""
    if field.keyed and isinstance(value, dict):
        return [{"key": k} if v is None else {"key": k, "value": v} for k, v in value.items()]
    if not field.many or not isinstance(value, list | tuple) or len(value) < field.min_items:
        return None
    return [{"value": member} for member in value] if field.nested else list(value)


def _spelling(field: Field, value: Any) -> list[str]:
    statements = [a("Spelling"), f"<{SPELT_FIELD}> <{field.property}>"]
    if not isinstance(value, list):
        return [*statements, f"<{RDF}value> {literal(value)}"]
    for position, member in enumerate(value, 1):
        is_scalar = isinstance(member, str | int | float)
        statements.append(f"<{RDF}_{position}> {(literal if is_scalar else json_literal)(member)}")
    return statements


def proof_statements(record: str, explanation: Json, item_iri: Callable[[str], str]) -> list[str]:
    """One of the engine's `Explanations` in PROV-O. A causal one cites the missed event last."""
    used = [item_iri(id) for id in explanation["evidenceRef"]]
    statements = [*_OF_EVERY_PROOF, f"<{PROV}generated> <{record}>"]
    statements += [f"<{PROV}used> <{iri}>" for iri in used]
    if explanation["method"] == "causal":
        statements.append(f"<{TOM}missed> <{used[-1]}>")
    return statements
