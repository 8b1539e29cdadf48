"""Simulated people who search random flats, to test whether inferred chances can be trusted.

They are not the agent that inference assumes: they walk distances, and have favourite holders.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import dist, exp
from random import Random
from typing import Any

from tom_graph import World

KINDS = ["tea", "pen", "cup", "key", "hat", "jam"]
Forecast = tuple[float, bool]
"""A chance that was given, and whether it was so."""


@dataclass(frozen=True)
class Population:
    rooms: tuple[int, int] = 2, 4
    holders: tuple[int, int] = 2, 5
    """In each room."""
    noise: float = 0.1
    """How often they do something at random."""
    thrift: float = 1.0
    """How strongly they prefer a short walk."""
    hunch: float = 0.5
    """The share of the holders in which they think that the thing may be."""


POPULATIONS = {
    "ordinary": Population(),
    "faultless": Population(noise=0),
    "erratic": Population(noise=0.35),
    "one large room": Population(rooms=(1, 1), holders=(8, 14)),
    "many small rooms": Population(rooms=(6, 8), holders=(1, 2)),
    "heedless of distance": Population(thrift=0),
    "few hunches": Population(hunch=0.3),
}


@dataclass(frozen=True)
class Episode:
    items: list[dict[str, Any]]
    goal: str
    hunches: set[str]
    unseen: set[str]


def episode(people: Population, dice: Random) -> Episode:
    """It ends at a random turn, or just before the thing is taken."""
    rooms = [f"room {n}" for n in range(dice.randint(*people.rooms))]
    room_of = {f"{r} box {n}": r for r in rooms for n in range(dice.randint(*people.holders))}
    spot = {holder: (dice.random(), dice.random()) for holder in room_of}
    clear = {holder for holder in room_of if dice.random() < 0.2}
    things = {
        f"{kind} {n}": (kind, dice.choice(list(room_of)))
        for kind in KINDS
        for n in range(dice.randint(1, 2))
    }
    items: list[dict[str, Any]] = [
        {"declare": "container", "name": holder, "place": room, "opaque": holder not in clear}
        for holder, room in room_of.items()
    ]
    items += [{"declare": "thing", "name": n, "kind": k, "in": h} for n, (k, h) in things.items()]
    goal, unseen = dice.choice(KINDS), set(room_of)
    hunches = {holder: dice.uniform(0.5, 2) for holder in room_of if dice.random() < people.hunch}
    here, at = "", (0.5, 0.5)

    def act(event: str, **fields: str) -> None:
        items.append({"event": event, "who": "pat", **fields})

    def go_for(name: str) -> None:
        nonlocal here, at
        if (room := room_of.get(name, name)) != here:
            here, at = room, (0.5, 0.5)
            act("enter", place=room)
            unseen.difference_update(holder for holder in clear if room_of[holder] == room)
        else:
            at = spot[name]
            act("look", into=name)
            unseen.discard(name)

    def appeal(holder: str) -> float:
        walk = dist(at, spot[holder]) if room_of[holder] == here else 2.5
        return hunches.get(holder, 1) * exp(-people.thrift * walk)

    go_for(dice.choice(rooms))
    for _ in range(dice.randint(1, 12)):
        found = [h for kind, h in things.values() if kind == goal and h not in unseen]
        leads = found or [holder for holder in hunches if holder in unseen]
        if dice.random() < people.noise:
            near = [holder for holder in room_of if room_of[holder] == here]
            choice = dice.choice([*near, *(room for room in rooms if room != here), ""])
        elif any(room_of[holder] == here for holder in found):
            act("approach", target=next(holder for holder in found if room_of[holder] == here))
            break
        else:
            choice = dice.choices(leads, list(map(appeal, leads)))[0] if leads else ""
        go_for(choice) if choice else act("wait")
    return Episode(items, goal, set(hunches), unseen)


def forecasts(people: Population, seeds: Iterable[int]) -> tuple[list[Forecast], list[Forecast]]:
    """Those on goals, and those on the holders that the agent has not seen into."""
    goals, places = [], []
    for seed in seeds:
        seen, world = episode(people, Random(seed)), World()
        world.add(seen.items)
        mind = world.mind("pat")
        goals += [(each.probability, each.object == seen.goal) for each in mind.likely_goals()]
        chances = mind.likely_places(seen.goal, goal=seen.goal)
        places += [(chances[holder], holder in seen.hunches) for holder in sorted(seen.unseen)]
    return goals, places


def calibration_error(given: list[Forecast], bins: int = 10) -> float:
    """The mean gap between a chance and how often it came true, over bins of equal width."""
    gaps = [0.0] * bins
    for chance, was_so in given:
        gaps[min(int(chance * bins), bins - 1)] += chance - was_so
    return sum(map(abs, gaps)) / len(given)
