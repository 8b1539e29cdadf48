"""How JSON keys and definitions are called in RDF, and what their strings stand for.

By default a key is the `tom:` property of the same name in lower camel case, a definition is the
class of its name, and a string is a literal. These tables hold the exceptions.
"""

import re
from enum import Enum, auto
from functools import cache

from tom_graph.formats.iris import TOM
from tom_graph.formats.rdf.terms import PROV


class Role(Enum):
    """What a string stands for, and so which term it becomes."""

    TEXT = auto()
    NAME = auto()
    PREDICATE = auto()
    REFERENCE = auto()
    """The id of an item, or an absolute IRI."""
    IRI = auto()
    TIME = auto()
    CONCEPT = auto()


# By key, or by `Class.key` where one key has several meanings.
_PROPERTIES = {
    "KnowledgeID": "id",
    "EntityID": "entity",
    "EpistemicStatus": "status",
    "MInstanceID": "instanceId",
    "instance": "instanceId",
    "UEnvironmentID": "environmentId",
    "MEnvironmentID": "environmentId",
    "URInputID": "id",
    "ReferencedItems": "referencedItem",
    "DataXMData": "exchangeMetadata",
    "DescrMetadata": "metadata",
    "AIMID": "aimId",
    "ImplementerAIMID": "implementerAimId",
    "MPAIFormat": "mpaiFormat",
    "AttributorID": "attributor",
    "TargetID": "attributedEntity",
    "ActorID": f"{PROV}wasAssociatedWith",
    "Trace": f"{PROV}wasGeneratedBy",
    "Justifications": "justification",
    "Explanations": "explanation",
    "Predictions": "prediction",
    "Conflicts": "conflictEntry",
    "Annotations": "annotation",
    "Authorisations": "authorisation",
    "agentID": "creditedAgent",
    "with": "conflictsWith",
    "scenario": "scenarioName",
    "groups": "group",
    "roles": "socialRole",
    "relations": "relation",
    "tags": "tag",
    "members": "member",
    "witnesses": "witness",
    "values": "exclusiveValue",
    "claims": "claim",
    "time": "clockReading",
    "mind": "reportedMind",
    "effects": "effect",
    "preconditions": "precondition",
    "Acceptance.id": "acceptedId",
    "RecordAcceptance.id": "acceptedId",
    "Proposition.Predicate": "domainPredicate",
    "Proposition.Subject": "statedSubject",
    "Proposition.Object": "statedObject",
    "Proposition.Negated": "statedNegation",
    "Proposition.Unit": "statedUnit",
    "Proposition.TemporalContext": "tense",
    "Justification.type": "evidenceType",
    "Trace.Origin": "producer",
    "Asserted.EpistemicStatus": "assertedStatus",
    "Asserted.Trace": "assertedTrace",
    "Asserted.TruthValue": "assertedTruthValue",
    "ConflictEntry.type": "conflictType",
    "ConflictEntry.status": "conflictStatus",
    "ExchangeMetadata.Source": "dataSource",
    "Staging.members": "membership",
    "ActionDeclaration.target": "actionTarget",
    "IntentionDeclaration.target": "actionTarget",
    "DirectiveDeclaration.kind": "directiveKind",
    "PredicateDeclaration.name": "predicate",
    "PredicateDeclaration.values": "cardinality",
    "VariableDeclaration.values": "possibleValue",
    "ApproachEvent.target": "actionTarget",
    "ThingDeclaration.kind": "thingKind",
    "Retract.retract": "target",
    "Review.review": "conflictId",
    "Review.status": "conflictStatus",
    "Review.type": "conflictType",
    "Review.kind": "conflictKind",
}

_CLASSES = {
    "Conflict": "ConflictEntry",
    "Accepted": "RecordAcceptance",
    "DataXMData": "ExchangeMetadata",
    "DescrMetadata": "Metadata",
}

# An enumeration with a definition of its own is a SKOS scheme. Its concepts begin with this.
_SCHEMES = {
    "EpistemicStatus": "status",
    "TruthValue": "truth",
    "EntityType": "entity",
    "PredicateCategory": "category",
    "JustificationType": "evidence",
    "UncertaintyModel": "uncertainty",
    "ExplanationMethod": "method",
    "ConflictKind": "kind",
}

_ROLES = {
    TOM + name: role
    for role, names in {
        Role.NAME: "entity subject object attributor attributedEntity creditedAgent group who"
        " place what to by into speaker hearer secretly distracted witness name member named"
        " unread other statedSubject statedObject in thingKind"
        " exclusiveValue reportedMind origin holderPlace key value action actionTarget"
        " possibleValue noticedBy knows believes common pooled",
        Role.PREDICATE: "predicate predicateClass domainPredicate",
        Role.REFERENCE: "source conflictsWith evidenceRef supersedes lineage inferredFrom target"
        " endedFacts restsOn directiveId replyTo message firstSaid",
        Role.IRI: "graphUri",
        Role.TIME: "at until observedAt validityInterval timestamp horizon propositionTime",
    }.items()
    for name in names.split()
} | {f"{PROV}wasAssociatedWith": Role.NAME}

ALSO_READ = {
    "Proposition": {
        TOM + key.lower(): TOM + _PROPERTIES[f"Proposition.{key}"]
        for key in ("Subject", "Object", "Negated", "Unit")
    }
}
"""An export has these on the record alone, or a count would find each twice. By hand, and in older
exports, they stand on its proposition."""

CHAINS = frozenset({f"{TOM}attributor", f"{TOM}reportedMind"})
"""Lists whose order carries meaning, so that it is never left to a default."""


def property_of(owner: str, key: str) -> str:
    name = _PROPERTIES.get(f"{owner}.{key}") or _PROPERTIES.get(key) or _camel(key)
    return name if name.startswith(PROV) else TOM + name


def class_name(definition: str) -> str:
    return _CLASSES.get(definition, definition)


def role_of(property: str) -> Role:
    return _ROLES.get(property, Role.TEXT)


@cache
def concept(scheme: str, word: str) -> str:
    """The IRI of one word of an enumeration: `tom:status-false-belief`."""
    return f"{TOM}{_SCHEMES.get(scheme) or _camel(scheme)}-{word}"


def _camel(key: str) -> str:
    first, *rest = re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])", key)
    return "".join([first.lower(), *map(str.capitalize, rest)])
