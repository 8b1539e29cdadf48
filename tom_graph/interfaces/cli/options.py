"""Arguments and options that several commands share."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Literal

import typer

from tom_graph import add_catalogues
from tom_graph.language.phrasebook import Register

STANDARD_INPUT = "-"
READING = "Reading the input"
"""A heading in --help."""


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
        help="How deep the minds go that events reach (default: 2).",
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
        help="json, story, csv, turtle, trig, nquads or jsonld; else the extension tells.",
        rich_help_panel=READING,
    ),
]
ColumnNames = Annotated[
    list[str] | None,
    typer.Option(
        "--columns",
        metavar="HEADING=FIELD",
        help="What a table's heading stands for: Nurse=entity. With no field, it is dropped.",
        rich_help_panel=READING,
    ),
]
DecimalMark = Annotated[
    str | None,
    typer.Option(
        metavar="MARK", help="A table's decimal mark, a point or a comma.", rich_help_panel=READING
    ),
]

Language = Annotated[str, typer.Option(metavar="TAG", help="The language of the sentences.")]
Informal = Annotated[bool, typer.Option("--informal", help="Use that register.")]
Catalogues = Annotated[
    str | None, typer.Option(metavar="FOLDER", help="A folder with more .po files.")
]

Ontologies = Annotated[
    list[str] | None,
    typer.Option(
        "--ontology",
        metavar="FILE",
        help="An OWL or RDFS file; may be repeated.",
        rich_help_panel=READING,
    ),
]
Rules = Annotated[
    list[str] | None,
    typer.Option(
        "--rules",
        metavar="PATH",
        help="A SPARQL CONSTRUCT file, or a folder of them.",
        rich_help_panel=READING,
    ),
]
_Facts = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FILE", help="An RDF file of plain triples, as facts.", rich_help_panel=READING
    ),
]
_Beliefs = Annotated[
    list[str] | None,
    typer.Option(
        metavar="MIND=FILE",
        help="The same, as a mind's beliefs: lois=a.ttl, or anne,sally=a.ttl.",
        rich_help_panel=READING,
    ),
]
ContextFiles = Annotated[
    list[str] | None,
    typer.Option(
        "--context",
        metavar="URL=FILE",
        help="A local copy of a JSON-LD context, which is never fetched.",
        rich_help_panel=READING,
    ),
]
READING_OPTIONS = {
    "input_format": InputFormat,
    "conventions": Conventions,
    "columns": ColumnNames,
    "decimal": DecimalMark,
    "ontology": Ontologies,
    "rules": Rules,
    "facts": _Facts,
    "beliefs": _Beliefs,
    "context": ContextFiles,
}


class FormName(StrEnum):
    TABLE = "table"
    SCHEMA = "schema"


def form_named(form: FormName | None) -> Literal["table", "schema"] | None:
    return form.value if form else None


def prepare_wording(informal: bool, catalogues: str | None) -> Register:
    if catalogues:
        add_catalogues(catalogues)
    return "informal" if informal else "formal"


def mind_named(agents: str) -> list[str]:
    return [] if agents == "reality" else [agent.strip() for agent in agents.split(",")]


def chain_given(words: Sequence[str]) -> list[str]:
    """A mind as one word, `anne,sally`, or as one word an agent."""
    return mind_named(words[0]) if len(words) == 1 else list(words)
