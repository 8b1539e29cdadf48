"""An entry as bytes, and the hash chain over them.

The chain links salted digests, so that an item can be erased and the chain stand.
"""

import os
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from tom_graph.journal.amendments import WITHDRAWN
from tom_graph.journal.entries import Entry

UNREADABLE = (msgspec.MsgspecError, UnicodeError, TypeError)

encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Entry).decode

GENESIS = bytes(32)
_SALT_BYTES = 16

# One number, spelt twice. msgspec takes ten times as long over the first as over a whole entry.
_DAWN_SPELLINGS = b'"instant":[-1e300,', b'"instant":[-1.0000000000000001e300,'


def decode(
    seq: int, given: bytes, encoded: bytes, withdrawn: int | None, retracted_by: int | None = None
) -> Entry:
    """Raises one of `UNREADABLE`."""
    entry = _decode(bytes.replace(encoded, *_DAWN_SPELLINGS))
    entry.seq, entry.given, entry.retracted_by = seq, given, retracted_by
    if withdrawn:
        entry.item = replace(entry.item, consent=WITHDRAWN)
    return entry


def salts(count: int) -> list[bytes]:
    """To ask the system for many costs little more than for one."""
    random = os.urandom(count * _SALT_BYTES)
    return [random[at : at + _SALT_BYTES] for at in range(0, len(random), _SALT_BYTES)]


def digest(salt: bytes, given: bytes, entry: bytes) -> bytes:
    # JSON never holds a raw NUL, so the parts cannot run into each other.
    return sha256(b"%b%b\0%b" % (salt, given, entry)).digest()


def link(previous: bytes, entry_digest: bytes) -> bytes:
    return sha256(previous + entry_digest).digest()
