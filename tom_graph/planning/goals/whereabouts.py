"""Where an agent had a thing, or any of a kind, at each moment, and what that left open."""

from bisect import bisect_left
from collections.abc import Sequence

from tom_graph.minds.stance import Basis, Stance
from tom_graph.planning.goals.watch import Watch
from tom_graph.values.terms import LOCATED_IN, Proposition
from tom_graph.values.time import BEGINNING

_BY_SIGHT = Basis.SEEN, Basis.WITNESSED


class Whereabouts:
    def __init__(self, watch: Watch, name: str, assumed: Sequence[Proposition]) -> None:
        self._watch = watch
        self.name = name
        self.names = {name, *watch.beliefs.things_of(name)}
        self.is_kind = name in watch.scenario.declarations.things
        self.believed: list[set[str]] = [set() for _ in watch.moments]
        """The holders that the agent believed one to be in."""
        self.open = list(watch.unseen())
        """Those on which nothing that the observer saw had made up the agent's mind."""
        self._denied: list[tuple[range, str]] = []
        self._vague: list[tuple[range, str]] = []
        for each in sorted(self.names):
            if watch.scenario.subject(each).matters:
                self._read(each)
        for claim in assumed:
            if claim.predicate == LOCATED_IN and claim.subject in self.names:
                self._assume(claim)
        for moments, holder in self._denied:
            for n in moments:
                self.open[n] -= self._inside(holder)
                if holder in self.believed[n]:
                    self.believed[n].remove(holder)
        for moments, place in self._vague:
            for n in moments:
                self.open[n] = self.open[n] & self._inside(place) or self.open[n]

    def _read(self, thing: str) -> None:
        watch, moments = self._watch, self._watch.moments
        stances = [stance for stance in watch.timeline(thing).stances if stance.belief]
        placed = [stance for stance in stances if not stance.negated]
        for stance in stances:
            held = range(bisect_left(moments, stance.start), bisect_left(moments, stance.end))
            if stance.negated:
                self._denied += [(held, stance.value)] if thing == self.name else []
            elif self._is_vague(stance):
                self._vague.append((held, stance.value))
            else:
                for n in held:
                    self.believed[n].add(stance.value)
        for lost, found in zip(placed, [*placed[1:], None], strict=False):
            # It has been moved, so it may now be where the agent had looked before.
            end = bisect_left(moments, found.start) if found else len(moments)
            for n in range(bisect_left(moments, lost.end), end):
                self.open[n] |= watch.unseen(lost.lead(moments[n]).start)[n] - {lost.value}

    def _assume(self, claim: Proposition) -> None:
        watch, holder = self._watch, claim.key
        always = range(len(watch.moments))
        if claim.negated:
            self._denied.append((always, holder))
        elif holder in watch.places:
            self._vague.append((always, holder))
        else:  # It holds until the agent sees for itself.
            unseen = watch.unseen(watch.moments[0] if watch.turns else BEGINNING)
            for n in always:
                if holder in unseen[n] or holder not in watch.holders or not watch.turns:
                    self.believed[n] = {holder, *(self.believed[n] if self.is_kind else ())}

    def _is_vague(self, stance: Stance) -> bool:
        """Who hears that it is in the kitchen has still to search there."""
        return stance.value in self._watch.places and stance.grounds[0].basis not in _BY_SIGHT

    def _inside(self, outer: str) -> set[str]:
        return {holder for holder in self._watch.holders if outer in self._watch.path(holder)}
