"""Whether each directive is met: one check for each mind and subject that it bears on."""

from collections.abc import Callable, Collection, Iterator
from functools import lru_cache

from msgspec import Struct

from tom_graph.events.tell import Tell
from tom_graph.findings import Camp
from tom_graph.journal.entries import Entry
from tom_graph.language.phrases import attribute
from tom_graph.minds.presence import scenes_of
from tom_graph.minds.stance import Stance
from tom_graph.planning.attitudes import attitudes_of, directives_in_force, members
from tom_graph.planning.states import BeliefState, collide
from tom_graph.planning.wording import PlanPhrases
from tom_graph.reasoning.conflicts import record_id
from tom_graph.reasoning.lies import lies_about
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.aims import Directive, DirectiveKind
from tom_graph.values.errors import InputError
from tom_graph.values.items import Names
from tom_graph.values.meaning import value_text
from tom_graph.values.names import REALITY
from tom_graph.values.terms import IS, Proposition, Slot
from tom_graph.values.text import Person, Text, people
from tom_graph.values.time import Instant

_MOST_CAMPS_COMPARED = 32


class Violation(Struct, frozen=True):
    identity: object
    """What tells it from the directive's other breaches of one slot, for as long as it lasts."""
    clause: Text
    camps: tuple[Camp, ...] = ()
    rests_on: Names = ()
    current: bool = True
    undecided: bool = False
    """The directive could not be checked, which counts against it."""


class Check(Struct, frozen=True):
    agents: Names
    """Those whose own records on the slot it bears on."""
    slot: Slot
    alignment: float
    breach: Violation | None = None
    value: str | None = None
    """If given, it bears only on records with this value."""


class Inspector:
    """Checks one directive at one instant."""

    def __init__(self, reasoner: Reasoner, entry: Entry, directive: Directive, now: Instant):
        self._reasoner = reasoner
        self._scenario = reasoner.scenario
        self._entry = entry
        self._directive = directive
        self._now = now
        self._reality = BeliefState(reasoner, REALITY, now)
        self._phrases = PlanPhrases(reasoner.scenario)
        self._lies_about = lru_cache(1)(lambda name: list(lies_about(reasoner.minds, name, now)))
        self.members = members(reasoner.scenario, directive.who, now)

    def slots(self, among: Collection[str] | None = None) -> list[Slot]:
        """A directive that names no subject covers them all, or those that it is asked `among`."""
        directive, minds = self._directive, self._reasoner.minds
        if named := directive.proposition:
            return [named.slot]
        if directive.subject:
            among = [directive.subject]
        subjects = minds.subjects() if among is None else sorted(among)
        return [s for name in subjects for s in self._reality.slots(name) if directive.covers(s)]

    def checks(self, slot: Slot) -> Iterator[Check]:
        return {
            "must-know": self._must_know,
            "must-not-know": self._must_not_know,
            "must-agree": self._must_agree,
            "must-not-deceive": self._must_not_deceive,
            "shared-goal": self._shared_goal,
        }[self._directive.kind](slot)

    def _must_know(self, slot: Slot) -> Iterator[Check]:
        facts = self._facts(slot)
        if not (facts or self._reasoner.minds.chains(slot, 1, self._now)):
            return
        for agent in self.members:
            mind, who = self._reality.of(agent), Person(agent)
            lacking = [fact for fact in facts if not self._knowing(mind, fact)]
            if (facts and not lacking) or (not facts and self._any_belief(mind, slot)):
                yield Check((agent,), slot, 1.0)
                continue
            if lacking:
                claim = self._phrases.clause(lacking[0])
                clause = Text("{who} must know that {claim}, and does not", who=who, claim=claim)
            else:
                what = attribute(self._phrases.name(slot[0]), slot[1])
                clause = Text("{who} must know {what}, and does not", who=who, what=what)
            breach = self._breach(agent, clause, [([agent], s) for s in mind.stances(slot)[:1]])
            yield Check((agent,), slot, 1 - len(lacking) / len(facts) if facts else 0.0, breach)

    def _must_not_know(self, slot: Slot) -> Iterator[Check]:
        facts = self._facts(slot)
        for agent in self.members:
            mind = self._reality.of(agent)
            known = [stance for fact in facts if (stance := self._knowing(mind, fact))]
            if not known and not self._directive.proposition:
                # The room is a true answer too, though the thing lies in a box there.
                held = self._any_belief(mind, slot)
                known = [s for s in held if not facts or self._reality.truth(s.proposition)]
            if not known:
                yield Check((agent,), slot, 1.0)
            for stance in known:
                claim = self._phrases.clause(stance.proposition)
                clause = Text(
                    "{who} must not know that {claim}, and does", who=Person(agent), claim=claim
                )
                identity = agent, value_text(stance.proposition.object)
                breach = self._breach(identity, clause, [([agent], stance)])
                yield Check((agent,), slot, 0.0, breach, stance.value)

    def _must_agree(self, slot: Slot) -> Iterator[Check]:
        """Only a clash is a breach. A member without a belief lowers the alignment."""
        camps: dict[Proposition, tuple[list[str], Stance]] = {}
        for agent in self.members:
            for stance in self._reality.of(agent).stances(slot):
                claim = self._reality.normal(stance.proposition)
                camps.setdefault(claim, ([], stance))[0].append(agent)
        if not camps:
            return
        sides = sorted(camps.values(), key=lambda camp: -len(camp[0]))[:_MOST_CAMPS_COMPARED]
        opposed = [side for side in sides if self._is_opposed(side, sides)]
        breach = None
        if opposed:
            held = tuple(
                Text(
                    "{who} holds that {claim}",
                    who=Person(agents[0]),
                    claim=self._phrases.clause(stance.proposition),
                )
                for agents, stance in opposed[:3]
            )
            who = people(tuple(self.members))
            breach = self._breach(
                "", Text("{who} must agree, but {held}", who=who, held=held), opposed
            )
        yield Check(
            tuple(self.members), slot, len((opposed or sides)[0][0]) / len(self.members), breach
        )

    def _must_not_deceive(self, slot: Slot) -> Iterator[Check]:
        protected = set(members(self._scenario, self._directive.to, self._now))
        speakers, is_honest = set(self.members), True
        for instant, lie in self._lies_about(slot[0]):
            if lie.claim.slot != slot or lie.speaker not in speakers:
                continue
            misled = tuple(agent for agent in lie.still_deceived if agent in protected)
            if misled or (instant > self._entry.instant and protected & self._hearers(lie.event)):
                claim = self._phrases.held(lie.mind, lie.claim)
                clause = Text(
                    "{who} must not deceive, and lied that {claim}",
                    who=Person(lie.speaker),
                    claim=claim,
                )
                minds = tuple((agent, *lie.mind) for agent in misled)
                camps = (Camp(lie.claim, minds, (lie.event,) * len(minds)),) if minds else ()
                # A lie that took nobody in has no cause that could go: a person resolves it.
                current = bool(misled) or protected.isdisjoint(lie.deceived)
                breach = Violation(lie.event, clause, camps, (lie.event,), current)
                is_honest &= not current
                yield Check((lie.speaker, *misled), slot, float(not current), breach)
        if is_honest and self._reasoner.minds.has_events(slot):
            yield Check(tuple(self.members), slot, 1.0)

    def _shared_goal(self, slot: Slot) -> Iterator[Check]:
        goal = self._directive.proposition
        assert goal
        for agent in self.members:
            breach = None
            for attitude in attitudes_of(self._reasoner, (agent,), self._now):
                wanted = attitude.proposition
                if attitude.id and wanted and collide(self._reality, goal, wanted):
                    clause = Text(
                        "the shared goal is that {claim}, but {held}",
                        claim=self._phrases.clause(goal),
                        held=self._phrases.attitude(attitude),
                    )
                    breach = Violation(agent, clause, rests_on=(attitude.id,))
            yield Check((agent,), slot, float(breach is None), breach)

    def _facts(self, slot: Slot) -> list[Proposition]:
        """What there is to know."""
        if named := self._directive.proposition:
            return [named]
        facts = (stance.proposition for stance in self._reality.stances(slot))
        return [fact for fact in facts if self._reality.truth(fact)]

    def _knowing(self, mind: BeliefState, fact: Proposition) -> Stance | None:
        return None if self._reality.truth(fact) is False else mind.support(fact)

    def _any_belief(self, mind: BeliefState, slot: Slot) -> list[Stance]:
        """Where reality is silent, whatever is believed counts as known."""
        return [stance for stance in mind.stances(slot) if stance.belief and not stance.negated]

    def _is_opposed(
        self, side: tuple[list[str], Stance], sides: list[tuple[list[str], Stance]]
    ) -> bool:
        (agent, *_), stance = side
        named = self._directive.proposition
        if named and self._reality.of(agent).truth(named) is False:
            return True
        clash = self._reasoner.judge.clash
        return any(
            others != [agent] and clash((agent,), stance, (others[-1],), theirs, self._now)
            for others, theirs in sides
            if theirs is not stance
        )

    def _hearers(self, event: str) -> set[str]:
        entry = self._scenario.entries.find(event)
        assert entry and isinstance(entry.item, Tell)
        scenes = scenes_of(entry)
        return {a for scene in scenes for a in scene.present(self._scenario.presence)} - {
            entry.item.speaker
        }

    def _breach(
        self, identity: object, clause: Text, sides: list[tuple[list[str], Stance]]
    ) -> Violation:
        camps, rests_on = [], dict[str, None]()
        for agents, stance in sides:
            ids = []
            for agent in agents:
                timeline = self._reality.of(agent).timeline(stance.proposition.slot)
                own = timeline.find(stance.value, stance.negated, self._now, stance.belief)
                ground = (own or stance).lead(self._now)
                ids.append(record_id(self._scenario, (agent,), ground))
                rests_on[ground.entry.id] = None
            camps.append(Camp(stance.proposition, tuple((a,) for a in agents), tuple(ids)))
        return Violation(identity, clause, tuple(camps), (*rests_on,))


def check_query(id: str, directive: Directive, ask: Callable[[str], bool]) -> Check:
    """Its subject is the directive itself."""
    slot = id, IS, ""
    try:
        if ask(directive.query or "") == directive.expect:
            return Check((), slot, 1.0)
    except InputError as error:
        clause = Text("the query could not be run: {error}", error=str(error).rstrip("."))
        return Check((), slot, 0.0, Violation("", clause, undecided=True))
    return Check(
        (), slot, 0.0, Violation("", Text("the query does not give the answer that it must"))
    )


def forbidding(reasoner: Reasoner, hearer: str, claim: Proposition, now: Instant) -> list[str]:
    """The ids of the directives by which the hearer must not know what a claim bears on."""
    return _covering("must-not-know", reasoner, hearer, claim, now)


def requiring(reasoner: Reasoner, hearer: str, claim: Proposition, now: Instant) -> list[str]:
    """The ids of the directives by which the hearer must know what a claim bears on."""
    return _covering("must-know", reasoner, hearer, claim, now)


def _covering(
    kind: DirectiveKind, reasoner: Reasoner, hearer: str, claim: Proposition, now: Instant
) -> list[str]:
    scenario, ids = reasoner.scenario, []
    family = scenario.clashes(claim.slot).family
    for entry, directive in directives_in_force(scenario, now):
        named = directive.proposition
        if (
            directive.kind == kind
            and directive.covers(claim.slot)
            and (not named or family(named.key) == family(claim.key))
            and (not directive.who or hearer in members(scenario, directive.who, now))
        ):
            ids.append(entry.id)
    return ids
