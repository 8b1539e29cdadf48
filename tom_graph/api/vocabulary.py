"""Matches the names in a question to those of a scenario."""

import re
from collections.abc import Collection
from difflib import get_close_matches

from tom_graph.api.handle import Handle
from tom_graph.api.mind import Mind
from tom_graph.values.errors import InputError, UnknownNameError, did_you_mean

_ARTICLE = re.compile(r"^(the|an?) ")
_TIME = re.compile(r"(start(ing)? )?(day|weekday|date|time|hour|week|month|year)|start|when")
_NEARLY = 0.8


class Vocabulary:
    def __init__(self, world: Handle) -> None:
        self._world = world
        self._scenario = world._reasoner().scenario

    def agent(self, name: str) -> str:
        """An unknown one is left for the mind to refuse."""
        scenario = self._scenario
        if scenario.confined_to:
            return _only_match(name, self._names()) or name
        return name if scenario.is_agent(name) else _only_match(name, scenario.agents()) or name

    def find(self, name: str) -> str | None:
        """The scenario's spelling of any name."""
        scenario = self._scenario
        if not scenario.confined_to and (scenario.dossier(name).files or scenario.is_agent(name)):
            return name
        return _only_match(name, self._names())

    def has(self, name: str) -> bool:
        return self.find(name) is not None

    def thing(self, name: str) -> str:
        """An unheard-of name stands, unless it looks like a slip of the pen."""
        if found := self.find(name):
            return found
        names = self._names()
        if get_close_matches(_folded(name), map(_folded, names), 1, _NEARLY):
            raise UnknownNameError(
                "the scenario has no such name",
                field="question",
                value=name,
                fix=did_you_mean(name, names),
            )
        return name

    def time_of(self, subject: str, mind: Mind) -> str:
        """The predicate that "when" asks for."""
        if self._scenario.confined_to:
            had = {answer.predicate for answer in mind.beliefs() if answer.subject == subject}
        else:
            had = {slot[1] for slot in mind._reasoner().minds.slots(subject, chain=mind.chain)}
        times = {name for name in had if _TIME.fullmatch(_folded(name))}
        if len(times) == 1 or not had:
            return next(iter(times), "time")
        raise InputError(
            f"it is not clear which predicate of {subject!r} is its time",
            field="question",
            fix=f"Ask for one of these: {', '.join(sorted(times or had))}.",
        )

    def _names(self) -> set[str]:
        scenario = self._scenario
        if agent := scenario.confined_to:
            # What else exists is not theirs to learn from a match or a hint.
            held = Mind(self._world, (agent,)).beliefs()
            values = (value for answer in held for value in answer.values if isinstance(value, str))
            return {agent, *(answer.subject for answer in held), *values}
        setting = scenario.setting
        return {*scenario.subjects(), *scenario.agents(), *setting.places, *setting.containers}


def same_name(one: str, other: str) -> bool:
    return _folded(one) == _folded(other)


def _folded(name: str) -> str:
    return _ARTICLE.sub("", name.casefold().replace("_", " ").replace("\u2019", "'"))


def _only_match(name: str, names: Collection[str]) -> str | None:
    if name in names:
        return name
    matches = sorted(other for other in names if same_name(name, other))
    if len(matches) > 1:
        fix = f"Write {' or '.join(map(repr, matches))}."
        raise InputError("fits several names", field="question", value=name, fix=fix)
    return matches[0] if matches else None
