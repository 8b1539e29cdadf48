"""The server's parts put together, and the socket on which it listens."""

import asyncio
import signal
import socket
import sys
from contextlib import suppress
from functools import partial

import uvicorn
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from tom_graph.interfaces.http.api import API
from tom_graph.interfaces.http.gate import Gate, Metrics, Settings
from tom_graph.interfaces.http.journal import STREAM_PATH
from tom_graph.interfaces.http.relay import relay
from tom_graph.interfaces.http.served import Served
from tom_graph.interfaces.http.sparql import Endpoint
from tom_graph.values.errors import InputError
from tom_graph.world import World

_GRACE_SECONDS = 2
_MAX_HEAD_BYTES = 1 << 17
_TOO_SLOW = (
    b"HTTP/1.1 408 Request Timeout\r\ncontent-type: application/json\r\nconnection: close\r\n\r\n"
    b'{"error": "RequestTimeout", "message": "The request was too slow to arrive."}'
)


def _app(served: Served, settings: Settings) -> ASGIApp:
    API.state.settings, API.state.served, API.state.metrics = settings, served, Metrics()
    relayed = {path for path in API.paths if path.startswith("/api/")} - {STREAM_PATH}
    apps: dict[str, ASGIApp] = dict.fromkeys(relayed, partial(relay, served, settings))
    apps["/sparql"] = Endpoint(served, settings)

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] in apps:
            scope["route_path"] = scope["path"]
        await apps.get(scope["path"], API)(scope, receive, send)

    app: ASGIApp = Gate(route, settings, API.state.metrics)
    if settings.allowed_origins:
        app = CORSMiddleware(
            app,
            allow_origins=sorted(settings.allowed_origins),
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "Content-Type", "Last-Event-ID", "X-Requested-With"],
        )
    return app


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, served: Served) -> None:
        super().__init__(config)
        self._served = served

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        self._following = asyncio.create_task(self._served.keep_up())
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await super().shutdown(sockets)
        left = [self._following, *self.server_state.tasks]
        for task in left:
            task.cancel()
        await asyncio.wait(left)
        await self._served.close()


class _BoundedProtocol(HttpToolsProtocol):
    """Uvicorn's own would keep a URL or headers of any length, and wait for ever for the rest."""

    _head_bytes: int | None = None
    _is_arriving = False
    _patience: asyncio.TimerHandle | None = None

    def on_message_begin(self) -> None:
        self._head_bytes, self._is_arriving = 0, True
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._stop_waiting()
        super().on_message_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._head_bytes is not None:
            self._head_bytes += len(data)
            if self._head_bytes > _MAX_HEAD_BYTES and not self.transport.is_closing():
                self.send_400_response("The URL and headers are too long. Use POST.")
        if self._is_arriving and not self._patience:
            self._patience = self.loop.call_later(API.state.settings.request_seconds, self._give_up)

    def _stop_waiting(self) -> None:
        if self._patience:
            self._patience.cancel()
        self._is_arriving, self._patience = False, None

    def _give_up(self) -> None:
        self.transport.write(_TOO_SLOW)
        self.transport.close()


def listen(settings: Settings, port: int) -> socket.socket:
    """Take the port first, so that a mistake shows before a large source is read."""
    if settings.is_exposed and not settings.tokens.grants():
        raise InputError(
            "other machines could reach this server, and it has no tokens",
            fix="Make one with `tom-graph token create SOURCE NAME`, or leave out --host and"
            " --allow-host.",
        )
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, port), family=family, backlog=2048)
    except OSError as error:
        problem = f"cannot listen on {settings.host}, port {port}: {error.strerror}"
        raise InputError(problem, fix="Choose another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(world: World, settings: Settings, listener: socket.socket) -> None:
    """Serve until a signal ends it."""
    served = Served(world, settings.request_seconds, is_store=settings.is_store)
    config = uvicorn.Config(
        _app(served, settings),
        log_level="warning",
        access_log=False,  # A URL may quote what must later be forgotten.
        server_header=False,
        http=_BoundedProtocol,
        ws="none",
        lifespan="off",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    # Uvicorn raises its signal again at the end. Dying of it would leave the query index on disk.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with suppress(KeyboardInterrupt):
        _Server(config, served).run([listener])
