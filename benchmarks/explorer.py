"""How long the explorer takes to show a view, in a real browser.

Each view is timed once, on a fresh server, from the change of the URL until nothing is loading,
or for 20 s. A full page counts as shown, though its total may still be growing.
"""

import time
from collections.abc import Iterator
from statistics import median

from benchmarks import workloads
from benchmarks.measuring import Row, Run, duration
from tests.browsing import chromium
from tests.serving import serve
from tom_graph import World

VIEWS = {
    "first page": "",
    "next agents": "row=25",
    "next subjects": "column=5",
    "search": "agents=agent4&subjects=thing3",
    "wrong only": "wrong=true",
    "a nested mind": "mind=agent0",
    "nested, wrong only": "mind=agent0&wrong=true",
    "a proof": "of=agent9&subject=thing1&predicate=located_in",
    "conflicts": "view=conflicts",
    "conflicts, one subject": "view=conflicts&subjects=thing7",
    "predictions": "view=predictions",
    "pictures": "view=pictures",
}
_SETTLED = """async () => {
    const isLoading = () => document.querySelector(".bar[hidden], [aria-busy], .searching");
    const giveUp = Date.now() + 20000;
    do await new Promise((done) => setTimeout(done, 5));
    while (isLoading() && Date.now() < giveUp);
    await new Promise(requestAnimationFrame);
}"""


def explorer(run: Run) -> Iterator[Row]:
    worlds = {
        "1,000 agents in a room": workloads.one_room(1000, run.seed),
        "1,000 agents in four rooms": workloads.rooms(run.size(10_000), run.seed, agents=1000),
        f"{run.size(100_000):,} records": workloads.one_scenario(run.size(100_000), run.seed),
    }
    with chromium() as browser:
        for number, (name, items) in enumerate(worlds.items()):
            with World(store := run.folder / f"{number}.tom") as world:
                world.add(items)
            times = {}
            with serve(store) as server, browser.new_page() as page:
                for view, state in VIEWS.items():
                    began = time.perf_counter()
                    page.goto(f"{server.url}/#{state}")
                    page.evaluate(_SETTLED)
                    times[view] = time.perf_counter() - began
                    assert not page.get_by_role("alert").count(), page.inner_text("main")
            first, slowest = times.pop("first page"), max(times, key=times.__getitem__)
            measured = (
                f"first page {duration(first)}; other views {duration(median(times.values()))},"
                f" at worst {duration(times[slowest])} ({slowest})"
            )
            yield Row(f"The explorer, {name}", measured)
