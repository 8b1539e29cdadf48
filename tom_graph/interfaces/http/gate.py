"""What every request passes first: its Host, its Origin and its token."""

import time
from asyncio import CancelledError
from base64 import b64decode
from functools import lru_cache, partial
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tom_graph.engine.grants import PUBLIC, Grant
from tom_graph.governance.tokens import log_access
from tom_graph.interfaces.http.metrics import Metrics
from tom_graph.interfaces.http.problems import REFUSALS, refusal, unauthorized
from tom_graph.interfaces.http.settings import MAX_BODY_BYTES, Settings, is_address, is_loopback
from tom_graph.values.errors import LimitError
from tom_graph.world import World, granted

_GUARDED = ("/api/", "/sparql", "/metrics")
_FOR_ALL = [(b"x-content-type-options", b"nosniff"), (b"x-frame-options", b"DENY")]
# Data is never cached, since it may be withdrawn, and never runs as a page.
_FOR_DATA = [
    *_FOR_ALL,
    (b"cache-control", b"no-store"),
    (b"content-security-policy", b"default-src 'none'; sandbox"),
]


class Gate:
    """Puts the caller's world in the scope of each request for data, as `world`."""

    def __init__(self, app: ASGIApp, world: World, settings: Settings, metrics: Metrics) -> None:
        self._app = app
        self._settings = settings
        self._metrics = metrics
        self._world_for = lru_cache(1024)(partial(granted, world, is_durable=settings.is_store))
        self._is_own_host = lru_cache(64)(self._names_this_server)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        is_data, began, status = scope["path"].startswith(_GUARDED), time.perf_counter(), 500

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *(_FOR_DATA if is_data else _FOR_ALL)]
            await send(message)

        app = self._app
        try:
            self._admit(scope, is_data)
        except REFUSALS as error:
            app = refusal(error)
        try:
            await app(scope, receive, send_marked)
        except CancelledError:  # The server is stopping. Uvicorn would print a traceback.
            pass
        finally:
            self._metrics.count(scope, status, time.perf_counter() - began)

    def _admit(self, scope: Scope, is_data: bool) -> None:
        headers = dict(scope["headers"])
        host = headers.get(b"host", b"").decode("latin-1").lower()
        if not self._is_own_host(host):
            raise HTTPException(421, "This Host is not the server's. `--allow-host` adds one.")
        origin = headers.get(b"origin", b"").decode("latin-1").lower()
        if origin and not self._is_trusted(origin, host):
            raise HTTPException(403, "This Origin may not call. `--allow-origin` adds one.")
        if int(headers.get(b"content-length", 0)) > MAX_BODY_BYTES:
            raise LimitError(f"is longer than {MAX_BODY_BYTES} bytes", field="body")
        if is_data:
            grant = grant_of(scope, self._settings)
            action, client = f"{scope['method']} {scope['path']}", scope.get("client") or ("",)
            log_access(self._settings.access_log, grant, action, client[0])
            scope["world"] = self._world_for(grant)

    def _names_this_server(self, host: str) -> bool:
        """A page can have its own name resolve to this server. It cannot do so with an address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        settings = self._settings
        return (
            is_loopback(name)
            or name in (settings.host, *settings.allowed_hosts)
            or (not is_loopback(settings.host) and is_address(name))
        )

    def _is_trusted(self, origin: str, host: str) -> bool:
        return origin in (f"http://{host}", f"https://{host}", *self._settings.allowed_origins)


def grant_of(scope: Scope, settings: Settings) -> Grant:
    """That of a request's token, which is a bearer's, or the password of basic authentication."""
    credentials = dict(scope["headers"]).get(b"authorization")
    if credentials is None:
        if not settings.serves_public:
            raise unauthorized("This server needs a token: send `Authorization: Bearer TOKEN`.")
        return PUBLIC
    grant = settings.tokens.grant_of(_token_in(credentials))
    if grant is None:
        raise unauthorized("The token is not valid here. It may have been revoked.")
    return grant


def _token_in(credentials: bytes) -> str:
    scheme, _, value = credentials.decode("latin-1").partition(" ")
    if scheme.lower() != "basic":
        return value.strip() if scheme.lower() == "bearer" else ""
    try:
        return b64decode(value).decode().partition(":")[2]
    except ValueError:
        return ""
