"""The words by which a text is found, in any script.

They are in the store's index, so a change here needs a new format.
"""

import re
from functools import lru_cache
from unicodedata import category, normalize

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_RUN = re.compile(f"([{_UNSPACED}]+)|[^\\s{_UNSPACED}]+")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_ENDING = re.compile(r"(?<=...)(?:ies|ied|y|ings?|ed|es|e|(?<!s)s)\Z")
_DOUBLED = re.compile(r"(?<=..)([^\Wls])\1\Z")
_ARABIC_ARTICLE = re.compile(r"\A[وبفك]?ال(?=...)")
_STEM_LETTERS = 7
_EVERYDAY_WORDS = """a an and are as at be been but by can did do does for from had has have
    how i if in is it its me my of on or our s so t that the their them there they this to
    us was we were what when where which who why will with would you your"""
_EVERYDAY = frozenset(_EVERYDAY_WORDS.split())


def search_words(text: str) -> list[str]:
    """Scripts without spaces give each character, and each pair."""
    if text.isascii():
        return [_stem(word) for word in _ASCII_WORD.findall(text.lower()) if word not in _EVERYDAY]
    words: list[str] = []
    plain = normalize("NFC", _ACCENTS.sub("", normalize("NFKD", text.casefold())))
    for run in _RUN.finditer(plain):
        if unspaced := run[1]:
            words += [*unspaced, *(unspaced[n : n + 2] for n in range(len(unspaced) - 1))]
        else:
            spaced = "".join(
                c if category(c)[0] in "LMN" else f" {c} " * (category(c) == "So") or " "
                for c in run[0]
            )
            words += [_stem(word) for word in spaced.split() if word not in _EVERYDAY]
    return words


@lru_cache(maxsize=1 << 14)
def _stem(word: str) -> str:
    if not word.isalpha():
        return word[:40]
    return _DOUBLED.sub(r"\1", _ENDING.sub("", _ARABIC_ARTICLE.sub("", word)))[:_STEM_LETTERS]
