"""Propositions, and the enumerations that describe them."""

from enum import StrEnum
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

LOCATED_IN = "located_in"
IS = "is"

Value = str | bool | int | float

Slot = tuple[str, str, str]
"""Subject, predicate and qualifier. Only propositions of one slot can clash."""

CLASS_PREDICATES = ("http://www.w3.org/1999/02/22-rdf-syntax-ns#type", IS, "rdf:type")
"""To axioms, rules and shapes these are one predicate."""

IDENTITY_PREDICATES = ("http://www.w3.org/2002/07/owl#sameAs", "same_as", "sameAs", "owl:sameAs")
"""So are these."""

Json = dict[str, Any]


class Status(StrEnum):
    """MPAI's `EpistemicStatus`."""

    KNOWN = "known"
    BELIEVED = "believed"
    FALSE_BELIEF = "false-belief"
    UNCERTAIN = "uncertain"
    UNKNOWN = "unknown"


class Access(StrEnum):
    PUBLIC = "public"
    RESTRICTED = "restricted"
    PRIVATE = "private"


class ConflictKind(StrEnum):
    FALSE_BELIEF = "false-belief"
    MISATTRIBUTION = "misattribution"
    DISAGREEMENT = "disagreement"
    INCONSISTENCY = "inconsistency"
    CONTESTED_FACT = "contested-fact"
    VIOLATION = "violation"


class OwnKind(str):
    """The kind that a user's rule gives a conflict. It reads like a `ConflictKind`."""

    __slots__ = ()

    @property
    def value(self) -> str:
        return str(self)


class ConflictType(StrEnum):
    """MPAI's `Conflicts.type`."""

    LOGICAL = "logical"
    EMPIRICAL = "empirical"
    POLICY = "policy"
    OTHER = "other"


class ConflictStatus(StrEnum):
    DETECTED = "detected"
    UNDER_REVIEW = "under-review"
    RESOLVED = "resolved"


class Proposition(Struct, frozen=True, omit_defaults=True, gc=False):
    subject: str
    predicate: str
    object: Value
    negated: bool = False
    qualifier: str = ""
    """Its `Modality` and its `TemporalContext` other than now, as one text; usually empty."""

    @property
    def slot(self) -> Slot:
        return self.subject, self.predicate, self.qualifier

    @classmethod
    def sentence(cls, text: str, *, negated: bool = False) -> "Proposition":
        """An atom, which clashes only with its negation."""
        return cls(text, IS, True, negated)

    def negation(self) -> "Proposition":
        return replace(self, negated=not self.negated)

    def __str__(self) -> str:
        if self.predicate == IS and self.object is True:
            text = f"not: {self.subject}" if self.negated else self.subject
        else:
            verb = "is in" if self.predicate == LOCATED_IN else self.predicate
            if self.negated:
                verb = verb.replace(IS, "is not", 1) if verb in (IS, "is in") else f"{verb} not"
            text = f"{self.subject} {verb} {value_text(self.object)}"
        return f"{text} ({self.qualifier})" if self.qualifier else text


def value_text(value: Value) -> str:
    """The text by which objects are compared, so that `3`, `3.0` and `"3"` are one value."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    return repr(int(value) if isinstance(value, float) and value.is_integer() else value)
