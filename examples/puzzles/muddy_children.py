"""Three of five children are muddy. Each sees the others' foreheads, and not their own.

Their father says that at least one is muddy, and asks again and again who knows. With k muddy
children, those know at the k-th asking.
"""

from tom_graph import World, all_of, any_of, knows_what, that

FOREHEADS = {"ann": "muddy", "bob": "clean", "cy": "muddy", "di": "muddy", "ed": "clean"}

world = World()
for child, forehead in FOREHEADS.items():
    world.variable(child, "forehead", ["muddy", "clean"])
    world.set(child, "forehead", forehead, witnesses=[])
    world.reveal([other for other in FOREHEADS if other != child], child, "forehead")
world.announce(any_of(that(child, "forehead", "muddy") for child in FOREHEADS))

nobody_knows = all_of(~knows_what(child, child, "forehead") for child in FOREHEADS)
asking = 1
while world.holds(nobody_knows):
    world.announce(nobody_knows)
    asking += 1
print(
    f"Asking {asking}:", ", ".join(c for c in FOREHEADS if world.mind(c).knows_whether(c)), "know."
)
