"""`tom-graph validate`."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from tom_graph.interfaces.cli.options import STANDARD_INPUT, FormName, form_named
from tom_graph.interfaces.cli.terminal import AsJson, counted, print_json_array, progress, say
from tom_graph.values.errors import InputError

commands = typer.Typer()


@commands.command()
def validate(
    files: Annotated[list[str], typer.Argument(help="JSON or RDF files; - is standard input.")],
    form: Annotated[
        FormName | None, typer.Option(help="Hold JSON records to this form, not to their own.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check files strictly, and report every fault."""
    with progress("Validating"):
        faults = [fault for file in files for fault in _faults_in(file, form)]
    if as_json:
        print_json_array(
            {"where": fault.where, "field": fault.field, "message": str(fault)} for fault in faults
        )
    elif faults:
        say(*faults, f"{counted(len(faults), 'fault')}.")
    else:
        say(f"Valid: {', '.join(files)}")
    if faults:
        raise typer.Exit(1)


def _faults_in(file: str, form: FormName | None) -> Iterator[InputError]:
    from tom_graph.formats.validation import file_faults

    is_piped = file == STANDARD_INPUT
    with nullcontext(sys.stdin.buffer) if is_piped else Path(file).open("rb") as stream:
        yield from file_faults(stream, "standard input" if is_piped else file, form_named(form))
