"""Routes that list what a world holds."""

from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import IO

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from tom_graph.formats.files import SYNTAXES, syntax_named
from tom_graph.interfaces.http.callers import Caller
from tom_graph.interfaces.wire import requests, responses
from tom_graph.sparql.querying import saved_queries as saved

router = APIRouter(prefix="/api", tags=["Listings"])

_SPOOL_BYTES = 1 << 24
_CHUNK_BYTES = 1 << 18


@router.get("/world", response_model=responses.Overview)
def position(world: Caller) -> object:
    """What the caller's token allows, and the journal's position."""
    return world


@router.get("/scenarios", response_model=list[responses.Scenario])
def scenarios(world: Caller) -> object:
    """Those in which the caller may see anything."""
    return world.scenarios()


@router.get("/saved-queries", response_model=dict[str, responses.SavedQuery])
def saved_queries() -> object:
    """The analysts' queries. /sparql takes a name in place of a query."""
    return saved()


@router.post("/agents")
def agents(asked: requests.Reading, world: Caller) -> list[str]:
    """A scenario's agents."""
    return asked.view(world).agents()


@router.post("/records")
def records(asked: requests.Records, world: Caller) -> list[requests.Json]:
    """MPAI Knowledge records, given and inferred, with their derived fields."""
    return asked.view(world).records(asked.form, at=asked.at, depth=asked.depth)


@router.post("/conflicts", response_model=list[responses.Conflict])
def conflicts(asked: requests.Conflicts, world: Caller) -> object:
    """Every conflict, resolved ones too, or those of one kind or status."""
    return asked.view(world).conflicts(asked.kind, asked.status, at=asked.at, depth=asked.depth)


@router.post("/false-beliefs", response_model=list[responses.Conflict])
def false_beliefs(asked: requests.Moment, world: Caller) -> object:
    """The current conflicts between an agent's own belief and reality."""
    return asked.view(world).false_beliefs(at=asked.at)


@router.post("/lies", response_model=list[responses.Lie])
def lies(asked: requests.Moment, world: Caller) -> object:
    """Every claim that its speaker did not believe, with whom it deceived."""
    return asked.view(world).lies(at=asked.at)


@router.post("/breaches", response_model=list[responses.Breach])
def breaches(asked: requests.Listing, world: Caller) -> object:
    """Where reality or a mind does not fit the shapes that were added."""
    return asked.view(world).breaches(at=asked.at, depth=asked.depth)


@router.post("/stats")
def stats(asked: requests.Reading, world: Caller) -> requests.Json:
    """MPAI's metrics: latency by stage, each mind's coverage, and the accuracy of predictions."""
    return asked.view(world).stats()


@router.post(
    "/export",
    response_class=StreamingResponse,
    responses={200: {"content": {syntax.media_type: {} for syntax in SYNTAXES}}},
)
def export(asked: requests.Export, world: Caller) -> StreamingResponse:
    """All that the caller may see, as RDF."""
    spool = SpooledTemporaryFile(_SPOOL_BYTES)  # noqa: SIM115 (`_chunks` closes it)
    asked.view(world).export(
        spool, format=asked.format, at=asked.at, depth=asked.depth, mind=asked.mind, include="all"
    )
    return StreamingResponse(_chunks(spool), media_type=syntax_named(asked.format).media_type)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk
