"""Names, propositions, minds and events as parts of sentences."""

import re
from collections.abc import Sequence

from tom_graph.formats.languages import Person, Phrasebook, Register, Term, Text, Thing
from tom_graph.perception.scenario import Scenario
from tom_graph.reasoning.proofs.glossary import Glossary
from tom_graph.values.domain import CLASS_PREDICATES, IDENTITY_PREDICATES
from tom_graph.values.items import Enter, Event, Leave, Look, Move, Names, Set, Tell
from tom_graph.values.labels import SOURCE_LANGUAGE
from tom_graph.values.names import Chain
from tom_graph.values.terms import IS, LOCATED_IN, Proposition, value_text

# A predicate that reads as a verb (likes, works_at, has part). Any other reads as a noun.
_VERB = re.compile(r"[^isu]s$|^(has|is)[_ ]|[_ ](as|at|by|for|in|of|on|to|with)$|:")
_BEING = (*CLASS_PREDICATES, *IDENTITY_PREDICATES)
_MOST_NAMED = 4
_DEEPEST_SPELT_OUT = 6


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

    def event(self, event: Event, hearer: str | None = None) -> Text:
        """`Anne moved the marble to the box`. Of a claim's hearers, it names only one given."""
        if isinstance(event, Move):
            what, to = self.name(event.what), self.name(event.to)
            if event.by is None:
                return Text("{what} was put in {holder}", what=what, holder=to)
            who = Person(event.by)
            if event.by == event.to:
                return Text("{who} took {what}", who=who, what=what)
            if isinstance(to, Person):
                return Text("{who} gave {what} to {whom}", who=who, what=what, whom=to)
            return Text("{who} moved {what} to {holder}", who=who, what=what, holder=to)
        if isinstance(event, Enter):
            return Text("{who} entered {place}", who=people(event.who), place=Thing(event.place))
        if isinstance(event, Leave):
            return Text("{who} left", who=people(event.who))
        if isinstance(event, Look):
            into = self.name(event.into)
            return Text("{who} looked into {holder}", who=people(event.who), holder=into)
        if isinstance(event, Tell):
            who, claim = Person(event.speaker), self.held(event.mind, event.proposition)
            if hearer:
                whom = Person(hearer)
                return Text("{who} told {whom} that {claim}", who=who, whom=whom, claim=claim)
            return Text("{who} said that {claim}", who=who, claim=claim)
        assert isinstance(event, Set)
        return Text("it came about that {claim}", claim=self.clause(event.proposition))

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
        what, text = self.name(proposition.subject), value_text(proposition.object)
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


def people(names: Names) -> tuple[Person | Text, ...]:
    if len(names) <= _MOST_NAMED:
        return tuple(map(Person, names))
    named = map(Person, names[: _MOST_NAMED - 1])
    return *named, Text("{count} others", count=len(names) - _MOST_NAMED + 1)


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
