"""The web explorer: its files in web/static, and routes that give it a world a page at a time."""

from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Generic, TypeVar

from fastapi.responses import FileResponse
from msgspec import Meta
from pydantic import Field
from starlette.exceptions import HTTPException

from tom_graph.formats import results
from tom_graph.interfaces import requests
from tom_graph.interfaces.http.gate import Caller, TokenHolder
from tom_graph.interfaces.http.routing import Router
from tom_graph.values.terms import ConflictStatus, Json

pages = Router(prefix="/api/explorer", tags=["Explorer"])
files = Router(include_in_schema=False)
"""They hold no data, so they take no token."""

_SEARCH_SECONDS = 0.25

Offset = Annotated[int, Field(ge=0, le=10**9)]
Count = Annotated[int, Field(ge=0, le=100)]
Part = Annotated[str, Field(description="Keep the names that contain it, in any case.")]
T = TypeVar("T")

_FILES = {path.name: path for path in (Path(__file__).parents[1] / "web" / "static").iterdir()}
# The system's own table can be wrong about these, and browsers insist on the right type.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
PAGE_HEADERS = {
    # Trusted Types make the browser refuse to parse any string as markup.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self';"
    " img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none';"
    " frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


class GridRequest(requests.MindAt):
    agents: Part = ""
    subjects: Part = ""
    wrong_only: bool = False
    first_row: Offset = 0
    rows: Count = 25
    first_column: Offset = 0
    columns: Count = 5


class CellRequest(requests.MindAt):
    subject: requests.Subject
    predicate: requests.Name
    qualifier: str = ""


class ChronicleRequest(requests.Moment):
    number: Offset | None = Field(None, description="A moment's number, in place of `at`.")
    around: Count = 20


class ConflictPageRequest(requests.Moment):
    kind: str | None = None
    status: ConflictStatus | None = Field(None, strict=False)
    agents: Part = ""
    subjects: Part = ""
    first: Offset = 0
    count: Count = 20


class ConflictRequest(requests.Moment):
    conflict: requests.Name
    subject: requests.Subject


class ReviewRequest(requests.Review):
    subject: requests.Subject


class ForecastPageRequest(requests.MindAt):
    agents: Part = ""
    first: Offset = 0
    count: Annotated[int, Field(ge=0, le=20)] = 10


class Page(results.Shape, Generic[T]):
    items: list[T]
    more: bool
    searching: Annotated[
        bool, Meta(description="Time ran out. Ask again to take the search further.")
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
    total_rows: int


class ChronicleMoment(results.Shape):
    id: str
    at: results.PlainTime
    text: str
    items: int
    secretly: list[str]
    distracted: list[str]


class Chronicle(results.Shape):
    moments: list[ChronicleMoment]
    first: int
    current: int
    total: int


class ExplainedConflict(results.Shape):
    conflict: results.Conflict
    proof: results.Proof


class MindForecast(results.Forecast):
    mind: list[str]


@pages.result("/grid", Grid)
def grid(asked: GridRequest, world: Caller) -> object:
    """A page of what each agent believes, or of what a mind thinks that each does."""
    return asked.view(world).grid(**_options(asked), seconds=_SEARCH_SECONDS)


@pages.result("/cell", results.Answer)
def cell(asked: CellRequest, world: Caller) -> object:
    """One answer of the grid, with its proof."""
    column = asked.subject, asked.predicate, asked.qualifier
    answer = asked.view(world).cell(asked.mind, column, at=asked.at)
    proof = answer.why.as_json()
    return results.object_of(answer, results.Answer, why=proof["text"], proof=proof)


@pages.result("/chronicle", Chronicle)
def chronicle(asked: ChronicleRequest, world: Caller) -> object:
    """The events and records around a moment, in words."""
    return asked.view(world).chronicle(**_options(asked))


@pages.result("/conflict-page", Page[results.Conflict])
def conflict_page(asked: ConflictPageRequest, world: Caller) -> object:
    """A page of one scenario's conflicts."""
    return asked.view(world).conflict_page(**_options(asked), seconds=_SEARCH_SECONDS)


@pages.result("/conflict", ExplainedConflict)
def conflict_on(asked: ConflictRequest, world: Caller) -> object:
    """One conflict, with its proof."""
    view = asked.view(world)
    conflict = view.conflict_on(asked.subject, asked.conflict, at=asked.at)
    return SimpleNamespace(conflict=conflict, proof=view.why(conflict, at=asked.at).as_json())


@pages.result("/review", results.Stored)
def review_on(given: ReviewRequest, world: TokenHolder) -> object:
    """As /api/review. Knowing the subject spares deriving all the others."""
    view, by = given.view(world), world.grant.name
    conflict = view.conflict_on(given.subject, given.conflict)
    return view.review(conflict, given.note, status=given.status, by=by)


@pages.result("/forecast-page", Page[MindForecast])
def forecast_page(asked: ForecastPageRequest, world: Caller) -> object:
    """A page of the agents who want anything, with what each will do."""
    page = asked.view(world).forecast_page(**_options(asked))
    forecasts = [results.object_of(each, MindForecast, mind=mind) for mind, each in page.items]
    return SimpleNamespace(items=forecasts, more=page.more, searching=page.searching)


def _options(asked: requests.Reading) -> Json:
    """The fields that `view` has not used."""
    return asked.model_dump(exclude=set(requests.Reading.model_fields))


@files.get("/")
async def page() -> FileResponse:
    return await static_file("index.html")


@files.get("/static/{name}")
async def static_file(name: str) -> FileResponse:
    if name not in _FILES:
        raise HTTPException(404)
    path = _FILES[name]
    return FileResponse(path, headers=PAGE_HEADERS, media_type=_TYPES[path.suffix])
