"""The SPARQL 1.1 Protocol: reading a request, choosing a media type, and sending the results.

The endpoint stands ahead of FastAPI, which would double a small query's time.
"""

import asyncio
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from functools import lru_cache, partial
from typing import NamedTuple
from urllib.parse import parse_qs, quote

import mimeparse
from pydantic import ValidationError
from pyoxigraph import NamedNode, QueryResultsFormat, RdfFormat, Triple, serialize
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from tom_graph.engine.grants import Grant
from tom_graph.formats.files import JSONLD, RDFXML, SYNTAXES, TURTLE
from tom_graph.formats.json_values import as_boolean
from tom_graph.formats.rdf.terms import TYPE
from tom_graph.formats.rdf.writing import sound_xml
from tom_graph.interfaces.drafts import Draft
from tom_graph.interfaces.http.bounds import Spool, WhileWanted, body_of
from tom_graph.interfaces.http.datasets import Choice, Datasets
from tom_graph.interfaces.http.gate import Settings
from tom_graph.interfaces.http.routing import single
from tom_graph.interfaces.http.served import Served
from tom_graph.interfaces.requests import MAX_DEPTH, require_known
from tom_graph.reasoning.sparql.pool import Query, Reply, shared_pool
from tom_graph.sparql.querying import Needs, needs_of, query_text
from tom_graph.sparql.results import ROW_FORMATS
from tom_graph.values.errors import InputError
from tom_graph.values.limits import MAX_DRAFT_LENGTH, MAX_QUERY_BYTES

Parameters = dict[str, list[str]]

# Percent-encoding may triple a query, and make twelve bytes of a draft's character.
_MOST_FORM_BYTES = 4 * MAX_QUERY_BYTES + 12 * MAX_DRAFT_LENGTH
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

# Queries that wait for a worker must not hold up those that have one.
_WAITING = ThreadPoolExecutor(64, "query waiting")
_UNDER_WAY = ThreadPoolExecutor(64, "query under way")
_QUICK_MILLISECONDS = 2
_LONGEST_ON_THE_LOOP = 1 << 12
# SPARQLWrapper and others send these beside `Accept`, which says the same.
_FORMAT_HINTS = "format", "output", "results"
_VARY = {"Vary": "Accept"}


class Options(NamedTuple):
    """All that a request says beside its query. The last seven are ours, not the protocol's."""

    default_graphs: tuple[str, ...]
    named_graphs: tuple[str, ...]
    scenario: str | None
    instance: str | None
    as_of: str | None
    at: str | None
    depth: int | None
    history: bool
    draft: Draft | None


_PARAMETERS = "query", "default-graph-uri", "named-graph-uri", *Options._fields[2:]


async def _parameters_of(request: Request) -> Parameters:
    """Those of the URL and of the body, with a query that is the body as `query`."""
    if request.method not in ("GET", "HEAD", "POST"):
        raise HTTPException(405, "Use GET or POST.", {"Allow": "GET, HEAD, POST"})
    encoded, direct = request.scope["query_string"], None
    if request.method == "POST":
        kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        if kind == "application/x-www-form-urlencoded":
            encoded += b"&" + await body_of(request.receive, _MOST_FORM_BYTES)
        elif kind == "application/sparql-query":
            direct = await body_of(request.receive, _MOST_FORM_BYTES)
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
    given = (name for name in parameters if name not in _FORMAT_HINTS)
    require_known(given, _PARAMETERS, "a parameter of this endpoint")
    return parameters


def _query_of(parameters: Parameters) -> tuple[str, Options]:
    text, depth = _single(parameters, "query"), _single(parameters, "depth")
    if text is None:
        raise InputError("is missing", field="query")
    if depth is not None and depth not in map(str, range(MAX_DEPTH + 1)):
        raise InputError(f"must be from 0 to {MAX_DEPTH}", field="depth", value=depth)
    return query_text(text), Options(
        # A form sends a field that was left empty.
        default_graphs=tuple(filter(None, parameters.get("default-graph-uri", ()))),
        named_graphs=tuple(filter(None, parameters.get("named-graph-uri", ()))),
        scenario=_single(parameters, "scenario"),
        instance=_single(parameters, "instance"),
        as_of=_single(parameters, "as_of"),
        at=_single(parameters, "at"),
        depth=None if depth is None else int(depth),
        history=as_boolean(_single(parameters, "history") or False, "history"),
        draft=_draft_in(_single(parameters, "draft")),
    )


def _draft_in(text: str | None) -> Draft | None:
    try:
        return None if text is None else Draft.model_validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(fault["msg"], field=".".join(map(str, ("draft", *fault["loc"])))) from None


def _single(parameters: Parameters, name: str) -> str | None:
    return single(parameters.get(name, ()), name)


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


def _address_of(request: Request) -> str:
    """As the client sees it. A proxy that strips a prefix says so in a header."""
    prefix = request.headers.get("x-forwarded-prefix", "").strip("/")
    path = quote(f"/{prefix}/sparql" if prefix else "/sparql", safe="/%")
    return str(request.url.replace(path=path, query=""))


class Endpoint:
    def __init__(self, served: Served, settings: Settings) -> None:
        self._iris = served.iris
        self._datasets = Datasets(served)
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, settings = Request(scope, receive), self._settings
        parameters = await _parameters_of(request)
        accepted = _negotiate(request.headers.get("accept", "").lower())
        if not parameters and request.method != "POST":
            kind = accepted.graph or GRAPH_TYPES[0]
            description = Response(_describe(_address_of(request), kind), 200, _VARY, kind)
            await description(scope, receive, send)
            return
        with Spool(settings.response_bytes) as spool:
            with WhileWanted(receive, settings.request_seconds + settings.query_seconds):
                kind = await self._answer(scope["grant"], *_query_of(parameters), accepted, spool)
            await spool.respond(send, 200, _headers(kind), settings.request_seconds)

    async def _answer(
        self, grant: Grant, text: str, options: Options, accepted: Accepted, spool: Spool
    ) -> str:
        """Write the results, and give their media type."""
        settings, is_wanted = self._settings, True
        query = Query(
            text,
            default_graphs=options.default_graphs,
            named_graphs=options.named_graphs,
            rows_type=accepted.rows or ROW_TYPES[0],
            graph_type=accepted.graph or GRAPH_TYPES[0],
            seconds=settings.query_seconds,
            history=options.history,
            memory=settings.query_memory,
            is_wanted=lambda: is_wanted,
            base=self._iris.base,
        )
        choice = Choice(options.scenario, options.instance, options.as_of, options.draft)
        plain = Needs(options.at, options.depth, query.needs_history)
        dataset = await self._datasets.whole(grant, choice, plain)
        is_short, key = len(text) <= _LONGEST_ON_THE_LOOP, (options, accepted)
        if not (dataset and (kept := dataset.recall(text, key))):
            datasets, has_whole = self._datasets, dataset is not None
            names = dataset.prefixes if dataset else await datasets.prefixes(grant, choice, plain)
            read = partial(needs_of, query, self._iris, names, *plain[:2], has_whole=has_whole)
            needs = read() if is_short else await asyncio.to_thread(read)
            if dataset is None or needs != plain:
                dataset = await datasets.get(grant, choice, needs)
            kept = dataset.recall(text, key)
        if kept:
            spool.write(kept[1])
            return kept[0]
        pool, given = shared_pool(), (query, dataset.snapshot, dataset.prefixes)
        started = pool.run_at_once(*given) if is_short else None
        steps = _steps(started or pool.run(*given), accepted, spool, on_loop=started is not None)
        try:
            if not (kind := next(steps) if started else None):
                threads = _UNDER_WAY if started else _WAITING
                kind = await asyncio.wrap_future(threads.submit(next, steps))
        finally:
            is_wanted = False
            with suppress(ValueError):  # A thread is still in it, and the watch will end that.
                steps.close()
        assert kind
        dataset.keep(text, key, kind, spool)
        return kind


@lru_cache(64)
def _headers(media_type: str) -> list[tuple[bytes, bytes]]:
    headers = Response(headers=_VARY, media_type=media_type).raw_headers
    return [header for header in headers if header[0] != b"content-length"]


def _steps(
    running: AbstractContextManager[Reply], accepted: Accepted, spool: Spool, *, on_loop: bool
) -> Generator[str | None, None, None]:
    """Write the results, and yield their media type.

    A query that has started at once goes on in the event loop, since handing it to a thread takes
    longer than a small one does. `None` says that the rest needs a thread.
    """
    with running as reply:
        if on_loop and not reply.begins_within(_QUICK_MILLISECONDS):
            on_loop = False
            yield None
        kind = accepted.graph if reply.form == "graph" else accepted.rows
        if kind is None:
            offered = GRAPH_TYPES if reply.form == "graph" else ROW_TYPES
            raise HTTPException(406, f"These results come as: {', '.join(offered)}.", _VARY)
        is_xml = kind == RDFXML.media_type
        for chunk in map(sound_xml, _whole_lines(reply.chunks)) if is_xml else reply.chunks:
            spool.write(chunk)
            if on_loop and not reply.is_complete:
                on_loop = False
                yield None
    yield kind


def _whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    held = bytearray()
    for chunk in chunks:
        lines, end, rest = chunk.rpartition(b"\n")
        yield bytes(held) + lines + end if end else b""
        held = bytearray(rest) if end else held + rest
    yield bytes(held)
