"""Arguments and options that several commands share."""

from enum import StrEnum
from typing import Annotated, Literal

import typer

STANDARD_INPUT = "-"
READING = "Reading the input"
"""A heading in --help."""


class FormName(StrEnum):
    TABLE = "table"
    SCHEMA = "schema"


def form_named(form: FormName | None) -> Literal["table", "schema"] | None:
    return form.value if form else None


Source = Annotated[str, typer.Argument(help="A store or a data file; - is standard input.")]
Sources = Annotated[list[str], typer.Argument(help="A store, data files; - is standard input.")]
Scenario = Annotated[str | None, typer.Option(metavar="NAME", help="Only this scenario.")]
NewStore = Annotated[str, typer.Argument(help="The store. It is made if it does not exist.")]
IntoScenario = Annotated[
    str | None, typer.Option(metavar="NAME", help="Put the items in this scenario.")
]
At = Annotated[
    str | None, typer.Option(metavar="TIME", help="What held at this time, or at this event's id.")
]
Depth = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        min=1,
        help="How deep the minds go that events reach: 2, or 1 among more than 20 agents.",
    ),
]
Conventions = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="Read stories as tomi, hi-tom or exploretom assumes.",
        rich_help_panel=READING,
    ),
]
InputFormat = Annotated[
    str | None,
    typer.Option(
        metavar="FORMAT",
        help="json, story, turtle, trig, nquads or jsonld; by default the extension tells.",
        rich_help_panel=READING,
    ),
]
