"""The JSON of each result, for `as_json`, the command line's --json, HTTP and MCP alike.

A shape lists a result's fields. `json_of` fills each from the attribute of its name, and msgspec
turns the same shape into the JSON Schema that OpenAPI and MCP publish.
"""

from collections.abc import Callable
from datetime import datetime
from enum import Enum
from functools import cache
from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct, UnsetType, to_builtins
from msgspec import inspect as types

from tom_graph.formats.items import item_json
from tom_graph.values.items import Item
from tom_graph.values.limits import MAX_ITEMS_FOR_REPLACED
from tom_graph.values.meaning import Value, value_text
from tom_graph.values.names import scenario_parts
from tom_graph.values.terms import ConflictKind, ConflictStatus, ConflictType, Json, Status
from tom_graph.values.time import Time

PlainTime = str | int | float | None
_POSSIBLE = "Only for a variable: each value that is not ruled out, with its share of the worlds."
_Writer = Callable[[Any], Any]


class Shape(Struct):
    @staticmethod
    def computed(result: Any) -> Json:
        """The fields that are no attribute of the result."""
        return {}


def json_of(result: object, shape: Any) -> Any:
    """Results in any arrangement of shapes, such as `Conflict` or `list[Conflict]`."""
    return _writer_of(shape)(result)


def object_of(result: Any, shape: type[Shape], **given: object) -> Json:
    """One result. What is `given` takes the place of attributes, and fills optional fields."""
    if isinstance(result, dict):  # It is JSON already.
        return result
    given = shape.computed(result) | given
    return {
        name: write(given[name] if name in given else getattr(result, name))
        for name, write, is_required in _fields(shape)
        if is_required or name in given
    }


@cache
def _fields(shape: type[Shape]) -> list[tuple[str, _Writer, bool]]:
    described = types.type_info(shape)
    assert isinstance(described, types.StructType)
    return [(field.name, _writer(field.type), field.required) for field in described.fields]


@cache
def _writer_of(shape: Any) -> _Writer:
    return _writer(types.type_info(shape))


def _writer(type_: types.Type) -> _Writer:
    match type_:
        case types.Metadata(type=inner):
            return _writer(inner)
        case types.StructType(cls=shape):
            return lambda result: object_of(result, shape)  # type: ignore[arg-type]
        case types.ListType(item_type=inner) | types.TupleType(item_types=(inner, *_)):
            write = _writer(inner)
            return lambda results: [write(each) for each in results]
        case types.DictType(value_type=types.StructType() as inner):
            write = _writer(inner)
            return lambda results: {name: write(each) for name, each in results.items()}
        case types.UnionType(types=(inner, types.NoneType())):
            write = _writer(inner)
            return lambda result: None if result is None else write(result)
        case types.StrType():
            return str
    return _plain


def _plain(value: Any) -> Any:
    if isinstance(value, Enum | datetime):
        return to_builtins(value)
    if isinstance(value, Time):
        return value.plain()
    return item_json(value) if isinstance(value, Item) else value  # type: ignore[arg-type]


class Scenario(Shape):
    name: str
    instance: str

    @staticmethod
    def computed(result: Any) -> Json:
        if not isinstance(result, str):  # A view of the scenario, not its key.
            return {}
        name, instance = scenario_parts(result)
        return {"name": name, "instance": instance}


class Proposition(Shape):
    subject: str
    predicate: str
    object: Value
    negated: bool
    qualifier: str
    unit: Annotated[str, Meta(description="Empty unless one was given beside the object.")]


class Evidence(Shape):
    type: str
    strength: float
    source: Annotated[str, Meta(description="The id of the event or record that brought it.")]


class Step(Shape):
    kind: str
    text: str
    mind: list[str]
    item: str | None
    how: str | None
    speaker: str | None
    rule: str | None
    row: int | None
    reason: str | None
    quote: str | None
    because: list["Step"]


class Proof(Shape):
    text: str
    language: str
    rule: str | None
    row: int | None
    evidence: Annotated[list[str], Meta(description="The ids of the items that it cites.")]
    tree: Step


class Answer(Shape, kw_only=True):
    """What one mind holds about one subject and predicate."""

    mind: list[str]
    subject: str
    predicate: str
    value: Annotated[Value | None, Meta(description="Null unless there is exactly one.")]
    values: list[Value]
    status: Status
    mistaken: Annotated[bool | None, Meta(description="Null for a caller confined to an agent.")]
    confidence: float
    ruled_out: list[Value]
    evidence: list[Evidence]
    qualifier: str
    unit: str | None
    strength: Annotated[float, Meta(description="All its evidence together, from 0 to 1.")]
    uncertainty: Annotated[Json | None, Meta(description="As MPAI's table has it.")]
    possible: Annotated[dict[str, float], Meta(description=_POSSIBLE)] | UnsetType = UNSET
    why: Annotated[str, Meta(description="Only where reasons were asked for.")] | UnsetType = UNSET
    proof: Proof | UnsetType = UNSET

    @staticmethod
    def computed(result: Any) -> Json:
        uncertainty, possible = result.uncertainty, result.possible
        fields: Json = {"uncertainty": uncertainty and uncertainty.as_json()}
        if possible is not None:
            fields["possible"] = {value_text(v): float(share) for v, share in possible.items()}
        return fields


class Belief(Answer, kw_only=True):
    """Whether a mind believes a proposition. All but `status` of its answer stands here too."""

    proposition: Proposition
    holds: bool
    believes: Annotated[bool, Meta(description="The same as `holds`.")]
    answer: Answer

    @staticmethod
    def computed(result: Any) -> Json:
        answer = object_of(result.answer, Answer)
        return answer | {"answer": answer, "status": result.status, "believes": result.holds}


class SharedBelief(Shape):
    proposition: Proposition
    fails_at: Annotated[
        list[str] | None, Meta(description="A shortest mind that does not believe it.")
    ]
    holds: bool

    @staticmethod
    def computed(result: Any) -> Json:
        return {"holds": bool(result)}


class PossibleWorld(Shape):
    mind: Annotated[list[str], Meta(description="The mind that cannot rule it out.")]
    facts: list[Proposition]


class Truth(Shape, kw_only=True):
    """Whether a formula holds."""

    value: Annotated[bool | None, Meta(description="Null if it depends on what is not fixed.")]
    counterexample: Annotated[PossibleWorld | None, Meta(description="A world in which it fails.")]
    why: str


class Change(Shape):
    item: str | None
    at: PlainTime
    answer: Answer


class Difference(Shape):
    alignment: float
    agreed: list[tuple[Answer, Answer]]
    clashing: list[tuple[Answer, Answer]]
    only_mine: list[Answer]
    only_theirs: list[Answer]


class Camp(Shape):
    proposition: Proposition
    minds: list[list[str]]
    records: list[str]


class Conflict(Shape):
    id: str
    kind: Annotated[str, Meta(description="One of ours, such as false-belief, or a rule's own.")]
    type: ConflictType
    status: ConflictStatus
    scenario: Scenario
    subject: str
    predicate: str
    camps: list[Camp]
    description: str
    notes: list[str]
    note: Annotated[str, Meta(description="The description, then the notes.")]
    current: Annotated[bool, Meta(description="Its cause is still there.")]
    rests_on: Annotated[list[str], Meta(description="The ids of the items in dispute.")]
    directive: Annotated[str | None, Meta(description="The id of the one that a violation breaks.")]

    @staticmethod
    def computed(result: Any) -> Json:
        return {"directive": result.rests_on[0] if result.kind is ConflictKind.VIOLATION else None}


class HeardClaim(Shape):
    id: str
    speaker: str
    proposition: Proposition
    at: PlainTime
    taken: bool
    held: Annotated[bool, Meta(description="The mind believes it now.")]
    why: str
    reason: str | None
    kind: Annotated[str | None, Meta(description="founded, update or bare.")]
    origin: Annotated[str | None, Meta(description="Who first said it, or saw it.")]


class Message(Shape):
    id: str
    speaker: str
    text: str
    at: PlainTime
    to: list[str] | None
    reply_to: str | None


class Briefing(Shape):
    text: Annotated[str, Meta(description="All of it, as a block for a prompt.")]
    secrets: list[str]
    behind: list[str]
    questions: list[str]
    beliefs: list[str]


class Lie(Shape):
    event: str
    scenario: Scenario
    speaker: str
    claim: Proposition
    mind: list[str]
    believed: list[Proposition]
    deceived: list[str]
    still_deceived: list[str]


class Replacement(Shape):
    item: str
    mind: list[str]
    old: Proposition
    new: Proposition


class Receipt(Shape):
    ids: list[str]
    added: Annotated[int, Meta(description="How many were new.")]
    position: Annotated[int, Meta(description="The journal's position afterwards, for `as_of`.")]
    resolved: Annotated[
        dict[str, str], Meta(description="Spellings that were taken for known names.")
    ]
    created: Annotated[list[str], Meta(description="The names that were new.")]
    future: Annotated[list[str], Meta(description="Ids of items dated in the future.")]
    replaced: Annotated[
        list[Replacement] | None,
        Meta(description=f"Null if more than {MAX_ITEMS_FOR_REPLACED:,} items were added."),
    ]

    @staticmethod
    def computed(result: Any) -> Json:
        return {"replaced": result.replaced if result.added <= MAX_ITEMS_FOR_REPLACED else None}


class Stored(Shape):
    id: str

    @staticmethod
    def computed(result: Any) -> Json:
        return {"id": result}


class Caller(Shape):
    """What a token allows."""

    name: str
    write: bool
    may_write: Annotated[bool, Meta(description="An administrator may without `write`.")]
    admin: bool
    restricted: bool
    agent: str | None
    scenarios: list[Scenario] | None

    @staticmethod
    def computed(result: Any) -> Json:
        return {"scenarios": None if result.scenarios is None else sorted(result.scenarios)}


class Act(Shape):
    action: str
    target: str | None
    thing: str | None


class Prediction(Shape):
    mind: list[str]
    action: str
    target: str | None
    confidence: float
    succeeds: Annotated[bool | None, Meta(description="Null where reality is silent, or hidden.")]
    false_belief: Proposition | None
    plan: list[Act]
    attitude: Json
    inferred: Annotated[bool, Meta(description="The attitude was read from the agent's acts.")]
    horizon: str | int | float
    why: str


class Unplanned(Shape):
    attitude: Json
    reason: str
    why: str


class Forecast(Shape):
    predictions: Annotated[list[Prediction], Meta(description="The likeliest first.")]
    unplanned: list[Unplanned]
    gave_up: bool

    @staticmethod
    def computed(result: Any) -> Json:
        return {"predictions": result}


class Clue(Shape):
    item: Annotated[str | None, Meta(description="Null if the observer saw only a part of it.")]
    act: str
    factor: Annotated[float, Meta(description="By how much it multiplied the goal's odds.")]


class LikelyGoal(Shape):
    mind: list[str]
    subject: str
    predicate: str
    object: Value
    negated: bool
    probability: float
    acts_for: list[Clue]
    acts_against: list[Clue]
    why: str


class Plan(Shape):
    items: list[Json]
    steps: int
    why: str


class Plans(Shape):
    plans: Annotated[list[Plan], Meta(description="The shortest, the most natural first.")]
    gave_up: Annotated[bool, Meta(description="If so, there may be a plan all the same.")]
    why: str
    tried: Annotated[int, Meta(description="How many states were put to the engine.")]
    expanded: Annotated[int, Meta(description="From how many of those the search went on.")]

    @staticmethod
    def computed(result: Any) -> Json:
        return {"plans": result}


class Repair(Shape):
    items: list[Json]
    description: str


class Misunderstanding(Shape):
    id: str
    kind: str
    scenario: Scenario
    agents: list[str]
    proposition: Proposition
    description: str
    repairs: list[Repair]


class Compliance(Shape):
    id: str
    scenario: Scenario
    directive: Json
    alignment: float
    violations: list[Conflict]
    strangers: list[str]

    @staticmethod
    def computed(result: Any) -> Json:
        return {"scenario": result.directive.scenario}


class Permission(Shape):
    allowed: bool
    directives: Annotated[list[str], Meta(description="The ids of those that it would break.")]
    why: str


class Verdict(Permission):
    violations: list[Conflict]


class Breach(Shape):
    scenario: Scenario
    mind: list[str]
    subject: str
    predicate: str | None
    value: Value | None
    message: str
    severity: str


class AddedItem(Shape):
    position: int
    id: str
    kind: str
    scenario: Scenario
    given: Annotated[Json | None, Meta(description="Null for a caller confined to an agent.")]


class Holding(Shape):
    values: list[Value]
    ruled_out: list[Value]
    status: Status


class StanceChange(Shape):
    scenario: Scenario
    mind: list[str]
    subject: str
    predicate: str
    qualifier: str
    before: Holding
    after: Holding


class ConflictChange(Shape):
    conflict: Conflict
    before: Annotated[ConflictStatus | None, Meta(description="Null if it is new.")]


class Changes(Shape):
    since: int
    until: Annotated[int, Meta(description="The next `since`.")]
    items: list[AddedItem]
    stances: list[StanceChange]
    conflicts: list[ConflictChange]


class AuditTrail(Shape):
    id: str
    kind: str
    scenario: Scenario
    position: int | None
    origin: str | None
    actor: str | None
    operation: str
    rationale: str | None
    at: PlainTime
    traced: Any
    stored: datetime | None
    expires: datetime | None
    inferred_from: list[str]
    supersedes: list[str]
    retracted_by: "AuditTrail | None"
    retracted: bool
    given: Json | None


class Verification(Shape):
    ok: bool
    entries: int
    head: str
    erased: int
    problem: str | None
    first_bad: int | None
    repairable: bool


class Erasure(Shape):
    erased: list[str]
    edited: list[str]
    remaining: list[str]


class Unenforced(Shape):
    field: str
    text: str
    count: int
    example: str
