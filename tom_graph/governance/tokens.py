"""The file of tokens, which holds only their hashes, and the log of who read what is not public."""

import os
import secrets
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tom_graph.engine.grants import Grant
from tom_graph.governance.mentions import Name
from tom_graph.values.errors import InputError, StoreError, UnknownNameError, did_you_mean

TOKENS_SUFFIX = "tokens"
LOG_SUFFIX = "access.jsonl"
"""By default both files stand beside their store, under its name and these."""

_PREFIX = "tom_"
_MASK = "*"


class _Line(Struct, omit_defaults=True, forbid_unknown_fields=True):
    sha256: str
    grant: Grant | None = None
    """Absent where the line revokes the token."""


class Tokens:
    """Lines are only appended, so that no process undoes another's. Changes are seen at once."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._loaded: tuple[object, dict[str, Grant]] = None, {}

    def create(self, grant: Grant) -> str:
        """A new token. It cannot be shown again."""
        if any(other.name == grant.name for other in self.grants()):
            fix = "Choose another name, or revoke that token first."
            raise InputError("a token has this name", field="name", value=grant.name, fix=fix)
        token = _PREFIX + secrets.token_urlsafe(32)
        self._append(_Line(_digest(token), grant))
        return token

    def revoke(self, name: str) -> None:
        digests = [digest for digest, grant in self._current().items() if grant.name == name]
        if not digests:
            fix = did_you_mean(name, (grant.name for grant in self.grants()))
            raise UnknownNameError("no token has this name", field="name", value=name, fix=fix)
        for digest in digests:
            self._append(_Line(digest))

    def grants(self) -> list[Grant]:
        return list(self._current().values())

    def have_been_used(self) -> bool:
        """Revoking the last token, or losing the file, must not open a running server to all."""
        self._current()
        return self._loaded[0] is not None

    def grant_of(self, token: str) -> Grant | None:
        return self._current().get(_digest(token))

    def _current(self) -> dict[str, Grant]:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return {}
        version = status.st_ino, status.st_size, status.st_mtime_ns
        if version != self._loaded[0]:
            self._loaded = version, self._read()
        return self._loaded[1]

    def _read(self) -> dict[str, Grant]:
        try:
            lines = msgspec.json.Decoder(_Line).decode_lines(self.path.read_bytes())
        except msgspec.DecodeError as error:
            raise StoreError(f"{self.path}: it is not a file of tokens: {error}.") from None
        latest = {line.sha256: line.grant for line in lines}
        return {digest: grant for digest, grant in latest.items() if grant}

    def _append(self, line: _Line) -> None:
        append_privately(self.path, msgspec.json.encode(line), durably=True)


def append_privately(path: Path, line: bytes, *, durably: bool = False) -> None:
    """Add a line in one write. A new file is for its owner's eyes alone."""
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "ab", 0) as file:
        file.write(line + b"\n")
        if durably:
            os.fsync(file.fileno())


def _digest(token: str) -> str:
    # A token is 256 random bits, so it needs neither a salt nor a slow hash.
    return sha256(token.encode(errors="replace")).hexdigest()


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


def strike_beside(store: Path, name: Name, *, dry_run: bool) -> bool:
    """Strike a name from a store's tokens and access log, and say whether it was there.

    Each line keeps its length and its place, so none that another process appends is lost.
    """
    is_found, tokens = False, Tokens(f"{store}.{TOKENS_SUFFIX}")
    try:
        live = tokens._current()
        for path in filter(Path.exists, (tokens.path, Path(f"{store}.{LOG_SUFFIX}"))):
            with path.open("rb") as lines, path.open("r+b", buffering=0) as file:
                for line in lines:
                    if struck := _struck_from(line, name, live):
                        is_found = True
                        if not dry_run:
                            file.seek(lines.tell() - len(line))
                            file.write(struck.ljust(len(line.rstrip())))
                os.fsync(file.fileno())
    except OSError as error:
        raise StoreError(
            f"{error.filename}: the name cannot be erased: {error.strerror}."
        ) from error
    return is_found


def _struck_from(line: bytes, name: Name, live: dict[str, Grant]) -> bytes | None:
    with suppress(msgspec.DecodeError, KeyError):
        fields = msgspec.json.decode(line)
        old = msgspec.convert(fields["grant"], Grant)
        scenarios = old.scenarios and frozenset(name.struck_from(s, _MASK) for s in old.scenarios)
        agent = _MASK if old.agent == name.text else old.agent
        new = replace(old, name=name.struck_from(old.name, _MASK), agent=agent, scenarios=scenarios)
        if new.reader != old.reader and fields.get("sha256") in live:
            fields["sha256"] = _digest(secrets.token_hex())  # Now it is nobody's token.
        return msgspec.json.encode(fields | {"grant": new}) if new != old else None
    return None
