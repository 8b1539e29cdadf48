"""How deep the minds are that a query looks for without naming them.

Minds nest without end, so a graph holds them only down to some depth. A query that describes a
deeper one, by its depth, its chain, its label or its relation to another, would find nothing.
"""

from collections import defaultdict
from collections.abc import Iterator

from tom_graph.formats.iris import TOM, chain_in
from tom_graph.formats.rdf.terms import RDF, RDFS
from tom_graph.reasoning.sparql.outline import TESTS, Clause, Outline, Reading, Triple
from tom_graph.reasoning.sparql.tokens import Token
from tom_graph.values.limits import MAX_CHAIN_LENGTH

_DEPTH = f"{TOM}depth"
_LABEL = f"{RDFS}label"
_MEMBER = f"{RDF}_"
_ONE_LESS = f"{TOM}modelOf", f"{TOM}imaginedIn"
_MOST_RELATIONS = 100
_MOST_TOKENS_READ = 1_000_000

_MIRRORED = {"=": "=", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
_ONE_STRING = ["string", "mark"]
_APART = {"(", ")", "&&", "||", ","}


class _UnboundedError(Exception):
    """The query wants nested minds, and sets no bound that can be read from it."""


def depth_sought(reading: Reading) -> int | None:
    """0 if it looks for no depth in particular, and None if for any."""
    if not any(map(_is_telling, reading.tokens)):
        return 0
    try:
        return _Search(reading.outline).depth()
    except (_UnboundedError, RecursionError):
        return None


def _is_telling(token: Token) -> bool:
    kind, text = token
    if kind == "iri":
        return text in _ONE_LESS or text == _DEPTH or text.startswith(_MEMBER)
    return _makes_an_iri(token) if kind == "word" else kind == "string" and " > " in text


def _makes_an_iri(token: Token) -> bool:
    return token in (("word", "IRI"), ("word", "URI"))


class _Search:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._clauses: defaultdict[Token, list[Clause]] = defaultdict(list)
        for clause in outline.clauses:
            for variable in {token for token in clause.tokens if token.kind == "variable"}:
                self._clauses[variable].append(clause)
        self._work = 0

    def depth(self) -> int:
        # The default graph alone describes minds.
        patterns = (triple for triple in self._outline.triples if triple.graph is None)
        triples = [step for triple in patterns for step in self._single_steps(triple)]
        telling = [each for each in triples if _is_telling(each.path[0])]
        minds = self._outline.graphs.union(each.subject for each in telling)
        if any(map(self._is_put_together, minds)):
            raise _UnboundedError
        sought: defaultdict[Token, int] = defaultdict(int)
        for subject, predicate, value in {(s, path[0].text, o) for s, path, o, _ in triples}:
            if subject.kind == "variable" and (depth := self._described(predicate, value)):
                sought[subject] = max(sought[subject], depth)
        self._relate([each for each in triples if each.path[0].text in _ONE_LESS], sought)
        return max(sought.values(), default=0)

    def _single_steps(self, triple: Triple) -> list[Triple]:
        if steps := self._outline.steps(triple):
            return steps
        if any(token.text in _ONE_LESS for token in triple.path):
            raise _UnboundedError
        return [triple._replace(path=[each]) for each in triple.path if each.kind == "iri"]

    def _described(self, predicate: str, value: Token) -> int:
        if predicate == _DEPTH:
            return _number(value) if value.kind == "number" else self._admitted(value)
        if predicate == _LABEL:
            labels = (each.text for each in self._given(value) if each.kind == "string")
            return max((label.count(" > ") + 1 for label in labels), default=0)
        _, member, position = predicate.partition(_MEMBER)
        return _number(Token("number", position)) if member and position.isdecimal() else 0

    def _relate(self, relations: list[Triple], sought: defaultdict[Token, int]) -> None:
        """The subject of each is one deeper than its object."""
        if len(relations) > _MOST_RELATIONS:
            raise _UnboundedError
        named = {
            end: self._named(end) for outer, _, inner, _ in relations for end in (outer, inner)
        }
        is_fixed = {end: bool(named[end] or sought[end]) for end in named}
        for _ in relations:
            for outer, path, inner, _ in relations:
                repeats = path[-1].text in ("*", "+")
                if repeats and not is_fixed[outer]:
                    raise _UnboundedError
                if not (named[outer] or repeats):
                    sought[outer] = max(sought[outer], max(named[inner], sought[inner]) + 1)
                elif not named[inner]:
                    sought[inner] = max(sought[inner], named[outer] - 1)

    def _given(self, term: Token) -> list[Token]:
        """A constant, or whatever a variable may be set to or compared with."""
        return [term, *(token for clause in self._clauses_of(term) for token in clause.tokens)]

    def _clauses_of(self, term: Token) -> list[Clause]:
        """Many variables can share a long clause, and a stranger's query must not take long."""
        self._work += sum(len(clause.tokens) for clause in self._clauses[term])
        if self._work > _MOST_TOKENS_READ:
            raise _UnboundedError
        return self._clauses[term]

    def _named(self, term: Token) -> int:
        iris = (token.text for token in self._given(term) if token.kind in ("iri", "string"))
        return max((len(chain_in(iri) or ()) for iri in iris), default=0)

    def _is_put_together(self, mind: Token) -> bool:
        return any(
            _makes_an_iri(token) and [each.kind for each in tokens[n + 2 : n + 4]] != _ONE_STRING
            for keyword, tokens, _ in self._clauses_of(mind)
            if keyword in TESTS or tokens[-2:-1] == [mind]
            for n, token in enumerate(tokens)
        )

    def _admitted(self, variable: Token) -> int:
        """The greatest value that the query asks for in a variable."""
        least, greatest = 0, 0
        for keyword, tokens, _ in self._clauses_of(variable):
            if keyword == "VALUES" or tokens[2:-1] == [("word", "AS"), variable]:
                numbers = [_number(each) for each in tokens if each.kind == "number"]
                if not numbers:
                    raise _UnboundedError
                greatest = max(greatest, *numbers)
            elif keyword in TESTS:
                for sign, number in _comparisons(tokens, variable):
                    if sign in (">", ">="):
                        least = max(least, number + (sign == ">"))
                    elif sign != "!=":
                        greatest = max(greatest, number - (sign == "<"))
            elif tokens[-3:-1] == [("word", "AS"), variable] or self._is_tested(tokens):
                raise _UnboundedError
        if least > max(greatest, 1):  # At least 1 only leaves reality out.
            raise _UnboundedError
        return greatest

    def _is_tested(self, binding: list[Token]) -> bool:
        is_binding = binding[-3:-2] == [("word", "AS")]
        return is_binding and any(each.keyword in TESTS for each in self._clauses_of(binding[-2]))


def _comparisons(tokens: list[Token], variable: Token) -> Iterator[tuple[str, int]]:
    """Those of the variable with a number. Any other use of it sets no bound."""
    if ("mark", "!") in tokens:
        raise _UnboundedError
    padded = [Token("mark", "(")] * 3 + tokens + [Token("mark", ")")] * 3
    for at in (n for n, token in enumerate(padded) if token == variable):
        start, number, sign, _, *after = padded[at - 3 : at + 4]
        if sign.text in _APART and after[0] == ("word", "IN"):
            listed = padded[at + 3 : padded.index(Token("mark", ")"), at)]
            yield from (("=", _number(each)) for each in listed if each != ("mark", ","))
        elif sign.text in _APART and after[0].text in _MIRRORED and after[2].text in _APART:
            yield after[0].text, _number(after[1])
        elif start.text in _APART and sign.text in _MIRRORED and after[0].text in _APART:
            yield _MIRRORED[sign.text], _number(number)
        else:
            raise _UnboundedError


def _number(token: Token) -> int:
    if token.kind != "number":
        raise _UnboundedError
    return int(min(max(float(token.text), -1), MAX_CHAIN_LENGTH + 1))
