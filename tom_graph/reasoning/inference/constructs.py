"""Users' rules: SPARQL CONSTRUCT queries, run on one mind in a worker that can be killed."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from io import BytesIO
from typing import Any, NamedTuple

from rdflib import XSD, BNode, Literal, URIRef, Variable
from rdflib.paths import NegatedPath, Path
from rdflib.plugins.sparql.algebra import translateQuery, traverse
from rdflib.plugins.sparql.parser import parseQuery
from rdflib.plugins.sparql.parserutils import CompValue
from rdflib.term import Identifier

from tom_graph.formats.iris import RULE, TOM, Iris
from tom_graph.formats.rdf.parsing import parse_quads
from tom_graph.formats.rdf.plain import rebased
from tom_graph.formats.rdf.terms import Term, prefixes, term_in, written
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
    as_amount,
    as_exported,
    is_sayable,
    key_in,
    meaning_of,
    node_of,
    text_of,
    value_in,
)
from tom_graph.reasoning.sparql.pool import Query, shared_pool
from tom_graph.reasoning.sparql.snapshots import Snapshot
from tom_graph.reasoning.sparql.terms import Token, template_start, with_terms
from tom_graph.values.declarations import Rule
from tom_graph.values.errors import InputError, RuleError
from tom_graph.values.limits import MAX_RULE_MATCH_BYTES, MAX_RULE_SECONDS
from tom_graph.values.names import clean_name

THIS_MIND = URIRef(f"{TOM}thisMind")
BELIEVER = URIRef(f"{TOM}believer")

PREFIXES = prefixes(IRIS) | {"not": NOT}
_BINDING = f"{RULE}binding-"
_UNREPEATABLE = ("RAND", "NOW", "UUID", "STRUUID", "BNODE")
_COMPUTING = ("Extend", "AggregateJoin")
_DEFEASIBLE = ("EXISTS", "NOTEXISTS", "Minus", "LeftJoin", "AggregateJoin", "Slice")
_ON_NUMBERS = (
    *(
        "Additive",
        "Multiplicative",
        "UnaryMinus",
        "OrderCondition",
        "ABS",
        "ROUND",
        "CEIL",
        "FLOOR",
    ),
    *("Aggregate_Sum", "Aggregate_Avg", "Aggregate_Min", "Aggregate_Max"),
)
_EQUALITY = ("=", "!=", "IN", "NOT IN")

_Solution = dict[Identifier, Identifier]
_Disguises = dict[str, dict[Identifier, None]]
"""By the meaning of a term that a rule was shown, the objects that it stood for."""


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
        self._constants: dict[str, dict[Identifier, None]] = {}
        """By their meaning, the values that it matches. It is shown each in its own spelling."""
        self._counted: set[Identifier] = set()
        """The variables that it takes for numbers."""
        with blamed_on(self.name):
            self._template = self._read(text)
        self._wants_amounts = {
            predicate
            for _, path, value in (pattern.terms for pattern in self._patterns)
            if value in self._counted or _is_number(value)
            for predicate, _ in _keys((None, path, None))
        }
        every = [*self._template, *(pattern.terms for pattern in self._patterns)]
        self._variables = sorted({t for terms in every for t in terms if isinstance(t, Variable)})
        # Each solution comes back as a blank node with its bindings, so premises can be found.
        bindings = "; ".join(f"<{_BINDING}{n}> ?{v}" for n, v in enumerate(self._variables))
        start = template_start(text)
        self._text = f"{text[:start]} [] <{_BINDING}> true; {bindings} . {text[start:]}"
        self.writes = [key for terms in self._template for key in _keys(terms)]
        self.reads = [key for pattern in self._patterns for key in _keys(pattern.terms)]

    def apply(self, closure: Closure, believer: Identifier | None) -> None:
        """Add what one run of it concludes."""
        if not any(closure.matching((None, *key)) for key in self.reads):
            return
        found = []
        shown, disguises = self._shown(closure, believer)
        with blamed_on(self.name):
            for solution in self._solutions(shown):
                used = list(self._premises(closure, solution, disguises))
                way = Way(self._step, tuple(dict.fromkeys(premise for _, premise in used)))
                # Oxigraph respells literals, and a conclusion is to have the belief's own.
                given = {term: premise[2] for term, premise in used if term in solution}
                for terms in self._template if way.premises else ():
                    triple = tuple([_bound(term, solution | given) for term in terms])
                    if None not in triple and is_sayable(triple):
                        if terms[2] not in given and str(triple[2]).strip():
                            clean_name(text_of(triple[2]), "a value that it concludes")
                        found.append((triple, way))
        for triple, way in sorted(found, key=repr):
            closure.conclude(triple, way)

    def _read(self, text: str) -> list[tuple[Any, Any, Any]]:
        algebra = algebra_of(text)
        self._walk(algebra.p, absent=False, inner=False)
        for spellings in self._constants.values():
            names = sorted(value for value in spellings if type(value) is URIRef)
            if names and any(type(value) is Literal and not value.datatype for value in spellings):
                problem = f"matches {text_of(names[0])!r} both as text in quotes and as a name"
                raise InputError(problem, fix="Write it one way.")
        template = list(algebra.template or ())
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
            if _is_on_numbers(kind, node):
                self._counted |= variables_in(node)
            if kind == "BGP":
                self._patterns += [_Pattern(t, absent, inner) for t in node.triples]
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
        for value in (value for value in values if type(value) in (Literal, URIRef)):
            # Text in some language is also the same text in none.
            untagged = [Literal(str(value))] if getattr(value, "language", None) else []
            for meaning in map(meaning_of, (value, *untagged)):
                self._constants.setdefault(meaning, {})[value] = None

    def _shown(self, closure: Closure, believer: Identifier | None) -> tuple[bytes, _Disguises]:
        """The mind as N-Triples. SPARQL matches terms, where values are compared by meaning."""
        subjects = {subject for subject, _, _ in closure.triples}
        triples: list[Triple] = [(THIS_MIND, BELIEVER, believer)] if believer else []
        disguises: _Disguises = {}
        for triple in filter(is_sayable, closure.triples):
            subject, predicate, own = triple
            value = as_exported(triple, subjects)
            if not self._wants_amounts.isdisjoint((None, predicate)):
                value = as_amount(value)
            constants = self._constants.get(meaning_of(value), ())
            # Rose is not the rose, where both are spoken of.
            spellings = [c for c in constants if type(c) is Literal or own not in subjects]
            for term in spellings or [value]:
                triples.append((subject, predicate, term))
                if predicate == TYPE:
                    triples.append((subject, OWN_IS, term))
                if term is not own:
                    disguises.setdefault(meaning_of(term), {})[own] = None
        return "".join(map(_line, triples)).encode(), disguises

    def _solutions(self, triples: bytes) -> list[_Solution]:
        solutions: dict[str, _Solution] = {}
        results = BytesIO(_evaluate(self._text, Snapshot([triples])))
        for node, predicate, value, _ in parse_quads(results, "", "ntriples"):
            if predicate.startswith(_BINDING):
                solution = solutions.setdefault(node, {})
                if number := predicate.removeprefix(_BINDING):
                    solution[self._variables[int(number)]] = node_of(value)
        return list(solutions.values())

    def _premises(
        self, closure: Closure, solution: _Solution, disguises: _Disguises
    ) -> Iterator[tuple[Identifier | None, Triple]]:
        """Each with the term of the rule that its object matched, unless it is a link in a path."""
        for terms, absent, inner in self._patterns:
            is_unmatched = any(type(term) is Variable and term not in solution for term in terms)
            if absent or (is_unmatched and not inner):  # An OPTIONAL, or a UNION's other side.
                continue
            subject, predicate, value = (_bound(term, solution) for term in terms)
            others = () if value is None else disguises.get(meaning_of(value), ())
            for end in value, *others:
                for premise in _matches(closure, (subject, predicate, end)):
                    is_end = end is not None and meaning_of(premise[2]) == meaning_of(end)
                    yield terms[2] if is_end else None, premise


def algebra_of(text: str) -> Any:
    """The structure of a CONSTRUCT query. The worker, which can be killed, parses it first."""
    _evaluate(text, Snapshot(()))
    if template_start(text) is None:
        raise InputError("is no CONSTRUCT { ... } WHERE { ... } query")
    literals: list[Identifier] = []

    def numbered(token: Token, term: Term) -> str:
        """A sign stays a sign, as it may be an operator too: `?n -1`."""
        if isinstance(term, str):
            return f"<{node_of(term)}>"
        literals.append(node_of(term))
        number = len(literals) - 1
        return f'"{number}"' if token["string"] else f"{'+' * (token[0][0] in '+-')}{number}"

    def restored(node: Any) -> Any:
        if isinstance(node, CompValue) and node.name == "literal":
            return node.string
        is_numbered = isinstance(node, Literal) and node.datatype != XSD.boolean
        return literals[int(node)] if is_numbered else None

    _, skeleton = with_terms(text, PREFIXES, numbered)
    try:
        query = parseQuery(skeleton)
        query[1] = traverse(query[1], visitPost=restored)
        algebra = translateQuery(query).algebra
    except Exception as error:  # rdflib raises plain exceptions, and pyparsing's.
        raise InputError(f"is not SPARQL 1.1: {error}") from None
    if algebra.datasetClause:
        raise InputError("FROM is refused: a rule reads this world alone, and fetches nothing")
    return algebra


def under_default_base(text: str, iris: Iris) -> str:
    """A rule as a store keeps it, however its BASE and its prefixes add up to the world's."""
    text = rebased(text, iris)

    def spelt(token: Token, term: Term) -> str:
        moved = isinstance(term, str) and rebased(f"<{term}>", iris)
        return moved if moved and moved != f"<{term}>" else token[0]

    with suppress(InputError):  # It will be refused, with a better message.
        return text if iris.base == IRIS.base else "".join(with_terms(text, PREFIXES, spelt))
    return text


def parts_of(node: Any) -> Iterator[Any]:
    """A piece of algebra, and all that is inside it."""
    yield node
    if isinstance(node, dict):
        children = [dict.get(node, key) for key in node if key != "_vars"]
    else:
        children = list(node) if isinstance(node, list | tuple) else []
    for child in children:
        yield from parts_of(child)


def variables_in(node: Any) -> set[Variable]:
    return {part for part in parts_of(node) if isinstance(part, Variable)}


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
    with shared_pool().run(Query(text, seconds=MAX_RULE_SECONDS), snapshot, PREFIXES) as reply:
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
    if kind == "RelationalExpression" and node.op in _EQUALITY:
        sides = [node.expr, *(node.other if isinstance(node.other, list) else [node.other])]
        return sides if any(isinstance(side, Variable) for side in sides) else []
    return []


def _is_on_numbers(kind: str, node: CompValue) -> bool:
    if kind == "RelationalExpression":
        return node.op not in _EQUALITY or any(map(_is_number, _matched_values(kind, node)))
    return kind.startswith(_ON_NUMBERS)


def _is_number(term: Any) -> bool:
    return isinstance(term, Literal) and type(value_in(term)) in (int, float)


def _matches(closure: Closure, pattern: tuple[Any, Any, Any]) -> Iterator[Triple]:
    subject, predicate, value = pattern
    if not isinstance(predicate, Path):
        yield from closure.matching(pattern)
        return
    graph = Tracing(closure)
    for _, _, end in graph.triples((subject, predicate, value if subject is None else None)):
        if value is None or meaning_of(end) == meaning_of(value):
            yield from graph.trail
            if subject is not None and value is not None:
                break


@lru_cache(maxsize=1 << 16)
def _line(triple: Triple) -> str:
    terms = map(term_in, triple)
    return " ".join(f"<{t}>" if isinstance(t, str) else written(t) for t in terms) + " .\n"


def _bound(term: Any, solution: dict[Identifier, Identifier]) -> Any:
    return solution.get(term) if isinstance(term, Variable | BNode) else term


def _keys(terms: Sequence[Any]) -> Iterator[Key]:
    _, predicate, value = (_bound(term, {}) for term in terms)
    if isinstance(predicate, NegatedPath):
        yield None, None
    elif isinstance(predicate, Path):
        parts = vars(predicate)
        for part in parts.get("args") or [parts.get("arg") or parts["path"]]:
            yield from _keys((None, part, None))
    else:
        yield key_in(predicate, None if _is_number(value) else value)  # It may be an amount.
