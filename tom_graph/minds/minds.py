"""The timeline of any mind, at any depth, made when it is first asked for.

Nothing is kept for a mind until then. The search runs backwards to the last event that settled
the matter for that mind, and only what came after is put in order.
"""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator
from itertools import groupby
from types import MethodType

from msgspec.structs import replace

from tom_graph.minds.hearing import Hearing
from tom_graph.minds.kept import MOST_TIMELINES, KeptTimelines
from tom_graph.minds.scenario import Scenario
from tom_graph.minds.sight import Sight
from tom_graph.minds.stance import Basis, Ground, Inside, Probe, Stance, by_start, clash, is_weak
from tom_graph.minds.subjects import PredicateIndex
from tom_graph.minds.timeline import Timeline
from tom_graph.values.errors import LimitError
from tom_graph.values.limits import MAX_CHAIN_LENGTH, MAX_MINDS_ON_A_SUBJECT
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.terms import LOCATED_IN, Slot
from tom_graph.values.time import BEGINNING, Instant, just_before

_LOST = Basis.LOST


class Minds:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.sight = Sight(self)
        self.hearing = Hearing(self, self.sight)
        self.kept = KeptTimelines(scenario)
        self._inside, self._may_enclose = self.inside, scenario.may_enclose
        """Bound once, for all timelines."""

    @property
    def plain(self) -> "Minds":
        """The same minds without what they infer."""
        return self

    @property
    def size(self) -> int:
        """How many timelines it holds."""
        return len(self.kept)

    def subjects(self) -> dict[str, int]:
        return self.scenario.subjects()

    def slots(
        self,
        subject: str,
        instant: Instant | None = None,
        chain: Chain | None = None,
        depth: int = 1,
    ) -> list[Slot]:
        """Those that items speak of.

        Where minds infer, also those with a conclusion at the instant: in reality and one mind,
        or else in the minds down to a depth.
        """
        return sorted(self.scenario.indexes[subject].matters)

    def has_events(self, slot: Slot) -> bool:
        """Whether an event may bear on the slot, so that any mind may have a stance on it."""
        matter = self.scenario.matter(slot)
        return matter is not None and self._has_events(slot, matter)

    def may_conflict(self, slot: Slot) -> bool:
        """Not if every item on the slot says the same."""
        matter = self.scenario.matter(slot)
        return matter is not None and len(matter.claims) > 1

    def first_stated(self, chain: Chain, slot: Slot) -> Instant | None:
        """When a mind's first record on a slot took effect."""
        matter = self.scenario.matter(slot)
        return matter.stated[chain][0].start if matter and chain in matter.stated else None

    def chains(
        self, slot: Slot, depth: int, instant: Instant, among: Collection[str] | None = None
    ) -> list[Chain]:
        """The minds that records name, and those down to a depth that events give a stance.

        `among` keeps to those in which one of some agents stands first or second.
        """
        matter = self.scenario.matter(slot)
        if matter is None:
            return []
        found = set(matter.stated)
        if matter.group_minds:
            found.update(self.scenario.society.member_minds(matter))
        if self._has_events(slot, matter):
            found.update([chain[cut:] for chain in found for cut in range(1, len(chain))])
            found.update(self._reached(slot, matter, depth, instant, among))
        return sorted(c for c in found if among is None or any(a in among for a in c[:2]))

    def agents_near(self, slot: Slot) -> set[str]:
        """At least all those whose minds an event on a slot reached."""
        matter = self.scenario.matter(slot)
        if matter is None or not self._has_events(slot, matter):
            return set()
        views = self.sight.views_of(slot)
        glimpses = self.scenario.glimpses(slot, matter)
        tracks = filter(None, (matter.seen, matter.heard, glimpses, *views))
        seen_with = self.scenario.declarations.seen_with(slot)
        near = set() if seen_with == slot else self.agents_near(seen_with)
        return near.union(
            self.scenario.players() if matter.is_variable else (),
            *(track.agents(self.scenario.presence) for track in tracks),
            *matter.reported_minds,
        )

    def timeline(
        self, chain: Chain, slot: Slot, instant: Instant, since: Instant | None = None
    ) -> Timeline:
        """A timeline that answers for an instant, or for the whole period from `since` to it."""
        scenario, kept = self.scenario, self.kept
        if kept.era != scenario.eras.number or len(kept) > MOST_TIMELINES:
            kept.drop_outdated()
        needed = since or instant
        timeline = kept.get((chain, slot))
        if timeline is None and kept.lender and chain:
            timeline = self._borrowed(chain, slot)
        if timeline is None or needed < timeline.floor:
            timeline = None
        elif timeline.is_checked(scenario.version, instant):
            return timeline
        if not chain:
            return self._of_reality(timeline, slot, instant, since)
        if timeline and self._is_quiet_since(timeline.folded, chain, slot):
            timeline.checked = scenario.version, instant
            return timeline
        return self._extend(timeline, chain, slot, instant, needed)

    def last_clashing_fact(
        self, real: Timeline, claim: Stance, after: Instant, until: Instant
    ) -> Stance | None:
        """The last to begin in a period. `real` is reality's timeline at the end of that."""
        while not (fact := real.last_clash(claim, after, until)) and after < real.floor:
            if real.floor == BEGINNING:
                break
            until = just_before(real.floor)
            real = self.timeline(REALITY, claim.proposition.slot, until)
        return fact

    def last_moment_in(
        self, thing: str, holder: str, after: Instant, until: Instant
    ) -> Instant | None:
        """The last of a period at which a thing really was directly in a holder."""
        matter, end = self.scenario.matter(slot := (thing, LOCATED_IN, "")), until
        while matter and after < end:
            if not matter.is_variable:
                end = matter.facts.last_chance(holder, end) or after
                if end <= after or matter.facts.settled(end):
                    return end if after < end else None
            real = self.timeline(REALITY, slot, end)
            if stay := real.last_held(holder, end):
                return min(end, just_before(stay.end)) if after < stay.end else None
            end = just_before(real.floor)
        return None

    def changes(self, chain: Chain, slot: Slot, until: Instant) -> dict[Instant, str | None]:
        """When a mind's stances on a slot may have changed, and the item that began one then."""
        timeline = self.timeline(chain, slot, until, BEGINNING)
        stances = timeline.stances
        causes: dict[Instant, str | None] = {stance.end: None for stance in stances}
        causes |= {stance.end: cause.id for cause, stance in timeline.losses if chain}
        return causes | {stance.start: stance.grounds[0].entry.id for stance in stances}

    def holder(self, name: str, instant: Instant, chain: Chain = REALITY) -> str | None:
        """What a thing is directly in, if that is beyond dispute."""
        index, slot = self.scenario.indexes[name], (name, LOCATED_IN, "")
        if not index.holders:
            return None
        matter = None if chain else index.matters.get(slot)
        if matter and not matter.is_variable and (fact := matter.facts.settled(instant)):
            return None if fact.negated else fact.key
        return self.timeline(chain, slot, instant).sole_value(instant)

    def enclosing(self, name: str, instant: Instant, chain: Chain = REALITY) -> Iterator[str]:
        """What a thing is in, from the inside out."""
        seen = {name}
        while (holder := self.holder(name, instant, chain)) and holder not in seen:
            yield holder
            seen.add(name := holder)

    def inside(self, chain: Chain, inner: str, outer: str, instant: Instant) -> bool:
        """By reality's containment, or by that which the mind believes."""
        if outer not in self.scenario.indexes.may_enclose(inner):
            return False
        return outer in self.enclosing(inner, instant) or (
            chain != REALITY and outer in self.enclosing(inner, instant, chain)
        )

    def beliefs(self, chain: Chain, slot: Slot, instant: Instant) -> list[Stance]:
        return [s for s in self.timeline(chain, slot, instant).standing(instant) if s.belief]

    def _of_reality(
        self, latest: Timeline | None, slot: Slot, until: Instant, since: Instant | None
    ) -> Timeline:
        """`latest` is the last one made, if it goes back far enough."""
        matter, floor = self.scenario.matter(slot), BEGINNING
        if latest and not (
            matter and (matter.is_variable or latest.folded < matter.facts.starts.last)
        ):
            return latest
        if matter and not matter.is_variable:
            floor = matter.facts.wide_floor(since) if since else matter.facts.floor(until)
        if latest and floor <= latest.folded:
            timeline: Timeline | None = latest
        else:
            timeline = self.kept.get((floor, slot)) or self._borrowed(floor, slot)
        if timeline is None or not timeline.is_checked(self.scenario.version, until):
            timeline = self._extend(timeline, REALITY, slot, until, floor)
        known = self.kept.get((REALITY, slot))
        if since or known is None or known.folded <= timeline.folded:
            self.kept.keep((REALITY, slot), timeline)
        return timeline

    def _borrowed(self, whose: Chain | Instant, slot: Slot) -> Timeline | None:
        original = self.kept.to_borrow((whose, slot))
        if original is None:
            return None
        chain = whose if isinstance(whose[0], str) else REALITY
        return self.kept.keep((whose, slot), original.copy(*self._containment(chain, slot)))

    def _containment(
        self, chain: Chain, slot: Slot
    ) -> tuple[Inside | None, Callable[[str], set[str]] | None]:
        if slot[1] != LOCATED_IN:
            return None, None
        return MethodType(self._inside, chain), self._may_enclose

    def _in_force(self, chain: Chain, grounds: list[Ground], timeline: Timeline) -> list[Ground]:
        """A weak statement that clashes with a confident belief is kept, and never holds."""
        policy, kept = self.scenario.declarations.policy, []
        for ground in grounds:
            instant, claim = ground.start, ground.proposition
            if ground.basis is _LOST:
                rivals = timeline.against(Probe(claim.key, claim.negated), instant)
                timeline.lose(rivals, ground.entry, instant)
                continue
            if chain and ground.belief and not ground.word and is_weak(ground.entry.item, policy):
                weak, held = (
                    Stance(ground),
                    timeline.denying(claim.key, claim.negated, instant),
                )
                if any(
                    self.hearing.word_of(chain, each, instant).confident for each in held
                ) or any(
                    clash(Stance(other), weak, timeline.clashes, timeline.inside, instant)
                    for other in grounds
                    if other.belief and not is_weak(other.entry.item, policy)
                ):
                    ground = replace(ground, until=instant)
            kept.append(ground)
        return kept

    def _is_quiet_since(self, instant: Instant, chain: Chain, slot: Slot) -> bool:
        """Whether surely nothing on a slot has reached a mind since an instant."""
        scenario = self.scenario
        index, declarations = scenario.indexes[slot[0]], scenario.declarations
        matter = index.matters.get(slot)
        return (
            matter is not None
            and index.latest <= instant
            and not (matter.is_glimpsed or matter.is_variable or matter.group_minds)
            and slot[0] not in declarations.kinds
            and chain[0] not in declarations.distrusts
            and not self.sight.may_show(slot)
        )

    def _has_events(self, slot: Slot, matter: PredicateIndex) -> bool:
        if matter.seen or matter.heard or matter.is_glimpsed or matter.asked or matter.is_variable:
            return True
        if self.scenario.declarations.views and slot[1:] == (LOCATED_IN, ""):
            return True
        if self.scenario.declarations.seen_with(slot) != slot:
            return True
        return bool(self.scenario.subject(slot[0]).unlearnt)

    def _reached(
        self,
        slot: Slot,
        matter: PredicateIndex,
        depth: int,
        instant: Instant,
        among: Collection[str] | None,
    ) -> list[Chain]:
        agents = set(among) if among and depth == 1 else self.agents_near(slot)
        found: list[Chain] = []
        level = [REALITY]
        if depth > MAX_CHAIN_LENGTH or (len(agents) - 1) ** depth > MAX_MINDS_ON_A_SUBJECT:
            raise LimitError(
                f"is too deep to list the minds of the {len(agents):,} agents near {slot[0]!r}",
                field="depth",
                value=depth,
                fix="Lower it. A question can name a mind of any depth.",
            )
        for length in range(1, depth + 1):
            level = [(*c, agent) for c in level for agent in agents if c[-1:] != (agent,)]
            if among is not None and length == 2:
                level = [c for c in level if c[0] in among or c[1] in among]
            holding = [c for c in level if self.timeline(c, slot, instant).stances]
            found += holding
            # A claim or a deduction may be in [a, b] and not in [a]. What is seen never is.
            level = level if matter.heard or matter.is_variable else holding
        return found

    def _extend(
        self, timeline: Timeline | None, chain: Chain, slot: Slot, until: Instant, needed: Instant
    ) -> Timeline:
        scenario = self.scenario
        matter = scenario.matter(slot) or PredicateIndex(scenario.clash_book(slot[1]))
        if timeline and timeline.clashes is not matter.clashes:  # It was made before any item.
            timeline = None
        perceives = chain and self._has_events(slot, matter)
        floor = BEGINNING if chain else needed
        after = timeline.folded if timeline else max(BEGINNING, just_before(floor))
        grounds = [] if chain else matter.facts.between(after, until)
        if perceives:
            limit = until
            while ground := self.sight.last_settling(chain, slot, matter, after, limit):
                grounds.append(ground)
                limit = just_before(ground.start)
                if ground.start <= needed:
                    timeline, floor, after = None, ground.start, ground.start
                    break
            grounds += self.hearing.grounds(chain, slot, matter, after, until)
        if stated := matter.stated.get(chain):
            if timeline or perceives or until < stated[-1].start:
                first = bisect_right(stated, after, key=by_start)
                stated = stated[first : bisect_right(stated, until, key=by_start)]
            grounds += stated
        if matter.group_minds and chain:
            shared = scenario.society.shared_grounds(chain, matter)
            grounds += [ground for ground in shared if after < ground.start <= until]
        if matter.is_variable:
            grounds += scenario.possibilities.grounds(chain, slot, after, until)
        if perceives or matter.group_minds or matter.is_variable:
            grounds.sort(key=by_start)
        if timeline is None:
            inside, around = self._containment(chain, slot)
            timeline = Timeline(matter.clashes, inside, floor, around)
            self.kept.keep((chain or floor, slot), timeline)
        # Containment can lead back to this timeline, which then answers with what it has so far.
        timeline.checked = scenario.version, until
        notices_absence = perceives and self.sight.may_show(slot)
        for instant, together in groupby(grounds, key=by_start):
            if notices_absence:
                self.sight.notice_absence(chain, timeline, just_before(instant))
            taken = list(together)
            if perceives and not taken[-1].absolute:
                taken = [g for g in taken if self.hearing.takes_hold(chain, g, timeline)]
            if len(taken) > 1 or (taken and (timeline.stances or taken[0].basis is _LOST)):
                taken = self._in_force(chain, taken, timeline)
            if taken:
                timeline.add(taken)
            timeline.folded = instant
        timeline.taken += len(grounds)
        self.kept.work += 1 + len(grounds)
        if notices_absence:
            self.sight.notice_absence(chain, timeline, until)
        if timeline.folded < (known := until if until < scenario.latest else scenario.latest):
            timeline.folded = known
        if scenario.eras.settled < timeline.folded:
            scenario.eras.settled = timeline.folded
        return timeline
