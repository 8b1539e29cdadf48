"""Propositions, and the enumerations that describe them."""

from enum import StrEnum
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.values.literals import LANGUAGE_STRING, XSD, Literal, plain_value
from tom_graph.values.meaning import Value, key_of, value_text
from tom_graph.values.vocabulary import traits_of

LOCATED_IN = "located_in"
IS = "is"
KIND = "kind"

Slot = tuple[str, str, str]
"""Subject, predicate and qualifier. Only propositions of one slot can clash."""

CLASS_PREDICATES = ("http://www.w3.org/1999/02/22-rdf-syntax-ns#type", IS, "rdf:type")
"""To axioms, rules and shapes these are one predicate."""

IDENTITY_PREDICATES = ("http://www.w3.org/2002/07/owl#sameAs", "same_as", "sameAs", "owl:sameAs")
"""So are these."""

HIERARCHY_PREDICATES = (
    "http://www.w3.org/2000/01/rdf-schema#subClassOf",
    "http://www.w3.org/2002/07/owl#equivalentClass",
)
"""A mind that believes one of these between two classes draws the conclusions."""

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
    POSSIBLE_CLASH = "possible-clash"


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
    """Its modality, epoch, place and any undated time, as one text; usually empty."""
    unit: str = ""
    literal: Literal | None = None
    """The RDF literal that its object was given as."""
    interval: tuple[float, float] | None = None
    """A number agrees with whatever lies in this."""

    @classmethod
    def typed(
        cls,
        subject: str,
        predicate: str,
        object: Value,
        negated: bool = False,
        unit: str | None = None,
        datatype: str | None = None,
        language: str | None = None,
    ) -> "Proposition":
        """With a `datatype` or a `language`, the object is the text of a literal."""
        literal = None
        if datatype or language:
            datatype = LANGUAGE_STRING if language else (datatype or "").replace("xsd:", XSD, 1)
            literal = Literal(value_text(object), datatype, language)
            object = plain_value(literal.text, datatype)
        return cls(subject, predicate, object, negated, "", unit or "", literal)

    @property
    def key(self) -> str:
        """The text by which its object is compared. `Clashes.kinship` relates two that differ."""
        predicate = self.predicate
        if predicate == LOCATED_IN or predicate in IDENTITY_PREDICATES:
            return self.object if type(self.object) is str else value_text(self.object)
        language = (self.literal and self.literal.language) or ""
        numeric = traits_of(predicate).numeric
        return key_of(self.object, numeric, self.unit, language, self.interval)

    @property
    def object_text(self) -> str:
        """Its object as it was written, with its unit."""
        text = self.literal.text if self.literal else value_text(self.object)
        return f"{text} {self.unit}" if self.unit else text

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
            text = f"{self.subject} {verb} {self.object_text}"
        return f"{text} ({self.qualifier})" if self.qualifier else text
