"""Commands that use the graph: `export`, `query` and `publish`."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from enum import StrEnum
from hashlib import sha256
from pathlib import Path
from typing import Annotated

import typer

from tom_graph import InputError, World
from tom_graph.formats.files import text_in
from tom_graph.formats.iris import DEFAULT_BASE
from tom_graph.formats.rdf.terms import compact
from tom_graph.interfaces.cli.cluster import Cluster, PartitionBytes, cluster_job
from tom_graph.interfaces.cli.options import (
    STANDARD_INPUT,
    At,
    Depth,
    Scenario,
    Source,
    Sources,
    chain_given,
)
from tom_graph.interfaces.cli.sources import open_world
from tom_graph.interfaces.cli.terminal import (
    AsCsv,
    AsJson,
    counted,
    print_json,
    print_serialised,
    print_table,
    progress,
    report,
    require_one_output,
    say,
)
from tom_graph.reasoning.sparql.pool import DEFAULT_SECONDS
from tom_graph.reports.export import LeftOutWarning
from tom_graph.sparql.querying import saved_queries
from tom_graph.sparql.results import REQUEST_BYTES, RETRIES, Cell, Iri, Results
from tom_graph.values.meaning import value_text

_DEPTHS = "SELECT DISTINCT ?depth { ?scenario tom:eventDepth ?depth } ORDER BY ?depth"


Base = Annotated[
    str, typer.Option(metavar="IRI", help="Where the IRIs begin. Give each world its own.")
]


class Include(StrEnum):
    PUBLIC = "public"
    RESTRICTED = "restricted"
    ALL = "all"


History = Annotated[
    bool, typer.Option("--history", help="Also the beliefs and facts that have ended.")
]


def export(
    sources: Sources,
    format: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help="turtle, trig, jsonld, nquads, ntriples or rdfxml (by --output, else trig).",
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="PATH", help="Write this file.")
    ] = None,
    mind: Annotated[
        list[str] | None,
        typer.Option(
            metavar="MIND", help="Give plain triples of this mind alone: lois, or anne,sally."
        ),
    ] = None,
    include: Annotated[Include, typer.Option(help="Which items, by access.")] = Include.PUBLIC,
    derived: Annotated[
        bool, typer.Option(help="With the statuses and conflicts that the rule files conclude.")
    ] = True,
    history: History = False,
    base: Base = DEFAULT_BASE,
    scenario: Scenario = None,
    at: At = None,
    depth: Depth = None,
    cluster: Cluster = None,
    partition_bytes: PartitionBytes = None,
) -> None:
    """Write RDF, with one named graph a mind."""
    chain = chain_given(mind) if mind else None
    if output and output.exists() and any(map(output.samefile, filter(os.path.exists, sources))):
        raise InputError("is also the source", where=str(output), fix="Export to another file.")
    if cluster is not None:
        given = {"--base": base != DEFAULT_BASE, "--no-derived": not derived, "--history": history}
        for option in filter(given.get, given):
            raise typer.BadParameter("does not go with --cluster", param_hint=option)
        extent = {"scenario": scenario, "at": at, "depth": depth}
        with (
            _reporting_left_out(),
            cluster_job(cluster, sources, output, partition_bytes=partition_bytes, **extent) as job,
        ):
            job.export(format, mind=chain, include=include.value)
        return
    with (
        _reporting_left_out(),
        open_world(sources, scenario, base=base) as world,
        progress("Exporting") if output else nullcontext(),
    ):
        world.export(
            output or sys.stdout.buffer,
            format=format,
            at=at,
            depth=depth,
            mind=chain,
            include=include.value,
            derived=derived,
            history=history,
        )


@contextmanager
def _reporting_left_out() -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", LeftOutWarning)
        yield
    for warning in caught:
        if isinstance(warning.message, LeftOutWarning):
            items = counted(warning.message.count, "non-public item")
            report(f"Left out {items}. --include all keeps everything.")


def _list_saved(wanted: bool) -> None:
    if wanted:
        rows = [(name, saved.question) for name, saved in saved_queries().items()]
        print_table(["Name", "Question"], rows)
        raise typer.Exit


def query(
    source: Source,
    sparql: Annotated[
        str, typer.Argument(help="A query, a saved one's name, or a .rq file; - is standard input.")
    ],
    format: Annotated[
        str | None,
        typer.Option(metavar="FORMAT", help="json, xml, csv or tsv; for CONSTRUCT, an RDF format."),
    ] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    scenario: Scenario = None,
    at: At = None,
    depth: Depth = None,
    history: History = False,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="Stop the query after this many seconds.")
    ] = DEFAULT_SECONDS,
    saved: Annotated[
        bool,
        typer.Option(
            "--saved", callback=_list_saved, is_eager=True, help="List the saved queries."
        ),
    ] = False,
) -> None:
    """Run a SPARQL query."""
    require_one_output(as_csv, as_json or format)
    text = _query_text(sparql, source)
    with open_world([source], scenario) as world:
        with progress("Querying"):
            results = world.query(text, at=at, depth=depth, history=history, timeout=timeout)
        if as_json and not format:
            format = "jsonld" if results.form == "graph" else "json"
        if format or as_csv or results.form == "graph":
            print_serialised(results.serialize("csv" if as_csv else format))
        elif results.form == "boolean":
            say(value_text(bool(results)))
        else:
            _print_rows(results, world.query(_DEPTHS, at=at, depth=depth, history=history))
            if not results and "{" in text and "GRAPH" not in text.upper():
                report("Beliefs are in named graphs: write GRAPH ?mind { ... }.")


def _print_rows(results: Results, stated: Results) -> None:
    if results:
        print_table(results.variables, ([_shown(cell, results) for cell in row] for row in results))
    depths = " or ".join(str(row["depth"]) for row in stated)
    followed = f" Events were followed to depth {depths}." if depths else ""
    report(f"{counted(len(results), 'row')}.{followed}")


def _query_text(argument: str, source: str) -> str:
    if argument == source == STANDARD_INPUT:
        raise InputError("the data and the query cannot both come from standard input")
    if argument == STANDARD_INPUT:
        content = sys.stdin.buffer.read()
    elif argument.endswith((".rq", ".sparql")) and "{" not in argument:
        content = Path(argument).read_bytes()
    else:
        return argument
    return text_in(content, argument)


def _shown(cell: Cell, results: Results) -> str:
    if isinstance(cell, Iri):
        return compact(cell, results.prefixes)
    return "" if cell is None else value_text(cell)


def publish(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE... URL", help="A store or data files, and a SPARQL update endpoint."
        ),
    ],
    query_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The query endpoint, if URL does not tell it.")
    ] = None,
    user: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            envvar="TOM_GRAPH_PUBLISH_USER",
            help="Log in with TOM_GRAPH_PUBLISH_PASSWORD, or else ask for the password."
            " A bearer token goes in TOM_GRAPH_PUBLISH_TOKEN.",
        ),
    ] = None,
    include: Annotated[Include, typer.Option(help="Which items, by access.")] = Include.PUBLIC,
    base: Base = DEFAULT_BASE,
    scenario: Scenario = None,
    at: At = None,
    depth: Depth = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Remove what another world put under this base.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count the changes.")] = False,
    retries: Annotated[int, typer.Option(metavar="N", min=0, help="For each request.")] = RETRIES,
    request_bytes: Annotated[
        int, typer.Option(metavar="N", min=1, help="The largest update.")
    ] = REQUEST_BYTES,
    as_json: AsJson = False,
) -> None:
    """Load a triple store, or bring it up to date."""
    urls = [argument for argument in sources if "://" in argument]
    sources = [argument for argument in sources if argument not in urls]
    if len(urls) != 1 or not sources:
        fix = "For example: tom-graph publish game.tom http://localhost:7878/update"
        raise InputError("give a source and one URL", fix=fix)
    auth = (user, _password()) if user else None
    with _reporting_left_out(), open_world(sources, scenario) as world, progress("Publishing"):
        done = world.publish(
            urls[0],
            query_url=query_url,
            auth=auth,
            token=os.environ.get("TOM_GRAPH_PUBLISH_TOKEN") or None,
            include=include.value,
            at=at,
            depth=depth,
            base=base,
            source=_identity_of(sources),
            replace=replace,
            dry_run=dry_run,
            retries=retries,
            request_bytes=request_bytes,
        )
    if as_json:
        print_json(done)
    elif not (done.added or done.removed):
        say("The store is up to date.")
    elif dry_run:
        say(f"This would add {counted(done.added, 'quad')} and remove {done.removed:,}.")
    else:
        say(f"Added {counted(done.added, 'quad')} and removed {done.removed:,}.")


def _identity_of(sources: list[str]) -> str | None:
    """Data files make a new world for each run, so their paths have to tell which it is."""
    if STANDARD_INPUT in sources or any(map(World.is_store, sources)):
        return None
    return sha256(b"\0".join(sorted(bytes(Path(name).resolve()) for name in sources))).hexdigest()


def _password() -> str:
    """No option takes it, because any user of a machine can read its command lines."""
    password = os.environ.get("TOM_GRAPH_PUBLISH_PASSWORD")
    return typer.prompt("Password", hide_input=True, err=True) if password is None else password
