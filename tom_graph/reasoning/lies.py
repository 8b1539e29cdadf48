"""Claims that their speakers did not believe, and who was taken in."""

from bisect import bisect_left
from collections.abc import Iterator

from msgspec import Struct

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
        for scene in matter.heard.scenes() if matter.heard else ():
            tell = scene.event
            if (
                isinstance(tell, Tell)
                and scene.instant <= now
                and not (tell.first_said or isinstance(scene.entry, Opposite))
                and minds.hearing.utterance(scene.entry).is_lie
            ):
                yield scene.instant, _lie(minds, scene, tell, now)


def _lie(minds: Minds, scene: Scene, tell: Tell, now: Instant) -> Lie:
    def holds_it(hearer: str, instant: Instant) -> bool:
        timeline = minds.timeline(chain_of((hearer, *tell.mind)), tell.proposition.slot, instant)
        stance = timeline.find(tell.proposition.key, tell.negated, instant)
        grounds = stance.grounds if stance else []
        index = bisect_left(grounds, scene.instant, key=by_start)
        return index < len(grounds) and grounds[index].entry.seq == scene.filed.seq

    hearers = sorted(scene.present(minds.scenario.presence).union(tell.secretly) - {tell.speaker})
    deceived = tuple(hearer for hearer in hearers if holds_it(hearer, scene.instant))
    opposing = minds.hearing.utterance(scene.entry).opposing
    return Lie(
        scene.entry.id,
        minds.scenario.key,
        tell.speaker,
        tell.proposition,
        tell.mind,
        tuple(s.proposition if s.belief else s.proposition.negation() for s in opposing),
        deceived,
        tuple(hearer for hearer in deceived if holds_it(hearer, now)),
    )
