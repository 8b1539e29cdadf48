"""Cutting a text into passages that a model can read, and finding a quote in one."""

import re
from collections.abc import Iterator

from tom_graph.formats.json_values import as_text
from tom_graph.values.errors import InputError, LimitError
from tom_graph.values.limits import MAX_PASSAGE_LENGTH, MAX_TEXT_LENGTH

_SENTENCE_END = re.compile(r"[.!?]['\"\u2019”)]*\s|[。\uff01\uff1f]")
# The best place to cut comes first: a paragraph's end, a sentence's, a line's, a word's.
_BREAKS = re.compile(r"\n\s*\n"), _SENTENCE_END, re.compile(r"\n"), re.compile(r"\s")
_WORD = re.compile(r"[^\W_]+")


def text_within(text: object, limit: int, field: str) -> str:
    if isinstance(text, str) and len(text) > limit:
        problem = f"is longer than the {limit:,} characters that a model is given"
        raise LimitError(problem, field=field, fix="Give it in parts.")
    return as_text(text, field)


def passages_of(text: object) -> list[str]:
    """Those without a word are left out."""
    rest, passages = text_within(text, MAX_TEXT_LENGTH, "text").strip(), []
    while len(rest) > MAX_PASSAGE_LENGTH:
        cuts = (
            [
                found.end()
                for found in each.finditer(rest, MAX_PASSAGE_LENGTH // 2, MAX_PASSAGE_LENGTH)
            ]
            for each in _BREAKS
        )
        end = next(filter(None, cuts), [MAX_PASSAGE_LENGTH])[-1]
        passages.append(rest[:end].rstrip())
        rest = rest[end:].lstrip()
    return list(filter(_WORD.search, [*passages, rest]))


def span_of(quote: object, passage: str) -> str:
    """The passage's own characters.

    A model may have tidied the case and the punctuation, or skipped words: from "Nora hid it and
    left" it quotes "Nora left". Then it is the shortest part of a sentence that has all its words.
    """
    if isinstance(quote, str) and (words := [each.casefold() for each in _WORD.findall(quote)]):
        if (quote := quote.strip()) in passage:
            return quote
        if span := min(_spans_with(words, passage), key=len, default=None):
            return span
    fix = "Copy the words that state it from the text, or leave the item out."
    raise InputError("is not in the text", field="quote", value=quote, fix=fix)


def _spans_with(words: list[str], passage: str) -> Iterator[str]:
    own = [(found[0].casefold(), *found.span()) for found in _WORD.finditer(passage)]
    for first in (number for number, (word, _, _) in enumerate(own) if word == words[0]):
        matched = 0
        for last in range(first, len(own)):
            matched += own[last][0] == words[matched]
            if matched == len(words):
                span = passage[own[first][1] : own[last][2]]
                if last - first < matched or not (_SENTENCE_END.search(span) or "\n" in span):
                    yield span
                break
