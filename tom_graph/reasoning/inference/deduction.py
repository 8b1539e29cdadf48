"""What one mind concludes on one topic at one instant, and what that does to its own stances."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.findings import Evidence
from tom_graph.formats.iris import is_absolute
from tom_graph.journal.entries import Entry
from tom_graph.minds.minds import Minds
from tom_graph.minds.scenario import Scenario
from tom_graph.minds.stance import Basis, Ground, Inference, Stance, clash
from tom_graph.minds.timeline import Timeline
from tom_graph.minds.weighing import Reason
from tom_graph.reasoning.inference.closure import (
    SAME_AS,
    Closure,
    Triple,
    Warrant,
    Way,
    is_sayable,
    name_term,
    predicate_in,
    predicate_term,
    proposition_of,
    spellings_of,
    text_of,
    triple_of,
)
from tom_graph.reasoning.inference.program import Program
from tom_graph.values.graphs import reachable
from tom_graph.values.names import Chain
from tom_graph.values.terms import IDENTITY_PREDICATES, Access, Proposition, Slot
from tom_graph.values.time import BEGINNING, FOREVER, Instant

_SECRECY = {None: 0, Access.PUBLIC: 0, Access.RESTRICTED: 1, Access.PRIVATE: 2}

_Merit = tuple[float, Instant]
"""The strength of the weakest premise, and the time of the oldest."""


class Amendments(Struct):
    """How inference changes one slot of one mind."""

    added: list[Stance] = []
    changed: dict[tuple[str, bool, bool, Instant], Stance] = {}
    """Copies of the mind's own stances: ended, strengthened, or refined."""
    other_names: list[Stance] = []
    """A single value again, under the other names that the mind has for it."""
    drops_some: bool = False
    """A conclusion gave way to something later."""
    same: dict[str, set[str]] = {}
    """For each value, the names that the mind holds to be the same."""


def identity_of(stance: Stance) -> tuple[str, bool, bool, Instant]:
    """A timeline may be made again, so its stances are not told apart as objects."""
    return stance.value, stance.negated, stance.belief, stance.start


class Conclusion(Struct):
    stance: Stance
    premises: tuple[Stance, ...]
    recency: Instant
    """Of two clashing beliefs, the more recent stands. Learning an identity makes none newer."""


class Conclusions:
    def __init__(
        self,
        scenario: Scenario,
        closure: Closure,
        beliefs: dict[Triple, Stance],
        weigh: Callable[[Stance], tuple[Evidence, ...]],
        instant: Instant,
    ) -> None:
        self._scenario = scenario
        self._beliefs = beliefs
        self._weigh = cache(weigh)
        self._instant = instant
        self._best: dict[Triple, Way] = {}
        self._choose(closure)

    def is_concluded(self, triple: Triple) -> bool:
        """A belief that the mind holds anyway is concluded only if that makes it stronger."""
        return triple in self._best

    def of(self, triple: Triple, slot: Slot) -> Conclusion:
        instant, best = self._instant, self._best
        used = reachable([triple], lambda each: best[each].premises if each in best else ())
        premises = tuple([self._beliefs[each] for each in used if each not in best])
        steps = list(dict.fromkeys(best[each].step for each in reversed(used) if each in best))
        leads = [premise.lead(instant) for premise in premises]
        # Output takes its access from this entry.
        entry = max(leads, key=lambda g: (_SECRECY[g.entry.item.access], g.start)).entry
        strongest = [self._strongest(premise) for premise in premises]
        weakest = min(strongest, key=lambda evidence: evidence.strength)
        oldest = min(evidence.instant for evidence in strongest)
        inference = Inference(
            premises,
            instant,
            self._declarations(steps),
            _texts(steps),
            (Evidence("inference", weakest.strength, oldest, entry.id, weakest.origin),),
        )
        proposition = proposition_of(*slot[:2], triple, (each.proposition for each in premises))
        start = max(premise.start for premise in premises)
        ground = Ground(proposition, entry, start, Basis.INFERRED, inference=inference)
        substantial = [p for p in premises if p.proposition.predicate not in IDENTITY_PREDICATES]
        recency = max(recency_of(premise, instant) for premise in substantial or premises)
        return Conclusion(Stance(ground), premises, recency)

    def _choose(self, closure: Closure) -> None:
        """Only a strictly better way is taken, so none leads back to its own conclusion."""
        merits: dict[Triple, _Merit] = {}

        def merit(triple: Triple) -> _Merit | None:
            if triple not in merits and (belief := self._beliefs.get(triple)):
                evidence = self._strongest(belief)
                merits[triple] = evidence.strength, evidence.instant
            return merits.get(triple)

        has_improved = True
        while has_improved:
            has_improved = False
            for triple, ways in closure.ways.items():
                for way in ways:
                    offered = [found for premise in way.premises if (found := merit(premise))]
                    if len(offered) < len(way.premises):
                        continue
                    held = merit(triple)
                    if held and triple not in self._best:
                        held = held[0], FOREVER
                    if held is None or min(offered) > held:
                        merits[triple], self._best[triple], has_improved = min(offered), way, True

    def _strongest(self, premise: Stance) -> Evidence:
        evidence = self._weigh(premise)
        id = premise.lead(self._instant).entry.id
        return evidence[0] if evidence else Evidence("other", 0.0, premise.start, id, id)

    def _declarations(self, steps: list[Warrant]) -> tuple[Entry, ...]:
        declared = self._scenario.declarations.declared
        sources = dict.fromkeys(step.source for step in steps if step.source)
        return tuple([e for kind, name in sources for e, d in declared(kind) if d.name == name])


def _texts(steps: list[Warrant]) -> tuple[str, ...]:
    """An unnamed class is left out where an axiom spells it out anyway."""
    texts = [step.text for step in steps]
    return tuple([t for t in texts if t[0] != "(" or sum(t in other for other in texts) == 1])


def recency_of(stance: Stance, instant: Instant) -> Instant:
    """What a speaker is only taken to believe gives way to anything that it concludes."""
    lead = stance.lead(instant)
    return BEGINNING if lead.basis is Basis.SPOKEN else lead.start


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
        believer = name_term(chain[-1]) if chain else None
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
                matters = self._plain.scenario.subject(subject).matters
                used = tuple([word for word in words if (subject, word, "") in matters])
                words = used or (words[0 if is_absolute(subject) else 1],)
            slots += [(subject, word, "") for word in words]
        return list(dict.fromkeys(slots))

    def _drawn(self, slot: Slot) -> Iterator[Conclusion]:
        for negated in False, True:
            pattern = name_term(slot[0]), predicate_term(slot[1], negated), None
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
                same = self._closure.matching(
                    (name_term(stance.proposition.object_text), SAME_AS, None)
                )
                result.same[stance.value] = {
                    Proposition(*slot[:2], text_of(other)).key for _, _, other in same
                }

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
            if any(self._prevails(rival, conclusion, timeline) for rival in rivals):
                result.drops_some = True
            else:
                beaten = [rival for rival in rivals if self._prevails(conclusion, rival, timeline)]
                self._accept(conclusion, beaten, result)
        _note_refinements(timeline, [*own.values(), *result.added], instant)
        return result

    def _prevails(self, one: Conclusion, other: Conclusion, timeline: Timeline) -> bool:
        """The later stands, unless it rests on a claim: that is weighed as any claim is.

        Clashing beliefs of one instant both stand, but a withdrawal at that instant holds.
        """
        if not (one.stance.belief and other.stance.belief) or one.recency == other.recency:
            return one.recency > other.recency or (
                one.recency == other.recency and not one.stance.belief
            )
        earlier, later = sorted((one, other), key=lambda each: each.recency)
        instant, hearing = self._instant, self._plain.hearing
        for ground in (each.lead(instant) for each in later.premises or (later.stance,)):
            if ground.basis is Basis.TOLD and ground.start == later.recency:
                held = hearing.word_of(self._chain, earlier.stance, instant)
                reason = hearing.weigh_against(self._chain, ground, held, timeline)
                return reason is not Reason.TIE and reason.takes == (one is later)
        return one is later

    def _accept(self, conclusion: Conclusion, rivals: list[Conclusion], into: Amendments) -> None:
        stance = conclusion.stance
        premises = {triple_of(premise.proposition) for premise in conclusion.premises if rivals}
        for rival in rivals:
            old, triple = rival.stance, triple_of(rival.stance.proposition)
            if not rival.premises and triple not in premises:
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


def _strengthen(held: Stance, concluded: Stance, instant: Instant) -> None:
    grounds = [ground for ground in held.grounds if ground.start <= instant]
    start = max(concluded.start, grounds[-1].start)
    held.words = None
    held.grounds = [*grounds, replace(concluded.grounds[0], start=start)]


def _note_refinements(timeline: Timeline, stances: list[Stance], instant: Instant) -> None:
    if inside := timeline.inside:
        places = [s for s in stances if s.belief and not s.negated and instant < s.end]
        for vague in places:
            finer = (s for s in places if s is not vague and inside(s.value, vague.value, instant))
            vague.refined_by = next(finer, vague.refined_by)
