"""Who knows what, who is wrong, who thinks that others know what, and why."""

from tom_graph.api.answers import Answer, Belief, Change, Difference, SharedBelief
from tom_graph.api.auditing import AuditTrail
from tom_graph.api.exporting import LeftOutWarning
from tom_graph.api.governance import Unenforced
from tom_graph.api.mind import Mind
from tom_graph.api.proof import Proof
from tom_graph.api.publishing import Publication
from tom_graph.api.subscriptions import Subscription
from tom_graph.api.world import World
from tom_graph.foresight.compliance import Compliance, Verdict
from tom_graph.foresight.misunderstandings import Misunderstanding, MisunderstandingKind, Repair
from tom_graph.foresight.prediction import Forecast, Prediction
from tom_graph.formats.languages import add_catalogues, languages
from tom_graph.journal.verification import Verification
from tom_graph.reasoning.changes import Changes
from tom_graph.reasoning.engine import Receipt
from tom_graph.reasoning.erasure import Erasure
from tom_graph.reasoning.lies import Lie
from tom_graph.reasoning.sparql.pool import QueryError, QueryMemoryError, QueryTimeoutError
from tom_graph.values.domain import Breach
from tom_graph.values.errors import (
    AccessError,
    ImpossibleEventError,
    InputError,
    LimitError,
    PublishError,
    RuleError,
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
    "AuditTrail",
    "Belief",
    "Breach",
    "Camp",
    "Change",
    "Changes",
    "Compliance",
    "Conflict",
    "ConflictKind",
    "ConflictStatus",
    "ConflictType",
    "Difference",
    "Erasure",
    "Evidence",
    "Forecast",
    "ImpossibleEventError",
    "InputError",
    "LeftOutWarning",
    "Lie",
    "LimitError",
    "Mind",
    "Misunderstanding",
    "MisunderstandingKind",
    "Prediction",
    "Proof",
    "Proposition",
    "Publication",
    "PublishError",
    "QueryError",
    "QueryMemoryError",
    "QueryTimeoutError",
    "Reader",
    "Receipt",
    "Repair",
    "RuleError",
    "SharedBelief",
    "Status",
    "StoreError",
    "Subscription",
    "TomGraphError",
    "Unenforced",
    "UnknownNameError",
    "Verdict",
    "Verification",
    "World",
    "add_catalogues",
    "languages",
]
