"""One world that shows why a formula fails."""

from collections import deque

from tom_graph.minds.worlds.diagrams import Worlds
from tom_graph.minds.worlds.possibilities import Worldline
from tom_graph.values.formulas import Formula
from tom_graph.values.items import Names
from tom_graph.values.names import Chain, chain_of
from tom_graph.values.terms import Proposition


def counterexample(
    line: Worldline, chain: Chain, formula: Formula
) -> tuple[Chain, list[Proposition]] | None:
    """A mind, and each variable's value in a world that it cannot rule out."""
    failing = line.worlds(chain) & ~line.where(formula)
    if not failing.satisfiable():
        return None
    chain, world = _behind(line, chain, _first(line, failing), formula, True)
    encodings = line.model.variables.values()
    return chain, [each.options[each.keys_in(world)[0]] for each in encodings]


def _first(line: Worldline, worlds: Worlds) -> Worlds:
    """By the order of the declarations alone, so that nothing hidden bears on the choice."""
    for encoding in line.model.variables.values():
        line.model.diagrams.check()
        worlds = next(w for test in encoding.tests.values() if (w := worlds & test).satisfiable())
    return worlds


def _behind(
    line: Worldline, chain: Chain, world: Worlds, formula: Formula, wanted: bool
) -> tuple[Chain, Worlds]:
    """Follow a failure down, into the minds whose doubts cause it."""
    if formula.not_ is not None:
        return _behind(line, chain, world, formula.not_, not wanted)
    if not formula.knowers:
        for part in formula.parts if formula.count is None else ():
            if (failing := world & _failing(line, part, wanted)).satisfiable():
                return _behind(line, chain, failing, part, wanted)
        return chain, world
    if not wanted:
        return chain, world
    if formula.that is not None:
        doubt = ~line.where(formula.that)
        if not formula.believes and (world & doubt).satisfiable():
            return _behind(line, chain, world & doubt, formula.that, True)
    else:  # A world with another answer than this one has.
        questions = line.model.questions(formula, line.members)
        others = [~each if (world & each).satisfiable() else each for each in questions]
        doubt = line.model.diagrams.any_of(others)
    if (found := _doubter(line, chain, world, formula, doubt)) is None:
        return chain, world
    return found if formula.that is None else _behind(line, *found, formula.that, True)


def _failing(line: Worldline, formula: Formula, wanted: bool) -> Worlds:
    return ~line.where(formula) if wanted else line.where(formula)


def _doubter(
    line: Worldline, chain: Chain, world: Worlds, formula: Formula, doubt: Worlds
) -> tuple[Chain, Worlds] | None:
    """A shortest chain of the knowers that has one of some worlds left, with that world."""
    model, agents = line.model, line.members(formula.knowers)
    viewers: list[Names] = [(agent,) for agent in agents] if formula.common else [agents]
    pending, reached = deque([(chain, world)]), world
    while pending:
        outer, worlds = pending.popleft()
        for viewer in viewers:
            model.diagrams.check()
            possible = model.image(model.hidden_from(viewer), worlds)
            mind = chain_of((*outer, *viewer[:1]))
            if (possible & doubt).satisfiable():
                return mind, _first(line, possible & doubt)
            if formula.common and (fresh := possible & ~reached).satisfiable():
                pending.append((mind, fresh))
                reached |= fresh
    return None
