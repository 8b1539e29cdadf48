"""A scenario at one instant, with the two things that foresight needs from the layer above."""

from collections.abc import Callable, Sequence
from typing import TypeVar, cast

from msgspec import Struct

from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.entries import Json
from tom_graph.values.time import Instant

T = TypeVar("T")


class Situation(Struct, frozen=True):
    reasoner: Reasoner
    now: Instant
    ask: Callable[[str], bool]
    """Answers a SPARQL ASK query."""
    what_if: Callable[[Sequence[Json]], "Situation"]


def remembered(reasoner: Reasoner, question: object, now: Instant, answer: Callable[[], T]) -> T:
    """An answer that is worked out once, for as long as the scenario and the instant stay."""
    found = reasoner.recall((remembered, question))
    if not isinstance(found, tuple) or found[0] != now:
        found = now, answer()
        reasoner.remember((remembered, question), found, now)
    return cast(T, found[1])
