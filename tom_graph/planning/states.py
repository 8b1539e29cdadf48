"""The world as one mind has it, or as it is, and the states that a plan leads it through."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.events import AnyEvent
from tom_graph.events.leave import NOWHERE
from tom_graph.events.look import Look
from tom_graph.events.tell import Tell
from tom_graph.minds.clashes import Clashes
from tom_graph.minds.stance import Basis, Probe, Stance, clash
from tom_graph.minds.timeline import Timeline, innermost
from tom_graph.minds.weighing import Reason
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.aims import HAS, KNOWS
from tom_graph.values.items import Names
from tom_graph.values.meaning import value_text
from tom_graph.values.names import Chain, chain_of
from tom_graph.values.policy import DISTRUST_BELOW
from tom_graph.values.terms import KIND, LOCATED_IN, Proposition, Slot
from tom_graph.values.time import BEGINNING, Instant

TRUSTS = "trusts"
OPENED = "has-opened"
"""That a plan has already taken an agent to look into a container."""

_MANY_VALUED = (KNOWS, TRUSTS, OPENED)
_MANY = Clashes(False)
_NUMBER = re.compile(r"[ _#-]*\d+\Z")


def located(thing: str, holder: str, negated: bool = False) -> Proposition:
    return Proposition(thing, LOCATED_IN, holder, negated)


def thing_in(proposition: Proposition) -> str:
    """What is somewhere, or is known of."""
    return value_text(proposition.object) if proposition.predicate == KNOWS else proposition.subject


def telling(speaker: str, claim: Proposition, to: Names | None = None, mind: Chain = ()) -> Tell:
    literal = claim.literal
    return Tell(
        speaker=speaker,
        to=to,
        mind=mind,
        subject=claim.subject,
        predicate=claim.predicate,
        object=literal.text if literal else claim.object,
        negated=claim.negated,
        unit=claim.unit or None,
        datatype=literal.datatype if literal and not literal.language else None,
        language=literal.language if literal else None,
    )


class BeliefState:
    """It reads one mind, and those nested in it. The empty chain reads reality."""

    def __init__(self, reasoner: Reasoner, chain: Chain, now: Instant) -> None:
        self.reasoner = reasoner
        self.scenario = reasoner.scenario
        self.chain = chain
        self.now = now
        self._truths: dict[Proposition, bool | None] = {}
        self._holders: dict[str, list[str]] = {}
        self._things: dict[str, list[str]] = {}

    def of(self, agent: str) -> "BeliefState":
        return BeliefState(self.reasoner, chain_of((*self.chain, agent)), self.now)

    def normal(self, proposition: Proposition) -> Proposition:
        """With its object as text. What an agent has is located in that agent."""
        subject, value = proposition.subject, value_text(proposition.object)
        if proposition.predicate == HAS and self.scenario.is_agent(subject):
            return located(value, subject, proposition.negated)
        return replace(proposition, object=value, qualifier="")

    def wordings(self, proposition: Proposition) -> Iterator[Proposition]:
        """A proposition in normal form, and the other way to put it."""
        yield proposition
        holder = value_text(proposition.object)
        if proposition.predicate == LOCATED_IN and self.scenario.is_agent(holder):
            yield Proposition(holder, HAS, proposition.subject, proposition.negated)

    def clash(self, a: Proposition, b: Proposition) -> bool:
        """Whether two propositions in normal form cannot both hold, containment aside."""
        if a.subject != b.subject or a.predicate != b.predicate:
            return False
        clashes = _MANY if a.predicate in _MANY_VALUED else self.scenario.clashes(a.slot)
        if clashes.is_undecided:  # An action's effect assigns, as a `set` does.
            clashes = clashes.decided(True)
        one, other = (Probe(each.key, each.negated) for each in (a, b))
        return clash(one, other, clashes, None, self.now)

    def timeline(self, slot: Slot) -> Timeline:
        return self.reasoner.minds.timeline(self.chain, slot, self.now)

    def support(self, proposition: Proposition) -> Stance | None:
        """A stance by which it holds a proposition."""
        bearing_out = self.reasoner.answerer.bearing_out
        ways = [*self.wordings(proposition)]
        ways += () if proposition.negated else self.instances(proposition)
        stances = (bearing_out(self.chain, each, self.now) for each in ways)
        return next((found[0] for found in stances if found), None)

    def things_of(self, kind: str) -> list[str]:
        """Those that it takes to be of a kind. A name such as `apple 2` gives the kind away."""
        if kind not in self._things:
            self._things[kind] = [
                thing
                for thing in sorted(self.scenario.declarations.things.get(kind, ()))
                if (self.chain and _NUMBER.sub("", thing) == kind and self.has_met(thing))
                or self.support(Proposition(thing, KIND, kind))
            ]
        return self._things[kind]

    def instances(self, proposition: Proposition) -> list[Proposition]:
        """What is said of a kind, of each thing of it. One bears it out; a denial takes all."""
        if proposition.predicate == KNOWS:
            things = self.things_of(value_text(proposition.object))
            return [replace(proposition, object=thing) for thing in things]
        things = self.things_of(proposition.subject) if proposition.predicate == LOCATED_IN else []
        return [replace(proposition, subject=thing) for thing in things]

    def truth(self, proposition: Proposition) -> bool | None:
        """None if it holds nothing either way, or both."""
        if proposition not in self._truths:
            self._truths[proposition] = self._truth(proposition)
        return self._truths[proposition]

    def confidence(self, stance: Stance) -> float:
        conviction = self.reasoner.judge.conviction(self.chain, stance, self.now)
        return conviction.confidence * conviction.estimation_confidence

    def stances(self, slot: Slot) -> list[Stance]:
        """Its most exact values; if it has none, what it believes not to be so."""
        timeline = self.timeline(slot)
        beliefs = [stance for stance in timeline.standing(self.now) if stance.belief]
        return innermost([s for s in beliefs if not s.negated], self.now) or beliefs

    def slots(self, subject: str) -> list[Slot]:
        return [
            slot
            for slot in self.reasoner.minds.slots(subject, self.now, self.chain or None)
            if not slot[2]
        ]

    def facts(self, subject: str) -> list[Proposition]:
        """All that it affirms of a subject."""
        stances = (stance for slot in self.slots(subject) for stance in self.stances(slot))
        return [stance.proposition for stance in stances if not stance.negated]

    def holders(self, thing: str) -> list[str]:
        """What a thing is directly in. There are several if the mind is divided."""
        if thing not in self._holders:
            found = [s.value for s in self.stances((thing, LOCATED_IN, "")) if not s.negated]
            if not (
                found or thing in self.scenario.declarations.places or self.scenario.is_agent(thing)
            ):
                found = [
                    a for a in sorted(self.scenario.agents()) if self.support(located(thing, a))
                ]
            self._holders[thing] = found
        return self._holders[thing]

    def has_met(self, name: str) -> bool:
        """Whether it ever had a stance on where somebody or something is."""
        return any(s.start <= self.now for s in self.timeline((name, LOCATED_IN, "")).stances)

    def has_seen_into(self, holder: str) -> bool:
        views = self.scenario.declarations.views.get(holder)
        return bool(views and views.last(self.chain, BEGINNING, self.now, self.scenario.presence))

    def has_ruled_out(self, thing: str, holder: str) -> bool:
        """By a belief, or by having seen the holder without it since the thing was last placed."""
        timeline, now = self.timeline((thing, LOCATED_IN, "")), self.now
        if timeline.denying(holder, False, now):
            return True
        placed = (s for s in timeline.stances if s.belief and not s.negated and s.start <= now)
        forgettings = self.scenario.subject(thing).forgettings("".join(self.chain[:1]), LOCATED_IN)
        lost = (entry.instant for entry in forgettings if entry.instant <= now)
        since = max((*(stance.lead(now).start for stance in placed), *lost), default=BEGINNING)
        return any(self.reasoner.minds.sight.views_without(self.chain, thing, holder, since, now))

    def saw_it_there(self, thing: str, holder: str) -> bool:
        stance = self.support(located(thing, holder))
        return stance is not None and stance.grounds[0].basis in (Basis.SEEN, Basis.WITNESSED)

    def has_just_looked(self, thing: str, holder: str) -> bool:
        """It last saw the thing by a look into the holder, and its agent has stayed since."""
        sighting = self.support(located(thing, holder))
        if sighting is None or not isinstance(sighting.grounds[0].entry.item, Look):
            return False
        stays = self.timeline((self.chain[-1], LOCATED_IN, "")).standing(self.now)
        return all(stay.start <= sighting.start for stay in stays)

    def refusal(self, speaker: str, hearer: str, subject: str) -> Proposition | None:
        """A belief of the speaker's on a subject that the hearer would not take from them."""
        hearing, theirs = self.reasoner.minds.plain.hearing, self.of(hearer).chain
        own = self.of(speaker)
        for stance in (stance for slot in own.slots(subject) for stance in own.stances(slot)):
            claim = stance.proposition
            tell = telling(speaker, claim)
            timeline = self.reasoner.minds.plain.timeline(theirs, claim.slot, self.now)
            word = hearing.word_of(own.chain, stance, self.now)
            reason = hearing.weigh(theirs, tell, word, timeline, self.now)[0]
            if not reason.takes or reason is Reason.TIE:
                return claim
        return None

    def trust(self, hearer: str, speaker: str) -> float:
        """Distrust is private: only the hearer, and reality, have it."""
        if self.chain in ((), (hearer,)):
            return self.scenario.trust(hearer, speaker, self.now)
        return self.scenario.declarations.policy.default_trust

    def _truth(self, proposition: Proposition) -> bool | None:
        is_so, is_not = self.support(proposition), self.support(proposition.negation())
        if is_so or is_not:
            return None if is_so and is_not else bool(is_so)
        if instances := self.instances(proposition):
            return _of_a_kind(proposition, map(self.truth, instances))
        if proposition.predicate == KNOWS and self.scenario.is_agent(proposition.subject):
            found = self._knows(proposition.subject, value_text(proposition.object))
            return None if found is None else found != proposition.negated
        if proposition.predicate == TRUSTS:
            trust = self.trust(proposition.subject, value_text(proposition.object))
            return (trust >= DISTRUST_BELOW) != proposition.negated
        return None

    def _knows(self, agent: str, subject: str) -> bool | None:
        """Whether an agent is right about a subject, by this mind's own lights."""
        theirs, facts = self.of(agent), self.facts(subject)
        if facts:
            return all(theirs.support(fact) for fact in facts)
        claims = theirs.facts(subject)
        if not claims or any(self.truth(claim) is False for claim in claims):
            return False
        return True if self.chain else None


def _of_a_kind(proposition: Proposition, truths: Iterable[bool | None]) -> bool | None:
    decisive, found = not proposition.negated, set(truths)
    return decisive if decisive in found else None if None in found else not decisive


class PlanStep(Struct, frozen=True):
    """One action of a plan."""

    action: str
    target: str | None
    thing: str | None = None
    """What is looked for, asked about, told of or put."""
    needs: tuple[Proposition, ...] = ()
    effects: tuple[Proposition, ...] = ()
    chance: float = 1.0
    """Below 1, the step is a guess: the agent does not believe all that it needs."""
    cost: float = 1.0
    event: AnyEvent | None = None
    """What a built-in action is to the engine."""
    is_declared: bool = False
    """It is a user's own action."""

    @classmethod
    def of(
        cls, event: AnyEvent, action: str, target: str | None, thing: str | None = None
    ) -> "PlanStep":
        return cls(action, target, thing, effects=event.outcomes(), event=event)

    def __str__(self) -> str:
        return f"{self.action} {self.target}" if self.target else self.action


Steps = tuple[PlanStep, ...]


class State:
    """A mind's beliefs, with the changes that a plan has made so far. All are in normal form."""

    __slots__ = ("beliefs", "changes")

    def __init__(self, beliefs: BeliefState, changes: frozenset[Proposition] = frozenset()) -> None:
        self.beliefs = beliefs
        self.changes = changes

    def after(self, steps: Iterable[PlanStep]) -> "State":
        changes = self.changes
        for step in steps:
            for effect in step.effects:
                changes = frozenset([c for c in changes if not self.beliefs.clash(c, effect)]) | {
                    effect
                }
        return State(self.beliefs, changes)

    def truth(self, proposition: Proposition) -> bool | None:
        found = self.changed_truth(proposition)
        return self.beliefs.truth(proposition) if found is None else found

    def meets(self, need: Proposition) -> bool:
        """What is not believed to be so is taken not to be."""
        return self.truth(need) is True or (need.negated and self.truth(need) is None)

    def changed_truth(self, proposition: Proposition) -> bool | None:
        """As far as the plan itself has settled it."""
        if not self.changes:
            return None
        if proposition in self.changes:
            return True
        instances = self.beliefs.instances(proposition)
        if any(self.changed_truth(each) is not None for each in instances):
            return _of_a_kind(proposition, map(self.truth, instances))
        if proposition.predicate == LOCATED_IN:
            path = [proposition.subject, *self.around(proposition.subject)]
            holder = value_text(proposition.object)
            inner = path[: path.index(holder, 1)] if holder in path[1:] else path
            if any(self.put_in(name) is not None for name in inner):
                return (holder in path[1:]) != proposition.negated
        for change in self.changes:
            if self.beliefs.clash(change, proposition):
                return False
            if proposition.negated and self.beliefs.clash(change, proposition.negation()):
                return True
        return None

    def holders(self, thing: str) -> list[str]:
        holder = self.put_in(thing)
        if holder is not None:
            return [] if holder == NOWHERE else [holder]
        held = self.beliefs.holders(thing)
        return [holder for holder in held if located(thing, holder, True) not in self.changes]

    def around(self, thing: str) -> Iterator[str]:
        """What a thing is in, from the inside out, as far as that is beyond doubt."""
        seen = {thing}
        while len(holders := self.holders(thing)) == 1 and holders[0] not in seen:
            seen.add(thing := holders[0])
            yield thing

    def put_in(self, thing: str) -> str | None:
        for change in self.changes:
            if change.subject == thing and change.predicate == LOCATED_IN and not change.negated:
                return value_text(change.object)
        return None


def collide(reality: BeliefState, first: Proposition, second: Proposition) -> bool:
    """Each undoes the other. A thing can be in both box and kitchen, but not with two people."""
    a, b = reality.normal(first), reality.normal(second)
    if a.slot != b.slot:
        return False
    if a.predicate == LOCATED_IN and a.negated != b.negated:
        return _undoes(reality, *((b, a) if a.negated else (a, b)))
    return _undoes(reality, a, b) and _undoes(reality, b, a)


def _undoes(reality: BeliefState, done: Proposition, other: Proposition) -> bool:
    state = State(reality).after([PlanStep("", None, effects=(done,))])
    return state.changed_truth(other) is False
