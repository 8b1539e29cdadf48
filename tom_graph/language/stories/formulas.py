"""Formulas in English, and the sentences of a story that are about variables.

"Bob knows that ..." takes all the words that follow it, so brackets are needed to go on after it.
Otherwise "and" binds more tightly than "or".
"""

import re
from collections.abc import Callable, Iterator
from functools import cache

from msgspec.structs import replace

from tom_graph.language.stories.claims import attribute_of, propositions_of
from tom_graph.language.stories.clauses import Clause
from tom_graph.language.stories.forms import CLAIM, DOES, IS, THINKS, WITHIN
from tom_graph.language.stories.patterns import Form, Slots, match, unreadable
from tom_graph.language.stories.words import AGENT_PRONOUNS, THING_PRONOUNS, Words, words_of
from tom_graph.values.errors import InputError, LimitError
from tom_graph.values.formulas import Formula, MatterName, all_of, any_of, of_proposition, that
from tom_graph.values.limits import MAX_COMPOUND_WORDS
from tom_graph.values.literals import number_or_text
from tom_graph.values.terms import LOCATED_IN, Json

ABOUT_VARIABLES = ("variable", "law", "announce", "reveal")

Exists = Callable[[str], bool]

_NUMBERS = ("none", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_BOUNDS = {("exactly",): ("min", "max"), ("at", "least"): ("min",), ("at", "most"): ("max",)}
_COUNTING = re.compile(r"((exactly|at least|at most) \w+|none) of\b", re.IGNORECASE)
_KNOWS = f"<who> [{DOES} <not>] [now] (know|knows|knew)"
_MATTER = f"(what <what> {IS}|<what>|<where> <what> {IS})"

_LEADS = (
    Form("knows", "Bob knows that Ann's role is wolf.", f"{_KNOWS} that <formula>"),
    Form("whether", "Bob does not know whether Ann's role is wolf.", f"{_KNOWS} whether <formula>"),
    Form(
        "believes",
        "Bob believes that Ann's role is wolf.",
        f"<who> [{DOES} <not>] {THINKS} that <formula>",
    ),
    Form(
        "common",
        "It is common knowledge among Ann and Bob that Ann's role is wolf.",
        f"it {IS} [<not>] common knowledge (among|between) <who> that <formula>",
    ),
    Form(
        "pooled",
        "Ann and Bob together know that Ann's role is wolf.",
        "<who> together (know|knew) that <formula>",
    ),
    Form("not", "It is not so that Ann's role is wolf.", f"it {IS} not (so|true) that <formula>"),
)
_PLAIN = (
    Form("what", "Bob knows Ann's role.", f"{_KNOWS} {_MATTER}"),
    Form("claim", "Ann's role is not wolf.", CLAIM),
    Form("has", "Bob has the rope.", f"<who> ((has|have|had)|{DOES} <not> have) <what>"),
)
_COUNTED = (
    Form(
        "count",
        "Exactly one of Ann and Bob has the role wolf.",
        f"of <what> ({IS} ({WITHIN} <holder>|<value>)|(has|have) <word> <value>)",
    ),
)
FORMULAS = (*_LEADS, *_PLAIN, *_COUNTED)


def formula_in(text: str, exists: Exists = lambda _: False) -> Formula:
    """`exists` says whether a phrase such as "Ann's bag" is the name of a thing."""
    words = words_of(text.strip().rstrip(".?!"))
    if len(words) > MAX_COMPOUND_WORDS:
        problem = f"has more than the {MAX_COMPOUND_WORDS} words that a formula may have"
        raise LimitError(problem, fix="Split it, or give it as JSON.")
    formula = _Reader(exists).read(words)
    if formula is None:
        raise unreadable("formula", FORMULAS, words)
    return formula


def items_about_variables(clause: Clause, exists: Exists) -> Iterator[Json]:
    if clause.qualifiers:
        fix = 'Write "Bob was secretly shown ...", or "Bob was shown, noticed only by Cy, ...".'
        raise InputError("cannot be followed by who saw or missed it", fix=fix)
    if clause.act == "variable":
        values = clause.names("options")
        for name in clause.names("what"):
            matter = _matter(clause.slots, name, exists)
            yield {
                "declare": "variable",
                "subject": matter.subject,
                "predicate": matter.predicate,
                "values": values if "in" in clause.slots else [*map(number_or_text, values)],
            }
    elif clause.act != "reveal":
        lead = "declare" if clause.act == "law" else "event"
        yield {lead: clause.act, "that": formula_in(clause.name("formula"), exists).as_json()}
    else:
        reveal: Json = {"event": "reveal", "to": clause.names("who")}
        if "secretly" in clause.slots or "noticing" in clause.slots:
            reveal["noticed_by"] = clause.names("noticing")
        if "formula" in clause.slots:
            yield reveal | {"whether": formula_in(clause.name("formula"), exists).as_json()}
        for name in clause.names("what"):
            matter = _matter(clause.slots, name, exists)
            yield reveal | {"what": {"subject": matter.subject, "predicate": matter.predicate}}


def _matter(slots: Slots, name: str, exists: Exists) -> MatterName:
    if "in" in slots or "where" in slots:
        return MatterName(name, LOCATED_IN)
    if "value" in slots:
        return MatterName(name, slots["value"][0].name)
    return MatterName(*attribute_of(name, exists))


class _Reader:
    def __init__(self, exists: Exists) -> None:
        self._exists = exists
        self.read = cache(self._read)

    def _read(self, words: Words) -> Formula | None:
        if not words:
            return None
        first, joints = words[0].lower(), _outside_brackets(words)
        if first == "(" and words[-1] == ")" and not joints:
            return self.read(words[1:-1])
        if first == "if":
            return self._joined(words[1:], "then", lambda a, b: a.implies(b))
        if first == "neither":
            found = self._joined(tuple("or" if w == "nor" else w for w in words[1:]), "or", _either)
            return None if found is None else ~found
        if first == "either":
            return self._joined(words[1:], "or", _either)
        if (led := _match(_LEADS, words)) and (inner := self._inner(led[1])) is not None:
            return _attitude(*led, inner)
        is_counted = _COUNTING.match(" ".join(words[:4]))  # Or else a name would swallow it.
        if (found := self._counted(words) if is_counted else self._plain(words)) is not None:
            return found
        found = self._joined(words, "or", _either)
        return self._joined(words, "and", _both) if found is None else found

    def _inner(self, slots: Slots) -> Formula | None:
        return self.read(words_of(slots["formula"][0].name))

    def _joined(
        self, words: Words, joint: str, join: Callable[[Formula, Formula], Formula]
    ) -> Formula | None:
        """At the first joint that has a formula on both sides, and none after "knows that"."""
        for at in _outside_brackets(words):
            if words[at].lower() == joint:
                left = words[: at - 1] if words[at - 1] == "," else words[:at]
                if joint != "then" and _leaves_open(left):
                    break
                first = self.read(left)
                if first is not None and (second := self.read(words[at + 1 :])) is not None:
                    return join(first, second)
        return None

    def _plain(self, words: Words) -> Formula | None:
        if (found := _match(_PLAIN, words)) is None:
            return None
        act, slots = found
        if act == "claim":
            return _all([*map(of_proposition, propositions_of(slots, self._exists))])
        if act == "has":
            held = [that(w.name, LOCATED_IN, a.name) for a in slots["who"] for w in slots["what"]]
            return _all([~each if "not" in slots else each for each in held])
        matters = [_matter(slots, each.name, self._exists) for each in slots["what"]]
        known = [Formula(knows=who.name, what=each) for who in slots["who"] for each in matters]
        return _all([~each if "not" in slots else each for each in known])

    def _counted(self, words: Words) -> Formula | None:
        lowered = tuple(word.lower() for word in words[:3])
        lead = next((lead for lead in _BOUNDS if lowered[: len(lead)] == lead), None)
        start = len(lead or ())
        count, found = "".join(lowered[start : start + 1]), _match(_COUNTED, words[start + 1 :])
        if found is None or not (count in _NUMBERS or (count.isascii() and count.isdecimal())):
            return None
        slots = found[1]
        if "word" in slots:
            predicate, value = slots["word"][0].name, number_or_text(slots["value"][0].name)
            parts = [that(each.name, predicate, value) for each in slots["what"]]
        else:
            parts = [*map(of_proposition, propositions_of(slots, self._exists))]
        number = _NUMBERS.index(count) if count in _NUMBERS else int(count)
        bounds = dict.fromkeys(_BOUNDS[lead] if lead else ("max",), number)
        return replace(Formula(count=tuple(parts)), **bounds)


def _match(forms: tuple[Form, ...], words: Words) -> tuple[str, Slots] | None:
    """Nothing in a formula says what a pronoun would stand for."""
    found = match(forms, words)
    names = {each.name for mentions in found[1].values() for each in mentions} if found else set()
    return None if names & (AGENT_PRONOUNS | THING_PRONOUNS) else found


def _attitude(act: str, slots: Slots, inner: Formula) -> Formula:
    """Several who know, or do not know, each do so."""
    agents = tuple(each.name for each in slots.get("who", ()))
    held = {
        "not": [~inner],
        "common": [Formula(common=agents, that=inner)],
        "pooled": [Formula(pooled=agents, that=inner)],
        "knows": [Formula(knows=agent, that=inner) for agent in agents],
        "whether": [Formula(knows=agent, whether=inner) for agent in agents],
        "believes": [Formula(believes=agent, that=inner) for agent in agents],
    }[act]
    return _all([~each if "not" in slots else each for each in held])


def _all(parts: list[Formula]) -> Formula:
    return parts[0] if len(parts) == 1 else all_of(parts)


def _either(first: Formula, second: Formula) -> Formula:
    return any_of([first, *(second.or_ or [second])])


def _both(first: Formula, second: Formula) -> Formula:
    return all_of([first, *(second.and_ or [second])])


def _leaves_open(words: Words) -> bool:
    return any(words[at].lower() in ("that", "whether") for at in _outside_brackets(words))


def _outside_brackets(words: Words) -> list[int]:
    depth, found = 0, []
    for at, word in enumerate(words):
        depth += (word == "(") - (word == ")")
        if depth == 0 and word != ")":
            found.append(at)
    return found
