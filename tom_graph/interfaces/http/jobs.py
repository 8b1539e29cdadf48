"""What goes on inside a worker: it opens the world, and does one job after another."""

import asyncio
import atexit
import gc
import logging
import multiprocessing
import os
import pickle
import signal
import socket
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import lru_cache, partial
from multiprocessing.process import BaseProcess
from typing import IO, Any, cast

import psutil

from tom_graph.reasoning.sparql.worker import receive, send
from tom_graph.values.errors import TomGraphError
from tom_graph.world import World, granted, scope_of

Emit = Callable[[Any], None]
Job = Callable[[World, Emit], Awaitable[None]]
"""It is pickled, and so is whatever it emits."""

JOB, EMITTED, COMMIT, DONE = b"JECD"
"""The kinds of message between the server and a worker."""


class Failure:
    """After it, a worker is not to be trusted with more."""

    def __init__(self, error: Exception) -> None:
        self.error = error


def work(channel: socket.socket, open_world: Callable[[], World]) -> None:
    """A worker's whole life."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server to handle.
    signal.signal(signal.SIGTERM, _exit)
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        asyncio.run(_take_jobs(channel.makefile("rb"), channel.makefile("wb"), open_world))
    _exit()


def _exit(*_: object) -> None:
    """From wherever it is: an exception could be swallowed. SQLite undoes an open write."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    terminate_children_of(os.getpid())
    atexit._run_exitfuncs()  # They remove its temporary files.
    os._exit(0)


def _end_with_the_server() -> None:
    cast(BaseProcess, multiprocessing.parent_process()).join()
    os.kill(os.getpid(), signal.SIGTERM)


async def _take_jobs(jobs: IO[bytes], replies: IO[bytes], open_world: Callable[[], World]) -> None:
    def emit(value: object) -> None:
        send(replies, EMITTED, pickle.dumps(value))

    def done(outcome: TomGraphError | Failure | None = None) -> None:
        send(replies, DONE, pickle.dumps(outcome))
        replies.flush()

    def ask_to_commit() -> None:
        """So that the server never reports as stopped what was in fact stored."""
        send(replies, COMMIT)
        replies.flush()
        receive(jobs)

    try:
        world = open_world()
    except TomGraphError as error:
        return done(Failure(error))
    with world:
        scope = scope_of(world)
        scope.engine.journal.before_commit = ask_to_commit
        world_for = lru_cache(1024)(partial(granted, world, is_durable=scope.is_durable))
        gc.freeze()  # Walking what was inherited would also copy it.
        done()
        while True:
            grant, job = pickle.loads(receive(jobs)[1])
            try:
                await job(world_for(grant), emit)
            except TomGraphError as error:
                done(error)
            except (EOFError, ConnectionError):
                raise
            except Exception:
                logging.exception("A request failed.")
                done(Failure(RuntimeError("A worker failed.")))
            else:
                done()


def terminate_children_of(process_id: int | None) -> None:
    with suppress(psutil.Error):
        for child in psutil.Process(process_id).children(recursive=True):
            with suppress(psutil.Error):
                child.terminate()
