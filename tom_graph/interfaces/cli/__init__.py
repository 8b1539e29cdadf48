"""The `tom-graph` command. Each module in `_MODULES` has a Typer named `commands`."""

import io
import sys
from importlib import import_module
from typing import Annotated

import typer

from tom_graph.interfaces.cli.domain import with_domain_options
from tom_graph.interfaces.cli.terminal import report
from tom_graph.values.errors import TomGraphError

_MODULES = (
    "reason",
    "ask",
    "why",
    "add",
    "conflicts",
    "breaches",
    "foresight",
    "mpai",
    "stats",
    "rdf",
    "publish",
    "validate",
    "store",
    "serving",
    # One line a module, in the order of --help.
)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for _name in _MODULES:
    _commands = import_module(f"{__name__}.{_name}").commands
    for _command in _commands.registered_commands:
        _command.callback = with_domain_options(_command.callback)
    app.add_typer(_commands)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"tom-graph {version('tom-graph')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Who knows what, who is wrong, and why."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="tom-graph")
    except TomGraphError as error:
        report(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        report(
            f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}"
        )
        sys.exit(1)
