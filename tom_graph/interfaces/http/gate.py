"""What every request passes first: its Host, its Origin and its token.

The gate turns a token into a grant. A route is given only the world as that grant sees it.
"""

import time
from asyncio import CancelledError
from base64 import b64decode
from collections import Counter, defaultdict
from functools import lru_cache
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Request
from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tom_graph.engine.grants import PUBLIC, Grant
from tom_graph.governance.tokens import Tokens, log_access
from tom_graph.interfaces.http.bounds import require_length
from tom_graph.interfaces.http.problems import REFUSALS, refusal
from tom_graph.reasoning.sparql.pool import DEFAULT_MEMORY, DEFAULT_SECONDS
from tom_graph.values.limits import REQUEST_SECONDS, RESPONSE_BYTES
from tom_graph.world import World

METRICS_TYPE = "text/plain; version=0.0.4"

_CLIENT_LEFT = 499  # As nginx counts it.
_GUARDED = ("/api/", "/sparql", "/metrics")
_FOR_ALL = [(b"x-content-type-options", b"nosniff"), (b"x-frame-options", b"DENY")]
# Data is never cached, since it may be withdrawn, and never runs as a page.
_FOR_DATA = [
    *_FOR_ALL,
    (b"cache-control", b"no-store"),
    (b"content-security-policy", b"default-src 'none'; sandbox"),
]


class Settings(Struct, frozen=True, kw_only=True):
    tokens: Tokens
    access_log: Path
    is_store: bool
    """If not, nothing may be written: it would end with the process."""
    host: str = "127.0.0.1"
    allowed_hosts: frozenset[str] = frozenset()
    """More names by which clients reach it, such as a proxy's."""
    allowed_origins: frozenset[str] = frozenset()
    """Other sites whose pages may call it."""
    public: bool | None = None
    """Whether callers without a token may read public items. By default, only while the server
    is not exposed and has never had a token."""
    request_seconds: float = REQUEST_SECONDS
    response_bytes: int = RESPONSE_BYTES
    query_seconds: float = DEFAULT_SECONDS
    query_memory: int = DEFAULT_MEMORY

    @property
    def is_exposed(self) -> bool:
        """Whether other machines can reach it."""
        return bool(self.allowed_hosts) or not _is_loopback(self.host)

    @property
    def serves_public(self) -> bool:
        if self.public is not None:
            return self.public
        return not (self.is_exposed or self.tokens.have_been_used())


@lru_cache(64)
def _is_loopback(host: str) -> bool:
    return host == "localhost" or (_is_address(host) and ip_address(host).is_loopback)


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


class Metrics:
    """Counts of requests, in Prometheus's text format. Used on the event loop alone."""

    def __init__(self) -> None:
        self._requests: Counter[str] = Counter()
        self._seconds: defaultdict[str, float] = defaultdict(float)

    def count(self, scope: Scope, status: int, seconds: float) -> None:
        # A route's own path: what a caller typed never becomes a label.
        route = scope.get("route_path") or getattr(scope.get("route"), "path", "")
        labels = f'route="{route}",status="{status}"'
        self._requests[labels] += 1
        self._seconds[labels] += seconds

    def text(self) -> str:
        name = "tom_graph_request_seconds"
        lines = [f"# HELP {name} Time spent on requests.", f"# TYPE {name} summary"]
        for labels, count in sorted(self._requests.items()):
            lines.append(f"{name}_count{{{labels}}} {count}")
            lines.append(f"{name}_sum{{{labels}}} {self._seconds[labels]:.6f}")
        return "\n".join(lines) + "\n"


class Gate:
    """Puts the caller's `grant` in the scope of each request for data, and words every refusal."""

    def __init__(self, app: ASGIApp, settings: Settings, metrics: Metrics) -> None:
        self._app = app
        self._settings = settings
        self._metrics = metrics
        self._is_own_host = lru_cache(64)(self._names_this_server)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_data, began, status = scope["path"].startswith(_GUARDED), time.perf_counter(), 500

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *(_FOR_DATA if is_data else _FOR_ALL)]
            await send(message)

        try:
            self._admit(scope, is_data)
            await self._app(scope, receive, send_marked)
        except REFUSALS as error:
            await refusal(error, scope)(scope, receive, send_marked)
        except ClientDisconnect:
            status = _CLIENT_LEFT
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
        require_length(int(headers.get(b"content-length", 0)))
        if is_data:
            grant = grant_of(scope, self._settings)
            action, client = f"{scope['method']} {scope['path']}", scope.get("client") or ("",)
            log_access(self._settings.access_log, grant, action, client[0])
            scope["grant"] = grant

    def _names_this_server(self, host: str) -> bool:
        """A page can have its own name resolve to this server. It cannot do so with an address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        settings = self._settings
        return (
            _is_loopback(name)
            or name in (settings.host, *settings.allowed_hosts)
            or (not _is_loopback(settings.host) and _is_address(name))
        )

    def _is_trusted(self, origin: str, host: str) -> bool:
        return origin in (f"http://{host}", f"https://{host}", *self._settings.allowed_origins)


def grant_of(scope: Scope, settings: Settings) -> Grant:
    """That of a request's token, which is a bearer's, or the password of basic authentication."""
    credentials = dict(scope["headers"]).get(b"authorization")
    if credentials is None:
        if not settings.serves_public:
            raise HTTPException(401, "This server needs a token: `Authorization: Bearer TOKEN`.")
        return PUBLIC
    grant = settings.tokens.grant_of(_token_in(credentials))
    if grant is None:
        raise HTTPException(401, "The token is not valid here. It may have been revoked.")
    return grant


def _token_in(credentials: bytes) -> str:
    scheme, _, value = credentials.decode("latin-1").partition(" ")
    if scheme.lower() != "basic":
        return value.strip() if scheme.lower() == "bearer" else ""
    try:
        return b64decode(value).decode().partition(":")[2]
    except ValueError:
        return ""


async def _world(request: Request) -> World:
    world: World = request.scope["world"]
    return world


async def _world_of_a_token(request: Request) -> World:
    world = await _world(request)
    if world.grant == PUBLIC:
        raise HTTPException(401, "This takes a token. `tom-graph token create` makes one.")
    return world


async def _world_of_an_administrator(request: Request) -> World:
    world = await _world_of_a_token(request)
    world.grant.require_admin("do this")
    return world


Administrator = Annotated[World, Depends(_world_of_an_administrator)]
Caller = Annotated[World, Depends(_world)]
TokenHolder = Annotated[World, Depends(_world_of_a_token)]
