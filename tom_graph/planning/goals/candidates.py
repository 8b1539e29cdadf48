"""The goals that an observer considers where nobody names any, each with its prior weight."""

from tom_graph.events.move import Move
from tom_graph.events.tell import Tell
from tom_graph.planning.attitudes import aiming_agents, attitudes_of
from tom_graph.planning.goals.watch import Watch
from tom_graph.values.aims import HAS
from tom_graph.values.terms import LOCATED_IN, Proposition

FOR_ANOTHER = 0.5
"""The weight of helping somebody to a thing, or of keeping it from them. To have it has 1."""
FOR_ANYBODY = 0.1
"""The same, if they are not known to want it."""


def candidates(watch: Watch) -> dict[Proposition, float]:
    """To have what it knows of, to help or hinder others, and whatever an act brought about."""
    scenario, agent, observer = watch.scenario, watch.agent, watch.observer
    declarations = scenario.declarations
    kinds = {thing: k for k in sorted(declarations.things) for thing in observer.things_of(k)}
    goals = {
        Proposition(agent, HAS, kinds.get(name, name)): 1.0
        for name in watch.subjects
        if name not in declarations.containers
        and name not in declarations.places
        and watch.knows_of(name)
        and not scenario.is_agent(name)
    }

    def for_or_against(other: str, thing: str, weight: float = FOR_ANYBODY) -> None:
        goals.setdefault(Proposition(agent, HAS, thing), 1.0)
        for negated in False, True:
            goals.setdefault(Proposition(other, HAS, thing, negated), weight)

    for other in sorted(aiming_agents(observer.reasoner, observer.now) - {agent}):
        if watch.knows_of(other):
            for attitude in attitudes_of(observer.reasoner, observer.of(other).chain, observer.now):
                wanted = attitude.proposition and observer.normal(attitude.proposition)
                if wanted and (wanted.predicate, wanted.object) == (LOCATED_IN, other):
                    for_or_against(other, wanted.subject, FOR_ANOTHER)
    for turn in watch.turns:
        event = turn.event
        thing = kinds.get(event.topic or "", event.topic or "")
        if isinstance(event, Move):
            goals.setdefault(Proposition(agent, HAS, thing), 1.0)
            if not scenario.is_agent(event.to):  # It is one of so many holders.
                goals[Proposition(thing, LOCATED_IN, event.to)] = 1 / len(watch.holders)
            elif event.to != agent:
                for_or_against(event.to, thing)
        elif isinstance(event, Tell):
            if event.predicate == LOCATED_IN and Proposition(agent, HAS, thing) in goals:
                for other in sorted(turn.scene.present(scenario.presence) - {agent}):
                    for_or_against(other, thing)
        elif event.fact:
            goals.setdefault(event.fact, 1.0)
    return goals
