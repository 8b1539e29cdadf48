"""`Explanations` for every inferred stance and false belief of a batch.

Each is a proof's first level: the stance's latest ground, and the fact that it is at odds with.
"""

from tom_graph.formats.languages import Phrasebook
from tom_graph.perception.stance import Ground, Stance
from tom_graph.reasoning.disputes import Side
from tom_graph.reasoning.proofs.conflicts import last_moment
from tom_graph.reasoning.proofs.grounds import Grounds
from tom_graph.reasoning.proofs.misses import Misses
from tom_graph.reasoning.proofs.phrases import phrasebook
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.reasoning.view import Batch
from tom_graph.values.entries import Json
from tom_graph.values.findings import Derivation, Finding
from tom_graph.values.items import Record
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.terms import Proposition, Status, value_text
from tom_graph.values.time import BEGINNING, Instant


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
            instant = max(
                entry.instant, (record.valid_from.reading, 0) if record.valid_from else BEGINNING
            )
        timeline = self._reasoner.minds.timeline(finding.mind, proposition.slot, self._now, instant)
        value = value_text(proposition.object)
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
