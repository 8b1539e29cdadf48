"""Variables that point at others, whose bits have to lie beside what they point at.

"The card that she showed" is one: each of its values says something about another card. With its
bits at the end, a diagram must remember every card that any showing may mean, and a game of Cluedo
runs out of memory within a few turns. This bears on nothing but size.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from tom_graph.values.formulas import Formula
from tom_graph.values.terms import Proposition, Slot

Targets = dict[str, Slot]
"""For the key of each value, the variable that it points at."""

# Until its law comes, a pointer doubles the diagrams. So only the latest variables can be ones.
_MOST_UNTIED = 3


class Pointers:
    def __init__(self) -> None:
        self._ties: dict[Slot, frozenset[tuple[str, Slot]]] = {}

    def copy(self) -> "Pointers":
        other = Pointers()
        other._ties = self._ties.copy()
        return other

    def take(self, formula: Formula, declared: Sequence[Slot]) -> set[Slot]:
        """Note a law or an announcement, and give the variables whose targets it changes."""
        numbers = {slot: number for number, slot in enumerate(declared)} if _pairs(formula) else {}
        before: dict[Slot, Targets] = {}
        for pair in _pairs(formula):
            target, pointer = sorted(pair, key=lambda claim: numbers.get(claim.slot, -1))
            slot = pointer.slot
            ties = self._ties.get(slot, frozenset())
            if target.slot not in numbers or numbers[slot] < len(declared) - _MOST_UNTIED:
                continue
            if len(ties) < 2 or self.targets(slot):  # One that is no pointer never becomes one.
                before.setdefault(slot, self.targets(slot))
                self._ties[slot] = ties | {(pointer.key, target.slot)}
        return {slot for slot, targets in before.items() if self.targets(slot) != targets}

    def targets(self, slot: Slot) -> Targets:
        """Empty unless several of its values are each tied to a variable of their own."""
        ties = self._ties.get(slot, frozenset())
        targets = dict(ties)
        return targets if 1 < len(ties) == len(targets) == len(set(targets.values())) else {}


@lru_cache(maxsize=32)
def _pairs(formula: Formula) -> list[tuple[Proposition, Proposition]]:
    return list(_joined_pairs(formula))


def _joined_pairs(formula: Formula) -> Iterator[tuple[Proposition, Proposition]]:
    """Wherever just two propositions are joined, as in "if this, then that"."""
    claims = [(part if part.not_ is None else part.not_).proposition for part in formula.parts]
    if len(claims) == 2 and claims[0] and claims[1] and claims[0].slot != claims[1].slot:
        yield claims[0], claims[1]
    elif not formula.knowers:
        for part in formula.parts:
            yield from _joined_pairs(part)
