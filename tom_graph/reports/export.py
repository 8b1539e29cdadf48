"""A world as RDF: text, a file or an rdflib dataset."""

import io
import os
import shutil
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import IO, TYPE_CHECKING, Literal

from msgspec.structs import replace

from tom_graph.engine.engine import Engine
from tom_graph.engine.scope import Scope, When
from tom_graph.engine.view import View
from tom_graph.formats.files import NQUADS, TRIG, Syntax, syntax_named, syntax_of
from tom_graph.formats.json_values import as_choice
from tom_graph.formats.rdf.dataset import (
    Lifted,
    Lifting,
    export_lifting,
    heading,
    lift_derivation,
    lift_entries,
    only_scenario,
    with_listing,
)
from tom_graph.formats.rdf.parsing import parse_quads
from tom_graph.formats.rdf.terms import dataset_of, prefixes
from tom_graph.journal.database import is_store
from tom_graph.journal.entries import Accepted, Entry
from tom_graph.journal.temporary import whole_file
from tom_graph.reasoning.derivation import Extent
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.reasoning.transcript import endings, transcript
from tom_graph.reports.bulk import Work
from tom_graph.reports.listings import extent_of, map_derivations
from tom_graph.values.declarations import TIMELESS
from tom_graph.values.errors import InputError
from tom_graph.values.names import DEFAULT_SCENARIO, EVERY_SCENARIO
from tom_graph.values.policy import Reader

if TYPE_CHECKING:
    import rdflib

Include = Literal["public", "restricted", "all"]
Target = str | os.PathLike[str] | IO[bytes]

_READERS = {
    "public": Reader(drops_stale_facts=True),
    "restricted": Reader(restricted=True, drops_stale_facts=True),
    "all": None,
}


class LeftOutWarning(UserWarning):
    """An export left out items that are not public."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self.count = count

    def __str__(self) -> str:
        items = "1 item that is" if self.count == 1 else f"{self.count:,} items that are"
        return f"The export leaves out {items} not public. Pass include='all' to keep everything."


def export(
    scope: Scope,
    path: Target | None = None,
    *,
    format: str | None = None,
    at: When | None = None,
    depth: int | None = None,
    mind: str | Sequence[str] | None = None,
    include: Include = "public",
    derived: bool = True,
    history: bool = False,
) -> str:
    if format is None and isinstance(path, str) and path.replace("-", "").isalpha():
        path, format = None, path  # export("turtle")
    syntax = _syntax(path, format)
    reader = reader_of(include)
    chain = None if mind is None else scope.chain([mind] if isinstance(mind, str) else mind)
    with scope.engine:
        exporter = scope if scope.reader else scope.for_reader(reader)
        view = exporter.snapshot(time.time())
        keys = exporter.keys(view)
        if chain is not None:
            view.reasoner(only_scenario(keys)).check_mind(chain)
        left_out = (
            count_hidden_from(scope, scope.keys(scope.view()), reader)
            if reader and not scope.reader
            else 0
        )
    lifting = export_lifting(scope.iris, syntax, keys, chain, derived)
    lifted = map_derivations(
        exporter, lifting_work(lifting, at, extent_of(depth, history=history)), view
    )
    pieces = lifting.document(parts_of(scope.engine, view, lifted, lifting, at))
    text = ""
    if path is None:
        text = b"".join(pieces).decode()
    else:
        with _opened(path) as output:
            for piece in pieces:
                output.write(piece)
    if left_out:
        warnings.warn(LeftOutWarning(left_out), stacklevel=3)
    return text


def to_rdflib(
    scope: Scope, *, at: When | None = None, depth: int | None = None, history: bool = False
) -> "rdflib.Dataset":
    nquads = io.BytesIO()
    export(scope, nquads, format=NQUADS.name, at=at, depth=depth, include="all", history=history)
    nquads.seek(0)
    names = prefixes(scope.iris, scope.scenario or DEFAULT_SCENARIO)
    return dataset_of(parse_quads(nquads, "export", NQUADS.name), names)


def count_hidden_from(scope: Scope, keys: list[str], reader: Reader) -> int:
    view, count = scope.snapshot(), 0
    for key in keys:
        count += sum(1 for _ in view.hidden_from(reader, key))
        view.release(key)
    return count


def lifting_work(lifting: Lifting, at: When | None, extent: Extent) -> Work[Lifted]:
    minds = tuple(chain for _, chain in lifting.plain or ())
    return Work(
        partial(lift_derivation, lifting=lifting), at, replace(extent, minds=minds, premises=True)
    )


def opening(view: View, lifting: Lifting) -> bytes:
    """The heading, and the declarations that hold in every scenario."""
    shared = list(transcript(view.reasoner(EVERY_SCENARIO).scenario))
    return b"".join((heading(lifting), *lift_entries(shared, lifting)))


def parts_of(
    engine: Engine,
    view: View,
    lifted: Iterable[Lifted],
    lifting: Lifting,
    at: When | None,
    continued: str | None = None,
) -> Iterator[bytes]:
    """Some derivations with their scenarios' items. Those of `continued` stand elsewhere."""
    with engine:
        first = opening(view, lifting)
    yield first
    for key, of_scenario in groupby(lifted, attrgetter("scenario")):
        with engine:
            entries = [] if key == continued else entries_to_export(view.reasoner(key), at)
            view.release(key)
        yield from with_listing(of_scenario, lifting)
        yield from lift_entries(entries, lifting)


def entries_to_export(reasoner: Reasoner, at: When | None) -> list[tuple[Entry, Accepted]]:
    """All but the records, which come with what is derived of them."""
    now = reasoner.instant(at)
    return [
        (entry, accepted)
        for entry, accepted in (*transcript(reasoner.scenario), *endings(reasoner.minds.plain))
        if at is None or entry.instant <= now or isinstance(entry.item, TIMELESS)
    ]


def reader_of(include: Include) -> Reader | None:
    """The reader who sees what an export includes; `None` is the owner."""
    return _READERS[as_choice(include, _READERS, "include")]


def _syntax(path: Target | None, format: str | None) -> Syntax:
    if format is not None:
        return syntax_named(format)
    if not isinstance(path, str | os.PathLike):
        return TRIG
    if syntax := syntax_of(os.fspath(path)):
        return syntax
    fix = "End it in .ttl, .trig, .nq or .jsonld, or give the format."
    raise InputError("does not tell the format", field="path", value=os.fspath(path), fix=fix)


@contextmanager
def _opened(target: Target) -> Iterator[IO[bytes]]:
    """A file appears whole or not at all, and the one that it replaces lasts until then."""
    if not isinstance(target, str | os.PathLike):
        yield target
        return
    path = Path(target)
    try:
        if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
            with path.open("wb") as stream:
                yield stream
            return
        if is_store(path):
            raise InputError("is a store", where=str(target), fix="Export to another file.")
        with whole_file(path.resolve()) as unfinished, unfinished.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, unfinished)
            yield stream
    except OSError as error:
        problem = f"cannot be written: {error.strerror or error}"
        raise InputError(problem, where=str(target)) from error
