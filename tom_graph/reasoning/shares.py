"""The values of a variable that a mind has left, each with its share of the worlds."""

from fractions import Fraction

from tom_graph.minds.stance import Basis
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.meaning import Value
from tom_graph.values.names import Chain
from tom_graph.values.terms import Slot
from tom_graph.values.time import Instant

_SIGHTS = Basis.SEEN, Basis.SEEN_ABSENT


def shares_of(
    reasoner: Reasoner, chain: Chain, slot: Slot, instant: Instant
) -> dict[Value, Fraction] | None:
    """None unless the slot is a variable by then. Hearsay rules nothing out."""
    scenario = reasoner.scenario
    if slot not in scenario.declarations.variables:
        return None
    with scenario.possibilities.until(instant) as line:
        if line is None or slot not in line.model.variables:
            return None
        counts = line.counts(chain, slot)
    # What lies in plain sight is no reveal, but whoever passed has seen it.
    for stance in reasoner.minds.plain.timeline(chain, slot, instant).standing(instant):
        if any(g.basis in _SIGHTS and g.start <= instant for g in stance.grounds):
            left = {key: n for key, n in counts.items() if (key == stance.value) == stance.belief}
            counts = left or counts
    options, total = scenario.declarations.variables[slot].options, sum(counts.values())
    return {options[key].object: Fraction(count, total) for key, count in counts.items()}
