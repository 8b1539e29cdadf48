"""The worlds that a mind considers possible after each step.

A mind's worlds are those that its last agent cannot tell from the worlds of the chain before. They
nearly always shrink, so each step narrows the last step's. That keeps a player's diagrams as small
as their own doubts, where the law alone would hold everybody's.
"""

from collections.abc import Sequence
from typing import NamedTuple

from tom_graph.minds.worlds.diagrams import Worlds
from tom_graph.minds.worlds.model import Model
from tom_graph.minds.worlds.steps import Step
from tom_graph.values.names import Chain


class Outlook(NamedTuple):
    worlds: Worlds
    expected: Worlds
    """Those that owe nothing to a surprise."""
    seen: Worlds
    may_have_grown: bool
    """Somebody in the chain has been surprised, so what was ruled out may be back."""


def outlook_of(steps: Sequence[Step], chain: Chain, index: int) -> Outlook:
    """After the step of this index."""
    diagrams = steps[index].model.diagrams
    if found := diagrams.kept.get((steps[index], chain)):
        return found  # type: ignore[no-any-return]
    first = index
    while first and (steps[first - 1], chain) not in diagrams.kept:
        first -= 1
    if not chain:
        return _real(steps[index].model)
    # One outlook for each beginning of the chain, reality's first.
    row = [
        outlook_of(steps, chain[:end], first - 1) if first else _all(steps[0].model)
        for end in range(len(chain) + 1)
    ]
    for step in steps[first : index + 1]:
        diagrams.check()
        before, row = row, [_real(step.model)]
        for end, agent in enumerate(chain, 1):
            key = step, chain[:end]
            found = diagrams.kept.get(key) or _next(step.model, agent, before[end - 1 :], row[-1])
            row.append(found)
            diagrams.kept[key] = found
    return row[-1]


def _real(model: Model) -> Outlook:
    return Outlook(model.real, model.real, model.real, False)


def _all(model: Model) -> Outlook:
    every = model.diagrams.every
    return Outlook(every, every, every, False)


def _next(model: Model, agent: str, before: Sequence[Outlook], outer: Outlook) -> Outlook:
    """`before` begins with the outer mind's last outlook, and this one's."""
    assert model.previous
    former_outer, former, hidden = before[0], before[1], model.hidden_from((agent,))
    if (
        model.added.valid()
        and outer == former_outer
        and hidden == model.previous.hidden_from((agent,))
    ):
        return former
    seen = model.seen(hidden, outer.worlds)
    if outer.may_have_grown:
        expected = model.law & seen
    else:
        expected = former.expected & (model.added if seen == former.seen else model.added & seen)
    surprising = model.through_surprise(hidden, outer.worlds, expected)
    has_grown = former.may_have_grown or outer.may_have_grown or surprising.satisfiable()
    return Outlook(expected | surprising, expected, seen, has_grown)
