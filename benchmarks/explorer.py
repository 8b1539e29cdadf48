"""How long the explorer takes to show a view, in a real browser: `python -m benchmarks.explorer`.

Each view is timed once, on a fresh server, from the change of the URL until nothing is loading,
or for 20 s.
"""

import tempfile
import time
from pathlib import Path

from benchmarks import workloads
from tests.browsing import chromium
from tests.serving import serve
from tom_graph import World

WORLDS = {
    "1,000 agents in a room": lambda: workloads.one_room(1000, 0),
    "1,000 agents, 10,000 events": lambda: workloads.rooms(10_000, 0, agents=1000),
    "10,000 subjects, 100,000 records": lambda: workloads.one_scenario(100_000, 0),
}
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
}
_SETTLED = """async () => {
    const isLoading = () => document.querySelector("main:empty, [aria-busy], .searching");
    const giveUp = Date.now() + 20000;
    do await new Promise((done) => setTimeout(done, 5));
    while (isLoading() && Date.now() < giveUp);
    await new Promise(requestAnimationFrame);
}"""


def main() -> None:
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        for number, (name, items) in enumerate(WORLDS.items()):
            store = Path(folder, f"{number}.tom")
            with World(store) as world:
                world.add(list(items()))
            print(name)
            with serve(store) as server, browser.new_page() as page:
                for view, state in VIEWS.items():
                    began = time.perf_counter()
                    page.goto(f"{server.url}/#{state}")
                    page.evaluate(_SETTLED)
                    seconds = time.perf_counter() - began
                    assert not page.get_by_role("alert").count(), page.inner_text("main")
                    print(f"  {view:24}{seconds:6.2f} s", flush=True)


if __name__ == "__main__":
    main()
