"""The notation in which forms are written, and the matcher that reads words by them.

A pattern is a sequence of words, `<slots>`, `[optional parts]` and `(one|another)`. The matcher
carries all partial readings along together. Names are short and lists are read once, so their
number stays small whatever the input.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from tom_graph.language.stories.words import (
    MAX_NAME_WORDS,
    Found,
    Mention,
    Words,
    agent_names,
    is_grammar_word,
    loose_names,
    text_of,
    thing_names,
)
from tom_graph.values.errors import InputError, LimitError
from tom_graph.values.limits import MAX_COMPOUND_WORDS, MAX_SENTENCE_WORDS

Mentions = tuple[Mention, ...]
Slots = dict[str, Mentions]

_NameReader = Callable[[Words, int], Found]
_Fillings = Iterable[tuple[int, Mentions]]
_SlotReader = Callable[[Words, int, _NameReader], _Fillings]
_Pattern = tuple["str | tuple[_Pattern, ...]", ...]
_Reading = tuple[int, tuple[tuple[str, Mentions], ...]]

_AND = re.compile(r"(, and|,|and) ")
_OR = re.compile(r"(, or|,|or) ")
_THINKS = re.compile(r"(really )?(thinks?|thought|believe[sd]?|said|says) (that )?")
_NUMBER = re.compile(r"\d+(\.\d+)?")


def _series(words: Words, start: int, names: _NameReader, separator: re.Pattern[str]) -> _Fillings:
    """Names joined by a separator. A series goes on while it can, bar its last name."""
    taken: list[Mention] = []
    endings: deque[tuple[int, list[tuple[int, Mention]]]] = deque(maxlen=2)
    while found := list(names(words, start)):
        if separator is _AND and taken and taken[-1].article:
            # "the salt and pepper shaker" is not two things.
            found = [(end, name) for end, name in found if name.article or not name.name.islower()]
        endings.append((len(taken), found))
        for end, mention in found:
            if joint := separator.match(" ".join(words[end : end + 3]).lower() + " "):
                taken.append(mention)
                start = end + joint[0].count(" ")
                break
        else:
            break
    return [(end, (*taken[:count], last)) for count, found in endings for end, last in found]


def _one(found: Iterable[tuple[int, Mention]]) -> _Fillings:
    return [(end, (mention,)) for end, mention in found]


def _agents(words: Words, start: int, _: _NameReader) -> _Fillings:
    return _series(words, start, agent_names, _AND)


def _mind(words: Words, start: int, _: _NameReader) -> _Fillings:
    return _series(words, start, agent_names, _THINKS)


def _things(words: Words, start: int, names: _NameReader) -> _Fillings:
    if names is loose_names:
        return _one(names(words, start))
    return _series(words, start, names, _AND)


def _thing(words: Words, start: int, names: _NameReader) -> _Fillings:
    return _one(names(words, start))


def _topic(words: Words, start: int, _: _NameReader) -> _Fillings:
    return _one(loose_names(words, start))


def _one_word(words: Words, start: int, names: _NameReader) -> _Fillings:
    return _one(found for found in names(words, start) if " " not in found[1].name)


def _number(words: Words, start: int, _: _NameReader) -> _Fillings:
    if start < len(words) and _NUMBER.fullmatch(words[start]):
        yield start + 1, (Mention(words[start]),)


def _rest(words: Words, start: int, _: _NameReader) -> _Fillings:
    if start < len(words):
        yield len(words), tuple(map(Mention, words[start:]))


def _formula(words: Words, start: int, _: _NameReader) -> _Fillings:
    """The rest of the sentence as one text, for language/stories/formulas.py to read."""
    if start < len(words):
        yield len(words), (Mention(text_of(words[start:])),)


def _options(words: Words, start: int, _: _NameReader) -> _Fillings:
    return [each for each in _series(words, start, thing_names, _OR) if len(each[1]) > 1]


def _quote(words: Words, start: int, _: _NameReader) -> _Fillings:
    if start < len(words) and words[start].startswith('"'):
        yield start + 1, (Mention(words[start][1:-1]),)


def _word(choices: str) -> _SlotReader:
    allowed = choices.split()

    def read(words: Words, start: int, _: _NameReader) -> _Fillings:
        if start < len(words) and words[start].lower() in allowed:
            yield start + 1, (Mention(words[start].lower()),)

    return read


_SLOTS: Mapping[str, _SlotReader] = {
    "<who>": _agents,
    "<whom>": _agents,
    "<mind>": _mind,
    "<what>": _things,
    "<holder>": _thing,
    "<source>": _thing,
    "<place>": _thing,
    "<value>": _thing,
    "<word>": _one_word,
    "<topic>": _topic,
    "<number>": _number,
    "<quote>": _quote,
    "<rest>": _rest,
    "<formula>": _formula,
    "<options>": _options,
    "<noticing>": _agents,
    "<all>": _word("everyone everybody"),
    "<not>": _word("not"),
    "<in>": _word("in"),
    "<where>": _word("where"),
    "<on>": _word("on onto"),
    "<secretly>": _word("secretly"),
    "<lied>": _word("lied lies lie falsely"),
    "<honestly>": _word("honestly sincerely"),
    "<news>": _word("now changed"),
    "<moved>": _word("moved postponed rescheduled"),
    "<peeked>": _word("peeked peeks peek privately"),
    "<faintly>": _word("glimpsed glimpses faintly"),
    "<never>": _word("never"),
    "<feels>": _word("likes loves hates dislikes owns liked loved hated disliked owned"),
    "<aims>": _word(
        "want wants wanted need needs needed wish wishes wished desire desires desired"
        " aim aims aimed try tries trying intend intends intended plan plans planned"
    ),
    "<changed>": _word("opened opens open closed closes close shut shuts locked locks lock"),
    "<clear>": _word("see-through transparent clear glass"),
    "<level>": _word("room place container"),
    "<unit>": _word("day date time month year"),
    "<time>": _word("when"),
    "<when>": _word("before after beginning start first originally initially"),
}


@dataclass(frozen=True)
class Form:
    """One way to say something. `act` names its meaning, which several forms may share."""

    act: str
    example: str
    pattern: str

    @cached_property
    def parts(self) -> _Pattern:
        return _alternatives(iter(re.findall(r"\\[()]|[][()|]|[^][()|\s\\]+", self.pattern)))[0]


def _alternatives(marks: Iterator[str]) -> tuple[_Pattern, ...]:
    options: list[_Pattern] = [()]
    for mark in marks:
        if mark in (")", "]"):
            break
        if mark == "|":
            options.append(())
        elif mark in ("(", "["):
            options[-1] += (_alternatives(marks) + (((),) if mark == "[" else ()),)
        else:
            options[-1] += (mark.removeprefix("\\"),)
    return tuple(options)


class _Matcher:
    def __init__(self, words: Words, names: _NameReader) -> None:
        self._words = words
        self._folded = [*(word.lower() for word in words), ""]
        self._names = names
        self._fillings: dict[tuple[_SlotReader, int], _Fillings] = {}

    def advance(self, pattern: _Pattern, readings: list[_Reading]) -> list[_Reading]:
        for part in pattern:
            if not isinstance(part, str):
                readings = [after for option in part for after in self.advance(option, readings)]
            elif part in _SLOTS:
                readings = [
                    (end, (*slots, (part[1:-1], mentions)))
                    for at, slots in readings
                    for end, mentions in self._fill(_SLOTS[part], at)
                ]
            else:
                readings = [(at + 1, slots) for at, slots in readings if self._folded[at] == part]
            if not readings:
                break
        return readings

    def _fill(self, read: _SlotReader, at: int) -> _Fillings:
        if (read, at) not in self._fillings:
            self._fillings[read, at] = list(read(self._words, at, self._names))
        return self._fillings[read, at]


def match(forms: Sequence[Form], words: Words, loose: bool = False) -> tuple[str, Slots] | None:
    """The act and slots of the first form that fits, unless it fits in more than one way."""
    if len(words) > MAX_SENTENCE_WORDS:
        raise LimitError(f"a sentence has more than {MAX_SENTENCE_WORDS} words")
    matcher = _Matcher(words, loose_names if loose else thing_names)
    for form in forms:
        whole = {slots for at, slots in matcher.advance(form.parts, [(0, ())]) if at == len(words)}
        if whole:
            return (form.act, dict(whole.pop())) if len(whole) == 1 else None
    return None


def unreadable(kind: str, forms: Sequence[Form], words: Words) -> InputError:
    """The error for words that no form fits. It offers the form that shares most with them."""
    from difflib import SequenceMatcher, get_close_matches

    opening = [word.lower() for word in words[:40] if len(word) < 40]

    def likeness(form: Form) -> float:
        cues = set(re.findall(r"(?<![<\w])[a-z-]+", form.pattern)) - {"the", "a"}
        shared = sum(
            0.3 if is_grammar_word(word) and len(word) < 4 else 1
            for word in set(opening)
            if word in cues or (len(word) > 4 and get_close_matches(word, cues, 1, 0.85))
        )
        return shared + 3 * SequenceMatcher(None, opening, form.example.lower().split()).ratio()

    if len(words) > MAX_COMPOUND_WORDS:
        problem = f"has more than the {MAX_COMPOUND_WORDS} words within which clauses can be joined"
        return LimitError(problem, value=text_of(words), fix=f"Split this {kind}.")
    runs = (len(list(run)) for is_grammar, run in groupby(words, is_grammar_word) if not is_grammar)
    if max(runs, default=0) > MAX_NAME_WORDS:
        problem = f"seems to hold a name of more than {MAX_NAME_WORDS} words"
        return LimitError(problem, value=text_of(words), fix="Put it in double quotes.")
    return InputError(
        f"cannot read this {kind}",
        value=text_of(words),
        fix=f'The nearest form is "{max(forms, key=likeness).example}" '
        "An unusual name goes in double quotes. For free prose, use `add_text` with a model.",
    )
