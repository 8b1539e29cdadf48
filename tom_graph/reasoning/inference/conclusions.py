"""From a closure to stances: each conclusion by its best way, with that way's premises."""

from collections.abc import Callable
from functools import cache

from msgspec import Struct

from tom_graph.perception.axioms import reachable
from tom_graph.perception.scenario import Scenario
from tom_graph.perception.stance import Basis, Ground, Inference, Stance
from tom_graph.reasoning.inference.closure import Closure, Step, Way
from tom_graph.reasoning.inference.triples import Triple, predicate_in, value_in
from tom_graph.values.domain import IDENTITY_PREDICATES
from tom_graph.values.entries import Entry
from tom_graph.values.findings import Evidence
from tom_graph.values.terms import Access, Proposition, Slot
from tom_graph.values.time import BEGINNING, FOREVER, Instant

_SECRECY = {None: 0, Access.PUBLIC: 0, Access.RESTRICTED: 1, Access.PRIVATE: 2}

_Merit = tuple[float, Instant]
"""The strength of the weakest premise, and the time of the oldest."""


class Conclusion(Struct):
    stance: Stance
    premises: tuple[Stance, ...]
    recency: Instant
    """Of two clashing beliefs, the more recent stands. Learning an identity makes none newer."""


class Conclusions:
    def __init__(
        self,
        scenario: Scenario,
        closure: Closure,
        beliefs: dict[Triple, Stance],
        weigh: Callable[[Stance], tuple[Evidence, ...]],
        instant: Instant,
    ) -> None:
        self._scenario = scenario
        self._beliefs = beliefs
        self._weigh = cache(weigh)
        self._instant = instant
        self._best: dict[Triple, Way] = {}
        self._choose(closure)

    def is_concluded(self, triple: Triple) -> bool:
        """A belief that the mind holds anyway is concluded only if that makes it stronger."""
        return triple in self._best

    def of(self, triple: Triple, slot: Slot) -> Conclusion:
        instant, best = self._instant, self._best
        used = reachable([triple], lambda each: best[each].premises if each in best else ())
        premises = tuple([self._beliefs[each] for each in used if each not in best])
        steps = list(dict.fromkeys(best[each].step for each in reversed(used) if each in best))
        leads = [premise.lead(instant) for premise in premises]
        # Output takes its access from this entry.
        entry = max(leads, key=lambda g: (_SECRECY[g.entry.item.access], g.start)).entry
        strongest = [self._strongest(premise) for premise in premises]
        weakest = min(strongest, key=lambda evidence: evidence.strength)
        oldest = min(evidence.instant for evidence in strongest)
        inference = Inference(
            premises,
            instant,
            self._declarations(steps),
            _texts(steps),
            (Evidence("inference", weakest.strength, oldest, entry.id, weakest.origin),),
        )
        _, negated = predicate_in(triple[1])
        proposition = Proposition(slot[0], slot[1], value_in(triple[2]), negated)
        start = max(premise.start for premise in premises)
        ground = Ground(proposition, entry, start, Basis.INFERRED, inference=inference)
        substantial = [p for p in premises if p.proposition.predicate not in IDENTITY_PREDICATES]
        recency = max(recency_of(premise, instant) for premise in substantial or premises)
        return Conclusion(Stance(ground), premises, recency)

    def _choose(self, closure: Closure) -> None:
        """Only a strictly better way is taken, so none leads back to its own conclusion."""
        merits: dict[Triple, _Merit] = {}

        def merit(triple: Triple) -> _Merit | None:
            if triple not in merits and (belief := self._beliefs.get(triple)):
                evidence = self._strongest(belief)
                merits[triple] = evidence.strength, evidence.instant
            return merits.get(triple)

        has_improved = True
        while has_improved:
            has_improved = False
            for triple, ways in closure.ways.items():
                for way in ways:
                    offered = [found for premise in way.premises if (found := merit(premise))]
                    if len(offered) < len(way.premises):
                        continue
                    held = merit(triple)
                    if held and triple not in self._best:
                        held = held[0], FOREVER
                    if held is None or min(offered) > held:
                        merits[triple], self._best[triple], has_improved = min(offered), way, True

    def _strongest(self, premise: Stance) -> Evidence:
        evidence = self._weigh(premise)
        id = premise.lead(self._instant).entry.id
        return evidence[0] if evidence else Evidence("other", 0.0, premise.start, id, id)

    def _declarations(self, steps: list[Step]) -> tuple[Entry, ...]:
        declared = self._scenario.setting.declared
        sources = dict.fromkeys(step.source for step in steps if step.source)
        return tuple([e for kind, name in sources for e, d in declared(kind) if d.name == name])


def _texts(steps: list[Step]) -> tuple[str, ...]:
    """An unnamed class is left out where an axiom spells it out anyway."""
    texts = [step.text for step in steps]
    return tuple([t for t in texts if t[0] != "(" or sum(t in other for other in texts) == 1])


def recency_of(stance: Stance, instant: Instant) -> Instant:
    """What a speaker is only taken to believe gives way to anything that it concludes."""
    lead = stance.lead(instant)
    return BEGINNING if lead.basis is Basis.SPOKEN else lead.start
