"""What a mind can rule out about one variable, step by step, as grounds for its timeline."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from tom_graph.events.event import Event
from tom_graph.journal.entries import Entry
from tom_graph.minds.stance import Basis, Ground
from tom_graph.minds.worlds.diagrams import Worlds
from tom_graph.minds.worlds.outlooks import last_telling, outlook_of, worlds_of
from tom_graph.minds.worlds.steps import Step
from tom_graph.values.names import Chain
from tom_graph.values.terms import Slot


class Narrowing(NamedTuple):
    """A step after which a mind has other values left than before."""

    index_of_step: int
    before: tuple[str, ...]
    left: tuple[str, ...]
    """By their keys."""


def narrowings(
    steps: Sequence[Step], chain: Chain, slot: Slot, first: int, last: int
) -> Iterator[Narrowing]:
    """Those from one step to another. The variable is declared by the first."""
    model = steps[last].model
    diagrams, encoding = model.diagrams, model.variables[slot]
    has_grown = outlook_of(steps, chain, last).may_have_grown

    @cache
    def values(index: int) -> Worlds:
        if index < 0 or slot not in steps[index].model.variables:
            return encoding.domain
        if (telling := last_telling(steps, chain, index)) < index:
            return values(telling)
        diagrams.check()
        worlds = worlds_of(steps, chain, index, encoding.mask)
        return diagrams.only(worlds, encoding.mask, model.used)

    def between(start: int, end: int) -> Iterator[Narrowing]:
        """Where worlds only shrink, equal ends show that nothing happened between them."""
        before, left = values(start), values(end)
        if end - start > 1 and (before != left or has_grown):
            middle = _roundest(start + 1, end + 1) - 1
            yield from between(start, middle)
            yield from between(middle, end)
        elif before != left:
            yield Narrowing(end, tuple(encoding.keys_in(before)), tuple(encoding.keys_in(left)))

    if len(keys := tuple(encoding.tests)) > 1:
        yield from between(first - 1, last)
    elif first == 0 or slot not in steps[first - 1].model.variables:
        yield Narrowing(first, keys, keys)


def _roundest(low: int, high: int) -> int:
    """In binary, of the numbers between two. So all variables ask for the same few outlooks."""
    digits = (low ^ (high - 1)).bit_length() - 1
    return (high - 1) >> digits << digits


def grounds_of(steps: Sequence[Step], chain: Chain, slot: Slot, change: Narrowing) -> list[Ground]:
    """A value that is ruled out is withdrawn, as one that was seen to be absent is.

    A denial would be a belief, and would give the status `known` to one who lacks the answer.
    """
    step = steps[change.index_of_step]
    options, entry = step.model.variables[slot].options, _source(steps, chain, change.index_of_step)
    left, before, grounds = set(change.left), change.before, []
    if not left.issubset(before):
        grounds.append(Ground(options[before[0]], entry, step.instant, Basis.LOST))
        before = tuple(options)
    fact = step.entry.item.fact if isinstance(step.entry.item, Event) else None
    is_seen = fact is not None and fact.slot == slot and all(a in step.shown_to for a in chain)
    if len(left) == 1:
        claim = options[change.left[0]]
        if is_seen and fact and not fact.negated:  # The event itself gives the stance.
            return []
        return [Ground(claim, entry, step.instant, Basis.DEDUCED, absolute=True)]
    for key in before:
        if key not in left and not (is_seen and fact and fact.key == key):
            claim = options[key] if chain else options[key].negation()
            grounds.append(Ground(claim, entry, step.instant, Basis.DEDUCED, belief=not chain))
    return grounds


def _source(steps: Sequence[Step], chain: Chain, index: int) -> Entry:
    """A value that is fixed in secret can settle what somebody saw earlier. They know only that."""
    if not chain or steps[index].is_known_to(chain[0]):
        return steps[index].entry
    known = [step for step in steps[:index] if step.is_known_to(chain[0])]
    return next((s for s in reversed(known) if chain[0] in s.shown_to), known[-1]).entry
