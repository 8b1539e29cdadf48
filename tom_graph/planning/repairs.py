"""Repairs: the planner's shortest ways to remove a misunderstanding."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.engine.scope import Scope
from tom_graph.formats import results
from tom_graph.formats.items import item_json
from tom_graph.planning.attitudes import directives_in_force
from tom_graph.planning.influence.acts import Means
from tom_graph.planning.influence.needs import needs_of
from tom_graph.planning.influence.nodes import Node
from tom_graph.planning.influence.plans import described
from tom_graph.planning.influence.search import Effort, GaveUp, Search, items_of
from tom_graph.planning.influence.task import Task, Terms
from tom_graph.planning.misunderstandings import Account, Finder, MisunderstandingKind, Problem
from tom_graph.planning.permission import Guard
from tom_graph.planning.situations import Situation
from tom_graph.planning.states import BeliefState, collide
from tom_graph.planning.wording import Words
from tom_graph.reasoning.formulas import Evaluation
from tom_graph.values.aims import AnyAttitude
from tom_graph.values.formulas import Formula, all_of, believes, of_proposition
from tom_graph.values.items import Names
from tom_graph.values.names import REALITY
from tom_graph.values.terms import Json
from tom_graph.values.text import Person, Text, people

_MEANS = frozenset([Means.TELL, Means.LOOK, Means.GO, Means.REPORT])
_MOST_ACTS = 4
_TRIES = 150
_MOST_WINNERS = 3


class Repair(Struct, frozen=True):
    """Acts that remove a misunderstanding. `world.add(repair.items)` applies them."""

    items: list[Json]
    description: Words

    def as_json(self) -> Json:
        return results.object_of(self, results.Repair)

    def __repr__(self) -> str:
        return f"<Repair: {self.description}>"


@dataclass(frozen=True, kw_only=True, repr=False)
class Misunderstanding(Problem):
    found_in: Scope = field(compare=False)
    """The world as it was when this was found."""
    most_repairs: int = field(compare=False)

    @property
    def agents(self) -> Names:
        """The one who is mistaken, then the others; or those at odds, the strongest first."""
        return self._account.agents

    @property
    def description(self) -> Words:
        return self._account.description

    @cached_property
    def _account(self) -> Account:
        if self.account:
            return self.account
        with self.found_in.engine:
            situation = Situation(self.found_in, self.scenario)
            return Finder(situation.reasoner, situation.now).account_of(self)

    @cached_property
    def repairs(self) -> list[Repair]:
        """The best first; none if nothing that the directives allow would help.

        They are worked out when first read, for the world as it was when this was found.
        """
        with self.found_in.engine:
            return _repairs(Situation(self.found_in, self.scenario), self, self.most_repairs)

    def as_json(self) -> Json:
        return results.object_of(self, results.Misunderstanding)

    def __repr__(self) -> str:
        return f"<Misunderstanding {self.kind}: {', '.join(self.agents)} on {self.subject}>"


def _repairs(situation: Situation, problem: Misunderstanding, most: int) -> list[Repair]:
    if problem.kind is MisunderstandingKind.GOAL_COLLISION:
        return list(islice(_giving_way(situation, problem), most))
    reasoner, scenario = situation.reasoner, situation.reasoner.scenario
    terms = Terms(
        actors=tuple(sorted(scenario.agents())), means=_MEANS, most=most, concerned=problem.agents
    )
    for aim in _aims(BeliefState(reasoner, REALITY, situation.now), problem) if most else ():
        needs = needs_of(aim, Evaluation(reasoner, situation.now))
        task = Task(situation, needs, terms, partial(_is_gone, problem))
        with suppress(GaveUp):
            ends = Search(task, Effort(_TRIES)).shortest(_MOST_ACTS)
            if ways := [list(end.acts()) for end in {_cut(end, problem): None for end in ends}]:
                return [
                    Repair(items_of(acts, scenario.key), described(situation, acts))
                    for acts in ways
                    if len(acts) == min(map(len, ways))
                ]
    return []


def _cut(end: Node, problem: Problem) -> Node:
    """It may be gone before the aim is met: to enter a room can be enough."""
    earlier = end.parent and _cut(end.parent, problem)
    return earlier if earlier and earlier.parent and _is_gone(problem, earlier.situation) else end


def _aims(reality: BeliefState, problem: Misunderstanding) -> Iterator[Formula]:
    """What may remove a mistake. A later one is tried only if no earlier one helps."""
    claim, (first, *others) = problem.proposition, problem.agents
    is_false = reality.truth(claim) is False
    taken = of_proposition(claim)

    def sharing(other: str) -> Formula:
        has_it = reality.of(other).truth(claim)
        return believes(other, believes(first, taken) if has_it else taken)

    if not is_false:
        yield all_of(map(sharing, others))
    elif (fact := reality.support(claim.negation())) and not fact.negated:
        yield believes(first, of_proposition(fact.proposition))
    if is_false:  # To learn only that one was wrong can keep a secret.
        yield believes(first, ~taken)
    if others:  # The others say what they themselves think, which passes on no fact.
        owning_up = all_of(~believes(first, believes(other, taken)) for other in others)
        yield owning_up & believes(first, taken)


def _giving_way(situation: Situation, problem: Problem) -> Iterator[Repair]:
    """One attitude stays, with all that fits beside it. A shared goal cannot be given up."""
    scenario, guard = situation.reasoner.scenario, Guard(situation)
    reality = BeliefState(situation.reasoner, REALITY, situation.now)
    shared = {entry.id for entry, _ in directives_in_force(scenario, situation.now)}
    ranked = sorted(problem.attitudes, key=lambda attitude: attitude.id not in shared)
    offered = []
    for winner in ranked[:_MOST_WINNERS]:
        kept, dropped = [winner], list[AnyAttitude]()
        for attitude in ranked:
            if attitude is not winner:
                (dropped if _is_at_odds(reality, attitude, kept) else kept).append(attitude)
        if dropped in offered or any(each.id in shared for each in dropped):
            continue
        offered.append(dropped)
        items = [item_json(_withdrawal(attitude, scenario.key)) for attitude in dropped]
        after = situation.what_if(items)
        if _is_gone(problem, after) and guard.verdict(after):
            who = people(tuple({each.chain[0]: None for each in dropped}))
            clause = Text("have {who} give way to {whom}", who=who, whom=Person(winner.chain[0]))
            yield Repair(items, Words.of(scenario, [clause]))


def _is_at_odds(reality: BeliefState, attitude: AnyAttitude, others: list[AnyAttitude]) -> bool:
    return any(
        other.chain != attitude.chain
        and attitude.proposition
        and other.proposition
        and collide(reality, attitude.proposition, other.proposition)
        for other in others
    )


def _withdrawal(attitude: AnyAttitude, scenario: str) -> AnyAttitude:
    return replace(
        attitude, id=None, scenario=scenario, at=None, until=None, original=None, withdrawn=True
    )


def _is_gone(problem: Problem, after: Situation) -> bool:
    return Finder(after.reasoner, after.now).again(problem) is None
