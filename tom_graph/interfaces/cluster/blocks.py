"""Cutting the input into blocks that can be read apart."""

import io
import mmap
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import cast

from msgspec import Struct

from tom_graph.engine.engine import Located
from tom_graph.engine.loading import CurrentStage, checked, raw_items
from tom_graph.formats.files import file_kind
from tom_graph.formats.json_files import read_json
from tom_graph.values.errors import InputError
from tom_graph.values.limits import MAX_ITEM_BYTES

# JSON allows this only between two top-level objects, however they are laid out.
_BETWEEN_ITEMS = re.compile(rb"\}[ \t\r]*\n\s*(?=\{)")
_LINE = re.compile(r"(?<=, line )\d+(?=(?:, item \d+)?\Z)|(?<=^not valid JSON at line )\d+")
_BYTES_COUNTED_AT_ONCE = 1 << 24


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
            return checked(raw_items(self.path, self.format, None, no_stage), None)
        with self.path.open("rb") as stream:
            stream.seek(self.start)
            content = io.BytesIO(stream.read(self.end - self.start))
        return checked(read_json(content, self.name), None)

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
