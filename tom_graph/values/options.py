"""The keyword options that several of a world's methods share."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import Literal, TypedDict

from tom_graph.values.items import Naming, Testimony, Timekeeping
from tom_graph.values.meaning import Value

Who = str | Sequence[str]
"""One name, or several."""

Conditions = Sequence[Mapping[str, Value]]


class PolicyOptions(TypedDict, total=False):
    """The settings of a world. `Policy` has their meanings and defaults."""

    testimony: Testimony
    default_trust: float
    min_confidence: float
    min_strength: float
    opposites: Iterable[Iterable[str]]
    trust_by_authority: dict[str, float]
    trust_by_role: dict[str, float]
    trust_by_relation: dict[str, float]
    memory: float | str | timedelta
    names: Naming
    clock: Timekeeping


class ItemOptions(TypedDict, total=False):
    """What any item takes."""

    id: str
    """Unique in its scenario; generated if absent. Other content under it is an `InputError`."""
    at: str | float | datetime | date
    """Its time, on the scenario's clock. By default it comes just after the latest item."""
    scenario: str
    """By default the view's. A scenario's view refuses any other."""
    access: Literal["public", "restricted", "private"]
    """Who may read it: everybody, cleared readers, or only those whose item it is."""
    retention: str
    """When it stops being served: after `P30D` or `30 days`, on `2030-01-31`, or `indefinite`."""
    consent: str
    """`given`, or `withdrawn` to stop it from being served. Unclear text is refused."""


class EventOptions(ItemOptions, total=False):
    """Who perceives an event, if not just those in its place.

    Any event raises `ImpossibleEventError` if it names an undeclared `#group`, or is dated before
    the last event. One that names its audience may come late, unless it is `enter` or `leave`.
    """

    secretly: Who
    """They perceive it, and nobody knows that they do."""
    distracted: Who
    """They miss it, and the others assume that they saw."""
    witnesses: Who
    """The agents or groups who are present, with whoever acts, wherever they are."""


class StatementOptions(EventOptions, total=False):
    negated: bool
    """It states that the proposition is not so."""
    confidence: float
    """From 0 to 1; by default 1."""


class AimOptions(ItemOptions, total=False):
    negated: bool
    """The aim is that the proposition is not so."""
    priority: float
    """Any number from 0 up; by default 0.5."""
    until: str | float | datetime | date
    """It holds from `at` to just before this, which must come later."""
    description: str
    """Free text."""


class AttitudeOptions(AimOptions, total=False):
    mind: Who
    """Those who think that the agent wants it, outermost first."""
    confidence: float
    """How sure it is that the agent wants it, from 0 to 1; by default 1."""
    withdrawn: bool
    """It ends the same attitude from now on."""


class IntentionOptions(AttitudeOptions, total=False):
    action: str
    """An act that is intended, in place of a proposition."""
    target: str
    """What the act is done to."""


class DirectiveOptions(AimOptions, total=False):
    to: Who
    """Whom `must-not-deceive` protects; by default, everybody."""
    query: str
    """For the kind `ask`: a SPARQL ASK query."""
    expect: bool
    """The answer that the query must give; by default, true."""
