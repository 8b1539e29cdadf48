"""What holds a request to its time and its size, and ends it when its client leaves."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import Any, cast

from starlette.requests import ClientDisconnect
from starlette.types import Receive, Send

from tom_graph.values.errors import LimitError

MAX_BODY_BYTES = 1 << 24
CHUNK_BYTES = 1 << 18

_HELD_IN_MEMORY_BYTES = 1 << 24
# Stopping a worker loses what it has loaded, which costs more than letting a short job end.
_GRACE_SECONDS = 0.25


class RequestTimeoutError(LimitError):
    """A request that was stopped at its time limit."""

    @classmethod
    def after(cls, seconds: float) -> "RequestTimeoutError":
        fix = "Ask for less at once, or serve with a longer --request-timeout."
        return cls(f"was stopped after {seconds:g} seconds", field="request", fix=fix)


class Spool(SpooledTemporaryFile[bytes]):
    """A response, held until it is whole, so that a failure on the way still gets its status."""

    def __init__(self, limit: int) -> None:
        super().__init__(_HELD_IN_MEMORY_BYTES)
        self._limit = limit

    def write(self, content: Any) -> int:
        require_size(self.tell() + len(content), self._limit)
        return super().write(content)

    def writelines(self, pieces: Iterable[Any]) -> None:
        for piece in pieces:
            self.write(piece)

    async def respond(
        self, send: Send, status: int, headers: list[tuple[bytes, bytes]], seconds: float
    ) -> None:
        """A client that takes longer to read it gets less than its `Content-Length`."""
        left = self.tell()
        self.seek(0)
        if b"content-length" not in dict(headers):
            headers = [*headers, (b"content-length", b"%d" % left)]
        await send({"type": "http.response.start", "status": status, "headers": headers})
        if left > CHUNK_BYTES:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    while chunk := self.read(CHUNK_BYTES):
                        await send({"type": "http.response.body", "body": chunk, "more_body": True})
                        await asyncio.sleep(0)
                    await send({"type": "http.response.body"})
        else:
            await send({"type": "http.response.body", "body": self.read()})


async def body_of(receive: Receive, limit: int = MAX_BODY_BYTES) -> bytes:
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message["body"]
        require_length(len(body), limit)
        if not message["more_body"]:
            return bytes(body)
    raise ClientDisconnect


def require_length(length: int, limit: int = MAX_BODY_BYTES) -> None:
    if length > limit:
        raise LimitError(f"is longer than {limit} bytes", field="body")


def require_size(size: int, limit: int) -> None:
    if size > limit:
        fix = "Ask for less at once, or serve with a higher --response-limit."
        raise LimitError(f"is longer than {limit >> 20} MiB", field="response", fix=fix)


class WhileWanted:
    """Cancels its block when the client leaves or time is up. The body must have been read.

    A quick request pays for one timer alone.
    """

    def __init__(self, receive: Receive, seconds: float | None = None) -> None:
        self._receive = receive
        self._seconds = seconds
        self._listener: asyncio.Task[None] | None = None
        self._cause: Exception | None = None

    def __enter__(self) -> None:
        self._task = cast(asyncio.Task[None], asyncio.current_task())
        self._timer = self._task.get_loop().call_later(_GRACE_SECONDS, self._begin_to_listen)

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        if self._listener:
            self._listener.cancel()
        if self._cause and not self._task.uncancel():
            raise self._cause from None

    def _begin_to_listen(self) -> None:
        self._listener = asyncio.create_task(self._listen())

    async def _listen(self) -> None:
        try:
            async with asyncio.timeout(self._seconds):
                while (await self._receive())["type"] != "http.disconnect":
                    pass
            self._cause = ClientDisconnect()
        except TimeoutError:
            self._cause = RequestTimeoutError.after(self._seconds or 0)
        self._task.cancel()
