"""The server's parts put together, and the socket on which it listens."""

import signal
import socket
import sys
import threading
from contextlib import suppress
from importlib.metadata import version
from typing import Any

import uvicorn
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import PlainTextResponse
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from tom_graph.interfaces.http import explorer, journal, problems, questions
from tom_graph.interfaces.http.gate import (
    MAX_BODY_BYTES,
    METRICS_TYPE,
    Caller,
    Gate,
    Metrics,
    Settings,
)
from tom_graph.interfaces.http.routing import SCHEMAS
from tom_graph.interfaces.http.sparql import Endpoint
from tom_graph.values.errors import InputError, StoreError
from tom_graph.world import World

_operations = APIRouter(tags=["Operations"])

_DESCRIPTION = """Who knows what, who is wrong, and why.

Without a token a caller reads public items. Every answer is derived only from what the caller may
see. SPARQL is at `/sparql`, which describes itself."""
_GRACE_SECONDS = 2
_FOLLOW_SECONDS = 1
_MAX_HEAD_BYTES = 1 << 17


@_operations.get("/health")
async def health() -> dict[str, str]:
    """The server is up. It takes no token, and waits for no other request."""
    return {"status": "ok"}


@_operations.get("/metrics", response_class=PlainTextResponse)
async def metrics(request: Request, world: Caller) -> Response:
    """Requests by route and status, for Prometheus."""
    world.grant.require_unconfined("the server's metrics")
    return Response(request.app.state.metrics.text(), media_type=METRICS_TYPE)


class Api(FastAPI):
    def __init__(self) -> None:
        super().__init__(
            title="tom-graph",
            version=version("tom-graph"),
            description=_DESCRIPTION,
            docs_url=None,  # FastAPI's pages load their scripts from another site.
            redoc_url=None,
            max_body_size=MAX_BODY_BYTES,
            responses=problems.DOCUMENTED,
            exception_handlers=dict.fromkeys(problems.REFUSALS, problems.handle),
            generate_unique_id_function=lambda route: route.name,
        )
        self.state.metrics = Metrics()
        for router in (
            questions.about_minds,
            questions.listings,
            questions.foresight,
            journal.writing,
            journal.following,
            journal.governance,
            _operations,
            explorer.pages,
            explorer.files,
        ):
            self.include_router(router)

    def openapi(self) -> dict[str, Any]:
        """With what FastAPI does not see: the shapes of results, and the gate's tokens."""
        document = super().openapi()
        document["components"]["schemas"] |= SCHEMAS
        scheme = {"type": "http", "scheme": "bearer"}
        document["components"]["securitySchemes"] = {"token": scheme}
        document["security"] = [{"token": []}, {}]
        return document


def create_app(world: World, settings: Settings) -> ASGIApp:
    api = Api()
    api.state.settings = settings
    app: ASGIApp = Gate(Endpoint(api, settings), world, settings, api.state.metrics)
    if settings.allowed_origins:
        app = CORSMiddleware(
            app,
            allow_origins=sorted(settings.allowed_origins),
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "Content-Type", "Last-Event-ID"],
        )
    return app


class _BoundedProtocol(HttpToolsProtocol):
    """Uvicorn's own would keep a URL or headers of any length."""

    _head_bytes: int | None = None

    def on_message_begin(self) -> None:
        self._head_bytes = 0
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._head_bytes is not None:
            self._head_bytes += len(data)
            if self._head_bytes > _MAX_HEAD_BYTES and not self.transport.is_closing():
                self.send_400_response("The URL and headers are too long. Use POST.")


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
    config = uvicorn.Config(
        create_app(world, settings),
        log_level="warning",
        access_log=False,  # A URL may quote what must later be forgotten.
        server_header=False,
        http=_BoundedProtocol,
        ws="none",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    stopped = threading.Event()
    threading.Thread(target=_follow, args=(world, stopped), daemon=True).start()
    # Uvicorn raises its signal again at the end. Dying of it would leave the query index on disk.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
    finally:
        stopped.set()


def _follow(world: World, stopped: threading.Event) -> None:
    """Let go of what another process has had forgotten, though no request comes."""
    while not stopped.wait(_FOLLOW_SECONDS):
        with suppress(StoreError):  # The next request will report it.
            _ = world.position
