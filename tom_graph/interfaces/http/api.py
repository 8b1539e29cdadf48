"""All the routes but SPARQL's, and their description.

Those that are given a world run in workers, and the rest in the server's own process.
"""

import asyncio
from functools import cache
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse
from starlette.routing import Route

from tom_graph.interfaces.http import explorer, journal, problems, questions
from tom_graph.interfaces.http.gate import METRICS_TYPE
from tom_graph.interfaces.http.reference import reference_page
from tom_graph.interfaces.http.routing import SCHEMAS, Router

_operations = Router(tags=["Operations"])
_descriptions = Router(include_in_schema=False)

_DESCRIPTION = """Who knows what, who is wrong, and why.

Send a token as `Authorization: Bearer TOKEN`, or as the password of basic authentication. Every
answer is derived only from what the caller may see.

SPARQL is at `/sparql`, which describes itself."""


@_operations.get("/health")
async def health() -> dict[str, str]:
    """The server is up. It takes no token, and waits for no other request."""
    return {"status": "ok"}


@_operations.get("/metrics", response_class=PlainTextResponse)
async def metrics(request: Request) -> Response:
    """Requests by route and status, for Prometheus."""
    request.scope["grant"].require_unconfined("the server's metrics")
    return Response(request.app.state.metrics.text(), media_type=METRICS_TYPE)


@_descriptions.get("/openapi.json")
async def description() -> Response:
    return JSONResponse(await asyncio.to_thread(API.openapi))


@_descriptions.get("/docs")
async def reference() -> Response:
    return HTMLResponse(await asyncio.to_thread(_page), headers=explorer.PAGE_HEADERS)


@cache
def _page() -> str:
    return reference_page(API.openapi())


class Api(FastAPI):
    def __init__(self) -> None:
        super().__init__(
            title="tom-graph",
            version=version("tom-graph"),
            description=_DESCRIPTION,
            openapi_url=None,  # With it go FastAPI's pages, which load scripts from another site.
            servers=[{"url": "."}],  # Relative, for a proxy that adds a prefix.
            redirect_slashes=False,  # A redirect would lose that prefix.
            responses=problems.DOCUMENTED,
            exception_handlers=dict.fromkeys(problems.REFUSALS, problems.handle),
            generate_unique_id_function=lambda route: route.name,
        )
        routers = (
            questions.about_minds,
            questions.listings,
            questions.foresight,
            journal.writing,
            journal.following,
            journal.governance,
            _operations,
            _descriptions,
            explorer.pages,
            explorer.files,
        )
        for router in routers:
            self.include_router(router)
        self.paths = {
            route.path for each in routers for route in each.routes if isinstance(route, Route)
        }

    def openapi(self) -> dict[str, Any]:
        """With what FastAPI does not see: the shapes of results, and the gate's tokens."""
        document = super().openapi()
        document["components"]["schemas"] |= SCHEMAS
        document["components"]["securitySchemes"] = {
            "token": {"type": "http", "scheme": "bearer"},
            "password": {"type": "http", "scheme": "basic"},
        }
        document["security"] = [{"token": []}, {"password": []}, {}]
        return document


API = Api()
