"""The record of who read what is not public."""

from datetime import UTC, datetime
from pathlib import Path

import msgspec

from tom_graph.api.access.grants import Grant
from tom_graph.api.access.tokens import append_privately
from tom_graph.values.errors import StoreError


def log_access(path: Path, grant: Grant, action: str, origin: str) -> None:
    """Note a cleared caller's request before it is served: if this fails, nothing is read.

    No question or answer is kept, since `forget` could not erase it from here.
    """
    if not grant.is_cleared:
        return
    line = {"time": datetime.now(UTC), "action": action, "from": origin, "grant": grant}
    try:
        append_privately(path, msgspec.json.encode(line))
    except OSError as error:
        raise StoreError(f"{path}: the access log cannot be written: {error.strerror}.") from error
