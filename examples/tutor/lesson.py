"""A tutor's model of a pupil: one misconception, the errors that follow, and the cure."""

from pathlib import Path

from tom_graph import World

HERE = Path(__file__).parent

world = World()
world.add_ontology(HERE / "biology.ttl")
world.add_rules(HERE / "rules")
world.add_shapes(HERE / "syllabus.ttl")
world.add(HERE / "facts.ttl", mind=())
world.add(HERE / "facts.ttl", mind=("tutor",))
world.agent("pia")
pupil = world.mind("tutor", "pia")


def report() -> None:
    for answer in pupil.beliefs():
        is_inferred = any(evidence.type == "inference" for evidence in answer.evidence)
        note = ", inferred" if is_inferred else ""
        print(f"  {answer.subject} {answer.predicate} {answer.value}: {answer.status}{note}")
    for breach in world.breaches():
        if breach.mind == pupil.chain:
            print(f"  {breach.subject}: {breach.message}")


print("pia answers that a whale is a fish")
world.add(
    {
        "EntityID": "pia",
        "Perspective": {"AttributorID": "tutor"},
        "Proposition": {"Subject": "whale", "PredicateClass": "is", "Object": "fish"},
    }
)
report()

print("the tutor corrects that one belief")
world.tell("tutor", "whale", "is", "mammal", to="pia")
report()
