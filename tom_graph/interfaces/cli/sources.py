"""From the SOURCE arguments of a command, and the options that say how to read them, to a world."""

import inspect
import io
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, cast

import typer

from tom_graph import InputError, Receipt, StoreError, UnknownNameError, World
from tom_graph.formats.files import format_by_opening, syntax_of
from tom_graph.formats.iris import DEFAULT_BASE
from tom_graph.formats.slack import is_slack_export
from tom_graph.formats.tables.reading import TableOptions
from tom_graph.formats.tables.rows import columns_in
from tom_graph.interfaces.cli.options import (
    READING_OPTIONS,
    STANDARD_INPUT,
    mind_named,
)
from tom_graph.interfaces.cli.terminal import progress
from tom_graph.journal.database import discard_if_empty
from tom_graph.journal.temporary import unwinding_if_terminated
from tom_graph.values.errors import did_you_mean
from tom_graph.values.names import clean_name, scenario_key, scenario_label

_MOST_BYTES_IN_MEMORY = 1 << 24
_DATA_SUFFIXES = (".json", ".jsonl", ".txt", ".csv", ".tsv")


class Domain(NamedTuple):
    ontology: Sequence[str] = ()
    rules: Sequence[str] = ()
    facts: Sequence[str] = ()
    beliefs: Sequence[str] = ()
    context: Sequence[str] = ()

    @property
    def contexts(self) -> dict[str, str]:
        copies = {}
        for given in self.context:
            address, _, file = given.rpartition("=")
            if not (address and file):
                fix = "Write URL=FILE."
                raise InputError("names no copy", field="--context", value=given, fix=fix)
            copies[address] = file
        return copies

    def add_to(self, world: World) -> list[Receipt]:
        receipts = [world.add_ontology(file) for file in self.ontology]
        receipts += [world.add(file, mind=mind) for file, mind in self._graphs()]
        return [*receipts, world.add_rules(self.rules)] if self.rules else receipts

    def supposed_in(self, world: World) -> World:
        for file in self.ontology:
            world = world.what_if(ontology=file)
        for file, mind in self._graphs():
            world = world.what_if(file, mind=mind)
        return world.what_if(rules=self.rules) if self.rules else world

    def _graphs(self) -> Iterator[tuple[str, list[str]]]:
        yield from ((file, []) for file in self.facts)
        for given in self.beliefs:
            mind, _, file = given.partition("=")
            if not (mind and file):
                fix = "Write AGENT=FILE."
                raise InputError("names no mind", field="--beliefs", value=given, fix=fix)
            yield file, mind_named(mind)


class Reading(NamedTuple):
    input_format: str | None
    conventions: str | None
    domain: Domain
    table: TableOptions


def table_options(columns: Sequence[str] | None, decimal: str | None) -> TableOptions:
    return TableOptions(columns_in(columns) if columns else None, decimal)


requested: ContextVar[Reading] = ContextVar("reading")
"""That of the running command, for `open_world`."""


def with_reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """A command that reads a SOURCE gains the options; any other is left as it is."""
    signature = inspect.signature(command)
    if signature.parameters.keys().isdisjoint(("source", "sources")):
        return command

    @wraps(command)
    def extended(**arguments: Any) -> Any:
        domain = Domain(*(arguments.pop(name) or () for name in Domain._fields))
        input_format, conventions = arguments.pop("input_format"), arguments.pop("conventions")
        table = table_options(arguments.pop("columns"), arguments.pop("decimal"))
        if "sources" in arguments and not arguments["sources"]:
            if not (domain.facts or domain.beliefs or domain.ontology):
                raise typer.BadParameter("name a store or a data file", param_hint="SOURCES")
            arguments["sources"] = []
        token = requested.set(Reading(input_format, conventions, domain, table))
        try:
            return command(**arguments)
        finally:
            requested.reset(token)

    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in READING_OPTIONS.items()
    ]
    # The options may bring all the data.
    own = (
        p.replace(default=None) if p.name == "sources" else p for p in signature.parameters.values()
    )
    parameters = [*own, *added]
    extended.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    extended.__annotations__ = command.__annotations__ | READING_OPTIONS
    return extended


@contextmanager
def open_world(
    sources: Sequence[str],
    scenario: str | None = None,
    *,
    base: str = DEFAULT_BASE,
) -> Iterator[World]:
    """The world of a store, of data files, or of a store as if the files were added to it.

    No store is ever made or added to here.
    """
    require_files(sources)
    store = next((name for name in sources if World.is_store(name)), None)
    files = [name for name in sources if name != store]
    size = sum(Path(name).stat().st_size for name in files if name != STANDARD_INPUT)
    scratch = size > _MOST_BYTES_IN_MEMORY
    input_format, conventions, domain, table = requested.get()
    with (
        unwinding_if_terminated(),
        World(
            store, create=store is None, scratch=scratch, base=base, contexts=domain.contexts
        ) as world,
    ):
        if store is None:
            domain.add_to(world)
            add_files(world, files, input_format, conventions, table)
        elif files and (input_format or conventions or STANDARD_INPUT in files):
            fix = "Use `tom-graph add` for them first."
            raise InputError("only plain files can be read beside a store", where=store, fix=fix)
        else:
            world = domain.supposed_in(world)
            for file in files:
                world = world.what_if(file, **table._asdict())
        yield scenario_named(world, scenario)


def open_store(path: str) -> World:
    """A store that exists, to be written to."""
    require_files([path])
    if not World.is_store(path):
        raise StoreError(f"{path} is not a store. Make one with `tom-graph add STORE {path}`.")
    return World(path, create=False)


@contextmanager
def adding_to(path: str, contexts: dict[str, str] | None = None) -> Iterator[World]:
    """One batch in a store. If it fails, a store that was made for it goes again."""
    require_store_name(path)
    is_new = not Path(path).exists()
    with unwinding_if_terminated():
        try:
            with World(path, contexts=contexts) as world, world.batch():
                yield world
        except BaseException:
            if is_new:
                discard_if_empty(Path(path))
            raise


def require_store_name(path: str) -> None:
    """A data file where the store belongs means that the store was left out, or came last."""
    is_data = Path(path).suffix.lower() in _DATA_SUFFIXES or syntax_of(path)
    if path == STANDARD_INPUT or (is_data and not World.is_store(path)):
        fix = "The store comes first, under a name such as game.tom."
        raise InputError("is not a store", where=path, fix=fix)


def add_files(
    world: World,
    files: Sequence[str],
    input_format: str | None,
    conventions: str | None,
    table: TableOptions,
    mind: Sequence[str] | None = None,
) -> list[Receipt]:
    """Add all of them or none."""
    receipts = []
    with world.batch():
        for file in files:
            format = format_of(file, input_format)
            if is_slack_export(Path(file), format):
                receipts.append(world.add(file, format=format))
                continue
            with opened(file, "Reading") as stream:
                receipts.append(
                    world.add(
                        stream, format=format, conventions=conventions, mind=mind, **table._asdict()
                    )
                )
    return receipts


@contextmanager
def opened(file: str, doing: str) -> Iterator[BinaryIO]:
    """A data file or standard input, under a progress bar."""
    if file == STANDARD_INPUT:
        with progress(f"{doing} standard input"):
            yield sys.stdin.buffer
        return
    if World.is_store(file):
        fix = "Name one store at most. `tom-graph export` gives a store's data."
        raise InputError("is a store, not a data file", where=file, fix=fix)
    with (
        progress(f"{doing} {file}", Path(file).stat().st_size or None) as advance,
        _CountedFile(file, advance) as stream,
    ):
        yield stream


class _CountedFile(io.BufferedReader):
    def __init__(self, path: str, advance: Callable[[int], None]) -> None:
        super().__init__(io.FileIO(path))
        self._advance = advance

    def read(self, size: int | None = -1, /) -> bytes:
        block = super().read(size)
        self._advance(len(block))
        return block


def format_of(file: str, input_format: str | None) -> str | None:
    """The format to read a file in; `None` leaves that to its extension."""
    if input_format or file != STANDARD_INPUT:
        return input_format
    return format_by_opening(cast(io.BufferedReader, sys.stdin.buffer).peek())


def require_files(names: Sequence[str]) -> None:
    for name in names:
        path = Path(name)
        if name != STANDARD_INPUT and not path.exists():
            neighbours = (neighbour.name for neighbour in path.parent.glob("*"))
            fix = did_you_mean(path.name, neighbours) or "Check the path."
            raise InputError("there is no such file or store", where=name, fix=fix)
        if name != STANDARD_INPUT and path.is_dir() and not is_slack_export(path, None):
            raise InputError("is a folder", where=name, fix="Name the files in it.")


def only_scenario(world: World) -> World:
    """The scenario that a question is about: the only one there is, else the default one."""
    views = world.scenarios()
    if len(views) > 1 and all(view.name or view.instance for view in views):
        fix = f"Choose one, such as --scenario {_label_of(views[0])}."
        raise InputError(f"there are {len(views):,} scenarios", fix=fix)
    return views[0] if len(views) == 1 else world


def _label_of(view: World) -> str:
    return scenario_label(scenario_key(view.name, view.instance))


def scenario_named(world: World, name: str | None) -> World:
    """The view that --scenario asks for."""
    if name is None:
        return world
    name = clean_name(name, "--scenario")
    views = {_label_of(view): view for view in world.scenarios()}
    if name in views:
        return views[name]
    fix = did_you_mean(name, views) or f"The first are: {', '.join(list(views)[:5]) or 'none'}."
    raise UnknownNameError("there is no such scenario", field="--scenario", value=name, fix=fix)
