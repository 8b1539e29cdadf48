"""A proof, and the ways of reading it."""

from collections.abc import Callable, Iterator
from functools import cached_property
from html import escape

from tom_graph.formats import results
from tom_graph.language.phrasebook import Phrasebook, Register
from tom_graph.language.phrases import Glossary
from tom_graph.reasoning.proofs.grounds import ProofStep, StepKind
from tom_graph.reports.deriving import explanation
from tom_graph.values.declarations import SOURCE_LANGUAGE
from tom_graph.values.terms import Json
from tom_graph.values.text import Text


class Proof:
    """Why a mind holds what it does, or why a conflict arose. `str` gives its sentences."""

    def __init__(
        self,
        conclusion: ProofStep,
        evidence: tuple[str, ...],
        glossary: Glossary,
        items: Callable[[], list[Json]],
    ) -> None:
        self.conclusion = conclusion
        """The root of the tree."""
        self.evidence = evidence
        """The ids of the records, events and declarations that it cites, in journal order."""
        self._glossary = glossary
        self._items = items

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<Proof: {self}>"

    def __contains__(self, words: str) -> bool:
        return words in self.text()

    def _repr_html_(self) -> str:
        return f"<ul>{_html(self.conclusion, self._book(SOURCE_LANGUAGE, 'formal'))}</ul>"

    @property
    def rule(self) -> str | None:
        """The file of the rule that fired."""
        return self.conclusion.rule

    @property
    def row(self) -> int | None:
        """The row of the status table that fitted, from 1. A conflict has none."""
        return self.conclusion.row

    @property
    def steps(self) -> list[ProofStep]:
        """All of them, in the order of the sentences."""
        return list(self.conclusion.walk())

    @property
    def missed(self) -> list[ProofStep]:
        """The events that did not reach the mind, or did not change it, each with `how`."""
        return [step for step in self.steps if step.kind is StepKind.MISSED]

    @property
    def trail(self) -> list[ProofStep]:
        """The way of the last claim that the mind took up: its origin, then each telling."""
        told = [step for step in self.conclusion.because if step.kind is StepKind.TOLD]
        return [*told[-1].shared, *told[-1].because, told[-1]] if told else []

    @cached_property
    def items(self) -> list[Json]:
        """JSON from which a fresh world gives the same value and status."""
        return self._items()

    def text(self, language: str = SOURCE_LANGUAGE, register: Register = "formal") -> str:
        return " ".join(self.sentences(language, register))

    def sentences(
        self, language: str = SOURCE_LANGUAGE, register: Register = "formal"
    ) -> list[str]:
        return list(map(self._book(language, register).say, self.conclusion.story()))

    def tree(self, language: str = SOURCE_LANGUAGE, register: Register = "formal") -> str:
        """One step a line, each under the step that it supports."""
        return "\n".join(self.tree_lines(language, register))

    def tree_lines(
        self, language: str = SOURCE_LANGUAGE, register: Register = "formal"
    ) -> list[str]:
        return list(_lines(self.conclusion, self._book(language, register), "", ""))

    def as_json(self, language: str = SOURCE_LANGUAGE, register: Register = "formal") -> Json:
        book = self._book(language, register)
        text, tree = book.say(*self.conclusion.story()), _json(self.conclusion, book)
        return results.object_of(self, results.Proof, text=text, language=language, tree=tree)

    def explanations(
        self, language: str = SOURCE_LANGUAGE, register: Register = "formal"
    ) -> list[Json]:
        """As MPAI's `Explanations`."""
        return [explanation(self.text(language, register), list(self.evidence), bool(self.missed))]

    def _book(self, language: str, register: Register) -> Phrasebook:
        return self._glossary.book(language, register)


def _line(step: ProofStep, book: Phrasebook) -> str:
    source = step.item
    if step.rule:
        row = step.row and Text("{rule}, row {row}", rule=step.rule, row=step.row)
        source = book.phrase(row or step.rule)
    return f"{book.sentence(step.text)} [{source}]" if source else book.sentence(step.text)


def _lines(step: ProofStep, book: Phrasebook, branch: str, trunk: str) -> Iterator[str]:
    yield branch + _line(step, book)
    for number, reason in enumerate(step.because, 1):
        fork, rest = ("└─ ", "   ") if number == len(step.because) else ("├─ ", "│  ")
        yield from _lines(reason, book, trunk + fork, trunk + rest)


def _html(step: ProofStep, book: Phrasebook) -> str:
    reasons = "".join(_html(reason, book) for reason in step.because)
    return f"<li>{escape(_line(step, book))}{reasons and f'<ul>{reasons}</ul>'}</li>"


def _json(step: ProofStep, book: Phrasebook) -> Json:
    because = [_json(reason, book) for reason in step.because]
    return results.object_of(step, results.Step, text=book.sentence(step.text), because=because)
