"""Stories and questions in words."""

from tom_graph.api.answers import Answer
from tom_graph.api.loading import story_items
from tom_graph.api.recording import Recording
from tom_graph.reasoning.engine import Receipt
from tom_graph.values.errors import InputError


class Stories(Recording):
    def add_story(self, text: str, conventions: str | None = None) -> Receipt:
        """Add the events of a story in the controlled English of docs/stories.md.

        `conventions` reads it as a benchmark's labels assume: `tomi`, `hi-tom` or `exploretom`.
        A sentence that cannot be read raises `InputError`, and nothing is stored.
        """
        if not isinstance(text, str):
            fix = "Use `add` for a file, or for items."
            raise InputError("must be text", field="story", value=text, fix=fix)
        return self._store(story_items(text, "story", conventions, self._stage()))

    def ask(self, question: str) -> Answer:
        """Answer a question such as "Where does Anne think Sally thinks the marble is?"."""
        from tom_graph.api.inquiry import Inquiry

        with self._engine:
            return Inquiry(self, question).answer()
