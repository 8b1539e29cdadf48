"""Items that set a scenario up: its places and people, its vocabulary and its rules."""

import re
from typing import Annotated, Any, Literal

from msgspec import Meta, field

from tom_graph.values.errors import InputError
from tom_graph.values.items import Fraction, Item, Names, Naming, Testimony, Timekeeping
from tom_graph.values.meaning import Value, require_tolerance
from tom_graph.values.names import Chain
from tom_graph.values.time import require_span_of_memory

SOURCE_LANGUAGE = "en"
_RAISES_CONFLICTS = re.compile(r"(?i:construct)(?:\s|#.*+)*+\{[^}]*?[:#][cC]onflict")

_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,8}(-[A-Za-z0-9]{1,8}){0,7}")


class Declaration(Item, frozen=True):
    pass


class Place(Declaration, frozen=True, tag="place"):
    name: str


class Container(Declaration, frozen=True, tag="container"):
    name: str
    place: str | None = None
    opaque: bool = True


class Thing(Declaration, frozen=True, tag="thing"):
    """Nobody sees it being declared. Whoever sees the thing sees its kind."""

    name: str
    kind: str | None = None
    holder: str | None = field(default=None, name="in")

    def __post_init__(self) -> None:
        if self.kind == self.name:
            fix = f"Leave `kind` out, or name the thing '{self.name} 1'."
            raise InputError("is the thing's own name", field="kind", value=self.kind, fix=fix)


class Agent(Declaration, frozen=True, tag="agent"):
    name: str

    def agents(self) -> Names:
        return (self.name,)


class Group(Declaration, frozen=True, tag="group"):
    name: str
    members: Names

    def agents(self) -> Names:
        return self.members


class Trust(Declaration, frozen=True, tag="trust"):
    hearer: str
    speaker: str
    level: Fraction

    def agents(self) -> Names:
        return self.hearer, self.speaker

    @property
    def keeper(self) -> str:
        return self.hearer


class Predicate(Declaration, frozen=True, tag="predicate"):
    name: str
    values: Literal["one", "many"] | None = None
    changes: bool | None = None
    """True for a matter that changes all the time, false for one that never does."""
    numeric: bool | None = None
    """Text in any decimal spelling is a number."""
    tolerance: Value | None = None
    """Numbers that differ by no more than this agree."""

    def __post_init__(self) -> None:
        if (self.values, self.changes, self.numeric, self.tolerance) == (None,) * 4:
            fix = "Give `values`, `changes`, `numeric` or `tolerance`."
            raise InputError("is required", field="values", fix=fix)
        if self.tolerance is not None:
            require_tolerance(self.tolerance)


class Alias(Declaration, frozen=True, tag="alias"):
    """`other` is another name for `name`, in all that was and will be added."""

    name: str
    other: str

    def __post_init__(self) -> None:
        if self.access or self.retention or self.consent:
            fix = "For an identity that not everybody knows, state `same_as`."
            raise InputError("holds for every reader, for good", field="access", fix=fix)


class Exclusive(Declaration, frozen=True, tag="exclusive"):
    values: Annotated[tuple[Value, ...], Meta(min_length=2)]


class PolicyChange(Declaration, frozen=True, tag="policy"):
    """Settings of `Policy` for one scenario, at all times."""

    testimony: Testimony | None = None
    default_trust: Fraction | None = None
    min_confidence: Fraction | None = None
    min_strength: Fraction | None = None
    opposites: tuple[Names, ...] | None = None
    trust_by_authority: dict[str, Fraction] | None = None
    trust_by_role: dict[str, Fraction] | None = None
    trust_by_relation: dict[str, Fraction] | None = None
    memory: Value | None = None
    names: Naming | None = None
    clock: Timekeeping | None = None

    def __post_init__(self) -> None:
        require_span_of_memory(self.memory)


class Label(Declaration, frozen=True, tag="label"):
    name: str
    text: str
    """As it stands in a sentence, with its article: `la biglia`."""
    language: str = SOURCE_LANGUAGE
    pronoun: str | None = None
    """As the subject of a sentence. Without one, the name is repeated."""

    def __post_init__(self) -> None:
        language_tag(self.language)
        if not self.text.strip():
            raise InputError("must not be empty", field="text", value=self.text)


def language_tag(language: object) -> str:
    """The form in which a BCP 47 tag is compared."""
    if not (isinstance(language, str) and _LANGUAGE_TAG.fullmatch(language)):
        fix = "Write a tag such as 'en' or 'it-CH'."
        raise InputError("is no language tag", field="language", value=language, fix=fix)
    return language.lower()


class Context(Declaration, frozen=True, kw_only=True, tag="context"):
    """Parts of an MPAI EntityState, such as `Emotion`. Each replaces the mind's earlier one."""

    mind: Chain
    original: dict[str, Any]

    def agents(self) -> Names:
        return self.mind

    @property
    def keeper(self) -> str | None:
        return self.mind[0] if self.mind else None


class Document(Declaration, frozen=True, kw_only=True):
    name: str
    text: str


class Ontology(Document, frozen=True, tag="ontology"):
    """Axioms as N-Triples. A large ontology is several of these with one name."""


class Rule(Document, frozen=True, tag="rule"):
    """A SPARQL CONSTRUCT query. It runs inside each mind, unless it raises conflicts."""

    @property
    def raises_conflicts(self) -> bool:
        return _RAISES_CONFLICTS.search(self.text) is not None


class Shapes(Document, frozen=True, tag="shapes"):
    """SHACL shapes as N-Triples, split like an ontology."""


TIMELESS = (Predicate, Exclusive, PolicyChange, Ontology, Rule, Shapes)
"""Declarations that hold at all times."""
