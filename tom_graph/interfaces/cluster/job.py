"""Driving a run: the client sends out paths and numbers, and gets back counts."""

import os
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any, TypeVar

from distributed import Client, KilledWorker
from msgspec import Struct
from msgspec.structs import replace

from tom_graph import LeftOutWarning, World
from tom_graph.engine.scope import When
from tom_graph.formats.files import TRIG, syntax_named, syntax_of
from tom_graph.formats.iris import Iris
from tom_graph.formats.mpai import Form
from tom_graph.formats.rdf.dataset import export_lifting, only_scenario
from tom_graph.interfaces.cluster.shard import (
    Part,
    Run,
    check_mind,
    divide_shard,
    export_part,
    fill,
    reason_part,
    seal,
)
from tom_graph.interfaces.cluster.shuffle import Block, blocks_of, shard_of, spill
from tom_graph.interfaces.cluster.workspace import workspace_for
from tom_graph.reports.export import Include, reader_of
from tom_graph.reports.listings import Tally
from tom_graph.values.errors import ClusterError, InputError, TomGraphError, UnknownNameError
from tom_graph.values.names import chain_of, clean_name
from tom_graph.values.policy import Reader

A = TypeVar("A")
T = TypeVar("T")

PARTITION_BYTES = 1 << 24
# A small input is cut finer, or most workers would wait for the one that has the last piece.
_FEWEST_PARTITIONS = 16
_LEAST_BYTES = 1 << 19
_MOST_SHARDS = 1024
# About how much input one of the engine's units of bulk work covers.
_BYTES_IN_A_TASK = 1 << 20


class Job(Struct, frozen=True):
    """Every machine must see `sources` and the parent of `output` at the same paths."""

    address: str
    sources: Sequence[str | os.PathLike[str]]
    """Data files, or one store."""
    output: str | os.PathLike[str]
    """A folder. It appears whole or not at all."""
    scenario: str | None = None
    at: When | None = None
    depth: int | None = None
    input_format: str | None = None
    conventions: str | None = None
    partition_bytes: int = PARTITION_BYTES
    """About the most of the input that one task takes."""

    def reason(self, form: Form | None = None) -> Tally:
        """Write the Knowledge records, with their derived fields, as JSON Lines."""
        total = Tally()
        with _started(self, None) as driver:
            for tally in driver.each(partial(reason_part, driver.run, form), driver.parts):
                total.add(tally)
        return total

    def export(
        self,
        format: str | None = None,
        *,
        mind: Sequence[str] | None = None,
        include: Include = "public",
    ) -> None:
        """Write RDF documents that together hold what `World.export` gives."""
        syntax = syntax_named(format) if format else syntax_of(Path(self.output)) or TRIG
        with _started(self, reader_of(include)) as driver:
            run, scenario = driver.run, only_scenario(driver.scenarios)
            chain = None if mind is None else chain_of([mind] if isinstance(mind, str) else mind)
            if chain is not None:
                check = partial(check_mind, run, scenario, chain)
                driver.each(check, [shard_of(scenario, run.shards)])
            lifting = export_lifting(Iris(), syntax, driver.scenarios, chain)
            driver.each(partial(export_part, run, lifting), driver.parts)
        if driver.left_out:
            warnings.warn(LeftOutWarning(driver.left_out), stacklevel=2)


class _Driver:
    def __init__(self, client: Client, run: Run) -> None:
        self._client: Any = client
        self.run = run
        self.parts: list[Part] = []
        self.scenarios: list[str] = []
        """The first few of each shard."""
        self.left_out = 0

    def each(self, task: Callable[[A], T], arguments: Iterable[A]) -> list[T]:
        """The results in order, so that the same input gives the same error."""
        futures = self._client.map(task, list(arguments), pure=False)
        try:
            return [future.result() for future in futures]
        except TomGraphError:
            raise
        except KilledWorker as error:
            fix = "They may have run out of memory; try smaller partitions."
            raise ClusterError(f"One task ended several workers. {fix}") from error
        except Exception as error:
            raise ClusterError(
                f"The cluster failed: {type(error).__name__}: {error}. Each machine needs this"
                " version of tom-graph, and the sources and the output's folder at the same paths."
            ) from error

    def load(self, blocks: list[Block], job: Job) -> None:
        run, groups = self.run, list(enumerate(_grouped(blocks, job.partition_bytes)))
        self.each(partial(spill, run.workspace, run.shards), groups)
        self.each(partial(fill, run, job.conventions, len(groups)), range(run.shards))

    def divide(self, job: Job) -> None:
        divide = partial(divide_shard, self.run, ceil(job.partition_bytes / _BYTES_IN_A_TASK))
        for shard, survey in enumerate(self.each(divide, range(self.run.shards))):
            self.parts += ((shard, number) for number in range(survey.parts))
            self.scenarios += survey.scenarios
            self.left_out += survey.left_out
        if job.scenario is not None and not (self.scenarios or self.left_out):
            problem, fix = "there is no such scenario", "Check the name."
            raise UnknownNameError(problem, field="--scenario", value=job.scenario, fix=fix)


@contextmanager
def _started(job: Job, reader: Reader | None) -> Iterator[_Driver]:
    """With the input in shards, and these divided into parts."""
    files = _files(job)
    store = next(filter(World.is_store, files), None)
    share = max(sum(file.stat().st_size for file in files) // _FEWEST_PARTITIONS, _LEAST_BYTES)
    job = replace(job, partition_bytes=min(job.partition_bytes, share))
    blocks = [] if store else blocks_of(files, job.input_format, job.partition_bytes)
    size = sum(block.end - block.start for block in blocks)
    shards = min(size // job.partition_bytes + 1, _MOST_SHARDS)
    scenario = job.scenario and clean_name(job.scenario, "--scenario")
    with workspace_for(Path(job.output)) as workspace, _connected(job.address) as client:
        driver = _Driver(
            client, Run(workspace, shards, time.time(), reader, scenario, job.at, job.depth)
        )
        if store:  # Only its own machine may open a store that others can write.
            with World(store, create=False) as world:
                world.backup(workspace.shard(0))
            seal(workspace.shard(0))
        else:
            driver.load(blocks, job)
        driver.divide(job)
        yield driver


def _files(job: Job) -> list[Path]:
    files = [Path(source).absolute() for source in job.sources]
    for source, path in zip(job.sources, files, strict=True):
        if not path.is_file():
            raise InputError("a cluster reads only files and stores", where=str(source))
        if len(files) > 1 and World.is_store(path):
            fix = "Use `tom-graph add` for the other files first."
            raise InputError("a cluster reads a store alone", where=str(source), fix=fix)
        if path.resolve().parent == Path(job.output).resolve():
            raise InputError("would be replaced", where=str(source), fix="Name another output.")
    return files


def _connected(address: str) -> Client:
    try:
        return Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError) as error:
        raise ClusterError(f"No Dask scheduler answers at {address!r}: {error}") from error


def _grouped(blocks: list[Block], size: int) -> Iterator[list[Block]]:
    """Small files share a task."""
    group: list[Block] = []
    filled = 0
    for block in blocks:
        group.append(block)
        filled += block.end - block.start
        if filled >= size:
            yield group
            group, filled = [], 0
    if group:
        yield group
