"""Reading a request of the SPARQL 1.1 Protocol."""

from typing import NamedTuple
from urllib.parse import parse_qs

from starlette.exceptions import HTTPException
from starlette.requests import Request

from tom_graph.interfaces.wire.requests import MAX_DEPTH
from tom_graph.sparql.querying import query_text
from tom_graph.values.errors import InputError, LimitError
from tom_graph.values.limits import MAX_QUERY_BYTES

Parameters = dict[str, list[str]]

_MOST_FORM_BYTES = 4 * MAX_QUERY_BYTES  # Percent-encoding may triple a query.
_READ_ONLY = "Updates are refused: this endpoint only reads. POST /api/items adds items."


class Options(NamedTuple):
    """All that a request says beside its query. The last five are ours, not the protocol's."""

    default_graphs: tuple[str, ...]
    named_graphs: tuple[str, ...]
    scenario: str | None
    instance: str | None
    as_of: str | None
    at: str | None
    depth: int | None


async def parameters_of(request: Request) -> Parameters:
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


def query_of(parameters: Parameters) -> tuple[str, Options]:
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
