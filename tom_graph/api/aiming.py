"""Declaring what agents want, what they can do, and what they are bound to."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Unpack

from tom_graph.api.recording import ItemOptions, Recording, Who
from tom_graph.values.aims import DirectiveKind
from tom_graph.values.terms import Value

Conditions = Sequence[Mapping[str, Value]]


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


class Aiming(Recording):
    """For an attitude, `who` is an agent, or a chain: `["anne", "sally"]` is what Anne thinks
    Sally wants. `subject` defaults to that agent, and `predicate` to `located_in`.
    """

    def desire(
        self,
        who: Who,
        subject: str | None = None,
        predicate: str | None = None,
        object: Value | None = None,
        **options: Unpack[AttitudeOptions],
    ) -> str:
        """An agent would like something to be so."""
        return self._aim("desire", who, subject, predicate, object, options)

    def goal(
        self,
        who: Who,
        subject: str | None = None,
        predicate: str | None = None,
        object: Value | None = None,
        **options: Unpack[AttitudeOptions],
    ) -> str:
        """An agent is working towards it."""
        return self._aim("goal", who, subject, predicate, object, options)

    def intention(
        self,
        who: Who,
        subject: str | None = None,
        predicate: str | None = None,
        object: Value | None = None,
        **options: Unpack[IntentionOptions],
    ) -> str:
        """An agent has settled on it, or on an `action` with its `target`."""
        return self._aim("intention", who, subject, predicate, object, options)

    def action(
        self,
        name: str,
        *,
        effects: Conditions,
        preconditions: Conditions = (),
        target: str | None = None,
        who: Who | None = None,
        cost: float | None = None,
        **options: Unpack[ItemOptions],
    ) -> str:
        """Something that plans may use. In a condition, `?agent` is the actor."""
        conditions = {"effects": effects, "preconditions": preconditions}
        fields = {"name": name, "target": target, "who": who, "cost": cost}
        return self._store_one({"declare": "action", **fields, **conditions, **options})

    def directive(
        self,
        kind: DirectiveKind,
        who: Who | None = None,
        subject: str | None = None,
        predicate: str | None = None,
        object: Value | None = None,
        **options: Unpack[DirectiveOptions],
    ) -> str:
        """A rule for some agents or groups; by default, for everybody."""
        return self._aim("directive", who, subject, predicate, object, {"kind": kind, **options})

    def _aim(
        self,
        kind: str,
        who: Who | None,
        subject: str | None,
        predicate: str | None,
        value: Value | None,
        options: Mapping[str, object],
    ) -> str:
        claim = {"subject": subject, "predicate": predicate, "object": value}
        return self._store_one({"declare": kind, "who": who, **claim, **options})
