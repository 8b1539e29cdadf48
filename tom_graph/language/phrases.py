"""Names, propositions, minds and events as parts of sentences."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from tom_graph.formats.iris import is_absolute
from tom_graph.formats.rdf.terms import RDFS
from tom_graph.language.catalogues import tags_for
from tom_graph.language.formulas import clause_of
from tom_graph.language.phrasebook import Phrasebook, Register
from tom_graph.minds.axioms import axioms_in
from tom_graph.minds.scenario import Scenario
from tom_graph.values.declarations import SOURCE_LANGUAGE, Label, Ontology
from tom_graph.values.formulas import Formula
from tom_graph.values.items import Names
from tom_graph.values.literals import Literal
from tom_graph.values.names import Chain
from tom_graph.values.terms import (
    CLASS_PREDICATES,
    IDENTITY_PREDICATES,
    IS,
    LOCATED_IN,
    Proposition,
)
from tom_graph.values.text import Person, Term, Text, Thing

_LOCAL_NAME = re.compile(r"[^/#]+\Z")
_HUMP = re.compile(r"(?<=[a-z])[A-Z](?=[a-z])")

# A predicate that reads as a verb (likes, works_at, has part). Any other reads as a noun.
_VERB = re.compile(r"[^isu]s$|^(has|is)[_ ]|[_ ](as|at|by|for|in|of|on|to|with)$|:")
_BEING = (*CLASS_PREDICATES, *IDENTITY_PREDICATES)
_DEEPEST_SPELT_OUT = 6


class Glossary:
    """A declared label comes first. An IRI without one takes its ontology's, or its local name."""

    def __init__(self, scenario: Scenario) -> None:
        self.labels = [label for _, label in scenario.declarations.declared(Label)]
        self._ontologies = tuple(
            [each.text for _, each in scenario.declarations.declared(Ontology)]
        )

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


def phrasebook(
    scenario: Scenario, language: str = SOURCE_LANGUAGE, register: Register = "formal"
) -> Phrasebook:
    return Glossary(scenario).book(language, register)


class Phrases:
    """Knows which of a scenario's names are people's, unless `agents` says so."""

    def __init__(self, scenario: Scenario, agents: Names | None = None) -> None:
        self._scenario = scenario
        self._is_agent = scenario.is_agent if agents is None else agents.__contains__
        self._names: dict[str, Person | Thing] = {}

    def name(self, name: str) -> Person | Thing:
        found = self._names.get(name)
        if found is None:
            found = self._names[name] = (Person if self._is_agent(name) else Thing)(name)
        return found

    def clause(self, proposition: Proposition) -> Text:
        """`the marble is in the basket`"""
        clause = self._unqualified(proposition)
        if proposition.qualifier:
            return Text("{claim} ({qualifier})", claim=clause, qualifier=proposition.qualifier)
        return clause

    def topic(self, subject: str, predicate: str) -> Text:
        """`where the marble is`"""
        what = self.name(subject)
        if predicate == LOCATED_IN:
            return Text("where {what} is", what=what)
        if predicate in _BEING:
            return Text("what {what} is", what=what)
        if predicate == "has":
            return Text("what {what} has", what=what)
        if predicate in ("can", "performs"):
            return Text("what {what} does", what=what)
        if self._is_verb(predicate):
            return Text("what {what} {verb}", what=what, verb=Term(predicate))
        return attribute(what, predicate)

    def formula(self, formula: Formula) -> Text:
        return clause_of(formula, self)

    def clauses(self, propositions: Sequence[Proposition]) -> Text:
        """`the door is open and the door is red`"""
        joined, *rest = map(self.clause, propositions)
        for clause in rest:
            joined = Text("{first} and {second}", first=joined, second=clause)
        return joined

    def not_held(self, chain: Chain, proposition: Proposition) -> Text:
        who, claim = Person(chain[-1]), self.clause(proposition)
        return framed(chain[:-1], Text("{who} does not believe that {claim}", who=who, claim=claim))

    def held(self, chain: Chain, proposition: Proposition) -> Text:
        """`Anne thinks that Sally believes that the marble is in the basket`"""
        return believing(chain, self.clause(proposition))

    def _is_verb(self, predicate: str) -> bool:
        words = Glossary(self._scenario).words(predicate) if ":" in predicate else predicate
        return _VERB.search(words) is not None

    def _unqualified(self, proposition: Proposition) -> Text:
        predicate, negated = proposition.predicate, proposition.negated
        if predicate == IS and proposition.object is True:
            sentence = Term(proposition.subject)
            if negated:
                return Text("“{sentence}” is not true", sentence=sentence)
            return Text("“{sentence}” is true", sentence=sentence)
        what, text = self.name(proposition.subject), proposition.object_text
        if predicate == LOCATED_IN:
            holder = self.name(text)
            if isinstance(holder, Person):
                if negated:
                    return Text("{what} is not with {whom}", what=what, whom=holder)
                return Text("{what} is with {whom}", what=what, whom=holder)
            if negated:
                return Text("{what} is not in {holder}", what=what, holder=holder)
            return Text("{what} is in {holder}", what=what, holder=holder)
        if predicate == "has":
            if negated:
                return Text("{what} does not have {value}", what=what, value=self.name(text))
            return Text("{what} has {value}", what=what, value=self.name(text))
        value = self.name(text) if predicate in IDENTITY_PREDICATES else Term(text)
        if predicate == "can":
            if negated:
                return Text("{what} cannot {value}", what=what, value=value)
            return Text("{what} can {value}", what=what, value=value)
        if predicate == "performs":
            if negated:
                return Text("{what} does not perform {value}", what=what, value=value)
            return Text("{what} performs {value}", what=what, value=value)
        if predicate not in _BEING and self._is_verb(predicate):
            clause = Text("{what} {verb} {value}", what=what, verb=Term(predicate), value=value)
            return Text("it is not so that {claim}", claim=clause) if negated else clause
        topic = what if predicate in _BEING else attribute(what, predicate)
        if negated:
            return Text("{what} is not {value}", what=topic, value=value)
        return Text("{what} is {value}", what=topic, value=value)


def attribute(what: Person | Thing | Term, predicate: str) -> Text:
    """`the day of the meeting`"""
    return Text("{predicate} of {what}", predicate=Thing(predicate), what=what)


def believing(chain: Chain, clause: Text) -> Text:
    """A clause as a mind holds it. Reality adds nothing."""
    if not chain:
        return clause
    return framed(
        chain[:-1], Text("{who} believes that {claim}", who=Person(chain[-1]), claim=clause)
    )


def framed(chain: Chain, clause: Text) -> Text:
    """`Bob thinks that Anne thinks that ...`"""
    if len(chain) > _DEEPEST_SPELT_OUT:
        return Text("in the mind {mind}, {claim}", mind=" > ".join(chain), claim=clause)
    for agent in reversed(chain):
        clause = Text("{who} thinks that {claim}", who=Person(agent), claim=clause)
    return clause


def sentence(clause: Text) -> Text:
    return Text("{clause}.", clause=clause)
