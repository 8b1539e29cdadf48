"""How strong a mind's evidence is, taken together, and what its records say of their doubt."""

from collections.abc import Iterable

import msgspec

from tom_graph.events.tell import Tell
from tom_graph.findings import Evidence, Uncertainty, combined
from tom_graph.formats.mpai.table_form import canonical_record
from tom_graph.minds.stance import Stance
from tom_graph.minds.timeline import innermost
from tom_graph.reasoning.proofs.explainer import stances_asked
from tom_graph.reasoning.proofs.grounds import Question
from tom_graph.reasoning.reasoner import Reasoner


def strength_of(reasoner: Reasoner, question: Question) -> float:
    """That of the answer's weakest value; 0 if it has none."""
    weigher, chain, instant = reasoner.judge.weigher, question.mind, question.instant
    strengths = [
        combined(_independent(stance, weigher.of_stance(chain, stance, instant)))
        for stance in _giving(reasoner, question)
    ]
    return min(strengths, default=0.0)


def uncertainty_of(reasoner: Reasoner, question: Question) -> Uncertainty | None:
    """The latest model that a record in force gives, and each source's latest confidence."""
    instant = question.instant
    grounds = [
        ground
        for stance in (_giving(reasoner, question) if question.mind else ())
        for ground in stance.grounds
        if ground.is_asserted and ground.start <= instant < ground.until
    ]
    found: Uncertainty | None = None
    for ground in sorted(grounds, key=lambda ground: (ground.start, ground.entry.seq)):
        given = canonical_record(msgspec.json.decode(ground.entry.given)).get("Uncertainty")
        if given:
            found = Uncertainty.of(given, ground.entry.id, found)
    return found


def _giving(reasoner: Reasoner, question: Question) -> list[Stance]:
    """The beliefs that give an answer its values; if it has none, its denials."""
    beliefs = [stance for stance in stances_asked(reasoner, question)[0] if stance.belief]
    return innermost([s for s in beliefs if not s.negated], question.instant) or beliefs


def _independent(stance: Stance, evidence: Iterable[Evidence]) -> list[float]:
    """Strongest first, leaving out what shares an origin or a speaker with something counted."""
    speakers = {
        ground.entry.id: ground.entry.item.speaker
        for ground in stance.grounds
        if isinstance(ground.entry.item, Tell)
    }
    origins: set[str] = set()
    mouths: set[str] = set()
    strengths = []
    for one in sorted(evidence, key=lambda one: -one.strength):
        speaker = speakers.get(one.source)
        if one.origin not in origins and speaker not in mouths:
            strengths.append(one.strength)
            origins.add(one.origin)
            mouths.update(filter(None, [speaker]))
    return strengths
