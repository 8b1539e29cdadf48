"""What callers get. A model reads its fields from the attributes of the value of its name."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, computed_field

from tom_graph.formats.items import item_json
from tom_graph.planning import prediction
from tom_graph.values.names import scenario_parts
from tom_graph.values.terms import ConflictKind, ConflictStatus, ConflictType, Json, Status, Value
from tom_graph.values.time import Time

AsText = BeforeValidator(str)


def _plain_time(time: object) -> object:
    return time.plain() if isinstance(time, Time) else time


def _scenario(key: Any) -> object:
    if not isinstance(key, str):
        return key
    name, instance = scenario_parts(key)
    return {"name": name, "instance": instance}


def _item(item: Any) -> object:
    return item if isinstance(item, dict) else item_json(item)


class Model(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Scenario(Model):
    name: str
    instance: str


Item = Annotated[Json, BeforeValidator(_item)]
PlainTime = Annotated[str | int | float | None, BeforeValidator(_plain_time)]
ScenarioOf = Annotated[Scenario, BeforeValidator(_scenario)]


class Problem(Model):
    """Why a request was refused. Nothing of it was stored."""

    error: str = Field(description="Its kind, such as `InputError`.")
    message: str
    field: str | None = None
    where: str | None = Field(None, description="The item, line or sentence.")
    fix: str | None = None


class Proposition(Model):
    subject: str
    predicate: str
    object: Value
    negated: bool
    qualifier: str


class Evidence(Model):
    type: str
    strength: float
    source: str = Field(description="The id of the event or record that brought it.")


class Answer(Model):
    """What one mind holds about one subject and predicate."""

    mind: list[str]
    subject: str
    predicate: str
    value: Value | None = Field(description="Null unless there is exactly one.")
    values: list[Value]
    status: Status
    mistaken: bool | None = Field(description="Null for a caller confined to an agent.")
    confidence: float
    ruled_out: list[Value]
    evidence: list[Evidence]
    qualifier: str


class Belief(Model):
    proposition: Proposition
    holds: bool
    status: Status
    answer: Answer


class SharedBelief(Model):
    proposition: Proposition
    fails_at: list[str] | None = Field(description="A shortest mind that does not believe it.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def holds(self) -> bool:
        return self.fails_at is None


class Change(Model):
    item: str | None
    at: PlainTime
    answer: Answer


class Difference(Model):
    alignment: float
    agreed: list[tuple[Answer, Answer]]
    clashing: list[tuple[Answer, Answer]]
    only_mine: list[Answer]
    only_theirs: list[Answer]


class Camp(Model):
    proposition: Proposition
    minds: list[list[str]]
    records: list[str]


class Conflict(Model):
    id: str
    kind: ConflictKind
    type: ConflictType
    status: ConflictStatus
    scenario: ScenarioOf
    subject: str
    predicate: str
    camps: list[Camp]
    description: str
    notes: list[str]
    current: bool = Field(description="Its cause is still there.")


class Lie(Model):
    event: str
    scenario: ScenarioOf
    speaker: str
    claim: Proposition
    mind: list[str]
    believed: list[Proposition]
    deceived: list[str]
    still_deceived: list[str]


class Receipt(Model):
    ids: list[str]
    added: int = Field(description="How many were new.")
    position: int = Field(description="The journal's position afterwards, for `as_of`.")


class Stored(Model):
    id: str


class Caller(Model):
    name: str
    may_write: bool
    admin: bool
    restricted: bool
    agent: str | None
    scenarios: list[ScenarioOf] | None


class Overview(Model):
    caller: Caller = Field(validation_alias="grant")
    position: int


class SavedQuery(Model):
    question: str
    text: str


class Step(Model):
    kind: str
    text: str
    mind: list[str]
    item: str | None = None
    how: str | None = None
    speaker: str | None = None
    rule: str | None = None
    row: int | None = None
    because: list["Step"] = []


class Proof(Model):
    text: str
    language: str
    rule: str | None
    row: int | None
    evidence: list[str] = Field(description="The ids of the items that it cites.")
    tree: Step


class Act(Model):
    action: str
    target: str | None
    thing: str | None


class Prediction(Model):
    mind: list[str]
    action: str
    target: str | None
    confidence: float
    succeeds: bool | None = Field(description="Null where reality is silent, or hidden.")
    false_belief: Proposition | None
    plan: list[Act]
    attitude: Item
    horizon: str | int | float
    why: str


class Unplanned(Model):
    attitude: Item
    reason: str
    why: str


class Forecast(Model):
    predictions: list[Prediction] = Field(description="The likeliest first.")
    unplanned: list[Unplanned]
    gave_up: bool


class Repair(Model):
    items: list[Json]
    description: str


class Misunderstanding(Model):
    id: str
    kind: str
    scenario: ScenarioOf
    agents: list[str]
    proposition: Proposition
    description: str
    repairs: list[Repair]


class Compliance(Model):
    id: str
    directive: Item
    alignment: float
    violations: list[Conflict]
    strangers: list[str]


class Permission(Model):
    allowed: bool
    directives: list[str] = Field(description="The ids of those that it would break.")
    why: str


class Breach(Model):
    scenario: ScenarioOf
    mind: list[str]
    subject: str
    predicate: str | None
    value: Value | None
    message: str
    severity: str


class AddedItem(Model):
    position: int
    id: str
    kind: str
    scenario: ScenarioOf
    given: Json | None = Field(description="Null for a caller confined to an agent.")


class Holding(Model):
    values: list[Value]
    ruled_out: list[Value]
    status: Status


class StanceChange(Model):
    scenario: ScenarioOf
    mind: list[str]
    subject: str
    predicate: str
    qualifier: str
    before: Holding
    after: Holding


class ConflictChange(Model):
    conflict: Conflict
    before: ConflictStatus | None = Field(description="Null if it is new.")


class Changes(Model):
    since: int
    until: int = Field(description="The next `since`.")
    items: list[AddedItem]
    stances: list[StanceChange]
    conflicts: list[ConflictChange]


class AuditTrail(Model):
    id: str
    kind: str
    scenario: ScenarioOf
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


class Verification(Model):
    ok: bool
    entries: int
    head: str
    erased: int
    problem: str | None
    first_bad: int | None
    repairable: bool


class Erasure(Model):
    erased: list[str]
    edited: list[str]
    remaining: list[str]


class Unenforced(Model):
    field: str
    text: str
    count: int
    example: str


def forecast_of(forecast: prediction.Forecast) -> Forecast:
    """A forecast is a list, whose elements no attribute gives."""
    fields = {"unplanned": forecast.unplanned, "gave_up": forecast.gave_up}
    return Forecast.model_validate({"predictions": list(forecast), **fields})
