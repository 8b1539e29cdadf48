"""What a clause or a question claims or wants, as propositions, records and attitudes."""

import re
from collections.abc import Callable, Iterator

from tom_graph.language.stories.clauses import Clause
from tom_graph.language.stories.patterns import Slots
from tom_graph.values.aims import HAS, KNOWS
from tom_graph.values.literals import number_or_text
from tom_graph.values.terms import IS, LOCATED_IN, Json, Proposition

DISCUSSED = "discussed"
"""The predicate of a topic that people have talked about."""

_OF = re.compile(r"(.+?) of (?:the )?(.+)")

_KINDS = {"aim": "goal", "tr": "goal", "intend": "intention", "plan": "intention"}
"""By the verb's stem. Any other verb states a desire."""


def propositions_of(slots: Slots, exists: Callable[[str], bool]) -> list[Proposition]:
    if "topic" in slots:
        return [Proposition(slots["topic"][0].name, DISCUSSED, True)]
    negated = "not" in slots
    subjects = [mention.name for mention in slots["what"]]
    if "holder" in slots:
        holder = slots["holder"][0].name
        return [Proposition(subject, LOCATED_IN, holder, negated) for subject in subjects]
    value = number_or_text((slots.get("value") or slots["word"])[0].name)
    if "feels" in slots:
        verb = slots["feels"][0].name
        verb = "owns" if verb == "owned" else verb[:-1] + "s"
        return [Proposition(subject, verb, value) for subject in subjects]
    matters = (attribute_of(subject, exists) for subject in subjects)
    unit = slots["unit of time"][0].name if "unit of time" in slots else IS
    return [Proposition(what, unit if how == IS else how, value, negated) for what, how in matters]


def attribute_of(phrase: str, exists: Callable[[str], bool]) -> tuple[str, str]:
    """The subject and predicate in "the meeting's day", unless that is the name of a thing."""
    if not exists(phrase):
        subject, _, predicate = phrase.rpartition("'s ")
        if subject:
            return subject, predicate
        if found := _OF.fullmatch(phrase):
            return found[2], found[1]
    return phrase, IS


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


def attitudes_in(clause: Clause, exists: Callable[[str], bool]) -> Iterator[Json]:
    verb = clause.name("aims")
    kind = next((kind for stem, kind in _KINDS.items() if verb.startswith(stem)), "desire")
    for agent in clause.names("who"):
        holder: Json = {"who": [*clause.names("mind"), agent]}
        if clause.act == "want_look":
            yield {
                "declare": "intention",
                **holder,
                "action": "look",
                "target": clause.name("holder"),
            }
            continue
        for subject, predicate, value in _wanted(clause, agent, exists):
            wanted = {"subject": subject, "predicate": predicate, "object": value}
            yield {"declare": kind, **holder, **wanted}


def _wanted(
    clause: Clause, agent: str, exists: Callable[[str], bool]
) -> list[tuple[str, str, object]]:
    if clause.act == "want_state":
        return [(p.subject, p.predicate, p.object) for p in propositions_of(clause.slots, exists)]
    if clause.act == "want_place":
        return [(agent, LOCATED_IN, clause.name("place"))]
    predicate = KNOWS if clause.act == "want_knowledge" else HAS
    subjects = clause.names("whom") or [agent]
    return [(subject, predicate, thing) for subject in subjects for thing in clause.names("what")]
