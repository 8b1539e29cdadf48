"""Claims that their speakers did not believe, and who was taken in."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.events.tell import Tell
from tom_graph.minds.minds import Minds
from tom_graph.minds.presence import Scene
from tom_graph.minds.stance import by_start
from tom_graph.minds.subjects import Opposite
from tom_graph.values.items import Names
from tom_graph.values.names import Chain, chain_of
from tom_graph.values.terms import Proposition
from tom_graph.values.time import Instant


class Lie(Struct, frozen=True):
    event: str
    scenario: str
    speaker: str
    claim: Proposition
    mind: Chain
    """Whose thought the claim reported; empty if it was about the subject itself."""
    believed: tuple[Proposition, ...]
    """What the speaker held instead; empty if the event was only marked insincere."""
    deceived: Names
    """Those whom it convinced."""
    still_deceived: Names


def lies_about(minds: Minds, subject: str, now: Instant) -> Iterator[tuple[Instant, Lie]]:
    for matter in list(minds.scenario.subject(subject).matters.values()):
        lies = [
            (scene, _lie(minds, scene, tell))
            for scene in (matter.heard.scenes() if matter.heard else ())
            if isinstance(tell := scene.event, Tell)
            and scene.instant <= now
            and not (tell.first_said or isinstance(scene.entry, Opposite))
            and minds.hearing.utterance(scene.entry).is_lie
        ]
        # Only now, so that each hearer's timeline moves forwards and is not made again and again.
        for scene, lie in lies:
            still = _holding(minds, scene, lie.deceived, now)
            yield scene.instant, replace(lie, still_deceived=still)


def _holding(minds: Minds, scene: Scene, hearers: Iterable[str], instant: Instant) -> Names:
    """Those who have a belief that rests on a claim."""
    tell = cast(Tell, scene.event)
    claim = tell.proposition

    def holds_it(hearer: str) -> bool:
        timeline = minds.timeline(chain_of((hearer, *tell.mind)), claim.slot, instant)
        stance = timeline.find(claim.key, tell.negated, instant)
        grounds = stance.grounds if stance else []
        index = bisect_left(grounds, scene.instant, key=by_start)
        return index < len(grounds) and grounds[index].entry.seq == scene.filed.seq

    return tuple(filter(holds_it, hearers))


def _lie(minds: Minds, scene: Scene, tell: Tell) -> Lie:
    hearers = sorted(scene.present(minds.scenario.presence).union(tell.secretly) - {tell.speaker})
    deceived = _holding(minds, scene, hearers, scene.instant)
    opposing = minds.hearing.utterance(scene.entry).opposing
    return Lie(
        scene.entry.id,
        minds.scenario.key,
        tell.speaker,
        tell.proposition,
        tell.mind,
        tuple(s.proposition if s.belief else s.proposition.negation() for s in opposing),
        deceived,
        deceived,
    )
