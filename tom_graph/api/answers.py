"""What questions return."""

from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import asdict

from tom_graph.reasoning.answers import Reply
from tom_graph.values.names import Chain, mind_label
from tom_graph.values.terms import Proposition, Status, Value
from tom_graph.values.time import Instant, Time

if TYPE_CHECKING:
    from tom_graph.api.handle import Handle


class Asking(Struct, frozen=True):
    """Of whom and when a question was asked: enough to explain its answer later."""

    world: "Handle"
    instant: Instant
    position: int


class Answer(Reply, frozen=True, kw_only=True, eq=False):
    """What one mind holds about one subject and predicate."""

    asking: Asking

    @classmethod
    def of(cls, reply: Reply, asking: Asking) -> "Answer":
        return cls(**asdict(reply), asking=asking)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Answer) and self._content() == other._content()

    def __hash__(self) -> int:
        return hash(self._content())

    def __repr__(self) -> str:
        held = repr(self.values if len(self.values) > 1 else self.value)
        return (
            f"<Answer {mind_label(self.mind)}: {self.subject} {self.predicate} {held},"
            f" {self.status}>"
        )

    def _content(self) -> tuple[object, ...]:
        return tuple(getattr(self, name) for name in Reply.__struct_fields__)


class Belief(Struct, frozen=True):
    """Whether a mind believes a proposition: truthy if it does."""

    proposition: Proposition
    holds: bool
    answer: Answer
    """The stances that bear it out; if there are none, what the mind holds instead."""

    @property
    def status(self) -> Status:
        return self.answer.status if self.holds else Status.UNKNOWN

    def __bool__(self) -> bool:
        return self.holds


class SharedBelief(Struct, frozen=True):
    """Whether a group shares a belief, or has it in common: truthy if it does."""

    proposition: Proposition
    fails_at: Chain | None
    """A shortest chain of the group's members that does not believe it."""

    def __bool__(self) -> bool:
        return self.fails_at is None


class Change(Struct, frozen=True):
    """A step in the history of a stance."""

    item: str | None
    """The id of the event or record that brought it; none if a validity ended."""
    at: Time | None
    answer: Answer
    """As it was just then."""

    @property
    def value(self) -> Value | None:
        return self.answer.value


class Difference(Struct, frozen=True):
    """How two minds compare, subject by subject and predicate by predicate."""

    agreed: list[tuple[Answer, Answer]]
    clashing: list[tuple[Answer, Answer]]
    only_mine: list[Answer]
    only_theirs: list[Answer]

    @property
    def alignment(self) -> float:
        """The share of all that either holds on which both agree; 1 if neither holds anything."""
        total = len(self.agreed + self.clashing) + len(self.only_mine + self.only_theirs)
        return len(self.agreed) / total if total else 1.0
