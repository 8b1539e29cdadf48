"""Seeded inputs that differ in kind. Each function gives about `count` items."""

import json
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import Any

Json = dict[str, Any]
Workload = Callable[[int, int], Iterator[Json]]

RECORDS_A_SUBJECT = 10
THINGS = [f"thing{number}" for number in range(40)]

_START = datetime(2026, 3, 1, tzinfo=UTC)
_EVERY_FIELD = Path(__file__).parent.parent / "tests" / "cases" / "every-field.json"
_SAW = {
    "TruthValue": "true",
    "Awareness": True,
    "Justifications": [{"type": "perception", "strength": 0.9}],
}


def record(rng: Random, number: int, subject: str, minute: int, agents: int = 50) -> Json:
    """One in five is an eyewitness's, and so says where the thing really is."""
    return {
        "Header": "MMC-EKN-V2.5",
        "KnowledgeID": f"k{number}",
        "EntityID": f"agent{rng.randrange(agents)}",
        "Proposition": {
            "Subject": subject,
            "PredicateCategory": "State",
            "PredicateClass": "located_in",
            "Object": f"box{rng.randrange(3)}",
            "Domain": "PhysicalWorld",
        },
        "Belief": True,
        "Confidence": round(rng.uniform(0.3, 1), 2),
        "Temporal": {"ObservedAt": (_START + timedelta(minutes=minute)).isoformat()},
    } | (_SAW if number % 5 == 0 else {})


def one_scenario(count: int, seed: int) -> Iterator[Json]:
    rng = Random(seed)
    for number in range(count):
        subject, minute = divmod(number, RECORDS_A_SUBJECT)
        yield record(rng, number, f"thing{subject}", minute)


def many_scenarios(count: int, seed: int) -> Iterator[Json]:
    for item in one_scenario(count, seed):
        yield item | {"TemporalContext": {"scenario": item["Proposition"]["Subject"]}}


def one_subject(count: int, seed: int) -> Iterator[Json]:
    rng = Random(seed)
    return (record(rng, number, "thing0", number) for number in range(count))


def deep_chains(count: int, seed: int) -> Iterator[Json]:
    """Each subject's records nest ever deeper, each about the mind of the one before."""
    for number, item in enumerate(one_scenario(count, seed)):
        depth = number % RECORDS_A_SUBJECT
        attributors = [f"agent{level}" for level in range(depth, 0, -1)]
        yield item | {
            "EntityID": "agent0",
            "Perspective": {"AttributorID": attributors or "agent0"},
        }


def every_field(count: int, seed: int) -> Iterator[Json]:
    full = json.loads(_EVERY_FIELD.read_bytes())
    full = full[0] if isinstance(full, list) else full
    own = ("EpistemicStatus", "Perspective", "Versioning", "Governance", *_SAW)
    extras = {key: value for key, value in full.items() if key not in own}
    return (extras | item for item in one_scenario(count, seed))


def split_crowd(agents: int, seed: int) -> Iterator[Json]:
    """Everybody has a view on one fact."""
    rng = Random(seed)
    for number in range(agents):
        item = record(rng, number, "thing0", 0) | {"EntityID": f"agent{number}"}
        yield {key: value for key, value in item.items() if number == 0 or key not in _SAW}


def one_room(agents: int, seed: int) -> Iterator[Json]:
    """A crowd watches ten things being hidden, and thins out meanwhile."""
    rng, crowd = Random(seed), [f"agent{number}" for number in range(agents)]
    yield {"event": "enter", "who": crowd, "place": "hall"}
    for step in range(min(50, agents - 1)):
        box = f"box{rng.randrange(3)}"
        yield {"event": "move", "what": THINGS[step % 10], "to": box, "by": crowd[0]}
        yield {"event": "leave", "who": crowd[-1 - step]}


def rooms(count: int, seed: int, agents: int = 20) -> Iterator[Json]:
    """Four rooms of ten things and three boxes each. Three events in ten are entries."""
    rng = Random(seed)
    where = {f"agent{number}": number % 4 for number in range(agents)}
    for room in range(4):
        for box in range(3):
            yield {"declare": "container", "name": f"box{room}{box}", "place": f"room{room}"}
    for agent, room in where.items():
        yield {"event": "enter", "who": agent, "place": f"room{room}"}
    names = list(where)
    for _ in range(count):
        agent = rng.choice(names)
        if rng.random() < 0.3:
            where[agent] = (where[agent] + rng.randrange(1, 4)) % 4
            yield {"event": "enter", "who": agent, "place": f"room{where[agent]}"}
        else:
            room = where[agent]
            thing, box = THINGS[room * 10 + rng.randrange(10)], f"box{room}{rng.randrange(3)}"
            yield {"event": "move", "what": thing, "to": box, "by": agent}


RECORD_WORKLOADS: dict[str, Workload] = {
    "one large scenario": one_scenario,
    "many small scenarios": many_scenarios,
    "one subject": one_subject,
    "deep chains": deep_chains,
    "every field": every_field,
}


LIVE_AGENTS = [f"agent{number}" for number in range(100)]
LIVE_THINGS = [f"thing{number}" for number in range(200)]


def live_world(count: int, seed: int) -> Iterator[Json]:
    """100 agents, 200 things and 10 rooms: entries, moves, and claims of which some are lies."""
    rng, where = Random(seed), {agent: number % 10 for number, agent in enumerate(LIVE_AGENTS)}
    for room in range(10):
        for box in range(3):
            yield {"declare": "container", "name": f"box{room}{box}", "place": f"room{room}"}
    for agent, room in where.items():
        yield {"event": "enter", "who": agent, "place": f"room{room}"}
    for _ in range(count):
        agent, draw = rng.choice(LIVE_AGENTS), rng.random()
        room = where[agent] if draw < 0.85 else rng.randrange(10)
        thing, box = LIVE_THINGS[room * 20 + rng.randrange(20)], f"box{room}{rng.randrange(3)}"
        if draw < 0.3:
            where[agent] = (room + rng.randrange(1, 10)) % 10
            yield {"event": "enter", "who": agent, "place": f"room{where[agent]}"}
        elif draw < 0.8:
            yield {"event": "move", "what": thing, "to": box, "by": agent}
        else:
            yield {"event": "tell", "speaker": agent, "subject": thing, "object": box}


def sightings(count: int, seed: int) -> Iterator[Json]:
    """Five agents' records on twenty things, one a minute."""
    rng = Random(seed)
    return (record(rng, number, rng.choice(THINGS[:20]), number, 5) for number in range(count))


def hearsay(count: int, seed: int) -> Iterator[Json]:
    """Five agents tell each other where twenty things are, and nobody ever sees one."""
    rng = Random(seed)
    for _ in range(count):
        speaker, *hearers = rng.sample(LIVE_AGENTS[:5], 3)
        claim = {"subject": rng.choice(THINGS[:20]), "object": f"box{rng.randrange(3)}"}
        yield {"event": "tell", "speaker": speaker, "to": hearers, "retention": "P1Y", **claim}


def chat(count: int, seed: int) -> Iterator[Json]:
    """20 people in five channels. Words follow Zipf's law, and one message in five has a claim."""
    rng, people = Random(seed), LIVE_AGENTS[:20]
    words = [f"w{number}" for number in range(20_000)]
    odds = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    channels = {f"#c{number}": ["bot", *rng.sample(people, 8)] for number in range(5)}
    for name, members in channels.items():
        yield {"declare": "group", "name": name, "members": members}
    for number in range(count):
        channel = rng.choice(list(channels))
        text = " ".join(rng.choices(words, cum_weights=odds, k=rng.randint(3, 20)))
        item = {"event": "say", "speaker": rng.choice(channels[channel]), "to": channel}
        topic = f"topic{number // 50 + rng.randrange(20)}"
        claim = {"subject": topic, "predicate": "day", "object": f"day{rng.randrange(5)}"}
        yield item | {"text": text, "claims": [claim] * (number % 5 == 0)}


def help_desk(users: int, seed: int) -> Iterator[Json]:
    """Without end. Each user writes with a bot in private, about one order that the bot tracks."""
    rng = Random(seed)
    while True:
        number, state = rng.randrange(users), rng.choice(["packed", "shipped", "lost"])
        claim = {"subject": f"order{number}", "predicate": "state", "object": state}
        if (draw := rng.random()) < 0.15:
            yield {"event": "set", **claim, "witnesses": ["bot"]}
        else:
            speaker, hearer = rng.sample([f"user{number}", "bot"], 2)
            said = {"text": f"Order {number} is {state}", "claims": [claim] * (draw < 0.45)}
            yield {"event": "say", "speaker": speaker, "to": hearer, "access": "private", **said}
