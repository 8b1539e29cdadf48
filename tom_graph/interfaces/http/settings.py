"""How a server is set up."""

from functools import lru_cache
from ipaddress import ip_address
from pathlib import Path

from msgspec import Struct

from tom_graph.governance.tokens import Tokens
from tom_graph.reasoning.sparql.pool import DEFAULT_MEMORY, DEFAULT_SECONDS

MAX_BODY_BYTES = 1 << 24
MAX_HEAD_BYTES = 1 << 17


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
    """Whether callers without a token may read public items. By default, unless it is exposed."""
    query_seconds: float = DEFAULT_SECONDS
    query_memory: int = DEFAULT_MEMORY

    @property
    def is_exposed(self) -> bool:
        """Whether other machines can reach it."""
        return bool(self.allowed_hosts) or not is_loopback(self.host)

    @property
    def serves_public(self) -> bool:
        return not self.is_exposed if self.public is None else self.public


@lru_cache(64)
def is_loopback(host: str) -> bool:
    return host == "localhost" or (is_address(host) and ip_address(host).is_loopback)


def is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True
