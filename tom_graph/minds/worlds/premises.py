"""The few steps from which a deduction follows."""

from bisect import bisect_left
from collections.abc import Sequence

from tom_graph.minds.worlds.diagrams import Worlds
from tom_graph.minds.worlds.outlooks import outlook_of
from tom_graph.minds.worlds.steps import Step, is_about_knowledge
from tom_graph.values.names import Chain
from tom_graph.values.variables import Variable


class PremiseSearch:
    """For what a mind has ruled out by the last of some steps."""

    def __init__(self, steps: Sequence[Step], chain: Chain) -> None:
        self._steps = steps
        self._chain = chain
        self._diagrams = steps[-1].model.diagrams
        self._domains = self._diagrams.all_of(
            [encoding.domain for encoding in steps[-1].model.variables.values()]
        )
        self.outer = outlook_of(steps, chain[:-1], len(steps) - 1).worlds
        """The worlds of the mind that imagines this one, which say what it was shown."""

    def last_rules_out(self, doubt: Worlds) -> bool:
        return not (doubt & self._domains & self._lesson(self._steps[-1])).satisfiable()

    def ruling_out(self, doubt: Worlds) -> list[Step]:
        """In order, and less the variables' declarations. As a rule, none of them can be spared.

        The first step after which no doubt is left must be needed. With its lesson taken as given,
        the same goes for the steps before it.
        """
        steps, chain, end = self._steps, self._chain, len(self._steps)
        if outlook_of(steps, chain, end - 1).may_have_grown:
            return self._known(steps)
        doubt, needed = doubt & self._domains, list[Step]()
        if self.last_rules_out(doubt):
            return self._known(steps[-1:])
        while doubt.satisfiable() and end:
            end = bisect_left(range(end - 1), True, key=lambda n: self._settles(n, doubt))
            needed.append(steps[end])
            doubt &= self._lesson(steps[end])
            if chain and not self._settles(end - 1, doubt):  # It threw light on an earlier reveal.
                shown, seen = self._shown_before(end, doubt)
                needed += shown
                doubt &= seen
        chosen = set(needed)
        return self._known([step for step in steps if step in chosen])

    def _settles(self, index: int, doubt: Worlds) -> bool:
        self._diagrams.check()
        if index >= 0:
            doubt &= outlook_of(self._steps, self._chain, index).worlds
        return not doubt.satisfiable()

    def _shown_before(self, end: int, doubt: Worlds) -> tuple[list[Step], Worlds]:
        """One reveal if that will do, and else all that the last agent has seen."""
        agent = self._chain[-1]
        shown = [step for step in self._steps[: end + 1] if agent in step.shown_to]
        for step in reversed(shown):
            if self._settles(end - 1, doubt & (lesson := self._lesson(step))):
                return [step], lesson
        return shown, self._diagrams.blurred(
            self.outer, self._steps[-1].model.hidden_from((agent,))
        )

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
