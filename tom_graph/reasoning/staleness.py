"""Who still holds what a later claim or sighting, which they missed, has replaced for others."""

from collections.abc import Iterator

from tom_graph.minds.presence import was_perceived
from tom_graph.minds.stance import Basis, Stance
from tom_graph.minds.weighing import ClaimKind
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.terms import Slot
from tom_graph.values.time import Instant, just_before


def out_of_date(reasoner: Reasoner, slot: Slot, now: Instant) -> Iterator[str]:
    minds = reasoner.minds
    agents = [chain[0] for chain in minds.chains(slot, 1, now) if len(chain) == 1]
    held = [(agent, stance) for agent in agents for stance in minds.beliefs((agent,), slot, now)]
    news: dict[int, list[tuple[str, Stance]]] = {}
    for agent, stance in held:
        news.setdefault(stance.grounds[0].entry.seq, []).append((agent, stance))
    for agent, stance in held:
        if any(_outdates(reasoner, holders, agent, stance, now) for holders in news.values()):
            yield agent


def _outdates(
    reasoner: Reasoner, holders: list[tuple[str, Stance]], agent: str, old: Stance, now: Instant
) -> bool:
    """`holders` all came by one belief through one item."""
    minds, (other, new) = reasoner.minds, holders[0]
    if other == agent or not reasoner.judge.clash((agent,), old, (other,), new, now):
        return False
    ground, slot = new.grounds[0], old.proposition.slot
    word = minds.hearing.word_of((other,), new, now)
    if word.date <= minds.hearing.word_of((agent,), old, now).date:
        return False
    if was_perceived(ground.entry, agent, reasoner.scenario.presence):
        return False
    if ground.basis is Basis.TOLD and minds.hearing.utterance(ground.entry).is_lie:
        return False

    def gave_it_up(holder: str) -> bool:
        before = just_before(ground.start)
        former = minds.timeline((holder,), slot, now, before).find(old.value, old.negated, before)
        return former is not None and former.end <= now

    return word.kind is not ClaimKind.BARE or any(gave_it_up(holder) for holder, _ in holders)
