"""What questions return."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from html import escape

from msgspec import Struct
from msgspec.structs import asdict, force_setattr, replace

from tom_graph.engine.scope import Scope
from tom_graph.findings import Uncertainty
from tom_graph.formats import results
from tom_graph.formats.tables.listings import BeliefRow
from tom_graph.formats.tables.writing import Cells, Tabular
from tom_graph.language.phrasebook import Register
from tom_graph.language.phrases import Glossary
from tom_graph.minds.weighing import ClaimKind, Reason
from tom_graph.questions.proof import Proof
from tom_graph.questions.replay import Replay
from tom_graph.reasoning.answers import Reply
from tom_graph.reasoning.proofs.explainer import Explainer, with_surroundings
from tom_graph.reasoning.proofs.grounds import ProofStep, Question
from tom_graph.reasoning.proofs.quotes import with_quotes
from tom_graph.reasoning.proofs.strength import strength_of, uncertainty_of
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.reasoning.shares import shares_of
from tom_graph.values.declarations import SOURCE_LANGUAGE
from tom_graph.values.errors import StoreError
from tom_graph.values.meaning import Value, value_text
from tom_graph.values.names import Chain, mind_label
from tom_graph.values.terms import Json, Proposition, Status
from tom_graph.values.time import Instant, Time


class Asking(Struct, frozen=True):
    """Of whom and when a question was asked: enough to explain its answer later."""

    scope: Scope
    instant: Instant
    position: int
    claim: Proposition | None = None
    """The question was whether the mind believes this."""
    stored: float | None = None
    """If it was asked in a batch, when its last entry was stored: another may take that place."""
    has_variables: bool = False

    @classmethod
    def of(cls, scope: Scope, reasoner: Reasoner, instant: Instant) -> "Asking":
        position, journal = reasoner.scenario.selection.position, scope.engine.journal
        stored = journal.stored_at(position) if journal.in_transaction else None
        return cls(
            scope, instant, position, None, stored, bool(reasoner.scenario.declarations.variables)
        )

    @contextmanager
    def reasoner(self) -> Iterator[Reasoner]:
        """One that knows nothing of later additions."""
        scope = self.scope
        with scope.engine:
            position = scope.view().selection.position
            if position < self.position or self._was_replaced():
                raise StoreError("This answer comes from a batch that was undone. Ask again.")
            if position > self.position:
                scope = scope.at_point(self.position)
            yield scope.reasoner()

    def _was_replaced(self) -> bool:
        journal = self.scope.engine.journal
        return self.stored is not None and self.stored != journal.stored_at(self.position)

    def answer_proof(self, question: Question, values: tuple[str, ...] = ()) -> Proof:
        """`values` are those that the answer gave."""
        with self.reasoner() as reasoner:
            question = with_surroundings(reasoner, question, values)
            explainer = Explainer(reasoner)
            return self.proof(reasoner, explainer, explainer.answer(question), [question])

    def proof(
        self, reasoner: Reasoner, explainer: Explainer, root: ProofStep, questions: list[Question]
    ) -> Proof:
        cited = [entry for _, entry in sorted(explainer.grounds.used.items())]
        root = with_quotes(root, cited, reasoner.scenario.entries)
        if not reasoner.scenario.clearance.sees_reality:
            evidence = tuple({step.item: None for step in root.walk() if step.item})
        else:
            evidence = tuple(entry.id for entry in cited)

        def items() -> list[Json]:
            with self.reasoner() as then:
                return Replay(then, questions).items(cited) if questions else []

        # Labels are the latest: one declared since the question is still wanted.
        return Proof(root, evidence, Glossary(self.scope.reasoner().scenario), items)


def _table(caption: str, headings: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """Every text in it is escaped."""
    body = "".join(_row("td", row) for row in rows)
    return f"<table><caption>{escape(caption)}</caption>{_row('th', headings)}{body}</table>"


def _row(tag: str, cells: Iterable[object]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"


class Answer(Reply, frozen=True, kw_only=True, eq=False):
    """What one mind holds about one subject and predicate."""

    asking: Asking
    is_verdict: bool = False
    """Its value answers a question in words, such as with a yes, and is no value of its matter."""
    read_as: str | None = None
    """The question that was answered, if a model reworded the one that was asked."""

    @classmethod
    def of(cls, reply: Reply, asking: Asking) -> "Answer":
        return cls(**asdict(reply), asking=asking)

    @property
    def why(self) -> Proof:
        """Made when it is read, from the journal as it stood when the question was asked."""
        return self.asking.answer_proof(self._question(), tuple(map(value_text, self.values)))

    @property
    def strength(self) -> float:
        """All its evidence together, from 0 to 1, with each source counted once."""
        with self.asking.reasoner() as reasoner:
            return strength_of(reasoner, self._question())

    @property
    def possible(self) -> dict[Value, Fraction] | None:
        """For a variable: each value that is not ruled out, with its share of the worlds."""
        if not self.asking.has_variables:
            return None
        with self.asking.reasoner() as reasoner:
            return shares_of(reasoner, self.mind, self._question().slot, self.asking.instant)

    @property
    def uncertainty(self) -> Uncertainty | None:
        """What the records behind it give as MPAI's `Uncertainty`."""
        with self.asking.reasoner() as reasoner:
            return uncertainty_of(reasoner, self._question())

    def as_json(
        self, language: str = SOURCE_LANGUAGE, register: Register = "formal", *, why: bool = True
    ) -> Json:
        """For programs. `why` holds its sentences, and `proof` its tree."""
        reasons = _reasons(self.why, language, register) if why else {}
        fields = results.object_of(self, results.Answer, **reasons)
        if self.mistaken is None:  # To a confined reader, the mere word could pass for a hint.
            del fields["mistaken"]
        return fields

    def _repr_html_(self) -> str:
        return answers_table(self.mind, [self]) + self.why._repr_html_()

    def _question(self) -> Question:
        slot = self.subject, self.predicate, self.qualifier
        return Question(self.mind, slot, self.asking.instant, self.asking.claim)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Answer) and self._content() == other._content()

    def __ne__(self, other: object) -> bool:  # Struct has its own, which would go by identity.
        return not self == other

    def __hash__(self) -> int:
        return hash(self._content())

    def __repr__(self) -> str:
        held = repr(self.values if len(self.values) > 1 else self.value)
        if self.is_verdict:
            return f"<Answer {mind_label(self.mind)}: {held}, {self.status}>"
        return (
            f"<Answer {mind_label(self.mind)}: {self.subject} {self.predicate} {held},"
            f" {self.status}>"
        )

    def _content(self) -> tuple[object, ...]:
        return tuple(getattr(self, name) for name in Reply.__struct_fields__)


class Answers(list[Answer], Tabular):
    """A list, with `to_csv`, `to_pandas`, `to_polars`, `to_arrow` and `to_dicts`.

    The table has a row for each proposition. Like a proof, it is made while the world is open.
    """

    def _table(self) -> tuple[Sequence[str], Iterable[Cells]]:
        width = BeliefRow._fields.index("scenario")  # Without it, they can be added to any other.
        return BeliefRow._fields[:width], (row[:width] for each in self for row in _rows(each))


def _rows(answer: Answer) -> list[BeliefRow]:
    mind, instant, rows = answer.mind, answer.asking.instant, []
    slot = answer.subject, answer.predicate, answer.qualifier
    with answer.asking.reasoner() as reasoner:
        for stance in reasoner.minds.timeline(mind, slot, instant).standing(instant):
            if stance.belief:
                own = reasoner.answerer.reply(mind, slot, instant, [stance])
                claim = stance.lead(instant).proposition
                rows.append(BeliefRow.of(mind, claim, own.status, own.confidence))
    return rows


def _reasons(why: Proof, language: str, register: Register) -> Json:
    proof = why.as_json(language, register)
    return {"why": proof["text"], "proof": proof}


def answers_table(mind: Chain, answers: list[Answer]) -> str:
    rows = [
        (a.subject, a.predicate, ", ".join(map(value_text, a.values)), a.status, a.confidence)
        for a in answers
    ]
    headings = "Subject", "Predicate", "Value", "Status", "Confidence"
    return _table(mind_label(mind), headings, rows)


class Belief(Struct, frozen=True):
    """Whether a mind believes a proposition: truthy if it does."""

    proposition: Proposition
    holds: bool
    answer: Answer
    """The stances that bear it out; if there are none, what the mind holds instead."""

    def __post_init__(self) -> None:
        # The answer is passed on alone, and its proof has to be of this proposition.
        asking = replace(self.answer.asking, claim=self.proposition)
        force_setattr(self, "answer", replace(self.answer, asking=asking))

    @property
    def status(self) -> Status:
        return self.answer.status if self.holds else Status.UNKNOWN

    @property
    def why(self) -> Proof:
        return self.answer.why

    def as_json(self, language: str = SOURCE_LANGUAGE, register: Register = "formal") -> Json:
        return results.object_of(self, results.Belief, **_reasons(self.why, language, register))

    def __bool__(self) -> bool:
        return self.holds


class SharedBelief(Struct, frozen=True):
    """Whether a group shares a belief, or has it in common: truthy if it does."""

    proposition: Proposition
    fails_at: Chain | None
    """A shortest chain of the group's members that does not believe it."""

    def __bool__(self) -> bool:
        return self.fails_at is None


class Change(Struct, frozen=True):
    """A step in the history of a stance."""

    item: str | None
    """The id of the event or record that brought it; none if a validity ended."""
    at: Time | None
    answer: Answer
    """As it was just then."""

    @property
    def value(self) -> Value | None:
        return self.answer.value


class Difference(Struct, frozen=True):
    """How two minds compare, subject by subject and predicate by predicate."""

    agreed: list[tuple[Answer, Answer]]
    clashing: list[tuple[Answer, Answer]]
    only_mine: list[Answer]
    only_theirs: list[Answer]

    @property
    def alignment(self) -> float:
        """The share of all that either holds on which both agree; 1 if neither holds anything."""
        total = len(self.agreed + self.clashing) + len(self.only_mine + self.only_theirs)
        return len(self.agreed) / total if total else 1.0


class HeardClaim(Struct, frozen=True, kw_only=True):
    """A claim that reached a mind, and what became of it."""

    id: str
    speaker: str
    proposition: Proposition
    at: str | float | None
    taken: bool
    held: bool
    """The mind believes it at the time that was asked about."""
    why: str
    reason: Reason | None
    """This and the rest are None where they would tell a confined reader whether it was a lie."""
    kind: ClaimKind | None
    origin: str | None

    @property
    def value(self) -> Value:
        return self.proposition.object

    def as_json(self) -> Json:
        return results.object_of(self, results.HeardClaim)

    def __repr__(self) -> str:
        return (
            f"<Claim by {self.speaker}: {self.proposition}, {'taken' if self.taken else 'refused'}>"
        )
