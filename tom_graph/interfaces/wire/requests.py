"""What callers send. A field is named like the parameter of `World` or `Mind` that it fills."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from tom_graph.api.access.granted import GrantedWorld
from tom_graph.api.mind import Mind
from tom_graph.values.terms import ConflictKind, ConflictStatus

MAX_SUPPOSED = 1000

Value = str | bool | int | float
Json = dict[str, Any]
Name = Annotated[str, Field(min_length=1)]
Chain = Annotated[
    list[Name],
    Field(
        description='["anne", "sally"] is what Anne thinks Sally believes; [] is reality.',
        examples=[["sally"]],
    ),
]
When = Annotated[str | float | None, Field(description="A time, or an event's id; else now.")]
Items = Annotated[
    list[Json],
    Field(
        description="Knowledge records, events and declarations, as in a JSON file.",
        examples=[[{"event": "enter", "who": "sally", "place": "room"}]],
    ),
]
Depth = Annotated[int | None, Field(ge=0, le=10, description="How deep to follow events.")]
Subject = Annotated[Name, Field(examples=["marble"])]
Predicate = Annotated[Name | None, Field(description="By default the location, or the only one.")]


class Scoped(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    scenario: str | None = Field(
        default=None, description="If absent: the default one, or in a listing all of them."
    )
    instance: str | None = Field(default=None, description="MPAI's `MInstanceID`.")

    def view(self, world: GrantedWorld) -> GrantedWorld:
        if self.scenario is None and self.instance is None:
            return world
        return world.scenario(self.scenario or "", self.instance)


class Reading(Scoped):
    as_of: int | str | None = Field(
        default=None,
        description="Read the journal as it was at a position, an item's id or a wall time.",
    )
    what_if: Items = Field([], max_length=MAX_SUPPOSED, description="Suppose these items too.")

    def view(self, world: GrantedWorld) -> GrantedWorld:
        world = super().view(world)
        if self.as_of is not None:
            world = world.as_of(self.as_of)
        return world.what_if(self.what_if) if self.what_if else world


class Worded(BaseModel):
    language: str = "en"
    register_: Literal["formal", "informal"] = Field("formal", alias="register")


class Moment(Reading):
    at: When = None


class Listing(Moment):
    depth: Depth = None

    def view(self, world: GrantedWorld) -> GrantedWorld:
        world = super().view(world)
        world.require_affordable(self.depth)
        return world


class InMind(Reading):
    mind: Chain = []

    def held(self, world: GrantedWorld) -> Mind:
        return self.view(world).mind(*self.mind)


class MindAt(InMind, Moment):
    pass


class Topic(BaseModel):
    subject: Subject
    predicate: Predicate = None


class Claim(Topic):
    object: Value | None = Field(
        default=None, description="Without it, `subject` is a plain sentence."
    )
    negated: bool = False

    @property
    def triple(self) -> tuple[str, str | None, Value | None]:
        return self.subject, self.predicate, self.object


class Ask(Reading):
    question: str = Field(examples=["Where does Anne think Sally thinks the marble is?"])


class About(Topic, MindAt):
    before: When = None


class History(Topic, InMind):
    pass


class Believes(Claim, MindAt):
    pass


class Compare(MindAt):
    other: Chain


class WhoAbout(Topic, Moment):
    pass


class WhoKnows(WhoAbout):
    object: Value | None = None


class WhoBelieves(Claim, Moment):
    pass


class GroupBelieves(Claim, Moment):
    group: Name | list[Name] = Field(description="A declared group, or some agents.")


class Records(Listing):
    form: Literal["table", "schema"] | None = None


class Conflicts(Listing):
    kind: ConflictKind | None = Field(default=None, strict=False)
    status: ConflictStatus | None = Field(default=None, strict=False)


class Export(Listing):
    format: Literal["trig", "turtle", "nquads", "jsonld"] = "trig"
    mind: list[Name] | None = Field(
        default=None, description="Give plain triples of this mind alone."
    )


class Add(Scoped):
    items: Items


class AddStory(Scoped):
    text: str = Field(examples=["Sally entered the room. Sally put the marble in the basket."])
    conventions: Literal["tomi", "hi-tom", "exploretom"] | None = None


class Review(Scoped):
    conflict: Name = Field(description="Its id.")
    status: ConflictStatus = Field(ConflictStatus.UNDER_REVIEW, strict=False)
    note: str | None = None
