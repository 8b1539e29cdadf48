"""Possible worlds: muddy children beside a plain OxiDD loop, and games beside a live world's step.

All times here are CPU times.
"""

from collections.abc import Callable, Iterator
from random import Random
from statistics import median
from time import process_time

from oxidd.bcdd import BCDDManager
from oxidd.util import BooleanOperator

from benchmarks.live import Game
from benchmarks.measuring import Row, Run, duration, growth
from examples.cluedo.assistant import CARDS, ENVELOPE, KINDS, Assistant
from tom_graph import World, all_of, any_of, exactly, knows_whether, that

ROLES = {"wolf": 3, "seer": 1, "doctor": 1, "villager": 7}
_STEPS = 300


def worlds(run: Run) -> Iterator[Row]:
    children = run.size(160)
    times = [[cpu(plain_loop, children), cpu(muddy_children, children)] for _ in range(3)]
    plain, ours = map(median, zip(*times, strict=True))
    yield growth(f"{children} muddy children, against a plain OxiDD loop", plain, ours, 1.2)

    rng = Random(run.seed)
    live = Game(1000, run.seed).warmed()
    step = cpu(lambda: [live.step() for _ in range(_STEPS)]) / _STEPS
    yield Row("A step of a live world: one event and five questions", duration(step))
    games = {
        "Cluedo after 30 turns: one player's `possible` for every card": (cluedo, 1000),
        "Werewolf among 12: one player's `possible` for every role": (werewolf, 100),
    }
    for what, (game, at_most) in games.items():
        played = [game(rng) for _ in range(5)]
        taken = sorted(cpu(possibilities, *each) for each in played)
        yield growth(f"{what}, against that step", step, median(taken), at_most)
        yield Row("… the slowest of the five games", duration(taken[-1]), taken[-1] / step)


def cpu(action: Callable[..., object], *arguments: object) -> float:
    start = process_time()
    action(*arguments)
    return process_time() - start


def possibilities(world: World, player: str, subjects: list[str]) -> None:
    """The first questions about that player, so that nothing of theirs is worked out yet."""
    assert all(world.mind(player).about(subject).possible for subject in subjects)


def plain_loop(count: int) -> None:
    manager = BCDDManager(1 << 23, 1 << 20, 1)
    muddy = [manager.var(number) for number in manager.add_vars(count)]
    law = manager.false()
    for child in reversed(muddy):
        law |= child
    for _ in range(count - 1):
        nobody_knows = manager.true()
        for child in muddy:
            yes, no = (law.apply_forall(BooleanOperator.IMP, x, child) for x in (child, ~child))
            nobody_knows &= ~(yes | no)
        law &= nobody_knows
    assert law.sat_count(count) == 1


def muddy_children(count: int) -> None:
    """All are muddy, so it takes the most rounds."""
    children, world = [f"child {number}" for number in range(count)], World()
    for child in children:
        world.variable(child, "forehead", ["muddy", "clean"])
    for child in children:
        world.reveal([other for other in children if other != child], child, "forehead")
    muddy = {child: that(child, "forehead", "muddy") for child in children}
    world.announce(any_of(muddy.values()))
    nobody_knows = all_of(~knows_whether(child, muddy[child]) for child in children).as_json()
    for _ in range(count - 1):
        world.announce(nobody_knows)
    assert world.holds(all_of(knows_whether(child, muddy[child]) for child in children))


def cluedo(rng: Random) -> tuple[World, str, list[str]]:
    players = [f"player {seat}" for seat in range(6)]
    envelope = [rng.choice(kind) for kind in KINDS]
    rest = rng.sample([card for card in CARDS if card not in envelope], 18)
    hands = {player: rest[seat::6] for seat, player in enumerate(players)}
    assistant = Assistant(hands | {ENVELOPE: envelope})
    for turn in range(30):
        asker, *others = players[turn % 6 :] + players[: turn % 6]
        suggestion = [rng.choice(kind) for kind in KINDS]
        for player in others:
            if cards := [card for card in suggestion if card in hands[player]]:
                assistant.shows(player, asker, suggestion, rng.choice(cards))
                break
            assistant.cannot_show(player, suggestion)
    return assistant.world, rng.choice(players), CARDS


def werewolf(rng: Random) -> tuple[World, str, list[str]]:
    """Three nights, in each of which the seer looks at somebody unnoticed, and two are unmasked."""
    dealt = rng.sample(list(ROLES), 12, counts=ROLES.values())
    roles, world = {f"player {seat}": role for seat, role in enumerate(dealt)}, World()
    for player, role in roles.items():
        world.variable(player, "role", ROLES)
        world.set(player, "role", role, witnesses=[])
    for role, count in ROLES.items():
        world.law(exactly(count, (that(player, "role", role) for player in roles)))
    wolves = [player for player in roles if roles[player] == "wolf"]
    for player in roles:
        world.reveal(player, player, "role")
        world.reveal(wolves, whether=that(player, "role", "wolf"), noticed_by=[])
    seer, living = list(roles)[dealt.index("seer")], rng.sample(list(roles), 12)
    for _ in range(3):
        world.reveal(seer, whether=that(rng.choice(living), "role", "wolf"), noticed_by=[])
        for dead in living.pop(), living.pop():
            world.announce(that(dead, "role", roles[dead]))
    return world, living[0], list(roles)
