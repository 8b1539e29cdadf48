"""Long conversations: a team in its channels, and a bot with many users."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from random import Random
from statistics import median

from benchmarks import workloads
from benchmarks.measuring import Row, Run, duration, growth, in_turn, seconds
from tom_graph import World

_ITEMS_A_USER = 30

_FOR_A_USER: dict[str, Callable[[World, str, str], object]] = {
    "A help desk: what the bot thinks a user believes": (
        lambda world, user, order: world.mind("bot", user).about(order, "state")
    ),
    "… the bot's `briefing`": lambda world, user, _: world.briefing("bot", user),
    "… `changes`, under a ban on lies": (
        lambda world, *_: world.changes(world.position - 1, depth=1)
    ),
    "… `ur_input`": (
        lambda world, user, order: world.ur_input(
            user, f"What is the state of {order}?", speaker="bot"
        )
    ),
    "… a user's `recall`": lambda world, user, _: world.mind(user).recall("order lost"),
    "… a user's first question, as a reader": (
        lambda world, user, order: world.as_reader(user).mind(user).about(order, "state")
    ),
    "… and `beliefs`": lambda world, user, _: world.as_reader(user).mind(user).beliefs(),
}


def conversations(run: Run) -> Iterator[Row]:
    yield from _channels(run)
    small, large = (_help_desk(count, run.seed) for count in (1000, run.size(100_000)))
    for what in _FOR_A_USER:
        yield growth(what, small[what], large[what])


def _channels(run: Run) -> Iterator[Row]:
    worlds, rng = [World(), World()], Random(run.seed)
    for world, count in zip(worlds, (1000, run.size(100_000)), strict=True):
        storing = seconds(partial(world.add, list(workloads.chat(count, run.seed)))) / count
    yield Row("Storing a message", duration(storing))

    def recall(world: World) -> None:
        world.mind("bot").recall(" ".join(f"w{int(2 ** rng.uniform(0, 12))}" for _ in range(3)))

    def brief(world: World) -> None:
        world.say("bot", "Noted.", to="#c0")
        world.briefing("bot", "#c0")

    def read(world: World) -> None:
        world.read("bot", "#c0")

    for what, action, target in ("recall", recall, 5), ("briefing", brief, 5), ("read", read, None):
        times = in_turn(*(partial(action, world) for world in worlds), rounds=100)
        yield growth(f"`{what}`, 100,000 messages against 1,000", *times, target)


def _help_desk(count: int, seed: int) -> dict[str, float]:
    """Each call is for another user, and comes after a new item."""
    users, world = count // _ITEMS_A_USER, World()
    items = workloads.help_desk(users, seed)
    world.add(islice(items, count))
    world.directive("must-not-deceive", "bot")
    times = {}
    for what, action in _FOR_A_USER.items():
        world.reindex()  # It drops every view.
        each = []
        for number in Random(seed).sample(range(users), min(users, 15)):
            world.add(next(items))
            each.append(seconds(partial(action, world, f"user{number}", f"order{number}")))
        times[what] = median(each)
    return times
