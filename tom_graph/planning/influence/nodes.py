"""A state of the search: a what-if, with as much of it at hand as tells it from the others."""

from collections.abc import Iterator, Mapping

from msgspec import Struct

from tom_graph.planning.influence.acts import Act
from tom_graph.planning.influence.needs import Need, Spot
from tom_graph.planning.situations import Situation
from tom_graph.values.terms import Proposition

Reading = tuple[tuple[Proposition, bool, object], ...]
"""A spot's stances: what is held or withdrawn, and on whose word."""


class Node(Struct, eq=False):
    situation: Situation
    places: Mapping[str, str | None]
    readings: Mapping[Spot, Reading]
    unmet: frozenset[Need]
    facts: frozenset[Proposition] = frozenset()
    """What the plan has made so."""
    relays: frozenset[str] = frozenset()
    """Those who were told so as to pass it on, and have yet to."""
    parent: "Node | None" = None
    act: Act | None = None
    depth: int = 0

    def acts(self) -> Iterator[Act]:
        if self.parent and self.act:
            yield from self.parent.acts()
            yield self.act

    def crowd(self, place: str | None) -> frozenset[str]:
        return frozenset(agent for agent, there in self.places.items() if place and there == place)

    def beliefs(self, spot: Spot) -> list[Proposition]:
        return [claim for claim, is_belief, _ in self.readings[spot] if is_belief]


def reading(situation: Situation, spot: Spot) -> Reading:
    """Where a belief comes from decides how later claims are weighed against it."""
    (chain, slot), minds, now = spot, situation.reasoner.minds, situation.now
    found = []
    for stance in minds.timeline(chain, slot, now).standing(now):
        word = minds.plain.hearing.word_of(chain, stance, now) if chain else None
        source = word and (word.kind, word.origin, word.first_hand, word.confident, word.sources)
        found.append((stance.proposition, stance.belief, source))
    return tuple(found)
