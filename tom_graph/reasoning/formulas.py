"""Whether a formula holds, by the stances of the minds that it speaks of.

A formula is read inside a mind, at first reality. `believes` steps into the next mind of the
chain, and a proposition is looked up in that mind's timeline. A mind may have no view either way,
so each formula is affirmed, denied, or left open.

A formula that speaks only of variables is put to the possible worlds as a whole. They know nothing
of claims, so the stances count too where somebody has been told something.
"""

from collections.abc import Iterable
from typing import NamedTuple

from tom_graph.reasoning.common_belief import shortest_failing_chain
from tom_graph.reasoning.peeks import has_found, peeked_into
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.errors import LimitError
from tom_graph.values.formulas import (
    Formula,
    all_of,
    believes,
    knows_what,
    mentions_of,
    of_proposition,
)
from tom_graph.values.items import Names
from tom_graph.values.limits import MAX_FORMULA_READINGS
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.terms import LOCATED_IN, Proposition, Slot, Status
from tom_graph.values.time import Instant


class Support(NamedTuple):
    """A divided mind may both affirm a formula and deny it."""

    yes: bool
    no: bool

    @property
    def value(self) -> bool | None:
        return None if self.yes == self.no else self.yes


def truth_of(reasoner: Reasoner, instant: Instant, formula: Formula) -> bool | None:
    """None where it depends on what is not fixed. For a confined reader: as its agent has it."""
    evaluation = Evaluation(reasoner, instant)
    return evaluation.of(evaluation.outermost, formula).value


def inside(chain: Chain, agent: str) -> Chain:
    return chain if chain[-1:] == (agent,) else (*chain, agent)


class Evaluation:
    """Of any formulas at one instant. Their names are resolved already."""

    def __init__(self, reasoner: Reasoner, instant: Instant) -> None:
        self._reasoner = reasoner
        self._minds = reasoner.minds
        self._instant = instant
        self._modelled: dict[tuple[Chain, Formula], bool | None] = {}
        self._found: dict[tuple[tuple[Chain, ...], Formula, bool], Support] = {}
        agent = reasoner.scenario.clearance.agent
        self.outermost = REALITY if agent is None else (agent,)
        """The mind in which the reader's questions are read."""

    def of(self, chain: Chain, formula: Formula) -> Support:
        return self._of((chain,), formula, False)

    def is_by_worlds(self, chain: Chain, formula: Formula) -> bool:
        """Whether the possible worlds alone give its value."""
        return self._by_worlds((chain,), formula) == self.of(chain, formula)

    def members(self, formula: Formula) -> Names:
        """Its knowers, with the members of each group."""
        return self._reasoner.scenario.declarations.members_of(formula.knowers, self._instant)

    def doubter(self, chain: Chain, formula: Formula, content: Formula) -> Chain | None:
        """For common knowledge: a shortest mind that does not affirm its content."""
        group, mentioned = self.members(formula), mentions_of(content)
        declarations = self._reasoner.scenario.declarations
        return shortest_failing_chain(
            self._minds,
            group,
            mentioned.slots,
            self._instant,
            lambda mind: self._of((mind,), content, len(mind) == 1 and not chain).yes,
            within=chain,
            others=declarations.members_of(mentioned.minds, self._instant),
        )

    def _of(self, chains: tuple[Chain, ...], formula: Formula, firmly: bool) -> Support:
        """Several chains pool what they hold. `firmly` counts only what has the status `known`."""
        key = chains, formula, firmly
        if (found := self._found.get(key)) is None:
            if len(self._found) > MAX_FORMULA_READINGS:
                raise LimitError(
                    f"has to be read more than {MAX_FORMULA_READINGS:,} times in nested minds",
                    field="formula",
                    fix="Use `believes` where `knows` nests deeply.",
                )
            found = self._found[key] = self._read(chains, formula, firmly)
        return found

    def _read(self, chains: tuple[Chain, ...], formula: Formula, firmly: bool) -> Support:
        modelled = self._by_worlds(chains, formula)
        if modelled is None:
            return self._by_stances(chains, formula, firmly)
        mentioned = mentions_of(formula)
        is_certain = modelled.value is not None and not mentioned.minds
        if is_certain or not any(map(self._has_ordinary_items, mentioned.slots)):
            return modelled
        found = self._by_stances(chains, formula, firmly)
        if formula.knowers:
            return found if found.yes or self._is_overruled(chains, formula) else modelled
        differs = (self._of(chains, p, firmly) != self._by_worlds(chains, p) for p in formula.parts)
        return found if formula.proposition or any(differs) else modelled

    def _is_overruled(self, chains: tuple[Chain, ...], formula: Formula) -> bool:
        """Whether a knower has heard that it is otherwise, as it may be of what others know."""
        content = formula.that
        minds = (inside(chain, agent) for chain in chains for agent in self.members(formula))
        return content is not None and any(
            self.of(mind, content).value is False and not self.is_by_worlds(mind, content)
            for mind in minds
        )

    def _by_worlds(self, chains: tuple[Chain, ...], formula: Formula) -> Support | None:
        """None unless all that it speaks of is a variable by now."""
        scenario = self._reasoner.scenario
        if not (scenario.declarations.variables and mentions_of(formula).slots):
            return None
        with scenario.possibilities.until(self._instant) as line:
            if line is None or not line.model.covers(formula):
                return None
            for chain in chains:
                if (chain, formula) not in self._modelled:
                    self._modelled[chain, formula] = line.value_of(chain, formula)
        values = [self._modelled[chain, formula] for chain in chains]
        return Support(True in values, False in values)

    def _has_ordinary_items(self, slot: Slot) -> bool:
        """Whether a mind may hold more on a variable than it can deduce."""
        scenario = self._reasoner.scenario
        matter = scenario.matter(slot)
        assert matter
        is_in_sight = slot[1] == LOCATED_IN and bool(scenario.declarations.views)
        return bool(matter.heard or matter.stated or is_in_sight or scenario.infers)

    def _by_stances(self, chains: tuple[Chain, ...], formula: Formula, firmly: bool) -> Support:
        if claim := formula.proposition:
            return Support(
                any(self._bears_out(chain, claim, firmly) for chain in chains),
                any(self._bears_out(chain, claim.negation(), firmly) for chain in chains),
            )
        if formula.knowers:
            found = [self._attitude(chain, formula) for chain in chains]
            return Support(any(each.yes for each in found), any(each.no for each in found))
        parts = [self._of(chains, part, firmly) for part in formula.parts]
        least, most = formula.bounds
        affirmed, undenied = sum(part.yes for part in parts), sum(not part.no for part in parts)
        return Support(least <= affirmed and undenied <= most, undenied < least or most < affirmed)

    def _bears_out(self, chain: Chain, claim: Proposition, firmly: bool) -> bool:
        answerer, now = self._reasoner.answerer, self._instant
        stances = answerer.bearing_out(chain, claim, now)
        if not (firmly and stances) or any(stance.rules_out for stance in stances):
            return bool(stances)
        return answerer.reply(chain, claim.slot, now, stances).status is Status.KNOWN

    def _attitude(self, chain: Chain, formula: Formula) -> Support:
        if self._has_peeked(chain, formula):
            return Support(True, False)
        found = [self._holds_that(chain, formula, each) for each in self._answers(chain, formula)]
        if any(each.yes for each in found):
            return Support(True, False)
        return Support(False, all(each.no for each in found))

    def _answers(self, chain: Chain, formula: Formula) -> Iterable[Formula]:
        """The formulas of which the knowers would have to hold one."""
        if formula.that is not None:
            return [formula.that]
        if formula.whether is not None:
            return [formula.whether, ~formula.whether]
        assert formula.what
        slot, answers = formula.what.slot, []
        for agent in self.members(formula):
            if held := self._values(inside(chain, agent), slot):
                if not (formula.believes or self._reasoner.scenario.clashes(slot).single_valued):
                    held += self._values(chain, slot)  # To know a matter with many is to know all.
                answers.append(all_of(held))
        return answers

    def _values(self, chain: Chain, slot: Slot) -> list[Formula]:
        timeline, now = self._minds.timeline(chain, slot, self._instant), self._instant
        held = [s for s in timeline.standing(now) if s.belief and not s.negated]
        if any(any(timeline.against(stance, now)) for stance in held):
            return []
        return [of_proposition(stance.proposition) for stance in held]

    def _holds_that(self, chain: Chain, formula: Formula, content: Formula) -> Support:
        minds = tuple([inside(chain, agent) for agent in self.members(formula)])
        must_be_true = not formula.believes
        if formula.common:
            is_held = self.doubter(chain, formula, content) is None
        else:
            is_held = self._of(minds, content, must_be_true and not chain).yes
        if is_held and not must_be_true:
            return Support(True, False)
        if is_held:
            return self.of(chain, content)
        if self._may_hold(chain, formula, content):
            return Support(False, must_be_true and self.of(chain, content).no)
        return Support(False, True)

    def _may_hold(self, chain: Chain, formula: Formula, content: Formula) -> bool:
        """Whether a mind cannot tell what the knowers hold, though it has nothing from them."""
        if formula.common:
            return False
        members, slots = self.members(formula), mentions_of(content).slots
        variables = self._reasoner.scenario.declarations.variables
        if not (variables.keys().isdisjoint(slots) or variables.keys() >= set(slots)):
            # It mixes the two kinds, and the knowers may have been shown what the mind has not.
            unseen = (knows_what(a, *s[:2]) for a in members for s in slots if s in variables)
            guesses = (
                believes(agent, of_proposition(claim))
                for agent in members
                for claim in mentions_of(content).propositions
                if claim.slot in variables
            )
            if any(self.of(chain, each).value is None for each in (*unseen, *guesses)):
                return not all(self.of(inside(chain, a), content).no for a in members)
        now = self._instant
        return any(peeked_into(self._minds, chain, a, s, now) for a in members for s in slots)

    def _has_peeked(self, chain: Chain, formula: Formula) -> bool:
        """Whether a mind saw the knowers find the answer out, and not the answer."""
        if formula.common or formula.that is not None:
            return False
        minds, now, members = self._minds, self._instant, self.members(formula)
        if formula.what:
            return any(has_found(minds, chain, agent, formula.what.slot, now) for agent in members)
        claim = formula.parts[0].proposition
        return claim is not None and any(
            claim.key in peeked_into(minds, chain, agent, claim.slot, now) for agent in members
        )
