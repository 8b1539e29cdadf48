"""`tom-graph validate`."""

from collections.abc import Iterator
from typing import Annotated

import typer

from tom_graph.interfaces.cli.options import FormName, InputFormat, form_named
from tom_graph.interfaces.cli.sources import format_of, opened, require_files
from tom_graph.interfaces.cli.terminal import AsJson, counted, print_json_array, say
from tom_graph.values.errors import InputError


def validate(
    files: Annotated[list[str], typer.Argument(help="JSON or RDF files; - is standard input.")],
    form: Annotated[
        FormName | None, typer.Option(help="Hold JSON records to this form, not to their own.")
    ] = None,
    input_format: InputFormat = None,
    as_json: AsJson = False,
) -> None:
    """Check files strictly, and report every fault."""
    require_files(files)
    faults = [fault for file in files for fault in _faults_in(file, form, input_format)]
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


def _faults_in(file: str, form: FormName | None, input_format: str | None) -> Iterator[InputError]:
    from tom_graph.formats.validation import file_faults

    with opened(file, "Validating") as stream:
        yield from file_faults(stream, stream.name, form_named(form), format_of(file, input_format))
