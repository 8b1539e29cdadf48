"""Output for people and for programs. Users' text is never taken as markup or control."""

import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import zip_longest
from threading import Timer
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from tom_graph import TomGraphError

if TYPE_CHECKING:
    from rich.progress import Progress

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
AsCsv = Annotated[bool, typer.Option("--csv", help="Print CSV, for spreadsheets.")]

# Control characters, and those that reorder the text around them.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_QUIET_SECONDS = 1.0
_SPOOL_BYTES = 1 << 27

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


def printable(text: object) -> str:
    """Text on one line, with whatever a terminal would act on spelt out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def say(*lines: object) -> None:
    """Results, on standard output."""
    for line in lines:
        print(printable(line))


def report(*lines: object) -> None:
    """Errors and remarks, on standard error, where they do not spoil piped results."""
    for line in lines:
        print(printable(line), file=sys.stderr)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def require_one_output(as_csv: bool, other: object) -> None:
    if as_csv and other:
        raise typer.BadParameter("does not go with another kind of output", param_hint="--csv")


def print_serialised(text: str) -> None:
    if sys.stdout.isatty():  # CSV and XML carry control characters as they are.
        text = "\n".join("\t".join(map(printable, line.split("\t"))) for line in text.splitlines())
    sys.stdout.buffer.write(text.encode() + (b"" if text.endswith("\n") else b"\n"))


def print_json(value: object) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")


def print_json_array(elements: Iterable[object]) -> None:
    """One array, an element a line, written as the elements come."""
    sys.stdout.flush()
    write = sys.stdout.buffer.write
    opening = b"[\n"
    for element in elements:
        write(opening + msgspec.json.encode(element))
        opening = b",\n"
    write(b"[]\n" if opening == b"[\n" else b"\n]\n")


def print_json_in_order(ranked: Iterable[tuple[int, bytes]]) -> None:
    """One array of encoded elements, by rank. They wait in a file, so that any number fits."""
    from tempfile import SpooledTemporaryFile

    with SpooledTemporaryFile(_SPOOL_BYTES) as spool:
        places = sorted((rank, spool.tell(), spool.write(element)) for rank, element in ranked)

        def element_at(offset: int, size: int) -> msgspec.Raw:
            spool.seek(offset)
            return msgspec.Raw(spool.read(size))

        print_json_array(element_at(offset, size) for _, offset, size in places)


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Gives a function that advances a bar. It shows on a terminal, once the work proves long."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    bar = _bar()
    task = bar.add_task(printable(description), total=total)

    def advance(amount: float) -> None:
        (state,) = bar.tasks
        if total and state.completed + amount >= total:
            state.total = None  # Work goes on, such as on a file that was read whole.
        bar.advance(task, amount)

    delay = Timer(_QUIET_SECONDS, bar.start)
    delay.start()
    try:
        yield advance
    finally:
        delay.cancel()
        delay.join()
        if bar.live.is_started:
            bar.stop()


def _bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )


def print_table(columns: Row, rows: Iterable[Sequence[object]], title: str = "") -> None:
    """Where a terminal is too narrow, the widest column wraps, or else each row is a block.

    No cell is ever cut short, and in a pipe a row is one line. Rich's own table measures and wraps
    every cell, which is too slow for a large world.
    """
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


@contextmanager
def needing_extra(name: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise TomGraphError(
            f"This command needs the `{name}` extra, and {error.name} is missing. In the"
            f' checkout, run: pip install ".[{name}]"'
        ) from None
