"""A query's triple patterns, clauses and groups, as far as its tokens show them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import count
from typing import NamedTuple

from tom_graph.reasoning.sparql.tokens import Token

_TERMS = "iri", "variable", "string", "number"
TESTS = "FILTER", "HAVING"
_KEYWORDS = *TESTS, "BIND", "VALUES", "SELECT", "ORDER", "GROUP"
_DEPENDING = "OPTIONAL", "MINUS", "EXISTS"
_AMONG_PATTERNS = *_DEPENDING, "UNION", "FILTER", "NOT", "BIND"
_END = Token("mark", "}")
_FILTER = Token("word", "FILTER")
_UNION = Token("word", "UNION")


class Triple(NamedTuple):
    subject: Token
    path: list[Token]
    object: Token
    graph: Token | None = None


class Clause(NamedTuple):
    """An expression in its brackets, or a table of values."""

    keyword: str
    tokens: list[Token]
    is_whole: bool = False
    """It is all that a `FILTER` tests, and not the arguments of a function."""


class Bearing(Enum):
    """How a group's solutions meet those of the group around it."""

    JOINED = auto()
    BRANCH = auto()
    """Of a `UNION`."""
    DEPENDENT = auto()
    """It is tried on the solutions of what stands before it, which need not match it."""
    QUERY = auto()
    """A whole query or a subquery, whose solutions may be counted or cut short."""
    TEMPLATE = auto()


@dataclass
class Group:
    bearing: Bearing
    parts: list["Triple | Clause | Group"] = field(default_factory=list)


class Outline:
    """Brackets that nest too deep raise `RecursionError`."""

    def __init__(self, tokens: list[Token]) -> None:
        self.triples: list[Triple] = []
        self.clauses: list[Clause] = []
        self.graphs: set[Token] = set()
        self.is_complete = True
        """Not if the query could see anything but through its triples: by a list, by `DESCRIBE`,
        or by a `GRAPH` that need match nothing."""
        self._tokens = tokens
        self._at = 0
        self._blanks = count()
        self.query = self._group(Bearing.QUERY, None)

    def fresh(self) -> Token:
        """A variable that the query does not have."""
        return Token("variable", f"[{next(self._blanks)}")

    def steps(self, triple: Triple) -> list[Triple] | None:
        """Each with a predicate, and perhaps a mark of repetition. None if its path forks."""
        subject, path, last, graph = triple
        if len(path) == 1:
            return [triple]
        if any(token.kind == "mark" and token.text in "|(!" for token in path):
            return None
        steps, ends = [], [n for n, token in enumerate(path) if token == ("mark", "/")]
        for start, end in zip([-1, *ends], [*ends, len(path)], strict=True):
            value, step = last if end == len(path) else self.fresh(), path[start + 1 : end]
            if step[0] == ("mark", "^"):
                steps.append(Triple(value, step[1:], subject, graph))
            else:
                steps.append(Triple(subject, step, value, graph))
            subject = value
        return steps

    def _peek(self, ahead: int = 0) -> Token:
        at = self._at + ahead
        return self._tokens[at] if 0 <= at < len(self._tokens) else _END

    def _next(self) -> Token:
        token = self._peek()
        self._at += 1
        return token

    def _takes(self, *marks: str) -> bool:
        kind, text = self._peek()
        is_next = kind == "mark" and text in marks
        self._at += is_next
        return is_next

    def _group(self, bearing: Bearing, graph: Token | None) -> Group:
        is_query = bearing is Bearing.QUERY or self._peek() == ("word", "SELECT")
        group, keyword, inner = Group(Bearing.QUERY if is_query else bearing), "", graph
        self.is_complete &= not (is_query and graph)
        while not self._takes("}"):
            last, token, is_known = self._peek(-1), self._peek(), True
            if self._takes("{"):
                group.parts.append(self._inner_group(last, inner))
                keyword, inner = "", graph
            elif self._takes("("):
                is_known = last.kind == "word" or self._peek(-3) == _FILTER
                tokens = self._expression(group, graph)
                self._add(group, Clause(keyword, tokens, is_whole=last == _FILTER))
            elif token == ("word", "GRAPH"):
                self._next()
                self.graphs.add(inner := self._next())
                first = self._peek(1)
                self.is_complete &= first.kind in ("iri", "variable") or first == ("mark", "[")
            elif token == ("word", "VALUES"):
                start = self._at
                while not self._takes("}"):
                    self._next()
                self._add(group, Clause("VALUES", self._tokens[start : self._at]))
            elif token.kind == "word":
                keyword = word if (word := self._next().text) in _KEYWORDS else keyword
                is_known = word in _AMONG_PATTERNS or last == _FILTER
                self.is_complete &= word != "DESCRIBE"
            elif is_query or last == _FILTER:  # A projection, a dataset, a limit or a function.
                self._next()
            elif subject := self._term(group, graph):
                is_known = self._properties(subject, group, graph) or token.kind == "mark"
            else:
                is_known = self._next() == ("mark", ".")
            self.is_complete &= is_known or is_query
        return group

    def _inner_group(self, last: Token, graph: Token | None) -> Group:
        if last == ("word", "CONSTRUCT"):
            return self._group(Bearing.TEMPLATE, graph)
        group = self._group(Bearing.JOINED, graph)
        if group.bearing is Bearing.QUERY:
            return group
        if last.kind == "word" and last.text in _DEPENDING:
            group.bearing = Bearing.DEPENDENT
        elif _UNION in (last, self._peek()):
            group.bearing = Bearing.BRANCH
        return group

    def _add(self, group: Group, clause: Clause) -> None:
        self.clauses.append(clause)
        group.parts.append(clause)

    def _expression(self, group: Group, graph: Token | None) -> list[Token]:
        tokens, open_brackets = [Token("mark", "(")], 1
        while open_brackets and self._peek() != _END:
            if self._takes("{"):
                group.parts.append(self._group(Bearing.DEPENDENT, graph))
            else:
                tokens.append(token := self._next())
                open_brackets += (token == ("mark", "(")) - (token == ("mark", ")"))
        return tokens

    def _term(self, group: Group, graph: Token | None) -> Token | None:
        token = self._peek()
        if self._takes("["):
            self._properties(blank := self.fresh(), group, graph)
            self.is_complete &= self._takes("]")
            return blank
        is_truth = token.kind == "word" and token.text in ("TRUE", "FALSE")
        return self._next() if token.kind in _TERMS or is_truth else None

    def _properties(self, subject: Token, group: Group, graph: Token | None) -> bool:
        """Whether there were any."""
        before = len(self.triples)
        for path in self._paths():
            while value := self._term(group, graph):
                self.triples.append(triple := Triple(subject, path, value, graph))
                group.parts.append(triple)
                if not self._takes(","):
                    break
            self.is_complete &= value is not None
        return len(self.triples) > before

    def _paths(self) -> Iterator[list[Token]]:
        while path := self._path():
            yield path
            if not self._takes(";"):
                return

    def _path(self) -> list[Token]:
        start = self._at
        while True:
            while self._takes("^", "!", "("):
                pass
            if self._peek().kind not in ("iri", "variable") and self._peek() != ("word", "A"):
                self.is_complete &= self._at == start
                return []
            self._next()
            while self._takes("*", "+", "?", ")"):
                pass
            if not self._takes("/", "|"):
                return self._tokens[start : self._at]


@dataclass
class Reading:
    """A query's tokens, with its outline for whoever needs that much."""

    tokens: list[Token]

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.tokens)
