"""`tom-graph publish`."""

import os
from typing import Annotated

import typer

from tom_graph import InputError
from tom_graph.formats.iris import DEFAULT_BASE
from tom_graph.interfaces.cli.options import At, Depth, Scenario
from tom_graph.interfaces.cli.rdf import Base, Include, reporting_left_out
from tom_graph.interfaces.cli.sources import open_world
from tom_graph.interfaces.cli.terminal import AsJson, counted, print_json, progress, say
from tom_graph.sparql.results import REQUEST_BYTES, RETRIES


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
    with reporting_left_out(), open_world(sources, scenario) as world, progress("Publishing"):
        done = world.publish(
            urls[0],
            query_url=query_url,
            auth=auth,
            token=os.environ.get("TOM_GRAPH_PUBLISH_TOKEN") or None,
            include=include.value,
            at=at,
            depth=depth,
            base=base,
            dry_run=dry_run,
            retries=retries,
            request_bytes=request_bytes,
        )
    if as_json:
        print_json(done)
    elif not done.requests:
        say("The store is up to date.")
    elif dry_run:
        say(f"This would add {counted(done.added, 'quad')} and remove {done.removed:,}.")
    else:
        say(f"Added {counted(done.added, 'quad')} and removed {done.removed:,}.")


def _password() -> str:
    """No option takes it, because any user of a machine can read its command lines."""
    password = os.environ.get("TOM_GRAPH_PUBLISH_PASSWORD")
    return typer.prompt("Password", hide_input=True, err=True) if password is None else password
