"""Routes that follow a world as it grows."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.sse import EventSourceResponse, ServerSentEvent

from tom_graph.interfaces.http.callers import Caller
from tom_graph.interfaces.http.gate import grant_of
from tom_graph.interfaces.http.problems import REFUSALS, problem_of
from tom_graph.interfaces.wire import requests, responses
from tom_graph.world import World

router = APIRouter(prefix="/api", tags=["Changes"])

_POLL_SECONDS = 0.1


@router.post("/changes", response_model=responses.Changes)
def changes(asked: requests.Changes, world: Caller) -> object:
    """The items added after a point, and the stances and conflicts that they changed."""
    return asked.view(world).changes(asked.since, depth=asked.depth)


def _start(
    world: Caller,
    scenario: str | None = None,
    instance: str | None = None,
    since: Annotated[int | None, Query(ge=0, description="A position; else now.")] = None,
    last_event_id: Annotated[int | None, Header(ge=0)] = None,
) -> tuple[World, int]:
    """Whatever is wrong with the request is found here, while it can still get a status."""
    view = requests.scoped(world, scenario, instance)
    since = since if last_event_id is None else last_event_id
    return view, (view if since is None else view.as_of(since)).position


@router.get("/changes/stream", response_class=EventSourceResponse)
async def subscribe(
    request: Request, start: Annotated[tuple[World, int], Depends(_start)]
) -> AsyncIterator[ServerSentEvent]:
    """Server-sent events named `changes`, each as /api/changes gives it, with `until` as its id."""
    view, position = start
    yield ServerSentEvent(event="ready", id=str(position), data={"position": position})
    try:
        while True:
            found = await run_in_threadpool(view.changes, position)
            grant_of(request.scope, request.app.state.settings)  # It may have been revoked.
            position = found.until
            if found:
                data = responses.Changes.model_validate(found)
                yield ServerSentEvent(event="changes", id=str(position), data=data)
            await asyncio.sleep(_POLL_SECONDS)
    except REFUSALS as error:
        yield ServerSentEvent(event="refused", data=problem_of(error)[1])
