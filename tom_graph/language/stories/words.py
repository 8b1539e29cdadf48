"""Cuts text into words and sentences, and says which runs of words can be a name.

The grammar has no dictionary, so a name that took any words would swallow what it cannot read:
"Sally almost left" would be about somebody called "Sally almost". These rules refuse such names.
A name in double quotes is exempt from them.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import category, normalize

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


MAX_NAME_WORDS = 12


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


POSSESSIVES = _set("his her their its")
AGENT_PRONOUNS = _set("she he they")
THING_PRONOUNS = _set("it them")
_ARTICLES = _set("the a an") | POSSESSIVES
_LINKS = _set(
    """and in into inside on onto at to from with within for by under over behind beside near
    through between above below beneath around across toward towards about against during"""
)
_NEVER = (
    AGENT_PRONOUNS
    | THING_PRONOUNS
    | _set(
        """i we you me us him my our your herself himself themselves this that these those there
        here which who whom whose what where when why how while whilst before after until since
        because if unless although though but or nor so as than then also not no never neither
        either both all each every some any another nobody everybody everyone somebody someone
        anybody anyone nothing everything something is are was were be been being am has have had
        do does did would could should might must shall cannot can't without except again now
        still just only almost already always often sometimes soon later once twice maybe perhaps
        yesterday today tomorrow tonight meanwhile afterwards together alone instead too out"""
    )
)
_VERBS = _set(
    """entered enters left exited went goes came comes moved puts put took takes told tells said
    says think thinks thought believe believes knew know knows saw sees looks searches likes loves
    hates got gets gave gives hid hides ran will may"""
)
_NEVER_LAST = _set("of back away outside up down off first last next early late fast unseen")
_NOUNS_LIKE_VERBS = _set(
    """building painting drawing string earring clothing stocking ceiling landing swing spring
    dressing pudding meeting wedding training briefing morning evening recording opening parking
    jelly family butterfly assembly supply dolly speed"""
)
_ADJECTIVES = _set(
    """small large big little tiny huge old new antique vintage heavy light long short tall thin
    thick round square soft shiny rusty dusty worn rare portable wooden red green blue yellow black
    white brown grey gray"""
)
_PARTICLES = _set("van von de del della der den di da dos du la le al el bin bint ibn ben of")


class Mention(NamedTuple):
    """A name, and the article that stood before it."""

    name: str
    article: str = ""


Found = Iterator[tuple[int, Mention]]
"""Each name that can start at some word, with the position after it."""


def is_grammar_word(word: str) -> bool:
    return word == "," or any(word in words for words in (_NEVER, _LINKS, _ARTICLES, _VERBS))


def thing_names(words: Words, start: int) -> Found:
    return _names(words, start, loose=False)


def loose_names(words: Words, start: int) -> Found:
    """Names that may hold prepositions and commas: "changes in police protocol"."""
    return _names(words, start, loose=True)


def agent_names(words: Words, start: int) -> Found:
    """One word, capitalised words, or a description after an article."""
    for end, mention in thing_names(words, start):
        if mention.name not in THING_PRONOUNS and (
            mention.article or end == start + 1 or _is_proper(words[start:end])
        ):
            yield end, mention


def _is_proper(words: Words) -> bool:
    return not any(word.islower() and word not in _PARTICLES for word in words)


def _names(words: Words, start: int, loose: bool) -> Found:
    if start >= len(words):
        return
    first = words[start].lower()
    if first in AGENT_PRONOUNS or first in THING_PRONOUNS:
        yield start + 1, Mention(first)
        return
    if words[start] == "A":
        yield start + 1, Mention("A")
    article = first if first in _ARTICLES else ""
    start += bool(article)
    if start < len(words) and words[start].startswith('"'):
        if quoted := words[start][1:-1].strip():
            yield start + 1, Mention(quoted, article)
        return
    for end in range(start + 1, min(start + MAX_NAME_WORDS, len(words)) + 1):
        name = words[start:end]
        if not _can_follow(name[:-1], name[-1], loose):
            return
        if _is_complete(name, article, loose):
            yield end, Mention(text_of(name), article)


def _can_follow(before: Words, word: str, loose: bool) -> bool:
    folded = word.lower()
    previous = before[-1].lower() if before else ""
    if word == ",":
        return bool(before) and (loose or previous in _ADJECTIVES or "-" in previous)
    if folded in _LINKS:
        return loose and bool(before)
    if folded in _ARTICLES:
        return previous == "of" or previous in _LINKS or (word == "A" and bool(before))
    if folded in _VERBS:
        return word.istitle() or (folded == "left" and not before)
    return folded not in _NEVER and _is_word(word)


def _is_word(word: str) -> bool:
    if word.isalnum():
        return True
    kinds = {category(character) for character in word}
    return not (
        kinds & {"Cc", "Cs"}
        or all(kind[0] == "P" or kind == "Sm" for kind in kinds)
        or any(mark in word for mark in ('"', "--", "\u2013", "\u2014"))
    )


def _is_complete(name: Words, article: str, loose: bool) -> bool:
    last = name[-1]
    if last == "," or last in _LINKS or last in _ARTICLES or last in _VERBS:
        return False
    if len(name) == 1:
        return bool(article) or last not in _NEVER_LAST
    if loose:
        return True
    reads_on = not article and name[0].istitle() and "'" not in name[0] and not _is_proper(name)
    return not (reads_on or last in _NEVER_LAST or _looks_like_verb_or_adverb(last))


def _looks_like_verb_or_adverb(word: str) -> bool:
    return (
        word.islower()
        and len(word) > 4
        and word.endswith(("ly", "ing", "ed"))
        and word not in _NOUNS_LIKE_VERBS
    )
