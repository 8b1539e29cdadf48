"""Seeded random items of every kind, over so few names that they keep running into each other."""

from itertools import pairwise, product

from tom_graph import ImpossibleEventError, World

AGENTS = ["ann", "bob", "cy"]
PLACES = ["hall", "yard"]
CONTAINERS = ["box", "jar", "bag"]
THINGS = ["key", "hat"]
SLOTS = [(name, "located_in") for name in [*THINGS, "bag", "ann"]] + [
    ("party", "day"),
    ("door", "is"),
    ("door", "quirk"),
]
OPENING = [
    *({"declare": "agent", "name": agent} for agent in AGENTS),
    *({"declare": "place", "name": place} for place in PLACES),
    {"declare": "container", "name": "box", "place": "hall"},
    {"declare": "container", "name": "jar", "place": "yard", "opaque": False},
    {"declare": "group", "name": "#pair", "members": ["ann", "bob"]},
]


def chains(depth, agents=AGENTS):
    for length in range(1, depth + 1):
        for chain in product(agents, repeat=length):
            if all(a != b for a, b in pairwise(chain)):
                yield chain


def some(rng, names):
    return rng.sample(names, rng.randint(1, len(names) - 1))


def claim(rng):
    subject, predicate = rng.choice(SLOTS)
    values = {
        "located_in": CONTAINERS + PLACES,
        "day": ["mon", "Mon", 3, "3.0", "2026-03-01", "2026-03-01T09:00Z", "5 kg", "5000 g"],
        "quirk": ["creaks", "sticks", "leaks"],
        "is": ["open", "closed", "old"],
    }
    return subject, predicate, rng.choice([v for v in values[predicate] if v != subject])


def record(rng, dated):
    subject, predicate, value = claim(rng)
    *attributors, entity = rng.choice(list(chains(rng.choice([1, 1, 2, 3]))))
    item = {
        "EntityID": entity,
        "Proposition": {"Subject": subject, "PredicateClass": predicate, "Object": value},
        "Belief": rng.random() < 0.9,
        "Awareness": rng.random() < 0.8,
        "Confidence": rng.choice([0.2, 0.5, 1, 1]),
        "Justifications": [{"type": "sensor", "strength": rng.choice([0.3, 0.9, 1])}],
        "TruthValue": rng.choice(["true", "false", "unknown", "unknown"]),
    }
    if rng.random() < 0.15:
        item["Proposition"]["Negated"] = True
    if attributors:
        item["Perspective"] = {"AttributorID": attributors}
    if dated:
        time = rng.randrange(20)
        item["Temporal"] = {"ObservedAt": time}
        if rng.random() < 0.25:
            start = time + rng.randrange(-1, 3)
            item["Temporal"]["ValidityInterval"] = f"{max(start, 0)}/{start + rng.randint(2, 8)}"
    return item


def event(rng):
    agent = rng.choice(AGENTS)
    subject, predicate, value = claim(rng)
    said = {
        "subject": subject,
        "predicate": predicate,
        "object": value,
        "negated": rng.random() < 0.1,
    }
    move = {"event": "move", "what": rng.choice([*THINGS, "bag"]), "by": agent}
    item = rng.choice(
        [
            {"event": "enter", "who": some(rng, AGENTS), "place": rng.choice(PLACES)},
            {"event": "enter", "who": AGENTS, "place": rng.choice(PLACES)},
            {"event": "leave", "who": agent},
            {**move, "to": rng.choice(CONTAINERS + PLACES)},
            {**move, "to": rng.choice(CONTAINERS + AGENTS)},
            {"event": "look", "who": agent, "into": rng.choice(CONTAINERS[:2])},
            {"event": "set", **said, "witnesses": some(rng, [*AGENTS, "#pair"])},
            {"event": "tell", "speaker": agent, **said},
            {"event": "tell", "speaker": agent, **said, "to": some(rng, [*AGENTS, "#pair"])},
            {"event": "tell", "speaker": agent, **said, "mind": [rng.choice(AGENTS)]},
            rng.choice(
                [
                    {"event": "tell", "speaker": agent, **said, "to": AGENTS, "news": True},
                    {"event": "tell", "speaker": agent, **said, "to": AGENTS, "sincere": False},
                    {"event": "observe", "who": agent, **said, "confidence": rng.choice([0.3, 1])},
                    {"event": "unlearn", "who": agent, "subject": subject},
                    {"event": "look", "who": agent, "into": "box", "privately": True},
                ]
            ),
        ]
    )
    for twist in "secretly", "distracted":
        if rng.random() < 0.12:
            item[twist] = [rng.choice(AGENTS)]
    return item


def declaration(rng):
    hearer, speaker = rng.sample(AGENTS, 2)
    return rng.choice(
        [
            {
                "declare": "trust",
                "hearer": hearer,
                "speaker": speaker,
                "level": rng.choice([0.1, 1]),
            },
            {"declare": "group", "name": "#pair", "members": [hearer, speaker]},
            {"declare": "predicate", "name": "day", "values": rng.choice(["one", "many"])},
        ]
    )


def message(rng):
    speaker, *to = rng.sample(AGENTS, rng.randint(2, 3))
    place = rng.choice(["box", "bag"])
    about = {"subject": "key", "predicate": "located_in"}
    parts = {"claims": [about | {"object": place}]} if rng.random() < 0.7 else {"asks": [about]}
    return {"event": "say", "speaker": speaker, "to": to, "text": f"Try the {place}", **parts}


def grow(world, rng, steps, *, records=0.3, dated=False, corrections=0.05):
    """Add possible items one at a time, and yield each."""
    world.add(OPENING)
    yield OPENING
    ids = []
    while len(ids) < steps:
        draw = rng.random()
        if ids and draw < corrections:
            item = {"retract": rng.choice([id for id in ids if not id.startswith("retract")])}
        elif draw < corrections + 0.05:
            item = declaration(rng)
        else:
            item = (
                record(rng, dated and rng.random() < 0.8) if rng.random() < records else event(rng)
            )
        try:
            ids += world.add(item).ids
        except ImpossibleEventError:
            continue
        yield item


def random_world(rng, steps, **options):
    world = World()
    for _ in grow(world, rng, steps, **options):
        pass
    return world


def all_answers(world, depth=2, **when):
    return {
        (chain, slot): world.mind(*chain).about(*slot, **when)
        for chain in [(), *chains(depth)]
        for slot in SLOTS
    }
