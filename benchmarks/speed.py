"""Measure the engine beside its baselines, and print the table of docs/performance.md.

python -m benchmarks.speed [--scale 0.1] [--seed 7] [SECTION ...]
"""

import argparse
import os
import platform
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks import (
    cluster,
    conversations,
    endpoint,
    explorer,
    interfaces,
    live,
    live_interfaces,
    load,
    released,
    targets,
    worlds,
)
from benchmarks.measuring import Row, Run

SECTIONS = {
    "bulk": targets.bulk,
    "release": released.beside_the_release,
    "questions": targets.questions,
    "events": targets.events,
    "crowds": targets.crowds,
    "scale": targets.scale,
    "cluster": cluster.second_worker,
    "worlds": worlds.worlds,
    "live": live.in_steps,
    "history": live.long_history,
    "histories": live.other_histories,
    "live-interfaces": live_interfaces.live_interfaces,
    "conversations": conversations.conversations,
    "commands": interfaces.command_line,
    "formats": interfaces.formats,
    "tables": interfaces.tables,
    "reasons": interfaces.reasons,
    "inference": interfaces.inference,
    "served": endpoint.served,
    "load": load.under_load,
    "explorer": explorer.explorer,
}


def measure(name: str, seed: int, scale: float) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        return list(SECTIONS[name](Run(seed, scale, Path(folder))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--scale", type=float, default=1, help="shrink the large inputs")
    parser.add_argument("--seed", type=int, default=int.from_bytes(os.urandom(2)))
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    machine = f"{os.cpu_count()} {platform.machine()} cores, Python {platform.python_version()}"
    print(f"Seed {options.seed}, scale {options.scale}, {machine}.")
    missed = 0
    for name in options.sections or SECTIONS:
        # A process of its own keeps one section's memory out of the next one's figures.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            rows = process.submit(measure, name, options.seed, options.scale).result()
        print(
            f"\n### {name.capitalize()}\n\n| What | Measured | Ratio | Target |\n|---|---|--:|---|"
        )
        print(*rows, sep="\n", flush=True)
        missed += sum(not row.is_met for row in rows)
    raise SystemExit(f"\nTargets missed: {missed}" if missed else 0)


if __name__ == "__main__":
    main()
