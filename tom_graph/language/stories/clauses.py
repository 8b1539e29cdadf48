"""Reads a story's text as clauses: each has one act, and knows who perceived it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from tom_graph.language.stories.forms import QUALIFIERS, QUOTED, SENTENCES
from tom_graph.language.stories.names import POSSESSIVES, is_grammar_word
from tom_graph.language.stories.patterns import Slots, match, unreadable
from tom_graph.language.stories.words import Piece, Words, pieces_of, text_of, words_of
from tom_graph.values.errors import InputError
from tom_graph.values.limits import MAX_COMPOUND_WORDS

QUALIFYING = frozenset(form.act for form in QUALIFIERS)

_BETWEEN_CLAUSES = frozenset({",", ";", "and", "but", "then", "also"})
_JOINERS = _BETWEEN_CLAUSES | {"while", "without"}
_OPENER = re.compile(
    r"(and|but|then|now|next|later|first|finally|also|meanwhile|afterwards?|after that"
    r"|after a while|a (little|while) later|at first|initially|at the (beginning|start)) (, )?"
)
_WHEN = re.compile(r"(when|after|once) (?!that|a while)")
_BLURRED = re.compile(r"distracted|asleep|watching|listening|looking|hiding|hidden|empty|missing")
_TIME = re.compile(r"\w+day( .*)?|noon|night|midnight|\d.*|.*o'clock")
_MAX_WRAPPED_LINES = 20

_Parse = tuple[tuple[str, Slots], ...]


@dataclass
class Clause:
    act: str
    slots: Slots
    where: str
    sentence: int
    qualifiers: list["Clause"] = field(default_factory=list)

    @property
    def states_a_location(self) -> bool:
        return self.act == "state" and "holder" in self.slots and "not" not in self.slots

    def names(self, slot: str) -> list[str]:
        return [mention.name for mention in self.slots.get(slot, ())]

    def name(self, slot: str) -> str:
        """The name in a slot, or nothing if the slot was left out."""
        return self.slots[slot][0].name if slot in self.slots else ""


def clauses_of(text: str, name: str, loose: bool) -> Iterator[Clause]:
    for number, piece in enumerate(_sentences(text, name, loose)):
        where = _where(name, piece)
        if piece.stop == "?":
            raise InputError(
                "a story holds no questions",
                value=text_of(piece.words),
                fix="Take it out, and put it to `ask`.",
                where=where,
            )
        parse = _parse_at(where, piece.words, loose)
        if parse is None:
            raise unreadable("sentence", SENTENCES, piece.words).at(where)
        for act, slots in parse:
            yield Clause(act, dict(slots), where, number)


def _where(name: str, piece: Piece) -> str:
    return f"{name}, line {piece.line}"


def _sentences(text: str, name: str, loose: bool) -> Iterator[Piece]:
    """Join the lines of a wrapped sentence. Other line ends stand for full stops."""
    held, lines = None, 0
    for piece in pieces_of(text):
        if held and lines < _MAX_WRAPPED_LINES and _continues(held, piece, name, loose):
            held, lines = held._replace(words=held.words + piece.words, stop=piece.stop), lines + 1
            continue
        if held:
            yield held
        held, lines = piece, 1
    if held:
        yield held


def _continues(held: Piece, piece: Piece, name: str, loose: bool) -> bool:
    if piece.detached:
        return False
    runs_on = piece.words[0][0].islower()
    stands_alone = _parse_at(_where(name, piece), piece.words, loose) is not None
    if _parse_at(_where(name, held), held.words, loose):
        return runs_on and (not stands_alone or piece.words[0] in _JOINERS)
    return runs_on or is_grammar_word(held.words[-1]) or not stands_alone


def _parse_at(where: str, words: Words, loose: bool) -> _Parse | None:
    try:
        return _parse(words, False) or (_parse(words, True) if loose else None)
    except InputError as error:
        raise error.at(where) from None


@lru_cache(maxsize=1024)
def _parse(words: Words, loose: bool) -> _Parse | None:
    """Take the longest clause that a form fits, again and again."""
    clauses: list[tuple[str, Slots]] = []
    compound = len(words) <= MAX_COMPOUND_WORDS
    # Only at the start do these leave the clauses in order of time.
    if "," in words and _WHEN.match(" ".join(words[:3]).lower()):
        words = words[1:]
    while words:
        joints = [at for at, word in enumerate(words) if at and compound and word in _JOINERS]
        for end in (len(words), *reversed(joints)):
            if clause := _clause(words[:end], clauses[-1] if clauses else None, loose):
                break
        else:
            return None
        clauses.append(clause)
        while end < len(words) and words[end] in _BETWEEN_CLAUSES:
            end += 1
        words = words[end:]
    return tuple(clauses)


def _clause(
    words: Words, previous: tuple[str, Slots] | None, loose: bool
) -> tuple[str, Slots] | None:
    if previous and previous[0] == "think":
        return None  # Whatever follows may or may not be part of the thought.
    found = _match(words, loose)
    if not found and (opener := _OPENER.match(" ".join(words[:5]).lower() + " ")):
        found = _match(words[opener[0].count(" ") :], loose)
    if not found and words[0].lower() == "while":
        found = match(QUALIFIERS, words[1:], loose)
    if found:
        # After "said that ... and", a clause may or may not be part of what was said.
        in_doubt = previous and previous[0] == "tell" and found[0] not in QUALIFYING
        return None if in_doubt or not _is_plain(found[1]) else found
    if previous and "who" in previous[1] and (found := _match(("they", *words), loose)):
        fits = "who" in found[1] and _is_plain(found[1])
        return (found[0], found[1] | {"who": previous[1]["who"]}) if fits else None
    return None


def _match(words: Words, loose: bool) -> tuple[str, Slots] | None:
    """The form that fits, with any quoted speech read as if it were reported."""
    found = match(SENTENCES, words, loose)
    if not found or "quote" not in found[1]:
        return found
    act, slots = found
    speech = words_of(slots.pop("quote")[0].name.rstrip(" .,!"))
    # A comma may set off the hearer's name, and "her" is not the speaker's own.
    if any(word == "," or word.lower() in POSSESSIVES for word in speech):
        return None
    said = match(QUOTED, speech, loose)
    return (act, slots | said[1]) if said else None


def _is_plain(slots: Slots) -> bool:
    """Refuse what fits a form but means more: "is distracted" is no mere fact, and "on Friday"
    is no location."""
    if "value" in slots and "what" in slots and _BLURRED.fullmatch(slots["value"][0].name):
        return False
    return not any(
        _TIME.fullmatch(holder.name) and not holder.article for holder in slots.get("holder", ())
    )
