"""Who knows what, who is wrong, who thinks that others know what, and why."""

from tom_graph.api.answers import Answer, Belief, Change, Difference, SharedBelief
from tom_graph.api.exporting import LeftOutWarning
from tom_graph.api.mind import Mind
from tom_graph.api.proof import Proof
from tom_graph.api.world import World
from tom_graph.formats.languages import add_catalogues, languages
from tom_graph.reasoning.engine import Receipt
from tom_graph.reasoning.lies import Lie
from tom_graph.reasoning.sparql.pool import QueryError, QueryMemoryError, QueryTimeoutError
from tom_graph.values.errors import (
    AccessError,
    ImpossibleEventError,
    InputError,
    LimitError,
    StoreError,
    TomGraphError,
    UnknownNameError,
)
from tom_graph.values.findings import Camp, Conflict, Evidence
from tom_graph.values.policy import Reader
from tom_graph.values.terms import ConflictKind, ConflictStatus, ConflictType, Proposition, Status

__all__ = [
    "AccessError",
    "Answer",
    "Belief",
    "Camp",
    "Change",
    "Conflict",
    "ConflictKind",
    "ConflictStatus",
    "ConflictType",
    "Difference",
    "Evidence",
    "ImpossibleEventError",
    "InputError",
    "LeftOutWarning",
    "Lie",
    "LimitError",
    "Mind",
    "Proof",
    "Proposition",
    "QueryError",
    "QueryMemoryError",
    "QueryTimeoutError",
    "Reader",
    "Receipt",
    "SharedBelief",
    "Status",
    "StoreError",
    "TomGraphError",
    "UnknownNameError",
    "World",
    "add_catalogues",
    "languages",
]
