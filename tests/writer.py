"""A process that works on a store, and prints each step once it is acknowledged.

Usage: python -m tests.writer JOB STORE NAME [BATCHES]
"""

import sys
from itertools import count, islice

from tests.stores import belief
from tom_graph import World

BATCH = 5


def batch(name):
    return [belief(f"{name}-{n}", f"agent {n}", name, f"<{name}>" * 20) for n in range(BATCH)]


def main(job, store, name, batches=None):
    with World(store) as world:
        print("open", "-", flush=True)
        for number in islice(count(), batches and int(batches)):
            step = f"{name}.{number}"
            with world.batch():
                for item in batch(step):
                    world.add(item)
            print("added", step, flush=True)
            if job == "index":
                world.reindex()
                if number % 4 == 3:
                    world.query("ASK { ?s ?p ?o }")
            elif job == "erase" and number % 2:
                print("forgetting", step, flush=True)
                world.forget(entity=step)
                print("forgot", step, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
