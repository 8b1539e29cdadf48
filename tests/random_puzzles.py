"""Seeded random problems about variables, each with its explicit Kripke model."""

from tests.kripke import Puzzle

AGENTS = ("ann", "bob", "cat")
VARIABLES = {
    ("coin", "face"): ["heads", "tails"],
    ("ann", "role"): ["wolf", "seer", "villager"],
    ("lamp", "watts"): [40, 60],
}
_MOST_UNNOTICED = 3


def matter(rng, matters):
    return dict(zip(("subject", "predicate"), rng.choice(matters), strict=True))


def proposition(rng, matters):
    named = matter(rng, matters)
    return named | {"object": rng.choice(VARIABLES[tuple(named.values())])}


def formula(rng, matters, depth):
    kind = rng.choice(["not", "and", "or", "or", "count", "knows", "knows", "believes", "group"])
    if depth == 0 or rng.random() < 0.15:
        return proposition(rng, matters)
    if kind == "not":
        return {kind: formula(rng, matters, depth - 1)}
    if kind in ("and", "or", "count"):
        parts = {kind: [formula(rng, matters, depth - 1) for _ in range(rng.choice([2, 2, 3]))]}
        bounds = rng.choice([{"min": 1, "max": 1}, {"max": 1}, {"min": 2}, {"min": 1, "max": 2}])
        return parts | bounds if kind == "count" else parts
    who = {kind: rng.choice(AGENTS)}
    if kind == "group":
        who = {rng.choice(["common", "pooled"]): rng.sample(AGENTS, 2)}
    content = rng.choice(["that", "that", "whether", "what"])
    inner = matter(rng, matters) if content == "what" else formula(rng, matters, depth - 1)
    return who | {content: inner}


def item(rng, matters, may_go_unnoticed):
    kind = rng.choice(["reveal"] * 4 + ["announce", "announce", "law", "set"])
    if kind == "set":
        return {"event": "set", **proposition(rng, matters), "witnesses": []}
    if kind != "reveal":
        lead = "declare" if kind == "law" else "event"
        return {lead: kind, "that": formula(rng, matters, rng.choice([1, 2]))}
    reveal = {"event": "reveal", "to": rng.sample(AGENTS, rng.choice([1, 1, 2]))}
    if may_go_unnoticed and rng.random() < 0.45:
        reveal["noticed_by"] = rng.sample(AGENTS, rng.choice([0, 0, 1]))
    if rng.random() < 0.5:
        return reveal | {"what": matter(rng, matters)}
    return reveal | {"whether": formula(rng, matters, rng.choice([0, 1, 2]))}


def random_puzzle(rng, length):
    """Yields each item, whether it can happen, and the reference as it is afterwards."""
    reference, waiting, matters, unnoticed = Puzzle(AGENTS), list(VARIABLES), [], 0
    is_fixed = rng.random() < 0.6
    while length or waiting:
        if waiting and (not matters or not length or rng.random() < 0.7):
            matters.append(key := waiting.pop())
            named = {"subject": key[0], "predicate": key[1]}
            drawn = [{"declare": "variable", **named, "values": VARIABLES[key]}]
            drawn += [{"event": "set", **proposition(rng, [key]), "witnesses": []}] * is_fixed
        else:
            drawn, length = [item(rng, matters, unnoticed < _MOST_UNNOTICED)], length - 1
        for each in drawn:
            unnoticed += "noticed_by" in each
            yield each, reference.apply(each), reference


def puzzle_items(rng, length):
    opening = [{"declare": "agent", "name": name} for name in AGENTS]
    return opening + [each for each, can_happen, _ in random_puzzle(rng, length) if can_happen]
