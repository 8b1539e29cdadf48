"""`tom-graph add`."""

from typing import Annotated

import typer

from tom_graph import World
from tom_graph.interfaces.cli.options import Conventions, InputFormat
from tom_graph.interfaces.cli.sources import add_files, require_files
from tom_graph.interfaces.cli.terminal import AsJson, counted, print_json, say

commands = typer.Typer()


@commands.command()
def add(
    store: Annotated[str, typer.Argument(help="The store. It is made if it does not exist.")],
    files: Annotated[list[str], typer.Argument(help="Data files; - is standard input.")],
    scenario: Annotated[str | None, typer.Option(help="Put the items in this scenario.")] = None,
    input_format: InputFormat = None,
    conventions: Conventions = None,
    as_json: AsJson = False,
) -> None:
    """Add files to a store: all of them, or nothing."""
    require_files(files)
    with World(store) as world:
        view = world if scenario is None else world.scenario(scenario)
        receipts = add_files(view, files, input_format, conventions)
    ids = [id for receipt in receipts for id in receipt.ids]
    added = sum(receipt.added for receipt in receipts)
    if as_json:
        print_json({"added": added, "position": receipts[-1].position, "ids": ids})
    else:
        repeats = f"; it held {len(ids) - added:,} already" if len(ids) > added else ""
        say(f"Added {counted(added, 'item')} to {store}{repeats}.")
