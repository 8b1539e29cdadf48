"""What `--model` does to the files of a command."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, cast

import typer

from tom_graph import World
from tom_graph.engine.writing import raws_of
from tom_graph.formats.files import text_in
from tom_graph.formats.slack import is_slack_export
from tom_graph.interfaces.cli.options import STANDARD_INPUT
from tom_graph.interfaces.cli.sources import (
    Reading,
    open_world,
    opened,
    requested,
    require_files,
    require_store_name,
    scenario_named,
)
from tom_graph.prose.sources import SourceReader
from tom_graph.values.terms import Json
from tom_graph.world import scope_of

Model = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="A language model to read free text: provider:name, or a server's address.",
    ),
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Print what the model reads, and store nothing.")
]

_PROSE = "prose"
_PROSE_SUFFIXES = (".txt", ".md")


def items_read(world: World, files: Sequence[str], model: str, how: Reading) -> list[Json]:
    """Text is never taken for data by its first characters, since data can do what it may not."""
    input_format, conventions, _, table = how
    reader = SourceReader(scope_of(world), model)
    for file in files:
        is_text = file == STANDARD_INPUT or Path(file).suffix.lower() in _PROSE_SUFFIXES
        if is_slack_export(Path(file), input_format):
            reader.read_items(raws_of(reader.draft.scope, file, input_format))
            continue
        with opened(file, "Reading") as stream:
            if input_format == _PROSE or (is_text and input_format is None):
                text = text_in(stream.read(), stream.name)
                reader.read_text(text, stream.name, may_be_chat=input_format is None)
            else:
                scope = reader.draft.scope
                reader.read_items(raws_of(scope, stream, input_format, conventions, table=table))
    return [cast(Json, item) for _, item, _ in reader.draft.raws]


def items_for_store(
    store: str, scenario: str | None, files: Sequence[str], model: str, how: Reading
) -> list[Json]:
    """A store that does not exist is not made."""
    require_store_name(store)
    with World(store if Path(store).exists() else None, contexts=how.domain.contexts) as world:
        view = world if scenario is None else world.scenario(scenario)
        return items_read(view, files, model, how)


@contextmanager
def open_with(model: str | None, source: str, scenario: str | None) -> Iterator[World]:
    """As `open_world`, but a model reads a data file."""
    require_files([source])
    is_read = model is not None and not World.is_store(source)
    with open_world([] if is_read else [source], None if is_read else scenario) as world:
        if model is not None and is_read:
            world.add(items_read(world, [source], model, requested.get()))
            world = scenario_named(world, scenario)
        yield world
