"""A Kripke model in symbolic form, the formulas that hold in it, and the steps that change it.

It is a *knowledge structure* (van Benthem, van Eijck, Gattinger and Su: Symbolic Model Checking for
Dynamic Epistemic Logic). The worlds are the settings of some bits that a law allows. Each agent
observes some of the bits, and cannot tell apart the worlds that agree on those.

A reveal that some do not notice has a bit of its own, which says that it happened. Those who missed
it consider only the worlds in which it is clear. If none of those fits what they have learnt since,
they are *surprised*, and allow that any of the reveals that they missed may have happened.
"""

from collections.abc import Callable, Iterable, Sequence
from copy import copy

from tom_graph.minds.worlds.diagrams import Diagrams, Worlds, bits_in, too_large
from tom_graph.minds.worlds.encoding import Encoding, width_of
from tom_graph.minds.worlds.pointers import Targets
from tom_graph.values.formulas import Formula, mentions_of
from tom_graph.values.items import Names
from tom_graph.values.limits import MAX_WORLD_BITS
from tom_graph.values.terms import Slot
from tom_graph.values.variables import Variable, holders_among

Members = Callable[[Names], Names]
"""From agents and groups to agents."""


class Model:
    """It never changes. Each step gives a new one, which says what that step added."""

    def __init__(self, diagrams: Diagrams) -> None:
        self.diagrams = diagrams
        self.previous: Model | None = None
        self.variables: dict[Slot, Encoding] = {}
        self.used = 0
        self.secrets = 0
        """The bits that say whether a reveal happened which some did not notice."""
        self.real = diagrams.every
        """The worlds that may be the real one."""
        self.added = diagrams.every
        """What the last step added to the law."""
        self.fixed = diagrams.every
        """What else it said of the real world."""
        self.shown = 0
        """The bits that the last step showed to somebody."""
        self._ties: dict[int, Worlds] = {}
        """All that the law says of each pointer, by its mask, unless that involves another."""
        self._tied = 0
        """The one of those that the last step spoke of."""
        self._yes = diagrams.every
        self._observed: dict[str, int] = {}
        self._free = 0
        self._atoms: dict[Formula, Worlds] = {}

    # Steps

    def with_variable(self, variable: Variable, targets: Targets) -> "Model":
        model, end = self.with_law(self.diagrams.every), max(self._free, self.used.bit_length())
        if targets and all(slot in self.variables for slot in targets.values()):
            near = {key: self._after([slot]) for key, slot in targets.items()}
            numbers = [model._new_bit(near.get(key, end)) for key in variable.options]
        else:
            numbers = [model._new_bit(end) for _ in range(width_of(variable))]
            # The room after it is for what is revealed of it, and for what points at it.
            model._free = end + 4 * len(numbers) + 8
        encoding = Encoding(self.diagrams, variable, numbers)
        model.variables, model._atoms = self.variables | {variable.slot: encoding}, {}
        if encoding.is_scattered:
            model._ties = self._ties | {encoding.mask: self.diagrams.every}
        model._add(encoding.domain)
        model.real = self.real & encoding.domain
        return model

    def with_law(self, worlds: Worlds) -> "Model":
        model, every = copy(self), self.diagrams.every
        model.previous, model.fixed, model.shown = self, every, 0
        model._add(worlds)
        model.real = self.real & worlds
        return model

    def with_reveal(
        self,
        questions: Sequence[Worlds],
        about: Iterable[Slot],
        to: Names,
        noticed_by: Names | None,
        fixed: Worlds | None = None,
    ) -> "Model":
        """Each question is answered yes or no. `fixed` says what the answers really are."""
        diagrams, model = self.diagrams, self.with_law(self.diagrams.every)
        near = self._after(about)
        happened, secret, shown, meanings = diagrams.every, 0, 0, []
        if to and noticed_by is not None:
            secret = 1 << model._new_bit(near)
            happened, model.secrets = diagrams.cube(secret), self.secrets | secret
        for question in questions if to else ():
            if secret or (number := _bit_of(question)) is None:
                number = model._new_bit(near)
                meanings.append(diagrams.bit(number).equiv(happened & question))
            model._yes = question
            shown |= 1 << number
        model._add(diagrams.all_of(meanings))
        model.shown = shown
        model.fixed = happened if fixed is None else happened & fixed
        model.real = self.real & (model.added & model.fixed)
        observed = model._observed = self._observed.copy()
        for agents, mask in (to, shown | secret), (noticed_by or (), secret):
            for agent in agents:
                observed[agent] = observed.get(agent, 0) | mask
        return model

    def sought_in(self, holder: str) -> list[Slot]:
        """The variables of which a look into a holder shows something."""
        return [s for s, each in self.variables.items() if holder in holders_among(each.options)]

    def answer_in(self, worlds: Worlds) -> bool | None:
        """That which the last step gave to its one question, if some worlds agree on it."""
        return value_in(worlds, self._yes)

    def _add(self, worlds: Worlds) -> None:
        self.added, self._tied, ties = worlds, 0, self._ties
        if not ties or worlds.valid():
            return
        masks = [mask for mask in ties if self.diagrams.blurred(worlds, mask) != worlds]
        if len(masks) == 1:
            self._tied = masks[0]
            self._ties = ties | {masks[0]: ties[masks[0]] & worlds}
        elif masks:
            self._ties = {mask: tie for mask, tie in ties.items() if mask not in masks}

    def _after(self, slots: Iterable[Slot]) -> int:
        return max((self.variables[slot].mask.bit_length() for slot in slots), default=0)

    def _new_bit(self, first: int) -> int:
        """The first that is free, from this one on."""
        if self.used.bit_count() >= MAX_WORLD_BITS:
            raise too_large(f"{MAX_WORLD_BITS:,} bits")
        free = ~self.used >> first
        number = first + (free & -free).bit_length() - 1
        self.used |= 1 << number
        return number

    # What agents can tell apart

    @property
    def law(self) -> Worlds:
        """All its worlds. Only formulas about knowledge need them, and they may be very many."""
        kept, model, later = self.diagrams.kept, self, []
        while (law := kept.get(model)) is None and model.previous:
            later.append(model)
            model = model.previous
        worlds: Worlds = self.diagrams.every if law is None else law
        for model in reversed(later):
            self.diagrams.check()
            worlds = kept[model] = worlds & model.added
        return worlds

    def hidden_from(self, agents: Names) -> int:
        """The bits that none of them observes."""
        hidden = self.used
        for agent in agents:
            hidden &= ~self._observed.get(agent, 0)
        return hidden

    def pointers_hidden_from(self, agent: str) -> int:
        """Of these, the agent's diagrams need hold only that each has some value."""
        hidden = self.hidden_from((agent,)) if self._ties else 0
        return sum(mask for mask in self._ties if mask & hidden == mask)

    def added_for(self, agent: str) -> Worlds:
        """What the last step added, but for the pointers that are hidden from an agent."""
        if not (self.previous and (self._ties or self.previous._ties)):
            return self.added
        added, hidden = self.added, self.pointers_hidden_from(agent)
        if self._tied & hidden:
            added = self.diagrams.blurred(self._ties[self._tied], self._tied)
        return self.previous.tying(added, self.previous.pointers_hidden_from(agent) & ~hidden)

    def tying(self, worlds: Worlds, pointers: int) -> Worlds:
        """Some worlds, with what the law says of the pointers that they leave out."""
        for mask, tie in self._ties.items() if pointers else ():
            if mask & pointers:
                self.diagrams.check()
                worlds &= tie
        return worlds

    def image(self, hidden: int, worlds: Worlds) -> Worlds:
        """What an agent considers possible in one or another of some worlds."""
        expected = self.law & self.seen(hidden, worlds)
        return expected | self.through_surprise(hidden, worlds, expected)

    def seen(self, hidden: int, worlds: Worlds) -> Worlds:
        """What an agent observes in some worlds, and assumes. It holds all that they expect."""
        return self.diagrams.blurred(worlds, hidden) & self.diagrams.pattern(hidden & self.secrets)

    def through_surprise(self, hidden: int, worlds: Worlds, expected: Worlds) -> Worlds:
        """What they consider possible in those of the worlds where nothing expected fits."""
        diagrams, missed = self.diagrams, hidden & self.secrets
        surprising = worlds & ~diagrams.blurred(expected, hidden) if missed else diagrams.none
        if not surprising.satisfiable():
            return surprising
        allowed = diagrams.blurred(surprising, hidden & ~missed)
        for number in bits_in(missed):
            allowed |= ~diagrams.bit(number) & diagrams.blurred(allowed, 1 << number)
        return self.law & allowed

    def _may_be(self, hidden: int, worlds: Worlds) -> Worlds:
        """Where an agent considers one of some worlds possible. It is the converse of `image`."""
        diagrams, law, missed = self.diagrams, self.law, hidden & self.secrets
        if not missed:
            return diagrams.blurred(law, hidden, worlds)
        expected = law & diagrams.pattern(missed)
        found = diagrams.blurred(expected, hidden, worlds)
        surprising = law & ~diagrams.blurred(expected, hidden)
        if not surprising.satisfiable():
            return found
        allowed = diagrams.blurred(law, hidden & ~missed, worlds)
        for number in bits_in(missed):
            allowed |= diagrams.blurred(allowed, 1 << number, ~diagrams.bit(number))
        return found | (surprising & allowed)

    # Formulas

    def covers(self, formula: Formula) -> bool:
        """Whether it speaks of nothing but variables."""
        return all(slot in self.variables for slot in mentions_of(formula).slots)

    def where(self, formula: Formula, members: Members) -> Worlds:
        """The worlds in which a formula holds. Outside the law, this means nothing."""
        if formula.subject is not None:
            return self._atom(formula)
        if formula.not_ is not None:
            return ~self.where(formula.not_, members)
        if knowers := formula.knowers:
            return self._attitude(formula, members(knowers), members)
        parts = [self.where(part, members) for part in formula.parts]
        return self.diagrams.between(parts, *formula.bounds)

    def questions(self, formula: Formula, members: Members) -> Sequence[Worlds]:
        """What its knowers have to be able to answer, yes or no."""
        if formula.what:
            return self.variables[formula.what.slot].bits
        return [self.where(formula.parts[0], members)]

    def _atom(self, formula: Formula) -> Worlds:
        if (worlds := self._atoms.get(formula)) is None:
            claim = formula.proposition
            assert claim
            tests = self.variables[claim.slot].tests
            worlds = self._atoms[formula] = tests.get(claim.key, self.diagrams.none)
        return worlds

    def _attitude(self, formula: Formula, agents: Names, members: Members) -> Worlds:
        questions = self.questions(formula, members)
        self.diagrams.check()
        if formula.that is not None:
            return self._holding(formula, agents, questions[0])
        return self.diagrams.all_of([self._answering(formula, agents, each) for each in questions])

    def _answering(self, formula: Formula, agents: Names, question: Worlds) -> Worlds:
        hidden, number = self.hidden_from(agents), _bit_of(question)
        if formula.common or number is None or hidden & self.secrets:
            yes, no = (self._holding(formula, agents, each) for each in (question, ~question))
            return yes | no
        # One pass for the usual case: they cannot tell if both settings of the bit are possible.
        diagrams, bit = self.diagrams, 1 << number
        if not hidden & bit:
            return diagrams.every
        return ~diagrams.blurred(self.law, hidden ^ bit).forall(diagrams.cube(bit))

    def _holding(self, formula: Formula, agents: Names, content: Worlds) -> Worlds:
        if not formula.common:
            believed = ~self._may_be(self.hidden_from(agents), ~content)
            return believed if formula.believes else believed & content
        # The largest set of worlds in which it is true, and out of which nobody can think.
        held, before = self.law & content, None
        while held != before:
            before = held
            for hidden in dict.fromkeys(self.hidden_from((agent,)) for agent in agents):
                self.diagrams.check()
                held &= ~self._may_be(hidden, ~held)
        return held


def _bit_of(worlds: Worlds) -> int | None:
    """The one bit that tells these worlds from the rest, if there is one."""
    branches = worlds.cofactors()
    is_bit = branches and branches[0].node_var() is None and branches[1].node_var() is None
    return worlds.node_var() if is_bit else None


def value_in(worlds: Worlds, holding: Worlds) -> bool | None:
    """Whether all of some worlds are among others, or none is. None if only some are."""
    both = worlds & holding
    return True if both == worlds else None if both.satisfiable() else False
