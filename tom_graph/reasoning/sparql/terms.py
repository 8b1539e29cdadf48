"""The IRIs and literals in a query's text, as Oxigraph reads them.

Oxigraph evaluates a rule, but shows nothing of its structure, for which rdflib is asked. The two
read prefixes, bases and numbers differently, so rdflib is never given a term as it was written.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from io import BytesIO
from itertools import pairwise

from tom_graph.formats.rdf.parsing import parse_quads
from tom_graph.formats.rdf.terms import Term

Token = re.Match[str]

# `?a<5&&?b>3` holds no IRI.
_IRI = r"<(?![?$])(?:(?!&&)[^<>\"{}|^`\x00-\x20])*+>"
_LETTER = r"(?:[\w-]|[^\x00-\x7f])"
_LOCAL = rf"(?:{_LETTER}|[:%]|\\.)"
_NAME = rf"(?:[^\W\d_](?:\.*+{_LETTER})*+)?:(?:{_LOCAL}(?:\.*+{_LOCAL})*+)?"
_STRING = "|".join(
    [
        *(rf"{q * 3}(?:[^{q}\\]|\\.|{q}(?!{q * 2}))*+(?:{q * 3})?" for q in "\"'"),
        *(rf"{q}(?:[^{q}\\]|\\.)*+{q}?" for q in "\"'"),
    ]
)
_TOKEN = re.compile(
    rf"""(?P<comment>\#[^\r\n]*+)
      | (?P<string>(?:{_STRING})(?:\s*+@[A-Za-z0-9-]++|\s*+\^\^\s*+(?:{_IRI}|{_NAME}))?)
      | (?P<variable>[?$](?:\w|[^\x00-\x7f])++|_:{_LETTER}++)
      | (?P<iri>{_IRI}|{_NAME})
      | (?P<number>[+-]?(?:(?:\d++\.?\d*+|\.\d++)[eE][+-]?\d+|\d*\.\d+|\d+))
      | (?P<word>\w(?:\.*+{_LETTER})*+)
      | [<>!]=|&&|\|\||\S""",
    re.VERBOSE | re.DOTALL,
)
_PROLOGUE = ("prefix", "base", "version")


def tokens_in(text: str) -> Iterator[Token]:
    """Any text is read in linear time, since a stranger's query is read before it is parsed."""
    return (token for token in _TOKEN.finditer(text) if token.lastgroup != "comment")


def template_start(text: str) -> int | None:
    """Just inside the brace of `CONSTRUCT {`; None for any other query."""
    match [*_after_prologue(text)][:2]:
        case [form, brace] if form[0].lower() == "construct" and brace[0] == "{":
            return brace.end()
    return None


def with_terms(
    text: str, prefixes: Mapping[str, str], spell: Callable[[Token, Term], str]
) -> tuple[str, str]:
    """The prologue, and the rest with each IRI and literal as `spell` has it."""
    tokens = list(_after_prologue(text))
    start = tokens[0].start() if tokens else len(text)
    constants = [token for token in tokens if token.lastgroup in ("string", "iri", "number")]
    # Turtle has the same prologue and the same terms.
    declared = "".join(f"PREFIX {prefix}: <{iri}>\n" for prefix, iri in prefixes.items())
    turtle = declared + text[:start] + "".join(f"\n[] a {token[0]} ." for token in constants)
    quads = parse_quads(BytesIO(turtle.encode(errors="surrogatepass")), "query", "turtle")
    pieces: list[str] = []
    end = start
    for token, quad in zip(constants, quads, strict=True):
        pieces += text[end : token.start()], spell(token, quad.object)
        end = token.end()
    return text[:start], "".join(pieces) + text[end:]


def with_now(text: str, time: str) -> str:
    """With a literal for each call of `NOW`. Its brackets go round that."""
    tokens = list(tokens_in(text))
    for word, bracket in reversed(list(pairwise(tokens))):
        if word[0].lower() == "now":
            text = f"{text[: word.start()]}({time}{text[bracket.end() :]}"
    return text


def _after_prologue(text: str) -> Iterator[Token]:
    tokens = tokens_in(text)
    for token in tokens:
        if token.lastgroup == "word" and token[0].lower() not in _PROLOGUE:
            yield token
            yield from tokens
