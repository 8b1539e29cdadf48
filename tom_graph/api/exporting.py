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

from tom_graph.api.bulk import Work
from tom_graph.api.handle import When
from tom_graph.api.reporting import Reporting, extent_of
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
from tom_graph.formats.rdf.rdflib_graphs import dataset_of
from tom_graph.formats.rdf.syntaxes import NQUADS, TRIG, Syntax, syntax_named, syntax_of
from tom_graph.formats.rdf.terms import prefixes
from tom_graph.journal.database import is_store
from tom_graph.reasoning.derivation import Extent
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.reasoning.transcript import transcript
from tom_graph.reasoning.view import View
from tom_graph.values.domain import EVERY_SCENARIO, TIMELESS
from tom_graph.values.entries import Accepted, Entry
from tom_graph.values.errors import InputError
from tom_graph.values.names import DEFAULT_SCENARIO, chain_of
from tom_graph.values.policy import Reader

if TYPE_CHECKING:
    import rdflib

Include = Literal["public", "restricted", "all"]
Target = str | os.PathLike[str] | IO[bytes]

_READERS = {"public": Reader(), "restricted": Reader(restricted=True), "all": None}


class LeftOutWarning(UserWarning):
    """An export left out items that are not public."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self.count = count

    def __str__(self) -> str:
        items = "1 item that is" if self.count == 1 else f"{self.count:,} items that are"
        return f"The export leaves out {items} not public. Pass include='all' to keep everything."


class Exporting(Reporting):
    def export(
        self,
        path: Target | None = None,
        *,
        format: str | None = None,
        at: When | None = None,
        depth: int | None = None,
        mind: str | Sequence[str] | None = None,
        include: Include = "public",
    ) -> str:
        """The world as RDF text. Given a path or a binary stream, it streams there and returns "".

        `format` is trig (the default, unless the path's suffix tells), turtle, nquads or jsonld.
        With `mind`, the only plain triples are that mind's. The owner's export holds public items
        unless `include` says more, and a `LeftOutWarning` counts the rest. A reader's holds what
        that reader may see.
        """
        if format is None and isinstance(path, str) and path.replace("-", "").isalpha():
            path, format = None, path  # export("turtle")
        syntax = _syntax(path, format)
        reader = reader_of(include)
        chain = None if mind is None else chain_of([mind] if isinstance(mind, str) else mind)
        with self._engine:
            exporter = self if self._reader else self._with_reader(reader)
            view = exporter._snapshot(time.time())
            keys = exporter._keys(view)
            if chain is not None:
                view.reasoner(only_scenario(keys)).check_mind(chain)
            left_out = self._count_hidden_from(reader) if reader and not self._reader else 0
        lifting = export_lifting(self._iris, syntax, keys, chain)
        pieces = exporter._document(view, lifting, at, depth)
        text = ""
        if path is None:
            text = b"".join(pieces).decode()
        else:
            with _opened(path) as output:
                for piece in pieces:
                    output.write(piece)
        if left_out:
            warnings.warn(LeftOutWarning(left_out), stacklevel=2)
        return text

    def to_rdflib(self, *, at: When | None = None, depth: int | None = None) -> "rdflib.Dataset":
        """All that the caller may see, with one named graph a mind."""
        nquads = io.BytesIO()
        self.export(nquads, format=NQUADS.name, at=at, depth=depth, include="all")
        nquads.seek(0)
        names = prefixes(self._iris, self._scenario or DEFAULT_SCENARIO)
        return dataset_of(parse_quads(nquads, "export", NQUADS.name), names)

    def _count_hidden_from(self, reader: Reader) -> int:
        view, count = self._snapshot(), 0
        for key in self._keys(view):
            count += view.count_hidden_from(reader, key)
            view.release(key)
        return count

    def _document(
        self, view: View, lifting: Lifting, at: When | None, depth: int | None
    ) -> Iterator[bytes]:
        return lifting.document(self._parts(view, lifting, at, depth))

    def _parts(
        self, view: View, lifting: Lifting, at: When | None, depth: int | None
    ) -> Iterator[bytes]:
        yield self._opening(view, lifting)
        minds = [chain for _, chain in lifting.plain or ()]
        lifted = self._lifted(view, lifting, at, extent_of(depth, minds))
        for key, parts in groupby(lifted, attrgetter("scenario")):
            yield from self._scenario_parts(view, key, parts, lifting, at)

    def _opening(self, view: View, lifting: Lifting) -> bytes:
        """The heading, and the declarations that hold in every scenario."""
        with self._engine:
            shared = list(transcript(view.reasoner(EVERY_SCENARIO).scenario))
        return b"".join((heading(lifting), *lift_entries(shared, lifting)))

    def _lifted(
        self, view: View, lifting: Lifting, at: When | None, extent: Extent
    ) -> Iterator[Lifted]:
        return self._map(Work(partial(lift_derivation, lifting=lifting), at, extent), view)

    def _scenario_parts(
        self,
        view: View,
        key: str,
        lifted: Iterable[Lifted],
        lifting: Lifting,
        at: When | None,
    ) -> Iterator[bytes]:
        with self._engine:
            entries = entries_to_export(view.reasoner(key), at)
            view.release(key)
        yield from with_listing(lifted, lifting)
        yield from lift_entries(entries, lifting)


def entries_to_export(reasoner: Reasoner, at: When | None) -> list[tuple[Entry, Accepted]]:
    """All but the records, which come with what is derived of them."""
    now = reasoner.instant(at)
    return [
        (entry, accepted)
        for entry, accepted in transcript(reasoner.scenario)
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
        path = path.resolve()
        unfinished = path.with_name(f".{os.urandom(6).hex()}.partial")
        try:
            with unfinished.open("xb") as stream:
                if path.exists():
                    shutil.copymode(path, unfinished)
                yield stream
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        problem = f"cannot be written: {error.strerror or error}"
        raise InputError(problem, where=str(target)) from error
