"""Arguments and options that several commands share."""

from enum import StrEnum
from typing import Annotated, Literal

import typer

STANDARD_INPUT = "-"


class FormName(StrEnum):
    TABLE = "table"
    SCHEMA = "schema"


def form_named(form: FormName | None) -> Literal["table", "schema"] | None:
    return form.value if form else None


Source = Annotated[str, typer.Argument(help="A store or a data file; - is standard input.")]
Sources = Annotated[list[str], typer.Argument(help="A store, data files; - is standard input.")]
Scenario = Annotated[str | None, typer.Option(help="Only this scenario.")]
At = Annotated[str | None, typer.Option(help="What held at this time, or at this event's id.")]
Depth = Annotated[
    int | None, typer.Option(min=1, help="How deep the minds go that events reach (default: 2).")
]
Conventions = Annotated[
    str | None, typer.Option(help="Read stories as tomi, hi-tom or exploretom assumes.")
]
InputFormat = Annotated[
    str | None, typer.Option(help="json, story, turtle, trig, nquads or jsonld, whatever the name.")
]
