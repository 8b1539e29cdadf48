"""What is worth saying in one state, and to whom."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from tom_graph.planning.influence.acts import Act, Means
from tom_graph.planning.influence.needs import can_be_seen
from tom_graph.planning.influence.nodes import Node
from tom_graph.planning.influence.task import Task
from tom_graph.planning.states import BeliefState, telling
from tom_graph.values.items import Names
from tom_graph.values.limits import MAX_AUDIENCES
from tom_graph.values.names import REALITY, Chain, chain_of
from tom_graph.values.terms import LOCATED_IN, Proposition, Slot

Hearing = tuple[frozenset[str], str | None]
"""Some hearers, and the one among them who is there only to pass it on."""


class Speech:
    """A liar may say that a thing is in one of the `decoys`."""

    def __init__(
        self, task: Task, node: Node, actors: Sequence[str], decoys: Sequence[str]
    ) -> None:
        self._task = task
        self._node = node
        self._actors = actors
        self._decoys = decoys
        self._reality = BeliefState(node.situation.reasoner, REALITY, node.situation.now)

    def __iter__(self) -> Iterator[Act]:
        for slot in self._task.slots:
            for mind in self._task.reportable(slot):
                yield from self._on(slot, mind)

    def _on(self, slot: Slot, mind: Chain) -> Iterator[Act]:
        task, node, reality = self._task, self._node, self._reality
        is_private = task.allows(Means.TELL)
        audiences = self._audiences(slot, mind) if is_private else []
        claims, subjects = self._claims(slot), task.subjects_under(slot)
        order = (Means.REPORT if mind else Means.TELL).order
        for speaker in self._actors:
            chain = chain_of((speaker, *mind))
            if task.terms.honest and not node.readings[chain, slot]:
                continue
            if not is_private and task.allows(Means.SAY):
                audiences = [(node.crowd(node.places.get(speaker)), None)]
            theirs = BeliefState(reality.reasoner, chain, reality.now)
            sayable = [
                (c, is_lie)
                for c in claims
                if not (is_lie := not theirs.truth(c)) or not task.terms.honest
            ]
            for to, relay in self._heard_from(speaker, audiences) if sayable else ():
                ease = self._ease(speaker, to)
                for claim, is_lie in sayable:
                    tell = telling(speaker, claim, to if is_private else None, mind)
                    yield Act(
                        actor=speaker,
                        events=(replace(tell, sincere=False) if is_lie else tell,),
                        rank=(is_lie, order, claim.negated, *ease),
                        audience=frozenset((speaker, *to)),
                        subjects=subjects,
                        mind=mind,
                        relay=relay,
                    )

    def _heard_from(self, speaker: str, audiences: list[Hearing]) -> list[tuple[Names, str | None]]:
        """Those whom the task names come first among the hearers."""
        named = self._task.named
        found = {
            (tuple(sorted(group - {speaker}, key=lambda name: (name not in named, name))), relay)
            for group, relay in audiences
            if relay != speaker and group - {speaker}
        }
        return sorted(found, key=lambda each: (each[0], each[1] or ""))

    def _ease(self, speaker: str, to: Names) -> tuple[float, ...]:
        """It is best to tell few, and to be trusted, concerned and near."""
        places = self._node.places
        trust = sum(self._reality.trust(hearer, speaker) for hearer in to)
        is_far = places.get(speaker) != places.get(to[0])
        return len(to), -round(trust, 9), speaker not in self._task.terms.concerned, is_far

    def _claims(self, slot: Slot) -> list[Proposition]:
        """What anybody holds or the formula names, and the denials that could change a need."""
        task, node = self._task, self._node
        named = [claim for claim in task.propositions if claim.slot == slot]
        held = [claim for spot in task.tracked if spot[1] == slot for claim in node.beliefs(spot)]
        doubted = [
            c
            for spot in sorted(task.spots)
            if spot[0] and spot[1] == slot
            for c in node.beliefs(spot)
        ]
        claims = [*held, *named, *(claim.negation() for claim in (*named, *doubted))]
        if slot[1] == LOCATED_IN and not task.terms.honest:
            claims += [Proposition(slot[0], LOCATED_IN, name) for name in self._decoys]
        distinct: dict[tuple[str, bool], Proposition] = {}
        for claim in claims:
            distinct.setdefault((claim.key, claim.negated), claim)
        return list(distinct.values())

    def _audiences(self, slot: Slot, mind: Chain) -> list[Hearing]:
        """The hearers of any choice of unmet needs, alone or with one who can pass it on."""
        task, groups = self._task, set[frozenset[str]]()
        for need in self._node.unmet:
            if not mind and (slot[0] in need.subjects or task.scenario.infers or can_be_seen(slot)):
                groups |= need.hearers
            elif mind:
                groups |= {
                    frozenset(chain[: -len(mind)])
                    for chain, each in need.spots
                    if each == slot and len(chain) > len(mind) and chain[-len(mind) :] == mind
                }
        if not groups:
            return []
        partners = [
            frozenset(
                a for a in group if a not in task.terms.actors or self._node.readings[(a,), slot]
            )
            for group in (() if mind else task.partners)
        ]
        unions = {frozenset[str](), *groups, frozenset[str]().union(*groups)}
        for group in sorted((*groups, *partners), key=sorted):
            if len(unions) <= MAX_AUDIENCES // 2:
                unions |= {union | group for union in unions}
        facts = self._node.beliefs((REALITY, slot))
        relays = [
            actor
            for actor in self._actors
            if not mind and (not facts or self._node.beliefs(((actor,), slot)) != facts)
        ]
        return [(union, None) for union in unions] + [
            (union | {relay}, relay)
            for union in unions
            for relay in relays
            if relay not in union and union | {relay} not in unions
        ]
