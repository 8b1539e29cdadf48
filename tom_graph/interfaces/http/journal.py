"""Routes that add to the journal, follow it as it grows, audit it and erase from it.

Each that adds stores all that it is given, or nothing.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from functools import partial
from io import BytesIO
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from fastapi import Depends, Header, Query, Request
from fastapi.sse import EventSourceResponse, ServerSentEvent
from msgspec import to_builtins

from tom_graph.formats import results
from tom_graph.formats.tables.rows import columns_in
from tom_graph.interfaces import requests
from tom_graph.interfaces.http.bounds import require_size
from tom_graph.interfaces.http.gate import Administrator, Caller, TokenHolder, grant_of
from tom_graph.interfaces.http.problems import REFUSALS, problem_of
from tom_graph.interfaces.http.routing import Router
from tom_graph.world import World

writing = Router(prefix="/api", tags=["Writing"])
following = Router(prefix="/api", tags=["Changes"])
governance = Router(prefix="/api", tags=["Governance"])

STREAM_PATH = "/api/changes/stream"
_POLL_SECONDS = 0.1

Format = Literal[
    "json", "jsonl", "story", "csv", "tsv", "turtle", "trig", "nquads", "ntriples", "jsonld"
]
_A_FILE = {"requestBody": {"content": {"application/octet-stream": {}}, "required": True}}


async def _content(request: Request) -> bytes:
    return await request.body()


@writing.result("/items", results.Receipt)
def add(given: requests.Add, world: TokenHolder) -> object:
    """Add records, events, declarations and retractions, in one transaction."""
    return given.view(world).add(given.items)


@writing.result("/story", results.Receipt)
def add_story(given: requests.AddStory, world: TokenHolder) -> object:
    """Add the events of a story in controlled English."""
    return given.view(world).add_story(given.text, given.conventions)


@writing.result("/import", results.Receipt, openapi_extra=_A_FILE)
def add_content(
    world: TokenHolder,
    content: Annotated[bytes, Depends(_content)],
    format: Format,
    scenario: str | None = None,
    columns: Annotated[list[str] | None, Query(description="A table's HEADING=FIELD.")] = None,
    decimal: Literal[".", ","] | None = None,
) -> object:
    """Add the content of a data file, sent as the body."""
    view, mapped = requests.scoped(world, scenario), columns_in(columns or ())
    return view.add(BytesIO(content), format=format, columns=mapped, decimal=decimal)


@writing.result("/triples", results.Receipt)
def add_triples(given: requests.AddTriples, world: Administrator) -> object:
    """Add plain RDF triples as facts, or as one mind's beliefs."""
    return given.view(world).add(given.stream, format=given.format, mind=given.mind)


@writing.result("/review", results.Stored)
def review(given: requests.Review, world: TokenHolder) -> object:
    """Give a conflict a status and a note, in the token's name."""
    return given.view(world).review(given.conflict, given.note, status=given.status)


@writing.result("/mpai", results.Receipt)
def add_mpai(given: requests.AddMpai, world: TokenHolder) -> object:
    """Add MPAI's neighbouring types to a holder's mind, or as directives."""
    view = given.view(world)
    return view.add_mpai(
        given.objects, given.holder, directive=given.directive, access=given.access
    )


@writing.result("/ontology", results.Receipt)
def add_ontology(given: requests.AddDocument, world: Administrator) -> object:
    """Add OWL or RDFS, to one scenario or else to all."""
    return given.view(world).add_ontology(given.stream, format=given.format)


@writing.result("/shapes", results.Receipt)
def add_shapes(given: requests.AddDocument, world: Administrator) -> object:
    """Add SHACL shapes, for /api/breaches."""
    return given.view(world).add_shapes(given.stream, format=given.format)


@writing.result("/rule", results.Receipt)
def add_rule(given: requests.AddRule, world: Administrator) -> object:
    """Add a rule that runs inside each mind."""
    return given.view(world).add_rule(given.text, given.name)


@following.result("/changes", results.Changes)
def changes(asked: requests.Since, world: Caller) -> object:
    """The items added after a point, and the stances and conflicts that they changed."""
    return asked.view(world).changes(asked.since, depth=asked.depth)


class _Following(NamedTuple):
    scenario: str | None
    instance: str | None
    since: int | None

    def start(self, world: World) -> int:
        view = requests.scoped(world, self.scenario, self.instance)
        return (view if self.since is None else view.as_of(self.since)).position

    def changes(self, limit: int, world: World) -> tuple[int, str | None]:
        found = requests.scoped(world, self.scenario, self.instance).changes(self.since or 0)
        data = msgspec.json.encode(results.object_of(found, results.Changes))
        require_size(len(data), limit)
        return found.until, data.decode() if found else None


async def _in_a_worker(request: Request, function: Callable[[World], Any]) -> Any:
    grant = request.scope["grant"]
    return await request.app.state.served.workers.call(grant, function, (grant.name, STREAM_PATH))


async def _start(
    request: Request,
    scenario: str | None = None,
    instance: str | None = None,
    since: Annotated[int | None, Query(ge=0, description="A position; else now.")] = None,
    last_event_id: Annotated[int | None, Header(ge=0)] = None,
) -> _Following:
    """Whatever is wrong with the request is found here, while it can still get a status."""
    asked = _Following(scenario, instance, since if last_event_id is None else last_event_id)
    return asked._replace(since=await _in_a_worker(request, asked.start))


@following.get(STREAM_PATH.removeprefix(following.prefix), response_class=EventSourceResponse)
async def subscribe(
    request: Request, at: Annotated[_Following, Depends(_start)]
) -> AsyncIterator[ServerSentEvent]:
    """Server-sent events named `changes`, each as /api/changes gives it, with `until` as its id."""
    settings, seen = request.app.state.settings, None
    yield ServerSentEvent(event="ready", id=str(at.since), data={"position": at.since})
    try:
        while True:
            head, data = await request.app.state.served.head(), None
            if head != seen:
                asking = partial(at.changes, settings.response_bytes)
                position, data = await _in_a_worker(request, asking)
                at, seen = at._replace(since=position), head
            grant_of(request.scope, settings)  # It may have been revoked.
            if data:
                yield ServerSentEvent(event="changes", id=str(at.since), raw_data=data)
            await asyncio.sleep(_POLL_SECONDS)
    except REFUSALS as error:
        yield ServerSentEvent(event="refused", data=to_builtins(problem_of(error)[1]))


@governance.result("/audit", results.AuditTrail)
def audit(asked: requests.Audit, world: Caller) -> object:
    """An item's way into the journal, and out of force."""
    return asked.view(world).audit(asked.id)


@governance.result("/unenforced", list[results.Unenforced])
def unenforced(asked: requests.Scoped, world: Caller) -> object:
    """The texts in `retention` and `consent` that are not understood."""
    return asked.view(world).unenforced()


@governance.result("/verify", results.Verification)
def verify(asked: requests.Verify, world: Administrator) -> object:
    """Check the journal's hash chain and every index."""
    return world.verify(asked.head)


@governance.post("/withdraw-consent")
def withdraw_consent(asked: requests.Withdraw, world: Administrator) -> list[str]:
    """Stop serving some items, or all that name an entity. It is final. Gives their ids."""
    return asked.view(world).withdraw_consent(asked.items, entity=asked.entity)


@governance.result("/forget", results.Erasure)
def forget(asked: requests.Forget, world: Administrator) -> object:
    """Erase some items, an entity, or all that has expired. It cannot be undone."""
    return asked.view(world).forget(
        asked.items, entity=asked.entity, expired=asked.expired, dry_run=asked.dry_run
    )
