"""`Explanations` for every inferred stance and false belief of a batch.

Each is a proof's first level: the stance's latest ground, and the fact that it is at odds with.
"""

from tom_graph.formats.languages import Phrasebook
from tom_graph.perception.stance import Ground, Stance
from tom_graph.reasoning.disputes import Side
from tom_graph.reasoning.proofs.conflicts import last_moment
from tom_graph.reasoning.proofs.grounds import Grounds
from tom_graph.reasoning.proofs.misses import Misses
from tom_graph.reasoning.proofs.phrases import phrasebook, sentence
from tom_graph.reasoning.proofs.steps import Step, StepKind
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.reasoning.view import Batch
from tom_graph.values.entries import Json
from tom_graph.values.findings import Derivation, Finding
from tom_graph.values.names import REALITY
from tom_graph.values.terms import Status, value_text
from tom_graph.values.time import Instant


def explanation(text: str, steps: list[Step], evidence: list[str]) -> Json:
    """A missed event is the cause of a stance; anything else follows from the rules."""
    is_causal = any(step.kind is StepKind.MISSED for step in steps)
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

    def annotate(self, finding: Finding) -> None:
        found = self._locate(finding)
        if found is None:
            return
        chain, (stance, own) = finding.mind, found
        steps = [] if finding.entry else [self._grounds.step(chain, own)]
        if finding.status is Status.FALSE_BELIEF:
            steps += self._falsity(finding, stance, own)
        if steps:
            text = self._book.say(*[sentence(step.text) for step in steps])
            ids = list({step.item: None for step in steps if step.item})
            finding.extra = (finding.extra or {}) | {
                "Explanations": [explanation(text, steps, ids)]
            }

    def _locate(self, finding: Finding) -> tuple[Stance, Ground] | None:
        proposition, entry = finding.proposition, finding.entry
        instant = self._now
        if entry and finding.ended:
            begins = getattr(entry.item, "valid_from", None)
            instant = max(entry.instant, (begins.reading, 0)) if begins else entry.instant
        timeline = self._reasoner.minds.timeline(finding.mind, proposition.slot, self._now, instant)
        value = value_text(proposition.object)
        stance = timeline.find(value, proposition.negated, instant, finding.belief)
        source = entry.id if entry else finding.accepted.inferred_from[0]
        for ground in reversed(stance.grounds) if stance else ():
            if stance and ground.entry.id == source:
                return stance, ground
        return (stance, stance.lead(instant)) if stance else None

    def _falsity(self, finding: Finding, stance: Stance, own: Ground) -> list[Step]:
        chain, instant = finding.mind, self._now
        if finding.ended:
            instant = last_moment(self._reasoner, Side(chain, stance, own), instant)
        real = self._reasoner.minds.timeline(REALITY, finding.proposition.slot, instant)
        for fact in real.against(stance, instant):
            ground = fact.lead(instant)
            missed = self._misses.of_ground(chain, ground) if ground.start > own.start else None
            return [missed or self._grounds.step(REALITY, ground)]
        return []
