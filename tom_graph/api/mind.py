"""One mind, at any depth."""

from collections.abc import Iterator

from tom_graph.api.answers import Answer, Belief, Change, Difference
from tom_graph.api.displaying import Displaying
from tom_graph.api.handle import AsOf, When
from tom_graph.api.neighbours import StatingMind
from tom_graph.api.predicting import Predicting
from tom_graph.formats.json_values import as_value
from tom_graph.reasoning.comparison import Relation, relation
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.errors import InputError
from tom_graph.values.names import Chain, chain_of, clean_name
from tom_graph.values.terms import LOCATED_IN, Proposition, Slot, Value
from tom_graph.values.time import Instant, time_of


class Mind(StatingMind, Predicting, Displaying):
    """`at` and `before` take a time or an event's id. `as_of` reads an earlier journal."""

    __slots__ = ()

    def mind(self, *agents: str) -> "Mind":
        """What this mind thinks that others think."""
        return Mind(self._world, chain_of((*self.chain, *agents)))

    def about(
        self,
        subject: str,
        predicate: str | None = None,
        *,
        at: When | None = None,
        before: When | None = None,
        as_of: AsOf | None = None,
    ) -> Answer:
        """What it holds on a subject: by default on its location, or on its only predicate."""
        with self._world._engine:
            if as_of is not None:
                return self._as_of(as_of).about(subject, predicate, at=at, before=before)
            reasoner = self._world._reasoner()
            question = self.chain, subject, predicate, at, before
            answer = reasoner.recall(question)
            if not isinstance(answer, Answer):
                reasoner.check_mind(self.chain)
                instant = reasoner.instant(at, before)
                slot = self._slot(reasoner, subject, predicate, instant)
                answer = self._answer(reasoner, slot, instant)
                reasoner.remember(question, answer, instant)
            return answer

    def believes(
        self,
        subject: str,
        predicate: str | None = None,
        object: Value | None = None,
        *,
        negated: bool = False,
        at: When | None = None,
        as_of: AsOf | None = None,
    ) -> Belief:
        """Whether it believes a proposition, or a plain sentence given alone."""
        proposition = proposition_of(subject, predicate, object, negated)
        with self._world._engine:
            mind = self if as_of is None else self._as_of(as_of)
            reasoner = mind._reasoner()
            instant = reasoner.instant(at)
            stances = reasoner.answerer.bearing_out(self.chain, proposition, instant)
            answer = mind._answer(reasoner, proposition.slot, instant, stances or None)
            return Belief(proposition, bool(stances), answer)

    def beliefs(self, *, at: When | None = None) -> list[Answer]:
        """Everything that it holds, one answer for each subject and predicate."""
        with self._world._engine:
            reasoner = self._reasoner()
            instant = reasoner.instant(at)
            return [
                self._answer(reasoner, slot, instant)
                for slot in _slots(reasoner, instant, self.chain)
                if reasoner.minds.beliefs(self.chain, slot, instant)
            ]

    def history(self, subject: str, predicate: str | None = None) -> list[Change]:
        """Each change in what it held on a subject, oldest first."""
        with self._world._engine:
            return list(self._changes(subject, predicate))

    def first(self, subject: str, predicate: str | None = None) -> Answer:
        """The first value that it held, as it was then."""
        with self._world._engine:
            answers = (change.answer for change in self._changes(subject, predicate))
            return next((a for a in answers if a.values), None) or self.about(subject, predicate)

    def compare(self, other: "Mind | str", *, at: When | None = None) -> Difference:
        """Where it and another mind of its scenario agree, clash, or stand alone."""
        chain = other.chain if isinstance(other, Mind) else chain_of((other,))
        theirs, difference = Mind(self._world, chain), Difference([], [], [], [])
        with self._world._engine:
            reasoner = theirs._reasoner()
            reasoner.check_mind(self.chain)
            instant = reasoner.instant(at)
            for slot in _slots(reasoner, instant, self.chain, chain):
                for found in relation(reasoner, self.chain, chain, slot, instant):
                    pair = (
                        self._answer(reasoner, slot, instant),
                        theirs._answer(reasoner, slot, instant),
                    )
                    if found is Relation.AGREED:
                        difference.agreed.append(pair)
                    elif found is Relation.CLASHING:
                        difference.clashing.append(pair)
                    elif found is Relation.ONLY_FIRST:
                        difference.only_mine.append(pair[0])
                    else:
                        difference.only_theirs.append(pair[1])
        return difference

    def _as_of(self, as_of: AsOf) -> "Mind":
        return Mind(self._world._with_as_of(as_of), self.chain)

    def _changes(self, subject: str, predicate: str | None) -> Iterator[Change]:
        reasoner = self._reasoner()
        now = reasoner.instant()
        slot = self._slot(reasoner, subject, predicate, now)
        causes = reasoner.minds.changes(self.chain, slot, now)
        held: object = ((), ())
        for instant in sorted(instant for instant in causes if instant <= now):
            answer = self._answer(reasoner, slot, instant)
            if held != (held := (answer.values, answer.ruled_out)):
                yield Change(
                    causes[instant], time_of(instant, bool(reasoner.scenario.dated)), answer
                )


def proposition_of(
    subject: str, predicate: str | None, object: Value | None, negated: bool
) -> Proposition:
    """A subject alone is a plain sentence."""
    subject = clean_name(subject, "subject")
    if object is None:
        if predicate is None:
            return Proposition.sentence(subject, negated=negated)
        fix = "Give the subject, the predicate and the object."
        raise InputError("is missing", field="object", fix=fix)
    predicate = clean_name(predicate or LOCATED_IN, "predicate")
    return Proposition(subject, predicate, as_value(object, "object"), negated)


def _slots(reasoner: Reasoner, instant: Instant, *chains: Chain) -> Iterator[Slot]:
    minds = reasoner.minds
    for subject in minds.subjects():
        yield from sorted({s for chain in chains for s in minds.slots(subject, instant, chain)})
