"""Checking the items of some blocks, and sorting them into shards by scenario.

A spill file holds chunks of items, then their index, then the index's offset.
"""

import os
from collections import defaultdict
from collections.abc import Iterator
from typing import IO, TypeGuard
from zlib import crc32

from msgspec import Struct, json

from tom_graph.engine.engine import Located
from tom_graph.interfaces.cluster.blocks import Block
from tom_graph.interfaces.cluster.workspace import Workspace
from tom_graph.values.errors import InputError
from tom_graph.values.items import Item, Retract
from tom_graph.values.names import DEFAULT_SCENARIO, EVERY_SCENARIO

_BYTES_HELD = 1 << 23
_OFFSET_BYTES = 8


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
            held[shard].append((where, incoming))
        size += len(incoming.given)
        if size > _BYTES_HELD:
            yield from _emptied(held)
            size = 0
    yield from _emptied(held)


def _emptied(held: dict[int, list[Located]]) -> Iterator[tuple[int, bytes]]:
    while held:
        shard, items = held.popitem()
        yield shard, json.encode(items)
