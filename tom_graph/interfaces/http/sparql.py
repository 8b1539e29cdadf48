"""The SPARQL 1.1 Protocol: reading a request, choosing a media type, and sending the results.

The endpoint stands ahead of FastAPI, which would double a small query's time.
"""

import asyncio
import time
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from functools import lru_cache
from typing import NamedTuple, cast
from urllib.parse import parse_qs

import mimeparse
from pyoxigraph import NamedNode, QueryResultsFormat, RdfFormat, Triple, serialize
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from tom_graph.formats.files import JSONLD, RDFXML, SYNTAXES, TURTLE
from tom_graph.formats.json_values import as_boolean
from tom_graph.formats.rdf.terms import TYPE
from tom_graph.formats.rdf.writing import sound_xml
from tom_graph.interfaces.http.gate import Settings
from tom_graph.interfaces.http.problems import REFUSALS, refusal
from tom_graph.interfaces.requests import MAX_DEPTH, scoped
from tom_graph.reasoning.sparql.pool import Query, Reply
from tom_graph.sparql.querying import query_text, stream_query_asked_at, warm_index
from tom_graph.sparql.results import ROW_FORMATS
from tom_graph.values.errors import InputError, LimitError, TomGraphError
from tom_graph.values.limits import MAX_QUERY_BYTES
from tom_graph.world import scope_of

Parameters = dict[str, list[str]]

_MOST_FORM_BYTES = 4 * MAX_QUERY_BYTES  # Percent-encoding may triple a query.
_READ_ONLY = "Updates are refused: this endpoint only reads. POST /api/items adds items."

ROW_TYPES = tuple(ROW_FORMATS.values())
GRAPH_TYPES = tuple(syntax.media_type for syntax in SYNTAXES)

# What clients also ask for, and the type that they mean by it.
_ROW_ALIASES = {
    "application/json": ROW_FORMATS["json"],
    "application/xml": ROW_FORMATS["xml"],
    "text/xml": ROW_FORMATS["xml"],
}
_GRAPH_ALIASES = {
    "application/x-turtle": TURTLE.media_type,
    "text/n3": TURTLE.media_type,
    "application/json": JSONLD.media_type,
    "application/xml": RDFXML.media_type,
}

_SD = "http://www.w3.org/ns/sparql-service-description#"

HELD_BYTES = 1 << 22
"""Results go out in pieces of this size. Until the first, a failure still gets its status."""

# Queries that wait for a worker must hold up neither the API nor those that have one.
_WAITING = ThreadPoolExecutor(64, "query waiting")
_UNDER_WAY = ThreadPoolExecutor(64, "query under way")
_QUICK_MILLISECONDS = 2
_VARY = {"Vary": "Accept"}


class Options(NamedTuple):
    """All that a request says beside its query. The last six are ours, not the protocol's."""

    default_graphs: tuple[str, ...]
    named_graphs: tuple[str, ...]
    scenario: str | None
    instance: str | None
    as_of: str | None
    at: str | None
    depth: int | None
    history: bool


async def _parameters_of(request: Request) -> Parameters:
    """Those of the URL and of the body, with a query that is the body as `query`."""
    if request.method not in ("GET", "HEAD", "POST"):
        raise HTTPException(405, "Use GET or POST.", {"Allow": "GET, HEAD, POST"})
    encoded, direct = request.scope["query_string"], None
    if request.method == "POST":
        kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        if kind == "application/x-www-form-urlencoded":
            encoded += b"&" + await _body(request)
        elif kind == "application/sparql-query":
            direct = await _body(request)
        elif kind == "application/sparql-update":
            raise HTTPException(400, _READ_ONLY)
        else:
            raise HTTPException(
                415, "POST `application/sparql-query` or `application/x-www-form-urlencoded`."
            )
    try:
        parameters = parse_qs(encoded.decode(), keep_blank_values=True, errors="strict")
        if direct is not None:
            parameters.setdefault("query", []).append(direct.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError("is not UTF-8", field="query") from None
    if "update" in parameters:
        raise HTTPException(400, _READ_ONLY)
    return parameters


def _query_of(parameters: Parameters) -> tuple[str, Options]:
    text, depth = _single(parameters, "query"), _single(parameters, "depth")
    if text is None:
        raise InputError("is missing", field="query")
    if depth is not None and depth not in map(str, range(MAX_DEPTH + 1)):
        raise InputError(f"must be from 0 to {MAX_DEPTH}", field="depth", value=depth)
    return query_text(text), Options(
        default_graphs=tuple(parameters.get("default-graph-uri", ())),
        named_graphs=tuple(parameters.get("named-graph-uri", ())),
        scenario=_single(parameters, "scenario"),
        instance=_single(parameters, "instance"),
        as_of=_single(parameters, "as_of"),
        at=_single(parameters, "at"),
        depth=None if depth is None else int(depth),
        history=as_boolean(_single(parameters, "history") or False, "history"),
    )


def _single(parameters: Parameters, name: str) -> str | None:
    values = parameters.get(name, [None])
    if len(values) > 1:
        raise InputError("is given more than once", field=name)
    return values[0]


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > _MOST_FORM_BYTES:
            raise LimitError(f"is longer than {MAX_QUERY_BYTES} bytes", field="query")
    return bytes(body)


class Accepted(NamedTuple):
    """Both are chosen ahead, since only the worker parses the query. None if nothing fits."""

    rows: str | None
    graph: str | None


@lru_cache(64)
def _negotiate(accept: str) -> Accepted:
    ranges = [mimeparse.parse_media_range(each) for each in accept.split(",") if _is_range(each)]
    ranges = ranges or [mimeparse.parse_media_range("*/*")]

    def best(types: tuple[str, ...], aliases: dict[str, str]) -> str | None:
        named = {f"{kind}/{subtype}" for kind, subtype, _ in ranges}
        offers = (*types, *(alias for alias in aliases if alias in named))
        ranks = {offer: mimeparse.quality_and_fitness_parsed(offer, ranges) for offer in offers}
        chosen = max(ranks, key=ranks.__getitem__)
        return aliases.get(chosen, chosen) if ranks[chosen][0] else None

    return Accepted(best(ROW_TYPES, _ROW_ALIASES), best(GRAPH_TYPES, _GRAPH_ALIASES))


def _is_range(text: str) -> bool:
    return text.partition(";")[0].count("/") == 1


def _describe(endpoint: str, media_type: str) -> bytes:
    formats = [
        *map(QueryResultsFormat.from_media_type, ROW_TYPES),
        *map(RdfFormat.from_media_type, GRAPH_TYPES),
    ]
    properties = [
        (TYPE, f"{_SD}Service"),
        (f"{_SD}endpoint", endpoint),
        (f"{_SD}supportedLanguage", f"{_SD}SPARQL11Query"),
        (f"{_SD}defaultEntailmentRegime", "http://www.w3.org/ns/entailment/Simple"),
        *((f"{_SD}resultFormat", each.iri) for each in formats if each),
    ]
    service = NamedNode(f"{endpoint}#service")
    triples = [Triple(service, NamedNode(name), NamedNode(value)) for name, value in properties]
    output = RdfFormat.from_media_type(media_type)
    return serialize(triples, format=output, prefixes={"sd": _SD}) or b""


class Piece(NamedTuple):
    media_type: str
    content: bytes
    is_last: bool


Pieces = Generator[Piece | None, None, None]


async def _next(pieces: Pieces, threads: ThreadPoolExecutor) -> Piece:
    return cast(Piece, await asyncio.get_running_loop().run_in_executor(threads, next, pieces))


class Endpoint:
    def __init__(self, others: ASGIApp, settings: Settings) -> None:
        self._others = others
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] != "/sparql":
            await self._others(scope, receive, send)
            return
        request = Request(scope, receive)
        try:
            parameters = await _parameters_of(request)
            accepted = _negotiate(request.headers.get("accept", "").lower())
            if parameters or request.method == "POST":
                exchange = _Exchange(
                    request, send, self._settings, accepted, *_query_of(parameters)
                )
                await exchange.run()
            else:
                kind = accepted.graph or GRAPH_TYPES[0]
                description = Response(_describe(str(request.url), kind), 200, _VARY, kind)
                await description(scope, receive, send)
        except REFUSALS as error:
            await refusal(error)(scope, receive, send)
        except ClientDisconnect:
            pass


class _Exchange:
    """One query, from its parameters to the last byte of its results."""

    def __init__(
        self,
        request: Request,
        send: Send,
        settings: Settings,
        accepted: Accepted,
        text: str,
        options: Options,
    ) -> None:
        self._request = request
        self._send = send
        self._settings = settings
        self._accepted = accepted
        self._text = text
        self._options = options
        self._world = scoped(request.scope["world"], options.scenario, options.instance)
        self._asked = time.monotonic()
        self._is_wanted = True
        self._listener: asyncio.Task[None] | None = None

    async def run(self) -> None:
        options, key = self._options, (self._options, self._accepted)
        warm = (
            warm_index(scope_of(self._world), options.at, options.depth)
            if options.as_of is None
            else None
        )
        if warm and (kept := warm.recall(self._text, key)):
            await self._respond(*kept)
            return
        query = self._query()
        started = warm.start(query) if warm else None
        pieces = self._pieces(query, started)
        try:
            first = next(pieces) if started else None
            if first is None:
                self._listener = asyncio.create_task(self._until_the_client_leaves())
                first = await _next(pieces, _UNDER_WAY if started else _WAITING)
            if not first.is_last:
                await self._stream(first, pieces)
                return
            await self._respond(first.media_type, first.content)
            if warm:
                warm.keep(self._text, key, first.media_type, first.content)
        finally:
            self._is_wanted = False
            if self._listener:
                self._listener.cancel()
            with suppress(ValueError):  # A thread is still in it, and the watch will end that.
                pieces.close()

    async def _respond(self, media_type: str, content: bytes) -> None:
        response = Response(content, 200, _VARY, media_type)
        await response(self._request.scope, self._request.receive, self._send)

    async def _until_the_client_leaves(self) -> None:
        while (await self._request.receive())["type"] != "http.disconnect":
            pass
        self._is_wanted = False

    async def _stream(self, piece: Piece, pieces: Pieces) -> None:
        """On a failure the response is left without its end, so no client takes it for whole."""
        start = Response(headers=_VARY, media_type=piece.media_type)
        del start.headers["content-length"]
        await self._send(
            {"type": "http.response.start", "status": 200, "headers": start.raw_headers}
        )
        with suppress(TimeoutError):  # A client that stops reading must not keep its worker.
            try:
                while not piece.is_last:
                    await self._write(piece.content, more=True)
                    piece = await _next(pieces, _UNDER_WAY)
                await self._write(piece.content, more=False)
            except TomGraphError as error:
                await self._write(f"\n\nError: {error}\n".encode(), more=True)

    async def _write(self, content: bytes, *, more: bool) -> None:
        async with asyncio.timeout(self._settings.query_seconds):
            await self._send({"type": "http.response.body", "body": content, "more_body": more})

    def _query(self) -> Query:
        options, accepted = self._options, self._accepted
        return Query(
            self._text,
            default_graphs=options.default_graphs,
            named_graphs=options.named_graphs,
            rows_type=accepted.rows or ROW_TYPES[0],
            graph_type=accepted.graph or GRAPH_TYPES[0],
            seconds=self._settings.query_seconds,
            history=options.history,
            memory=self._settings.query_memory,
            is_wanted=lambda: self._is_wanted,
        )

    def _pieces(self, query: Query, started: AbstractContextManager[Reply] | None) -> Pieces:
        """A query that has started at once goes on in the event loop, since handing it to a
        thread takes longer than a small one does. `None` says that the rest needs a thread."""
        on_loop = started is not None
        with started or self._start(query) as reply:
            if on_loop and not reply.begins_within(_QUICK_MILLISECONDS):
                on_loop = False
                yield None
            kind = self._media_type(reply)
            finished = sound_xml if kind == RDFXML.media_type else bytes
            held = bytearray()
            for chunk in reply.chunks:
                held += chunk
                if on_loop and not reply.is_complete:
                    on_loop = False
                    yield None
                if len(held) >= HELD_BYTES:
                    yield Piece(kind, finished(bytes(held)), False)
                    held.clear()
        yield Piece(kind, finished(bytes(held)), True)

    def _start(self, query: Query) -> AbstractContextManager[Reply]:
        options = self._options
        world = self._world if options.as_of is None else self._world.as_of(options.as_of)
        scope_of(world).require_affordable(options.depth)
        return stream_query_asked_at(self._asked, scope_of(world), query, options.at, options.depth)

    def _media_type(self, reply: Reply) -> str:
        kind = self._accepted.graph if reply.form == "graph" else self._accepted.rows
        if kind is None:
            offered = GRAPH_TYPES if reply.form == "graph" else ROW_TYPES
            raise HTTPException(406, f"These results come as: {', '.join(offered)}.", _VARY)
        return kind
