"""Routes for whoever runs the server."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse

from tom_graph.interfaces.http.callers import Caller
from tom_graph.interfaces.http.metrics import MEDIA_TYPE

router = APIRouter(tags=["Operations"])


@router.get("/health")
async def health() -> dict[str, str]:
    """The server is up. It takes no token, and waits for no other request."""
    return {"status": "ok"}


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(request: Request, world: Caller) -> Response:
    """Requests by route and status, for Prometheus."""
    world.grant.require_unconfined("the server's metrics")
    return Response(request.app.state.metrics.text(), media_type=MEDIA_TYPE)
