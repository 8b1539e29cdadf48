"""Output for people and for programs. Users' text is never taken as markup or control."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from threading import Timer
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

if TYPE_CHECKING:
    from rich.progress import Progress

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]

# Control characters, and those that reorder the text around them.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_QUIET_SECONDS = 1.0
_SPOOL_BYTES = 1 << 27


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
