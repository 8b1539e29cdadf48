"""What a caller has been granted."""

from msgspec import Struct

from tom_graph.values.errors import InputError
from tom_graph.values.policy import Reader


class Grant(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """By default: to read the public items."""

    name: str
    """Who holds it, for the access log."""
    write: bool = False
    restricted: bool = False
    agent: str | None = None
    scenarios: frozenset[str] | None = None
    admin: bool = False
    """The world's owner, who sees and may do everything."""

    def __post_init__(self) -> None:
        if self.admin and (self.agent is not None or self.scenarios is not None):
            fix = "To confine a writer, grant `write` in its place."
            raise InputError("an administrator cannot be confined", field="admin", fix=fix)

    @property
    def reader(self) -> Reader | None:
        if self.admin:
            return None
        return Reader(agent=self.agent, restricted=self.restricted, scenarios=self.scenarios)

    @property
    def may_write(self) -> bool:
        return self.write or self.admin

    @property
    def is_cleared(self) -> bool:
        """Whether its answers can rest on items that are not public."""
        return self.admin or self.restricted or self.agent is not None


PUBLIC = Grant(name="public")
