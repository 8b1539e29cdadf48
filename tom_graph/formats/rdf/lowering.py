"""An item's nodes as JSON again: the inverse of lifting."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import inf
from typing import Any
from unicodedata import normalize

from msgspec import Struct

from tom_graph.formats.iris import TOM, Iris
from tom_graph.formats.json_values import too_deep
from tom_graph.formats.rdf.layouts import (
    EXTENSION,
    POSITION,
    SPELLING,
    SPELT_FIELD,
    Field,
    Layout,
    is_as_lifted,
    lowered,
    record_layout,
)
from tom_graph.formats.rdf.naming import ALSO_READ, CHAINS, Role
from tom_graph.formats.rdf.objects import is_spelling_of
from tom_graph.formats.rdf.premises import ON_A_CLAIM
from tom_graph.formats.rdf.terms import (
    DATE_TIME,
    JSON,
    MISFIT,
    PROV,
    RDF,
    RDFS,
    TYPE,
    Statement,
    Term,
    compact,
    is_blank,
    utc_text,
)
from tom_graph.values.errors import InputError, LimitError, did_you_mean
from tom_graph.values.limits import MAX_ITEM_STATEMENTS, MAX_NESTING
from tom_graph.values.literals import Literal, plain_value
from tom_graph.values.meaning import Value
from tom_graph.values.terms import Json

ON_ANY_NODE = (TYPE, POSITION, SPELLING, f"{RDFS}label", f"{RDFS}comment", f"{TOM}obtainedMoment")
"""Properties that are no field, and that any node may have."""

ON_A_RECORD = (
    *(TOM + name for name in ("mind", "time", "ended", *ON_A_CLAIM)),
    *(TOM + name for name in ("subject", "predicate", "object", "negated", "qualifiedBy")),
    *(TOM + name for name in ("amount", "unit", "baseAmount")),
    f"{PROV}wasDerivedFrom",
    f"{PROV}wasRevisionOf",
    f"{RDFS}seeAlso",
)
"""What an export adds to a record for the sake of queries."""

ON_ANOTHER_ITEM = (f"{TOM}inScenario", f"{TOM}mind", f"{TOM}time")
_SKIPPED = frozenset(ON_ANY_NODE) - {SPELLING}
_SKIPPED_ON_A_RECORD = _SKIPPED.union(ON_A_RECORD)
_SKIPPED_ON_ANOTHER_ITEM = _SKIPPED.union(ON_ANOTHER_ITEM)
_MEMBER, _VALUE, _HEADER = f"{RDF}_", f"{RDF}value", f"{TOM}header"

Nodes = Mapping[Any, Sequence[Statement]]
"""What is said of each node, in whichever graph."""
Values = dict[str, list[Term]]


def values_of(statements: Sequence[Statement]) -> Values:
    """The distinct objects of each property."""
    values: Values = {}
    for predicate, term in dict.fromkeys(statements):
        values.setdefault(predicate, []).append(term)
    return values


def object_literal(field: Field | None, statements: Sequence[Statement]) -> Literal | None:
    """The literal that a node has for the object of its proposition."""
    match field and values_of(statements).get(field.property):
        case [Literal() as term] if term.datatype != MISFIT:
            return term
    return None


def position_in(statements: Sequence[Statement]) -> float:
    """A node's `tom:position`. Those without one come last."""
    for predicate, term in statements:
        if predicate == POSITION and isinstance(term, Literal):
            number = plain_value(term.text, term.datatype)
            if not isinstance(number, str):
                return number
    return inf


def scalar(term: Literal) -> Any:
    if term.datatype == DATE_TIME:
        return utc_text(term.text) or term.text
    if term.datatype in (JSON, MISFIT):
        try:
            return json.loads(term.text)
        except (ValueError, RecursionError):
            raise InputError("is not JSON", value=term.text) from None
    return plain_value(term.text, term.datatype)


class Lowered(Struct, eq=False):
    """One item as JSON, with the nodes that it came from and what was wrong with them."""

    node: str
    layout: Layout
    json: Json = {}
    parts: list[tuple[str, Layout, Sequence[Statement]]] = []
    """Each node, the item's own first, with the layout that it was read by."""
    spellings: dict[Term, list[Term]] = {}
    """Each spelling's node, with the property that it is for."""
    faults: list[InputError] = []
    size: int = 0
    """The number of its nodes and statements."""
    is_as_lifted: bool = True
    """Each value has the kind of term that an export gives it, so its JSON hides nothing."""

    @property
    def statements(self) -> Sequence[Statement]:
        return self.parts[0][2]


class Lowerer:
    """Reads items from the nodes of one document, one at a time."""

    def __init__(self, nodes: Nodes, iris: Iris) -> None:
        self._nodes = nodes
        self._iris = iris
        self._scalars: dict[Field, dict[Term, Value]] = defaultdict(dict)
        """What each term has stood for in a field, if it is as an export has it."""

    def item(self, node: str, layout: Layout) -> Lowered:
        self._item, self._depth = Lowered(node, layout), 0
        skipped = _SKIPPED_ON_A_RECORD if layout is record_layout() else _SKIPPED_ON_ANOTHER_ITEM
        self._item.json = layout.implied | self._object(node, layout, skipped)
        return self._item

    def _object(self, node: str, layout: Layout, skipped: frozenset[str] = _SKIPPED) -> Json:
        item, statements = self._item, self._nodes.get(node, ())
        item.size += len(statements) + 1
        if item.size > MAX_ITEM_STATEMENTS:
            raise LimitError(f"has more than {MAX_ITEM_STATEMENTS:,} statements")
        if (names := ALSO_READ.get(layout.name)) and not dict(statements).keys() & names.values():
            statements = [(names.get(property, property), term) for property, term in statements]
        else:
            names = None
        item.parts.append((node, layout, statements))
        fields: Json = {}
        rest: Values = {}  # What takes more than a look at one statement.
        field_of, scalars = layout.by_property, self._scalars
        for property, term in statements:
            if property not in field_of:
                if property not in skipped:
                    rest.setdefault(property, []).append(term)
            elif (field := field_of[property]).many or field.key in fields:
                fields.setdefault(field.key)  # Keys keep the order of the statements.
                rest.setdefault(property, []).append(term)
            else:
                fields[field.key] = scalars[field].get(term) or self._value(field, term)
        if rest:
            spelt = self._spelt(rest.pop(SPELLING), names or {}) if SPELLING in rest else {}
            for property in rest | spelt:  # An empty list has only its spelling.
                terms = list(dict.fromkeys(rest.get(property, ())))
                if property in field_of:
                    self._settle(fields, field_of[property], terms, spelt.get(property), statements)
                elif property == EXTENSION:
                    fields |= self._extension(terms)
                elif property not in skipped and property != SPELLING:
                    item.faults.append(unknown_property(property, layout))
        return fields

    def _settle(
        self,
        fields: Json,
        field: Field,
        terms: list[Term],
        spelling: Any,
        statements: Sequence[Statement],
    ) -> None:
        """Finish a field that takes a list, was stated again, or has a spelling."""
        if field.many:
            if terms or not field.one or isinstance(spelling, list):
                fields[field.key] = self._members(field, terms, spelling)
            return
        if terms:
            self._require_one(field, values_of(statements)[field.property])
        if spelling is None or field.key not in fields:
            return
        if not (typed := object_literal(field, statements) if field.is_object else None):
            fields[field.key] = _as_spelt(field, fields[field.key], spelling)
        elif is_spelling_of(typed, fields | {field.key: spelling}):
            fields[field.key] = spelling

    def _require_one(self, field: Field, terms: list[Term]) -> None:
        if len(terms) > 1:
            self._fault(field, f"has {len(terms)} values", "Give it one.")

    def _members(self, field: Field, terms: list[Term], spelling: Any) -> Any:
        """The value of a field that takes a list."""
        is_list = not field.one or len(terms) > 1 or isinstance(spelling, list)
        if not is_list or (terms and isinstance(terms[0], Literal) and terms[0].datatype == MISFIT):
            self._require_one(field, terms)
            return _as_spelt(field, self._value(field, terms[0]), spelling)
        if not field.layouts:
            members = [self._value(field, term) for term in terms]
            return self._in_order(field, members, spelling if isinstance(spelling, list) else [])
        if len(terms) > 1:
            terms.sort(key=lambda term: position_in(self._nodes.get(term, ())))
        entries = [self._value(field, term) for term in terms]
        if (field.keyed or field.nested) and not all(isinstance(each, dict) for each in entries):
            return entries
        if field.keyed:
            return {str(entry.get("key")): entry.get("value") for entry in entries}
        return [entry.get("value") for entry in entries] if field.nested else entries

    def _in_order(self, field: Field, members: list[Any], spelling: list[Any]) -> list[Any]:
        """The triples say what is in a list. A spelling only orders, repeats and respells it."""
        if len(members) == 1 and not spelling:
            return members
        by_text = {repr(member): member for member in members}
        kept = [each for each in spelling if repr(_read(field, each)) in by_text]
        covered = {repr(_read(field, each)) for each in kept}
        rest = [member for text, member in by_text.items() if text not in covered]
        if rest and len(members) > 1 and field.property in CHAINS:
            self._fault(field, "has several agents in no order", "Give the IRI of their mind.")
        return kept + sorted(rest, key=str)

    def _value(self, field: Field, term: Term) -> Any:
        if isinstance(term, Literal):
            is_plain = field.is_object and term.datatype != MISFIT
            value = plain_value(term.text, term.datatype) if is_plain else scalar(term)
        elif field.layouts:
            if self._depth >= MAX_NESTING:  # A formula's nodes may even form a cycle.
                raise too_deep()
            layout = self._layout_of(field, term) if len(field.layouts) > 1 else field.layouts[0]
            self._depth += 1
            inner = self._object(term, layout)
            self._depth -= 1
            return inner
        else:
            if is_blank(term):
                self._fault(field, "is a blank node", "Give a name or a value.")
            value = lowered(term, field, self._iris)
        if not is_as_lifted(term, value, field):
            self._item.is_as_lifted = False
        elif not isinstance(value, dict):
            self._scalars[field][term] = value
        return value

    def _layout_of(self, field: Field, node: str) -> Layout:
        terms = (term for property, term in self._nodes.get(node, ()) if property == _HEADER)
        return field.layout_for(next((t.text for t in terms if isinstance(t, Literal)), None))

    def _spelt(self, spellings: list[Term], names: dict[str, str]) -> dict[str, Any]:
        spelt = {}
        for spelling in spellings:
            properties: list[Term] = []
            written: Json = {}
            for property, term in self._nodes.get(spelling, ()):
                if property == SPELT_FIELD:
                    properties.append(term)
                elif isinstance(term, Literal):
                    written.setdefault(property, scalar(term))
            self._item.spellings[spelling] = properties
            value = written[_VALUE] if _VALUE in written else _numbered(written)
            for property in map(str, properties):
                spelt[names.get(property, property)] = value
        return spelt

    def _extension(self, terms: list[Term]) -> Json:
        fields: Json = {}
        self._item.is_as_lifted = False
        for term in terms:
            if isinstance(term, Literal) and isinstance(more := scalar(term), dict):
                fields |= more
            else:
                self._item.faults.append(InputError("must be a JSON object", field="tom:extension"))
        return fields

    def _fault(self, field: Field, problem: str, fix: str) -> None:
        self._item.faults.append(InputError(problem, field=compact(field.property), fix=fix))


def unknown_property(property: str, layout: Layout) -> InputError:
    name = compact(property)
    fix = did_you_mean(name, map(compact, layout.by_property))
    return InputError(f"is no property of a tom:{layout.name}", field=name, fix=fix)


def _numbered(written: Json) -> list[Any]:
    """The values of `rdf:_1`, `rdf:_2` and so on."""
    members = {property.removeprefix(_MEMBER): value for property, value in written.items()}
    return [members[n] for n in sorted(filter(str.isdecimal, members), key=lambda n: (len(n), n))]


def _as_spelt(field: Field, value: Any, spelling: Any) -> Any:
    return spelling if isinstance(spelling, str) and _read(field, spelling) == value else value


def _read(field: Field, written: Any) -> Any:
    """What the triples give back for a value that was written so."""
    if not isinstance(written, str):
        return written
    if field.role is Role.TIME:
        return utc_text(written) or written
    return normalize("NFC", written) if field.role in (Role.NAME, Role.PREDICATE) else written
