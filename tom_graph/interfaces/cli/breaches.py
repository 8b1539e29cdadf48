"""`tom-graph breaches`."""

from typing import Annotated

import typer

from tom_graph.interfaces.cli.options import At, Depth, Scenario, Sources
from tom_graph.interfaces.cli.sources import open_world
from tom_graph.interfaces.cli.tables import print_table
from tom_graph.interfaces.cli.terminal import AsJson, counted, print_json_array, say
from tom_graph.values.names import mind_label


def breaches(
    sources: Sources,
    shapes: Annotated[
        str | None, typer.Option(metavar="FILE", help="A SHACL file, besides the store's.")
    ] = None,
    at: At = None,
    depth: Depth = None,
    scenario: Scenario = None,
    as_json: AsJson = False,
) -> None:
    """Check reality and each mind against your SHACL shapes."""
    with open_world(sources, scenario) as world:
        found = world.breaches(shapes, at=at, depth=depth)
    if as_json:
        print_json_array(found)
        return
    if found:
        rows = [(mind_label(b.mind), b.subject, b.severity, b.message) for b in found]
        print_table(["Mind", "Subject", "Severity", "Message"], rows)
    say(f"{counted(len(found), 'misfit')}.")
