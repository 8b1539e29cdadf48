"""Misunderstandings and directives."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Self

from tom_graph.api.constraints import ask
from tom_graph.api.handle import When
from tom_graph.api.loading import Source, raw_items, story_items
from tom_graph.api.predicting import require_count
from tom_graph.api.recording import Recording
from tom_graph.foresight.compliance import Compliance, Guard, Verdict, compliance
from tom_graph.foresight.misunderstandings import Finder, Misunderstanding, Repair
from tom_graph.foresight.repairs import Repairer
from tom_graph.foresight.situation import Situation
from tom_graph.values.entries import Json
from tom_graph.values.errors import InputError
from tom_graph.values.names import clean_name


class Foreseeing(Recording):
    """These cover all scenarios, or a view's one. A reader confined to an agent may call none."""

    def misunderstandings(
        self, agent: str | None = None, *, repairs: int = 3
    ) -> list[Misunderstanding]:
        """All of them, or those that one agent has a part in, each with up to `repairs` repairs."""
        self._require_sight_of_reality("misunderstandings")
        require_count(repairs, "repairs")
        name = None if agent is None else clean_name(agent, "agent")
        with self._engine:
            situations, frozen = self._situations(), self._frozen()
            if name and not any(each.reasoner.scenario.is_agent(name) for each in situations):
                self._reasoner().check_mind((name,))
            return [
                replace(each, repairer=partial(frozen._repairs, most=repairs))
                for situation in situations
                for each in Finder(situation.reasoner, situation.now).every(name)
            ]

    def directives(self, *, at: When | None = None) -> list[Compliance]:
        """Each directive in force, with its alignment and its violations."""
        self._require_sight_of_reality("directives")
        with self._engine:
            situations = self._situations(at)
            return [c for s in situations for c in compliance(s.reasoner, s.now, s.ask)]

    def check(self, items: "Source | None" = None, *, story: str | None = None) -> Verdict:
        """Whether an utterance, or any other items, would break a directive. Nothing is stored.

        Give them as to `add`, or as the sentences of a `story`.
        """
        self._require_sight_of_reality("directives")
        if (items is None) == (story is None):
            raise InputError("Give either items or `story`.")
        with self._engine:
            after = self._frozen()
            view = after._view()
            known, stage = len(view.selection.hypothetical), after._stage()
            raws = (
                story_items(story or "", "story", None, stage)
                if items is None
                else raw_items(items, None, None, stage)
            )
            self._engine.suppose(view, self._checked(raws))
            violations = []
            for key in {e.item.scenario: None for e in view.selection.hypothetical[known:]}:
                violations += Guard(self._situation(key)).verdict(after._situation(key)).violations
            return Verdict(violations)

    def _frozen(self) -> Self:
        """A view that later additions leave as it is, and that can take hypothetical ones."""
        other = copy(self)
        other._supposed = self._snapshot()
        return other

    def _repairs(self, problem: Misunderstanding, most: int) -> list[Repair]:
        with self._engine:
            return Repairer(self._situation(problem.scenario)).repairs(problem, most)

    def _situations(self, at: When | None = None) -> list[Situation]:
        return [self._situation(key, at) for key in self._keys(self._view())]

    def _situation(self, key: str, at: When | None = None) -> Situation:
        def what_if(items: Sequence[Json]) -> Situation:
            other = self._with_scenario(key)._frozen()
            self._engine.suppose(other._view(), other._checked(("", item, None) for item in items))
            return other._situation(key)

        reasoner = self._view().reasoner(key)
        now = reasoner.instant(at)
        return Situation(reasoner, now, partial(ask, reasoner, now), what_if)
