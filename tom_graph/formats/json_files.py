"""Items from a JSON file: one object, an array, or JSON Lines. All three are streamed."""

import codecs
import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, BinaryIO

from tom_graph.formats.json_values import plain_json, too_deep, too_large
from tom_graph.values.errors import InputError
from tom_graph.values.limits import MAX_ITEM_BYTES
from tom_graph.values.terms import Json

_BLOCK_BYTES = 2 * MAX_ITEM_BYTES
_NOT_BLANK = re.compile(r"[^ \t\r\n\ufeff]")  # Joined files bring their byte-order marks along.
_HOW_TO_WRITE = "JSON needs double quotes and closed brackets, and has no comments or last commas."


def read_json(stream: BinaryIO, name: str) -> Iterator[tuple[str, Json, bytes | None]]:
    """Each item, with its place in the file and its own bytes."""
    cursor = _Cursor(stream, name)
    if not cursor.next_mark():
        raise InputError("is empty", fix="Write [] if there are no items.", where=name)
    count = 0
    while mark := cursor.next_mark():
        if mark != "[":
            yield cursor.item("")
            continue
        cursor.position += 1
        more = cursor.next_mark() != "]"
        while more:
            count += 1
            yield cursor.item(f", item {count}")
            mark = cursor.next_mark()
            if mark not in (",", "]"):
                problem = f"not valid JSON: a comma or ']' must follow item {count}"
                raise InputError(problem, where=cursor.where())
            if more := mark == ",":
                cursor.position += 1
                cursor.next_mark()
        cursor.position += 1


def distinct_members(pairs: list[tuple[str, Any]]) -> Json:
    members = dict(pairs)
    if len(members) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise InputError("is a duplicate key", field=key, fix="Keep one of its values.")
    return members


def _finite(text: str) -> float:
    if math.isfinite(number := float(text)):
        return number
    raise FloatingPointError


_STRICT = json.JSONDecoder(
    object_pairs_hook=distinct_members, parse_float=_finite, parse_constant=_finite
)


def _decode(text: str, position: int) -> tuple[Any, int]:
    try:
        return _STRICT.raw_decode(text, position)
    except FloatingPointError:
        # A parser's hook does not know its field. The walk finds it, and raises.
        item, end = json.JSONDecoder().raw_decode(text, position)
        return plain_json(item), end


class _Cursor:
    """A place in the text, with enough read ahead to hold the largest item."""

    def __init__(self, stream: BinaryIO, name: str) -> None:
        self._stream = stream
        self._name = name
        self._decoder = codecs.getincrementaldecoder("utf-8")()
        self._text = ""
        self._ended = False
        self._line = 1
        self.position = 0

    def where(self) -> str:
        return f"{self._name}, line {self._line}"

    def next_mark(self) -> str:
        """Go to the next character that is not blank. At the end there is none."""
        while True:
            found = _NOT_BLANK.search(self._text, self.position)
            self._go_to(found.start() if found else len(self._text))
            if self._ended or len(self._text) - self.position > MAX_ITEM_BYTES:
                return found[0] if found else ""
            self._read_block()

    def item(self, ordinal: str) -> tuple[str, Json, bytes]:
        where = self.where() + ordinal
        try:
            item, end = _decode(self._text, self.position)
        except InputError as error:
            raise error.at(where) from None
        except json.JSONDecodeError as error:
            raise self._explained(error).at(where) from None
        except RecursionError:
            raise too_deep().at(where) from None
        except ValueError:
            raise InputError("holds a number with too many digits", where=where) from None
        given = self._text[self.position : end].encode()
        self._go_to(end)
        return where, item, given

    def _go_to(self, position: int) -> None:
        self._line += self._text.count("\n", self.position, position)
        self.position = position

    def _read_block(self) -> None:
        block = self._stream.read(_BLOCK_BYTES)
        self._ended = not block
        try:
            self._text = self._text[self.position :] + self._decoder.decode(block, self._ended)
        except UnicodeDecodeError as error:
            self._go_to(len(self._text))
            self._line += error.object.count(b"\n", 0, error.start)
            fix = "Save the file with the encoding UTF-8."
            raise InputError("is not UTF-8 text", fix=fix, where=self.where()) from None
        self.position = 0

    def _explained(self, error: json.JSONDecodeError) -> InputError:
        reached = len(self._text) if error.msg.startswith("Unterminated") else error.pos
        if reached - self.position > MAX_ITEM_BYTES:
            return too_large()
        line = self._line + self._text.count("\n", self.position, error.pos)
        near = self._text[error.pos : error.pos + 30].partition("\n")[0].rstrip()
        if not near:
            return InputError("not valid JSON: the item is cut short", fix=_HOW_TO_WRITE)
        problem = f"not valid JSON at line {line}: {error.msg.removesuffix(' at')}"
        return InputError(problem, value=near, fix=_HOW_TO_WRITE)
