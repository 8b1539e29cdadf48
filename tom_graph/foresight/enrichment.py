"""Writing predictions, alignment scores and violations into bulk output."""

from collections.abc import Callable
from functools import partial

from tom_graph.foresight.attitudes import aiming_agents, aiming_minds, directives_in_force
from tom_graph.foresight.compliance import Compliance, compliance, past_violations
from tom_graph.foresight.directives import Check
from tom_graph.foresight.prediction import Prediction, forecast
from tom_graph.foresight.situation import remembered
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.reasoning.view import Batch
from tom_graph.values.entries import Json
from tom_graph.values.findings import Conflict, Derivation, Finding, Opposition
from tom_graph.values.names import Chain
from tom_graph.values.terms import LOCATED_IN, Proposition, Slot, value_text
from tom_graph.values.time import Instant

_Mark = tuple[Compliance, Check, Conflict | None]


def add_predictions(reasoner: Reasoner, batch: Batch, now: Instant, derivation: Derivation) -> None:
    """A prediction goes on the records of the beliefs that it rests on, or that it is to fill;
    if there are none, on that of where the agent is.
    """
    if not (agents := aiming_agents(reasoner, now)):
        return
    if batch.is_first and not reasoner.scenario.confined_to:
        derivation.aiming = tuple(aiming_minds(reasoner, now))
    for finding in derivation.findings:
        chain, claim = finding.mind, finding.proposition
        if chain[-1] in agents and not finding.ended:
            plans = remembered(
                reasoner, (forecast, chain), now, partial(forecast, reasoner, chain, now)
            )
            bearing = [_mpai_prediction(each) for each in plans if _bears_on(each, claim)]
            if bearing:
                _add(finding, "Predictions", bearing)


def add_compliance(
    reasoner: Reasoner,
    batch: Batch,
    now: Instant,
    derivation: Derivation,
    ask: Callable[[str], bool],
) -> None:
    scenario = reasoner.scenario
    if scenario.confined_to or not directives_in_force(scenario, now):
        return
    marks, violations = remembered(reasoner, compliance, now, partial(_inspect, reasoner, now, ask))
    # A violation's reviews would otherwise pass for those of a conflict that has gone.
    derivation.conflicts = [each for each in derivation.conflicts if each.id not in violations]
    if batch.is_first:
        derivation.conflicts += violations.values()
    for finding in derivation.findings:
        claim = finding.proposition
        bearing = [
            mark
            for mark in marks.get((finding.mind, claim.slot), ())
            if mark[1].value in (None, value_text(claim.object))
        ]
        if bearing and not finding.ended:
            _mark(finding, bearing)


def _inspect(
    reasoner: Reasoner, now: Instant, ask: Callable[[str], bool]
) -> tuple[dict[tuple[Chain, Slot], list[_Mark]], dict[str, Conflict]]:
    marks: dict[tuple[Chain, Slot], list[_Mark]] = {}
    violations: dict[str, Conflict] = {}
    for each in compliance(reasoner, now, ask):
        for check, conflict in each.checks:
            for agent in check.agents:
                marks.setdefault(((agent,), check.slot), []).append((each, check, conflict))
            if conflict:
                violations[conflict.id] = conflict
    for conflict in past_violations(reasoner, now):
        violations.setdefault(conflict.id, conflict)
    return marks, violations


def _mark(finding: Finding, marks: list[_Mark]) -> None:
    """MPAI gives a record one alignment, so it is that of the directive least met."""
    finding.oppositions = finding.oppositions + [
        Opposition(conflict.id, each.id, conflict.type, conflict.status, conflict.note)
        for each, _, conflict in marks
        if conflict
    ]
    least, check, conflict = min(marks, key=lambda mark: mark[1].alignment)
    alignment: Json = {"directiveID": least.id, "alignment": check.alignment}
    if conflict and conflict.current:
        alignment["note"] = conflict.description
    _add(finding, "AlignmentWithDirective", alignment)


def _bears_on(prediction: Prediction, claim: Proposition) -> bool:
    if not prediction.beliefs and claim.slot == (prediction.mind[-1], LOCATED_IN, ""):
        return True
    guessed = (step.thing for step in prediction.plan if step.chance < 1)
    return claim in prediction.beliefs or claim.subject in guessed


def _mpai_prediction(prediction: Prediction) -> Json:
    proposition = {
        "Subject": prediction.mind[-1],
        "PredicateCategory": "Action",
        "PredicateClass": "performs",
        "Object": str(prediction.plan[0]),
        "Domain": "PhysicalWorld",
    }
    return {
        "proposition": proposition,
        "confidence": prediction.confidence,
        "horizon": prediction.horizon,
    }


def _add(finding: Finding, field: str, value: object) -> None:
    finding.extra = (finding.extra or {}) | {field: value}
