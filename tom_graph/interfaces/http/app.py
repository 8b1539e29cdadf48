"""The server's parts, put together."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from tom_graph.interfaces.http import (
    changes,
    foresight,
    governance,
    listings,
    operations,
    problems,
    questions,
    writing,
)
from tom_graph.interfaces.http.gate import Gate
from tom_graph.interfaces.http.metrics import Metrics
from tom_graph.interfaces.http.settings import MAX_BODY_BYTES, Settings
from tom_graph.interfaces.http.sparql import Endpoint
from tom_graph.interfaces.web import pages, routes
from tom_graph.world import World

_ROUTERS = (
    questions.router,
    listings.router,
    foresight.router,
    writing.router,
    changes.router,
    governance.router,
    operations.router,
    routes.router,
    pages.router,
)
_DESCRIPTION = """Who knows what, who is wrong, and why.

Without a token a caller reads public items. Every answer is derived only from what the caller may
see. SPARQL is at `/sparql`, which describes itself."""


class Api(FastAPI):
    def __init__(self) -> None:
        super().__init__(
            title="tom-graph",
            version=version("tom-graph"),
            description=_DESCRIPTION,
            docs_url=None,  # FastAPI's pages load their scripts from another site.
            redoc_url=None,
            max_body_size=MAX_BODY_BYTES,
            responses=problems.DOCUMENTED,
            exception_handlers=dict.fromkeys(problems.REFUSALS, problems.handle),
            generate_unique_id_function=lambda route: route.name,
        )
        self.state.metrics = Metrics()
        for router in _ROUTERS:
            self.include_router(router)

    def openapi(self) -> dict[str, Any]:
        """With the tokens, which the gate checks before FastAPI sees a request."""
        document = super().openapi()
        scheme = {"type": "http", "scheme": "bearer"}
        document["components"]["securitySchemes"] = {"token": scheme}
        document["security"] = [{"token": []}, {}]
        return document


def create_app(world: World, settings: Settings) -> ASGIApp:
    api = Api()
    api.state.settings = settings
    app: ASGIApp = Gate(Endpoint(api, settings), world, settings, api.state.metrics)
    if settings.allowed_origins:
        app = CORSMiddleware(
            app,
            allow_origins=sorted(settings.allowed_origins),
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "Content-Type", "Last-Event-ID"],
        )
    return app
