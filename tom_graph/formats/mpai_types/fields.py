"""The fields that we read of each type. All others are kept, and never looked at."""

from collections.abc import Callable
from functools import cache
from hashlib import blake2b
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct, field
from msgspec import inspect as types

from tom_graph.formats.json_values import spelt_like
from tom_graph.formats.mpai.table_form import without
from tom_graph.values.errors import InputError
from tom_graph.values.items import Fraction
from tom_graph.values.names import Chain
from tom_graph.values.terms import Json
from tom_graph.values.time import parse_time

HIGHEST_PRIORITY = 10
PRIORITIES = {"low": 0.2, "normal": 0.5, "medium": 0.5, "high": 0.8}

_Priority = Annotated[int, Meta(ge=1, le=HIGHEST_PRIORITY)]
_Level = Literal["low", "medium", "high"]
T = TypeVar("T")


_described: Callable[[type], types.Type] = cache(types.type_info)


class _Fields(Struct, rename="pascal", kw_only=True):
    pass


class BeliefData(_Fields):
    proposition: Json | str
    confidence: Fraction | None = None


class Belief(_Fields, kw_only=True):
    id: str = field(name="BeliefID")
    belief_data: BeliefData
    belief_time: Any = None


class Desire(_Fields, kw_only=True):
    id: str = field(name="DesireID")
    proposition: Json | str
    priority: _Priority = 5
    certainty: Fraction = 1.0


class Relation(_Fields):
    relation: str | None = None
    reference: Json | str | None = None


class Constraints(_Fields):
    priority_level: Literal["low", "normal", "high"] = "normal"
    deadline: Any = None


class Objective(_Fields, kw_only=True):
    id: str = field(name="ObjectiveID")
    action_type: Literal["inform", "watch", "fetch", "greet", "act", "query"]
    description: str | None = None
    priority: _Priority | None = None
    targets: list[Json | str] = []
    predicate: Relation = field(default_factory=Relation)
    constraints: Constraints = field(default_factory=Constraints)
    intent_payload: str = ""


class Goal(_Fields, kw_only=True):
    id: str = field(name="GoalID")
    objectives: Annotated[list[Objective], Meta(min_length=1)]
    goal_time: Any = None


class Purpose(_Fields):
    action: str


class Parameters(_Fields):
    urgency: _Level = "medium"
    target: str | None = None
    payload: str = ""


class Intent(_Fields, kw_only=True):
    id: str = field(name="IntentID")
    intent: Purpose
    parameters: Parameters = field(default_factory=Parameters)
    confidence: Fraction = 1.0
    intent_time: Any = None


class Motivation(_Fields, kw_only=True):
    id: str = field(name="MotivationID")
    type: str
    subtype: str | None = None
    strength: _Level = "medium"
    confidence: Fraction = 1.0
    motivation_time: Any = None


class SpaceTime(_Fields):
    time: Any = None


class EntityState(_Fields, kw_only=True):
    id: str = field(name="EntityStateID")
    entity_state_time: SpaceTime = field(default_factory=SpaceTime)
    knowledge: list[Json] = []
    beliefs: list[Json] = []
    goals: list[Json] = []
    intentions: list[Json] = []
    motivation: Json | None = None


class BindingGoal(_Fields):
    objective: str
    constraints: list[str] = []


def fields_of(raw: object, kind: type[T]) -> T:
    try:
        return msgspec.convert(_respelt(raw, _described(kind)), kind, strict=False)
    except msgspec.ValidationError as error:
        problem, _, path = str(error).partition(" - at `$")
        fix = f"Write it as MPAI's {kind.__name__} has it."
        raise InputError(problem, field=path.strip(".`") or None, fix=fix) from None


def _respelt(value: Any, type_: types.Type) -> Any:
    """With each word of an enumeration in its own letter case."""
    match type_, value:
        case types.LiteralType(values=words), str():
            return spelt_like(value, [str(word) for word in words]) or value
        case types.ListType(item_type=inner), list():
            return [_respelt(element, inner) for element in value]
        case types.StructType(fields=fields), dict():
            inside = {each.encode_name: each.type for each in fields}
            return value | {key: _respelt(value[key], inside[key]) for key in inside.keys() & value}
    return value


def time_in(value: object, field: str) -> str | float | None:
    """A SimpleTime without a segment gives no time."""
    if value is None or (isinstance(value, dict) and value.get("SimpleTimeData") == []):
        return None
    return parse_time(value, field).plain()


def present(members: Json) -> Json:
    return {key: value for key, value in members.items() if value is not None}


def record_of(chain: Chain, table: Json) -> Json:
    """A record in the table form, put into a mind."""
    perspective = without(table.get("Perspective", {}), "AttributorID", "TargetID")
    if len(chain) > 1:
        perspective["AttributorID"] = list(chain[:-1])
    return present(table | {"EntityID": chain[-1], "Perspective": perspective or None})


def digest(value: object) -> str:
    return blake2b(msgspec.json.encode(value, order="sorted"), digest_size=8).hexdigest()
