"""What an observer saw an agent do, and what it takes that agent to have believed meanwhile."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from msgspec import Struct

from tom_graph.events.approach import Approach
from tom_graph.events.enter import Enter
from tom_graph.events.event import Event
from tom_graph.events.look import Look
from tom_graph.events.move import Move
from tom_graph.events.observe import Observe
from tom_graph.journal.entries import Entry
from tom_graph.minds.presence import Scene, scenes_of
from tom_graph.minds.timeline import Timeline
from tom_graph.planning.states import BeliefState, State
from tom_graph.values.limits import MAX_ACTS_WEIGHED
from tom_graph.values.names import REALITY
from tom_graph.values.terms import LOCATED_IN
from tom_graph.values.time import BEGINNING, Instant, just_before

ELSEWHERE = ""
"""Stands for all the holders that the observer does not know of."""


class Turn(Struct, frozen=True):
    """One act of the agent's."""

    entry: Entry
    event: Event
    """As much of it as the observer saw."""
    scene: Scene

    @property
    def instant(self) -> Instant:
        return self.entry.instant

    @property
    def target(self) -> str | None:
        """What it heads for or opens."""
        if isinstance(self.event, Look):
            return self.event.into
        return self.event.target if isinstance(self.event, Approach) else None


class Watch:
    """Moment n is that just before turn n, and the last moment is now.

    The observer is the mind less its last agent. For an agent's own mind that is reality, unless
    the reader may not see it. The agent is taken to know the holders that the observer does.
    """

    def __init__(self, beliefs: BeliefState) -> None:
        chain, self.scenario = beliefs.chain, beliefs.scenario
        self.beliefs, self.agent = beliefs, chain[-1]
        outer = chain[:-1] or (REALITY if self.scenario.clearance.sees_reality else chain)
        self.observer = BeliefState(beliefs.reasoner, outer, beliefs.now)
        self._declarations = self.scenario.declarations
        self._paths: dict[str, list[str]] = {}
        self._places: dict[str, list[str | None]] = {}
        self._unseen: dict[Instant, list[frozenset[str]]] = {}
        self.subjects = list(beliefs.reasoner.minds.subjects())
        self.turns = self._turns()
        self.moments = [*(just_before(turn.instant) for turn in self.turns), beliefs.now]

    def knows_of(self, name: str) -> bool:
        """Whether the observer ever had it anywhere."""
        return bool(self.scenario.subject(name).holders) and (
            not self.observer.chain or self.observer.has_met(name)
        )

    @cached_property
    def holders(self) -> list[str]:
        """The containers and places that the observer knows of, and then all the others as one."""
        declarations, observer = self._declarations, self.observer
        every = {*declarations.containers, *declarations.places}
        if observer.chain:
            known = {name for name in every if self.knows_of(name) or observer.has_seen_into(name)}
            known |= every & {turn.target for turn in self.turns}
            every &= {outer for name in known for outer in self.path(name)}
        return [*sorted(every), ELSEWHERE]

    @cached_property
    def places(self) -> set[str]:
        return self._declarations.places.intersection(self.holders)

    def path(self, name: str) -> list[str]:
        """A name and what the observer has it in, outwards as far as a place or a person."""
        if name not in self._paths:
            path = self._paths[name] = []
            for each in (name, *State(self.observer).around(name)) if name else ():
                path.append(each)
                if each in self._declarations.places or self.scenario.is_agent(each):
                    break
        return self._paths[name]

    def place_of(self, name: str) -> list[str | None]:
        """At each moment. People move about, and holders are taken to stay."""
        if name not in self._places:
            outer = self.path(name)[-1] if name else ELSEWHERE
            places: list[str | None]
            if outer in self._declarations.places:
                places = [outer] * len(self.moments)
            elif outer and self.scenario.is_agent(outer):
                places = list(map(self.timeline(outer).sole_value, self.moments))
            else:
                places = [None] * len(self.moments)
            self._places[name] = places
        return self._places[name]

    def timeline(self, name: str) -> Timeline:
        """Where the agent had a thing, at every moment."""
        beliefs, slot = self.beliefs, (name, LOCATED_IN, "")
        return beliefs.reasoner.minds.timeline(beliefs.chain, slot, beliefs.now, self.moments[0])

    def unseen(self, since: Instant = BEGINNING) -> list[frozenset[str]]:
        """At each moment, the holders that the agent had not seen into after an instant."""
        if since not in self._unseen:
            seen_at: dict[int, list[str]] = {}
            for holder, views in self._views.items():
                if (index := bisect_right(views, since)) < len(views):
                    moment = bisect_right(self.moments, just_before(views[index]))
                    seen_at.setdefault(moment, []).append(holder)
            left = frozenset(self.holders)
            self._unseen[since] = [
                left := left.difference(seen_at[moment]) if moment in seen_at else left
                for moment in range(len(self.moments))
            ]
        return self._unseen[since]

    @cached_property
    def _views(self) -> dict[str, list[Instant]]:
        declarations, now = self._declarations, self.beliefs.now
        direct = {holder: self._views_into(holder) for holder in self.holders}
        for turn, following in zip(self.turns, self.moments[1:-1], strict=False):
            # What a peek showed is not known, but an agent who goes on has not found the thing.
            if turn.event.only_viewers and turn.target in direct:
                direct[turn.target].append(following)
        views = {}
        for holder in self.holders:
            instants: list[Instant] = []
            for outer in self.path(holder):
                instants += direct.get(outer, ())
                if not declarations.is_see_through(outer, now):
                    break
            views[holder] = sorted(instants)
        return views

    def _views_into(self, holder: str) -> list[Instant]:
        """The last before the first turn, and all since."""
        index = self._declarations.views.get(holder)
        if index is None:
            return []
        chain, first, presence = self.beliefs.chain, self.moments[0], self.scenario.presence
        earlier = index.last(chain, BEGINNING, first, presence)
        later = index.backwards(chain, first, self.beliefs.now, presence)
        return [scene.instant for scene in (earlier, *later) if scene]

    def _turns(self) -> list[Turn]:
        own = map(self._as_seen, self.scenario.acts(self.agent))
        turns = list(islice(filter(None, own), MAX_ACTS_WEIGHED))
        since = turns[-1].instant if len(turns) == MAX_ACTS_WEIGHED else BEGINNING
        turns += filter(None, map(self._as_seen, self._acts_on_subjects(since)))
        turns.sort(key=lambda turn: turn.instant)
        turns = [
            turn
            for earlier, turn in zip([None, *turns], turns, strict=False)
            if not _follows_through(earlier, turn)
        ]
        if turns and isinstance(turns[0].event, Enter) and self._is_first_seen(turns[0]):
            del turns[0]
        return turns[-MAX_ACTS_WEIGHED:]

    def _acts_on_subjects(self, since: Instant) -> Iterator[Entry]:
        """Moving things, telling of them, and making things so."""
        beliefs, scenario, found = self.beliefs, self.scenario, set()
        if self.subjects:
            scenario.indexes.preload(self.subjects)
        for subject in self.subjects:
            for matter in scenario.subject(subject).matters.values():
                for index in filter(None, (matter.seen, matter.heard)):
                    for scene in index.backwards(
                        beliefs.chain, since, beliefs.now, scenario.presence
                    ):
                        event, seq = scene.event, scene.entry.seq
                        is_own = event.topic == subject and event.actors()[:1] == (self.agent,)
                        if is_own and not isinstance(event, Observe) and seq not in found:
                            found.add(seq)
                            yield scene.entry

    def _as_seen(self, entry: Entry) -> Turn | None:
        chain, presence = self.beliefs.chain, self.scenario.presence
        if entry.instant > self.beliefs.now or entry.staging is None:
            return None
        scenes = [scene for scene in scenes_of(entry) if scene.reaches(chain, presence)]
        if not scenes:
            return None
        event: Event = scenes[0].event
        if chain[0] not in event.actors() and scenes[0].place:
            event = event.as_seen_from([scene.place for scene in scenes], entry.staging)
        elif isinstance(event, Enter) and self.agent not in entry.staging.arrivals:
            return None
        return Turn(entry, event, scenes[0])

    def _is_first_seen(self, turn: Turn) -> bool:
        """An agent has to begin somewhere, and that is no choice."""
        before = BeliefState(self.beliefs.reasoner, self.beliefs.chain, just_before(turn.instant))
        return not before.has_met(self.agent)


def under_way(beliefs: BeliefState) -> Watch | None:
    """A watch on the agent, if its last act, going and waiting aside, was to search or to take."""
    scenario, agent = beliefs.scenario, beliefs.chain[-1]
    has_sought = any(isinstance(entry.item, Look | Approach) for entry in scenario.acts(agent))
    if not (has_sought or any(scenario.entries.moves_into(agent))):
        return None  # A watch reads every subject.
    watch = Watch(beliefs)
    for turn in reversed(watch.turns):
        if turn.target or turn.event.topic:
            has_taken = isinstance(turn.event, Move) and turn.event.to == agent
            return watch if turn.target or has_taken else None
    return None


def _follows_through(earlier: Turn | None, turn: Turn) -> bool:
    """To head for a container and then open it is one choice."""
    is_heading = earlier is not None and isinstance(earlier.event, Approach)
    is_open = isinstance(turn.event, Look) and not turn.event.privately
    return is_heading and is_open and earlier is not None and earlier.target == turn.target
