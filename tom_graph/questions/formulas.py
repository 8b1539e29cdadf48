"""Questions that are formulas."""

from msgspec import Struct, json

from tom_graph.engine.scope import Scope, When
from tom_graph.formats import results
from tom_graph.formats.formulas import FormulaSource, read_formula
from tom_graph.journal.renaming import renamed_formula
from tom_graph.language.phrasebook import Register
from tom_graph.language.stories.formulas import formula_in
from tom_graph.planning.states import BeliefState
from tom_graph.questions.answers import Asking
from tom_graph.questions.one_mind import proposition_of, slot_asked, with_known_names
from tom_graph.questions.proof import Proof
from tom_graph.reasoning.formulas import Evaluation, truth_of
from tom_graph.reasoning.proofs.formulas import FormulaExplainer, PossibleWorld
from tom_graph.values import formulas
from tom_graph.values.aims import HAS
from tom_graph.values.declarations import SOURCE_LANGUAGE
from tom_graph.values.errors import InputError
from tom_graph.values.formulas import Formula, mentions_of
from tom_graph.values.meaning import Value
from tom_graph.values.names import Chain
from tom_graph.values.terms import Json
from tom_graph.values.time import Instant


class Truth(Struct, frozen=True, eq=False):
    """Whether a formula holds: truthy if it does."""

    formula: Formula
    value: bool | None
    """None where it depends on what is not fixed."""
    asking: Asking

    @property
    def counterexample(self) -> PossibleWorld | None:
        """Unless it holds: a world that shows why not, and the mind that cannot rule that out."""
        with self.asking.reasoner() as reasoner:
            return FormulaExplainer(reasoner, self.asking.instant).counterexample(self.formula)

    @property
    def why(self) -> Proof:
        """Made when it is read, from the journal as it stood when the question was asked."""
        with self.asking.reasoner() as reasoner:
            explaining = FormulaExplainer(reasoner, self.asking.instant)
            root = explaining.proof(self.formula)
            return self.asking.proof(reasoner, explaining.explainer, root, [])

    def as_json(self, language: str = SOURCE_LANGUAGE, register: Register = "formal") -> Json:
        return results.object_of(self, results.Truth, why=self.why.text(language, register))

    def __bool__(self) -> bool:
        return self.value is True

    def __repr__(self) -> str:
        return f"<Truth {self.value}>"


def holds(scope: Scope, given: FormulaSource | str, at: When | None = None) -> Truth:
    with scope.engine:
        reasoner = scope.reasoner()
        instant = reasoner.instant(at)
        formula = formula_asked(scope, given, instant)
        value = truth_of(reasoner, instant, formula)
        return Truth(formula, value, Asking.of(scope, reasoner, instant))


def knows_whether(
    scope: Scope,
    chain: Chain,
    subject: str,
    predicate: str | None,
    object: Value | None,
    at: When | None,
) -> bool:
    if not chain:
        raise InputError("is reality, which knows nothing", field="mind", fix="Name an agent.")
    with scope.engine:
        reasoner = scope.reasoner_of(chain)
        instant = reasoner.instant(at)
        if object is None:
            subject, predicate, _ = slot_asked(scope, reasoner, chain, subject, predicate, instant)
            formula = formulas.knows_what(chain[-1], subject, predicate)
        else:
            claim = with_known_names(scope, proposition_of(subject, predicate, object, False))
            formula = formulas.knows_whether(chain[-1], formulas.of_proposition(claim))
        evaluation = Evaluation(reasoner, instant)
        return evaluation.of(chain[:-1] or evaluation.outermost, formula).value is True


def formula_asked(scope: Scope, given: FormulaSource | str, instant: Instant) -> Formula:
    """With known names for other spellings. It refuses an agent whom nothing names."""
    formula = read_formula(from_words(given))
    formula = renamed_formula(formula, lambda n, role: scope.named(n, "formula", role))
    reasoner, mentioned = scope.reasoner(), mentions_of(formula)
    scenario = reasoner.scenario
    if scenario.clearance.sees_reality:
        for agent in scenario.declarations.members_of(mentioned.minds, instant):
            reasoner.check_mind((agent,))
    things = scenario.declarations.things
    if any(each.predicate == HAS or each.subject in things for each in mentioned.propositions):
        outermost = Evaluation(reasoner, instant).outermost
        return _as_in_a_desire(formula, BeliefState(reasoner, outermost, instant))
    return formula


def _as_in_a_desire(formula: Formula, own: BeliefState) -> Formula:
    """What an agent has is in that agent, and a kind stands for any one of its things.

    `own` is the reader's mind, so that the reading gives away nothing that they do not know.
    """
    if (claim := formula.proposition) is None:
        return formula.with_parts(lambda part: _as_in_a_desire(part, own))
    scenario = own.scenario
    is_spoken_of = own.timeline(claim.slot).stances if own.chain else scenario.matter(claim.slot)
    if is_spoken_of or claim.slot in scenario.declarations.variables:
        return formula
    if claim.predicate == HAS and (
        own.chain in ((), (claim.subject,)) or own.has_met(claim.subject)
    ):
        claim = own.normal(claim)
    ways = [*map(formulas.of_proposition, own.instances(claim) or [claim])]
    return formulas.any_of(ways) if ways[1:] else ways[0]


def from_words(given: object, field: str = "formula") -> object:
    """Text as the formula that it spells. Anything else is left for `read_formula`."""
    if not isinstance(given, str):
        return given
    if not given.lstrip().startswith("{"):
        try:
            return formula_in(given)
        except InputError as error:
            error.field = field
            raise
    try:
        return json.decode(given)
    except (ValueError, RecursionError) as error:
        raise InputError("is not JSON", field=field, value=given, fix=str(error)) from None
