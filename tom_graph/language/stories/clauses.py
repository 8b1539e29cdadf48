"""Reads a story's text as clauses: each has one act, and knows who perceived it.

What a clause leaves to its neighbours (pronouns, possessives and "this") is settled here too.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

from tom_graph.language.stories.conventions import CONVENTIONS, Conventions
from tom_graph.language.stories.forms import QUALIFIERS, QUOTED
from tom_graph.language.stories.patterns import Form, Mentions, Slots, match, unreadable
from tom_graph.language.stories.words import (
    AGENT_PRONOUNS,
    POSSESSIVES,
    THING_PRONOUNS,
    Mention,
    Piece,
    Words,
    is_grammar_word,
    pieces_of,
    text_of,
    words_of,
)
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
_MONTH = "(january|february|march|april|may|june|july|august|september|october|november|december)"
_TIMES = {
    "day": re.compile(r"(mon|tues|wednes|thurs|fri|satur|sun)day", re.I),
    "date": re.compile(
        rf"\d\d?(st|nd|rd|th)? {_MONTH}( \d{{4}})?|{_MONTH} \d\d?(st|nd|rd|th)?|\d{{4}}-\d\d-\d\d",
        re.I,
    ),
    "time": re.compile(r"noon|midnight|\d\d?(:\d\d)? ?[ap]m|\d\d?:\d\d|\w+ o'clock", re.I),
}
_ABOUT_TIMES = ("state", "tell", "think", "observe", "assign", "move", "believes", "knows")
_WORN = re.compile(r"(.* )?(pocket|hand|sleeve|backpack|rucksack|handbag|wallet|purse)")
_MAX_WRAPPED_LINES = 20

_Parse = tuple[tuple[str, Slots], ...]

_THING_SLOTS = ("what", "source", "holder")
_REPORTS = ("tell", "think")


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


def clauses_of(text: str, name: str, conventions: Conventions) -> Iterator[Clause]:
    for number, piece in enumerate(_sentences(text, name, conventions)):
        where = _where(name, piece)
        if piece.stop == "?":
            raise InputError(
                "a story holds no questions",
                value=text_of(piece.words),
                fix="Take it out, and put it to `ask`.",
                where=where,
            )
        parse = _parse_at(where, piece.words, conventions)
        if parse is None:
            raise _refusal(piece.words, conventions).at(where)
        for act, slots in parse:
            yield Clause(act, dict(slots), where, number)


def _refusal(words: Words, conventions: Conventions) -> InputError:
    error = unreadable("sentence", conventions.forms, words)
    for name, other in CONVENTIONS.items():
        if other.forms != conventions.forms and _parse(words, other, False):
            error.fix = f"It is a benchmark's template. Read it with the conventions {name!r}."
    return error


def _where(name: str, piece: Piece) -> str:
    return f"{name}, line {piece.line}"


def _sentences(text: str, name: str, conventions: Conventions) -> Iterator[Piece]:
    """Join the lines of a wrapped sentence. Other line ends stand for full stops."""
    held, lines = None, 0
    for piece in pieces_of(text):
        if held and lines < _MAX_WRAPPED_LINES and _continues(held, piece, name, conventions):
            held, lines = held._replace(words=held.words + piece.words, stop=piece.stop), lines + 1
            continue
        if held:
            yield held
        held, lines = piece, 1
    if held:
        yield held


def _continues(held: Piece, piece: Piece, name: str, conventions: Conventions) -> bool:
    if piece.detached:
        return False
    runs_on = piece.words[0][0].islower()
    stands_alone = _parse_at(_where(name, piece), piece.words, conventions) is not None
    if _parse_at(_where(name, held), held.words, conventions):
        return runs_on and (not stands_alone or piece.words[0] in _JOINERS)
    return runs_on or is_grammar_word(held.words[-1]) or not stands_alone


def _parse_at(where: str, words: Words, conventions: Conventions) -> _Parse | None:
    try:
        parse = _parse(words, conventions, False)
        return parse or (_parse(words, conventions, True) if conventions.loose_names else None)
    except InputError as error:
        raise error.at(where) from None


@lru_cache(maxsize=1024)
def _parse(words: Words, conventions: Conventions, loose: bool) -> _Parse | None:
    """Take the longest clause that a form fits, again and again."""
    clauses: list[tuple[str, Slots]] = []
    compound = len(words) <= MAX_COMPOUND_WORDS
    # Only at the start do these leave the clauses in order of time.
    if "," in words and _WHEN.match(" ".join(words[:3]).lower()):
        words = words[1:]
    while words:
        joints = [at for at, word in enumerate(words) if at and compound and word in _JOINERS]
        previous = clauses[-1] if clauses else None
        for end in (len(words), *reversed(joints)):
            if clause := _clause(words[:end], previous, conventions.forms, loose):
                break
        else:
            return None
        clauses.append(clause)
        while end < len(words) and words[end] in _BETWEEN_CLAUSES:
            end += 1
        words = words[end:]
    return tuple(clauses)


def _clause(
    words: Words, previous: tuple[str, Slots] | None, forms: Sequence[Form], loose: bool
) -> tuple[str, Slots] | None:
    if previous and previous[0] == "think":
        return None  # Whatever follows may or may not be part of the thought.
    found = _match(forms, words, loose)
    if not found and (opener := _OPENER.match(" ".join(words[:5]).lower() + " ")):
        found = _match(forms, words[opener[0].count(" ") :], loose)
    if not found and words[0].lower() == "while":
        found = match(QUALIFIERS, words[1:], loose)
    if found:
        # After "said that ... and", a clause may or may not be part of what was said.
        in_doubt = previous and previous[0] == "tell" and found[0] not in QUALIFYING
        return None if in_doubt or not _is_plain(found[1]) else found
    if previous and "who" in previous[1] and (found := _match(forms, ("they", *words), loose)):
        fits = "who" in found[1] and _is_plain(found[1])
        return (found[0], found[1] | {"who": previous[1]["who"]}) if fits else None
    return None


def _match(forms: Sequence[Form], words: Words, loose: bool) -> tuple[str, Slots] | None:
    """The form that fits, with any quoted speech read as if it were reported."""
    found = match(forms, words, loose)
    if not found or "quote" not in found[1]:
        return found and with_times(*found)
    act, slots = found
    speech = words_of(slots.pop("quote")[0].name.rstrip(" .,!"))
    # A comma may set off the hearer's name, and "her" is not the speaker's own.
    if any(word == "," or word.lower() in POSSESSIVES for word in speech):
        return None
    said = match(QUOTED, speech, loose)
    return with_times(act, slots | said[1]) if said else None


def with_times(act: str, slots: Slots) -> tuple[str, Slots]:
    """ "On Friday" is no place, and "is Friday" is no quality: both give the subject's day."""
    slot = next((name for name in ("holder", "value", "word") if name in slots), "")
    if act not in _ABOUT_TIMES or "what" not in slots or not slot or "feels" in slots:
        return act, slots
    mention = slots[slot][0]
    unit = (
        None
        if mention.article
        else next((u for u, form in _TIMES.items() if form.fullmatch(mention.name)), None)
    )
    if unit is None:
        return act, slots | ({"holder": slots["value"]} if "moved" in slots else {})
    rest = {name: found for name, found in slots.items() if name not in (slot, "on")}
    timed = {"value": (mention,), "unit of time": (Mention(unit),)}
    return "assign" if act == "move" else act, rest | timed


def _is_plain(slots: Slots) -> bool:
    """Refuse what fits a form but means more: "is distracted" is no mere fact, and "on Friday"
    is no location."""
    if "value" in slots and "what" in slots and _BLURRED.fullmatch(slots["value"][0].name):
        return False
    return not any(
        _TIME.fullmatch(holder.name) and not holder.article for holder in slots.get("holder", ())
    )


def resolved(clauses: Iterable[Clause]) -> list[Clause]:
    """The clauses with a name for every pronoun, and each qualifier inside its event."""
    referents = _Referents()
    story: list[Clause] = []
    for _, group in groupby(clauses, lambda clause: clause.sentence):
        sentence = list(group)
        for clause in sentence:
            referents.fill(clause)
        for clause in sentence:
            if clause.act not in QUALIFYING:
                _append(story, clause)
        for clause in sentence:
            if clause.act in QUALIFYING:
                _qualify(story, clause)
    return story


def _append(story: list[Clause], clause: Clause) -> None:
    """Taking a thing and putting it somewhere, in one sentence, is one move."""
    if story and (story[-1].act, clause.act) == ("take", "move"):
        taken = story[-1]
        if taken.sentence == clause.sentence and all(
            taken.names(slot) == clause.names(slot) for slot in ("who", "what")
        ):
            clause.slots = story.pop().slots | clause.slots
    story.append(clause)


def _qualify(story: list[Clause], qualifier: Clause) -> None:
    """A qualifier covers what the last actor did in the latest sentence."""
    if not story:
        raise InputError(
            "no event comes before this sentence",
            fix="Put it just after the event that it is about.",
            where=qualifier.where,
        )
    for clause in reversed(story):
        if (clause.sentence, clause.names("who")) != (story[-1].sentence, story[-1].names("who")):
            break
        clause.qualifiers.append(qualifier)


def _proper(mentions: Mentions) -> Mentions:
    return tuple(one for one in mentions if not (one.article or one.name.islower()))


class _Referents:
    def __init__(self) -> None:
        self._agents: Mentions = ()
        self._things: Mentions = ()
        self._holder: Mentions = ()
        self._pronoun_of: dict[str, str] = {}
        self._owner_of: dict[str, str] = {}
        self._owned: dict[str, dict[str, str]] = {}
        """For "basket", the names like "Sally's basket", by owner."""

    def fill(self, clause: Clause) -> None:
        slots = clause.slots
        worn = next((m for m in slots.get("holder", ()) if _WORN.fullmatch(m.name)), None)
        for slot, mentions in slots.items():
            slots[slot] = tuple(
                named for mention in mentions for named in self._named(clause, slot, mention)
            )
        if worn and clause.act in ("move", "state"):
            owner, _, thing = worn.name.partition("'s ")
            wearer = (Mention(owner),) if thing else slots.get("who") or self._agents
            if (thing or worn.article in POSSESSIVES) and len(wearer) == 1:
                slots["wearer"] = wearer
        people = slots.get("who", ())
        if clause.act == "state":
            people = _proper(slots["what"])
        if people:
            of_others = clause.act == "think" and ("mind" in slots or _proper(slots["what"]))
            self._agents = () if "whom" in slots or of_others else people
        elif "all" in slots:
            self._agents = ()
        if things := slots.get("what") or slots.get("holder"):
            self._things = self._things if things == people else things
            self._holder = slots.get("holder") or things

    def _named(self, clause: Clause, slot: str, mention: Mention) -> Mentions:
        if mention.name in AGENT_PRONOUNS:
            found = (
                self._people(mention.name) if clause.act not in _REPORTS or slot == "who" else ()
            )
        elif mention.name in THING_PRONOUNS:
            found = self._things if slot == "what" else self._holder if slot in _THING_SLOTS else ()
            found = found if mention.name == "them" or len(found) == 1 else ()
        elif mention.article in POSSESSIVES and clause.act == "think" and "mind" in clause.slots:
            raise InputError(
                f"it is not clear whose {mention.name} this is",
                fix="Write the name.",
                where=clause.where,
            )
        elif slot in _THING_SLOTS:
            return (mention._replace(name=self._possession(clause, mention)),)
        else:
            return (mention,)
        if not found:
            raise InputError(
                f"it is not clear what {mention.name!r} stands for",
                fix="Write the name.",
                where=clause.where,
            )
        return found

    def _people(self, pronoun: str) -> Mentions:
        if pronoun == "they":
            return self._agents if len(self._agents) > 1 else ()
        if len(self._agents) != 1:
            return ()
        fits = self._pronoun_of.setdefault(self._agents[0].name, pronoun) == pronoun
        return self._agents if fits else ()

    def _possession(self, clause: Clause, mention: Mention) -> str:
        """One name for "her basket", "Sally's basket" and "the basket": the first one used."""
        owner, _, thing = mention.name.partition("'s ")
        if thing:
            if self._owner_of.get(thing) == owner:
                return thing
            self._owned.setdefault(thing, {})[owner] = mention.name
            return mention.name
        thing, owned = mention.name, self._owned.get(mention.name, {})
        if (mention.article in POSSESSIVES or clause.act == "have") and "who" in clause.slots:
            owner = clause.name("who")
            if owner in owned:
                return owned[owner]
            claims = clause.act == "have" or mention in clause.slots.get("holder", ())
            if self._owner_of.setdefault(thing, owner) != owner and claims:
                raise InputError(
                    f"{self._owner_of[thing]} and {owner} both have a {thing}",
                    fix=f'If there are two, call this one "{owner}\'s {thing}"; '
                    f'if not, "the {thing}".',
                    where=clause.where,
                )
        elif mention.article == "the" and len(owned) == 1 and thing not in self._owner_of:
            return next(iter(owned.values()))
        return thing
