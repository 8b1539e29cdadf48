"""What one mind concludes on one topic at one instant, and what that does to its own stances."""

from collections.abc import Callable, Iterator
from copy import copy

from msgspec.structs import replace

from tom_graph.formats.iris import is_absolute
from tom_graph.perception.minds import Minds
from tom_graph.perception.stance import Stance, clash
from tom_graph.perception.timeline import Timeline
from tom_graph.reasoning.inference.conclusions import Conclusion, Conclusions, recency_of
from tom_graph.reasoning.inference.joined import Amendments, identity_of
from tom_graph.reasoning.inference.program import Program
from tom_graph.reasoning.inference.triples import (
    SAME_AS,
    Triple,
    is_sayable,
    predicate_in,
    predicate_term,
    spellings_of,
    text_of,
    triple_of,
    value_term,
)
from tom_graph.values.findings import Evidence
from tom_graph.values.names import Chain
from tom_graph.values.terms import Slot
from tom_graph.values.time import BEGINNING, Instant


class Deduction:
    def __init__(
        self,
        plain: Minds,
        program: Program,
        chain: Chain,
        slots: list[Slot],
        instant: Instant,
        weigh: Callable[[Stance], tuple[Evidence, ...]],
    ) -> None:
        self._plain = plain
        self._chain = chain
        self._instant = instant
        self._beliefs = dict(self._undisputed(slots))
        self._replaced: dict[Triple, Instant] = {}
        """The mind's own stances that a later conclusion has ended, and when."""
        believer = value_term(chain[-1]) if chain else None
        # Nothing may rest on a belief that a conclusion replaces, so the mind is closed again.
        while True:
            self._closure = program.close(self._beliefs, believer)
            self._conclusions = Conclusions(
                plain.scenario, self._closure, self._beliefs, weigh, instant
            )
            self._amendments: dict[Slot, Amendments] = {}
            self.slots: dict[str, list[Slot]] = {}
            """By subject, those on which it concludes something new."""
            for slot in self._touched():
                if self.amendments(slot).added:
                    self.slots.setdefault(slot[0], []).append(slot)
            if self._replaced.keys().isdisjoint(self._beliefs):
                break
            self._beliefs = {t: s for t, s in self._beliefs.items() if t not in self._replaced}

    def amendments(self, slot: Slot) -> Amendments:
        if slot not in self._amendments:
            self._amendments[slot] = self._amend(slot)
        return self._amendments[slot]

    def has_overruled(self, slot: Slot) -> bool:
        """Whether anything that bears on a slot gave way though its grounds are still there."""
        return bool(self._replaced) or self.amendments(slot).drops_some

    def _undisputed(self, slots: list[Slot]) -> Iterator[tuple[Triple, Stance]]:
        instant = self._instant
        for slot in slots:
            timeline = self._plain.timeline(self._chain, slot, instant)
            standing = timeline.standing(instant)
            for stance in standing:
                if stance.belief and not (
                    len(standing) > 1 and any(timeline.against(stance, instant))
                ):
                    yield triple_of(stance.proposition), stance

    def _touched(self) -> list[Slot]:
        """Of two words for one predicate, conclusions take that which the subject's items use."""
        slots = []
        for node, term in dict.fromkeys(t[:2] for t in self._closure.ways if is_sayable(t)):
            subject, words = text_of(node), spellings_of(predicate_in(term)[0])
            if len(words) > 1:
                files = self._plain.scenario.dossier(subject).files
                used = tuple([word for word in words if (subject, word, "") in files])
                words = used or (words[0 if is_absolute(subject) else 1],)
            slots += [(subject, word, "") for word in words]
        return list(dict.fromkeys(slots))

    def _drawn(self, slot: Slot) -> Iterator[Conclusion]:
        for negated in False, True:
            pattern = value_term(slot[0]), predicate_term(slot[1], negated), None
            for triple in filter(is_sayable, self._closure.matching(pattern)):
                is_concluded = self._conclusions.is_concluded(triple)
                if is_concluded or self._beliefs[triple].proposition.slot != slot:
                    yield self._conclusions.of(triple, slot)

    def _amend(self, slot: Slot) -> Amendments:
        instant = self._instant
        timeline = self._plain.timeline(self._chain, slot, instant)
        drawn = sorted(self._drawn(slot), key=lambda c: (len(c.premises), c.stance.value))
        result = Amendments()
        own = {identity_of(s)[:3]: copy(s) for s in timeline.standing(instant)}
        for stance in own.values():
            stance.end = self._replaced.get(triple_of(stance.proposition), stance.end)
            result.changed[identity_of(stance)] = stance
        own = {key: stance for key, stance in own.items() if instant < stance.end}
        if timeline.clashes.single_valued:
            for stance in (*own.values(), *(conclusion.stance for conclusion in drawn)):
                same = self._closure.matching((value_term(stance.value), SAME_AS, None))
                result.same[stance.value] = {text_of(other) for _, _, other in same}

        fresh = []
        for conclusion in drawn:
            if held := own.get(identity_of(conclusion.stance)[:3]):
                _strengthen(held, conclusion.stance, instant)
            else:
                fresh.append(conclusion)
        held_too = [Conclusion(s, (), recency_of(s, instant)) for s in own.values()]
        contest = _Contest(timeline, [*held_too, *fresh], result.same, instant)
        for conclusion in fresh:
            rivals = list(contest.rivals(conclusion.stance))
            if any(_prevails(rival, conclusion) for rival in rivals):
                result.drops_some = True
            else:
                self._accept(conclusion, rivals, result)
        _note_refinements(timeline, [*own.values(), *result.added], instant)
        return result

    def _accept(self, conclusion: Conclusion, rivals: list[Conclusion], into: Amendments) -> None:
        stance = conclusion.stance
        premises = {triple_of(premise.proposition) for premise in conclusion.premises if rivals}
        for rival in rivals:
            old, triple = rival.stance, triple_of(rival.stance.proposition)
            if not rival.premises and rival.recency < conclusion.recency and triple not in premises:
                old.end = old.start if rival.recency == BEGINNING else max(old.start, stance.start)
                if old.belief:
                    self._replaced[triple] = old.end
        same = into.same.get(stance.value, ())
        is_restated = not stance.negated and any(
            other.value in same and other.belief and not other.negated and self._instant < other.end
            for other in (*into.changed.values(), *into.added)
            if same
        )
        (into.other_names if is_restated else into.added).append(stance)


class _Contest:
    """The stances of one slot, the mind's own and the concluded alike."""

    def __init__(
        self, timeline: Timeline, every: list[Conclusion], same: dict[str, set[str]], at: Instant
    ) -> None:
        self._timeline = timeline
        self._same = same
        self._instant = at
        self._by_value: dict[str, list[Conclusion]] = {}
        for each in every:
            self._by_value.setdefault(each.stance.value, []).append(each)

    def rivals(self, stance: Stance) -> Iterator[Conclusion]:
        """The beliefs that clash with a stance, and its withdrawal."""
        clashes, inside = self._timeline.clashes, self._timeline.inside
        values = set(self._by_value) if clashes.single_valued else {stance.value}
        values |= self._by_value.keys() & clashes.mates.get(stance.value, ())
        for value in sorted(values.difference(self._same.get(stance.value, ()))):
            for rival in self._by_value[value]:
                other = rival.stance
                if other.belief:
                    if clash(stance, other, clashes, inside, self._instant):
                        yield rival
                elif (other.value, other.negated) == (stance.value, stance.negated):
                    yield rival


def _prevails(rival: Conclusion, conclusion: Conclusion) -> bool:
    """Clashing beliefs of one instant both stand, but a withdrawal at that instant holds."""
    if rival.stance.belief:
        return rival.recency > conclusion.recency
    return rival.recency >= conclusion.recency


def _strengthen(held: Stance, concluded: Stance, instant: Instant) -> None:
    grounds = [ground for ground in held.grounds if ground.start <= instant]
    start = max(concluded.start, grounds[-1].start)
    held.grounds = [*grounds, replace(concluded.grounds[0], start=start)]


def _note_refinements(timeline: Timeline, stances: list[Stance], instant: Instant) -> None:
    if inside := timeline.inside:
        places = [s for s in stances if s.belief and not s.negated and instant < s.end]
        for vague in places:
            finer = (s for s in places if s is not vague and inside(s.value, vague.value, instant))
            vague.refined_by = next(finer, vague.refined_by)
