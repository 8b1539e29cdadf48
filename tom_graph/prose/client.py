"""One request to a model, through Pydantic AI. Only this file needs the extra `llm`.

It uses the library's direct requests. Its `Agent` may print a banner and look for updates online.
"""

import asyncio
import os
from collections.abc import Sequence
from contextlib import AsyncExitStack
from functools import cache
from threading import Lock, Thread
from urllib.parse import unquote, urlsplit

import httpx2
from pydantic_ai import exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse, TextPart
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.output import OutputObjectDefinition, StructuredOutputMode
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.settings import ModelSettings

from tom_graph.values.errors import InputError, ModelError, shown
from tom_graph.values.limits import MAX_MODEL_SECONDS
from tom_graph.values.terms import Json

_CHOICES = (
    'Give "provider:name", an address such as "http://127.0.0.1:8080/v1", or a model of'
    " Pydantic AI."
)
_NOT_ABOUT_THE_SCHEMA = (
    exceptions.ModelAuthenticationError,
    exceptions.ModelContextWindowExceededError,
    exceptions.ModelNotFoundError,
)
_SECONDS_TO_CONNECT = 5
_MOST_ERROR_CHARACTERS = 500
_starting = Lock()


class Client:
    def __init__(self, choice: object) -> None:
        self._mode: StructuredOutputMode = "native"
        self._model: Model | _Address
        if isinstance(choice, Model):
            self._model = choice
        elif not isinstance(choice, str) or ":" not in choice:
            raise InputError("names no model", field="model", value=choice, fix=_CHOICES)
        elif "://" in choice:
            self._model = _Address(choice)
        else:
            try:
                self._model = infer_model(choice)
            except (exceptions.UserError, ImportError, ValueError) as error:
                raise InputError("cannot be used", field="model", fix=str(error)) from error
        self.name = f"The model {self._model.model_name!r}"

    def reply(self, instructions: str, turns: Sequence[str], schema: Json) -> str:
        """`turns` are the user's and the model's by turns, and end with the user's."""
        messages: list[ModelMessage] = [
            ModelResponse([TextPart(turn)])
            if number % 2
            else ModelRequest.user_text_prompt(turn, instructions=instructions)
            for number, turn in enumerate(turns)
        ]
        with _starting:
            loop = _loop(os.getpid())
        pending = asyncio.run_coroutine_threadsafe(self._respond(messages, schema), loop)
        try:
            response = pending.result()
        except (exceptions.ModelRequestTimeout, exceptions.ModelTimeoutError) as error:
            raise ModelError(f"{self.name} did not reply in time.") from error
        except (exceptions.AgentRunError, exceptions.UserError, ExceptionGroup) as error:
            reason = str(error)[:_MOST_ERROR_CHARACTERS]
            raise ModelError(f"{self.name} failed: {reason}") from error
        finally:
            pending.cancel()  # After Ctrl-C.
        refusal = (response.provider_details or {}).get("refusal")
        if refusal or response.finish_reason == "content_filter":
            raise ModelError(f"{self.name} refused{f': {shown(refusal)}' if refusal else ''}.")
        if response.finish_reason == "length":
            raise ModelError(f"{self.name} ran out of tokens before the end of its reply.")
        return response.text or ""

    async def _respond(self, messages: list[ModelMessage], schema: Json) -> ModelResponse:
        async with AsyncExitStack() as stack:
            model = self._model
            if isinstance(model, _Address):
                model = model.reached_by(await stack.enter_async_context(model.http_client()))
            await stack.enter_async_context(model)
            try:
                return await self._request(model, messages, schema)
            except exceptions.ModelRequestRejectedError as error:
                if self._mode != "native" or isinstance(error, _NOT_ABOUT_THE_SCHEMA):
                    raise
            self._mode = "prompted"  # It cannot be held to the schema, so it is shown it.
            return await self._request(model, messages, schema)

    async def _request(
        self, model: Model, messages: list[ModelMessage], schema: Json
    ) -> ModelResponse:
        settings = ModelSettings(request_timeout=MAX_MODEL_SECONDS) | (model.settings or {})
        output = OutputObjectDefinition(schema, name="reply")
        parameters = ModelRequestParameters(output_mode=self._mode, output_object=output)
        return await model_request(
            model, messages, model_settings=settings, model_request_parameters=parameters
        )


class _Address:
    """An OpenAI-compatible server. After `#` comes the model's name, if it has several."""

    def __init__(self, text: str) -> None:
        self._url, _, name = text.partition("#")
        self.model_name = unquote(name) or "default"
        try:
            parts = urlsplit(self._url)
            httpx2.URL(self._url)
            is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except (ValueError, httpx2.InvalidURL):
            is_usable = False
        if not is_usable:  # It is not quoted, since it may hold a password.
            raise InputError("is no HTTP address", field="model", fix=_CHOICES)

    def http_client(self) -> httpx2.AsyncClient:
        """The text goes to this address alone: through no proxy, and after no redirect."""
        timeout = httpx2.Timeout(None, connect=_SECONDS_TO_CONNECT)
        return httpx2.AsyncClient(trust_env=False, follow_redirects=False, timeout=timeout)

    def reached_by(self, http_client: httpx2.AsyncClient) -> Model:
        provider = OpenAICompatibleProvider("local", base_url=self._url, http_client=http_client)
        return OpenAIChatModel(self.model_name, provider=provider, settings={"temperature": 0})


@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """In a thread, since the caller may be inside a loop of its own. It is kept, since a ready
    model's connections belong to the loop that opened them."""
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, name="tom-graph models", daemon=True).start()
    return loop
