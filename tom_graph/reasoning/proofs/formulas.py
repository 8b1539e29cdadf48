"""Why a formula holds or fails, and the world that shows a failure."""

from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from tom_graph.language.phrases import framed
from tom_graph.reasoning.formulas import Evaluation, inside
from tom_graph.reasoning.proofs.explainer import Explainer
from tom_graph.reasoning.proofs.grounds import ProofStep, Question, StepKind
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.formulas import Formula, mentions_of
from tom_graph.values.meaning import Value
from tom_graph.values.names import Chain, mind_label
from tom_graph.values.terms import Proposition
from tom_graph.values.text import Person, Text
from tom_graph.values.time import Instant

_MOST_READINGS = 6
_MOST_FACTS = 8


class PossibleWorld(Struct, frozen=True):
    """How things may be, for all that a mind can tell. `world["ann", "role"]` gives a value."""

    mind: Chain
    """Empty if reality itself may be so."""
    facts: tuple[Proposition, ...]
    """Each variable's value; or else what the mind holds on the formula's ordinary matters."""

    def __getitem__(self, matter: tuple[str, str]) -> Value:
        return {fact.slot[:2]: fact.object for fact in self.facts if not fact.negated}[matter]

    def __repr__(self) -> str:
        return f"<PossibleWorld for {mind_label(self.mind)}: {'; '.join(map(str, self.facts))}>"


class FormulaExplainer:
    def __init__(self, reasoner: Reasoner, instant: Instant) -> None:
        self.explainer = Explainer(reasoner)
        self._reasoner = reasoner
        self._instant = instant
        self._evaluation = Evaluation(reasoner, instant)
        self._phrases = self.explainer.grounds.phrases

    def counterexample(self, formula: Formula) -> PossibleWorld | None:
        """None if it holds."""
        evaluation, now = self._evaluation, self._instant
        if evaluation.of(evaluation.outermost, formula).value:
            return None
        if world := self._world_against(evaluation.outermost, formula):
            return world
        chain, part = next(self._readings(formula), (evaluation.outermost, formula))
        if world := self._world_against(chain, part):
            return world
        slots = mentions_of(part).slots
        held = (s for slot in slots for s in self._reasoner.minds.beliefs(chain, slot, now))
        return PossibleWorld(chain, tuple([stance.proposition for stance in held]))

    def proof(self, formula: Formula) -> ProofStep:
        outermost = self._evaluation.outermost
        value = self._evaluation.of(outermost, formula).value
        readings = islice(self._readings(formula), _MOST_READINGS)
        steps = [step for chain, part in readings for step in self._steps(chain, part)]
        if len(steps) == 1 and steps[0].kind is StepKind.CONCLUSION and steps[0].because:
            steps = list(steps[0].because)  # Its own conclusion would say the same twice.
        if value is None:
            text = Text("it is not settled whether {claim}", claim=self._phrases.formula(formula))
        else:
            text = self._phrases.formula(formula if value else ~formula)
        return ProofStep(
            StepKind.CONCLUSION, framed(outermost, text), outermost, None, tuple(steps)
        )

    def _readings(self, formula: Formula) -> Iterator[tuple[Chain, Formula]]:
        return self._deciding(self._evaluation.outermost, formula, True)

    def _deciding(
        self, chain: Chain, formula: Formula, wanted: bool
    ) -> Iterator[tuple[Chain, Formula]]:
        """The parts that decide a formula, each with the mind that it is read in.

        Each is negated if the whole needs it to be false.
        """
        evaluation, content = self._evaluation, formula.that
        value = evaluation.of(chain, formula).value
        if formula.not_ is not None:
            yield from self._deciding(chain, formula.not_, not wanted)
        elif value and content is not None and (formula.knows or formula.believes):
            yield from self._deciding(inside(chain, formula.knowers[0]), content, True)
        elif formula.proposition or evaluation.is_by_worlds(chain, formula):
            yield chain, formula if wanted else ~formula
        elif not formula.knowers:
            values = [(part, evaluation.of(chain, part).value) for part in formula.parts]
            for part, its_value in values:
                if formula.count is not None or its_value is value:
                    yield from self._deciding(chain, part, wanted)
        else:
            yield from self._deciding_minds(chain, formula)

    def _deciding_minds(self, chain: Chain, formula: Formula) -> Iterator[tuple[Chain, Formula]]:
        evaluation = self._evaluation
        minds = [inside(chain, agent) for agent in evaluation.members(formula)]
        if formula.what:
            yield from ((mind, formula) for mind in minds)
            return
        content = formula.parts[0]
        if formula.common and (doubter := evaluation.doubter(chain, formula, content)):
            minds = [doubter]
        for mind in minds:
            yield from self._deciding(mind, content, True)

    def _steps(self, chain: Chain, part: Formula) -> list[ProofStep]:
        evaluation, now = self._evaluation, self._instant
        core = part if part.not_ is None else part.not_
        value = evaluation.of(chain, part).value
        if core.what and core.knows and evaluation.of(chain, core).value:
            mind = inside(chain, core.knows)
            if self._reasoner.minds.beliefs(mind, core.what.slot, now):
                return [self.explainer.answer(Question(mind, core.what.slot, now))]
        if not evaluation.is_by_worlds(chain, core) or (core.proposition and value is not None):
            claim = core.proposition
            if claim and evaluation.of(chain, core).value is False and not chain:
                claim = None  # What is so instead says more.
            slots = mentions_of(core).slots[:1]
            return [self.explainer.answer(Question(chain, slot, now, claim)) for slot in slots]
        if value is None or (mentions_of(core).minds and value is (core is not part)):
            world = self._world_against(chain, core if core.knowers else part)
            return [self._remark(world, core)] if world else []
        deductions = self.explainer.grounds.deductions
        arguments = deductions.of_formula(chain, part if value else ~part, now)
        return [self.explainer.grounds.of_argument(chain, each) for each in arguments]

    def _world_against(self, chain: Chain, formula: Formula) -> PossibleWorld | None:
        if not self._evaluation.is_by_worlds(chain, formula):
            return None
        from tom_graph.minds.worlds.counterexamples import counterexample  # It loads OxiDD.

        with self._reasoner.scenario.possibilities.until(self._instant) as line:
            found = line and counterexample(line, chain, formula)
        return PossibleWorld(found[0], tuple(found[1])) if found else None

    def _remark(self, world: PossibleWorld, formula: Formula) -> ProofStep:
        """The formula's own variables come first, as there may be many more."""
        slots = mentions_of(formula).slots
        facts = sorted(world.facts, key=lambda fact: fact.slot not in slots)
        claim = self._phrases.clauses(facts[:_MOST_FACTS])
        if len(facts) > _MOST_FACTS:
            claim = Text("{claim} (and {count} more)", claim=claim, count=len(facts) - _MOST_FACTS)
        text = Text("it may be that {claim}", claim=claim)
        if world.mind:
            who = Person(world.mind[-1])
            text = Text("{who} cannot rule out that {claim}", who=who, claim=claim)
        for agent in reversed(world.mind[:-1]):
            text = Text("for all that {who} can tell, {claim}", who=Person(agent), claim=text)
        return ProofStep(StepKind.REMARK, text, world.mind)
