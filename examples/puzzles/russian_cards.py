"""Of seven cards, Ann and Bob draw three each, and Cy gets the last.

Ann and Bob must learn each other's hands by talking aloud, while Cy learns of no card who has it.
Ann lists five hands, of which one is hers, and Bob then names Cy's card.
"""

from tom_graph import World, all_of, any_of, common, exactly, knows, knows_what, that

HANDS = {"ann": "012", "bob": "345", "cy": "6"}
CARDS = "0123456"


def has(player, card):
    return that(f"card {card}", "holder", player)


world = World()
for player, hand in HANDS.items():
    for card in hand:
        world.variable(f"card {card}", "holder", HANDS)
        world.set(f"card {card}", "holder", player, witnesses=[])
for player, hand in HANDS.items():
    world.law(exactly(len(hand), (has(player, card) for card in CARDS)))
    for card in CARDS:
        world.reveal(player, whether=has(player, card))

hands = "012", "034", "056", "135", "246"
world.announce(any_of(all_of(has("ann", card) for card in hand) for hand in hands))
world.announce(knows("bob", has("cy", "6")))

informed = all_of(knows_what(p, f"card {card}", "holder") for p in ("ann", "bob") for card in CARDS)
safe = all_of(~knows("cy", has(p, card)) for p in ("ann", "bob") for card in CARDS)
print(
    "Ann and Bob know the deal, and both know that:",
    bool(world.holds(common(["ann", "bob"], informed))),
)
print("It is common knowledge that Cy can place no card:", bool(world.holds(common(HANDS, safe))))
