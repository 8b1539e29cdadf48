"""Slow, obvious models to hold the engine against: of one thing's location, and of variables.

Each is dynamic epistemic logic: a pointed Kripke model, updated by the product with an event model
whose events have postconditions. It imports nothing from tom_graph.

An event's `view` is the event that the agent takes to have happened instead. Minds are
asked for without neighbouring repeats, so an agent's view of their own view is never consulted.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

ROOM = "room"
ELSEWHERE = "elsewhere"
"""A holder that no story names. Whoever thinks only of it has no belief to report."""


class Valuation(NamedTuple):
    holder: str
    in_sight: bool = False
    """Those who imagine this world saw the thing, and have kept an eye on the place since."""
    vaguer: str = ELSEWHERE
    """What was believed before a claim made it more exact. No clash has replaced it."""
    ruled_out: frozenset = frozenset()
    source: str | None = None
    """`seen` or `told`, unless the holder is a mere possibility."""


@dataclass(frozen=True)
class EventModel:
    actual: object
    view: Callable
    """From an event, an agent and the valuation of the world that they are in, to an event."""
    postcondition: Callable
    """From an event and a valuation to a valuation."""


@dataclass(frozen=True)
class Model:
    actual: object
    valuations: dict
    relations: dict
    """For each world and agent, the worlds that the agent considers possible."""

    @classmethod
    def of_ignorance(cls, agents, holders):
        worlds = frozenset([*holders, ELSEWHERE])
        valuations = {world: Valuation(world) for world in worlds}
        return cls(ELSEWHERE, valuations, {w: dict.fromkeys(agents, worlds) for w in worlds})

    def belief(self, mind):
        """The holder h for which "a believes that b believes ... it is in h" is true, if any."""
        holders = {valuation.holder for valuation in self.imagined_by(mind)}
        return holders.pop() if len(holders) == 1 and ELSEWHERE not in holders else None

    def imagined_by(self, mind):
        worlds = {self.actual}
        for agent in mind:
            worlds = {other for world in worlds for other in self.relations[world][agent]}
        return [self.valuations[world] for world in worlds]

    def updated(self, events):
        """The product update, as far as it can be reached from the actual world."""
        actual = (self.actual, events.actual)
        valuations, relations, waiting = {}, {}, [actual]
        while waiting:
            world, event = pair = waiting.pop()
            if pair in valuations:
                continue
            valuations[pair] = events.postcondition(event, self.valuations[world])
            relations[pair] = {
                agent: {
                    (other, events.view(event, agent, self.valuations[world])) for other in possible
                }
                for agent, possible in self.relations[world].items()
            }
            for possible in relations[pair].values():
                waiting += possible
        return Model(actual, valuations, relations).contracted()

    def contracted(self):
        """The smallest bisimilar model, by partition refinement."""
        block = _numbered(self.valuations)
        while True:
            seen = {
                world: {agent: frozenset(map(block.get, some)) for agent, some in by_agent.items()}
                for world, by_agent in self.relations.items()
            }
            finer = _numbered({world: (block[world], *seen[world].values()) for world in seen})
            if len(set(finer.values())) == len(set(block.values())):
                valuations = {block[world]: self.valuations[world] for world in block}
                return Model(block[self.actual], valuations, {block[w]: seen[w] for w in block})
            block = finer


def _numbered(signatures):
    numbers = {}
    return {key: numbers.setdefault(value, len(numbers)) for key, value in signatures.items()}


NOTHING = "nothing happens"
REAL = "what really happens"


def sighting(present, secretly, distracted, change, real_change):
    """Those present see a change together, and suspect neither watchers nor lapses."""

    def view(event, agent, _):
        if event == REAL and agent not in present:
            return "watched from outside" if agent in secretly else NOTHING
        if event == NOTHING or agent not in present or (event == REAL and agent in distracted):
            return NOTHING
        return "seen" if event == REAL else event

    def postcondition(event, valuation):
        if event in (REAL, NOTHING):
            return real_change(valuation) if event == REAL else valuation
        return change(valuation, event == "seen")

    return EventModel(REAL, view, postcondition)


def lapse(leaving, distracted):
    """A mind stops watching when any of its agents leaves, or its first is distracted."""

    def view(event, agent, _):
        lapsed = event == "lapsed" or agent in leaving or (event == REAL and agent in distracted)
        return "lapsed" if lapsed else NOTHING

    def postcondition(event, valuation):
        return valuation._replace(in_sight=False) if event == "lapsed" else valuation

    return EventModel(REAL, view, postcondition)


class Heard(NamedTuple):
    role: str
    """`hearer`; `speaker`, as others imagine them, and `disbelieved speaker`, if those did not take
    the claim; or, at the head of a mind, `own voice`, `doubter` and `doubted speaker`."""
    place: str | None
    """Where all the agents so far stand, if that is one place."""


def speech(claim, speaker, present, perceivers, doubters, places, refuted_in, speaker_learns):
    def listens(event, valuation):
        sees_elsewhere = valuation.in_sight and valuation.holder != claim
        sees_better = event.place and (sees_elsewhere or event.place == refuted_in)
        if event.role == "hearer":
            return not sees_better
        if event.role == "disbelieved speaker":
            saw_elsewhere = valuation.source == "seen" and valuation.holder not in (claim, ROOM)
            return not (sees_better or saw_elsewhere or claim in valuation.ruled_out)
        return event.role == "speaker" or (event.role == "own voice" and speaker_learns)

    def view(event, agent, valuation):
        if event == NOTHING or agent not in (perceivers if event == REAL else present):
            return NOTHING
        if event == REAL:
            role = "own voice" if agent == speaker else "doubter" if agent in doubters else "hearer"
            return Heard(role, places[agent])
        role = "hearer"
        if agent == speaker and event.role == "doubter":
            role = "doubted speaker"
        elif agent == speaker:
            role = "speaker" if listens(event, valuation) else "disbelieved speaker"
        return Heard(role, event.place if event.place == places[agent] else None)

    def postcondition(event, valuation):
        if event in (REAL, NOTHING) or not listens(event, valuation):
            return valuation
        if claim == valuation.holder:
            return valuation
        vaguer = valuation.holder if valuation.holder == ROOM else valuation.vaguer
        return Valuation(claim, False, vaguer, valuation.ruled_out - {claim}, "told")

    return EventModel(REAL, view, postcondition)


class Reference:
    """Follows JSON events about one thing that stays in ROOM, which is never wholly in view."""

    def __init__(self, agents, opaque, see_through):
        self.see_through = set(see_through)
        self.places = dict.fromkeys(agents)
        self.distrust, self.lies = set(), set()
        self.model = Model.of_ignorance(agents, [ROOM, *opaque, *see_through])

    def belief(self, mind):
        return self.model.belief(mind)

    def apply(self, item):
        if item.get("declare") == "trust":
            pair = item["hearer"], item["speaker"]
            (self.distrust.add if item["level"] < 0.5 else self.distrust.discard)(pair)
            return
        leaving = item["who"] if item["event"] in ("enter", "leave") else ()
        self.model = self.model.updated(lapse(leaving, item.get("distracted", ())))
        getattr(self, "_" + item["event"])(item)

    def _enter(self, item):
        self.places |= dict.fromkeys(item["who"], item["place"])
        if item["place"] == ROOM:
            self._show(item, self.see_through, also_found_in={ROOM})

    def _leave(self, item):
        self.places |= dict.fromkeys(item["who"])

    def _look(self, item):
        self._show(item, {item["into"]})

    def _move(self, item):
        to = item["to"]
        self._sight(
            item, lambda _, near: Valuation(to, near, source="seen"), lambda _: Valuation(to)
        )

    def _show(self, item, in_view, also_found_in=frozenset()):
        holder = self.belief(())

        def change(valuation, near):
            if holder in in_view | also_found_in:
                return Valuation(holder, near, source="seen")
            if valuation.holder not in in_view:
                return valuation
            disproved = {valuation.holder} if valuation.source else set()
            return Valuation(valuation.vaguer, ruled_out=valuation.ruled_out | disproved)

        self._sight(item, change, lambda valuation: valuation)

    def _sight(self, item, change, real_change):
        audience = self._in(ROOM), item.get("secretly", ()), item.get("distracted", ())
        self.model = self.model.updated(sighting(*audience, change, real_change))

    def _tell(self, item):
        speaker, claim = item["speaker"], item["object"]
        present = {speaker, *item["to"]} if "to" in item else self._in(self.places[speaker])
        perceivers = present - {*item.get("distracted", ())} | {*item.get("secretly", ())}
        visibly_false = claim in self.see_through and claim != self.belief(())
        if not item.get("sincere", True):
            self.lies.add((speaker, claim))
        self.model = self.model.updated(
            speech(
                claim,
                speaker,
                present,
                perceivers,
                doubters={hearer for hearer, other in self.distrust if other == speaker},
                places=dict(self.places),
                refuted_in=ROOM if visibly_false else None,
                speaker_learns=item.get("sincere", True),
            )
        )

    def _in(self, place):
        return {agent for agent, where in self.places.items() if where == place}


class Puzzle:
    """Follows JSON variables, laws, reveals, announcements and secret `set`s, world by world.

    A world is a value for each variable, with the set of unnoticed reveals that happened in it.
    An agent cannot tell apart the worlds in which they have `seen` the same.
    """

    def __init__(self, agents):
        self.agents = agents
        self.worlds = self.real = [(frozenset(), frozenset())]
        self.seen = {agent: {self.worlds[0]: ()} for agent in agents}
        self.missed = {agent: set() for agent in agents}

    def apply(self, item):
        """False, and nothing changes, if it leaves no world that may be the real one."""
        kind = item.get("declare") or item["event"]
        if kind == "variable":
            matter = item["subject"], item["predicate"]
            self._update(lambda w: [(w[0] | {(matter, v)}, w[1]) for v in item["values"]])
        elif kind == "reveal":
            self._reveal(item)
        else:
            formula = item if kind == "set" else item["that"]
            true = {world for world in self.worlds if self.true_in(world, formula)}
            if true.isdisjoint(self.real):
                return False
            if kind == "set":
                self.real = [world for world in self.real if world in true]
            else:
                self._update(lambda world: [world] if world in true else [])
        return True

    def _update(self, successors, sight=lambda agent, old, new: None):
        pairs = [(old, new) for old in self.worlds for new in successors(old)]
        self.seen = {
            agent: {new: (seen[old], sight(agent, old, new)) for old, new in pairs}
            for agent, seen in self.seen.items()
        }
        self.worlds, real = [new for _, new in pairs], set(self.real)
        self.real = [new for old, new in pairs if old in real]

    def _reveal(self, item):
        answers = {world: self._answer(world, item) for world in self.worlds}
        if "noticed_by" not in item:
            self._update(lambda w: [w], lambda a, w, _: answers[w] if a in item["to"] else None)
            return
        event, aware = object(), {*item["to"], *item["noticed_by"]}

        def sight(agent, old, new):
            if agent not in aware or event not in new[1]:
                return None
            return ("saw", answers[old]) if agent in item["to"] else "noticed"

        self._update(lambda w: [w, (w[0], w[1] | {event})], sight)
        self.real = [world for world in self.real if event in world[1]]
        for agent in set(self.agents) - aware:
            self.missed[agent].add(event)

    def _answer(self, world, asked):
        if "what" in asked:
            return dict(world[0])[asked["what"]["subject"], asked["what"]["predicate"]]
        return self.true_in(world, asked["whether"])

    def considered(self, world, agents):
        """By some agents together. They assume that nothing happened that they all missed; if
        that cannot be, that no more happened than did."""
        alike = [
            other
            for other in self.worlds
            if all(self.seen[agent][other] == self.seen[agent][world] for agent in agents)
        ]
        missed = set.intersection(*(self.missed[agent] for agent in agents))
        expected = [other for other in alike if missed.isdisjoint(other[1])]
        return expected or [other for other in alike if other[1] & missed <= world[1]]

    def _reachable(self, world, agents):
        found, waiting = {world}, [world]
        while waiting:
            here = waiting.pop()
            fresh = {other for agent in agents for other in self.considered(here, [agent])} - found
            found |= fresh
            waiting += fresh
        return found

    def true_in(self, world, formula):
        if "object" in formula:
            return ((formula["subject"], formula["predicate"]), formula["object"]) in world[0]
        if "not" in formula:
            return not self.true_in(world, formula["not"])
        for key in "and", "or", "count":
            if key in formula:
                parts = [self.true_in(world, part) for part in formula[key]]
                counted = formula.get("min", 0) <= sum(parts) <= formula.get("max", len(parts))
                return {"and": all(parts), "or": any(parts), "count": counted}[key]
        if "common" in formula:
            worlds = self._reachable(world, formula["common"])
        else:
            agents = formula.get("pooled") or [formula.get("knows") or formula["believes"]]
            worlds = self.considered(world, agents) + ([] if "believes" in formula else [world])
        if "that" in formula:
            return all(self.true_in(other, formula["that"]) for other in worlds)
        return len({self._answer(other, formula) for other in worlds}) == 1

    def holds(self, formula):
        values = {self.true_in(world, formula) for world in self.real}
        return values.pop() if len(values) == 1 else None

    def valuations(self, mind):
        worlds = set(self.real)
        for agent in mind:
            worlds = {other for world in worlds for other in self.considered(world, [agent])}
        return {world[0] for world in worlds}

    def possible(self, mind, subject, predicate):
        counts = Counter(dict(each)[subject, predicate] for each in self.valuations(mind))
        return {value: Fraction(count, counts.total()) for value, count in counts.items()}
