"""How two minds stand to each other on one subject and predicate."""

from enum import Enum, auto

from tom_graph.perception.stance import Stance
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.names import Chain
from tom_graph.values.terms import Slot
from tom_graph.values.time import Instant


class Relation(Enum):
    AGREED = auto()
    CLASHING = auto()
    ONLY_FIRST = auto()
    ONLY_SECOND = auto()


def relation(
    reasoner: Reasoner, first: Chain, second: Chain, slot: Slot, instant: Instant
) -> list[Relation]:
    """Several if the predicate has many values, and the minds share only some."""
    minds, judge = reasoner.minds, reasoner.judge
    mine, theirs = minds.beliefs(first, slot, instant), minds.beliefs(second, slot, instant)
    other = minds.timeline(second, slot, instant)
    for stance in mine if first != second else ():
        for rival in other.near(stance.value, instant):
            if judge.clash(first, stance, second, rival, instant):
                return [Relation.CLASHING]
    if mine and theirs and other.clashes.single_valued:
        return [Relation.AGREED]
    held, held_too = set(map(_claim, mine)), set(map(_claim, theirs))
    parts = {
        Relation.AGREED: held & held_too,
        Relation.ONLY_FIRST: held - held_too,
        Relation.ONLY_SECOND: held_too - held,
    }
    return [found for found, claims in parts.items() if claims]


def _claim(stance: Stance) -> tuple[str, bool]:
    return stance.value, stance.negated
