"""The `--cluster` options of `reason` and `export`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tom_graph.interfaces.cli.serving import needing_extra
from tom_graph.interfaces.cli.sources import require_files
from tom_graph.interfaces.cli.terminal import counted, progress, report

if TYPE_CHECKING:
    from tom_graph.interfaces.cluster import Job

Cluster = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", help="Run on this Dask scheduler; --output is then a folder of parts."
    ),
]
PartitionBytes = Annotated[
    int | None,
    typer.Option(min=1, help="On a cluster, how much input one task takes (default: 16 MiB)."),
]


@contextmanager
def cluster_job(
    address: str, sources: list[str], output: Path | None, **options: Any
) -> Iterator["Job"]:
    if output is None:
        fix = "needs --output, a folder where the workers write their parts"
        raise typer.BadParameter(fix, param_hint="--cluster")
    require_files(sources)
    with needing_extra("cluster"):
        from tom_graph.interfaces.cluster import Job
    given = {name: value for name, value in options.items() if value is not None}
    with progress("Working on the cluster"):
        yield Job(address, sources, output, **given)
    report(f"Wrote {counted(len(list(output.iterdir())), 'part')} to {output}.")
