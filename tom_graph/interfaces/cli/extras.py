"""What a command says when its extra is not installed."""

from collections.abc import Iterator
from contextlib import contextmanager

from tom_graph import TomGraphError


@contextmanager
def needing_extra(name: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise TomGraphError(
            f"This command needs the `{name}` extra, and {error.name} is missing. In the"
            f' checkout, run: pip install ".[{name}]"'
        ) from None
