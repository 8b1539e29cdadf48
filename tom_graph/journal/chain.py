"""The hash chain. It links salted digests, so that an item can be erased and the chain stand."""

from hashlib import sha256

GENESIS = bytes(32)
SALT_BYTES = 16


def digest(salt: bytes, given: bytes, entry: bytes) -> bytes:
    # JSON never holds a raw NUL, so the parts cannot run into each other.
    return sha256(b"%b%b\0%b" % (salt, given, entry)).digest()


def link(previous: bytes, entry_digest: bytes) -> bytes:
    return sha256(previous + entry_digest).digest()
