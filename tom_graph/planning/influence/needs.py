"""A formula taken apart into needs: conditions that all have to hold, each on a few stances."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.reasoning.formulas import Evaluation, inside
from tom_graph.values.formulas import Formula
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.terms import KIND, LOCATED_IN, Slot

Spot = tuple[Chain, Slot]
"""One matter in one mind, or in reality."""


class Need(Struct, frozen=True, eq=False):
    """That a mind affirm a formula, or deny it."""

    chain: Chain
    formula: Formula
    affirmed: bool
    spots: frozenset[Spot]
    """It changes only if a stance changes in one of these."""
    subjects: frozenset[str]
    hearers: frozenset[frozenset[str]]
    """The sets of agents whom it may help to tell something together."""
    direction: int
    """1 if more beliefs can only help it, -1 if they can only harm it, and else 0."""

    def is_met(self, evaluation: Evaluation) -> bool:
        support = evaluation.of(self.chain, self.formula)
        return support.yes if self.affirmed else support.no


def can_be_seen(slot: Slot) -> bool:
    return slot[1] in (LOCATED_IN, KIND)


def needs_of(formula: Formula, evaluation: Evaluation) -> list[Need]:
    """They all hold just if the formula is affirmed."""
    needs = []
    for chain, part, affirmed in dict.fromkeys(_parts(REALITY, formula, True, evaluation)):
        spots = frozenset(_spots(chain, part, evaluation))
        hearers = {frozenset(mind) for mind, _ in spots if mind}
        if affirmed and part.that is not None and not part.pooled:  # Its parts name the others.
            hearers = {frozenset((*chain, *evaluation.members(part)))}
        hearers |= {frozenset((*chain, *evaluation.members(p))) for p in part.walk() if p.common}
        subjects = frozenset(slot[0] for _, slot in spots)
        direction = _direction(part, affirmed)
        needs.append(Need(chain, part, affirmed, spots, subjects, frozenset(hearers), direction))
    return needs


def _parts(
    chain: Chain, formula: Formula, affirmed: bool, evaluation: Evaluation
) -> Iterator[tuple[Chain, Formula, bool]]:
    if formula.not_ is not None:
        yield from _parts(chain, formula.not_, not affirmed, evaluation)
    elif (each := formula.and_ if affirmed else formula.or_) is not None:
        for part in each:
            yield from _parts(chain, part, affirmed, evaluation)
    elif affirmed and formula.believes and formula.that is not None:
        yield from _parts(inside(chain, formula.believes), formula.that, True, evaluation)
    else:
        yield chain, formula, affirmed
        # What follows is implied, and shows the search how far it has to go.
        if affirmed and formula.knows:
            believing = replace(formula, knows=None, believes=formula.knows)
            yield from _parts(chain, believing, True, evaluation)
        if affirmed and formula.that is not None:
            yield from _parts(chain, formula.that, True, evaluation)
            if formula.common:
                for member in evaluation.members(formula):
                    chain = inside(chain, member)
                yield from _parts(chain, formula.that, True, evaluation)


def _spots(chain: Chain, formula: Formula, evaluation: Evaluation) -> set[Spot]:
    if claim := formula.proposition:
        return {(chain, claim.slot)}
    minds = {inside(chain, agent) for agent in evaluation.members(formula)}
    if not formula.believes:
        minds.add(chain)
    spots = {spot for m in minds for part in formula.parts for spot in _spots(m, part, evaluation)}
    if formula.what:
        spots = {(mind, formula.what.slot) for mind in minds}
    if chain and formula.knowers:  # A mind may see them peek.
        spots |= {(chain, slot) for _, slot in spots if can_be_seen(slot)}
    return spots


def _direction(formula: Formula, affirmed: bool) -> int:
    if formula.proposition:
        return 1
    if formula.not_ is not None:
        return _direction(formula.not_, not affirmed)
    if formula.count is not None:
        return 0
    sides = (
        [affirmed] if not formula.knowers else [True] if formula.that is not None else [True, False]
    )
    found = {_direction(part, side) for part in formula.parts for side in sides} or {1}
    direction = found.pop() if len(found) == 1 else 0
    return -direction if formula.knowers and not affirmed else direction
