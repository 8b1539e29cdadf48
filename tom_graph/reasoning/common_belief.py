"""Whether a belief is common in a group: held by every chain of its members, at every depth.

There are endlessly many chains, but few that can differ. An event reaches a chain according to
its first agent and to which events all the later ones were present at, and how it weighs a claim
depends on its last agent only if that one has a part in the claim. So the search visits one
chain for each such class, shortest first.
"""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterator, Sequence

from tom_graph.events.tell import Tell
from tom_graph.minds.minds import Minds
from tom_graph.minds.presence import Scene
from tom_graph.minds.scenes import EventIndex
from tom_graph.minds.stance import Weighing
from tom_graph.values.errors import LimitError
from tom_graph.values.names import REALITY, Chain, chain_of
from tom_graph.values.terms import LOCATED_IN, Slot
from tom_graph.values.time import BEGINNING, Instant, just_before

MOST_CLASSES = 200_000

# Enough members of one kind to follow any other member, and to tell depth 2 from depth 3.
_STAND_INS = 3


def first_doubter(group: Sequence[str], holds: Callable[[Chain], bool]) -> Chain | None:
    """None if `holds` is true of each member's own mind."""
    return next(((agent,) for agent in group if not holds((agent,))), None)


def shortest_failing_chain(
    minds: Minds,
    group: Sequence[str],
    slots: Sequence[Slot],
    now: Instant,
    holds: Callable[[Chain], bool],
    within: Chain = REALITY,
    others: Sequence[str] = (),
) -> Chain | None:
    """None if `holds` is true of every chain over the group, `within` a mind.

    `holds` may read a chain's stances on the `slots`, and those that it attributes to `others`.
    """
    pending = deque(chain_of((*within, agent)) for agent in group)
    if failing := next((chain for chain in pending if not holds(chain)), None):
        return failing
    classes = _Classes(minds, group, slots, now, (*within, *others))
    seen = set()
    while pending:
        chain = pending.popleft()
        for longer in classes.extensions(chain):
            signature = classes.signature(longer)
            if signature in seen:
                continue
            if not holds(longer):
                return longer
            seen.add(signature)
            pending.append(longer)
        if len(seen) > MOST_CLASSES:
            raise LimitError(
                f"its members' histories differ in more than {MOST_CLASSES} ways",
                field="group",
                fix="Ask about a smaller group.",
            )
    return None


class _Classes:
    def __init__(
        self,
        minds: Minds,
        members: Sequence[str],
        asked: Sequence[Slot],
        now: Instant,
        others: Chain,
    ) -> None:
        scenario, group = minds.scenario, tuple(dict.fromkeys((*members, *others)))
        slots = list(dict.fromkeys([*asked, *map(scenario.declarations.seen_with, asked)]))
        for subject in (slot[0] for slot in asked if slot[1] == LOCATED_IN):
            slots += [(holder, LOCATED_IN, "") for holder in scenario.may_enclose(subject)]
        scenes: list[Scene] = []
        stated: set[Chain] = set()
        reported: set[Chain] = {REALITY}
        for one in slots:
            if matter := scenario.matter(one):
                scenes += _scenes_that_matter(minds, group, one, now)
                stated.update(minds.chains(one, 0, now))
                reported.update(matter.reported_minds)
        tells = [scene for scene in scenes if isinstance(scene.event, Tell)]
        self._speakers = {scene.event.actors()[0] for scene in tells}
        self._minds, self._slots, self._now = minds, slots if tells else [], now
        # These weigh some claim as nobody else does: as its source, its subject or its holder.
        origins = {minds.plain.hearing.utterance(scene.entry).word.origin for scene in tells}
        holders = (name for one in slots for name in (one[0], *scenario.may_enclose(one[0])))
        self._parties = self._speakers.union(origins, holders) if tells else set()
        self._has_variables = not scenario.declarations.variables.keys().isdisjoint(slots)
        self._named = {chain[:end] for chain in stated for end in range(1, len(chain) + 1)}
        self._tail = max(map(len, reported))
        self._presence = {
            agent: sum(scene.has(agent, scenario.presence) << n for n, scene in enumerate(scenes))
            for agent in group
        }
        # Seeing beats hearing for agents who have stood in one place since they saw.
        instants = sorted(scene.instant for scene in scenes)
        self._stays = {
            agent: tuple(_stay(minds, agent, tell.instant, instants) for tell in tells)
            for agent in group
        }
        singled_out = self._parties.union(
            *stated, *reported, group if self._has_variables else others
        )
        kinds: dict[object, list[str]] = {}
        for agent in members:
            kind = agent if agent in singled_out else (self._presence[agent], self._stays[agent])
            kinds.setdefault(kind, []).append(agent)
        self._stand_ins = [agent for agents in kinds.values() for agent in agents[:_STAND_INS]]

    def extensions(self, chain: Chain) -> Iterator[Chain]:
        return ((*chain, agent) for agent in self._stand_ins if agent != chain[-1])

    def signature(self, chain: Chain) -> object:
        """Equal for two chains if they, and all their extensions, hold the same."""
        cut = max(1, len(chain) - self._tail)
        head = chain[:cut]
        if chain in self._named or (len(head) <= 2 and not self._speakers.isdisjoint(head)):
            return chain
        present = -1
        for agent in head[1:]:
            present &= self._presence[agent]
        stays = frozenset(self._stays[agent] for agent in head)
        # A chain cannot go on with its own last agent, which matters if that one spoke.
        last = head[-1] if head[-1] in self._parties else None
        # What a mind refuses bears on what it takes the speaker to believe.
        refused = frozenset(
            position
            for slot in self._slots
            for position, weighing in self._weighings(chain, slot).items()
            if not weighing.reason.takes
        )
        return (
            chain[0],
            min(len(head), 3),
            present,
            stays,
            last,
            chain[cut:],
            refused,
            self._worlds(chain),
        )

    def _worlds(self, chain: Chain) -> object:
        if not self._has_variables:
            return None
        with self._minds.scenario.possibilities.until(self._now) as line:
            return line and line.worlds(chain)

    def _weighings(self, chain: Chain, slot: Slot) -> dict[int, Weighing]:
        return self._minds.plain.timeline(chain, slot, self._now).weighings


def _scenes_that_matter(minds: Minds, group: Chain, slot: Slot, now: Instant) -> list[Scene]:
    """Those since the last that settled the matter for every chain of the group."""
    scenario = minds.scenario
    matter = scenario.subject(slot[0]).matters[slot]
    everybody = [(first, *group) for first in group]
    floor = now
    while floor > BEGINNING:
        settled = [minds.sight.last_settling(c, slot, matter, BEGINNING, floor) for c in everybody]
        earliest = min(ground.start if ground else BEGINNING for ground in settled)
        if earliest == floor:
            break
        floor = earliest

    def perceived(track: EventIndex | None, after: Instant, until: Instant) -> list[Scene]:
        scenes = track.scenes(after, until) if track else []
        return [s for s in scenes if any(s.perceived_by(a, scenario.presence) for a in group)]

    end = now
    while claims := [s.entry for s in perceived(matter.heard, floor, end) if s.event.claim]:
        dates = (minds.plain.hearing.utterance(claim).word.date for claim in claims)
        floor, end = min(floor, just_before(min(dates))), floor  # Old news is told by the past.
    tracks = [matter.seen, matter.heard, scenario.glimpses(slot, matter)]
    if slot[1] == LOCATED_IN:
        tracks += scenario.declarations.views.values()
    return [s for track in tracks for s in perceived(track, floor, now)]


def _stay(minds: Minds, agent: str, instant: Instant, scenes: list[Instant]) -> object:
    """Where an agent stood at an instant, and since which scene."""
    places = minds.timeline(REALITY, (agent, LOCATED_IN, ""), instant).values(instant)
    return tuple((p.value, bisect_left(scenes, p.start)) for p in places)
