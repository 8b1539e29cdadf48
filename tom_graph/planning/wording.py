"""The sentences of foresight."""

from collections.abc import Sequence

from tom_graph.language.phrasebook import Register
from tom_graph.language.phrases import Glossary, Phrases, sentence
from tom_graph.minds.scenario import Scenario
from tom_graph.planning.actions import ASK, GO, LOOK, PUT, SEARCH, TAKE, TELL
from tom_graph.planning.states import TRUSTS, PlanStep
from tom_graph.values.aims import KNOWS, Attitude
from tom_graph.values.declarations import SOURCE_LANGUAGE
from tom_graph.values.meaning import value_text
from tom_graph.values.terms import Proposition
from tom_graph.values.text import Person, Term, Text


class Words(str):
    """Some sentences in English, which `text` gives in any other language."""

    __slots__ = ("_glossary", "_sentences")

    _glossary: Glossary
    _sentences: list[Text]

    @classmethod
    def of(cls, scenario: Scenario, clauses: Sequence[Text]) -> "Words":
        glossary, sentences = Glossary(scenario), [sentence(clause) for clause in clauses]
        words = cls(glossary.book().say(*sentences))
        words._glossary, words._sentences = glossary, sentences
        return words

    def text(self, language: str = SOURCE_LANGUAGE, register: Register = "formal") -> str:
        return self._glossary.book(language, register).say(*self._sentences)


class PlanPhrases(Phrases):
    def clause(self, proposition: Proposition) -> Text:
        who, what = Person(proposition.subject), self.name(value_text(proposition.object))
        if proposition.predicate == KNOWS:
            if proposition.negated:
                return Text("{who} does not know about {what}", who=who, what=what)
            return Text("{who} knows about {what}", who=who, what=what)
        if proposition.predicate == TRUSTS and proposition.negated:
            return Text("{who} does not trust {whom}", who=who, whom=what)
        return super().clause(proposition)

    def attitude(self, attitude: Attitude) -> Text:
        who, wanted = Person(attitude.chain[-1]), attitude.proposition
        if attitude.act:
            return Text("{who} means to {act}", who=who, act=self.step(PlanStep(*attitude.act)))
        if wanted is None:
            return Text("{who} wants this: {words}", who=who, words=attitude.description or "")
        if wanted.subject == who.name and wanted.predicate == "has" and not wanted.negated:
            return Text("{who} wants {what}", who=who, what=self.name(value_text(wanted.object)))
        return Text("{who} wants it to be so that {claim}", who=who, claim=self.clause(wanted))

    def step(self, step: PlanStep) -> Text:
        """`look in the basket`"""
        if step.target is None:
            return Text("leave") if step.action == GO else Text("{act}", act=Term(step.action))
        target = self.name(step.target)
        what = self.name(step.thing) if step.thing else None
        if step.action == GO:
            return Text("go to {place}", place=target)
        if step.action == LOOK:
            return Text("look in {holder}", holder=target)
        if step.action == SEARCH:
            return Text("search {holder}", holder=target)
        if step.action == TAKE:
            return Text("take {what}", what=target)
        if what and step.action == ASK:
            return Text("ask {whom} about {what}", whom=target, what=what)
        if what and step.action == TELL:
            return Text("tell {whom} about {what}", whom=target, what=what)
        if what and step.action == PUT and isinstance(target, Person):
            return Text("give {what} to {whom}", what=what, whom=target)
        if what and step.action == PUT:
            return Text("put {what} in {holder}", what=what, holder=target)
        return Text("{act} {what}", act=Term(step.action), what=target)
