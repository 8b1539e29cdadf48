"""Users' rules: SPARQL CONSTRUCT queries, run on one mind in a worker that can be killed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from io import BytesIO
from typing import Any, NamedTuple

from rdflib import BNode, Literal, URIRef, Variable
from rdflib.paths import NegatedPath, Path
from rdflib.plugins.sparql.algebra import translateQuery
from rdflib.plugins.sparql.parser import parseQuery
from rdflib.plugins.sparql.parserutils import CompValue
from rdflib.term import Identifier

from tom_graph.formats.iris import RULE, TOM
from tom_graph.formats.json_values import as_value
from tom_graph.formats.rdf.parsing import parse_quads
from tom_graph.formats.rdf.terms import prefixes
from tom_graph.minds.axioms import IRIS
from tom_graph.reasoning.inference.closure import (
    NOT,
    OWN_IS,
    TYPE,
    Closure,
    Key,
    Tracing,
    Triple,
    Warrant,
    Way,
    is_sayable,
    node_of,
    value_in,
    value_term,
)
from tom_graph.reasoning.sparql.pool import Query, shared_pool
from tom_graph.reasoning.sparql.snapshots import Snapshot
from tom_graph.values.declarations import Rule
from tom_graph.values.errors import InputError, RuleError
from tom_graph.values.limits import MAX_RULE_MATCH_BYTES, MAX_RULE_SECONDS

THIS_MIND = URIRef(f"{TOM}thisMind")
BELIEVER = URIRef(f"{TOM}believer")

_PREFIXES = prefixes(IRIS) | {"not": NOT}
_BINDING = f"{RULE}binding-"
_UP_TO_TEMPLATE = re.compile(
    r"(?:#[^\r\n]*+|<[^>]*+>|[^#<{])*?construct(?:\s|#[^\r\n]*+)*+\{", re.IGNORECASE
)
_UNREPEATABLE = ("RAND", "NOW", "UUID", "STRUUID", "BNODE")
_COMPUTING = ("Extend", "AggregateJoin")
_DEFEASIBLE = ("EXISTS", "NOTEXISTS", "Minus", "LeftJoin", "AggregateJoin", "Slice")


class _Pattern(NamedTuple):
    terms: tuple[Any, Any, Any]
    absent: bool
    """It stands in NOT EXISTS or MINUS."""
    inner: bool
    """It stands in EXISTS or a subquery, whose own variables no solution shows."""


class Construct:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.computes = False
        """It may make values that no belief holds, and so go on for ever."""
        self.is_defeasible = False
        """A new belief may take one of its conclusions away."""
        self._step = Warrant(f"the rule {name!r}", (Rule, name))
        self._patterns: list[_Pattern] = []
        self.names: set[Identifier] = set()
        """The IRIs that it mentions."""
        self._quoted: dict[Identifier, Identifier] = {}
        """The values that it matches as text in quotes, which it is then shown in that form."""
        self._unquoted: set[Identifier] = set()
        with blamed_on(self.name):
            self._template = self._read(text)
        opening = _UP_TO_TEMPLATE.match(text)
        assert opening
        every = [*self._template, *(pattern.terms for pattern in self._patterns)]
        self._variables = sorted({t for terms in every for t in terms if isinstance(t, Variable)})
        # Each solution comes back as a blank node with its bindings, so premises can be found.
        bindings = "; ".join(f"<{_BINDING}{n}> ?{v}" for n, v in enumerate(self._variables))
        rest = text[opening.end() :]
        self._text = f"{opening[0]} [] <{_BINDING}> true; {bindings} . {rest}"
        self.writes = [key for terms in self._template for key in _keys(terms)]
        self.reads = [key for pattern in self._patterns for key in _keys(pattern.terms)]

    def apply(self, closure: Closure, believer: Identifier | None) -> None:
        """Add what one run of it concludes."""
        if not any(closure.matching((None, *key)) for key in self.reads):
            return
        found = []
        with blamed_on(self.name):
            for solution in self._solutions(_lifted(closure, believer, self._quoted)):
                way = Way(self._step, tuple(dict.fromkeys(self._premises(closure, solution))))
                for terms in self._template if way.premises else ():
                    triple = tuple([_bound(term, solution) for term in terms])
                    if None not in triple and is_sayable(triple):
                        as_value(value_in(triple[2]), "a value that it concludes")
                        found.append((triple, way))
        for triple, way in sorted(found, key=repr):
            closure.conclude(triple, way)

    def _read(self, text: str) -> list[tuple[Any, Any, Any]]:
        algebra = algebra_of(text)
        self._walk(algebra.p, absent=False, inner=False)
        for name in sorted(self._unquoted.intersection(self._quoted)):
            problem = f"matches {value_in(name)!r} both as text in quotes and as a name"
            raise InputError(problem, fix="Write it one way.")
        template = [_normal(terms) for terms in algebra.template or ()]
        if not template:
            raise InputError("concludes nothing", fix="Put a triple after CONSTRUCT.")
        if any(isinstance(term, BNode) for terms in template for term in terms):
            problem = "never settles: a blank node in its template is a new thing on every run"
            raise InputError(problem, fix="Use a name, or make one with IRI(CONCAT(...)).")
        self.names.update(term for terms in template for term in terms if type(term) is URIRef)
        return template

    def _walk(self, node: Any, absent: bool, inner: bool) -> None:
        if isinstance(node, CompValue):
            kind = node.name.removeprefix("Builtin_")
            if kind in _UNREPEATABLE:
                raise InputError(f"never settles: {kind}() gives a new value on every run")
            if kind == "Graph":
                raise InputError(
                    "GRAPH is refused: a rule reads one mind alone",
                    fix="To compare minds, let it raise a conflict: give it a tom:conflictKind.",
                )
            self.computes |= kind in _COMPUTING
            self.is_defeasible |= kind in _DEFEASIBLE
            self._note_values(_matched_values(kind, node))
            if kind == "BGP":
                self._patterns += [_Pattern(_normal(t), absent, inner) for t in node.triples]
            elif kind in ("EXISTS", "NOTEXISTS"):
                self._walk(node.graph, absent or kind == "NOTEXISTS", True)
            else:
                for key, child in node.items():
                    is_minus = (kind, key) == ("Minus", "p2")
                    self._walk(child, absent or is_minus, inner or kind == "ToMultiSet")
        elif isinstance(node, list | dict):
            for child in node.values() if isinstance(node, dict) else node:
                self._walk(child, absent, inner)
        elif type(node) is URIRef:
            self.names.add(node)

    def _note_values(self, values: Iterable[Any]) -> None:
        for value in values:
            if isinstance(value, Literal) and isinstance(text := value_in(value), str):
                self._quoted[value_term(text)] = value
            elif type(value) is URIRef:
                self._unquoted.add(value)

    def _solutions(self, triples: bytes) -> list[dict[Identifier, Identifier]]:
        solutions: dict[str, dict[Identifier, Identifier]] = {}
        results = BytesIO(_evaluate(self._text, Snapshot([triples])))
        for node, predicate, value, _ in parse_quads(results, "", "ntriples"):
            if predicate.startswith(_BINDING):
                solution = solutions.setdefault(node, {})
                if number := predicate.removeprefix(_BINDING):
                    solution[self._variables[int(number)]] = node_of(value)
        return list(solutions.values())

    def _premises(self, closure: Closure, solution: dict[Identifier, Any]) -> Iterator[Triple]:
        for terms, absent, inner in self._patterns:
            is_unmatched = any(type(term) is Variable and term not in solution for term in terms)
            if absent or (is_unmatched and not inner):  # An OPTIONAL, or a UNION's other side.
                continue
            subject, predicate, value = (_bound(term, solution) for term in terms)
            if not isinstance(predicate, Path):
                yield from closure.matching((subject, predicate, value))
                continue
            graph = Tracing(closure)
            for _ in graph.triples((subject, predicate, value)):
                yield from graph.trail
                if subject is not None and value is not None:
                    break


def algebra_of(text: str) -> Any:
    """A CONSTRUCT query as rdflib reads it. The worker, which can be killed, parses it first."""
    _evaluate(text, Snapshot(()))
    if not _UP_TO_TEMPLATE.match(text):
        raise InputError("is no CONSTRUCT { ... } WHERE { ... } query")
    try:
        algebra = translateQuery(parseQuery(text), initNs=_PREFIXES).algebra
    except Exception as error:  # rdflib raises plain exceptions, and pyparsing's.
        raise InputError(f"is not SPARQL 1.1: {error}") from None
    if algebra.datasetClause:
        raise InputError("FROM is refused: a rule reads this world alone, and fetches nothing")
    return algebra


@contextmanager
def blamed_on(rule: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        field = None if error.field == "query" else error.field
        problem = ": ".join(filter(None, (field, error.problem)))
        raise RuleError(problem, where=f"rule {rule!r}", fix=error.fix) from None
    except RecursionError:
        problem = "nests too deeply, or follows too long a path"
        raise RuleError(problem, where=f"rule {rule!r}") from None


@lru_cache(maxsize=256)
def construct(name: str, text: str) -> Construct:
    """A rule, ready to run. Raises `RuleError` for one that is refused."""
    return Construct(name, text)


def _evaluate(text: str, snapshot: Snapshot) -> bytes:
    results = bytearray()
    with shared_pool().run(Query(text, seconds=MAX_RULE_SECONDS), snapshot, _PREFIXES) as reply:
        for chunk in reply.chunks:
            results += chunk
            if len(results) > MAX_RULE_MATCH_BYTES:
                problem = f"has more than {MAX_RULE_MATCH_BYTES >> 20} MiB of matches in one mind"
                raise InputError(problem, fix="Narrow it.")
    return bytes(results)


def _matched_values(kind: str, node: CompValue) -> list[Any]:
    """Those of patterns, of VALUES, and of a test of a variable for equality."""
    if kind == "BGP":
        return [value for _, _, value in node.triples]
    if kind == "values":
        return [value for row in node.res for value in row.values()]
    if kind == "RelationalExpression" and node.op in ("=", "!=", "IN", "NOT IN"):
        sides = [node.expr, *(node.other if isinstance(node.other, list) else [node.other])]
        return sides if any(isinstance(side, Variable) for side in sides) else []
    return []


def _lifted(
    closure: Closure, believer: Identifier | None, quoted: dict[Identifier, Identifier]
) -> bytes:
    triples = [triple for triple in closure.triples if is_sayable(triple)]
    triples += [(s, OWN_IS, o) for s, _, o in closure.matching((None, TYPE, None))]
    if quoted:
        triples = [(s, p, quoted.get(o, o)) for s, p, o in triples]
    if believer:
        triples.append((THIS_MIND, BELIEVER, believer))
    return "".join(map(_line, triples)).encode()


@lru_cache(maxsize=1 << 16)
def _line(triple: Triple) -> str:
    return " ".join(term.n3() for term in triple) + " .\n"


def _normal(terms: Sequence[Any]) -> tuple[Any, Any, Any]:
    subject, predicate, value = terms
    if isinstance(value, Literal):
        value = value_term(as_value(value_in(value), "a value in it"))
    return subject, TYPE if predicate == OWN_IS else predicate, value


def _bound(term: Any, solution: dict[Identifier, Identifier]) -> Any:
    return solution.get(term) if isinstance(term, Variable | BNode) else term


def _keys(terms: Sequence[Any]) -> Iterator[Key]:
    _, predicate, value = (_bound(term, {}) for term in terms)
    if isinstance(predicate, NegatedPath):
        yield None, None
    elif isinstance(predicate, Path):
        parts = vars(predicate)
        for part in parts.get("args") or [parts.get("arg") or parts["path"]]:
            yield from _keys(_normal((None, part, None)))
    else:
        yield predicate, value
