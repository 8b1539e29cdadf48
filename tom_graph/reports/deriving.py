"""Deriving one batch of subjects, with its explanations, predictions and compliance.

Each is a proof's first level: the stance's latest ground, and the fact that it is at odds with.
"""

import time
from collections.abc import Callable
from functools import partial

from tom_graph.engine.view import Batch, View
from tom_graph.findings import Conflict, Derivation, Finding, Opposition
from tom_graph.language.phrasebook import Phrasebook
from tom_graph.language.phrases import phrasebook
from tom_graph.minds.stance import Ground, Stance
from tom_graph.minds.subjects import period_of
from tom_graph.planning.attitudes import (
    aiming_agents,
    aiming_minds,
    directives_in_force,
    next_expiry,
)
from tom_graph.planning.compliance import Compliance, compliance, past_violations
from tom_graph.planning.directives import Check
from tom_graph.planning.prediction import Prediction, forecast
from tom_graph.reasoning.conflicts import Side
from tom_graph.reasoning.derivation import Extent
from tom_graph.reasoning.proofs.conflicts import last_moment
from tom_graph.reasoning.proofs.grounds import Grounds
from tom_graph.reasoning.proofs.misses import Misses
from tom_graph.reasoning.reasoner import Reasoner, remembered
from tom_graph.reasoning.scenario_graph import own_conflicts
from tom_graph.values.items import Record
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.terms import LOCATED_IN, Json, Proposition, Slot, Status
from tom_graph.values.time import Instant

_SECONDS_OF_ONE_NOW = 60
"""For so long a derivation that speaks of now may pass for current."""
_Mark = tuple[Compliance, Check, Conflict | None]

Enricher = Callable[[Reasoner, Batch, Instant, Derivation], None]
"""Adds to a batch's derivation. It costs nothing where the scenario does not use its feature."""


def explanation(text: str, evidence: list[str], is_causal: bool) -> Json:
    """It is causal if it names an event that the mind missed."""
    return {"text": text, "method": "causal" if is_causal else "deductive", "evidenceRef": evidence}


def add_explanations(reasoner: Reasoner, _: Batch, now: Instant, derivation: Derivation) -> None:
    wanting = [f for f in derivation.findings if f.entry is None or f.status is Status.FALSE_BELIEF]
    if wanting:
        annotator = _Annotator(reasoner, phrasebook(reasoner.scenario), now)
        for finding in wanting:
            annotator.annotate(finding)


class _Annotator:
    def __init__(self, reasoner: Reasoner, book: Phrasebook, now: Instant) -> None:
        self._reasoner = reasoner
        self._book = book
        self._now = now
        self._grounds = Grounds(reasoner)
        self._misses = Misses(reasoner, self._grounds)
        self._facts: dict[tuple[int, Proposition], str] = {}
        """The sentence for each fact. Many minds are wrong about the same one."""
        self._absences: dict[tuple[str, int, Proposition], str | None] = {}
        """How an agent missed a fact, which serves all the minds that begin with that agent."""

    def annotate(self, finding: Finding) -> None:
        found = self._locate(finding)
        if found is None:
            return
        chain, (stance, own) = finding.mind, found
        said, evidence, missed = [], [], None
        if finding.entry is None:
            said.append(self._book.sentence(self._grounds.step(chain, own).text))
            evidence.append(own.entry.id)
        if finding.status is Status.FALSE_BELIEF and (fact := self._fact(finding, stance, own)):
            missed = self._missed(chain, fact) if fact.start > own.start else None
            said.append(missed or self._stated(fact))
            if fact.entry.id not in evidence:
                evidence.append(fact.entry.id)
        if said:
            finding.extra = finding.extra or {}
            finding.extra["Explanations"] = [
                explanation(" ".join(said), evidence, missed is not None)
            ]

    def _locate(self, finding: Finding) -> tuple[Stance, Ground] | None:
        proposition, entry, instant = finding.proposition, finding.entry, self._now
        if entry and finding.ended and isinstance(record := entry.item, Record):
            instant, _ = period_of(entry, record)
        timeline = self._reasoner.minds.timeline(finding.mind, proposition.slot, self._now, instant)
        value = proposition.key
        stance = timeline.find(value, proposition.negated, instant, finding.belief)
        if stance is None:
            return None
        source = entry.id if entry else finding.accepted.inferred_from[0]
        for ground in reversed(stance.grounds):
            if ground.entry.id == source:
                return stance, ground
        return stance, stance.lead(instant)

    def _fact(self, finding: Finding, stance: Stance, own: Ground) -> Ground | None:
        instant = self._now
        if finding.ended:
            instant = last_moment(self._reasoner, Side(finding.mind, stance, own), instant)
        real = self._reasoner.minds.timeline(REALITY, finding.proposition.slot, instant)
        fact = next(real.against(stance, instant), None)
        return fact.lead(instant) if fact else None

    def _missed(self, chain: Chain, fact: Ground) -> str | None:
        key = chain[0], fact.entry.seq, fact.proposition
        if key not in self._absences:
            self._absences[key] = self._miss_sentence(chain[:1], fact)
        return self._absences[key] or (self._miss_sentence(chain, fact) if chain[1:] else None)

    def _miss_sentence(self, chain: Chain, fact: Ground) -> str | None:
        step = self._misses.of_ground(chain, fact)
        return self._book.sentence(step.text) if step else None

    def _stated(self, fact: Ground) -> str:
        key = fact.entry.seq, fact.proposition
        if key not in self._facts:
            self._facts[key] = self._book.sentence(self._grounds.step(REALITY, fact).text)
        return self._facts[key]


def add_predictions(reasoner: Reasoner, batch: Batch, now: Instant, derivation: Derivation) -> None:
    """A prediction goes on the records of the beliefs that it rests on, or that it is to fill;
    if there are none, on that of where the agent is.
    """
    if not (agents := aiming_agents(reasoner, now)):
        return
    if batch.is_first and reasoner.scenario.clearance.sees_reality:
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
    lied_about: frozenset[str] | None = None,
) -> None:
    scenario = reasoner.scenario
    if not scenario.clearance.sees_reality or not directives_in_force(scenario, now):
        return
    marks, violations = remembered(
        reasoner, (compliance, lied_about), now, partial(_inspect, reasoner, now, lied_about)
    )
    _include(violations, batch, derivation)
    for finding in derivation.findings:
        claim = finding.proposition
        bearing = [
            mark
            for mark in marks.get((finding.mind, claim.slot), ())
            if mark[1].value in (None, claim.key)
        ]
        if bearing and not finding.ended:
            _mark(finding, bearing)


def add_own_conflicts(
    reasoner: Reasoner, batch: Batch, now: Instant, derivation: Derivation
) -> None:
    if not reasoner.scenario.declarations.conflict_rules:
        return
    raised = remembered(reasoner, own_conflicts, now, partial(own_conflicts, reasoner, now))
    _include(raised.conflicts, batch, derivation)
    for finding in derivation.findings:
        finding.oppositions = finding.oppositions + raised.oppositions.get(finding.accepted.id, [])


def _include(conflicts: dict[str, Conflict], batch: Batch, derivation: Derivation) -> None:
    """Conflicts that span subjects go in the first batch."""
    # Their reviews would otherwise pass for those of conflicts that have gone.
    derivation.conflicts = [each for each in derivation.conflicts if each.id not in conflicts]
    if batch.is_first:
        derivation.conflicts += conflicts.values()


def _inspect(
    reasoner: Reasoner, now: Instant, lied_about: frozenset[str] | None
) -> tuple[dict[tuple[Chain, Slot], list[_Mark]], dict[str, Conflict]]:
    marks: dict[tuple[Chain, Slot], list[_Mark]] = {}
    violations: dict[str, Conflict] = {}
    for each in compliance(reasoner, now, lied_about):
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


def for_conflicts(lied_about: frozenset[str] | None = None) -> tuple[Enricher, ...]:
    """Enough for a caller that reads no records, and perhaps wants only some subjects' lies."""
    return partial(add_compliance, lied_about=lied_about), add_own_conflicts


_ENRICHERS: tuple[Enricher, ...] = (
    add_explanations,
    add_predictions,
    add_compliance,
    add_own_conflicts,
)


def derive_batch(
    view: View,
    batch: Batch,
    now: Instant,
    extent: Extent,
    enrichers: tuple[Enricher, ...] = _ENRICHERS,
) -> Derivation:
    reasoner = view.reasoner(batch.scenario)
    derivation = reasoner.derive(batch.subjects, now, extent)
    for enrich in enrichers:
        enrich(reasoner, batch, now, derivation)
    scenario = reasoner.scenario
    derivation.expires = min(scenario.next_boundary(now), next_expiry(scenario, now))
    if scenario.dated and (extent.history or scenario.declarations.conflict_rules):
        derivation.expires = min(derivation.expires, time.time() + _SECONDS_OF_ONE_NOW)
    return derivation
