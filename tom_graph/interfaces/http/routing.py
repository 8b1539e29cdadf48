"""Routes that give a result in its shape, and the schemas by which OpenAPI describes them."""

from collections.abc import Callable, Coroutine, Sequence
from functools import wraps
from inspect import isasyncgenfunction, iscoroutinefunction
from typing import Any, TypeVar, get_args, get_origin

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.dependencies.utils import get_flat_params
from fastapi.params import Query
from fastapi.routing import APIRoute

from tom_graph.formats.results import json_of
from tom_graph.interfaces.requests import require_known
from tom_graph.values.errors import InputError
from tom_graph.values.terms import Json

Handler = TypeVar("Handler", bound=Callable[..., object])

JSON_TYPE = "application/json"
SCHEMAS: dict[str, Json] = {}
"""Those that the routes refer to, by name. FastAPI knows only pydantic's."""


class _StrictRoute(APIRoute):
    """FastAPI would drop a parameter that it does not know, and all but one of a repeated one."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()
        known = {
            field.alias: _is_list(field.field_info.annotation)
            for field in get_flat_params(self.dependant)
            if isinstance(field.field_info, Query)
        }

        async def handle(request: Request) -> Response:
            if request.scope["query_string"]:
                given = request.query_params
                require_known(given, known, "a parameter of this route's URL")
                for name in given:
                    if not known[name]:
                        single(given.getlist(name), name)
            return await handler(request)

        return handle


def _is_list(annotation: object) -> bool:
    return list in map(get_origin, (annotation, *get_args(annotation)))


def single(values: Sequence[str], name: str) -> str | None:
    if len(values) > 1:
        raise InputError("is given more than once", field=name)
    return values[0] if values else None


class Router(APIRouter):
    def __init__(self, **options: Any) -> None:
        super().__init__(route_class=_StrictRoute, **options)

    def add_api_route(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        """A worker does one thing at a time, and a signal can stop only its main thread."""

        @wraps(endpoint)
        async def on_main_thread(**arguments: object) -> object:
            return endpoint(**arguments)

        is_async = iscoroutinefunction(endpoint) or isasyncgenfunction(endpoint)
        super().add_api_route(path, endpoint if is_async else on_main_thread, **options)

    def result(
        self,
        path: str,
        shape: Any,
        method: str = "POST",
        also: tuple[str, ...] = (),
        **options: Any,
    ) -> Callable[[Handler], Handler]:
        """As `post`, for a handler that returns a result to be written in this shape.

        It may return a response of its own instead, in a media type that is `also` named.
        """

        def add(handler: Handler) -> Handler:
            @wraps(handler)
            def respond(**arguments: object) -> Response:
                if isinstance(result := handler(**arguments), Response):
                    return result
                body = msgspec.json.encode(json_of(result, shape))
                return Response(body, media_type=JSON_TYPE)

            responses: dict[int | str, Json] = {200: described(shape)}
            responses[200]["content"] |= {media_type: {} for media_type in also}
            self.add_api_route(
                path, respond, methods=[method], response_model=None, responses=responses, **options
            )
            return handler

        return add


def described(shape: Any) -> Json:
    """OpenAPI's description of a response in this shape."""
    (schema,), named = msgspec.json.schema_components(
        [shape], ref_template="#/components/schemas/{name}"
    )
    SCHEMAS.update(named)
    return {"content": {JSON_TYPE: {"schema": schema}}}
