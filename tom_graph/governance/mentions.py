"""Finding a name in text, in any script."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from unicodedata import category, normalize
from unicodedata import name as unicode_name
from urllib.parse import unquote

STRUCK_OUT = "[erased]"

# These run their words together, or, like Korean, join particles to a name.
_UNSPACED_SCRIPTS = (
    *("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "BOPOMOFO", "HANGUL", "YI", "THAI", "LAO"),
    *("KHMER", "MYANMAR", "TIBETAN"),
)
# Hebrew's and Arabic's vowel signs are optional, as are the tatweel and the joiners.
_OPTIONAL = "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u0652\u0670\u200c\u200d]"
_ALEFS = "\u0627\u0622\u0623\u0625"
# In both, "and", "to", "with" and "like" are letters that join the next word.
_PREFIXES = re.compile(
    "[\u0648\u0641]?[\u0628\u0644\u0643]?|\u05d5?\u05e9?[\u05d1\u05dc\u05de\u05db]?"
)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


class Name:
    """Text that `is_in` finds gets erased, so that takes no chances. `may_be_in` takes any."""

    def __init__(self, name: str, others: Iterable[str] = ()) -> None:
        """Within one of the `others`, such as 王明华 for 王明, the letters are not this name."""
        self.text = name
        self._pattern = _pattern(name)
        self._longer = [
            _pattern(other)
            for other in others
            if len(other) > len(name) and self._pattern.search(other)
        ]
        folded = _folded(name).strip() or name
        self._first_word = folded.partition(" ")[0]
        edge = "[a-z0-9]" if len(folded) < 3 or folded[-1].isdigit() else "[a-z]"
        self._loose = re.compile(
            (f"(?<!{edge})" if folded[0].isascii() else "")
            + " ?".join(map(re.escape, folded.split(" ")))
            + (f"s?(?!{edge})" if folded[-1].isascii() else "")
        )

    def is_in(self, text: str) -> bool:
        return any(self._spans(normalize("NFC", text)))

    def struck_from(self, text: str, mark: str = STRUCK_OUT) -> str:
        struck = normalize("NFC", text)
        spans = list(self._spans(struck))
        for start, end in reversed(spans):
            struck = struck[:start] + mark + struck[end:]
        return struck if spans else text

    def may_be_in(self, text: str) -> bool:
        text = unquote(text)
        if len(self.text) == 1 and self.text.isascii():
            return re.search(rf"\b{re.escape(self.text)}\b", text) is not None
        return self._first_word in (folded := _folded(text)) and any(
            map(self._loose.search, (folded, _folded(_CAMEL_HUMP.sub(" ", text))))
        )

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        if len(self.text) == 1:  # An agent named "a" or "明" would ruin every sentence.
            yield from [(0, 1)] if text == self.text else ()
            return
        for found in self._pattern.finditer(text):
            start, end = found.span()
            # "Al" is no "al", and "An" no "an".
            is_common_word = len(self.text) == 2 and found[0] != self.text and found[0].islower()
            if not is_common_word and _is_word(text, start, end):
                others = (each.span() for other in self._longer for each in other.finditer(text))
                if not any(a <= start and end <= b and _is_word(text, a, b) for a, b in others):
                    yield start, end


def has_several_words(text: str) -> bool:
    """As far as can be told without a dictionary."""
    return " " in text or (not text.isascii() and any(map(_unspaced_script, text)))


def _pattern(name: str) -> re.Pattern[str]:
    letters = re.sub(_OPTIONAL, "", name) or name
    parts = (
        r"\s+" if letter == " " else f"[{_ALEFS}]" if letter in _ALEFS else re.escape(letter)
        for letter in letters
    )
    after = "" if name.isascii() else f"{_OPTIONAL}*"
    return re.compile("".join(part + after for part in parts), re.IGNORECASE)


def _is_word(text: str, start: int, end: int) -> bool:
    first = start
    while first and _are_joined(text[first - 1], text[first]):
        first -= 1
    is_whole = end == len(text) or not _are_joined(text[end - 1], text[end])
    return is_whole and bool(_PREFIXES.fullmatch(re.sub(_OPTIONAL, "", text[first:start])))


def _are_joined(left: str, right: str) -> bool:
    """Whether two neighbours are surely parts of one word."""
    if category(left)[0] not in "LMN" or category(right)[0] not in "LMN":
        return False
    scripts = {_unspaced_script(left), _unspaced_script(right)}
    return category(right)[0] == "M" or scripts in ({None}, {"KATAKANA"})


@lru_cache(maxsize=1 << 14)
def _unspaced_script(character: str) -> str | None:
    name = unicode_name(character, "")
    return next((script for script in _UNSPACED_SCRIPTS if name.startswith(script)), None)


def _folded(text: str) -> str:
    """Without case, accents or widths, and with any run of separators as one space."""
    if not text.isascii():
        letters = normalize("NFKD", re.sub(_OPTIONAL, "", text))
        text = normalize("NFC", "".join(each for each in letters if category(each) != "Mn"))
    return re.sub(r"[\s_-]+", " ", text.casefold())
