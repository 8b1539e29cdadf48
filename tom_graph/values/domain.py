"""Declarations that describe a user's domain: ontologies, rules and shapes."""

from msgspec import Struct

from tom_graph.values.items import (
    Declaration,
    Exclusive,
    Item,
    PolicyChange,
    Predicate,
    Record,
    Statement,
)
from tom_graph.values.names import Chain
from tom_graph.values.terms import IS, Value

EVERY_SCENARIO = "*"
"""The scenario key of declarations that hold in all scenarios, later ones too."""

CLASS_PREDICATES = ("http://www.w3.org/1999/02/22-rdf-syntax-ns#type", IS, "rdf:type")
"""To axioms, rules and shapes these are one predicate."""

IDENTITY_PREDICATES = ("http://www.w3.org/2002/07/owl#sameAs", "same_as", "sameAs", "owl:sameAs")
"""So are these."""


class Document(Declaration, frozen=True, kw_only=True):
    name: str
    text: str


class Ontology(Document, frozen=True, tag="ontology"):
    """Axioms as N-Triples. A large ontology is several of these with one name."""


class Rule(Document, frozen=True, tag="rule"):
    """A SPARQL CONSTRUCT query that runs inside each mind."""


class Shapes(Document, frozen=True, tag="shapes"):
    """SHACL shapes as N-Triples, split like an ontology."""


TIMELESS = (Predicate, Exclusive, PolicyChange, Ontology, Rule, Shapes)
"""Declarations that hold at all times."""


class Breach(Struct, frozen=True):
    """Where the beliefs of one mind, or the facts, do not fit a user's shape."""

    scenario: str
    mind: Chain
    subject: str
    predicate: str | None
    value: Value | None
    message: str
    severity: str
    """SHACL's: `violation`, `warning` or `info`."""


def speaks_of_identity(item: Item) -> bool:
    if type(item) is Record:
        return item.proposition.predicate in IDENTITY_PREDICATES
    return isinstance(item, Statement) and item.predicate in IDENTITY_PREDICATES
