"""Passing a request for the API to a worker, and its response back."""

from functools import partial

from starlette.types import Message, Receive, Scope, Send

from tom_graph.interfaces.http.api import API
from tom_graph.interfaces.http.bounds import CHUNK_BYTES, Spool, WhileWanted, body_of
from tom_graph.interfaces.http.gate import Settings
from tom_graph.interfaces.http.jobs import Emit
from tom_graph.interfaces.http.served import Served
from tom_graph.values.terms import Json
from tom_graph.world import World

_PASSED_ON = "type", "http_version", "method", "path", "query_string", "headers"


async def relay(
    served: Served, settings: Settings, scope: Scope, receive: Receive, send: Send
) -> None:
    body = await body_of(receive)
    passed = {key: scope[key] for key in _PASSED_ON}
    passed |= {"response_bytes": settings.response_bytes, "source": tuple(served.source)}
    grant = scope["grant"]
    start: Json = {}
    with Spool(settings.response_bytes) as spool:

        async def take(part: Message | bytes) -> None:
            if isinstance(part, bytes):
                spool.write(part)
            else:
                start.update(part)

        with WhileWanted(receive):
            lane = grant.name, scope["path"]
            await served.workers.run(grant, partial(_answer, passed, body), take, lane)
        await spool.respond(send, start["status"], start["headers"], settings.request_seconds)


async def _answer(scope: Scope, body: bytes, world: World, emit: Emit) -> None:
    async def receive() -> Message:
        return {"type": "http.request", "body": body}

    async def send(message: Message) -> None:
        if message["type"] == "http.response.start":
            emit(message)
        content = message.get("body", b"")
        for start in range(0, len(content), CHUNK_BYTES):
            emit(content[start : start + CHUNK_BYTES])

    # From this version on, a streamed response does not listen for its client to leave.
    await API({**scope, "asgi": {"spec_version": "2.4"}, "world": world}, receive, send)
