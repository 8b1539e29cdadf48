"""Seeing: events before one's eyes, things in plain sight, and things that are not there."""

from bisect import bisect_right
from collections.abc import Iterator
from operator import attrgetter
from typing import Protocol

from cachetools import LRUCache

from tom_graph.minds.facts import Facts
from tom_graph.minds.presence import Scene
from tom_graph.minds.scenario import Scenario
from tom_graph.minds.scenes import EventIndex
from tom_graph.minds.stance import Basis, Ground, Stance
from tom_graph.minds.subjects import PredicateIndex
from tom_graph.minds.timeline import Timeline
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.terms import LOCATED_IN, Proposition, Slot
from tom_graph.values.time import Instant, has_lasted, just_before

_EYEWITNESS = (Basis.WITNESSED, Basis.SEEN)
_MOST_REMEMBERED = 50_000
_NO_FACTS = Facts()
_instant = attrgetter("instant")


class Timelines(Protocol):
    """The minds of a scenario. What is seen and heard depends on them, as they do on it."""

    scenario: Scenario

    def timeline(
        self, chain: Chain, slot: Slot, instant: Instant, since: Instant | None = None
    ) -> Timeline: ...
    def last_moment_in(
        self, thing: str, holder: str, after: Instant, until: Instant
    ) -> Instant | None: ...
    def holder(self, name: str, instant: Instant, chain: Chain = REALITY) -> str | None: ...
    def enclosing(self, name: str, instant: Instant, chain: Chain = REALITY) -> Iterator[str]: ...
    def inside(self, chain: Chain, inner: str, outer: str, instant: Instant) -> bool: ...


class Sight:
    def __init__(self, minds: Timelines) -> None:
        self._minds = minds
        self._scenario = minds.scenario
        # Without these, glass inside glass would be walked through once for each level.
        self._shown: LRUCache[tuple[object, ...], bool] = LRUCache(_MOST_REMEMBERED)
        self._version = -1
        self._showable: dict[Slot, bool] = {}
        self._viewed: LRUCache[tuple[object, ...], list[str]] = LRUCache(_MOST_REMEMBERED)

    def last_settling(
        self, chain: Chain, slot: Slot, matter: PredicateIndex, after: Instant, until: Instant
    ) -> Ground | None:
        """The last thing that a mind saw in a period that leaves no room for what came before."""
        subject, presence = slot[0], self._scenario.presence
        ground = None
        if matter.seen and (scene := matter.seen.last(chain, after, until, presence)):
            ground = _witnessed(subject, scene)
            # Whoever sees an agent both leave and arrive knows where they are.
            after = scene.instant if ground.belief else just_before(scene.instant)
        if slot[1:] != (LOCATED_IN, ""):
            return self._last_sight_of_kind(chain, slot, after, until) or ground
        limit, glimpses = until, self._scenario.glimpses(slot, matter)
        while glimpses and (scene := glimpses.last(chain, after, limit, presence)):
            if sighting := self._sighting(subject, scene):
                ground, after = sighting, scene.instant
                break
            limit = just_before(scene.instant)
        if self.may_show(slot) and (scene := self._last_view(chain, subject, after, until)):
            return self._sighting(subject, scene)
        return ground

    def may_show(self, slot: Slot) -> bool:
        """Whether any view may show where a slot's subject is, or is not."""
        scenario = self._scenario
        if self._version != scenario.version:
            self._version, self._showable = scenario.version, {}
        if slot not in self._showable:
            holders = scenario.indexes[slot[0]].holders if slot[1:] == (LOCATED_IN, "") else ()
            self._showable[slot] = scenario.declarations.may_show_any(holders)
        return self._showable[slot]

    def notice_absence(self, chain: Chain, timeline: Timeline, until: Instant) -> None:
        """Withdraw the places where the mind has since seen that the thing is not."""
        absences = []
        for stance in timeline.values(timeline.folded):
            if not self._showing(stance.value):
                continue
            thing = stance.proposition.subject
            last = min(until, just_before(stance.end))
            scenes = self.views_without(chain, thing, stance.value, timeline.folded, last)
            if scene := next(scenes, None):
                absences.append((scene, stance))
        for scene, stance in sorted(absences, key=lambda absence: absence[0].instant):
            timeline.add([_absence(stance, scene)])
            timeline.folded = scene.instant

    def views_without(
        self, chain: Chain, thing: str, holder: str, after: Instant, until: Instant
    ) -> Iterator[Scene]:
        """The scenes of a period, in order, in which a mind saw that a holder lacks a thing."""
        views, presence = self._scenario.declarations.views, self._scenario.presence
        scenes = [
            (scene, viewed)
            for viewed in self._showing(holder)
            if viewed in views
            for scene in views[viewed].backwards(chain, after, until, presence)
        ]
        for scene, viewed in sorted(scenes, key=lambda pair: pair[0].instant):
            if self.is_seen_without(viewed, holder, thing, scene.instant):
                yield scene

    def is_seen_without(self, viewed: str, holder: str, thing: str, instant: Instant) -> bool:
        """Whether a view into one holder shows all that is in another, and not the thing."""
        minds, declarations = self._minds, self._scenario.declarations
        if holder != viewed and not (
            declarations.is_see_through(holder, instant) and self.shows(viewed, holder, instant)
        ):
            return False
        if holder in minds.enclosing(thing, instant) or self._may_be_in(thing, holder, instant):
            return False
        return self._scenario.is_agent(thing) or not any(
            holder in self._scenario.may_enclose(container)
            and declarations.is_closed_container(container, instant)
            and self.shows(holder, container, instant)
            for container in declarations.containers
        )

    def shows(self, viewed: str, thing: str, instant: Instant) -> bool:
        """Whether a thing is in plain sight for those who see into a place or container."""
        found, passed = False, []
        for holder in self._minds.enclosing(thing, instant):
            if holder == viewed or not self._scenario.declarations.is_see_through(holder, instant):
                found = holder == viewed
                break
            if (key := (viewed, holder, instant, self._scenario.version)) in self._shown:
                found = self._shown[key]
                break
            passed.append(key)
        for key in passed:
            self._shown[key] = found
        return found

    def sees_otherwise(
        self,
        chain: Chain,
        claim: Proposition,
        timeline: Timeline,
        instant: Instant,
        held: list[Stance],
    ) -> bool:
        """Whether a mind has only to look to refute a claim. `held` is what denies that there."""
        thing, is_location = claim.subject, claim.predicate == LOCATED_IN
        holder = claim.key
        if is_location and not claim.negated:  # What lies loose in the room is in no box there.
            held = held + [
                stance
                for stance in timeline.values(instant)
                if self._minds.inside(REALITY, holder, stance.value, instant)
                and any(fact.exact for fact in self._real(thing, instant).values(instant))
            ]
        seen = [s for s in held if s.belief and self._is_still_as_seen(chain, s, instant)]
        if is_location and any(stance.value == chain[-1] for stance in seen):
            return True
        may_see_into = (
            is_location and not claim.negated and self._may_see_into(chain[0], holder, instant)
        )
        if not (seen or may_see_into) or not (stay := self._stay(chain, instant)):
            return False
        place, together_since = stay
        for stance in seen:
            since = _last_seen(stance, instant).start
            if since >= together_since and (
                place in self._minds.enclosing(thing, since)
                if is_location
                else self._has_stayed_in_sight(place, thing, since, instant)
            ):
                return True
        return may_see_into and self.is_seen_without(place, holder, thing, instant)

    def has_faded(self, chain: Chain, stance: Stance, instant: Instant) -> bool:
        """Whether a belief has gone unrenewed for longer than `memory`, and out of sight."""
        scenario, claim = self._scenario, stance.proposition
        span = scenario.declarations.policy.memory
        if span is None or not (chain and stance.belief):
            return False
        if not has_lasted(span, stance.lead(instant).start, instant, scenario.dated):
            return False
        if (
            claim.predicate != LOCATED_IN
            or self._minds.holder(claim.subject, instant) != stance.value
        ):
            return True
        stay = self._stay(chain, instant)
        return stance.value != chain[-1] and not (
            stay and self.shows(stay[0], claim.subject, instant)
        )

    def views_of(self, slot: Slot) -> list[EventIndex]:
        """The tracks of the views that may have shown a subject."""
        views = self._scenario.declarations.views
        if slot[1:] != (LOCATED_IN, "") or not views:
            return []
        holders = self._facts(slot[0]).values
        names = {viewed for holder in holders for viewed in self._showing(holder)}
        return [views[name] for name in names if name in views]

    def _last_sight_of_kind(
        self, chain: Chain, slot: Slot, after: Instant, until: Instant
    ) -> Ground | None:
        location = self._scenario.declarations.seen_with(slot)
        matter = None if location == slot else self._scenario.matter(location)
        seen = matter and self.last_settling(chain, location, matter, after, until)
        if not seen:
            return None
        facts = self._minds.timeline(REALITY, slot, seen.start).values(seen.start)
        if len(facts) != 1:
            return None
        return Ground(facts[0].proposition, seen.entry, seen.start, Basis.SEEN, absolute=True)

    def _may_see_into(self, agent: str, holder: str, instant: Instant) -> bool:
        """Only if it is see-through, or the agent may stand in it."""
        is_clear = self._scenario.declarations.is_see_through(holder, instant)
        return is_clear or holder in self._facts(agent).values

    def _stay(self, chain: Chain, instant: Instant) -> tuple[str, Instant] | None:
        """The place in which all the agents of a chain stand, and since when."""
        stays: list[Stance] = []
        for agent in dict.fromkeys(chain):
            places = self._real(agent, instant).values(instant)
            if len(places) != 1 or (stays and places[0].value != stays[0].value):
                return None
            stays.append(places[0])
        return stays[0].value, max(stay.start for stay in stays)

    def _is_still_as_seen(self, chain: Chain, stance: Stance, instant: Instant) -> bool:
        """Not for one who has missed a change since, for whatever reason, or may have."""
        seen = _last_seen(stance, instant)
        if seen.basis not in _EYEWITNESS or getattr(seen.entry.item, "impression", None):
            return False
        slot = stance.proposition.slot
        if (matter := self._scenario.matter(slot)) and matter.facts.stretch(instant) > seen.start:
            return False  # It saves putting that stretch in order.
        real = self._minds.timeline(REALITY, slot, instant)
        fact = real.find(stance.value, stance.negated, instant)
        lapses = self._scenario.declarations.distractions.get(chain[0], ())
        missed = bisect_right(lapses, instant, key=_instant) - bisect_right(
            lapses, seen.start, key=_instant
        )
        return fact is not None and fact.start <= seen.start and not missed

    def _has_stayed_in_sight(self, place: str, thing: str, since: Instant, now: Instant) -> bool:
        for name in thing, *self._minds.enclosing(thing, now):
            if name == place:
                return thing == place or self.shows(place, thing, now)
            if any(stay.start > since for stay in self._real(name, now).values(now)):
                break
        return False

    def _last_view(self, chain: Chain, thing: str, after: Instant, until: Instant) -> Scene | None:
        views, presence, found = self._scenario.declarations.views, self._scenario.presence, None
        for holder in self._facts(thing).values_after(after):
            for viewed in self._showing(holder):
                limit = until
                # Leaps between the mind's views and the thing's stays in the holder.
                while last := self._minds.last_moment_in(thing, holder, after, limit):
                    scene = views[viewed].last(chain, after, last, presence)
                    if scene is None:
                        break
                    if self.shows(viewed, thing, scene.instant):
                        found, after = scene, scene.instant
                        break
                    limit = just_before(scene.instant)
        return found

    def _showing(self, holder: str) -> list[str]:
        """Of the holder, and whatever it ever stood in while it may have been see-through, those
        that were ever looked into."""
        declarations, state = self._scenario.declarations, self._scenario.version
        if not declarations.was_ever_see_through(holder):
            return [holder] if holder in declarations.views else []
        if (holder, state) not in self._viewed:
            outer: dict[str, list[str]] = {}
            pending = [holder]
            while pending:
                name = pending.pop()
                if name not in outer and (name, state) not in self._viewed:
                    is_clear = declarations.was_ever_see_through(name)
                    outer[name] = list(self._facts(name).values) if is_clear else []
                    pending += outer[name]
            for name in reversed(outer):
                known = [self._viewed.get((each, state)) for each in outer[name]]
                names = [name] * (name in declarations.views)
                if None in known:  # Holders that have been inside each other in turn.
                    names = [each for each in outer if each in declarations.views]
                    known = [self._viewed.get((n, state)) for each in outer.values() for n in each]
                names += [each for some in known for each in some or ()]
                self._viewed[name, state] = list(dict.fromkeys(names))
        return self._viewed[holder, state]

    def _may_be_in(self, thing: str, holder: str, instant: Instant) -> bool:
        """Reality says only that the thing is somewhere around the holder, or is in dispute."""
        return any(
            fact.value == holder
            or (not fact.exact and self._minds.inside(REALITY, holder, fact.value, instant))
            for fact in self._real(thing, instant).values(instant)
        )

    def _facts(self, thing: str) -> Facts:
        matter = self._scenario.matter((thing, LOCATED_IN, ""))
        return matter.facts if matter else _NO_FACTS

    def _real(self, thing: str, instant: Instant) -> Timeline:
        return self._minds.timeline(REALITY, (thing, LOCATED_IN, ""), instant)

    def _sighting(self, thing: str, scene: Scene) -> Ground | None:
        holder = self._minds.holder(thing, scene.instant)
        if holder is None:
            return None
        proposition = Proposition(thing, LOCATED_IN, holder)
        return Ground(proposition, scene.entry, scene.instant, Basis.SEEN, absolute=True)


def _witnessed(subject: str, scene: Scene) -> Ground:
    entry, event = scene.entry, scene.event
    if (fact := event.fact) and fact.subject == subject:
        return Ground(fact, entry, scene.instant, Basis.WITNESSED, absolute=True)
    assert entry.staging
    left = Proposition(subject, LOCATED_IN, entry.staging.departures[subject])
    return Ground(left, entry, scene.instant, Basis.SEEN_LEAVING, belief=False, absolute=True)


def _last_seen(stance: Stance, instant: Instant) -> Ground:
    first = stance.grounds[0]
    return first if first.absolute else stance.lead(instant)


def _absence(stance: Stance, scene: Scene) -> Ground:
    return Ground(stance.proposition, scene.entry, scene.instant, Basis.SEEN_ABSENT, belief=False)
