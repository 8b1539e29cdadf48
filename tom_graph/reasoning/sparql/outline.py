"""A query's triple patterns and clauses, as far as its tokens show them."""

from itertools import count
from typing import NamedTuple

from tom_graph.reasoning.sparql.tokens import Token

_TERMS = "iri", "variable", "string", "number"
TESTS = "FILTER", "HAVING"
_KEYWORDS = *TESTS, "BIND", "VALUES", "SELECT", "ORDER", "GROUP"


class Triple(NamedTuple):
    subject: Token
    path: list[Token]
    object: Token


class Clause(NamedTuple):
    """An expression in its brackets, or a table of values."""

    keyword: str
    tokens: list[Token]


class Outline:
    """Brackets that nest too deep raise `RecursionError`."""

    def __init__(self, tokens: list[Token]) -> None:
        self.triples: list[Triple] = []
        """The patterns on the default graph, which alone describes minds."""
        self.in_graphs: list[Triple] = []
        self.is_complete = True
        """Not if it has a pattern that is left out, such as one with a list."""
        self.clauses: list[Clause] = []
        self.graphs: set[Token] = set()
        self._tokens = tokens
        self._at = 0
        self._blanks = count()
        self._group(is_default=True)

    def _peek(self) -> Token:
        return self._tokens[self._at] if self._at < len(self._tokens) else Token("mark", "}")

    def _next(self) -> Token:
        token = self._peek()
        self._at += 1
        return token

    def _takes(self, *marks: str) -> bool:
        is_next = self._peek().kind == "mark" and self._peek().text in marks
        self._at += is_next
        return is_next

    def _group(self, *, is_default: bool) -> None:
        keyword, is_inner_default = "", is_default
        while not self._takes("}"):
            token = self._peek()
            if self._takes("{"):
                self._group(is_default=is_inner_default)
                keyword, is_inner_default = "", is_default
            elif self._takes("("):
                self.clauses.append(Clause(keyword, self._expression(is_default)))
            elif token == ("word", "GRAPH"):
                self._next()
                self.graphs.add(self._next())
                is_inner_default = False
            elif token == ("word", "VALUES"):
                start = self._at
                while not self._takes("}"):
                    self._next()
                self.clauses.append(Clause("VALUES", self._tokens[start : self._at]))
            elif token.kind == "word":
                keyword = word if (word := self._next().text) in _KEYWORDS else keyword
            elif keyword in ("SELECT", "ORDER", "GROUP"):
                self._next()
            elif subject := self._term(is_default):
                if not (token.kind == "iri" and keyword in TESTS and self._peek().text == "("):
                    self._properties(subject, is_default)
            else:
                self._next()

    def _expression(self, is_default: bool) -> list[Token]:
        tokens, open_brackets = [Token("mark", "(")], 1
        while open_brackets and self._peek() != ("mark", "}"):
            if self._takes("{"):
                self._group(is_default=is_default)
            else:
                tokens.append(token := self._next())
                open_brackets += (token == ("mark", "(")) - (token == ("mark", ")"))
        return tokens

    def _term(self, is_default: bool) -> Token | None:
        token = self._peek()
        if self._takes("["):
            self._properties(blank := Token("variable", f"[{next(self._blanks)}"), is_default)
            self._takes("]")
            return blank
        is_truth = token.kind == "word" and token.text in ("TRUE", "FALSE")
        return self._next() if token.kind in _TERMS or is_truth else None

    def _properties(self, subject: Token, is_default: bool) -> None:
        while path := self._path():
            while value := self._term(is_default):
                (self.triples if is_default else self.in_graphs).append(
                    Triple(subject, path, value)
                )
                if not self._takes(","):
                    break
            self.is_complete &= value is not None
            if not self._takes(";"):
                return

    def _path(self) -> list[Token]:
        start = self._at
        while True:
            while self._takes("^", "!", "("):
                pass
            if self._peek().kind not in ("iri", "variable") and self._peek() != ("word", "A"):
                return []
            self._next()
            while self._takes("*", "+", "?", ")"):
                pass
            if not self._takes("/", "|"):
                return self._tokens[start : self._at]
