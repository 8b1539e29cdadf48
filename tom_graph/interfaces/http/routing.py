"""Routes that give a result in its shape, and the schemas by which OpenAPI describes them."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import msgspec
from fastapi import APIRouter, Response

from tom_graph.formats.results import json_of
from tom_graph.values.terms import Json

Handler = TypeVar("Handler", bound=Callable[..., object])

JSON_TYPE = "application/json"
SCHEMAS: dict[str, Json] = {}
"""Those that the routes refer to, by name. FastAPI knows only pydantic's."""


class Router(APIRouter):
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
