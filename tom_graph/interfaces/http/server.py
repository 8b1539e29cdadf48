"""Listening."""

import signal
import socket
import sys
import threading
from contextlib import suppress

import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from tom_graph.interfaces.http.app import create_app
from tom_graph.interfaces.http.settings import MAX_HEAD_BYTES, Settings
from tom_graph.values.errors import InputError, StoreError
from tom_graph.world import World

_GRACE_SECONDS = 2
_FOLLOW_SECONDS = 1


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
            if self._head_bytes > MAX_HEAD_BYTES and not self.transport.is_closing():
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
