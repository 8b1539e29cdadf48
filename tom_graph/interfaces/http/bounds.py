"""What holds a request to its time and its size, and ends it when its client leaves."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from tempfile import SpooledTemporaryFile
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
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


async def body_of(request: Request, seconds: float, limit: int = MAX_BODY_BYTES) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(seconds):
            async for piece in request.stream():
                body += piece
                require_length(len(body), limit)
    except TimeoutError:
        problem = f"The body did not arrive within {seconds:g} seconds."
        raise HTTPException(408, problem, {"Connection": "close"}) from None
    return bytes(body)


def require_length(length: int, limit: int = MAX_BODY_BYTES) -> None:
    if length > limit:
        raise LimitError(f"is longer than {limit} bytes", field="body")


def require_size(size: int, limit: int) -> None:
    if size > limit:
        fix = "Ask for less at once, or serve with a higher --response-limit."
        raise LimitError(f"is longer than {limit >> 20} MiB", field="response", fix=fix)


@asynccontextmanager
async def while_wanted(receive: Receive, seconds: float | None = None) -> AsyncIterator[None]:
    """Cancel the block when the client leaves or time is up. The body must have been read."""
    listeners: list[asyncio.Task[None]] = []

    async def listen() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        if not ending.expired():
            ending.reschedule(0)

    timer = asyncio.get_running_loop().call_later(
        _GRACE_SECONDS, lambda: listeners.append(asyncio.create_task(listen()))
    )
    try:
        async with asyncio.timeout(seconds) as ending:
            yield
    except TimeoutError:
        if seconds is None or any(listener.done() for listener in listeners):
            raise ClientDisconnect from None
        raise RequestTimeoutError.after(seconds) from None
    finally:
        timer.cancel()
        for listener in listeners:
            listener.cancel()
