"""Who knows what, who is wrong, who thinks that others know what, and why."""

from tom_graph.dialogue.briefing import Briefing
from tom_graph.engine.receipts import Receipt, Replacement, TextReceipt
from tom_graph.findings import Breach, Camp, Conflict, Evidence
from tom_graph.formats.tables.listings import BeliefRow
from tom_graph.governance.audit import AuditTrail
from tom_graph.governance.erasure import Erasure
from tom_graph.governance.retention import Unenforced
from tom_graph.journal.verification import Verification
from tom_graph.language.catalogues import add_catalogues, languages
from tom_graph.mind import Mind
from tom_graph.planning.compliance import Compliance
from tom_graph.planning.goals.inference import LikelyGoal
from tom_graph.planning.influence.plans import Plan, Plans
from tom_graph.planning.misunderstandings import MisunderstandingKind
from tom_graph.planning.permission import Verdict
from tom_graph.planning.prediction import Forecast, Prediction
from tom_graph.planning.repairs import Misunderstanding, Repair
from tom_graph.questions.answers import Answer, Belief, Change, Difference, HeardClaim, SharedBelief
from tom_graph.questions.formulas import Truth
from tom_graph.questions.proof import Proof
from tom_graph.questions.recall import Message
from tom_graph.reasoning.lies import Lie
from tom_graph.reasoning.proofs.formulas import PossibleWorld
from tom_graph.reasoning.sparql.pool import QueryError, QueryMemoryError, QueryTimeoutError
from tom_graph.reports.changes import Changes, Subscription
from tom_graph.reports.export import LeftOutWarning
from tom_graph.sparql.results import Publication
from tom_graph.values.errors import (
    AccessError,
    ImpossibleEventError,
    InputError,
    LimitError,
    ModelError,
    PublishError,
    RuleError,
    StoreError,
    TomGraphError,
    UnknownNameError,
)
from tom_graph.values.formulas import (
    Formula,
    all_of,
    any_of,
    at_least,
    at_most,
    believes,
    common,
    exactly,
    knows,
    knows_what,
    knows_whether,
    pooled,
    that,
)
from tom_graph.values.policy import Reader
from tom_graph.values.terms import ConflictKind, ConflictStatus, ConflictType, Proposition, Status
from tom_graph.world import World

__all__ = [
    "AccessError",
    "Answer",
    "AuditTrail",
    "Belief",
    "BeliefRow",
    "Breach",
    "Briefing",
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
    "Formula",
    "HeardClaim",
    "ImpossibleEventError",
    "InputError",
    "LeftOutWarning",
    "Lie",
    "LikelyGoal",
    "LimitError",
    "Message",
    "Mind",
    "Misunderstanding",
    "MisunderstandingKind",
    "ModelError",
    "Plan",
    "Plans",
    "PossibleWorld",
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
    "Replacement",
    "RuleError",
    "SharedBelief",
    "Status",
    "StoreError",
    "Subscription",
    "TextReceipt",
    "TomGraphError",
    "Truth",
    "Unenforced",
    "UnknownNameError",
    "Verdict",
    "Verification",
    "World",
    "add_catalogues",
    "all_of",
    "any_of",
    "at_least",
    "at_most",
    "believes",
    "common",
    "exactly",
    "knows",
    "knows_what",
    "knows_whether",
    "languages",
    "pooled",
    "that",
]
