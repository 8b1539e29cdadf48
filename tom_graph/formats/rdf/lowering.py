"""An item's nodes as JSON again: the inverse of lifting."""

import json
from collections.abc import Mapping
from typing import Any
from unicodedata import normalize

from tom_graph.formats.iris import TOM, Iris
from tom_graph.formats.json_values import too_deep
from tom_graph.formats.rdf.layouts import (
    EXTENSION,
    POSITION,
    SPELLING,
    SPELT_FIELD,
    Field,
    Layout,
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
    Quad,
    Term,
    compact,
    is_blank,
    utc_text,
)
from tom_graph.values.errors import InputError, LimitError, did_you_mean
from tom_graph.values.limits import MAX_ITEM_STATEMENTS, MAX_NESTING
from tom_graph.values.literals import Literal, plain_value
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
_MEMBER = f"{RDF}_"

Nodes = Mapping[str, list[Quad]]
Values = dict[str, list[Term]]


def values_of(nodes: Nodes, node: Term) -> Values:
    """The distinct objects of each of a node's properties, whichever graphs they are in."""
    values: Values = {}
    for _, predicate, term, _ in nodes.get(node, ()) if isinstance(node, str) else ():
        values.setdefault(predicate, []).append(term)
    for predicate, terms in values.items():
        if len(terms) > 1:
            values[predicate] = list(dict.fromkeys(terms))
    return values


def object_literal(layout: Layout, values: Values) -> Literal | None:
    """The literal that a node has for the object of its proposition."""
    match values.get(layout.object_field.property) if layout.object_field else None:
        case [Literal() as term] if term.datatype != MISFIT:
            return term
    return None


def position_in(values: Values) -> float:
    """A node's `tom:position`. Those without one come last."""
    for term in values.get(POSITION, ()):
        if isinstance(term, Literal) and isinstance(number := scalar(term), int | float):
            return number
    return float("inf")


def scalar(term: Literal) -> Any:
    if term.datatype == DATE_TIME:
        return utc_text(term.text) or term.text
    if term.datatype in (JSON, MISFIT):
        try:
            return json.loads(term.text)
        except (ValueError, RecursionError):
            raise InputError("is not JSON", value=term.text) from None
    return plain_value(term.text, term.datatype)


class Lowered:
    """One item as JSON, with the nodes that it came from and what was wrong with them."""

    def __init__(self, nodes: Nodes, iris: Iris, node: str, layout: Layout) -> None:
        self._nodes = nodes
        self._iris = iris
        self._depth = 0
        self.statements = 0
        self.node = node
        self.layout = layout
        self.parts: list[tuple[str, Layout, Values]] = []
        """Each node, the item's own first, with the layout that it was read by."""
        self.spellings: dict[Term, list[Term]] = {}
        """Each spelling's node, with the property that it is for."""
        self.faults: list[InputError] = []
        extras = ON_A_RECORD if layout is record_layout() else ON_ANOTHER_ITEM
        self.json = layout.implied | self._object(node, layout, values_of(nodes, node), extras)

    @property
    def values(self) -> Values:
        return self.parts[0][2]

    def _object(
        self, node: str, layout: Layout, values: Values, extras: tuple[str, ...] = ()
    ) -> Json:
        self.statements += len(self._nodes.get(node, ())) + 1
        if self.statements > MAX_ITEM_STATEMENTS:
            raise LimitError(f"has more than {MAX_ITEM_STATEMENTS:,} statements")
        spelt = self._spelt(values[SPELLING]) if SPELLING in values else {}
        if (names := ALSO_READ.get(layout.name)) and values.keys().isdisjoint(names.values()):
            values, spelt = ({names.get(p, p): v for p, v in of.items()} for of in (values, spelt))
        self.parts.append((node, layout, values))
        fields: Json = {}
        term = object_literal(layout, values)
        for property in values | spelt:  # An empty list has only its spelling.
            terms = values.get(property, [])
            if field := layout.by_property.get(property):
                if term and field is layout.object_field:
                    fields[field.key] = plain_value(term.text, term.datatype)
                elif terms or field.many:
                    fields[field.key] = self._field(field, terms, spelt.get(property))
            elif property == EXTENSION:
                fields |= self._extension(terms)
            elif property not in ON_ANY_NODE and property not in extras:
                self.faults.append(unknown_property(property, layout))
        if term and (field := layout.object_field) and field.property in spelt:
            as_spelt = fields | {field.key: spelt[field.property]}
            return as_spelt if is_spelling_of(term, as_spelt) else fields
        return fields

    def _field(self, field: Field, terms: list[Term], spelling: Any) -> Any:
        is_list = field.many and (not field.one or len(terms) > 1 or isinstance(spelling, list))
        if not is_list or (terms and isinstance(terms[0], Literal) and terms[0].datatype == MISFIT):
            if len(terms) > 1:
                self._fault(field, f"has {len(terms)} values", "Give it one.")
            value = self._value(field, terms[0])
            return spelling if spelling is not None and _read(field, spelling) == value else value
        if not field.layouts:
            members = [self._value(field, term) for term in terms]
            return self._in_order(field, members, spelling if isinstance(spelling, list) else [])
        ordered = sorted(terms, key=lambda term: position_in(values_of(self._nodes, term)))
        entries = [self._value(field, term) for term in ordered]
        if (field.keyed or field.nested) and not all(isinstance(each, dict) for each in entries):
            return entries
        if field.keyed:
            return {str(entry.get("key")): entry.get("value") for entry in entries}
        return [entry.get("value") for entry in entries] if field.nested else entries

    def _in_order(self, field: Field, members: list[Any], spelling: list[Any]) -> list[Any]:
        """The triples say what is in a list. A spelling only orders, repeats and respells it."""
        by_text = {repr(member): member for member in members}
        kept = [each for each in spelling if repr(_read(field, each)) in by_text]
        covered = {repr(_read(field, each)) for each in kept}
        rest = [member for text, member in by_text.items() if text not in covered]
        if rest and len(members) > 1 and field.property in CHAINS:
            self._fault(field, "has several agents in no order", "Give the IRI of their mind.")
        return kept + sorted(rest, key=str)

    def _value(self, field: Field, term: Term) -> Any:
        if isinstance(term, Literal):
            return scalar(term)
        if field.layouts:
            if self._depth >= MAX_NESTING:  # A formula's nodes may even form a cycle.
                raise too_deep()
            values = values_of(self._nodes, term)
            self._depth += 1
            inner = self._object(term, _layout_of(field, values), values)
            self._depth -= 1
            return inner
        if is_blank(term):
            self._fault(field, "is a blank node", "Give a name or a value.")
        return lowered(term, field, self._iris)

    def _spelt(self, spellings: list[Term]) -> dict[str, Any]:
        spelt = {}
        for spelling in spellings:
            values = values_of(self._nodes, spelling)
            written = {
                property.removeprefix(_MEMBER): scalar(terms[0])
                for property, terms in values.items()
                if isinstance(terms[0], Literal)
            }
            places = sorted(filter(str.isdecimal, written), key=lambda n: (len(n), n))
            self.spellings[spelling] = values.get(SPELT_FIELD, [])
            for property in self.spellings[spelling]:
                spelt[str(property)] = written.get(f"{RDF}value", [written[n] for n in places])
        return spelt

    def _extension(self, terms: list[Term]) -> Json:
        fields: Json = {}
        for term in terms:
            if isinstance(term, Literal) and isinstance(more := scalar(term), dict):
                fields |= more
            else:
                self.faults.append(InputError("must be a JSON object", field="tom:extension"))
        return fields

    def _fault(self, field: Field, problem: str, fix: str) -> None:
        self.faults.append(InputError(problem, field=compact(field.property), fix=fix))


def unknown_property(property: str, layout: Layout) -> InputError:
    name = compact(property)
    fix = did_you_mean(name, map(compact, layout.by_property))
    return InputError(f"is no property of a tom:{layout.name}", field=name, fix=fix)


def _layout_of(field: Field, values: Values) -> Layout:
    if len(field.layouts) == 1:
        return field.layouts[0]
    headers = [term.text for term in values.get(f"{TOM}header", ()) if isinstance(term, Literal)]
    return field.layout_for(headers[0] if headers else None)


def _read(field: Field, written: Any) -> Any:
    """What the triples give back for a value that was written so."""
    if not isinstance(written, str):
        return written
    if field.role is Role.TIME:
        return utc_text(written) or written
    return normalize("NFC", written) if field.role in (Role.NAME, Role.PREDICATE) else written
