"""A JSON item as N-Quads text, field by field.

Each object is a node whose IRI continues its parent's, so there are no blank nodes. RDF keeps no
order and respells times, so where the triples alone would give back something else, a
`tom:Spelling` holds the value as it was written.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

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
    MISFIT,
    PROV,
    RDF,
    TYPE,
    json_literal,
    literal,
    literal_of,
    written,
)
from tom_graph.values.resources import STATUS_RULE
from tom_graph.values.terms import Json

_STRINGS_REMEMBERED = 1 << 12

_Part = tuple[Layout, Json, str, list[str]]
"""An object still to be written: its layout, its fields, its IRI, and what else to say of it."""

_OF_EVERY_PROOF = [f"<{TYPE}> <{TOM}Proof>", f"<{TOM}firedRule> {literal(STATUS_RULE)}"]


class Lifter:
    """Collects the quads of one scenario's items. A statement is a predicate and an object."""

    def __init__(self, iris: Iris, scenario: str) -> None:
        self._iris = iris
        self._scenario = scenario
        self._pieces: list[str] = []
        self._line_end = " .\n"
        self._strings: dict[tuple[Field, str], tuple[str, str]] = {}

    def enter(self, graph: str | None) -> None:
        """Put what follows into this graph; `None` is the default graph."""
        self._line_end = f" <{graph}> .\n" if graph else " .\n"

    def say(self, subject: str, statements: list[str]) -> None:
        start = f"<{subject}> "
        self._pieces += (start, (self._line_end + start).join(statements), self._line_end)

    def take(self) -> bytes:
        """All that was said since the last call."""
        pieces, self._pieces = self._pieces, []
        return "".join(pieces).encode()

    def node(self, layout: Layout, fields: Json, iri: str, also: list[str]) -> None:
        """Lift an object, whether valid or not, with more statements about it."""
        statements = [f"<{TYPE}> <{TOM}{layout.name}>", *also]
        parts: list[_Part] = []
        spelt: list[tuple[Field, Any]] = []
        extension = {}
        typed = layout.object_field and stated_literal(fields)
        for key, value in fields.items():
            field = layout.fields.get(key)
            if field is None:
                if key not in layout.implied:
                    extension[key] = value
            elif typed and field is layout.object_field:
                statements.append(f"<{field.property}> {written(typed)}")
                if typed != literal_of(value) and not (typed.language and value == typed.text):
                    spelt.append((field, value))
            elif field.one and type(value) is str:
                statement, read_back = self._strings.get((field, value)) or self._text(field, value)
                statements.append(statement)
                if read_back != value:
                    spelt.append((field, value))
            elif field.one and type(value) in (bool, int, float) and not field.whole:
                statements.append(f"<{field.property}> {literal(value)}")
            elif (members := _members(field, value)) is not None:
                if self._list(field, members, iri, statements, parts):
                    spelt.append((field, members))
            elif field.one:
                statements.append(self._value(field, value, f"{iri}:{key}", [], parts))
            else:
                statements.append(f"<{field.property}> {json_literal(value, MISFIT)}")
        if extension:
            statements.append(f"<{EXTENSION}> {json_literal(extension)}")
        for field, _ in spelt:
            statements.append(f"<{SPELLING}> <{iri}:{field.key}:spelling>")
        self.say(iri, statements)
        for field, value in spelt:
            self.say(f"{iri}:{field.key}:spelling", _spelling(field, value))
        for part in parts:
            self.node(*part)

    def _list(
        self, field: Field, members: list[Any], iri: str, statements: list[str], parts: list[_Part]
    ) -> bool:
        """Lift a list's members, and tell whether it needs a spelling too."""
        if field.layouts:
            for position, member in enumerate(members, 1):
                place = [f"<{POSITION}> {literal(position)}"]
                inner = f"{iri}:{field.key}:{position}"
                statements.append(self._value(field, member, inner, place, parts))
            return not members
        if not all(type(member) is str for member in members):
            statements += dict.fromkeys(
                self._value(field, each, iri, [], parts) for each in members
            )
            return len(members) > 1 or field.one
        terms = [self._text(field, member) for member in members]
        statements += dict.fromkeys(statement for statement, _ in terms)
        if field.one or not members or [read_back for _, read_back in terms] != members:
            return True
        return any(field.property in CHAINS or a >= b for a, b in pairwise(members))

    def _value(
        self, field: Field, value: Any, iri: str, also: list[str], parts: list[_Part]
    ) -> str:
        if isinstance(value, str):
            return self._text(field, value)[0]
        if isinstance(value, dict) and field.layouts:
            parts.append((field.layout_for(value.get("Header")), value, iri, also))
            term = f"<{iri}>"
        elif isinstance(value, float) and field.whole and value.is_integer():
            term = literal(int(value))
        elif isinstance(value, int | float):
            term = literal(value)
        elif isinstance(value, dict) and field.free:
            term = json_literal(value)
        else:
            term = json_literal(value, MISFIT)
        return f"<{field.property}> {term}"

    def _text(self, field: Field, text: str) -> tuple[str, str]:
        if len(self._strings) > _STRINGS_REMEMBERED:
            self._strings.clear()
        term, read_back = lifted(text, field, self._iris, self._scenario)
        found = self._strings[field, text] = f"<{field.property}> {term}", read_back
        return found


def _members(field: Field, value: Any) -> list[Any] | None:
    """The value as a list, if it is one that the field takes."""
    if field.keyed and isinstance(value, dict):
        return [{"key": k} if v is None else {"key": k, "value": v} for k, v in value.items()]
    if not field.many or not isinstance(value, list | tuple) or len(value) < field.min_items:
        return None
    return [{"value": member} for member in value] if field.nested else list(value)


def _spelling(field: Field, value: Any) -> list[str]:
    statements = [f"<{TYPE}> <{TOM}Spelling>", f"<{SPELT_FIELD}> <{field.property}>"]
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
