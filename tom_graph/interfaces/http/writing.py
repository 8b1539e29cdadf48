"""Routes that add to the journal. Each stores all that it is given, or nothing."""

from io import BytesIO
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request

from tom_graph.interfaces.http.callers import Administrator, TokenHolder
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
    return requests.scoped(world, scenario).add(BytesIO(content), format=format)


@router.post("/triples", response_model=responses.Receipt)
def add_triples(given: requests.AddTriples, world: Administrator) -> object:
    """Add plain RDF triples as facts, or as one mind's beliefs."""
    return given.view(world).add(given.stream, format=given.format, mind=given.mind)


@router.post("/review")
def review(given: requests.Review, world: TokenHolder) -> responses.Stored:
    """Give a conflict a status and a note, in the token's name."""
    view = given.view(world)
    return responses.Stored(id=view.review(given.conflict, given.note, status=given.status))


@router.post("/mpai", response_model=responses.Receipt)
def add_mpai(given: requests.AddMpai, world: TokenHolder) -> object:
    """Add MPAI's neighbouring types to a holder's mind, or as directives."""
    view = given.view(world)
    return view.add_mpai(
        given.objects, given.holder, directive=given.directive, access=given.access
    )


@router.post("/ontology", response_model=responses.Receipt)
def add_ontology(given: requests.AddDocument, world: Administrator) -> object:
    """Add OWL or RDFS, to one scenario or else to all."""
    return given.view(world).add_ontology(given.stream, format=given.format)


@router.post("/shapes", response_model=responses.Receipt)
def add_shapes(given: requests.AddDocument, world: Administrator) -> object:
    """Add SHACL shapes, for /api/breaches."""
    return given.view(world).add_shapes(given.stream, format=given.format)


@router.post("/rule", response_model=responses.Receipt)
def add_rule(given: requests.AddRule, world: Administrator) -> object:
    """Add a rule that runs inside each mind."""
    return given.view(world).add_rule(given.text, given.name)
