"""Freudenthal's puzzle: 1 < x < y, and x + y is at most 100.

Sam is told the sum of the two numbers, and Pat their product.
"""

from tom_graph import World, all_of, any_of, knows, knows_what, that

PAIRS = [{"x": x, "y": y} for x in range(2, 50) for y in range(x + 1, 101 - x)]
ROWS = [pair | {"sum": pair["x"] + pair["y"], "product": pair["x"] * pair["y"]} for pair in PAIRS]

world = World()
for name in ROWS[0]:
    world.variable("pair", name, sorted({row[name] for row in ROWS}))
world.law(any_of(all_of(that("pair", *cell) for cell in row.items()) for row in ROWS))
world.reveal("sam", "pair", "sum")
world.reveal("pat", "pair", "product")

pat_knows, sam_knows = (knows_what(who, "pair", "x") for who in ("pat", "sam"))
world.announce(knows("sam", ~pat_knows))  # "I don't know them." "I knew that you didn't."
world.announce(pat_knows)  # "Now I do."
world.announce(sam_knows)  # "Now so do I."

print(*(world.mind().about("pair", name).value for name in "xy"))
