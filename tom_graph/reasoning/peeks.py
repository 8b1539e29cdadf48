"""What a mind takes somebody to have found out by a private look, without knowing it itself."""

from collections.abc import Iterable

from tom_graph.minds.minds import Minds
from tom_graph.minds.presence import main_scene
from tom_graph.minds.stance import Basis
from tom_graph.values.names import Chain
from tom_graph.values.terms import LOCATED_IN, Slot
from tom_graph.values.time import BEGINNING, Instant


def peeked_into(minds: Minds, chain: Chain, agent: str, slot: Slot, now: Instant) -> set[str]:
    """The holders that a mind saw an agent peek into, since it last saw the slot's thing move."""
    if not chain or chain[-1] == agent or slot[1:] != (LOCATED_IN, ""):
        return set()
    scenario = minds.scenario
    grounds = (each.lead(now) for each in minds.timeline(chain, slot, now).standing(now))
    moved = max((g.start for g in grounds if g.basis is Basis.WITNESSED), default=BEGINNING)
    return {
        holder
        for holder, views in scenario.declarations.views.items()
        for view in views.scenes(moved)
        if view.instant <= now
        and agent in (view.event.only_viewers or ())
        and (scene := main_scene(view.entry))
        and scene.reaches(chain, scenario.presence)
    }


def has_found(minds: Minds, chain: Chain, agent: str, slot: Slot, now: Instant) -> bool:
    """Whether a mind takes an agent's peeks to have settled where a thing is.

    If it has no idea itself, it goes by the closed containers that stand beside those: one that
    is left over gives the answer too. Where the thing really is has no bearing on this.
    """
    peeked = peeked_into(minds, chain, agent, slot, now)
    if not peeked:
        return False
    timeline = minds.timeline(chain, slot, now)
    if placed := timeline.sole_value(now):
        return placed in peeked
    return sum(not timeline.denying(each, False, now) for each in _beside(minds, peeked, now)) <= 1


def _beside(minds: Minds, holders: set[str], now: Instant) -> Iterable[str]:
    declarations, places = minds.scenario.declarations, {minds.holder(h, now) for h in holders}
    return (
        name
        for name in declarations.containers.keys() - holders
        if declarations.is_closed_container(name, now) and minds.holder(name, now) in places
    )
