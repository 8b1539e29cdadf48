"""The keyword options that several of a world's methods share."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Literal, TypedDict

from tom_graph.values.items import Testimony
from tom_graph.values.terms import Value

Who = str | Sequence[str]
"""One name, or several."""

Conditions = Sequence[Mapping[str, Value]]


class PolicyOptions(TypedDict, total=False):
    testimony: Testimony
    default_trust: float
    min_confidence: float
    min_strength: float
    opposites: Iterable[Iterable[str]]
    trust_by_authority: dict[str, float]
    trust_by_role: dict[str, float]
    trust_by_relation: dict[str, float]


class ItemOptions(TypedDict, total=False):
    id: str
    at: str | float | datetime | date
    scenario: str
    access: Literal["public", "restricted", "private"]
    retention: str
    consent: str


class EventOptions(ItemOptions, total=False):
    secretly: Who
    distracted: Who
    witnesses: Who


class StatementOptions(EventOptions, total=False):
    negated: bool
    confidence: float


class AimOptions(ItemOptions, total=False):
    negated: bool
    priority: float
    until: str | float | datetime | date
    description: str


class AttitudeOptions(AimOptions, total=False):
    mind: Who
    confidence: float
    withdrawn: bool


class IntentionOptions(AttitudeOptions, total=False):
    action: str
    target: str


class DirectiveOptions(AimOptions, total=False):
    to: Who
    query: str
    expect: bool
