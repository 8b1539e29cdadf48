"""The settings that shape answers, and who is reading them."""

from msgspec import Struct

from tom_graph.values.items import Fraction, Names, Naming, Testimony, Timekeeping
from tom_graph.values.meaning import Value
from tom_graph.values.time import require_span_of_memory

DISTRUST_BELOW = 0.5


class Policy(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    testimony: Testimony = "common"
    """`pairwise` limits a claim to `[h]`, `[s, h]` and `[h, s]`."""
    default_trust: Fraction = 0.8
    min_confidence: Fraction = 0.5
    """A belief held with less is `uncertain`."""
    min_strength: Fraction = 0.5
    """Knowledge needs a justification this strong."""
    opposites: tuple[Names, ...] | None = None
    """Exclusive sets that replace the everyday ones in `ontology/opposites.txt`."""
    trust_by_authority: dict[str, Fraction] = {}
    """The trust in a speaker whose `SocialContext` gives this authority, role or relation."""
    trust_by_role: dict[str, Fraction] = {}
    trust_by_relation: dict[str, Fraction] = {}
    memory: Value | None = None
    """A belief that nothing renews is `uncertain` after so many ticks, or so long a duration."""
    names: Naming = "resolved"
    """With `exact`, `Key` and `key` are two things."""
    clock: Timekeeping = "wall"
    """With `story`, now is the time of the latest item, on a clock of dates too."""

    def __post_init__(self) -> None:
        require_span_of_memory(self.memory)


class Reader(Struct, frozen=True, kw_only=True):
    """Somebody other than the world's owner. `Reader()` is the public."""

    agent: str | None = None
    """Confines them to the minds that begin with this agent, and shows its private items."""
    restricted: bool = False
    """They are cleared for `restricted` items."""
    scenarios: frozenset[str] | None = None
    """Confines them to these scenario keys."""
    drops_stale_facts: bool = False
    """A fact that a hidden item replaced is not stated. That shows that there is such an item, so
    it is for what the owner gives out, and not for those who ask."""
