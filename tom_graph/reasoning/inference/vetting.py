"""Refusing a new rule that could never fire, and would otherwise do nothing in silence."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any, NoReturn

from rdflib import OWL, RDF, Graph, Literal, URIRef, Variable
from rdflib.plugins.sparql.operators import EBV
from rdflib.plugins.sparql.parserutils import CompValue
from rdflib.plugins.sparql.parserutils import value as evaluated
from rdflib.plugins.sparql.sparql import FrozenBindings, QueryContext, SPARQLError

from tom_graph.formats.iris import TOM
from tom_graph.formats.json_values import as_choice
from tom_graph.formats.rdf.dataset import vocabulary
from tom_graph.minds.scenario import STANCE
from tom_graph.reasoning.inference.constructs import (
    algebra_of,
    blamed_on,
    construct,
    parts_of,
    variables_in,
)
from tom_graph.values.declarations import Rule
from tom_graph.values.errors import InputError, did_you_mean
from tom_graph.values.terms import ConflictKind, ConflictType

_IN_A_MIND = ("locatedIn", "is", "has", "can", "performs", "believer", "thisMind")
_KIND = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")
_TOLERATE_UNBOUND = ("BOUND", "COALESCE", "EXISTS", "NOTEXISTS", "IF", "ConditionalOrExpression")


def vet_rule(rule: Rule) -> None:
    """Raises `RuleError`. Stored rules are not held to this, so a store always opens."""
    if not rule.raises_conflicts:
        construct(rule.name, rule.text)
    with blamed_on(rule.name):
        algebra = algebra_of(rule.text)
        bound = set(_bound_variables(algebra.p))
        template = [terms for terms in algebra.template or () if variables_in(terms) <= bound]
        if unbound := variables_in(algebra.template or ()) - bound:
            name = min(unbound)
            fix = did_you_mean(name, map(str, bound)) or "Bind it after WHERE."
            _refuse(f"nothing gives ?{name} a value", fix)
        patterns = list(_required(algebra.p, bound))
        if rule.raises_conflicts:
            _check_conflict(template)
        elif not any(node.name == "BGP" and node.triples for node in _nodes(algebra.p)):
            _refuse("it reads no belief", "A conclusion needs at least one belief as a premise.")
        for terms in patterns:
            (_check_in_graph if rule.raises_conflicts else _check_in_mind)(terms)


def _check_conflict(template: list[Any]) -> None:
    said = [(str(predicate).removeprefix(TOM), term) for _, predicate, term in template]
    kinds = [term for name, term in said if name == "conflictKind"]
    if not kinds:
        _refuse("it gives its conflict no kind", 'Add, for example, tom:conflictKind "stale".')
    for term in kinds:
        kind = str(term).removeprefix(f"{TOM}kind-")
        if (
            isinstance(term, Variable)
            or not _KIND.fullmatch(kind)
            or kind in (*ConflictKind, STANCE)
        ):
            fix = 'Give a new word in lower case, with hyphens, such as "sources-differ".'
            raise InputError(f"{term.n3()} cannot be the kind of its conflicts", fix=fix)
    for term in (term for name, term in said if name == "conflictType"):
        as_choice(str(term).rpartition("-")[2], list(ConflictType), "tom:conflictType")
    parties = [term for name, term in said if name in ("restsOn", "conflictsWith")]
    if not any(isinstance(term, Variable | URIRef) for term in parties + [t[0] for t in template]):
        _refuse("its conflict rests on no record", "Name the records with tom:restsOn.")


def _check_in_mind(terms: Any) -> None:
    for name in _our_terms(terms):
        if name not in _IN_A_MIND:
            fix = "A rule that reads records has to raise a conflict: give it a tom:conflictKind."
            _refuse(f"no belief has tom:{name}", did_you_mean(name, _IN_A_MIND) or fix)


def _check_in_graph(terms: Any) -> None:
    ontology = _ontology()
    known = {str(term).removeprefix(TOM) for term in ontology.subjects()}
    for name in _our_terms(terms):
        if name not in known:
            _refuse(f"the vocabulary has no tom:{name}", did_you_mean(name, known))
    _, predicate, value = terms
    is_link = (
        isinstance(predicate, URIRef) and (predicate, RDF.type, OWL.ObjectProperty) in ontology
    )
    if is_link and isinstance(value, Literal):
        fix = "Write an IRI, such as tom:status-known or name:marble."
        _refuse(f"tom:{predicate.removeprefix(TOM)} never has the text {value.n3()}", fix)


def _required(node: Any, bound: set[Variable]) -> Iterator[Any]:
    """The triple patterns that every match has to fit. It checks the filters on its way."""
    if node.name == "BGP":
        yield from node.triples
        return
    if node.name == "Filter":
        _check_filter(node.expr, bound)
    keys = {"Join": ("p1", "p2"), "LeftJoin": ("p1",), "Minus": ("p1",), "Union": ()}
    for key in keys.get(node.name, ("p",)):
        if key in node and isinstance(child := getattr(node, key), CompValue):
            yield from _required(child, bound)


def _check_filter(expression: Any, bound: set[Variable]) -> None:
    names = {node.name.removeprefix("Builtin_") for node in _nodes(expression)}
    variables = variables_in(expression)
    if not names.isdisjoint(_TOLERATE_UNBOUND):
        return
    if unbound := variables - bound:
        name = min(unbound)
        _refuse(
            f"its FILTER reads ?{name}, which has no value", did_you_mean(name, map(str, bound))
        )
    with suppress(SPARQLError):
        if not (
            variables
            or "NOW" in names
            or EBV(evaluated(FrozenBindings(QueryContext()), expression))
        ):
            _refuse("its FILTER is always false", None)


def _bound_variables(pattern: Any) -> Iterator[Variable]:
    for node in _nodes(pattern):
        if node.name == "BGP":
            yield from variables_in(node.triples)
        elif node.name == "values":
            yield from variables_in([list(row) for row in node.res])
        else:
            yield from variables_in([dict.get(node, key) for key in ("var", "term", "res")])


def _nodes(node: Any) -> Iterator[CompValue]:
    return (part for part in parts_of(node) if isinstance(part, CompValue))


def _our_terms(terms: Any) -> list[str]:
    return [t.removeprefix(TOM) for t in terms if isinstance(t, URIRef) and str(t).startswith(TOM)]


@cache
def _ontology() -> Graph:
    return Graph().parse(data=vocabulary(), format="nt")


def _refuse(reason: str, fix: str | None) -> NoReturn:
    raise InputError(f"can never fire: {reason}", fix=fix)
