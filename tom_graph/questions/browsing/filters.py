"""What a search box keeps."""

from collections.abc import Iterable, Iterator

from tom_graph.findings import Conflict
from tom_graph.language.phrases import Glossary
from tom_graph.minds.scenario import Scenario
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.errors import InputError
from tom_graph.values.names import Chain
from tom_graph.values.search import unaccented
from tom_graph.values.terms import LOCATED_IN, Slot
from tom_graph.values.time import Instant

_ARTICLES = "the", "a", "an"


class Filter:
    """Keeps the names that hold each word of a text, whatever their case and accents."""

    def __init__(self, scenario: Scenario, text: str, field: str) -> None:
        if not isinstance(text, str):
            raise InputError("must be text", field=field, value=text)
        words = _words(text)
        self._words = words[1:] if len(words) > 1 and words[0] in _ARTICLES else words
        self._labels = {label.name: label.text for label in Glossary(scenario).labels}

    def keeps(self, *names: str) -> bool:
        if not self._words:
            return True
        shown = unaccented(" ".join((*names, *(self._labels.get(name, "") for name in names))))
        return all(word in shown for word in self._words)

    def keeps_matter(self, subject: str, predicate: str, qualifier: str = "") -> bool:
        """Screens do not show the word `located_in`."""
        return self.keeps(subject, "" if predicate == LOCATED_IN else predicate, qualifier)


class AgentFilter(Filter):
    """An agent's whole name keeps that agent alone: "Ann" is not also Anna."""

    def __init__(self, scenario: Scenario, text: str) -> None:
        super().__init__(scenario, text, "agents")
        names, words = scenario.nameable_agents() if self._words else [], _words(text)
        self._exact = {text.strip()}.intersection(names) or {n for n in names if _words(n) == words}

    def keeps(self, *names: str) -> bool:
        """Any of them."""
        if self._exact:
            return not self._exact.isdisjoint(names)
        return not self._words or any(map(super().keeps, names))


class SearchBoxes:
    """One for agents, and one for subjects."""

    def __init__(self, scenario: Scenario, agents: str, subjects: str) -> None:
        self.agents = AgentFilter(scenario, agents)
        self.subjects = Filter(scenario, subjects, "subjects")

    def keep(self, agents: Iterable[str], slot: Slot) -> bool:
        return self.subjects.keeps_matter(*slot) and self.agents.keeps(*agents)

    def kept_subjects(self, reasoner: Reasoner, instant: Instant) -> Iterator[str]:
        for name in subjects_by_interest(reasoner):
            slots = reasoner.minds.slots(name, instant)
            if self.subjects.keeps(name) or any(self.subjects.keeps_matter(*s) for s in slots):
                yield name

    def keep_conflict(self, conflict: Conflict) -> bool:
        agents = (agent for mind in conflict.minds for agent in mind)
        return self.keep(agents, (conflict.subject, conflict.predicate, ""))


def subjects_by_interest(reasoner: Reasoner) -> list[str]:
    """Things come before people, and people before containers."""
    agents, containers = reasoner.scenario.agents(), reasoner.scenario.declarations.containers
    return sorted(reasoner.minds.subjects(), key=lambda name: (name in containers, name in agents))


def slots_by_interest(reasoner: Reasoner, chain: Chain, instant: Instant) -> Iterator[Slot]:
    for subject in subjects_by_interest(reasoner):
        yield from reasoner.minds.slots(subject, instant, chain or None)


def _words(text: str) -> list[str]:
    return unaccented(text).replace("_", " ").split()
