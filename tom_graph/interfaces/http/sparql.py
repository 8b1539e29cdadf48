"""The SPARQL endpoint. It stands ahead of FastAPI, which would double a small query's time."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from tom_graph.api.sparql.saved import query_text
from tom_graph.interfaces.http.description import describe
from tom_graph.interfaces.http.negotiation import GRAPH_TYPES, ROW_TYPES, Accepted, negotiate
from tom_graph.interfaces.http.problems import REFUSALS, refusal
from tom_graph.interfaces.http.protocol import Parameters, depth_of, parameters_of, single, view_of
from tom_graph.interfaces.http.settings import Settings
from tom_graph.reasoning.sparql.pool import Query
from tom_graph.values.errors import InputError

HELD_BYTES = 1 << 22
_THREADS = 64


class Endpoint:
    def __init__(self, others: ASGIApp, settings: Settings) -> None:
        self._others = others
        self._settings = settings
        self._threads = ThreadPoolExecutor(_THREADS, "sparql")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] != "/sparql":
            return await self._others(scope, receive, send)
        request = Request(scope, receive)
        try:
            parameters = await parameters_of(request)
            accepted = negotiate(request.headers.get("accept", "").lower())
            if not parameters and request.method != "POST":
                kind = accepted.graph or GRAPH_TYPES[0]
                response = Response(describe(str(request.url), kind), media_type=kind)
            else:
                response = await asyncio.get_running_loop().run_in_executor(
                    self._threads, self._run, scope, parameters, accepted
                )
        except REFUSALS as error:
            response = refusal(error)
        return await response(scope, receive, send)

    def _run(self, scope: Scope, parameters: Parameters, accepted: Accepted) -> Response:
        text = single(parameters, "query")
        if text is None:
            raise InputError("is missing", field="query")
        query = Query(
            query_text(text),
            tuple(parameters.get("default-graph-uri", ())),
            tuple(parameters.get("named-graph-uri", ())),
            accepted.rows or ROW_TYPES[0],
            accepted.graph or GRAPH_TYPES[0],
            self._settings.query_seconds,
            self._settings.query_memory,
        )
        world, depth = view_of(scope["world"], parameters), depth_of(parameters)
        world.require_affordable(depth)
        with world.stream_query(query, at=single(parameters, "at"), depth=depth) as reply:
            kind = accepted.graph if reply.form == "graph" else accepted.rows
            if kind is None:
                raise HTTPException(406)
            return Response(b"".join(reply.chunks), media_type=kind)
