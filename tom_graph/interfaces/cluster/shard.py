"""A store of whole scenarios: filled by one worker, then read by many, each for some topics.

Accepting items is a sequence, since ids, instants and audiences depend on what came before.
Deriving is not, and any part may read whatever else of its scenario its topics depend on.
Each public function is a worker's task, and can be run again with the same effect.
"""

import shutil
import stat
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from distributed import get_worker
from msgspec import Struct, json
from msgspec.structs import replace

from tom_graph.engine.engine import Located
from tom_graph.engine.scope import When
from tom_graph.engine.view import Batch, View
from tom_graph.engine.writing import is_shared
from tom_graph.formats.mpai import Form
from tom_graph.formats.rdf.dataset import Lifting
from tom_graph.interfaces.cluster.shuffle import Chunk, chunks_for, may_be_for_all, shard_of
from tom_graph.interfaces.cluster.workspace import Workspace
from tom_graph.reasoning.derivation import Extent
from tom_graph.reports.bulk import T, Work, plan_tasks, run_task
from tom_graph.reports.export import count_hidden_from, lifting_work, parts_of
from tom_graph.reports.listings import Tally, written
from tom_graph.values.collector import collector_paused
from tom_graph.values.errors import InputError
from tom_graph.values.names import DEFAULT_SCENARIO, EVERY_SCENARIO, Chain, scenario_label
from tom_graph.values.policy import Reader
from tom_graph.world import World, scope_of

_SCENARIOS_NAMED = 5

Part = tuple[int, int]
"""A shard's number, and the part's own."""


class Run(Struct, frozen=True):
    """What every task of one run is told."""

    workspace: Workspace
    shards: int
    wall: float
    """The wall time that stands for now on every machine."""
    reader: Reader | None
    scenario: str | None
    """The label of the only one wanted."""
    at: When | None
    depth: int | None


class Survey(Struct, frozen=True):
    """What the client learns of a shard."""

    parts: int
    scenarios: list[str]
    """The first few keys."""
    left_out: int


class _Plan(Struct, frozen=True):
    """One part's work: batches of subjects, and the keys of small scenarios."""

    pieces: list[Batch | str]
    depths: dict[str, int]


def fill(run: Run, conventions: str | None, spills: int, number: int) -> None:
    """SQLite cannot share a file between machines while it is written, so this works locally."""
    workspace = run.workspace
    with TemporaryDirectory(dir=get_worker().local_directory) as folder:
        path = Path(folder, "shard.tom")
        with World(path) as world, world.batch():
            intake = _Intake(world, shard_of(DEFAULT_SCENARIO, run.shards) == number)
            chunks = chunks_for(workspace, number, spills)
            for _, of_one_file in groupby(chunks, lambda chunk: chunk.block.file):
                intake.add_file(workspace, list(of_one_file), conventions)
        with path.open("rb") as source, workspace.writing(workspace.shard(number)) as target:
            shutil.copyfileobj(source, target)
            seal(Path(target.name))


def seal(path: Path) -> None:
    """A store that nobody may write is read without locks."""
    path.chmod(stat.S_IRUSR)


def divide_shard(run: Run, tasks_in_a_part: int, number: int) -> Survey:
    with _Shard(run, number) as shard:
        return shard.divide(tasks_in_a_part)


def check_mind(run: Run, scenario: str, chain: Chain, number: int) -> None:
    with _Shard(run, number) as shard:
        shard.check_mind(scenario, chain)


def reason_part(run: Run, form: Form | None, part: Part) -> Tally:
    path = run.workspace.part(*part, "jsonl")
    with _Shard(run, part[0]) as shard, run.workspace.writing(path) as stream:
        tally = shard.write_records(part[1], form, stream)
    if not tally.records:
        path.unlink(missing_ok=True)  # An empty file is not JSON.
    return tally


def export_part(run: Run, lifting: Lifting, part: Part) -> None:
    path = run.workspace.part(*part, lifting.syntax.suffixes[0])
    with _Shard(run, part[0]) as shard, run.workspace.writing(path) as stream:
        stream.writelines(shard.document(part[1], lifting))


class _Intake:
    def __init__(self, world: World, has_default_scenario: bool) -> None:
        self._world = world
        self._scope = scope_of(world)
        self._has_default_scenario = has_default_scenario

    def add_file(self, workspace: Workspace, chunks: list[Chunk], conventions: str | None) -> None:
        block = chunks[0].block
        if block.is_story:
            self._world.add(block.path, format=block.format, conventions=conventions)
            return

        def items() -> Iterator[Located]:
            nonlocal block
            for chunk in chunks:
                block = chunk.block
                yield from filter(self._takes, chunk.items(workspace))

        try:
            self._scope.engine.add(items())
        except InputError as error:
            raise block.placed(error) from None

    def _takes(self, located: Located) -> bool:
        """Every shard is sent the retractions that name no scenario."""
        where, incoming = located
        if not may_be_for_all(item := incoming.item):
            return True
        if is_shared(self._scope, item):
            incoming.item = replace(item, scenario=EVERY_SCENARIO)
            return True
        if self._scope.view().selection.find(EVERY_SCENARIO, item.target):
            problem = "is also the id of a declaration for every scenario"
            fix = "On a cluster, give the two items different ids."
            raise InputError(problem, field="retract", value=item.target, fix=fix, where=where)
        return self._has_default_scenario


class _Shard:
    """A filled store, of which bulk work covers one part at a time."""

    def __init__(self, run: Run, number: int) -> None:
        self._world = World(run.workspace.shard(number), create=False, workers=1)
        self._scope = scope_of(self._world)
        self._run = run
        self._number = number
        with self._scope.engine:
            self._seen = self._scope.for_reader(run.reader).snapshot(run.wall)

    def __enter__(self) -> "_Shard":
        return self

    def __exit__(self, *_: object) -> None:
        self._world.close()

    def divide(self, tasks_in_a_part: int) -> Survey:
        run, view = self._run, self._seen
        keys = self._keys(view)
        tasks, _ = plan_tasks(view, keys)
        starts = range(0, len(tasks), tasks_in_a_part)
        depths: dict[str, int] = {}
        for number, start in enumerate(starts):
            pieces = [piece for task in tasks[start : start + tasks_in_a_part] for piece in task]
            for piece in pieces:
                if isinstance(piece, Batch) and piece.is_first and not piece.is_last:
                    depths[piece.scenario] = self._depth_of(piece.scenario)
            covered = set(map(_scenario_of, pieces))
            plan = _Plan(pieces, {key: depths[key] for key in covered & depths.keys()})
            with run.workspace.writing(run.workspace.plan(self._number, number)) as stream:
                stream.write(json.encode(plan))
        left_out = count_hidden_from(self._scope, keys, run.reader) if run.reader else 0
        return Survey(len(starts), keys[:_SCENARIOS_NAMED], left_out)

    def check_mind(self, scenario: str, chain: Chain) -> None:
        self._seen.reasoner(scenario).check_mind(chain)

    def write_records(self, part: int, form: Form | None, stream: IO[bytes]) -> Tally:
        tally = Tally()
        work = Work(lambda each: each, self._run.at, Extent(self._run.depth))
        for derivation in self._map(self._plan(part), work):
            tally.add(Tally.of(derivation))
            records = [record for _, record in written(form, self._scope.iris, derivation)]
            stream.write(json.Encoder().encode_lines(records))
        return tally

    def document(self, part: int, lifting: Lifting) -> Iterator[bytes]:
        """A scenario's events and declarations go in the part where it begins."""
        run, plan = self._run, self._plan(part)
        first = plan.pieces[0]
        continued = first.scenario if isinstance(first, Batch) and not first.is_first else None
        lifted = self._map(plan, lifting_work(lifting, run.at, Extent(run.depth)))
        parts = parts_of(self._scope.engine, self._seen, lifted, lifting, run.at, continued)
        return lifting.document(parts)

    def _keys(self, view: View) -> list[str]:
        run = self._run
        return [
            key
            for key in view.scenarios()
            if shard_of(key, run.shards) == self._number
            and run.scenario in (None, scenario_label(key))
        ]

    def _depth_of(self, key: str) -> int:
        """Counting the agents whom a reader may know of takes a pass over the scenario."""
        reasoner = self._seen.reasoner(key)
        return reasoner.derive((), reasoner.instant(self._run.at), Extent(self._run.depth)).depth

    def _plan(self, part: int) -> _Plan:
        return json.decode(self._run.workspace.plan(self._number, part).read_bytes(), type=_Plan)

    def _map(self, plan: _Plan, work: Work[T]) -> Iterator[T]:
        for piece in plan.pieces:
            depth = plan.depths.get(_scenario_of(piece), work.extent.depth)
            own = replace(work, extent=replace(work.extent, depth=depth))
            with collector_paused():  # While they are written too, since most then goes by itself.
                yield from run_task(self._seen, [piece], own)


def _scenario_of(piece: Batch | str) -> str:
    return piece if isinstance(piece, str) else piece.scenario
