"""Seeded damage to every kind of input: only our own errors come out, and the world answers on."""

import copy
import io
import json
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random

import pytest

from tests.random_records import HOSTILE, TIMES, WRONG
from tests.random_worlds import AGENTS, CONTAINERS, PLACES, SLOTS, THINGS, random_world
from tom_graph import InputError, TomGraphError, UnknownNameError, World
from tom_graph.events.event import Staging
from tom_graph.formats.rdf.reading import read_rdf
from tom_graph.formats.validation import file_faults
from tom_graph.journal.entries import Accepted
from tom_graph.language.stories.forms import SENTENCES
from tom_graph.language.stories.questions import QUESTIONS

ROOT = Path(__file__).parent.parent
EVERY_FIELD = json.loads((ROOT / "tests" / "cases" / "every-field.json").read_bytes())
NAMES = [*AGENTS, *PLACES, *CONTAINERS, *THINGS, "#pair"]
NUMBERS = [0, 1, -1, 2**30, 2**63, -(2**63), 10**400, 1e18, 1e300, -1e300, 1e308, "inf", "nan"]
STRAYS = [*WRONG, *HOSTILE, *TIMES, *NUMBERS, "\ud800", "P99999999999999D", "*"]
OTHER_ITEMS = [
    {"declare": "desire", "who": "ann", "subject": "ann", "predicate": "has", "object": "key"},
    {"declare": "goal", "who": ["bob", "ann"], "object": "key", "until": 9},
    {"declare": "action", "name": "fly", "effects": [{"object": "?to"}], "target": "?to"},
    {"declare": "policy", "opposites": [["up", "down"]], "trust_by_role": {"chair": 1}},
    {"declare": "label", "name": "key", "text": "chiave", "language": "it"},
    {"event": "set", "subject": "door", "object": "hall", "at": 3, "retention": "P1D"},
]


def members_of(value):
    """Each list or dict inside a value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from members_of(value[key])


def damage(rng, item):
    holder, key = rng.choice([*members_of(item)])
    if rng.random() < 0.15:
        del holder[key]
    else:
        holder[key] = copy.deepcopy(rng.choice(rng.choice([STRAYS, STRAYS, NAMES])))


def assert_answers(world):
    """Whatever a world has accepted, it can reason about, explain and export."""
    for view in world.scenarios():
        view.records(form="schema")
        for chain in (), ("ann",), ("bob", "ann"):
            for slot in SLOTS[:3]:
                with suppress(UnknownNameError):
                    assert str(view.mind(*chain).about(*slot).why)
    world.conflicts()
    text = world.export(format="trig", include="all")
    World().add(io.BytesIO(text.encode()), format="trig")


def goes_on(world):
    world.enter("newcomer", "porch")
    world.move("parcel", "crate", by="newcomer")
    assert world.mind("newcomer").about("parcel").value == "crate"


@cache
def exported(seed, format):
    world = random_world(Random(seed), 10, dated=bool(seed % 2))
    world.add(OTHER_ITEMS[:5])
    return world.export(format=format, include="all", depth=1)


def stamped_items(seed):
    text = exported(seed % 8, "nquads")
    return [item for _, item in read_rdf(io.BytesIO(text.encode()), "export.nq")]


def stamp_of(item):
    return item.get("accepted") or item["Derivation"]["Accepted"]


def damaged_item(rng):
    world = random_world(rng, 3)
    for _ in range(8):
        item = copy.deepcopy(rng.choice([EVERY_FIELD, *OTHER_ITEMS, *world.records(form="schema")]))
        damage(rng, item)
        list(file_faults(io.BytesIO(json.dumps(item).encode()), "item.json"))
        with suppress(TomGraphError):
            world.add(item)
    assert_answers(world)


def forged_stamp(rng):
    items = stamped_items(rng.randrange(100))
    sound = [copy.deepcopy(stamp_of(item)) for item in items]
    for item in rng.sample(items, 6):
        stamp, other = stamp_of(item), rng.choice(sound)
        name, also = rng.sample(NAMES, 2)
        forgeries = [name, [name], {name: also}, {name: [also]}, {name: None}, {"place": name}]
        forgeries += [{"named": [name]}, {"groups": [name]}, {}, True, other["id"], [other["id"]]]
        match rng.randrange(5):
            case 0:
                damage(rng, item.get("Derivation", stamp))
            case 1:
                stamp[rng.choice(["tick", "time"])] = rng.choice(NUMBERS)
                stamp["dated"] = rng.choice([True, False, stamp.get("dated", False)])
            case 2:
                stamp[rng.choice(Accepted.__struct_fields__)] = rng.choice(forgeries)
            case 3:
                key = rng.choice(["tick", "staging"])
                stamp[key] = copy.deepcopy(other.get(key, {}))
            case 4:
                staging = stamp.setdefault("staging", {})
                staging[rng.choice(Staging.__struct_fields__)] = rng.choice(forgeries)
    world = World()
    for item in items:
        with suppress(TomGraphError):
            world.add(item)
    assert_answers(world)
    goes_on(world)


def damaged_quads(rng):
    quads = [line.split(" ", 2) for line in exported(rng.randrange(4), "ntriples").splitlines()]
    for _ in range(rng.randint(1, 3)):
        quad, place = rng.choice(quads), rng.randrange(3)
        if rng.random() < 0.2:
            quads.remove(quad)
        elif rng.random() < 0.5:
            quad[place] = rng.choice(quads)[place]
        else:
            quads.append([*quad[:2], rng.choice([f"{quad[0]} .", "_:b .", rng.choice(quads)[2]])])
    add_if_readable("\n".join(map(" ".join, quads)).encode(), "ntriples")


def damaged_bytes(rng):
    format = rng.choice(["trig", "jsonld", "rdfxml"])
    data = bytearray(exported(rng.randrange(4), format).encode())
    at = rng.randrange(len(data))
    data[at : at + rng.choice([0, 1, 9, len(data)])] = rng.choice([b"", b'"', b"<", b"\xff", b"0"])
    add_if_readable(bytes(data), format)


def add_if_readable(data, format):
    world = World()
    try:
        world.add(io.BytesIO(data), format=format)
    except TomGraphError:
        assert world.position == 0
    else:
        assert_answers(world)


def garbled_words(rng):
    examples = [form.example for form in SENTENCES + QUESTIONS]
    strays = [*" ".join(examples).split(), *HOSTILE, "it", "she", "they", "and", ",", "\ud800"]
    conventions = rng.choice([None, "tomi", "hi-tom", "exploretom"])
    world = World()
    world.add(ROOT / "examples" / "sally-anne.txt")
    for _ in range(25):
        words = rng.choice(examples).split()
        for _ in range(rng.randrange(3)):
            at = rng.randint(0, len(words))
            words[at : at + rng.randrange(2)] = [rng.choice(strays)]
        with suppress(TomGraphError):
            world.add_story(" ".join(words), conventions)
        with suppress(TomGraphError):
            str(world.ask(" ".join(words)).why)
    assert_answers(world)


@pytest.mark.parametrize(
    "forgery",
    [
        {"tick": 2**63},
        {"time": "nan"},
        {"time": 1e18, "dated": True},
        {"id": " "},
        {"staging": {"departures": {"ann": "hall"}}},
    ],
)
def test_a_stamp_that_would_spoil_the_store_is_refused(forgery):
    item = {"declare": "agent", "name": "ann", "accepted": {"id": "a", "tick": 1} | forgery}
    with pytest.raises(InputError, match=r"^accepted: "):
        World().add(item)


TRIALS = [damaged_item, forged_stamp, damaged_quads, damaged_bytes, garbled_words]


@pytest.mark.parametrize("trial", TRIALS)
@pytest.mark.parametrize("seeds", [range(12), pytest.param(range(12, 300), marks=pytest.mark.long)])
def test_only_our_own_errors_come_out(trial, seeds):
    for seed in seeds:
        print("seed", seed)
        trial(Random(seed))
