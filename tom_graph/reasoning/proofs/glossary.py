"""What a scenario's names are called in sentences."""

import re
from functools import lru_cache

from msgspec.structs import replace

from tom_graph.formats.iris import is_absolute
from tom_graph.formats.languages import Person, Phrasebook, Register, Term, Thing
from tom_graph.formats.languages.catalogues import tags_for
from tom_graph.formats.rdf.terms import RDFS, Literal
from tom_graph.perception.axioms import axioms_in
from tom_graph.perception.scenario import Scenario
from tom_graph.values.domain import Ontology
from tom_graph.values.labels import SOURCE_LANGUAGE, Label

_LOCAL_NAME = re.compile(r"[^/#]+\Z")
_HUMP = re.compile(r"(?<=[a-z])[A-Z](?=[a-z])")


class Glossary:
    """A declared label comes first. An IRI without one takes its ontology's, or its local name."""

    def __init__(self, scenario: Scenario) -> None:
        self.labels = [label for _, label in scenario.setting.declared(Label)]
        self._ontologies = tuple([each.text for _, each in scenario.setting.declared(Ontology)])

    def book(self, language: str = SOURCE_LANGUAGE, register: Register = "formal") -> Phrasebook:
        return _Book(self, language, register)

    def words(self, name: str, language: str = SOURCE_LANGUAGE) -> str:
        """Without an article. A name that is no IRI stands as it is."""
        if not is_absolute(name):
            return name
        labels = _labels_in(self._ontologies).get(name, {})
        for tag in *sorted(tags_for(language), key=len, reverse=True), "", SOURCE_LANGUAGE:
            if tag in labels:
                return labels[tag]
        word = local_name(name)
        return _HUMP.sub(lambda hump: f" {hump[0].lower()}", word) if word[0].islower() else word


class _Book(Phrasebook):
    def __init__(self, glossary: Glossary, language: str, register: Register) -> None:
        super().__init__(language, register, glossary.labels)
        self._glossary = glossary

    def _name(self, part: Person | Thing | Term) -> str:
        if ":" in part.name and part.name not in self._labels:
            part = replace(part, name=self._glossary.words(part.name, self.language))
        return super()._name(part)


def local_name(iri: str) -> str:
    found = _LOCAL_NAME.search(iri)
    return found[0] if found else iri


@lru_cache(maxsize=8)
def _labels_in(ontologies: tuple[str, ...]) -> dict[str, dict[str, str]]:
    """By IRI, then by language tag."""
    labels: dict[str, dict[str, str]] = {}
    for subject, predicate, term in axioms_in(ontologies).sources:
        if predicate == f"{RDFS}label" and isinstance(term, Literal) and term.text.strip():
            labels.setdefault(subject, {}).setdefault((term.language or "").lower(), term.text)
    return labels
