"""The options that choose the words of a command's sentences."""

from typing import Annotated

import typer

from tom_graph import add_catalogues
from tom_graph.language.phrasebook import Register

Language = Annotated[str, typer.Option(metavar="TAG", help="The language of the sentences.")]
Informal = Annotated[bool, typer.Option("--informal", help="Use that register.")]
Catalogues = Annotated[
    str | None, typer.Option(metavar="FOLDER", help="A folder with more .po files.")
]


def prepare_wording(informal: bool, catalogues: str | None) -> Register:
    if catalogues:
        add_catalogues(catalogues)
    return "informal" if informal else "formal"
