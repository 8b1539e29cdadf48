"""What the tests of other RDF engines share: a world to give them, and the answers to expect."""

import json
import random

import pyoxigraph as ox

from tests.cases import CASES
from tests.random_records import HOSTILE
from tests.random_worlds import grow
from tom_graph import World
from tom_graph.sparql.querying import saved_queries

OF_HISTORY = "wrong-for-how-long"
"""The saved query that needs an export with the history."""
ESCAPES = ["\\u0022", '\\u005C" } ; DROP ALL #', "\\\\U00000022"]


def varied_world():
    """Events, records, numbers, times and awkward names, with rows for each saved query."""
    world = World()
    for _ in grow(world, random.Random(1), 25, dated=True):
        pass
    for number, case in enumerate(CASES[::9]):
        world.scenario(f"case {number}").add(case["items"])
    office = world.scenario("office")
    office.set("marble", "located_in", "basket", witnesses=["sally", "anne"], at="2026-03-01")
    office.set("marble", "located_in", "box", witnesses=["anne"], at="2026-03-01T09:00:00.500Z")
    claim = {"subject": "door", "predicate": "width", "object": 1e-7, "confidence": 1.0}
    office.add({"event": "tell", "speaker": "anne", "to": ["sally"]} | claim)
    lucky = {"EntityID": "bob", "EpistemicStatus": "unknown", "Belief": True, "TruthValue": "true"}
    office.add(lucky | {"Proposition": "rain"})
    awkward = world.scenario('a/b "c"', "m:1")
    for name in HOSTILE + ESCAPES:
        awkward.add({"EntityID": name, "Proposition": name})
    return world


def answers(results):
    """SPARQL JSON results as sorted rows, however an engine spells numbers."""
    rows = json.loads(results)["results"]["bindings"]
    # A period that still lasts on a clock of dates grows between two readings.
    rows = [row for row in rows if not row.get("until", {}).get("datatype", "").endswith("Time")]
    return sorted(sorted((name, _cell(cell)) for name, cell in row.items()) for row in rows)


def our_answers(world):
    found = {name: answers(world.query(name).serialize("json")) for name in saved_queries()}
    assert all(found.values())
    return found


def quads(nquads):
    """A store respells literals, so both sides of a comparison go through one."""
    store = ox.Store()
    store.load(nquads, ox.RdfFormat.N_QUADS)
    return set(store)


def _cell(cell):
    is_number = cell.get("datatype", "").endswith(("#decimal", "#double", "#integer"))
    return cell["type"], str(float(cell["value"])) if is_number else cell["value"]
