"""What a user asks, and what the engine says in return."""

from typing import Annotated

from msgspec import Meta, Struct

from tom_graph.values.names import Chain
from tom_graph.values.terms import Proposition, Value

_YEAR_10000 = 253_402_300_800

FRAGMENT = "fragment-"
"""Begins the id that leads from a response to its proof."""


class Request(Struct, frozen=True, array_like=True, omit_defaults=True):
    """A question in words, or else a target. It holds nothing that the user did not give."""

    user: str
    scenario: str
    time: Annotated[float, Meta(ge=0, lt=_YEAR_10000)]
    """Wall time, which fixes the point of the journal without telling how much that holds."""
    speaker: str | None = None
    question: str | None = None
    target: str | None = None
    predicate: str | None = None


class Assertion(Struct, frozen=True, rename="pascal", omit_defaults=True):
    """What a response states of one subject. It travels in a ReferencedItem's `Attributes`."""

    predicate: str
    values: tuple[Value, ...] = ()
    ruled_out: tuple[Value, ...] = ()
    mind: Chain = ()
    """Whose thoughts it reports."""
    confidence: float = 1.0
    private: bool = False
    """It may rest on items that are the user's alone."""

    def claims(self, subject: str) -> list[Proposition]:
        sides = (self.values, False), (self.ruled_out, True)
        return [
            Proposition(subject, self.predicate, value, negated)
            for values, negated in sides
            for value in values
        ]


class Mention(Struct, frozen=True):
    name: str
    type: str
    role: str
    assertion: Assertion | None = None


class Response(Struct, frozen=True, kw_only=True):
    """All but the words of a UR Input. With its defaults it says nothing."""

    mentions: tuple[Mention, ...] = ()
    temporal_cue: str | None = None
    update_focus: bool = False
    modify_user_state: bool = False
    trigger_scene_change: bool = False
