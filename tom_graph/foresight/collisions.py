"""Goals that cannot both be met."""

from tom_graph.foresight.outlook import Outlook
from tom_graph.foresight.plans import State, Step
from tom_graph.values.terms import LOCATED_IN, Proposition


def collide(reality: Outlook, first: Proposition, second: Proposition) -> bool:
    """Each undoes the other. A thing can be in both box and kitchen, but not with two people."""
    a, b = reality.normal(first), reality.normal(second)
    if a.slot != b.slot:
        return False
    if a.predicate == LOCATED_IN and a.negated != b.negated:
        return _undoes(reality, *((b, a) if a.negated else (a, b)))
    return _undoes(reality, a, b) and _undoes(reality, b, a)


def _undoes(reality: Outlook, done: Proposition, other: Proposition) -> bool:
    state = State(reality).after([Step("", None, effects=(done,))])
    return state.changed_truth(other) is False
