"""What callers send over HTTP and MCP.

A field is named like the parameter of `World` or `Mind` that it fills.
"""

from collections.abc import Collection, Iterable
from io import BytesIO
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from tom_graph.mind import Mind
from tom_graph.planning.influence.plans import DEFAULT_TRIES
from tom_graph.planning.search import DEFAULT_LIMIT
from tom_graph.questions.answers import Answer
from tom_graph.values.errors import InputError, did_you_mean, shown
from tom_graph.values.limits import MAX_PLAN_STEPS
from tom_graph.values.meaning import Value
from tom_graph.values.names import DEFAULT_SCENARIO, scenario_key, scenario_label
from tom_graph.values.terms import ConflictStatus, Json
from tom_graph.world import World, scope_of

MAX_SUPPOSED = 1000
MAX_DEPTH = 10

Name = Annotated[str, Field(min_length=1)]
Formula = Annotated[
    Json | str,
    Field(
        description="A proposition, or not, and, or, count, knows, believes, common or pooled; or"
        " the same in English.",
        examples=[{"knows": "sally", "what": {"subject": "marble"}}],
    ),
]
Wish = Annotated[
    str | Json, Field(description="A thing or kind to have, or the fields of a desire.")
]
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
Depth = Annotated[int | None, Field(ge=0, le=MAX_DEPTH, description="How deep to follow events.")]
Subject = Annotated[Name, Field(examples=["marble"])]
Predicate = Annotated[Name | None, Field(description="By default the location, or the only one.")]


def scoped(world: World, scenario: str | None, instance: str | None = None) -> World:
    if scenario is None and instance is None:
        return world
    if scenario == scenario_label(DEFAULT_SCENARIO) and not _has(world, scenario, instance):
        scenario = DEFAULT_SCENARIO  # That is how messages and listings show it.
    return world.scenario(scenario or DEFAULT_SCENARIO, instance)


def _has(world: World, scenario: str, instance: str | None) -> bool:
    scope, key = scope_of(world), scenario_key(scenario, instance)
    with scope.engine:
        view = scope.view()
        return view.clearance.reads_scenario(key) and not view.reasoner(key).scenario.is_empty


def require_known(given: Iterable[str], known: Collection[str], what: str) -> None:
    """A name that was dropped could be the one that keeps something private, or picks a time."""
    for name in given:
        if name not in known:
            fix = did_you_mean(name, known) or f"It takes {', '.join(known) or 'none'}."
            raise InputError(f"{shown(name)} is not {what}", fix=fix)


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Scoped(Strict):
    scenario: str | None = Field(
        default=None, description="If absent: the default one, or in a listing all of them."
    )
    instance: str | None = Field(default=None, description="MPAI's `MInstanceID`.")

    def view(self, world: World) -> World:
        return scoped(world, self.scenario, self.instance)


class Reading(Scoped):
    as_of: int | str | None = Field(
        default=None,
        description="Read the journal as it was at a position, an item's id or a wall time.",
    )
    what_if: Items = Field([], max_length=MAX_SUPPOSED, description="Suppose these items too.")

    def view(self, world: World) -> World:
        world = super().view(world)
        if self.as_of is not None:
            world = world.as_of(self.as_of)
        return world.what_if(self.what_if) if self.what_if else world


class Worded(Strict):
    language: str = "en"
    register_: Literal["formal", "informal"] = Field("formal", alias="register")


class Moment(Reading):
    at: When = None


class Deep(Reading):
    depth: Depth = None

    def view(self, world: World) -> World:
        world = super().view(world)
        scope_of(world).require_affordable(self.depth)
        return world


class Listing(Deep, Moment):
    pass


class InMind(Reading):
    mind: Chain = []

    def held(self, world: World) -> Mind:
        return self.view(world).mind(*self.mind)


class MindAt(InMind, Moment):
    pass


class Topic(Strict):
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


class Ask(Moment):
    question: str = Field(examples=["Where does Anne think Sally thinks the marble is?"])


class About(Topic, MindAt):
    before: When = None

    def answer(self, world: World) -> Answer:
        return self.held(world).about(self.subject, self.predicate, at=self.at, before=self.before)


class History(Topic, InMind):
    pass


class Claims(Topic, MindAt):
    pass


class Recall(MindAt):
    query: str = ""
    limit: int = Field(default=5, ge=0, le=1000)


class BriefingFor(Reading):
    agent: Name = Field(examples=["anne"])
    audience: Name | list[Name] | None = Field(default=None, description="Agents or groups.")
    about: Name | list[Name] | None = Field(default=None, description="By default, the latest.")
    max_chars: int = Field(default=2000, ge=0, le=100_000)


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


class KnowsWhether(Topic, MindAt):
    object: Value | None = Field(default=None, description="Without it: which value it has.")


class Holds(Moment):
    formula: Formula


class Records(Listing):
    form: Literal["table", "schema"] | None = None


class Conflicts(Listing):
    kind: Name | None = None
    status: ConflictStatus | None = Field(default=None, strict=False)


class Export(Listing):
    format: Literal["trig", "turtle", "nquads", "jsonld"] = "trig"
    mind: list[Name] | None = Field(
        default=None, description="Give plain triples of this mind alone."
    )
    derived: bool = Field(default=True, description="If false, without what the rules conclude.")
    history: bool = Field(default=False, description="Also the beliefs and facts that have ended.")


class Add(Scoped):
    items: Items


class AddStory(Scoped):
    text: str = Field(examples=["Sally entered the room. Sally put the marble in the basket."])
    conventions: Literal["tomi", "hi-tom", "exploretom"] | None = None


class Review(Scoped):
    conflict: Name = Field(description="Its id.")
    status: ConflictStatus = Field(ConflictStatus.UNDER_REVIEW, strict=False)
    note: str | None = None


class Why(Worded, About):
    pass


class WhyOf(Worded, Listing):
    id: Name = Field(description="A conflict's or a record's.")


class Predict(MindAt):
    limit: int = Field(default=DEFAULT_LIMIT, ge=0, le=DEFAULT_LIMIT, description="Of the search.")


class Inferring(MindAt):
    assuming: list[Json | str] = Field([], description="What the agent is taken to believe.")


class LikelyGoals(Inferring):
    options: list[Wish] | None = Field(
        default=None, description="If absent, all that the observer knows of."
    )


class LikelyPlaces(Inferring):
    thing: Name = Field(description="A thing, or a kind.", examples=["marble"])
    goal: Wish | None = Field(default=None, description="If absent, a declared or a likely one.")


class PlanFor(Reading):
    formula: Formula
    actors: Name | list[Name] | None = Field(default=None, description="If absent, anybody.")
    max_steps: int = Field(default=6, ge=0, le=MAX_PLAN_STEPS)
    honest: bool = Field(default=True, description="Speakers say only what they believe.")
    means: Name | list[Name] | None = Field(default=None, description="The kinds of act allowed.")
    most: int = Field(default=3, ge=1, le=10, description="How many plans are wanted.")
    limit: int = Field(default=DEFAULT_TRIES, ge=0, le=DEFAULT_TRIES, description="Of the search.")


class Misunderstandings(Reading):
    agent: Name | None = None
    repairs: int = Field(default=3, ge=0, le=10)


class Check(Reading):
    items: Items = Field(max_length=MAX_SUPPOSED)


class UrInput(Worded, Reading):
    user: Name
    question: str | Json | None = Field(default=None, description="English, or a DA Input.")
    speaker: Name | None = None
    intent: Name | None = None
    target: Name | None = None
    predicate: Name | None = None
    da_input_id: Name | None = None


class AddMpai(Scoped):
    objects: list[Json] = Field(description="Beliefs, Desires, Goals, EntityStates and the like.")
    holder: list[Name] | None = None
    directive: bool = False
    access: Literal["public", "restricted", "private"] | None = None


class AddDocument(Scoped):
    text: str
    format: Literal["turtle", "ntriples", "jsonld", "rdfxml"] = "turtle"

    @property
    def stream(self) -> BytesIO:
        """`World` could take the text itself for a path."""
        return BytesIO(self.text.encode(errors="surrogatepass"))


class AddTriples(AddDocument):
    mind: Chain


class AddRule(Scoped):
    # `World` takes text without a brace for a path.
    text: str = Field(pattern=r"\{", description="A SPARQL CONSTRUCT query.")
    name: Name | None = None


class Audit(Scoped):
    id: Name


class Verify(Strict):
    head: str | None = Field(default=None, description="A head hash that was kept from earlier.")


class Withdraw(Scoped):
    items: list[Name] | None = Field(default=None, description="Their ids.")
    entity: Name | None = None


class Forget(Withdraw):
    expired: bool = False
    dry_run: bool = False


class Since(Deep):
    since: int | str = Field(default=0, description="As `as_of`, which gives the other end.")
