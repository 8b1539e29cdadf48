"""Who may call a model, and asking one until its reply can be used."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias, TypeVar

import msgspec

from tom_graph.engine.scope import Scope
from tom_graph.formats.json_values import too_deep, too_large
from tom_graph.prose.prompts import Task, fault_report, request
from tom_graph.values.errors import AccessError, InputError, ModelError, TomGraphError
from tom_graph.values.limits import MAX_ITEM_BYTES, MAX_MODEL_TRIES
from tom_graph.values.terms import Json

if TYPE_CHECKING:
    from pydantic_ai.models import Model

ModelChoice: TypeAlias = "str | Model"
""""provider:name", the address of an OpenAI-compatible server, or a model of Pydantic AI."""

T = TypeVar("T")


class LanguageModel:
    """Making one sends nothing. It is for one call of a world's method."""

    def __init__(self, scope: Scope, choice: ModelChoice) -> None:
        if scope.grant is not None:
            raise AccessError("A server calls no model for its callers.")
        _require_unlocked(scope)
        try:
            from tom_graph.prose.client import Client
        except ImportError as error:
            fix = 'In the checkout, run: pip install ".[llm]"'
            raise TomGraphError(f"A model needs the `llm` extra. {fix}") from error
        self._client = Client(choice)

    def read(self, task: Task, text: str, known: Json, use: Callable[[Json], T]) -> T:
        """What `use` makes of the reply. An `InputError` that it raises goes back to the model."""
        opening = [*task.examples, request(text, known)]
        turns = opening
        for _ in range(MAX_MODEL_TRIES):
            reply = self._client.reply(task.instructions, turns, task.schema)
            try:
                return use(_object_in(reply, task.schema))
            except InputError as error:
                # Only the last try is shown, so that the prompt does not grow.
                fault, turns = error, [*opening, *fault_report(reply, error)]
        raise ModelError(
            f"{self._client.name} gave no reply that can be used, in {MAX_MODEL_TRIES} tries."
            f" Its last fault: {fault}"
        ) from fault


def _require_unlocked(scope: Scope) -> None:
    """Everybody else would wait for as long as the model takes."""
    scope.engine.require_no_batch("model")
    if scope.engine.lock._is_owned():  # type: ignore[attr-defined]
        fix = "Call it after the subscription's callback has returned."
        raise InputError("cannot be called while the world is locked", field="model", fix=fix)


def _object_in(reply: str, schema: Json) -> Json:
    """A model that is not held to the schema often adds a code fence, or a remark."""
    if len(reply) > MAX_ITEM_BYTES:
        raise too_large()
    keys = list(schema["properties"])
    fix = f"Reply with one JSON object, whose keys are: {', '.join(keys)}."
    try:
        found: Json = msgspec.json.decode(reply[reply.find("{") : reply.rfind("}") + 1], type=dict)
    except (msgspec.DecodeError, UnicodeError):
        raise InputError("the reply is no JSON object", value=reply, fix=fix) from None
    except RecursionError:
        raise too_deep() from None
    if not found or found.keys() - keys:
        raise InputError("the reply has the wrong keys", value=list(found), fix=fix)
    return found
