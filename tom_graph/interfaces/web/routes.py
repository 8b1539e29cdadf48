"""Routes that give a world a page at a time. Each is named for its method of `World`."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import BeforeValidator, Field

from tom_graph.interfaces.http.callers import Caller
from tom_graph.interfaces.wire import requests, responses
from tom_graph.values.terms import ConflictKind, ConflictStatus

router = APIRouter(prefix="/api/explorer", tags=["Explorer"])

_SEARCH_SECONDS = 0.25

Offset = Annotated[int, Field(ge=0, le=10**9)]
Count = Annotated[int, Field(ge=0, le=100)]


class GridRequest(requests.MindAt):
    agents: str = Field("", description="A part of the agents' names.")
    subjects: str = Field("", description="A part of the subjects' or predicates' names.")
    wrong_only: bool = False
    first_row: Offset = 0
    rows: Count = 25
    first_column: Offset = 0
    columns: Count = 6


class CellRequest(requests.MindAt):
    subject: requests.Subject
    predicate: requests.Name
    qualifier: str = ""


class ChronicleRequest(requests.Moment):
    number: Offset | None = Field(None, description="A moment's number, in place of `at`.")
    around: Count = 20


class ConflictPageRequest(requests.Moment):
    kind: ConflictKind | None = Field(None, strict=False)
    status: ConflictStatus | None = Field(None, strict=False)
    first: Offset = 0
    count: Count = 20
    explain: str | None = Field(None, description="The id of one on the page, to get its proof.")


class ForecastPageRequest(requests.MindAt):
    agents: str = Field("", description="A part of the agents' names.")
    first: Offset = 0
    count: Annotated[int, Field(ge=0, le=20)] = 10


class Row(responses.Model):
    mind: list[str]
    answers: list[responses.Answer]


class Grid(responses.Model):
    columns: list[list[str]] = Field(description="Each is a subject, a predicate and a qualifier.")
    baselines: list[Row] = Field(description="Reality, and the mind that holds the rows.")
    rows: list[Row]
    total_rows: int
    more_columns: bool
    searching: bool = Field(description="Ask again to take the search for wrong answers further.")


class ChronicleMoment(responses.Model):
    id: str
    at: responses.PlainTime
    text: str
    items: int
    secretly: list[str]
    distracted: list[str]


class Chronicle(responses.Model):
    moments: list[ChronicleMoment]
    first: int
    current: int
    total: int


class ConflictPage(responses.Model):
    conflicts: list[responses.Conflict]
    more: bool
    proof: Annotated[requests.Json | None, BeforeValidator(lambda proof: proof and proof.as_json())]


@router.post("/grid", response_model=Grid)
def grid(asked: GridRequest, world: Caller) -> object:
    """A page of what each agent believes, or of what a mind thinks that each does."""
    return asked.view(world).grid(**_options(asked), seconds=_SEARCH_SECONDS)


@router.post("/cell")
def cell(asked: CellRequest, world: Caller) -> requests.Json:
    """One answer of the grid, with its proof."""
    column = asked.subject, asked.predicate, asked.qualifier
    return asked.view(world).cell(asked.mind, column, at=asked.at).as_json()


@router.post("/chronicle", response_model=Chronicle)
def chronicle(asked: ChronicleRequest, world: Caller) -> object:
    """The events and records around a moment, in words."""
    return asked.view(world).chronicle(**_options(asked))


@router.post("/conflict-page", response_model=ConflictPage)
def conflict_page(asked: ConflictPageRequest, world: Caller) -> object:
    """A page of the conflicts."""
    return asked.view(world).conflict_page(**_options(asked))


@router.post("/forecast-page")
def forecast_page(asked: ForecastPageRequest, world: Caller) -> requests.Json:
    """A page of the agents who want anything, with what each will do."""
    page = asked.view(world).forecast_page(**_options(asked))
    forecasts = [{"mind": mind, **each.as_json()} for mind, each in page.forecasts.items()]
    return {"forecasts": forecasts, "more": page.more}


def _options(asked: requests.Reading) -> requests.Json:
    """The fields that `view` has not used."""
    return asked.model_dump(exclude=set(requests.Reading.model_fields))
