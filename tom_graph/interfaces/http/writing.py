"""Routes that add to the journal. Each stores all that it is given, or nothing."""

from io import BytesIO
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request

from tom_graph.interfaces.http.callers import TokenHolder
from tom_graph.interfaces.wire import requests, responses

router = APIRouter(prefix="/api", tags=["Writing"])

Format = Literal["json", "jsonl", "story", "turtle", "trig", "nquads", "ntriples", "jsonld"]
_A_FILE = {"requestBody": {"content": {"application/octet-stream": {}}, "required": True}}


async def _content(request: Request) -> bytes:
    return await request.body()


@router.post("/items", response_model=responses.Receipt)
def add(given: requests.Add, world: TokenHolder) -> object:
    """Add records, events, declarations and retractions, in one transaction."""
    return given.view(world).add(given.items)


@router.post("/story", response_model=responses.Receipt)
def add_story(given: requests.AddStory, world: TokenHolder) -> object:
    """Add the events of a story in controlled English."""
    return given.view(world).add_story(given.text, given.conventions)


@router.post("/import", response_model=responses.Receipt, openapi_extra=_A_FILE)
def add_content(
    world: TokenHolder,
    content: Annotated[bytes, Depends(_content)],
    format: Format,
    scenario: str | None = None,
) -> object:
    """Add the content of a data file, sent as the body."""
    return requests.Scoped(scenario=scenario).view(world).add(BytesIO(content), format=format)


@router.post("/review")
def review(given: requests.Review, world: TokenHolder) -> responses.Stored:
    """Give a conflict a status and a note, in the token's name."""
    view, by = given.view(world), world.grant.name
    return responses.Stored(id=view.review(given.conflict, given.note, status=given.status, by=by))
