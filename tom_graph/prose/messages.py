"""What a message claims and asks. Who said it, and to whom, is never the model's to say."""

from collections.abc import Mapping
from functools import partial

from tom_graph.engine.scope import Scope
from tom_graph.engine.writing import store
from tom_graph.formats.json_values import as_choice, as_id
from tom_graph.journal.renaming import NameRole
from tom_graph.prose.drafts import Draft
from tom_graph.prose.kinds import OF_A_MESSAGE, vetted_reply
from tom_graph.prose.models import LanguageModel, ModelChoice
from tom_graph.prose.names import known_names
from tom_graph.prose.passages import passages_of
from tom_graph.prose.prompts import message_task
from tom_graph.values.errors import InputError
from tom_graph.values.policy import Reader
from tom_graph.values.terms import Access, Json


def say(scope: Scope, fields: Mapping[str, object], choice: ModelChoice) -> str:
    scope.require_writing()
    message = {key: value for key, value in fields.items() if value is not None}
    if given := next((key for key in OF_A_MESSAGE if key in message), None):
        raise InputError("come from the model", field=given, fix="Give them, or else a `model`.")
    message = with_parts(Draft(scope), message, LanguageModel(scope, choice))
    return store(scope, [("", message, None)]).ids[0]


def with_parts(draft: Draft, message: Json, model: LanguageModel) -> Json:
    """The message with its `claims` and `asks`; or as it is, if the scenario has it already."""
    passages = passages_of(message.get("text"))
    draft.tried([("", message, None)])  # A fault in it is the caller's, and no model could mend it.
    scope = draft.scope_of(message)
    if "id" in message and _holds(scope, as_id(message["id"], "id")):
        return message
    speaker = scope.named(as_id(message["speaker"], "speaker"), "speaker", NameRole.AGENT)
    access = as_choice(message.get("access") or "public", [each.value for each in Access], "access")
    # With any more names, a message could talk the model into telling its speaker a secret.
    with scope.engine:
        own = scope.for_reader(Reader(agent=speaker, restricted=access == Access.RESTRICTED))

    def extended(so_far: Json, passage: str, reply: Json) -> Json:
        parts = vetted_reply(reply, OF_A_MESSAGE, passage)
        whole = so_far | {key: [*so_far.get(key, ()), *new] for key, new in parts.items() if new}
        draft.tried([("", whole, None)])
        return whole

    task = message_task()
    for passage in passages:
        known = {"speaker": speaker, **known_names(own, passage)}
        message = model.read(task, passage, known, partial(extended, message, passage))
    return message


def _holds(scope: Scope, id: str) -> bool:
    with scope.engine:
        return scope.view().selection.find(scope.scenario or "", id) is not None
