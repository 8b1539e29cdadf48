"""Users' SHACL shapes, checked against one mind at a time."""

from collections.abc import Iterable, Sequence
from typing import Any

import pyshacl
from pyshacl.errors import ReportableRuntimeError
from rdflib import SH, XSD, Graph, Literal, URIRef
from rdflib.term import Identifier

from tom_graph.findings import Breach
from tom_graph.formats.rdf.terms import prefixes
from tom_graph.minds.axioms import IRIS
from tom_graph.reasoning.inference.closure import (
    OWN_IS,
    TYPE,
    predicate_in,
    text_of,
    triple_of,
    value_in,
)
from tom_graph.values.errors import InputError
from tom_graph.values.names import Chain
from tom_graph.values.terms import Proposition

_RUNS_CODE = (SH.sparql, SH.select, SH.ask, SH.construct, SH.js, SH.rule)
_OF_TEXT = (SH.datatype, SH.pattern, SH.minLength, SH.maxLength)


class UserShapes:
    def __init__(self, texts: Sequence[str]) -> None:
        self._shapes = Graph().parse(data="".join(texts), format="nt")
        for predicate in _RUNS_CODE:
            if (None, predicate, None) in self._shapes:
                problem = f"sh:{predicate.fragment} is refused: only SHACL Core is checked"
                raise InputError(problem, fix="Conclude what you need with a rule, and check that.")
        for prefix, namespace in prefixes(IRIS).items():
            self._shapes.bind(prefix, namespace)
        self._datatypes = {
            path: self._shapes.value(shape, SH.datatype)
            for shape, path in self._shapes.subject_objects(SH.path)
            if self._expects_text(shape)
        }
        """Text is a name, and so an IRI, except where a shape expects a literal."""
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
        for proposition in held:
            subject, predicate, value = triple_of(proposition)
            if predicate in self._datatypes and isinstance(proposition.object, str):
                datatype: Any = self._datatypes[predicate]
                value = Literal(
                    proposition.object, datatype=None if datatype == XSD.string else datatype
                )
            beliefs.add((subject, predicate, value))
            if predicate == TYPE:
                beliefs.add((subject, OWN_IS, value))
        try:
            report = pyshacl.validate(beliefs, shacl_graph=self._shapes, inplace=True)[1]
        except ReportableRuntimeError as error:
            report = error
        if not isinstance(report, Graph):
            raise InputError(f"is not valid SHACL: {str(report).splitlines()[0]}")
        return report

    def _expects_text(self, shape: Any) -> bool:
        shapes = self._shapes
        allowed = [
            value for head in shapes.objects(shape, SH["in"]) for value in shapes.items(head)
        ]
        return (
            any((shape, constraint, None) in shapes for constraint in _OF_TEXT)
            or (shape, SH.nodeKind, SH.Literal) in shapes
            or any(isinstance(v, Literal) for v in (*allowed, *shapes.objects(shape, SH.hasValue)))
        )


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
