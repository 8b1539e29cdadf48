"""Every refusal as a status and one shape of JSON."""

import json
import logging
from http import HTTPStatus
from typing import Annotated

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from msgspec import Meta, Struct, to_builtins
from starlette.exceptions import HTTPException
from starlette.types import Scope

from tom_graph.interfaces.http.bounds import RequestTimeoutError
from tom_graph.interfaces.http.routing import JSON_TYPE, described
from tom_graph.reasoning.sparql.pool import QueryMemoryError, QueryTimeoutError
from tom_graph.values.errors import (
    AccessError,
    ImpossibleEventError,
    InputError,
    LimitError,
    TomGraphError,
    UnknownNameError,
)
from tom_graph.values.terms import Json

REFUSALS = (TomGraphError, HTTPException, RequestValidationError)

_STATUSES: dict[type[Exception], int] = {
    RequestTimeoutError: 503,
    QueryTimeoutError: 503,
    QueryMemoryError: 503,
    LimitError: 413,
    ImpossibleEventError: 409,
    UnknownNameError: 404,
    InputError: 400,
    AccessError: 403,
}


class Problem(Struct, omit_defaults=True):
    """Why a request was refused. Nothing of it was stored."""

    error: Annotated[str, Meta(description="Its kind, such as `InputError`.")]
    message: str
    field: str | None = None
    where: Annotated[str | None, Meta(description="The item, line or sentence.")] = None
    fix: str | None = None


DOCUMENTED: dict[int | str, Json] = {
    status: described(Problem) | {"description": description}
    for status, description in {
        400: "Input that cannot be used.",
        401: "A token is needed, or this one is not valid.",
        403: "The token does not allow it.",
        404: "No such agent, item or conflict.",
        408: "The request was too slow to arrive.",
        409: "An event that cannot happen in the scenario as it stands.",
        413: "Past a stated limit.",
        422: "The request does not fit its schema.",
        503: "It was stopped at its time limit, or the store cannot be used at present.",
    }.items()
}


async def handle(request: Request, error: Exception) -> Response:
    return refusal(error, request.scope)


def refusal(error: Exception, scope: Scope) -> Response:
    status, problem = problem_of(error)
    headers = error.headers if isinstance(error, HTTPException) else None
    # In ASCII, since a message may quote half of a surrogate pair.
    response = Response(json.dumps(to_builtins(problem)), status, headers, JSON_TYPE)
    if status == HTTPStatus.UNAUTHORIZED:
        # Some clients read only the first. A browser would answer it with a dialogue of its own.
        if b"x-requested-with" not in dict(scope["headers"]):
            response.headers.append("WWW-Authenticate", 'Basic realm="tom-graph"')
        response.headers.append("WWW-Authenticate", 'Bearer realm="tom-graph"')
    return response


def problem_of(error: Exception) -> tuple[int, Problem]:
    if isinstance(error, HTTPException):
        kind = HTTPStatus(error.status_code).name.title().replace("_", "")
        return error.status_code, Problem(error=kind, message=error.detail)
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"][1:])) or "body"
        message = f"{field}: {fault['msg']}"
        if isinstance(fault.get("input"), bytes):
            message += ". Send JSON, with `Content-Type: application/json`."
        return 422, Problem(error="InputError", message=message, field=field)
    status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), None)
    problem = Problem(error=type(error).__name__, message=str(error))
    if isinstance(error, InputError):
        problem.field, problem.where, problem.fix = error.field, error.where, error.fix
    if status is None:  # Its message names the server's files.
        logging.getLogger("uvicorn.error").error("%s", error)
        problem.message = "The store cannot be used at present. The server's log says why."
    return status or 503, problem
