"""The few steps from which a deduction follows."""

from bisect import bisect_left
from collections.abc import Sequence

from tom_graph.minds.worlds.diagrams import Worlds
from tom_graph.minds.worlds.outlooks import outlook_of, worlds_of
from tom_graph.minds.worlds.steps import Step, is_about_knowledge
from tom_graph.values.names import Chain
from tom_graph.values.variables import Variable

_SMALL = 3000
_MOST_WORK = 2_000_000
"""In nodes. A proof that would take more cites every earlier step that may bear on it."""


class _TooLong(Exception):
    pass


class PremiseSearch:
    """For what a mind has ruled out by the last of some steps."""

    def __init__(self, steps: Sequence[Step], chain: Chain) -> None:
        self._steps = steps
        self._chain = chain
        self._work = 0
        self._diagrams = steps[-1].model.diagrams
        encodings = steps[-1].model.variables.values()
        self._domains = self._diagrams.all_of([e.domain for e in encodings if not e.is_scattered])
        self.outer = worlds_of(steps, chain[:-1], len(steps) - 1)
        """The worlds of the mind that imagines this one, which say what it was shown."""

    @property
    def is_surprised(self) -> bool:
        return outlook_of(self._steps, self._chain, len(self._steps) - 1).may_have_grown

    def sole_reason(self, doubt: Worlds) -> Step | None:
        """The last step, or else a reveal to the last agent, if that is enough by itself."""
        *earlier, last = self._steps
        shown = [step for step in earlier if self._chain and self._chain[-1] in step.shown_to]
        doubt &= self._domains
        enough = (
            s for s in (last, *self._known(shown)) if not (doubt & self._lesson(s)).satisfiable()
        )
        return next(enough, None)

    def answer_of(self, step: Step) -> Worlds:
        """What a reveal showed, as far as the outer mind can tell."""
        return self._diagrams.only(self.outer, step.model.shown, self._steps[-1].model.used)

    def outwards(self) -> "PremiseSearch":
        return PremiseSearch(self._steps, self._chain[:-1])

    def ruling_out(self, doubt: Worlds) -> list[Step]:
        """In order, and less the variables' declarations. As a rule, none of them can be spared.

        The first step after which no doubt is left must be needed. With its lesson taken as given,
        the same goes for the steps before it.
        """
        steps, chain, end = self._steps, self._chain, len(self._steps)
        if step := self.sole_reason(doubt):
            return self._known([step])
        if self.is_surprised:
            return self._known(steps)
        given, needed = [doubt & self._domains], set[Step]()
        try:
            while (end := self._first_to_settle(end, given)) >= 0:
                needed.add(steps[end])
                self._add(given, self._lesson(steps[end]))
                if chain and not self._settles(end - 1, given):  # It threw light on a reveal.
                    needed.update(self._add_shown(end, given))
        except _TooLong:
            needed.update(self._bearing(end))
        return self._known([step for step in steps if step in needed])

    def _bearing(self, end: int) -> Sequence[Step]:
        """What others were shown says nothing of the variables, until their knowledge comes up."""
        steps = self._steps
        if not self._chain or any(is_about_knowledge(step.entry.item) for step in steps):
            return steps[:end]
        own = set(self._chain)
        return [s for s in steps[:end] if not s.shown_to or own.intersection(s.shown_to)]

    def _first_to_settle(self, end: int, given: list[Worlds]) -> int:
        """Of the steps before this one; -1 if none is needed."""
        indexes = range(-1, end - 1)
        return bisect_left(indexes, True, key=lambda index: self._settles(index, given)) - 1

    def _add(self, given: list[Worlds], lesson: Worlds) -> None:
        """Small lessons are joined. Large ones stay apart, as together they may be huge."""
        joined = given[0] & lesson if lesson.node_count() < _SMALL else None
        if joined is not None and joined.node_count() < _SMALL:
            given[0] = joined
        else:
            given.append(lesson)

    def _settles(self, index: int, given: list[Worlds]) -> bool:
        """Whether no world is left by the steps up to this one, with what is given."""
        left = self._diagrams.every
        if index >= 0:
            left = worlds_of(self._steps, self._chain, index)
        for worlds in given:
            self._diagrams.check()
            left &= worlds
            self._work += left.node_count()
            if self._work > _MOST_WORK:
                raise _TooLong
        return not left.satisfiable()

    def _add_shown(self, end: int, given: list[Worlds]) -> list[Step]:
        """One reveal if that will do, and else all that the last agent has seen."""
        agent = self._chain[-1]
        shown = [step for step in self._steps[: end + 1] if agent in step.shown_to]
        for step in reversed(shown):
            if self._settles(end - 1, [*given, lesson := self._lesson(step)]):
                self._add(given, lesson)
                return [step]
        hidden = self._steps[-1].model.hidden_from((agent,))
        self._add(given, self._diagrams.blurred(self.outer, hidden))
        return shown

    def _lesson(self, step: Step) -> Worlds:
        model, diagrams = step.model, self._diagrams
        assert model.previous
        lesson = model.added
        if is_about_knowledge(step.entry.item):  # It means something only within the law so far.
            lesson = model.previous.law.imp(lesson)
        if not self._chain:
            return lesson & model.fixed
        agent, secret = self._chain[-1], model.secrets & ~model.previous.secrets
        if not step.is_known_to(agent):
            return lesson & diagrams.pattern(secret)
        seen = secret | (model.shown if agent in step.shown_to else 0)
        return lesson & diagrams.only(self.outer, seen, self._steps[-1].model.used)

    def _known(self, steps: Sequence[Step]) -> list[Step]:
        return [
            step
            for step in steps
            if type(step.entry.item) is not Variable and all(map(step.is_known_to, self._chain))
        ]
