"""A hidden-role game: everybody sees the same vote, and each draws other conclusions."""

from pathlib import Path

from tom_graph import World

HERE = Path(__file__).parent

world = World()
world.add_ontology(HERE / "roles.ttl")
world.add_rules(HERE / "rules")
world.add(HERE / "game.jsonl")


def report() -> None:
    for player in "ada", "cy", "dee":
        mind = world.mind(player)
        suspects = ", ".join(sorted(map(str, mind.about(player, "suspects").values)))
        ben = mind.about("ben", "is")
        roles = ", ".join(sorted(map(str, ben.values)))
        print(f"{player} takes ben for {roles} ({ben.status}), and suspects {suspects or 'nobody'}")


report()
print("ada fears", world.mind("ada").about("ada", "fears").value)

print("\nada tells dee what she saw")
world.tell("ada", "ben", "is", "wolf", to="dee")
report()
print("ada thinks that dee suspects", world.mind("ada", "dee").about("dee", "suspects").value)
print("ben thinks that dee suspects", world.mind("ben", "dee").about("dee", "suspects").value)
