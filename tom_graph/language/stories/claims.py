"""Turns the claim in a clause or a question into propositions."""

import re
from collections.abc import Callable

from tom_graph.language.stories.patterns import Slots
from tom_graph.values.terms import IS, LOCATED_IN, Json, Proposition, Value

DISCUSSED = "discussed"
"""The predicate of a topic that people have talked about."""

_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d{1,15})?", re.ASCII)
_OF = re.compile(r"(.+?) of (?:the )?(.+)")


def propositions_of(slots: Slots, exists: Callable[[str], bool]) -> list[Proposition]:
    if "topic" in slots:
        return [Proposition(slots["topic"][0].name, DISCUSSED, True)]
    negated = "not" in slots
    subjects = [mention.name for mention in slots["what"]]
    if "holder" in slots:
        holder = slots["holder"][0].name
        return [Proposition(subject, LOCATED_IN, holder, negated) for subject in subjects]
    value = value_of((slots.get("value") or slots["word"])[0].name)
    if "feels" in slots:
        verb = slots["feels"][0].name
        verb = "owns" if verb == "owned" else verb[:-1] + "s"
        return [Proposition(subject, verb, value) for subject in subjects]
    return [Proposition(*attribute_of(subject, exists), value, negated) for subject in subjects]


def attribute_of(phrase: str, exists: Callable[[str], bool]) -> tuple[str, str]:
    """The subject and predicate in "the meeting's day", unless that is the name of a thing."""
    if not exists(phrase):
        subject, _, predicate = phrase.rpartition("'s ")
        if subject:
            return subject, predicate
        if found := _OF.fullmatch(phrase):
            return found[2], found[1]
    return phrase, IS


def value_of(text: str) -> Value:
    if found := _NUMBER.fullmatch(text):
        return float(text) if found[2] else int(text)
    return text


def record_of(claim: Proposition, mind: list[str]) -> Json:
    """The Knowledge record that puts a claim into one mind."""
    proposition: Json = {
        "Subject": claim.subject,
        "PredicateClass": claim.predicate,
        "Object": claim.object,
    }
    if claim.negated:
        proposition["Negated"] = True
    *attributors, entity = mind
    record: Json = {"EntityID": entity, "Proposition": proposition}
    return record | {"Perspective": {"AttributorID": attributors}} if attributors else record
