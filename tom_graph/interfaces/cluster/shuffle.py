"""Cutting the input into blocks, checking their items, and sorting those into shards by scenario.

A spill file holds chunks of items, then their index, then the index's offset.
"""

import io
import mmap
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, TypeGuard, cast
from zlib import crc32

from msgspec import Struct, json

from tom_graph.engine.engine import Located
from tom_graph.engine.loading import CurrentStage, Independent, checked, raw_items
from tom_graph.formats.files import file_kind
from tom_graph.formats.json_files import read_json
from tom_graph.interfaces.cluster.workspace import Workspace
from tom_graph.values.errors import InputError
from tom_graph.values.items import Item, Retract
from tom_graph.values.limits import MAX_ITEM_BYTES
from tom_graph.values.names import DEFAULT_SCENARIO, EVERY_SCENARIO

# JSON allows this only between two top-level objects, however they are laid out.
_BETWEEN_ITEMS = re.compile(rb"\}[ \t\r]*\n\s*(?=\{)")
_LINE = re.compile(r"(?<=, line )\d+(?=(?:, item \d+)?\Z)|(?<=^not valid JSON at line )\d+")
_BYTES_COUNTED_AT_ONCE = 1 << 24

_BYTES_HELD = 1 << 23
_OFFSET_BYTES = 8


class Block(Struct, frozen=True):
    file: int
    """Its file's place among the sources. The undated records of one file share an instant."""
    name: str
    """The absolute path."""
    format: str | None
    start: int
    end: int

    @property
    def path(self) -> Path:
        return Path(self.name)

    @property
    def is_story(self) -> bool:
        """Its sentences can be read only against the scenario as it stands."""
        return file_kind(self.name, self.format) == "story"

    def items(self) -> Iterator[Located]:
        if self.end - self.start == self.path.stat().st_size:
            no_stage = cast(CurrentStage, None)
            return checked(Independent(raw_items(self.path, self.format, None, no_stage)), None)
        with self.path.open("rb") as stream:
            stream.seek(self.start)
            content = io.BytesIO(stream.read(self.end - self.start))
        return checked(Independent(read_json(content, self.name)), None)

    def placed(self, error: InputError) -> InputError:
        """An error in this block, with its lines counted from the start of the file."""
        lines = 0
        with self.path.open("rb") as stream:
            while text := stream.read(min(self.start - stream.tell(), _BYTES_COUNTED_AT_ONCE)):
                lines += text.count(b"\n")
        error.problem, error.where = (
            _LINE.sub(lambda found: str(int(found[0]) + lines), text)
            for text in (error.problem, error.where or "")
        )
        return error


def blocks_of(files: Sequence[Path], format: str | None, size: int) -> list[Block]:
    """In the order of the input. Only a run of JSON objects is cut."""
    blocks = []
    for number, path in enumerate(files):
        start, length = 0, path.stat().st_size
        is_cut = length > size and file_kind(str(path), format) == "json"
        for end in (*(_cuts(path, size) if is_cut else ()), length):
            blocks.append(Block(number, str(path), format, start, end))
            start = end
    return blocks


def _cuts(path: Path, size: int) -> Iterator[int]:
    """This reads a few pages at each cut."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        start = size
        while found := _BETWEEN_ITEMS.search(content, start, start + 2 * MAX_ITEM_BYTES):
            yield found.end()
            start = found.end() + size


class Chunk(Struct, frozen=True, array_like=True):
    """Some of one block's items for one shard, in order. A story's has none."""

    shard: int
    block: Block
    spill: int
    offset: int
    length: int

    def items(self, workspace: Workspace) -> list[Located]:
        with workspace.spill(self.spill).open("rb") as stream:
            stream.seek(self.offset)
            return json.decode(stream.read(self.length), type=list[Located])


def shard_of(scenario: str, shards: int) -> int:
    return crc32(scenario.encode()) % shards


def may_be_for_all(item: Item) -> TypeGuard[Retract]:
    """A retraction need not say that its target was declared for every scenario."""
    return type(item) is Retract and item.scenario == DEFAULT_SCENARIO


def spill(workspace: Workspace, shards: int, group: tuple[int, list[Block]]) -> None:
    number, blocks = group
    chunks = []
    with workspace.writing(workspace.spill(number)) as stream:
        for block in blocks:
            try:
                for shard, content in _sorted_out(block, shards):
                    chunks.append(Chunk(shard, block, number, stream.tell(), len(content)))
                    stream.write(content)
            except InputError as error:
                raise block.placed(error) from None
        offset = stream.tell()
        stream.write(json.encode(chunks) + offset.to_bytes(_OFFSET_BYTES))


def chunks_for(workspace: Workspace, shard: int, spills: int) -> Iterator[Chunk]:
    """In the order of the input."""
    for number in range(spills):
        with workspace.spill(number).open("rb") as stream:
            yield from (chunk for chunk in _index(stream) if chunk.shard == shard)


def _index(stream: IO[bytes]) -> list[Chunk]:
    stream.seek(-_OFFSET_BYTES, os.SEEK_END)
    stream.seek(int.from_bytes(stream.read()))
    return json.decode(stream.read()[:-_OFFSET_BYTES], type=list[Chunk])


def _sorted_out(block: Block, shards: int) -> Iterator[tuple[int, bytes]]:
    if block.is_story:
        yield shard_of(DEFAULT_SCENARIO, shards), b""
        return
    held: dict[int, list[Located]] = defaultdict(list)
    size = 0
    for where, incoming in block.items():
        item = incoming.item
        is_for_all = item.scenario == EVERY_SCENARIO or may_be_for_all(item)
        for shard in range(shards) if is_for_all else [shard_of(item.scenario, shards)]:
            held[shard].append((str(where), incoming))
        size += len(incoming.given)
        if size > _BYTES_HELD:
            yield from _emptied(held)
            size = 0
    yield from _emptied(held)


def _emptied(held: dict[int, list[Located]]) -> Iterator[tuple[int, bytes]]:
    while held:
        shard, items = held.popitem()
        yield shard, json.encode(items)
