"""Routes that give the explorer a world a page at a time."""

from types import SimpleNamespace
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Request, Response
from msgspec import Meta
from msgspec.structs import replace
from pydantic import Field

from tom_graph.formats import results
from tom_graph.formats.tables.writing import CSV_TYPE
from tom_graph.interfaces import requests
from tom_graph.interfaces.http.gate import Caller, TokenHolder
from tom_graph.interfaces.http.routing import Router
from tom_graph.questions.answers import Answer
from tom_graph.questions.browsing.conflicts import remarks_on, without_advice
from tom_graph.questions.browsing.outline import outline as outline_of
from tom_graph.questions.browsing.tables import TableName, table
from tom_graph.values.limits import MAX_DRAFT_LENGTH
from tom_graph.values.terms import ConflictStatus, Json
from tom_graph.world import scope_of

pages = Router(prefix="/api/explorer", tags=["Explorer"])

_SEARCH_SECONDS = 0.25

Offset = Annotated[int, Field(ge=0, le=10**9)]
Count = Annotated[int, Field(ge=0, le=100)]
Part = Annotated[str, Field(description="Keep the names that hold each of its words.")]
T = TypeVar("T")


class Column(requests.Strict):
    subject: requests.Subject
    predicate: requests.Name
    qualifier: str = ""

    @property
    def slot(self) -> tuple[str, str, str]:
        return self.subject, self.predicate, self.qualifier


class Cell(Column):
    mind: requests.Chain = []


class Paged(requests.Moment):
    agents: Part = ""
    first: Offset = 0
    count: Count = 20


class GridRequest(requests.MindAt):
    agents: Part = ""
    subjects: Part = ""
    wrong_only: bool = False
    first_row: Offset = 0
    rows: Count = 25
    first_column: Offset = 0
    columns: Count = 5
    keep: Cell | None = Field(None, description="A cell that is to be on the page.")


class CellRequest(Column, requests.MindAt):
    pass


class WrongBeliefsRequest(Paged, requests.InMind):
    subjects: Part = ""
    depth: requests.Depth = None


class ChronicleRequest(requests.Moment):
    number: Offset | None = Field(None, description="A moment's number, in place of `at`.")
    around: Count = 20
    unfold: Offset = 0


class ConflictPageRequest(Paged):
    kind: str | None = None
    status: str | None = Field(None, description="A conflict's, or `open`.", examples=["open"])
    subjects: Part = ""
    depth: requests.Depth = None
    keep: str | None = Field(None, description="The id of one that is to be on the page.")


class ConflictRequest(requests.Moment):
    conflict: requests.Name
    subject: requests.Subject
    depth: requests.Depth = None


class ReviewRequest(requests.Review):
    subject: requests.Subject
    depth: requests.Depth = None


class ForecastPageRequest(Paged, requests.InMind):
    count: Annotated[int, Field(ge=0, le=20)] = 10


class MessagePageRequest(Paged, requests.InMind):
    words: Part = ""


class TellingsRequest(requests.Topic, requests.MindAt):
    agents: Part = ""


class TimelineRequest(TellingsRequest):
    qualifier: str = ""


class TableRequest(requests.Listing):
    of: TableName
    agents: Part = ""
    subjects: Part = ""


class ServerState(results.Shape):
    caller: results.Caller
    source: Annotated[str, Meta(description="What is served: a `store`, a `file`, or `nothing`.")]
    version: Annotated[str, Meta(description="It changes whenever what is served does.")]
    trouble: Annotated[str | None, Meta(description="Why what is served is out of date.")]
    longest_draft: int


class Outline(results.Shape):
    agents: list[str]
    conflict_kinds: list[str]
    has_messages: bool
    depth: Annotated[int, Meta(description="To which its pages follow events by default.")]


class Page(results.Shape, Generic[T]):
    items: list[T]
    first: int
    total: int
    more: bool
    searching: Annotated[
        bool, Meta(description="Time ran out, and `total` may grow. Ask again to go further.")
    ]


class Row(results.Shape):
    mind: list[str]
    answers: list[results.Answer]


class Grid(results.Shape):
    columns: Annotated[
        Page[list[str]], Meta(description="Each is a subject, a predicate and a qualifier.")
    ]
    baselines: Annotated[list[Row], Meta(description="Reality, and the mind that holds the rows.")]
    rows: list[Row]
    first_row: int
    total_rows: int


class ExplainedCell(results.Shape):
    answer: results.Answer
    claims: Annotated[list[results.HeardClaim], Meta(description="What its mind was told of it.")]


class WrongBelief(results.Shape):
    answer: results.Answer
    against: list[results.Answer]


class WrongBeliefs(results.Shape):
    page: Page[WrongBelief]
    agents: dict[str, int]
    depth: int | None
    can_go_deeper: bool


class ChronicleMoment(results.Shape):
    id: str
    at: results.PlainTime
    text: str
    items: int
    others: list[str]
    by: list[str]
    hearers: list[str]
    is_lie: bool
    witnesses: list[str]
    secretly: list[str]
    distracted: list[str]
    unread: list[str]
    read_late: list[str]


class Chronicle(results.Shape):
    moments: list[ChronicleMoment]
    first: int
    current: int
    total: int


class Remark(results.Shape):
    status: ConflictStatus
    note: str | None
    by: str | None
    stored: results.PlainTime


class ExplainedConflict(results.Shape):
    conflict: results.Conflict
    proof: results.Proof
    reviews: list[Remark]


class Reviewed(results.Shape):
    id: str
    status: Annotated[ConflictStatus, Meta(description="That which the conflict now has.")]


class Outlook(results.Shape):
    mind: list[str]
    forecast: results.Forecast
    plans: Annotated[list[list[str]], Meta(description="Each prediction's steps, in English.")]
    goals: list[results.LikelyGoal]
    wishes: Annotated[list[str], Meta(description="Each of the goals, in English.")]


class Picture(results.Shape):
    svg: str
    elements: Annotated[Json, Meta(description="The same, as `tag`, `attributes` and `children`.")]

    @staticmethod
    def computed(result: Any) -> Json:
        return {"svg": result.to_svg(), "elements": result.as_json()}


@pages.result("/status", ServerState, "GET")
def status(world: Caller, request: Request) -> object:
    """What the caller may do, and whether what is served has changed."""
    kind, edition, trouble = request.scope["source"]
    version = f"{edition}-{world.position}"
    state = {"source": kind, "version": version, "trouble": trouble}
    return SimpleNamespace(caller=world.grant, longest_draft=MAX_DRAFT_LENGTH, **state)


@pages.result("/scenarios", list[results.Scenario])
def scenarios_with_draft(asked: requests.Reading, world: Caller) -> object:
    """As /api/scenarios, with those of a draft. It is the quickest way to check one."""
    return asked.view(world).scenarios()


@pages.result("/outline", Outline)
def outline(asked: requests.Reading, world: Caller) -> object:
    """What there is to choose from in a scenario."""
    return outline_of(scope_of(asked.view(world)))


@pages.result("/grid", Grid)
def grid(asked: GridRequest, world: Caller) -> object:
    """A page of what each agent believes, or of what a mind thinks that each does."""
    options = _options(asked)
    options["keep"] = asked.keep and (asked.keep.mind, asked.keep.slot)
    return asked.view(world).grid(**options, seconds=_SEARCH_SECONDS)


@pages.result("/cell", ExplainedCell)
def cell(asked: CellRequest, world: Caller) -> object:
    """One answer of the grid, with its proof."""
    view = asked.view(world)
    answer = view.cell(asked.mind, asked.slot, at=asked.at)
    claims = view.mind(*asked.mind).claims(asked.subject, asked.predicate, at=asked.at)
    return SimpleNamespace(answer=_with_proof(answer), claims=claims)


@pages.result("/answer", results.Answer)
def ask_with_proof(asked: requests.Ask, world: Caller) -> object:
    """As /api/ask, with the answer's proof."""
    return _with_proof(asked.view(world).ask(asked.question, at=asked.at))


@pages.result("/wrong-beliefs", WrongBeliefs)
def wrong_beliefs(asked: WrongBeliefsRequest, world: Caller) -> object:
    """A page of the false and misattributed answers, at every depth down to one."""
    return asked.view(world).wrong_beliefs(**_options(asked), seconds=_SEARCH_SECONDS)


@pages.result("/chronicle", Chronicle)
def chronicle(asked: ChronicleRequest, world: Caller) -> object:
    """The events and records around a moment, in words."""
    return asked.view(world).chronicle(**_options(asked))


@pages.result("/conflict-page", Page[results.Conflict])
def conflict_page(asked: ConflictPageRequest, world: Caller) -> object:
    """A page of one scenario's conflicts."""
    page = asked.view(world).conflict_page(**_options(asked), seconds=_SEARCH_SECONDS)
    return replace(page, items=list(map(without_advice, page.items)))


@pages.result("/conflict", ExplainedConflict)
def conflict_on(asked: ConflictRequest, world: Caller) -> object:
    """One conflict, with its proof and its reviews."""
    view = asked.view(world)
    found = view.conflict_on(asked.subject, asked.conflict, at=asked.at, depth=asked.depth)
    conflict = without_advice(found)
    proof = view.why(conflict, at=asked.at).as_json()
    return SimpleNamespace(
        conflict=conflict, proof=proof, reviews=remarks_on(scope_of(view), found)
    )


@pages.result("/review", Reviewed)
def review_on(given: ReviewRequest, world: TokenHolder) -> object:
    """As /api/review. Knowing the subject spares deriving all the others."""
    view, by = given.view(world), world.grant.name
    conflict = view.conflict_on(given.subject, given.conflict, depth=given.depth)
    id = view.review(conflict, given.note, status=given.status, by=by)
    after = view.conflict_on(given.subject, given.conflict, depth=given.depth)
    return SimpleNamespace(id=id, status=after.status)


@pages.result("/forecast-page", Page[Outlook])
def forecast_page(asked: ForecastPageRequest, world: Caller) -> object:
    """A page of the agents who want anything, or seem to, with what each will do."""
    return asked.view(world).forecast_page(**_options(asked), seconds=_SEARCH_SECONDS)


@pages.result("/message-page", Page[results.Message])
def message_page(asked: MessagePageRequest, world: Caller) -> object:
    """A page of the messages that reached a mind."""
    return asked.view(world).message_page(**_options(asked), seconds=_SEARCH_SECONDS)


@pages.result("/timeline", Picture)
def timeline(asked: TimelineRequest, world: Caller) -> object:
    """A picture of who believed what about a subject, and when."""
    return asked.view(world).timeline(**_options(asked))


@pages.result("/tellings", Picture)
def tellings(asked: TellingsRequest, world: Caller) -> object:
    """A picture of who told whom about a subject."""
    return asked.view(world).tellings(**_options(asked))


@pages.post("/table", response_class=Response, responses={200: {"content": {CSV_TYPE: {}}}})
def table_as_csv(asked: TableRequest, world: Caller) -> Response:
    """A scenario's beliefs or conflicts, as far as a search keeps them."""
    found = table(scope_of(asked.view(world)), **_options(asked))
    return Response(found.to_csv(), media_type=CSV_TYPE)


def _with_proof(answer: Answer) -> Json:
    proof = answer.why.as_json()
    return results.object_of(answer, results.Answer, why=proof["text"], proof=proof)


def _options(asked: requests.Reading) -> Json:
    """The fields that `view` has not used."""
    return asked.model_dump(exclude=set(requests.Reading.model_fields))
