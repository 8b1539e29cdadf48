"""The `tom-graph` command."""

import gc
import io
import os
import sys
from pkgutil import resolve_name
from typing import Annotated

import typer

from tom_graph.interfaces.cli.sources import with_reading_options
from tom_graph.interfaces.cli.terminal import report
from tom_graph.values.errors import TomGraphError

_HEADINGS = {
    "Ask": {
        "reason": "listings:reason",
        "ask": "questions:ask",
        "holds": "questions:holds",
        "why": "questions:why",
        "conflicts": "listings:conflicts",
        "breaches": "listings:breaches",
        "recall": "questions:recall",
        "briefing": "questions:briefing",
        "state": "questions:state",
        "stats": "listings:stats",
    },
    "Look ahead": {
        "predict": "foresight:predict",
        "goals": "goals:goals",
        "places": "goals:places",
        "plan": "foresight:plan",
        "misunderstandings": "foresight:misunderstandings",
        "directives": "foresight:directives",
        "check": "foresight:check",
        "respond": "questions:respond",
    },
    "Keep a store": {
        "add": "store:add",
        "add-mpai": "store:add_mpai",
        "validate": "store:validate",
        "changes": "store:changes",
        "audit": "store:audit",
        "backup": "store:backup",
        "withdraw": "store:withdraw",
        "forget": "store:forget",
    },
    "Use the graph": {
        "query": "rdf:query",
        "export": "rdf:export",
        "publish": "rdf:publish",
    },
    "Serve": {
        "serve": "serving:serve",
        "mcp": "serving:mcp",
        "token": "serving:token",
    },
}
COMMANDS = {
    name: (heading, place) for heading, group in _HEADINGS.items() for name, place in group.items()
}
"""Each command's heading in --help, and where its function stands in this package."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    gc.freeze()  # What was imported never becomes garbage, so no collection need walk it.
    try:
        try:
            _application(sys.argv[1:2])(prog_name="tom-graph")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        # The reader has had enough, as `head` does. Python would flush again, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    except TomGraphError as error:
        report(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        report(
            f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}"
        )
        sys.exit(1)


def _application(words: list[str]) -> typer.Typer:
    """With only the command that is named, which starts sooner; else with all of them."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_options)
    for name in COMMANDS.keys() & words or COMMANDS:
        heading, place = COMMANDS[name]
        command = resolve_name(f"{__name__}.{place}")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=heading)
        else:
            app.command(name, rich_help_panel=heading)(with_reading_options(command))
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"tom-graph {version('tom-graph')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Who knows what, who is wrong, and why."""
