"""Write the sample store of the current format: python -m tests.samples.make

Once a format is released, its sample is never written again.
"""

import json
from pathlib import Path

from tests.stores import SALLY_ANNE, belief
from tom_graph import World
from tom_graph.journal.schema import FORMAT_VERSION

HERE = Path(__file__).parent

DOG, ANIMAL, PET = (f"<https://example.org/{name}>" for name in ("Dog", "Animal", "Pet"))
ONTOLOGY = f"{DOG} <http://www.w3.org/2000/01/rdf-schema#subClassOf> {ANIMAL} ."
RULE = f"CONSTRUCT {{ ?x a {PET} }} WHERE {{ ?x a {DOG} }}"
SHAPES = f"<https://example.org/DogShape> <http://www.w3.org/ns/shacl#targetClass> {DOG} ."

OFFICE = [
    {"declare": "place", "name": "office"},
    {"declare": "container", "name": "jar", "place": "office", "opaque": False},
    {"declare": "agent", "name": "zoë"},
    {"declare": "group", "name": "#team", "members": ["bob", "cy", "leaver"]},
    {"declare": "trust", "hearer": "cy", "speaker": "bob", "level": 0.2},
    {"declare": "predicate", "name": "likes", "values": "many"},
    {"declare": "exclusive", "values": ["guilty", "innocent"]},
    {"declare": "policy", "default_trust": 0.7},
    {"declare": "label", "name": "key", "text": "la chiave", "language": "it"},
    {"declare": "context", "mind": ["bob"], "original": {"Emotion": "calm"}},
    {"event": "enter", "who": ["bob", "cy", "leaver"], "place": "office"},
    {"event": "move", "what": "key", "to": "drawer", "by": "bob", "distracted": ["cy"]},
    {"event": "look", "who": "bob", "into": "drawer"},
    {"declare": "thing", "name": "biro 1", "kind": "biro", "in": "drawer"},
    {"event": "approach", "who": "bob", "target": "jar"},
    {"event": "wait", "who": "bob"},
    {"event": "leave", "who": "cy", "id": "erased"},
    {"event": "set", "subject": "party", "predicate": "day", "object": "friday"},
    {"event": "tell", "speaker": "bob", "to": "#team", "subject": "key", "object": "jar"},
    {"event": "observe", "who": "bob", "subject": "cup", "object": "jar", "confidence": 0.7},
    {"event": "unlearn", "who": "bob", "subject": "cup"},
    {"declare": "alias", "name": "bob", "other": "Robert"},
    {"event": "say", "id": "m1", "speaker": "bob", "to": "#team", "text": "Tea?", "unread": "cy"},
    {"event": "read", "by": "cy", "message": "m1"},
    {"event": "unsay", "message": "m1"},
    {"event": "asks", "speaker": "cy", "to": "bob", "subject": "key"},
    {"declare": "desire", "who": "cy", "subject": "key", "object": "cy"},
    {"declare": "goal", "who": "bob", "subject": "key", "object": "jar"},
    {"declare": "intention", "who": "bob", "action": "rest"},
    {"declare": "action", "name": "rest", "effects": [{"predicate": "is", "object": "rested"}]},
    {"declare": "directive", "kind": "must-know", "who": "cy", "subject": "party"},
    belief("first", "bob", "hat", "jar"),
    belief("second", "bob", "hat", "drawer", Versioning={"supersedes": "first"}),
    belief("retracted", "cy", "hat", "jar"),
    {"retract": "retracted", "reason": "A mistake."},
    belief("withdrawn", "cy", "coat", "jar"),
    belief("kept", "cy", "pen", "jar", Governance={"access": "private", "retention": "P900Y"}),
]
ZOO = [
    {"declare": "ontology", "name": "zoo", "text": ONTOLOGY},
    {"declare": "rule", "name": "pets", "text": RULE},
    {"declare": "shapes", "name": "dogs", "text": SHAPES},
    belief("rex", "bob", "rex", "https://example.org/Dog", "is"),
]
FACE = {"subject": "coin", "predicate": "face"}
HEADS = FACE | {"object": "heads"}
TOSS = [
    {"declare": "variable", **FACE, "values": ["heads", "tails", "edge"]},
    {"declare": "law", "that": {"count": [HEADS, FACE | {"object": "tails"}], "min": 1}},
    {"event": "reveal", "to": "ann", "what": FACE},
    {"event": "reveal", "to": "bob", "whether": {"not": HEADS}, "noticed_by": ["cy"]},
    {"event": "announce", "that": {"knows": "ann", "that": HEADS}},
]


def make(path):
    world = World()
    world.add(SALLY_ANNE)
    world.review(world.false_beliefs()[0], "Tell her.", by="anne")
    world.add(json.loads((HERE.parent / "cases" / "every-field.json").read_text("utf-8")))
    world.scenario("office").add(OFFICE)
    world.scenario("zoo").add(ZOO)
    world.scenario("toss").add(TOSS)
    world.withdraw_consent("withdrawn")
    world.forget("erased")
    world.forget(entity="leaver")
    path.unlink(missing_ok=True)
    world.backup(path)


if __name__ == "__main__":
    make(HERE / f"format-{FORMAT_VERSION}.tom")
