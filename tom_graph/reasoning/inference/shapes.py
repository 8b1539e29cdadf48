"""Users' SHACL shapes, checked against one mind at a time."""

import operator
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

import pyshacl
from msgspec import Struct
from pyshacl.errors import ReportableRuntimeError
from rdflib import RDF, SH, XSD, Graph, Literal, URIRef
from rdflib.term import Identifier

from tom_graph.findings import Breach
from tom_graph.formats.rdf.terms import Term, prefixes, rdflib_term, term_in
from tom_graph.minds.axioms import IRIS, Axioms, axioms_in
from tom_graph.reasoning.inference.closure import (
    OWN_IS,
    TYPE,
    as_amount,
    as_exported,
    meaning_of,
    node_of,
    predicate_in,
    text_of,
    triple_of,
    value_in,
)
from tom_graph.values import literals
from tom_graph.values.errors import InputError
from tom_graph.values.graphs import reachable
from tom_graph.values.literals import FRACTION_TYPES, INTEGER_TYPES
from tom_graph.values.names import Chain
from tom_graph.values.terms import Proposition

_RUNS_CODE = (SH.sparql, SH.select, SH.ask, SH.construct, SH.js, SH.rule)
_OF_TEXT = (SH.pattern, SH.minLength, SH.maxLength)
_BOUNDS = (SH.minInclusive, SH.maxInclusive, SH.minExclusive, SH.maxExclusive)
_PATHS = (SH.alternativePath, SH.zeroOrMorePath, SH.oneOrMorePath, SH.zeroOrOnePath)
_NUMBERS = frozenset(map(URIRef, (*INTEGER_TYPES, *FRACTION_TYPES)))


class _Expected(Struct):
    """What the shapes ask of one property. A value from JSON takes its datatype from here."""

    constants: dict[str, Any] = {}
    """Those of `sh:in` and `sh:hasValue`, by their meaning."""
    datatypes: list[Any] = []
    is_text: bool = False
    is_name: bool = False
    is_number: bool = False

    def fitted(self, claim: Proposition, own: Identifier, exported: Identifier) -> Identifier:
        value = as_amount(exported) if self.is_number else exported
        constant: Identifier | None = self.constants.get(meaning_of(value))
        if claim.literal and not claim.unit:
            is_alike = isinstance(constant, Literal) and _kind(constant) == _kind(value)
            return constant if constant is not None and is_alike else value
        if constant is not None:
            return constant
        if _kind(value) in self.datatypes:
            return value
        is_text, is_number = isinstance(claim.object, str), _kind(value) in _NUMBERS
        for datatype in self.datatypes:
            as_number = is_number and datatype in _NUMBERS
            cast = node_of(
                literals.Literal(str(value) if as_number else claim.object_text, str(datatype))
            )
            if (as_number or is_text) and isinstance(cast, Literal) and not cast.ill_typed:
                return cast
        if is_text and self.is_text and not self.is_number:
            return Literal(claim.object_text)
        return own if self.is_name else value


class _Bound:
    """A bound as XML Schema compares it. To Python, the double 19.99 is below the decimal, and a
    time without a zone has no order with one that has."""

    def __init__(self, value: Decimal | datetime) -> None:
        self._value = value

    def _beside(self, other: Any) -> tuple[Any, Any]:
        own = self._value
        if isinstance(own, Decimal):
            return float(own) if isinstance(other, float) else own, other
        return _in_a_zone(own), _in_a_zone(other)

    def __eq__(self, other: object) -> bool:
        return bool(operator.eq(*self._beside(other)))

    def __lt__(self, other: object) -> bool:
        return bool(operator.lt(*self._beside(other)))

    def __hash__(self) -> int:
        return hash(self._value)


class UserShapes:
    def __init__(self, texts: Sequence[str], ontologies: Sequence[str] = ()) -> None:
        self._axioms = axioms_in(tuple(ontologies))
        self._shapes = Graph()
        for subject, predicate, term in Axioms(texts).sources:
            value = (
                _bound(term) if URIRef(predicate) in _BOUNDS else rdflib_term(term, respelt=False)
            )
            self._shapes.add((rdflib_term(subject), URIRef(predicate), value))
        for word in _RUNS_CODE:
            if (None, word, None) in self._shapes:
                problem = f"sh:{word.fragment} is refused: only SHACL Core is checked"
                raise InputError(problem, fix="Conclude what you need with a rule, and check that.")
        for prefix, namespace in prefixes(IRIS).items():
            self._shapes.bind(prefix, namespace)
        self._expected: dict[Identifier, _Expected] = {}
        for shape, path in self._shapes.subject_objects(SH.path):
            for step in reachable([path], self._last_steps):
                self._expect(shape, self._expected.setdefault(node_of(term_in(step)), _Expected()))
        self._results: dict[frozenset[Proposition], Graph] = {}

    def try_out(self) -> None:
        """Raise `InputError` unless these are shapes that pySHACL can load."""
        if not any(str(predicate).startswith(str(SH)) for predicate in self._shapes.predicates()):
            raise InputError("holds no SHACL shapes", fix="Use add_ontology for OWL or RDFS.")
        self._report(())

    def breaches(self, scenario: str, chain: Chain, held: Iterable[Proposition]) -> list[Breach]:
        key = frozenset(proposition for proposition in held if not proposition.qualifier)
        if key not in self._results:
            self._results[key] = self._report(key)
        report = self._results[key]
        results = (dict(report.predicate_objects(r)) for r in report.objects(None, SH.result))
        return sorted((_breach(scenario, chain, result) for result in results), key=repr)

    def _report(self, held: Iterable[Proposition]) -> Graph:
        beliefs = Graph(namespace_manager=self._shapes.namespace_manager)
        triples = {proposition: triple_of(proposition) for proposition in held}
        subjects = {subject for subject, _, _ in triples.values()}
        for proposition, triple in triples.items():
            subject, predicate, value = triple
            if expected := self._expected.get(predicate):
                value = expected.fitted(proposition, value, as_exported(triple, subjects))
            beliefs.add((subject, predicate, value))
            if predicate == TYPE:
                beliefs.add((subject, OWN_IS, value))
            elif isinstance(value, URIRef):
                for kind in self._axioms.classes_of(str(value)):
                    beliefs.add((value, TYPE, node_of(kind)))
        try:
            report = pyshacl.validate(beliefs, shacl_graph=self._shapes, inplace=True)[1]
        except ReportableRuntimeError as error:
            report = error
        if not isinstance(report, Graph):
            raise InputError(f"is not valid SHACL: {str(report).splitlines()[0]}")
        return report

    def _last_steps(self, path: Any) -> list[Any]:
        """The parts of a path at which it can end."""
        shapes = self._shapes
        if (path, RDF.first, None) in shapes:
            return list(shapes.items(path))[-1:]
        inner = [part for kind in _PATHS for part in shapes.objects(path, kind)]
        return [*inner, *(each for part in inner for each in shapes.items(part))]

    def _expect(self, shape: Any, into: _Expected) -> None:
        shapes = self._shapes

        def listed(node: Any, *predicates: URIRef) -> list[Any]:
            heads = (head for each in predicates for head in shapes.objects(node, each))
            return [member for head in heads for member in shapes.items(head)]

        def on_the_same_value(node: Any) -> list[Any]:
            inner = (SH["not"], SH.node, SH.qualifiedValueShape)
            linked = [other for each in inner for other in shapes.objects(node, each)]
            return linked + listed(node, SH["or"], SH["and"], SH.xone)

        for node in reachable([shape], on_the_same_value):
            said: dict[Any, Any] = dict(shapes.predicate_objects(node))
            for value in *listed(node, SH["in"]), *shapes.objects(node, SH.hasValue):
                into.constants[meaning_of(value)] = value
            into.datatypes += shapes.objects(node, SH.datatype)
            into.is_text |= said.get(SH.nodeKind) == SH.Literal or not said.keys().isdisjoint(
                _OF_TEXT
            )
            into.is_name |= said.get(SH.nodeKind) == SH.IRI or SH["class"] in said
            kinds = [said.get(SH.datatype), *(_kind(said.get(bound)) for bound in _BOUNDS)]
            into.is_number |= not _NUMBERS.isdisjoint(kinds)


def _kind(node: object) -> URIRef | None:
    return (node.datatype or XSD.string) if isinstance(node, Literal) else None


def _bound(term: Term) -> Any:
    node = rdflib_term(term, respelt=False)
    if _kind(node) in _NUMBERS and isinstance(node.value, float | Decimal):
        node._value = _Bound(Decimal(str(node.value)))
    elif _kind(node) == XSD.dateTime and isinstance(node.value, datetime):
        node._value = _Bound(node.value)
    return node


def _in_a_zone(time: Any) -> Any:
    return time.replace(tzinfo=UTC) if isinstance(time, datetime) and not time.tzinfo else time


def _breach(scenario: str, chain: Chain, result: dict[Any, Any]) -> Breach:
    path: Identifier | None = result.get(SH.resultPath)
    return Breach(
        scenario,
        chain,
        text_of(result[SH.focusNode]),
        predicate_in(path)[0] if isinstance(path, URIRef) else None,
        value_in(result[SH.value]) if SH.value in result else None,
        str(result.get(SH.resultMessage) or result[SH.sourceConstraintComponent].fragment),
        str(result[SH.resultSeverity]).removeprefix(str(SH)).lower(),
    )
