"""Files as a model reads them: prose into items, and chats into messages with claims."""

from collections.abc import Iterable

from tom_graph.engine.loading import Raw
from tom_graph.engine.scope import Scope
from tom_graph.formats.chats import is_transcript, read_transcript, with_chats
from tom_graph.formats.messages import has_parts
from tom_graph.prose.drafts import Draft
from tom_graph.prose.messages import with_parts
from tom_graph.prose.models import LanguageModel, ModelChoice
from tom_graph.prose.passages import passages_of
from tom_graph.prose.texts import read_passages
from tom_graph.values.errors import InputError, ModelError


class SourceReader:
    """Each source is read in the light of those before it. Nothing is stored."""

    def __init__(self, scope: Scope, choice: ModelChoice) -> None:
        self.draft = Draft(scope)
        self._model = LanguageModel(scope, choice)

    def read_text(self, text: str, name: str, *, may_be_chat: bool) -> None:
        if may_be_chat and is_transcript(text):
            self.read_items((where, raw, None) for where, raw in read_transcript(text, name))
            return
        try:
            read_passages(self.draft, passages_of(text), self._model, {})
        except (InputError, ModelError) as error:
            raise error.at(name) from error.__cause__

    def read_items(self, raws: Iterable[Raw]) -> None:
        """Only the messages that have no claims or asks go to the model."""
        for where, raw, given in with_chats(raws):
            if isinstance(raw, dict) and raw.get("event") == "say" and not has_parts(raw):
                try:
                    raw, given = with_parts(self.draft, raw, self._model), None
                except (InputError, ModelError) as error:
                    raise error.at(where) from error.__cause__
            self.draft.append((where, raw, given))
