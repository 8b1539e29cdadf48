"""From whatever `add` is given to checked items, each with its place in the input."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Protocol, TypeAlias, cast

from msgspec.structs import replace

from tom_graph.engine.engine import Located
from tom_graph.engine.scope import Scope
from tom_graph.formats.chats import is_transcript, read_transcript, with_chats
from tom_graph.formats.files import file_kind, is_story, text_in
from tom_graph.formats.items import read_item
from tom_graph.formats.json_files import read_json
from tom_graph.formats.messages import has_parts, parts_of
from tom_graph.formats.mpai_types.ur_input import told_items
from tom_graph.formats.rdf.contexts import Contexts
from tom_graph.formats.rdf.parsing import is_rdflib_graph
from tom_graph.formats.slack import is_slack_export, read_slack
from tom_graph.formats.tables.reading import (
    AS_IT_IS,
    Table,
    TableOptions,
    file_table,
    frame_table,
    is_frame,
)
from tom_graph.formats.tables.writing import Tabular
from tom_graph.journal.database import is_store
from tom_graph.minds.axioms import Axioms
from tom_graph.minds.stage import ScenarioStage
from tom_graph.values.declarations import TIMELESS, Document, Rule
from tom_graph.values.errors import InputError
from tom_graph.values.items import Retract
from tom_graph.values.names import EVERY_SCENARIO, scenario_label
from tom_graph.values.passes import read_ahead
from tom_graph.values.terms import Json

if TYPE_CHECKING:
    import rdflib


class DataFrame(Protocol):
    """pandas' or Polars'."""

    def to_dict(self, *arguments: Any, **options: Any) -> Any: ...


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, *arguments: Any, **options: Any) -> Any: ...


Source: TypeAlias = (
    "Mapping[str, Any] | Iterable[Mapping[str, Any]] | str | os.PathLike[str] | BinaryIO"
    " | rdflib.Graph | DataFrame | ArrowStream | Tabular"
)
Raw = tuple[str, object, bytes | None]
"""Where an item stood, the item, and its JSON text if that is at hand."""

_FOR_EVERY_SCENARIO = (*TIMELESS, Retract)


class Independent:
    """Items of which none depends on the earlier ones' having been added, as a story's do."""

    def __init__(self, raws: Iterable[Raw]) -> None:
        self._raws = raws

    def __iter__(self) -> Iterator[Raw]:
        return read_ahead(self._raws)


class CurrentStage:
    """What a file's reader may ask of the world: a story's, after each sentence."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.contexts = scope.contexts
        # "Anne stayed in the garden" is refused if she is not there, which would be a free look.
        self._is_blind = bool(scope.reader and scope.reader.agent)

    def _stage(self) -> ScenarioStage:
        minds = self._scope.reasoner().minds.plain
        return ScenarioStage(minds, minds.scenario.latest)

    def is_agent(self, name: str) -> bool:
        return not self._is_blind and self._stage().is_agent(name)

    def is_place(self, name: str) -> bool:
        return not self._is_blind and self._stage().is_place(name)

    def is_container(self, name: str) -> bool:
        return not self._is_blind and self._stage().is_container(name)

    def holder_of(self, name: str) -> str | None:
        return None if self._is_blind else self._stage().holder_of(name)

    def place_of(self, name: str) -> str | None:
        return None if self._is_blind else self._stage().place_of(name)


def checked(raws: Iterable[Raw], scenario: str | None) -> Iterator[Located]:
    """Read each item, and put it in a view's scenario."""
    items = _checked(raws, scenario)
    return read_ahead(items) if type(raws) is Independent else items


def is_independent(source: Source, format: str | None) -> bool:
    """A caller's own generator may ask the world as it goes, so it is not."""
    if isinstance(source, str | os.PathLike) or hasattr(source, "read"):
        return not is_story(_name_of(source), format)
    return isinstance(source, list | tuple) or is_frame(source) or is_rdflib_graph(source)


def _checked(raws: Iterable[Raw], scenario: str | None) -> Iterator[Located]:
    for where, raw, given, part in _unfolded(raws):
        try:
            incoming = read_item(raw, given)
            incoming.part = part
            if isinstance(incoming.item, Document):
                _check_document(incoming.item, is_new=incoming.accepted is None)
        except InputError as error:
            raise error.at(where) from None
        named = incoming.item.scenario
        if scenario is not None and named != scenario:
            if named and named != EVERY_SCENARIO:
                raise InputError(
                    f"this view adds to the scenario {scenario_label(scenario)!r} alone",
                    field="scenario",
                    value=scenario_label(named),
                    fix="Add the item to the world itself.",
                ).at(where)
            incoming.item = replace(incoming.item, scenario=scenario)
        item = incoming.item
        if item.scenario == EVERY_SCENARIO and not isinstance(item, _FOR_EVERY_SCENARIO):
            fix = "Only an ontology, rule, shapes, predicate, exclusive or policy can be for all."
            problem = "stands for every scenario"
            raise InputError(problem, field="scenario", value=item.scenario, fix=fix).at(where)
        yield where, incoming


def _unfolded(raws: Iterable[Raw]) -> Iterator[tuple[str, object, bytes | None, int]]:
    """A UR Input stands for the items by which its user has been told, and a message has parts."""
    for where, raw, given in with_chats(raws):
        try:
            if isinstance(raw, dict) and "EnhancedResponse" in raw:
                yield from ((where, item, None, 0) for item in told_items(raw))
            elif has_parts(raw):
                yield from (
                    (where, item, None, n) for n, item in enumerate(parts_of(cast(Json, raw)))
                )
            else:
                yield where, raw, given, 0
        except InputError as error:
            raise error.at(where) from None


def _check_document(document: Document, *, is_new: bool) -> None:
    if isinstance(document, Rule):
        from tom_graph.reasoning.inference import constructs, vetting

        if is_new or document.raises_conflicts:
            vetting.vet_rule(document)
        else:
            constructs.construct(document.name, document.text)
    else:
        Axioms([document.text])


def raw_items(
    source: Source,
    format: str | None,
    conventions: str | None,
    known: CurrentStage,
    table: TableOptions = AS_IT_IS,
) -> Iterator[Raw]:
    if conventions is not None:
        from tom_graph.language.stories.conventions import conventions_named

        conventions_named(conventions)
    if isinstance(source, Mapping):
        yield "", source, None
    elif is_frame(source):
        yield from _from_table(frame_table(source, table))
    elif isinstance(source, str | os.PathLike):
        path = Path(source)
        if is_slack_export(path, format):
            yield from ((where, raw, None) for where, raw in read_slack(path))
            return
        with open_data_file(path) as stream:
            yield from _from_stream(stream, str(path), format, conventions, known, table)
    elif isinstance(source, io.TextIOBase):
        raise InputError(
            "a stream must be binary", fix="Open the file with 'rb', or give its path."
        )
    elif hasattr(source, "read"):
        yield from _from_stream(
            cast(BinaryIO, source), _name_of(source), format, conventions, known, table
        )
    elif is_rdflib_graph(source):
        yield from _from_rdf(source, "graph", None)
    elif isinstance(source, Iterable) and not isinstance(source, bytes):
        if table.columns is not None:
            yield from _from_table(frame_table(source, table))
        else:
            yield from ((f"item {number}", raw, None) for number, raw in enumerate(source, 1))
    else:
        fix = "Give a dict, a list, a data frame, or a path."
        raise InputError("cannot be added", value=source, fix=fix)


def story_items(
    text: str, name: str, conventions: str | None, known: CurrentStage
) -> Iterator[Raw]:
    from tom_graph.language.stories.narration import read_story

    return ((where, raw, None) for where, raw in read_story(text, name, conventions, known))


def open_data_file(path: Path) -> BinaryIO:
    try:
        if is_store(path):
            fix = "Open it with `World(path)`, or export it and add the export."
            raise InputError("is a store, not a data file", where=str(path), fix=fix)
        return path.open("rb")
    except (OSError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        reason = getattr(error, "strerror", None) or str(error)
        fix = "Give the path of a file. Use `add_story` for a story's text, and dicts for JSON."
        raise InputError(f"cannot be read: {reason}", value=str(path), fix=fix) from error


def _name_of(file: object) -> str:
    is_path = isinstance(file, str | os.PathLike)
    return str(Path(cast(str, file)) if is_path else getattr(file, "name", "input"))


def _from_stream(
    stream: BinaryIO,
    name: str,
    format: str | None,
    conventions: str | None,
    known: CurrentStage,
    table: TableOptions,
) -> Iterator[Raw]:
    match file_kind(name, format):
        case "story":
            text = text_in(stream.read(), name)
            if format == "transcript" or (format is None and is_transcript(text)):
                return ((where, raw, None) for where, raw in read_transcript(text, name))
            return story_items(text, name, conventions, known)
        case "table":
            return _from_table(file_table(stream, name, table))
        case "rdf":
            return _from_rdf(stream, name, format, known.contexts if known else None)
    return read_json(stream, name)


def _from_table(table: Table) -> Iterator[Raw]:
    return ((where, raw, None) for where, raw in table.items())


def _from_rdf(
    source: Any, name: str, format: str | None, contexts: Contexts | None = None
) -> Iterator[Raw]:
    from tom_graph.formats.rdf.reading import read_rdf

    return ((where, raw, None) for where, raw in read_rdf(source, name, format, contexts))
