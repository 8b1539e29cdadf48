"""Chaum's protocol: did one of three diners pay, or their employer? Nobody is to learn which diner.

Each two neighbours toss a coin. Each diner says whether their two coins differ, and says the
opposite if they paid.
"""

from tom_graph import World, all_of, exactly, knows_whether, that

DINERS = ["ann", "bob", "cy"]

world = World()
world.variable("dinner", "payer", [*DINERS, "employer"])
for n, diner in enumerate(DINERS):
    world.variable(f"coin {n}", "face", ["heads", "tails"])
    world.reveal([diner, DINERS[n - 1]], f"coin {n}", "face")
    world.reveal(diner, whether=that("dinner", "payer", diner))
for n, diner in enumerate(DINERS):
    signs = [that(f"coin {m}", "face", "heads") for m in (n, (n + 1) % 3)]
    signs.append(that("dinner", "payer", diner))
    world.reveal(DINERS, whether=exactly(1, signs) | exactly(3, signs))

# No value is fixed, so these are true of every run of the protocol.
paid = {who: that("dinner", "payer", who) for who in [*DINERS, "employer"]}
told = all_of(knows_whether(diner, paid["employer"]) for diner in DINERS)
hidden = all_of(
    paid[payer].implies(~knows_whether(diner, paid[payer]))
    for payer in DINERS
    for diner in DINERS
    if diner != payer
)
print("All know whether the employer paid:", world.holds(told).value)
print("A diner who paid stays anonymous:", world.holds(hidden).value)
