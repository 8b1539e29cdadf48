"""What travels with a mind, and is never reasoned about."""

from typing import Any

from tom_graph.values.items import Declaration, Names
from tom_graph.values.names import Chain


class Context(Declaration, frozen=True, kw_only=True, tag="context"):
    """Parts of an MPAI EntityState, such as `Emotion`. Each replaces the mind's earlier one."""

    mind: Chain
    original: dict[str, Any]

    def agents(self) -> Names:
        return self.mind
