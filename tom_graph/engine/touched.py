"""The minds that a few new events can change, found from the events' own audiences."""

from collections.abc import Iterable, Sequence
from sys import maxsize
from typing import cast

from tom_graph.events.event import Event, Staging
from tom_graph.journal.entries import Entry
from tom_graph.journal.filing import Filing
from tom_graph.journal.selection import Selection
from tom_graph.minds.presence import Scene, scenes_of, viewing_scene
from tom_graph.minds.stance import Stance
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.terms import LOCATED_IN, Slot
from tom_graph.values.time import BEGINNING, Instant

Touched = dict[str, frozenset[str] | None]
"""For each subject, the agents whose minds on it need a look. None stands for all, and reality."""

_MOST_EVENTS = 20


def are_few_and_next(before: Reasoner, entries: Sequence[Entry]) -> bool:
    """Whether `minds_touched` applies: they are events that leave the past as it was."""
    scenario = before.scenario
    return (
        len(entries) <= _MOST_EVENTS
        and not (scenario.infers or scenario.declarations.policy.memory)
        and all(slot[1] != LOCATED_IN for slot in scenario.declarations.variables)
        and scenario.clearance.reader is None
        and all(
            isinstance(entry.item, Event)
            and entry.instant > scenario.latest
            and not Filing.of(entry).speaks_of_identity
            and not (entry.staging and (entry.staging.whereabouts or entry.staging.members))
            for entry in entries
        )
    )


def minds_touched(
    before: Reasoner, after: Selection, entries: Sequence[Entry], now: Instant, depth: int
) -> Touched:
    """To derive just these, before and after, shows every change that deriving all would."""
    search = _Search(before, after, now, depth)
    events = list(map(after.aliased, entries))
    for entry in events:
        search.take_facts(entry)
    for entry in events:
        search.take_impressions(entry)
    return search.result()


class _Search:
    def __init__(self, before: Reasoner, after: Selection, now: Instant, depth: int) -> None:
        self._minds, self._judge, self._scenario = before.minds, before.judge, before.scenario
        self._after = after
        self._now = now
        self._depth = depth
        # Laws tie the variables together.
        variables = self._scenario.declarations.variables
        self._for_all = self._with_contents(subject for subject, _, _ in variables)
        self._for_some: dict[str, set[str]] = {}
        self._spoken_of: set[Slot] = set()
        self._movers: set[str] = set()

    def take_facts(self, entry: Entry) -> None:
        """When reality changes, any mind may become right or wrong."""
        event, staging = cast(Event, entry.item), entry.staging or Staging()
        self._movers.update(staging.arrivals)
        names = {*entry.placings(), *(a for a in entry.agents() if not self._scenario.is_agent(a))}
        if event.topic and not event.claim:
            names.add(event.topic)
        elif event.claim:
            self._spoken_of.add(event.claim.slot)
        if staging.new_container and event.shown_holder:
            names.add(event.shown_holder)
        self._for_all |= self._with_contents(names)

    def take_impressions(self, entry: Entry) -> None:
        event, audience = cast(Event, entry.item), self._audience(scenes_of(entry))
        if claim := event.claim:
            self._touch(claim.subject, audience)
        if event.shown_holder and event.shown_holder not in self._scenario.declarations.places:
            self._touch(event.shown_holder, audience)
        for viewed in event.opens_to_view(entry.staging or Staging()):
            self._take_view(viewed, self._audience(filter(None, [viewing_scene(entry)])))

    def result(self) -> Touched:
        touched: Touched = dict.fromkeys(self._for_all)
        for subject, agents in self._for_some.items():
            if subject not in touched:
                pair = self._lasting_opponents(subject, agents)
                touched[subject] = None if pair is None else frozenset(agents | pair)
        return touched

    def _audience(self, scenes: Iterable[Scene]) -> set[str]:
        agents = set(self._movers)
        for scene in scenes:
            scene.position = maxsize
            agents.update(scene.present(self._scenario.presence), scene.event.agents())
        return agents

    def _take_view(self, viewed: str, audience: set[str]) -> None:
        """It shows what is in plain sight, and that what is only believed to be there is not."""
        minds, now, declarations = self._minds, self._now, self._scenario.declarations
        holders = self._with_contents([viewed], only_see_through=True)
        inside = {name for holder in holders for name in self._contents(holder)}
        since, newcomers = self._last_view(viewed, audience)
        containers = inside & declarations.containers.keys()
        if not all(self._is_as_it_was(name, since) for name in containers):
            newcomers = audience
        for name in inside - self._for_all:
            slot = name, LOCATED_IN, ""
            is_shallow = self._depth < 2 and not self._scenario.has_records(slot)
            viewers = newcomers if is_shallow and self._is_as_it_was(name, since) else audience
            if is_shallow and not minds.sight.shows(viewed, name, now):
                held = ((a, minds.timeline((a,), slot, now).values(now)) for a in viewers)
                viewers = {a for a, stances in held if any(s.value in holders for s in stances)}
            if viewers:
                self._touch(name, viewers)

    def _last_view(self, viewed: str, audience: set[str]) -> tuple[Instant, set[str]]:
        """When it was last seen into, and those of an audience who did not see it then."""
        views, presence = self._scenario.declarations.views.get(viewed), self._scenario.presence
        scene = views.latest() if views else None
        if scene is None:
            return BEGINNING, audience
        return scene.instant, {a for a in audience if not scene.perceived_by(a, presence)}

    def _is_as_it_was(self, name: str, since: Instant) -> bool:
        """Whether a second look can show nothing about a thing that one at that instant did not."""
        scenario, containers = self._scenario, self._scenario.declarations.containers
        return not self._is_spoken_of(name) and all(
            each not in self._for_all
            and scenario.subject(each).latest <= since
            and not (each in containers and containers[each][-1].instant >= since)
            for each in (name, *scenario.may_enclose(name))
        )

    def _is_spoken_of(self, name: str) -> bool:
        return any(slot[0] == name for slot in self._spoken_of)

    def _touch(self, name: str, agents: set[str]) -> None:
        """Where a mind has a holder matters only to what was also put around that holder."""
        scenario = self._scenario
        self._for_some.setdefault(name, set()).update(agents)
        around, is_new = scenario.may_enclose(name), self._is_spoken_of(name)
        for content in self._with_contents([name]) - {name}:
            holders = scenario.subject(content).holders
            if is_new or self._is_spoken_of(content) or not around.isdisjoint(holders):
                self._for_some.setdefault(content, set()).update(agents)

    def _lasting_opponents(self, subject: str, touched: set[str]) -> set[str] | None:
        """Two untouched agents whose disagreement keeps that conflict open, whatever the others
        do. If it may open or close, there are none, and all must be compared."""
        index, agents = self._scenario.subject(subject), set[str]()
        slots = {(subject, LOCATED_IN, ""), *(s for s in self._spoken_of if s[0] == subject)}
        for slot in slots:
            if slot in self._spoken_of or self._minds.may_conflict(slot):
                if index.reviews or self._scenario.has_records(slot):
                    return None
                if not index.clashes_of(slot[1]).single_valued or not (
                    pair := self._opponents(slot, touched)
                ):
                    return None
                agents.update(pair)
        return agents

    def _opponents(self, slot: Slot, touched: set[str]) -> tuple[str, str] | None:
        minds, now = self._minds, self._now
        camps: dict[str, tuple[str, Stance]] = {}
        for agent in minds.agents_near(slot) - touched:
            for stance in minds.timeline((agent,), slot, now).values(now)[:1]:
                if stance.value not in camps:
                    for other, theirs in camps.values():
                        if self._judge.clash((agent,), stance, (other,), theirs, now):
                            return agent, other
                    camps[stance.value] = agent, stance
        return None

    def _contents(self, holder: str) -> set[str]:
        return self._after.contents(self._scenario.key, holder)

    def _with_contents(self, names: Iterable[str], only_see_through: bool = False) -> set[str]:
        found, is_clear = set(names), self._scenario.declarations.was_ever_see_through
        pending = list(found)
        while pending:
            fresh = self._contents(pending.pop()) - found
            fresh = set(filter(is_clear, fresh)) if only_see_through else fresh
            found |= fresh
            pending += fresh
        return found
