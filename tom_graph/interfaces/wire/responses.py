"""What callers get. A model reads its fields from the attributes of the value of its name."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, computed_field

from tom_graph.interfaces.wire.requests import Value
from tom_graph.values.names import scenario_parts
from tom_graph.values.terms import ConflictKind, ConflictStatus, ConflictType, Status
from tom_graph.values.time import Time


def _plain_time(time: object) -> object:
    return time.plain() if isinstance(time, Time) else time


def _scenario(key: Any) -> object:
    if not isinstance(key, str):
        return key
    name, instance = scenario_parts(key)
    return {"name": name, "instance": instance}


class Model(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Scenario(Model):
    name: str
    instance: str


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
