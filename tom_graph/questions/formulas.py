"""Questions that are formulas."""

from msgspec import Struct

from tom_graph.engine.scope import Scope, When
from tom_graph.formats.formulas import FormulaSource, read_formula
from tom_graph.journal.renaming import renamed_formula
from tom_graph.reasoning.formulas import truth_of
from tom_graph.values.formulas import Formula, mentions_of
from tom_graph.values.time import Instant


class Truth(Struct, frozen=True):
    """Whether a formula holds: truthy if it does."""

    formula: Formula
    value: bool | None
    """None where it depends on what is not fixed."""

    def __bool__(self) -> bool:
        return self.value is True

    def __repr__(self) -> str:
        return f"<Truth {self.value}>"


def holds(scope: Scope, given: FormulaSource, at: When | None = None) -> Truth:
    with scope.engine:
        reasoner = scope.reasoner()
        instant = reasoner.instant(at)
        formula = formula_asked(scope, given, instant)
        return Truth(formula, truth_of(reasoner, instant, formula))


def formula_asked(scope: Scope, given: FormulaSource, instant: Instant) -> Formula:
    """With known names for other spellings. It refuses an agent whom nothing names."""
    formula = renamed_formula(read_formula(given), lambda n, role: scope.named(n, "formula", role))
    reasoner, mentioned = scope.reasoner(), mentions_of(formula)
    scenario = reasoner.scenario
    if scenario.clearance.sees_reality:
        for agent in scenario.declarations.members_of(mentioned.minds, instant):
            reasoner.check_mind((agent,))
    return formula
