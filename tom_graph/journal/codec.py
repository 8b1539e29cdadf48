"""An entry to and from the bytes that the chain covers."""

import msgspec
from msgspec.structs import replace

from tom_graph.journal.amendments import WITHDRAWN
from tom_graph.values.entries import Entry

UNREADABLE = (msgspec.MsgspecError, UnicodeError, TypeError)

encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Entry).decode


def decode(
    seq: int, given: bytes, encoded: bytes, withdrawn: int | None, retracted_by: int | None = None
) -> Entry:
    """Raises one of `UNREADABLE`."""
    entry = _decode(encoded)
    entry.seq, entry.given, entry.retracted_by = seq, given, retracted_by
    if withdrawn:
        entry.item = replace(entry.item, consent=WITHDRAWN)
    return entry
