"""What workers do with a filled shard. Each function can be run again with the same effect."""

from tom_graph.formats.mpai import Form
from tom_graph.formats.rdf.dataset import Lifting
from tom_graph.interfaces.cluster.shard import Run, Shard, Survey
from tom_graph.reports.listings import Tally
from tom_graph.values.names import Chain

Part = tuple[int, int]
"""A shard's number, and the part's own."""


def divide(run: Run, tasks_in_a_part: int, number: int) -> Survey:
    with Shard(run, number) as shard:
        return shard.divide(tasks_in_a_part)


def check_mind(run: Run, scenario: str, chain: Chain, number: int) -> None:
    with Shard(run, number) as shard:
        shard.check_mind(scenario, chain)


def reason_part(run: Run, form: Form | None, part: Part) -> Tally:
    path = run.workspace.part(*part, "jsonl")
    with Shard(run, part[0]) as shard, run.workspace.writing(path) as stream:
        shard.take_part(part[1])
        tally = shard.write_records(form, stream)
    if not tally.records:
        path.unlink(missing_ok=True)  # An empty file is not JSON.
    return tally


def export_part(run: Run, lifting: Lifting, part: Part) -> None:
    path = run.workspace.part(*part, lifting.syntax.suffixes[0])
    with Shard(run, part[0]) as shard, run.workspace.writing(path) as stream:
        shard.take_part(part[1])
        stream.writelines(shard.document(lifting))
