"""Where a query that Oxigraph could not parse goes wrong, in plain words.

Oxigraph names the furthest place that it tried, and what it would have taken there. For a missing
`;` that is "expected OPTIONAL", some way past the fault. So the common slips are sought here.
"""

import re
from collections.abc import Iterator
from itertools import chain, takewhile

from tom_graph.reasoning.sparql.terms import Token, tokens_in

_Fault = tuple[int, str]
"""An offset in the text, and what is wrong there."""

_REPORT = re.compile(r"error at (\d+):(\d+): (.*)", re.DOTALL)
_ONE_KEYWORD = re.compile(r"expected ([A-Z]+)")
_CLOSED_STRING = re.compile(r"""(?s)("{3}|'{3}).*\1|(["'])(?:(?!\2)[^\\\n]|\\.)*\2""")
_CLOSERS = {"{": "}", "(": ")", "[": "]"}
_FORMS = "select", "ask", "construct", "describe", "prefix", "base", "version"
_TERMS = "variable", "iri", "string", "number"
_WANTED_AFTER = {"{": 3, "}": 3, ".": 3, ";": 2, ",": 1}
"""How many terms then make up a triple."""
_LONGEST = 200


def in_plain_words(message: str, text: str) -> str:
    """Any message but one of syntax is only put on one short line."""
    report = _REPORT.match(message)
    if not report:
        message = " ".join(message.split())
        return message if len(message) <= _LONGEST else message[:_LONGEST] + "…"
    lines, tokens = text.split("\n"), list(tokens_in(text))
    reached = sum(len(line) + 1 for line in lines[: int(report[1]) - 1]) + int(report[2]) - 1
    slips = chain(_unpaired(tokens), _broken_triples(tokens, reached))
    offset, problem = next(slips, None) or _reported(report[3], tokens, reached)
    line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
    return f"line {line}, column {column}: {problem}"


def _unpaired(tokens: list[Token]) -> Iterator[_Fault]:
    opened: list[Token] = []
    for token in tokens:
        if token.lastgroup == "string" and not _CLOSED_STRING.match(token[0]):
            yield token.start(), "this quotation is never closed"
            return
        if token[0] in _CLOSERS:
            opened.append(token)
        elif token[0] in _CLOSERS.values():
            if not opened:
                yield token.start(), f"this `{token[0]}` closes nothing"
                return
            if _CLOSERS[opened[-1][0]] != token[0]:
                break
            opened.pop()
    if opened:
        mark = opened[-1][0]
        yield (
            opened[-1].start(),
            f"this `{mark}` is never closed, so a `{_CLOSERS[mark]}` is missing",
        )


def _broken_triples(tokens: list[Token], reached: int) -> Iterator[_Fault]:
    """The first triple with a term too many or too few. It gives up on all but plain patterns."""
    wanted: int | None = None
    has_begun, brackets, is_data = False, 0, False
    for before, token in zip([None, *tokens], tokens, strict=False):
        word = token[0].lower()
        brackets += (word in ("(", "[")) - (word in (")", "]"))
        is_data = word == "values" or (is_data and word != "}")
        if token.start() > reached:
            return
        if brackets or is_data:
            wanted = None
        elif word in _WANTED_AFTER:
            if wanted and has_begun and before:
                yield before.start(), "this triple lacks a subject, a predicate or an object"
                return
            wanted, has_begun = _WANTED_AFTER[word], False
        elif wanted is not None and (token.lastgroup in _TERMS or word == "a"):
            if wanted == 0 and before:
                yield before.start(), f"a `.` or a `;` is missing after `{before[0][:40]}`"
                return
            wanted, has_begun = wanted - 1, True
        elif wanted is not None and word in ("/", "|"):
            wanted += 1
        elif word not in ("*", "+", "?", "^"):
            wanted = None


def _reported(expected: str, tokens: list[Token], reached: int) -> _Fault:
    if not tokens or tokens[0][0].lower() not in _FORMS:
        start = tokens[0].start() if tokens else 0
        return start, "a query begins with SELECT, ASK, CONSTRUCT, DESCRIBE or PREFIX"
    if "variable that is unbound" in expected:
        select = next((each for each in tokens if each[0].lower() == "select"), tokens[0])
        return select.start(), "beside an aggregate, each selected variable must be in GROUP BY"
    head = takewhile(lambda token: token[0] not in ("{", "("), tokens)
    if comma := next((token for token in head if token[0] == ","), None):
        return comma.start(), "variables are parted by spaces, not by commas"
    if keyword := _ONE_KEYWORD.fullmatch(expected):  # It reads that many letters, then compares.
        reached -= len(keyword[1])
    passed = [token for token in tokens if token.start() <= reached] or tokens[:1]
    names = [token for token in passed if token.lastgroup == "iri" and token.start() < reached]
    if "Prefix not found" in expected and names:
        prefix = names[-1][0].partition(":")[0][:40]
        return names[-1].start(), f"the prefix `{prefix}:` is not declared"
    return passed[-1].start(), f"it cannot be read at `{passed[-1][0][:40]}`, or just before"
