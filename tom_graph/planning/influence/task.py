"""What a search is to bring about, by whom and by what means, and what can bear on that."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from msgspec import Struct

from tom_graph.planning.attitudes import directives_in_force, members
from tom_graph.planning.influence.acts import Means
from tom_graph.planning.influence.needs import Need, Spot, can_be_seen
from tom_graph.planning.situations import Situation
from tom_graph.planning.states import BeliefState
from tom_graph.values.aims import ACTOR, HAS, Action
from tom_graph.values.declarations import Trust
from tom_graph.values.formulas import mentions_of
from tom_graph.values.items import Names
from tom_graph.values.names import REALITY, Chain, chain_of
from tom_graph.values.terms import LOCATED_IN, Proposition, Slot


class Terms(Struct, frozen=True, kw_only=True):
    """What a plan may do."""

    actors: Names
    means: frozenset[str]
    """Built-in ones, and the names of users' actions."""
    honest: bool = True
    most: int = 3
    """How many plans are wanted."""
    concerned: Names = ()
    """Other things being equal, one of these speaks."""


class Task:
    """A plan meets the needs, and passes `is_done` too."""

    def __init__(
        self,
        start: Situation,
        needs: Sequence[Need],
        terms: Terms,
        is_done: Callable[[Situation], bool] | None = None,
    ) -> None:
        self.start, self.needs, self.terms, self.is_done = start, needs, terms, is_done
        self.scenario = start.reasoner.scenario
        self.spots = {spot for need in needs for spot in need.spots}
        self.slots = sorted({slot for _, slot in self.spots})
        self.propositions = list(
            {claim: None for need in needs for claim in mentions_of(need.formula).propositions}
        )
        self.named = {agent for need in needs for group in need.hearers for agent in group}
        self.named |= {agent for chain, _ in self.spots for agent in chain}
        """Those whose minds the needs speak of."""

    def allows(self, means: Means) -> bool:
        return means in self.terms.means

    @cached_property
    def actions(self) -> list[Action]:
        """The users' actions that can change one of the matters, or prepare for such a one."""
        declared = [action for _, action in self.scenario.declarations.declared(Action)]
        wanted = {slot[1] for slot in self.slots}
        if not self.allows(Means.TELL):
            wanted.add(LOCATED_IN)
        found: list[Action] = []
        while fresh := [
            action
            for action in declared
            if action.name in self.terms.means
            and action not in found
            and any(_changed(effect.predicate) & wanted for effect in action.effects)
        ]:
            found += fresh
            # It matters who is there to see an action.
            wanted |= {LOCATED_IN, *(each.predicate for a in fresh for each in a.preconditions)}
        return found

    @cached_property
    def is_spatial(self) -> bool:
        """Whether it can matter who is where. Not if all is done by telling chosen hearers."""
        is_heard = self.allows(Means.TELL) and not any(map(can_be_seen, self.slots))
        return bool(self.actions) or not is_heard

    def subjects_under(self, slot: Slot) -> frozenset[str]:
        """Those that a word on a matter can bear on. Where a box is bears on what is in it."""
        scenario = self.scenario
        return frozenset(
            subject
            for subject, _, _ in self.slots
            if subject == slot[0]
            or scenario.infers
            or (slot[1] == LOCATED_IN and slot[0] in scenario.may_enclose(subject))
        )

    def reportable(self, slot: Slot) -> list[Chain]:
        """The minds whose thoughts on a matter are worth a word. Reality is the matter itself."""
        chains = [chain for chain, each in self.spots if each == slot and self.allows(Means.REPORT)]
        return sorted({REALITY, *(c[cut:] for c in chains for cut in range(1, len(c)))})

    @cached_property
    def tracked(self) -> list[Spot]:
        """All that tells one state from another: the needs' spots, and what actors could say."""
        spots = {(REALITY, slot) for slot in self.slots} | self.spots
        return sorted(spots.union(*self.sayable.values()))

    @cached_property
    def sayable(self) -> dict[tuple[str, Slot], list[Spot]]:
        """For each actor and matter, the spots that it can speak from."""
        minds = {slot: self.reportable(slot) for slot in self.slots}
        return {
            (actor, slot): [(chain_of((actor, *mind)), slot) for mind in minds[slot]]
            for actor in self.terms.actors
            for slot in self.slots
        }

    @cached_property
    def partners(self) -> list[frozenset[str]]:
        """Those who must agree on one of the matters, and so may have to be told together."""
        return [
            frozenset(members(self.scenario, directive.who, self.start.now))
            for _, directive in directives_in_force(self.scenario, self.start.now)
            if directive.kind == "must-agree" and any(map(directive.covers, self.slots))
        ]

    @cached_property
    def singled_out(self) -> set[str]:
        """The agents for whom no other can stand in."""
        scenario, now = self.scenario, self.start.now
        names: list[Iterable[str]] = [
            self.named,
            self.terms.concerned,
            (slot[0] for slot in self.slots),
        ]
        names += [(claim.key for claim in self.propositions)]
        names += [
            t.agents() for _, t in scenario.declarations.declared(Trust) if t.hearer in self.named
        ]
        groups = [d.who for _, d in directives_in_force(scenario, now)] + [
            a.who for a in self.actions
        ]
        names += [members(scenario, group, now) for group in groups if group]
        return {name for some in names for name in some}

    def can_change(self, slot: Slot) -> bool:
        """In reality."""
        return slot in self._changeable

    @cached_property
    def _changeable(self) -> set[Slot]:
        scenario, minds = self.scenario, self.start.reasoner.minds
        effects = [effect for action in self.actions for effect in action.effects]
        goings = [e for e in effects if (e.subject, e.predicate) == (ACTOR, LOCATED_IN)]
        changed = {name for e in effects if e not in goings for name in _changed(e.predicate)}
        changed |= {LOCATED_IN} if self.allows(Means.MOVE) else set()
        return {
            slot
            for slot in self.slots
            if scenario.infers
            or slot[1] in changed
            or (
                slot[1] == LOCATED_IN
                and (goings or self.allows(Means.GO))
                and any(
                    map(scenario.is_agent, (slot[0], *minds.enclosing(slot[0], self.start.now)))
                )
            )
        }

    def cannot_come_up(self, claim: Proposition, affirmed: bool) -> bool:
        """Whether nobody can be shown it, and no honest actor will ever have it to say."""
        slot, start = claim.slot, self.start
        if not (affirmed and self.terms.honest) or can_be_seen(slot) or self.can_change(slot):
            return False
        chains = (chain for actor in self.terms.actors for chain, _ in self.sayable[actor, slot])
        return not any(
            BeliefState(start.reasoner, chain, start.now).support(claim) for chain in chains
        )

    def is_unstated(self, slot: Slot) -> bool:
        """Whether reality is silent on a matter, so that there is nothing to know."""
        reality = BeliefState(self.start.reasoner, REALITY, self.start.now)
        is_open = can_be_seen(slot) or slot in self.scenario.declarations.variables
        return not (is_open or reality.stances(slot))

    def only_spreads(self, slot: Slot) -> bool:
        """Whether nobody can lose a belief on a matter, since there is but one thing to say."""
        scenario = self.scenario
        if not self.terms.honest or self.can_change(slot):
            return False
        matter = scenario.matter(slot)
        claims: set[Proposition] = set(matter.claims if matter else ())
        if can_be_seen(slot) and not (matter and matter.facts):
            return False  # It may be seen not to be so.
        return len(claims) < 2 and not scenario.declarations.policy.memory


def _changed(predicate: str) -> set[str]:
    return {predicate, LOCATED_IN} if predicate == HAS else {predicate}
