"""A narrative as items."""

from collections.abc import Mapping
from functools import partial
from typing import cast

from tom_graph.engine.receipts import TextReceipt
from tom_graph.engine.scope import Scope
from tom_graph.engine.writing import store
from tom_graph.formats.json_values import plain_json, unknown_key
from tom_graph.prose.drafts import Draft
from tom_graph.prose.kinds import OF_A_TEXT, vetted_reply
from tom_graph.prose.models import LanguageModel, ModelChoice
from tom_graph.prose.names import known_names
from tom_graph.prose.passages import passages_of
from tom_graph.prose.prompts import text_task
from tom_graph.values.errors import ModelError
from tom_graph.values.options import ItemOptions
from tom_graph.values.terms import Json

_OPTIONS = [name for name in ItemOptions.__annotations__ if name != "id"]


def add_text(
    scope: Scope, text: str, choice: ModelChoice, dry_run: bool, options: Mapping[str, object]
) -> TextReceipt:
    if not dry_run:
        scope.require_writing()
    passages, draft = passages_of(text), Draft(scope)
    if unknown := next((name for name in options if name not in _OPTIONS), None):
        raise unknown_key(unknown, _OPTIONS)
    shared = plain_json({name: value for name, value in options.items() if value is not None})
    # A fault in the options is the caller's, and no model could mend it.
    draft.tried([("", {"declare": "place", "name": "anywhere", **shared}, None)])
    read_passages(draft, passages, LanguageModel(scope, choice), shared)
    items = [cast(Json, item) for _, item, _ in draft.raws]
    if dry_run:
        return TextReceipt([], 0, draft.scope.view().selection.position, items=items)
    return TextReceipt(**vars(store(scope, draft.raws)), items=items)


def read_passages(draft: Draft, passages: list[str], model: LanguageModel, shared: Json) -> None:
    """Each is read in the light of those before it. `shared` fields go to every item."""

    def take(passage: str, reply: Json) -> None:
        items = vetted_reply(reply, OF_A_TEXT, passage)["items"]
        draft.extend([(f"items[{n}]", item | shared, None) for n, item in enumerate(items)])

    task = text_task()
    for number, passage in enumerate(passages, 1):
        known = known_names(draft.scope_of(shared), passage)
        try:
            model.read(task, passage, known, partial(take, passage))
        except ModelError as error:
            if len(passages) == 1:
                raise
            raise error.at(f"passage {number} of {len(passages)}") from error.__cause__
