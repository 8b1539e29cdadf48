"""`tom-graph conflicts`."""

from collections.abc import Sequence
from typing import Annotated

import msgspec
import typer

from tom_graph import Conflict, ConflictKind, ConflictStatus, InputError
from tom_graph.interfaces.cli.options import At, Depth, Scenario, Sources
from tom_graph.interfaces.cli.sources import open_store, open_world, scenario_named
from tom_graph.interfaces.cli.tables import print_table
from tom_graph.interfaces.cli.terminal import (
    AsJson,
    counted,
    print_json_array,
    progress,
    say,
)
from tom_graph.values.names import scenario_label
from tom_graph.values.terms import Json


def conflicts(
    sources: Sources,
    kind: Annotated[
        ConflictKind | None,
        typer.Option(metavar="KIND", help=f"Only one of: {', '.join(ConflictKind)}."),
    ] = None,
    status: Annotated[
        ConflictStatus | None,
        typer.Option(metavar="STATUS", help=f"Only one of: {', '.join(ConflictStatus)}."),
    ] = None,
    review: Annotated[
        str | None, typer.Option(metavar="ID", help="Put this conflict under review.")
    ] = None,
    resolve: Annotated[
        str | None, typer.Option(metavar="ID", help="Mark this conflict as resolved.")
    ] = None,
    note: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A note for --review or --resolve.")
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who reviews or resolves it.")
    ] = None,
    at: At = None,
    depth: Depth = None,
    scenario: Scenario = None,
    as_json: AsJson = False,
) -> None:
    """List conflicts, or review or resolve one in a store."""
    if id := review or resolve:
        if len(sources) > 1 or (review and resolve):
            raise InputError("Give one store, and either --review or --resolve.")
        verdict = ConflictStatus.UNDER_REVIEW if review else ConflictStatus.RESOLVED
        with open_store(sources[0]) as store:
            world = scenario_named(store, scenario)
            world.review(id, note, status=verdict, by=by)
            found = [conflict for conflict in world.conflicts() if conflict.id == id]
    elif note or by:
        raise InputError("--note and --by need --review ID or --resolve ID.")
    else:
        with (
            open_world(sources, scenario) as world,
            progress("Reasoning"),
        ):
            found = world.conflicts(kind, status, at=at, depth=depth)
    if as_json:
        print_json_array(map(_json_of, found))
        return
    if found:
        print_conflicts(found)
    say(f"{counted(len(found), 'conflict')}.")


def print_conflicts(found: Sequence[Conflict]) -> None:
    columns = ["Conflict", "Kind", "Status", "Note"]
    rows = [[conflict.id, conflict.kind, conflict.status, conflict.note] for conflict in found]
    if len({conflict.scenario for conflict in found}) > 1:
        columns.insert(0, "Scenario")
        for row, conflict in zip(rows, found, strict=True):
            row.insert(0, scenario_label(conflict.scenario))
    print_table(columns, rows)


def _json_of(conflict: Conflict) -> Json:
    fields = msgspec.structs.asdict(conflict)
    return fields | {"scenario": scenario_label(conflict.scenario), "note": conflict.note}
