"""Tables that fit the terminal. No cell is ever cut short, and in a pipe a row is one line.

Rich's own table measures and wraps every cell, which is too slow for a large world.
"""

import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import zip_longest

from tom_graph.interfaces.cli.terminal import printable, say

_GAP = "  "
_LONGEST_RULE = 30
_NARROWEST_WRAP = 28
_STYLES = {
    "known": "green",
    "false-belief": "red",
    "uncertain": "yellow",
    "unknown": "dim",
    "under-review": "yellow",
    "resolved": "dim",
}

Row = Sequence[str]


def print_table(columns: Row, rows: Iterable[Sequence[object]], title: str = "") -> None:
    """Where a terminal is too narrow, the widest column wraps, or else each row is a block."""
    from rich.cells import cell_len

    body = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(columns, *body, strict=True)]
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    excess = sum(widths) + len(_GAP) * (sum(map(bool, widths)) - 1) - room
    if title:
        say(title)
    if excess <= 0:
        lines = _aligned(columns, body, widths)
    elif (widest := max(widths)) - excess >= _NARROWEST_WRAP:
        widths[widths.index(widest)] -= excess
        lines = _aligned(columns, (line for row in body for line in _wrapped(row, widths)), widths)
    else:
        lines = _blocks(columns, body, room)
    for line in lines:
        print(line.rstrip())


def _aligned(columns: Row, body: Iterable[Row], widths: Sequence[int]) -> Iterator[str]:
    from rich.cells import cell_len

    rules = ["─" * width if name else "" for name, width in zip(columns, widths, strict=True)]
    rules[-1] = rules[-1][:_LONGEST_RULE]
    for row in (columns, rules, *body):
        yield _GAP.join(
            (_styled(cell) if column == "Status" else cell) + " " * (width - cell_len(cell))
            for cell, column, width in zip(row, columns, widths, strict=True)
        )


def _blocks(columns: Row, body: Iterable[Row], room: int) -> Iterator[str]:
    indent = max(map(len, columns))
    widths = indent, max(room - indent - len(_GAP), _NARROWEST_WRAP)
    for number, row in enumerate(body):
        if number:
            yield ""
        for column, cell in zip(columns, row, strict=True):
            for name, text in _wrapped((column, cell), widths) if cell else ():
                yield f"{name:{indent}}{_GAP}{_styled(text) if column == 'Status' else text}"


def _wrapped(row: Row, widths: Sequence[int]) -> Iterator[Row]:
    from rich import get_console
    from rich.cells import cell_len
    from rich.text import Text

    cells = (
        [cell]
        if cell_len(cell) <= width
        else [line.plain.rstrip() for line in Text(cell).wrap(get_console(), width)]
        for cell, width in zip(row, widths, strict=True)
    )
    return zip_longest(*cells, fillvalue="")


@cache
def _styled(status: str) -> str:
    if status not in _STYLES or not sys.stdout.isatty():
        return status
    from rich import get_console

    with get_console().capture() as capture:
        get_console().print(status, style=_STYLES[status], end="")
    return capture.get()
