"""The question of how to make a formula hold."""

from collections.abc import Iterable

from tom_graph.engine.scope import Scope
from tom_graph.formats.formulas import FormulaSource
from tom_graph.formats.json_values import as_boolean, as_choice, as_list
from tom_graph.journal.renaming import NameRole
from tom_graph.minds.scenario import Scenario
from tom_graph.planning.attitudes import members
from tom_graph.planning.influence.acts import Means
from tom_graph.planning.influence.plans import Plans, plans
from tom_graph.planning.influence.task import Terms
from tom_graph.planning.situations import Situation
from tom_graph.questions.formulas import formula_asked
from tom_graph.values.aims import Action
from tom_graph.values.errors import (
    InputError,
    LimitError,
    UnknownNameError,
    did_you_mean,
    require_count,
)
from tom_graph.values.formulas import Formula, mentions_of
from tom_graph.values.limits import MAX_PLAN_STEPS
from tom_graph.values.options import Who


def plan(
    scope: Scope,
    given: FormulaSource | str,
    actors: Who | None,
    max_steps: int,
    honest: bool,
    means: str | Iterable[str] | None,
    most: int,
    limit: int,
) -> Plans:
    scope.require_reality("plans")
    require_count(max_steps, "max_steps")
    require_count(limit, "limit")
    require_count(most, "most")
    if not most:
        raise InputError("must be at least 1", field="most", value=most)
    if max_steps > MAX_PLAN_STEPS:
        raise LimitError(f"is more than {MAX_PLAN_STEPS}", field="max_steps", value=max_steps)
    with scope.engine:
        start = Situation(scope, scope.reasoner().scenario.key)
        scenario = start.reasoner.scenario
        formula = formula_asked(scope, given, start.now)
        _refuse_slips(scenario, formula)
        if actors is None:
            agents = sorted(scenario.agents())
        else:
            names = tuple(scope.named(name, "actors", NameRole.HEARER) for name in as_list(actors))
            agents = members(scenario, names, start.now) if names else []
            for agent in agents:
                start.reasoner.check_mind((agent,))
        known = [*Means, *(action.name for _, action in scenario.declarations.declared(Action))]
        chosen = known if means is None else [as_choice(m, known, "means") for m in as_list(means)]
        honest = as_boolean(honest, "honest")
        terms = Terms(actors=tuple(agents), means=frozenset(chosen), honest=honest, most=most)
        return plans(start, formula, terms, max_steps, limit)


def _refuse_slips(scenario: Scenario, formula: Formula) -> None:
    """For a misspelt subject there would be no plan, and nothing to say why."""
    declarations = scenario.declarations
    for subject, _, _ in mentions_of(formula).slots:
        if not scenario.subject(subject).matters:
            known = {*scenario.subjects(), *scenario.agents(), *declarations.things}
            known |= {*declarations.places, *declarations.containers}
            if subject not in known and (fix := did_you_mean(subject, sorted(known))):
                problem = "the scenario has no such name"
                raise UnknownNameError(problem, field="formula", value=subject, fix=fix)
