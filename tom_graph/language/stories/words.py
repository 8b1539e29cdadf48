"""Cuts text into words, and into the pieces that full stops and line ends mark off."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import normalize

Words = tuple[str, ...]

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u2018\u2019\u02bc", "'")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u3002\u2026", ".")
    | dict.fromkeys("\ufeff\u200b", "")
    | {"\uff1f": "?", "\uff0c": ","}
)
_LINE_END = re.compile(r"\r\n?|\n")
_COMMENT = re.compile(r"\s*#+(\s|$)")
_NUMBERING = re.compile(r"\s*(?:\d+[.):]?|[-*\u2022])\s+(?!minutes?\b)")
_LETTER = r'[^\s,;:.!?()"]'
_WORD = re.compile(
    rf'"[^"]+"|(?:Mrs?|Ms|Dr|Prof|St)\.|{_LETTER}+(?:(?:\.(?=[a-z\d])|:(?=\d)){_LETTER}+)*|\S'
)
_SPELT_OUT = {
    "&": ("and",),
    "won't": ("will", "not"),
    "where's": ("where", "is"),
    "what's": ("what", "is"),
    **{f"{verb}n't": (verb, "not") for verb in ("is", "are", "was", "were", "do", "does", "did")},
}


class Piece(NamedTuple):
    """A sentence, or as much of one as stands on one line."""

    line: int
    words: Words
    stop: str
    """The mark that ended it; empty if the line did."""
    detached: bool
    """A number, a bullet or an empty line comes before it, so it continues nothing."""


def pieces_of(text: str) -> Iterator[Piece]:
    detached = True
    for number, line in enumerate(_LINE_END.split(_plain(text)), 1):
        if not line.strip() or _COMMENT.match(line):
            detached = True
            continue
        position = 0
        while position < len(line):
            if numbering := _NUMBERING.match(line, position):
                position, detached = numbering.end(), True
            words, stop, position = _up_to_a_stop(line, position)
            if words:
                yield Piece(number, words, stop, detached)
            detached = bool(stop) or (detached and not words)


def words_of(text: str) -> Words:
    """Every word and mark of a text."""
    return tuple(word for found in _WORD.findall(_plain(text)) for word in _spelt_out(found))


def text_of(words: Words) -> str:
    return " ".join(words).replace(" ,", ",")


def _plain(text: str) -> str:
    return normalize("NFC", text.translate(_TYPOGRAPHY))


def _up_to_a_stop(line: str, position: int) -> tuple[Words, str, int]:
    words: list[str] = []
    for found in _WORD.finditer(line, position):
        if found[0] in (".", "!", "?"):
            return tuple(words), found[0], found.end()
        words += _spelt_out(found[0])
        if _ends_in_speech(found):
            return tuple(words), ".", found.end()
    return tuple(words), "", len(line)


def _ends_in_speech(word: re.Match[str]) -> bool:
    """A quoted sentence has its full stop inside. A name is shorter, or the text runs on."""
    if not word[0].endswith(('."', '!"')) or word[0].count(" ") < 2:
        return False
    following = _WORD.search(word.string, word.end())
    return not following or not (following[0][0].islower() or following[0] in ",;")


def _spelt_out(word: str) -> Words:
    return _SPELT_OUT.get(word.lower(), (word,))
