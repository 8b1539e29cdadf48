"""The worlds that a mind considers possible after each step.

A mind's worlds are those that its last agent cannot tell from the worlds of the chain before. They
nearly always shrink, so each step narrows the last step's. That keeps a player's diagrams as small
as their own doubts, where the law alone would hold everybody's.

They also leave out the pointers that the player has not seen. "She showed one of these three" takes
a fraction of the nodes that it does to keep track of which one.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tom_graph.events.announce import Announce
from tom_graph.minds.worlds.diagrams import Worlds
from tom_graph.minds.worlds.model import Model
from tom_graph.minds.worlds.steps import Step
from tom_graph.values.names import Chain
from tom_graph.values.variables import Law

_NODES_IN_A_STRIDE = 200


class Outlook(NamedTuple):
    sketch: Worlds
    """Its worlds, but for the pointers that are `left_out`."""
    expected: Worlds
    """Those that owe nothing to a surprise."""
    seen: Worlds
    may_have_grown: bool
    """Somebody in the chain has been surprised, so what was ruled out may be back."""
    left_out: int = 0


def worlds_of(steps: Sequence[Step], chain: Chain, index: int, bits: int = -1) -> Worlds:
    """After the step of this index. A pointer that has none of the `bits` may be left out."""
    outlook, model = outlook_of(steps, chain, index), steps[index].model
    if not (pointers := outlook.left_out & bits):
        return outlook.sketch
    kept, key = model.diagrams.kept, (model, chain, pointers)
    if (worlds := kept.get(key)) is None:
        worlds = kept[key] = model.tying(outlook.sketch, pointers)
    return worlds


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
    for step, added in _strides(steps[first : index + 1], chain):
        diagrams.check()
        before, row = row, [_real(step.model)]
        for end, agent in enumerate(chain, 1):
            key = step, chain[:end]
            found = diagrams.kept.get(key) or _next(
                step.model, added[agent], agent, before[end], row[-1]
            )
            row.append(found)
            diagrams.kept[key] = found
    return row[-1]


def last_telling(steps: Sequence[Step], chain: Chain, index: int) -> int:
    """Of the steps up to this one, the last that can have taught a mind anything."""
    if chain and not _missed_any(steps[index].model, chain):
        while index and _says_nothing(steps[index], chain):
            index -= 1
    return index


def _says_nothing(step: Step, chain: Chain) -> bool:
    model = step.model
    if isinstance(step.entry.item, Law | Announce) or any(a in step.shown_to for a in chain):
        return False
    assert model.previous
    hidden = model.hidden_from(chain[:1])  # A value that is fixed can settle an earlier reveal.
    blurred = model.diagrams.blurred
    return model.fixed.valid() or blurred(model.real, hidden) == blurred(
        model.previous.real, hidden
    )


def _missed_any(model: Model, chain: Chain) -> bool:
    return any(model.secrets & model.hidden_from((agent,)) for agent in chain)


def _strides(steps: Sequence[Step], chain: Chain) -> Iterator[tuple[Step, dict[str, Worlds]]]:
    """Some of the steps, each with all that was added for each agent since the one before.

    To narrow a large diagram costs the same for one small law as for several. But where somebody
    may be surprised, it matters after which step.
    """
    added = nothing = dict.fromkeys(chain, steps[0].model.diagrams.every)
    is_stepwise = _missed_any(steps[-1].model, chain)
    for step in steps:
        added = {agent: each & step.model.added_for(agent) for agent, each in added.items()}
        is_long = any(each.node_count() > _NODES_IN_A_STRIDE for each in added.values())
        if is_stepwise or is_long or step is steps[-1]:
            yield step, added
            added = nothing


def _real(model: Model) -> Outlook:
    return Outlook(model.real, model.real, model.real, False)


def _all(model: Model) -> Outlook:
    every = model.diagrams.every
    return Outlook(every, every, every, False)


def _next(model: Model, added: Worlds, agent: str, former: Outlook, outer: Outlook) -> Outlook:
    hidden = model.hidden_from((agent,))
    worlds = model.tying(outer.sketch, outer.left_out & ~hidden)
    seen = model.seen(hidden, worlds)
    if outer.may_have_grown:
        expected = model.law & seen
    else:
        expected = former.expected & (added if seen == former.seen else added & seen)
    surprising = model.through_surprise(hidden, worlds, expected)
    has_grown = former.may_have_grown or outer.may_have_grown or surprising.satisfiable()
    left_out = model.pointers_hidden_from(agent)
    return Outlook(expected | surprising, expected, seen, has_grown, left_out)
