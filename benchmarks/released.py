"""Today's engine beside release 0.1.0, which is taken from the repository's history.

Run as a module, it times one probe with whichever `tom_graph` is first on the path.
"""

import io
import os
import subprocess
import sys
import tarfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks import workloads
from benchmarks.measuring import Row, Run, duration, seconds
from tom_graph import World

_COMMIT = "9c0a7c6"
_ROOT = Path(__file__).parent.parent
_ROUNDS = 3


def _bulk(run: Run) -> float:
    records = list(workloads.one_scenario(run.size(100_000), run.seed))
    with World(run.folder / f"{os.getpid()}.tom") as world:
        return seconds(lambda: (world.add(records), world.records())) / len(records)


def _event(run: Run) -> float:
    world, items = World(), list(workloads.rooms(count := run.size(10_000), run.seed))
    world.add(items[:-count])
    return seconds(lambda: [world.add(item) for item in items[-count:]]) / count


def _rdf(is_import: bool, run: Run) -> float:
    world, file = World(), run.folder / "records.nq"
    world.add(workloads.one_scenario(count := run.size(20_000), run.seed))
    exporting = seconds(partial(world.export, file))
    return (seconds(partial(World().add, file)) if is_import else exporting) / count


_PROBES: dict[str, tuple[Callable[[Run], float], int]] = {
    "Store and derive a record, of 100,000": (_bulk, 2),
    "An event in memory, among 20 agents": (_event, 2),
    "Export a record as N-Quads, of 20,000": (partial(_rdf, False), 3),
    "… and import it": (partial(_rdf, True), 3),
}


def beside_the_release(run: Run) -> Iterator[Row]:
    """Each time is the best of three, in processes that take turns."""
    archive = subprocess.check_output(["git", "archive", _COMMIT], cwd=_ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        ours = [each for each in files if not each.name.startswith("benchmarks")]
        files.extractall(released := run.folder / "released", ours, filter="data")

    def timed(what: str, tree: Path) -> float:
        words = sys.executable, "-m", __name__, what, *map(str, (run.seed, run.scale, run.folder))
        environment = os.environ | {"PYTHONPATH": str(_ROOT)}
        return float(subprocess.check_output(words, cwd=tree, env=environment))

    for what, (_, target) in _PROBES.items():
        rounds = [[timed(what, tree) for tree in (_ROOT, released)] for _ in range(_ROUNDS)]
        now, then = map(min, zip(*rounds, strict=True))
        yield Row(what, f"{duration(now)} against {duration(then)}", then / now, at_least=target)


if __name__ == "__main__":
    what, seed, scale, folder = sys.argv[1:]
    print(_PROBES[what][0](Run(int(seed), float(scale), Path(folder))))
