"""The `--cluster` options of `reason` and `export`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tom_graph import InputError
from tom_graph.interfaces.cli.sources import requested, require_files
from tom_graph.interfaces.cli.terminal import counted, needing_extra, progress, report

if TYPE_CHECKING:
    from tom_graph.interfaces.cluster import Job

ON_A_CLUSTER = "On a cluster"

Cluster = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS",
        help="Run on this Dask scheduler; --output is then a folder of parts.",
        rich_help_panel=ON_A_CLUSTER,
    ),
]
PartitionBytes = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        min=1,
        help="How much input one task takes (default: 16 MiB).",
        rich_help_panel=ON_A_CLUSTER,
    ),
]


@contextmanager
def cluster_job(
    address: str, sources: list[str], output: Path | None, **options: Any
) -> Iterator["Job"]:
    if output is None:
        fix = "needs --output, a folder where the workers write their parts"
        raise typer.BadParameter(fix, param_hint="--cluster")
    require_files(sources)
    input_format, conventions, domain, table = requested.get()
    if any(domain) or any(table):
        fix = "Put them in a store with `tom-graph add`, and give that as the source."
        problem = (
            "takes no --ontology, --rules, --facts, --beliefs, --context, --columns or --decimal"
        )
        raise InputError(problem, field="--cluster", fix=fix)
    options |= {"input_format": input_format, "conventions": conventions}
    with needing_extra("cluster"):
        from tom_graph.interfaces.cluster import Job
    given = {name: value for name, value in options.items() if value is not None}
    with progress("Working on the cluster"):
        yield Job(address, sources, output, **given)
    report(f"Wrote {counted(len(list(output.iterdir())), 'part')} to {output}.")
